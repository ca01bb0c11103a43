//! Looks behind the findings. The search avoids their causes, but the monitors need no spec, so
//! runs that avoid nothing still show which guarantees the implementation breaks.

use crate::Error;
use crate::judge::{Budget, Seek, Transcript};
use crate::lab::{Errand, Failure, Lab};
use crate::minimise::Minimiser;
use crate::plan::Plan;
use crate::space::Space;
use crate::steering::Steering;
use arbcheck_adapters::Interrupt;
use arbcheck_reports::{Finding, Minimality, Replays, Scenario, Step};
use std::time::{Duration, Instant};

const TIME: Duration = Duration::from_secs(2);

pub(crate) struct Lookout<'a> {
    pub lab: &'a Lab<'a>,
    pub space: &'a Space,
    /// Avoids only the faults that a run does not survive.
    pub steering: Steering,
}

/// A run that ends by breaking a property, or in a crash or the like.
pub(crate) struct Breach {
    pub violates: String,
    seek: Seek,
    failure: Failure,
}

impl Lookout<'_> {
    /// One for each thing that breaks. No seed has a part in this, so it finds the same each time.
    pub fn breaches(&self) -> Result<Vec<Breach>, Error> {
        let Self { lab, space, steering } = self;
        let budget = Budget { deadline: Instant::now() + TIME, ..Budget::unlimited() };
        let (mut sought, mut breaches) =
            (Vec::from_iter(lab.spec.properties().iter().enumerate()), Vec::new());
        for batch in Plan::new(&lab.spec, space, &[]).sample() {
            let mut next = 0;
            loop {
                let seek = Seek::Violation(sought.iter().map(|(index, _)| 1 << index).sum());
                let errand = Errand::new(&*batch.source, steering, seek);
                let errand = Errand { runs: next..errand.runs.end, budget, interruptible: true, ..errand };
                let failure = lab.hunt(&errand, None)?.failure.filter(|_| !Interrupt::has_come());
                let Some(failure) = failure else { break };
                let (steps, known) = (self.steps(&failure.scenario)?, breaches.len());
                let shows = |name: &str| steps.iter().any(|step| step.breaks(name));
                let breach = |name: &str, mask| Breach {
                    violates: name.into(),
                    seek: Seek::Violation(mask),
                    failure: failure.clone(),
                };
                let broken = sought.extract_if(.., |(_, property)| shows(property.name()));
                breaches.extend(broken.map(|(index, property)| breach(property.name(), 1 << index)));
                // Outside the spec nothing steers, so every later run might end this way too.
                let death = Transcript::fault_of(&failure.symptom, failure.phase);
                if let Some(death) = death.filter(|death| shows(&death.violates)) {
                    breaches.push(breach(&death.violates, 0));
                    return Ok(breaches);
                }
                next = failure.run + usize::from(breaches.len() == known);
            }
        }
        Ok(breaches)
    }

    /// The findings for breaches that no accepted finding owns up to. One trace may show several.
    pub fn findings(&self, breaches: Vec<Breach>) -> Result<Vec<Finding>, Error> {
        let mut findings: Vec<Finding> = Vec::new();
        for breach in breaches {
            match findings.iter_mut().find(|it| it.trace.iter().any(|step| step.breaks(&breach.violates))) {
                Some(finding) => finding.violates.push(breach.violates),
                None => findings.push(self.finding(breach)?),
            }
        }
        Ok(findings)
    }

    fn finding(&self, Breach { violates, seek, failure }: Breach) -> Result<Finding, Error> {
        let mut minimiser = Minimiser::new(self.lab, self.space, &self.steering, seek, 1, failure.clone());
        let finished = minimiser.shrink()?;
        let (scenario, minimality) = match minimiser.best {
            best if best.symptom != failure.symptom => (failure.scenario, Minimality::BudgetEnded),
            best if finished => (best.scenario, Minimality::NoInputRemovable),
            best => (best.scenario, Minimality::BudgetEnded),
        };
        let mut steps = self.steps(&scenario)?;
        let last = steps.iter().position(|step| step.breaks(&violates));
        steps.truncate(last.map_or(steps.len(), |last| last + 1));
        Ok(Finding {
            headline: "this lies behind an accepted finding, whose entry does not list it".into(),
            cause: "It is another fault, or else the accepted one does more harm than its entry says.".into(),
            violates: vec![violates],
            minimality,
            replays: Replays { failed: last.is_some().into(), of: 1 },
            ..Finding::new(scenario.topology, steps)
        })
    }

    fn steps(&self, scenario: &Scenario) -> Result<Vec<Step>, Error> {
        Ok(self.lab.transcribe(scenario, Seek::Transcript { whole: true })?.0.steps)
    }
}
