//! One fault, and the trace that shows it.

use crate::{FindingStatus, Scenario};
use arbcheck_oracles::spec::Rule;
use arbcheck_oracles::{Input, InputKind, Reply, Topology};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// One fault, with the smallest trace that was found for it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Finding {
    /// What broke: `conformance`, a property, `crash`, `hang`, `exit` and so on.
    pub violates: Vec<String>,
    /// The topology of the trace.
    #[cfg_attr(test, schemars(with = "crate::json::schema::Topology"))]
    pub topology: Topology,
    /// The inputs, up to the first thing wrong.
    pub trace: Vec<Step>,
    /// For a run that never ends: the steps that repeat after the trace. Empty if nothing more happens.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cycle: Option<Vec<Step>>,
    /// What is wrong, where no single step can say it.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub headline: String,
    /// The spec's rule for the failing step.
    pub rule: Option<RuleRef>,
    /// Where the implementation parts from the spec, in one sentence.
    pub cause: String,
    /// In what sense the trace is minimal.
    pub minimality: Minimality,
    /// How reliably the trace fails.
    pub replays: Replays,
    /// Whether the trace needs a process or resource that does not exist.
    pub invalid_numbers: bool,
    /// Longer runs in which the fault breaks a guarantee.
    pub consequences: Vec<Vec<Step>>,
    /// Other traces with the same cause.
    pub symptoms: Vec<Vec<Step>>,
    /// The last lines that the implementation printed.
    pub output: String,
    /// The command or the line of Rust that replays it.
    pub replay: String,
    /// A hash of its cause, which names its file in the corpus.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub id: String,
    /// Whether it has been seen before, if there is a corpus or a list of accepted findings to tell by.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub status: Option<FindingStatus>,
    /// Why it is accepted, if it is.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub reason: String,
    /// The entries that would accept it, once they have a reason.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub accept: String,
}

impl Finding {
    /// A finding that says nothing beyond its trace and what the steps of that violate.
    #[doc(hidden)]
    pub fn new(topology: Topology, trace: Vec<Step>) -> Self {
        Self {
            violates: violated_in(&trace),
            topology,
            trace,
            cycle: None,
            headline: String::new(),
            rule: None,
            cause: String::new(),
            minimality: Minimality::default(),
            replays: Replays::default(),
            invalid_numbers: false,
            consequences: Vec::new(),
            symptoms: Vec::new(),
            output: String::new(),
            replay: String::new(),
            id: String::new(),
            status: None,
            reason: String::new(),
            accept: String::new(),
        }
    }

    /// The topology and inputs that replay this finding.
    #[doc(hidden)]
    pub fn scenario(&self) -> Scenario {
        Scenario { topology: self.topology.clone(), inputs: self.trace.iter().map(Step::to_input).collect() }
    }
}

/// What a trace violates, in order of first appearance.
pub(crate) fn violated_in(trace: &[Step]) -> Vec<String> {
    let mut names = Vec::new();
    for fault in trace.iter().flat_map(|step| &step.faults) {
        if !names.contains(&fault.violates) {
            names.push(fault.violates.clone());
        }
    }
    names
}

/// A rule of a spec, as written.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct RuleRef {
    /// Its name.
    pub name: String,
    /// Its source text.
    pub text: String,
    /// The spec's file.
    pub file: String,
    /// The line that it starts on, from 1.
    pub line: usize,
}

impl From<&Rule> for RuleRef {
    fn from(rule: &Rule) -> Self {
        Self { name: rule.name.clone(), text: rule.text.clone(), file: rule.file.clone(), line: rule.line }
    }
}

/// In what sense a trace is minimal.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Minimality {
    /// Every shorter sequence on this topology passes.
    ShortestOnTopology,
    /// Every shorter sequence passes, if the implementation treats like processes alike.
    ShortestUpToRenaming,
    /// The trace passes without any one of its inputs.
    NoInputRemovable,
    /// It was shrunk until the budget ended.
    #[default]
    BudgetEnded,
    /// It is the part of a log that bears on the fault, and cannot be shrunk.
    LogExcerpt,
    /// It was replayed as the user gave it.
    AsGiven,
    /// It is the way to a fair cycle, and no search found a nearer one.
    NearestCycle,
}

/// How many replays of a trace failed again.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Replays {
    /// The replays that failed.
    pub failed: u32,
    /// All replays.
    pub of: u32,
}

/// One input, with what should have come of it and what did.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Step {
    /// The kind of input. In a log, `poll` stands for replies that no logged input accounts for.
    #[cfg_attr(test, schemars(schema_with = "crate::json::schema::input_kind"))]
    pub input: InputKind,
    /// The sender, if the kind has one.
    pub process: Option<i32>,
    /// The resource, if the kind has one.
    pub resource: Option<i32>,
    /// The answers that the spec allows. Empty if the spec has no say.
    pub expected: Vec<Answer>,
    /// The answer that came. `None` if the call never returned.
    pub observed: Option<Answer>,
    /// Whether the input belongs to the fair drain that ends a run.
    pub drain: bool,
    /// What is wrong at this step.
    pub faults: Vec<Fault>,
    /// In a log, the lines that record the input and its replies.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub lines: Vec<LogLine>,
    /// When the call ran, if other threads made calls with it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub overlap: Option<Overlap>,
    /// In a run of a spec: the rule that fires, or the states that the clients go to.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub remark: String,
}

/// The thread of a call, and its span on a clock that counts the starts and ends of calls.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Overlap {
    /// The thread, from 0.
    pub thread: usize,
    /// Just before the call.
    pub start: u64,
    /// Just after it.
    pub end: u64,
}

impl Step {
    /// A step whose call has not returned, and of which nothing is expected yet.
    #[doc(hidden)]
    pub fn new(input: Input) -> Self {
        let addressed = input.kind.is_addressed();
        Self {
            input: input.kind,
            process: addressed.then_some(input.process),
            resource: addressed.then_some(input.resource),
            expected: Vec::new(),
            observed: None,
            drain: false,
            faults: Vec::new(),
            lines: Vec::new(),
            overlap: None,
            remark: String::new(),
        }
    }

    /// Whether it has a fault of this name.
    #[doc(hidden)]
    pub fn breaks(&self, name: &str) -> bool {
        self.faults.iter().any(|fault| fault.violates == name)
    }

    /// The input that was sent.
    #[doc(hidden)]
    pub fn to_input(&self) -> Input {
        Input { kind: self.input, process: self.process.unwrap_or(0), resource: self.resource.unwrap_or(0) }
    }
}

/// One thing that is wrong at a step.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Fault {
    /// What broke, as in [`Finding::violates`].
    pub violates: String,
    /// How, in a few words.
    pub detail: String,
}

/// All that comes of one input.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Answer {
    /// The replies, in order.
    pub replies: Vec<Event>,
    /// What the call returns, unless that is a plain OK: `refused`, `error 16`, `any error`.
    pub returns: Option<String>,
}

/// A reply, with its kind as a word.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Event {
    /// `grant`, `deny`, `rescind` or `revoke`; `unknown(N)` for a kind that has no meaning.
    pub event: String,
    /// The receiver.
    pub process: i32,
    /// The resource.
    pub resource: i32,
}

impl From<Reply> for Event {
    fn from(Reply { kind, process, resource }: Reply) -> Self {
        let event = kind.word().map_or_else(|| format!("unknown({})", kind.0), String::from);
        Self { event, process, resource }
    }
}

/// A line of a log.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct LogLine {
    /// Its number, from 1.
    pub line: u64,
    /// Its time, as it was written.
    #[serde(default)]
    pub time: Option<String>,
    /// Its columns that have no meaning to arbcheck.
    pub columns: BTreeMap<String, String>,
}
