//! Processes and resources, where the same is done for both.

use arbcheck_oracles::{Input, Topology};
use arbcheck_reports::Scenario;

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

/// The valid numbers that the inputs name, in the order of their first use.
pub(crate) fn used(scenario: &Scenario, axis: Axis) -> Vec<i32> {
    let mut seen = vec![false; axis.count(&scenario.topology) as usize];
    let numbers =
        scenario.inputs.iter().filter(|input| input.kind.is_addressed()).map(|&input| axis.of(input));
    numbers
        .filter(|&number| seen.get_mut(number as usize).is_some_and(|seen| !std::mem::replace(seen, true)))
        .collect()
}
