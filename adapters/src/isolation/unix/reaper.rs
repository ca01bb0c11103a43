//! Ends the workers, and whatever they started, when their supervisor dies.
//!
//! A process that is killed cannot clean up, so another one watches it.

use super::sys::{self, Child};
use std::io::{self, PipeReader, PipeWriter};
use std::os::fd::{AsRawFd, RawFd};
use std::os::unix::process::parent_id;
use std::time::Duration;
use std::{fs, process};

/// Other forks of the supervisor may hold the lifeline open, so its death is also looked for.
const PARENT_CHECK: Duration = Duration::from_millis(100);

/// The process that leads the workers' group. Dropping it kills the group.
pub struct Reaper {
    process: Child,
    /// Never written: the kernel closes it when the supervisor dies.
    lifeline: PipeWriter,
}

impl Reaper {
    pub fn start() -> io::Result<Self> {
        let (watched, lifeline) = io::pipe()?;
        let supervisor = process::id();
        let process = Child::fork(|| watch(supervisor, &watched))?;
        // Done on both sides, so that the group exists whichever runs first.
        sys::set_group(process.pid(), 0);
        Ok(Self { process, lifeline })
    }

    /// Puts a newly forked worker in the reaper's care. Called in that worker.
    pub fn enlist(&self, supervisor: u32) {
        sys::set_group(0, self.process.pid());
        // SAFETY: a worker exits without dropping its copy of the reaper.
        unsafe { libc::close(self.lifeline.as_raw_fd()) };
        if parent_id() != supervisor {
            // The group may have been killed before this process joined it.
            sys::exit(0);
        }
    }
}

impl Drop for Reaper {
    fn drop(&mut self) {
        sys::kill_group(self.process.pid());
    }
}

fn watch(supervisor: u32, lifeline: &PipeReader) {
    sys::block_all_signals();
    sys::set_group(0, 0);
    close_all_but(lifeline.as_raw_fd());
    while parent_id() == supervisor && !sys::is_readable(lifeline, PARENT_CHECK) {}
    sys::kill_group(process::id() as libc::pid_t);
}

/// Whoever reads the supervisor's output must not be kept waiting by the reaper's copy of it.
fn close_all_but(kept: RawFd) {
    let open: Vec<RawFd> = (fs::read_dir("/dev/fd").into_iter().flatten().flatten())
        .filter_map(|entry| entry.file_name().to_str()?.parse().ok())
        .collect();
    for descriptor in (0..=2).chain(open).filter(|&descriptor| descriptor != kept) {
        // SAFETY: the reaper never returns to the frames that own these.
        unsafe { libc::close(descriptor) };
    }
}
