//! Refinement in the three models of CSP, and the checks for deadlock, livelock and determinism.
//!
//! The search pairs each state of the implementation with all the nodes that the spec may be in.
//! Of the pairs that differ only by a renaming of processes, it goes on from the first.
//! It sends no input that the spec leaves undefined, because nothing is promised after that.
//!
//! ```
//! use arbcheck_oracles::refine::{Model, Side, refines};
//! use arbcheck_oracles::{Topology, graph::Budget, spec::Spec};
//!
//! let (fifo, any) = (Spec::builtin("fifo", &[])?, Spec::builtin("any", &[])?);
//! let (topology, budget) = (Topology::new(vec![1; 3], 1)?, Budget::states(1_000));
//! let check = |a, b| refines(Side::Spec(a), Side::Spec(b), Model::Failures, &topology, budget);
//! assert!(check(&fifo, &any).holds() && !check(&any, &fifo).holds());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod orbits;
mod side;
#[cfg(test)]
mod tests;

pub use side::{Event, Side};

use crate::graph::{Budget, Graph, Spent};
use crate::spec::{State, Stimulus};
use crate::verify::Move;
use crate::{Process, Topology};
use orbits::Orbits;
use side::{Behaviour, Node, Nodes};
use std::ops::ControlFlow;

/// What an observer can tell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Model {
    /// What is performed.
    Traces,
    /// Also what is refused in a stable state.
    Failures,
    /// Also where internal steps go on forever. After that a spec permits anything.
    FailuresDivergences,
}

/// Something that one side may have by itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Quality {
    /// No stable state can refuse every input.
    DeadlockFree,
    /// Internal steps always end.
    LivelockFree,
    /// After no trace can it both perform and refuse an event.
    Deterministic,
}

/// What is wrong at the end of a trace.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Symptom {
    /// It performs an event, and the spec permits only these.
    Performs(Event, Vec<Event>),
    /// It accepts only these events, and the spec accepts at least one of those sets.
    Accepts(Vec<Event>, Vec<Vec<Event>>),
    /// It leaves undefined an input that the spec defines.
    Undefined(Stimulus),
    /// It can take internal steps forever.
    Diverges,
    /// It can refuse every input.
    Deadlocks,
    /// It may perform this event, and may refuse it.
    Wavers(Event),
}

/// A trace that shows a symptom.
#[derive(Clone, Debug)]
pub struct Mismatch {
    /// The implementation's steps.
    pub trace: Vec<Move>,
    /// What is wrong in or after the last.
    pub symptom: Symptom,
}

/// The result of one check.
#[derive(Clone, Debug)]
pub struct Comparison {
    /// The pairs of states that were visited.
    pub states: usize,
    /// A shortest trace that fails, if any does.
    pub result: Result<Option<Mismatch>, Spent>,
}

impl Comparison {
    /// Whether the search finished and found nothing.
    pub fn holds(&self) -> bool {
        matches!(self.result, Ok(None))
    }
}

/// Checks that all which the implementation shows in a model, the spec may show.
pub fn refines(
    implementation: Side,
    spec: Side,
    model: Model,
    topology: &Topology,
    budget: Budget,
) -> Comparison {
    Search::new([implementation, spec], Goal::Refines(model), topology, budget).run()
}

/// Checks one side by itself.
pub fn has(side: Side, quality: Quality, topology: &Topology, budget: Budget) -> Comparison {
    Search::new([side, side], Goal::Has(quality), topology, budget).run()
}

/// Each cell of a machine, as a state and an input, in which it may answer what the spec does not
/// permit. Only cells that it reaches while it keeps to the spec are judged.
pub fn departures(
    machine: &crate::machine::Machine,
    spec: Side,
    topology: &Topology,
    budget: Budget,
) -> Result<Vec<(usize, Stimulus, Symptom)>, Spent> {
    let search =
        Search::new([Side::Machine(machine), spec], Goal::Refines(Model::Failures), topology, budget);
    let graph = search.explore(false)?;
    graph.finished()?;
    let cells = graph.edges().iter().filter_map(|edge| {
        match (graph.state(edge.source()), graph.state(edge.target())) {
            (Point::Pair(state, _), Point::Wrong(symptom)) => {
                Some((state.control(), edge.label.as_ref()?.stimulus, symptom.clone()))
            }
            _ => None,
        }
    });
    let mut cells: Vec<_> = cells.collect();
    cells.sort_by_key(|cell| (cell.0, cell.1));
    cells.dedup_by_key(|cell| (cell.0, cell.1));
    Ok(cells)
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Goal {
    Refines(Model),
    Has(Quality),
}

#[derive(PartialEq, Eq, Hash)]
enum Point {
    Pair(State, Nodes),
    Wrong(Symptom),
    /// The spec has diverged.
    Chaos,
}

struct Search<'a> {
    implementation: Behaviour<'a>,
    spec: Behaviour<'a>,
    goal: Goal,
    inputs: Vec<Stimulus>,
}

impl<'a> Search<'a> {
    fn new(sides: [Side<'a>; 2], goal: Goal, topology: &'a Topology, budget: Budget) -> Self {
        let ticks = sides.iter().any(|side| side.has_ticks());
        let inputs = Stimulus::inputs(0..topology.processes() as Process, ticks).collect();
        let [implementation, spec] = sides.map(|side| Behaviour { side, topology, budget });
        Self { implementation, spec, goal, inputs }
    }

    fn run(&self) -> Comparison {
        let graph = match self.explore(true) {
            Ok(graph) => graph,
            Err(spent) => return Comparison { states: spent.states, result: Err(spent) },
        };
        let mismatch = graph.goal().and_then(|goal| {
            let Point::Wrong(symptom) = graph.state(goal) else { return None };
            let trace = graph.labels(graph.path_to(goal)).into_iter().flatten().collect();
            Some(Mismatch { trace, symptom: symptom.clone() })
        });
        Comparison { states: graph.len(), result: graph.finished().map(|()| mismatch) }
    }

    fn explore(&self, first_only: bool) -> Result<Graph<Point, Option<Move>>, Spent> {
        let start = self.spec.close(vec![Node { state: self.spec.side.initial(), owed: Vec::new() }])?;
        let start = self.perform(start, &[], self.implementation.side.initial())?;
        let mut orbits = Orbits::new([self.implementation.side, self.spec.side], self.spec.topology);
        let mut is_new = |point: &Point| match (point, &mut orbits) {
            (Point::Pair(state, nodes), Some(orbits)) => orbits.insert(state, nodes),
            _ => true,
        };
        let mut expanded = Ok(());
        is_new(&start);
        let graph = Graph::explore(start, self.spec.budget, |point, successors| {
            match point {
                Point::Wrong(_) if first_only => return ControlFlow::Break(()),
                Point::Pair(state, nodes) => expanded = self.expand(state, nodes, successors),
                _ => {}
            }
            successors.retain(|(_, point)| is_new(point));
            if expanded.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        });
        expanded.map(|()| graph)
    }

    fn expand(
        &self,
        state: &State,
        nodes: &Nodes,
        successors: &mut Vec<(Option<Move>, Point)>,
    ) -> Result<(), Spent> {
        for stimulus in self.defined(nodes).into_iter().chain([Stimulus::Internal]) {
            let moves = self.implementation.moves(state, stimulus);
            if moves.is_empty() && stimulus != Stimulus::Internal {
                successors.push((None, Point::Wrong(Symptom::Undefined(stimulus))));
            }
            for (step, next) in moves {
                let Some(events) = step.events() else { continue };
                successors.push((Some(step), self.perform(nodes.clone(), &events, next)?));
            }
        }
        Ok(())
    }

    /// The inputs that the spec defines wherever it may be.
    fn defined(&self, nodes: &Nodes) -> Vec<Stimulus> {
        let ready = || nodes.iter().filter(|node| node.owed.is_empty());
        let is_defined = |&input: &Stimulus| ready().all(|node| self.spec.defines(&node.state, input));
        self.inputs.iter().copied().filter(is_defined).collect()
    }

    /// Follows the events of one step to the state that it leads to, and judges each place on the way.
    fn perform(&self, mut nodes: Nodes, events: &[Event], state: State) -> Result<Point, Spent> {
        for &event in events {
            if self.is_chaos(&nodes)? {
                return Ok(Point::Chaos);
            }
            if self.goal == Goal::Has(Quality::Deterministic)
                && !matches!(event, Event::Input(_))
                && let Some(symptom) = self.wavers(&nodes, &[event])
            {
                return Ok(Point::Wrong(symptom));
            }
            let next = self.spec.after(&nodes, event)?;
            if next.is_empty() {
                let permitted = self.spec.offers(&nodes, &self.defined(&nodes));
                return Ok(Point::Wrong(Symptom::Performs(event, permitted)));
            }
            nodes = next;
        }
        if self.is_chaos(&nodes)? {
            return Ok(Point::Chaos);
        }
        Ok(self.judge(&state, &nodes)?.map_or(Point::Pair(state, nodes), Point::Wrong))
    }

    fn is_chaos(&self, nodes: &Nodes) -> Result<bool, Spent> {
        if self.goal == Goal::Refines(Model::FailuresDivergences) {
            for node in nodes.iter().filter(|node| node.owed.is_empty()) {
                if self.spec.diverges(&node.state)? {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    /// Judges a state in which the implementation owes nothing.
    fn judge(&self, state: &State, nodes: &Nodes) -> Result<Option<Symptom>, Spent> {
        let minds_divergence =
            matches!(self.goal, Goal::Refines(Model::FailuresDivergences) | Goal::Has(Quality::LivelockFree));
        if minds_divergence && self.implementation.diverges(state)? {
            return Ok(Some(Symptom::Diverges));
        }
        if matches!(self.goal, Goal::Refines(Model::Traces) | Goal::Has(Quality::LivelockFree)) {
            return Ok(None);
        }
        let inputs = self.defined(nodes);
        let node = Node { state: state.clone(), owed: Vec::new() };
        let Some(accepted) = self.implementation.acceptance(&node, &inputs) else { return Ok(None) };
        Ok(match self.goal {
            Goal::Refines(_) => {
                // An undefined input is worse than a refused one, and is reported when it is sent.
                let excused = |event: &Event| matches!(*event, Event::Input(input) if !self.implementation.defines(state, input));
                let mut required: Vec<_> =
                    nodes.iter().filter_map(|node| self.spec.acceptance(node, &inputs)).collect();
                required.sort_unstable();
                required.dedup();
                let is_met =
                    |set: &Vec<Event>| set.iter().all(|event| accepted.contains(event) || excused(event));
                (!required.iter().any(is_met)).then_some(Symptom::Accepts(accepted, required))
            }
            Goal::Has(Quality::DeadlockFree) => {
                let own = self.implementation.acceptance(&node, &self.inputs).unwrap_or_default();
                // Time passes in any state, so a tick counts only if it changes something.
                let stirs = |(step, next): &(Move, State)| next != state || !step.replies.is_empty();
                let ticks = self.implementation.moves(state, Stimulus::Tick).iter().any(stirs);
                (!ticks && own.iter().all(|&event| event == Event::Input(Stimulus::Tick)))
                    .then_some(Symptom::Deadlocks)
            }
            Goal::Has(_) => self.wavers(nodes, &accepted),
        })
    }

    /// Something that is on offer after the trace, though a stable state accepts only these events.
    fn wavers(&self, nodes: &Nodes, accepted: &[Event]) -> Option<Symptom> {
        // Replies sort last, and tell more than inputs do.
        let offers = self.spec.offers(nodes, &self.defined(nodes));
        offers.into_iter().rfind(|event| !accepted.contains(event)).map(Symptom::Wavers)
    }
}
