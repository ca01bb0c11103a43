//! Reads the lines of a log, as CSV or as JSON Lines.

mod json;
mod table;

use super::Flaw;
use super::dialect::{Column, Dialect};
use super::mark::Mark;
use super::text::{Text, unreadable};
use json::Objects;
use std::io::{BufRead, BufReader, Read};
use table::Table;

/// The header is sought among this many lines.
const MOST_TITLE_LINES: u64 = 100;

/// One event as it was written. A field that is missing is empty.
pub(super) struct Record<'a> {
    pub event: &'a [u8],
    pub process: &'a [u8],
    pub resource: &'a [u8],
    pub mark: Mark,
    /// The line has no end, so it may be cut short.
    pub is_unfinished: bool,
    /// The column that an unfinished line stops in.
    pub stops_in: Option<Column>,
}

/// What reading a line gives.
pub(super) enum Line<'a> {
    Record(Record<'a>),
    /// A last line that stops short.
    Torn(u64),
    End,
}

pub(super) enum Records<'a> {
    Csv(Box<Table<'a>>),
    Json(Box<Objects<'a>>),
}

impl<'a> Records<'a> {
    /// Reads up to the header, or the first JSON object.
    pub fn new(source: impl Read + 'a, dialect: &Dialect) -> Result<Self, Flaw> {
        let mut lines = Lines { text: BufReader::new(Text::new(source)), line: String::new(), number: 0 };
        while lines.advance()? && lines.number <= MOST_TITLE_LINES {
            if lines.line.trim_start().starts_with('{') {
                return Ok(Self::Json(Box::new(Objects::new(lines))));
            }
            if let Some(layout) = table::Layout::find(&lines.line, dialect) {
                let layout = layout.map_err(|message| Flaw::new(lines.number, message))?;
                return Ok(Self::Csv(Box::new(Table::new(lines, layout))));
            }
        }
        let names = Column::REQUIRED.map(|column| dialect.name(column)).join(",");
        let message = match &dialect.header[..] {
            [] => format!(
                "no header was found: a log is CSV under a line such as `{names}`, or JSON Lines with those keys; \
                 name other columns as in `--column process=task`, or give a missing header with `--header {names}`"
            ),
            header => format!("no line has the {} columns of the header: check `--header`", header.len()),
        };
        Err(Flaw::new(1, message))
    }

    #[inline]
    pub fn next(&mut self, dialect: &Dialect) -> Result<Line<'_>, Flaw> {
        match self {
            Self::Csv(table) => table.next(),
            Self::Json(objects) => objects.next(dialect),
        }
    }
}

struct Lines<'a> {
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
