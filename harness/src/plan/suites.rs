//! The parts of the plan that prove something.

use super::{Batch, Guarantee, Plan};
use crate::space::Stage;
use arbcheck_oracles::suite::Suite;
use arbcheck_reports::counted;

/// The inputs that the default complete suite may take.
const SUITE_STEPS: u64 = 250_000;
/// The most extra states that the default suite covers, however small the spec.
const MOST_EXTRA_STATES: usize = 8;
/// A suite is built in memory, so a larger one is refused.
const LARGEST_SUITE: u64 = 50_000_000;

impl Plan {
    pub(super) fn smallest_suite(&self) -> Option<Batch> {
        self.suite(&self.suite_stages()[0], |_| Some(0))
    }

    /// On each stage, the suite for as many extra states as a default check has room for.
    pub(super) fn affordable_suites(&self) -> impl Iterator<Item = Batch> {
        let most =
            |suite: &Suite| (1..=MOST_EXTRA_STATES).take_while(|&k| suite.size(k) <= SUITE_STEPS / 2).last();
        self.suite_stages().into_iter().filter_map(move |stage| self.suite(&stage, most))
    }

    /// The complete suite for `k` extra states, or why there is none.
    pub fn proof(&self, k: usize) -> Result<Batch, String> {
        let mut size = None;
        let batch = self.suite(&self.suite_stages()[0], |suite| {
            Some(k).filter(|_| *size.insert(suite.size(k)) <= LARGEST_SUITE)
        });
        batch.map(|batch| Batch { required: true, ..batch }).ok_or_else(|| match size {
            Some(size) => format!("the complete suite for {k} extra states: it has about {size} inputs, and the limit is {LARGEST_SUITE}"),
            None => "the complete suite: it needs a deterministic spec of at most 2,000 states, and an arbiter that answers at once".into(),
        })
    }

    fn suite_stages(&self) -> Vec<Stage> {
        let mut stages = vec![self.space.stage(&[2, 1], 1), self.small_stage()];
        stages.dedup_by_key(|stage| stage.cast());
        stages
    }

    fn suite(&self, stage: &Stage, extra_states: impl FnOnce(&Suite) -> Option<usize>) -> Option<Batch> {
        let cast = stage.cast();
        let suite =
            Suite::new(&self.spec, &stage.topology, &cast).filter(|_| self.extras.scheduling.is_empty())?;
        let k = extra_states(&suite)?;
        let list = |items: Vec<String>| items.join(", ");
        let processes = list(cast.iter().map(ToString::to_string).collect());
        let priorities = list(
            cast.iter()
                .map(|&process| stage.topology.priorities()[usize::from(process)].to_string())
                .collect(),
        );
        let counting = match suite.has_lookalikes() {
            true => {
                ", where a state counts once for each state of the spec that it stands for and no allowed input tells apart"
            }
            false => "",
        };
        let (n, m, states) = (stage.topology.processes(), stage.topology.resources(), suite.states());
        let more = counted(k as u64, "state");
        let sentence = format!(
            "On resource 0 of {n} x {m}, every sequence of inputs from processes {processes} (priorities {priorities}) gets \
             the spec's replies, provided that the implementation is deterministic and has at most {more} more than \
             the spec's {states} there{counting}."
        );
        let name = format!("the complete suite for {} processes and {k} extra states", cast.len());
        Some(Batch {
            guarantee: Some(Guarantee { processes: cast, extra_states: k, sentence }),
            ..Batch::scripts(name, stage.topology.clone(), suite.tests(k))
        })
    }
}
