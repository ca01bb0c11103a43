//! What was found: the report as data, and each way to show it.
//!
//! This crate is a part of `arbcheck`, which is the one to depend on.
#![forbid(unsafe_code)]

mod comparison;
mod diagram;
mod file;
mod finding;
mod fold;
mod history;
#[cfg(feature = "html")]
mod html;
mod json;
#[cfg(feature = "junit")]
mod junit;
mod markdown;
mod provenance;
mod report;
mod reproducer;
mod scenario;
mod shards;
mod synopsis;
mod terminal;
mod timing;
mod wording;

pub use comparison::Comparison;
pub use diagram::{Arrow, Diagram};
pub use file::{check_writable, write_atomically};
pub use finding::{Answer, Event, Fault, Finding, LogLine, Minimality, Overlap, Replays, RuleRef, Step};
pub use fold::{Block, fold};
pub use history::{FindingStatus, Fixed};
pub use json::ReadError;
pub use provenance::{Provenance, SourceFile};
pub use report::{
    Coverage, Hits, Names, OpenWait, Outcome, PairHits, PropertyResult, Report, Size, SpecSummary,
    Transition, Verdict,
};
pub use reproducer::Reproducer;
pub use scenario::{Scenario, TraceError};
pub use shards::Shard;
pub use timing::{Durations, Timing};
pub use wording::{counted, printable};
