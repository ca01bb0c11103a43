//! A spec or a learned machine, seen as a process that performs events.

use crate::graph::{Budget, Graph, Spent};
use crate::machine::Machine;
use crate::spec::{Outcome, Outcomes, Returns, Spec, State, Stimulus};
use crate::verify::Move;
use crate::{Process, ReplyKind, Status, Topology};
use std::collections::BTreeSet;
use std::fmt;

/// One side of a refinement.
#[derive(Clone, Copy, Debug)]
pub enum Side<'a> {
    /// One resource of a spec.
    Spec(&'a Spec),
    /// A machine over the processes of the topology. An input without a transition is undefined.
    Machine(&'a Machine),
}

/// What an observer sees happen.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Event {
    /// The input is taken. One that is refused is no event.
    Input(Stimulus),
    /// A reply is sent.
    Reply(ReplyKind, Process),
    /// The call returns this error code, or any.
    Error(Option<i32>),
}

impl Event {
    /// Whether it is the other event, or leaves open which of several it is.
    pub(super) fn covers(self, other: Self) -> bool {
        self == other || matches!((self, other), (Self::Error(None), Self::Error(_)))
    }
}

impl fmt::Display for Event {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self::Input(stimulus) => stimulus.fmt(f),
            Self::Reply(kind, process) => match kind.word() {
                Some(word) if process != Process::MAX => write!(f, "{word} {process}"),
                _ => f.write_str("a malformed reply"),
            },
            Self::Error(Some(code)) => write!(f, "error {code}"),
            Self::Error(None) => f.write_str("any error"),
        }
    }
}

/// Whether an answer can be a refusal, which leaves no trace.
fn is_refusal<R>(returns: Returns, replies: &[R]) -> bool {
    returns.accepts(Status::REFUSED) && replies.is_empty()
}

impl Move {
    /// Its events in order. `None` if it can only be a refusal.
    pub(super) fn events(&self) -> Option<Vec<Event>> {
        let error = match self.returns {
            Returns::Code(_) if is_refusal(self.returns, &self.replies) => return None,
            Returns::Code(code) => Some(Event::Error(Some(code))),
            Returns::AnyError => Some(Event::Error(None)),
            Returns::Ok | Returns::OkOrRefused => None,
        };
        let input = (self.stimulus != Stimulus::Internal).then_some(Event::Input(self.stimulus));
        let replies = self.replies.iter().map(|&(kind, process)| Event::Reply(kind, process));
        Some(input.into_iter().chain(replies).chain(error).collect())
    }
}

/// A state, and the events that must come before anything else does.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Node {
    pub state: State,
    pub owed: Vec<Event>,
}

/// All the nodes that a side may be in after one trace.
pub(super) type Nodes = BTreeSet<Node>;

#[derive(Clone, Copy)]
pub(super) struct Behaviour<'a> {
    pub side: Side<'a>,
    pub topology: &'a Topology,
    pub budget: Budget,
}

impl Side<'_> {
    pub(super) fn has_ticks(self) -> bool {
        match self {
            Self::Spec(spec) => spec.has_ticks(),
            Self::Machine(machine) => machine.inputs().contains(&crate::Input::TICK),
        }
    }

    pub(super) fn initial(self) -> State {
        match self {
            Self::Spec(spec) => spec.initial(),
            Self::Machine(_) => State(vec![0]),
        }
    }
}

impl Behaviour<'_> {
    /// What a stimulus may lead to. For an input, nothing means that it is undefined.
    pub fn moves(self, state: &State, stimulus: Stimulus) -> Vec<(Move, State)> {
        let step = |rule, outcome: &Outcome| (Move::new(stimulus, rule, outcome), outcome.state.clone());
        match self.side {
            Side::Spec(spec) => {
                let mut outcomes = Outcomes::default();
                spec.step(state, stimulus, self.topology, &mut outcomes);
                let rule = spec.rule(state, stimulus, self.topology);
                outcomes.iter().map(|outcome| step(rule, outcome)).collect()
            }
            Side::Machine(machine) => {
                let outcome = match machine.index(stimulus) {
                    Some(input) => machine.step(state.control(), input).map(|transition| {
                        let output = &machine.outputs()[transition.output];
                        let state = State(vec![transition.target as u16]);
                        Outcome { returns: output.returns, replies: output.replies.clone(), state }
                    }),
                    None => (stimulus == Stimulus::Tick)
                        .then(|| Outcome { state: state.clone(), ..Outcome::default() }),
                };
                outcome.iter().map(|outcome| step(None, outcome)).collect()
            }
        }
    }

    /// Whether one of the [moves](Self::moves) may be a refusal, without making them. `None` if there is none.
    fn may_refuse(self, state: &State, stimulus: Stimulus) -> Option<bool> {
        let refuses = match self.side {
            Side::Spec(spec) => spec.rule(state, stimulus, self.topology).map(|rule| {
                let effects = &spec.rules()[rule].effects;
                effects.iter().map(|effect| is_refusal(effect.returns, &effect.replies)).max()
            }),
            Side::Machine(machine) => machine.index(stimulus).map(|input| {
                let output = &machine.outputs()[machine.step(state.control(), input)?.output];
                Some(is_refusal(output.returns, &output.replies))
            }),
        };
        refuses.unwrap_or((stimulus == Stimulus::Tick).then_some(false))
    }

    /// Whether the stimulus has a move.
    pub fn defines(self, state: &State, stimulus: Stimulus) -> bool {
        self.may_refuse(state, stimulus).is_some()
    }

    /// Whether no internal step is due.
    pub fn is_stable(self, state: &State) -> bool {
        !self.defines(state, Stimulus::Internal)
    }

    /// Whether internal steps can go on forever.
    pub fn diverges(self, state: &State) -> Result<bool, Spent> {
        if self.is_stable(state) {
            return Ok(false);
        }
        let steps = Graph::unfold(state.clone(), self.budget, |state, successors| {
            successors.extend(self.moves(state, Stimulus::Internal).into_iter().map(|(_, next)| ((), next)));
        });
        steps.finished()?;
        Ok(steps.fair_cycle(|_| Some(0)).is_some())
    }

    /// The nodes, with all that internal steps lead to unseen.
    pub fn close(self, mut unvisited: Vec<Node>) -> Result<Nodes, Spent> {
        let mut nodes = Nodes::new();
        while let Some(node) = unvisited.pop() {
            if node.owed.is_empty() && !self.is_stable(&node.state) && !nodes.contains(&node) {
                let steps = self.moves(&node.state, Stimulus::Internal).into_iter();
                unvisited
                    .extend(steps.filter_map(|(step, state)| Some(Node { state, owed: step.events()? })));
            }
            nodes.insert(node);
            if nodes.len() > self.budget.states {
                return Err(Spent { states: nodes.len(), depth: None, overdue: false });
            }
        }
        Ok(nodes)
    }

    /// Where the nodes may be after an event.
    pub fn after(self, nodes: &Nodes, event: Event) -> Result<Nodes, Spent> {
        let mut next = Vec::new();
        for Node { state, owed } in nodes {
            match (owed.split_first(), event) {
                (Some((first, rest)), _) if first.covers(event) => {
                    next.push(Node { state: state.clone(), owed: rest.to_vec() });
                }
                (None, Event::Input(stimulus)) => {
                    let steps = self.moves(state, stimulus).into_iter();
                    next.extend(steps.filter_map(|(step, state)| {
                        Some(Node { state, owed: step.events()?[1..].to_vec() })
                    }));
                }
                _ => {}
            }
        }
        self.close(next)
    }

    /// The events that some node can perform next.
    pub fn offers(self, nodes: &Nodes, inputs: &[Stimulus]) -> Vec<Event> {
        let mut events: BTreeSet<_> = nodes.iter().filter_map(|node| node.owed.first().copied()).collect();
        let takes = |node: &Node, input| match self.may_refuse(&node.state, input) {
            Some(true) => self.moves(&node.state, input).iter().any(|(step, _)| step.events().is_some()),
            certain => certain.is_some(),
        };
        let is_taken =
            |&&input: &&Stimulus| nodes.iter().any(|node| node.owed.is_empty() && takes(node, input));
        events.extend(inputs.iter().filter(is_taken).map(|&input| Event::Input(input)));
        events.into_iter().collect()
    }

    /// The events that a node cannot refuse. `None` if it is not stable, and so refuses nothing.
    pub fn acceptance(self, node: &Node, inputs: &[Stimulus]) -> Option<Vec<Event>> {
        if let Some(&next) = node.owed.first() {
            return Some(vec![next]);
        }
        let is_certain = |&&input: &&Stimulus| self.may_refuse(&node.state, input) == Some(false);
        let certain = inputs.iter().filter(is_certain).map(|&input| Event::Input(input));
        self.is_stable(&node.state).then(|| certain.collect())
    }
}
