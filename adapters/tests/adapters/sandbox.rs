use crate::support::*;
use arbcheck_adapters::*;
use arbcheck_oracles::Input;
use std::io::{self, Read, Write};
use std::process::{self, Command};
use std::thread;
use std::time::Duration;

const SHORT: Duration = Duration::from_millis(200);

fn misbehave(sandbox: &Sandbox, action: &str, patience: Duration) -> Ended {
    let library = puppet(&[&format!("ON_REQUEST={action}")]).compile().unwrap();
    request_in_worker(sandbox, &library, patience)
}

#[test]
fn each_ending_is_told_apart_and_keeps_its_trace() {
    with_sandbox(|sandbox| {
        for (action, ending) in [
            ("", Ending::Finished),
            ("*(volatile int *)8 = 1", crashed("SIGSEGV")),
            ("raise(SIGSEGV)", crashed("SIGSEGV")),
            ("abort()", crashed("SIGABRT")),
            ("exit(0)", Ending::Exited { code: 0 }),
            ("_exit(3)", Ending::Exited { code: 3 }),
            ("for (;;) sink->emit(sink, 1, 0, 0)", Ending::Flooded),
            ("for (int fd = 0; fd < 64; fd++) close(fd); usleep(20000)", Ending::Finished),
            ("if (!fork()) sleep(60); abort()", crashed("SIGABRT")),
            ("if (fork()) { usleep(50000); abort(); }", crashed("SIGABRT")),
        ] {
            let ended = misbehave(&sandbox, action, PATIENCE);
            assert_eq!(ended.ending, ending, "{action}");
            assert_eq!(ended.journal.inputs(), [Input::request(1, 0)]);
            assert_eq!(ended.journal.phase(), Phase::Running);
        }
    });
}

#[test]
fn a_hang_is_ended_whatever_the_library_does_meanwhile() {
    with_sandbox(|sandbox| {
        for action in [
            "signal(SIGTERM, SIG_IGN); sleep(60)",
            "raise(SIGSTOP)",
            "for (int fd = 0; fd < 64; fd++) close(fd); sleep(60)",
            "for (;;) puts(\"still here\")",
        ] {
            let ended = misbehave(&sandbox, action, SHORT);
            assert_eq!(ended.ending, Ending::Hung, "{action}");
            assert!(ended.output.len() <= 16 << 10);
        }
    });
}

#[test]
fn slow_progress_and_idle_time_are_no_hang() {
    with_sandbox(|sandbox| {
        let work = |journal: &Journal| {
            for _ in 0..40 {
                journal.beat();
                thread::sleep(SHORT / 20);
            }
            journal.set_phase(Phase::Idle);
            thread::sleep(SHORT * 2);
        };
        assert_eq!(sandbox.spawn(false, work).unwrap().wait(SHORT).ending, Ending::Finished);
    });
}

#[test]
fn the_last_output_survives_a_crash() {
    with_sandbox(|sandbox| {
        let action = r#"for (int i = 0; i < 30000; i++) printf("%d ", i); fputs("bye", stderr); abort()"#;
        let output = misbehave(&sandbox, action, PATIENCE).output;
        assert!(output.ends_with("29998 29999 bye"));
        assert_eq!(output.len(), 16 << 10);

        let unheard = sandbox.spawn(false, |_| eprintln!("lost")).unwrap();
        assert_eq!(unheard.wait(PATIENCE).output, "");
    });
}

#[test]
fn a_caught_panic_is_silent_and_an_uncaught_one_is_an_exit() {
    with_sandbox(|sandbox| {
        let work = |_: &Journal| {
            _ = catch_panic(|| panic!("hushed"));
            panic!("escaped");
        };
        let ended = sandbox.spawn(true, work).unwrap().wait(PATIENCE);
        assert_eq!(ended.ending, Ending::Exited { code: 101 });
        assert!(ended.output.contains("escaped") && !ended.output.contains("hushed"));
    });
}

#[test]
fn workers_live_side_by_side_and_their_messages_outlast_them() {
    with_sandbox(|sandbox| {
        let spawn = |number: u8| {
            sandbox.spawn(false, |journal| {
                journal.post(&number);
                process::abort();
            })
        };
        let workers: Vec<_> = (0..8).map(|number| (number, spawn(number).unwrap())).collect();
        for (number, worker) in workers.into_iter().rev() {
            assert_eq!(worker.wait(PATIENCE).journal.messages::<u8>(), [number]);
        }
    });
}

#[test]
fn a_worker_dies_when_dropped_and_its_children_with_the_sandbox() {
    with_sandbox(|sandbox| {
        let (mut reader, writer) = io::pipe().unwrap();
        let work = |_: &Journal| {
            let mut child = Command::new("sleep").arg("60").spawn().unwrap();
            (&writer).write_all(&[process::id(), child.id()].map(u32::to_le_bytes).concat()).unwrap();
            child.wait().unwrap();
        };
        let worker = sandbox.spawn(false, work).unwrap();
        let [worker_pid, child_pid] = [(); 2].map(|()| {
            let mut pid = [0; 4];
            reader.read_exact(&mut pid).unwrap();
            u32::from_le_bytes(pid)
        });

        assert!(is_running(worker_pid));
        drop(worker);
        assert!(!is_running(worker_pid));
        drop(sandbox);
        eventually(|| !is_running(child_pid));
    });
}
