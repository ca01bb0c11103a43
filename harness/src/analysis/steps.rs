//! Runs of a spec as the traces of a report.

use crate::judge::answers;
use arbcheck_oracles::graph::Lasso;
use arbcheck_oracles::referee::Expected;
use arbcheck_oracles::spec::{Spec, Stimulus};
use arbcheck_oracles::verify::Move;
use arbcheck_oracles::{Process, Reply, Topology};
use arbcheck_reports::{Fault, Finding, Minimality, Step};

/// A move on a resource, remarked with its rule if it has one in this spec.
pub(super) fn step(spec: &Spec, resource: i32, Move { stimulus, rule, returns, replies }: &Move) -> Step {
    let number = |process| if process == Process::MAX { -1 } else { i32::from(process) };
    let replies = replies.iter().map(|&(kind, process)| Reply { kind, process: number(process), resource });
    Step {
        observed: answers(&[Expected { returns: *returns, replies: replies.collect() }]).pop(),
        remark: rule.map(|rule| spec.rules()[rule].name.clone()).unwrap_or_default(),
        ..Step::new(stimulus.input(resource))
    }
}

/// An input for which the spec has no one answer.
pub(super) fn unanswered(stimulus: Stimulus) -> Step {
    Step { remark: "no one rule answers it".into(), ..Step::new(stimulus.input(0)) }
}

/// A finding whose run ends where the fault shows, or goes on forever if it is `endless`.
pub(super) fn finding(
    name: &str,
    headline: String,
    topology: &Topology,
    run: Lasso<Step>,
    endless: bool,
) -> Finding {
    let Lasso { prefix: mut trace, cycle } = run;
    if let Some(last) = trace.last_mut().filter(|_| !endless) {
        last.faults.push(Fault { violates: name.into(), detail: "it shows here".into() });
    }
    Finding {
        violates: vec![name.into()],
        headline,
        cycle: endless.then_some(cycle),
        minimality: if endless { Minimality::NearestCycle } else { Minimality::ShortestOnTopology },
        ..Finding::new(topology.clone(), trace)
    }
}

/// The inputs of some moves, on one line.
pub(super) fn inputs(moves: &[Move]) -> String {
    let inputs: Vec<_> = moves.iter().map(|step| step.stimulus.to_string()).collect();
    if inputs.is_empty() { "nothing".into() } else { format!("`{}`", inputs.join(", ")) }
}
