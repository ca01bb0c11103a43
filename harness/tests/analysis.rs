//! `verify`, `refine`, `learn` and `export`, as a user runs them.
#![cfg(feature = "cli")]

mod common;

use arbcheck::{Report, Verdict};
use common::{arbcheck, entry};
use std::path::Path;

/// The exit code and the report of a command.
fn run(folder: &Path, command: &str) -> (i32, Report) {
    let output = arbcheck(folder, &[command.split(' ').collect(), vec!["--json", "-"]].concat());
    let report = serde_json::from_slice(&output.stdout);
    (
        output.status.code().unwrap(),
        report.unwrap_or_else(|_| panic!("{}", String::from_utf8_lossy(&output.stderr))),
    )
}

fn anywhere(command: &str) -> (i32, Report) {
    run(common::root(), command)
}

fn with_spec(text: &str, command: &str) -> (i32, Report) {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("mine.spec"), text).unwrap();
    run(folder.path(), command)
}

fn learn(name: &str, options: &str) -> (i32, Report) {
    let folder = tempfile::tempdir().unwrap();
    entry(name).build(folder.path());
    run(folder.path(), format!("learn vendor.so {options}").trim())
}

#[track_caller]
fn assert_says(lines: &[String], part: &str) {
    assert!(lines.iter().any(|line| line.contains(part)), "{lines:#?}");
}

#[test]
fn the_rover_verifies_for_every_size() {
    let (code, report) = anywhere("verify index --processes 11 --resources 15");
    assert_eq!((code, report.properties.len()), (0, 10));
    assert_says(&report.guarantees, "`progress` and `response` hold for any number of processes");
    assert_says(&report.guarantees, "`phi1`, `phi2`, `phi3` and `phi4` hold of the core");
    assert_says(&report.guarantees, "for 3 to 6 processes");
}

#[test]
fn starvation_is_a_note_unless_requests_may_go_on() {
    let (code, report) = anywhere("verify priority --priorities 1,2,2");
    assert_eq!(code, 0);
    assert_says(&report.notes, "Process 0 can starve");
    let (code, report) = anywhere("verify priority --priorities 1,2,2 --fairness holders");
    assert_eq!((code, report.findings[0].cycle.as_ref().map(Vec::len)), (1, Some(4)));
    assert!(
        report.to_string().contains("this repeats forever")
            && report.to_html().contains("this repeats forever")
    );
    assert_says(
        &anywhere("verify round-robin --processes 3").1.guarantees,
        "No process starves, for 3 processes",
    );
}

#[test]
fn a_flawed_spec_is_a_finding_and_a_doubtful_one_a_warning() {
    let gap = "spec a extends fifo\nstate held(h)\nwait: request p if size(waiters) = 0 -> add p to waiters";
    let (code, report) = with_spec(gap, "verify mine.spec --processes 3");
    assert_eq!(
        (code, &*report.findings[0].violates[0], report.findings[0].trace.len()),
        (1, "completeness", 3)
    );
    let idle = "spec a extends try-lock\nstate held(h)\nrequest p if p = h -> ignore";
    assert_says(&with_spec(idle, "verify mine.spec").1.notes, "(mine.spec:3) never fires");
    assert_eq!(with_spec(idle, "verify mine.spec --strict").0, 1);
}

#[test]
fn a_spent_budget_is_inconclusive() {
    for command in
        ["verify round-robin --max-states 50", "refine fifo any --max-states 5", "verify fifo --time 0s"]
    {
        let (code, report) = anywhere(command);
        assert_eq!(code, 3, "{command}");
        assert_says(&report.left_out, "which cover every run of");
    }
}

#[test]
fn a_failed_refinement_shows_both_sides() {
    assert_eq!(anywhere("refine fifo any --processes 4").0, 0);
    let (code, report) = anywhere("refine any fifo --processes 4");
    assert_eq!(code, 1);
    assert!(report.findings[0].headline.ends_with("where the spec permits `grant 1`"), "{report}");
    assert_eq!(anywhere("refine any --processes 3 --require deadlock-free,livelock-free").0, 0);
    assert_eq!(anywhere("refine any --processes 3 --require deterministic").0, 1);
}

#[test]
fn a_bounded_queue_has_no_rules_that_clash() {
    assert_eq!(anywhere("verify fifo --param capacity=3 --strict").0, 0);
}

#[test]
fn a_library_is_learned_on_a_topology_that_it_takes() {
    let (code, report) = learn("one_size_priority_byte", "--spec priority --extra-states 0");
    assert_eq!((code, report.coverage.topologies[0].processes), (0, 11), "{report}");
}

#[test]
fn there_are_enough_processes_to_fill_a_queue() {
    let refine = |more| anywhere(&format!("refine fifo fifo --param capacity=16 --refined-param {more}"));
    assert_eq!(["capacity=15", "capacity=16", "capacity=17"].map(|more| refine(more).0), [1, 0, 1]);
    assert_says(&refine("capacity=15 --processes 6").1.notes, "that takes --processes 17");

    let grants_when_full = "spec mine extends fifo\nparam capacity = 8\nstate held(holder)
        overflow: request p if size(waiters) >= capacity -> grant p";
    let (code, report) = with_spec(grants_when_full, "verify mine.spec");
    assert_eq!((code, &*report.findings[0].violates[0]), (1, "mutual-exclusion"), "{report}");
}

#[test]
fn a_sound_library_is_learned() {
    for (priorities, states) in [("1,1,2", 8), ("1,1,2,2", 13)] {
        let (code, report) = learn("plain", &format!("--priorities {priorities} --extra-states 1"));
        assert_eq!((code, report.states), (0, Some(states)));
        assert!(report.diagrams[0].arrows.iter().all(|arrow| !arrow.marked));
    }
}

#[test]
fn a_vendor_is_told_which_protocol_it_did_implement() {
    let (code, report) = learn("fifo", "--spec try-lock");
    assert_eq!((code, report.fits), (1, ["fifo", "any"].map(String::from).to_vec()));
    assert!(report.diagrams[0].to_dot().contains("(the spec cannot refuse `deny 1`)\", color=red"));
}

#[test]
fn global_state_and_deferred_replies_are_no_obstacle() {
    for name in ["global_state", "mailbox"] {
        assert_eq!(learn(name, "--priorities 1,2 --extra-states 0").1.verdict, Verdict::Pass, "{name}");
    }
}

#[test]
fn a_few_processes_of_a_fixed_topology_take_part() {
    let (code, report) = learn("fixed_topology", "--extra-states 1");
    assert_eq!((code, report.states), (0, Some(8)));
    assert_says(&report.notes, "It fixes its topology");
}

#[test]
fn what_has_no_automaton_is_said_so() {
    for (name, why) in [
        ("holds_nest", "it has a counter"),
        ("aborts", "it crashed with"),
        ("intermittent", "it is nondeterministic"),
    ] {
        let (code, report) = learn(name, "--priorities 1,2");
        assert_eq!((code, report.states), (1, None), "{name}");
        assert_says(&report.left_out, why);
    }
    assert_eq!(learn("plain", "--steps 100").0, 3);
}

#[test]
fn each_format_is_exported() {
    for (format, part) in
        [("promela", "ltl c8_phi4"), ("dot", "n1 -> n2"), ("hoa", "name: \"response: monitor\"")]
    {
        let output = arbcheck(common::root(), &["export", "index", "--format", format]);
        assert!(String::from_utf8(output.stdout).unwrap().contains(part), "{format}");
    }
}

#[test]
fn a_spec_whose_states_have_no_end_is_inconclusive() {
    let counters = "spec a extends try-lock\ncounter x up to 65535\ncounter y up to 65535\nstate freed\n";
    for rule in [
        "tick -> increment x | increment y",
        "internal if x < 60000 -> increment x | increment x, increment y",
    ] {
        for command in ["verify mine.spec", "refine mine.spec try-lock"] {
            let (code, report) =
                with_spec(&format!("{counters}{rule}"), &format!("{command} --max-states 20"));
            assert_eq!(code, 3, "{command}: {report}");
        }
    }
}

#[test]
fn what_is_too_large_is_refused_with_its_cause() {
    let folder = tempfile::tempdir().unwrap();
    let property = |formula: String| format!("spec a extends index\nproperty big for p: {formula}");
    for (text, cause) in [
        (property("X ".repeat(10_000) + "grant(p)"), "more than 100 terms"),
        (property("(".repeat(10_000) + "grant(p)"), "more than 100 terms"),
        (property(format!("G(request(p) -> {}grant(p))", "X ".repeat(25))), "would be too large"),
        ("x".repeat(1 << 20) + "x", "longer than 1048576 bytes"),
    ] {
        std::fs::write(folder.path().join("big.spec"), text).unwrap();
        for command in
            [&["verify", "big.spec"][..], &["refine", "big.spec", "index"], &["export", "big.spec"]]
        {
            let output = arbcheck(folder.path(), command);
            let message = String::from_utf8(output.stderr).unwrap();
            assert!(output.status.code() == Some(2) && message.contains(cause), "{command:?}: {message}");
        }
    }
}

#[test]
fn a_huge_topology_is_verified_by_symmetry_or_refused() {
    assert_eq!(anywhere("verify index --processes 16384 --resources 65536").0, 0);
    for command in ["verify round-robin", "refine fifo any", "export fifo"] {
        let words = [command.split(' ').collect(), vec!["--processes", "16384"]].concat();
        let output = arbcheck(common::root(), &words);
        assert_eq!(output.status.code(), Some(2), "{command}");
        assert!(String::from_utf8(output.stderr).unwrap().contains("processes: use fewer"), "{command}");
    }
}
