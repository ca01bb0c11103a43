//! Finds out whether the calling thread is a test that can be run again.

use std::backtrace::Backtrace;
use std::thread;

/// Frames that libtest has under every test.
const LIBTEST: [&str; 2] = ["test::run_test", "test::__rust_begin_short_backtrace"];
/// Frames under a body that is given other values each time the test runs. With line tables
/// alone, a backtrace has their files but not their modules.
const GENERATORS: [&str; 4] =
    ["proptest::test_runner::", "/src/test_runner/runner.rs:", "quickcheck::tester::", "/src/tester.rs:"];

/// The name of the calling test, or why running it again would not repeat the call.
pub fn repeatable_test(captures: bool) -> Result<String, String> {
    let thread = thread::current();
    let name = thread.name().ok_or("it was called from an unnamed thread, not a test's own")?;

    let backtrace = Backtrace::force_capture().to_string();
    let functions = || backtrace.lines().filter_map(|line| Some(line.split_once(": ")?.1));
    if !functions().any(|function| LIBTEST.iter().any(|frame| function.starts_with(frame))) {
        return Err("the program has other threads, and the caller is not known to be a `#[test]`".into());
    }
    if captures && GENERATORS.iter().any(|frame| backtrace.contains(frame)) {
        return Err("its closure captures values inside proptest or quickcheck, which another \
                    process would not generate again"
            .into());
    }
    Ok(name.to_owned())
}
