//! Recorded logs, through the library and the command.
#![cfg(feature = "cli")]

use arbcheck::{Error, Finding, Log, Report, Verdict};
use std::fs::{self, File};
use std::process::Command;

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
    assert_eq!(report.findings.len(), 1);
    assert_eq!(report.findings[0].violates, ["client-misuse"]);
    assert_eq!(lines(&report.findings[0]), [2, 4]);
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
fn exports_keep_their_meaning_and_their_line_numbers() {
    let text = csv(SOUND);
    let utf16: Vec<_> = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let reversed = |line: &str| line.split(',').rev().collect::<Vec<_>>().join("\t") + "\n";
    let json = |event: &str| {
        let words: Vec<_> = event.split(' ').collect();
        format!("{{\"Event\": {:?}, \"process\": {}, \"resource\": {:?}}}\n", words[0], words[1], words[2])
    };
    for (bytes, line) in [
        (format!("\u{feff}{}", text.to_uppercase().replace('\n', "\r\n")).into_bytes(), 13),
        (format!("Drive 4\n\n{}", text.replace(',', " ; ")).into_bytes(), 15),
        (text.replace('\n', "\n\n").into_bytes(), 25),
        (text.replace(",7", ",\"07\"").trim_end().into(), 13),
        (text.lines().map(reversed).collect::<String>().into_bytes(), 13),
        (SOUND.split("; ").map(json).collect::<String>().into_bytes(), 12),
        (utf16, 13),
    ] {
        let report = plain(&bytes);
        assert_eq!(
            (report.verdict, waits(&report)),
            (Verdict::Pass, vec![(2, 7, line)]),
            "{}",
            bytes.escape_ascii()
        );
    }
}

#[test]
fn sparse_numbers_and_other_columns_reach_the_report() {
    let report =
        plain("time,event,process,resource\n0.5,request,90001,4026531840\n0.7,deny,90001,4026531840\n");
    assert_eq!(report.findings[0].trace[0].lines[1].columns["time"], "0.7");
    let text = report.to_string();
    assert!(text.contains("2-3 | request 90001 4026531840") && text.contains("time=0.5"), "{text}");
}

#[test]
fn errors_name_the_line_and_the_cause() {
    for (text, expected) in [
        ("a,b,c\n".into(), ":1: no header"),
        ("event,process,resource,Event\n".into(), ":1: two columns"),
        (csv("request 0 0; grnat 0 0"), ":3: `grnat` is not an event"),
        (csv("request 0"), ":2: the resource is missing"),
        (csv("grant 0 0"), ":2: a reply comes before any input"),
        (csv("request 2 0"), ":2: process `2` has no priority"),
        (csv("tick"), ":2: the spec `index` takes no tick"),
        (csv(&format!("\"{}", "x\n".repeat(1 << 20))), ":2: this line is longer than 1 MB"),
        ("\n{\"event\": \n".into(), ":2: this is not a JSON object"),
    ] {
        let Error(message) = judge(text, |log| log.priorities([1, 2])).unwrap_err();
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn the_command_reads_standard_input_and_exits_with_the_verdict() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("log.csv");
    fs::write(&path, csv(SOUND)).unwrap();
    let monitor = |arguments: &str| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_arbcheck"));
        command
            .arg("monitor")
            .args(arguments.split(' '))
            .current_dir(&folder)
            .stdin(File::open(&path).unwrap());
        command
    };
    let json = monitor("- --json -").output().unwrap().stdout;
    assert_eq!(waits(&serde_json::from_slice(&json).unwrap()), [(2, 7, 13)]);
    for (arguments, code) in [
        ("- --priorities 2=2,1=1,0=1", 0),
        ("log.csv --priorities 1*3", 1),
        ("log.csv --json log.csv", 2),
        ("absent.csv", 2),
    ] {
        let (reader, closed) = std::io::pipe().unwrap();
        drop(reader);
        assert_eq!(
            monitor(arguments).stdout(closed).output().unwrap().status.code(),
            Some(code),
            "{arguments}"
        );
    }
}
