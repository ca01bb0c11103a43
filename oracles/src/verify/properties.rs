//! Model checking of the properties that monitors watch.
//!
//! The monitor's own table finds the shortest run that breaks a formula for good. What only an
//! endless run can break is left to the search for a fair cycle.

use super::model::{ARBITER_IDLES, Kind, Label, Model, Move, View, World};
use super::product::{Stride, refute};
use super::symmetry::{self, Classes};
use super::{Extent, Judgement, Obstacle};
use crate::graph::{Budget, Graph, Lasso, intern};
use crate::ltl::automaton::{DEAD, Entry, INITIAL};
use crate::ltl::formula::{Atom, Subject};
use crate::ltl::{Clause, Property, Reading, Symmetry, facts};
use crate::spec::Spec;
use crate::{Process, Topology};
use rustc_hash::FxHashMap;
use std::ops::ControlFlow;

/// Which endless runs count. In all of them the arbiter takes the internal steps that stay due.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Fairness {
    /// Those in which holders free and requests stop, as in the drain that ends a test.
    Drain,
    /// Those in which holders free. A process that waits forever in one of them starves.
    Holders,
    /// All, so that a formula can state its own premise.
    None,
}

/// A run that breaks a property.
#[derive(Clone, Debug)]
pub struct Counterexample {
    /// The value of each process variable.
    pub processes: Vec<Process>,
    /// The steps.
    pub run: Lasso<Move>,
    /// Whether it takes forever. With an empty cycle, nothing happens after the prefix.
    pub is_endless: bool,
}

impl Counterexample {
    fn in_order_of_appearance(self, classes: &Classes) -> Self {
        let mut order = Vec::new();
        let senders = self.run.prefix.iter().chain(&self.run.cycle).filter_map(|step| step.stimulus.sender());
        for process in senders.chain(self.processes.iter().copied()) {
            intern(&mut order, process);
        }
        let rename = classes.renaming(&order);
        let processes = self.processes.into_iter().map(&rename).collect();
        Self { processes, run: self.run.map(|step| step.renamed(&rename)), ..self }
    }
}

/// Checks properties of one spec on one topology. They share the graphs that it explores.
pub struct Verifier<'a> {
    spec: &'a Spec,
    topology: Topology,
    budget: Budget,
    least: Symmetry,
    /// The graph of each view, and whether it is saturated.
    graphs: FxHashMap<View, (Graph<World, Label>, bool)>,
}

/// What the instances of a property have shown so far.
struct Evidence {
    shortest: Option<Counterexample>,
    obstacle: Option<Obstacle>,
    exercised: bool,
    saturated: bool,
}

impl<'a> Verifier<'a> {
    /// The spec's internal steps must [end](super::inspect). The budget is that of each search.
    pub fn new(spec: &'a Spec, topology: Topology, budget: Budget) -> Self {
        Self { spec, topology, budget, least: Symmetry::Full, graphs: FxHashMap::default() }
    }

    /// Explores every state, and not one of each set of renamings.
    #[cfg(test)]
    pub(super) fn without_symmetry(self) -> Self {
        Self { least: Symmetry::None, ..self }
    }

    /// Decides a property for all values of its variables. Where the spec has internal steps, it
    /// must hold both if they are part of an input's answer and if they come later.
    pub fn check(&mut self, property: &Property, fairness: Fairness) -> Judgement<Counterexample> {
        let mut evidence = Evidence { shortest: None, obstacle: None, exercised: false, saturated: true };
        let timings: &[_] = if self.spec.has_internal() { &[true, false] } else { &[true] };
        for clause in property.clauses() {
            evidence.saturated &= self.is_typical(clause);
            for watched in self.instances(clause) {
                for &synchronous in timings {
                    // One search that cannot finish shows that the others would not.
                    if evidence.obstacle.is_none() {
                        let view = View { watched: Some(watched.clone()), synchronous };
                        evidence.obstacle = self.examine(clause, &view, fairness, &mut evidence).err();
                    }
                }
            }
        }
        match evidence {
            Evidence { shortest: Some(run), .. } => Judgement::Fails(run),
            Evidence { obstacle: Some(obstacle), .. } => Judgement::Open(obstacle),
            Evidence { exercised: false, .. } => Judgement::Vacuous,
            Evidence { saturated: true, .. } => Judgement::Holds(Extent::EverySize),
            _ => Judgement::Holds(Extent::TheseProcesses),
        }
    }

    fn symmetry(&self) -> Symmetry {
        symmetry::of_rules(self.spec).max(self.least)
    }

    /// Values for the variables: one choice of each kind that the rules can tell apart.
    fn instances(&self, clause: &Clause) -> Vec<Vec<Process>> {
        let finer = Classes::new(&self.topology, self.symmetry().max(clause.guard.symmetry()), &[]);
        let classes = Classes::new(&self.topology, self.symmetry(), &[]);
        let mut kinds = std::collections::BTreeMap::new();
        for p in finer.representatives(&[]) {
            let partners = if clause.arity == 2 { finer.representatives(&[p]) } else { vec![p] };
            for q in partners.into_iter().filter(|&q| clause.guard.admits(&self.topology, [p, q])) {
                let kind = [(p == q).into(), classes.of(p), classes.of(q)];
                let kind = if clause.arity == 0 { [0; 3] } else { kind };
                kinds.entry(kind).or_insert_with(|| [p, q][..clause.arity].to_vec());
            }
        }
        kinds.into_values().collect()
    }

    /// Whether every instance in any topology is like one here, given enough strangers.
    fn is_typical(&self, clause: &Clause) -> bool {
        // That somebody is idle is the one fact that an added stranger changes.
        let counts_strangers = |atom: &Atom| {
            matches!(atom.subject, Subject::Anyone | Subject::Another)
                && atom.fact & facts::at_rest(facts::IDLE) != 0
        };
        let (priorities, levels) = (self.topology.priorities(), self.topology.levels());
        let has_pair = |level: &u32| priorities.iter().filter(|&priority| priority == level).count() >= 2;
        let ranks = match clause.guard.symmetry() {
            Symmetry::Full => 1,
            Symmetry::ByPriority => self.spec.max_levels().unwrap_or(2).min(2),
            Symmetry::None => return false,
        };
        has_every_level(self.spec, &self.topology, self.symmetry())
            && levels.len() >= ranks
            && levels.iter().all(has_pair)
            && !clause.atoms.iter().any(counts_strangers)
    }

    fn examine(
        &mut self,
        clause: &Clause,
        view: &View,
        fairness: Fairness,
        evidence: &mut Evidence,
    ) -> Result<(), Obstacle> {
        let Self { spec, topology, budget, least, graphs } = self;
        if graphs.values().map(|(graph, _)| graph.len()).sum::<usize>() > budget.states / 2 {
            graphs.retain(|kept, _| kept == view);
        }
        let mut model = Model::new(spec, topology, view, *least);
        let (graph, saturated) = graphs.entry(view.clone()).or_insert_with(|| {
            let graph = model.explore(*budget);
            let saturated = model.is_saturated(&graph);
            (graph, saturated)
        });
        evidence.saturated &= *saturated;

        let finite = monitor(graph, clause, *budget, &mut evidence.exercised)?;
        let is_endless = finite.is_none();
        let run = match finite {
            None => refute(graph, &clause.formula, *budget, |label| stride(clause, label, fairness))?,
            finite => finite,
        };
        let Some(run) = run else { return Ok(()) };
        let processes = view.watched.clone().unwrap_or_default();
        let found = Counterexample { processes, run: model.lift(graph, &run).0, is_endless };
        let alike = symmetry::of_rules(spec).max(clause.guard.symmetry()).max(Symmetry::ByPriority);
        let found = found.in_order_of_appearance(&Classes::new(topology, alike, &[]));
        let rank = |it: &Counterexample| (it.is_endless, it.run.size());
        evidence.shortest = evidence.shortest.take().into_iter().chain([found]).min_by_key(rank);
        Ok(())
    }
}

/// Whether a topology has all the priorities that the rules could ever tell apart.
pub(super) fn has_every_level(spec: &Spec, topology: &Topology, symmetry: Symmetry) -> bool {
    match symmetry {
        Symmetry::Full => true,
        Symmetry::ByPriority => spec.max_levels() == Some(topology.levels().len()),
        Symmetry::None => false,
    }
}

/// A shortest run at whose end the clause's monitor reports a violation.
fn monitor(
    graph: &Graph<World, Label>,
    clause: &Clause,
    budget: Budget,
    exercised: &mut bool,
) -> Result<Option<Lasso>, Obstacle> {
    *exercised |= !clause.automaton.has_premise();
    let product = Graph::explore((0, INITIAL), budget, |&(state, watch), successors| {
        if watch == DEAD {
            return ControlFlow::Break(());
        }
        for (number, edge) in graph.leaving(state).filter(|(_, edge)| edge.label.kind != Kind::Rest) {
            let read = |watch, &Reading { first, second, census }| {
                let entry = clause.automaton.step(watch, first, second, census);
                *exercised |= entry.flags() & Entry::PREMISE != 0;
                entry.state()
            };
            successors
                .push((number, (edge.target(), edge.label.readings.iter().flatten().fold(watch, read))));
        }
        ControlFlow::Continue(())
    });
    product.finished()?;
    Ok(product.goal().map(|goal| Lasso::finite(product.labels(product.path_to(goal)))))
}

fn stride(clause: &Clause, label: &Label, fairness: Fairness) -> Stride {
    Stride {
        letters: label.readings.map(|reading| reading.map(|reading| clause.automaton.letter(reading))),
        is_final: label.kind == Kind::Rest,
        debts: match fairness {
            Fairness::Drain if label.kind == Kind::Request => None,
            Fairness::Drain | Fairness::Holders => Some(label.debts()),
            Fairness::None => Some(label.debts() & ARBITER_IDLES),
        },
    }
}
