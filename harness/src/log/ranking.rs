//! The lowest priorities that meet a growing set of claims about who outranks whom.

use arbcheck_oracles::Process;
use std::collections::{BTreeMap, BTreeSet};

pub(super) const LOWEST: u32 = 1;

/// The priority of `high` is at least that of `low` plus `gap`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Claim {
    pub low: Process,
    pub high: Process,
    pub gap: u32,
}

pub(super) struct Ranking {
    priorities: Vec<u32>,
    /// No process can be raised past its ceiling.
    ceilings: Vec<u32>,
    highest: u32,
    /// Those that a later raise could break.
    claims: BTreeSet<Claim>,
}

impl Ranking {
    pub fn new(most_levels: Option<usize>) -> Self {
        let highest = most_levels.and_then(|most| most.try_into().ok()).unwrap_or(u32::MAX);
        Self { priorities: Vec::new(), ceilings: Vec::new(), highest, claims: BTreeSet::new() }
    }

    pub fn priorities(&self) -> &[u32] {
        &self.priorities
    }

    /// Makes room for at least so many processes.
    pub fn widen(&mut self, processes: usize) {
        let processes = processes.max(self.priorities.len());
        self.priorities.resize(processes, LOWEST);
        self.ceilings.resize(processes, self.highest);
    }

    /// Whether no claim can change the priority of either.
    #[inline]
    pub fn fixes(&self, pair: [Process; 2]) -> bool {
        pair.map(usize::from).iter().all(|&process| self.priorities[process] == self.ceilings[process])
    }

    /// Raises priorities to meet the claim, and says whether it had to. `None` if it contradicts
    /// earlier ones, or needs too many levels.
    pub fn accept(&mut self, claim: Claim) -> Option<bool> {
        let (mut raised, mut unmet) = (BTreeMap::new(), vec![claim]);
        while let Some(Claim { low, high, gap }) = unmet.pop() {
            let priority =
                |process| raised.get(&process).copied().unwrap_or(self.priorities[usize::from(process)]);
            let least = priority(low) + gap;
            if priority(high) < least {
                if high == claim.low || least > self.ceilings[usize::from(high)] {
                    return None;
                }
                raised.insert(high, least);
                let from_high = self.claims.range(Claim { low: high, high: 0, gap: 0 }..);
                unmet.extend(from_high.take_while(|next| next.low == high));
            }
        }
        raised.iter().for_each(|(&process, &priority)| self.priorities[usize::from(process)] = priority);
        let (low, high) = (usize::from(claim.low), usize::from(claim.high));
        self.ceilings[low] = self.ceilings[low].min(self.ceilings[high] - claim.gap);
        if self.ceilings[low] > self.priorities[high] - claim.gap {
            self.claims.insert(claim);
        }
        Some(!raised.is_empty())
    }
}
