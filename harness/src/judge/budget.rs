//! When a worker must stop, and how often it looks.

use std::time::{Duration, Instant};

#[derive(Clone, Copy)]
pub(crate) struct Budget {
    pub steps: u64,
    pub deadline: Instant,
}

impl Budget {
    /// Stands for no limit, and is small enough to add to an instant.
    pub const FOR_EVER: Duration = Duration::from_secs(1 << 30);

    pub fn unlimited() -> Self {
        Self { steps: u64::MAX, deadline: Instant::now() + Self::FOR_EVER }
    }
}

/// Has the clock read about once a millisecond, however slow or fast a step is.
pub(super) struct Pace {
    last_look: Instant,
    interval: u64,
}

impl Pace {
    pub const LONGEST_INTERVAL: u64 = 1 << 16;

    pub fn new() -> Self {
        Self { last_look: Instant::now(), interval: 1 }
    }

    /// The steps from this look to the next.
    pub fn look(&mut self, now: Instant) -> u64 {
        let is_early = now - std::mem::replace(&mut self.last_look, now) < Duration::from_millis(1);
        let interval = if is_early { 2 * self.interval } else { self.interval / 2 };
        self.interval = interval.clamp(1, Self::LONGEST_INTERVAL);
        self.interval
    }
}

#[test]
fn the_pace_follows_the_cost_of_a_step() {
    let mut pace = Pace::new();
    let mut now = pace.last_look;
    for (nanoseconds, expected) in [(1, 65_536..=65_536), (20_000_000, 1..=1), (10_000, 64..=128)] {
        for look in 0..40 {
            let interval = pace.look(now);
            assert!(look < 20 || expected.contains(&interval), "{interval} steps of {nanoseconds} ns");
            now += Duration::from_nanos(nanoseconds * interval);
        }
    }
}
