//! What can be observed of one process on one resource.

use crate::{InputKind, Process, ReplyKind};

/// One letter of the word that formulas read: an input on one resource, with its replies.
#[derive(Clone, Copy, Debug)]
pub struct Position<'a> {
    /// A request, a free or a tick, whose process is ignored. `None` for replies that no input caused.
    pub input: Option<(InputKind, Process)>,
    /// The replies on this resource, in order, each with its receiver.
    pub replies: &'a [(ReplyKind, Process)],
}

impl Position<'_> {
    /// What monitors read of it: nothing if it is empty, and two positions if a grant comes before a
    /// revoke. They see a position as a set, which would hide that order.
    pub fn parts(self) -> impl Iterator<Item = Self> {
        let late_revoke =
            |pair: &[(ReplyKind, Process)]| (pair[0].0, pair[1].0) == (ReplyKind::GRANT, ReplyKind::REVOKE);
        let split = self.replies.windows(2).position(late_revoke).map_or(self.replies.len(), |at| at + 1);
        let (replies, late) = self.replies.split_at(split);
        let parts = [Self { replies, ..self }, Self { input: None, replies: late }];
        parts.into_iter().filter(|part| part.input.is_some() || !part.replies.is_empty())
    }
}

/// Where a process stands with a resource, judged by the events alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Standing {
    /// It neither holds nor waits.
    Idle,
    /// Its request has had no answer.
    Pending,
    /// It was granted the resource, and has not lost it.
    Holding,
}

/// A set of the bits below: the events of a position, and the states after and before it.
pub(crate) type Facts = u16;

pub(crate) const HOLDS: Facts = 1 << 0;
pub(crate) const PENDING: Facts = 1 << 1;
pub(crate) const RESCINDED: Facts = 1 << 2;
pub(crate) const IDLE: Facts = 1 << 3;
pub(crate) const REQUEST: Facts = 1 << 8;
pub(crate) const FREE: Facts = 1 << 9;
pub(crate) const GRANT: Facts = 1 << 10;
pub(crate) const DENY: Facts = 1 << 11;
pub(crate) const RESCIND: Facts = 1 << 12;
pub(crate) const REVOKE: Facts = 1 << 13;
pub(crate) const TICK: Facts = 1 << 14;

pub(crate) const STATES: Facts = HOLDS | PENDING | RESCINDED | IDLE;
pub(crate) const EVENTS: Facts = REQUEST | FREE | GRANT | DENY | RESCIND | REVOKE;

/// The sets of states that can occur, in the order of [`phase`].
pub(crate) const PHASES: [Facts; 4] = [IDLE, HOLDS, PENDING, HOLDS | RESCINDED];

/// The index in [`PHASES`] of the state after a position.
#[inline(always)]
pub(crate) fn phase(facts: Facts) -> u16 {
    facts & (HOLDS | PENDING) | (facts & RESCINDED) >> 1
}

/// The same states, before the position.
#[inline(always)]
pub(crate) const fn was(states: Facts) -> Facts {
    states << 4
}

/// The facts of a next position in which nothing happens to the process.
#[inline(always)]
pub(crate) const fn at_rest(facts: Facts) -> Facts {
    facts & STATES | was(facts & STATES)
}

/// The event of an input that has a sender.
#[inline(always)]
pub(crate) fn of_input(kind: InputKind) -> Option<Facts> {
    match kind {
        InputKind::Request => Some(REQUEST),
        InputKind::Free => Some(FREE),
        _ => None,
    }
}

/// The event of a reply that has a meaning.
#[inline(always)]
pub(crate) fn of_reply(kind: ReplyKind) -> Option<Facts> {
    match kind {
        ReplyKind::GRANT => Some(GRANT),
        ReplyKind::DENY => Some(DENY),
        ReplyKind::RESCIND => Some(RESCIND),
        ReplyKind::REVOKE => Some(REVOKE),
        _ => None,
    }
}

/// Adds an event, and moves to the state that follows it.
#[inline(always)]
pub(crate) fn observe(facts: Facts, event: Facts, withdrawal: bool) -> Facts {
    let before = facts & STATES;
    let holds = before & HOLDS != 0;
    let after = match event {
        REQUEST if before == IDLE => PENDING,
        FREE if holds || withdrawal => IDLE,
        GRANT if !holds => HOLDS,
        DENY if !holds => IDLE,
        RESCIND if holds => HOLDS | RESCINDED,
        REVOKE if holds => IDLE,
        _ => before,
    };
    facts & !STATES | event | after
}

/// Which facts are true of at least one process, and which of at least two.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Census {
    pub anyone: Facts,
    several: Facts,
}

impl Census {
    /// Counts one more process.
    #[inline(always)]
    pub fn count(&mut self, facts: Facts) {
        self.several |= self.anyone & facts;
        self.anyone |= facts;
    }

    /// What is true of some process other than the one with these facts.
    #[inline(always)]
    pub fn besides(self, own: Facts) -> Facts {
        self.several | self.anyone & !own
    }
}
