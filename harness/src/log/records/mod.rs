//! Reads the lines of a log, as CSV or as JSON Lines.

mod json;
mod layout;
mod row;
mod table;

use super::Flaw;
use super::dialect::{Column, Dialect, Meaning};
use super::mark::Mark;
use super::text::Lines;
use json::Objects;
use layout::Layout;
use std::io::Read;
use table::Table;

/// The header is sought among this many lines.
const MOST_TITLE_LINES: u64 = 100;

/// One event as it was written. A field that is missing is empty.
pub(super) struct Record<'a> {
    pub event: &'a [u8],
    /// `None` if the event is no word of the dialect.
    pub meaning: Option<Meaning>,
    pub process: &'a [u8],
    pub resource: &'a [u8],
    /// Strips those three of what surrounds them. Most have come before, and need no stripping.
    pub tidy: Tidy,
    pub mark: Mark<'a>,
    /// The line has no end, so it may be cut short.
    pub is_unfinished: bool,
    /// The column that an unfinished line stops in.
    pub stops_in: Option<Column>,
}

type Tidy = fn(&[u8]) -> &[u8];

pub(super) enum Records<'a> {
    Csv(Box<Table<'a>>),
    Json(Box<Objects<'a>>),
}

impl<'a> Records<'a> {
    /// Reads up to the header, or the first JSON object.
    pub fn new(source: impl Read + 'a, dialect: &'a Dialect) -> Result<Self, Flaw> {
        let (mut lines, mut title) = (Lines::new(source), Vec::<(u64, String)>::new());
        while lines.advance()? && lines.number <= MOST_TITLE_LINES {
            if lines.line.trim_start().starts_with('{') {
                return Ok(Self::Json(Box::new(Objects::new(lines, dialect))));
            }
            if let Some(layout) = Layout::find(&lines.line, dialect) {
                let layout = layout.map_err(|message| Flaw::new(lines.number, message))?;
                if let Some((line, _)) = title.iter().find(|(_, text)| layout.reads_as_event(text, dialect)) {
                    let (header, names) =
                        (lines.number, shell_words::quote(&layout.names.join(",")).into_owned());
                    let message = format!(
                        "this event stands above the header at line {header}: move that to the top, or add `--header {names}`"
                    );
                    return Err(Flaw::new(*line, message));
                }
                return Ok(Self::Csv(Box::new(Table::new(lines, layout, dialect))));
            }
            title.push((lines.number, lines.line.clone()));
        }
        let names = Column::REQUIRED.map(|column| dialect.name(column)).join(",");
        let message = match &dialect.header[..] {
            [] => format!(
                "no header was found: a log is CSV under a line such as `{names}`, or JSON Lines with \
                 those keys; name other columns as in `--column event=action,process=task`, or give a \
                 missing header with `--header {names}`"
            ),
            header => format!("no line has the {} columns of the header: check `--header`", header.len()),
        };
        Err(Flaw::new(1, message))
    }

    #[inline(always)]
    pub fn next(&mut self) -> Result<Option<Record<'_>>, Flaw> {
        match self {
            Self::Csv(table) => table.next(),
            Self::Json(objects) => objects.next(),
        }
    }
}
