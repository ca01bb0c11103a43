//! Why a spec cannot be used.

use crate::syntax::SyntaxError;
use std::fmt;

/// A spec that cannot be read, or cannot be used as asked. It is displayed with the remedy.
#[derive(Clone, PartialEq, Eq)]
pub enum SpecError {
    /// A mistake at one place in the text.
    Syntax(SyntaxError),
    /// One in its name, parameters, rules or properties as a whole, or in the topology.
    Other(String),
}

impl From<SyntaxError> for SpecError {
    fn from(error: SyntaxError) -> Self {
        Self::Syntax(error)
    }
}

impl fmt::Display for SpecError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Syntax(error) => error.fmt(f),
            Self::Other(message) => f.write_str(message),
        }
    }
}

/// The same as `Display`, so that `unwrap` in a test shows the message as it was laid out.
impl fmt::Debug for SpecError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for SpecError {}

/// The names that would have been right, as a remedy.
pub(super) fn choices<'a>(plural: &str, names: impl IntoIterator<Item = &'a str>) -> String {
    match names.into_iter().collect::<Vec<_>>().join(", ") {
        names if names.is_empty() => format!("there are no {plural}"),
        names => format!("the {plural} are {names}"),
    }
}
