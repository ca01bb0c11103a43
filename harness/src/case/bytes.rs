//! Scenarios as bytes, for fuzzers.
//!
//! A byte is an input, a prefix that changes the next input only, or a repeat of the last few.
//! So there is no framing to lose: a byte that is changed, inserted or removed touches the inputs
//! beside it and their copies, and no others. The topology is the least that has the numbers used.

use crate::axis::Axis;
use arbcheck_oracles::InputKind::{self, *};
use arbcheck_oracles::{Input, Topology};
use arbcheck_reports::Scenario;

/// The priorities that no prefix has set, by process number.
const PRIORITIES: [u32; 8] = [1, 2, 1, 2, 3, 1, 4, 2];
/// By axis, the numbers that need no further digits.
const SMALL: [u32; 2] = [64, 16];
const LIMITS: [usize; 2] = [Topology::MAX_PROCESSES, Topology::MAX_RESOURCES];
const STEPS: [InputKind; 17] = [
    Tick, Tick, Tick, Tick, Poll, Poll, Poll, Poll, Poll, Poll, Poll, Poll, Settle, Settle, React, Fork, Join,
];
/// The bit that makes a request a free.
pub(super) const FREE: u8 = 64;
/// The first byte past those calls, the first that is no call, and the first that copies inputs.
pub(super) const ALIASES: u8 = 128;
pub(super) const OTHERS: u8 = 176;
pub(super) const REPEATS: u8 = 244;
/// The most inputs that repeats add, so that a few bytes cannot make a slow run.
const MOST_COPIES: usize = 2048;
/// Marks a number that counts from the end of its axis, which is known only after the last byte.
const PAST_THE_END: i64 = 1 << 32;

#[derive(Clone, Copy, PartialEq)]
enum Token {
    /// A request or a free by a small process.
    Call(InputKind, u32),
    /// An input that names nobody.
    Step(InputKind),
    /// The last few inputs, so many times more.
    Repeat {
        last: usize,
        times: usize,
    },
    /// The last few inputs, on each of the next eight resources.
    Across {
        last: usize,
    },
    Prefix(Prefix),
}

#[derive(Clone, Copy, PartialEq)]
enum Prefix {
    Resource(u32),
    /// A digit, 1 or 2, of the part of a number above the small ones.
    Large(Axis, u32),
    /// An octal digit of the sender's priority.
    Priority(u32),
    PastTheEnd(Axis),
    Negative(Axis),
    /// Another kind in place of the call's. With `None` it only adds its numbers to the topology.
    Kind(Option<InputKind>),
}

impl Token {
    /// The first processes and resources have several bytes each, so that random inputs meet.
    fn of(byte: u8) -> Self {
        let (number, index) = (u32::from(byte), usize::from(byte));
        let (call, axis) = (|bit: u32| [Request, Free][index >> bit & 1], Axis::BOTH[index & 1]);
        match byte {
            ..ALIASES => Self::Call(call(FREE.ilog2()), number % 64),
            ALIASES..OTHERS => Self::Call(call(2), number % 4),
            OTHERS..192 => Self::Prefix(Prefix::Resource(number % 16)),
            192..208 => Self::Prefix(Prefix::Resource(1)),
            208..216 => Self::Prefix(Prefix::Priority(number % 8)),
            216..220 => Self::Prefix(Prefix::Large(axis, number / 2 % 2 + 1)),
            220..222 => Self::Prefix(Prefix::PastTheEnd(axis)),
            222..224 => Self::Prefix(Prefix::Negative(axis)),
            224..227 => Self::Prefix(Prefix::Kind([None, Some(Resume), Some(Repoll)][index - 224])),
            227..REPEATS => Self::Step(STEPS[index - 227]),
            REPEATS..252 => Self::Repeat { last: index % 4 + 1, times: [300, 8][index >> 2 & 1] },
            252.. => Self::Across { last: index % 4 + 1 },
        }
    }

    fn byte(self) -> u8 {
        (0..=u8::MAX).find(|&byte| Self::of(byte) == self).expect("the encoder uses tokens that have a byte")
    }
}

/// What the prefixes since the last input have said.
#[derive(Default)]
struct Prefixes {
    resource: u32,
    large: [u32; 2],
    priority: Option<u32>,
    past_the_end: [bool; 2],
    negative: [bool; 2],
    kind: Option<Option<InputKind>>,
}

impl Prefixes {
    fn add(&mut self, prefix: Prefix) {
        match prefix {
            Prefix::Resource(resource) => self.resource = resource,
            Prefix::Large(axis, digit) => {
                self.large[axis as usize] = (self.large[axis as usize] << 1).wrapping_add(digit)
            }
            Prefix::Priority(digit) => self.priority = Some(self.priority.unwrap_or(0) << 3 | digit),
            Prefix::PastTheEnd(axis) => self.past_the_end[axis as usize] = true,
            Prefix::Negative(axis) => self.negative[axis as usize] = true,
            Prefix::Kind(kind) => self.kind = Some(kind),
        }
    }

    fn number(&self, axis: Axis, small: u32) -> i64 {
        let axis = axis as usize;
        let number = i64::from((self.large[axis].wrapping_mul(SMALL[axis]) | small) & i32::MAX as u32);
        match (self.negative[axis], self.past_the_end[axis]) {
            (true, _) => !number,
            (_, true) => PAST_THE_END + number,
            _ => number % LIMITS[axis] as i64,
        }
    }
}

pub(super) fn usual_priority(process: usize) -> u32 {
    PRIORITIES[process % PRIORITIES.len()]
}

pub(super) fn decode(bytes: &[u8]) -> Scenario {
    let (mut drafts, mut mentions) = (Vec::<(InputKind, [i64; 2])>::with_capacity(bytes.len()), Vec::new());
    let (mut prefixes, mut priorities, mut copies) = (Prefixes::default(), Vec::new(), 0..MOST_COPIES);
    for &byte in bytes {
        let (last, times, stride) = match Token::of(byte) {
            Token::Prefix(prefix) => {
                prefixes.add(prefix);
                continue;
            }
            Token::Step(kind) => {
                drafts.push((kind, [0, 0]));
                prefixes = Prefixes::default();
                continue;
            }
            Token::Call(kind, process) => {
                let said = std::mem::take(&mut prefixes);
                let numbers =
                    [said.number(Axis::Process, process), said.number(Axis::Resource, said.resource)];
                priorities.extend(said.priority.map(|priority| (numbers[0], priority)));
                match said.kind.unwrap_or(Some(kind)) {
                    Some(kind) => drafts.push((kind, numbers)),
                    None => mentions.push(numbers),
                }
                continue;
            }
            Token::Repeat { last, times } => (last.min(drafts.len()), times, 0),
            Token::Across { last } => (last.min(drafts.len()), 8, 1),
        };
        for _ in copies.by_ref().take(last * times) {
            let (kind, [process, resource]) = drafts[drafts.len() - last];
            drafts.push((kind, [process, resource + stride * i64::from(kind.is_addressed())]));
        }
    }
    drafts.truncate(Scenario::MAX_INPUTS);

    let counts = [0, 1].map(|axis| {
        let numbers = drafts.iter().map(|(_, numbers)| numbers).chain(&mentions).map(|numbers| numbers[axis]);
        numbers.filter(|&number| number < LIMITS[axis] as i64).fold(0, i64::max) + 1
    });
    let mut levels: Vec<_> = (0..counts[0] as usize).map(usual_priority).collect();
    for (process, priority) in priorities.into_iter().filter(|(process, _)| (0..counts[0]).contains(process))
    {
        levels[process as usize] = priority;
    }
    let resolve = |number: i64, count: i64| {
        let number = if number >= PAST_THE_END { number - PAST_THE_END + count } else { number };
        number.min(i32::MAX.into()) as i32
    };
    let input = |(kind, [process, resource]): (InputKind, [i64; 2])| Input {
        kind,
        process: resolve(process, counts[0]),
        resource: resolve(resource, counts[1]),
    };
    Scenario {
        topology: Topology::new(levels, counts[1] as usize).expect("the counts are within the limits"),
        inputs: drafts.into_iter().map(input).collect(),
    }
}

pub(super) fn encode(Scenario { topology, inputs }: &Scenario) -> Vec<u8> {
    let mut tokens = Vec::new();
    let mut mention = |process: usize, resource: usize, priority: Option<u32>| {
        let octal = priority.map(|priority| format!("{priority:o}")).unwrap_or_default();
        let digits = octal.chars().filter_map(|digit| digit.to_digit(8)).map(Prefix::Priority);
        tokens.extend(digits.chain([Prefix::Kind(None)]).map(Token::Prefix));
        spell(Input::request(process as i32, resource as i32), topology, &mut tokens);
    };
    mention(topology.processes() - 1, topology.resources() - 1, None);
    for (process, &priority) in topology.priorities().iter().enumerate() {
        if priority != usual_priority(process) {
            mention(process, 0, Some(priority));
        }
    }
    inputs.iter().for_each(|&input| spell(input, topology, &mut tokens));
    tokens.into_iter().map(Token::byte).collect()
}

fn spell(input: Input, topology: &Topology, tokens: &mut Vec<Token>) {
    if !input.kind.is_addressed() {
        return tokens.push(Token::Step(input.kind));
    }
    let mut prefixes = Vec::from_iter((!input.kind.is_call()).then_some(Prefix::Kind(Some(input.kind))));
    let [process, resource] = Axis::BOTH.map(|axis| {
        let (number, range) = match (axis.of(input), axis.count(topology)) {
            (number @ ..0, _) => (!number, Some(Prefix::Negative(axis))),
            (number, count) if number >= count => (number - count, Some(Prefix::PastTheEnd(axis))),
            (number, _) => (number, None),
        };
        // With the digits 1 and 2, a number is spelt as the bits of its successor after the first.
        let successor = number as u32 / SMALL[axis as usize] + 1;
        let digits = (0..successor.ilog2()).rev().map(|bit| Prefix::Large(axis, (successor >> bit & 1) + 1));
        prefixes.extend(range.into_iter().chain(digits));
        number as u32 % SMALL[axis as usize]
    });
    prefixes.extend((resource > 0).then_some(Prefix::Resource(resource)));
    let kind = if input.kind.is_call() { input.kind } else { Request };
    tokens.extend(prefixes.into_iter().map(Token::Prefix).chain([Token::Call(kind, process)]));
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::case::random::draw;
    use crate::sources::walk::Dice;

    fn noise(seed: u64) -> Vec<u8> {
        let mut dice = Dice::new(seed, 0);
        (0..1 + dice.below(200)).map(|_| dice.bits() as u8).collect()
    }

    #[test]
    fn any_scenario_survives_the_way_to_bytes_and_back() {
        let extreme = "priorities 0,4294967295,7*16382; resources 65536; request 16383 65535; tick; \
                       free -2147483648 2147483647; repoll 16384 -1; fork; resume 64 16; join";
        let drawn = (0..100)
            .flat_map(|seed| [noise(seed), draw(&mut Dice::new(seed, 1), 100)])
            .map(|bytes| decode(&bytes));
        let runs = (0..=u8::MAX).map(|byte| decode(&[&[byte; 40][..], &[1, 255, 255]].concat()));
        for scenario in drawn.chain(runs).chain(Scenario::parse("extreme", extreme)) {
            assert!(decode(&encode(&scenario)) == scenario, "{}", scenario.to_line());
        }
    }

    #[test]
    fn one_byte_changes_at_most_two_inputs() {
        // A repeat copies its changed inputs, and a number past the end moves with the end.
        let is_local = |byte: &u8| *byte < REPEATS && !(220..222).contains(byte);
        for seed in 0..2000 {
            let before: Vec<_> = noise(seed).into_iter().filter(is_local).chain([0]).collect();
            let (mut dice, mut after) = (Dice::new(seed, 1), before.clone());
            let (at, new) = (dice.below(before.len()), Some(dice.bits() as u8).filter(is_local));
            after.splice(at..at + dice.below(2), new.filter(|_| dice.below(3) > 0));
            let [before, after] = [before, after].map(|bytes| decode(&bytes).inputs);
            let head = before.iter().zip(&after).take_while(|(old, new)| old == new).count();
            let tail =
                before.iter().rev().zip(after.iter().rev()).take_while(|(old, new)| old == new).count();
            assert!(before.len().max(after.len()) <= head + tail + 2, "seed {seed}");
        }
    }
}
