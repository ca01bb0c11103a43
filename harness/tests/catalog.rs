//! Every arbiter of the catalog gets its verdict, its shortest trace and one finding a fault.
//!
//! `ARBCHECK_SEEDS=1000` makes this a soak with default settings, and `ARBCHECK_ONLY=text` picks arbiters by name.
#![cfg(feature = "cli")]

mod common;

use arbcheck::{Report, Verdict};
use common::Entry;

/// One fault may have causes that no experiment can tell are the same.
const MOST_FINDINGS_FOR_ONE_FAULT: usize = 3;

fn shortfall(entry: &Entry, report: &Report) -> Option<String> {
    if report.verdict != if entry.sound { Verdict::Pass } else { Verdict::Fail } {
        return Some(format!("the verdict is {:?}", report.verdict));
    }
    let calls =
        |finding: &arbcheck::Finding| finding.trace.iter().filter(|step| step.input.is_call()).count();
    let (length, count) = (report.findings.iter().map(calls).min(), report.findings.len());
    if entry.shortest.is_some() && length != entry.shortest {
        return Some(format!("a trace of {length:?}, and the shortest has {:?}", entry.shortest));
    }
    let mut named = report.findings.iter().flat_map(|finding| &finding.violates);
    if let Some(property) =
        report.properties.iter().find(|property| entry.what.ends_with(&format!(": {}", property.name)))
        && !named.any(|name| *name == property.name)
    {
        return Some(format!("{} is not named", property.name));
    }
    let faults = [("two findings", 2), ("three findings", 3)]
        .into_iter()
        .find(|(words, _)| entry.what.ends_with(words));
    let right = faults.map_or(count <= MOST_FINDINGS_FOR_ONE_FAULT, |(_, faults)| count == faults);
    (!right).then(|| format!("{count} findings"))
}

/// What makes a faulty arbiter's check quick enough for every run of the tests.
fn shortcuts(entry: &Entry) -> &'static [&'static str] {
    match entry.shortest {
        _ if entry.sound => &[],
        // Ticks do not count towards a trace's length.
        Some(..20) if entry.spec != "lease" => &["--timeout=500ms", "--steps=150000"],
        _ => &["--timeout=500ms"],
    }
}

fn shortfalls(entry: &Entry, seeds: u64) -> Vec<String> {
    let folder = tempfile::tempdir().unwrap();
    entry.build(folder.path());
    let grade = |seed: u64| {
        let flags = if seeds == 1 { shortcuts(entry) } else { &[] };
        let report = entry.check(folder.path(), &[&["--seed", &seed.to_string()], flags].concat());
        shortfall(entry, &report).map(|what| format!("{}, seed {seed}: {what}", entry.name))
    };
    (1..=seeds).filter_map(grade).collect()
}

fn grade(wanted: impl Fn(&Entry) -> bool) {
    let seeds: u64 = std::env::var("ARBCHECK_SEEDS").map_or(1, |seeds| seeds.parse().unwrap());
    let only = std::env::var("ARBCHECK_ONLY").unwrap_or_default();
    let mut entries = common::catalog();
    entries.retain(|entry| wanted(entry) && entry.name.contains(&only));
    // Two at a time, since those that hang leave their core idle.
    let half =
        |first| Vec::from_iter(entries.iter().skip(first).step_by(2).flat_map(|it| shortfalls(it, seeds)));
    let all = std::thread::scope(|scope| {
        let odd = scope.spawn(|| half(1));
        [half(0), odd.join().unwrap()].concat()
    });
    assert!(all.is_empty(), "{}", all.join("\n"));
}

#[test]
fn sound_index_arbiters_pass() {
    grade(|entry| entry.sound && entry.spec == "index");
}

#[test]
fn sound_arbiters_of_other_specs_pass() {
    grade(|entry| entry.sound && entry.spec != "index");
}

#[test]
fn faulty_index_arbiters_fail_with_their_shortest_traces() {
    grade(|entry| !entry.sound && entry.spec == "index");
}

#[test]
fn faulty_arbiters_of_other_specs_fail_with_their_shortest_traces() {
    grade(|entry| !entry.sound && entry.spec != "index");
}
