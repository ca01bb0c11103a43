//! The ways in which a log may be written.

use crate::{SOUND, csv, judge, lines, plain, waits};
use arbcheck::{Error, Log, Verdict};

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
        (
            text.replace(',', ", \"")
                .replace(", \"5", "\", 5")
                .replace(", \"7", "\", 7")
                .replacen('"', "", 2)
                .into_bytes(),
            13,
        ),
        (text.replace("\nfree", "\n,,\nfree").into_bytes(), 15),
        (text.replace('\n', "\r").into_bytes(), 13),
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
    assert_eq!(report.findings[0].trace[0].lines[1].time.as_deref(), Some("0.7"));
    let text = report.to_string();
    assert!(
        text.contains("2-3 | request 90001 4026531840") && text.contains("lines 2-3, time 0.7:"),
        "{text}"
    );
}

#[test]
fn errors_name_the_line_and_the_cause() {
    for (text, expected) in [
        ("a,b,c\n".into(), ":1: no header"),
        ("event,process,resource,Event\n".into(), ":1: two columns"),
        (csv("request 0 0; grnat 0 0"), ":3: `grnat` is not an event"),
        (csv("request 0"), ":2: the resource is missing"),
        (csv("deny 0 0"), ":2: a reply comes before any input"),
        (csv("grant 0 0; request 1 0"), ":2: a reply comes before any request"),
        (csv("request 2 0"), ":2: process `2` has no priority"),
        ("x".repeat(2 << 20), ":1: this line is longer than 1 MB"),
        (csv("tick"), ":2: the spec `index` takes no tick"),
        (csv(&format!("\"{}", "x\n".repeat(1 << 20))), ":2: this line is longer than 1 MB"),
        ("\n{\"event\": \n".into(), ":2: this is not a JSON object"),
    ] {
        let Error(message) = judge(text, |log| log.priorities([1, 2])).unwrap_err();
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn columns_and_words_are_mapped() {
    let log = "Task;What;Lock;Core\nt1;WANT;l1;0\nt1;got;l1;0\nt1;beat;;0\nt2;want;l1;1\nt2;got;l1;1\n";
    let mapped = |log: Log| {
        let log = log.column("process", "task").column("event", "what").column("resource", "lock");
        log.event("request", "want").event("grant", "got").event("ignore", "beat")
    };
    let report = judge(log, mapped).unwrap();
    assert_eq!(lines(&report.findings[0]), [2, 5]);
    assert_eq!(report.findings[0].trace[1].lines[0].columns["Core"], "1");
    assert_eq!(report.names.processes, ["t1", "t2"]);

    let Error(message) = judge(log, |log| log.event("got", "grant")).unwrap_err();
    assert!(message.contains("`got` is no event") && message.contains("=got`"), "{message}");
    let Error(message) = judge(log, |log| log.column("process", "event")).unwrap_err();
    assert!(message.contains("two meanings"), "{message}");
}

#[test]
fn names_that_differ_in_case_are_one_unless_they_are_said_to_be_two() {
    let log = csv("request a Bus; grant A BUS; request b bus; deny b bus");
    let report = plain(&log);
    assert!(report.verdict == Verdict::Pass && report.to_string().contains("Bus and BUS were read as one"));
    assert_eq!(judge(&log, Log::case_sensitive).unwrap().verdict, Verdict::Fail);
}

#[test]
fn a_header_can_be_given_and_its_fields_may_have_labels() {
    let log = "grant, arg0 = 7059, arg1 = 3667\ncancel, arg0 = 7059, arg1 = 3667\n\
               grant, arg0 = 12, arg1 = 3667\ngrant, arg0 = 7059, arg1 = 3667\n";
    let report =
        judge(log, |log| log.header(["event", "process", "resource"]).event("free", "cancel")).unwrap();
    assert_eq!(lines(&report.findings[0]), [3, 4]);
    assert!(report.to_string().contains("line 4: `grant 7059 3667`"), "{report}");
}

#[test]
fn a_log_that_is_torn_anywhere_raises_no_alarm() {
    let table = csv(
        "request wheel 1; grant wheel 1; request wheels 12; grant wheels 12; free wheel 1; request wheels 1",
    );
    let objects = "{\"event\":\"request\",\"process\":0,\"resource\":1}\n{\"event\":\"grant\",\"process\":0,\"resource\":1}\n";
    for text in [&table, objects] {
        for length in text.find('\n').unwrap()..text.len() {
            let report = plain(&text[..length]);
            assert!(report.findings.is_empty(), "{}\n{report}", &text[..length]);
        }
    }
    let report = plain(table.trim_end_matches("s,1\n"));
    assert!(report.left_out[0].contains("The last line, 7, is torn"), "{report}");
}

#[test]
fn a_whole_last_line_needs_no_line_break() {
    let log = csv("request 0 12; grant 0 12; request 0 1; grant 0 1; request 1 1; grant 1 1");
    assert_eq!(plain(log.trim_end()).verdict, Verdict::Fail);
}

#[test]
fn two_spellings_of_a_name_are_one() {
    let log = csv("request caf\u{e9} ７; ＧＲＡＮＴ cafe\u{301} 7; request ｂ 7; grant b 7");
    let report = plain(&log);
    assert_eq!(report.names.processes, ["caf\u{e9}", "ｂ"]);
    assert_eq!(report.findings[0].violates, ["conformance", "mutual-exclusion"]);
    assert_eq!(lines(&report.findings[0]), [2, 4]);

    let Error(message) = judge(b"event,process,resource\ngrant,m\xfcller,0\n", |log| log).unwrap_err();
    assert!(message.contains(":2: the process") && message.contains("not UTF-8"), "{message}");
}

#[test]
fn a_quote_that_is_not_closed_hides_no_event() {
    let log = |note| {
        format!("event,process,resource,note\nrequest,0,0,{note}\ngrant,0,0\nrequest,1,0\ngrant,1,0\n")
    };
    assert_eq!(lines(&plain(log("\"two\nlines\"")).findings[0]), [2, 5]);
    let Error(message) = judge(log("\"oops"), |log| log).unwrap_err();
    assert!(message.contains(":2: a quote opens here"), "{message}");
}

#[test]
fn joined_files_may_repeat_their_header() {
    let report = plain(csv("request 0 0; grant 0 0") + &csv("request 1 0; grant 1 0"));
    assert_eq!(lines(&report.findings[0]), [2, 5]);
}

#[test]
fn joined_files_may_differ_in_their_columns() {
    for second in [
        "event,resource,process\nrequest,bus,b\ngrant,bus,b\n",
        "Level,Resource,Event,Process\ninfo,bus,request,b\ninfo,bus,grant,b\n",
    ] {
        let log = csv("request a bus; grant a bus") + second;
        for report in [plain(&log), judge(&log, |log| log.event("ignore", "*")).unwrap()] {
            assert_eq!(lines(&report.findings[0]), [2, 5]);
            assert!(!report.to_string().contains("Skipped"), "{report}");
        }
    }
}

#[test]
fn a_second_header_that_cannot_be_followed_is_never_skipped() {
    for second in ["time;event;process;resource\n2;grant;b;bus\n", "time,event,device,task\n2,grant,bus,b\n"]
    {
        for ignored in ["", "*"] {
            let log = format!("time,event,process,resource\n1,grant,a,bus\n{second}");
            let Error(message) = judge(log, |log| log.event("ignore", ignored)).unwrap_err();
            assert!(message.contains(":3: this header has other names or another separator"), "{message}");
        }
    }
}

#[test]
fn a_time_of_day_may_pass_midnight() {
    let report = plain("time,event,process,resource\n23:59:58,grant,a,bus\n00:00:02,free,a,bus\n");
    assert_eq!(report.timings[0].holding.as_ref().map(|holds| holds.longest), Some(4.0));
}

#[test]
fn events_above_the_header_are_no_title() {
    let log = format!("request,a,bus\ngrant,a,bus\n{}", csv("request b bus; grant b bus"));
    let Error(message) = judge(&log, |log| log).unwrap_err();
    assert!(message.contains(":1: this event stands above the header at line 3"), "{message}");
    let report = judge(&log, |log| log.header(["event", "process", "resource"])).unwrap();
    assert_eq!(lines(&report.findings[0]), [1, 4]);
}

#[test]
fn times_out_of_order_are_pointed_out() {
    let holds = |times: [u32; 4]| {
        let rows = times.iter().zip(["grant,a", "free,a", "grant,b", "free,b"]);
        let rows: String = rows.map(|(time, event)| format!("{time},{event},bus\n")).collect();
        judge(format!("time,event,process,resource\n{rows}"), |log| log).map(|report| report.to_string())
    };
    assert!(!holds([1, 2, 2, 3]).unwrap().contains("backwards"));
    assert!(holds([1, 9, 4, 5]).unwrap().contains("runs backwards after line 3"));
    assert!(holds([4, 3, 3, 1]).unwrap_err().0.contains(":2: the times fall"));
}

#[test]
fn json_may_be_nested_and_mixed_with_other_lines() {
    let log = r#"{"level": "INFO", "fields": {"message": "started"}}
        {"fields": {"event": "grant", "by": {"task": "a"}, "lock": 1}}
        {"fields": {"event": "grant", "by": {"task": "\u0062"}, "lock": 1, "why": "late"}}"#;
    let mapped = |log: Log| {
        log.column("event", "fields.event")
            .column("process", "fields.by.task")
            .column("resource", "fields.lock")
    };
    let Error(message) = judge(log, mapped).unwrap_err();
    assert!(message.contains(":1: this line has no `fields.event`"), "{message}");
    let report = judge(log, |log| mapped(log).event("ignore", "")).unwrap();
    assert_eq!(report.names.processes, ["a", "b"]);
    assert_eq!(report.findings[0].trace[1].lines[0].columns["fields.why"], "late");
}
