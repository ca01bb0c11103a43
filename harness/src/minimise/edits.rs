//! The ways to make a scenario smaller. Each pass numbers its candidates, the boldest first.

use crate::axis::{Axis, used};
use crate::neighbourhood::continuations;
use crate::rehearsal::Rehearsal;
use crate::space::Space;
use arbcheck_oracles::spec::Spec;
use arbcheck_oracles::{Input, InputKind, Topology};
use arbcheck_reports::{Block, Scenario, fold};
use std::collections::{BTreeMap, BTreeSet};

/// Passes that try pairs of things are left out for more things than this.
const FEW: usize = 48;

/// How many candidates there are, and the one with a number.
pub(super) type Candidates<'a> = (usize, Box<dyn Fn(usize) -> Option<Scenario> + 'a>);

/// Makes candidates from one scenario.
#[derive(Clone, Copy)]
pub(crate) struct Editor<'a> {
    pub spec: &'a Spec,
    pub space: &'a Space,
    pub scenario: &'a Scenario,
}

pub(super) const PASSES: [for<'a> fn(Editor<'a>) -> Candidates<'a>; 10] = [
    |e| e.parts(),
    |e| e.merges(),
    |e| e.renamings(),
    |e| e.rounds(),
    |e| e.chunks(),
    |e| e.pairs(),
    |e| e.fresh_endings(),
    |e| e.other_endings(),
    |e| e.numbers(),
    |e| e.swaps(),
];

/// The order in which smaller comes first.
pub(super) fn measure(scenario: &Scenario) -> impl Ord + use<> {
    let Scenario { topology, inputs } = scenario;
    let key = |input: &Input| (input.kind, input.resource as u32, input.process as u32);
    (
        inputs.iter().filter(|input| input.kind.is_call()).count(),
        inputs.len(),
        Axis::BOTH.map(|axis| used(scenario, axis).len()).iter().sum::<usize>(),
        topology.processes() + topology.resources(),
        topology.priorities().iter().map(|&priority| u64::from(priority)).sum::<u64>(),
        inputs.iter().map(key).collect::<Vec<_>>(),
    )
}

pub(super) fn listed<'a, T: 'a>(items: Vec<T>, make: impl Fn(&T) -> Option<Scenario> + 'a) -> Candidates<'a> {
    (items.len(), Box::new(move |index| make(&items[index])))
}

impl<'a> Editor<'a> {
    fn keeping(self, keep: impl Fn(usize, Input) -> bool) -> Scenario {
        let inputs = self.scenario.inputs.iter().enumerate().filter(|&(at, &input)| keep(at, input));
        Scenario {
            topology: self.scenario.topology.clone(),
            inputs: inputs.map(|(_, &input)| input).collect(),
        }
    }

    fn mapping(self, change: impl Fn(usize, Input) -> Input) -> Scenario {
        let changed =
            |(at, &input): (usize, &Input)| if input.kind.is_addressed() { change(at, input) } else { input };
        Scenario {
            topology: self.scenario.topology.clone(),
            inputs: self.scenario.inputs.iter().enumerate().map(changed).collect(),
        }
    }

    /// With fewer rounds of its longest cycle. Taking each power of two in turn is a binary search.
    fn rounds(self) -> Candidates<'a> {
        let longest = fold(&self.scenario.inputs).into_iter().max_by_key(|block| block.times);
        let Some(Block { body, times }) = longest else { return listed(Vec::new(), |()| None) };
        listed((0..Scenario::MAX_INPUTS.ilog2()).rev().collect(), move |power| {
            let gone = body.start..body.start + (body.len() << power);
            (times > 1 << power).then(|| self.keeping(|at, _| !gone.contains(&at)))
        })
    }

    /// Without all that one resource, one process, one rule or one input accounts for.
    fn parts(self) -> Candidates<'a> {
        enum Part {
            AllBut(Axis, i32),
            Invalid,
            Idle,
            Named(Axis, i32),
            Rule(usize),
            Copies(Input),
            /// The calls before this place. Ticks stay, for a fault that only needs time to pass.
            CallsBefore(usize),
        }
        let firings = Rehearsal::firings(self.spec, self.scenario);
        let last = self.scenario.inputs.iter().rfind(|input| input.kind.is_addressed());
        let mut parts: Vec<_> =
            last.map(|input| Part::AllBut(Axis::Resource, input.resource)).into_iter().collect();
        if self.scenario.inputs.contains(&Input::TICK) {
            let calls =
                self.scenario.inputs.iter().enumerate().rev().filter(|(_, input)| input.kind.is_call());
            parts.extend(calls.take(12).map(|(at, _)| Part::CallsBefore(at)));
        }
        parts.extend([Part::Idle, Part::Invalid]);
        for axis in [Axis::Resource, Axis::Process] {
            parts.extend(
                used(self.scenario, axis).into_iter().take(FEW).map(|number| Part::Named(axis, number)),
            );
        }
        parts.extend(
            firings.iter().map(|firing| firing.rule).collect::<BTreeSet<_>>().into_iter().map(Part::Rule),
        );
        if self.scenario.inputs.len() > FEW {
            let distinct: BTreeSet<_> = self.scenario.inputs.iter().copied().collect();
            parts.extend(distinct.into_iter().take(FEW).map(Part::Copies));
        }
        let mut fired = vec![None; self.scenario.inputs.len()];
        for firing in &firings {
            if firing.moved || fired[firing.at].is_none() {
                fired[firing.at] = Some((firing.rule, firing.moved));
            }
        }
        listed(parts, move |part| {
            Some(self.keeping(|at, input| match *part {
                _ if !input.kind.is_addressed() => true,
                Part::AllBut(axis, number) => axis.of(input) == number,
                Part::CallsBefore(place) => at >= place,
                Part::Named(axis, number) => axis.of(input) != number,
                _ if at + 1 == fired.len() => true,
                Part::Copies(original) => input != original,
                Part::Invalid => self.scenario.topology.is_valid(input),
                Part::Idle => fired[at].is_some_and(|(_, moved)| moved),
                Part::Rule(rule) => fired[at].is_none_or(|(other, _)| other != rule),
            }))
        })
    }

    /// With processes, or resources, made into one.
    fn merges(self) -> Candidates<'a> {
        let priority = |process: i32| self.scenario.topology.priorities()[process as usize];
        let mut merges = Vec::new();
        for axis in [Axis::Resource, Axis::Process] {
            let numbers = used(self.scenario, axis);
            let onto = |target: &dyn Fn(i32) -> i32| {
                (axis, numbers.iter().map(|&number| (number, target(number))).collect::<BTreeMap<_, _>>())
            };
            merges.push(onto(&|_| numbers[0]));
            if axis == Axis::Process {
                merges.push(onto(&|number| {
                    *numbers.iter().find(|&&peer| priority(peer) == priority(number)).unwrap_or(&number)
                }));
            }
            for &from in numbers.iter().rev().take(FEW) {
                let targets =
                    numbers.iter().filter(|&&to| to != from).take(if numbers.len() <= 8 { 8 } else { 2 });
                merges.extend(targets.map(|&to| (axis, BTreeMap::from([(from, to)]))));
            }
        }
        listed(merges, move |(axis, map)| {
            Some(self.mapping(|_, input| map.get(&axis.of(input)).map_or(input, |&to| axis.set(input, to))))
        })
    }

    /// Without a stretch of inputs: halves, quarters and so on, then short ones at every place.
    fn chunks(self) -> Candidates<'a> {
        let length = self.scenario.inputs.len();
        let sizes =
            std::iter::successors(Some(length / 2), |size| Some(size / 2)).take_while(|&size| size > 4);
        let aligned = sizes.flat_map(|size| (0..length).step_by(size).map(move |start| start..start + size));
        let sliding = (1..=4).rev().flat_map(|size| (0..length).map(move |start| start..start + size));
        listed(aligned.chain(sliding).collect(), move |chunk| {
            Some(self.keeping(|at, _| !chunk.contains(&at)))
        })
    }

    /// Without two inputs: a request and its free, or in a short trace any two.
    fn pairs(self) -> Candidates<'a> {
        let inputs = &self.scenario.inputs;
        let (mut pairs, mut asked) = (Vec::new(), BTreeMap::new());
        for (at, input) in inputs.iter().enumerate() {
            if inputs.len() <= FEW {
                pairs.extend((0..at).map(|earlier| (earlier, at)));
            } else if input.kind == InputKind::Request {
                asked.insert((input.process, input.resource), at);
            } else {
                pairs.extend(asked.remove(&(input.process, input.resource)).map(|earlier| (earlier, at)));
            }
        }
        listed(pairs, move |&(first, second)| Some(self.keeping(|at, _| at != first && at != second)))
    }

    /// With the last few inputs on an unused resource, in place of those that freed this one.
    fn fresh_endings(self) -> Candidates<'a> {
        let (length, taken) = (self.scenario.inputs.len(), used(self.scenario, Axis::Resource));
        let fresh = (0..).find(|number| !taken.contains(number)).unwrap_or(0);
        let resources = self.scenario.topology.resources().max(fresh as usize + 1);
        let cuts = (length.saturating_sub(8)..length)
            .flat_map(|cut| (1..=cut.min(4)).rev().map(move |size| cut - size..cut));
        listed(cuts.collect(), move |gap| {
            let mut moved = self
                .mapping(|at, input| if at >= gap.end { Input { resource: fresh, ..input } } else { input });
            moved.inputs.drain(gap.clone());
            let topology = Topology::new(moved.topology.priorities().to_vec(), resources).ok()?;
            Some(Scenario { topology, ..moved })
        })
    }

    /// With the last few requests and frees replaced by fewer, from newcomers too.
    fn other_endings(self) -> Candidates<'a> {
        let inputs = &self.scenario.inputs;
        let (topology, ends) = continuations(
            self.spec,
            self.space,
            self.scenario,
            2,
            if inputs.len() <= FEW { 200 } else { 16 },
        );
        let cuts = (0..inputs.len()).rev().filter(|&at| inputs[at].kind.is_call()).take(5);
        // Ticks and polls after the last call stay: they are what shows the fault.
        let tail = &inputs[cuts.clone().next().map_or(0, |last| last + 1)..];
        let choices = cuts.enumerate().flat_map(|(more, cut)| {
            (1..ends.len()).filter(|&end| ends[end].len() <= more).map(|end| (cut, end)).collect::<Vec<_>>()
        });
        listed(choices.collect(), move |&(cut, end)| {
            Some(Scenario { topology: topology.clone(), inputs: [&inputs[..cut], &ends[end], tail].concat() })
        })
    }

    /// With other numbers on one axis, and `count` of them if that is open. Processes take their
    /// priorities along, and an invalid number stays as far past the end.
    pub fn renamed(self, axis: Axis, map: &BTreeMap<i32, i32>, count: i32) -> Option<Scenario> {
        let old = &self.scenario.topology;
        let lowest = old.priorities().iter().copied().min().unwrap_or(1);
        let origin: BTreeMap<_, _> =
            map.iter().map(|(&from, &to)| (to as usize, old.priorities().get(from as usize))).collect();
        let topology = match axis {
            Axis::Process => self.space.topology(count as usize, old.resources(), |process| {
                *origin.get(&process).copied().flatten().unwrap_or(&lowest)
            }),
            Axis::Resource => self.space.topology(old.processes(), count as usize, |process| {
                *old.priorities().get(process).unwrap_or(&lowest)
            }),
        };
        let (before, after) = (axis.count(old), axis.count(&topology));
        let renamed = self.mapping(|_, input| match axis.of(input) {
            number if (before..2 * before).contains(&number) => {
                axis.set(input, after + (number - before).min(after - 1))
            }
            number => axis.set(input, map.get(&number).copied().unwrap_or(number)),
        });
        map.values().all(|&number| number < after).then_some(Scenario { topology, ..renamed })
    }

    /// With all numbers made small at once, and the topology cut to fit.
    fn renamings(self) -> Candidates<'a> {
        let (topology, mut renamings) = (&self.scenario.topology, Vec::new());
        for axis in Axis::BOTH {
            let by_use = used(self.scenario, axis);
            let mut sorted = by_use.clone();
            sorted.sort_unstable();
            let dense = |order: &[i32]| order.iter().copied().zip(0..).collect::<BTreeMap<_, _>>();
            let mut maps = vec![dense(&by_use), dense(&sorted)];
            if axis == Axis::Process && self.space.has_fixed_priorities() {
                let mut spare: Vec<_> = (0..).zip(topology.priorities()).collect();
                let peer = |&process: &i32| {
                    let at = spare
                        .iter()
                        .position(|&(_, priority)| *priority == topology.priorities()[process as usize])?;
                    Some((process, spare.remove(at).0))
                };
                maps.insert(0, by_use.iter().filter_map(peer).collect());
            }
            // Numbers that alias keep their distance.
            maps.push(sorted.iter().map(|&number| (number, number - sorted[0])).collect());
            maps.push(sorted.iter().map(|&number| (number, number)).collect());
            for map in maps {
                let needed = map.values().max().map_or(1, |last| last + 1);
                renamings.extend([(axis, map.clone(), needed), (axis, map, axis.count(topology))]);
            }
        }
        listed(renamings, move |(axis, map, count)| self.renamed(*axis, map, *count))
    }

    /// With one number, one priority or one size made smaller.
    fn numbers(self) -> Candidates<'a> {
        enum Edit {
            Number(Axis, i32, i32),
            Size(Axis, i32),
            Invalid(Axis, usize, i32),
            Priorities(Vec<u32>),
        }
        let below = |bound: i32| {
            let powers = (8..31).flat_map(|power| [(1 << power) - 1, 1 << power, (1 << power) + 1]);
            (0..255).chain(powers).take_while(move |&number| number < bound)
        };
        let (topology, mut edits) = (&self.scenario.topology, Vec::new());
        for axis in Axis::BOTH {
            let numbers = used(self.scenario, axis);
            for &from in numbers.iter().take(FEW) {
                edits.extend(
                    below(from).filter(|to| !numbers.contains(to)).map(|to| Edit::Number(axis, from, to)),
                );
            }
            let needed = numbers.iter().max().map_or(1, |last| last + 1);
            edits.extend(
                below(axis.count(topology)).filter(|&size| size >= needed).map(|size| Edit::Size(axis, size)),
            );
            let invalid =
                |(_, input): &(usize, &Input)| !(0..axis.count(topology)).contains(&axis.of(**input));
            for (at, _) in self.scenario.inputs.iter().enumerate().filter(invalid).take(FEW) {
                let numbers =
                    (0..4).map(|past| axis.count(topology) + past).chain(axis.invalid_numbers(topology, 0));
                edits.extend(numbers.map(|number| Edit::Invalid(axis, at, number)));
            }
        }
        let (priorities, levels) = (topology.priorities(), topology.levels());
        let rank = |priority: &u32| levels.partition_point(|level| level < priority) as u32 + 1;
        edits
            .extend([vec![1; priorities.len()], priorities.iter().map(rank).collect()].map(Edit::Priorities));
        let shifted = |by: u32| priorities.iter().map(|&it| it.saturating_sub(by).max(levels[0])).collect();
        let span = levels[levels.len() - 1] - levels[0];
        edits.extend((0..span.max(1).ilog2()).rev().map(|power| Edit::Priorities(shifted(1 << power))));
        for process in (0..priorities.len()).filter(|&process| priorities[process] > levels[0]).take(FEW) {
            let lowered =
                |to| Edit::Priorities([&priorities[..process], &[to], &priorities[process + 1..]].concat());
            edits.extend([levels[0], priorities[process] - 1].map(lowered));
        }
        listed(edits, move |edit| {
            let same = |axis| {
                used(self.scenario, axis)
                    .into_iter()
                    .map(|number| (number, number))
                    .collect::<BTreeMap<_, _>>()
            };
            match *edit {
                Edit::Number(axis, from, to) => {
                    let mut map = same(axis);
                    map.insert(from, to);
                    self.renamed(axis, &map, axis.count(topology))
                }
                Edit::Size(axis, size) => self.renamed(axis, &same(axis), size),
                Edit::Invalid(axis, place, number) => {
                    Some(self.mapping(|at, input| if at == place { axis.set(input, number) } else { input }))
                }
                Edit::Priorities(ref priorities) => {
                    let topology = Topology::new(priorities.clone(), topology.resources()).ok()?;
                    Some(Scenario { topology, inputs: self.scenario.inputs.clone() })
                }
            }
        })
    }

    /// With two neighbours exchanged, so that equally short traces end up as the same one.
    fn swaps(self) -> Candidates<'a> {
        let length = self.scenario.inputs.len();
        listed((1..length).filter(|_| length <= FEW / 2).collect(), move |&at| {
            let mut swapped = self.scenario.clone();
            swapped.inputs.swap(at - 1, at);
            Some(swapped)
        })
    }
}
