//! What a check tries, the most valuable first.
//!
//! Only a few walks depend on the seed, so most faults are met the same way under every seed.

use crate::sources::sequences::Sequences;
use crate::sources::stress::{Cast, Lasso, backlogs, long_waits, queues};
use crate::sources::walk::{Dice, Extras, Walk};
use crate::sources::workload::Workload;
use crate::sources::{Lazy, Run, Scripts, Source};
use crate::space::{Space, Stage};
use arbcheck_oracles::clients::Clients;
use arbcheck_oracles::ltl::Symmetry;
use arbcheck_oracles::spec::Spec;
use arbcheck_oracles::suite::Suite;
use arbcheck_oracles::{Input, InputKind, Process, Topology};
use arbcheck_reports::{Scenario, counted};
use std::borrow::Cow;
use std::iter::once_with;
use std::rc::Rc;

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
/// About the inputs of the default check.
const STANDARD_STEPS: u64 = 1_500_000;
const BYTE: Counter = Counter { wrap: 300, half_wrap: 140 };
const TWO_BYTES: Counter = Counter { wrap: 66_000, half_wrap: 32_780 };
/// The inputs that the default complete suite may take.
const SUITE_STEPS: u64 = 250_000;
/// The most extra states that the default suite covers, however small the spec.
const MOST_EXTRA_STATES: usize = 8;
/// A suite is built in memory, so a larger one is refused.
const LARGEST_SUITE: u64 = 50_000_000;

/// The width of a counter, in rounds of a cycle.
struct Counter {
    /// So many take it past its end.
    wrap: usize,
    /// So many apart, the signed difference of two tickets has the wrong sign.
    half_wrap: usize,
}

/// A part of the plan, for one worker.
pub(crate) struct Batch {
    /// What is left out if it does not run.
    pub name: String,
    pub source: Box<dyn Source>,
    /// About how many inputs it sends.
    pub steps: u64,
    /// What passing it proves.
    pub guarantee: Option<Guarantee>,
    /// The user asked for it, so leaving it out makes the check inconclusive.
    pub required: bool,
}

#[derive(Clone)]
pub(crate) struct Guarantee {
    processes: Vec<Process>,
    extra_states: usize,
    pub sentence: String,
}

impl Guarantee {
    pub fn implies(&self, other: &Self) -> bool {
        self.processes == other.processes && self.extra_states >= other.extra_states
    }
}

impl Batch {
    pub fn new(name: impl Into<String>, steps: usize, source: impl Source + 'static) -> Self {
        Self {
            name: name.into(),
            source: Box::new(source),
            steps: steps as u64,
            guarantee: None,
            required: false,
        }
    }

    fn scripts(name: String, topology: Topology, scripts: Vec<Vec<Input>>) -> Self {
        Self::new(name, scripts.iter().map(Vec::len).sum(), Scripts { topology, scripts })
    }

    pub fn workload(clients: &Clients, seed: u64) -> Self {
        const RUNS: usize = 200;
        Self::new("the clients' workload", RUNS * Workload::TURNS, Workload::runs(clients, seed, RUNS))
    }

    pub fn scenarios(name: &str, scenarios: Vec<Scenario>) -> Self {
        Self::new(name, scenarios.iter().map(|scenario| scenario.inputs.len()).sum(), scenarios)
    }
}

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

    /// The default check. If `steps` will end it before its last part, a quarter of them go to
    /// walks from the seed, so that another seed still tests something else.
    pub fn standard(&self, seed: u64, steps: u64) -> impl Iterator<Item = Batch> {
        let runs = (steps < STANDARD_STEPS).then(|| (steps as usize / 4 / (SIZES.len() * 64)).max(1));
        let lassos = move || Lasso::all(&self.spec, &self.small_stage());
        (self.opening())
            .chain(runs.map(|runs| {
                self.walks("short walks drawn from the seed", seed ^ u64::MAX >> 1, &SIZES, runs, 64)
            }))
            .chain(once_with(|| self.suite(&self.suite_stages()[0], |_| Some(0))).flatten())
            .chain(self.extras.invalid.then(|| self.exhaustive(2, true)))
            .chain(
                self.spec
                    .has_lists()
                    .then(|| Batch::scenarios("long queues", queues(&self.space, self.spec.withdrawal()))),
            )
            .chain(self.large_priorities())
            .chain(once_with(move || self.stress(lassos())).flatten())
            .chain(once_with(|| self.exhaustive(4, false)))
            .chain(self.suite_stages().into_iter().filter_map(|stage| {
                self.suite(&stage, |suite| {
                    (1..=MOST_EXTRA_STATES).take_while(|&k| suite.size(k) <= SUITE_STEPS / 2).last()
                })
            }))
            .chain(once_with(|| self.walks("walks on every size of topology", 2, &SIZES, 24, 256)))
            .chain(once_with(move || self.walks("walks drawn from the seed", !seed, &SIZES, 24, 512)))
            .chain(once_with(move || self.long_walk(seed)))
            .chain(once_with(|| self.contention(TWO_BYTES)))
    }

    /// Walks without end, for a check that has steps or time to spare.
    pub fn soak(&self, seed: u64) -> impl Iterator<Item = Batch> {
        // Few topologies at a time, since the referee learns each anew.
        let sizes = SIZES.chunks(3).cycle();
        (1..).zip(sizes).map(move |(round, sizes)| {
            self.walks("more walks", Dice::new(seed, round).bits(), sizes, 512, 2048)
        })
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

    fn small_stage(&self) -> Stage {
        self.space.stage(&[2, 2], 1)
    }

    fn suite_stages(&self) -> Vec<Stage> {
        let mut stages = vec![self.space.stage(&[2, 1], 1), self.small_stage()];
        stages.dedup_by_key(|stage| stage.cast());
        stages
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

    /// Cycles repeated, and steps taken on many resources at once.
    fn stress(&self, lassos: Vec<Lasso>) -> Vec<Batch> {
        let (narrow, wide) = (self.space.stage(&[2, 2], 2).topology, self.space.stage(&[2, 2], 260).topology);
        let moving = || lassos.iter().filter(|lasso| lasso.moves());
        let across = moving().take(24).map(|lasso| lasso.across(wide.resources().min(260))).collect();
        let short = lassos.iter().map(|lasso| lasso.repeated(BYTE.wrap)).collect();
        let long = moving().take(1).map(|lasso| lasso.repeated(TWO_BYTES.wrap)).collect();
        let waits = || self.strain("long stretches of time", &narrow, long_waits(&self.spec, &narrow));
        let batches = [
            self.strain("many resources in use at once", &wide, across),
            self.strain("short cycles repeated 300 times", &narrow, short),
            self.contention(BYTE),
            self.strain("a cycle repeated 66,000 times", &narrow, long),
        ];
        let deferred = moving().next().filter(|_| self.extras.scheduling.contains(&InputKind::Poll));
        let backlogs =
            deferred.map(|lasso| Batch::scripts("long backlogs".into(), narrow.clone(), backlogs(lasso)));
        backlogs.into_iter().chain(batches).chain(self.spec.has_ticks().then(waits)).collect()
    }

    /// Contention that goes on until the counter wraps.
    fn contention(&self, Counter { wrap: rounds, half_wrap: gap }: Counter) -> Batch {
        let topology = self.space.stage(&[3, 2], 1).topology;
        let (cast, queues) = (Cast::new(&topology), self.spec.has_lists());
        let scripts = [
            queues.then(|| Lasso::carousel(cast).repeated(rounds / 3)),
            (queues && self.spec.withdrawal()).then(|| cast.outwaited(gap)),
            (queues && self.spec.symmetry() == Symmetry::ByPriority).then(|| cast.overtaken(gap)),
            Some(Lasso::contest(cast).repeated(rounds)),
        ];
        let name = format!("contention for {}", counted(rounds as u64, "round"));
        self.strain(&name, &topology, scripts.into_iter().flatten().collect())
    }

    /// Each script, and then a walk that shows what it has left behind.
    fn strain(&self, name: &str, topology: &Topology, scripts: Vec<Vec<Input>>) -> Batch {
        let (steps, topology) = (scripts.iter().map(Vec::len).sum(), topology.clone());
        let extras = Extras { invalid: false, ..self.extras };
        let source = Lazy(scripts.len(), move |index: usize| {
            // Without polls between them, most inputs would only be refused by a full mailbox.
            let script = match extras.scheduling.contains(&InputKind::Settle) {
                true => scripts[index].iter().flat_map(|&input| [input, Input::SETTLE]).collect(),
                false => scripts[index].clone(),
            };
            let walk = Some(Walk { seed: index as u64, length: 96, extras });
            Some(Run { topology: Cow::Owned(topology.clone()), script: script.into(), walk, workload: None })
        });
        Batch::new(name, steps, source)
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
            let topology = Cow::Owned(topologies[index * stretch * topologies.len() / total].clone());
            Some(Run {
                workload: None,
                topology,
                script: Cow::Borrowed(&[]),
                walk: Some(Walk { seed: dice.bits(), length, extras }),
            })
        });
        Batch::new(name, total * length, source)
    }

    fn long_walk(&self, seed: u64) -> Batch {
        // A steered walk takes half of its length.
        const LENGTH: usize = 140_000;
        let (topology, extras) = (self.topology(5, 3, Dice::new(0, 0)), self.extras);
        let source = Lazy(1, move |_| {
            let walk = Some(Walk { seed, length: LENGTH, extras });
            Some(Run {
                topology: Cow::Owned(topology.clone()),
                script: Cow::Borrowed(&[]),
                walk,
                workload: None,
            })
        });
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
