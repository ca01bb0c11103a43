//! An input of a log with its replies.

use crate::log::entries::Event;
use crate::log::mark::{Mark, Marks};
use arbcheck_oracles::{Input, Process, Reply};
use smallvec::SmallVec;

#[derive(Clone)]
pub(super) struct Exchange {
    /// [`Input::POLL`] for replies that no logged input accounts for.
    pub input: Input,
    pub replies: SmallVec<[Reply; 2]>,
    /// That of the input, unless it is a poll, and then that of each reply.
    pub marks: Marks,
    /// Whether the spec has allowed it.
    pub conforms: bool,
}

impl Exchange {
    /// One with no line yet.
    #[inline(always)]
    pub fn blank() -> Self {
        Self { input: Input::POLL, replies: SmallVec::new(), marks: Marks::default(), conforms: false }
    }

    /// One line on its own.
    #[inline(always)]
    pub fn new(event: Event, mark: Mark) -> Self {
        let mut exchange = Self::blank();
        match event {
            Event::Input(input) => exchange.restart(input, mark),
            Event::Reply(reply) => exchange.push(reply, mark),
        }
        exchange
    }

    /// Starts again with this input, in the same buffers.
    #[inline(always)]
    pub fn restart(&mut self, input: Input, mark: Mark) {
        self.input = input;
        self.replies.clear();
        self.marks.restart(mark);
    }

    #[inline(always)]
    pub fn push(&mut self, reply: Reply, mark: Mark) {
        self.replies.push(reply);
        self.marks.push(mark);
    }

    /// Its first line.
    pub fn line(&self) -> u64 {
        self.marks.iter().next().map_or(0, |mark| mark.line)
    }

    /// The resource of a request or a free.
    #[inline(always)]
    pub fn resource(&self) -> Option<usize> {
        self.input.kind.is_call().then_some(self.input.resource as usize)
    }

    /// The replies about one resource.
    #[inline(always)]
    pub fn replies_on(&self, resource: usize) -> impl Iterator<Item = (&Reply, Mark<'_>)> {
        let placed = self.replies.iter().zip(self.marks.len() - self.replies.len()..);
        placed
            .filter(move |(reply, _)| reply.resource as usize == resource)
            .map(|(reply, at)| (reply, self.marks.get(at)))
    }

    /// The sender and the receivers.
    #[inline(always)]
    pub fn parties(&self) -> impl Iterator<Item = Process> {
        let sender = self.input.kind.is_call().then_some(self.input.process);
        sender
            .into_iter()
            .chain(self.replies.iter().map(|reply| reply.process))
            .map(|process| process as Process)
    }
}
