//! Random walks that know the state. Each draws its own mix of inputs (swarm testing).

use super::Player;
use crate::axis::Axis;
use crate::judge::{Judge, Stop};
use arbcheck_oracles::{Input, InputKind, Process, Topology};
use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::{Rng, SeedableRng};
use std::hint::select_unpredictable;

/// A steered walk takes the least trodden of this many candidates.
const CANDIDATES: usize = 3;

/// Random choices that are the same on every platform.
pub(crate) struct Dice(Xoshiro256PlusPlus);

impl Dice {
    /// The dice for one of many things that share a seed.
    pub fn new(seed: u64, index: usize) -> Self {
        Self(Xoshiro256PlusPlus::seed_from_u64(seed ^ (index as u64).wrapping_mul(0xD134_2543_DE82_EF95)))
    }

    #[inline(always)]
    pub fn bits(&mut self) -> u64 {
        self.0.next_u64()
    }

    pub fn below(&mut self, bound: usize) -> usize {
        ((u128::from(self.bits()) * bound as u128) >> 64) as usize
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }
}

/// The inputs that a walk may send besides valid requests and frees.
#[derive(Clone, Copy)]
pub(crate) struct Extras {
    pub invalid: bool,
    pub ticks: bool,
    pub scheduling: &'static [InputKind],
}

pub(crate) struct Walk {
    pub seed: u64,
    pub length: usize,
    pub extras: Extras,
}

/// The habits of one walk. Chances are in 256ths.
struct Mix {
    processes: Box<[Process]>,
    resources: Box<[i32]>,
    /// That the sender is one who already has a part in the resource.
    member: u8,
    /// That the input is a request, for a sender drawn from all and from the members.
    request: [u8; 2],
    /// That the input is an invalid one, a tick or a scheduling step, each added to those before.
    invalid: u8,
    tick: u8,
    poll: u8,
    scheduling: &'static [InputKind],
}

impl Player for Walk {
    fn play(&self, judge: &mut Judge) -> Result<(), Stop> {
        let mut dice = Dice::new(self.seed, 0);
        let steered = dice.below(16) == 0;
        let mix = Mix::new(&mut dice, judge.referee().topology(), self);
        if steered { mix.steer(self.length / 2, dice, judge) } else { mix.roam(self.length, dice, judge) }
    }
}

/// Where a spec forbids one of request and free, it usually allows the other.
#[inline(never)]
fn send_the_other_kind(
    kind: InputKind,
    process: i32,
    resource: i32,
    judge: &mut Judge,
) -> Result<bool, Stop> {
    let kind = if kind == InputKind::Request { InputKind::Free } else { InputKind::Request };
    judge.send(Input { kind, process, resource })
}

impl Mix {
    fn new(dice: &mut Dice, topology: &Topology, walk: &Walk) -> Self {
        let Extras { invalid, ticks, scheduling } = walk.extras;
        let invalid = u8::from(invalid) * dice.pick(&[0, 0, 0, 0, 0, 1, 1, 8]);
        let tick = invalid + u8::from(ticks) * dice.pick(&[0, 4, 16, 48]);
        let poll = tick
            + u8::from(!scheduling.is_empty())
                * dice.pick(if scheduling.contains(&InputKind::Poll) {
                    &[16, 96, 128, 128, 160]
                } else {
                    &[32, 48, 64, 64, 80]
                });
        // A walk needs several steps on each resource to get anywhere.
        let (processes, resources) = (
            dice.pick(&[2, 3, 3, 4, 5, 6, 8, 1 << 16]),
            dice.pick(&[1, 1, 2, 2, 3, 6, 12, walk.length / 16]),
        );
        Self {
            processes: palette(dice, topology.processes(), processes)
                .map(|number| number as Process)
                .collect(),
            resources: palette(dice, topology.resources(), resources).map(|number| number as i32).collect(),
            member: dice.pick(&[0, 64, 96, 128, 128, 176]),
            request: [dice.pick(&[128, 192, 240, 255]), dice.pick(&[0, 32, 96, 128])],
            invalid,
            tick,
            poll,
            scheduling,
        }
    }

    /// The hot loop. Each input is drawn a step ahead, so that the processor need not wait for
    /// one answer before it knows the next call. Numbers are passed singly to stay in registers.
    #[inline(never)]
    fn roam(&self, mut left: usize, mut dice: Dice, judge: &mut Judge) -> Result<(), Stop> {
        let mut ahead = self.draw(dice.bits(), judge);
        while left > 0 {
            left -= 1;
            let bits = dice.bits();
            if ((bits >> 56) as u8) < self.poll {
                self.send_extra(bits, &mut dice, judge)?;
                continue;
            }
            let Input { kind, process, resource } = ahead;
            ahead = self.draw(bits, judge);
            if !judge.send(Input { kind, process, resource })? {
                send_the_other_kind(kind, process, resource, judge)?;
            }
        }
        Ok(())
    }

    /// Heads for the pairs of rules that have fired least.
    #[inline(never)]
    fn steer(&self, length: usize, mut dice: Dice, judge: &mut Judge) -> Result<(), Stop> {
        for _ in 0..length {
            let bits = dice.bits();
            if ((bits >> 56) as u8) < self.poll {
                self.send_extra(bits, &mut dice, judge)?;
                continue;
            }
            let input = self.least_trodden(&mut dice, judge).unwrap_or_else(|| self.draw(bits, judge));
            if !judge.send(input)? {
                send_the_other_kind(input.kind, input.process, input.resource, judge)?;
            }
        }
        Ok(())
    }

    /// A valid request or free, from the low 56 bits.
    #[inline(always)]
    fn draw(&self, bits: u64, judge: &Judge) -> Input {
        let resource = self.resources[(bits as u16 as usize * self.resources.len()) >> 16];
        let anyone = self.processes[((bits >> 16) as u16 as usize * self.processes.len()) >> 16];
        let member = judge.referee().pick_member(resource as usize, (bits >> 32) as u8, anyone);
        let from_members = ((bits >> 40) as u8) < self.member;
        let request = ((bits >> 48) as u8) < self.request[from_members as usize];
        Input {
            kind: if request { InputKind::Request } else { InputKind::Free },
            process: select_unpredictable(from_members, member, anyone) as i32,
            resource,
        }
    }

    #[inline(never)]
    fn least_trodden(&self, dice: &mut Dice, judge: &mut Judge) -> Option<Input> {
        let candidates = (0..CANDIDATES).filter_map(|_| {
            let input = self.draw(dice.bits(), judge);
            Some((judge.familiarity(input)?, input))
        });
        candidates.min_by_key(|&(familiarity, _)| familiarity).map(|(_, input)| input)
    }

    #[inline(never)]
    fn send_extra(&self, bits: u64, dice: &mut Dice, judge: &mut Judge) -> Result<bool, Stop> {
        let roll = (bits >> 56) as u8;
        let input = if roll < self.invalid {
            let (valid, axis) = (self.draw(dice.bits(), judge), dice.pick(&Axis::BOTH));
            let numbers = || axis.invalid_numbers(judge.referee().topology(), axis.of(valid));
            axis.set(valid, numbers().nth(dice.below(numbers().count())).unwrap_or(-1))
        } else if roll < self.tick {
            Input::TICK
        } else {
            let kind = self.scheduling[(bits as u16 as usize * self.scheduling.len()) >> 16];
            Input { kind, ..if kind.is_addressed() { self.draw(dice.bits(), judge) } else { Input::POLL } }
        };
        judge.send(input)
    }
}

/// About `wanted` of the numbers below `count`. It favours the first and last, those beside a
/// power of two, and pairs a power of two apart, which alias in masks and narrow types.
fn palette(dice: &mut Dice, count: usize, wanted: usize) -> impl Iterator<Item = usize> {
    let wanted = wanted.clamp(1, count);
    let mut numbers = Vec::with_capacity(wanted);
    if wanted == count || wanted > 16 {
        let first = dice.pick(&[0, count - wanted]);
        numbers.extend(first..first + wanted);
    }
    while numbers.len() < wanted {
        let power = 1 << dice.below(count.ilog2() as usize + 1);
        let widest = 1 << (count - 1).max(1).ilog2();
        let last = numbers.last().copied().unwrap_or(0);
        let anywhere = dice.below(count);
        let number = dice.pick(&[
            0,
            count - 1,
            power,
            power - 1,
            last ^ power,
            last ^ widest,
            last ^ widest,
            anywhere,
        ]);
        numbers.push(if number < count && !numbers.contains(&number) { number } else { anywhere });
    }
    numbers.into_iter()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sources::testing::firings;

    /// Seven of its eight inputs are requests.
    struct Eager {
        is_steered: bool,
    }

    impl Player for Eager {
        fn play(&self, judge: &mut Judge) -> Result<(), Stop> {
            let (processes, resources) = ([0, 1, 2].into(), [0].into());
            let mix = Mix {
                processes,
                resources,
                member: 0,
                request: [224; 2],
                invalid: 0,
                tick: 0,
                poll: 0,
                scheduling: &[],
            };
            let walk = if self.is_steered { Mix::steer } else { Mix::roam };
            walk(&mix, 20_000, Dice::new(0, 0), judge)
        }
    }

    #[test]
    fn a_steered_walk_fires_the_rarest_rule_more_often() {
        let [roaming, steered] = [false, true].map(|is_steered| {
            let firings = firings("index", "index_sound.c", "-DPLAIN", move || Eager { is_steered });
            firings.into_values().filter(|&count| count > 0).min().unwrap()
        });
        assert!(steered > 2 * roaming, "{steered} against {roaming}");
    }
}
