//! The judge, step by step: a puppet gives scripted answers, and each test says what it must hear
//! and what must be found.

mod aftermath;
mod drain;
mod steering;
mod threads;
mod undecided;

use arbcheck::{Arbiter, Check, Replies, Report, Status, Verdict};
use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;
use std::sync::Mutex;
use std::time::Duration;

/// It has a probe and polls if it says so. Past its script it answers nothing.
struct Puppet<const PROBE: bool, const POLLS: bool> {
    answers: VecDeque<&'static str>,
    owner: Option<i32>,
    heard: Rc<RefCell<Vec<String>>>,
}

impl<const PROBE: bool, const POLLS: bool> Puppet<PROBE, POLLS> {
    /// An answer is a list of replies, `returns CODE` and `owner PROCESS`.
    fn answer(&mut self, input: String, replies: &mut Replies<Self>) -> Status {
        self.heard.borrow_mut().push(input);
        let mut status = Status::OK;
        for part in self.answers.pop_front().unwrap_or_default().split_terminator(", ") {
            let (word, numbers) = part.split_once(' ').unwrap();
            match (word, &Vec::from_iter(numbers.split(' ').map(|it| it.parse().unwrap()))[..]) {
                ("grant", &[process, resource]) => replies.grant(process, resource),
                ("deny", &[process, resource]) => replies.deny(process, resource),
                ("rescind", &[process, resource]) => replies.rescind(process, resource),
                ("revoke", &[process, resource]) => replies.revoke(process, resource),
                ("returns", &[code]) => status = Status(code),
                ("owner", &[process]) => self.owner = (process >= 0).then_some(process),
                _ => panic!("`{part}` is no answer"),
            }
        }
        status
    }
}

impl<const PROBE: bool, const POLLS: bool> Arbiter for Puppet<PROBE, POLLS> {
    type Process = i32;
    type Resource = i32;

    const OWNER: Option<fn(&Self, i32) -> Option<i32>> = if PROBE { Some(|it, _| it.owner) } else { None };
    const TICK: Option<fn(&mut Self, &mut Replies<Self>) -> Status> =
        Some(|it, replies| it.answer("tick".into(), replies));
    const POLL: Option<fn(&mut Self, &mut Replies<Self>) -> bool> =
        if POLLS { Some(|it, replies| it.answer("poll".into(), replies) != Status::OK) } else { None };

    fn request(&mut self, process: i32, resource: i32, replies: &mut Replies<Self>) -> Status {
        self.answer(format!("request {process} {resource}"), replies)
    }

    fn free(&mut self, process: i32, resource: i32, replies: &mut Replies<Self>) -> Status {
        self.answer(format!("free {process} {resource}"), replies)
    }
}

struct Played {
    report: Report,
    /// The inputs of the last run, and of each run before it.
    heard: String,
    earlier: Vec<String>,
}

impl Played {
    /// Each fault of the last step, as `name: detail`.
    fn faults(&self) -> Vec<String> {
        let last = self.report.findings.iter().flat_map(|finding| finding.trace.last());
        last.flat_map(|step| &step.faults).map(|it| format!("{}: {}", it.violates, it.detail)).collect()
    }

    #[track_caller]
    fn assert_passes_after(&self, heard: &str) {
        assert_eq!((self.report.verdict, &*self.heard), (Verdict::Pass, heard), "{}", self.report);
    }

    #[track_caller]
    fn assert_says(&self, words: &str) {
        assert!(self.report.to_string().contains(words), "{}", self.report);
    }
}

/// Replays the inputs on three processes, of which the last outranks the others, and two resources.
fn play_with<const PROBE: bool, const POLLS: bool>(
    configure: impl FnOnce(Check) -> Check,
    inputs: &str,
    answers: &[&'static str],
) -> Played {
    let (heard, answers) = (Rc::<RefCell<Vec<_>>>::default(), VecDeque::from(answers.to_vec()));
    let (ear, earlier) = (heard.clone(), Rc::<RefCell<Vec<_>>>::default());
    let memory = earlier.clone();
    let check = arbcheck::arbiter(move |_| {
        memory.borrow_mut().push(ear.take().join("; "));
        Puppet::<PROBE, POLLS> { answers: answers.clone(), owner: None, heard: ear.clone() }
    });
    let trace = format!("priorities 1,1,2; resources 2; {inputs}");
    let report = configure(check).in_process().replay(trace).run().unwrap();
    Played { report, heard: heard.take().join("; "), earlier: earlier.take() }
}

fn play(spec: &str, inputs: &str, answers: &[&'static str]) -> Played {
    play_with::<false, false>(|check| check.spec(spec), inputs, answers)
}

/// Calls `play` with the path of a file that has the spec.
fn with_spec<T>(text: &str, play: impl FnOnce(&str) -> T) -> T {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("test.spec");
    std::fs::write(&file, text).unwrap();
    play(file.to_str().unwrap())
}

fn play_deferred(inputs: &str, answers: &[&'static str]) -> Played {
    play_with::<false, true>(|check| check.spec("fifo"), inputs, answers)
}

#[test]
fn a_tick_is_judged_on_every_resource() {
    let inputs = "request 0 0; request 0 1; request 2 0; request 2 1; tick; tick; tick";
    let start = ["grant 0 0", "grant 0 1", "rescind 0 0", "rescind 0 1", "", ""];
    let ending = |last| play("lease", inputs, &[&start[..], &[last]].concat());
    ending("revoke 0 1, grant 2 1, revoke 0 0, grant 2 0")
        .assert_passes_after(&format!("{inputs}; free 2 0; free 2 1"));
    assert_eq!(ending("revoke 0 0, grant 2 0").report.verdict, Verdict::Fail);
    assert_eq!(
        ending("revoke 0 0, grant 2 0, revoke 0 1, grant 2 1, returns 1").report.verdict,
        Verdict::Fail
    );
}

#[test]
fn what_a_call_returns_is_judged_and_shown() {
    play("fifo", "request 0 0", &["grant 0 0, returns -22"]).assert_says("error -22");
    play("index", "request 0 0", &["returns 1"]).assert_says("refused");
    play("index", "request 3 0", &["returns 1"]).assert_passes_after("request 3 0");
    play("index", "request 0 2", &[""]).assert_passes_after("request 0 2");
}

#[test]
fn a_reply_outside_the_topology_is_malformed_unless_it_echoes_the_input() {
    let is_malformed = |input, answer| {
        let faults = play("index", input, &[answer]).faults();
        assert!(faults.iter().any(|fault| fault.starts_with("conformance")), "{faults:?}");
        faults.iter().any(|fault| fault.starts_with("malformed-event"))
    };
    assert!(is_malformed("request 0 0", "grant 3 0"));
    assert!(is_malformed("request 0 0", "grant 0 0, grant 0 2"));
    assert!(is_malformed("request 3 0", "grant 4 0"));
    assert!(!is_malformed("request 3 0", "grant 3 0"));
    assert!(!is_malformed("request 0 0", "grant 1 0"));
}

#[test]
fn a_reply_on_another_resource_is_judged_there() {
    let played = play("fifo", "request 0 1; request 1 0", &["grant 0 1", "grant 1 0, grant 1 1"]);
    assert!(
        played.faults().contains(&"mutual-exclusion: broken for process 1 on resource 1".into()),
        "{}",
        played.report
    );
}

#[test]
fn a_probe_must_agree_after_each_call() {
    let play = |answers| play_with::<true, false>(|check| check.spec("fifo"), "request 1 0", answers);
    play(&["grant 1 0, owner 1", "owner -1"]).assert_passes_after("request 1 0; free 1 0");
    assert_eq!(
        play(&["grant 1 0"]).faults(),
        ["conformance: the owner probe of resource 0 names nobody, not process 1"]
    );
    assert_eq!(
        play(&["grant 1 0, owner 1"]).faults(),
        ["conformance: the owner probe of resource 0 names process 1, not nobody"]
    );
}

#[test]
fn a_probe_is_not_asked_about_an_invalid_resource() {
    play_with::<true, false>(|check| check, "request 0 2", &[""]).assert_passes_after("request 0 2");
}

#[test]
fn a_deferred_probe_must_agree_at_quiescence_only() {
    let play = |answers| play_with::<true, true>(|check| check.spec("fifo"), "request 1 0; settle", answers);
    play(&["", "grant 1 0, returns 1", "owner 1", "", "owner -1"])
        .assert_passes_after("request 1 0; poll; poll; free 1 0; poll");
    play(&["", "grant 1 0, returns 1"]).assert_says("names nobody, not process 1");
}

#[test]
fn a_poll_is_one_poll_and_the_drain_settles() {
    play_deferred(
        "request 0 0; poll; request 1 0",
        &["", "returns 1", "", "grant 0 0, returns 1", "", "", "grant 1 0"],
    )
    .assert_passes_after("request 0 0; poll; request 1 0; poll; poll; free 0 0; poll; free 1 0; poll");
}

#[test]
fn many_polls_that_end_are_no_divergence() {
    let answers = [&[""][..], &["returns 1"; 1_100], &["grant 0 0"]].concat();
    let played = play_deferred("request 0 0", &answers);
    assert_eq!((played.report.verdict, played.heard.ends_with("free 0 0; poll")), (Verdict::Pass, true));
}

#[test]
fn a_deferred_arbiter_is_drained_on_each_resource() {
    play_deferred("request 0 1; request 1 0", &["", "", "grant 0 1, grant 1 0"])
        .assert_passes_after("request 0 1; request 1 0; poll; free 0 1; poll; free 1 0; poll");
}

#[test]
fn without_withdrawal_a_free_waits_for_its_grant() {
    let play = |withdrawal: &str, answers| {
        play_with::<false, true>(
            |check| check.spec("fifo").param("withdrawal", withdrawal),
            "request 1 1; free 1 1",
            answers,
        )
    };
    play("no", &["", "grant 1 1"]).assert_passes_after("request 1 1; poll; free 1 1; poll");
    play("yes", &["", "", "grant 1 1"]).assert_passes_after("request 1 1; free 1 1; poll");
}

#[test]
fn a_reply_is_owed_by_quiescence() {
    play_deferred("request 0 0", &[]).assert_says("where the spec has grant 0 0");
}

#[test]
fn a_refusal_is_a_fault_only_at_quiescence() {
    play_deferred("request 0 0; request 1 0", &["", "returns 1", "grant 0 0"])
        .assert_passes_after("request 0 0; request 1 0; poll; free 0 0; poll");
    assert_eq!(play_deferred("request 0 0", &["returns 1"]).report.verdict, Verdict::Fail);
}

#[test]
fn an_input_that_does_not_apply_is_not_sent() {
    for input in ["request 3 0", "free 0 0", "tick", "resume 0 0", "react", "fork"] {
        let make =
            |_: &_| Puppet::<false, true> { answers: VecDeque::new(), owner: None, heard: Rc::default() };
        let check = arbcheck::arbiter(make).spec("fifo").in_process();
        assert!(check.replay(format!("priorities 1; resources 1; {input}")).run().is_err(), "{input}");
    }
}

#[test]
fn a_refusal_and_another_error_are_told_apart() {
    play_deferred("request 0 0", &["returns 1"])
        .assert_says("refused a valid input while it had nothing to do");
    play_deferred("request 0 0", &["returns -11"]).assert_says("a full mailbox must return `refused`");
}

#[test]
fn coverage_counts_each_rule_and_each_pair_of_rules() {
    let inputs = "request 0 0; request 1 0; request 2 0; free 2 0";
    let coverage = play("fifo", inputs, &["grant 0 0", "", "", "", "grant 1 0"]).report.coverage;
    let cells: Vec<_> = coverage.cells.iter().map(|cell| format!("{} {}", cell.name, cell.hits)).collect();
    assert_eq!(cells, ["take 1", "wait 2", "hand-over 1", "release 1", "withdraw 1"]);
    let pairs =
        coverage.cell_pairs.iter().map(|pair| format!("{}, {} {}", pair.first, pair.second, pair.hits));
    assert_eq!(
        Vec::from_iter(pairs),
        ["take, wait 1", "wait, wait 1", "wait, withdraw 1", "hand-over, release 1", "withdraw, hand-over 1"]
    );
}

#[test]
fn a_known_reply_is_wrong_once_any_part_of_it_differs() {
    let (round, answers) =
        ("request 0 0; request 2 0; free 0 0; free 2 0", ["grant 0 0", "rescind 0 0", "grant 2 0", ""]);
    for wrong in ["grant 0 1", "grant 1 0", "deny 0 0", "", "grant 0 0, grant 0 0", "grant 0 0, returns 2"] {
        let played = play(
            "index",
            &format!("{round}; {round}; request 0 0"),
            &[&answers[..], &answers, &[wrong]].concat(),
        );
        assert_eq!(played.report.findings[0].trace.len(), 9, "{wrong}");
    }
}

#[test]
fn two_properties_that_break_at_once_are_both_named() {
    let played = play("fifo", "request 0 0; request 1 0; request 2 0", &["grant 0 0", "", "grant 2 0"]);
    assert_eq!(played.report.findings[0].violates, ["conformance", "mutual-exclusion", "no-overtaking"]);
}

#[test]
fn a_reply_lost_in_a_long_backlog_is_found() {
    let answers = [vec![""; 400], vec!["grant 0 0, returns 1"; 199]].concat();
    let played = play_deferred("repeat 200; request 0 0; free 0 0; end; settle", &answers);
    assert_eq!(played.report.findings[0].violates[0], "conformance");
}

#[test]
fn a_panic_outside_a_call_says_when_it_came() {
    struct Brittle;

    impl Arbiter for Brittle {
        type Process = usize;
        type Resource = usize;

        fn request(&mut self, process: usize, resource: usize, replies: &mut Replies<Self>) -> Status {
            replies.grant(process, resource);
            Status::OK
        }

        fn free(&mut self, _: usize, _: usize, _: &mut Replies<Self>) -> Status {
            Status::OK
        }
    }

    impl Drop for Brittle {
        fn drop(&mut self) {
            panic!("in pieces");
        }
    }

    let report = |make: fn() -> Brittle| {
        let check = arbcheck::arbiter(move |_| make()).in_process();
        check.replay("priorities 1; resources 1; request 0 0").run().unwrap().to_string()
    };
    let (early, late) = (report(|| panic!("no room")), report(|| Brittle));
    assert!(early.contains("hile the arbiter was being created, it panicked: no room"), "{early}");
    assert!(late.contains("hen the arbiter was then destroyed, it panicked: in pieces"), "{late}");
}

#[test]
fn a_client_hears_its_replies_and_acts_on_them() {
    let stubborn = "clients one
        resources r
        client stubborn
        state idle
          internal -> request r, goto asking
        state asking
          grant r -> free r, request r
        process p runs stubborn";
    let heard = Rc::<RefCell<Vec<_>>>::default();
    let make = |_: &_| {
        heard.borrow_mut().push("new".into());
        Puppet::<false, false> {
            answers: ["grant 0 0", ""].repeat(9).into(),
            owner: None,
            heard: heard.clone(),
        }
    };
    let check = arbcheck::arbiter(make).steps(4).seed(1).in_process();
    with_spec(stubborn, |clients| check.clients(clients).run().unwrap());
    let heard = heard.take().join("; ");
    assert!(heard.contains("new; request 0 0; free 0 0; request 0 0"), "{heard}");
}

/// A busy machine only lowers the count.
#[test]
fn time_runs_out_in_the_middle_of_a_batch() {
    let slowly = |lock: &'static Mutex<()>| {
        std::thread::sleep(Duration::from_millis(20));
        lock.try_lock().ok()
    };
    let check = arbcheck::try_lock(|| Mutex::new(()), slowly).in_process().time(Duration::from_millis(50));
    let report = check.run().unwrap();
    assert!(report.steps < 12 && report.left_out[0].starts_with("every sequence"), "{report}");
}
