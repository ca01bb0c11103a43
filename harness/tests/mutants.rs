//! The default check kills every mutant of a built-in spec that differs from it, with a trace as
//! short as brute force finds, and passes the others.
//!
//! A seeded sample runs by default, and `ARBCHECK_MUTANTS=5` runs five of each kind for each spec.
//! To save time, a sampled mutant gets the whole check only if its opening does not settle the
//! matter. `ARBCHECK_MUTANTS=all` gives the whole check to every mutant, and is best run in a
//! release build.

mod mutation;

use arbcheck::{Check, Verdict};
use arbcheck_oracles::spec::Spec;
use arbcheck_reports::Scenario;
use mutation::Original;
use mutation::edits::{self, Edit};
use mutation::interpreter::Interpreter;
use mutation::product::shortest_difference;
use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::{Rng, SeedableRng};

const SEED: u64 = 1;
/// The inputs of the opening.
const OPENING: u64 = 10_000;
const ALL: usize = usize::MAX;

/// How many mutants of one kind to run for each spec, if the environment says.
fn requested() -> Option<usize> {
    let count = std::env::var("ARBCHECK_MUTANTS").ok()?;
    Some(if count == "all" { ALL } else { count.parse().expect("ARBCHECK_MUTANTS is `all` or a number") })
}

/// Runs the default check on a mutant, or so many steps of it, and says how it disagrees with brute force.
fn disagreement(original: &Original, mutant: &Spec, steps: Option<u64>) -> Option<String> {
    let check = arbcheck::arbiter(|topology| Interpreter::new(mutant, topology)).spec(original.spec.name());
    let check = original.params.iter().fold(check, |check, (name, value)| check.param(name, value));
    let check = steps.into_iter().fold(check, Check::steps);
    let report = check.seed(SEED).in_process().run().unwrap();
    let found = report.findings.iter().min_by_key(|finding| finding.trace.len());
    let expected = shortest_difference(&original.spec, mutant);
    let agrees = match (&expected, found) {
        (Some(shortest), Some(finding)) => finding.trace.len() <= shortest.len(),
        (Some(_), None) => false,
        (None, _) => report.verdict == Verdict::Pass,
    };
    let found = found.map(|finding| {
        let Scenario { topology, inputs } = finding.scenario();
        (topology, inputs.iter().map(ToString::to_string).collect::<Vec<_>>().join("; "), finding.minimality)
    });
    (!agrees).then(|| format!("expected {expected:?}, got {:?} with {found:?}", report.verdict))
}

/// By default the tests take turns at the specs, so that each spec meets two kinds of mutant.
fn assert_judged_like_brute_force(edit: Edit, turn: usize) {
    let mut dice = Xoshiro256PlusPlus::seed_from_u64(SEED);
    let (mut judged, mut failures) = (0, Vec::new());
    for (index, original) in Original::all().enumerate() {
        let count = requested().unwrap_or(usize::from(index % 3 == turn));
        let mut mutants = original.mutants(edit);
        mutants.sort_by_cached_key(|_| dice.next_u64());
        // The compiler rejects some, such as those that leave an input without a rule.
        let compiled = mutants.iter().filter_map(|mutant| {
            Some((&mutant.name, Spec::parse("mutant.spec", &mutant.text, &original.params).ok()?))
        });
        for (name, mutant) in compiled.take(count) {
            judged += 1;
            if count != ALL && disagreement(&original, &mutant, Some(OPENING)).is_none() {
                continue;
            }
            failures.extend(disagreement(&original, &mutant, None).map(|how| format!("{name}\n  {how}")));
        }
    }
    assert!(judged > 0, "no mutant compiles");
    assert!(failures.is_empty(), "{} of {judged} mutants:\n{}", failures.len(), failures.join("\n"));
}

#[test]
fn a_changed_reply() {
    assert_judged_like_brute_force(edits::reply, 0);
}

#[test]
fn a_changed_target() {
    assert_judged_like_brute_force(edits::target, 1);
}

#[test]
fn a_changed_guard() {
    assert_judged_like_brute_force(edits::guard, 2);
}

#[test]
fn a_changed_register() {
    assert_judged_like_brute_force(edits::register, 1);
}

#[test]
fn a_fault_behind_hidden_states() {
    assert_judged_like_brute_force(edits::hidden_states, 2);
}

#[test]
fn hidden_states_that_change_nothing() {
    assert_judged_like_brute_force(edits::idle_states, 0);
}
