//! Makes a failing run as short as it can be, and says how sure that is.

mod edits;
mod leaps;

pub(crate) use edits::Editor;

use crate::Error;
use crate::axis::Axis;
use crate::cause::special_number;
use crate::judge::{Budget, Seek};
use crate::lab::{Errand, Failure, Lab, Outcome};
use crate::sources::sequences::Sequences;
use crate::sources::{Lazy, Run, Scripts, Source};
use crate::space::{Space, Stage};
use crate::steering::Steering;
use arbcheck_adapters::Interrupt;
use arbcheck_oracles::Input;
use arbcheck_reports::{Minimality, Scenario};
use edits::{PASSES, measure};
use std::time::{Duration, Instant};

/// The inputs that shrinking one failure may send, and the time that it may take. Only a slow
/// implementation should meet the second limit, since it makes a seed's findings depend on the load.
const STEPS: u64 = 6_000_000;
const TIME: Duration = Duration::from_secs(15);
/// The time that is left after Ctrl-C. It is enough for most traces.
const GRACE: Duration = Duration::from_secs(2);
/// The inputs that one pass may send without success, so that later passes get their turn.
const STEPS_OF_A_PASS: u64 = STEPS / 6;
/// The sequences that a search for a shorter trace may try, and that where each needs a process.
const MOST_SEQUENCES: usize = 30_000;
const MOST_PROCESSES: usize = 1_000;
/// A longer trace fills something up, which no sequence within reach of a search does.
const MOST_SEARCHED: usize = 16;

pub(crate) struct Minimiser<'a> {
    lab: &'a Lab<'a>,
    space: &'a Space,
    steering: &'a Steering,
    seek: Seek,
    tries: usize,
    budget: Budget,
    is_hurried: bool,
    pub best: Failure,
}

impl<'a> Minimiser<'a> {
    /// `tries` is how often a candidate is played before it counts as passing.
    pub fn new(
        lab: &'a Lab<'a>,
        space: &'a Space,
        steering: &'a Steering,
        seek: Seek,
        tries: usize,
        best: Failure,
    ) -> Self {
        Self {
            lab,
            space,
            steering,
            seek,
            tries,
            budget: Budget { steps: STEPS, deadline: Instant::now() + TIME },
            is_hurried: false,
            best,
        }
    }

    /// Shrinks, then searches the shorter sequences while that is cheap.
    pub fn minimise(&mut self) -> Result<Minimality, Error> {
        let mut searched = 0;
        loop {
            let finished = self.shrink()?;
            let length = self.length();
            // The first failure in a fixed order is the same whatever run it was shrunk from.
            let arena = self.space.arena(length.min(4));
            let shorter = if searched < length.min(4) {
                self.search(&arena, length.min(4), usize::MAX)?
            } else {
                searched
            };
            searched = shorter.max(searched);
            if self.length() < length {
                continue;
            }
            if self.best.scenario.topology == arena.topology {
                self.shrink()?;
            }
            if (searched + 2..=MOST_SEARCHED).contains(&length) {
                self.search_narrowly()?;
            }
            if self.tries == 1 && self.lab.resets() {
                self.apply(|editor| editor.other_cycles())?;
                self.apply(|editor| editor.other_routes())?;
            }
            if self.length() < length {
                continue;
            }
            let whole = self.own_stage();
            let here =
                whole.map_or(Ok(0), |stage| self.search(&stage, length.saturating_sub(1), usize::MAX))?;
            if self.length() == length {
                return Ok(match () {
                    // A candidate that passed may only have been lucky.
                    () if self.tries > 1 && finished => Minimality::NoInputRemovable,
                    () if searched + 1 >= length && self.is_compact() => Minimality::ShortestUpToRenaming,
                    () if here + 1 >= length => Minimality::ShortestOnTopology,
                    () if finished => Minimality::NoInputRemovable,
                    () => Minimality::BudgetEnded,
                });
            }
        }
    }

    /// Other processes, priorities or resources may give a shorter way than shrinking can reach.
    fn search_narrowly(&mut self) -> Result<(), Error> {
        let (length, corridor) = (self.length(), self.space.corridor());
        let searches = [
            (self.own_stage(), 0),
            (Some(corridor.clone()), 0),
            (Some(self.space.stage(&[length.min(8)], 1)), 0),
            (Some(corridor), usize::MAX),
        ];
        for (stage, idle) in searches {
            if let Some(stage) = stage.filter(|_| self.length() == length) {
                self.search(&stage, length - 1, idle)?;
            }
        }
        Ok(())
    }

    /// The whole topology of the best trace, unless it is too large to search.
    fn own_stage(&self) -> Option<Stage> {
        let topology = &self.best.scenario.topology;
        (topology.processes() * topology.resources() <= MOST_SEQUENCES / 2).then(|| Stage::whole(topology))
    }

    fn length(&self) -> usize {
        length(&self.best.scenario)
    }

    /// Whether the trace needs no special number, so that renaming is a fair thing to claim.
    fn is_compact(&self) -> bool {
        Axis::BOTH.into_iter().all(|axis| special_number(self.space, &self.best.scenario, axis).is_none())
    }

    /// Applies the passes until none helps. False if the budget ended first.
    pub fn shrink(&mut self) -> Result<bool, Error> {
        loop {
            let (before, mut finished) = (self.best.scenario.clone(), true);
            for pass in PASSES {
                finished &= self.apply(pass)?;
            }
            if self.best.scenario == before {
                return Ok(finished);
            }
        }
    }

    fn apply(&mut self, pass: for<'e> fn(Editor<'e>) -> edits::Candidates<'e>) -> Result<bool, Error> {
        let mut next = 0;
        loop {
            // To list the candidates for a long trace takes time, too.
            if self.budget.steps == 0 || Instant::now() >= self.budget.deadline {
                return Ok(false);
            }
            let (scenario, space) = (self.best.scenario.clone(), self.space);
            let (count, candidate) = pass(Editor { spec: &self.lab.spec, space, scenario: &scenario });
            let size = measure(&scenario);
            let smaller =
                |candidate: &Scenario| space.contains(&candidate.topology) && measure(candidate) < size;
            let source = Lazy(count, |index| candidate(index).filter(smaller).map(Run::from));
            // A worker costs more than most passes.
            let Some(first) = (next..count).find(|&index| source.run(index).is_some()) else {
                return Ok(true);
            };
            let outcome = self.hunt(&source, first, STEPS_OF_A_PASS)?;
            let Some(failure) = outcome.failure else { return Ok(!outcome.out_of_budget) };
            next = failure.run + 1;
            // The drain may have made a shorter candidate longer again.
            if measure(&failure.scenario) < size {
                next =
                    if failure.scenario.inputs.len() < scenario.inputs.len() / 2 { 0 } else { failure.run };
                self.best = failure;
            }
        }
    }

    /// Tries every sequence on the stage up to a length, with at most `idle` inputs that change
    /// nothing, and returns the length that it reached.
    fn search(&mut self, stage: &Stage, longest: usize, idle: usize) -> Result<usize, Error> {
        let best = &self.best.scenario;
        let invalid = best.inputs.iter().any(|&input| !best.topology.is_valid(input));
        let most = if self.lab.resets() { MOST_SEQUENCES } else { MOST_PROCESSES } / self.tries;
        let sequences = Sequences::new(&self.lab.spec, stage)
            .with_invalid_numbers(invalid)
            .with_idle_inputs(idle)
            .with_scheduling(self.lab.mode.scheduling(self.lab.traits));
        let (scripts, reached) = sequences.up_to(longest, most);
        let (source, mut next) = (Scripts { topology: stage.topology.clone(), scripts }, 0);
        loop {
            let outcome = self.hunt(&source, next, u64::MAX)?;
            match outcome.failure {
                Some(failure) if length(&failure.scenario) > source.scripts[failure.run].len() => {
                    // It took the drain to fail; the same inputs come up again at their own length.
                    next = failure.run + 1;
                }
                Some(failure) => {
                    let passed = source.scripts[failure.run].len() - 1;
                    self.best = failure;
                    return Ok(passed.max(self.length()));
                }
                None if outcome.out_of_budget || outcome.ledger.runs == 0 && next == 0 => return Ok(0),
                None => return Ok(reached),
            }
        }
    }

    fn hunt(&mut self, source: &dyn Source, first: usize, steps: u64) -> Result<Outcome, Error> {
        let budget = Budget { steps: self.budget.steps.min(steps), ..self.budget };
        let errand = Errand {
            runs: first..source.runs().max(first),
            budget,
            tries: self.tries,
            interruptible: !self.is_hurried,
            ..Errand::new(source, self.steering, self.seek)
        };
        let outcome = self.lab.hunt(&errand, None)?;
        self.budget.steps = self.budget.steps.saturating_sub(outcome.ledger.steps);
        // A service manager signals the worker too, which is no failure of a candidate.
        if Interrupt::has_come() && !std::mem::replace(&mut self.is_hurried, true) {
            self.budget.deadline = self.budget.deadline.min(Instant::now() + GRACE);
            return self.hunt(source, first, steps);
        }
        Ok(outcome)
    }
}

/// The inputs of a scenario, but for the waits for quiescence that the judge adds by itself.
fn length(scenario: &Scenario) -> usize {
    scenario.inputs.iter().filter(|&&input| input != Input::SETTLE).count()
}
