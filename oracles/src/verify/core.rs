//! The core of a spec without lists: its states over roles, with "outranks" as a free input.

use super::model::{ARBITER_IDLES, Move};
use super::product::{Stride, refute};
use super::{Extent, Judgement, Obstacle, symmetry};
use crate::graph::{Budget, Graph, Lasso, coarsest_partition};
use crate::ltl::{Letter, Symmetry, intern};
use crate::spec::assertion::{CoreAtom, Who};
use crate::spec::{Claim, Outcomes, Returns, Spec, State, Stimulus};
use crate::{Process, ReplyKind, Topology};
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;

/// The most ways to give priorities to the processes of one step.
const MAX_RANKINGS: usize = 4096;

/// A step of the core. Its processes are roles: a register of the state before it, or the number
/// of those registers for a sender that is in none.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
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
    /// How many priorities matter.
    levels: usize,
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
        let graph = Graph::unfold(spec.initial(), budget, |state, successors| {
            steps(spec, state, processes, levels, successors);
            successors.iter_mut().for_each(|(_, next)| *next = over_roles(spec, next));
        });
        graph.finished()?;
        Ok(Self { spec, levels, graph, budget })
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
        let spec = self.spec;
        let full = Graph::unfold(spec.initial(), budget, |state, successors| {
            steps(spec, state, processes, self.levels, successors);
        });
        full.finished()?;
        let mut orbits = FxHashMap::<_, Vec<_>>::default();
        (0..full.len())
            .for_each(|state| orbits.entry(over_roles(spec, full.state(state))).or_default().push(state));
        let quotient = Graph::unfold(spec.initial(), Budget::UNLIMITED, |orbit, successors| {
            let edges = orbits[orbit].iter().flat_map(|&state| full.leaving(state));
            successors.extend(
                edges.map(|(_, edge)| (edge.label.clone(), over_roles(spec, full.state(edge.target())))),
            );
        });
        Ok(are_bisimilar(&self.graph, &quotient) && are_bisimilar(&self.graph, &full))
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

/// The steps of a state among so many processes, under every choice of their priorities.
fn steps(spec: &Spec, state: &State, processes: usize, levels: usize, steps: &mut Vec<(CoreStep, State)>) {
    let registers = spec.machine().layout.registers(state);
    let mut outcomes = Outcomes::default();
    for stimulus in Stimulus::inputs(0..processes as Process, spec.has_ticks()).chain([Stimulus::Internal]) {
        let mut cast = registers.to_vec();
        cast.extend(stimulus.sender().filter(|sender| !registers.contains(sender)));
        let role = |process| cast.iter().take_while(|&&other| other != process).count() as Process;
        let mut rankings = BTreeSet::new();
        for choice in 0..levels.pow(cast.len() as u32) {
            let mut priorities = vec![0; processes];
            for (place, &process) in (0..).zip(&cast) {
                priorities[usize::from(process)] = (choice / levels.pow(place) % levels) as u32;
            }
            let used: BTreeSet<_> = cast.iter().map(|&process| priorities[usize::from(process)]).collect();
            let rank = |&process: &Process| used.range(..priorities[usize::from(process)]).count();
            let ranks: Vec<_> = cast.iter().map(rank).collect();
            if !rankings.insert(ranks.clone()) {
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

pub(super) fn are_bisimilar<S, L: Ord + std::hash::Hash>(left: &Graph<S, L>, right: &Graph<S, L>) -> bool {
    let (classes, _) = coarsest_partition(left.len() + right.len(), |state, classes| {
        let (graph, offset) = if state < left.len() { (left, 0) } else { (right, left.len()) };
        let edges = graph.leaving(state - offset);
        edges.map(|(_, edge)| (&edge.label, classes[offset + edge.target()])).collect::<BTreeSet<_>>()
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
