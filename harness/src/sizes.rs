//! The numbers of processes and resources that a check may choose from.

use crate::axis::Axis;
use arbcheck_oracles::Topology;
use std::collections::BTreeSet;
use std::rc::Rc;

/// Processes and resources.
pub(crate) type Size = (usize, usize);

#[derive(Clone)]
pub(crate) struct Sizes {
    /// By axis, in rising order. Empty for any count.
    counts: [Vec<usize>; 2],
    /// Those that are taken, unless each count on one axis goes with each on the other.
    pairs: Option<Rc<BTreeSet<Size>>>,
}

impl Sizes {
    pub fn fixing(processes: Option<usize>, resources: Option<usize>) -> Self {
        Self { counts: [processes, resources].map(Vec::from_iter), pairs: None }
    }

    /// What an implementation seems to take, going by some sizes that it took and some that it declined.
    pub fn inferred(taken: BTreeSet<Size>, declined: &BTreeSet<Size>) -> Self {
        let (processes, resources): (BTreeSet<_>, BTreeSet<_>) = taken.iter().copied().unzip();
        let are_tied = declined.iter().any(|(n, m)| processes.contains(n) && resources.contains(m));
        Self { counts: [processes, resources].map(Vec::from_iter), pairs: are_tied.then(|| taken.into()) }
    }

    /// Whether the counts on one axis depend on those on the other.
    pub fn are_tied(&self) -> bool {
        self.pairs.is_some()
    }

    /// The least count on offer that is enough, or else the greatest.
    pub fn count(&self, axis: Axis, wanted: usize) -> usize {
        let counts = &self.counts[axis as usize];
        let limit = [Topology::MAX_PROCESSES, Topology::MAX_RESOURCES][axis as usize];
        counts
            .iter()
            .find(|&&count| count >= wanted)
            .or(counts.last())
            .map_or(wanted.clamp(1, limit), |&count| count)
    }

    /// The least size on offer that is enough. If there is none, it keeps two processes, and then as
    /// much as it can of the larger number.
    pub fn nearest(&self, processes: usize, resources: usize) -> Size {
        let wanted = (self.count(Axis::Process, processes), self.count(Axis::Resource, resources));
        let distance = |&&(n, m): &&Size| {
            let lacks = [wanted.0.saturating_sub(n), wanted.1.saturating_sub(m)];
            (n < wanted.0.min(2), lacks[usize::from(resources > processes)], lacks, n * m)
        };
        let others = self.pairs.as_ref().filter(|pairs| !pairs.contains(&wanted));
        *others.and_then(|pairs| pairs.iter().min_by_key(distance)).unwrap_or(&wanted)
    }
}
