//! A system whose states are listed one by one.

use super::party::Note;
use super::space::{Fact, Sign, Space};
use super::system::{System, Turn};
use super::world::World;
use crate::graph::{Budget, Debts, Edge, Graph, Lasso, Numbering, Spent};
use std::collections::{BTreeMap, BTreeSet};
use std::ops::ControlFlow;

/// The debt of a step that does not show what must come often.
const UNSHOWN: Debts = 1 << (Debts::BITS - 1);

pub(super) struct Listed<'a> {
    processes: &'a [usize],
    /// Few turns differ, so an edge has the number of its own.
    graph: Graph<World, u32>,
    turns: Numbering<Turn>,
    /// For each state, the actors that can move.
    enabled: Vec<Debts>,
    /// The states of each terminal component, nearest first.
    traps: Vec<Vec<usize>>,
    budget: Budget,
    is_overdue: bool,
}

impl<'a> Listed<'a> {
    pub fn explore(system: &System<'a>, budget: Budget) -> Self {
        let mut turns = Numbering::default();
        let graph = Graph::explore(World::initial(system), budget, |world, successors| {
            if world.parties.iter().any(|party| party.overflows()) {
                return ControlFlow::Break(());
            }
            let steps = world.steps(system);
            successors.extend(steps.map(|(turn, next)| (turns.insert_full(turn).0 as u32, next)));
            ControlFlow::Continue(())
        });
        let mut enabled = vec![0; graph.len()];
        graph
            .edges()
            .iter()
            .for_each(|edge| enabled[edge.source()] |= turns[edge.label as usize].actor.bit());
        let traps = terminal_components(&graph);
        Self { processes: system.processes, graph, turns, enabled, traps, budget, is_overdue: false }
    }

    fn turn(&self, edge: usize) -> Turn {
        self.turns[self.graph.edges()[edge].label as usize].clone()
    }

    fn facts(&self, state: usize) -> impl Iterator<Item = Fact<'_>> {
        self.processes
            .iter()
            .map(move |&process| Fact::Is(process, &self.graph.state(state).parties[process]))
    }

    fn is_shown(&self, states: &[usize], sign: Sign) -> bool {
        states.iter().any(|&state| {
            let turns = self.graph.leaving(state).map(|(_, edge)| &self.turns[edge.label as usize]);
            self.facts(state).chain(turns.flat_map(Turn::facts)).any(sign)
        })
    }

    /// Whether the step of an edge shows a sign.
    fn in_step(&self, sign: Sign) -> impl Fn(&Edge<u32>) -> bool + use<> {
        let shown: Vec<_> = self.turns.iter().map(|turn| turn.facts().any(sign)).collect();
        move |edge| shown[edge.label as usize]
    }

    /// Whether an edge shows a sign, in its step or in the state that it leaves.
    fn on_edge(&self, sign: Sign) -> impl Fn(&Edge<u32>) -> bool + use<> {
        let in_step = self.in_step(sign);
        let shown: Vec<_> = (0..self.graph.expanded()).map(|state| self.facts(state).any(sign)).collect();
        move |edge| in_step(edge) || shown[edge.source()]
    }
}

impl Space for Listed<'_> {
    type Region = Vec<usize>;

    fn states(&self) -> usize {
        self.graph.len()
    }

    fn finished(&self) -> Result<(), Option<Spent>> {
        self.graph.finished().map_err(Some)?;
        if self.graph.goal().is_some() {
            return Err(None);
        }
        let spent = Spent { states: self.states(), depth: None, overdue: true };
        if self.is_overdue { Err(Some(spent)) } else { Ok(()) }
    }

    fn attempt<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> Option<T> {
        self.is_overdue = self.budget.is_overdue();
        (!self.is_overdue).then(|| work(self))
    }

    fn notes(&self) -> BTreeSet<(usize, Note)> {
        self.turns.iter().flat_map(|turn| &turn.notes).copied().collect()
    }

    fn first(&mut self, sign: Sign) -> Option<Vec<Turn>> {
        let (graph, in_step) = (&self.graph, self.in_step(sign));
        let path = (0..graph.len()).find_map(|state| match self.facts(state).any(sign) {
            true => Some(graph.path_to(state)),
            false => {
                let (last, _) = graph.leaving(state).find(|(_, edge)| in_step(edge))?;
                Some([graph.path_to(state), vec![last]].concat())
            }
        })?;
        Some(path.into_iter().map(|edge| self.turn(edge)).collect())
    }

    fn cycle(&mut self, within: Option<&Vec<usize>>, never: Sign, often: Sign) -> Option<Lasso<Turn>> {
        let (never, often) = (self.on_edge(never), self.on_edge(often));
        let run = self.graph.fair_cycle(|edge| {
            let is_inside = within.is_none_or(|states| states.binary_search(&edge.source()).is_ok());
            let unfairness = self.enabled[edge.source()] & !self.turns[edge.label as usize].actor.bit();
            (is_inside && !never(edge)).then(|| unfairness | if often(edge) { 0 } else { UNSHOWN })
        })?;
        Some(run.map(|edge| self.turn(edge)))
    }

    fn trap(&mut self, never: Sign, often: Sign) -> Option<Vec<usize>> {
        self.traps.iter().find(|trap| !self.is_shown(trap, never) && self.is_shown(trap, often)).cloned()
    }

    fn shows(&mut self, trap: Option<&Vec<usize>>, sign: Sign) -> bool {
        match trap {
            Some(states) => self.is_shown(states, sign),
            None => self.first(sign).is_some(),
        }
    }

    fn enter(&mut self, region: &Vec<usize>) -> Option<Vec<Turn>> {
        Some(self.graph.path_to(region[0]).into_iter().map(|edge| self.turn(edge)).collect())
    }
}

/// A state that was not expanded may have a way out.
fn terminal_components(graph: &Graph<World, u32>) -> Vec<Vec<usize>> {
    let components = graph.components(|_| true);
    let exits = graph.edges().iter().filter(|edge| components[edge.source()] != components[edge.target()]);
    let mut open = vec![false; graph.len()];
    for state in exits.map(Edge::source).chain(graph.expanded()..graph.len()) {
        open[components[state] as usize] = true;
    }
    let mut terminal = BTreeMap::<_, Vec<_>>::new();
    for state in (0..graph.len()).filter(|&state| !open[components[state] as usize]) {
        terminal.entry(components[state]).or_default().push(state);
    }
    let mut terminal: Vec<_> = terminal.into_values().collect();
    terminal.sort_unstable();
    terminal
}
