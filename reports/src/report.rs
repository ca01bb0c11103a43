//! The outcome of a whole check.

use crate::{Diagram, Finding, Fixed, LogLine, Provenance, Shard, Timing};
use arbcheck_oracles::Topology;
use serde::{Deserialize, Serialize};

/// Everything that a check found, and what it covered.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Report {
    /// The version of the JSON format.
    pub format: u32,
    /// The version of arbcheck.
    pub version: String,
    /// The result in one word.
    pub verdict: Verdict,
    /// What was checked: a library, a type or a log.
    pub subject: String,
    /// What it was checked against.
    pub spec: SpecSummary,
    /// The seed that reproduces the run, if chance had a part in it.
    pub seed: Option<u64>,
    /// The inputs that reached the implementation and were judged.
    pub steps: u64,
    /// The states that were explored of a spec, or learned of an implementation.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub states: Option<u64>,
    /// How long the check took.
    pub seconds: f64,
    /// What the subject calls its processes and resources.
    pub names: Names,
    /// How each property fared.
    pub properties: Vec<PropertyResult>,
    /// The faults, one for each cause.
    pub findings: Vec<Finding>,
    /// The saved and accepted findings whose traces now pass.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub fixed: Vec<Fixed>,
    /// The part of the search that this is the report of, if it was split.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shard: Option<Shard>,
    /// The requests still unanswered where a log ends. They are not violations.
    pub open_waits: Vec<OpenWait>,
    /// For a log with times: how long its processes waited and held, by priority.
    #[serde(default)]
    pub timings: Vec<Timing>,
    /// What the check has established.
    pub guarantees: Vec<String>,
    /// What it did not try, or did not finish.
    pub left_out: Vec<String>,
    /// Anything else that the reader should know.
    pub notes: Vec<String>,
    /// Other built-in specs that the subject passes in a short trial.
    pub fits: Vec<String>,
    /// The learned automaton, or who waits for whom.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub diagrams: Vec<Diagram>,
    /// What the inputs reached.
    pub coverage: Coverage,
    /// What exactly was checked, and how to check it again.
    #[serde(default)]
    pub provenance: Provenance,
}

impl Default for Report {
    fn default() -> Self {
        Self {
            format: Self::FORMAT,
            version: env!("CARGO_PKG_VERSION").into(),
            verdict: Verdict::default(),
            subject: String::new(),
            spec: SpecSummary::default(),
            seed: None,
            steps: 0,
            states: None,
            seconds: 0.0,
            names: Names::default(),
            properties: Vec::new(),
            findings: Vec::new(),
            fixed: Vec::new(),
            shard: None,
            open_waits: Vec::new(),
            timings: Vec::new(),
            guarantees: Vec::new(),
            left_out: Vec::new(),
            notes: Vec::new(),
            fits: Vec::new(),
            diagrams: Vec::new(),
            coverage: Coverage::default(),
            provenance: Provenance::default(),
        }
    }
}

/// The result of a check in one word.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    /// Nothing was found that is not accepted.
    Pass,
    /// There is at least one finding that is not accepted.
    Fail,
    /// Nothing was found, but a stated part of the check did not finish.
    #[default]
    Inconclusive,
}

/// The spec that a check used.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct SpecSummary {
    /// Its name.
    pub name: String,
    /// The name and value of each parameter.
    pub parameters: Vec<(String, String)>,
    /// How it differs from the spec that it builds on.
    pub differences: Vec<String>,
}

/// Names by number. A process or resource past the end of its list is shown as a number.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Names {
    /// The name of each process.
    pub processes: Vec<String>,
    /// The name of each resource.
    pub resources: Vec<String>,
}

/// How one property fared.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct PropertyResult {
    /// Its name, as in [`Finding::violates`].
    pub name: String,
    /// Its LTL formula.
    pub formula: String,
    /// The formula in plain words.
    pub meaning: String,
    /// Whether it held.
    pub outcome: Outcome,
    /// How often its premise came up.
    pub premises: u64,
}

/// Whether a property held.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Outcome {
    /// Its premise came up, and it never broke.
    Held,
    /// It broke.
    Violated,
    /// Its premise never came up, so nothing is known.
    #[default]
    NotExercised,
}

/// A request that a log leaves unanswered.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct OpenWait {
    /// Who waits.
    pub process: i32,
    /// For what.
    pub resource: i32,
    /// The request.
    pub since: LogLine,
    /// The properties that promise it an answer.
    pub properties: Vec<String>,
}

/// What the inputs of a check reached.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Coverage {
    /// The input sequences, each on a new arbiter.
    pub runs: u64,
    /// The sizes that were tested.
    pub topologies: Vec<Size>,
    /// The sizes that the implementation declined.
    pub declined: Vec<Size>,
    /// Every state of the spec's core.
    pub states: Vec<Hits>,
    /// Every cell of the core's table: a state and an input.
    pub cells: Vec<Hits>,
    /// The pairs of cells that followed each other.
    pub cell_pairs: Vec<PairHits>,
    /// Where each cell leads.
    #[serde(default)]
    pub transitions: Vec<Transition>,
    /// The kinds of use that this check was not asked to try.
    #[serde(default)]
    pub untried: Vec<String>,
}

/// A cell as a part of the spec's automaton.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Transition {
    /// The name of the cell.
    pub cell: String,
    /// Its rule, as written.
    pub rule: String,
    /// The state in which it fires.
    pub from: String,
    /// The states that it may lead to.
    pub to: Vec<String>,
}

/// The size of a topology.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Size {
    /// The number of processes.
    pub processes: usize,
    /// The number of resources.
    pub resources: usize,
}

impl From<&Topology> for Size {
    fn from(topology: &Topology) -> Self {
        Self { processes: topology.processes(), resources: topology.resources() }
    }
}

/// How often a state or a cell was reached.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Hits {
    /// The state or cell.
    pub name: String,
    /// The count.
    pub hits: u64,
}

/// How often one cell followed another on the same resource.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct PairHits {
    /// The earlier cell.
    pub first: String,
    /// The later cell.
    pub second: String,
    /// The count.
    pub hits: u64,
}
