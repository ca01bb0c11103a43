//! The trait that makes a Rust type checkable.

use crate::{Id, ReplyBuffer};
use arbcheck_oracles::{Reply, ReplyKind, Status, Topology};
use std::marker::PhantomData;

/// A resource arbiter written in Rust.
///
/// Two methods are required. The optional operations are constants that hold a function, so
/// that arbcheck knows which ones exist without creating an arbiter.
///
/// ```
/// use arbcheck_adapters::{Arbiter, Replies};
/// use arbcheck_oracles::Status;
///
/// struct TryLock(Vec<Option<usize>>);
///
/// impl Arbiter for TryLock {
///     type Process = usize;
///     type Resource = usize;
///
///     fn request(&mut self, p: usize, r: usize, replies: &mut Replies<Self>) -> Status {
///         if *self.0[r].get_or_insert(p) == p { replies.grant(p, r) } else { replies.deny(p, r) }
///         Status::OK
///     }
///
///     fn free(&mut self, p: usize, r: usize, _: &mut Replies<Self>) -> Status {
///         self.0[r].take_if(|owner| *owner == p);
///         Status::OK
///     }
///
///     const OWNER: Option<fn(&Self, usize) -> Option<usize>> = Some(|lock, r| lock.0[r]);
/// }
/// ```
#[expect(clippy::type_complexity, reason = "implementors copy these signatures")]
pub trait Arbiter: Sized {
    /// What names a process.
    type Process: Id;
    /// What names a resource.
    type Resource: Id;

    /// The only number of processes that it supports, such as a const-generic size.
    const PROCESSES: Option<usize> = Self::Process::COUNT;
    /// The only number of resources that it supports.
    const RESOURCES: Option<usize> = Self::Resource::COUNT;
    /// The priority of each process, if they are built in. The larger outranks the smaller.
    const PRIORITIES: Option<&'static [u32]> = None;

    /// A probe: the holder of a resource. It is compared with the spec after each input.
    const OWNER: Option<fn(&Self, Self::Resource) -> Option<Self::Process>> = None;
    /// A probe: the waiting process that is next in line.
    const WAITING: Option<fn(&Self, Self::Resource) -> Option<Self::Process>> = None;
    /// One unit of time passes, for every resource.
    const TICK: Option<fn(&mut Self, &mut Replies<Self>) -> Status> = None;
    /// Marks a deferred arbiter. Does one piece of pending work, and says whether there was any.
    const POLL: Option<fn(&mut Self, &mut Replies<Self>) -> bool> = None;

    /// A process asks for a resource.
    fn request(
        &mut self,
        process: Self::Process,
        resource: Self::Resource,
        replies: &mut Replies<Self>,
    ) -> Status;

    /// A process gives a resource back, or withdraws its request.
    fn free(
        &mut self,
        process: Self::Process,
        resource: Self::Resource,
        replies: &mut Replies<Self>,
    ) -> Status;

    /// Whether it can be created for a topology. One that it declines is skipped.
    fn supports(_topology: &Topology) -> bool {
        true
    }
}

/// Takes an [`Arbiter`]'s replies to one call, in order.
pub struct Replies<'a, A> {
    buffer: &'a mut ReplyBuffer,
    arbiter: PhantomData<fn(A)>,
}

impl<'a, A: Arbiter> Replies<'a, A> {
    #[inline(always)]
    pub(crate) fn new(buffer: &'a mut ReplyBuffer) -> Self {
        Self { buffer, arbiter: PhantomData }
    }

    /// The process now holds the resource.
    #[inline(always)]
    pub fn grant(&mut self, process: A::Process, resource: A::Resource) {
        self.emit(ReplyKind::GRANT, process, resource);
    }

    /// The process's request has ended without a grant.
    #[inline(always)]
    pub fn deny(&mut self, process: A::Process, resource: A::Resource) {
        self.emit(ReplyKind::DENY, process, resource);
    }

    /// The process is asked to free the resource, and holds it until it does.
    #[inline(always)]
    pub fn rescind(&mut self, process: A::Process, resource: A::Resource) {
        self.emit(ReplyKind::RESCIND, process, resource);
    }

    /// The process's hold has ended, without a free.
    #[inline(always)]
    pub fn revoke(&mut self, process: A::Process, resource: A::Resource) {
        self.emit(ReplyKind::REVOKE, process, resource);
    }

    #[inline(always)]
    fn emit(&mut self, kind: ReplyKind, process: A::Process, resource: A::Resource) {
        self.buffer.push(Reply { kind, process: process.number(), resource: resource.number() });
    }
}
