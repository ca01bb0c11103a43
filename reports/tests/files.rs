//! The trace format, and writing files.

use arbcheck_oracles::{Input, Topology};
use arbcheck_reports::{Scenario, check_writable, write_atomically};
use std::fs;

fn scenario(priorities: Vec<u32>, inputs: Vec<Input>) -> Scenario {
    Scenario { topology: Topology::new(priorities, 2).unwrap(), inputs }
}

#[test]
fn cycles_and_runs_are_folded() {
    let inputs = [[Input::request(0, 1), Input::free(0, 1)].repeat(256), vec![Input::TICK]].concat();
    let text = scenario([vec![1; 40], vec![2]].concat(), inputs).to_text("a leak");
    let lines = ["arbcheck trace 1", "# a leak", "priorities 1*40,2", "resources 2", "repeat 256"];
    assert_eq!(text, lines.join("\n") + "\n  request 0 1\n  free 0 1\nend\ntick\n");
}

#[test]
fn every_short_trace_reads_back() {
    for bits in 0..1_usize << 11 {
        let input = |at: usize| [Input::request(-1, i32::MAX), Input::POLL][bits >> at & 1];
        let scenario = scenario(vec![1, 2], (0..11).map(input).collect());
        assert_eq!(Scenario::parse("t", &scenario.to_text("two;\nlines")).unwrap(), scenario);
        assert_eq!(Scenario::parse("t", &scenario.to_line()).unwrap(), scenario);
    }
}

#[test]
fn typed_traces_are_read() {
    let text = "\u{feff}Priorities 1, 2\r\n\r\nRESOURCES\t2 # two; really\r\nrepeat 2;repeat 2\r\nFree,1,0\r\nend;end";
    assert_eq!(Scenario::parse("t", text).unwrap(), scenario(vec![1, 2], vec![Input::free(1, 0); 4]));
}

#[test]
fn errors_name_the_line_and_the_cause() {
    let deep = "repeat 1;".repeat(17);
    for (line, cause) in [
        ("arbcheck trace 2", "upgrade arbcheck"),
        ("grant 0 0", "`grant` is not an input"),
        ("request 0", "takes a process and a resource"),
        ("request 0 9999999999", "is not a resource number"),
        ("tick 1", "takes nothing"),
        ("repeat 2", "never closed"),
        ("end", "closes no `repeat`"),
        ("repeat 18446744073709551615; tick; tick; end", "more than 1048576 inputs"),
        (&deep, "more than 16 deep"),
        ("priorities 1*99999999999", "cannot have 99999999999 processes"),
        ("resources 1", "given twice"),
    ] {
        let error =
            Scenario::parse("t", &format!("priorities 1\nresources 1\n{line}")).unwrap_err().to_string();
        assert!(error.starts_with("t:3: ") && error.contains(cause), "{error}");
    }
    assert!(Scenario::parse("t", "").unwrap_err().message.contains("priorities 1,2"));
}

#[test]
fn a_name_that_no_file_can_have_is_known_beforehand() {
    assert!(check_writable(std::env::temp_dir().join("x".repeat(300))).is_err());
}

#[test]
fn a_file_is_replaced_and_no_draft_is_left() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("report.json");
    write_atomically(&path, "old").unwrap();
    write_atomically(&path, "new").unwrap();
    assert_eq!(fs::read_to_string(&path).unwrap(), "new");
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
}
