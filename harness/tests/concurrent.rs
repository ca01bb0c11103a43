//! Arbiters that are shared by threads, that answer later, and that are called from their replies.

use arbcheck::{Arbiter, Check, Finding, Replies, Status, Topology};
use arbcheck_oracles::InputKind;
use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::time::Duration;

const STEPS: u64 = 3_000;

/// The finding that violates this property.
#[track_caller]
fn finding(check: Check, property: &str) -> Finding {
    let report = check.seed(1).run().unwrap();
    let found = report.findings.iter().find(|finding| finding.violates.iter().any(|name| name == property));
    found.unwrap_or_else(|| panic!("no finding violates {property}:\n{report}")).clone()
}

#[track_caller]
fn assert_passes(check: Check) {
    check.seed(1).steps(STEPS).assert_conforms();
}

/// The requests and frees of the trace.
fn calls(finding: &Finding) -> usize {
    finding.trace.iter().filter(|step| step.input.is_call()).count()
}

fn has_step(finding: &Finding, kind: InputKind) -> bool {
    finding.trace.iter().any(|step| step.input == kind)
}

mod threads {
    use super::*;

    /// One flag for each resource. Unless it is `ATOMIC`, a request tests it and then sets it.
    struct Flags<const ATOMIC: bool>(Vec<AtomicBool>);

    impl<const ATOMIC: bool> Arbiter for &Flags<ATOMIC> {
        type Process = usize;
        type Resource = usize;

        fn request(&mut self, process: usize, resource: usize, replies: &mut Replies<Self>) -> Status {
            let flag = &self.0[resource];
            let held = if ATOMIC { flag.swap(true, SeqCst) } else { flag.load(SeqCst) };
            if held {
                replies.deny(process, resource);
            } else {
                // Opens the window on a single core too.
                std::thread::yield_now();
                flag.store(true, SeqCst);
                replies.grant(process, resource);
            }
            Status::OK
        }

        fn free(&mut self, _: usize, resource: usize, _: &mut Replies<Self>) -> Status {
            self.0[resource].store(false, SeqCst);
            Status::OK
        }
    }

    fn flags<const ATOMIC: bool>() -> Check<'static> {
        let make =
            |topology: &Topology| Flags::<ATOMIC>((0..topology.resources()).map(|_| false.into()).collect());
        arbcheck::shared(make).spec("try-lock")
    }

    #[test]
    fn an_atomic_swap_is_linearizable() {
        for threads in [2, 4, 8] {
            flags::<true>().threads(threads).seed(1).steps(STEPS).assert_conforms();
        }
    }

    #[test]
    fn test_then_set_grants_two_overlapping_requests() {
        let finding = finding(flags::<false>().threads(4).steps(STEPS), "mutual-exclusion");
        let overlaps: Vec<_> = finding.trace.iter().filter_map(|step| step.overlap).collect();
        assert_eq!((calls(&finding), overlaps.len()), (2, 2));
        assert_ne!(overlaps[0].thread, overlaps[1].thread);
    }

    #[test]
    fn test_then_set_is_sound_on_one_thread() {
        flags::<false>().threads(1).seed(1).steps(STEPS).assert_conforms();
    }
}

mod deferred {
    use super::*;

    const SLOTS: usize = 2;

    #[derive(Clone, Copy, PartialEq)]
    enum Flaw {
        None,
        DropsWhenFull,
        NewestFirst,
        NeverIdle,
    }

    /// First come, first served, behind a bounded mailbox. The head of a line holds its resource.
    struct Server {
        flaw: Flaw,
        mailbox: VecDeque<(InputKind, usize, usize)>,
        lines: Vec<VecDeque<usize>>,
    }

    impl Server {
        fn post(&mut self, letter: (InputKind, usize, usize)) -> Status {
            match self.flaw {
                Flaw::DropsWhenFull if self.mailbox.len() == SLOTS => {}
                _ if self.mailbox.len() == SLOTS => return Status::REFUSED,
                Flaw::NewestFirst => self.mailbox.push_front(letter),
                _ => self.mailbox.push_back(letter),
            }
            Status::OK
        }

        fn serve(&mut self, replies: &mut Replies<Self>) -> bool {
            let Some((kind, process, resource)) = self.mailbox.pop_front() else {
                return self.flaw == Flaw::NeverIdle && self.lines.iter().any(|line| line.len() > 1);
            };
            let line = &mut self.lines[resource];
            let holder = line.front().copied();
            match kind {
                InputKind::Request => line.push_back(process),
                _ => line.retain(|&other| other != process),
            }
            if let Some(&head) = line.front().filter(|&&head| Some(head) != holder) {
                replies.grant(head, resource);
            }
            true
        }
    }

    impl Arbiter for Server {
        type Process = usize;
        type Resource = usize;

        const POLL: Option<fn(&mut Self, &mut Replies<Self>) -> bool> = Some(Self::serve);

        fn request(&mut self, process: usize, resource: usize, _: &mut Replies<Self>) -> Status {
            self.post((InputKind::Request, process, resource))
        }

        fn free(&mut self, process: usize, resource: usize, _: &mut Replies<Self>) -> Status {
            self.post((InputKind::Free, process, resource))
        }
    }

    fn server(flaw: Flaw) -> Check<'static> {
        let make = move |topology: &Topology| Server {
            flaw,
            mailbox: VecDeque::new(),
            lines: vec![VecDeque::new(); topology.resources()],
        };
        arbcheck::arbiter(make).spec("fifo").steps(STEPS)
    }

    #[test]
    fn a_mailbox_that_refuses_when_full_passes() {
        assert_passes(server(Flaw::None));
    }

    #[test]
    fn a_dropped_input_is_found_with_one_more_than_fits() {
        let finding = finding(server(Flaw::DropsWhenFull), "conformance");
        assert_eq!(calls(&finding), SLOTS + 1);
        assert_eq!(finding.cause, "It needs 3 inputs before the arbiter has caught up.");
    }

    #[test]
    fn inputs_served_out_of_order_are_found() {
        assert_eq!(calls(&finding(server(Flaw::NewestFirst), "conformance")), 2);
    }

    #[test]
    fn busy_waiting_is_divergence() {
        let check = server(Flaw::NeverIdle).timeout(Duration::from_millis(200));
        assert_eq!(calls(&finding(check, "divergence")), 2);
    }
}

mod tasks {
    use arbcheck::{Report, Verdict};
    use futures_util::lock::Mutex;
    use std::task::Poll;

    /// Replays the inputs on a lock whose tasks wake themselves so often before they ask for it.
    fn replay(yields: usize, inputs: &str) -> Report {
        let acquire = move |lock: &'static Mutex<()>| async move {
            let mut left = 0..yields;
            let pause = |context: &mut std::task::Context| {
                left.next().map_or(Poll::Ready(()), |_| {
                    context.waker().wake_by_ref();
                    Poll::Pending
                })
            };
            std::future::poll_fn(pause).await;
            lock.lock().await
        };
        let check = arbcheck::async_lock(|| Mutex::new(()), acquire).in_process();
        check.replay(format!("priorities 1,1; resources 1; {inputs}")).run().unwrap()
    }

    #[test]
    fn a_waiting_task_can_be_polled_by_itself() {
        let report = replay(0, "request 0 0; request 1 0; repoll 1 0; free 0 0; resume 1 0");
        assert_eq!((report.verdict, report.steps), (Verdict::Pass, 4), "{report}");
    }

    #[test]
    fn a_task_may_yield_often_but_not_for_ever() {
        assert_eq!(replay(2_000, "request 0 0").verdict, Verdict::Pass);
        assert_eq!(replay(usize::MAX, "request 0 0").findings[0].violates, ["divergence"]);
    }
}

mod callbacks {
    use super::*;

    fn build(name: &str) -> Check<'static> {
        let source = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/arbiters/index_callbacks.c");
        arbcheck::sources([source], [format!("-D{name}"), "-pthread".into()]).steps(STEPS)
    }

    #[test]
    fn a_reentrant_arbiter_passes() {
        assert_passes(build("REENTRANT").callbacks());
    }

    #[test]
    fn a_reaction_is_announced_once_and_there_is_nothing_to_poll() {
        for (inputs, refused) in [("react; react", "input 2, `react`"), ("poll", "input 1, `poll`")] {
            let check = build("REENTRANT").callbacks().replay(format!("priorities 1; resources 1; {inputs}"));
            assert!(check.in_process().run().unwrap_err().to_string().contains(refused), "{inputs}");
        }
    }

    #[test]
    fn a_reply_under_a_lock_deadlocks() {
        let finding =
            finding(build("REPLIES_UNDER_LOCK").callbacks().timeout(Duration::from_millis(200)), "hang");
        assert!(has_step(&finding, InputKind::React));
        assert_eq!(calls(&finding), 1);
    }

    #[test]
    fn a_store_after_the_reply_loses_the_free() {
        let finding = finding(build("STORES_AFTER_REPLY").callbacks(), "conformance");
        assert!(has_step(&finding, InputKind::React));
        assert_eq!(calls(&finding), 2);
    }

    #[test]
    fn a_free_from_inside_a_reply_may_not_be_refused() {
        let finding = finding(build("REFUSES_NESTED_CALLS").callbacks(), "conformance");
        assert!(has_step(&finding, InputKind::React));
        assert_eq!(calls(&finding), 1);
    }

    #[test]
    fn neither_is_a_fault_unless_callbacks_are_asked_for() {
        assert_passes(build("REPLIES_UNDER_LOCK"));
        assert_passes(build("STORES_AFTER_REPLY"));
    }
}
