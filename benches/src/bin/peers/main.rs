//! `peers bare|state-machine LIBRARY STEPS` runs one hand-written harness at 10 x 10, and prints
//! its steps and seconds as JSON.

mod bare;
mod library;
mod state_machine;

use anyhow::{Result, bail};
use library::Library;

fn main() -> Result<()> {
    const USAGE: &str = "usage: peers bare|state-machine LIBRARY STEPS";
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [peer, path, steps] = &arguments[..] else { bail!(USAGE) };
    let run = match peer.as_str() {
        "bare" => bare::run,
        "state-machine" => state_machine::run,
        _ => bail!(USAGE),
    };
    let (steps, time) = run(Library::open(path)?, steps.parse()?)?;
    println!("{}", serde_json::json!({ "steps": steps, "seconds": time.as_secs_f64() }));
    Ok(())
}
