//! Plays a source in worker processes, up to its first failure that the implementation owns.

use crate::Error;
use crate::flight::Flight;
use crate::judge::{Brief, Budget, Judge, Note, Seek, Stop, Symptom, Transcript};
use crate::ledger::Ledger;
use crate::mode::Mode;
use crate::sources::Source;
use crate::steering::Steering;
use arbcheck_adapters::{Ending, Journal, Phase, Sandbox, Subject, Traits, catch_panic};
use arbcheck_oracles::Input;
use arbcheck_oracles::referee::Referee;
use arbcheck_oracles::spec::Spec;
use arbcheck_reports::Scenario;
use serde::{Deserialize, Serialize};
use std::cell::Cell;
use std::ops::Range;
use std::time::Duration;

/// A call that takes this long is suspected of hanging. Only the full time-out confirms it.
const FIRST_PATIENCE: Duration = Duration::from_millis(60);
/// Fresh processes in which a failure may show again before its worker's history is suspected.
const RETRIES: usize = 12;

/// What a worker tells its supervisor, besides the notes of a transcript.
#[derive(Serialize, Deserialize)]
enum Message {
    Opened(Result<Traits, Error>),
    Done { ledger: Ledger, symptom: Option<Symptom>, out_of_budget: bool },
}

/// A run that went wrong, up to where it did.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Failure {
    pub run: usize,
    pub scenario: Scenario,
    pub symptom: Symptom,
    pub phase: Phase,
}

/// Some runs of a source, and what to look for in them.
#[derive(Clone)]
pub(crate) struct Errand<'a> {
    pub source: &'a dyn Source,
    pub runs: Range<usize>,
    pub steering: &'a Steering,
    pub seek: Seek,
    pub budget: Budget,
    /// How often each run is played, for faults that show only sometimes.
    pub tries: usize,
    /// Ctrl-C ends it, as the end of its budget would.
    pub interruptible: bool,
}

impl<'a> Errand<'a> {
    pub fn new(source: &'a dyn Source, steering: &'a Steering, seek: Seek) -> Self {
        Self {
            source,
            runs: 0..source.runs(),
            steering,
            seek,
            budget: Budget::unlimited(),
            tries: 1,
            interruptible: false,
        }
    }
}

/// What came of an errand.
pub(crate) struct Outcome {
    pub ledger: Ledger,
    pub failure: Option<Failure>,
    pub out_of_budget: bool,
    notes: Vec<Note>,
    /// What the implementation printed last, under `Seek::Transcript`.
    pub output: String,
}

pub(crate) struct Lab<'a> {
    subject: &'a dyn Subject,
    pub spec: Spec,
    pub traits: &'a Traits,
    pub mode: Mode,
    sandbox: Option<&'a Sandbox>,
    timeout: Duration,
    patience: Cell<Duration>,
    /// Whether a new instance starts afresh in a process that has had one before.
    resets: Cell<bool>,
}

/// Loads the implementation once, to learn what it offers.
pub(crate) fn inspect(
    subject: &dyn Subject,
    sandbox: Option<&Sandbox>,
    timeout: Duration,
) -> Result<Traits, Error> {
    let flight = Flight::launch(sandbox, true, |journal| {
        journal.set_phase(Phase::Loading);
        journal.post(&Message::Opened(subject.open().map(|driver| driver.traits())));
    })?;
    // A first load may have to wait for the disk.
    let (ending, journal, output) = flight.wait(5 * timeout);
    if let Some(Message::Opened(traits)) = journal.messages().pop() {
        return traits;
    }
    let name = subject.name();
    Err(Error(format!(
        "while {name} was being loaded, {ending}: check its constructors and its dependencies\n{output}"
    )))
}

impl<'a> Lab<'a> {
    pub fn new(
        subject: &'a dyn Subject,
        spec: Spec,
        traits: &'a Traits,
        mode: Mode,
        sandbox: Option<&'a Sandbox>,
        timeout: Duration,
    ) -> Self {
        Self {
            subject,
            spec,
            traits,
            mode,
            sandbox,
            timeout,
            patience: FIRST_PATIENCE.min(timeout).into(),
            resets: true.into(),
        }
    }

    /// The same implementation, held to another spec.
    pub fn with_spec(&self, spec: Spec) -> Self {
        Self { spec, patience: self.patience.clone(), resets: self.resets.clone(), ..*self }
    }

    pub fn resets(&self) -> bool {
        self.resets.get()
    }

    /// Waits longer from now on before it suspects a hang. False if it already waits in full.
    pub fn grow_patience(&self) -> bool {
        self.patience.replace((4 * self.patience.get()).min(self.timeout)) < self.timeout
    }

    /// Polls that return are not starved of time, so endless polling is suspected sooner than a hang.
    fn polling_patience(&self) -> Duration {
        let patience = self.patience.get();
        if patience < self.timeout { patience / 16 } else { patience }
    }

    /// Starts a worker on the errand.
    pub fn launch(&self, errand: &Errand) -> Result<Flight, Error> {
        Flight::launch(self.sandbox, errand.seek.is_transcript(), |journal| self.work(errand, journal))
    }

    /// The life of a worker.
    fn work(&self, errand: &Errand, journal: &Journal) {
        let Errand { source, steering, seek, budget, interruptible, .. } = *errand;
        journal.set_phase(Phase::Loading);
        let mut driver = match self.subject.open() {
            Ok(driver) => driver,
            Err(error) => return journal.post(&Message::Opened(Err(error))),
        };
        journal.set_phase(Phase::Idle);
        let brief = Brief {
            spec: &self.spec,
            traits: self.traits,
            mode: self.mode,
            steering,
            seek,
            budget,
            patience: self.polling_patience(),
            interruptible,
        };
        let mut ledger = Ledger::new(&self.spec);
        let mut runs = errand.runs.clone().filter_map(|index| Some((index, source.run(index)?)));
        let mut runs = runs.by_ref().filter(|(_, run)| !steering.avoids_topology(run.topology())).peekable();
        let Some((_, first)) = runs.peek() else {
            return journal.post(&Message::Done { ledger, symptom: None, out_of_budget: false });
        };
        let mut judge = Judge::new(brief, &mut *driver, journal, Referee::new(&self.spec, first.topology()));
        let ended = catch_panic(|| {
            let mut entered = None;
            for (index, run) in runs {
                let topology = run.topology();
                if topology != judge.referee().topology() {
                    judge.move_to(topology);
                    entered = None;
                }
                for _ in 0..errand.tries {
                    let taken = judge.run(index, |judge| run.play(judge));
                    let declined = taken == Ok(false);
                    ledger.runs += u64::from(!declined);
                    if entered.replace(declined) != Some(declined) {
                        let sizes = if declined { &mut ledger.declined } else { &mut ledger.sizes };
                        sizes.insert((topology.processes(), topology.resources()));
                    }
                    match taken {
                        Err(Stop::Undecided) => ledger.undecided += 1,
                        taken => drop(taken?),
                    }
                }
            }
            Ok(())
        });
        (ledger.steps, ledger.withheld) = (judge.steps(), judge.withheld());
        ledger.tally = judge.referee().tally();
        let out_of_budget = ended == Ok(Err(Stop::Budget));
        let symptom = match ended {
            Ok(Ok(()) | Err(Stop::Budget | Stop::Undecided)) => None,
            Ok(Err(Stop::Wrong)) => Some(Symptom::Wrong),
            Ok(Err(Stop::Divergence)) => Some(Symptom::Divergence),
            Err(message) => Some(Symptom::Panic(message)),
        };
        journal.post(&Message::Done { ledger, symptom, out_of_budget });
        if self.sandbox.is_some() {
            // The process is about to end, and a faulty instance may not survive being dropped.
            std::mem::forget(driver);
        }
    }

    fn land(&self, errand: &Errand, flight: Flight) -> Result<Outcome, Error> {
        let (ending, journal, output) = flight.wait(self.patience.get());
        let (mut ledger, mut out_of_budget) = (Ledger::new(&self.spec), false);
        let notes = if errand.seek.is_transcript() { journal.messages() } else { Vec::new() };
        ledger.steps = journal.steps_before() + journal.len() as u64;
        let mut symptom = Some(Symptom::Fatal(ending));
        for message in journal.messages() {
            match message {
                Message::Opened(opened) => drop(opened?),
                Message::Done { ledger: done, symptom: seen, out_of_budget: spent } => {
                    (ledger, symptom, out_of_budget) = (done, seen, spent);
                }
            }
        }
        let (run, phase) = ((journal.run() as usize).max(errand.runs.start), journal.phase());
        let failure = symptom.and_then(|symptom| {
            let topology = (run..errand.runs.end).find_map(|run| errand.source.run(run))?.topology().clone();
            Some(Failure { run, scenario: Scenario { topology, inputs: journal.inputs() }, symptom, phase })
        });
        Ok(Outcome { ledger, failure, out_of_budget, notes, output })
    }

    /// The errand in one fresh process.
    pub fn fly(&self, errand: &Errand) -> Result<Outcome, Error> {
        self.land(errand, self.launch(errand)?)
    }

    /// Plays the errand up to its first failure, going on from `started` if that is under way.
    pub fn hunt(&self, errand: &Errand, mut started: Option<Flight>) -> Result<Outcome, Error> {
        let (mut rest, mut ledger) = (errand.clone(), Ledger::new(&self.spec));
        loop {
            let mut leg = rest.clone();
            if !self.resets() && started.is_none() {
                leg.runs.end = leg.runs.end.min(leg.runs.start + 1);
                leg.tries = 1;
            }
            let mut outcome = self.land(&leg, started.take().map_or_else(|| self.launch(&leg), Ok)?)?;
            for _ in leg.tries..errand.tries {
                if outcome.failure.is_none() && !outcome.out_of_budget {
                    outcome = self.fly(&leg)?;
                }
            }
            ledger.add(&outcome.ledger);
            rest.budget.steps = rest.budget.steps.saturating_sub(outcome.ledger.steps);
            match &outcome.failure {
                Some(failure) if failure.phase == Phase::Discarding => rest.runs.start = failure.run + 1,
                // What earlier instances have leaked is no fault of this one.
                Some(Failure { symptom: Symptom::Fatal(Ending::Bloated), run, .. })
                    if *run > leg.runs.start =>
                {
                    rest.runs.start = *run
                }
                Some(failure) if !self.is_owned(&leg, failure)? => rest.runs.start = failure.run,
                None if !outcome.out_of_budget && leg.runs.end < rest.runs.end => {
                    rest.runs.start = leg.runs.end
                }
                _ => return Ok(Outcome { ledger, ..outcome }),
            }
        }
    }

    /// Plays the scenario in fresh processes until it fails, at most so many times.
    pub fn until_failure(
        &self,
        scenario: &Scenario,
        steering: &Steering,
        tries: usize,
    ) -> Result<Outcome, Error> {
        let errand = Errand::new(scenario, steering, Seek::AnyFault);
        let mut outcome = self.hunt(&errand, None)?;
        for _ in 1..tries {
            if outcome.failure.is_none() {
                outcome = self.hunt(&errand, None)?;
            }
        }
        Ok(outcome)
    }

    /// As `until_failure`, with the failure examined. Where `examine` finds only that a slow call has
    /// cut the scenario short, the lab has grown more patient, and plays it again.
    pub fn examine_failure<T>(
        &self,
        scenario: &Scenario,
        steering: &Steering,
        tries: usize,
        examine: impl Fn(Failure) -> Result<Option<T>, Error>,
    ) -> Result<(Ledger, Option<T>), Error> {
        loop {
            let Outcome { ledger, failure, .. } = self.until_failure(scenario, steering, tries)?;
            let Some(failure) = failure else { return Ok((ledger, None)) };
            if let found @ Some(_) = examine(failure)? {
                return Ok((ledger, found));
            }
        }
    }

    /// Whether the failure is the implementation's. If it came of impatience or of an earlier
    /// instance's leftovers, the lab changes its ways so that it does not recur.
    fn is_owned(&self, errand: &Errand, failure: &Failure) -> Result<bool, Error> {
        let timed_out = failure.symptom.is_timeout();
        let first_instance = failure.run == errand.runs.start && errand.tries == 1;
        // A race needs the very history that a fresh process lacks.
        let raced = failure.scenario.inputs.contains(&Input::FORK) && errand.tries > 1;
        if self.sandbox.is_none() || raced || first_instance && !timed_out {
            return Ok(true);
        }
        let alone = Errand::new(&failure.scenario, errand.steering, errand.seek);
        let fails_alone = |tries| {
            let mut failures = (0..tries).map(|_| Ok::<_, Error>(self.fly(&alone)?.failure.is_some()));
            failures.find(|fails| *fails != Ok(false)).unwrap_or(Ok(false))
        };
        if fails_alone(RETRIES.max(errand.tries))? {
            return Ok(true);
        }
        if timed_out && self.grow_patience() {
            return Ok(false);
        }
        // Leftovers strike at the same place each time that the history is played; chance does not.
        let history = Errand {
            runs: errand.runs.start..failure.run + 1,
            budget: alone.budget,
            interruptible: false,
            ..errand.clone()
        };
        for _ in 0..4 {
            if first_instance || self.fly(&history)?.failure.as_ref() != Some(failure) {
                return Ok(true);
            }
        }
        // With many tries chance does so too, and this verdict slows all that follows.
        if errand.tries > 1 && fails_alone(8 * errand.tries)? {
            return Ok(true);
        }
        self.resets.set(false);
        Ok(false)
    }

    /// Plays the scenario in a fresh process and writes down every step. The outcome has what
    /// the implementation printed. A time-out here has waited in full.
    pub fn transcribe(&self, scenario: &Scenario, seek: Seek) -> Result<(Transcript, Outcome), Error> {
        let usual = self.patience.replace(self.timeout);
        let outcome = self.fly(&Errand::new(scenario, &Steering::default(), seek));
        self.patience.set(usual);
        let mut outcome = outcome?;
        let death = outcome.failure.as_ref().map(|failure| (&failure.symptom, failure.phase));
        Ok((Transcript::new(outcome.notes.drain(..), death), outcome))
    }
}
