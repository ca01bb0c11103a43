//! Memory that a process shares with its forks.

use std::{io, ptr};

/// A multiple of every common page size.
const GUARD: usize = 1 << 16;

/// Zeroed, page-aligned shared memory. Pages cost nothing until they are touched.
pub struct Mapping {
    start: *mut u8,
    len: usize,
}

impl Mapping {
    /// Maps `len` bytes behind a guard, at which an overrun from the memory below faults.
    pub fn new(len: usize) -> io::Result<Self> {
        let access = libc::PROT_READ | libc::PROT_WRITE;
        let flags = libc::MAP_SHARED | libc::MAP_ANON | libc::MAP_NORESERVE;
        // SAFETY: the kernel chooses an unused address.
        let guard = unsafe { libc::mmap(ptr::null_mut(), GUARD + len, access, flags, -1, 0) };
        if guard == libc::MAP_FAILED {
            return Err(io::Error::last_os_error());
        }
        // SAFETY: the guard is the start of the new mapping, and is never used.
        unsafe { libc::mprotect(guard, GUARD, libc::PROT_NONE) };
        Ok(Self { start: guard.cast::<u8>().wrapping_add(GUARD), len })
    }

    #[inline(always)]
    pub fn start(&self) -> *mut u8 {
        self.start
    }
}

impl Drop for Mapping {
    fn drop(&mut self) {
        // SAFETY: this is the range that `new` mapped, and nothing borrows from it any more.
        unsafe { libc::munmap(self.start.sub(GUARD).cast(), GUARD + self.len) };
    }
}
