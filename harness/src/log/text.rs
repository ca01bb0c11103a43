//! The bytes of a log as UTF-8 text whose every line ends with LF.

use super::Flaw;
use encoding_rs_io::DecodeReaderBytesBuilder;
use std::io::{self, Read};

const LONGEST_LINE: usize = 1 << 20;

pub(super) struct Text<'a> {
    decoded: Box<dyn Read + 'a>,
    /// The bytes read since the last newline that ended a record, give or take a buffer.
    line_length: usize,
    ends_with_newline: bool,
    after_return: bool,
    is_torn: bool,
}

impl<'a> Text<'a> {
    pub fn new(source: impl Read + 'a) -> Self {
        let mut decoder = DecodeReaderBytesBuilder::new();
        let decoded = Box::new(decoder.encoding(Some(encoding_rs::UTF_8)).bom_override(true).build(source));
        Self { decoded, line_length: 0, ends_with_newline: true, after_return: false, is_torn: false }
    }

    /// Renews the limit that keeps one line from filling the memory.
    pub fn start_line(&mut self) {
        self.line_length = 0;
    }

    /// Whether the line just read is the last, and had no newline of its own.
    pub fn is_torn(&self) -> bool {
        self.is_torn
    }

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
        if self.line_length > LONGEST_LINE {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        let mut length = loop {
            let length = self.decoded.read(buffer)?;
            let kept = self.unify_line_ends(&mut buffer[..length]);
            if kept > 0 || length == 0 {
                break kept;
            }
        };
        if let (0, false, [first, ..]) = (length, self.ends_with_newline, &mut *buffer) {
            (*first, length, self.is_torn) = (b'\n', 1, true);
        }
        if let Some(&last) = buffer[..length].last() {
            self.ends_with_newline = last == b'\n';
        }
        self.line_length += length;
        Ok(length)
    }
}

pub(super) fn unreadable(line: u64, error: &io::Error) -> Flaw {
    match error.kind() {
        io::ErrorKind::FileTooLarge => Flaw::new(
            line,
            "this line is longer than 1 MB: check that the file is a log, and that its quotes are closed",
        ),
        _ => Flaw::new(line, format_args!("cannot read the log: {error}; check the path")),
    }
}
