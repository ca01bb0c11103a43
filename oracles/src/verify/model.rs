//! One resource of a spec among clients that may send anything that it allows, up to symmetry.

use super::symmetry::{self, Classes};
use crate::graph::{Budget, Debts, Edge, Graph, Lasso};
use crate::ltl::facts::{self, Facts};
use crate::ltl::{Observer, Phases, Position, Reading, Symmetry};
use crate::spec::state::ListKind;
use crate::spec::{Outcome, Outcomes, Returns, Spec, State, Stimulus};
use crate::{Process, ReplyKind, Topology};

/// A holder could free, and no hold ends.
pub(super) const HOLDER_KEEPS: Debts = 1;
/// An internal step is due, and is not taken.
pub(super) const ARBITER_IDLES: Debts = 2;

/// One step of a run of a spec.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Move {
    /// What the spec reacts to.
    pub stimulus: Stimulus,
    /// The rule that fires, as an index into [`Spec::rules`]. A tick needs none.
    pub rule: Option<usize>,
    /// What the call returns.
    pub returns: Returns,
    /// The replies and their receivers, in order.
    pub replies: Vec<(ReplyKind, Process)>,
}

impl Move {
    pub(crate) fn new(stimulus: Stimulus, rule: Option<usize>, outcome: &Outcome) -> Self {
        Self { stimulus, rule, returns: outcome.returns, replies: outcome.replies.clone() }
    }

    pub(crate) fn renamed(mut self, rename: impl Fn(Process) -> Process) -> Self {
        if let Stimulus::Request(sender) | Stimulus::Free(sender) = &mut self.stimulus {
            *sender = rename(*sender);
        }
        self.replies.iter_mut().for_each(|(_, receiver)| *receiver = rename(*receiver));
        self
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct World {
    pub state: State,
    phases: Phases,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Request,
    Internal,
    Other,
    /// Nothing happens, now or ever again.
    Rest,
}

/// What is known of a step without the numbers of its processes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Label {
    pub kind: Kind,
    pub rule: Option<u16>,
    /// One for each [part](Position::parts) of its position.
    pub readings: [Option<Reading>; 2],
    debts: u8,
}

impl Label {
    pub fn debts(&self) -> Debts {
        self.debts.into()
    }
}

/// What a model keeps track of.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct View {
    /// The values of a property's variables. `None` if no property is watched.
    pub watched: Option<Vec<Process>>,
    /// Whether internal steps belong to the input that caused them.
    pub synchronous: bool,
}

pub(super) struct Model<'a> {
    spec: &'a Spec,
    topology: &'a Topology,
    view: &'a View,
    classes: Classes,
    observer: Option<Observer<'a>>,
    outcomes: Outcomes,
}

impl<'a> Model<'a> {
    /// `least` can turn the reduction by symmetry down.
    pub fn new(spec: &'a Spec, topology: &'a Topology, view: &'a View, least: Symmetry) -> Self {
        let watched = view.watched.as_deref();
        let symmetry = symmetry::of_rules(spec).max(least);
        Self {
            spec,
            topology,
            view,
            classes: Classes::new(topology, symmetry, watched.unwrap_or_default()),
            observer: watched.map(|watched| Observer::new(topology, spec.withdrawal(), watched)),
            outcomes: Outcomes::default(),
        }
    }

    fn initial(&self) -> World {
        World { state: self.spec.initial(), phases: Phases::new() }
    }

    pub fn explore(&mut self, budget: Budget) -> Graph<World, Label> {
        Graph::unfold(self.initial(), budget, |world, successors| {
            self.steps(world, |label, _, next| successors.push((label, next)));
            successors.iter_mut().for_each(|(_, next)| self.normalise(next));
        })
    }

    /// Whether more processes would only repeat the graph: every state has a stranger of each class.
    pub fn is_saturated(&self, graph: &Graph<World, Label>) -> bool {
        (0..graph.len()).all(|state| self.classes.have_spares(&self.known(graph.state(state))))
    }

    /// A run with real numbers for one of the graph, and the world in which it ends.
    pub fn lift(&mut self, graph: &Graph<World, Label>, run: &Lasso) -> (Lasso<Move>, World) {
        let (run, end) = graph.lift(run, self.initial(), |world, edge| self.follow(graph, world, edge));
        let moves = |steps: Vec<Option<Move>>| steps.into_iter().flatten().collect();
        (Lasso { prefix: moves(run.prefix), cycle: moves(run.cycle) }, end)
    }

    fn follow(
        &mut self,
        graph: &Graph<World, Label>,
        world: &World,
        edge: &Edge<Label>,
    ) -> (Option<Move>, World) {
        let mut candidates = Vec::new();
        self.steps(world, |label, step, next| {
            if label == edge.label {
                let step =
                    step.map(|(stimulus, outcome)| Move::new(stimulus, label.rule.map(usize::from), outcome));
                candidates.push((step, next));
            }
        });
        let arrives = |(_, next): &(_, World)| {
            let mut next = next.clone();
            self.normalise(&mut next);
            next == *graph.state(edge.target())
        };
        candidates.into_iter().find(arrives).expect("a renamed state has the renamed steps")
    }

    /// One stimulus of each kind that the world can tell apart.
    pub fn stimuli(&self, world: &World) -> Vec<Stimulus> {
        let senders = self.classes.representatives(&self.known(world));
        let internal = (self.spec.has_internal()).then_some(Stimulus::Internal);
        Stimulus::inputs(senders.iter().copied(), self.spec.has_ticks()).chain(internal).collect()
    }

    fn steps(&mut self, world: &World, mut emit: impl FnMut(Label, Option<(Stimulus, &Outcome)>, World)) {
        let (spec, topology) = (self.spec, self.topology);
        let debts = self.debts(world);
        for stimulus in self.stimuli(world) {
            self.outcomes.clear();
            match self.view.synchronous {
                true => spec.respond(&world.state, stimulus, topology, &mut self.outcomes),
                false => spec.step(&world.state, stimulus, topology, &mut self.outcomes),
            }
            let rule = spec.rule(&world.state, stimulus, topology).map(|rule| rule as u16);
            for outcome in self.outcomes.iter() {
                let mut next = World { state: outcome.state.clone(), phases: world.phases.clone() };
                let taken = outcome.returns == Returns::Ok && stimulus != Stimulus::Internal;
                let input = taken.then(|| (stimulus.input(0).kind, stimulus.sender().unwrap_or(0)));
                let mut readings = [None; 2];
                if let Some(observer) = &mut self.observer {
                    for (part, reading) in
                        (Position { input, replies: &outcome.replies }).parts().zip(&mut readings)
                    {
                        *reading = Some(observer.read(&mut next.phases, part));
                    }
                }
                let ends_hold = |&(process, phase): &(Process, Facts)| {
                    let frees = taken && stimulus == Stimulus::Free(process);
                    phase & facts::HOLDS != 0
                        && (frees || outcome.replies.contains(&(ReplyKind::REVOKE, process)))
                };
                let (kind, paid) = match stimulus {
                    Stimulus::Request(_) => (Kind::Request, 0),
                    Stimulus::Internal => (Kind::Internal, ARBITER_IDLES),
                    _ => (Kind::Other, 0),
                };
                let paid = if world.phases.iter().any(ends_hold) { paid | HOLDER_KEEPS } else { paid };
                let debts = (debts & !paid) as u8;
                emit(Label { kind, rule, readings, debts }, Some((stimulus, outcome)), next);
            }
        }
        if let Some(observer) = &mut self.observer {
            let reading = observer.read(&mut world.phases.clone(), Position { input: None, replies: &[] });
            let label =
                Label { kind: Kind::Rest, rule: None, readings: [Some(reading), None], debts: debts as u8 };
            emit(label, None, world.clone());
        }
    }

    /// What could happen in the world, and so must in a fair run.
    fn debts(&mut self, world: &World) -> Debts {
        self.outcomes.clear();
        for &(holder, _) in world.phases.iter().filter(|(_, phase)| phase & facts::HOLDS != 0) {
            self.spec.step(&world.state, Stimulus::Free(holder), self.topology, &mut self.outcomes);
        }
        let can_free = self.outcomes.iter().any(|outcome| outcome.returns == Returns::Ok);
        let is_due = self.spec.rule(&world.state, Stimulus::Internal, self.topology).is_some();
        (if can_free { HOLDER_KEEPS } else { 0 }) | if is_due { ARBITER_IDLES } else { 0 }
    }

    /// The processes that the world mentions, in an order that does not depend on their numbers,
    /// except among those that it cannot tell apart.
    fn known(&self, world: &World) -> Vec<Process> {
        let layout = &self.spec.machine().layout;
        let lists = |kind| {
            let lists = layout.lists().iter().enumerate().filter(move |(_, list)| **list == kind);
            lists.map(|(list, _)| layout.members(&world.state, list))
        };
        let mut unordered: Vec<_> = lists(ListKind::Set).flatten().copied().collect();
        unordered.extend(world.phases.iter().map(|&(process, _)| process));
        unordered.sort_by_cached_key(|process| {
            let phase = world.phases.iter().find(|entry| entry.0 == *process).map(|entry| entry.1);
            let sets = lists(ListKind::Set).fold(0, |sets, set| sets << 1 | u8::from(set.contains(process)));
            (phase, sets, self.classes.of(*process))
        });
        let mut known = Vec::new();
        for process in
            layout.registers(&world.state).iter().chain(lists(ListKind::Queue).flatten()).chain(&unordered)
        {
            if !known.contains(process) {
                known.push(*process);
            }
        }
        known
    }

    /// Renames the world to the one that stands for it.
    fn normalise(&self, world: &mut World) {
        let order = self.known(world);
        let rename = self.classes.renaming(&order);
        self.spec.rename(&mut world.state, &rename);
        world.phases.iter_mut().for_each(|(process, _)| *process = rename(*process));
        world.phases.sort_unstable();
    }
}
