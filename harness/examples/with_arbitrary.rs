//! Any bytes find the fault in `lines/mod.rs`: `cargo run --example with_arbitrary --features arbitrary`.

mod lines;

use arbcheck::{Case, Error};
use arbitrary::{Arbitrary, Unstructured};
use lines::Lines;

fn main() -> Result<(), Error> {
    let rig = arbcheck::arbiter(Lines::new).spec("fifo").rig()?;
    // A fuzzer would bring these. Here they are the lines of the arbiter's own source.
    for line in include_str!("lines/mod.rs").lines() {
        let case = Case::arbitrary_take_rest(Unstructured::new(line.as_bytes())).expect("any bytes will do");
        rig.assert_passes(&case);
    }
    Ok(())
}
