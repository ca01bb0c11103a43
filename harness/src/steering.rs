//! Keeps runs away from the faults that are already known, so that others can show.

use arbcheck_oracles::{Input, InputKind, Topology};

/// One of the two numbers in an input.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Axis {
    Process,
    Resource,
}

impl Axis {
    pub const BOTH: [Self; 2] = [Self::Process, Self::Resource];

    pub fn of(self, input: Input) -> i32 {
        match self {
            Self::Process => input.process,
            Self::Resource => input.resource,
        }
    }

    pub fn set(self, input: Input, number: i32) -> Input {
        match self {
            Self::Process => Input { process: number, ..input },
            Self::Resource => Input { resource: number, ..input },
        }
    }

    pub fn count(self, topology: &Topology) -> i32 {
        match self {
            Self::Process => topology.processes() as i32,
            Self::Resource => topology.resources() as i32,
        }
    }

    pub fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::Process => ("process", "processes"),
            Self::Resource => ("resource", "resources"),
        }
    }

    /// Invalid numbers that range checks get wrong: just past the end, negative, huge, and
    /// equal to `valid` once narrowed.
    pub fn invalid_numbers(self, topology: &Topology, valid: i32) -> impl Iterator<Item = i32> + use<> {
        let count = self.count(topology);
        let numbers = [count, -1, count + 1, 2 * count, 8 * count, 255, 256 + valid, 65_536 + valid];
        let numbers = numbers.into_iter().chain([valid - 256, i32::MAX, i32::MIN + valid]);
        numbers.filter(move |number| !(0..count).contains(number))
    }
}

/// How far out of range a number is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Excess {
    Negative,
    /// Under twice the count.
    Slight,
    /// Under eight times the count.
    Moderate,
    Far,
}

impl Excess {
    pub fn of(number: i32, count: i32) -> Option<Self> {
        match number {
            ..0 => Some(Self::Negative),
            _ if number < count => None,
            _ if number < 2 * count => Some(Self::Slight),
            _ if number < 8 * count => Some(Self::Moderate),
            _ => Some(Self::Far),
        }
    }
}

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
