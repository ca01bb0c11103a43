//! The one state explorer: a breadth-first search that keeps the graph that it has seen.
//!
//! A complete suite, a model check and a refinement check differ only in their states and labels.

mod cycles;
mod partition;
#[cfg(test)]
mod tests;

pub(crate) use cycles::Debts;
pub(crate) use partition::coarsest_partition;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use std::hash::Hash;
use std::ops::{ControlFlow, Range};
use std::time::Instant;

/// Numbers values in the order in which they first appear.
pub(crate) type Numbering<T> = IndexSet<T, FxBuildHasher>;

/// The same for a few values: the index of an item, which is added if it is new.
pub(crate) fn intern<T: PartialEq>(items: &mut Vec<T>, item: T) -> usize {
    items.iter().position(|known| *known == item).unwrap_or_else(|| {
        items.push(item);
        items.len() - 1
    })
}

/// How far one search may go.
#[derive(Clone, Copy, Debug)]
pub struct Budget {
    /// The most states that it keeps.
    pub states: usize,
    /// The most transitions that it keeps.
    pub transitions: usize,
    /// When it must end.
    pub deadline: Option<Instant>,
}

impl Budget {
    /// For a search of something that is known to be small.
    pub(crate) const UNLIMITED: Self = Self { states: usize::MAX, transitions: usize::MAX, deadline: None };

    /// So many states, and the transitions that take about as much memory again.
    pub fn states(states: usize) -> Self {
        Self { states, transitions: states.saturating_mul(8), deadline: None }
    }

    /// The same deadline, and no more than so many states.
    #[must_use]
    pub fn at_most(self, states: usize) -> Self {
        Self { deadline: self.deadline, ..Self::states(states.min(self.states)) }
    }

    /// Whether the deadline has passed.
    pub(crate) fn is_overdue(&self) -> bool {
        self.deadline.is_some_and(|deadline| Instant::now() >= deadline)
    }
}

/// How far a search had come when its budget ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Spent {
    /// The states that it had seen.
    pub states: usize,
    /// It had seen every run of so many steps, if it went by their length.
    pub depth: Option<usize>,
    /// Whether it ran out of time, and not of room.
    pub overdue: bool,
}

/// Why a search ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum End {
    Complete,
    Found,
    Full,
    Overdue,
}

/// A transition between the states with these numbers.
#[derive(Clone, Debug)]
pub(crate) struct Edge<L> {
    source: u32,
    target: u32,
    pub label: L,
}

impl<L> Edge<L> {
    pub fn source(&self) -> usize {
        self.source as usize
    }

    pub fn target(&self) -> usize {
        self.target as usize
    }
}

/// A run: a path from the start, and a cycle that then repeats forever. By default of edge numbers.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Lasso<T = usize> {
    /// The steps from the initial state.
    pub prefix: Vec<T>,
    /// Empty if the run is finite.
    pub cycle: Vec<T>,
}

impl<T> Lasso<T> {
    pub(crate) fn finite(prefix: Vec<T>) -> Self {
        Self { prefix, cycle: Vec::new() }
    }

    /// The number of steps, with the cycle once.
    pub fn size(&self) -> usize {
        self.prefix.len() + self.cycle.len()
    }

    /// The prefix, and then the cycle so many times.
    pub fn unrolled(&self, laps: usize) -> Vec<T>
    where
        T: Copy,
    {
        [&self.prefix[..], &self.cycle.repeat(laps)].concat()
    }

    /// The same endless run, with as much of the prefix as possible turned into the cycle.
    pub(crate) fn tightened(mut self) -> Self
    where
        T: PartialEq,
    {
        while !self.cycle.is_empty() && self.prefix.last() == self.cycle.last() {
            self.prefix.pop();
            self.cycle.rotate_right(1);
        }
        self
    }

    /// The same run, with each step converted.
    pub fn map<U>(self, mut convert: impl FnMut(T) -> U) -> Lasso<U> {
        let prefix = self.prefix.into_iter().map(&mut convert).collect();
        Lasso { prefix, cycle: self.cycle.into_iter().map(convert).collect() }
    }
}

/// States, numbered from 0 in order of their distance from the start, and their transitions.
pub(crate) struct Graph<S, L> {
    states: Numbering<S>,
    /// In order of their sources.
    edges: Vec<Edge<L>>,
    /// Where the edges of each expanded state begin, and where the last one's end.
    bounds: Vec<usize>,
    /// For each state but the first, the last edge of a shortest path to it.
    arrivals: Vec<usize>,
    end: End,
}

impl<S: Eq + Hash, L> Graph<S, L> {
    /// Explores from a state. `expand` appends the transitions of a state, or breaks to end the
    /// search there, which makes it the [goal](Self::goal).
    pub fn explore(
        initial: S,
        budget: Budget,
        mut expand: impl FnMut(&S, &mut Vec<(L, S)>) -> ControlFlow<()>,
    ) -> Self {
        let states = Numbering::from_iter([initial]);
        let mut graph =
            Self { states, edges: Vec::new(), bounds: vec![0], arrivals: Vec::new(), end: End::Complete };
        let mut successors = Vec::new();
        while let Some(state) = graph.states.get_index(graph.expanded()) {
            let source = graph.expanded() as u32;
            if graph.len() > budget.states.min(u32::MAX as usize / 2)
                || graph.edges.len() > budget.transitions
            {
                return Self { end: End::Full, ..graph };
            }
            if budget.is_overdue() {
                return Self { end: End::Overdue, ..graph };
            }
            if expand(state, &mut successors).is_break() {
                return Self { end: End::Found, ..graph };
            }
            for (label, state) in successors.drain(..) {
                let (target, is_new) = graph.states.insert_full(state);
                if is_new {
                    graph.arrivals.push(graph.edges.len());
                }
                graph.edges.push(Edge { source, target: target as u32, label });
            }
            graph.bounds.push(graph.edges.len());
        }
        graph
    }

    /// Explores all that can be reached, within the budget.
    pub fn unfold(initial: S, budget: Budget, mut expand: impl FnMut(&S, &mut Vec<(L, S)>)) -> Self {
        Self::explore(initial, budget, |state, successors| {
            expand(state, successors);
            ControlFlow::Continue(())
        })
    }

    /// Turns a run of a graph of representatives into one of the system itself, which starts in
    /// `state`. `follow` takes the system's step that an edge stands for. A lap of the cycle may
    /// only permute the state, so laps are added until a state recurs.
    pub fn lift<C: Clone + PartialEq, M>(
        &self,
        run: &Lasso,
        mut state: C,
        mut follow: impl FnMut(&C, &Edge<L>) -> (M, C),
    ) -> (Lasso<M>, C) {
        let mut steps = Vec::new();
        let mut walk = |edges: &[usize], state: &mut C| {
            for &edge in edges {
                let (step, next) = follow(state, &self.edges[edge]);
                steps.push(step);
                *state = next;
            }
        };
        walk(&run.prefix, &mut state);
        let mut starts = Vec::new();
        let laps_before = loop {
            if let Some(lap) = starts.iter().position(|start| *start == state) {
                break lap;
            }
            starts.push(state.clone());
            walk(&run.cycle, &mut state);
        };
        let cycle = steps.split_off(run.prefix.len() + laps_before * run.cycle.len());
        (Lasso { prefix: steps, cycle }, state)
    }
}

impl<S, L> Graph<S, L> {
    /// The number of states seen.
    pub fn len(&self) -> usize {
        self.states.len()
    }

    /// The number of states, from the first on, whose transitions are known.
    pub fn expanded(&self) -> usize {
        self.bounds.len() - 1
    }

    /// The state at which `expand` ended the search.
    pub fn goal(&self) -> Option<usize> {
        (self.end == End::Found).then(|| self.expanded())
    }

    /// An error if the budget ended the search.
    pub fn finished(&self) -> Result<(), Spent> {
        match self.end {
            End::Complete | End::Found => Ok(()),
            end => {
                let depth = Some(self.path_to(self.expanded()).len());
                Err(Spent { states: self.len(), depth, overdue: end == End::Overdue })
            }
        }
    }

    pub fn state(&self, state: usize) -> &S {
        &self.states[state]
    }

    pub fn number(&self, state: &S) -> Option<usize>
    where
        S: Eq + Hash,
    {
        self.states.get_index_of(state)
    }

    pub fn edges(&self) -> &[Edge<L>] {
        &self.edges
    }

    /// The numbers of the edges that leave a state.
    fn span(&self, state: usize) -> Range<usize> {
        self.bounds.get(state..state + 2).map_or(0..0, |bounds| bounds[0]..bounds[1])
    }

    /// The edges that leave a state, each with its number. One that was not expanded has none.
    pub fn leaving(&self, state: usize) -> impl Iterator<Item = (usize, &Edge<L>)> + Clone {
        self.span(state).map(|edge| (edge, &self.edges[edge]))
    }

    /// The edges of a shortest path from the start.
    pub fn path_to(&self, state: usize) -> Vec<usize> {
        let arrival = |state: usize| Some(self.arrivals[state.checked_sub(1)?]);
        let mut path: Vec<_> =
            std::iter::successors(arrival(state), |&edge| arrival(self.edges[edge].source())).collect();
        path.reverse();
        path
    }

    /// The labels of these edges.
    pub fn labels(&self, edges: Vec<usize>) -> Vec<L>
    where
        L: Clone,
    {
        edges.into_iter().map(|edge| self.edges[edge].label.clone()).collect()
    }
}
