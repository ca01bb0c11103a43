//! Which thread makes which call, and which inputs may overlap.

use crate::steering::accepting;
use arbcheck::{Arbiter, Check, Error, Replies, Report, Status, Verdict};
use std::sync::{Arc, Mutex};
use std::thread::{self, ThreadId};

/// The sender of each call, with the thread that made it.
type Calls = Arc<Mutex<Vec<(i32, ThreadId)>>>;

/// A try-lock for one resource. If it has a `home`, a request from another thread is an error.
struct Lock {
    holder: Mutex<Option<i32>>,
    calls: Calls,
    home: Option<ThreadId>,
}

impl Arbiter for &Lock {
    type Process = i32;
    type Resource = i32;

    fn request(&mut self, process: i32, resource: i32, replies: &mut Replies<Self>) -> Status {
        self.calls.lock().unwrap().push((process, thread::current().id()));
        if self.home.is_some_and(|home| home != thread::current().id()) {
            return Status(9);
        }
        match *self.holder.lock().unwrap().get_or_insert(process) == process {
            true => replies.grant(process, resource),
            false => replies.deny(process, resource),
        }
        Status::OK
    }

    fn free(&mut self, process: i32, _: i32, _: &mut Replies<Self>) -> Status {
        self.calls.lock().unwrap().push((process, thread::current().id()));
        self.holder.lock().unwrap().take_if(|holder| *holder == process);
        Status::OK
    }
}

fn replay(calls: &Calls, is_homebound: bool, inputs: &str) -> Check<'static> {
    let calls = calls.clone();
    let make = move |_: &_| Lock {
        holder: None.into(),
        calls: calls.clone(),
        home: is_homebound.then(|| thread::current().id()),
    };
    arbcheck::shared(make)
        .spec("try-lock")
        .in_process()
        .replay(format!("priorities 1,1,1,1; resources 1; {inputs}"))
}

fn play(inputs: &str) -> Result<Report, Error> {
    replay(&Calls::default(), false, inputs).run()
}

#[test]
fn processes_take_the_threads_in_turn_and_stay_on_them() {
    let calls = Calls::default();
    let inputs = "request 0 0; fork; request 3 0; request 1 0; request 3 0; request 2 0; request 1 0";
    let report = replay(&calls, false, inputs).run().unwrap();
    assert_eq!((report.verdict, report.steps), (Verdict::Pass, 7), "{report}");
    let mut calls = calls.lock().unwrap().clone();
    calls.sort_by_key(|&(process, _)| process);
    let here =
        Vec::from_iter(calls.iter().map(|&(process, thread)| (process, thread == thread::current().id())));
    assert_eq!(here, [(0, true), (0, true), (1, false), (1, false), (2, true), (3, true), (3, true)]);
}

#[test]
fn an_input_that_cannot_overlap_the_others_is_not_sent() {
    let full = format!("request 0 0; fork{}", "; request 1 0".repeat(16));
    for (inputs, last) in [
        ("request 0 0", "join"),
        ("fork; request 0 0; join", "join"),
        ("fork; request 0 0", "request 4 0"),
        ("fork; request 0 0; request 1 0", "free 0 0"),
        (&full, "request 1 0"),
    ] {
        assert_eq!(play(inputs).unwrap().verdict, Verdict::Pass, "{inputs}");
        let Error(message) = play(&format!("{inputs}; {last}")).unwrap_err();
        assert!(message.contains(&format!("input {}, `{last}`", inputs.split(';').count() + 1)), "{message}");
    }
}

#[test]
fn a_finding_shows_each_overlapping_call_with_its_thread_and_answer() {
    let report = replay(&Calls::default(), true, "fork; request 2 0; request 1 0; join").run().unwrap();
    let steps = report.findings[0].trace.iter().map(|step| {
        let returns = step.observed.as_ref().and_then(|answer| answer.returns.as_deref());
        (step.input.word(), step.overlap.map(|overlap| overlap.thread), returns)
    });
    assert_eq!(
        Vec::from_iter(steps),
        [
            ("fork", None, None),
            ("request", Some(0), None),
            ("request", Some(1), Some("error 9")),
            ("join", None, None)
        ]
    );
}

#[test]
fn calls_come_one_at_a_time_once_a_race_is_accepted() {
    let calls = Calls::default();
    let list = accepting(replay(&calls, true, "fork; request 0 0; request 1 0; join").run().unwrap());
    let later = replay(&calls, true, "fork; request 2 0; request 3 0; join");
    let report = later.accepted(list.path()).minimise().run().unwrap();
    assert_ne!(report.verdict, Verdict::Fail, "{report}");
    let calls = calls.lock().unwrap();
    let threads = Vec::from_iter(calls.iter().filter(|call| call.0 == 3).map(|call| call.1));
    assert!(!threads.is_empty() && threads.iter().all(|&thread| thread == thread::current().id()));
}
