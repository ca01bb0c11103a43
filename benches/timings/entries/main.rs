//! Calls one entry point of the library for about so many inputs, and prints how many there were.
//!
//! Usage: `entries NAME INPUTS [FILE]`, or `entries write-log INPUTS SPEC PROCESSES RESOURCES`.

mod front_ends;
mod table;
mod traffic;

use arbcheck::{Check, Verdict};
use std::error::Error;
use table::Table;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let [name, inputs, rest @ ..] = &arguments[..] else { return Err("usage: entries NAME INPUTS".into()) };
    let inputs = inputs.parse()?;
    let search = |check: Check| check.seed(1).jobs(1).steps(inputs).assert_conforms().steps;
    let rust = || arbcheck::arbiter(Table::new).spec("try-lock");
    let steps = match (name.as_str(), rest) {
        ("arbiter", []) => search(rust()),
        ("in_process", []) => search(rust().in_process()),
        ("shared", []) => search(arbcheck::shared(Table::new).spec("try-lock")),
        ("async_lock", []) => {
            search(arbcheck::async_lock(|| futures_util::lock::Mutex::new(()), |it| it.lock()))
        }
        ("try_lock", []) => search(arbcheck::try_lock(|| std::sync::Mutex::new(()), |it| it.try_lock().ok())),
        ("library", [file]) => search(arbcheck::library(file)),
        ("proptest", []) => front_ends::play(rust(), inputs, front_ends::proptest())?,
        ("quickcheck", []) => front_ends::play(rust(), inputs, front_ends::quickcheck())?,
        ("arbitrary", []) => front_ends::play(rust(), inputs, front_ends::arbitrary())?,
        ("assert_passes", []) => front_ends::play_each_alone(rust, inputs, front_ends::arbitrary()),
        ("log", [file]) => {
            let report = arbcheck::log(file).run()?;
            assert_eq!(report.verdict, Verdict::Pass, "{report}");
            report.steps
        }
        ("write-log", [spec, processes, resources]) => {
            return traffic::write(spec, processes.parse()?, resources.parse()?, inputs);
        }
        _ => return Err(format!("there is no entry `{name}` with those arguments").into()),
    };
    println!("pass in {steps} inputs");
    Ok(())
}
