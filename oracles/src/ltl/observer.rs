//! What the monitors would read of a position, for a search that keeps its own states.

use super::facts::{self, Census, Facts, Position};
use super::roster::{FIRST_MEMBER, GHOST, Roster};
use crate::{Process, Topology};

/// The state of each process that is not idle, in order of number.
pub(crate) type Phases = Vec<(Process, Facts)>;

/// All that one instance of a formula can read in one position.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Reading {
    pub first: Facts,
    pub second: Facts,
    pub census: Census,
}

pub(crate) struct Observer<'a> {
    roster: Roster,
    topology: &'a Topology,
    withdrawal: bool,
    /// The values of the process variables.
    watched: &'a [Process],
}

impl<'a> Observer<'a> {
    pub fn new(topology: &'a Topology, withdrawal: bool, watched: &'a [Process]) -> Self {
        Self { roster: Roster::new(), topology, withdrawal, watched }
    }

    /// Moves the phases on by a position.
    pub fn read(&mut self, phases: &mut Phases, position: Position) -> Reading {
        let roster = &mut self.roster;
        roster.clear();
        for (process, phase) in phases.drain(..) {
            roster.admit(process, phase);
        }
        let census = roster.observe(position, self.topology, self.withdrawal, |_, _| {});
        let states = roster.seats()[FIRST_MEMBER..].iter().map(|seat| seat.facts & facts::STATES);
        phases
            .extend(roster.members().iter().copied().zip(states).filter(|&(_, phase)| phase != facts::IDLE));
        phases.sort_unstable();
        let about = |process: Option<&Process>| {
            roster.seats()[process.and_then(|&process| roster.seat_of(process)).unwrap_or(GHOST)].facts
        };
        Reading { first: about(self.watched.first()), second: about(self.watched.last()), census }
    }
}
