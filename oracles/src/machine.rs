//! One resource of a deterministic spec, unfolded into a Mealy machine.

use crate::spec::{Outcomes, Returns, Spec, State, Stimulus};
use crate::{Input, Process, ReplyKind, Status, Topology};
use rustc_hash::FxHashMap;
use std::hash::Hash;

/// What a tester sees of one transition.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Output {
    /// What the call returns.
    pub returns: Returns,
    /// The replies and their receivers, in order.
    pub replies: Vec<(ReplyKind, Process)>,
}

impl Output {
    /// Whether no answer satisfies both. Outputs that differ may still share a status.
    pub fn excludes(&self, other: &Self) -> bool {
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
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Transition {
    /// An index into [`Machine::outputs`].
    pub output: usize,
    /// The next state.
    pub target: usize,
}

/// A deterministic Mealy machine that starts in state 0. It is partial: a forbidden input has no
/// transition.
#[derive(Clone, Debug)]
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
        let requests = processes.iter().map(|&p| (Input::request(p.into(), 0), Stimulus::Request(p)));
        let frees = processes.iter().map(|&p| (Input::free(p.into(), 0), Stimulus::Free(p)));
        let tick = spec.has_ticks().then_some((Input::TICK, Stimulus::Tick));
        let (inputs, stimuli): (Vec<_>, Vec<_>) = requests.chain(frees).chain(tick).unzip();

        let (mut states, mut outputs) = (Numbering::new(), Numbering::new());
        let mut outcomes = Outcomes::default();
        let mut rows = Vec::new();
        states.number(&spec.initial());
        while let Some(state) = states.values.get(rows.len()).cloned() {
            let mut row = Vec::with_capacity(stimuli.len());
            for &stimulus in &stimuli {
                if !allows(spec, &state, stimulus, topology) {
                    row.push(None);
                    continue;
                }
                outcomes.clear();
                spec.respond(&state, stimulus, topology, &mut outcomes);
                let (outcome, others) = outcomes.split_first()?;
                if others.iter().any(|other| other != outcome) {
                    return None;
                }
                let output =
                    outputs.number(&Output { returns: outcome.returns, replies: outcome.replies.clone() });
                row.push(Some(Transition { output, target: states.number(&outcome.state) }));
            }
            if states.values.len() > cap {
                return None;
            }
            rows.push(row);
        }
        Some(Self { inputs, outputs: outputs.values, rows })
    }

    /// Merges the states that allow the same input sequences and answer them alike.
    pub fn minimise(&self) -> Self {
        // Moore's algorithm: split classes by their rows until none splits.
        let mut classes = vec![0; self.states()];
        loop {
            let mut rows = Numbering::new();
            let over_classes =
                |step: &Option<Transition>| step.map(|t| Transition { target: classes[t.target], ..t });
            let refined: Vec<_> = self
                .rows
                .iter()
                .map(|row| rows.number(&row.iter().map(over_classes).collect::<Vec<_>>()))
                .collect();
            if refined == classes {
                return Self {
                    inputs: self.inputs.clone(),
                    outputs: self.outputs.clone(),
                    rows: rows.values,
                };
            }
            classes = refined;
        }
    }

    /// The number of states.
    pub fn states(&self) -> usize {
        self.rows.len()
    }

    /// The input alphabet.
    pub fn inputs(&self) -> &[Input] {
        &self.inputs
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

    /// The transitions that leave a state, each with the index of its input.
    pub fn transitions(&self, state: usize) -> impl Iterator<Item = (usize, Transition)> {
        self.rows[state].iter().enumerate().filter_map(|(input, &step)| Some((input, step?)))
    }
}

/// Time passes whether or not a rule cares, but a request or free needs one.
fn allows(spec: &Spec, state: &State, stimulus: Stimulus, topology: &Topology) -> bool {
    spec.rule(state, stimulus, topology)
        .map_or(stimulus == Stimulus::Tick, |rule| !spec.rules()[rule].forbids)
}

/// Numbers values in the order in which they first appear.
struct Numbering<T> {
    values: Vec<T>,
    numbers: FxHashMap<T, usize>,
}

impl<T: Clone + Eq + Hash> Numbering<T> {
    fn new() -> Self {
        Self { values: Vec::new(), numbers: FxHashMap::default() }
    }

    fn number(&mut self, value: &T) -> usize {
        self.numbers.get(value).copied().unwrap_or_else(|| {
            self.numbers.insert(value.clone(), self.values.len());
            self.values.push(value.clone());
            self.values.len() - 1
        })
    }
}
