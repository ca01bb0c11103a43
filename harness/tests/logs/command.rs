//! `arbcheck monitor`, on files and pipes.

use crate::{SOUND, csv, waits};
use arbcheck::Report;
use std::fs::{self, File};
use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};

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

#[test]
fn a_fault_is_told_while_the_pipe_is_still_open() {
    let start = |more: &[&str]| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_arbcheck"));
        command
            .args(["monitor", "-"])
            .args(more)
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::piped());
        let mut monitor = command.spawn().unwrap();
        let mut pipe = monitor.stdin.take().unwrap();
        pipe.write_all(csv("request 0 bus; grant 0 bus; request 1 bus; grant 1 bus").as_bytes()).unwrap();
        (monitor, pipe)
    };
    let (mut monitor, pipe) = start(&[]);
    let alert = BufReader::new(monitor.stderr.take().unwrap()).lines().next().unwrap().unwrap();
    assert_eq!(alert, "violated: line 5: conformance on resource bus");
    drop(pipe);
    assert_eq!(monitor.wait().unwrap().code(), Some(1));

    let (mut monitor, _open) = start(&["--fail-fast"]);
    assert_eq!(monitor.wait().unwrap().code(), Some(1));
}

#[test]
fn the_report_has_the_hash_and_the_command_that_repeats_it() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("my log"), "a,t1,l1\n").unwrap();
    let run = |words: &str| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_arbcheck"));
        command.args(&shell_words::split(words).unwrap()[1..]).args(["--sha256", "--json", "-"]);
        let json = command.current_dir(&folder).output().unwrap().stdout;
        Report { seconds: 0.0, ..serde_json::from_slice(&json).unwrap() }
    };
    let first = run("arbcheck monitor 'my log' --spec fifo --header e,process,resource --column event=e \
                     --event grant=a --priorities t1=1 --mid-run");
    assert_eq!((first.steps, &first.provenance.files[0].sha256[..16]), (1, "0eb7700b46b70440"));
    assert_eq!(run(&first.provenance.command), first);
}
