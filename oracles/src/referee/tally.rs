//! How much of a spec and its properties was put to the test.

use crate::spec::Spec;
use serde::{Deserialize, Serialize};

/// Counts of rules fired and premises met.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Tally {
    /// By the rule before and the rule now; the two rows past the last rule are for
    /// "no rule" and "first input".
    pub(super) pairs: Box<[u64]>,
    pub(super) width: usize,
    pub(super) premises: Vec<u64>,
}

impl Tally {
    /// Nothing counted yet.
    pub fn new(spec: &Spec) -> Self {
        let width = spec.rules().len() + 2;
        Self { pairs: vec![0; width * width].into(), width, premises: vec![0; spec.properties().len()] }
    }

    /// Adds the counts of another tally for the same spec.
    pub fn add(&mut self, other: &Self) {
        let sums = self.pairs.iter_mut().chain(&mut self.premises);
        sums.zip(other.pairs.iter().chain(&other.premises)).for_each(|(sum, count)| *sum += count);
    }

    /// How often the rule fired.
    pub fn rule(&self, rule: usize) -> u64 {
        (0..self.width).map(|first| self.pair(first, rule)).sum()
    }

    /// How often `second` fired right after `first`, on the same resource.
    pub fn pair(&self, first: usize, second: usize) -> u64 {
        self.pairs[first * self.width + second]
    }

    /// At how many positions the premise of the property came up.
    pub fn premises(&self, property: usize) -> u64 {
        self.premises[property]
    }

    /// Counts the premise of each property whose bit is set.
    pub fn count_premises(&mut self, mut mask: u64, times: u64) {
        while mask != 0 {
            self.premises[mask.trailing_zeros() as usize] += times;
            mask &= mask - 1;
        }
    }
}
