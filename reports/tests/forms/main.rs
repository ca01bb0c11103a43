//! Each form of a report. Review a change with `cargo insta review`.

mod comparison;
#[cfg(feature = "html")]
mod html;
mod json;
#[cfg(feature = "junit")]
mod junit;
mod markdown;
mod terminal;

use arbcheck_oracles::{Input, Topology};
use arbcheck_reports::*;

fn answer(event: &str, process: i32) -> Answer {
    Answer { replies: vec![Event { event: event.into(), process, resource: 0 }], returns: None }
}

fn sound(input: Input, answer: Answer) -> Step {
    Step { expected: vec![answer.clone()], observed: Some(answer), ..Step::new(input) }
}

fn fault(violates: &str, detail: &str) -> Fault {
    Fault { violates: violates.into(), detail: detail.into() }
}

fn double_grant() -> Vec<Step> {
    let wrong = Step {
        observed: Some(answer("grant", 1)),
        faults: vec![
            fault("conformance", "the spec does not allow this answer"),
            fault("mutual-exclusion", "broken for process 0 and process 1"),
        ],
        ..sound(Input::request(1, 0), answer("deny", 1))
    };
    vec![sound(Input::request(0, 0), answer("grant", 0)), wrong]
}

fn finding(trace: Vec<Step>) -> Finding {
    Finding::new(Topology::new(vec![1, 1], 1).unwrap(), trace)
}

fn property(name: &str, outcome: Outcome, premises: u64) -> PropertyResult {
    let meaning = "No grant while another process holds the resource.".into();
    PropertyResult { name: name.into(), formula: String::new(), meaning, outcome, premises }
}

fn failing(finding: Finding) -> Report {
    Report {
        verdict: Verdict::Fail,
        subject: "libvendor.so".into(),
        spec: SpecSummary { name: "index".into(), ..SpecSummary::default() },
        steps: 1200,
        properties: vec![property("mutual-exclusion", Outcome::Violated, 40)],
        findings: vec![finding],
        ..Report::default()
    }
}

/// Markup of every form, quotes, control characters, a change of direction and other scripts.
const AWKWARD: &str = "<img src=x> & ]]> \"a\" 'b' | *c* [d](e) `f` */ \x1b[2J\0\r\n\u{202e} 車輪 колесо";

/// A report in which every part has something to show, and each text from a user is `name`.
fn full(name: &str) -> Report {
    let text = || String::from(name);
    let hits = |name: &str, hits| Hits { name: name.into(), hits };
    let cell = |cell: &str, from: &str, to: &str| Transition {
        cell: cell.into(),
        rule: format!("{cell} -> goto {to}"),
        from: from.into(),
        to: vec![to.into()],
    };
    let file = |text| SourceFile { name: name.into(), sha256: "e3b0c442".into(), text };
    let spans = Some(Durations { count: 1200, mean: 0.012345, longest: 25000.0, longest_line: 7 });
    let finding = Finding {
        rule: Some(RuleRef {
            name: "refuse".into(),
            text: "request j -> deny j".into(),
            file: text(),
            line: 17,
        }),
        cause: "A request for a held resource is granted.".into(),
        minimality: Minimality::ShortestOnTopology,
        invalid_numbers: true,
        output: text(),
        replay: format!("arbcheck replay {name}"),
        ..finding(double_grant())
    };
    Report {
        version: "1.2.3".into(),
        subject: text(),
        spec: SpecSummary {
            name: text(),
            parameters: vec![("full".into(), text())],
            differences: vec![text()],
        },
        seed: Some(7),
        names: Names { processes: vec![text(), "Radio".into()], resources: vec![text()] },
        properties: vec![
            property("mutual-exclusion", Outcome::Violated, 40),
            PropertyResult {
                formula: "G(grant(p) -> F free(p))".into(),
                meaning: text(),
                ..property(name, Outcome::Held, 1)
            },
            property("progress", Outcome::NotExercised, 0),
        ],
        timings: vec![Timing { priority: Some(2), in_seconds: true, waiting: spans, holding: None }],
        guarantees: vec!["Every sequence of up to 6 inputs conforms.".into()],
        left_out: vec![text()],
        notes: vec![text()],
        coverage: Coverage {
            runs: 50,
            topologies: vec![Size { processes: 2, resources: 1 }],
            declined: vec![Size { processes: 300, resources: 2 }],
            states: vec![hits("freed", 1000), hits(name, 200)],
            cells: vec![hits("take", 1000), hits("refuse", 200), hits("release", 0)],
            transitions: vec![
                cell("take", "freed", name),
                cell("refuse", name, name),
                cell("release", name, "freed"),
            ],
            ..Coverage::default()
        },
        provenance: Provenance {
            files: vec![file(None)],
            shims: vec![file(Some(text()))],
            flags: vec!["-DSLOTS=4".into()],
            command: format!("arbcheck check {name} --seed 7"),
            ..Provenance::default()
        },
        ..failing(finding)
    }
}

/// The same check before the fault came in.
fn earlier(report: &Report) -> Report {
    let mut earlier = Report { verdict: Verdict::Pass, findings: Vec::new(), ..report.clone() };
    earlier.properties[0].outcome = Outcome::Held;
    earlier
}

#[track_caller]
fn assert_no_control_characters(text: &str) {
    assert!(!text.contains(|c: char| (c.is_control() && c != '\n') || c == '\u{202e}'), "{text:?}");
}
