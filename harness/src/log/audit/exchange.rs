//! An input of a log with its replies.

use crate::log::mark::Mark;
use arbcheck_oracles::{Input, Process, Reply};
use smallvec::SmallVec;

#[derive(Clone)]
pub(super) struct Exchange {
    /// [`Input::POLL`] for replies that no logged input accounts for.
    pub input: Input,
    pub replies: SmallVec<[Reply; 2]>,
    /// That of the input, unless it is a poll, and then that of each reply.
    pub marks: SmallVec<[Mark; 2]>,
    /// Whether the spec has allowed it.
    pub conforms: bool,
}

impl Exchange {
    #[inline(always)]
    pub fn new(input: Input, mark: Mark) -> Self {
        let mut exchange = Self { input, ..Self::unprompted([]) };
        exchange.marks.push(mark);
        exchange
    }

    #[inline(always)]
    pub fn unprompted(replies: impl IntoIterator<Item = (Reply, Mark)>) -> Self {
        let mut exchange =
            Self { input: Input::POLL, replies: SmallVec::new(), marks: SmallVec::new(), conforms: false };
        replies.into_iter().for_each(|(reply, mark)| exchange.push(reply, mark));
        exchange
    }

    #[inline(always)]
    pub fn push(&mut self, reply: Reply, mark: Mark) {
        self.replies.push(reply);
        self.marks.push(mark);
    }

    /// Its first line.
    pub fn line(&self) -> u64 {
        self.marks.first().map_or(0, |mark| mark.line)
    }

    /// The resource of a request or a free.
    #[inline(always)]
    pub fn resource(&self) -> Option<usize> {
        self.input.kind.is_call().then_some(self.input.resource as usize)
    }

    /// The replies about one resource.
    #[inline(always)]
    pub fn replies_on(&self, resource: usize) -> impl Iterator<Item = (&Reply, &Mark)> {
        let marks = &self.marks[self.marks.len() - self.replies.len()..];
        self.replies.iter().zip(marks).filter(move |(reply, _)| reply.resource as usize == resource)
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
