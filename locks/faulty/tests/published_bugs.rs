//! With default settings, each published bug is found, in a trace no longer than its report's.

use arbcheck::{Check, async_lock};
use embassy_sync::blocking_mutex::raw::NoopRawMutex;

/// `what` is the name of a property, or how the account of a fault begins.
#[track_caller]
fn assert_finds(check: Check, what: &str, most_calls: usize) {
    let report = check.run().unwrap();
    println!("{report}");
    let found = report.findings.iter().any(|finding| {
        let calls = finding.trace.iter().filter(|step| step.input.is_call()).count();
        let mut faults = finding.trace.iter().flat_map(|step| &step.faults);
        calls <= most_calls && faults.any(|fault| fault.violates == what || fault.detail.starts_with(what))
    });
    assert!(found, "no finding shows {what} within {most_calls} requests and frees");
}

/// <https://github.com/apache/asyncband/issues/40>
#[test]
fn mea_0_2_1_grants_a_held_lock_after_a_withdrawal() {
    assert_finds(async_lock(|| mea::mutex::Mutex::new(()), |m| m.lock()), "mutual-exclusion", 4);
}

/// <https://github.com/tokio-rs/tokio/issues/1898>
#[test]
fn tokio_0_2_3_never_grants_the_waiter_behind_a_withdrawal() {
    assert_finds(async_lock(|| tokio::sync::Mutex::new(()), |m| m.lock()), "lost wake-up", 5);
}

/// <https://github.com/embassy-rs/embassy/issues/6964>
#[test]
fn embassy_0_8_0_semaphore_loses_the_wake_up_of_a_waiter_that_withdraws() {
    use embassy_sync_0_8::blocking_mutex::raw::NoopRawMutex;
    use embassy_sync_0_8::semaphore::{FairSemaphore, Semaphore};

    let make = || FairSemaphore::<NoopRawMutex, 1024>::new(1);
    assert_finds(async_lock(make, |s| async { s.acquire(1).await.unwrap() }), "lost wake-up", 5);
}

/// <https://github.com/Matthias247/futures-intrusive/issues/19>
#[test]
fn futures_intrusive_0_2_2_keeps_a_stale_waker() {
    let make = || futures_intrusive::sync::Mutex::new((), true);
    assert_finds(async_lock(make, |m| m.lock()), "lost wake-up", 3);
}

/// <https://github.com/embassy-rs/embassy/issues/1204>
#[test]
fn embassy_0_9_0_mutex_has_waiters_that_wake_each_other_for_ever() {
    let make = || embassy_sync::mutex::Mutex::<NoopRawMutex, ()>::new(());
    assert_finds(async_lock(make, |m| m.lock()), "divergence", 3);
}
