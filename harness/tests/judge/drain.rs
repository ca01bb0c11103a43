//! The end of a run: holders free and time passes, and what is then still owed is a violation.

use crate::{play, play_with, with_spec};
use arbcheck::Verdict;

#[test]
fn the_drain_frees_each_holder_in_turn() {
    let inputs = "request 0 1; request 1 1; request 2 0";
    let played = play("fifo", inputs, &["grant 0 1", "", "grant 2 0", "grant 1 1"]);
    played.assert_passes_after(&format!("{inputs}; free 0 1; free 1 1; free 2 0"));
    assert_eq!(played.report.steps, 6);
}

#[test]
fn a_fault_in_the_drain_is_a_finding() {
    let played = play("fifo", "request 0 0; request 1 0", &["grant 0 0"]);
    played.assert_says("`free 0 0` gets nothing, where the spec has grant 1 0");
}

#[test]
fn an_obligation_that_outlasts_the_drain_is_a_violation() {
    let served = "property served for p: G(request(p) -> F grant(p))";
    let played = play_with::<false, false>(
        |check| check.spec("try-lock").property(served),
        "request 0 0; request 1 0",
        &["grant 0 0", "deny 1 0"],
    );
    assert_eq!(
        played.faults(),
        [
            "served: broken for process 1 on resource 0: still open when every holder has freed and nothing more happens"
        ]
    );
}

/// A free resource is granted only after five ticks.
const WARMING_UP: &str = "spec warming-up
promises response
state freed
  request p -> goto warming(p)
  free p -> forbid
state warming(asker)
  counter ticks up to 4
  tick if ticks < 4 -> increment ticks
  tick -> grant asker, goto held(asker)
  request asker -> forbid
  free asker -> forbid
  request p -> forbid
  free p -> forbid
state held(holder)
  free holder -> goto freed
  request holder -> forbid
  request p -> forbid
  free p -> forbid
";

#[test]
fn the_drain_lets_time_pass_while_a_process_waits_and_not_for_ever() {
    let play = |text: &str, answers| with_spec(text, |spec| play(spec, "request 0 0", answers));
    play(WARMING_UP, &["", "", "", "", "", "grant 0 0"])
        .assert_passes_after("request 0 0; tick; tick; tick; tick; tick; free 0 0");
    let never = play(&WARMING_UP.replace("increment ticks", "set ticks to 0"), &[]);
    assert!(never.faults()[0].starts_with("response: "), "{}", never.report);
    assert_eq!(never.report.steps, 1 + 256 + 4);
}

/// A hand-over takes 300 ticks.
const COOLING: &str = "spec cooling extends fifo
state held(holder)
  hand-over: free holder with p = first(waiters) -> remove p from waiters, goto cooling(p)
state cooling(next)
  counter ticks up to 299
  tick if ticks < 299 -> increment ticks
  tick -> grant next, goto held(next)
  request next -> forbid
  free next -> forbid
  request p -> forbid
  free p -> forbid
";

#[test]
fn each_wait_gets_its_own_time() {
    let (inputs, silence, ticks) =
        ("request 0 0; request 1 0; request 2 0", &[""; 300][..], "tick; ".repeat(300));
    let answers = [&["grant 0 0", "", ""], silence, &["grant 1 0"], silence, &["grant 2 0"]].concat();
    with_spec(COOLING, |spec| play(spec, inputs, &answers))
        .assert_passes_after(&format!("{inputs}; free 0 0; {ticks}free 1 0; {ticks}free 2 0"));
}

#[test]
fn a_drain_that_is_too_long_to_record_is_no_pass() {
    let clingy = (COOLING.replace("remove p from waiters, goto cooling(p)", "goto cooling(holder)"))
        .replace("extends fifo", "extends fifo\nretracts no-overtaking");
    let lap = [&[""; 300][..], &["grant 0 0"]].concat();
    let answers = [&[""; 5_000][..], &["grant 0 0", ""], &lap.repeat(7_000)].concat();
    let inputs = "repeat 5000; tick; end; request 0 0; request 1 0";
    let played = with_spec(&clingy, |spec| play(spec, inputs, &answers));
    assert_eq!(played.report.verdict, Verdict::Inconclusive, "{}", played.report);
    played.assert_says("too many inputs to record");
    assert!((1_900_000..1 << 21).contains(&played.report.steps), "{}", played.report);
}

#[test]
fn a_drain_that_cannot_end_gives_up_and_blames_nobody() {
    let inputs = "request 0 0; request 1 0; request 2 0";
    let answers = [&["grant 0 0", "", ""][..], &["grant 0 0"; 20]].concat();
    let play = |rule: &str| {
        let text =
            format!("spec clingy extends fifo\nretracts no-overtaking\nstate held(h)\nhand-over: {rule}");
        with_spec(&text, |spec| play(spec, inputs, &answers))
    };
    play("free h -> grant h").assert_passes_after(&format!("{inputs}{}", "; free 0 0".repeat(8)));
    play("free h -> forbid").assert_passes_after(inputs);
}
