//! Runs an implementation where it can crash, hang or exit without taking the check with it.

#[cfg(not(unix))]
mod elsewhere;
mod ending;
mod journal;
#[cfg(unix)]
mod unix;

#[cfg(not(unix))]
use elsewhere as system;
#[cfg(unix)]
use unix as system;

use std::io::Write;

pub use ending::{Ended, Ending};
pub use journal::{Journal, Phase};
pub use system::{Interrupt, Sandbox, Witness, Worker, host};
pub(crate) use system::{end_worker_as_flooded, is_unheard};

/// Writes a line to the standard error of the program that asked for the work, past a test's capture.
pub fn announce(line: &str) {
    // A log that has gone must not end the work.
    if !system::relay_line(line) {
        _ = writeln!(std::io::stderr(), "{line}");
    }
}

/// Where the work given to [`host`] finds itself.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Hosting {
    /// No other thread is at work, so it may create a [`Sandbox`].
    Alone,
    /// It must run in-process, for this reason.
    Shared(String),
}

impl Hosting {
    /// Whether this process may create a [`Sandbox`] as it is.
    pub fn is_alone() -> bool {
        system::is_alone()
    }
}
