//! The shortest ways to make one rule fire so many times, which is how a counter is filled.

use crate::graph::{Budget, Graph};
use crate::spec::{Outcomes, Spec, State, Stimulus};
use crate::verify::symmetry::Classes;
use crate::{Input, Topology};
use std::hash::{Hash, Hasher};

const MOST_STATES: usize = 6_000;

/// A state on the way. Renamings are equal, and the first to be reached keeps its numbers.
struct Place {
    /// The state with the lowest numbers, and how often the rule has fired.
    key: (State, usize),
    state: State,
    distance: usize,
}

impl PartialEq for Place {
    fn eq(&self, other: &Self) -> bool {
        self.key == other.key
    }
}

impl Eq for Place {}

impl Hash for Place {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.key.hash(hasher);
    }
}

/// Ways of at most `longest` inputs on resource 0 that end as the rule fires for the given time,
/// shortest first. Where the spec has a choice, they follow its first alternative.
pub fn routes(
    spec: &Spec,
    topology: &Topology,
    rule: usize,
    times: usize,
    longest: usize,
) -> impl Iterator<Item = Vec<Input>> + use<> {
    let (classes, mut outcomes) = (Classes::new(topology, spec.symmetry(), &[]), Outcomes::default());
    let named = |state: &State| {
        let mut named = Vec::new();
        spec.processes(state, |process| named.extend((!named.contains(&process)).then_some(process)));
        named
    };
    let place = |state: &State, fired, distance| {
        let mut lowest = state.clone();
        spec.rename(&mut lowest, classes.renaming(&named(state)));
        Place { key: (lowest, fired), state: state.clone(), distance }
    };
    let start = place(&spec.initial(), 0, 0);
    let graph = Graph::unfold(start, Budget::states(MOST_STATES), |from, successors| {
        let Place { key: (_, fired), ref state, distance } = *from;
        if fired == times || distance + times - fired > longest {
            return;
        }
        for stimulus in Stimulus::inputs(classes.representatives(&named(state)).into_iter(), spec.has_ticks())
        {
            outcomes.clear();
            spec.respond(state, stimulus, topology, &mut outcomes);
            let fired = fired + usize::from(spec.rule(state, stimulus, topology) == Some(rule));
            successors.extend(
                outcomes.first().map(|next| (stimulus.input(0), place(&next.state, fired, distance + 1))),
            );
        }
    });
    (0..graph.edges().len()).filter_map(move |at| {
        let edge = &graph.edges()[at];
        let way = || graph.labels([graph.path_to(edge.source()), vec![at]].concat());
        (graph.state(edge.target()).key.1 == times).then(way)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn three_waits_take_four_requests_or_a_withdrawal_between() {
        let spec = Spec::builtin("fifo", &[]).unwrap();
        let wait = spec.rules().iter().position(|rule| rule.name == "wait").unwrap();
        let lengths = |processes, longest| {
            let topology = Topology::new(vec![1; processes], 1).unwrap();
            routes(&spec, &topology, wait, 3, longest).map(|route| route.len()).next()
        };
        assert_eq!(
            [lengths(4, 9), lengths(3, 9), lengths(2, 9), lengths(2, 5)],
            [Some(4), Some(5), Some(6), None]
        );
    }
}
