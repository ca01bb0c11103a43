//! The line that shows a long check to be alive.

use arbcheck::Progress;
use arbcheck_reports::counted;
use indicatif::{ProgressBar, ProgressFinish};
use std::time::Duration;

/// A check that ends sooner than this shows no progress.
const QUIET: Duration = Duration::from_secs(1);

/// Draws only on a terminal, and clears itself when dropped. It has no ticker thread, because
/// the command forks its workers.
pub struct ProgressLine(ProgressBar);

impl ProgressLine {
    pub fn new() -> Self {
        Self(ProgressBar::new_spinner().with_finish(ProgressFinish::AndClear))
    }

    pub fn show(&self, Progress { steps, findings }: Progress) {
        let elapsed = self.0.elapsed();
        if elapsed >= QUIET {
            let (inputs, findings) = (counted(steps, "input"), counted(findings as u64, "finding"));
            self.0.set_message(format!("{inputs}, {findings}, {} s", elapsed.as_secs()));
            self.0.tick();
        }
    }
}
