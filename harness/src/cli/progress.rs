//! The line that shows a long check to be alive.

use crate::progress::{Bulletin, Progress};
use arbcheck_adapters::announce;
use indicatif::{ProgressBar, ProgressFinish};
use std::time::Duration;

/// A check that ends sooner than this shows no progress.
const QUIET: Duration = Duration::from_secs(1);

/// Draws only on a terminal, and clears itself when dropped. It has no ticker thread, because
/// the command forks its workers.
pub struct ProgressLine {
    bar: ProgressBar,
    bulletin: Option<Bulletin>,
}

impl ProgressLine {
    pub fn new(campaign: bool) -> Self {
        let bar = ProgressBar::new_spinner().with_finish(ProgressFinish::AndClear);
        Self { bar, bulletin: campaign.then(Bulletin::new) }
    }

    pub fn show(&self, progress: Progress) {
        if let Some([news, status]) = self.bulletin.as_ref().map(|bulletin| bulletin.lines(progress)) {
            for line in news.into_iter().chain(status.filter(|_| self.bar.is_hidden())) {
                self.bar.suspend(|| announce(&line));
            }
        }
        if self.bar.elapsed() >= QUIET {
            let time = humantime::format_duration(Duration::from_secs(self.bar.elapsed().as_secs()));
            self.bar.set_message(format!("{progress}, {time}"));
            self.bar.tick();
        }
    }
}
