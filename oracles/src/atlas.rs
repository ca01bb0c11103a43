//! The states of one resource under a few processes, and the ways round them.

use crate::graph::{Budget, Edge, Graph, Lasso};
use crate::spec::{Outcomes, Spec, State, Stimulus};
use crate::{Input, Process, Topology};
use std::collections::BTreeSet;

const MOST_STATES: usize = 2_000;

/// An input on resource 0, and the rule that it fires.
type Label = (Input, Option<usize>);

/// Where the spec has a choice, it follows the first alternative.
pub struct Atlas(Graph<State, Label>);

impl Atlas {
    /// The `idle` inputs, such as those with invalid numbers, are taken to change no state.
    pub fn new(spec: &Spec, topology: &Topology, processes: &[Process], idle: &[Input]) -> Self {
        let mut outcomes = Outcomes::default();
        Self(Graph::unfold(spec.initial(), Budget::states(MOST_STATES), |state, successors| {
            for stimulus in Stimulus::inputs(processes.iter().copied(), spec.has_ticks()) {
                outcomes.clear();
                spec.respond(state, stimulus, topology, &mut outcomes);
                let label = (stimulus.input(0), spec.rule(state, stimulus, topology));
                successors.extend(outcomes.first().map(|outcome| (label, outcome.state.clone())));
            }
            successors.extend(idle.iter().map(|&input| ((input, None), state.clone())));
        }))
    }

    /// The shortest way to each state, nearest first.
    pub fn ways(&self) -> impl Iterator<Item = Vec<Input>> {
        (0..self.0.len()).map(|state| self.inputs(self.0.path_to(state)))
    }

    /// For each rule that can fire again and again: the way to where it first can, and the shortest
    /// cycle from there that starts with it.
    pub fn cycles(&self) -> Vec<Lasso<Input>> {
        let (mut rules, mut cycles) = (BTreeSet::new(), Vec::new());
        for (number, edge) in self.0.edges().iter().enumerate() {
            if edge.label.1.is_some_and(|rule| rules.insert(rule))
                && let Some(back) = self.way(edge.target(), |state| state == edge.source())
            {
                let (prefix, cycle) = (self.0.path_to(edge.source()), [vec![number], back].concat());
                cycles.push(Lasso { prefix: self.inputs(prefix), cycle: self.inputs(cycle) });
            }
        }
        cycles
    }

    /// From the initial state along every transition, or the nearest ones for about so many inputs,
    /// and then back if there is a way.
    pub fn tour(&self, longest: usize) -> Vec<Input> {
        let (mut taken, mut tour, mut state) = (vec![false; self.0.edges().len()], Vec::new(), 0);
        while tour.len() < longest {
            let untaken = |state| self.0.leaving(state).filter(|&(number, _)| !taken[number]);
            let Some(way) = self.way(state, |state| untaken(state).next().is_some()) else { break };
            state = way.last().map_or(state, |&edge| self.0.edges()[edge].target());
            // Those that stay go first, which saves coming back for them.
            let moves = |(_, edge): &(usize, &Edge<Label>)| edge.target() != state;
            let Some((number, edge)) = untaken(state).min_by_key(moves) else { break };
            (taken[number], state) = (true, edge.target());
            tour.extend(way.into_iter().chain([number]));
        }
        tour.extend(self.way(state, |state| state == 0).into_iter().flatten());
        self.inputs(tour)
    }

    /// The edges of a shortest way to a state that passes the test.
    fn way(&self, start: usize, is_goal: impl Fn(usize) -> bool) -> Option<Vec<usize>> {
        if is_goal(start) {
            Some(Vec::new())
        } else {
            self.0.route(start, |_| true, |edge| is_goal(edge.target()))
        }
    }

    fn inputs(&self, edges: Vec<usize>) -> Vec<Input> {
        self.0.labels(edges).into_iter().map(|(input, _)| input).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::machine::Machine;

    /// The state after each input, with the rule that it fires.
    fn play(spec: &Spec, topology: &Topology, inputs: &[Input]) -> Vec<(Option<usize>, State)> {
        let mut state = spec.initial();
        let step = |&input: &Input| {
            let (stimulus, mut outcomes) = (Stimulus::of(input), Outcomes::default());
            spec.respond(&state, stimulus, topology, &mut outcomes);
            let rule = spec.rule(&state, stimulus, topology);
            state = outcomes[0].state.clone();
            (rule, state.clone())
        };
        inputs.iter().map(step).collect()
    }

    #[test]
    fn a_tour_and_the_cycles_have_every_cell_of_index() {
        let (spec, topology) =
            (Spec::builtin("index", &[]).unwrap(), Topology::new(vec![1, 1, 2], 1).unwrap());
        let atlas = Atlas::new(&spec, &topology, &[0, 1, 2], &[]);
        let machine = Machine::explore(&spec, &topology, &[0, 1, 2], 100).unwrap();
        let (inputs, start) = (atlas.tour(1_000), (None, spec.initial()));
        let steps = play(&spec, &topology, &inputs);
        let before = [&start].into_iter().chain(&steps).map(|(_, state)| state);
        assert_eq!(before.zip(&inputs).collect::<BTreeSet<_>>().len(), machine.states() * 6);
        assert_eq!(steps.last().unwrap().1, spec.initial());

        let mut rules = BTreeSet::new();
        for Lasso { prefix, cycle } in atlas.cycles() {
            let steps = play(&spec, &topology, &[&prefix[..], &cycle, &cycle].concat());
            assert_eq!(steps[prefix.len()], steps[prefix.len() + cycle.len()]);
            rules.insert(steps[prefix.len()].0);
        }
        assert_eq!(rules, steps.iter().map(|(rule, _)| *rule).collect());
    }
}
