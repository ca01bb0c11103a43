//! What conditions, invariants, statuses and internal steps mean, each by itself.

use super::*;
use crate::Status;
use crate::ltl::Symmetry;
use crate::spec::assertion::Who;
use crate::spec::rule::Trigger;
use std::collections::BTreeSet;

/// `fifo`, where a request for a held resource is denied under a condition.
fn denying_if(condition: &str) -> Spec {
    parse(&format!("spec a extends fifo\nstate held(h)\nodd before wait: request p {condition} -> deny p"))
}

#[test]
fn a_condition_compares_processes_and_negates_parameters() {
    let play = |condition, script| drop(Run::new(denying_if(condition), &[1, 1, 2]).play(script));
    play("with q = first(waiters) if q != h", "request 0 -> grant 0; request 1; request 2 -> deny 2");
    play("with q = first(waiters) if q = h", "request 0 -> grant 0; request 1; request 2");
    play("if not withdrawal", "request 0 -> grant 0; request 1");
    play("if not not withdrawal", "request 0 -> grant 0; request 1 -> deny 1");
}

#[test]
fn priorities_break_symmetry_wherever_they_are_read() {
    for (condition, symmetry) in [
        ("if size(waiters) = 1", Symmetry::Full),
        ("if not p outranks h", Symmetry::ByPriority),
        ("if size(waiters) = 1 and p outranks h", Symmetry::ByPriority),
        ("if size(waiters) = 1 or p outranks h", Symmetry::ByPriority),
        ("with q = highest(waiters)", Symmetry::ByPriority),
    ] {
        let spec = denying_if(condition);
        let rule = |name| spec.rules().iter().position(|rule| rule.name == name).unwrap();
        assert_eq!(spec.machine().symmetry(), symmetry, "{condition}");
        assert_eq!(spec.compares_processes(rule("wait")), symmetry != Symmetry::Full, "{condition}");
        assert!(!spec.compares_processes(rule("take")));
    }
}

#[test]
fn an_invariant_is_about_its_state_and_each_member() {
    let text = "spec a extends fifo\nstate held(h)\ninvariant calm for w in waiters: not w outranks h\n\
                invariant crowded: size(waiters) > 0";
    let holds = |script| {
        let run = Run::new(Spec::parse_unchecked("test.spec", text, &[]).unwrap(), &[1, 1, 2]).play(script);
        Vec::from_iter(run.spec.invariants().iter().map(|it| it.holds(&run.spec, &run.state, &run.topology)))
    };
    assert_eq!(holds("tick"), [true, true]);
    assert_eq!(holds("request 0 -> grant 0"), [true, false]);
    assert_eq!(holds("request 0 -> grant 0; request 1; request 2"), [false, true]);
}

#[test]
fn a_name_in_a_claim_is_a_role_in_a_state() {
    let named = Who::Named(vec![(1, 0)]);
    assert_eq!([named.is(1, 0), named.is(0, 1), Who::Anyone.is(0, 1)], [true, false, true]);
}

#[test]
fn each_answer_accepts_its_own_statuses() {
    for (returns, accepted) in [
        (Returns::Ok, [true, false, false]),
        (Returns::OkOrRefused, [true, true, false]),
        (Returns::Code(16), [false, false, true]),
        (Returns::AnyError, [false, true, true]),
    ] {
        assert_eq!([Status::OK, Status::REFUSED, Status(16)].map(|status| returns.accepts(status)), accepted);
        assert!(returns.accepts(returns.example()));
    }
}

#[test]
fn a_rule_that_does_not_come_first_has_outcomes_of_its_own() {
    let run = Run::new(denying_if("if size(waiters) = 0"), &[1, 1]).play("request 0 -> grant 0");
    let (machine, request) = (run.spec.machine(), Stimulus::Request(1));
    let answer = |rule| describe(&machine.outcomes_of(rule, &run.state, request, &run.topology)[0]);
    assert_eq!(
        Vec::from_iter(machine.matching(&run.state, request, &run.topology).map(answer)),
        ["deny 1", ""]
    );
}

#[test]
fn a_rule_knows_its_targets_and_a_state_its_triggers() {
    let spec = parse("spec a extends try-lock\nstate held(h)\nwaver: tick -> goto freed | ignore");
    assert_eq!(spec.rules().iter().find(|rule| rule.name == "waver").unwrap().targets(), [0, 1]);
    assert_eq!(spec.machine().layout.width(), 1);
    let columns: BTreeSet<_> = Trigger::all(2).map(Trigger::column).collect();
    assert_eq!(columns, (0..Trigger::count(2)).collect());
}

#[test]
fn endless_internal_steps_are_cut_off() {
    let text = "spec a\ncounter steps up to 65535\nstate s\ninternal -> increment steps";
    let run = Run::new(Spec::parse_unchecked("test.spec", text, &[]).unwrap(), &[1]).play("tick");
    assert_eq!(run.spec.machine().layout.counter(&run.state, 0) as usize, 2 * Topology::MAX_PROCESSES);
}

#[test]
fn a_second_list_is_apart_from_the_first() {
    let text = "spec a\nqueue early\nqueue late\nstate s\n\
                request p -> add p to early\nfree p -> add p to late\n\
                tick with p = first(late) -> grant p, remove p from late";
    let run = Run::new(Spec::parse_unchecked("test.spec", text, &[]).unwrap(), &[1; 4]);
    run.play("request 0; request 1; free 3; free 2; tick -> grant 3; tick -> grant 2; tick");
}
