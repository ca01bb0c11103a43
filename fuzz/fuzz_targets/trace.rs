//! Any text is a trace that survives being written and read again, or an error at one of its lines.
#![no_main]

use arbcheck_reports::Scenario;

libfuzzer_sys::fuzz_target!(|text: &str| {
    match Scenario::parse("fuzzed.trace", text) {
        Ok(scenario) => assert_eq!(Scenario::parse("again", &scenario.to_text(text)), Ok(scenario)),
        Err(error) => assert!((1..=text.lines().count().max(1)).contains(&error.line), "{error}"),
    }
});
