//! The command's exit codes, messages and files.
#![cfg(feature = "cli")]

mod common;

use common::{arbcheck, compile, entry};
use std::path::Path;

#[track_caller]
fn assert_cannot_run(folder: &Path, arguments: &str, words: &[&str]) {
    let output = arbcheck(folder, &arguments.split(' ').collect::<Vec<_>>());
    let message = String::from_utf8_lossy(&output.stderr);
    assert_eq!(output.status.code(), Some(2), "{arguments}: {message}");
    assert!(words.iter().all(|word| message.contains(word)), "{arguments}: {message}");
}

#[test]
fn what_cannot_be_loaded_exits_2_with_the_cause() {
    let folder = tempfile::tempdir().unwrap();
    let (folder, source) = (folder.path(), folder.path().join("vendor.c"));
    assert_cannot_run(folder, "check vendor.so", &["vendor.so"]);
    std::fs::write(folder.join("vendor.so"), "no library").unwrap();
    assert_cannot_run(folder, "check vendor.so", &["vendor.so", "-shared"]);
    for (version, word) in [(1, "arbcheck_create"), (7, "version 7")] {
        std::fs::write(&source, format!("unsigned arbcheck_abi_version(void) {{ return {version}; }}"))
            .unwrap();
        compile(&source, &[], folder);
        assert_cannot_run(folder, "check vendor.so", &[word]);
    }
}

#[test]
fn settings_that_do_not_fit_exit_2_with_the_remedy() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    entry("fixed_topology").build(folder);
    assert_cannot_run(folder, "check vendor.so --processes 200", &["fixes its processes"]);
    entry("prints").build(folder);
    assert_cannot_run(folder, "check vendor.so --spec fofi", &["fofi", "fifo"]);
    assert_cannot_run(folder, "check vendor.so --priorities 1,2,3", &["preemptive"]);
    assert_cannot_run(folder, "check vendor.so --priorities 1,2 --processes 3", &["one for each process"]);
    assert_cannot_run(folder, "check vendor.so --processes 4000000000", &["16384"]);
    assert_cannot_run(folder, "check vendor.so --spec lease", &["arbcheck_tick"]);
    assert_cannot_run(folder, "check vendor.so --json missing/report.json", &["missing/report.json"]);
}

#[test]
fn a_report_never_replaces_an_input() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    entry("plain").build(folder);
    std::fs::write(folder.join("mine"), "precious").unwrap();
    for command in [
        "check vendor.so --spec mine",
        "check vendor.so --properties mine",
        "check vendor.so --accepted mine",
        "replay vendor.so mine",
        "learn vendor.so --clients mine",
        "monitor vendor.so --spec mine",
    ] {
        assert_cannot_run(folder, &format!("{command} --json ./mine"), &["also an input"]);
    }
}

#[test]
fn minimise_reads_a_trace_as_replay_does() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    std::fs::rename(entry("error_on_repeat").build(folder), folder.join("libvendor.so.1")).unwrap();
    let trace = "\u{feff}# Seen on the bench.\r\nRESOURCES 1\r\nPriorities 1,2\r\nrequest 0 0; request 1 0; request 1 0";
    std::fs::write(folder.join("bug.txt"), trace).unwrap();
    std::fs::write(folder.join("stray.txt"), "priorities 1; resources 1; free 0 0").unwrap();
    std::fs::write(folder.join("headless.txt"), "request 0 0\nfree 0 0\n").unwrap();
    for command in ["replay", "minimise"] {
        assert_cannot_run(folder, &format!("{command} libvendor.so.1 headless.txt"), &["no processes"]);
        assert_eq!(arbcheck(folder, &[command, "libvendor.so.1", "bug.txt"]).status.code(), Some(1));
        assert_cannot_run(folder, &format!("{command} libvendor.so.1 stray.txt --spec fifo"), &["forbids"]);
    }
}

/// The second copy of this test has another process number.
#[test]
fn the_library_that_is_checked_is_the_one_that_the_test_named() {
    let folder = tempfile::tempdir().unwrap();
    let library = folder.path().join(format!("{}.so", std::process::id()));
    std::fs::rename(entry("plain").build(folder.path()), &library).unwrap();
    assert_eq!(arbcheck::library(&library).steps(10).run().unwrap().subject, library.display().to_string());
}

#[test]
fn a_finding_is_saved_once_and_replays() {
    let folder = tempfile::tempdir().unwrap();
    let (folder, faulty) = (folder.path(), entry("age_wraps"));
    faulty.build(folder);
    let found = faulty.check(folder, &["--corpus", "corpus"]);
    // So few steps find it only because the corpus comes first.
    let again = faulty.check(folder, &["--corpus", "corpus", "--steps", "10"]);
    assert_eq!(again.findings[0].scenario(), found.findings[0].scenario());
    assert_eq!(std::fs::read_dir(folder.join("corpus")).unwrap().count(), 1);
    let replay: Vec<_> = found.findings[0].replay.split(' ').skip(1).collect();
    assert_eq!(arbcheck(folder, &replay).status.code(), Some(1));
}

#[test]
fn a_seed_gives_the_same_report_with_any_number_of_jobs() {
    let folder = tempfile::tempdir().unwrap();
    let faulty = entry("code_nesting_and_flag");
    faulty.build(folder.path());
    let [one, two] = ["1", "2"].map(|jobs| faulty.check(folder.path(), &["--seed", "5", "--jobs", jobs]));
    assert_eq!((one.findings.len(), one.steps), (3, two.steps));
    assert!(
        one.findings
            .iter()
            .map(|finding| &finding.trace)
            .eq(two.findings.iter().map(|finding| &finding.trace))
    );
}

#[test]
fn a_full_table_is_not_blamed_on_its_highest_number() {
    let (folder, faulty) = (tempfile::tempdir().unwrap(), entry("table_skips_a_slot"));
    faulty.build(folder.path());
    let report = faulty.check(folder.path(), &["--steps", "100000", "--seed", "1"]);
    assert!(report.findings[0].cause.contains("`take` has applied 21 times"), "{report}");
}

#[test]
fn the_wrong_spec_is_told_the_right_one() {
    let folder = tempfile::tempdir().unwrap();
    let wrong = common::Entry { spec: "fifo".into(), ..entry("priority") };
    wrong.build(folder.path());
    assert_eq!(wrong.check(folder.path(), &["--steps", "20000"]).fits, ["priority", "any"]);
}

#[test]
fn ticks_that_the_spec_does_not_count_are_said_to_be_left_out() {
    let (folder, untimed) =
        (tempfile::tempdir().unwrap(), common::Entry { spec: "preemptive".into(), ..entry("lease") });
    untimed.build(folder.path());
    let report = untimed.check(folder.path(), &["--steps", "1000"]);
    assert!(report.left_out.iter().any(|what| what.starts_with("ticks")), "{report}");
}

#[test]
fn the_largest_size_that_a_library_takes_is_found_and_tested() {
    let (folder, entry) = (tempfile::tempdir().unwrap(), common::entry("declines_large"));
    entry.build(folder.path());
    let report = entry.check(folder.path(), &["--steps", "20000"]);
    assert_eq!(report.coverage.topologies.iter().map(|size| size.processes).max(), Some(47));
}

#[test]
fn a_long_cycle_keeps_only_the_rounds_that_it_needs() {
    let folder = tempfile::tempdir().unwrap();
    let faulty = entry("ticket_difference_overflows");
    faulty.build(folder.path());
    let trace = "priorities 1,1,1\nresources 1\nrequest 0 0\nrequest 1 0\nrepeat 40000\nrequest 2 0\nfree 2 0\nend\nrequest 2 0\nfree 0 0";
    std::fs::write(folder.path().join("long.trace"), trace).unwrap();
    let output = arbcheck(folder.path(), &["minimise", "vendor.so", "long.trace", "--spec", "fifo"]);
    // The ticket must be 32,768 past the first waiter's.
    let text = String::from_utf8_lossy(&output.stdout);
    assert!(text.contains("trace: 65,53"), "{text}");
}
