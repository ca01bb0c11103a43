//! The processes that matter on one resource.
//!
//! Those are its *members*. All others, the *strangers*, are idle and have the same past as far as any
//! formula can tell, so one *ghost* stands for them all.

use super::facts::{self, Census, Facts, Position};
use crate::{InputKind, Process, Topology};

/// The seat of the ghost.
pub(super) const GHOST: usize = 0;
/// The seat of the oldest member.
pub(super) const FIRST_MEMBER: usize = 1;

/// The seats of the two variables of an instance. They are equal if it has fewer variables.
pub(super) type Cell = (usize, usize);

const STRANGER: Facts = facts::at_rest(facts::IDLE);

#[derive(Clone, Copy, Debug)]
pub(super) struct Seat {
    /// Its row and column in each grid, which stay put when older members leave.
    pub lane: u16,
    pub facts: Facts,
}

#[derive(Clone, Debug)]
pub(super) struct Roster {
    members: Vec<Process>,
    /// The ghost, then the members.
    seats: Vec<Seat>,
    spare_lanes: Vec<u16>,
    /// The seats to which something happened in the last position.
    touched: Vec<usize>,
}

impl Roster {
    pub fn new() -> Self {
        let seats = vec![Seat { lane: 0, facts: STRANGER }];
        Self { members: Vec::new(), seats, spare_lanes: Vec::new(), touched: Vec::new() }
    }

    pub fn members(&self) -> &[Process] {
        &self.members
    }

    #[inline(always)]
    pub fn seats(&self) -> &[Seat] {
        &self.seats
    }

    /// The number of lanes, in use or spare.
    pub fn lanes(&self) -> usize {
        self.seats.len() + self.spare_lanes.len()
    }

    /// The member in a seat; `None` for the ghost.
    pub fn process(&self, seat: usize) -> Option<Process> {
        seat.checked_sub(FIRST_MEMBER).map(|index| self.members[index])
    }

    #[inline]
    pub fn seat_of(&self, process: Process) -> Option<usize> {
        self.members.iter().position(|&member| member == process).map(|index| index + FIRST_MEMBER)
    }

    /// Seats a stranger after the last member.
    pub fn admit(&mut self, process: Process, state: Facts) -> usize {
        let lane = self.spare_lanes.pop().unwrap_or(self.seats.len() as u16);
        self.members.push(process);
        self.seats.push(Seat { lane, facts: facts::at_rest(state) });
        self.seats.len() - 1
    }

    pub fn remove(&mut self, seat: usize) {
        self.members.remove(seat - FIRST_MEMBER);
        self.spare_lanes.push(self.seats.remove(seat).lane);
    }

    pub fn clear(&mut self) {
        self.members.clear();
        self.seats.truncate(FIRST_MEMBER);
        self.spare_lanes.clear();
    }

    /// Moves on to a position. `on_admission` is told each seat that this adds.
    pub fn observe(
        &mut self,
        position: Position,
        topology: &Topology,
        withdrawal: bool,
        mut on_admission: impl FnMut(&Self, usize),
    ) -> Census {
        for seat in &mut self.seats {
            seat.facts = facts::at_rest(seat.facts);
        }
        let mut record = |event: Option<Facts>, process| {
            let Some(event) = event else { return };
            let seat = self.seat_of(process).unwrap_or_else(|| {
                let seat = self.admit(process, facts::IDLE);
                on_admission(self, seat);
                seat
            });
            self.seats[seat].facts = facts::observe(self.seats[seat].facts, event, withdrawal);
        };
        if let Some((kind, sender)) = position.input {
            record(facts::of_input(kind), sender);
        }
        for &(kind, receiver) in position.replies {
            record(facts::of_reply(kind), receiver);
        }
        let mut census = self.census_of_strangers(topology);
        if matches!(position.input, Some((InputKind::Tick, _))) {
            census.count(facts::TICK);
        }
        self.touched.clear();
        for seat in FIRST_MEMBER..self.seats.len() {
            census.count(self.seats[seat].facts);
            if self.is_touched(seat) {
                self.touched.push(seat);
            }
        }
        census
    }

    /// The census of a next position in which nothing happens.
    pub fn census_at_rest(&self, topology: &Topology) -> Census {
        let mut census = self.census_of_strangers(topology);
        self.seats[FIRST_MEMBER..].iter().for_each(|seat| census.count(facts::at_rest(seat.facts)));
        census
    }

    #[inline]
    fn census_of_strangers(&self, topology: &Topology) -> Census {
        let mut census = Census::default();
        let strangers = topology.processes().saturating_sub(self.members.len());
        (0..strangers.min(2)).for_each(|_| census.count(STRANGER));
        census
    }

    #[inline(always)]
    fn is_touched(&self, seat: usize) -> bool {
        self.seats[seat].facts & facts::EVENTS != 0
    }

    /// The seat that comes at a place: first the members, oldest first, and then the ghost.
    #[inline(always)]
    fn seat_at(&self, place: usize) -> usize {
        if place < self.members.len() { FIRST_MEMBER + place } else { GHOST }
    }

    /// Visits the cells of a formula with so many variables.
    #[inline(always)]
    pub fn for_each_cell(&self, arity: usize, visit: impl FnMut(Cell)) {
        self.for_each_touched_cell(arity, true, visit);
    }

    /// Visits the cells with a process to which something has just happened, or else `all` of them.
    #[inline(always)]
    pub fn for_each_touched_cell(&self, arity: usize, all: bool, mut visit: impl FnMut(Cell)) {
        let everyone = 0..self.members.len() + 1;
        match arity {
            0 if all => visit((GHOST, GHOST)),
            0 => {}
            1 if all => everyone.map(|place| self.seat_at(place)).for_each(|seat| visit((seat, seat))),
            1 => self.touched.iter().for_each(|&seat| visit((seat, seat))),
            _ => {
                for first in everyone.clone().map(|place| self.seat_at(place)) {
                    if all || self.is_touched(first) {
                        for place in everyone.clone() {
                            visit((first, self.seat_at(place)));
                        }
                    } else {
                        for &second in &self.touched {
                            visit((first, second));
                        }
                    }
                }
            }
        }
    }

    /// The first processes that a cell stands for and that pass a test.
    #[inline(always)]
    pub fn witness(
        &self,
        cell: Cell,
        arity: usize,
        topology: &Topology,
        passes: impl Fn([Process; 2]) -> bool,
    ) -> Option<[Process; 2]> {
        match (self.process(cell.0), self.process(cell.1)) {
            (Some(p), Some(q)) => passes([p, q]).then_some([p, q]),
            _ => self.witness_among_strangers(cell, arity, topology, &passes),
        }
    }

    fn witness_among_strangers(
        &self,
        cell: Cell,
        arity: usize,
        topology: &Topology,
        passes: &impl Fn([Process; 2]) -> bool,
    ) -> Option<[Process; 2]> {
        let all = || 0..topology.processes() as Process;
        let is_stranger = |process: &Process| !self.members.contains(process);
        let stranger = |test: &dyn Fn(Process) -> bool| all().filter(|&each| test(each)).find(is_stranger);
        match (self.process(cell.0), self.process(cell.1)) {
            (Some(p), _) => stranger(&|q| passes([p, q])).map(|q| [p, q]),
            (None, Some(q)) => stranger(&|p| passes([p, q])).map(|p| [p, q]),
            // One stranger twice, or else two.
            (None, None) => stranger(&|p| passes([p, p])).map(|p| [p, p]).or_else(|| {
                all()
                    .take_while(|_| arity == 2)
                    .filter(is_stranger)
                    .find_map(|p| stranger(&|q| passes([p, q])).map(|q| [p, q]))
            }),
        }
    }
}

/// The cell that covers the instances of this one while the process in a seat is a stranger.
#[inline(always)]
pub(super) fn without(seat: usize, (first, second): Cell) -> Cell {
    let blur = |each| if each == seat { GHOST } else { each };
    (blur(first), blur(second))
}
