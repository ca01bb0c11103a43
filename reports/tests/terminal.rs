//! The text of reports. Review a change with `cargo insta review`.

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

#[test]
fn a_broken_guarantee() {
    let rule = RuleRef {
        name: "busy_i: request j".into(),
        text: "request j -> deny j".into(),
        file: "index.spec".into(),
        line: 17,
    };
    insta::assert_snapshot!(failing(Finding {
        rule: Some(rule),
        cause: "A request for a held resource is granted.".into(),
        minimality: Minimality::ShortestOnTopology,
        replays: Replays { failed: 3, of: 20 },
        consequences: vec![double_grant()],
        symptoms: vec![double_grant(); 7],
        replay: "arbcheck replay libvendor.so double-grant.trace".into(),
        ..finding(double_grant())
    }));
}

#[test]
fn a_crash_after_a_cycle_with_names() {
    let cycle =
        [sound(Input::request(0, 0), answer("grant", 0)), sound(Input::free(0, 0), Answer::default())];
    let mut trace: Vec<_> = cycle.iter().cycle().take(512).cloned().collect();
    trace.push(Step {
        expected: vec![answer("grant", 1), Answer { replies: vec![], returns: Some("any error".into()) }],
        faults: vec![fault("crash", "it crashed with SIGSEGV")],
        ..Step::new(Input::request(1, 0))
    });
    let names = Names { processes: vec!["Wheels".into(), "Radio".into()], resources: vec!["Bus".into()] };
    let output = "\x1b[2Jslot 256\nout of\tslots\n".into();
    insta::assert_snapshot!(Report { names, ..failing(Finding { output, ..finding(trace) }) });
}

#[test]
fn a_pass_says_what_it_covered() {
    let hits = |hits| Hits { name: "freed".into(), hits };
    let size = |processes, resources| Size { processes, resources };
    insta::assert_snapshot!(Report {
        verdict: Verdict::Pass,
        seed: Some(7),
        steps: 12_000_345,
        seconds: 1.26,
        properties: vec![
            property("availability", Outcome::Held, 1),
            property("progress", Outcome::NotExercised, 0)
        ],
        findings: Vec::new(),
        guarantees: vec!["every sequence of up to 6 inputs conforms".into()],
        left_out: vec!["invalid numbers".into()],
        coverage: Coverage {
            runs: 5000,
            topologies: vec![size(1, 1), size(11, 15)],
            declined: vec![size(300, 2)],
            states: vec![hits(3)],
            cells: vec![hits(3), hits(0)],
            ..Coverage::default()
        },
        ..failing(finding(Vec::new()))
    });
}

#[test]
fn a_long_trace_keeps_both_of_its_ends() {
    let mut trace: Vec<_> =
        (0..1000).map(|process| sound(Input::free(process, 0), Answer::default())).collect();
    trace.extend(double_grant());
    let text = failing(finding(trace)).to_string();
    assert!(text.contains("... 942 more inputs") && text.contains("1002 | request 1 0"), "{text}");
    assert!(text.lines().count() < 90, "{text}");
}

#[test]
fn only_the_coloured_form_has_escapes() {
    let report = failing(finding(double_grant()));
    assert!(!report.to_string().contains('\x1b'));
    assert!(report.coloured().to_string().starts_with("\x1b[1m\x1b[31merror["));
}

#[test]
fn json_has_the_documented_names_and_reads_back() {
    let report = failing(finding(double_grant()));
    let json: serde_json::Value = serde_json::from_str(&report.to_json()).unwrap();
    assert_eq!(json["format"], 1);
    assert_eq!(json["verdict"], "fail");
    assert_eq!(json["findings"][0]["violates"][1], "mutual-exclusion");
    assert_eq!(json["findings"][0]["trace"][1]["input"], "request");
    assert_eq!(serde_json::from_value::<Report>(json).unwrap(), report);
}
