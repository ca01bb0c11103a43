//! What was tested.

use crate::sizes::Size;
use arbcheck_oracles::referee::Tally;
use arbcheck_oracles::spec::Spec;
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Ledger {
    pub steps: u64,
    pub runs: u64,
    /// The runs that had too many orders to judge, or too many inputs to keep.
    pub undecided: u64,
    /// Where in its script the first input stood that could not be sent.
    pub withheld: Option<usize>,
    pub tally: Tally,
    /// Those of the topologies that were taken, and of those declined.
    pub sizes: BTreeSet<Size>,
    pub declined: BTreeSet<Size>,
}

impl Ledger {
    pub fn new(spec: &Spec) -> Self {
        Self {
            steps: 0,
            runs: 0,
            undecided: 0,
            withheld: None,
            tally: Tally::new(spec),
            sizes: BTreeSet::new(),
            declined: BTreeSet::new(),
        }
    }

    pub fn add(&mut self, other: &Self) {
        self.steps += other.steps;
        self.runs += other.runs;
        self.undecided += other.undecided;
        self.withheld = self.withheld.or(other.withheld);
        self.tally.add(&other.tally);
        self.sizes.extend(&other.sizes);
        self.declined.extend(&other.declined);
    }
}
