//! How far a running check has come.

use arbcheck_reports::{counted, printable};
use std::cell::Cell;
use std::fmt;
use std::time::Instant;

#[derive(Clone, Copy)]
pub(crate) struct Progress<'a> {
    pub steps: u64,
    pub findings: usize,
    /// A line about a finding that has just come.
    pub news: Option<&'a str>,
}

impl fmt::Display for Progress<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}, {}", counted(self.steps, "input"), counted(self.findings as u64, "finding"))
    }
}

/// What a campaign writes into a log: each finding as it comes, and a line a minute.
pub(crate) struct Bulletin {
    started: Instant,
    minutes: Cell<u64>,
}

impl Bulletin {
    pub fn new() -> Self {
        Self { started: Instant::now(), minutes: 0.into() }
    }

    /// The line about a new finding, and the one that is due by the clock.
    pub fn lines(&self, progress: Progress) -> [Option<String>; 2] {
        let minutes = self.started.elapsed().as_secs() / 60;
        let is_due = self.minutes.replace(minutes) < minutes;
        [
            progress.news.map(|news| printable(news).to_string()),
            is_due.then(|| format!("{progress}, {}", counted(minutes, "minute"))),
        ]
    }
}
