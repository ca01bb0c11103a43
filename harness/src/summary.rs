//! Fills in a report from the counts and findings of a check.

use crate::ledger::Ledger;
use crate::provenance::spec_files;
use arbcheck_oracles::referee::Tally;
use arbcheck_oracles::spec::{Rule, Spec};
use arbcheck_reports::{
    Coverage, Finding, Hits, Outcome, PairHits, PropertyResult, Provenance, Report, Size, SpecSummary,
    Transition, Verdict, counted,
};

/// A report with its spec, verdict, properties and coverage of the spec.
pub(crate) fn summarise(spec: &Spec, tally: &Tally, steps: u64, findings: Vec<Finding>) -> Report {
    let property = |(index, property): (usize, &arbcheck_oracles::ltl::Property)| {
        let violated =
            findings.iter().any(|finding| finding.violates.iter().any(|name| name == property.name()));
        let premises = tally.premises(index).max(violated.into());
        PropertyResult {
            name: property.name().into(),
            formula: property.formula().into(),
            meaning: property.meaning().into(),
            outcome: match premises {
                _ if violated => Outcome::Violated,
                0 => Outcome::NotExercised,
                _ => Outcome::Held,
            },
            premises,
        }
    };
    Report {
        verdict: match steps {
            _ if !findings.iter().all(Finding::is_accepted) => Verdict::Fail,
            0 => Verdict::Inconclusive,
            _ => Verdict::Pass,
        },
        spec: SpecSummary {
            name: spec.name().into(),
            parameters: spec.parameters().into(),
            differences: spec.differences(),
        },
        steps,
        properties: spec.properties().iter().enumerate().map(property).collect(),
        coverage: coverage(spec, tally),
        findings,
        provenance: Provenance { specs: spec_files(spec), ..Provenance::default() },
        ..Report::default()
    }
}

fn coverage(spec: &Spec, tally: &Tally) -> Coverage {
    let cells = || spec.rules().iter().enumerate().filter(|(_, rule)| !rule.forbids);
    let state = |(state, name): (usize, &String)| Hits {
        name: name.clone(),
        hits: cells().filter(|(_, rule)| rule.state == state).map(|(index, _)| tally.rule(index)).sum(),
    };
    let pairs =
        cells().flat_map(|first| cells().map(move |second| (first, second, tally.pair(first.0, second.0))));
    Coverage {
        states: spec.state_names().iter().enumerate().map(state).collect(),
        cells: cells()
            .map(|(index, rule)| Hits { name: rule.name.clone(), hits: tally.rule(index) })
            .collect(),
        cell_pairs: (pairs.filter(|&(.., hits)| hits > 0))
            .map(|((_, first), (_, second), hits)| PairHits {
                first: first.name.clone(),
                second: second.name.clone(),
                hits,
            })
            .collect(),
        transitions: cells().map(|(_, rule)| transition(spec, rule)).collect(),
        ..Coverage::default()
    }
}

fn transition(spec: &Spec, rule: &Rule) -> Transition {
    let state = |state: usize| spec.state_names()[state].clone();
    Transition {
        cell: rule.name.clone(),
        rule: rule.text.clone(),
        from: state(rule.state),
        to: rule.targets().into_iter().map(state).collect(),
    }
}

/// As `summarise`, with the runs and topologies.
pub(crate) fn summarise_runs(spec: &Spec, ledger: &Ledger, findings: Vec<Finding>) -> Report {
    let size = |&(processes, resources): &(usize, usize)| Size { processes, resources };
    let mut report = summarise(spec, &ledger.tally, ledger.steps, findings);
    report.coverage.runs = ledger.runs;
    report.coverage.topologies = ledger.sizes.iter().map(size).collect();
    report.coverage.declined = ledger.declined.iter().map(size).collect();
    if ledger.undecided > 0 {
        let runs = counted(ledger.undecided, "run");
        report.left_out.push(format!("{runs} with too many orders to decide, or too many inputs to record"));
        if report.verdict == Verdict::Pass {
            report.verdict = Verdict::Inconclusive;
        }
    }
    report
}
