//! proptest finds the fault in `lines/mod.rs`: `cargo run --example with_proptest --features proptest`.

mod lines;

use lines::Lines;
use proptest::prelude::*;

proptest! {
    // In a test, this has `#[test]` and any name. A case composes with strategies of your own.
    // proptest shrinks each argument once, in order, and a short case fails under more of your values.
    fn main(case in arbcheck::cases(), resources in 1..20_usize) {
        arbcheck::arbiter(Lines::new).spec("fifo").resources(resources).assert_passes(&case);
    }
}
