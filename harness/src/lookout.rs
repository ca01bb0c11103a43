//! Looks behind the findings. The search avoids their causes, but the monitors need no spec, so
//! runs that avoid nothing still show which guarantees the implementation breaks.

use crate::Error;
use crate::judge::{Budget, Seek, Symptom};
use crate::lab::{Errand, Failure, Lab};
use crate::minimise::Minimiser;
use crate::plan::Plan;
use crate::space::Space;
use crate::steering::Steering;
use arbcheck_reports::{Finding, Minimality, Replays, Scenario, Step};
use std::time::{Duration, Instant};

const TIME: Duration = Duration::from_secs(2);

pub(crate) struct Lookout<'a> {
    pub lab: &'a Lab<'a>,
    pub space: &'a Space,
    /// Avoids only the faults that a run does not survive.
    pub steering: Steering,
}

/// A run that ends by breaking a property.
pub(crate) struct Breach {
    pub property: String,
    seek: Seek,
    failure: Failure,
}

impl Lookout<'_> {
    /// One for each property that breaks. No seed has a part in this, so it finds the same each time.
    pub fn breaches(&self) -> Result<Vec<Breach>, Error> {
        let Self { lab, space, steering } = self;
        let budget = Budget { deadline: Instant::now() + TIME, ..Budget::unlimited() };
        let (mut sought, mut breaches) =
            (Vec::from_iter(lab.spec.properties().iter().enumerate()), Vec::new());
        for batch in Plan::new(&lab.spec, space, &[]).sample() {
            let mut next = 0;
            while !sought.is_empty() {
                let seek = Seek::Violation(sought.iter().map(|(index, _)| 1 << index).sum());
                let errand = Errand::new(&*batch.source, steering, seek);
                let errand = Errand { runs: next..errand.runs.end, budget, interruptible: true, ..errand };
                let Some(failure) = lab.fly(&errand)?.failure else { break };
                // Outside the spec nothing steers, so every later run might crash or hang too.
                if failure.symptom != Symptom::Wrong {
                    return Ok(breaches);
                }
                let (steps, known) = (self.steps(&failure.scenario)?, breaches.len());
                let broken =
                    sought.extract_if(.., |(_, property)| steps.iter().any(|it| it.breaks(property.name())));
                breaches.extend(broken.map(|(index, property)| Breach {
                    property: property.name().into(),
                    seek: Seek::Violation(1 << index),
                    failure: failure.clone(),
                }));
                next = failure.run + usize::from(breaches.len() == known);
            }
        }
        Ok(breaches)
    }

    /// The finding for a breach that no accepted finding owns up to.
    pub fn finding(&self, Breach { property, seek, failure }: Breach) -> Result<Finding, Error> {
        let mut minimiser = Minimiser::new(self.lab, self.space, &self.steering, seek, 1, failure.clone());
        let finished = minimiser.shrink()?;
        let (scenario, minimality) = match minimiser.best {
            best if best.symptom != Symptom::Wrong => (failure.scenario, Minimality::BudgetEnded),
            best if finished => (best.scenario, Minimality::NoInputRemovable),
            best => (best.scenario, Minimality::BudgetEnded),
        };
        let mut steps = self.steps(&scenario)?;
        let last = steps.iter().position(|step| step.breaks(&property));
        steps.truncate(last.map_or(steps.len(), |last| last + 1));
        Ok(Finding {
            headline: format!("behind an accepted finding, `{property}` breaks"),
            cause:
                "The run meets an accepted finding first, and no entry says that it breaks this guarantee."
                    .into(),
            violates: vec![property],
            minimality,
            replays: Replays { failed: last.is_some().into(), of: 1 },
            ..Finding::new(scenario.topology, steps)
        })
    }

    fn steps(&self, scenario: &Scenario) -> Result<Vec<Step>, Error> {
        Ok(self.lab.transcribe(scenario, Seek::Transcript { whole: true })?.0.steps)
    }
}
