//! What a supervisor learns of a worker.

use super::Journal;
use serde::{Deserialize, Serialize};

/// How a worker ended.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Ending {
    /// Its work returned.
    Finished,
    /// A signal killed it.
    Crashed {
        /// The signal's name, such as `SIGSEGV`.
        signal: String,
    },
    /// It called `exit` before its work returned.
    Exited {
        /// The exit code.
        code: i32,
    },
    /// It made no progress, and was killed.
    Hung,
    /// One call emitted replies without end.
    Flooded,
    /// Its memory grew past [`Ending::MOST_GROWTH`], and it was killed.
    Bloated,
}

impl Ending {
    /// The bytes by which a worker may grow once its first arbiter exists.
    pub const MOST_GROWTH: u64 = 2 << 30;
}

/// What is left of a worker.
#[derive(Debug)]
pub struct Ended {
    /// How it ended.
    pub ending: Ending,
    /// What it was doing, and what it posted.
    pub journal: Journal,
    /// The last 16 KB that it printed, if that was captured.
    pub output: String,
}
