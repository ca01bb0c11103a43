//! quickcheck finds the fault in `lines/mod.rs`: `cargo run --example with_quickcheck --features quickcheck`.

mod lines;

use arbcheck::Case;
use lines::Lines;

fn conforms(case: Case) {
    arbcheck::arbiter(Lines::new).spec("fifo").assert_passes(&case);
}

fn main() {
    quickcheck::quickcheck(conforms as fn(Case));
}
