//! Why a check could not run.

use serde::{Deserialize, Serialize};
use std::fmt;

/// Why a check could not run: the cause, and the remedy.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Error(#[doc(hidden)] pub String);

impl Error {
    /// The system refused a process, a file descriptor or memory.
    #[cfg(unix)]
    pub(crate) fn system(action: &str, cause: std::io::Error) -> Self {
        Self(format!(
            "cannot {action}: {cause}; check the limits on processes, files and memory (`ulimit -a`)"
        ))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Error {}
