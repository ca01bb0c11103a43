//! `cargo fuzz run --sanitizer none arbiter`
#![no_main]

#[path = "../../tests/arbiter/mod.rs"]
mod arbiter;

use arbcheck::{Case, Rig};
use libfuzzer_sys::{fuzz_mutator, fuzz_target, fuzzer_mutate};

thread_local! {
    static RIG: Rig<'static> = arbiter::check().rig().unwrap_or_else(|error| panic!("{error}"));
}

fuzz_target!(init: RIG.with(|_| ()), |case: Case| RIG.with(|rig| rig.assert_passes(&case)));

fuzz_mutator!(|bytes: &mut [u8], size: usize, most: usize, seed: u32| {
    Case::mutate(bytes, size, most, seed, fuzzer_mutate)
});
