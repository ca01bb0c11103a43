//! Fuzzes the C library that `ARBCHECK_LIBRARY` names. `ARBCHECK_SPEC`, `ARBCHECK_PARAMS` (as in
//! `capacity=4 full=deny`) and `ARBCHECK_ACCEPTED` are the options of the same names.
#![no_main]

use arbcheck::{Case, Check, Error, Rig};
use libfuzzer_sys::{fuzz_mutator, fuzz_target, fuzzer_mutate};
use std::env;

thread_local! {
    static RIG: Rig<'static> = rig().unwrap_or_else(|error| {
        eprintln!("error: {error}");
        std::process::exit(2)
    });
}

fn rig() -> Result<Rig<'static>, Error> {
    let library = env::var_os("ARBCHECK_LIBRARY");
    let library = library.ok_or(Error("name the library to fuzz in ARBCHECK_LIBRARY".into()))?;
    let mut check = arbcheck::library(library).spec(&env::var("ARBCHECK_SPEC").unwrap_or("index".into()));
    for param in env::var("ARBCHECK_PARAMS").unwrap_or_default().split_whitespace() {
        let assignment = param.split_once('=');
        let (name, value) =
            assignment.ok_or(Error(format!("`{param}` in ARBCHECK_PARAMS is not NAME=VALUE")))?;
        check = check.param(name, value);
    }
    env::var_os("ARBCHECK_ACCEPTED").into_iter().fold(check, Check::accepted).rig()
}

// The rig is made before libFuzzer starts a thread, so that it can confirm failures in fresh processes.
fuzz_target!(init: RIG.with(|_| ()), |case: Case| {
    // Minimising here could outlast libFuzzer's time-out, and would not cover crashes.
    assert!(RIG.with(|rig| rig.passes(&case)), "a fault: `arbcheck minimise LIBRARY ARTIFACT` explains it");
});

fuzz_mutator!(|bytes: &mut [u8], size: usize, most: usize, seed: u32| {
    Case::mutate(bytes, size, most, seed, fuzzer_mutate)
});
