//! proptest finds the fault in `lines/mod.rs`: `cargo run --example with_proptest --features proptest`.

mod lines;

use lines::Lines;
use proptest::prelude::*;

proptest! {
    // In a test, this has `#[test]` and any name. A case composes with strategies of your own.
    fn main(resources in 1..20_usize, case in arbcheck::cases()) {
        arbcheck::arbiter(Lines::new).spec("fifo").resources(resources).assert_passes(&case);
    }
}
