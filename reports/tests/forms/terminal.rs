//! The text of reports.

use crate::*;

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
fn every_part() {
    insta::assert_snapshot!(full("wheels"));
}

#[test]
fn names_cannot_steer_a_terminal() {
    let text = full(AWKWARD).to_string();
    assert_no_control_characters(&text);
    assert!(text.contains("車輪 колесо"));
}
