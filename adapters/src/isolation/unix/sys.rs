//! The process calls that `std` lacks.

use libc::pid_t;
use std::os::fd::{AsRawFd, RawFd};
use std::os::unix::process::ExitStatusExt;
use std::panic::{self, AssertUnwindSafe};
use std::process::ExitStatus;
use std::time::Duration;
use std::{io, mem};

/// The exit code of a Rust program that panicked.
const PANICKED: i32 = 101;

/// A forked process. Dropping it kills and reaps it.
pub struct Child {
    pid: pid_t,
    /// Once this is set, the pid may belong to a stranger.
    status: Option<ExitStatus>,
}

impl Child {
    /// Runs `body` in a copy of this process, which then exits. No other thread may be at work.
    pub fn fork(body: impl FnOnce()) -> io::Result<Self> {
        // SAFETY: `Sandbox` requires that no other thread is at work, so the copy inherits no
        // held lock. It never returns to the caller's frames.
        match unsafe { libc::fork() } {
            -1 => Err(io::Error::last_os_error()),
            0 => exit(panic::catch_unwind(AssertUnwindSafe(body)).map_or(PANICKED, |()| 0)),
            pid => Ok(Self { pid, status: None }),
        }
    }

    pub fn pid(&self) -> pid_t {
        self.pid
    }

    /// The memory that it has in use, where the system says.
    #[cfg(not(target_vendor = "apple"))]
    pub fn resident_bytes(&self) -> Option<u64> {
        let sizes = std::fs::read_to_string(format!("/proc/{}/statm", self.pid)).ok()?;
        // SAFETY: takes no pointer.
        let page = unsafe { libc::sysconf(libc::_SC_PAGESIZE) };
        Some(sizes.split(' ').nth(1)?.parse::<u64>().ok()? * page as u64)
    }

    /// The memory that it has in use.
    #[cfg(target_vendor = "apple")]
    pub fn resident_bytes(&self) -> Option<u64> {
        let size = size_of::<libc::proc_taskinfo>() as i32;
        // SAFETY: zeroes are a valid `proc_taskinfo`, and the call writes no more than its size.
        unsafe {
            let mut info: libc::proc_taskinfo = mem::zeroed();
            let written =
                libc::proc_pidinfo(self.pid, libc::PROC_PIDTASKINFO, 0, (&raw mut info).cast(), size);
            (written == size).then_some(info.pti_resident_size)
        }
    }

    /// How it ended, if it has.
    pub fn try_wait(&mut self) -> Option<ExitStatus> {
        self.reap(libc::WNOHANG)
    }

    /// Ends it, unless it has ended already.
    pub fn kill(&mut self) {
        if self.status.is_none() {
            // SAFETY: takes no pointer; an unreaped child keeps its pid.
            unsafe { libc::kill(self.pid, libc::SIGKILL) };
            while self.reap(0).is_none() {}
        }
    }

    fn reap(&mut self, options: i32) -> Option<ExitStatus> {
        if self.status.is_none() {
            let mut status = 0;
            // SAFETY: `status` outlives the call.
            let ended = match unsafe { libc::waitpid(self.pid, &mut status, options) } {
                0 => false,
                // Any other error means that something else in this process has reaped it.
                -1 => io::Error::last_os_error().kind() != io::ErrorKind::Interrupted,
                _ => true,
            };
            self.status = ended.then(|| ExitStatus::from_raw(status));
        }
        self.status
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        self.kill();
    }
}

/// Ends this process without running handlers or flushing buffers, which are its parent's.
pub fn exit(code: i32) -> ! {
    // SAFETY: takes no pointer, and does not return.
    unsafe { libc::_exit(code) }
}

/// Moves a process, or this one for 0, into a group, or into its own for 0.
pub fn set_group(pid: pid_t, group: pid_t) {
    // SAFETY: takes no pointer.
    unsafe { libc::setpgid(pid, group) };
}

/// Kills the group that `leader` leads: this process or an unreaped child.
pub fn kill_group(leader: pid_t) {
    // SAFETY: takes no pointer.
    unsafe { libc::killpg(leader, libc::SIGKILL) };
}

/// Waits until a read would not block, or the time is up.
pub fn is_readable(file: &impl AsRawFd, timeout: Duration) -> bool {
    let mut entry = libc::pollfd { fd: file.as_raw_fd(), events: libc::POLLIN, revents: 0 };
    // SAFETY: there is one entry, and it outlives the call.
    unsafe { libc::poll(&mut entry, 1, timeout.as_millis() as i32) > 0 }
}

/// Makes a standard stream refer to `file`.
pub fn redirect(stream: RawFd, file: &impl AsRawFd) {
    // SAFETY: the standard streams have no owner, and stay open.
    unsafe { libc::dup2(file.as_raw_fd(), stream) };
}

pub fn restore_default_action(signal: i32) {
    // SAFETY: installs no handler.
    unsafe { libc::signal(signal, libc::SIG_DFL) };
}

/// Whether this process was told to ignore a signal, as it can be by its parent.
pub fn is_ignored(signal: i32) -> bool {
    // SAFETY: zeroes are a valid `sigaction`, and a null new action changes nothing.
    unsafe {
        let mut action: libc::sigaction = mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut action);
        action.sa_sigaction == libc::SIG_IGN
    }
}

pub fn block_all_signals() {
    // SAFETY: the set is filled before it is read, and outlives both calls.
    unsafe {
        let mut all = mem::zeroed();
        libc::sigfillset(&mut all);
        libc::sigprocmask(libc::SIG_BLOCK, &all, std::ptr::null_mut());
    }
}

pub fn forbid_core_dumps() {
    // Linux pipes a dump to a crash reporter unless the limit is exactly 1, and no file fits in 1.
    let bytes = cfg!(target_os = "linux") as libc::rlim_t;
    // SAFETY: the limit outlives the call. It fails only if the hard limit is 0 already.
    unsafe { libc::setrlimit(libc::RLIMIT_CORE, &libc::rlimit { rlim_cur: bytes, rlim_max: bytes }) };
}

/// Makes `printf` write at once, so that a crash loses nothing.
pub fn unbuffer_c_stdout() {
    unsafe extern "C" {
        #[cfg_attr(any(target_vendor = "apple", target_os = "freebsd"), link_name = "__stdoutp")]
        static stdout: *mut libc::FILE;
    }
    // SAFETY: the C library keeps `stdout` valid, and no buffer is lent to it.
    unsafe { libc::setvbuf(stdout, std::ptr::null_mut(), libc::_IONBF, 0) };
}

/// Whether this process is known to have one thread.
#[cfg(target_vendor = "apple")]
pub fn is_single_threaded() -> bool {
    unsafe extern "C" {
        safe fn pthread_is_threaded_np() -> i32;
    }
    pthread_is_threaded_np() == 0
}

/// Whether this process is known to have one thread.
#[cfg(not(target_vendor = "apple"))]
pub fn is_single_threaded() -> bool {
    std::fs::read_dir("/proc/self/task").is_ok_and(|threads| threads.count() == 1)
}
