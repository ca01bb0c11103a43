//! A part of the plan, for one worker.

use crate::sources::workload::Workload;
use crate::sources::{Scripts, Source};
use arbcheck_oracles::clients::Clients;
use arbcheck_oracles::{Input, Process, Topology};
use arbcheck_reports::Scenario;

pub(crate) struct Batch {
    /// What is left out if it does not run.
    pub name: String,
    pub source: Box<dyn Source>,
    /// About how many inputs it sends.
    pub steps: u64,
    /// What passing it proves.
    pub guarantee: Option<Guarantee>,
    /// The user asked for it, so leaving it out makes the check inconclusive.
    pub required: bool,
}

#[derive(Clone)]
pub(crate) struct Guarantee {
    pub(super) processes: Vec<Process>,
    pub(super) extra_states: usize,
    pub sentence: String,
}

impl Guarantee {
    pub fn implies(&self, other: &Self) -> bool {
        self.processes == other.processes && self.extra_states >= other.extra_states
    }
}

impl Batch {
    pub fn new(name: impl Into<String>, steps: usize, source: impl Source + 'static) -> Self {
        Self {
            name: name.into(),
            source: Box::new(source),
            steps: steps as u64,
            guarantee: None,
            required: false,
        }
    }

    pub(super) fn scripts(name: String, topology: Topology, scripts: Vec<Vec<Input>>) -> Self {
        Self::new(name, scripts.iter().map(Vec::len).sum(), Scripts { topology, scripts })
    }

    pub fn workload(clients: &Clients, seed: u64) -> Self {
        const RUNS: usize = 200;
        Self::new("the clients' workload", RUNS * Workload::TURNS, Workload::runs(clients, seed, RUNS))
    }

    pub fn scenarios(name: &str, scenarios: Vec<Scenario>) -> Self {
        Self::new(name, scenarios.iter().map(|scenario| scenario.inputs.len()).sum(), scenarios)
    }
}
