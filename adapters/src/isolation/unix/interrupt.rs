//! Turns Ctrl-C and SIGTERM into a flag that workers see too.

use super::mapping::Mapping;
use crate::Error;
use libc::{SIGINT, SIGTERM};
use signal_hook::SigId;
use signal_hook::low_level::{emulate_default_handler, register, unregister};
use std::io;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

pub(super) const SIGNALS: [i32; 2] = [SIGINT, SIGTERM];

/// In memory that forks share.
static FLAG: OnceLock<io::Result<&'static AtomicBool>> = OnceLock::new();
static GUARDS: AtomicUsize = AtomicUsize::new(0);

/// While one exists, those signals raise the flag and do not end the process.
pub struct Interrupt(());

impl Interrupt {
    /// Starts to catch them.
    pub fn catch() -> Result<Self, Error> {
        let installed = FLAG.get_or_init(install).as_ref();
        installed.map_err(|cause| Error::system("catch Ctrl-C", cause.kind().into()))?;
        GUARDS.fetch_add(1, Relaxed);
        Ok(Self(()))
    }

    /// Whether one has been caught, by this process or the one that forked it.
    pub fn has_come() -> bool {
        matches!(FLAG.get(), Some(Ok(flag)) if flag.load(Relaxed))
    }
}

impl Drop for Interrupt {
    fn drop(&mut self) {
        GUARDS.fetch_sub(1, Relaxed);
    }
}

fn install() -> io::Result<&'static AtomicBool> {
    let memory = std::mem::ManuallyDrop::new(Mapping::new(size_of::<AtomicBool>())?);
    // SAFETY: the memory is zeroed, is never unmapped, and has no other use.
    let flag = unsafe { AtomicBool::from_ptr(memory.start().cast()) };
    for signal in SIGNALS {
        let handler = move || match GUARDS.load(Relaxed) {
            0 => drop(emulate_default_handler(signal)),
            _ => flag.store(true, Relaxed),
        };
        // SAFETY: the handler only uses atomics and a function that is async-signal-safe.
        unsafe { register(signal, handler) }?;
    }
    Ok(flag)
}

/// Passes caught signals on to a child that shares no memory. Drop it before reaping the child.
pub(super) struct Relay(Vec<SigId>);

impl Relay {
    pub fn to(child: u32) -> Self {
        // SAFETY: `kill` is async-signal-safe, and an unreaped child keeps its pid.
        let relay =
            |signal| unsafe { register(signal, move || _ = libc::kill(child as libc::pid_t, signal)) };
        Self(SIGNALS.into_iter().filter(|_| GUARDS.load(Relaxed) > 0).flat_map(relay).collect())
    }
}

impl Drop for Relay {
    fn drop(&mut self) {
        self.0.drain(..).for_each(|handler| _ = unregister(handler));
    }
}
