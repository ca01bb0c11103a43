//! A run written down step by step, in notes that outlive a crash of the worker.

use super::{Brief, Judge, Symptom};
use arbcheck_adapters::Phase;
use arbcheck_oracles::referee::{Expected, Fault};
use arbcheck_oracles::spec::Returns;
use arbcheck_oracles::violates::{CONFORMANCE, DIVERGENCE, MALFORMED_EVENT, PANIC};
use arbcheck_oracles::{Input, Probe, Reply, Status};
use arbcheck_reports::{self as reports, Answer, Names, Overlap, Step};
use serde::{Deserialize, Serialize};

/// More replies than this to one input are not all listed.
const MOST_REPLIES: usize = 2048;

#[derive(Serialize, Deserialize)]
pub(crate) enum Note {
    Sending {
        step: Step,
        rule: Option<usize>,
    },
    Expecting(Vec<Answer>),
    Answered(Answer),
    /// The answers to the calls between the last fork and its join.
    Overlapped(Vec<(Overlap, Answer)>),
    Fault(reports::Fault),
    Draining,
    /// The faults that follow are obligations that the drain left open.
    Drained,
}

/// The steps of one run, with the rule that each fired.
#[derive(Default)]
pub(crate) struct Transcript {
    pub steps: Vec<Step>,
    pub rules: Vec<Option<usize>>,
    /// What went wrong before the first input.
    pub early: Option<reports::Fault>,
}

impl Transcript {
    pub fn new(notes: impl IntoIterator<Item = Note>, death: Option<(&Symptom, Phase)>) -> Self {
        let mut transcript = Self::default();
        let (mut draining, mut drained) = (false, false);
        for note in notes {
            match (note, transcript.steps.last_mut()) {
                (Note::Sending { step, rule }, _) => {
                    transcript.steps.push(Step { drain: draining, ..step });
                    transcript.rules.push(rule);
                }
                (Note::Overlapped(calls), _) => {
                    for (step, (overlap, answer)) in
                        transcript.steps.iter_mut().rev().skip(1).zip(calls.into_iter().rev())
                    {
                        (step.overlap, step.observed) = (Some(overlap), Some(answer));
                    }
                }
                (Note::Draining, _) => draining = true,
                (Note::Drained, _) => drained = true,
                (Note::Expecting(answers), Some(step)) => step.expected = answers,
                (Note::Answered(answer), Some(step)) => step.observed = Some(answer),
                (Note::Fault(mut fault), Some(step)) => {
                    if drained {
                        fault.detail += ": still open when every holder has freed and nothing more happens";
                    }
                    step.faults.push(fault);
                }
                (_, None) => {}
            }
        }
        if let Some(fault) = death.and_then(|(symptom, phase)| Self::fault_of(symptom, phase)) {
            transcript.add(fault);
        }
        transcript
    }

    /// Adds a fault to the last step.
    pub fn add(&mut self, fault: reports::Fault) {
        match self.steps.last_mut() {
            Some(step) => step.faults.push(fault),
            None => self.early = Some(fault),
        }
    }

    /// The number of steps up to and including the first thing wrong.
    pub fn first_fault(&self) -> Option<usize> {
        let at = self.steps.iter().position(|step| !step.faults.is_empty());
        at.map(|at| at + 1).or(self.early.as_ref().map(|_| 0))
    }

    /// The fault for a symptom that the judge could not write down itself.
    pub fn fault_of(symptom: &Symptom, phase: Phase) -> Option<reports::Fault> {
        let (violates, what) = match symptom {
            Symptom::Wrong => return None,
            Symptom::Divergence => {
                (DIVERGENCE, "it always has more work, and never becomes quiescent".into())
            }
            Symptom::Panic(message) => (PANIC, format!("it panicked: {message}")),
            Symptom::Fatal(ending) => (ending.violates()?, ending.to_string()),
        };
        let when = match phase {
            Phase::Creating => "while the arbiter was being created, ",
            Phase::Destroying => "when the arbiter was then destroyed, ",
            _ => "",
        };
        Some(reports::Fault { violates: violates.into(), detail: format!("{when}{what}") })
    }
}

pub(crate) fn answers(expected: &[Expected]) -> Vec<Answer> {
    let answer = |Expected { returns, replies }: &Expected| Answer {
        replies: replies.iter().map(|&reply| reply.into()).collect(),
        returns: match *returns {
            Returns::Ok | Returns::OkOrRefused => None,
            Returns::Code(code) => describe(Status(code)),
            Returns::AnyError => Some("any error".into()),
        },
    };
    expected.iter().map(answer).collect()
}

pub(super) fn answer(status: Status, replies: &[Reply]) -> Answer {
    Answer {
        replies: replies.iter().take(MOST_REPLIES).map(|&reply| reply.into()).collect(),
        returns: describe(status),
    }
}

fn describe(status: Status) -> Option<String> {
    match status {
        Status::OK => None,
        Status::REFUSED => Some("refused".into()),
        Status(code) => Some(format!("error {code}")),
    }
}

impl Judge<'_> {
    #[inline(always)]
    pub(super) fn note(&self, note: impl FnOnce() -> Note) {
        if self.brief.seek.is_transcript() {
            self.journal.post(&note());
        }
    }

    #[inline(always)]
    pub(super) fn note_sending(&self, input: Input, expected: &[Expected], rule: Option<usize>) {
        self.note(|| Note::Sending { step: Step { expected: answers(expected), ..Step::new(input) }, rule });
    }

    #[inline(always)]
    pub(super) fn note_answer(&self, input: Input, status: Status) {
        if !self.brief.seek.is_transcript() {
            return;
        }
        let replies = self.replies.as_slice();
        self.note(|| Note::Answered(answer(status, replies)));
        // A reply to the invalid number that was just sent is wrong, but not malformed.
        let echoes = |process, resource| (process, resource) == (input.process, input.resource);
        if let Some(reply) = replies.iter().find(|reply| {
            reply.kind.word().is_none()
                || !self.referee.is_well_formed(reply) && !echoes(reply.process, reply.resource)
        }) {
            let detail = match reply.kind.word() {
                None => format!("{} is no kind of reply", reply.kind.0),
                Some(word) => format!(
                    "`{word} {} {}` names a number outside the topology",
                    reply.process, reply.resource
                ),
            };
            self.note_fault(MALFORMED_EVENT, detail);
        }
    }

    pub(super) fn note_fault(&self, violates: &str, detail: String) {
        self.note(|| Note::Fault(reports::Fault { violates: violates.into(), detail }));
    }

    pub(super) fn note_probe(&self, probe: Probe, resource: usize, expected: i32, observed: i32) {
        let probe = if probe == Probe::Owner { "owner" } else { "waiting" };
        let name = |process| if process == -1 { "nobody".into() } else { format!("process {process}") };
        let detail = format!(
            "the {probe} probe of resource {resource} names {}, not {}",
            name(observed),
            name(expected)
        );
        self.note_fault(CONFORMANCE, detail);
    }

    pub(super) fn note_faults(&self, faults: &[Fault]) {
        let Brief { spec, traits, seek, .. } = self.brief;
        for fault in faults.iter().filter(|_| seek.is_transcript()) {
            let names =
                Names { processes: traits.process_names.clone(), resources: traits.resource_names.clone() };
            self.note(|| Note::Fault(names.fault(spec, fault)));
        }
    }
}
