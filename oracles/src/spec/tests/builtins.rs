//! What each built-in spec allows, and what its parameters change.

use super::*;
use crate::ltl::{Property, Symmetry};

#[test]
fn each_passes_the_checks_of_a_users_spec() {
    for name in Spec::BUILTIN {
        assert_eq!(parse(Spec::builtin_text(name).unwrap()).name(), *name);
        assert_eq!(builtin(name, "").differences(), [""; 0]);
    }
}

#[test]
fn each_knows_its_symmetry_and_promises() {
    let expected = [
        ("index", "", Symmetry::ByPriority, "progress"),
        ("fifo", "", Symmetry::Full, "no-overtaking"),
        ("priority", "", Symmetry::ByPriority, "priority-order"),
        ("round-robin", "", Symmetry::None, "bounded-overtaking"),
        ("preemptive", "", Symmetry::ByPriority, "priority-order progress"),
        ("preemptive", "capacity=2", Symmetry::ByPriority, "priority-order"),
        ("try-lock", "", Symmetry::Full, ""),
        ("any", "", Symmetry::Full, ""),
        ("lease", "", Symmetry::ByPriority, "priority-order progress"),
    ];
    for (name, settings, symmetry, own) in expected {
        let spec = builtin(name, settings);
        let mut promises: Vec<_> = spec.properties().iter().map(Property::name).collect();
        let count = promises.len();
        promises.retain(|name| !["mutual-exclusion", "availability", "response"].contains(name));
        assert_eq!(
            (spec.symmetry(), count - promises.len(), &*promises.join(" ")),
            (symmetry, 3, own),
            "{name}"
        );
        assert_eq!((spec.has_ticks(), spec.is_deterministic()), (name == "lease", name != "any"), "{name}");
    }
}

#[test]
fn each_knows_its_texts_lists_and_counters() {
    let (lease, index) = (builtin("lease", "ticks=5"), builtin("index", ""));
    assert_eq!((lease.sources().len(), lease.has_lists(), lease.counts_to()), (4, true, 5));
    assert_eq!((index.sources().len(), index.has_lists(), index.counts_to()), (1, false, 0));
    assert_eq!(lease.list_names(), ["waiters"]);
    assert_eq!(lease.counter_names(), ["rescinds", "ticks-left"]);
}

#[test]
fn fifo_grants_the_longest_waiting() {
    let run = Run::new(builtin("fifo", ""), &[1, 1, 1, 2])
        .play("request 0 -> grant 0; request 2; request 1; request 3; free 1");
    assert_eq!(run.probes(), [Some(Some(0)), Some(Some(2))]);
    let run = run.play("free 0 -> grant 2; free 2 -> grant 3; free 3; tick");
    assert_eq!(run.state, run.spec.initial());
}

#[test]
fn misuse_is_forbidden_by_default() {
    let spec = builtin("fifo", "");
    assert_eq!((spec.invalid(), spec.forbids_any(), spec.withdrawal()), (None, true, true));
    Run::new(spec, &[1, 1, 1]).play(
        "free 0 -> forbidden; request 0 -> grant 0; request 0 -> forbidden; request 1;
         request 1 -> forbidden; free 2 -> forbidden",
    );
}

#[test]
fn parameters_describe_a_small_strict_queue() {
    let spec = builtin("fifo", "capacity=1 withdrawal=no misuse=ignore repeated-request=error:-16 full=deny");
    assert_eq!(
        (spec.invalid(), spec.forbids_any(), spec.withdrawal()),
        (Some(Returns::OkOrRefused), false, false)
    );
    assert_eq!(spec.differences()[0], "capacity = 1, in place of unbounded");
    assert_eq!(spec.differences().len(), 4);
    assert!(spec.parameters().contains(&("stray-free".into(), "ignore".into())));
    Run::new(spec, &[1, 1, 1]).play(
        "request 0 -> grant 0; request 1; request 2 -> deny 2; request 1 -> Code(-16); free 1; free 0 -> grant 1",
    );
}

#[test]
fn rules_that_the_parameters_switch_off_are_left_out() {
    let has = |settings, name| builtin("fifo", settings).rules().iter().any(|rule| rule.name == name);
    assert!(!has("", "overflow") && has("capacity=4", "overflow"));
    assert!(has("", "wait") && !has("capacity=0", "wait"));
    assert!(has("", "withdraw") && !has("withdrawal=no", "withdraw"));
}

#[test]
fn priority_grants_the_oldest_of_the_highest() {
    Run::new(builtin("priority", ""), &[1, 2, 3, 3]).play(
        "request 0 -> grant 0; request 1; request 3; request 2;
         free 0 -> grant 3; free 3 -> grant 2; free 2 -> grant 1",
    );
}

#[test]
fn round_robin_goes_on_from_the_holder() {
    Run::new(builtin("round-robin", ""), &[1; 4]).play(
        "request 2 -> grant 2; request 1; request 0; request 3;
         free 2 -> grant 3; request 2; free 3 -> grant 0; free 0 -> grant 1; free 1 -> grant 2",
    );
}

#[test]
fn preemptive_rescinds_once_in_each_hold() {
    Run::new(builtin("preemptive", ""), &[1, 1, 2, 3]).play(
        "request 0 -> grant 0; request 1; request 2 -> rescind 0; free 2; request 2; request 3; free 3;
         free 0 -> grant 2; request 3 -> rescind 2",
    );
    Run::new(builtin("preemptive", "capacity=1"), &[1, 1, 2])
        .play("request 0 -> grant 0; request 1; request 2 -> deny 2");
}

#[test]
fn try_lock_keeps_no_waiters() {
    Run::new(builtin("try-lock", ""), &[1, 2]).play("request 0 -> grant 0; request 1 -> deny 1; free 0");
    Run::new(builtin("try-lock", "full=error"), &[1, 2]).play("request 0 -> grant 0; request 1 -> AnyError");
}

#[test]
fn any_grants_some_waiter_unless_a_newcomer_is_first() {
    let mut run = Run::new(builtin("any", ""), &[1; 4]).play("request 0 -> grant 0; request 2; request 1");
    assert_eq!(run.probes(), [Some(Some(0)), None]);
    let mut outcomes = Outcomes::default();
    run.spec.step(&run.state, Stimulus::Free(0), &run.topology, &mut outcomes);
    run.state = outcomes[0].state.clone();
    run.play("request 3 -> grant 3; free 3 -> grant 1 | grant 2; free 1 -> grant 2");
}

#[test]
fn lease_revokes_on_the_third_tick_after_the_rescind() {
    let rescinded = |settings| {
        Run::new(builtin("lease", settings), &[1, 2, 3])
            .play("request 0 -> grant 0; tick; request 1 -> rescind 0")
    };
    rescinded("").play("tick; request 2; tick; tick -> revoke 0, grant 2; tick; tick; tick");
    rescinded("").play("tick; free 1; tick; tick -> revoke 0; request 0 -> grant 0");
    rescinded("").play("tick; tick; free 0 -> grant 1; tick; tick; tick");
    rescinded("ticks=1").play("tick -> revoke 0, grant 1");
}

#[test]
fn renaming_keeps_queues_in_order_and_sorts_sets() {
    for (name, expected) in [("fifo", [3, 2, 1]), ("any", [3, 1, 2])] {
        let mut run = Run::new(builtin(name, ""), &[1; 4]).play("request 0 -> grant 0; request 1; request 2");
        run.spec.rename(&mut run.state, |process| 3 - process);
        let mut mentioned = Vec::new();
        run.spec.processes(&run.state, |process| mentioned.push(process));
        assert_eq!(mentioned, expected);
    }
}
