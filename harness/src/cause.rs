//! What a fault needs in order to show, and how to say so.

use crate::axis::{Axis, Excess, used};
use crate::space::Space;
use arbcheck_oracles::InputKind;
use arbcheck_oracles::spec::Spec;
use arbcheck_reports::{Scenario, counted};

/// Smaller numbers and sizes are too common for a run to do without.
const UNUSUAL: i32 = 7;
const MANY_NUMBERS: usize = 16;

/// What a run must do for a fault to show.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Cause {
    /// Send an invalid number of one of these kinds.
    Invalid(Axis, Vec<Excess>),
    /// Use a number this large.
    Number(Axis, i32),
    /// Use the topology's last number.
    Last(Axis),
    /// Be on a topology this large.
    Size(Axis, i32),
    /// Have a process with a priority this large.
    Priority(u32),
    /// Fire this rule so many times, and each of those `besides` as often as it says. If it is
    /// `spread`, use more than one resource too.
    Rule { rule: usize, times: u32, besides: Vec<(usize, u32)>, spread: bool },
    /// Overlap calls, or answer from inside a reply.
    Step(InputKind),
    /// Send so many inputs before a deferred arbiter has caught up.
    Backlog(usize),
    /// Have so many inputs.
    Length(usize),
    /// Nothing that a run could avoid.
    Unavoidable,
}

/// A large number or size that shrinking could not get rid of.
pub(crate) fn special_number(space: &Space, scenario: &Scenario, axis: Axis) -> Option<Cause> {
    let (numbers, topology) = (used(scenario, axis), &scenario.topology);
    let largest = numbers.iter().copied().max().unwrap_or(0);
    let priority = |process: i32| topology.priorities()[process as usize];
    let could_stand_in = |number: i32| {
        axis == Axis::Resource || !space.has_fixed_priorities() || priority(number) == priority(largest)
    };
    // A trace with many numbers fills something up, and only happens to leave gaps between them.
    if numbers.len() > MANY_NUMBERS {
        return None;
    }
    if largest >= UNUSUAL && (0..largest).any(|number| !numbers.contains(&number) && could_stand_in(number)) {
        return Some(Cause::Number(axis, largest));
    }
    let size = axis.count(topology);
    (size > UNUSUAL && size as usize > space.sizes.count(axis, largest as usize + 1))
        .then_some(Cause::Size(axis, size))
}

impl Cause {
    /// What a search leaves out in order to avoid the cause.
    pub fn avoided(&self, spec: &Spec) -> String {
        match self {
            Self::Invalid(axis, _) => format!("some invalid {} numbers", axis.words().0),
            Self::Number(axis, number) => format!("{} from number {number} up", axis.words().1),
            Self::Size(axis, size) => format!("topologies of {size} or more {}", axis.words().1),
            Self::Priority(priority) => format!("priorities from {priority} up"),
            Self::Last(axis) => format!("the last {} of each topology", axis.words().0),
            Self::Rule { rule, times, besides, spread } => {
                let firing = |&(rule, times): &(usize, u32)| {
                    format!("`{}` has applied {}", spec.rules()[rule].name, counted(times.into(), "time"))
                };
                let all: Vec<_> = [(*rule, *times)].iter().chain(besides).map(firing).collect();
                format!(
                    "runs {}in which {}",
                    if *spread { "on several resources " } else { "" },
                    all.join(" and ")
                )
            }
            Self::Step(InputKind::Fork) => "calls that overlap".into(),
            Self::Step(_) => "frees from inside a reply".into(),
            Self::Backlog(inputs) => format!("{inputs} or more inputs in flight"),
            Self::Length(inputs) => format!("runs of {inputs} or more inputs"),
            Self::Unavoidable => "every run".into(),
        }
    }

    /// The cause in one sentence. `at` is how many of the trace's `length` inputs bring it about.
    pub fn explain(&self, spec: &Spec, at: usize, length: usize) -> String {
        match *self {
            Self::Invalid(axis, _) => format!("It needs an invalid {} number.", axis.words().0),
            Self::Number(axis, number) => {
                format!("It needs {} {number}; with smaller numbers the same inputs pass.", axis.words().0)
            }
            Self::Last(axis) => {
                format!("It needs the last {}; on a larger topology the same inputs pass.", axis.words().0)
            }
            Self::Size(axis, size) => format!("It needs a topology of {size} {}.", axis.words().1),
            Self::Priority(priority) => format!(
                "It needs priority {priority}. An arbiter that is not meant to take that must decline the topology."
            ),
            Self::Rule { rule, times, .. } => {
                let name = &spec.rules()[rule].name;
                match times {
                    1 if at == length => format!("The implementation departs from the rule `{name}`."),
                    1 => format!(
                        "The implementation's state goes astray at input {at}, under the rule `{name}`."
                    ),
                    _ => format!("It shows once the rule `{name}` has applied {times} times, at input {at}."),
                }
            }
            Self::Step(InputKind::Fork) => "It needs calls that overlap.".into(),
            Self::Step(_) => "It needs a process that frees from inside a reply.".into(),
            Self::Backlog(inputs) => format!("It needs {inputs} inputs before the arbiter has caught up."),
            Self::Length(inputs) => format!("It needs a run of {inputs} inputs."),
            Self::Unavoidable => "It shows before any request or free.".into(),
        }
    }
}
