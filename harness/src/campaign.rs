//! Works through a plan: hunts, diagnoses each failure, steers round it, and goes on.

use crate::Error;
use crate::diagnosis::Diagnosis;
use crate::docket::Docket;
use crate::flight::Flight;
use crate::judge::{Budget, Seek, Symptom};
use crate::lab::{Errand, Failure, Lab, Outcome};
use crate::ledger::Ledger;
use crate::plan::{Batch, Guarantee};
use crate::progress::Progress;
use crate::space::Space;
use crate::steering::Steering;
use arbcheck_adapters::{Ending, Interrupt};
use arbcheck_reports::Scenario;
use std::collections::VecDeque;
use std::time::{Duration, Instant};

/// Where each run needs a process, a batch with more runs than this is left out.
const MOST_PROCESSES: usize = 1_000;
/// An endless search has been through all its sizes after this many.
const MOST_IDLE_BATCHES: usize = 8;

pub(crate) struct Campaign<'a> {
    lab: &'a Lab<'a>,
    space: &'a Space,
    budget: Budget,
    jobs: usize,
    progress: &'a dyn Fn(Progress),
    steering: Steering,
    /// The most inputs that are sent once the check has failed.
    pub aftermath: u64,
    /// The time for diagnoses that is not taken from the search.
    pub allowance: Duration,
    pub ledger: Ledger,
    pub docket: Docket<'a>,
    pub guarantees: Vec<Guarantee>,
    pub left_out: Vec<String>,
    /// Something that the user asked for did not finish.
    pub unfinished: bool,
}

impl<'a> Campaign<'a> {
    pub fn new(
        lab: &'a Lab<'a>,
        space: &'a Space,
        docket: Docket<'a>,
        budget: Budget,
        jobs: usize,
        progress: &'a dyn Fn(Progress),
    ) -> Self {
        Self {
            lab,
            space,
            budget,
            jobs,
            progress,
            steering: docket.steering(),
            aftermath: u64::MAX,
            allowance: Budget::FOR_EVER,
            ledger: Ledger::new(&lab.spec),
            docket,
            guarantees: Vec::new(),
            left_out: Vec::new(),
            unfinished: false,
        }
    }

    pub fn is_spent(&self) -> bool {
        self.ledger.steps >= self.budget.steps
            || Instant::now() >= self.budget.deadline
            || Interrupt::has_come()
    }

    /// Runs the batches, or names those that the budget has no room for.
    /// Their results are taken in order, so the findings do not depend on the number of jobs.
    pub fn run(&mut self, mut batches: impl Iterator<Item = Batch>, endless: bool) -> Result<(), Error> {
        let mut ahead: VecDeque<(Batch, Option<Flight>)> = VecDeque::new();
        let mut idle = 0;
        loop {
            while ahead.len() < self.jobs
                && let Some(batch) = batches.next()
            {
                let reserved: u64 = ahead.iter().map(|(batch, _)| batch.steps).sum();
                let early = self.jobs > 1
                    && self.lab.resets()
                    && !self.is_spent()
                    && self.ledger.steps + reserved + batch.steps < self.budget.steps;
                let flight = early.then(|| self.lab.launch(&self.errand(&batch, 0))).transpose()?;
                ahead.push_back((batch, flight));
            }
            let Some((batch, flight)) = ahead.pop_front() else { return Ok(()) };
            let (known, steps) = (self.steering.0.len(), self.ledger.steps);
            let finished = self.work_through(&batch, flight)?;
            idle = if self.ledger.steps == steps { idle + 1 } else { 0 };
            if endless && !finished && self.is_spent() {
                return Ok(());
            } else if endless && idle == MOST_IDLE_BATCHES {
                self.left_out.push("the rest of the search, in which no input could be sent".into());
                self.unfinished = true;
                return Ok(());
            } else if !endless && !finished {
                self.unfinished |= batch.required;
                self.left_out.push(batch.name);
            }
            if self.steering.0.len() > known {
                // They set off without knowing of the new fault.
                ahead.iter_mut().for_each(|(_, flight)| *flight = None);
            }
        }
    }

    /// Runs a batch whatever the budget, which then starts after it.
    pub fn run_whole(&mut self, batch: Batch) -> Result<(), Error> {
        let (started, Budget { steps, deadline }) = (Instant::now(), self.budget);
        self.budget = Budget::unlimited();
        let aftermath = std::mem::replace(&mut self.aftermath, u64::MAX);
        self.work_through(&Batch { required: true, ..batch }, None)?;
        self.aftermath = aftermath;
        self.budget = Budget { steps, deadline: deadline + started.elapsed() };
        self.limit_aftermath();
        Ok(())
    }

    /// Plays the scenario until it fails, at most so many times, and records that one failure.
    /// If it passes with no steering, the result is what was tested.
    pub fn pursue(&mut self, scenario: &Scenario, tries: usize) -> Result<Option<Ledger>, Error> {
        let diagnose = |failure| Diagnosis::new(self.lab, self.space, &self.steering, failure);
        let (ledger, diagnosis) = self.lab.examine_failure(scenario, &self.steering, tries, diagnose)?;
        self.ledger.add(&ledger);
        match diagnosis {
            Some(diagnosis) => self.record(diagnosis).map(|_| None),
            None => Ok(self.steering.is_empty().then_some(ledger)),
        }
    }

    fn errand<'b>(&'b self, batch: &'b Batch, first: usize) -> Errand<'b> {
        let errand = Errand::new(&*batch.source, &self.steering, Seek::AnyFault);
        let budget = Budget { steps: self.budget.steps.saturating_sub(self.ledger.steps), ..self.budget };
        Errand { runs: first..errand.runs.end, budget, interruptible: true, ..errand }
    }

    /// Whether the whole batch ran.
    fn work_through(&mut self, batch: &Batch, mut flight: Option<Flight>) -> Result<bool, Error> {
        let (mut first, runs_before) = (0, self.ledger.runs);
        loop {
            let too_many = !self.lab.resets()
                && !batch.required
                && batch.source.runs() > MOST_PROCESSES + batch.steps as usize / 256;
            if flight.is_none() && (self.is_spent() || too_many) {
                return Ok(false);
            }
            let mut outcome = self.lab.hunt(&self.errand(batch, first), flight.take())?;
            self.ledger.add(&outcome.ledger);
            self.show(None);
            let Some(failure) = outcome.failure.take() else {
                return Ok(self.close(batch, &outcome, self.ledger.runs > runs_before));
            };
            if is_interrupt(&failure) {
                return Ok(false);
            }
            // Shrinking may have slipped to another fault, so the same run is played again.
            first = failure.run;
            first += usize::from(!self.diagnose(failure)?);
        }
    }

    /// Takes the guarantee of a batch whose last leg had no failure, and says whether all of it ran.
    fn close(
        &mut self,
        batch: &Batch,
        Outcome { ledger, out_of_budget, .. }: &Outcome,
        has_run: bool,
    ) -> bool {
        if *out_of_budget || !has_run {
            return !out_of_budget && !batch.required && ledger.declined.is_empty();
        }
        let Some(new) = batch.guarantee.as_ref().filter(|_| self.docket.len() == 0) else { return true };
        // A lock, say, cannot be given the misuse that a spec defines.
        if ledger.withheld.is_some() {
            return false;
        }
        if !self.guarantees.iter().any(|old| old.implies(new)) {
            self.guarantees.retain(|old| !new.implies(old));
            self.guarantees.push(new.clone());
        }
        true
    }

    /// Minimises and records the failure. False if its causes were all known.
    fn diagnose(&mut self, failure: Failure) -> Result<bool, Error> {
        let started = Instant::now();
        let diagnosis = Diagnosis::new(self.lab, self.space, &self.steering, failure)?;
        let granted = started.elapsed().min(self.allowance);
        self.allowance -= granted;
        self.budget.deadline += granted;
        diagnosis.map_or(Ok(true), |diagnosis| self.record(diagnosis))
    }

    /// False if its causes were all known.
    fn record(&mut self, diagnosis: Diagnosis) -> Result<bool, Error> {
        if diagnosis.causes.iter().all(|cause| self.steering.0.contains(cause)) {
            return Ok(false);
        }
        let news = self.docket.record(diagnosis)?;
        self.steering = self.docket.steering();
        self.show(news.as_deref());
        self.limit_aftermath();
        Ok(true)
    }

    fn limit_aftermath(&mut self) {
        if self.docket.fails() {
            self.budget.steps = self.budget.steps.min(self.ledger.steps.saturating_add(self.aftermath));
        }
    }

    fn show(&self, news: Option<&str>) {
        (self.progress)(Progress { steps: self.ledger.steps, findings: self.docket.len(), news });
    }

    /// Completes each finding, now that the others are known.
    pub fn follow_up(&mut self) -> Result<(), Error> {
        // What fails beside an accepted trace and without its cause must not pass as its consequence.
        let accepted = self.docket.diagnoses().filter(|diagnosis| diagnosis.finding.is_accepted());
        for source in Vec::from_iter(accepted.map(|it| it.surroundings(self.lab, self.space, 3))) {
            self.run_whole(Batch::new("the inputs near an accepted finding", 0, source))?;
        }
        for diagnosis in self.docket.diagnoses() {
            let others = Steering(
                self.steering.0.iter().filter(|cause| !diagnosis.causes.contains(cause)).cloned().collect(),
            );
            diagnosis.follow_up(self.lab, self.space, &others)?;
        }
        self.docket.look_behind(self.space)
    }
}

/// A service manager signals every process of a job, so the worker may have died of that.
fn is_interrupt(failure: &Failure) -> bool {
    let is_stop = |signal: &String| signal == "SIGTERM" || signal == "SIGINT";
    matches!(&failure.symptom, Symptom::Fatal(Ending::Crashed { signal }) if is_stop(signal))
        && Interrupt::has_come()
}
