//! Checks from inside `cargo test`: Rust types that misbehave, own properties, corpus and replay.

mod common;

use arbcheck::{Arbiter, Check, Replies, Report, Status, Verdict};
use std::cell::Cell;
use std::sync::Mutex;
use std::time::Duration;

/// A try-lock for each resource, which does `mishap` on the second denial of one hold.
struct Locks {
    denials: Vec<Option<u32>>,
    mishap: fn(),
}

impl Arbiter for Locks {
    type Process = usize;
    type Resource = usize;

    fn request(&mut self, process: usize, resource: usize, replies: &mut Replies<Self>) -> Status {
        let Some(denials) = &mut self.denials[resource] else {
            self.denials[resource] = Some(0);
            replies.grant(process, resource);
            return Status::OK;
        };
        *denials += 1;
        if *denials == 2 {
            (self.mishap)();
        }
        replies.deny(process, resource);
        Status::OK
    }

    fn free(&mut self, _: usize, resource: usize, _: &mut Replies<Self>) -> Status {
        self.denials[resource] = None;
        Status::OK
    }
}

fn locks(mishap: fn()) -> Check<'static> {
    arbcheck::arbiter(move |topology| Locks { denials: vec![None; topology.resources()], mishap })
        .spec("try-lock")
        .steps(30_000)
}

#[track_caller]
fn assert_one_finding(report: &Report, violates: &str, length: usize) {
    let findings: Vec<_> =
        report.findings.iter().map(|finding| (finding.violates.join(" "), finding.trace.len())).collect();
    assert_eq!(findings, [(violates.into(), length)], "{report}");
}

#[test]
fn a_sound_type_passes_in_isolation_and_is_told_what_that_proves() {
    let report = locks(|| ()).assert_conforms();
    assert!(report.notes.is_empty() && !report.guarantees.is_empty(), "{report}");
    assert!((29_000..=30_000).contains(&report.steps));
}

#[test]
fn a_panic_is_a_finding() {
    let report = locks(|| panic!("no room")).run().unwrap();
    assert_one_finding(&report, "panic", 3);
    assert!(report.to_string().contains("no room"));
}

#[test]
fn a_panic_is_a_finding_in_process_too() {
    assert_one_finding(&locks(|| panic!("no room")).in_process().run().unwrap(), "panic", 3);
}

#[test]
fn an_abort_is_a_finding() {
    assert_one_finding(&locks(|| std::process::abort()).run().unwrap(), "crash", 3);
}

#[test]
fn an_exit_is_a_finding() {
    assert_one_finding(&locks(|| std::process::exit(0)).run().unwrap(), "exit", 3);
}

#[test]
fn a_hang_is_a_finding() {
    let hang = || loop {
        std::thread::park();
    };
    assert_one_finding(&locks(hang).timeout(Duration::from_millis(300)).run().unwrap(), "hang", 3);
}

#[test]
fn a_slow_call_is_no_hang() {
    let report = locks(|| std::thread::sleep(Duration::from_millis(150)))
        .time(Duration::from_secs(1))
        .assert_conforms();
    assert!(!report.left_out.is_empty(), "{report}");
}

#[test]
fn a_property_of_the_user_is_violated_held_or_not_exercised() {
    let properties = "property patient for p: G(deny(p) -> X !deny(another))\n\
                      property answered for p: G(request(p) -> grant(p) | deny(p))\n\
                      property obedient for p: G(rescind(p) -> F free(p))";
    let report = locks(|| ()).property(properties).run().unwrap();
    assert_one_finding(&report, "patient", 3);
    let outcomes: Vec<_> =
        report.properties.iter().rev().take(3).map(|property| format!("{:?}", property.outcome)).collect();
    assert_eq!(outcomes, ["NotExercised", "Held", "Violated"]);
}

#[test]
fn the_drain_decides_eventually() {
    let report = locks(|| ()).property("property served for p: G(request(p) -> F grant(p))").run().unwrap();
    assert_one_finding(&report, "served", 3);
}

#[test]
fn a_finding_replays_from_its_text() {
    let found = locks(|| panic!("no room")).run().unwrap();
    let trace = found.findings[0].scenario().to_line();
    assert_one_finding(&locks(|| panic!("no room")).replay(&trace).run().unwrap(), "panic", 3);
    assert_eq!(locks(|| ()).replay(&trace).run().unwrap().verdict, Verdict::Pass);
}

#[test]
fn a_replay_with_a_forbidden_input_is_refused() {
    let error = locks(|| ()).replay("priorities 1; resources 1; free 0 0").run().unwrap_err();
    assert!(error.to_string().contains("input 1, `free 0 0`"), "{error}");
}

#[test]
fn a_check_that_judges_nothing_is_inconclusive() {
    assert_eq!(locks(|| ()).steps(0).run().unwrap().verdict, Verdict::Inconclusive);
}

#[test]
fn a_proof_that_does_not_finish_is_inconclusive() {
    assert_eq!(locks(|| ()).extra_states(60).run().unwrap().verdict, Verdict::Inconclusive);
}

#[test]
fn c_sources_are_checked_from_a_test() {
    let example =
        |name| arbcheck::sources([common::root().join("../examples/c").join(name)], [""; 0]).steps(30_000);
    example("sound.c").assert_conforms();
    let report = example("faulty.c").run().unwrap();
    assert!(report.findings[0].violates.contains(&"progress".into()), "{report}");
}

#[test]
fn a_short_check_still_depends_on_its_seed() {
    let hits = |seed| locks(|| ()).seed(seed).in_process().assert_conforms().properties[0].premises;
    assert_eq!(hits(1), hits(1));
    assert_ne!(hits(1), hits(2));
}

#[test]
fn an_arbiter_that_cannot_be_drained_need_not_survive_its_end() {
    struct Stuck(bool);

    impl Arbiter for Stuck {
        type Process = usize;
        type Resource = usize;

        fn request(&mut self, process: usize, resource: usize, replies: &mut Replies<Self>) -> Status {
            match std::mem::replace(&mut self.0, true) {
                true => replies.deny(process, resource),
                false => replies.grant(process, resource),
            }
            Status::OK
        }

        fn free(&mut self, _: usize, _: usize, _: &mut Replies<Self>) -> Status {
            Status(7)
        }
    }

    impl Drop for Stuck {
        fn drop(&mut self) {
            assert!(!self.0, "dropped while held");
        }
    }

    let check = arbcheck::arbiter(|_| Stuck(false)).spec("try-lock").resources(1).steps(300);
    let report = check.run().unwrap();
    assert_eq!(report.findings.len(), 1, "{report}");
    assert!(!report.findings[0].violates.contains(&"panic".into()), "{report}");
}

#[test]
fn an_arbiter_that_takes_no_two_processes_has_not_passed() {
    struct Hermit;

    impl Arbiter for Hermit {
        type Process = usize;
        type Resource = usize;

        fn request(&mut self, process: usize, resource: usize, replies: &mut Replies<Self>) -> Status {
            replies.grant(process, resource);
            Status::OK
        }

        fn free(&mut self, _: usize, _: usize, _: &mut Replies<Self>) -> Status {
            Status::OK
        }

        fn supports(topology: &arbcheck::Topology) -> bool {
            topology.processes() == 1
        }
    }

    let check = || arbcheck::arbiter(|_| Hermit).spec("fifo").steps(1000).in_process();
    assert_eq!(check().run().unwrap().verdict, Verdict::Inconclusive);
    assert_eq!(check().processes(1).run().unwrap().verdict, Verdict::Pass);
    assert!(check().timeout(Duration::ZERO).run().unwrap_err().to_string().contains("at least 10ms"));
}

#[test]
fn a_held_lock_is_tried_until_a_16_bit_count_would_wrap() {
    let (streak, longest) = (Cell::new(0), Cell::new(0));
    let attempt = |lock: &'static Mutex<()>| {
        let guard = lock.try_lock().ok();
        streak.set(if guard.is_some() { 0 } else { streak.get() + 1 });
        longest.set(longest.get().max(streak.get()));
        guard
    };
    arbcheck::try_lock(|| Mutex::new(()), attempt).in_process().steps(1_500_000).assert_conforms();
    assert!(longest.get() > 1 << 16, "{longest:?}");
}

#[test]
fn nothing_is_proved_of_misuse_that_a_lock_cannot_be_given() {
    let check = || arbcheck::try_lock(|| Mutex::new(()), |lock| lock.try_lock().ok()).steps(20_000);
    assert!(!check().assert_conforms().guarantees.is_empty());
    let report = check().param("stray-free", "error:1").assert_conforms();
    assert!(report.guarantees.is_empty(), "{report}");
    assert_eq!(
        check().param("stray-free", "error:1").extra_states(0).run().unwrap().verdict,
        Verdict::Inconclusive
    );
}
