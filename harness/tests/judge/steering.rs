//! Once a finding is accepted, the judge holds back the inputs that lead to it, and no others.

use crate::{play, play_with, with_spec};
use arbcheck::{Report, Verdict};
use tempfile::NamedTempFile;

/// A list that accepts the report's finding.
pub fn accepting(report: Report) -> NamedTempFile {
    let (list, finding) = (NamedTempFile::new().unwrap(), &report.findings[0]);
    let (trace, shows) = (finding.scenario().to_line(), finding.shows());
    let entry = format!("[[accept]]\ntrace = {trace:?}\nshows = {shows:?}\nreason = \"harmless\"");
    std::fs::write(&list, entry).unwrap();
    list
}

/// Nothing is ever answered, and nobody waits.
const QUIET: &str = "spec quiet
state calm
  request p -> forbid
  free p -> goto stirred(p)
state stirred(by)
  tick -> ignore
  request by -> forbid
  free by -> goto calm
  request p -> forbid
  free p -> ignore
";

/// Accepts the finding of `first`, and checks which inputs of `later` are then sent.
#[track_caller]
fn assert_sent(spec: &str, answers: &[&'static str], [first, later, sent]: [&str; 3]) {
    let played = with_spec(spec, |spec| {
        let list = accepting(play(spec, first, answers).report);
        play_with::<false, false>(|check| check.spec(spec).accepted(list.path()).minimise(), later, answers)
    });
    assert_ne!(played.report.verdict, Verdict::Fail, "{}", played.report);
    assert!(played.earlier.iter().chain([&played.heard]).any(|run| run == sent));
}

#[test]
fn an_invalid_number_is_held_back() {
    let (later, sent) = ("free 1 1; free 3 0; tick; free 2 0", "free 1 1; tick; free 2 0");
    assert_sent(&format!("{QUIET}param invalid-number = refuse"), &[], ["free 3 0", later, sent]);
}

#[test]
fn a_tick_is_held_back_while_it_would_fire_the_rule() {
    let (later, sent) = ("tick; free 2 1; tick; free 2 1; tick", "tick; free 2 1; free 2 1; tick");
    assert_sent(&QUIET.replace("tick -> ignore", "tick -> deny by"), &[], ["free 0 0; tick", later, sent]);
}

#[test]
fn a_run_stops_just_short_of_the_length_that_fails() {
    let (answers, later) = ([&[""; 32][..], &["returns 1"]].concat(), "repeat 40; free 2 1; end");
    assert_sent(QUIET, &answers, ["repeat 33; tick; end", later, &["free 2 1"; 32].join("; ")]);
}
