//! The bytes of a log as lines of UTF-8 text that end with LF.

use super::Flaw;
use encoding_rs_io::DecodeReaderBytesBuilder;
use std::io::{self, BufRead, BufReader, Cursor, Read};

pub(super) const LONGEST_LINE: usize = 1 << 20;

pub(super) struct Lines<'a> {
    text: BufReader<Text<'a>>,
    /// With its line break, if it has one.
    pub line: String,
    pub number: u64,
}

/// The text from some line on.
pub(super) type Rest<'a> = io::Chain<Cursor<String>, BufReader<Text<'a>>>;

impl<'a> Lines<'a> {
    pub fn new(source: impl Read + 'a) -> Self {
        let mut decoder = DecodeReaderBytesBuilder::new();
        let decoded = Box::new(decoder.encoding(Some(encoding_rs::UTF_8)).bom_override(true).build(source));
        Self {
            text: BufReader::with_capacity(1 << 16, Text { decoded, after_return: false }),
            line: String::new(),
            number: 0,
        }
    }

    /// Moves to the next line that is not blank, if there is one.
    pub fn advance(&mut self) -> Result<bool, Flaw> {
        loop {
            self.line.clear();
            self.number += 1;
            let mut limited = self.text.by_ref().take(LONGEST_LINE as u64 + 1);
            let length = limited.read_line(&mut self.line);
            if limited.limit() == 0 {
                return Err(too_long(self.number));
            }
            let length = length.map_err(|error| unreadable(self.number, &error))?;
            if length == 0 || !self.line.trim_start().is_empty() {
                return Ok(length > 0);
            }
        }
    }

    /// The current line and all that follows it.
    pub fn into_rest(self) -> Rest<'a> {
        Cursor::new(self.line).chain(self.text)
    }
}

pub(super) struct Text<'a> {
    decoded: Box<dyn Read + 'a>,
    after_return: bool,
}

impl Text<'_> {
    /// Turns CR and CRLF into LF, and returns the new length.
    fn unify_line_ends(&mut self, text: &mut [u8]) -> usize {
        if !self.after_return && !text.contains(&b'\r') {
            return text.len();
        }
        let mut kept = 0;
        for at in 0..text.len() {
            let byte = text[at];
            text[kept] = if byte == b'\r' { b'\n' } else { byte };
            kept += usize::from(!(self.after_return & (byte == b'\n')));
            self.after_return = byte == b'\r';
        }
        kept
    }
}

impl Read for Text<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let length = self.decoded.read(buffer)?;
            let kept = self.unify_line_ends(&mut buffer[..length]);
            if kept > 0 || length == 0 {
                return Ok(kept);
            }
        }
    }
}

#[cold]
pub(super) fn too_long(line: u64) -> Flaw {
    Flaw::new(
        line,
        "this line is longer than 1 MB: check that the file is a log, and that its quotes are closed",
    )
}

#[cold]
pub(super) fn unreadable(line: u64, error: &io::Error) -> Flaw {
    Flaw::new(line, format_args!("cannot read the log: {error}; check the path"))
}
