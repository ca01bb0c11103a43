//! A log as CSV.

use super::Record;
use super::layout::Layout;
use super::row::Row;
use crate::log::Flaw;
use crate::log::dialect::{Column, Dialect, Meaning, Meanings};
use crate::log::mark::{Mark, carry};
use crate::log::text::{LONGEST_LINE, Lines, Rest, unreadable};
use std::io::BufRead;

pub(in crate::log) struct Table<'a> {
    text: Rest<'a>,
    row: Row,
    layout: Layout,
    dialect: &'a Dialect,
    meanings: Meanings<'a>,
    carried: Vec<u8>,
}

impl<'a> Table<'a> {
    /// Reads from the current line on. That may be the header, as any later one may where files were joined.
    pub(super) fn new(lines: Lines<'a>, layout: Layout, dialect: &'a Dialect) -> Self {
        let mut row = Row::new(layout.separator, LONGEST_LINE);
        row.reader.set_line(lines.number);
        Self {
            text: lines.into_rest(),
            row,
            layout,
            dialect,
            meanings: Meanings::new(dialect),
            carried: Vec::new(),
        }
    }

    #[inline(always)]
    pub(super) fn next(&mut self) -> Result<Option<Record<'_>>, Flaw> {
        let (line, meaning) = loop {
            let Some(line) = self.advance()? else { return Ok(None) };
            let word = self.row.field(self.layout.places[Column::Event as usize]);
            let meaning = self.meanings.get(word, self.layout.tidy);
            let may_be_header = match meaning {
                None | Some(Meaning::Unknown) => true,
                // With another separator it is one field, and so may seem to have no event.
                Some(Meaning::Ignore) => self.row.fields == 1,
                Some(_) => false,
            };
            if !may_be_header || !self.follow_header(line)? {
                break (line, meaning);
            }
        };
        let Self { layout, row, carried, .. } = self;
        let ([event, process, resource, time], tidy) = (layout.places, layout.tidy);
        let mut columns = row.field(time);
        if !columns.is_empty() {
            columns = tidy(columns);
        }
        if !layout.others.is_empty() {
            columns.clone_into(carried);
            layout.others.iter().for_each(|&at| carry(carried, &layout.names[at], tidy(row.field(at))));
            columns = carried;
        }
        let is_last = |column: &Column| layout.places[*column as usize] == row.fields - 1;
        Ok(Some(Record {
            event: row.field(event),
            meaning,
            process: row.field(process),
            resource: row.field(resource),
            tidy,
            mark: Mark { line, columns },
            is_unfinished: row.is_unfinished,
            stops_in: row.is_unfinished.then(|| Column::ALL.into_iter().find(is_last)).flatten(),
        }))
    }

    /// Whether the row is a header, whose columns then hold for the rows below.
    #[cold]
    fn follow_header(&mut self, line: u64) -> Result<bool, Flaw> {
        let (Self { row, dialect, .. }, Layout { separator, places, tidy, .. }) = (&*self, &self.layout);
        let fields = (0..row.fields).map(|place| row.field(place));
        if let Some(layout) = Layout::of_header(fields, *separator, dialect) {
            self.layout = Layout { tidy: *tidy, ..layout.map_err(|message| Flaw::new(line, message))? };
            return Ok(true);
        }
        let text = |bytes| String::from_utf8_lossy(bytes);
        let names_the_event =
            dialect.column(&text(tidy(row.field(places[Column::Event as usize])))) == Some(Column::Event);
        // A header that was given stands for any that the log has.
        if !dialect.header.is_empty() {
            return Ok(names_the_event);
        }
        if names_the_event || row.fields == 1 && Layout::find(&text(row.field(0)), dialect).is_some() {
            let message = "this header has other names or another separator than the one above: make them alike, \
                           or check each file on its own";
            return Err(Flaw::new(line, message));
        }
        Ok(false)
    }

    /// Reads the next row that has anything in it, and returns its line.
    #[inline(always)]
    fn advance(&mut self) -> Result<Option<u64>, Flaw> {
        loop {
            let start = self.row.reader.line();
            if let Some(length) =
                self.row.read_plain(self.text.fill_buf().map_err(|it| unreadable(start, &it))?)
            {
                self.text.consume(length);
                return Ok(Some(start));
            }
            if !self.row.read(&mut self.text)? {
                return Ok(None);
            }
            let last = self.row.reader.line() - u64::from(!self.row.is_unfinished);
            let line = if last == start { start } else { self.first_line(last)? };
            if !self.is_blank() {
                return Ok(Some(line));
            }
        }
    }

    /// Where a row starts that comes after blank lines, or has line breaks in quotes.
    ///
    /// A quote that is not closed would hide the events below it.
    #[cold]
    fn first_line(&self, last: u64) -> Result<u64, Flaw> {
        let Layout { separator, places, tidy, .. } = self.layout;
        let quoted = || self.row.text().split(|&byte| byte == b'\n').skip(1);
        let is_event = |line: &[u8]| {
            let word = line.split(|&byte| byte == separator).nth(places[Column::Event as usize]);
            line.contains(&separator) && word.is_some_and(|word| self.dialect.meaning(tidy(word)).is_some())
        };
        let first = last - quoted().count() as u64;
        match quoted().any(is_event) {
            true => Err(Flaw::new(first, "a quote opens here and takes in the events below: close it")),
            false => Ok(first),
        }
    }

    /// Whether the row is empty or a comment. A name may start with `#` too, but an event does not.
    fn is_blank(&self) -> bool {
        let may_be_comment =
            self.row.fields < self.layout.names.len() || self.layout.places[Column::Event as usize] == 0;
        self.row.text().trim_ascii_start().first().is_none_or(|&first| first == b'#' && may_be_comment)
    }
}
