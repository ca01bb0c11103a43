//! The parts of the plan that fill counters, pools and queues.

use super::{Batch, Plan};
use crate::sources::crowd::Crowd;
use crate::sources::release::Release;
use crate::sources::stress::{
    Cast, across, backlogs, capacity, escalation, lassos, long_waits, queues, saturation,
};
use crate::sources::walk::{Dice, Extras, Walk};
use crate::sources::{Lazy, Run};
use arbcheck_oracles::ltl::Symmetry;
use arbcheck_oracles::{Input, InputKind, Topology};
use arbcheck_reports::{Scenario, counted};

pub(super) const BYTE: Counter = Counter { wrap: 300, half_wrap: 140 };
pub(super) const TWO_BYTES: Counter = Counter { wrap: 66_000, half_wrap: 32_780 };

const LONGEST_TIMEOUT: usize = 1_024;

/// The width of a counter, in rounds of a cycle.
pub(super) struct Counter {
    /// So many take it past its end.
    pub wrap: usize,
    /// So many apart, the signed difference of two tickets has the wrong sign.
    half_wrap: usize,
}

/// What follows a script.
#[derive(Clone, Copy)]
pub(super) enum Ending {
    Drain,
    /// Time-outs and a walk, which show what it has left behind.
    Walk,
    /// The same, once the holders have freed.
    Release,
}

impl Plan {
    /// Cycles repeated, and steps taken on many resources at once.
    pub(super) fn stress(&self) -> Vec<Batch> {
        let lassos = lassos(&self.spec, &self.small_stage());
        let (narrow, wide) = (self.space.stage(&[2, 2], 2).topology, self.space.stage(&[2, 2], 260).topology);
        let moving = || lassos.iter().filter(|lasso| lasso.cycle.len() > 1);
        let spread =
            moving().take(24).map(|lasso| across(&lasso.unrolled(1), wide.resources().min(260)).concat());
        let short = lassos.iter().map(|lasso| lasso.unrolled(BYTE.wrap)).collect();
        let long = moving().take(1).map(|lasso| lasso.unrolled(TWO_BYTES.wrap)).collect();
        let waits = || self.strain("long stretches of time", &narrow, long_waits(&self.spec, &narrow));
        let batches = [
            self.strain("many resources in use at once", &wide, spread.collect()),
            self.strain("short cycles repeated 300 times", &narrow, short),
            self.contention(BYTE),
            self.strain("a cycle repeated 66,000 times", &narrow, long),
        ];
        let deferred = moving().next().filter(|_| self.is_polled());
        let backlogs =
            deferred.map(|lasso| Batch::scripts("long backlogs".into(), narrow.clone(), backlogs(lasso)));
        backlogs.into_iter().chain(batches).chain(self.spec.has_ticks().then(waits)).collect()
    }

    /// Contention that goes on until the counter wraps.
    pub(super) fn contention(&self, Counter { wrap: rounds, half_wrap: gap }: Counter) -> Batch {
        let topology = self.space.stage(&[3, 2], 1).topology;
        let (cast, queues) = (Cast::new(&topology), self.spec.has_lists());
        let scripts = [
            queues.then(|| cast.carousel(rounds)),
            (queues && self.spec.withdrawal()).then(|| cast.outwaited(gap)),
            (queues && self.spec.symmetry() == Symmetry::ByPriority).then(|| cast.overtaken(gap)),
            Some(cast.contests(rounds)),
            (!queues).then(|| cast.knocks(rounds)),
        ];
        let name = format!("contention for {}", counted(rounds as u64, "round"));
        self.strain(&name, &topology, scripts.into_iter().flatten().collect())
    }

    pub(super) fn strain(&self, name: &str, topology: &Topology, scripts: Vec<Vec<Input>>) -> Batch {
        self.strain_to(Ending::Walk, name, topology, scripts)
    }

    pub(super) fn strain_to(
        &self,
        ending: Ending,
        name: &str,
        topology: &Topology,
        scripts: Vec<Vec<Input>>,
    ) -> Batch {
        let (steps, topology) = (scripts.iter().map(Vec::len).sum(), topology.clone());
        let extras = Extras { invalid: false, ..self.extras };
        let crowd = self.spec.has_ticks().then(|| self.crowd(1, 16));
        let source = Lazy(scripts.len(), move |index: usize| {
            // Without polls between them, most inputs would only be refused by a full mailbox.
            let inputs = match extras.scheduling.contains(&InputKind::Settle) {
                true => scripts[index].iter().flat_map(|&input| [input, Input::SETTLE]).collect(),
                false => scripts[index].clone(),
            };
            let run = Run::from(Scenario { topology: topology.clone(), inputs });
            let run = match ending {
                Ending::Drain => return Some(run),
                Ending::Walk => run,
                Ending::Release => run.then(Release),
            };
            Some(crowd.into_iter().fold(run, Run::then).then(Walk { seed: index as u64, length: 96, extras }))
        });
        Batch::new(name, steps, source)
    }

    /// The ticks within which any clock of the spec runs out, unless that takes long.
    pub(super) fn timeout(&self) -> usize {
        if self.spec.has_ticks() { self.spec.counts_to().min(LONGEST_TIMEOUT) + 1 } else { 0 }
    }

    pub(super) fn long_queues(&self) -> Option<Batch> {
        let mut scenarios = self.spec.has_lists().then(|| queues(&self.space, self.spec.withdrawal()))?;
        scenarios.extend(self.spec.has_ticks().then(|| escalation(&self.space, self.timeout())));
        Some(Batch::scenarios("long queues", scenarios))
    }

    fn crowd(&self, waiters: usize, rounds: usize) -> Crowd {
        // Some are left over, so that there is a choice of who comes next.
        Crowd {
            processes: waiters + waiters / 2 + 4,
            waiters,
            rounds,
            is_restless: true,
            timeout: self.timeout(),
            seed: 0,
        }
    }

    /// Each crowd, among processes of so many levels.
    fn crowds(&self, name: &str, crowds: Vec<(Crowd, usize)>) -> Batch {
        let (space, steps) = (self.space.clone(), crowds.iter().map(|(crowd, _)| crowd.steps()).sum());
        let source = Lazy(crowds.len(), move |index: usize| {
            let (crowd, levels) = crowds[index];
            Some(Run::on(space.ranked(crowd.processes, 1, |process| process * 5 % levels)).then(crowd))
        });
        Batch::new(name, steps, source)
    }

    /// Queues past the usual capacities and a full one, until a ring has turned; and all queues at once.
    pub(super) fn moving_queues(&self) -> Vec<Batch> {
        if !self.spec.has_lists() {
            return Vec::new();
        }
        let (room, levels) = (capacity(&self.spec, &self.space), self.space.scale.levels);
        let usual = [(3, BYTE.wrap), (10, 70), (18, 70), (34, 70), (66, 30), (130, 10)];
        let sizes = usual.into_iter().filter(|&(waiters, _)| room.is_none_or(|room| waiters < room));
        let sizes = sizes.chain(room.map(|room| (room + 1, BYTE.wrap)));
        let crowds = sizes
            .flat_map(|(waiters, rounds)| [1, levels].map(|levels| (self.crowd(waiters, rounds), levels)));
        let (topology, script) = saturation(&self.space);
        vec![
            self.crowds("long queues that move", crowds.collect()),
            self.shuffles(),
            self.strain("a long queue on many resources at once", &topology, vec![script]),
        ]
    }

    /// Queues of a few levels of a heap, in random order, with a few withdrawals before the drain.
    fn shuffles(&self) -> Batch {
        const TOPOLOGIES: usize = 8;
        let runs = if self.spec.symmetry() == Symmetry::Full { 8 } else { 50 };
        let topologies: Vec<_> =
            (0..TOPOLOGIES).map(|index| self.topology(16, 1, Dice::new(0, index))).collect();
        let crowd = Crowd { timeout: 0, ..self.crowd(15, 2) };
        let source = Lazy(TOPOLOGIES * runs, move |index: usize| {
            let crowd = Crowd { waiters: [7, 10, 13, 15][index % 4], seed: index as u64, ..crowd };
            Some(Run::on(topologies[index / runs].clone()).then(crowd))
        });
        Batch::new("queues in random order", TOPOLOGIES * runs * crowd.steps(), source)
    }

    /// A queue that is stirred until a leak empties a pool, and a full one until a 16-bit index wraps.
    pub(super) fn lasting_queues(&self) -> Option<Batch> {
        const LARGEST_POOL: usize = 8_300;
        let room = self.spec.has_lists().then(|| capacity(&self.spec, &self.space))?;
        let stirred = self.crowd(room.filter(|&room| room <= 10).map_or(3, |room| room + 1), LARGEST_POOL);
        let turning = |room: usize| Crowd {
            processes: room + 1,
            is_restless: false,
            ..self.crowd(room, TWO_BYTES.wrap)
        };
        let mixed = (
            Crowd { rounds: LARGEST_POOL / 4, waiters: stirred.waiters.max(5), ..stirred },
            self.space.scale.levels,
        );
        let crowds = [stirred].into_iter().chain(room.filter(|&room| room <= 100).map(turning));
        let crowds = crowds
            .map(|crowd| (crowd, 1))
            .chain((self.spec.symmetry() == Symmetry::ByPriority).then_some(mixed));
        Some(self.crowds("queues that move for thousands of rounds", crowds.collect()))
    }
}
