//! A log as CSV.

use super::{Lines, Record, Visit};
use crate::log::Flaw;
use crate::log::dialect::{Column, Dialect};
use crate::log::mark::{Mark, carry};
use crate::log::text::{Text, unreadable};
use csv::{ByteRecord, ReaderBuilder, Terminator};
use std::io::{BufReader, Chain, Cursor, Read};

const SEPARATORS: [u8; 5] = *b",;\t| ";

/// Where the columns are.
pub(super) struct Layout {
    separator: u8,
    names: Vec<String>,
    /// By [`Column`]. A column that is absent lies past the end of every row.
    places: [usize; 4],
    others: Vec<usize>,
    /// The header was given by the user, so the fields may carry their own labels.
    is_given: bool,
}

impl Layout {
    /// The layout, if this line is the header, or else the first row under a header that was given.
    pub fn find(line: &str, dialect: &Dialect) -> Option<Result<Self, String>> {
        let is_given = !dialect.header.is_empty();
        SEPARATORS.into_iter().find_map(|separator| {
            let row =
                reader(separator).from_reader(line.trim_end().as_bytes()).into_byte_records().next()?.ok()?;
            if is_given {
                let fits = row.len() >= dialect.header.len() && !line.starts_with('#');
                return fits.then(|| Self::new(separator, dialect.header.clone(), dialect));
            }
            let names: Vec<_> =
                row.iter().map(|name| String::from_utf8_lossy(bare(name)).into_owned()).collect();
            let has = |column| names.iter().any(|name| dialect.column(name) == Some(column));
            Column::REQUIRED.into_iter().all(has).then(|| Self::new(separator, names, dialect))
        })
    }

    fn new(separator: u8, names: Vec<String>, dialect: &Dialect) -> Result<Self, String> {
        let (mut places, mut others) = ([usize::MAX; 4], Vec::new());
        for (place, name) in names.iter().enumerate() {
            match dialect.column(name) {
                Some(column) if places[column as usize] == usize::MAX => places[column as usize] = place,
                Some(column) => {
                    return Err(format!("two columns are named `{}`: rename one", dialect.name(column)));
                }
                None => others.push(place),
            }
        }
        match Column::REQUIRED.into_iter().find(|&column| places[column as usize] == usize::MAX) {
            Some(column) => Err(format!("the header has no column `{}`: add it", dialect.name(column))),
            None => Ok(Self { separator, names, places, others, is_given: !dialect.header.is_empty() }),
        }
    }
}

pub(in crate::log) struct Table<'a> {
    /// A row that was read in search of the layout, and then the rest.
    reader: csv::Reader<Chain<Cursor<String>, BufReader<Text<'a>>>>,
    layout: Layout,
    /// The lines that the reader has not seen.
    lines_before: u64,
    row: ByteRecord,
}

impl<'a> Table<'a> {
    pub(super) fn new(Lines { text, line, number }: Lines<'a>, layout: Layout) -> Self {
        let (first, lines_before) =
            if layout.is_given { (line, number - 1) } else { (String::new(), number) };
        let reader = reader(layout.separator).from_reader(Cursor::new(first).chain(text));
        Self { reader, layout, lines_before, row: ByteRecord::new() }
    }

    fn text(&mut self) -> &mut Text<'a> {
        self.reader.get_mut().get_mut().1.get_mut()
    }

    /// Reads the next row that has anything in it, and returns its line.
    #[inline(always)]
    fn advance(&mut self) -> Result<Option<u64>, Flaw> {
        loop {
            let start = self.lines_before + self.reader.position().line();
            self.text().start_line();
            if !self.reader.read_byte_record(&mut self.row).map_err(|error| match error.kind() {
                csv::ErrorKind::Io(error) => unreadable(start, error),
                _ => Flaw::new(start, error),
            })? {
                return Ok(None);
            }
            if self.row.as_slice().first() <= Some(&b'#') && self.is_blank() {
                continue;
            }
            // The reader skips blank lines, so only the end of a row says where that row is.
            let last = self.lines_before + self.reader.position().line() - 1;
            let breaks = || self.row.as_slice().iter().filter(|&&byte| byte == b'\n').count() as u64;
            return Ok(Some(if last == start { start } else { (last - breaks()).max(start) }));
        }
    }

    /// Whether the row is empty or a comment. A name may start with `#` too, but an event does not.
    #[cold]
    fn is_blank(&self) -> bool {
        let may_be_comment =
            self.row.len() < self.layout.names.len() || self.layout.places[Column::Event as usize] == 0;
        self.row.as_slice().trim_ascii_start().first().is_none_or(|&first| first == b'#' && may_be_comment)
    }

    #[inline(always)]
    pub(super) fn read(mut self, visit: &mut impl FnMut(&Record) -> Visit) -> Result<(), Flaw> {
        let (mut carried, tidy) = (Vec::new(), if self.layout.is_given { unlabelled } else { bare });
        while let Some(line) = self.advance()? {
            let is_unfinished = self.text().is_torn();
            let Self { layout, row, .. } = &self;
            let is_last = |column: &Column| layout.places[*column as usize] == row.len() - 1;
            let stops_in = is_unfinished.then(|| Column::ALL.into_iter().find(is_last)).flatten();
            let [event, process, resource, time] = layout.places;
            let (event, process, resource) = (field(row, event), field(row, process), field(row, resource));
            let mut columns = field(row, time);
            if !columns.is_empty() {
                columns = tidy(columns);
            }
            if !layout.others.is_empty() {
                columns.clone_into(&mut carried);
                layout
                    .others
                    .iter()
                    .for_each(|&at| carry(&mut carried, &layout.names[at], tidy(field(row, at))));
                columns = &carried;
            }
            let mark = Mark { line, columns };
            if visit(&Record { event, process, resource, tidy, mark, is_unfinished, stops_in })?.is_break() {
                break;
            }
        }
        Ok(())
    }
}

#[inline(always)]
fn field(row: &ByteRecord, place: usize) -> &[u8] {
    row.get(place).unwrap_or_default()
}

fn reader(separator: u8) -> ReaderBuilder {
    let mut builder = ReaderBuilder::new();
    builder.delimiter(separator).terminator(Terminator::Any(b'\n')).has_headers(false).flexible(true);
    builder
}

/// The field without the spaces around it, and without the quotes that a space has hidden from the reader.
fn bare(field: &[u8]) -> &[u8] {
    match field.trim_ascii() {
        [b'"', quoted @ .., b'"'] => quoted,
        field => field,
    }
}

/// The `7` of `arg0 = 7`.
fn unlabelled(field: &[u8]) -> &[u8] {
    let field = bare(field);
    field.iter().position(|&byte| byte == b'=').map_or(field, |at| field[at + 1..].trim_ascii())
}
