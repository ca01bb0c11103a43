//! Any text is a spec that a referee can follow, or an error that can be shown.
#![no_main]

use arbcheck_oracles::referee::Referee;
use arbcheck_oracles::spec::Spec;
use arbcheck_oracles::{Input, Topology};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let spec = match Spec::parse("fuzzed.spec", text, &[]) {
        Ok(spec) => spec,
        Err(error) => return assert!(!error.to_string().is_empty()),
    };
    let mut referee = Referee::new(&spec, &Topology::new(vec![1; 2], 1).unwrap());
    for input in [Input::request(0, 0), Input::request(1, 0), Input::TICK, Input::free(0, 0)] {
        let Some(ticket) = referee.admit(input) else { continue };
        let replies = referee.expected(ticket).pop().map(|expected| expected.replies);
        referee.judge(ticket, arbcheck_oracles::Status::OK, &replies.unwrap_or_default());
    }
});
