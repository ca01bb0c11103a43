//! What passes between the processes and an arbiter.

use serde::{Deserialize, Serialize};
use std::fmt;

/// The kinds of step in a trace.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[repr(u32)]
#[non_exhaustive]
pub enum InputKind {
    /// A process asks for a resource.
    Request,
    /// A process gives a resource back, or withdraws its request.
    Free,
    /// One unit of time passes, for every resource.
    Tick,
    /// A deferred arbiter does one piece of its work.
    Poll,
    /// A deferred arbiter is polled until it is quiescent.
    Settle,
    /// The task of a waiting process is polled, if it has been woken.
    Resume,
    /// The task of a waiting process is polled with a new waker, woken or not.
    Repoll,
    /// During the next call, the first process to get a grant or a rescind frees at once.
    React,
    /// The requests and frees up to the next join come from several threads at once.
    Fork,
    /// Every thread has finished.
    Join,
}

impl InputKind {
    /// Every kind, in the order of its discriminant.
    #[doc(hidden)]
    pub const ALL: [Self; 10] = [
        Self::Request,
        Self::Free,
        Self::Tick,
        Self::Poll,
        Self::Settle,
        Self::Resume,
        Self::Repoll,
        Self::React,
        Self::Fork,
        Self::Join,
    ];

    /// The word for it in traces and reports.
    pub fn word(self) -> &'static str {
        match self {
            Self::Request => "request",
            Self::Free => "free",
            Self::Tick => "tick",
            Self::Poll => "poll",
            Self::Settle => "settle",
            Self::Resume => "resume",
            Self::Repoll => "repoll",
            Self::React => "react",
            Self::Fork => "fork",
            Self::Join => "join",
        }
    }

    /// Whether it is a request or a free, which are what the length of a trace counts.
    #[inline(always)]
    pub fn is_call(self) -> bool {
        matches!(self, Self::Request | Self::Free)
    }

    /// Whether an input of this kind names a process and a resource.
    #[inline(always)]
    pub fn is_addressed(self) -> bool {
        matches!(self, Self::Request | Self::Free | Self::Resume | Self::Repoll)
    }
}

/// One step of a trace. Its numbers may be invalid on purpose.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Input {
    /// What happens.
    pub kind: InputKind,
    /// The sender; 0 if the kind is not addressed.
    pub process: i32,
    /// The resource; 0 if the kind is not addressed.
    pub resource: i32,
}

impl Input {
    /// See [`InputKind::Tick`].
    pub const TICK: Self = Self { kind: InputKind::Tick, process: 0, resource: 0 };
    /// See [`InputKind::Poll`].
    pub const POLL: Self = Self { kind: InputKind::Poll, ..Self::TICK };
    /// See [`InputKind::Settle`].
    pub const SETTLE: Self = Self { kind: InputKind::Settle, ..Self::TICK };
    /// See [`InputKind::Fork`].
    pub const FORK: Self = Self { kind: InputKind::Fork, ..Self::TICK };
    /// See [`InputKind::Join`].
    pub const JOIN: Self = Self { kind: InputKind::Join, ..Self::TICK };

    /// See [`InputKind::Request`].
    pub const fn request(process: i32, resource: i32) -> Self {
        Self { kind: InputKind::Request, process, resource }
    }

    /// See [`InputKind::Free`].
    pub const fn free(process: i32, resource: i32) -> Self {
        Self { kind: InputKind::Free, process, resource }
    }
}

impl fmt::Display for Input {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.kind.word())?;
        if self.kind.is_addressed() {
            write!(f, " {} {}", self.process, self.resource)?;
        }
        Ok(())
    }
}

/// The kind of a reply, by its number in the C interface. An arbiter may emit any number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct ReplyKind(pub u32);

impl ReplyKind {
    /// The process now holds the resource.
    pub const GRANT: Self = Self(1);
    /// The request has ended without a grant.
    pub const DENY: Self = Self(2);
    /// The holder is asked to free the resource.
    pub const RESCIND: Self = Self(3);
    /// The hold has ended, without a free.
    pub const REVOKE: Self = Self(4);
    /// Every kind that has a meaning.
    pub const ALL: [Self; 4] = [Self::GRANT, Self::DENY, Self::RESCIND, Self::REVOKE];

    /// The word for it in specs, logs and reports, if it has a meaning.
    pub fn word(self) -> Option<&'static str> {
        let index = self.0.wrapping_sub(1) as usize;
        ["grant", "deny", "rescind", "revoke"].get(index).copied()
    }
}

/// One event that an arbiter emits. It may be malformed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Reply {
    /// What the process is told.
    pub kind: ReplyKind,
    /// The receiver.
    pub process: i32,
    /// The resource.
    pub resource: i32,
}

/// What a call returns: [`Status::OK`], [`Status::REFUSED`] or the arbiter's own error code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Status(pub i32);

impl Status {
    /// The input was taken, even if it is denied or has no effect.
    pub const OK: Self = Self(0);
    /// The input was not taken: nothing was emitted and nothing changed.
    pub const REFUSED: Self = Self(1);
}

/// A question about one resource that an arbiter may be able to answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Probe {
    /// Who holds it?
    Owner,
    /// Who is next in line?
    Waiting,
}

impl Probe {
    /// Every probe, in the order of its discriminant.
    pub const ALL: [Self; 2] = [Self::Owner, Self::Waiting];
}
