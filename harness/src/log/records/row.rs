//! One row of CSV.

use crate::log::Flaw;
use crate::log::text::{too_long, unreadable};
use csv_core::{ReadRecordResult, Reader, ReaderBuilder, Terminator};
use std::io::BufRead;

/// The CSV parser, with the row that it has last read.
pub(super) struct Row {
    pub reader: Reader,
    separator: u8,
    bytes: Box<[u8]>,
    /// How many of those bytes follow each field: one separator, or none.
    gap: usize,
    /// A zero, and then where each field ends, with its gap.
    ends: Box<[usize]>,
    pub fields: usize,
    /// The text has ended before the row's line did.
    pub is_unfinished: bool,
}

impl Row {
    pub fn new(separator: u8, longest: usize) -> Self {
        let reader = ReaderBuilder::new().delimiter(separator).terminator(Terminator::Any(b'\n')).build();
        let (bytes, ends) = (vec![0; longest + 1].into(), vec![0; longest + 2].into());
        Self { reader, separator, bytes, gap: 0, ends, fields: 0, is_unfinished: false }
    }

    /// The fields of one line.
    pub fn split(mut line: &[u8], separator: u8) -> Vec<Vec<u8>> {
        let mut row = Self::new(separator, line.len());
        let fields = if matches!(row.read(&mut line), Ok(true)) { row.fields } else { 0 };
        (0..fields).map(|place| row.field(place).into()).collect()
    }

    /// Reads a whole line that has no quote and starts with a word, and returns its length.
    ///
    /// Nearly all lines are so. The parser takes one byte at a time, which would be a third of a log's cost.
    #[inline(always)]
    pub fn read_plain(&mut self, text: &[u8]) -> Option<usize> {
        text.first().filter(|&&first| first > b'#' && first != self.separator)?;
        let mut fields = 0;
        for (index, &word) in text.as_chunks().0.iter().enumerate() {
            let mut stops = find(word, self.separator) | find(word, b'\n') | find(word, b'"');
            while stops != 0 {
                let end = 8 * index + stops.trailing_zeros() as usize / 8 + 1;
                fields += 1;
                self.ends[fields] = end;
                match text[end - 1] {
                    b'"' => return None,
                    b'\n' => {
                        self.bytes[..end].copy_from_slice(&text[..end]);
                        (self.fields, self.gap, self.is_unfinished) = (fields, 1, false);
                        self.reader.set_line(self.reader.line() + 1);
                        return Some(end);
                    }
                    _ => stops &= stops - 1,
                }
            }
        }
        None
    }

    /// Says whether there was another row.
    #[inline(never)]
    pub fn read(&mut self, text: &mut impl BufRead) -> Result<bool, Flaw> {
        let (start, mut length, mut fields) = (self.reader.line(), 0, 0);
        loop {
            let input = text.fill_buf().map_err(|error| unreadable(start, &error))?;
            self.is_unfinished = input.is_empty();
            let (result, read, written, ended) =
                self.reader.read_record(input, &mut self.bytes[length..], &mut self.ends[1 + fields..]);
            text.consume(read);
            (length, fields) = (length + written, fields + ended);
            if result == ReadRecordResult::Record {
                (self.fields, self.gap) = (fields, 0);
                return Ok(true);
            } else if result == ReadRecordResult::End {
                return Ok(false);
            } else if result != ReadRecordResult::InputEmpty {
                return Err(too_long(start));
            }
        }
    }

    #[inline(always)]
    pub fn field(&self, place: usize) -> &[u8] {
        if place < self.fields { &self.bytes[self.ends[place]..self.ends[place + 1] - self.gap] } else { &[] }
    }

    /// All the fields that `read` has found, with nothing between them.
    pub fn text(&self) -> &[u8] {
        &self.bytes[..self.ends[self.fields]]
    }
}

/// The high bit of each byte that is the one sought.
#[inline(always)]
fn find(word: [u8; 8], sought: u8) -> u64 {
    const LOW_BITS: u64 = u64::from_le_bytes([0x7f; 8]);
    let differences = u64::from_le_bytes(word) ^ u64::from_le_bytes([sought; 8]);
    !(((differences & LOW_BITS) + LOW_BITS) | differences | LOW_BITS)
}

#[test]
fn a_plain_line_has_the_fields_that_the_parser_finds() {
    for byte in (0..=u8::MAX).filter(|byte| !b"\"\n".contains(byte)) {
        for length in 0..20 {
            let line = [&b"a,"[..], &vec![byte; length], b",,z"].concat();
            let mut row = Row::new(b',', 100);
            assert_eq!(row.read_plain(&[&line[..], b"\nnext,line"].concat()), Some(line.len() + 1));
            assert_eq!(Row::split(&line, b','), Vec::from_iter((0..row.fields).map(|at| row.field(at))));
        }
    }
}
