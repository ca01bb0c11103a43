//! The floor: calls on uniform inputs that were made beforehand, with nothing checked.

use crate::library::{Input, Library, PRIORITIES, RESOURCES};
use anyhow::Result;
use proptest::prelude::RngExt;
use proptest::test_runner::{RngAlgorithm, TestRng};
use std::time::{Duration, Instant};

/// Too many for a branch predictor to learn, and few enough to stay in the cache.
const INPUTS: usize = 1 << 18;

pub fn run(library: Library, steps: u64) -> Result<(u64, Duration)> {
    let mut random = TestRng::deterministic_rng(RngAlgorithm::XorShift);
    let draw = |_| Input {
        is_free: random.random(),
        process: random.random_range(0..PRIORITIES.len() as u8),
        resource: random.random_range(0..RESOURCES as u8),
    };
    let inputs: Vec<Input> = (0..INPUTS).map(draw).collect();
    let rounds = steps.div_ceil(INPUTS as u64);
    let mut arbiter = library.create()?;

    let start = Instant::now();
    for _ in 0..rounds {
        for &input in &inputs {
            arbiter.send(input);
        }
    }
    Ok((rounds * INPUTS as u64, start.elapsed()))
}
