//! Starts workers.

use super::Worker;
use super::reaper::Reaper;
use super::sys::{self, Child};
use crate::isolation::journal::Farewell;
use crate::{Error, Journal};
use std::fs::File;
use std::io::{self, PipeWriter};
use std::sync::atomic::{AtomicBool, AtomicPtr, Ordering::Relaxed};
use std::{process, ptr};

/// In a worker, its journal. Null in any other process.
static OWN_JOURNAL: AtomicPtr<Journal> = AtomicPtr::new(ptr::null_mut());
/// In a worker, whether its output is discarded.
static UNHEARD: AtomicBool = AtomicBool::new(false);

/// Forks workers, and sees that none of them outlives it.
///
/// The process must be effectively single-threaded: any other thread is blocked and holds no
/// lock. [`host`](crate::host) provides such a process.
///
/// ```standalone_crate
/// use arbcheck_adapters::{Ending, Sandbox};
/// use arbcheck_oracles::Input;
/// use std::time::Duration;
///
/// let sandbox = Sandbox::new()?;
/// let worker = sandbox.spawn(false, |journal| {
///     journal.record(Input::request(0, 1));
///     std::process::abort();
/// })?;
/// let ended = worker.wait(Duration::from_secs(5));
/// assert_eq!(ended.ending, Ending::Crashed { signal: "SIGABRT".into() });
/// assert_eq!(ended.journal.inputs(), [Input::request(0, 1)]);
/// # Ok::<(), arbcheck_adapters::Error>(())
/// ```
pub struct Sandbox {
    reaper: Reaper,
    null: File,
}

impl Sandbox {
    /// A sandbox with no workers yet.
    pub fn new() -> Result<Self, Error> {
        // While this signal is ignored, the kernel discards how each child ended.
        if sys::is_ignored(libc::SIGCHLD) {
            sys::restore_default_action(libc::SIGCHLD);
        }
        let start = || {
            let null = File::options().read(true).write(true).open("/dev/null")?;
            Ok(Self { reaper: Reaper::start()?, null })
        };
        start().map_err(|cause| Error::system("start a sandbox", cause))
    }

    /// Runs `work` in a copy of this process. Several workers may be alive at once.
    ///
    /// With `capture`, the end of what it prints is kept; without, its output is discarded.
    /// A panic that escapes `work` is an exit with code 101.
    pub fn spawn(&self, capture: bool, work: impl FnOnce(&Journal)) -> Result<Worker, Error> {
        let start = || {
            let journal = Journal::try_new()?;
            // The worker holds this pipe even if it prints elsewhere: its closing signals death.
            let (reader, writer) = io::pipe()?;
            let supervisor = process::id();
            let process = Child::fork(|| {
                self.reaper.enlist(supervisor);
                self.redirect_streams(capture.then_some(&writer));
                run(&journal, work);
            })?;
            Ok(Worker::new(process, journal, reader))
        };
        start().map_err(|cause| Error::system("start a worker", cause))
    }

    fn redirect_streams(&self, capture: Option<&PipeWriter>) {
        for stream in [libc::STDIN_FILENO, libc::STDOUT_FILENO, libc::STDERR_FILENO] {
            sys::redirect(stream, &self.null);
        }
        UNHEARD.store(capture.is_none(), Relaxed);
        if let Some(pipe) = capture {
            // This also flushes what the supervisor had buffered, while that still goes nowhere.
            sys::unbuffer_c_stdout();
            sys::redirect(libc::STDOUT_FILENO, pipe);
            sys::redirect(libc::STDERR_FILENO, pipe);
        }
    }
}

fn run(journal: &Journal, work: impl FnOnce(&Journal)) {
    crate::panic::stop_catching();
    sys::forbid_core_dumps();
    // Rust's own handlers would turn a stack overflow into an abort, and swallow a `raise`.
    sys::restore_default_action(libc::SIGSEGV);
    sys::restore_default_action(libc::SIGBUS);
    super::interrupt::SIGNALS.into_iter().for_each(sys::restore_default_action);
    OWN_JOURNAL.store(ptr::from_ref(journal).cast_mut(), Relaxed);

    let worker = process::id();
    work(journal);
    // A copy that the library forked may come back here too.
    if process::id() == worker {
        journal.say(Farewell::Finished);
    }
}

pub(crate) fn is_unheard() -> bool {
    UNHEARD.load(Relaxed)
}

/// Ends this process if it is a worker, and returns if it is not.
pub(crate) fn end_worker_as_flooded() {
    // SAFETY: a worker's journal stays in place until the worker exits.
    if let Some(journal) = unsafe { OWN_JOURNAL.load(Relaxed).as_ref() } {
        journal.say(Farewell::Flooded);
        sys::exit(0);
    }
}
