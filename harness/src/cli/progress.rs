//! The line that shows a long check to be alive.

use arbcheck::Progress;
use arbcheck_reports::{counted, printable};
use indicatif::{ProgressBar, ProgressFinish};
use std::cell::Cell;
use std::io::{self, Write};
use std::time::Duration;

/// A check that ends sooner than this shows no progress.
const QUIET: Duration = Duration::from_secs(1);

/// Draws only on a terminal, and clears itself when dropped. It has no ticker thread, because
/// the command forks its workers.
pub struct ProgressLine {
    bar: ProgressBar,
    /// A campaign also prints each finding as it comes and, into a log, a line a minute.
    campaign: bool,
    minutes: Cell<u64>,
}

impl ProgressLine {
    pub fn new(campaign: bool) -> Self {
        Self {
            bar: ProgressBar::new_spinner().with_finish(ProgressFinish::AndClear),
            campaign,
            minutes: 0.into(),
        }
    }

    pub fn show(&self, Progress { steps, findings, news }: Progress) {
        let elapsed = self.bar.elapsed();
        let (inputs, findings) = (counted(steps, "input"), counted(findings as u64, "finding"));
        let time = humantime::format_duration(Duration::from_secs(elapsed.as_secs()));
        let line = format!("{inputs}, {findings}, {time}");
        let minutes = elapsed.as_secs() / 60;
        let is_due = self.minutes.replace(minutes) < minutes && self.bar.is_hidden();
        for lasting in news.into_iter().chain(is_due.then_some(&*line)).filter(|_| self.campaign) {
            // A log that has gone must not end the campaign.
            _ = self.bar.suspend(|| writeln!(io::stderr(), "{}", printable(lasting)));
        }
        if elapsed >= QUIET {
            self.bar.set_message(line);
            self.bar.tick();
        }
    }
}
