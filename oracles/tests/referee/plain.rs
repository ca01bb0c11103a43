//! What a referee must say, from the spec and the monitors alone.

use arbcheck_oracles::ltl::{Monitors, Position, Rules, Standing};
use arbcheck_oracles::spec::{Outcome, Outcomes, Spec, State, Stimulus};
use arbcheck_oracles::{Probe, Process, ReplyKind, Status, Topology};
use std::collections::{BTreeMap, BTreeSet};

/// Resources with a broken property, or with `None` for a deviation from the spec.
pub type Faults = BTreeSet<(usize, Option<usize>)>;

#[derive(Clone)]
pub struct Resource {
    /// There is none once the arbiter has left the spec.
    pub states: Vec<State>,
    pub monitors: Monitors,
    pub last_rule: Option<usize>,
}

pub struct Plain<'a> {
    spec: &'a Spec,
    topology: &'a Topology,
    pub resources: Vec<Resource>,
    pub touched: Vec<usize>,
    pub premises: Vec<u64>,
    /// How often each rule has fired, by the rule before it.
    pub firings: BTreeMap<(Option<usize>, usize), u64>,
}

impl<'a> Plain<'a> {
    pub fn new(spec: &'a Spec, topology: &'a Topology) -> Self {
        let premises = vec![0; spec.properties().len()];
        Self {
            spec,
            topology,
            resources: Vec::new(),
            touched: Vec::new(),
            premises,
            firings: BTreeMap::new(),
        }
    }

    pub fn start(&mut self, topology: &'a Topology) {
        self.topology = topology;
        let monitors = Monitors::new(self.rules());
        let fresh = Resource { states: vec![self.spec.initial()], monitors, last_rule: None };
        (self.resources, self.touched) = (vec![fresh; topology.resources()], Vec::new());
    }

    pub fn rules(&self) -> Rules<'a> {
        Rules {
            properties: self.spec.properties(),
            topology: self.topology,
            withdrawal: self.spec.withdrawal(),
        }
    }

    pub fn outcomes(&self, resource: usize, stimulus: Stimulus) -> Vec<Outcome> {
        let mut outcomes = Outcomes::default();
        for state in &self.resources[resource].states {
            self.spec.respond(state, stimulus, self.topology, &mut outcomes);
        }
        outcomes.to_vec()
    }

    pub fn rule(&self, resource: usize, stimulus: Stimulus) -> Option<usize> {
        self.spec.rule(self.resources[resource].states.first()?, stimulus, self.topology)
    }

    /// Outside a spec that forbids anything, only the idle ask, and only the others free.
    pub fn admits(&self, resource: usize, stimulus: Stimulus) -> bool {
        let Resource { states, monitors, .. } = &self.resources[resource];
        match (stimulus, stimulus.sender().map(|sender| monitors.standing(sender))) {
            _ if !states.is_empty() => !self.outcomes(resource, stimulus).is_empty(),
            _ if !self.spec.forbids_any() => true,
            (Stimulus::Request(_), standing) => standing == Some(Standing::Idle),
            (_, Some(Standing::Pending)) => self.spec.withdrawal(),
            (_, standing) => standing != Some(Standing::Idle),
        }
    }

    /// An answer on one resource. It has `strayed` if it had replies for another too.
    pub fn answer(
        &mut self,
        resource: usize,
        stimulus: Stimulus,
        (status, replies, strayed): (Status, &[(ReplyKind, Process)], bool),
        faults: &mut Faults,
    ) {
        let rule = self.rule(resource, stimulus);
        let mut outcomes = self.outcomes(resource, stimulus);
        outcomes.retain(|outcome| outcome.returns.accepts(status) && outcome.replies == replies && !strayed);
        let states = &mut self.resources[resource].states;
        faults.extend((outcomes.is_empty() && !states.is_empty()).then_some((resource, None)));
        *states =
            BTreeSet::from_iter(outcomes.into_iter().map(|outcome| outcome.state)).into_iter().collect();
        let input = (status == Status::OK).then(|| (stimulus.input(0).kind, stimulus.sender().unwrap_or(0)));
        self.watch(resource, rule, Position { input, replies }, faults);
    }

    pub fn watch(&mut self, resource: usize, rule: Option<usize>, position: Position, faults: &mut Faults) {
        let (rules, rule) = (self.rules(), rule.unwrap_or(self.spec.rules().len()));
        let Resource { states, monitors, last_rule } = &mut self.resources[resource];
        self.touched.extend(last_rule.is_none().then_some(resource));
        *self.firings.entry((last_rule.replace(rule), rule)).or_default() += 1;
        let mut violations = Vec::new();
        let met = position.parts().fold(0, |met, part| met | monitors.step(rules, part, &mut violations));
        self.premises.iter_mut().enumerate().for_each(|(property, count)| *count += met >> property & 1);
        faults.extend(violations.iter().map(|violation| (resource, Some(violation.property))));
        let mut named = Vec::new();
        states.iter().for_each(|state| self.spec.processes(state, |process| named.push(process)));
        monitors.retire(rules, |member| named.contains(&member));
    }

    /// What all states agree on, with -1 for nobody.
    pub fn probe(&self, resource: usize, probe: Probe) -> Option<i32> {
        let states = self.resources[resource].states.iter();
        let mut answers =
            BTreeSet::from_iter(states.map(|state| self.spec.probe(state, probe, self.topology)));
        answers.pop_first()?.filter(|_| answers.is_empty()).map(|answer| answer.map_or(-1, i32::from))
    }

    pub fn open(&self) -> BTreeSet<(usize, usize)> {
        let on = |&at: &usize| {
            self.resources[at].monitors.open(self.rules()).into_iter().map(move |open| (at, open.property))
        };
        self.touched.iter().flat_map(on).collect()
    }
}
