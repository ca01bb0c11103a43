//! Logs whose replies lag, that start in mid-run, or that have grants and frees only.

use crate::{csv, judge, lines, plain, waits};
use arbcheck::{Log, Report, Verdict};
use arbcheck_reports::Outcome;

fn deferred(events: &str) -> Report {
    judge(csv(events), |log| log.deferred().priorities([1, 1, 2])).unwrap()
}

#[test]
fn a_free_that_crosses_a_grant_is_no_fault() {
    let events = "request 0 0; free 0 0; request 1 0; grant 0 0; grant 1 0";
    assert_eq!((deferred(events).verdict, deferred(events).steps), (Verdict::Pass, 3));
    let strict = plain(csv(events));
    assert!(strict.verdict == Verdict::Fail && strict.to_string().contains("add --deferred"), "{strict}");
}

#[test]
fn a_lagging_reply_is_blamed_for_what_every_order_breaks() {
    let double = deferred("request 0 0; request 1 0; grant 0 0; request 2 1; grant 1 0");
    assert_eq!(double.findings[0].violates, ["conformance", "mutual-exclusion"]);
    assert_eq!(lines(&double.findings[0]), [2, 3, 6]);
    assert!(double.to_string().contains("line 6: `grant 1 0` comes where the spec has deny 1 0"), "{double}");

    // The grant may answer the second request, which comes after the free.
    let unclear = deferred("request 0 0; grant 0 0; request 1 0; free 0 0; request 1 0; grant 1 0");
    assert_eq!(unclear.findings[0].violates, ["conformance"]);
}

#[test]
fn a_reply_is_missing_only_at_quiescence() {
    let events = "request 0 0; request 1 1; grant 1 1";
    let open = deferred(events);
    assert_eq!((open.verdict, waits(&open)), (Verdict::Pass, vec![(0, 0, 2)]));
    assert!(open.left_out[0].contains("replies owed on resource 0, from line 2"), "{open}");
    assert_eq!(deferred(&format!("{events}; settle")).findings[0].violates, ["conformance", "availability"]);
}

#[test]
fn quiescence_with_nothing_owed_is_no_fault() {
    let report = deferred("settle; request 0 0; request 1 0; grant 0 0; deny 1 0; settle; free 0 0; settle");
    assert_eq!((report.verdict, report.steps), (Verdict::Pass, 3), "{report}");
}

#[test]
fn inputs_that_may_not_have_been_served_yet_are_not_blamed() {
    let events = "request 0 0; grant 0 0; request 1 0; free 0 0; free 1 0; request 0 0; rescind 0 0";
    assert_eq!(deferred(events).findings[0].violates, ["conformance"]);
}

#[test]
fn only_the_inputs_in_flight_count_against_the_limit_on_blame() {
    let is_blamed = |in_flight| {
        let (past, requests) = ("request 1 0; deny 1 0; ".repeat(70), "request 1 0; ".repeat(in_flight));
        let report = deferred(&format!("request 0 0; grant 0 0; {past}{requests}grant 1 0"));
        report.findings[0].violates == ["conformance", "mutual-exclusion"]
    };
    assert_eq!([1, 64, 65].map(is_blamed), [true, true, false]);
}

#[test]
fn a_mailbox_needs_its_priorities_and_its_start() {
    let refusal = |configure: fn(Log) -> Log| judge(csv(""), configure).unwrap_err().0;
    assert!(refusal(Log::deferred).contains("--priorities"));
    assert!(refusal(|log| log.deferred().mid_run()).contains("without --mid-run"));
}

#[test]
fn a_backlog_past_the_limit_is_inconclusive() {
    let report = deferred(&format!("free 0 0; {}", ["request 0 0"; 66_000].join("; ")));
    assert_eq!(report.verdict, Verdict::Inconclusive, "{report}");
}

#[test]
fn a_client_behind_a_mailbox_is_held_to_the_spec() {
    let log = csv("request 0 0; request 0 0; grant 0 0");
    assert_eq!(
        judge(log, |log| log.spec("fifo").deferred()).unwrap().findings[0].violates,
        ["client-misuse"]
    );
}

#[test]
fn holds_are_still_checked_after_misuse() {
    let violated = |rest: &str| {
        let log = csv(&format!("request a db; grant a db; request b db; {rest}"));
        let report = judge(log, |log| log.spec("fifo")).unwrap();
        report.findings.into_iter().flat_map(|finding| finding.violates).collect::<Vec<_>>()
    };
    let both = ["client-misuse", "mutual-exclusion"];
    assert_eq!(violated("request b db; grant b db"), both);
    assert_eq!(violated("free c db; free a db; grant b db; request c db; grant c db"), both);
    assert_eq!(violated("request b db; free a db; grant b db; free b db; grant b db"), both[..1]);
}

#[test]
fn a_log_of_a_queue_is_pointed_to_a_spec_with_one() {
    let notes = |log| plain(csv(log)).notes.concat();
    assert!(notes("request a db; grant a db; request b db; free a db; grant b db").contains("--spec fifo"));
    assert!(!notes("request a db; request b db; grant b db").contains("--spec fifo"));
}

#[test]
fn all_unknown_events_can_be_ignored() {
    let log = csv(&format!("started 0 0; {}; stopped - -", crate::SOUND));
    assert!(judge(&log, |log| log).unwrap_err().to_string().contains("'ignore=*'"));
    let report = judge(&log, |log| log.event("ignore", "*")).unwrap();
    assert_eq!(report.steps, 9);
    assert!(report.notes.concat().contains("2 lines with an unknown event, such as `started`, `stopped`"));
}

#[test]
fn grants_and_frees_show_mutual_exclusion_and_no_more() {
    let sound = "free t9 l1; grant t1 l1; grant t2 l2; free t1 l1; grant t2 l1";
    let report = judge(csv(sound), |log| log.spec("fifo")).unwrap();
    let outcomes: Vec<_> = report.properties.iter().map(|property| property.outcome).collect();
    assert_eq!((report.verdict, outcomes[0]), (Verdict::Pass, Outcome::Held));
    assert_eq!(outcomes[1..], [Outcome::NotExercised; 3]);
    assert!(report.coverage.cells.iter().all(|cell| cell.hits == 0));
    assert!(!report.to_html().contains("It conforms"));

    let report = plain(csv(&format!("{sound}; grant t1 l1")));
    assert_eq!(report.findings[0].violates, ["mutual-exclusion"]);
    assert_eq!(lines(&report.findings[0]), [6, 7]);
}

#[test]
fn in_mid_run_holds_are_checked_at_once_and_the_spec_when_it_can_be() {
    let mid_run = |events: &str| judge(csv(events), Log::mid_run).unwrap();
    let start = "deny 1 0; request 2 0; rescind 0 0; free 0 0; grant 2 0";
    assert_eq!(mid_run(start).verdict, Verdict::Pass);
    assert_eq!(
        mid_run(&format!("{start}; request 1 0; grant 1 0")).findings[0].violates,
        ["mutual-exclusion"]
    );
    let later = mid_run(&format!("{start}; free 2 0; request 1 0; grant 1 0; request 1 0; deny 1 0"));
    assert_eq!(later.findings[0].violates, ["conformance"]);
    assert_eq!(lines(&later.findings[0]), [8, 10]);
}

#[test]
fn in_mid_run_a_grant_after_a_revoke_does_not_show_that_nobody_waits() {
    let spec = tempfile::NamedTempFile::new().unwrap();
    let steal = "spec steal extends fifo\nretracts no-overtaking\nstate held(holder)
        steal before wait: request p if p outranks holder -> revoke holder, grant p, goto held(p)";
    std::fs::write(&spec, steal).unwrap();
    let log = csv("request 2 0; revoke 0 0; grant 2 0; free 2 0; grant 1 0; free 1 0");
    let report = judge(log, |log| log.spec(spec.path().to_str().unwrap()).priorities([1, 1, 2]).mid_run());
    assert_eq!(report.unwrap().verdict, Verdict::Pass);
}

#[test]
fn a_reply_is_judged_even_after_an_input_that_is_not() {
    let report = judge(csv("request 0 0; grant 0 0; request 2 1; grant 1 0"), Log::mid_run).unwrap();
    assert_eq!(report.findings[0].violates, ["conformance", "mutual-exclusion"]);
}
