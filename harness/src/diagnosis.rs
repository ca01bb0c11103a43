//! Turns a failing run into a finding: its minimal trace, its cause, and what else it leads to.

use crate::Error;
use crate::cause::Cause;
use crate::inquest::find_cause;
use crate::judge::{Budget, Seek, Symptom, Transcript};
use crate::kinship::{self, Mark, Outline};
use crate::lab::{Errand, Failure, Lab};
use crate::minimise::Minimiser;
use crate::neighbourhood::continuations;
use crate::sources::{Lazy, Run, Source};
use crate::space::Space;
use crate::steering::Steering;
use arbcheck_oracles::violates::CONFORMANCE;
use arbcheck_reports::{Fault, Finding, Minimality, Replays, RuleRef, Scenario, Step};
use std::time::{Duration, Instant};

/// Fresh replays that a steady failure must survive, and that measure the rate of another.
const STEADY_REPLAYS: u32 = 8;
const RATE_REPLAYS: u32 = 100;
/// Bounds how often a candidate is played for an intermittent fault.
const MOST_TRIES: usize = 400;
/// The search for consequences tries this many continuations, within these limits for each property.
const CONTINUATIONS: usize = 1_500;
const FOLLOW_UP_STEPS: u64 = 400_000;
const FOLLOW_UP: Duration = Duration::from_secs(2);
/// Past this, a second trace with another last input costs more than it tells.
const LONGEST_WITH_SYMPTOMS: usize = 1_000;
/// To avoid runs shorter than this would leave little to test, so a short trace gets so many other causes first.
const LONG_RUN: usize = 16;
const MOST_CAUSES: usize = 4;

pub(crate) struct Diagnosis {
    pub finding: Finding,
    pub causes: Vec<Cause>,
    marks: Vec<Mark>,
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
        Self::explain(lab, space, steering, failure, (minimality, replays), tries)
    }

    /// As `new`, for a trace that must stay as it is.
    pub fn as_given(lab: &Lab, space: &Space, failure: Failure) -> Result<Option<Self>, Error> {
        let replays = replay(lab, &failure)?;
        Self::explain(
            lab,
            space,
            &Steering::default(),
            failure,
            (Minimality::AsGiven, replays),
            tries_for(replays),
        )
    }

    fn explain(
        lab: &Lab,
        space: &Space,
        steering: &Steering,
        failure: Failure,
        (minimality, replays): (Minimality, Replays),
        tries: usize,
    ) -> Result<Option<Self>, Error> {
        let Some(mut finding) = describe(lab, &failure, tries)? else { return Ok(None) };
        let (cause, onset) = find_cause(lab, space, steering, &failure)?;
        finding.cause = cause.explain(&lab.spec, onset, failure.scenario.inputs.len());
        let is_property =
            |name: &String| lab.spec.properties().iter().any(|property| property.name() == name);
        if finding.violates.iter().all(is_property) {
            finding.cause =
                "The spec allows every reply here, so the property asks for more than the spec does.".into();
        }
        (finding.minimality, finding.replays) = (minimality, replays);
        let mut marks = kinship::marks(&lab.spec, &failure.scenario, &finding.trace, &cause, onset);
        marks.extend(Mark::of_output(&finding.output));
        let mut diagnosis = Self { finding, causes: vec![cause], marks, onset, failure, tries };
        if minimality == Minimality::BudgetEnded && diagnosis.marks == [Mark::Accumulation] {
            diagnosis.blame_length();
        }
        Ok(Some(diagnosis))
    }

    /// Whether it is a wrong answer, after which a run can go on.
    pub fn is_survived(&self) -> bool {
        self.failure.symptom == Symptom::Wrong
    }

    pub fn is_steady(&self) -> bool {
        self.tries == 1
    }

    pub fn is_kin_of(&self, other: &Self) -> bool {
        // Very different amounts are different things that fill up.
        let [own, theirs] = [self, other].map(|diagnosis| diagnosis.finding.trace.len());
        let alike = |mark: &Mark| *mark != Mark::Accumulation || 2 * own.min(theirs) > own.max(theirs);
        self.marks.iter().any(|mark| other.marks.contains(mark) && alike(mark))
    }

    /// Joins two findings of one fault. The longer trace becomes a symptom.
    pub fn absorb(&mut self, mut other: Self) {
        if other.finding.trace.len() < self.finding.trace.len() {
            std::mem::swap(self, &mut other);
        }
        self.marks.extend(other.marks);
        self.causes.extend(other.causes);
        let Finding { violates, symptoms, trace, .. } = other.finding;
        let new: Vec<_> = violates.into_iter().filter(|name| !self.finding.violates.contains(name)).collect();
        self.finding.violates.extend(new);
        self.finding.symptoms.extend([trace].into_iter().chain(symptoms));
        let is_long = self.failure.scenario.inputs.len() >= LONG_RUN;
        if self.marks.contains(&Mark::Accumulation) && (is_long || self.causes.len() > MOST_CAUSES) {
            self.blame_length();
        }
    }

    /// When no one rule accounts for what fills up, only short runs avoid it.
    fn blame_length(&mut self) {
        self.causes.push(Cause::Length(self.failure.scenario.inputs.len()));
    }

    /// Each continuation up to a length: after the whole trace, and then after the onset of its cause.
    pub fn surroundings(&self, lab: &Lab, space: &Space, length: usize) -> impl Source + use<> {
        let most = if lab.resets() { CONTINUATIONS } else { 50 };
        let (topology, ends) = continuations(&lab.spec, space, &self.failure.scenario, length, most);
        let inputs = self.failure.scenario.inputs.clone();
        let cuts = [inputs.len(), self.onset.min(inputs.len().saturating_sub(1))];
        // Those of a long trace cost as much as a whole check.
        let runs = (2 * ends.len()).min(FOLLOW_UP_STEPS as usize / (inputs.len() + 1) + 2);
        Lazy(runs, move |index: usize| {
            let inputs = [&inputs[..cuts[index % 2]], &ends[index / 2]].concat();
            Some(Run::from(Scenario { topology: topology.clone(), inputs }))
        })
    }

    /// Looks for guarantees that the fault goes on to break, and for its other symptoms.
    /// `others` are the causes of the other findings.
    pub fn follow_up(&mut self, lab: &Lab, space: &Space, others: &Steering) -> Result<(), Error> {
        if self.failure.symptom != Symptom::Wrong || self.finding.replays.failed == 0 {
            return Ok(());
        }
        let inputs = &self.failure.scenario.inputs;
        // Outside the spec nothing steers, so a long continuation could run into another finding.
        let source = self.surroundings(lab, space, if others.is_empty() { 3 } else { 1 });
        let budget = || Budget { steps: FOLLOW_UP_STEPS, deadline: Instant::now() + FOLLOW_UP };
        let hunt = |seek, first| {
            lab.hunt(
                &Errand {
                    runs: first..source.runs(),
                    budget: budget(),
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
                    transcript.steps.iter().rposition(|step| step.breaks(property.name()))
                };
                if let Some((mut transcript, at, _)) =
                    transcribe_until(lab, &failure.scenario, self.tries, shows)?
                {
                    transcript.steps.truncate(at + 1);
                    for broken in lab.spec.properties().iter().map(|property| property.name().to_owned()) {
                        if transcript.steps.iter().any(|step| step.breaks(&broken))
                            && !self.finding.violates.contains(&broken)
                        {
                            self.finding.violates.push(broken);
                        }
                    }
                    if transcript.steps.len() == self.finding.trace.len()
                        && failure.scenario.inputs == *inputs
                    {
                        self.finding.trace = transcript.steps;
                    } else {
                        self.finding.consequences.push(transcript.steps);
                    }
                }
            }
        }

        // Where the trace fails later than its cause, other inputs in that place may fail too.
        let near = self.surroundings(lab, space, 1);
        let siblings = Lazy(near.runs() / 2, |index| near.run(2 * index + 1).map(Run::into_owned));
        let has_siblings =
            (self.onset + 1..=LONGEST_WITH_SYMPTOMS).contains(&inputs.len()) && self.tries == 1;
        let mut next = if has_siblings { 0 } else { siblings.0 };
        while let Some(failure) = lab
            .hunt(
                &Errand {
                    runs: next..siblings.0,
                    budget: budget(),
                    ..Errand::new(&siblings, others, Seek::AnyFault)
                },
                None,
            )?
            .failure
        {
            next = failure.run + 1;
            let known = |steps: &[Step]| {
                [&self.finding.trace]
                    .into_iter()
                    .chain(&self.finding.symptoms)
                    .any(|other| other.last().map(Outline::of) == steps.last().map(Outline::of))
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
    // A transcript is slow, so a long trace gets few attempts.
    let mut attempts = 1..tries.min(FOLLOW_UP_STEPS as usize / (inputs.len() + 1));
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
                .unwrap_or(Fault { violates: CONFORMANCE.into(), detail }),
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
