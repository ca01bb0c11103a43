//! Calls that overlapped, as bars on a line for each thread.

use crate::synopsis::clip;
use crate::{Names, Step};
use std::collections::{BTreeMap, BTreeSet};

/// The calls between one fork and its join.
pub(super) struct Timeline {
    pub threads: BTreeMap<usize, Vec<Call>>,
}

pub(super) struct Call {
    pub input: String,
    pub answer: String,
    /// Its start and end among those of all the calls, from 1. The clock says no more than that.
    pub start: usize,
    pub end: usize,
}

impl Timeline {
    /// One for each run of overlapping steps.
    pub fn all(names: &Names, trace: &[Step]) -> Vec<Self> {
        let runs = trace.split(|step| step.overlap.is_none()).filter(|run| !run.is_empty());
        runs.map(|run| Self::new(names, run)).collect()
    }

    fn new(names: &Names, steps: &[Step]) -> Self {
        let calls = || steps.iter().filter_map(|step| Some((step, step.overlap?)));
        let moments: BTreeSet<_> = calls().flat_map(|(_, span)| [span.start, span.end]).collect();
        let rank = |moment| moments.range(..=moment).count();
        let mut threads = BTreeMap::<_, Vec<_>>::new();
        for (step, span) in calls() {
            threads.entry(span.thread).or_default().push(Call {
                input: names.input(step),
                answer: step
                    .observed
                    .as_ref()
                    .map_or("no return".into(), |answer| clip(names.answer(answer))),
                start: rank(span.start),
                end: rank(span.end),
            });
        }
        Self { threads }
    }
}
