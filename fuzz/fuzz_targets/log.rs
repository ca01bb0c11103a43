//! Any bytes are a log with a report that can be shown, or an error.
#![no_main]

use tempfile::NamedTempFile;

/// One spec that denies and one that queues.
const SPECS: [&str; 2] = ["index", "priority"];

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let file = NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    match arbcheck::log(file.path()).spec(SPECS[bytes.len() % 2]).run() {
        Ok(report) => assert!(!report.to_string().is_empty() && !report.to_json().is_empty()),
        Err(error) => assert!(!error.to_string().is_empty()),
    }
});
