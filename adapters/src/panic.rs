//! Turns a panic into a message.

use std::cell::{Cell, RefCell};
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

thread_local! {
    static CATCHING: Cell<bool> = const { Cell::new(false) };
    /// Only the hook is told where a panic happened.
    static LOCATION: RefCell<Option<String>> = const { RefCell::new(None) };
}

/// Runs `f`, and returns the message and location of a panic in place of printing them.
///
/// Panics on other threads are printed as before.
///
/// ```
/// let message = arbcheck_adapters::catch_panic(|| panic!("no room")).unwrap_err();
/// assert!(message.starts_with("no room, at "));
/// ```
pub fn catch_panic<T>(f: impl FnOnce() -> T) -> Result<T, String> {
    static HOOK: Once = Once::new();
    HOOK.call_once(install_hook);

    let outer = CATCHING.replace(true);
    let result = panic::catch_unwind(AssertUnwindSafe(f));
    CATCHING.set(outer);

    let location = LOCATION.take();
    result.map_err(|payload| {
        let message = (payload.downcast_ref::<&str>().copied())
            .or_else(|| payload.downcast_ref::<String>().map(String::as_str))
            .unwrap_or("a panic without a message");
        match location {
            Some(location) => format!("{message}, at {location}"),
            None => message.to_owned(),
        }
    })
}

/// Has panics printed again, in a fork that will never return to its parent's `catch_panic`.
#[cfg(unix)]
pub(crate) fn stop_catching() {
    CATCHING.set(false);
}

fn install_hook() {
    let print = panic::take_hook();
    panic::set_hook(Box::new(move |info| {
        // Where panics abort, nothing is caught, and the printed message is all that is left.
        if CATCHING.get() && cfg!(panic = "unwind") {
            LOCATION.set(info.location().map(ToString::to_string));
        } else {
            print(info);
        }
    }));
}
