//! The report of `refine`.

use super::size::overflowing;
use super::steps::{finding, inputs, step, unanswered};
use super::{Analysis, Model, Quality, blank, criterion, listed, outcome, unfinished};
use crate::provenance::spec_files;
use crate::{Finding, Report, Topology};
use arbcheck_oracles::graph::Lasso;
use arbcheck_oracles::refine::{Comparison, Event, Mismatch, Side, Symptom, has, refines};
use arbcheck_oracles::spec::Spec;
use arbcheck_oracles::violates::CONFORMANCE;
use arbcheck_reports::counted;

const QUALITIES: [(Quality, &str, &str); 3] = [
    (Quality::DeadlockFree, "deadlock-free", "No stable state can refuse every input."),
    (Quality::LivelockFree, "livelock-free", "Internal steps end."),
    (Quality::Deterministic, "deterministic", "After no trace can it both perform and refuse an event."),
];

pub(super) fn refine(
    analysis: &Analysis,
    own: &Spec,
    spec: &Spec,
    model: Model,
    topology: &Topology,
) -> Report {
    let budget = analysis.budget();
    let mut report = Report { subject: own.name().into(), ..blank(spec) };
    report.provenance.files = spec_files(own);
    let comparison = refines(Side::Spec(own), Side::Spec(spec), model, topology, budget);
    report.states = Some(comparison.states as u64);
    record(&mut report, comparison, own, model, topology);
    if let Some(count) = overflowing(&[own, spec]).filter(|&count| count > topology.processes()) {
        report.notes.push(format!("No request finds a queue full: that takes --processes {count}."));
    }
    for (quality, name, meaning) in QUALITIES {
        let required = analysis.required.contains(&quality);
        match has(Side::Spec(own), quality, topology, budget).result {
            Ok(None) => report.properties.push(criterion(name, meaning, "", outcome(true))),
            Ok(Some(mismatch)) if required => {
                report.properties.push(criterion(name, meaning, "", outcome(false)));
                report.findings.push(explain(name, &mismatch, own, topology));
            }
            Ok(Some(Mismatch { trace, symptom })) => {
                report.notes.push(format!(
                    "It is not {name}: after {} {}.",
                    inputs(&trace),
                    sides(&symptom).0
                ));
            }
            Err(spent) if required => report.left_out.push(unfinished(name, spent)),
            Err(_) => {}
        }
    }
    report
}

/// Adds the result of a refinement check. The trace's rules, if it has any, are those of `own`.
pub(super) fn record(
    report: &mut Report,
    comparison: Comparison,
    own: &Spec,
    model: Model,
    topology: &Topology,
) {
    let model = match model {
        Model::Traces => "traces",
        Model::Failures => "failures",
        Model::FailuresDivergences => "failures-divergences",
    };
    let meaning = format!("It refines the spec in the {model} model.");
    match comparison.result {
        Ok(mismatch) => {
            report.properties.push(criterion(CONFORMANCE, &meaning, "", outcome(mismatch.is_none())));
            let holds =
                format!("It refines `{}` in the {model} model, for {}.", report.spec.name, cast(topology));
            report.guarantees.extend(mismatch.is_none().then_some(holds));
            report.findings.extend(mismatch.map(|mismatch| explain(CONFORMANCE, &mismatch, own, topology)));
        }
        Err(spent) => report.left_out.push(unfinished("the refinement", spent)),
    }
}

fn explain(name: &str, Mismatch { trace, symptom }: &Mismatch, own: &Spec, topology: &Topology) -> Finding {
    let mut prefix: Vec<_> = trace.iter().map(|it| step(own, 0, it)).collect();
    if let Symptom::Undefined(input) = symptom {
        prefix.push(unanswered(*input));
    }
    let (does, permitted) = sides(symptom);
    let headline = permitted.as_ref().map_or(does.clone(), |permitted| format!("{does}, where {permitted}"));
    let mut found = finding(name, headline, topology, Lasso { prefix, cycle: Vec::new() }, false);
    if let Some(fault) = found.trace.last_mut().and_then(|last| last.faults.last_mut()) {
        fault.detail = [does].into_iter().chain(permitted).collect::<Vec<_>>().join("\n");
    }
    found
}

/// What the implementation does, and what the spec says to that.
pub(super) fn sides(symptom: &Symptom) -> (String, Option<String>) {
    match symptom {
        Symptom::Performs(event, permitted) => {
            let is_input = |event: &Event| matches!(event, Event::Input(_));
            let permitted = match !is_input(event) && permitted.iter().all(is_input) {
                true => "no further reply".into(),
                false => events(permitted, "or"),
            };
            (format!("it performs `{event}`"), Some(format!("the spec permits {permitted}")))
        }
        Symptom::Accepts(accepted, required) => {
            let missing =
                |set: &Vec<Event>| listed(set.iter().filter(|event| !accepted.contains(event)), "and");
            let demand = match &required[..] {
                [] => "the spec is never stable".into(),
                sets => format!(
                    "the spec cannot refuse {}",
                    sets.iter().map(missing).collect::<Vec<_>>().join(", or else ")
                ),
            };
            (format!("it is quiescent, and accepts {}", events(accepted, "and")), Some(demand))
        }
        Symptom::Undefined(input) => {
            (format!("it leaves `{input}` undefined"), Some("the spec answers it".into()))
        }
        Symptom::Diverges => ("it can take internal steps forever".into(), None),
        Symptom::Deadlocks => ("it can refuse every input".into(), None),
        Symptom::Wavers(event) => (format!("it may perform `{event}`, and may refuse it"), None),
    }
}

/// Several inputs are only counted, so that the replies stand out.
fn events(events: &[Event], conjunction: &str) -> String {
    let (inputs, replies): (Vec<&Event>, Vec<_>) =
        events.iter().partition(|event| matches!(event, Event::Input(_)));
    match (inputs.len(), replies.len()) {
        (..=3, _) => listed(events, conjunction),
        (inputs, 0) => format!("{inputs} further inputs"),
        (inputs, _) => format!("{}, {conjunction} {inputs} further inputs", listed(replies, conjunction)),
    }
}

/// As in `3 processes with priorities 1,1,2`.
pub(super) fn cast(topology: &Topology) -> String {
    let priorities = arbcheck_reports::Scenario::priorities_text(topology.priorities());
    format!("{} with priorities {priorities}", counted(topology.processes() as u64, "process"))
}
