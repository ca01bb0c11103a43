//! The system's dynamic loader.

use libloading::Library as Handle;
use std::path::Path;

/// Loads a library, and so runs its initialisers.
#[cfg(unix)]
pub fn open(path: &Path, sanitized: bool) -> Result<Handle, String> {
    use libloading::os::unix::{Library, RTLD_LOCAL, RTLD_NOW};

    /// Binds a library to its own dependencies first. A sanitizer that is loaded this late would
    /// otherwise not replace `malloc`, and would miss every error on the heap.
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    const OWN_DEPENDENCIES_FIRST: i32 = libc::RTLD_DEEPBIND;
    #[cfg(not(all(target_os = "linux", target_env = "gnu")))]
    const OWN_DEPENDENCIES_FIRST: i32 = 0;

    let binding = if sanitized { OWN_DEPENDENCIES_FIRST } else { 0 };
    // SAFETY: the library is trusted as the program under test, and a worker contains the damage
    // if it misbehaves.
    let opened = unsafe { Library::open(Some(path), RTLD_NOW | RTLD_LOCAL | binding) };
    opened.map(Handle::from).map_err(|error| super::diagnosis::load_failure(path, &error))
}

/// Whether the running program exports this symbol.
#[cfg(unix)]
pub fn is_exported(name: &str) -> bool {
    // SAFETY: the symbol is only looked for.
    unsafe { libloading::os::unix::Library::this().get::<*const ()>(name) }.is_ok()
}

#[cfg(not(unix))]
pub fn open(_: &Path, _: bool) -> Result<Handle, String> {
    Err("a C library is checked in worker processes, which need a Unix system; on Windows, use WSL".into())
}

#[cfg(not(unix))]
pub fn is_exported(_: &str) -> bool {
    false
}
