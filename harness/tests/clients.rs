//! The examples of `corpus/clients`, composed with a spec and played on an implementation.
#![cfg(feature = "cli")]

mod common;

use arbcheck::{Analysis, Delivery, Report, Verdict};
use common::{arbcheck, entry, root};
use std::path::PathBuf;

fn example(name: &str) -> PathBuf {
    root().join("corpus/clients").join(name)
}

fn system(spec: &str, name: &str) -> Analysis {
    arbcheck::spec(spec).clients(example(name))
}

/// What each finding violates.
fn broken(report: &Report) -> Vec<String> {
    report.findings.iter().map(|finding| finding.violates.join(" ")).collect()
}

#[test]
fn each_example_shows_what_it_is_named_for() {
    for (spec, name, findings, note) in [
        ("fifo", "delay", &[][..], "`logger` for `bus` is delay"),
        ("priority", "delay", &[], "`logger` for `bus` is starvation"),
        ("try-lock", "starvation", &["starvation"], "`right` for `bus` is starvation"),
        ("fifo", "blocking", &["deadlock blocking"], "`saver` for `disk` is blocking"),
        ("try-lock", "livelock", &["livelock"], ""),
        (
            "index",
            "late-subscription",
            &["deadlock blocking late-subscription", "lost-event"],
            "is late subscription",
        ),
        ("index", "lost-event", &["lost-event"], ""),
        ("try-lock", "dangling", &[], "`left` has no way out of its state `failed`"),
    ] {
        let report = system(spec, name).verify().unwrap();
        assert_eq!(broken(&report), findings, "{report}");
        assert!(
            report.left_out.is_empty() && report.notes.iter().any(|line| line.contains(note)),
            "{report}"
        );
    }
    assert_eq!(system("try-lock", "dangling").strict().verify().unwrap().verdict, Verdict::Fail);
}

#[test]
fn a_rescind_crosses_a_free_only_in_a_queue() {
    assert_eq!(system("index", "crossing").verify().unwrap().verdict, Verdict::Pass);
    let report = system("index", "crossing").delivery(Delivery::Queued).verify().unwrap();
    assert!(
        report.findings[0].headline.starts_with("`logger` gets `rescind bus` in its state `idle`"),
        "{report}"
    );
}

#[test]
fn the_sound_rover_passes_and_a_small_budget_proves_nothing() {
    let report = system("index", "rover-sound").verify().unwrap();
    assert_eq!(
        (report.verdict, report.names.processes.len(), report.names.resources.len()),
        (Verdict::Pass, 11, 15)
    );
    let report = system("index", "rover-sound").max_states(20).verify().unwrap();
    assert_eq!(report.verdict, Verdict::Inconclusive);
    assert!(report.left_out[0].contains("ran out of room after"), "{report}");
}

#[test]
fn a_connected_rover_gets_a_verdict() {
    let report = system("index", "rover-connected").verify().unwrap();
    assert_eq!((report.verdict, report.states), (Verdict::Pass, Some(16_809_591)));

    // Two processes take the same resources in opposite orders, far from where the others work.
    let (folder, text) = (tempfile::tempdir().unwrap(), std::fs::read_to_string(example("rover-connected")));
    let crossed = text.unwrap().replace("pair(battery, heater)", "pair(bus, battery)");
    std::fs::write(folder.path().join("crossed"), crossed).unwrap();
    let report = arbcheck::spec("fifo").clients(folder.path().join("crossed")).verify().unwrap();
    assert_eq!(broken(&report), ["deadlock blocking"]);
    assert!(
        report.findings[0].headline.starts_with("`thermal` waits forever for `battery`, which `power` holds")
    );
}

/// The spec gives the answers of the trace, and so a replay that conforms gives the same.
#[test]
fn a_stuck_rover_is_stuck_on_a_sound_implementation_too() {
    let folder = tempfile::tempdir().unwrap();
    entry("probes").build(folder.path());
    for (name, kind, wait) in [
        ("rover-deadlock", "deadlock", "`drive` waits forever for `antenna`, which `comms` holds"),
        ("rover-ignores-rescind", "blocking", "`comms` waits forever for `antenna`, which `beacon` holds"),
    ] {
        let report = system("index", name).verify().unwrap();
        let finding = &report.findings[0];
        assert!(finding.violates.iter().any(|it| it == kind) && finding.headline.contains(wait), "{report}");
        assert!(report.to_html().contains("Who waits for whom"));

        let mut scenario = finding.scenario();
        let cycle = finding.cycle.iter().flatten().map(|step| step.to_input()).collect::<Vec<_>>();
        scenario.inputs.extend(cycle.repeat(3));
        let output = arbcheck(folder.path(), &["replay", "vendor.so", "--trace", &scenario.to_line()]);
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stdout));
    }
}

#[test]
fn the_workload_finds_a_fault_and_the_report_has_its_names() {
    let (folder, rover) = (tempfile::tempdir().unwrap(), example("rover-sound"));
    let check = |name| {
        entry(name).build(folder.path());
        // The workload comes first, and takes all of so few steps.
        entry(name)
            .check(folder.path(), &["--clients", rover.to_str().unwrap(), "--steps", "5000", "--seed", "1"])
    };
    assert_eq!(check("plain").verdict, Verdict::Pass);
    let report = check("rescind_flag_sticks");
    assert_eq!((report.verdict, &*report.names.processes[0]), (Verdict::Fail, "drive"));
}
