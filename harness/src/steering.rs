//! Keeps runs away from the faults that are already known, so that others can show.

use crate::axis::Excess;
use crate::cause::Cause;
use arbcheck_oracles::{Input, Topology};

/// The causes that runs avoid.
#[derive(Clone, Debug, Default)]
pub(crate) struct Steering(pub Vec<Cause>);

impl Steering {
    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn avoids_topology(&self, topology: &Topology) -> bool {
        self.0.iter().any(|cause| match *cause {
            Cause::Size(axis, size) => axis.count(topology) >= size,
            Cause::Priority(large) => topology.priorities().iter().any(|&priority| priority >= large),
            Cause::Unavoidable => true,
            _ => false,
        })
    }

    pub fn avoids_numbers(&self, input: Input, topology: &Topology) -> bool {
        input.kind.is_addressed()
            && self.0.iter().any(|cause| match *cause {
                Cause::Invalid(axis, ref kinds) => Excess::of(axis.of(input), axis.count(topology))
                    .is_some_and(|excess| kinds.contains(&excess)),
                Cause::Last(axis) => axis.of(input) == axis.count(topology) - 1,
                Cause::Number(axis, number) => (number..axis.count(topology)).contains(&axis.of(input)),
                _ => false,
            })
    }

    pub fn avoids_backlog(&self, inputs: usize) -> bool {
        self.0.iter().any(|cause| matches!(*cause, Cause::Backlog(backlog) if inputs >= backlog))
    }

    pub fn avoids_length(&self, inputs: usize) -> bool {
        self.0.iter().any(|cause| matches!(*cause, Cause::Length(length) if inputs >= length))
    }

    pub fn avoids_step(&self, input: Input) -> bool {
        self.0.contains(&Cause::Step(input.kind))
    }

    /// Adds the input and its rules to the course, unless that would bring about a cause.
    #[inline(always)]
    pub fn take(&self, input: Input, rules: &[usize], course: &mut Course) -> bool {
        self.is_empty() || self.count(input, rules, course)
    }

    fn count(&self, input: Input, rules: &[usize], course: &mut Course) -> bool {
        let resource = input.kind.is_call().then_some(input.resource).filter(|_| !rules.is_empty());
        let is_spread =
            course.is_spread || resource.zip(course.resource).is_some_and(|(now, first)| now != first);
        rules.iter().for_each(|&rule| course.fired[rule] += 1);
        let has_fired = |&(rule, times): &(usize, u32)| course.fired[rule] >= times;
        let allowed = !self.0.iter().any(|cause| match *cause {
            Cause::Rule { rule, times, ref besides, spread } => {
                has_fired(&(rule, times)) && besides.iter().all(has_fired) && (is_spread || !spread)
            }
            _ => false,
        });
        match allowed {
            true => (course.resource, course.is_spread) = (course.resource.or(resource), is_spread),
            false => rules.iter().for_each(|&rule| course.fired[rule] -= 1),
        }
        allowed
    }
}

/// What a run has done so far, where steering needs to know.
#[derive(Default)]
pub(crate) struct Course {
    /// How often each rule has fired.
    fired: Vec<u32>,
    /// The first resource that it used, and whether it has used another.
    resource: Option<i32>,
    is_spread: bool,
}

impl Course {
    pub fn restart(&mut self, rules: usize) {
        self.fired.clear();
        self.fired.resize(rules, 0);
        (self.resource, self.is_spread) = (None, false);
    }
}
