//! What a supervisor learns of a worker.

use super::Journal;
use arbcheck_oracles::violates;
use serde::{Deserialize, Serialize};
use std::fmt;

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
    /// Its name in a finding, unless it is no fault.
    pub fn violates(&self) -> Option<&'static str> {
        match self {
            Self::Finished => None,
            Self::Crashed { .. } => Some(violates::CRASH),
            Self::Exited { .. } => Some(violates::EXIT),
            Self::Hung => Some(violates::HANG),
            Self::Flooded => Some(violates::ENDLESS_EVENTS),
            Self::Bloated => Some(violates::MEMORY),
        }
    }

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

/// What the implementation did, as a clause.
impl fmt::Display for Ending {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Finished => f.write_str("it finished"),
            Self::Crashed { signal } => write!(f, "it crashed with {signal}"),
            Self::Exited { code } => write!(f, "it ended the process with exit({code})"),
            Self::Hung => f.write_str("the call did not return"),
            Self::Flooded => f.write_str("it emits events without end"),
            Self::Bloated => write!(f, "its memory grew by more than {} GB", Self::MOST_GROWTH >> 30),
        }
    }
}
