//! Tells when findings with different causes are one fault, met by way of different rules.

use crate::axis::{Axis, used};
use crate::cause::Cause;
use crate::rehearsal::Rehearsal;
use arbcheck_oracles::InputKind;
use arbcheck_oracles::spec::Spec;
use arbcheck_reports::{Answer, Scenario, Step};

/// A rule that must fire this often is filling something up.
pub(crate) const MANY_TIMES: u32 = 3;
/// So is a trace this long, whatever else it needs.
const MANY_STEPS: usize = 64;

/// A step without its numbers.
#[derive(Clone, PartialEq)]
pub(crate) struct Outline(InputKind, Vec<Vec<String>>, Option<Vec<String>>);

impl Outline {
    pub fn of(step: &Step) -> Self {
        let words = |answer: &Answer| {
            answer.replies.iter().map(|reply| reply.event.clone()).chain(answer.returns.clone()).collect()
        };
        Self(step.input, step.expected.iter().map(words).collect(), step.observed.as_ref().map(words))
    }
}

/// Findings that share a mark are one fault.
#[derive(Clone, PartialEq)]
pub(crate) enum Mark {
    /// The same wrong answer to the same kind of input.
    Answer(Outline),
    /// The same kind of input in the same control state, whoever sends it, ends in no answer at all.
    Silence(usize, InputKind, Vec<String>),
    /// Something fills up, whichever rules fill it.
    Accumulation,
    /// An input that the spec ignores, of this kind and from the holder or not, changes the state.
    Heeded(InputKind, bool),
    /// An input on one resource has an effect on another.
    Crosstalk,
    /// A sanitizer reports the same error at the same place.
    Sanitized(String),
}

impl Mark {
    /// The summary of a sanitizer's report, unless it only names a function such as `memcpy`.
    pub fn of_output(output: &str) -> Option<Self> {
        let is_own = |line: &&str| !line.contains(" in __");
        output
            .lines()
            .rfind(|line| line.starts_with("SUMMARY: "))
            .filter(is_own)
            .map(|line| Self::Sanitized(line.into()))
    }
}

/// The marks of a minimal trace, whose first `onset` inputs bring the cause about.
pub(crate) fn marks(
    spec: &Spec,
    scenario: &Scenario,
    trace: &[Step],
    cause: &Cause,
    onset: usize,
) -> Vec<Mark> {
    if trace.len() >= MANY_STEPS
        && matches!(cause, Cause::Invalid(..) | Cause::Number(..) | Cause::Backlog(_))
    {
        return vec![Mark::Accumulation];
    }
    let (Cause::Rule { rule, times, .. }, Some(last)) = (cause, trace.last()) else { return Vec::new() };
    if *times >= MANY_TIMES {
        return vec![Mark::Accumulation];
    }
    let mut marks = vec![match last.observed {
        Some(_) => Mark::Answer(Outline::of(last)),
        None => {
            let how = last.faults.iter().map(|fault| fault.violates.clone()).collect();
            Mark::Silence(spec.rules()[*rule].state, scenario.inputs[onset - 1].kind, how)
        }
    }];
    marks.extend((used(scenario, Axis::Resource).len() > 1).then_some(Mark::Crosstalk));
    let firings = Rehearsal::firings(spec, scenario);
    let ignored =
        firings.iter().find(|firing| firing.at + 1 == onset && onset < trace.len() && !firing.moved);
    marks.extend(ignored.map(|firing| Mark::Heeded(scenario.inputs[firing.at].kind, firing.by_holder)));
    marks
}
