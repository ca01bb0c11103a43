//! Fuzzes a Rust arbiter. This one has a planted fault, which ends the run with its minimal trace.
#![no_main]

#[path = "../../harness/examples/lines/mod.rs"]
mod lines;

use arbcheck::{Case, Rig};
use lines::Lines;

thread_local! {
    static RIG: Rig<'static> = arbcheck::arbiter(Lines::new).spec("fifo").rig().expect("the spec is built in");
}

libfuzzer_sys::fuzz_target!(init: RIG.with(|_| ()), |case: Case| RIG.with(|rig| rig.assert_passes(&case)));
