//! The few questions about runs in which every finding can be put.

use super::party::{Note, Party};
use super::system::Turn;
use crate::graph::{Lasso, Spent};
use crate::verify::Move;
use std::collections::BTreeSet;

/// One thing that is true of a state or of a step.
#[derive(Clone, Copy)]
pub(super) enum Fact<'a> {
    /// In the state, a process is like this.
    Is(usize, &'a Party),
    /// In the step, this happens to a process.
    Note(usize, Note),
    /// In the step, the spec of a resource does this.
    Move(usize, &'a Move),
}

impl Turn {
    pub(super) fn facts(&self) -> impl Iterator<Item = Fact<'_>> {
        let moves = self.moves.iter().map(|(resource, step)| Fact::Move(*resource, step));
        self.notes.iter().map(|&(process, note)| Fact::Note(process, note)).chain(moves)
    }
}

/// A state or a step *shows* a sign if it is true of one of its facts.
pub(super) type Sign<'a> = &'a dyn Fn(Fact) -> bool;

pub(super) const NOTHING: Sign = &|_| false;

/// The runs of a system. A run is fair if each actor that can always move does.
pub(super) trait Space {
    /// Some of its states.
    type Region;

    /// The number of its states.
    fn states(&self) -> usize;

    /// An error if there are more. `None` stands for a queue that grew too long.
    fn finished(&self) -> Result<(), Option<Spent>>;

    /// Does some work, unless the budget ends first. No region outlives it.
    fn attempt<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> Option<T>;

    /// All that happens to a process in some step, and perhaps more.
    fn notes(&self) -> BTreeSet<(usize, Note)>;

    /// A shortest run that ends with a sign.
    fn first(&mut self, sign: Sign) -> Option<Vec<Turn>>;

    /// A fair run that in the end shows `never` no more, and `often` again and again.
    fn cycle(&mut self, within: Option<&Self::Region>, never: Sign, often: Sign) -> Option<Lasso<Turn>>;

    /// A terminal component, as near as may be, that shows `often` and not `never`.
    fn trap(&mut self, never: Sign, often: Sign) -> Option<Self::Region>;

    /// Whether a terminal component, or else the whole, shows a sign.
    fn shows(&mut self, trap: Option<&Self::Region>, sign: Sign) -> bool;

    /// A shortest run into a region.
    fn enter(&mut self, region: &Self::Region) -> Option<Vec<Turn>>;
}
