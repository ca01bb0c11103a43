//! One resource as a Mealy machine: a deterministic spec unfolded, or a black box learned.

use crate::graph::{Budget, Graph, Numbering, coarsest_partition};
use crate::spec::{Outcomes, Returns, Spec, Stimulus};
use crate::{Input, Process, ReplyKind, Status, Topology};
use serde::{Deserialize, Serialize};
use std::ops::ControlFlow;

/// What a tester sees of one transition.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Output {
    /// What the call returns.
    pub returns: Returns,
    /// The replies and their receivers, in order.
    pub replies: Vec<(ReplyKind, Process)>,
}

impl Output {
    /// Whether no answer satisfies both. Outputs that differ may still share a status.
    pub(crate) fn excludes(&self, other: &Self) -> bool {
        let shared = |returns| {
            let status = match returns {
                Returns::Ok | Returns::OkOrRefused => Status::OK,
                Returns::AnyError => Status::REFUSED,
                Returns::Code(code) => Status(code),
            };
            self.returns.accepts(status) && other.returns.accepts(status)
        };
        self.replies != other.replies || !(shared(self.returns) || shared(other.returns))
    }
}

/// The effect of an input in a state.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Transition {
    /// An index into [`Machine::outputs`].
    pub output: usize,
    /// The next state.
    pub target: usize,
}

/// A deterministic Mealy machine that starts in state 0. It is partial: a forbidden input has no
/// transition.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Machine {
    pub(crate) inputs: Vec<Input>,
    pub(crate) outputs: Vec<Output>,
    /// For each state, the transition on each input.
    pub(crate) rows: Vec<Vec<Option<Transition>>>,
}

impl Machine {
    /// Unfolds resource 0 under the requests and frees of these processes, and ticks if the spec
    /// has them. `None` if the spec offers a choice there, or reaches more than `cap` states.
    pub fn explore(spec: &Spec, topology: &Topology, processes: &[Process], cap: usize) -> Option<Self> {
        let stimuli: Vec<_> = Stimulus::inputs(processes.iter().copied(), spec.has_ticks()).collect();
        let inputs: Vec<_> = stimuli.iter().map(|stimulus| stimulus.input(0)).collect();
        let (mut outputs, mut outcomes) = (Numbering::default(), Outcomes::default());
        let budget = Budget { states: cap, ..Budget::UNLIMITED };
        let graph = Graph::explore(spec.initial(), budget, |state, successors| {
            for (input, &stimulus) in stimuli.iter().enumerate() {
                outcomes.clear();
                spec.respond(state, stimulus, topology, &mut outcomes);
                let Some((outcome, others)) = outcomes.split_first() else { continue };
                if others.iter().any(|other| other != outcome) {
                    return ControlFlow::Break(());
                }
                let output = Output { returns: outcome.returns, replies: outcome.replies.clone() };
                successors.push(((input, outputs.insert_full(output).0), outcome.state.clone()));
            }
            ControlFlow::Continue(())
        });
        if graph.expanded() < graph.len() {
            return None;
        }
        let mut rows = vec![vec![None; inputs.len()]; graph.len()];
        for edge in graph.edges() {
            let (input, output) = edge.label;
            rows[edge.source()][input] = Some(Transition { output, target: edge.target() });
        }
        Some(Self { inputs, outputs: outputs.into_iter().collect(), rows })
    }

    /// Merges the states that allow the same input sequences and answer them alike.
    pub fn minimise(&self) -> Self {
        let (_, rows) = coarsest_partition(self.states(), |state, classes| {
            let over_classes =
                |step: &Option<Transition>| step.map(|t| Transition { target: classes[t.target], ..t });
            self.rows[state].iter().map(over_classes).collect()
        });
        Self { inputs: self.inputs.clone(), outputs: self.outputs.clone(), rows }
    }

    /// The number of states.
    pub fn states(&self) -> usize {
        self.rows.len()
    }

    /// The input alphabet.
    pub fn inputs(&self) -> &[Input] {
        &self.inputs
    }

    /// The index of the input that brings a stimulus about, if it has one.
    pub(crate) fn index(&self, stimulus: Stimulus) -> Option<usize> {
        self.inputs.iter().position(|&input| input == stimulus.input(0))
    }

    /// The output alphabet.
    pub fn outputs(&self) -> &[Output] {
        &self.outputs
    }

    /// The transition on the input with this index, unless the state forbids it.
    #[inline(always)]
    pub fn step(&self, state: usize, input: usize) -> Option<Transition> {
        self.rows[state][input]
    }

    /// The machine as a graph whose labels are indices of inputs, for its shortest paths.
    pub(crate) fn graph(&self, start: usize) -> Graph<usize, usize> {
        Graph::unfold(start, Budget::UNLIMITED, |&state, successors| {
            successors.extend(self.transitions(state).map(|(input, step)| (input, step.target)));
        })
    }

    /// The transitions that leave a state, each with the index of its input.
    pub fn transitions(&self, state: usize) -> impl Iterator<Item = (usize, Transition)> {
        self.rows[state].iter().enumerate().filter_map(|(input, &step)| Some((input, step?)))
    }
}
