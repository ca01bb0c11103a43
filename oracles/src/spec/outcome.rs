//! What goes into a step of a spec, and what may come out.

use super::State;
use crate::{Input, InputKind, Process, ReplyKind, Status};
use serde::{Deserialize, Serialize};
use std::fmt;
use std::ops::{Deref, DerefMut};

/// What a spec reacts to, on one resource.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Stimulus {
    /// The process asks for the resource.
    Request(Process),
    /// The process gives it back, or withdraws its request.
    Free(Process),
    /// One unit of time passes.
    Tick,
    /// The arbiter takes a step of its own.
    Internal,
}

impl Stimulus {
    /// What a spec sees of a valid request, free or tick.
    #[inline(always)]
    pub fn of(input: Input) -> Self {
        match input.kind {
            InputKind::Request => Self::Request(input.process as Process),
            InputKind::Free => Self::Free(input.process as Process),
            _ => Self::Tick,
        }
    }

    /// The requests and then the frees of these processes, and the tick if it is asked for.
    pub fn inputs(
        processes: impl Iterator<Item = Process> + Clone,
        tick: bool,
    ) -> impl Iterator<Item = Self> {
        let requests = processes.clone().map(Self::Request);
        requests.chain(processes.map(Self::Free)).chain(tick.then_some(Self::Tick))
    }

    /// Who sends it.
    pub fn sender(self) -> Option<Process> {
        match self {
            Self::Request(process) | Self::Free(process) => Some(process),
            Self::Tick | Self::Internal => None,
        }
    }

    /// The step of a trace that brings it about on a resource. An internal step takes a poll.
    pub fn input(self, resource: i32) -> Input {
        match self {
            Self::Request(process) => Input::request(process.into(), resource),
            Self::Free(process) => Input::free(process.into(), resource),
            Self::Tick => Input::TICK,
            Self::Internal => Input::POLL,
        }
    }
}

impl fmt::Display for Stimulus {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Request(process) => write!(f, "request {process}"),
            Self::Free(process) => write!(f, "free {process}"),
            Self::Tick => f.write_str("tick"),
            Self::Internal => f.write_str("internal"),
        }
    }
}

/// What a call may return.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Returns {
    /// [`Status::OK`].
    #[default]
    Ok,
    /// [`Status::OK`] or [`Status::REFUSED`].
    OkOrRefused,
    /// This code alone.
    Code(i32),
    /// Anything but [`Status::OK`].
    AnyError,
}

impl Returns {
    /// One of the statuses allowed.
    pub fn example(self) -> Status {
        match self {
            Self::Ok | Self::OkOrRefused => Status::OK,
            Self::Code(code) => Status(code),
            Self::AnyError => Status::REFUSED,
        }
    }

    /// Whether the status is one of those allowed.
    #[inline]
    pub fn accepts(self, status: Status) -> bool {
        match self {
            Self::Ok => status == Status::OK,
            Self::OkOrRefused => status == Status::OK || status == Status::REFUSED,
            Self::Code(code) => status.0 == code,
            Self::AnyError => status != Status::OK,
        }
    }
}

/// One allowed result of a stimulus.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Outcome {
    /// What the call returns.
    pub returns: Returns,
    /// The replies and their receivers, in order.
    pub replies: Vec<(ReplyKind, Process)>,
    /// The state after it.
    pub state: State,
}

/// A list of outcomes that keeps their buffers when it is cleared, so that steps do not allocate.
#[derive(Clone, Debug, Default)]
pub struct Outcomes {
    pool: Vec<Outcome>,
    len: usize,
    spare: Outcome,
}

impl Outcomes {
    /// Empties the list.
    #[inline]
    pub fn clear(&mut self) {
        self.len = 0;
    }

    /// Appends an outcome with no replies, for the caller to fill in.
    #[inline]
    pub(super) fn push(&mut self, returns: Returns, state: &State) -> &mut Outcome {
        if self.len == self.pool.len() {
            self.pool.push(Outcome::default());
        }
        let outcome = &mut self.pool[self.len];
        self.len += 1;
        outcome.returns = returns;
        outcome.replies.clear();
        outcome.state.clone_from(state);
        outcome
    }

    /// Replaces the outcome at `index` by its continuations, which `step` appends from its state.
    /// The last outcome takes its place.
    pub(super) fn continue_from(&mut self, index: usize, step: impl FnOnce(&State, &mut Self)) {
        self.len -= 1;
        self.pool.swap(index, self.len);
        let first = self.len;
        let earlier = std::mem::replace(&mut self.pool[first], std::mem::take(&mut self.spare));
        step(&earlier.state, self);
        for outcome in &mut self[first..] {
            outcome.returns = earlier.returns;
            outcome.replies.splice(..0, earlier.replies.iter().copied());
        }
        self.spare = earlier;
    }
}

impl Deref for Outcomes {
    type Target = [Outcome];

    #[inline]
    fn deref(&self) -> &[Outcome] {
        &self.pool[..self.len]
    }
}

impl DerefMut for Outcomes {
    #[inline]
    fn deref_mut(&mut self) -> &mut [Outcome] {
        &mut self.pool[..self.len]
    }
}
