//! What one process does, whether a spec or an implementation answers it.

use super::{Call, Client, Clients, Cue, Reaction};
use crate::{Input, InputKind, Reply, ReplyKind};
use std::collections::VecDeque;

/// A queue longer than this is taken to grow without end.
pub(crate) const LONGEST_QUEUE: usize = 16;

/// Something that a process does or suffers in a step.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Note {
    /// It decides to request this resource, which it does not have.
    Asks(usize),
    /// It reacts to a reply about a resource.
    Hears(ReplyKind, usize),
    /// It leaves one state for another.
    Moves(usize, usize),
    /// A reply about a resource comes in a state that has no rule for it.
    Loses(ReplyKind, usize, usize),
    /// It sends a request or a free of a resource, which the spec forbids there.
    Misuses(InputKind, usize),
}

/// The state of one process. Sets of resources have a bit for each.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Party {
    pub state: usize,
    /// It has asked for these, and has heard no answer.
    pub awaits: u32,
    /// It has lost the grant of these.
    pub missed: u32,
    /// It has heard the grant of these, and has not decided to free them.
    owns: u32,
    /// The arbiter has granted it these.
    pub holds: u32,
    pub outbox: VecDeque<Call>,
    pub inbox: VecDeque<(ReplyKind, usize)>,
}

/// Where a process has got to in a turn, and what has happened to it on the way.
pub(super) type Way = (Party, Vec<Note>);

impl Party {
    /// Whether a queue is so long that it is taken to grow without end.
    pub fn overflows(&self) -> bool {
        self.inbox.len().max(self.outbox.len()) > LONGEST_QUEUE
    }

    /// Each way to react to a cue, with what happens in it. A reply that has no rule is lost.
    pub fn react(&self, client: &Client, cue: Cue) -> Vec<Way> {
        let reactions = client.states[self.state].reactions(cue);
        let mut ways: Vec<_> = reactions.map(|reaction| self.clone().after(cue, reaction)).collect();
        if let (Some((kind, resource)), []) = (cue, &ways[..]) {
            let missed = self.missed | u32::from(kind == ReplyKind::GRANT) << resource;
            ways.push((Self { missed, ..self.clone() }, vec![Note::Loses(kind, resource, self.state)]));
        }
        ways
    }

    /// As [`react`](Self::react) to a reply that has not been in a queue. If the process has
    /// already decided to free the resource, that answers it.
    pub fn react_at_once(&self, client: &Client, kind: ReplyKind, resource: usize) -> Vec<Way> {
        match self.outbox.contains(&(InputKind::Free, resource)) {
            true => vec![(self.clone(), Vec::new())],
            false => self.react(client, Some((kind, resource))),
        }
    }

    fn after(mut self, cue: Cue, reaction: &Reaction) -> Way {
        let mut notes = Vec::new();
        if let Some((kind, resource)) = cue {
            let bit = 1 << resource;
            match kind {
                ReplyKind::GRANT => (self.awaits, self.owns) = (self.awaits & !bit, self.owns | bit),
                ReplyKind::DENY => self.awaits &= !bit,
                ReplyKind::REVOKE => self.owns &= !bit,
                _ => {}
            }
            notes.push(Note::Hears(kind, resource));
        }
        for &(kind, resource) in &reaction.calls {
            let bit = 1 << resource;
            if kind == InputKind::Free {
                [self.awaits, self.missed, self.owns] =
                    [self.awaits, self.missed, self.owns].map(|set| set & !bit);
            } else if self.owns & bit == 0 {
                self.awaits |= bit;
                notes.push(Note::Asks(resource));
            }
            self.outbox.push_back((kind, resource));
        }
        notes.extend(reaction.goto.map(|next| Note::Moves(std::mem::replace(&mut self.state, next), next)));
        (self, notes)
    }
}

/// All the processes, as a source of inputs for an implementation. `pick` chooses a number below
/// the one that it is given.
pub struct Troupe<'a> {
    clients: &'a Clients,
    parties: Vec<Party>,
}

impl<'a> Troupe<'a> {
    /// Each process in its first state.
    pub fn new(clients: &'a Clients) -> Self {
        Self { clients, parties: vec![Party::default(); clients.processes.len()] }
    }

    /// Gives a process a turn, and returns what it sends in it.
    pub fn turn(&mut self, process: usize, pick: impl FnOnce(usize) -> usize) -> Option<Input> {
        if self.parties[process].outbox.is_empty() {
            self.choose(process, self.parties[process].react(&self.clients.processes[process], None), pick);
        }
        let (kind, resource) = self.parties[process].outbox.pop_front()?;
        Some(Input { kind, process: process as i32, resource: resource as i32 })
    }

    /// Hands a reply to its receiver, if there is one.
    pub fn hear(&mut self, Reply { kind, process, resource }: Reply, pick: impl FnOnce(usize) -> usize) {
        let (process, resource) = (process as usize, resource as usize);
        if process < self.parties.len() && resource < self.clients.resources.len() {
            let ways = self.parties[process].react_at_once(&self.clients.processes[process], kind, resource);
            self.choose(process, ways, pick);
        }
    }

    fn choose(&mut self, process: usize, mut ways: Vec<Way>, pick: impl FnOnce(usize) -> usize) {
        if !ways.is_empty() {
            self.parties[process] = ways.swap_remove(pick(ways.len())).0;
        }
    }
}
