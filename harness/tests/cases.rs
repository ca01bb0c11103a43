//! Generated cases, the rig that plays them, and the scenarios that ship.
#![cfg(feature = "cli")]

mod common;
#[path = "../examples/lines/mod.rs"]
mod lines;

use arbcheck::{Case, FindingStatus, Report, Verdict};
use arbcheck_oracles::spec::Spec;
use common::{arbcheck, catalog, entry, root};
use lines::Lines;
use std::collections::BTreeSet;
use std::fs;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::process::{Command, Stdio};

const MINIMAL: &str = "priorities 1,1,1; resources 1; request 0 0; request 1 0; request 2 0; free 0 0";

fn lines() -> arbcheck::Check<'static> {
    arbcheck::arbiter(Lines::new).spec("fifo")
}

#[test]
fn a_failing_case_shrinks_to_the_minimal_trace_in_one_step() {
    let rig = lines().rig().unwrap();
    let case = (0..100).map(|seed| Case::random(seed, 100)).find(|case| !rig.passes(case)).unwrap();
    catch_unwind(AssertUnwindSafe(|| rig.assert_passes(&case))).unwrap_err();
    let minimal = case.shrink().next().unwrap();
    assert_eq!((minimal.to_string().as_str(), minimal.shrink().count()), (MINIMAL, 0));
}

#[test]
fn a_case_shrinks_under_any_property() {
    let fails = |case: &Case| case.inputs().len() > 1 && case.topology().processes() > 1;
    let mut case = (0..100).map(|seed| Case::random(seed, 100)).find(fails).unwrap();
    while let Some(simpler) = case.shrink().find(fails) {
        case = simpler;
    }
    assert_eq!(case.inputs().len(), 2, "{case}");
}

#[cfg(feature = "proptest")]
#[test]
fn proptest_shrinks_a_case_and_the_values_beside_it() {
    use proptest::test_runner::{TestError, TestRunner};
    let outcome = TestRunner::deterministic().run(&(arbcheck::cases(), 0..100), |(case, number)| {
        proptest::prop_assert!(case.inputs().len() < 3 || number < 7);
        Ok(())
    });
    let Err(TestError::Fail(_, (case, number))) = outcome else { panic!("{outcome:?}") };
    assert_eq!((case.inputs().len(), number), (3, 7));
}

/// `replay` refuses a trace with an input that the spec forbids.
#[test]
fn any_bytes_are_a_scenario_that_the_spec_allows() {
    let mut kinds = BTreeSet::new();
    for entry in catalog().iter().filter(|entry| entry.sound && entry.needs == "-" && entry.spec != "any") {
        if !entry.parameters.is_empty() || !kinds.insert(entry.spec.clone()) {
            continue;
        }
        let folder = tempfile::tempdir().unwrap();
        let check = || arbcheck::library(folder.path().join("vendor.so")).spec(&entry.spec).in_process();
        entry.build(folder.path());
        let (rig, mut replay) = (check().rig().unwrap(), check());
        for seed in 0..12_u32 {
            let noise: Vec<_> = (0..60)
                .map(|at: u32| ((seed * 61 + at).pow(2).wrapping_mul(0x9E37_79B9) >> 24) as u8)
                .collect();
            let (case, fitted) = (Case::from_bytes(&noise), rig.fit(&Case::from_bytes(&noise)));
            assert!(rig.passes(&case) && rig.fit(&fitted) == fitted, "{}: {case}", entry.name);
            replay = replay.replay(fitted.to_string());
        }
        replay.assert_conforms();
    }
    assert!(kinds.len() > 3, "{kinds:?}");
}

#[test]
fn a_fuzzers_file_becomes_a_minimal_trace() {
    let (folder, faulty) = (tempfile::tempdir().unwrap(), entry("aborts"));
    let folder = folder.path();
    faulty.build(folder);
    fs::write(
        folder.join("crash-1"),
        (0..50).flat_map(|seed| Case::random(seed, 20).to_bytes()).collect::<Vec<_>>(),
    )
    .unwrap();
    let output = arbcheck(folder, &["minimise", "vendor.so", "crash-1", "--json", "-"]);
    let report = Report::from_json(&String::from_utf8_lossy(&output.stdout)).unwrap();
    assert_eq!(
        (&report.findings[0].violates[..], Some(report.findings[0].trace.len())),
        (&["crash".to_owned()][..], faulty.shortest)
    );
}

#[test]
fn a_rust_type_has_campaigns_and_accepted_findings() {
    let folder = tempfile::tempdir().unwrap();
    let check = || lines().corpus(folder.path()).steps(3000).seed(1);
    let found = check().fuzz().run().unwrap().findings.remove(0);
    assert_eq!(found.status, Some(FindingStatus::New));

    fs::write(folder.path().join("accepted.toml"), found.accept.replace("\"\"", "\"planted\"")).unwrap();
    let report = check().assert_conforms();
    assert_eq!((report.verdict, report.findings.len()), (Verdict::Pass, 1));
    assert!(check().rig().unwrap().passes(&MINIMAL.parse().unwrap()));
}

#[test]
fn the_corpus_has_a_scenario_for_each_rule_of_each_built_in_spec() {
    use arbcheck_oracles::spec::{Outcomes, Stimulus};
    for name in Spec::BUILTIN {
        let spec = Spec::builtin(name, &[]).unwrap();
        let mut fired = BTreeSet::new();
        for file in fs::read_dir(root().join("corpus").join(name)).unwrap() {
            let case: Case = fs::read_to_string(file.unwrap().path()).unwrap().parse().unwrap();
            let (topology, mut state) = (case.topology(), spec.initial());
            spec.fits(topology).unwrap();
            for input in
                case.inputs().iter().filter(|input| topology.has(input.process, 0) && input.resource == 0)
            {
                let stimulus = match input.kind {
                    arbcheck::InputKind::Request => Stimulus::Request(input.process as _),
                    arbcheck::InputKind::Free => Stimulus::Free(input.process as _),
                    _ => Stimulus::Tick,
                };
                fired.extend(spec.rule(&state, stimulus, topology));
                let mut outcomes = Outcomes::default();
                spec.step(&state, stimulus, topology, &mut outcomes);
                state = outcomes.first().map_or(state, |outcome| outcome.state.clone());
                fired.extend(spec.rule(&state, Stimulus::Internal, topology));
            }
        }
        let rules = spec.rules().iter().enumerate();
        let missed: Vec<_> = rules
            .filter(|(at, rule)| !rule.forbids && !fired.contains(at))
            .map(|(_, rule)| &rule.name)
            .collect();
        assert!(missed.is_empty(), "{name}: {missed:?}");
    }
}

#[test]
fn the_command_writes_the_scenarios_and_the_seeds() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    assert!(arbcheck(folder, &["corpus", "text", "--spec", "fifo"]).status.success());
    assert!(folder.join("text/hand-over.trace").exists());
    fs::write(folder.join("text/mine.trace"), MINIMAL).unwrap();

    assert!(
        arbcheck(folder, &["corpus", "bytes", "--spec", "fifo", "--seeds", "--from", "text"])
            .status
            .success()
    );
    let seeds =
        fs::read_dir(folder.join("bytes")).unwrap().map(|file| fs::read(file.unwrap().path()).unwrap());
    let seeds: Vec<_> = seeds.map(|bytes| Case::from_bytes(&bytes).to_string()).collect();
    assert!(seeds.contains(&MINIMAL.to_owned()));
    assert!(
        seeds.len() > fs::read_dir(folder.join("text")).unwrap().count(),
        "the complete suite is among them"
    );
}

#[test]
#[ignore = "the next test runs it, and interrupts it"]
fn campaign() {
    if let Some(corpus) = std::env::var_os("CORPUS") {
        lines().corpus(corpus).fuzz().jobs(1).assert_conforms();
    }
}

#[test]
fn sigterm_ends_the_campaign_of_a_test_with_its_report() {
    let folder = tempfile::tempdir().unwrap();
    let mut test = Command::new(std::env::current_exe().unwrap());
    test.args(["campaign", "--exact", "--ignored"]).env("CORPUS", folder.path());
    let mut test = test.stdout(Stdio::piped()).spawn().unwrap();
    while fs::read_dir(folder.path()).unwrap().count() == 0 && test.try_wait().unwrap().is_none() {
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    assert!(Command::new("kill").arg(test.id().to_string()).status().unwrap().success());
    let said = String::from_utf8(test.wait_with_output().unwrap().stdout).unwrap();
    assert!(said.contains("fail: 1 finding (1 new)"), "{said}");
}

#[test]
fn no_case_passes_where_every_topology_is_declined() {
    let folder = tempfile::tempdir().unwrap();
    let check = arbcheck::library(entry("declines_large").build(folder.path())).processes(48);
    assert!(check.rig().is_err_and(|error| error.to_string().contains("declined every topology")));
}
