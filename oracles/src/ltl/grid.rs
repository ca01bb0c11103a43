//! The instances of one clause on one resource.

use super::automaton::{DEAD, Entry, INITIAL, State};
use super::facts::{self, Census};
use super::property::Clause;
use super::roster::{self, Cell, Roster};
use crate::{Process, Topology};

/// What a grid is read against.
#[derive(Clone, Copy)]
pub(super) struct Scope<'a> {
    pub clause: &'a Clause,
    pub roster: &'a Roster,
    pub topology: &'a Topology,
}

impl Scope<'_> {
    /// Where the state of a cell is.
    #[inline(always)]
    fn index(self, (first, second): Cell) -> usize {
        let seats = self.roster.seats();
        self.place(seats[first].lane.into(), seats[second].lane.into())
    }

    /// Pairs lie in shells, so that a new lane moves no old state.
    #[inline(always)]
    fn place(self, row: usize, column: usize) -> usize {
        let shell = if row > column { row } else { column };
        if self.clause.arity == 2 { shell * shell + shell + row - column } else { row }
    }

    fn size(self, lanes: usize) -> usize {
        lanes.pow(self.clause.arity as u32)
    }

    #[inline(always)]
    fn facts(self, (first, second): Cell) -> (facts::Facts, facts::Facts) {
        let seats = self.roster.seats();
        (seats[first].facts, seats[second].facts)
    }

    /// The variables of an instance that a cell stands for, if the guard leaves it any.
    #[inline]
    fn instance(self, cell: Cell) -> Option<[Process; 2]> {
        match self.clause.arity {
            0 => Some([0; 2]),
            arity => self
                .roster
                .witness(cell, arity, self.topology, |pair| self.clause.admits(self.topology, pair)),
        }
    }

    fn processes(self, cell: Cell) -> Option<Vec<Process>> {
        self.instance(cell).map(|processes| processes[..self.clause.arity].to_vec())
    }

    /// Whether a test passes for each cell in the row and the column of a seat.
    #[inline(always)]
    fn all_cells_of(self, seat: usize, mut test: impl FnMut(Cell) -> bool) -> bool {
        match self.clause.arity {
            0 => true,
            1 => test((seat, seat)),
            _ => (0..self.roster.seats().len()).all(
                #[inline(always)]
                |other| test((seat, other)) && test((other, seat)),
            ),
        }
    }
}

/// What one position did to a grid.
#[derive(Default)]
pub(super) struct Outcome {
    pub premise: bool,
    /// The variables of the first instance that it violated.
    pub violation: Option<Vec<Process>>,
}

/// A state of the automaton for each cell. A cell runs whatever its guard says: the guard is asked only
/// when the cell has something to report.
#[derive(Clone, Debug)]
pub(super) struct Grid {
    states: Vec<State>,
    /// Whether some cell may be moved by a position that does not touch it.
    restless: bool,
}

impl Grid {
    pub fn new(scope: Scope) -> Self {
        let mut restless = false;
        scope.roster.for_each_cell(scope.clause.arity, |cell| {
            let (first, second) = scope.facts(cell);
            restless |= scope.clause.automaton.is_restless(INITIAL, first, second);
        });
        Self { states: vec![INITIAL; scope.size(scope.roster.lanes())], restless }
    }

    /// Appends the states as they would lie if each seat had the lane of its number.
    /// Those of the ghost always count, since members are compared with them.
    pub fn pack(&self, scope: Scope, key: &mut Vec<u16>) {
        key.push(self.restless.into());
        let start = key.len();
        key.resize(start + scope.size(scope.roster.seats().len()), DEAD);
        scope.roster.for_each_cell(
            scope.clause.arity,
            #[inline(always)]
            |cell| {
                if cell.0.min(cell.1) < roster::FIRST_MEMBER || scope.instance(cell).is_some() {
                    key[start + scope.place(cell.0, cell.1)] = self.states[scope.index(cell)];
                }
            },
        );
    }

    /// Takes what [`Grid::pack`] appended off the front of the key, for a roster that is new.
    pub fn unpack(&mut self, scope: Scope, key: &mut &[u16]) {
        let words = key.split_off(..=scope.size(scope.roster.lanes())).expect("the key is whole");
        self.restless = words[0] != 0;
        words[1..].clone_into(&mut self.states);
    }

    /// Starts the cells again that stood for no instance, since they may do so in a new topology.
    pub fn revive(&mut self) {
        self.states.iter_mut().filter(|state| **state == DEAD).for_each(|state| *state = INITIAL);
        self.restless = true;
    }

    /// Gives a new member the past of a stranger.
    pub fn admit(&mut self, scope: Scope, seat: usize) {
        self.states.resize(scope.size(scope.roster.lanes()), DEAD);
        scope.all_cells_of(
            seat,
            #[inline(always)]
            |cell| {
                self.states[scope.index(cell)] = self.states[scope.index(roster::without(seat, cell))];
                true
            },
        );
    }

    /// Whether the ghost can stand for an idle member from now on.
    pub fn can_forget(&self, scope: Scope, seat: usize) -> bool {
        scope.all_cells_of(
            seat,
            #[inline(always)]
            |cell| {
                self.states[scope.index(cell)] == self.states[scope.index(roster::without(seat, cell))]
                    || scope.instance(cell).is_none()
            },
        )
    }

    /// Reads the position that the roster has just observed.
    pub fn step(&mut self, scope: Scope, census: Census) -> Outcome {
        let Clause { arity, automaton, .. } = scope.clause;
        let mut outcome = Outcome { premise: !automaton.has_premise(), violation: None };
        let mut restless = false;
        let states = self.states.as_mut_slice();
        scope.roster.for_each_touched_cell(
            *arity,
            self.restless,
            #[inline(always)]
            |cell| {
                let (state, (first, second)) = (&mut states[scope.index(cell)], scope.facts(cell));
                let entry = automaton.step(*state, first, second, census);
                *state = entry.state();
                restless |= automaton.is_restless(*state, first, second);
                if entry.flags() & outcome.sought() != 0 {
                    outcome.note(scope, cell, entry);
                }
            },
        );
        self.restless = restless;
        outcome
    }

    /// Reports an instance for each cell that the endless empty position would violate.
    pub fn open(&self, scope: Scope, census: Census, mut report: impl FnMut(Vec<Process>)) {
        scope.roster.for_each_cell(scope.clause.arity, |cell| {
            let (state, (first, second)) = (self.states[scope.index(cell)], scope.facts(cell));
            let entry =
                scope.clause.automaton.step(state, facts::at_rest(first), facts::at_rest(second), census);
            if entry.flags() & Entry::OPEN != 0 {
                scope.processes(cell).into_iter().for_each(&mut report);
            }
        });
    }
}

impl Outcome {
    /// The flags that would be news.
    #[inline(always)]
    fn sought(&self) -> u16 {
        if self.premise { Entry::VIOLATED } else { Entry::VIOLATED | Entry::PREMISE }
    }

    #[inline(never)]
    fn note(&mut self, scope: Scope, cell: Cell, entry: Entry) {
        if entry.flags() & Entry::PREMISE != 0 && !self.premise {
            self.premise = scope.instance(cell).is_some();
        }
        if entry.flags() & Entry::VIOLATED != 0 && self.violation.is_none() {
            self.violation = scope.processes(cell);
        }
    }
}
