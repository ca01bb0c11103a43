//! What exactly a check was run on.

use serde::{Deserialize, Serialize};

/// Enough to tell whether a report is about the files at hand, and to get it again.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Provenance {
    /// The files that were checked, without the shims.
    pub files: Vec<SourceFile>,
    /// The sources that connect those files to the C interface.
    pub shims: Vec<SourceFile>,
    /// The flags that the compiler was given.
    pub flags: Vec<String>,
    /// The spec, after those that it extends. Each is hashed with LF as its line end.
    pub specs: Vec<SourceFile>,
    /// The command that repeats the check. Empty if it takes Rust to do so.
    pub command: String,
    /// The Rust expression that repeats the check. Empty for a log.
    pub rust: String,
    /// The Rust expression to call `replay` on. Empty for a log.
    pub rust_replay: String,
    /// The compiler's arguments for linking a program with the subject. Empty unless that has the C interface.
    pub link: String,
    /// The `arbcheck.h` that sources were compiled with. Empty for a library that was already built.
    #[serde(default)]
    pub header: String,
}

impl Provenance {
    pub(crate) fn has_files_of(&self, other: &Self) -> bool {
        (&self.files, &self.shims, &self.flags) == (&other.files, &other.shims, &other.flags)
    }

    /// The command that repeats the check, or else the Rust that does.
    pub(crate) fn repeat(&self) -> Option<&String> {
        [&self.command, &self.rust].into_iter().find(|code| !code.is_empty())
    }
}

/// A file, known by its content.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct SourceFile {
    /// Its path, as it was given.
    pub name: String,
    /// The SHA-256 of its bytes, in hexadecimal.
    pub sha256: String,
    /// The text of a shim or a spec.
    pub text: Option<String>,
}
