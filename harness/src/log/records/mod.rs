//! Reads the lines of a log, as CSV or as JSON Lines.

mod json;
mod table;

use super::Flaw;
use super::dialect::{Column, Dialect};
use super::mark::Mark;
use super::text::{Text, unreadable};
use std::io::{BufRead, BufReader, Read};
use std::ops::ControlFlow;
use table::Table;

/// The header is sought among this many lines.
const MOST_TITLE_LINES: u64 = 100;

/// One event as it was written. A field that is missing is empty.
#[derive(Clone, Copy)]
pub(super) struct Record<'a> {
    pub event: &'a [u8],
    pub process: &'a [u8],
    pub resource: &'a [u8],
    /// Strips those three of what surrounds them. Most have come before, and need no stripping.
    pub tidy: fn(&[u8]) -> &[u8],
    pub mark: Mark<'a>,
    /// The line has no end, so it may be cut short.
    pub is_unfinished: bool,
    /// The column that an unfinished line stops in.
    pub stops_in: Option<Column>,
}

/// Whether to read on after a record.
type Visit = Result<ControlFlow<()>, Flaw>;

pub(super) enum Records<'a> {
    Csv(Box<Table<'a>>),
    Json(Lines<'a>),
}

impl<'a> Records<'a> {
    /// Reads up to the header, or the first JSON object.
    pub fn new(source: impl Read + 'a, dialect: &Dialect) -> Result<Self, Flaw> {
        let mut lines = Lines { text: BufReader::new(Text::new(source)), line: String::new(), number: 0 };
        while lines.advance()? && lines.number <= MOST_TITLE_LINES {
            if lines.line.trim_start().starts_with('{') {
                return Ok(Self::Json(lines));
            }
            if let Some(layout) = table::Layout::find(&lines.line, dialect) {
                let layout = layout.map_err(|message| Flaw::new(lines.number, message))?;
                return Ok(Self::Csv(Box::new(Table::new(lines, layout))));
            }
        }
        let names = Column::REQUIRED.map(|column| dialect.name(column)).join(",");
        let message = match &dialect.header[..] {
            [] => format!(
                "no header was found: a log is CSV under a line such as `{names}`, or JSON Lines with \
                 those keys; name other columns as in `--column process=task`, or give a missing header \
                 with `--header {names}`"
            ),
            header => format!("no line has the {} columns of the header: check `--header`", header.len()),
        };
        Err(Flaw::new(1, message))
    }

    /// Visits each record. Returns the last line, if that is too torn to be one.
    #[inline(always)]
    pub fn read(
        self,
        dialect: &Dialect,
        mut visit: impl FnMut(&Record) -> Visit,
    ) -> Result<Option<u64>, Flaw> {
        match self {
            Self::Csv(table) => table.read(&mut visit).map(|()| None),
            Self::Json(lines) => json::read(lines, dialect, &mut visit),
        }
    }
}

pub(super) struct Lines<'a> {
    text: BufReader<Text<'a>>,
    line: String,
    number: u64,
}

impl Lines<'_> {
    /// Moves to the next line that is not blank, if there is one.
    fn advance(&mut self) -> Result<bool, Flaw> {
        loop {
            self.line.clear();
            self.number += 1;
            self.text.get_mut().start_line();
            let length =
                self.text.read_line(&mut self.line).map_err(|error| unreadable(self.number, &error))?;
            if length == 0 || !self.line.trim().is_empty() {
                return Ok(length > 0);
            }
        }
    }
}
