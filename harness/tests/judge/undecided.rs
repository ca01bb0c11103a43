//! Replies that several orders of effect explain. What holds in one of them is never a finding.

use crate::{Played, play_with, with_spec};
use arbcheck::Verdict;

/// Process 1 is granted before process 2 withdraws, or after. Nothing shows which.
const RACE: &str = "request 0 0; request 1 0; request 2 0; settle; free 0 0; free 2 0; settle";
const ANSWERS: [&str; 7] = ["", "", "", "grant 0 0", "", "", "grant 1 0"];

fn race(property: &str, more: &str, answers: &[&'static str]) -> Played {
    let (inputs, answers) = (format!("{RACE}{more}"), [&ANSWERS, answers].concat());
    play_with::<false, true>(|check| check.spec("any").property(property), &inputs, &answers)
}

#[track_caller]
fn assert_undecided(played: &Played) {
    assert_eq!(played.report.verdict, Verdict::Inconclusive, "{}", played.report);
    played.assert_says("too many orders to decide");
}

#[test]
fn a_property_that_depends_on_the_order_is_not_violated() {
    let mut both = ["holds(another)", "!holds(another)"]
        .map(|then| race(&format!("property timely for p: G(free(p) & was pending(p) -> {then})"), "", &[]));
    both.sort_by_key(|played| played.report.verdict == Verdict::Pass);
    assert_undecided(&both[0]);
    assert_ne!(both[1].report.verdict, Verdict::Fail, "{}", both[1].report);
}

#[test]
fn doubt_about_one_resource_does_not_excuse_another() {
    let unwelcome = "property unwelcome for p where p == 2: G !grant(p)";
    let played = race(unwelcome, "; request 2 1; settle", &["", "grant 2 1"]);
    assert_eq!(played.faults(), ["unwelcome: broken for process 2 on resource 1"]);
}

#[test]
fn an_obligation_is_left_open_only_where_the_order_is_known() {
    let served = "property served for p: G(request(p) -> F grant(p))";
    assert_undecided(&race(served, "", &[]));
    let played = race(served, "; request 0 1; request 1 1; free 1 1; settle", &["", "", "", "grant 0 1"]);
    assert!(
        played.faults().concat().contains("served: broken for process 1 on resource 1"),
        "{}",
        played.report
    );
}

#[test]
fn a_choice_that_never_shows_leaves_the_run_undecided() {
    let coin = "spec coin extends fifo
        counter heads up to 1
        state held(holder)
          hand-over: free holder with p = first(waiters)
            -> grant p, remove p from waiters, goto held(p)
             | grant p, remove p from waiters, increment heads, goto held(p)";
    let answers = ["", "", "grant 0 0, owner 0", "", "grant 1 0, owner 1", "", "owner -1"];
    let played = with_spec(coin, |spec| {
        play_with::<true, true>(|check| check.spec(spec), "request 0 0; request 1 0", &answers)
    });
    assert_eq!(played.heard, "request 0 0; request 1 0; poll; free 0 0; poll; free 1 0; poll");
    assert_undecided(&played);
}

#[test]
fn an_error_code_at_the_end_of_a_run_leaves_no_doubt() {
    for spec in ["any", "fifo"] {
        let served = "property served for p: G(request(p) -> F grant(p))";
        let played = play_with::<false, true>(
            |check| check.spec(spec).param("stray-free", "error").property(served),
            "request 0 0; request 1 0; free 1 0; free 0 0; settle; free 0 0",
            &["", "", "", "", "grant 0 0", "returns 5"],
        );
        assert!(played.faults().concat().starts_with("served: broken for process 1"), "{}", played.report);
    }
}

#[test]
fn many_orders_hold_inputs_back_only_until_the_next_quiescence() {
    let coin = "spec a\ncounter n up to 99\nstate s\nrequest p -> ignore | increment n\nfree p -> set n to 0";
    let inputs = "repeat 70; request 0 0; settle; end; free 0 0";
    let played = with_spec(coin, |spec| play_with::<false, true>(|check| check.spec(spec), inputs, &[]));
    assert!(played.heard.ends_with("free 0 0; poll"), "{}", played.heard);
}
