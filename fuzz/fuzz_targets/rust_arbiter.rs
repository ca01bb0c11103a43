//! Fuzzes a Rust arbiter. This one has a planted fault, which ends the run with its minimal trace.
#![no_main]

#[path = "../../harness/examples/lines/mod.rs"]
mod lines;

use arbcheck::{Case, Rig};
use libfuzzer_sys::{fuzz_mutator, fuzz_target, fuzzer_mutate};
use lines::Lines;

thread_local! {
    static RIG: Rig<'static> = arbcheck::arbiter(Lines::new).spec("fifo").rig().expect("the spec is built in");
}

fuzz_target!(init: RIG.with(|_| ()), |case: Case| RIG.with(|rig| rig.assert_passes(&case)));

fuzz_mutator!(|bytes: &mut [u8], size: usize, most: usize, seed: u32| {
    Case::mutate(bytes, size, most, seed, fuzzer_mutate)
});
