//! Turns a failing run into a finding: its minimal trace, its cause, and what else it leads to.

use crate::judge::{Budget, Seek, Symptom, Transcript};
use crate::lab::{Errand, Failure, Lab};
use crate::minimise::{Minimiser, used};
use crate::sources::sequences::Sequences;
use crate::sources::{Lazy, Run};
use crate::space::{Space, Stage};
use crate::steering::{Axis, Cause, Steering};
use crate::{Error, cause};
use arbcheck_oracles::Input;
use arbcheck_reports::{Fault, Finding, Minimality, Replays, RuleRef, Scenario, Step};
use std::borrow::Cow;
use std::time::{Duration, Instant};

/// Fresh replays that a steady failure must survive, and that measure the rate of another.
const STEADY_REPLAYS: u32 = 8;
const RATE_REPLAYS: u32 = 100;
/// Bounds how often a candidate is played for an intermittent fault.
const MOST_TRIES: usize = 400;
/// The search for consequences tries this many continuations, within this time.
const CONTINUATIONS: usize = 1_500;
const FOLLOW_UP: Duration = Duration::from_secs(2);

pub(crate) struct Diagnosis {
    pub finding: Finding,
    pub cause: Cause,
    /// How many inputs of the trace bring the cause about.
    onset: usize,
    failure: Failure,
    tries: usize,
}

impl Diagnosis {
    /// `None` if the failure was a time-out that more patience cured.
    pub fn new(
        lab: &Lab,
        space: &Space,
        steering: &Steering,
        mut failure: Failure,
    ) -> Result<Option<Self>, Error> {
        let (mut tries, mut minimality) = (1, Minimality::BudgetEnded);
        let mut replays = replay(lab, &failure)?;
        // A long run may fail every time although each of its steps fails only sometimes.
        for _ in 0..3 {
            tries = tries_for(replays).max(tries);
            let mut minimiser = Minimiser::new(lab, space, steering, Seek::AnyFault, tries, failure.clone());
            minimality = minimiser.minimise()?;
            if minimiser.best.scenario == failure.scenario {
                break;
            }
            failure = minimiser.best;
            replays = replay(lab, &failure)?;
            if tries_for(replays) <= 2 * tries {
                break;
            }
        }
        let Some(mut finding) = describe(lab, &failure, tries)? else { return Ok(None) };
        let (cause, onset) = cause::find(lab, space, steering, &failure)?;
        finding.cause = cause.explain(&lab.spec, onset, failure.scenario.inputs.len());
        (finding.minimality, finding.replays) = (minimality, replays);
        Ok(Some(Self { finding, cause, onset, failure, tries }))
    }

    /// Looks for guarantees that the fault goes on to break, and for its other symptoms.
    /// `others` are the causes of the other findings.
    pub fn follow_up(&mut self, lab: &Lab, space: &Space, others: &Steering) -> Result<(), Error> {
        if self.failure.symptom != Symptom::Wrong || self.finding.replays.failed == 0 {
            return Ok(());
        }
        let Scenario { topology, inputs } = &with_bystanders(space, &self.failure.scenario);
        // Outside the spec nothing steers, so a long continuation could run into another finding.
        let depth = if others.is_empty() { 3 } else { 1 };
        let stage = around(topology, &self.failure.scenario);
        let continuations = Sequences::new(&lab.spec, &stage)
            .unchecked()
            .up_to(depth, if lab.resets() { CONTINUATIONS } else { 50 })
            .0;
        let ends = [&[Vec::new()], &continuations[..]].concat();
        let stems = [&inputs[..], &inputs[..self.onset.min(inputs.len().saturating_sub(1))]];
        let source = Lazy(2 * ends.len(), |index: usize| {
            let script = [stems[index % 2], &ends[index / 2]].concat();
            Some(Run { topology: Cow::Owned(topology.clone()), script: script.into(), walk: None })
        });
        let budget = Budget { steps: 1_000_000, deadline: Instant::now() + FOLLOW_UP };
        let hunt = |seek, first| {
            lab.hunt(
                &Errand {
                    runs: first..2 * ends.len(),
                    budget,
                    tries: self.tries.min(8),
                    ..Errand::new(&source, others, seek)
                },
                None,
            )
        };

        for (index, property) in lab.spec.properties().iter().enumerate() {
            let seek = Seek::Violation(1 << index);
            if !self.finding.violates.iter().any(|name| name == property.name())
                && let Some(failure) =
                    hunt(seek, 0)?.failure.filter(|failure| failure.symptom == Symptom::Wrong)
            {
                let shows = |transcript: &Transcript| {
                    transcript.steps.iter().rposition(|step| breaks(step, property.name()))
                };
                if let Some((mut transcript, at, _)) =
                    transcribe_until(lab, &failure.scenario, self.tries, shows)?
                {
                    transcript.steps.truncate(at + 1);
                    for broken in lab.spec.properties().iter().map(|property| property.name().to_owned()) {
                        if transcript.steps.iter().any(|step| breaks(step, &broken))
                            && !self.finding.violates.contains(&broken)
                        {
                            self.finding.violates.push(broken);
                        }
                    }
                    self.finding.consequences.push(transcript.steps);
                }
            }
        }

        // Where the trace fails later than its cause, other inputs in that place may fail too.
        let siblings = Lazy(ends.iter().take_while(|end| end.len() < 2).count(), |index| {
            crate::sources::Source::run(&source, 2 * index + 1).map(Run::into_owned)
        });
        let mut next = if self.onset < inputs.len() && self.tries == 1 { 0 } else { siblings.0 };
        while let Some(failure) = lab
            .hunt(
                &Errand { runs: next..siblings.0, budget, ..Errand::new(&siblings, others, Seek::AnyFault) },
                None,
            )?
            .failure
        {
            next = failure.run + 1;
            let known = |steps: &[Step]| {
                [&self.finding.trace]
                    .into_iter()
                    .chain(&self.finding.symptoms)
                    .any(|other| outline(other) == outline(steps))
            };
            if failure.symptom == Symptom::Wrong
                && let Some(symptom) = describe(lab, &failure, 1)?.filter(|symptom| !known(&symptom.trace))
            {
                self.finding.symptoms.push(symptom.trace);
            }
        }
        Ok(())
    }
}

fn breaks(step: &Step, property: &str) -> bool {
    step.faults.iter().any(|fault| fault.violates == property)
}

/// The last step without its numbers.
fn outline(steps: &[Step]) -> Option<impl PartialEq + use<>> {
    let last = steps.last()?;
    let events = last
        .expected
        .iter()
        .chain(&last.observed)
        .map(|answer| answer.replies.iter().map(|reply| reply.event.clone()).collect::<Vec<_>>());
    Some((last.input, events.collect::<Vec<_>>()))
}

/// The scenario on a topology with a spare process of the lowest and of the highest priority.
fn with_bystanders(space: &Space, scenario: &Scenario) -> Scenario {
    let (topology, inputs) = (&scenario.topology, scenario.inputs.clone());
    let levels = topology.levels();
    let priorities = [
        topology.priorities(),
        &[levels[0], levels[levels.len() - 1] + u32::from(levels.len() == 1 && space.levels > 1)],
    ]
    .concat();
    let valid = inputs.iter().all(|&input| topology.is_valid(input));
    let wider = space.topology(priorities.len(), topology.resources(), |process| {
        *priorities.get(process).unwrap_or(&levels[0])
    });
    Scenario { topology: if valid { wider } else { topology.clone() }, inputs }
}

/// The last few processes and resources of the scenario, and an unused process of each priority.
fn around(topology: &arbcheck_oracles::Topology, scenario: &Scenario) -> Stage {
    let recent = |axis, most| {
        let inputs: Vec<Input> = scenario.inputs.iter().rev().copied().collect();
        used(&Scenario { topology: topology.clone(), inputs }, axis)
            .into_iter()
            .take(most)
            .collect::<Vec<_>>()
    };
    let (mut processes, resources) = (recent(Axis::Process, 3), recent(Axis::Resource, 1));
    let all = used(scenario, Axis::Process);
    let levels = topology.levels();
    for level in [levels[0], levels[levels.len() - 1]] {
        let spare = (0..).zip(topology.priorities()).find(|&(process, &priority)| {
            priority == level && !all.contains(&process) && !processes.contains(&process)
        });
        processes.extend(spare.map(|(process, _)| process));
    }
    let singles = |numbers: Vec<i32>| numbers.into_iter().map(|number| vec![number]).collect();
    Stage { topology: topology.clone(), processes: singles(processes), resources: singles(resources) }
}

/// How often the failure comes back in a fresh process.
fn replay(lab: &Lab, failure: &Failure) -> Result<Replays, Error> {
    let (steering, started) = (Steering::default(), Instant::now());
    let mut replays = Replays::default();
    loop {
        let outcome = lab.fly(&Errand::new(&failure.scenario, &steering, Seek::AnyFault))?;
        replays =
            Replays { failed: replays.failed + u32::from(outcome.failure.is_some()), of: replays.of + 1 };
        let (wanted, time) =
            if replays.failed == replays.of { (STEADY_REPLAYS, 100) } else { (RATE_REPLAYS, 2000) };
        if replays.of >= wanted || started.elapsed() > Duration::from_millis(time) {
            return Ok(replays);
        }
    }
}

/// Enough tries that a failing candidate passes them all about once in 100,000 times.
fn tries_for(Replays { failed, of }: Replays) -> usize {
    if failed == of {
        1
    } else {
        (12 * of).checked_div(failed).map_or(MOST_TRIES, |tries| MOST_TRIES.min(tries as usize))
    }
}

/// Transcribes the scenario until `shows` finds what it looks for. Also gives what was printed.
fn transcribe_until(
    lab: &Lab,
    scenario: &Scenario,
    tries: usize,
    shows: impl Fn(&Transcript) -> Option<usize>,
) -> Result<Option<(Transcript, usize, String)>, Error> {
    for _ in 0..tries {
        let (transcript, outcome) = lab.transcribe(scenario, Seek::Transcript { whole: true })?;
        if let Some(at) = shows(&transcript) {
            return Ok(Some((transcript, at, outcome.output)));
        }
    }
    Ok(None)
}

/// The finding for a failure as it stands. `None` for a time-out that more patience cured.
pub(crate) fn describe(lab: &Lab, failure: &Failure, tries: usize) -> Result<Option<Finding>, Error> {
    let Scenario { topology, inputs } = &failure.scenario;
    let mut attempts = 1..tries;
    let (mut transcript, outcome) = loop {
        let (transcript, outcome) = lab.transcribe(&failure.scenario, Seek::Transcript { whole: false })?;
        if transcript.first_fault().is_some() || attempts.next().is_none() {
            break (transcript, outcome);
        }
    };
    if transcript.first_fault().is_none() {
        if failure.symptom.is_timeout() && lab.grow_patience() {
            return Ok(None);
        }
        let detail = "it went wrong here once, and not in the replay that is shown".into();
        transcript.steps.truncate(inputs.len());
        transcript.add(
            Transcript::fault_of(&failure.symptom, failure.phase)
                .unwrap_or(Fault { violates: "conformance".into(), detail }),
        );
    }
    let length = transcript.first_fault().unwrap_or(0);
    transcript.steps.truncate(length);
    let rule =
        length.checked_sub(1).and_then(|last| transcript.rules[last]).map(|rule| &lab.spec.rules()[rule]);
    let mut finding = Finding {
        rule: rule.map(RuleRef::from),
        invalid_numbers: inputs.iter().any(|&input| !topology.is_valid(input)),
        output: if failure.symptom == Symptom::Wrong { String::new() } else { outcome.output },
        ..Finding::new(topology.clone(), transcript.steps)
    };
    if let Some(Fault { violates, detail }) = transcript.early {
        finding.violates.push(violates);
        finding.output = format!("{detail}\n{}", finding.output);
    }
    Ok(Some(finding))
}
