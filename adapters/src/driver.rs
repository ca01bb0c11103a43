//! The one interface through which every implementation is driven.

use crate::{Error, ReplyBuffer, Shared};
use arbcheck_oracles::{Input, Probe, Status, Topology};
use serde::{Deserialize, Serialize};

/// What a probe answers when there is no such process.
pub const NOBODY: i32 = -1;

/// What is known of an implementation before any arbiter exists.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Traits {
    /// The priorities, if the implementation fixes them.
    pub priorities: Option<Vec<u32>>,
    /// The number of processes, if the implementation fixes it.
    pub processes: Option<usize>,
    /// The number of resources, if the implementation fixes it.
    pub resources: Option<usize>,
    /// Whether replies may come from later polls.
    pub deferred: bool,
    /// Whether its polls are those of tasks that take their inputs at once.
    pub tasks: bool,
    /// Whether it has [`Driver::share`].
    pub shareable: bool,
    /// Whether it has [`Driver::send_reacting`].
    pub reentrant: bool,
    /// Whether it takes ticks.
    pub ticks: bool,
    /// Whether it answers each [`Probe`], by discriminant.
    pub probes: [bool; 2],
    /// Whether [`Driver::can_send`] is ever false.
    pub restricted: bool,
    /// The name of each process; empty if they are plain numbers.
    pub process_names: Vec<String>,
    /// The name of each resource; empty if they are plain numbers.
    pub resource_names: Vec<String>,
}

/// An open implementation, with at most one live arbiter.
pub trait Driver {
    /// What the implementation fixes and offers. Creates no arbiter.
    fn traits(&self) -> Traits;

    /// Replaces the live arbiter with a new one. False if the topology is declined.
    fn create(&mut self, topology: &Topology) -> bool;

    /// Ends the live arbiter, if there is one.
    fn destroy(&mut self);

    /// Whether the implementation's number types can express the input.
    fn can_send(&self, input: Input) -> bool;

    /// Sends a request, a free, a tick or a poll, and appends its replies.
    ///
    /// A poll returns `Status(1)` if it did work and `Status(0)` when quiescent. Where the
    /// implementation has no tick or no poll, that input does nothing and returns `Status(0)`.
    ///
    /// # Panics
    /// If no arbiter is live, or the input is not a call, as a settle is not.
    fn send(&mut self, input: Input, replies: &mut ReplyBuffer) -> Status;

    /// As `send`, but the first process to get a grant or a rescind frees from inside that reply.
    /// Also returns that free, if there was one, with what it returned.
    fn send_reacting(
        &mut self,
        input: Input,
        replies: &mut ReplyBuffer,
    ) -> (Status, Option<(Input, Status)>) {
        (self.send(input, replies), None)
    }

    /// A way for other threads to reach the live arbiter, until it is destroyed.
    fn share(&self) -> Option<Shared> {
        None
    }

    /// The process that the probe names, or [`NOBODY`].
    fn probe(&mut self, probe: Probe, resource: i32) -> i32;
}

/// An implementation to check.
pub trait Subject {
    /// What reports call it.
    fn name(&self) -> String;

    /// Loads it. This may run the implementation's code, so it belongs in a worker.
    fn open(&self) -> Result<Box<dyn Driver + '_>, Error>;

    /// Whether it holds a closure with data, which another run of the test may not reproduce.
    fn captures(&self) -> bool;
}

#[cold]
pub(crate) fn no_arbiter() -> ! {
    panic!("no arbiter is live: call `create` first")
}

#[cold]
pub(crate) fn not_a_call(input: Input) -> ! {
    panic!("this driver has no call for `{input}`")
}
