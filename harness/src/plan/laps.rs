//! The parts of the plan that take every rule of the spec very often, or on many resources at once.

use super::strain::{BYTE, Ending};
use super::{Batch, Plan};
use crate::axis::Axis;
use crate::sources::stress::across;
use crate::space::Stage;
use arbcheck_oracles::graph::Lasso;
use arbcheck_oracles::spec::Stimulus;
use arbcheck_oracles::{Atlas, Input};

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
const BURST: usize = 70;

impl Plan {
    pub(super) fn short_laps(&self) -> Vec<Batch> {
        let (stage, cycles) = self.cycles();
        // The next lap may undo what a count has done, so runs also stop at the counts that code has.
        let limits = (2..=8).map(|power| 1 << power).chain([10, 100]).flat_map(|limit| limit - 1..=limit + 1);
        let idle = || cycles.iter().filter(|it| it.cycle.len() == 1);
        let stopped = limits.flat_map(|times| idle().map(move |it| repeated(it, times))).collect();
        let often = cycles.iter().map(|it| repeated(it, BYTE.wrap)).collect();
        let mut batches = vec![
            self.parking(),
            self.strain_to(Ending::Drain, "idle rules up to the usual limits", &stage.topology, stopped),
            self.strain_to(Ending::Release, "each rule 300 times in a row", &stage.topology, often),
        ];
        batches.extend(self.spec.has_ticks().then(|| self.interruptions(&stage, &cycles)));
        batches.extend(self.is_polled().then(|| self.waves(cycles.iter().map(|it| repeated(it, 1)))));
        batches
    }

    pub(super) fn long_laps(&self) -> Vec<Batch> {
        let (stage, cycles) = self.cycles();
        let often = cycles.iter().map(|it| repeated(it, LARGE_POOL)).collect();
        let small = self.space.stage(&[2, 1], 2);
        let atlas = Atlas::new(&self.spec, &small.topology, &small.cast(), &self.strays(&small));
        let tour = atlas.tour(LONGEST_TOUR);
        let tours = tour.repeat(SMALL_POOL.min(TOUR_STEPS / tour.len().max(1)));
        let bursts = self.is_polled().then(|| bursts(&small, &tours));
        let batches = [
            self.strain_to(Ending::Release, "each rule 4,200 times in a row", &stage.topology, often),
            self.strain_to(Ending::Release, "every transition 1,100 times", &small.topology, vec![tours]),
        ];
        batches.into_iter().chain(bursts).collect()
    }

    /// A cycle for each rule, and its stage.
    fn cycles(&self) -> (Stage, Vec<Lasso<Input>>) {
        let stage = self.space.stage(&[2, 2], 2);
        let cycles = Atlas::new(&self.spec, &stage.topology, &stage.cast(), &[]).cycles();
        (stage, cycles)
    }

    /// A request and a free with each kind of invalid number, if those may be sent.
    fn strays(&self, Stage { topology, .. }: &Stage) -> Vec<Input> {
        let (request, free) = (Input::request(0, 0), Input::free(0, 0));
        let with_invalid = |axis: Axis| [axis.set(request, axis.count(topology)), axis.set(free, -1)];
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

    /// Each call is made while each clock runs, and then the clock runs out.
    fn interruptions(&self, stage: &Stage, cycles: &[Lasso<Input>]) -> Batch {
        let calls: Vec<_> =
            Stimulus::inputs(stage.cast().into_iter(), false).map(|call| call.input(0)).collect();
        let rest = vec![Input::TICK; self.timeout()];
        let timed = cycles.iter().filter(|it| it.cycle[0] == Input::TICK);
        let scripts = timed
            .flat_map(|it| calls.iter().map(|&call| [&it.prefix, &[Input::TICK, call][..], &rest].concat()));
        self.strain_to(Ending::Drain, "calls while a clock runs", &stage.topology, scripts.collect())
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
}

fn repeated(lasso: &Lasso<Input>, times: usize) -> Vec<Input> {
    lasso.unrolled(times.min(CYCLE_STEPS / lasso.cycle.len()))
}

/// More inputs at a time than a poll's batch or a small mailbox takes, again and again.
fn bursts(stage: &Stage, inputs: &[Input]) -> Batch {
    let bursts: Vec<_> = inputs.chunks(BURST).take(SMALL_POOL).collect();
    Batch::scripts("repeated backlogs".into(), stage.topology.clone(), vec![bursts.join(&Input::SETTLE)])
}
