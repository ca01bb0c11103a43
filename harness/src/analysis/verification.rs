//! The report of `verify`.

use super::steps::{finding, inputs, step, unanswered};
use super::{Analysis, Fairness, blank, criterion, listed, outcome, unfinished};
use crate::{Finding, Report, Topology};
use arbcheck_oracles::graph::{Budget, Lasso};
use arbcheck_oracles::ltl::{Property, Symmetry};
use arbcheck_oracles::spec::{Claim, Spec};
use arbcheck_oracles::verify::{
    Core, CoreStep, Counterexample, Extent, Flaw, Inspection, Judgement, Obstacle, Suspicion, Verifier,
    inspect,
};
use arbcheck_reports::{Outcome, Step, counted};
use std::collections::BTreeMap;

/// The full systems with which a core is compared have so many sizes, and at most so many states.
const SIZES: usize = 4;
const FULL_STATES: usize = 20_000;
/// The built-in property that, with no end to the requests, is freedom from starvation.
const RESPONSE: &str = "response";

struct Verification<'a> {
    analysis: &'a Analysis,
    spec: &'a Spec,
    topology: &'a Topology,
    budget: Budget,
    report: Report,
}

pub(super) fn verify(analysis: &Analysis, spec: &Spec, topology: &Topology) -> Report {
    let mut run = Verification { analysis, spec, topology, budget: analysis.budget(), report: blank(spec) };
    let inspection = inspect(spec, topology, run.budget);
    run.rules(&inspection);
    if inspection.flaws.iter().any(|flaw| flaw.suspicion == Suspicion::Livelock) {
        run.report.left_out.push("the properties and claims, which need internal steps to end".into());
    } else {
        run.properties(inspection.extent.is_ok());
        run.core();
    }
    Report { states: Some(inspection.states as u64), ..run.report }
}

impl Verification<'_> {
    fn scope(&self, extent: Extent) -> String {
        match extent {
            Extent::EverySize => "for any number of processes and resources".into(),
            Extent::TheseProcesses => format!("for {} and any number of resources", self.cast()),
        }
    }

    /// The processes, with their priorities if those can matter.
    fn cast(&self) -> String {
        match self.spec.symmetry() {
            Symmetry::Full if self.spec.invariants().is_empty() => {
                counted(self.topology.processes() as u64, "process")
            }
            _ => super::refinement::cast(self.topology),
        }
    }

    fn rules(&mut self, inspection: &Inspection) {
        let Inspection { flaws, cleared, unused, extent, symmetry, states, transitions } = inspection;
        let reduction = match symmetry {
            Symmetry::Full => "up to any renaming of processes",
            Symmetry::ByPriority => "up to renamings that keep priorities",
            Symmetry::None => "with no symmetry, as the rules read process numbers",
        };
        let (states, transitions) =
            (counted(*states as u64, "state"), counted(*transitions as u64, "transition"));
        let cast = self.cast();
        self.report
            .notes
            .push(format!("One resource among {cast} has {states} and {transitions}, {reduction}."));
        flaws.iter().for_each(|flaw| self.flaw(flaw));

        let extent = match *extent {
            Ok(extent) => extent,
            Err(spent) => return self.report.left_out.push(unfinished("the rules", spent)),
        };
        let scope = self.scope(extent);
        let checks =
            [("completeness", "Every request and free has a rule."), ("quiescence", "Internal steps end.")];
        let invariants = self.spec.invariants().iter().map(|it| (it.name.as_str(), it.text.as_str()));
        let mut held = Vec::new();
        for (name, meaning) in checks.into_iter().chain(invariants) {
            let holds = flaws.iter().all(|flaw| self.name(flaw.suspicion) != name);
            self.report.properties.push(criterion(name, meaning, "", outcome(holds)));
            held.extend(holds.then_some(name));
        }
        self.guarantee(&held, &scope);
        for &suspicion in cleared {
            if let Some(what) = self.unreachable(suspicion) {
                self.report.guarantees.push(format!("No run reaches {what}, {scope}."));
            }
        }
        for rule in unused.iter().map(|&rule| &self.spec.rules()[rule]) {
            let headline =
                format!("the rule `{}` ({}:{}) never fires, {scope}", rule.name, rule.file, rule.line);
            let unused = finding(
                "unused-rule",
                headline,
                self.topology,
                Lasso { prefix: vec![], cycle: vec![] },
                false,
            );
            self.warn(Finding { rule: Some(rule.into()), ..unused }, "");
        }
    }

    fn name(&self, suspicion: Suspicion) -> &str {
        match suspicion {
            Suspicion::Gap { .. } => "completeness",
            Suspicion::Invariant(index) => &self.spec.invariants()[index].name,
            Suspicion::Livelock => "quiescence",
            Suspicion::Overlap(..) => "consistency",
        }
    }

    /// The critical state of a suspicion that has no row in the table.
    fn unreachable(&self, suspicion: Suspicion) -> Option<String> {
        match suspicion {
            Suspicion::Gap { state, request, .. } => {
                let (input, state) =
                    (if request { "request" } else { "free" }, &self.spec.state_names()[state]);
                Some(format!("a {input} in `{state}` that the conditions of its rules leave out"))
            }
            Suspicion::Overlap(first, second) => Some(format!(
                "a clash of the rules {}",
                listed([first, second].map(|it| &self.spec.rules()[it].name), "and")
            )),
            Suspicion::Invariant(_) | Suspicion::Livelock => None,
        }
    }

    fn flaw(&mut self, flaw: &Flaw) {
        let (headline, remedy) = flaw.describe(self.spec);
        let mut run = flaw.run.clone().map(|it| step(self.spec, 0, &it));
        run.prefix.extend(flaw.stimulus.map(unanswered));
        let found = Finding {
            rule: flaw.rule().map(|rule| (&self.spec.rules()[rule]).into()),
            cause: format!("To mend it: {remedy}."),
            ..finding(
                self.name(flaw.suspicion),
                headline,
                self.topology,
                run,
                flaw.suspicion == Suspicion::Livelock,
            )
        };
        match flaw.is_fatal() {
            true => self.report.findings.push(found),
            false => self.warn(found, &format!(", after {}: {remedy}", inputs(&flaw.run.prefix))),
        }
    }

    fn warn(&mut self, finding: Finding, more: &str) {
        match self.analysis.strict {
            true => self.report.findings.push(finding),
            false => self.report.notes.push(format!("Warning: {}{more}.", finding.headline)),
        }
    }

    fn guarantee(&mut self, names: &[&str], scope: &str) {
        if !names.is_empty() {
            let verb = if names.len() == 1 { "holds" } else { "hold" };
            self.report.guarantees.push(format!("{} {verb} {scope}.", listed(names, "and")));
        }
    }

    /// If the spec's own states were too many, only a short violation is worth looking for.
    fn properties(&mut self, explored: bool) {
        let budget = if explored { self.budget } else { self.budget.at_most(self.budget.states / 100) };
        let mut verifier = Verifier::new(self.spec, self.topology.clone(), budget);
        let mut held = BTreeMap::<_, Vec<_>>::new();
        for property in self.spec.properties() {
            let (judgement, premise) = self.judge(&mut verifier, property);
            let outcome = match judgement {
                Judgement::Holds(extent) => {
                    held.entry(format!("{}, {premise}", self.scope(extent)))
                        .or_default()
                        .push(property.name());
                    Outcome::Held
                }
                Judgement::Vacuous => Outcome::NotExercised,
                Judgement::Fails(found) => {
                    self.report.findings.push(self.violation(property, found));
                    Outcome::Violated
                }
                Judgement::Open(obstacle) => {
                    self.leave_out(property.name(), obstacle);
                    continue;
                }
            };
            self.report.properties.push(criterion(
                property.name(),
                property.meaning(),
                property.formula(),
                outcome,
            ));
        }
        held.iter().for_each(|(scope, names)| self.guarantee(names, scope));
    }

    /// Decides a property, and says under which premise. It is the weaker one where that will do.
    fn judge(
        &mut self,
        verifier: &mut Verifier,
        property: &Property,
    ) -> (Judgement<Counterexample>, &'static str) {
        let (name, asked) = (property.name(), self.analysis.fairness);
        if asked == Fairness::None {
            return (verifier.check(property, asked), "with no fairness");
        }
        match verifier.check(property, Fairness::Holders) {
            Judgement::Fails(found) if found.is_endless && asked == Fairness::Drain => {
                let drained = verifier.check(property, asked);
                if matches!(drained, Judgement::Holds(_)) {
                    let what = match (name, &found.processes[..]) {
                        (RESPONSE, [process]) => format!("Process {process} can starve"),
                        _ => format!("`{name}` fails"),
                    };
                    let (prefix, cycle) = (inputs(&found.run.prefix), inputs(&found.run.cycle));
                    self.report.notes.push(format!(
                        "{what} if requests never stop: {prefix}, then {cycle} forever. With --fairness holders that is a finding."
                    ));
                }
                (drained, "if holders free and requests stop")
            }
            judgement => {
                if let (RESPONSE, Judgement::Holds(extent)) = (name, &judgement) {
                    self.report
                        .guarantees
                        .push(format!("No process starves, {}, if holders free.", self.scope(*extent)));
                }
                (judgement, "if holders free")
            }
        }
    }

    fn violation(
        &self,
        property: &Property,
        Counterexample { processes, run, is_endless }: Counterexample,
    ) -> Finding {
        let how = if is_endless { "an endless run" } else { "a run" };
        let instance = self.report.names.instance(&processes, 0);
        let headline = format!("{how} of the spec breaks `{}` {instance}", property.name());
        let rule = run.prefix.last().filter(|_| !is_endless).and_then(|last| last.rule);
        Finding {
            rule: rule.map(|rule| (&self.spec.rules()[rule]).into()),
            ..finding(
                property.name(),
                headline,
                self.topology,
                run.map(|it| step(self.spec, 0, &it)),
                is_endless,
            )
        }
    }

    fn leave_out(&mut self, name: &str, obstacle: Obstacle) {
        self.report.left_out.push(match obstacle {
            Obstacle::Spent(spent) => unfinished(&format!("`{name}`"), spent),
            Obstacle::Formula => format!("`{name}`: its automaton would be too large; split it"),
            Obstacle::NoCore => {
                format!("`{name}`: a claim needs a spec with no list and few registers; retract it")
            }
        });
    }

    fn core(&mut self) {
        let claims = self.spec.claims();
        let core = match Core::new(self.spec, self.budget) {
            Ok(core) => core,
            Err(obstacle) => return claims.iter().for_each(|claim| self.leave_out(&claim.name, obstacle)),
        };
        let mut held = Vec::new();
        for claim in claims {
            match core.check(claim) {
                Judgement::Open(obstacle) => {
                    self.leave_out(&claim.name, obstacle);
                    continue;
                }
                Judgement::Fails(run) => self.report.findings.push(self.false_claim(&core, claim, run)),
                _ => held.push(claim.name.as_str()),
            }
            let outcome = outcome(held.last() == Some(&claim.name.as_str()));
            self.report.properties.push(criterion(&claim.name, &claim.meaning, &claim.text, outcome));
        }
        self.guarantee(&held, &format!("of the core, and so {}", self.scope(Extent::EverySize)));

        let budget = self.budget.at_most(FULL_STATES);
        let fewest = core.roles().max(3);
        let most =
            (fewest..fewest + SIZES).take_while(|&size| core.stands_for(size, budget) == Ok(true)).last();
        self.report.guarantees.extend(most.map(|most| {
            format!(
                "The core has {}. With `outranks` as a free input, it is bisimilar to the symmetry quotient of \
                 the full system for {fewest} to {most} processes.",
                counted(core.states() as u64, "state")
            )
        }));
    }

    fn false_claim(&self, core: &Core, claim: &Claim, run: Lasso<CoreStep>) -> Finding {
        let describe = |CoreStep { from, to, step: taken, ranks }| {
            let ranks: Vec<_> = ranks.iter().map(|rank| (rank + 1).to_string()).collect();
            let states = self.spec.state_names();
            let remark = format!("{} -> {}, priorities {}", states[from], states[to], ranks.join(","));
            Step { remark, ..step(self.spec, 0, &taken) }
        };
        let roles = Topology::new(vec![1; core.roles()], 1).expect("a core has few roles");
        let headline = format!("a run of the core breaks `{}`", claim.name);
        Finding {
            cause: "The processes here are roles, numbered as the state names them, and each step has priorities of its own.".into(),
            ..finding(&claim.name, headline, &roles, run.map(describe), true)
        }
    }
}
