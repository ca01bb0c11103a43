//! An arbiter that does what a spec says.

use arbcheck::{Arbiter, Replies, Status, Topology};
use arbcheck_oracles::Process;
use arbcheck_oracles::ReplyKind;
use arbcheck_oracles::spec::{Outcome, Outcomes, Spec, State, Stimulus};
use std::collections::BTreeMap;

/// A spec, made deterministic and total.
pub struct Interpreter {
    spec: Spec,
    topology: Topology,
    /// The resources that have had an input.
    states: BTreeMap<i32, State>,
    outcomes: Outcomes,
}

/// The first outcome that the spec allows. `None` if it forbids the input, which is then ignored.
pub fn choose<'o>(
    spec: &Spec,
    state: &State,
    stimulus: Stimulus,
    topology: &Topology,
    outcomes: &'o mut Outcomes,
) -> Option<&'o Outcome> {
    outcomes.clear();
    spec.respond(state, stimulus, topology, outcomes);
    outcomes.first()
}

impl Interpreter {
    pub fn new(spec: &Spec, topology: &Topology) -> Self {
        Self {
            spec: spec.clone(),
            topology: topology.clone(),
            states: BTreeMap::new(),
            outcomes: Outcomes::default(),
        }
    }

    fn step(&mut self, resource: i32, stimulus: Stimulus, replies: &mut Replies<Self>) {
        let state = self.states.entry(resource).or_insert_with(|| self.spec.initial());
        if let Some(outcome) = choose(&self.spec, state, stimulus, &self.topology, &mut self.outcomes) {
            for &(kind, process) in &outcome.replies {
                let reply = match kind {
                    ReplyKind::GRANT => Replies::grant,
                    ReplyKind::DENY => Replies::deny,
                    ReplyKind::RESCIND => Replies::rescind,
                    _ => Replies::revoke,
                };
                reply(replies, process.into(), resource);
            }
            state.clone_from(&outcome.state);
        }
    }

    fn tick(&mut self, replies: &mut Replies<Self>) -> Status {
        for resource in self.states.keys().copied().collect::<Vec<_>>() {
            self.step(resource, Stimulus::Tick, replies);
        }
        Status::OK
    }
}

impl Arbiter for Interpreter {
    type Process = i32;
    type Resource = i32;

    const TICK: Option<fn(&mut Self, &mut Replies<Self>) -> Status> = Some(Self::tick);

    fn request(&mut self, process: i32, resource: i32, replies: &mut Replies<Self>) -> Status {
        if self.topology.has(process, resource) {
            self.step(resource, Stimulus::Request(process as Process), replies);
        }
        Status::OK
    }

    fn free(&mut self, process: i32, resource: i32, replies: &mut Replies<Self>) -> Status {
        if self.topology.has(process, resource) {
            self.step(resource, Stimulus::Free(process as Process), replies);
        }
        Status::OK
    }
}
