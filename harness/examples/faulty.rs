//! Checks the faulty arbiter in `lines/mod.rs`: `cargo run --example faulty`.
//!
//! The report shows the shortest trace that exposes its fault.

mod lines;

use arbcheck::Error;
use lines::Lines;

fn main() -> Result<(), Error> {
    print!("{}", arbcheck::arbiter(Lines::new).spec("fifo").run()?);
    Ok(())
}

#[test]
fn three_requests_and_a_free_show_the_fault() -> Result<(), Error> {
    let report = arbcheck::arbiter(Lines::new).spec("fifo").seed(1).run()?;
    assert_eq!(report.verdict, arbcheck::Verdict::Fail);
    assert_eq!(report.findings[0].trace.len(), 4, "{report}");
    Ok(())
}
