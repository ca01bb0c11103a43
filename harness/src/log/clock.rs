//! Reads the times of a log.

use chrono::{DateTime, NaiveDateTime, NaiveTime, Timelike};
use std::borrow::Cow;

const HOUR: i64 = 3600;

/// Reads numbers, ISO 8601 dates with times, and times of day.
#[derive(Default)]
pub(super) struct Clock {
    /// Whether the last time was a date or a time of day. A number has no unit.
    pub in_seconds: bool,
    /// What stood before and after the last seconds, and when that minute began. It seldom changes.
    minute: (String, String, Option<i64>),
    /// The start of the first minute. Counted from there, a time keeps its nanoseconds.
    origin: Option<i64>,
    /// The start of the last minute that had no date, and the midnights that have passed.
    undated: Option<(i64, i64)>,
}

impl Clock {
    pub fn read(&mut self, text: &str) -> Option<f64> {
        let Some(hours) = text.bytes().position(|byte| byte == b':') else { return number(text) };
        let (head, rest) = text.split_at_checked(hours + ":00".len())?;
        let rest = rest.strip_prefix(':').unwrap_or(rest);
        let digits = rest.bytes().take_while(|byte| matches!(byte, b'0'..=b'9' | b'.' | b',')).count();
        let (seconds, zone) = rest.split_at(digits);
        if self.minute.0 != head || self.minute.1 != zone {
            let start = start_of_minute(head, zone);
            let start = if hours <= "00".len() { start.map(|start| self.dated(start)) } else { start };
            self.minute = (head.into(), zone.into(), start);
        }
        let (minute, seconds) = (self.minute.2?, if seconds.is_empty() { 0.0 } else { number(seconds)? });
        self.in_seconds = true;
        Some((minute - *self.origin.get_or_insert(minute)) as f64 + seconds)
    }

    /// A time of day that is far earlier than the last is on the next day. One just before it may be on the day before.
    fn dated(&mut self, start: i64) -> i64 {
        let (last, days) = self.undated.unwrap_or((start, 0));
        let days = days + i64::from(last - start > 12 * HOUR) - i64::from(start - last > 23 * HOUR);
        self.undated = Some((start, days));
        start + days * 24 * HOUR
    }
}

/// A comma in it is a decimal comma.
fn number(text: &str) -> Option<f64> {
    let text = if text.contains(',') { text.replace(',', ".").into() } else { Cow::Borrowed(text) };
    text.parse().ok().filter(|value: &f64| value.is_finite())
}

fn start_of_minute(head: &str, zone: &str) -> Option<i64> {
    let text = format!("{}:00{}", head.replacen(' ', "T", 1), zone.trim_start());
    let zoned = text.parse().map(|time: DateTime<chrono::FixedOffset>| time.timestamp());
    let dated = zoned.or_else(|_| text.parse().map(|time: NaiveDateTime| time.and_utc().timestamp()));
    dated.or_else(|_| text.parse().map(|time: NaiveTime| time.num_seconds_from_midnight().into())).ok()
}
