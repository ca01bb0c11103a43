//! The core of a spec without lists: its states over roles, with "outranks" as a free input.

use super::model::{ARBITER_IDLES, Move};
use super::product::{Stride, refute};
use super::{Extent, Judgement, Obstacle, symmetry};
use crate::graph::{Budget, Graph, Lasso, Numbering, coarsest_partition, intern};
use crate::ltl::{Letter, Symmetry};
use crate::spec::assertion::{CoreAtom, Who};
use crate::spec::{Claim, Outcomes, Returns, Spec, State, Stimulus};
use crate::{Process, ReplyKind, Topology};
use std::collections::BTreeSet;
use std::hash::Hash;

/// The most ways to give priorities to the processes of one step.
const MAX_RANKINGS: usize = 4096;

/// A step of the core. Its processes are roles: a register of the state before it, or the number
/// of those registers for a sender that is in none.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct CoreStep {
    /// The control state before it.
    pub from: usize,
    /// The control state after it.
    pub to: usize,
    /// The input and its answer.
    pub step: Move,
    /// For each role that takes part, how many priorities among them are lower than its own.
    pub ranks: Vec<usize>,
}

/// The automaton that serves any number of processes.
pub struct Core<'a> {
    spec: &'a Spec,
    /// For each number of processes in a step, every way to rank them.
    rankings: Vec<Vec<Vec<usize>>>,
    graph: Graph<State, CoreStep>,
    budget: Budget,
}

impl<'a> Core<'a> {
    /// Unfolds the core. A spec with a queue or a set has none.
    pub fn new(spec: &'a Spec, budget: Budget) -> Result<Self, Obstacle> {
        let processes = spec.machine().layout.width() + 1;
        let mut atoms = spec.claims().iter().flat_map(|claim| &claim.atoms);
        let ranks = symmetry::of_rules(spec) != Symmetry::Full
            || atoms.any(|it| matches!(it, CoreAtom::Outranks(..)));
        let levels = if ranks { spec.max_levels().unwrap_or(processes).min(processes) } else { 1 };
        if spec.has_lists() || levels.pow(processes as u32) > MAX_RANKINGS {
            return Err(Obstacle::NoCore);
        }
        let rankings: Vec<_> = (0..=processes).map(|count| rankings(count, levels)).collect();
        let graph = Graph::unfold(spec.initial(), budget, |state, successors| {
            steps(spec, state, processes, &rankings, successors);
            successors.iter_mut().for_each(|(_, next)| *next = over_roles(spec, next));
        });
        graph.finished()?;
        Ok(Self { spec, rankings, graph, budget })
    }

    /// The number of its states.
    pub fn states(&self) -> usize {
        self.graph.len()
    }

    /// The fewest processes that can fill every role.
    pub fn roles(&self) -> usize {
        self.spec.machine().layout.width() + 1
    }

    /// Whether it is bisimilar both to the full system of so many processes, and to the quotient
    /// of that system by all renamings.
    pub fn stands_for(&self, processes: usize, budget: Budget) -> Result<bool, Obstacle> {
        // A number for each label makes them quick to compare.
        let (spec, mut labels, mut found) = (self.spec, Numbering::default(), Vec::new());
        let core = Graph::unfold(0, Budget::UNLIMITED, |&state, successors| {
            let edges = self.graph.leaving(state).map(|(_, edge)| edge);
            successors.extend(edges.map(|edge| (labels.insert_full(edge.label.clone()).0, edge.target())));
        });
        let full = Graph::unfold(spec.initial(), budget, |state, successors| {
            steps(spec, state, processes, &self.rankings, &mut found);
            successors.extend(found.drain(..).map(|(step, next)| (labels.insert_full(step).0, next)));
        });
        full.finished()?;
        let mut orbits = Numbering::default();
        let orbit_of: Vec<_> =
            (0..full.len()).map(|state| orbits.insert_full(over_roles(spec, full.state(state))).0).collect();
        let mut merged = vec![BTreeSet::new(); orbits.len()];
        for edge in full.edges() {
            merged[orbit_of[edge.source()]].insert((edge.label, orbit_of[edge.target()]));
        }
        let quotient =
            Graph::unfold(0, Budget::UNLIMITED, |&orbit, successors| successors.extend(&merged[orbit]));
        Ok(are_bisimilar(&core, &quotient) && are_bisimilar(&core, &full))
    }

    /// Decides a claim. Its first position is the initial state, with no events.
    pub fn check(&self, claim: &Claim) -> Judgement<Lasso<CoreStep>> {
        let graph = &self.graph;
        let is_internal = |step: &CoreStep| step.step.stimulus == Stimulus::Internal;
        let idle = |state: usize| (None, letter(claim, graph.state(state).control(), None), 0);
        let words = Graph::unfold(None, Budget::UNLIMITED, |&state, successors| {
            let Some(state) = state else { return successors.push((idle(0), Some(0))) };
            let is_due = graph.leaving(state).any(|(_, edge)| is_internal(&edge.label));
            for (_, edge) in graph.leaving(state) {
                let debts = if is_due && !is_internal(&edge.label) { ARBITER_IDLES } else { 0 };
                let label = (Some(&edge.label), letter(claim, edge.label.to, Some(&edge.label)), debts);
                successors.push((label, Some(edge.target())));
            }
            if successors.is_empty() {
                successors.push((idle(state), Some(state)));
            }
        });
        let stride = |&(_, letter, debts): &_| Stride {
            letters: [Some(letter), None],
            is_final: false,
            debts: Some(debts),
        };
        let steps = |edges| words.labels(edges).into_iter().filter_map(|label| label.0.cloned()).collect();
        match refute(&words, &claim.formula, self.budget, stride) {
            Ok(None) => Judgement::Holds(Extent::EverySize),
            Ok(Some(run)) => Judgement::Fails(Lasso { prefix: steps(run.prefix), cycle: steps(run.cycle) }),
            Err(obstacle) => Judgement::Open(obstacle),
        }
    }
}

/// The state with its processes numbered in the order of the registers.
fn over_roles(spec: &Spec, state: &State) -> State {
    let (mut state, mut order) = (state.clone(), Vec::new());
    spec.rename(&mut state, |process| intern(&mut order, process) as Process);
    state
}

/// The ways to put so many processes on at most so many levels, with no empty level below a used one.
fn rankings(count: usize, levels: usize) -> Vec<Vec<usize>> {
    let digits = |choice| (0..count as u32).map(|place| choice / levels.pow(place) % levels).collect();
    let is_dense = |ranks: &Vec<usize>| ranks.iter().all(|&rank| rank == 0 || ranks.contains(&(rank - 1)));
    (0..levels.pow(count as u32)).map(digits).filter(is_dense).collect()
}

/// The steps of a state among so many processes, under every choice of their priorities.
fn steps(
    spec: &Spec,
    state: &State,
    processes: usize,
    rankings: &[Vec<Vec<usize>>],
    steps: &mut Vec<(CoreStep, State)>,
) {
    let registers = spec.machine().layout.registers(state);
    let mut outcomes = Outcomes::default();
    for stimulus in Stimulus::inputs(0..processes as Process, spec.has_ticks()).chain([Stimulus::Internal]) {
        let mut cast = registers.to_vec();
        cast.extend(stimulus.sender().filter(|sender| !registers.contains(sender)));
        let role = |process| cast.iter().take_while(|&&other| other != process).count() as Process;
        for ranks in &rankings[cast.len()] {
            let mut priorities = vec![0; processes];
            let seats = || cast.iter().map(|&process| usize::from(process)).zip(ranks);
            seats().for_each(|(process, &rank)| priorities[process] = rank as u32);
            // A process in two registers has one priority.
            if seats().any(|(process, &rank)| priorities[process] != rank as u32) {
                continue;
            }
            let topology = Topology::new(priorities, 1).expect("the size is within the limits");
            let rule = spec.rule(state, stimulus, &topology);
            outcomes.clear();
            spec.step(state, stimulus, &topology, &mut outcomes);
            for outcome in outcomes.iter() {
                let step = Move::new(stimulus, rule, outcome).renamed(role);
                let (from, to) = (state.control(), outcome.state.control());
                steps.push((CoreStep { from, to, step, ranks: ranks.clone() }, outcome.state.clone()));
            }
        }
    }
}

pub(super) fn are_bisimilar<A, B, L: Copy + Ord + Hash>(left: &Graph<A, L>, right: &Graph<B, L>) -> bool {
    fn signature<S, L: Copy + Ord>(
        graph: &Graph<S, L>,
        state: usize,
        classes: &[usize],
    ) -> BTreeSet<(L, usize)> {
        graph.leaving(state).map(|(_, edge)| (edge.label, classes[edge.target()])).collect()
    }
    let (classes, _) =
        coarsest_partition(left.len() + right.len(), |state, classes| match state.checked_sub(left.len()) {
            None => signature(left, state, classes),
            Some(state) => signature(right, state, &classes[left.len()..]),
        });
    classes[0] == classes[left.len()]
}

/// What a claim reads of a step, or of none, that leads to a control state.
fn letter(claim: &Claim, control: usize, step: Option<&CoreStep>) -> Letter {
    let is_true = |atom: &CoreAtom| {
        let Some(CoreStep { from, step, ranks, .. }) = step else { return *atom == CoreAtom::In(control) };
        let is = |who: &Who, role: Process| who.is(*from, role.into());
        let ranks_of =
            |who| ranks.iter().zip(0..).filter(move |&(_, role)| is(who, role)).map(|(rank, _)| rank);
        let gets =
            |kind: &ReplyKind, who| step.replies.iter().any(|reply| reply.0 == *kind && is(who, reply.1));
        match atom {
            CoreAtom::In(state) => *state == control,
            CoreAtom::Input(kind, who) => {
                let is_sender = step.stimulus.sender().is_some_and(|role| is(who, role));
                is_sender && step.returns == Returns::Ok && step.stimulus.input(0).kind == *kind
            }
            CoreAtom::Tick => step.stimulus == Stimulus::Tick,
            CoreAtom::Reply(kind, who) => gets(kind, who),
            CoreAtom::Outranks(high, low) => {
                ranks_of(high).max().zip(ranks_of(low).min()).is_some_and(|(high, low)| high > low)
            }
        }
    };
    claim.atoms.iter().rev().fold(0, |letter, atom| letter << 1 | Letter::from(is_true(atom)))
}
