//! Runs a test a second time, in a process of its own, and talks to it.
//!
//! The second run's standard input is a socket. It is sent one line, the [`Request`]. It answers
//! with an empty line when it reaches the call, and then with each [`Word`]. If the socket closes,
//! the first run has died.

use super::interrupt::Relay;
use super::line::{self, send};
use super::sys;
use crate::Error;
use crate::scratch::Scratch;
use serde::{Deserialize, Serialize};
use std::io::{self, BufRead, BufReader, Read, Seek, Write};
use std::mem::ManuallyDrop;
use std::os::fd::{FromRawFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::process::{Command, Stdio};
use std::sync::{Barrier, OnceLock};
use std::{env, thread};

/// Names the test that is being run again.
const TEST_VARIABLE: &str = "ARBCHECK_RERUN_TEST";

/// One call of [`host`](crate::host).
#[derive(Clone, Serialize, Deserialize)]
pub struct Call {
    pub site: String,
    /// As JSON, if it has returned.
    pub result: Option<String>,
}

/// What the second run is to do.
#[derive(Serialize, Deserialize)]
pub struct Request {
    /// The test's calls so far. The last is the one to take over.
    pub calls: Vec<Call>,
    /// As JSON.
    pub settings: String,
}

#[derive(Serialize, Deserialize)]
enum Word {
    /// A line for the log.
    Said(String),
    /// The result as JSON.
    Done(Result<String, Error>),
}

/// How far the second run got.
pub enum Outcome {
    /// It took over, with this result as JSON.
    Reached(Result<String, Error>),
    /// The work has not begun, for this reason.
    Unreached(String),
}

/// Runs `test` again, and waits for it.
pub fn run(test: &str, request: &Request) -> Outcome {
    converse(test, request).unwrap_or_else(|cause| {
        Outcome::Unreached(format!("the test binary could not be run again: {cause}"))
    })
}

fn converse(test: &str, request: &Request) -> io::Result<Outcome> {
    // The second run exits in mid-test, so it drops none of the temporary files that it made.
    let scratch = Scratch::new()?;
    let mut stderr = tempfile::tempfile()?;
    let (socket, theirs) = UnixStream::pair()?;
    let mut child = Command::new(env::current_exe()?)
        .args([test, "--exact", "--include-ignored", "--nocapture", "--test-threads=1"])
        .env(TEST_VARIABLE, test)
        .env("TMPDIR", scratch.path())
        .stdin(OwnedFd::from(theirs))
        .stdout(Stdio::null())
        .stderr(stderr.try_clone()?)
        .spawn()?;

    let relay = Relay::to(child.id());
    // A run that ends early shows in the answers.
    _ = send(&socket, request);
    let mut answers = BufReader::new(&socket).lines().map_while(Result::ok);
    let reached = answers.next().is_some();
    let result = answers.map_while(|line| serde_json::from_str(&line).ok()).find_map(|word| match word {
        Word::Said(line) => {
            crate::announce(&line);
            None
        }
        Word::Done(result) => Some(result),
    });
    drop(relay);
    let status = child.wait();

    if !reached {
        return Ok(Outcome::Unreached("a second run of the test did not reach the same call".into()));
    }
    Ok(Outcome::Reached(result.unwrap_or_else(|| {
        let status = status.map_or_else(|error| error.to_string(), |status| status.to_string());
        let mut printed = Vec::new();
        _ = stderr.rewind().and_then(|()| stderr.read_to_end(&mut printed));
        Err(Error(format!(
            "the process that ran the check ended without a result ({status}); if the system \
             killed it for want of memory, check a smaller topology\n{}",
            String::from_utf8_lossy(&printed)
        )))
    })))
}

/// The request, if this thread is the second run of a test.
pub fn request() -> Option<&'static Request> {
    static REQUEST: OnceLock<Request> = OnceLock::new();
    // Programs that the test starts inherit the variable, but have no thread of that name.
    let test = env::var(TEST_VARIABLE).ok()?;
    (thread::current().name() == Some(&test)).then(|| REQUEST.get_or_init(receive))
}

fn receive() -> Request {
    let Ok(request) = line::receive(&first_run()) else { give_up() };

    // A thread that is still starting holds locks, which a fork would inherit.
    static STARTED: Barrier = Barrier::new(2);
    thread::spawn(|| {
        let socket = first_run();
        STARTED.wait();
        _ = (&*socket).read_exact(&mut [0]);
        give_up()
    });
    STARTED.wait();
    request
}

/// The socket itself and not a duplicate, so that workers close it with their standard input.
fn first_run() -> ManuallyDrop<UnixStream> {
    // SAFETY: standard input is open, and is not closed through this value.
    ManuallyDrop::new(unsafe { UnixStream::from_raw_fd(libc::STDIN_FILENO) })
}

pub fn say(line: &str) -> io::Result<()> {
    send(&first_run(), &Word::Said(line.into()))
}

/// Ends the second run with the result of `work`.
pub fn take_over(work: impl FnOnce() -> Result<String, Error>) -> ! {
    let socket = first_run();
    match (&*socket).write_all(b"\n").and_then(|()| send(&socket, &Word::Done(work()))) {
        Ok(()) => sys::exit(0),
        Err(_) => give_up(),
    }
}

/// Ends the second run with no result.
pub fn give_up() -> ! {
    sys::exit(1)
}
