//! Finds a process in which a library caller's work may fork.

use super::rerun::{self, Call, Outcome, Request};
use super::{caller, sys};
use crate::{Error, Hosting, catch_panic};
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::any::type_name_of_val;
use std::cell::{Cell, RefCell};
use std::panic::Location;

pub fn is_alone() -> bool {
    TAKEN_OVER.get() || sys::is_single_threaded()
}

/// Hands a line to the first run of the test, if this is the second.
pub fn relay_line(line: &str) -> bool {
    TAKEN_OVER.get() && rerun::say(line).is_ok()
}

thread_local! {
    /// The calls that this thread, and so this test, has made.
    static CALLS: RefCell<Vec<Call>> = const { RefCell::new(Vec::new()) };
    /// Whether this thread is a second run of a test, and has taken over.
    static TAKEN_OVER: Cell<bool> = const { Cell::new(false) };
}

/// Runs `work` in a process where it may fork, if there can be one, and returns its result.
///
/// A program with one thread is such a process. A test has other threads beside it, and a
/// closure cannot cross `exec`, so the test binary is run again, filtered to the calling test.
/// There the same call runs `work` with this call's `settings`, hands back the result and exits.
/// The test's code before the call thus runs twice, the second time with a temporary folder of
/// its own, and with its earlier calls of `host` returning what they returned here.
///
/// `captures` says whether `work` depends on values that are not in `settings`.
///
/// ```
/// use arbcheck_adapters::host;
///
/// assert_eq!(host(20, false, |n: u32, _hosting| n + 1), Ok(21));
/// ```
#[track_caller]
pub fn host<S: Serialize + DeserializeOwned, T: Serialize + DeserializeOwned>(
    settings: S,
    captures: bool,
    work: impl FnOnce(S, Hosting) -> T,
) -> Result<T, Error> {
    if is_alone() {
        return Ok(work(settings, Hosting::Alone));
    }
    let site = format!("{} {}", Location::caller(), type_name_of_val(&work));
    let earlier = CALLS.with_borrow_mut(|calls| {
        calls.push(Call { site: site.clone(), result: None });
        calls.len() - 1
    });
    if let Some(request) = rerun::request() {
        return follow(request, earlier, &site, work);
    }

    let outcome = match caller::repeatable_test(captures) {
        Ok(test) => {
            rerun::run(&test, &Request { calls: CALLS.with_borrow(Vec::clone), settings: encode(&settings)? })
        }
        Err(reason) => Outcome::Unreached(reason),
    };
    let result = match outcome {
        Outcome::Reached(result) => result.and_then(|json| decode(&json)),
        Outcome::Unreached(reason) => Ok(work(settings, Hosting::Shared(reason))),
    };
    CALLS.with_borrow_mut(|calls| {
        // The second run skips the work, and with it any calls that the work made.
        calls.truncate(earlier + 1);
        calls[earlier].result = encode(&result).ok();
    });
    result
}

/// In the second run: repeats the result of an earlier call, or takes over at the last one.
fn follow<S: DeserializeOwned, T: Serialize + DeserializeOwned>(
    request: &Request,
    earlier: usize,
    site: &str,
    work: impl FnOnce(S, Hosting) -> T,
) -> Result<T, Error> {
    let Some(call) = request.calls.get(earlier).filter(|call| call.site == site) else { rerun::give_up() };
    if earlier + 1 < request.calls.len() {
        let recorded = call.result.as_deref().and_then(|json| decode(json).ok());
        return recorded.unwrap_or_else(|| rerun::give_up());
    }
    TAKEN_OVER.set(true);
    rerun::take_over(|| {
        let settings = decode(&request.settings)?;
        let result = catch_panic(|| work(settings, Hosting::Alone))
            .map_err(|panic| Error(format!("the check panicked: {panic}")))?;
        encode(&result)
    })
}

fn encode(value: &impl Serialize) -> Result<String, Error> {
    serde_json::to_string(value).map_err(cannot_cross)
}

fn decode<T: DeserializeOwned>(json: &str) -> Result<T, Error> {
    serde_json::from_str(json).map_err(cannot_cross)
}

fn cannot_cross(cause: serde_json::Error) -> Error {
    Error(format!("a value cannot pass between processes: {cause}; use one that JSON can express"))
}
