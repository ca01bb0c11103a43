use crate::support::*;
use arbcheck_adapters::*;
use proptest::strategy::Just;
use proptest::test_runner::{Config, TestRunner};
use std::process::{self, Command, Stdio};
use std::{env, fs, thread};

fn whereabouts<S>(_: S, hosting: Hosting) -> (u32, Option<String>) {
    match hosting {
        Hosting::Alone => (process::id(), None),
        Hosting::Shared(reason) => (process::id(), Some(reason)),
    }
}

#[test]
fn work_runs_elsewhere_with_the_first_runs_settings() {
    let (settings, pid) = host(process::id(), false, |first, _| (first, process::id())).unwrap();
    assert_eq!(settings, process::id());
    assert_ne!(pid, process::id());
}

#[test]
fn earlier_calls_repeat_their_results() {
    let mut pids = Vec::new();
    for _ in 0..3 {
        let (seen, pid) = host((), true, |(), _| (pids.clone(), process::id())).unwrap();
        assert_eq!(seen, pids);
        pids.push(pid);
    }
}

#[test]
fn work_may_call_host_again() {
    let (outer, inner) = host((), false, |(), _| (process::id(), host((), false, whereabouts))).unwrap();
    assert_eq!(inner, Ok((outer, None)));
}

#[test]
fn other_threads_stay_in_process() {
    for builder in [thread::Builder::new(), thread::Builder::new().name("pool".into())] {
        let thread = builder.spawn(|| host((), false, whereabouts)).unwrap();
        let (pid, reason) = thread.join().unwrap().unwrap();
        assert_eq!(pid, process::id());
        assert!(reason.is_some());
    }
}

#[test]
fn a_second_run_that_goes_another_way_is_not_believed() {
    if env::var_os("ARBCHECK_RERUN_TEST").is_some() {
        _ = host((), false, whereabouts);
    }
    let (pid, reason) = host((), false, whereabouts).unwrap();
    assert_eq!(pid, process::id());
    assert_mentions(&reason.unwrap(), &["did not reach"]);
}

#[test]
fn generated_values_that_are_captured_stay_in_process() {
    let once = |()| {
        assert_mentions(&host((), true, whereabouts).unwrap().1.unwrap(), &["proptest"]);
        assert_eq!(host((), false, whereabouts).unwrap().1, None);
        Ok(())
    };
    let config = Config { cases: 1, failure_persistence: None, ..Config::default() };
    TestRunner::new(config).run(&Just(()), once).unwrap();
}

#[test]
fn work_that_panics_or_dies_is_an_error() {
    let panicked = host((), false, |(), _| -> u8 { panic!("no luck") });
    assert_mentions(&panicked.unwrap_err().0, &["no luck"]);
    let died = host((), false, |(), _| -> u8 { process::exit(9) });
    assert_mentions(&died.unwrap_err().0, &["without a result", "9"]);
}

#[test]
fn the_second_runs_temporary_files_are_removed() {
    let folder = tempfile::tempdir().unwrap();
    let theirs = host((), false, |(), _| folder.path().to_owned()).unwrap();
    assert!(folder.path().exists() && !theirs.exists());
}

fn run_tests(filter: &str) -> Command {
    let mut command = Command::new(env::current_exe().unwrap());
    command.args([filter, "--include-ignored"]).stdout(Stdio::null());
    command
}

macro_rules! crowd {
    ($($group:ident)*; $tests:tt) => { $(crowd!(@group $group $tests);)* };
    (@group $group:ident [$($test:ident)*]) => {
        mod $group {$(
            #[test]
            #[ignore = "run by `thirty_two_tests_fork_at_once`"]
            fn $test() {
                crate::support::with_sandbox(|sandbox| {
                    let worker = sandbox.spawn(false, |_| ()).unwrap();
                    let ending = worker.wait(crate::support::PATIENCE).ending;
                    assert_eq!(ending, arbcheck_adapters::Ending::Finished);
                });
            }
        )*}
    };
}

crowd!(crowd_a crowd_b crowd_c crowd_d; [a b c d e f g h]);

#[test]
fn thirty_two_tests_fork_at_once() {
    assert!(run_tests("host::crowd_").arg("--test-threads=32").status().unwrap().success());
}

#[test]
#[ignore = "run by `nothing_outlives_a_killed_test`"]
fn victim() {
    let Some(pid_file) = env::var_os("VICTIM_PIDS") else { return };
    with_sandbox(|sandbox| {
        let host = process::id();
        let work = |_: &Journal| {
            let mut child = Command::new("sleep").arg("60").spawn().unwrap();
            fs::write(&pid_file, format!("{host} {} {}\n", process::id(), child.id())).unwrap();
            child.wait().unwrap();
        };
        let _worker = sandbox.spawn(false, work).unwrap();
        linger();
    });
}

#[test]
fn nothing_outlives_a_killed_test() {
    let (folder, scratch) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    let pid_file = write(&folder, "pids", "");
    let mut victim = run_tests("host::victim");
    let mut victim = victim.env("VICTIM_PIDS", &pid_file).env("TMPDIR", scratch.path()).spawn().unwrap();
    let read = || fs::read_to_string(&pid_file).unwrap();
    eventually(|| read().ends_with('\n'));
    let pids: Vec<u32> = read().split_whitespace().map(|pid| pid.parse().unwrap()).collect();
    assert!(pids.iter().all(|&pid| is_running(pid)));

    victim.kill().unwrap();
    victim.wait().unwrap();
    eventually(|| !pids.iter().any(|&pid| is_running(pid)));
    assert_eq!(fs::read_dir(scratch.path()).unwrap().count(), 0);
}
