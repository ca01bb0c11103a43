//! The parts of the plan that take every rule of the spec very often, or on many resources at once.

use super::strain::{BYTE, Ending};
use super::{Batch, Plan};
use crate::axis::Axis;
use crate::sources::stress::across;
use crate::space::Stage;
use arbcheck_oracles::graph::Lasso;
use arbcheck_oracles::{Atlas, Input, InputKind};

/// So many leaks empty a pool of 1,024, and one of 4,096.
const SMALL_POOL: usize = 1_100;
const LARGE_POOL: usize = 4_200;
/// The inputs that one rule's cycle may take in all, and those of the tour.
const CYCLE_STEPS: usize = 60_000;
const TOUR_STEPS: usize = 250_000;
const LONGEST_TOUR: usize = 600;
/// Resources in one state: past a mask of 64 bits, and for a deferred arbiter past a byte.
const PARKED: usize = 70;
const IN_FLIGHT: usize = 260;
const MOST_PARKING_STATES: usize = 16;

impl Plan {
    pub(super) fn laps(&self) -> Vec<Batch> {
        let (stage, small) = (self.space.stage(&[2, 2], 2), self.space.stage(&[2, 1], 2));
        let cycles = Atlas::new(&self.spec, &stage.topology, &stage.cast(), &[]).cycles();
        let repeated = |times: usize| {
            let script = |it: &Lasso<Input>| {
                [&it.prefix[..], &it.cycle.repeat(times.min(CYCLE_STEPS / it.cycle.len()))].concat()
            };
            cycles.iter().map(script).collect()
        };
        let tour =
            Atlas::new(&self.spec, &small.topology, &small.cast(), &self.strays(&small)).tour(LONGEST_TOUR);
        let tours = tour.repeat(SMALL_POOL.min(TOUR_STEPS / tour.len().max(1)));
        let mut batches = vec![
            self.parking(),
            self.strain_ending(
                "each rule 300 times in a row",
                &stage.topology,
                repeated(BYTE.wrap),
                Ending::Release,
            ),
        ];
        if self.extras.scheduling.contains(&InputKind::Poll) {
            let ways = cycles.iter().map(|it| [&it.prefix[..], &it.cycle].concat());
            batches.extend([self.waves(ways), Self::bursts(&small, &tours)]);
        }
        batches.extend([
            self.strain_ending(
                "each rule 4,200 times in a row",
                &stage.topology,
                repeated(LARGE_POOL),
                Ending::Release,
            ),
            self.strain_ending("every transition 1,100 times", &small.topology, vec![tours], Ending::Release),
        ]);
        batches
    }

    /// A request and a free with each kind of invalid number, if those may be sent.
    fn strays(&self, Stage { topology, .. }: &Stage) -> Vec<Input> {
        let with_invalid = |axis: Axis| {
            [axis.set(Input::request(0, 0), axis.count(topology)), axis.set(Input::free(0, 0), -1)]
        };
        Axis::BOTH.into_iter().flat_map(with_invalid).filter(|_| self.extras.invalid).collect()
    }

    /// All resources but the last are brought into one state, and the last takes every transition.
    fn parking(&self) -> Batch {
        let stage = self.space.stage(&[2, 1], PARKED + 1);
        let atlas = Atlas::new(&self.spec, &stage.topology, &stage.cast(), &[]);
        let spare = (stage.topology.resources() - 1).min(PARKED);
        let on_spare = |input: Input| {
            if input.kind.is_call() { Input { resource: spare as i32, ..input } } else { input }
        };
        let tour: Vec<_> = atlas.tour(LONGEST_TOUR / 4).into_iter().map(on_spare).collect();
        let after_rules = atlas
            .cycles()
            .into_iter()
            .filter(|it| it.cycle.len() > 1)
            .map(|it| [it.prefix, vec![it.cycle[0]]].concat());
        let mut ways: Vec<_> = atlas.ways().skip(1).take(MOST_PARKING_STATES).chain(after_rules).collect();
        ways.sort();
        ways.dedup();
        let scripts = ways.iter().map(|way| [across(way, spare).concat(), tour.clone()].concat());
        self.strain("many resources in each state", &stage.topology, scripts.collect())
    }

    /// Each step of each way is sent to many resources before a deferred arbiter may work.
    fn waves(&self, ways: impl Iterator<Item = Vec<Input>>) -> Batch {
        let topology = self.space.stage(&[2, 2], IN_FLIGHT).topology;
        let script = |way: Vec<Input>| across(&way, topology.resources().min(IN_FLIGHT)).join(&Input::SETTLE);
        Batch::scripts(
            "many resources with work pending".into(),
            topology.clone(),
            ways.map(script).collect(),
        )
    }

    /// More inputs at a time than a poll's batch or a small mailbox takes, again and again.
    fn bursts(stage: &Stage, inputs: &[Input]) -> Batch {
        let bursts: Vec<_> = inputs.chunks(PARKED).take(SMALL_POOL).collect();
        Batch::scripts("repeated backlogs".into(), stage.topology.clone(), vec![bursts.join(&Input::SETTLE)])
    }
}
