//! Locks that are known to be sound pass their specs.
//!
//! `ARBCHECK_SEEDS=100` makes this a soak, and `ARBCHECK_STEPS` sets the inputs for each seed.

use arbcheck::{Check, Verdict, async_lock, try_lock};

fn setting(name: &str) -> Option<u64> {
    std::env::var(name).ok().map(|text| text.parse().unwrap_or_else(|_| panic!("{name} must be a number")))
}

#[track_caller]
fn assert_obeys(spec: &str, check: impl Fn() -> Check<'static>) {
    for seed in 1..=setting("ARBCHECK_SEEDS").unwrap_or(1) {
        let check = check().spec(spec).seed(seed);
        match setting("ARBCHECK_STEPS") {
            Some(steps) => check.steps(steps).assert_conforms(),
            None => check.assert_conforms(),
        };
    }
}

/// The first versions without the bugs that `../faulty` finds.
mod repaired {
    use super::*;

    #[test]
    fn mea_0_3_2() {
        assert_obeys("any", || async_lock(|| mea_0_3::mutex::Mutex::new(()), |m| m.lock()));
    }

    #[test]
    fn tokio_0_2_4() {
        assert_obeys("any", || async_lock(|| tokio_0_2::sync::Mutex::new(()), |m| m.lock()));
    }

    #[test]
    fn embassy_0_9_0_semaphore() {
        use embassy_sync::blocking_mutex::raw::NoopRawMutex;
        use embassy_sync::semaphore::{FairSemaphore, Semaphore};

        // A waiter that withdraws keeps its slot until those before it have gone.
        let make = || FairSemaphore::<NoopRawMutex, 1024>::new(1);
        assert_obeys("any", || async_lock(make, |s| async { s.acquire(1).await.unwrap() }));
    }

    #[test]
    fn futures_intrusive_0_3_0() {
        let make = || futures_intrusive_0_3::sync::Mutex::new((), true);
        assert_obeys("any", || async_lock(make, |m| m.lock()));
    }
}

mod fair {
    use super::*;

    #[test]
    fn tokio() {
        assert_obeys("fifo", || async_lock(|| tokio::sync::Mutex::new(()), |m| m.lock()));
    }

    #[test]
    fn maitake_sync() {
        assert_obeys("fifo", || async_lock(|| maitake_sync::Mutex::new(()), |m| m.lock()));
    }

    #[test]
    fn mea() {
        assert_obeys("fifo", || async_lock(|| mea::mutex::Mutex::new(()), |m| m.lock()));
    }

    #[test]
    fn futures_locks() {
        assert_obeys("fifo", || async_lock(|| futures_locks::Mutex::new(()), |m| m.lock()));
    }

    #[test]
    fn futures_intrusive() {
        assert_obeys("fifo", || async_lock(|| futures_intrusive::sync::Mutex::new((), true), |m| m.lock()));
    }
}

/// A newcomer can overtake a waiter.
mod unfair {
    use super::*;

    #[track_caller]
    fn assert_obeys_any_but_not_fifo(check: impl Fn() -> Check<'static>) {
        assert_eq!(check().spec("fifo").run().unwrap().verdict, Verdict::Fail);
        assert_obeys("any", check);
    }

    #[test]
    fn async_lock() {
        assert_obeys_any_but_not_fifo(|| super::async_lock(|| async_lock::Mutex::new(()), |m| m.lock()));
    }

    #[test]
    fn futures_util() {
        assert_obeys_any_but_not_fifo(|| {
            super::async_lock(|| futures_util::lock::Mutex::new(()), |m| m.lock())
        });
    }
}

mod never_waiting {
    use super::*;

    #[test]
    fn std() {
        assert_obeys("try-lock", || try_lock(|| std::sync::Mutex::new(()), |m| m.try_lock().ok()));
    }

    #[test]
    fn parking_lot() {
        assert_obeys("try-lock", || try_lock(|| parking_lot::Mutex::new(()), |m| m.try_lock()));
    }
}
