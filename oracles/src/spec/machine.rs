//! The compiled rules. The core is a table over control states and roles; the wrapper turns the
//! sender's number into a role, and the variables of the replies back into numbers.

use super::guard::{Bindings, Context, Selector};
use super::rule::{Rule, Trigger};
use super::state::Layout;
use super::{Outcomes, Returns, State, Stimulus};
use crate::ltl::Symmetry;
use crate::{Probe, Process, Topology};
use std::collections::HashSet;

/// The most internal steps that follow one stimulus: enough to visit every process twice.
const MAX_INTERNAL_STEPS: usize = 2 * Topology::MAX_PROCESSES;

/// What each [`Probe`] must show in a control state; `None` if it is not compared.
pub(crate) type Probes = [Option<Selector>; Probe::ALL.len()];

#[derive(Debug)]
pub(crate) struct Machine {
    pub layout: Layout,
    pub rules: Vec<Rule>,
    probes: Vec<Probes>,
    /// The rules to try, in order: a row for each control state, a column for each trigger.
    cells: Vec<Vec<usize>>,
    columns: usize,
    pub has_ticks: bool,
    pub has_internal: bool,
}

impl Machine {
    /// Takes rules in order of precedence, and leaves out those that can be seen never to fire.
    pub fn new(layout: Layout, mut rules: Vec<Rule>, probes: Vec<Probes>) -> Self {
        let columns = Trigger::count(layout.width());
        let cell = |rule: &Rule| rule.state * columns + rule.trigger.column();
        let mut decided = HashSet::new();
        rules.sort_by_key(|rule| rule.state);
        rules.retain(|rule| {
            let live = rule.guard.constant() != Some(false) && !decided.contains(&cell(rule));
            if rule.is_unconditional() {
                decided.insert(cell(rule));
            }
            live
        });
        number_namesakes(&mut rules);

        let mut cells = vec![Vec::new(); probes.len() * columns];
        for (index, rule) in rules.iter().enumerate() {
            cells[cell(rule)].push(index);
        }
        let has = |trigger| rules.iter().any(|rule| rule.trigger == trigger);
        let (has_ticks, has_internal) = (has(Trigger::Tick), has(Trigger::Internal));
        Self { layout, rules, probes, cells, columns, has_ticks, has_internal }
    }

    pub fn symmetry(&self) -> Symmetry {
        let lists = self.layout.lists();
        let probes = self.probes.iter().flatten().flatten().map(|selector| selector.symmetry(lists));
        self.rules.iter().map(|rule| rule.symmetry(lists)).chain(probes).fold(Symmetry::Full, Ord::max)
    }

    pub fn compares_processes(&self, rule: usize) -> bool {
        let mut rivals = self.cells.iter().filter(|cell| cell.contains(&rule)).flat_map(|cell| cell.iter());
        rivals.any(|&rival| self.rules[rival].symmetry(self.layout.lists()) != Symmetry::Full)
    }

    /// The stimulus as the core sees it.
    #[inline]
    pub fn trigger(&self, state: &State, stimulus: Stimulus) -> Trigger {
        let role = |sender| self.layout.registers(state).iter().take_while(|&&it| it != sender).count();
        match stimulus {
            Stimulus::Request(sender) => Trigger::Request(role(sender)),
            Stimulus::Free(sender) => Trigger::Free(role(sender)),
            Stimulus::Tick => Trigger::Tick,
            Stimulus::Internal => Trigger::Internal,
        }
    }

    /// The rules to try for a stimulus, and the bindings that they start from.
    #[inline]
    fn cell(&self, context: &Context, stimulus: Stimulus) -> (&[usize], Bindings) {
        let (mut bindings, trigger) = (context.bindings(), self.trigger(context.state, stimulus));
        if let Some((role, sender)) = trigger.sender().zip(stimulus.sender()) {
            bindings[role] = sender;
        }
        (self.rules_for(context.state.control(), trigger), bindings)
    }

    #[inline]
    pub fn rule(&self, state: &State, stimulus: Stimulus, topology: &Topology) -> Option<usize> {
        self.matching(state, stimulus, topology).next()
    }

    /// The rules that match, of which the first fires.
    #[inline]
    pub fn matching<'a>(
        &'a self,
        state: &'a State,
        stimulus: Stimulus,
        topology: &'a Topology,
    ) -> impl Iterator<Item = usize> + 'a {
        let context = Context { layout: &self.layout, state, topology };
        let (cell, mut bindings) = self.cell(&context, stimulus);
        cell.iter().copied().filter(move |&rule| self.rules[rule].matches(&context, &mut bindings))
    }

    /// What a matching rule would do if it were the first.
    pub fn outcomes_of(
        &self,
        rule: usize,
        state: &State,
        stimulus: Stimulus,
        topology: &Topology,
    ) -> Outcomes {
        let context = Context { layout: &self.layout, state, topology };
        let mut outcomes = Outcomes::default();
        self.rules[rule].fire(&context, &mut self.cell(&context, stimulus).1, &mut outcomes);
        outcomes
    }

    /// The rules of a control state for a trigger, in the order in which they are tried.
    #[inline]
    pub fn rules_for(&self, state: usize, trigger: Trigger) -> &[usize] {
        &self.cells[state * self.columns + trigger.column()]
    }

    #[inline]
    pub fn step(&self, state: &State, stimulus: Stimulus, topology: &Topology, outcomes: &mut Outcomes) {
        let context = Context { layout: &self.layout, state, topology };
        let (cell, mut bindings) = self.cell(&context, stimulus);
        let fired = cell.iter().any(|&rule| self.rules[rule].fire(&context, &mut bindings, outcomes));
        if !fired && stimulus == Stimulus::Tick {
            outcomes.push(Returns::Ok, state);
        }
    }

    /// Continues the outcomes from `next` on by internal steps, until none is due.
    pub fn settle(&self, mut next: usize, topology: &Topology, outcomes: &mut Outcomes) {
        let mut steps = 0;
        while next < outcomes.len() && steps < MAX_INTERNAL_STEPS {
            if self.rule(&outcomes[next].state, Stimulus::Internal, topology).is_some() {
                outcomes
                    .continue_from(next, |state, more| self.step(state, Stimulus::Internal, topology, more));
                steps += 1;
            } else {
                next += 1;
            }
        }
    }

    #[inline]
    pub fn probe(&self, state: &State, probe: Probe, topology: &Topology) -> Option<Option<Process>> {
        let selector = self.probes[state.control()][probe as usize]?;
        let context = Context { layout: &self.layout, state, topology };
        Some(selector.select(&context, &context.bindings()))
    }
}

/// Tells apart rules that have no name of their own and share a trigger.
fn number_namesakes(rules: &mut [Rule]) {
    for index in (0..rules.len()).rev() {
        let earlier = rules[..index].iter().filter(|rule| rule.name == rules[index].name).count();
        if earlier > 0 {
            rules[index].name += &format!(" ({})", earlier + 1);
        }
    }
}
