//! Drives a Rust [`Arbiter`].

use crate::driver::{no_arbiter, not_a_call};
use crate::{Arbiter, Driver, Error, Id, NOBODY, Replies, ReplyBuffer, Shared, Subject, Traits};
use arbcheck_oracles::{Input, InputKind, Probe, Status, Topology};
use std::any::type_name;
use std::sync::Arc;

/// A Rust [`Arbiter`] to check, given by the function that makes one for a topology.
pub struct Native<F, A> {
    make: F,
    share: Option<fn(&A) -> Shared>,
}

impl<F: Fn(&Topology) -> A, A: Arbiter> Native<F, A> {
    /// `make` returns an arbiter with every resource free. The one before it is dropped first.
    pub fn new(make: F) -> Self {
        Self { make, share: None }
    }

    /// As `new`, for a handle whose copies reach one arbiter from any thread.
    pub fn shareable(make: F) -> Self
    where
        A: Copy + Send + Sync + 'static,
    {
        Self {
            make,
            share: Some(|&handle| Arc::new(move |input, replies| send(&mut { handle }, input, replies))),
        }
    }
}

impl<F: Fn(&Topology) -> A, A: Arbiter + 'static> Subject for Native<F, A> {
    fn name(&self) -> String {
        without_modules(type_name::<A>())
    }

    fn open(&self) -> Result<Box<dyn Driver + '_>, Error> {
        check_constants::<A>().map_err(|cause| Error(format!("`{}`: {cause}", self.name())))?;
        Ok(Box::new(NativeDriver { share: self.share, ..NativeDriver::new(&self.make) }))
    }

    fn captures(&self) -> bool {
        size_of::<F>() != 0
    }
}

/// `rover::Table<rover::Task, 4>` becomes `Table<Task, 4>`.
pub(crate) fn without_modules(type_name: &str) -> String {
    type_name
        .split_inclusive(|c: char| !c.is_alphanumeric() && !"_:{}".contains(c))
        .filter_map(|path| path.rsplit("::").next())
        .collect()
}

fn fixed_processes<A: Arbiter>() -> Option<usize> {
    A::PROCESSES.or(A::PRIORITIES.map(<[u32]>::len))
}

fn check_constants<A: Arbiter>() -> Result<(), String> {
    if let (Some(processes), Some(priorities)) = (A::PROCESSES, A::PRIORITIES)
        && priorities.len() != processes
    {
        let given = priorities.len();
        return Err(format!(
            "PRIORITIES has {given} entries for {processes} processes: give one for each process"
        ));
    }
    Topology::check_size(fixed_processes::<A>().unwrap_or(1), A::RESOURCES.unwrap_or(1))
        .map_err(|error| error.to_string())
}

/// Whether `I` can name each of `count` things, and no other count is fixed.
fn fits<I: Id>(count: usize, fixed: Option<usize>) -> bool {
    fixed.is_none_or(|fixed| fixed == count) && I::from_number(count as i32 - 1).is_some()
}

pub(crate) struct NativeDriver<F, A> {
    make: F,
    arbiter: Option<A>,
    share: Option<fn(&A) -> Shared>,
}

impl<F, A> NativeDriver<F, A> {
    pub(crate) fn new(make: F) -> Self {
        Self { make, arbiter: None, share: None }
    }
}

impl<F: Fn(&Topology) -> A, A: Arbiter> Driver for NativeDriver<F, A> {
    fn traits(&self) -> Traits {
        Traits {
            priorities: A::PRIORITIES.map(<[u32]>::to_vec),
            processes: fixed_processes::<A>(),
            resources: A::RESOURCES,
            deferred: A::POLL.is_some(),
            tasks: false,
            shareable: self.share.is_some(),
            reentrant: false,
            ticks: A::TICK.is_some(),
            probes: [A::OWNER.is_some(), A::WAITING.is_some()],
            restricted: A::Process::RESTRICTED || A::Resource::RESTRICTED,
            process_names: A::Process::names(),
            resource_names: A::Resource::names(),
        }
    }

    fn create(&mut self, topology: &Topology) -> bool {
        self.destroy();
        let supported = fits::<A::Process>(topology.processes(), A::PROCESSES)
            && fits::<A::Resource>(topology.resources(), A::RESOURCES)
            && A::PRIORITIES.is_none_or(|fixed| fixed == topology.priorities())
            && A::supports(topology);
        self.arbiter = supported.then(|| (self.make)(topology));
        supported
    }

    fn destroy(&mut self) {
        drop(self.arbiter.take());
    }

    fn can_send(&self, input: Input) -> bool {
        A::Process::from_number(input.process).is_some() && A::Resource::from_number(input.resource).is_some()
    }

    fn send(&mut self, input: Input, replies: &mut ReplyBuffer) -> Status {
        let Some(arbiter) = &mut self.arbiter else { no_arbiter() };
        send(arbiter, input, replies)
    }

    fn share(&self) -> Option<Shared> {
        Some(self.share?(self.arbiter.as_ref()?))
    }

    fn probe(&mut self, probe: Probe, resource: i32) -> i32 {
        let Some(arbiter) = &self.arbiter else { no_arbiter() };
        let ask = match probe {
            Probe::Owner => A::OWNER,
            Probe::Waiting => A::WAITING,
        };
        let (Some(ask), Some(resource)) = (ask, Id::from_number(resource)) else { return NOBODY };
        match ask(arbiter, resource) {
            Some(process) => process.number(),
            None => NOBODY,
        }
    }
}

#[inline(always)]
fn send<A: Arbiter>(arbiter: &mut A, input: Input, replies: &mut ReplyBuffer) -> Status {
    let Some(process) = Id::from_number(input.process) else { return Status::REFUSED };
    let Some(resource) = Id::from_number(input.resource) else { return Status::REFUSED };
    let replies = &mut Replies::new(replies);
    match input.kind {
        InputKind::Request => arbiter.request(process, resource, replies),
        InputKind::Free => arbiter.free(process, resource, replies),
        InputKind::Tick => A::TICK.map_or(Status::OK, |tick| tick(arbiter, replies)),
        InputKind::Poll => Status(A::POLL.is_some_and(|poll| poll(arbiter, replies)) as i32),
        _ => not_a_call(input),
    }
}
