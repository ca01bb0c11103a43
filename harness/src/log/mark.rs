//! Where in its log an event is, with the columns that are only carried along.

use arbcheck_reports::LogLine;
use chrono::{DateTime, NaiveDateTime, NaiveTime, Timelike};

/// No UTF-8 text has this byte.
const END: u8 = 0xff;

#[derive(Clone, Default)]
pub(super) struct Mark {
    pub line: u64,
    /// The time, then the name and the value of each other column, each followed by `END`.
    /// Few lines reach a report, so they are not taken apart before.
    packed: Vec<u8>,
}

/// A moment, in seconds if it was written as a date or a time of day.
#[derive(Clone, Copy)]
pub(super) struct Moment {
    pub value: f64,
    pub in_seconds: bool,
}

impl Mark {
    pub fn at(line: u64) -> Self {
        Self { line, packed: Vec::new() }
    }

    #[inline]
    pub fn new<'a>(line: u64, time: &[u8], others: impl Iterator<Item = [&'a [u8]; 2]> + Clone) -> Self {
        let others = others.filter(|[_, value]| !value.is_empty()).flatten();
        let length = time.len() + others.clone().map(|part| part.len() + 1).sum::<usize>();
        let mut packed = Vec::new();
        if length > 0 {
            packed.reserve_exact(length);
            packed.extend_from_slice(time);
            for part in others {
                packed.push(END);
                packed.extend_from_slice(part);
            }
        }
        Self { line, packed }
    }

    fn parts(&self) -> impl Iterator<Item = &str> {
        self.packed.split(|&byte| byte == END).map(|part| str::from_utf8(part).unwrap_or_default())
    }

    /// The time as it was written.
    #[inline]
    pub fn time(&self) -> Option<&str> {
        if self.packed.is_empty() { None } else { self.parts().next().filter(|time| !time.is_empty()) }
    }

    pub fn to_log_line(&self) -> LogLine {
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
