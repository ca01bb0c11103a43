//! What was found: the report as data, and each way to show it.
//!
//! This crate is a part of `arbcheck`, which is the one to depend on.
#![forbid(unsafe_code)]

mod file;
mod finding;
mod fold;
mod report;
mod scenario;
mod terminal;
mod wording;

pub use file::{check_writable, write_atomically};
pub use finding::{Answer, Event, Fault, Finding, LogLine, Minimality, Overlap, Replays, RuleRef, Step};
pub use report::{
    Coverage, Hits, Names, OpenWait, Outcome, PairHits, PropertyResult, Report, Size, SpecSummary, Verdict,
};
pub use scenario::{Scenario, TraceError};
pub use wording::{counted, printable};
