//! What becomes of a run that has gone wrong.

use arbcheck::{Arbiter, Replies, Status};
use std::cell::Cell;

/// A lock that lets others wait, and never hands over to them.
struct Forgetful(Option<usize>);

impl Arbiter for Forgetful {
    type Process = usize;
    type Resource = usize;

    fn request(&mut self, process: usize, resource: usize, replies: &mut Replies<Self>) -> Status {
        if *self.0.get_or_insert(process) == process {
            replies.grant(process, resource);
        }
        Status::OK
    }

    fn free(&mut self, process: usize, _: usize, _: &mut Replies<Self>) -> Status {
        self.0.take_if(|holder| *holder == process);
        Status::OK
    }
}

#[test]
fn each_guarantee_that_the_fault_goes_on_to_break_is_found() {
    let check = arbcheck::arbiter(|_| Forgetful(None)).spec("fifo").resources(1).in_process();
    let trace = "priorities 1,1; resources 1; request 0 0; request 1 0; free 0 0";
    // The first needs a withdrawal next, and the second is broken before that.
    let more = "property patient for p: G(free(p) & was pending(p) -> holds(anyone))\n\
                property prompt for p: G(free(p) & was holds(p) & pending(anyone) -> grant(anyone))";
    let report = check.property(more).replay(trace).minimise().run().unwrap();
    let violates = &report.findings[0].violates;
    assert_eq!(*violates, ["conformance", "prompt", "response", "no-overtaking", "patient"], "{report}");
}

#[test]
fn a_wrong_answer_that_does_not_come_again_is_still_a_finding() {
    let stale = Cell::new(Some(1));
    let check = arbcheck::arbiter(|_| Forgetful(stale.take())).spec("fifo").in_process();
    let report = check.replay("priorities 1,1; resources 1; request 0 0").run().unwrap();
    assert!(report.to_string().contains("it went wrong here once"), "{report}");
}
