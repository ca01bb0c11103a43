//! Where in its log an event is, with the columns that are only carried along.

use arbcheck_reports::LogLine;
use chrono::{DateTime, NaiveDateTime, NaiveTime, Timelike};
use smallvec::SmallVec;

/// No UTF-8 text has this byte.
const END: u8 = 0xff;

#[derive(Clone, Copy)]
pub(super) struct Mark<'a> {
    pub line: u64,
    /// The time, then the name and the value of each other column, each after an `END`.
    /// Few lines reach a report, so they are not taken apart before.
    pub columns: &'a [u8],
}

/// Some marks that outlive the reading of their lines.
#[derive(Clone, Default)]
pub(super) struct Marks {
    /// The line of each, and where its columns end.
    ends: SmallVec<[(u64, usize); 2]>,
    columns: Vec<u8>,
}

/// A moment, in seconds if it was written as a date or a time of day.
#[derive(Clone, Copy)]
pub(super) struct Moment {
    pub value: f64,
    pub in_seconds: bool,
}

/// Adds a column to those of a mark, which start with its time.
#[inline]
pub(super) fn carry(columns: &mut Vec<u8>, name: &str, value: &[u8]) {
    if !value.is_empty() {
        for part in [name.as_bytes(), value] {
            columns.push(END);
            columns.extend_from_slice(part);
        }
    }
}

impl Marks {
    #[inline(always)]
    pub fn push(&mut self, Mark { line, columns }: Mark) {
        if !columns.is_empty() {
            self.columns.extend_from_slice(columns);
        }
        self.ends.push((line, self.columns.len()));
    }

    /// Keeps this mark alone.
    #[inline(always)]
    pub fn restart(&mut self, Mark { line, columns }: Mark) {
        self.columns.clear();
        if !columns.is_empty() {
            self.columns.extend_from_slice(columns);
        }
        self.ends = SmallVec::from_buf_and_len([(line, columns.len()), (0, 0)], 1);
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    #[inline(always)]
    pub fn get(&self, at: usize) -> Mark<'_> {
        let (start, (line, end)) = (at.checked_sub(1).map_or(0, |before| self.ends[before].1), self.ends[at]);
        Mark { line, columns: &self.columns[start..end] }
    }

    pub fn iter(&self) -> impl Iterator<Item = Mark<'_>> {
        (0..self.len()).map(|at| self.get(at))
    }
}

impl<'a> Mark<'a> {
    fn parts(self) -> impl Iterator<Item = &'a str> {
        self.columns.split(|&byte| byte == END).map(|part| str::from_utf8(part).unwrap_or_default())
    }

    /// The time as it was written.
    #[inline]
    pub fn time(self) -> Option<&'a str> {
        if self.columns.is_empty() { None } else { self.parts().next().filter(|time| !time.is_empty()) }
    }

    pub fn to_log_line(self) -> LogLine {
        let parts: Vec<_> = self.parts().skip(1).collect();
        let columns = parts.chunks_exact(2).map(|pair| (pair[0].into(), pair[1].into())).collect();
        LogLine { line: self.line, time: self.time().map(String::from), columns }
    }
}

impl Moment {
    /// Reads a number, an ISO 8601 date and time, or a time of day.
    #[inline]
    pub fn parse(text: &str) -> Option<Self> {
        Self::number(text).or_else(|| Self::parse_other(text))
    }

    #[inline]
    fn number(text: &str) -> Option<Self> {
        text.parse()
            .ok()
            .filter(|value: &f64| value.is_finite())
            .map(|value| Self { value, in_seconds: false })
    }

    fn parse_other(text: &str) -> Option<Self> {
        // A comma in a time is a decimal comma.
        let text = text.replacen(',', ".", 1);
        if !text.contains(':') {
            return Self::number(&text);
        }
        let dated = DateTime::parse_from_rfc3339(&text)
            .map(|time| time.to_utc())
            .or_else(|_| text.replacen(' ', "T", 1).parse().map(|time: NaiveDateTime| time.and_utc()));
        let (seconds, nanoseconds) = match dated {
            Ok(time) => (time.timestamp(), time.nanosecond()),
            Err(_) => text
                .parse()
                .map(|it: NaiveTime| (it.num_seconds_from_midnight().into(), it.nanosecond()))
                .ok()?,
        };
        Some(Self { value: seconds as f64 + f64::from(nanoseconds) / 1e9, in_seconds: true })
    }
}
