//! A queue that stays long while it moves. A random walk keeps it short, and a script cannot know who is granted.

use super::Player;
use super::walk::Dice;
use crate::judge::{Judge, Stop};
use arbcheck_oracles::{Input, Process};

/// So many refusals in a row take a byte past its end.
const KNOCKS: usize = 300;
/// Long time-outs come only so often that a round has this many ticks on average.
const TICKS_A_ROUND: usize = 8;

/// Rounds on resource 0, in each of which the holder frees or is evicted.
#[derive(Clone, Copy)]
pub(crate) struct Crowd {
    /// How many of the first processes take part.
    pub processes: usize,
    pub waiters: usize,
    pub rounds: usize,
    /// Whether a round also has withdrawals, misuse and time-outs, as far as the spec allows them.
    pub is_restless: bool,
    /// How many ticks a time-out takes at most.
    pub timeout: usize,
    pub seed: u64,
}

impl Crowd {
    /// About how many inputs it sends.
    pub fn steps(self) -> usize {
        3 * self.waiters + self.rounds * if self.is_restless { 10 } else { 2 }
    }
}

impl Player for Crowd {
    fn play(&self, judge: &mut Judge) -> Result<(), Stop> {
        let processes = self.processes.min(judge.referee().topology().processes());
        let mut queue = Queue { judge, processes, dice: Dice::new(self.seed, self.waiters) };
        // It moves as it grows, so that a ring has turned when it is resized.
        for waiters in (2..self.waiters).step_by(3) {
            queue.fill(waiters)?;
            let holder = queue.judge.holder(0);
            queue.send(Input::free, holder)?;
        }
        for _ in 0..self.rounds.min(KNOCKS) {
            queue.fill(self.waiters)?;
        }
        let mut ticks = 0;
        for round in 0..self.rounds {
            let holder = queue.judge.holder(0);
            if self.is_restless {
                queue.stir(self.waiters)?;
                ticks += queue.wait(if ticks <= round * TICKS_A_ROUND { self.timeout } else { 0 })?;
            }
            if queue.judge.holder(0) == holder {
                queue.send(Input::free, holder)?;
            }
            queue.fill(self.waiters)?;
        }
        Ok(())
    }
}

struct Queue<'j, 'a> {
    judge: &'j mut Judge<'a>,
    processes: usize,
    dice: Dice,
}

impl Queue<'_, '_> {
    fn send(&mut self, input: fn(i32, i32) -> Input, process: Option<Process>) -> Result<(), Stop> {
        let Some(process) = process else { return Ok(()) };
        self.judge.send(input(process.into(), 0))?;
        self.judge.settle()
    }

    fn members(&self) -> &[Process] {
        self.judge.referee().members(0)
    }

    fn stranger(&mut self) -> Option<Process> {
        let first = self.dice.below(self.processes);
        let mut all = (first..self.processes).chain(0..first).map(|process| process as Process);
        all.find(|process| !self.members().contains(process))
    }

    /// Strangers ask until so many wait, or one is turned away.
    fn fill(&mut self, waiters: usize) -> Result<(), Stop> {
        for present in self.members().len()..=waiters {
            let stranger = self.stranger();
            self.send(Input::request, stranger)?;
            if self.members().len() <= present {
                break;
            }
        }
        Ok(())
    }

    /// The oldest waiter, one in the middle and the newest each make way for a stranger. Then a
    /// member asks again, and a stranger frees.
    fn stir(&mut self, waiters: usize) -> Result<(), Stop> {
        let count = self.members().len().saturating_sub(1);
        for place in [0, 1 + self.dice.below(count.saturating_sub(2)), count.saturating_sub(1)] {
            let holder = self.judge.holder(0);
            let waiter = self.members().iter().copied().filter(|&member| Some(member) != holder).nth(place);
            self.send(Input::free, waiter)?;
            self.fill(waiters)?;
        }
        let place = self.dice.below(count + 1);
        self.send(Input::request, self.members().get(place).copied())?;
        let stranger = self.stranger();
        self.send(Input::free, stranger)
    }

    /// Now and then, lets a clock that is running run out. Returns the ticks that this took.
    fn wait(&mut self, timeout: usize) -> Result<usize, Stop> {
        let (most, mut ticks) = (timeout * self.dice.below(2), 0);
        while ticks < most && self.judge.is_counting_time() && self.judge.send(Input::TICK)? {
            self.judge.settle()?;
            ticks += 1;
        }
        Ok(ticks)
    }
}

#[test]
fn a_restless_crowd_lets_leases_run_out() {
    let crowd = Crowd { processes: 3, waiters: 1, rounds: 200, is_restless: true, timeout: 4, seed: 0 };
    let firings = super::testing::firings("lease", "queue_sound.c", "-DLEASE", || crowd);
    assert!(firings["evict"] + firings["expire"] > 10, "{firings:?}");
}
