//! Inputs played on the spec alone.

use arbcheck_oracles::spec::{Outcomes, Spec, State, Stimulus};
use arbcheck_oracles::{Input, InputKind, Probe, Topology};
use arbcheck_reports::Scenario;
use std::collections::BTreeMap;

/// Steps a spec, taking its first alternative wherever it has several.
pub(crate) struct Rehearsal<'a> {
    pub spec: &'a Spec,
    pub topology: &'a Topology,
    outcomes: Outcomes,
}

/// A rule that an input fired.
pub(crate) struct Firing {
    /// The place of the input in its scenario.
    pub at: usize,
    pub rule: usize,
    /// Whether the state changed.
    pub moved: bool,
    pub by_holder: bool,
}

impl<'a> Rehearsal<'a> {
    pub fn new(spec: &'a Spec, topology: &'a Topology) -> Self {
        Self { spec, topology, outcomes: Outcomes::default() }
    }

    /// The state of its resource after the input, or `None` if the spec forbids it.
    pub fn after(&mut self, state: &State, input: Input) -> Option<State> {
        let Some(stimulus) = self.stimulus(input) else { return Some(state.clone()) };
        self.outcomes.clear();
        self.spec.respond(state, stimulus, self.topology, &mut self.outcomes);
        self.outcomes.first().map(|outcome| outcome.state.clone())
    }

    /// The rule that the input fires.
    pub fn rule(&self, state: &State, input: Input) -> Option<usize> {
        self.spec.rule(state, self.stimulus(input)?, self.topology)
    }

    pub fn allows(&self, state: &State, input: Input) -> bool {
        match self.stimulus(input) {
            None | Some(Stimulus::Tick) => true,
            Some(stimulus) => self
                .spec
                .rule(state, stimulus, self.topology)
                .is_some_and(|rule| !self.spec.rules()[rule].forbids),
        }
    }

    fn stimulus(&self, input: Input) -> Option<Stimulus> {
        let is_seen = input.kind.is_call() || input.kind == InputKind::Tick;
        (is_seen && self.topology.is_valid(input)).then(|| Stimulus::of(input))
    }

    /// Every rule that the scenario fires, in order.
    pub fn firings(spec: &Spec, scenario: &Scenario) -> Vec<Firing> {
        let mut rehearsal = Rehearsal::new(spec, &scenario.topology);
        let (mut states, mut firings) = (BTreeMap::new(), Vec::new());
        for (at, &input) in scenario.inputs.iter().enumerate() {
            if rehearsal.stimulus(input).is_none() {
                continue;
            }
            let mut resources = i32::MIN..=i32::MAX;
            if input.kind.is_addressed() {
                states.entry(input.resource).or_insert_with(|| spec.initial());
                resources = input.resource..=input.resource;
            }
            for (_, state) in states.range_mut(resources) {
                if let Some(rule) = rehearsal.rule(state, input)
                    && let Some(next) = rehearsal.after(state, input)
                {
                    let holder = spec.probe(state, Probe::Owner, &scenario.topology).flatten();
                    let by_holder = holder.map(i32::from) == Some(input.process);
                    firings.push(Firing { at, rule, moved: *state != next, by_holder });
                    *state = next;
                }
            }
        }
        firings
    }
}
