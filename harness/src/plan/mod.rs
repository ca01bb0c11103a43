//! What a check tries, the most valuable first.
//!
//! Only a few walks depend on the seed, so most faults are met the same way under every seed.

mod batch;
mod laps;
mod strain;
mod suites;

pub(crate) use batch::{Batch, Guarantee};

use crate::sources::sequences::Sequences;
use crate::sources::walk::{Dice, Extras, Walk};
use crate::sources::{Lazy, Run};
use crate::space::{Space, Stage};
use arbcheck_oracles::spec::Spec;
use arbcheck_oracles::{Input, InputKind, Topology};
use arbcheck_reports::Scenario;
use std::iter::once_with;
use std::rc::Rc;
use strain::TWO_BYTES;

/// Processes and resources: the smallest, the rover's, and both sides of 8, 16, 32, 64 and 256.
const SIZES: [(usize, usize); 24] = [
    (3, 1),
    (4, 2),
    (11, 15),
    (2, 1),
    (3, 3),
    (9, 9),
    (33, 17),
    (65, 33),
    (17, 65),
    (257, 257),
    (1, 1),
    (5, 4),
    (6, 6),
    (2, 7),
    (7, 8),
    (8, 16),
    (16, 32),
    (32, 64),
    (64, 256),
    (256, 2),
    (15, 31),
    (31, 63),
    (63, 255),
    (300, 520),
];
/// About the inputs of the default check, up to the end of its walks.
const STANDARD_STEPS: u64 = 1_500_000;

#[derive(Clone)]
pub(crate) struct Plan {
    spec: Spec,
    space: Space,
    extras: Extras,
}

impl Plan {
    pub fn new(spec: &Spec, space: &Space, scheduling: &'static [InputKind]) -> Self {
        let extras = Extras { invalid: space.invalid, ticks: spec.has_ticks(), scheduling };
        Self { spec: spec.clone(), space: space.clone(), extras }
    }

    /// The few thousand inputs that find most faults.
    pub fn opening(&self) -> impl Iterator<Item = Batch> {
        let batches: [fn(&Self) -> Batch; 3] = [
            |plan| plan.exhaustive(2, false),
            |plan| plan.walks("short walks on small topologies", 0, &SIZES[..5], 8, 48),
            |plan| plan.walks("short walks on every size of topology", 1, &SIZES, 6, 48),
        ];
        batches.into_iter().map(|batch| batch(self))
    }

    /// A little of everything that is short, and nothing that depends on a seed.
    pub fn sample(&self) -> impl Iterator<Item = Batch> {
        let walks = once_with(|| self.walks("walks on every size of topology", 2, &SIZES, 6, 256));
        self.opening().chain(self.long_queues()).chain(self.large_priorities()).chain(walks)
    }

    /// The default check. If `steps` will end it before its walks, a quarter of them go to
    /// walks from the seed, so that another seed still tests something else.
    pub fn standard(&self, seed: u64, steps: u64) -> impl Iterator<Item = Batch> {
        let runs = (steps < STANDARD_STEPS).then(|| (steps as usize / 4 / (SIZES.len() * 64)).max(1));
        (self.opening())
            .chain(runs.map(|runs| {
                self.walks("short walks drawn from the seed", seed ^ u64::MAX >> 1, &SIZES, runs, 64)
            }))
            .chain(once_with(|| self.smallest_suite()).flatten())
            .chain(self.extras.invalid.then(|| self.exhaustive(2, true)))
            .chain(self.long_queues())
            .chain(self.large_priorities())
            .chain(self.walks_among_large_priorities())
            .chain(once_with(|| self.stress()).flatten())
            .chain(once_with(|| self.exhaustive(4, false)))
            .chain(self.affordable_suites())
            .chain(once_with(|| self.moving_queues()).flatten())
            .chain(once_with(|| self.short_laps()).flatten())
            .chain(once_with(|| self.walks("walks on every size of topology", 2, &SIZES, 24, 256)))
            .chain(once_with(move || self.walks("walks drawn from the seed", !seed, &SIZES, 24, 512)))
            .chain(once_with(move || self.long_walk(seed)))
            .chain(once_with(|| self.long_laps()).flatten())
            .chain(once_with(|| self.contention(TWO_BYTES)))
            .chain(once_with(|| self.lasting_queues()).flatten())
    }

    /// Walks without end, for a check that has steps or time to spare.
    pub fn soak(&self, seed: u64) -> impl Iterator<Item = Batch> {
        // Few topologies at a time, since the referee learns each anew.
        let sizes = SIZES.chunks(3).cycle();
        (1..).zip(sizes).map(move |(round, sizes)| {
            self.walks("more walks", Dice::new(seed, round).bits(), sizes, 512, 2048)
        })
    }

    fn is_polled(&self) -> bool {
        self.extras.scheduling.contains(&InputKind::Poll)
    }

    fn small_stage(&self) -> Stage {
        self.space.stage(&[2, 2], 1)
    }

    fn exhaustive(&self, length: usize, invalid: bool) -> Batch {
        let stage = self.space.arena(length);
        let sequences = Sequences::new(&self.spec, &stage)
            .with_invalid_numbers(invalid)
            .with_scheduling(self.extras.scheduling);
        let (scripts, length) = sequences.up_to(length, 30_000);
        let which = if invalid { ", with invalid numbers" } else { "" };
        Batch::scripts(format!("every sequence of up to {length} inputs{which}"), stage.topology, scripts)
    }

    /// Every order in which three processes ask, with priorities at the ends of the usual types.
    fn large_priorities(&self) -> Option<Batch> {
        let orders = [[0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]];
        let scenarios = self.space.summits.iter().flat_map(|&summit| {
            orders.map(|order| Scenario {
                topology: self.space.reaching(summit),
                inputs: order.map(|process| Input::request(process, 0)).into(),
            })
        });
        (!self.space.summits.is_empty()).then(|| Batch::scenarios("large priorities", scenarios.collect()))
    }

    /// Walks among 16 neighbouring priorities, on both sides of each large one.
    fn walks_among_large_priorities(&self) -> Option<Batch> {
        const RUNS: usize = 8;
        const LENGTH: usize = 96;
        let (topologies, extras) = (self.space.windows(), self.extras);
        let count = topologies.len() * RUNS;
        let source = Lazy(count, move |index: usize| {
            Some(Run::on(topologies[index / RUNS].clone()).then(Walk {
                seed: index as u64,
                length: LENGTH,
                extras,
            }))
        });
        (count > 0).then(|| Batch::new("walks among large priorities", count * LENGTH, source))
    }

    /// `runs` walks of about this length on each of the sizes.
    fn walks(&self, name: &str, seed: u64, sizes: &[(usize, usize)], runs: usize, length: usize) -> Batch {
        let topology =
            |(index, &(processes, resources))| self.topology(processes, resources, Dice::new(seed, index));
        let mut topologies: Vec<_> = sizes.iter().enumerate().map(topology).collect();
        topologies.dedup();
        let (topologies, extras, total) = (Rc::<[_]>::from(topologies), self.extras, sizes.len() * runs);
        // On a topology so large that creating it takes time, fewer and longer runs.
        let stretch = (topologies[0].processes() + topologies[0].resources()).div_ceil(256).min(runs);
        let source = Lazy(total / stretch, move |index: usize| {
            let mut dice = Dice::new(!seed, index);
            let length = stretch * length * dice.pick(&[1, 2, 4, 4, 8, 8, 13, 24]) / 8;
            let topology = topologies[index * stretch * topologies.len() / total].clone();
            Some(Run::on(topology).then(Walk { seed: dice.bits(), length, extras }))
        });
        Batch::new(name, total * length, source)
    }

    fn long_walk(&self, seed: u64) -> Batch {
        // A steered walk takes half of its length.
        const LENGTH: usize = 140_000;
        let (topology, extras) = (self.topology(5, 3, Dice::new(0, 0)), self.extras);
        let source =
            Lazy(1, move |_| Some(Run::on(topology.clone()).then(Walk { seed, length: LENGTH, extras })));
        Batch::new("one long walk", LENGTH, source)
    }

    /// Random priorities, in which two neighbours are seldom alike for long.
    fn topology(&self, processes: usize, resources: usize, mut dice: Dice) -> Topology {
        let levels = dice.pick(&[2, 3, self.space.scale.levels]).min(self.space.scale.levels);
        let mut last = 0;
        self.space.ranked(processes, resources, |process| {
            last = if process % 3 == 1 { (last + 1) % levels } else { dice.below(levels) };
            last
        })
    }
}
