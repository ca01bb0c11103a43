//! The parts of the language that the built-in specs do not show.

use super::*;
use crate::ltl::{Property, Symmetry};

#[test]
fn the_specs_in_the_manual_compile_and_behave_as_it_says() {
    let manual = include_str!("../../../../docs/specs.md");
    let blocks = manual.split("```spec\n").skip(1).map(|block| parse(block.split_once("```").unwrap().0));
    let [requeue, mutex] = blocks.collect::<Vec<_>>().try_into().unwrap();
    Run::new(mutex, &[1, 1]).play("request 0 -> grant 0; request 1 -> deny 1; free 0; request 1 -> grant 1");
    for difference in requeue.differences() {
        assert!(manual.contains(&format!("\n{difference}\n")), "{difference}");
    }
    Run::new(requeue, &[1, 1, 1])
        .play("request 0 -> grant 0; request 1; request 2; request 1; free 0 -> grant 2; free 2 -> grant 1");
}

#[test]
fn alternatives_and_free_orders_multiply() {
    let spec = parse(
        "spec evicting extends try-lock
         state held(h)
           overflow: request p -> rescind h, revoke h & grant p, goto held(p)  # either order
                                | deny
                                | refuse",
    );
    assert!(!spec.is_deterministic());
    let text = "request p -> rescind h, revoke h & grant p, goto held(p) | deny | refuse";
    assert!(spec.rules().iter().any(|rule| (&*rule.text, &*rule.file, rule.line) == (text, "test.spec", 3)));
    Run::new(spec, &[1, 1]).play(
        "request 0 -> grant 0;
         request 1 -> Code(1) | deny 1 | rescind 0, grant 1, revoke 0 | rescind 0, revoke 0, grant 1",
    );
}

#[test]
fn internal_steps_chain_and_keep_the_order_of_replies() {
    let spec = parse(
        "spec flush extends fifo
         state freed
           internal for p in waiters -> deny p, remove p from waiters
         state held(h)
           hand-over: free h -> revoke h, goto freed",
    );
    Run::new(spec, &[1; 3]).play(
        "request 0 -> grant 0; request 1; request 2;
         free 0 -> revoke 0, deny 1, deny 2 | revoke 0, deny 2, deny 1",
    );
}

#[test]
fn a_shared_counter_outlives_a_goto_and_saturates() {
    let spec = parse(
        "spec budget extends try-lock
         counter used up to 2
         state freed
           take: request p -> grant p, increment used, increment used, increment used, goto held(p)
           request p if not (used = 0 or used > 2) -> deny
           tick -> decrement used",
    );
    Run::new(spec, &[1])
        .play("tick; request 0 -> grant 0; free 0; tick; request 0 -> deny 0; tick; request 0 -> grant 0");
}

#[test]
fn the_order_of_a_set_breaks_symmetry() {
    let lowest_first = parse("spec fixed extends fifo\nset waiters");
    assert_eq!(lowest_first.symmetry(), Symmetry::None);
    Run::new(lowest_first, &[1; 3]).play("request 0 -> grant 0; request 2; request 1; free 0 -> grant 1");
}

#[test]
fn unnamed_rules_are_named_after_their_cell() {
    let spec = parse(
        "SPEC Names
         state Freed
           request p if 1 < 2 and p = p -> ignore
           request p -> deny
           free p -> ignore",
    );
    let names: Vec<_> = spec.rules().iter().map(|rule| &*rule.name).collect();
    assert_eq!(names, ["freed: request p", "freed: request p (2)", "freed: free p"]);
}

#[test]
fn a_property_may_depend_on_parameters() {
    let text = r#"spec patient extends fifo
        property if capacity = unbounded: never-denied "nobody is denied"
            for p: G !deny(p)
        param withdrawal = no"#;
    let promises = |settings| {
        let spec = Spec::parse("test.spec", text, &params(settings)).unwrap();
        assert!(!spec.withdrawal());
        spec.properties().iter().any(|property| property.name() == "never-denied")
    };
    assert!(promises("") && !promises("capacity=3"));
}

#[test]
fn added_properties_are_few_and_have_new_names() {
    let spec = builtin("fifo", "");
    let add = |name, count| spec.with_properties(vec![Property::builtin(name).unwrap(); count]);
    assert_eq!(add("progress", 1).unwrap().symmetry(), Symmetry::ByPriority);
    assert!(add("response", 1).unwrap_err().to_string().contains("already has a property `response`"));
    assert!(add("progress", 61).unwrap_err().to_string().contains("65 properties"));
    let text: String = (0..60).map(|n| format!("property a{n}: true\n")).collect();
    let full = spec.with_properties(Property::parse_all("test.ltl", &text).unwrap()).unwrap();
    assert_eq!(full.properties().len(), crate::ltl::Monitors::MAX_PROPERTIES);
}

#[test]
fn new_rules_keep_their_order_ahead_of_the_inherited_ones() {
    let spec = parse(
        "spec a extends fifo
         state freed
           second: tick if size(waiters) = 2 -> ignore
           first before second: tick if size(waiters) = 1 -> ignore
           third: tick if size(waiters) = 3 -> ignore
           free-unheld: free p -> ignore
           fourth: tick -> ignore",
    );
    let rules = spec.rules().iter().filter(|rule| rule.state == 0).map(|rule| (&*rule.name, rule.placed));
    assert_eq!(
        Vec::from_iter(rules),
        [
            ("first", true),
            ("second", false),
            ("third", false),
            ("fourth", false),
            ("take", false),
            ("free-unheld", true)
        ]
    );
}

#[test]
fn a_promise_of_any_kind_can_be_retracted_by_its_name() {
    let spec = parse(
        "spec a extends index
         invariant kept: 1 = 1
         invariant dropped: 1 = 1
         retracts dropped, phi1, phi3",
    );
    assert_eq!(Vec::from_iter(spec.invariants().iter().map(|it| &*it.name)), ["kept"]);
    assert_eq!(Vec::from_iter(spec.claims().iter().map(|it| &*it.name)), ["phi2", "phi4"]);
    // Parameters may have switched a built-in property off, so it need not be there.
    assert_eq!(parse("spec a extends try-lock\nretracts progress").properties().len(), 3);
}

#[test]
fn a_spec_of_its_own_differs_from_nothing() {
    assert_eq!(parse(Spec::builtin_text("try-lock").unwrap()).differences(), [""; 0]);
    assert_eq!(parse("spec a extends fifo\nretracts response").differences(), ["retracts response"]);
}

#[test]
fn an_error_code_follows_a_colon_or_a_space() {
    for (answer, code) in [("error:16", 16), ("error 16", 16), ("error:-16", -16), ("error -16", -16)] {
        let spec = parse(&format!("spec a extends fifo\nparam invalid-number = {answer}"));
        assert_eq!(spec.invalid(), Some(Returns::Code(code)));
    }
}
