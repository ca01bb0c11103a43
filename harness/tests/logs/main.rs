//! Recorded logs, through the library and the command.
#![cfg(feature = "cli")]

mod command;
mod formats;
mod readings;
mod simulated;

use arbcheck::{Error, Finding, Log, Report, Verdict};
use arbcheck_reports::Durations;
use std::fs;

/// Process 2 outranks the others, and is left waiting on resource 7.
const SOUND: &str = "request 0 5; grant 0 5; request 0 7; grant 0 7; request 1 5; deny 1 5; free 1 5; \
    request 2 5; rescind 0 5; free 0 5; grant 2 5; request 2 7; rescind 0 7; request 1 5; deny 1 5; free 2 5";

/// The first event is on line 2.
fn csv(events: &str) -> String {
    format!("event,process,resource\n{}\n", events.replace("; ", "\n").replace(' ', ","))
}

fn judge(bytes: impl AsRef<[u8]>, configure: impl FnOnce(Log) -> Log) -> Result<Report, Error> {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, bytes).unwrap();
    configure(arbcheck::log(file.path())).run()
}

fn plain(bytes: impl AsRef<[u8]>) -> Report {
    judge(bytes, |log| log).unwrap()
}

fn lines(finding: &Finding) -> Vec<u64> {
    finding.trace.iter().map(|step| step.lines[0].line).collect()
}

fn waits(report: &Report) -> Vec<(i32, i32, u64)> {
    report.open_waits.iter().map(|wait| (wait.process, wait.resource, wait.since.line)).collect()
}

#[test]
fn an_open_wait_is_listed_and_is_no_violation() {
    for report in [plain(csv(SOUND)), judge(csv(SOUND), |log| log.priorities([1, 1, 2])).unwrap()] {
        assert_eq!((report.verdict, report.steps), (Verdict::Pass, 9));
        assert_eq!(waits(&report), [(2, 7, 13)]);
        assert_eq!(report.open_waits[0].properties, ["progress", "response"]);
    }
}

#[test]
fn a_finding_names_the_line_and_shows_only_what_led_to_it() {
    let noise = "request 1 0; deny 1 0; free 2 0; request 1 1; grant 1 1; free 1 1; ".repeat(100);
    let report = plain(csv(&format!("request 0 0; grant 0 0; {noise}request 1 0; grant 1 0")));
    assert_eq!(report.findings[0].violates, ["conformance", "mutual-exclusion"]);
    assert_eq!(lines(&report.findings[0]), [2, 604]);
    assert!(report.to_string().contains("lines 604-605: `request 1 0` gets grant 1 0"), "{report}");
}

#[test]
fn failing_fast_changes_no_verdict() {
    let log = csv("free 0 0; free 1 0; grant 0 0; free 0 0");
    assert_eq!(judge(log, |log| log.spec("fifo").fail_fast()).unwrap().verdict, Verdict::Pass);
}

#[test]
fn given_priorities_are_checked() {
    let report = judge(csv(SOUND), |log| log.priorities([1, 1, 1])).unwrap();
    assert_eq!(lines(&report.findings[0]), [2, 9]);
    assert_eq!(report.findings[0].symptoms.len(), 1);
}

#[test]
fn inference_raises_a_holder_that_was_not_preempted() {
    let events =
        "request 0 0; grant 0 0; request 1 0; deny 1 0; request 2 1; grant 2 1; request 1 1; rescind 2 1";
    let report = plain(csv(events));
    assert_eq!(report.verdict, Verdict::Pass);
    assert!(report.notes[0].contains("2 for process 0, 2 for process 1, 1 for the rest"), "{report}");
}

#[test]
fn inference_fails_at_the_first_line_that_no_priorities_explain() {
    let start = "request 0 0; grant 0 0; request 1 0; rescind 0 0";
    let reversed = "request 1 1; grant 1 1; request 0 1; rescind 1 1";
    let third_level = "request 1 1; grant 1 1; request 2 1; rescind 1 1";
    for contradiction in [reversed, third_level] {
        assert_eq!(lines(&plain(csv(&format!("{start}; {contradiction}"))).findings[0]), [6, 8]);
    }
}

#[test]
fn a_queue_by_priority_asks_for_priorities() {
    let log = csv("request a x; grant a x; request b x; request c x; free a x; grant c x");
    let Error(message) = judge(&log, |log| log.spec("priority")).unwrap_err();
    assert!(message.contains("needs priorities") && message.contains("--priorities"), "{message}");
    let report =
        judge(&log, |log| log.spec("priority").priority("a", 1).priority("b", 1).priority("c", 2)).unwrap();
    assert_eq!(report.verdict, Verdict::Pass);
    assert!(report.to_string().contains("process b waits for resource x since line 4"), "{report}");
}

#[test]
fn a_forbidden_input_is_the_fault_of_the_client() {
    let log = csv("request 0 0; grant 0 0; free 1 0; request 1 0; grant 1 0");
    let report = judge(log, |log| log.spec("try-lock")).unwrap();
    let [misuse, double_grant] = &report.findings[..] else { panic!("{report}") };
    assert_eq!(misuse.violates, ["client-misuse"]);
    assert_eq!(lines(misuse), [2, 4]);
    assert!(
        double_grant
            .cause
            .starts_with("Process 0 has held it since line 3. It follows a client's misuse at line 4")
    );
}

#[test]
fn ticks_end_a_lease() {
    let log = csv("request 0 0; grant 0 0; request 1 0; rescind 0 0; tick; tick; revoke 0 0; grant 1 0");
    let verdict = |ticks| judge(&log, |log| log.spec("lease").param("ticks", ticks)).unwrap().verdict;
    assert_eq!([1, 2, 3].map(verdict), [Verdict::Fail, Verdict::Pass, Verdict::Fail]);
}

#[test]
fn a_log_may_end_before_the_last_reply() {
    let report = plain(csv("request 0 0; grant 0 0; request 1 0"));
    assert_eq!((report.verdict, waits(&report)), (Verdict::Pass, vec![(1, 0, 4)]));
    assert!(report.left_out[0].contains("line 4"));
    assert_eq!(plain("event,process,resource").verdict, Verdict::Inconclusive);
}

#[test]
fn a_saturated_queue_shows_only_those_who_are_in_it() {
    let turns = "request 0 0; free 1 0; grant 0 0; request 1 0; free 0 0; grant 1 0; ".repeat(50);
    let log = csv(&format!("request 1 0; grant 1 0; {turns}request 0 0; grant 0 0"));
    assert_eq!(lines(&judge(log, |log| log.spec("fifo")).unwrap().findings[0]), [301, 302, 304]);
}

#[test]
fn a_spec_that_counts_processes_asks_for_the_order_of_names() {
    let log = csv("request b x; grant b x; request a x; request c x; free b x; grant c x");
    let Error(message) = judge(&log, |log| log.spec("round-robin")).unwrap_err();
    assert!(message.contains("needs the order"), "{message}");
    let in_order = |log: Log| log.spec("round-robin").priority("a", 1).priority("b", 1).priority("c", 1);
    assert_eq!(judge(&log, in_order).unwrap().verdict, Verdict::Pass);
}

#[test]
fn times_are_summed_up_by_priority() {
    let events = "request,0,5; grant,0,5; request,1,5; rescind,0,5; free,0,5; grant,1,5; free,1,5";
    let clocks: [fn(u32) -> String; 5] = [
        |second| format!("2026-01-31 12:{:02}:{:02}Z", (55 + second) / 60, (55 + second) % 60),
        |second| format!("{second}.5"),
        |second| format!("\"{second},5\""),
        |second| format!("2026-01-31T23:59:{second:02}.5+01:00"),
        |second| format!("23:59:{second:02}.25"),
    ];
    for clock in clocks {
        let rows = events
            .split("; ")
            .zip([0, 1, 2, 3, 8, 9, 20])
            .map(|(event, at)| format!("{},{event}\n", clock(at)));
        let report = plain(format!("time,event,process,resource\n{}", rows.collect::<String>()));
        let longest =
            |spans: &Option<Durations>| spans.as_ref().map(|it| (it.longest, it.longest_line)).unwrap();
        let times: Vec<_> = report
            .timings
            .iter()
            .map(|it| (it.priority, longest(&it.waiting), longest(&it.holding)))
            .collect();
        assert_eq!(times, [(Some(2), (7.0, 4), (11.0, 7)), (Some(1), (1.0, 2), (7.0, 3))]);
    }
    let report = plain("time,event,process,resource\nnoon,request,0,0\nnoon,grant,0,0\n");
    assert!(report.timings.is_empty() && report.to_string().contains("The time at line 2"), "{report}");
}

#[test]
fn a_stray_reply_is_one_fault_of_its_own_resource() {
    let start = "request 0 0; grant 0 0; request 1 0; rescind 0 0";
    for between in ["request 2 1; grant 2 1", "free 2 1; settle"] {
        let report = plain(csv(&format!("{start}; {between}; grant 1 0; free 0 0")));
        assert_eq!(report.findings.len(), 1, "{report}");
        assert_eq!(report.findings[0].violates, ["conformance", "mutual-exclusion"]);
        assert_eq!(lines(&report.findings[0]), [2, 4, 8]);
        assert!(report.to_string().contains("line 8: `grant 1 0` answers no input"), "{report}");
    }
}

#[test]
fn a_fault_at_the_first_use_suggests_a_start_in_mid_run() {
    let hints = |events| plain(csv(events)).to_string().contains("--mid-run");
    assert!(hints("request 1 0; rescind 0 0"));
    assert!(!hints("request 0 0; grant 0 0; free 0 0; request 1 0; rescind 0 0"));
}
