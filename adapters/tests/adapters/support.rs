//! What the tests share.

use arbcheck_adapters::*;
use arbcheck_oracles::{Input, Reply, ReplyKind, Status, Topology};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;
use std::{fs, thread};

/// Long enough for a busy machine.
pub const PATIENCE: Duration = Duration::from_secs(20);
pub const PUPPET: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/adapters/puppet.c");

/// Runs `test` in a process that may fork.
#[track_caller]
pub fn with_sandbox(test: impl FnOnce(Sandbox)) {
    let run = |(), hosting| {
        assert_eq!(hosting, Hosting::Alone);
        test(Sandbox::new().unwrap());
    };
    host((), false, run).unwrap();
}

/// The build of `puppet.c` with these macros.
pub fn puppet(macros: &[&str]) -> Build {
    let flags = macros.iter().map(|definition| format!("-D{definition}")).collect();
    Build { files: vec![PUPPET.into()], flags, sanitize: None }
}

pub fn topology(processes: usize, resources: usize) -> Topology {
    Topology::new(vec![1; processes], resources).unwrap()
}

pub fn grant(process: i32, resource: i32) -> Reply {
    Reply { kind: ReplyKind::GRANT, process, resource }
}

pub fn send(driver: &mut dyn Driver, input: Input) -> (Status, Vec<Reply>) {
    let mut replies = ReplyBuffer::new();
    (driver.send(input, &mut replies), replies.as_slice().to_vec())
}

/// Sends one request to a library, in a worker that is heard.
pub fn request_in_worker(sandbox: &Sandbox, library: &Library, patience: Duration) -> Ended {
    let work = |journal: &Journal| {
        journal.set_phase(Phase::Idle);
        let mut driver = library.open().unwrap();
        assert!(driver.create(&topology(2, 2)));
        journal.record(Input::request(1, 0));
        journal.set_phase(Phase::Running);
        send(&mut *driver, Input::request(1, 0));
    };
    sandbox.spawn(true, work).unwrap().wait(patience)
}

pub fn crashed(signal: &str) -> Ending {
    Ending::Crashed { signal: signal.into() }
}

/// Why a subject does not build or open.
pub fn refusal(subject: Result<impl Subject, Error>) -> String {
    subject.and_then(|subject| subject.open().map(drop)).unwrap_err().0
}

#[track_caller]
pub fn assert_mentions(text: &str, phrases: &[&str]) {
    for phrase in phrases {
        assert!(text.contains(phrase), "`{phrase}` is not in:\n{text}");
    }
}

pub fn write(folder: impl AsRef<Path>, name: &str, contents: impl AsRef<[u8]>) -> PathBuf {
    let path = folder.as_ref().join(name);
    fs::write(&path, contents).unwrap();
    path
}

pub fn shell(folder: impl AsRef<Path>, script: &str) {
    assert!(Command::new("sh").args(["-c", script]).current_dir(folder).status().unwrap().success());
}

pub fn is_running(pid: u32) -> bool {
    let ps = Command::new("ps").args(["-o", "stat=", "-p", &pid.to_string()]).output().unwrap();
    !matches!(ps.stdout.trim_ascii().first(), None | Some(b'Z'))
}

#[track_caller]
pub fn eventually(mut condition: impl FnMut() -> bool) {
    let start = std::time::Instant::now();
    while !condition() {
        assert!(start.elapsed() < PATIENCE, "the condition never came to hold");
        thread::sleep(Duration::from_millis(10));
    }
}

/// Sleeps for longer than any test waits, but not forever, in case the test fails.
pub fn linger() {
    thread::sleep(3 * PATIENCE);
}
