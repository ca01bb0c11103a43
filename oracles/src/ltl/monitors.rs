//! Every instance of every property on one resource.

use super::facts::{self, Position, Standing};
use super::grid::{Grid, Scope};
use super::property::Property;
use super::roster::{FIRST_MEMBER, GHOST, Roster};
use crate::{Process, Topology};

/// What is monitored. All calls on one [`Monitors`] must be given the same rules.
#[derive(Clone, Copy, Debug)]
pub struct Rules<'a> {
    /// At most [`Monitors::MAX_PROPERTIES`] properties.
    pub properties: &'a [Property],
    /// The processes that the variables range over.
    pub topology: &'a Topology,
    /// Whether a free by a pending process ends its request.
    pub withdrawal: bool,
}

/// An instance of a property that does not hold.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Violation {
    /// An index into [`Rules::properties`].
    pub property: usize,
    /// The value of each process variable.
    pub processes: Vec<Process>,
}

/// The state of all properties on one resource.
///
/// It keeps instances only for its *members*, the processes that differ from one that has never been
/// seen, so neither its size nor the cost of a step grows with the topology.
#[derive(Clone, Debug)]
pub struct Monitors {
    roster: Roster,
    watches: Vec<Watch>,
}

/// One clause that has instances in the topology.
#[derive(Clone, Debug)]
struct Watch {
    property: usize,
    clause: usize,
    /// False once the property is violated.
    on: bool,
    grid: Grid,
}

impl Watch {
    #[inline(always)]
    fn scope<'a>(&self, rules: Rules<'a>, roster: &'a Roster) -> Scope<'a> {
        let clause = &rules.properties[self.property].clauses()[self.clause];
        Scope { clause, roster, topology: rules.topology }
    }
}

impl Monitors {
    /// The most properties that the mask of [`Monitors::step`] has room for.
    pub const MAX_PROPERTIES: usize = u64::BITS as usize;

    /// The monitors of a resource on which nothing has happened.
    pub fn new(rules: Rules) -> Self {
        let (roster, topology) = (Roster::new(), rules.topology);
        let mut watches = Vec::new();
        for (property, each) in rules.properties.iter().enumerate() {
            for (index, clause) in each.clauses().iter().enumerate() {
                if clause.has_instances(topology) {
                    let grid = Grid::new(Scope { clause, roster: &roster, topology });
                    watches.push(Watch { property, clause: index, on: true, grid });
                }
            }
        }
        Self { roster, watches }
    }

    /// Goes on under the rules of `fresh`, which differ in their topology alone.
    pub(crate) fn adapt(&mut self, rules: Rules, fresh: &Self) {
        let mut earlier = std::mem::take(&mut self.watches);
        for new in &fresh.watches {
            let scope = new.scope(rules, &self.roster);
            let same = |old: &mut Watch| (old.property, old.clause) == (new.property, new.clause);
            let old = earlier.extract_if(.., same).next();
            let mut watch = old.unwrap_or_else(|| Watch { grid: Grid::new(scope), ..*new });
            watch.grid.revive();
            self.watches.push(watch);
        }
    }

    /// The processes that matter, in order of arrival.
    pub fn members(&self) -> &[Process] {
        self.roster.members()
    }

    /// Where any process stands after the last position.
    pub fn standing(&self, process: Process) -> Standing {
        match self.roster.seats()[self.roster.seat_of(process).unwrap_or(GHOST)].facts & facts::STATES {
            facts::IDLE => Standing::Idle,
            facts::PENDING => Standing::Pending,
            _ => Standing::Holding,
        }
    }

    /// Reads a position, and returns a bit for each property whose premise came up.
    ///
    /// The sender and then the receivers become the last members, if they are not members yet. A violated
    /// property is reported once, and is then off on this resource.
    pub fn step(&mut self, rules: Rules, position: Position, violations: &mut Vec<Violation>) -> u64 {
        let Self { roster, watches } = self;
        let census = roster.observe(position, rules.topology, rules.withdrawal, |roster, seat| {
            for watch in watches.iter_mut().filter(|watch| watch.on) {
                watch.grid.admit(watch.scope(rules, roster), seat);
            }
        });
        let (mut premises, earlier) = (0, violations.len());
        for watch in watches.iter_mut().filter(|watch| watch.on) {
            let property = watch.property;
            let outcome = watch.grid.step(watch.scope(rules, roster), census);
            premises |= u64::from(outcome.premise).unbounded_shl(property as u32);
            if let Some(processes) = outcome.violation
                && violations[earlier..].iter().all(|known| known.property != property)
            {
                violations.push(Violation { property, processes });
            }
        }
        for violation in &violations[earlier..] {
            watches.iter_mut().for_each(|watch| watch.on &= watch.property != violation.property);
        }
        premises
    }

    /// Drops the members that no longer matter, except those to `keep`. The rest stay in order.
    pub fn retire(&mut self, rules: Rules, keep: impl Fn(Process) -> bool) {
        let mut seat = FIRST_MEMBER;
        while seat < self.roster.seats().len() {
            let leaves = self.roster.seats()[seat].facts & facts::IDLE != 0
                && !self.roster.process(seat).is_some_and(&keep)
                && self.active().all(|watch| watch.grid.can_forget(watch.scope(rules, &self.roster), seat));
            if leaves { self.roster.remove(seat) } else { seat += 1 }
        }
    }

    /// The instances that would be violated if nothing ever happened again. Of those that differ only in
    /// processes that are not members, the first stands for all.
    pub fn open(&self, rules: Rules) -> Vec<Violation> {
        let census = self.roster.census_at_rest(rules.topology);
        let mut open = Vec::new();
        for watch in self.active() {
            let report = |processes| open.push(Violation { property: watch.property, processes });
            watch.grid.open(watch.scope(rules, &self.roster), census, report);
        }
        open
    }

    /// Appends the state as a key that names members by their order alone.
    pub(crate) fn pack(&self, rules: Rules, key: &mut Vec<u16>) {
        key.push(self.members().len() as u16);
        key.extend(self.roster.seats()[FIRST_MEMBER..].iter().map(|seat| seat.facts & facts::STATES));
        for watch in &self.watches {
            key.push(u16::from(watch.on));
            if watch.on {
                watch.grid.pack(watch.scope(rules, &self.roster), key);
            }
        }
    }

    /// Takes on the state that [`Monitors::pack`] appended. `members` are those that it had then, or a
    /// renaming of them that the [symmetry](Property::symmetry) of every property allows.
    ///
    /// # Panics
    ///
    /// If the key was not packed under these rules with so many members.
    pub(crate) fn unpack(&mut self, rules: Rules, mut key: &[u16], members: &[Process]) {
        let next = |key: &mut &[u16]| *key.split_off_first().expect("the key is whole");
        assert_eq!(usize::from(next(&mut key)), members.len(), "the key has as many members");
        self.roster.clear();
        for &member in members {
            self.roster.admit(member, next(&mut key));
        }
        for watch in &mut self.watches {
            watch.on = next(&mut key) != 0;
            if watch.on {
                watch.grid.unpack(watch.scope(rules, &self.roster), &mut key);
            }
        }
    }

    fn active(&self) -> impl Iterator<Item = &Watch> {
        self.watches.iter().filter(|watch| watch.on)
    }
}
