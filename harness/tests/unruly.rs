//! Whatever a library does to its process, the verdict is right and nothing is left behind.
#![cfg(feature = "cli")]

mod common;

use arbcheck::{Form, Report, Verdict};
use common::root;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::Duration;

fn source() -> PathBuf {
    root().join("tests/arbiters/index_unruly.c")
}

/// Checks one build, with a temporary folder of its own.
fn check(habit: &str, steps: &str) -> Report {
    let scratch = tempfile::tempdir().unwrap();
    let json = scratch.path().join("report.json");
    let mut command = Command::new(env!("CARGO_BIN_EXE_arbcheck"));
    command
        .arg("check")
        .arg(source())
        .arg(format!("-D{habit}"))
        .args(["--steps", steps, "--json"])
        .arg(&json);
    let output = command.env("TMPDIR", scratch.path()).current_dir(&scratch).output().unwrap();
    assert!(json.exists(), "{}", String::from_utf8_lossy(&output.stderr));

    assert_eq!(std::fs::read_dir(scratch.path()).unwrap().count(), 1, "a temporary file is left");
    common::wait_until_nothing_works_in(scratch.path());
    serde_json::from_slice(&std::fs::read(json).unwrap()).unwrap()
}

#[test]
fn habits_that_break_no_rule_are_no_fault() {
    for habit in ["CLOSES_DESCRIPTORS", "STARTS_THREADS", "FORKS", "FORKS_AND_RETURNS", "SLOW"] {
        let report = check(habit, "5000");
        assert!(report.verdict == Verdict::Pass && report.steps >= 5000, "{habit}: {report}");
    }
}

#[test]
fn what_earlier_instances_leak_is_no_fault() {
    let report = check("LEAKS_EACH_INSTANCE", "4000");
    assert!(report.verdict == Verdict::Pass && report.coverage.runs > 128, "{report}");
}

#[test]
fn a_call_that_eats_memory_is_ended() {
    let report = check("EATS_MEMORY", "1000");
    let [finding] = &report.findings[..] else { panic!("{report}") };
    // A slow machine reaches the time-out first.
    assert!(finding.violates == ["memory"] || finding.violates == ["hang"], "{report}");
    assert_eq!(finding.trace.len(), 3);
}

#[test]
fn a_slow_call_does_not_hide_the_fault_after_it() {
    // It rests at the third input.
    let never_freed = "property kept for p: G(!free(p))";
    let trace = "priorities 1,2; resources 1; request 0 0; request 1 0; request 1 0; free 0 0";
    let check = || arbcheck::sources([source()], ["-DSLOW"]).property(never_freed).replay(trace);
    for check in [check(), check().minimise()] {
        assert_eq!(check.run().unwrap().verdict, Verdict::Fail);
    }
}

#[test]
fn learning_ends_although_an_arbiter_is_never_destroyed() {
    let check = arbcheck::sources([source()], ["-DNEVER_DESTROYS"]).timeout(Duration::from_millis(50));
    let report = check.steps(20).learn().unwrap();
    assert_eq!(report.findings[0].violates, ["hang"], "{report}");
}

#[test]
fn a_closed_pipe_leaves_the_verdict_alone() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let mut command = Command::new(env!("CARGO_BIN_EXE_arbcheck"));
    command.arg("check").arg(source()).args(["--steps", "100"]).stdout(writer).stderr(Stdio::null());
    assert_eq!(command.status().unwrap().code(), Some(0));
}

#[test]
fn a_killed_command_leaves_no_temporary_file() {
    let scratch = tempfile::tempdir().unwrap();
    let built = || Vec::from_iter(std::fs::read_dir(&scratch).unwrap().map(|entry| entry.unwrap().path()));
    let mut command = Command::new(env!("CARGO_BIN_EXE_arbcheck"));
    command.arg("replay").arg(source()).args(["-DNEVER_DESTROYS", "--timeout", "1h"]);
    command.args(["--trace", "priorities 1; resources 1; request 0 0"]);
    let mut replay = command.env("TMPDIR", scratch.path()).current_dir(&scratch).spawn().unwrap();
    while !built().iter().any(|folder| folder.join("arbiter.so").exists()) {
        assert_eq!(replay.try_wait().unwrap(), None);
        std::thread::sleep(Duration::from_millis(10));
    }
    replay.kill().unwrap();
    replay.wait().unwrap();
    common::wait_until_nothing_works_in(scratch.path());
    assert_eq!(built(), [] as [PathBuf; 0]);
}

#[test]
fn the_largest_topology_is_checked() {
    let check = arbcheck::sources([source()], ["-pthread"]).processes(16_384).resources(65_536);
    assert!(check.steps(20_000).assert_conforms().steps >= 20_000);
}

#[test]
fn a_report_that_cannot_be_saved_is_refused_before_the_run() {
    let never_made = arbcheck::try_lock(|| -> () { std::process::abort() }, |()| Some(())).in_process();
    let error = never_made.save(Form::Json, source().join("report.json")).run().unwrap_err();
    assert!(error.to_string().contains("cannot write the report"), "{error}");
}
