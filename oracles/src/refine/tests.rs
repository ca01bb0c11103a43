//! Pairs of specs that tell the models apart.

use super::Model::{Failures, FailuresDivergences, Traces};
use super::*;
use crate::ReplyKind;
use crate::spec::Spec;

/// A built-in spec, with more lines if any follow its name.
fn spec(text: &str) -> Spec {
    Spec::parse_unchecked("test.spec", &format!("spec test extends {text}"), &[]).unwrap()
}

fn topology() -> Topology {
    Topology::new(vec![1, 1, 2], 1).unwrap()
}

fn mismatch(implementation: &str, original: &str, model: Model) -> Option<Mismatch> {
    let (implementation, original) = (spec(implementation), spec(original));
    let budget = Budget::states(10_000);
    refines(Side::Spec(&implementation), Side::Spec(&original), model, &topology(), budget).result.unwrap()
}

fn verdicts(implementation: &str, original: &str) -> [bool; 3] {
    [Traces, Failures, FailuresDivergences].map(|model| mismatch(implementation, original, model).is_none())
}

fn lacks(text: &str, quality: Quality) -> Option<Mismatch> {
    has(Side::Spec(&spec(text)), quality, &topology(), Budget::states(10_000)).result.unwrap()
}

const SPINS: &str = "fifo\nstate held(h)\ninternal if size(waiters) = 2 -> ignore";

#[test]
fn every_spec_refines_itself_and_the_queues_refine_any() {
    for name in Spec::BUILTIN {
        assert_eq!(verdicts(name, name), [true; 3], "{name}");
    }
    for name in ["fifo", "priority", "round-robin"] {
        assert_eq!((verdicts(name, "any"), verdicts("any", name)), ([true; 3], [false; 3]), "{name}");
    }
}

#[test]
fn a_wrong_reply_is_shown_beside_the_permitted_one() {
    let Mismatch { trace, symptom } = mismatch("priority", "fifo", Traces).unwrap();
    let grant = |process| Event::Reply(ReplyKind::GRANT, process);
    assert_eq!((trace.len(), symptom), (4, Symptom::Performs(grant(2), vec![grant(1)])));
}

#[test]
fn only_failures_see_a_lost_wake_up_or_a_refusal() {
    let sleeps = "any\nstate freed\nhand-over: internal if 1 = 2 -> ignore";
    assert_eq!(verdicts(sleeps, "any"), [true, false, false]);
    let Symptom::Accepts(_, required) = mismatch(sleeps, "any", Failures).unwrap().symptom else { panic!() };
    assert_eq!(required, [[Event::Reply(ReplyKind::GRANT, 1)]]);
    assert_eq!(verdicts("fifo\nparam capacity = 1\nparam full = refuse", "fifo"), [true, false, false]);
}

#[test]
fn only_divergences_see_a_livelock_and_after_the_specs_own_anything_goes() {
    assert_eq!(verdicts(SPINS, "fifo"), [true, true, false]);
    assert_eq!(verdicts("priority", SPINS), [false, false, true]);
}

#[test]
fn an_implementation_may_define_more_than_the_spec_but_not_less() {
    assert_eq!(verdicts("fifo\nparam misuse = ignore", "fifo"), [true; 3]);
    assert_eq!(verdicts("fifo", "fifo\nparam misuse = ignore"), [false; 3]);
}

#[test]
fn any_error_permits_each_code_and_a_refusal() {
    let misuse = |answer| format!("try-lock\nparam misuse = {answer}");
    for answer in ["error:16", "refuse"] {
        assert_eq!(verdicts(&misuse(answer), &misuse("error")), [true; 3]);
        assert_eq!(verdicts(&misuse("error"), &misuse(answer)), [false; 3]);
    }
}

#[test]
fn deadlock_livelock_and_choice_are_found() {
    for quality in [Quality::DeadlockFree, Quality::LivelockFree, Quality::Deterministic] {
        assert!(lacks("index", quality).is_none() && lacks("lease", quality).is_none());
    }
    let jams = "try-lock\nparam full = refuse\nstate held(h)\nrelease: free h -> refuse";
    assert_eq!(lacks(jams, Quality::DeadlockFree).unwrap().trace.len(), 1);
    assert_eq!(lacks(SPINS, Quality::LivelockFree).unwrap().trace.len(), 3);
    assert!(lacks("any", Quality::LivelockFree).is_none());
    assert!(lacks("any", Quality::Deterministic).is_some());
    let tosses = "try-lock\nstate held(h)\noverflow: request p -> deny p | ignore";
    assert_eq!(lacks(tosses, Quality::Deterministic).unwrap().trace.len(), 2);
}

#[test]
fn renaming_changes_no_verdict_and_no_length() {
    // A rule that reads process numbers and never fires turns the reduction off.
    let numbered = "\nstate freed\nnever before take: request p with n = next-after(p, waiters) if size(waiters) > 9 -> ignore";
    let topology = Topology::new(vec![1, 1, 2, 2], 1).unwrap();
    let texts =
        ["fifo", "any", "priority", "lease", "fifo\nparam capacity = 2", "any\nparam capacity = 1", SPINS];
    let mut saved = 0;
    for (implementation, original) in texts.into_iter().flat_map(|first| texts.map(|second| (first, second)))
    {
        let [reduced, whole] = ["", numbered].map(|more| {
            let (implementation, original) = (spec(&format!("{implementation}{more}")), spec(original));
            let sides = (Side::Spec(&implementation), Side::Spec(&original));
            refines(sides.0, sides.1, FailuresDivergences, &topology, Budget::states(10_000))
        });
        saved += whole.states - reduced.states;
        let [reduced, whole] =
            [reduced, whole].map(|it| it.result.unwrap().map(|mismatch| mismatch.trace.len()));
        assert_eq!(reduced, whole, "{implementation} against {original}");
    }
    assert!(saved > 500, "{saved}");
}
