//! Any text is a list of properties that compile to monitors, or an error that can be shown.
#![no_main]

use arbcheck_oracles::ltl::Property;

libfuzzer_sys::fuzz_target!(|text: &str| {
    match Property::parse_all("fuzzed.ltl", text) {
        Ok(properties) => assert!(properties.iter().all(|property| !property.formula().is_empty())),
        Err(error) => assert!(!error.to_string().is_empty()),
    }
});
