//! What an analysis finds in a group of processes.

use super::{Note, Turn};
use crate::graph::{Budget, Graph, Lasso, Spent};
use std::collections::BTreeSet;

/// What becomes of a wait for a grant, at worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum WaitClass {
    /// Every fair continuation ends it.
    Delay,
    /// It can always end, but others can overtake it forever.
    Starvation,
    /// The grant came while the process was not listening.
    LateSubscription,
    /// No continuation ends it.
    Blocking,
}

/// A process that does not always get a resource at once.
#[derive(Clone, Debug)]
pub struct Wait {
    /// Who waits.
    pub process: usize,
    /// For what.
    pub resource: usize,
    /// How badly.
    pub class: WaitClass,
    /// A shortest run to the wait, with the cycle in which it starves.
    pub run: Lasso<Turn>,
}

/// A part of the states that has no exit, in which some waits never end.
#[derive(Clone, Debug)]
pub struct Impasse {
    /// A shortest run into it, and what can still go on there.
    pub run: Lasso<Turn>,
    /// Each process, the resource that it waits for, and the process that holds that for good.
    pub waits: Vec<(usize, usize, Option<usize>)>,
    /// The state of each process of the group where the prefix ends.
    pub states: Vec<(usize, usize)>,
    /// The classes of its waits.
    pub classes: BTreeSet<WaitClass>,
    /// Whether the waits form a circle, or no process can move.
    pub is_deadlock: bool,
    /// Whether processes keep asking there, and none makes progress.
    pub is_livelock: bool,
}

impl Impasse {
    /// Whether one of its waits is a cause: the holder waits for nothing, or in the end for the waiter.
    pub fn is_cause(&self, wait: &(usize, usize, Option<usize>)) -> bool {
        !self.waits.iter().any(|other| Some(other.0) == wait.2) || self.is_circular(wait)
    }

    pub(super) fn is_circular(&self, &(waiter, _, holder): &(usize, usize, Option<usize>)) -> bool {
        let awaited = Graph::unfold(holder, Budget::UNLIMITED, |&process, next| {
            next.extend(self.waits.iter().filter(|wait| Some(wait.0) == process).map(|wait| ((), wait.2)));
        });
        awaited.number(&Some(waiter)).is_some()
    }
}

/// A lost event or a forbidden input.
#[derive(Clone, Debug)]
pub struct Mishap {
    /// Whose it is.
    pub process: usize,
    /// What it is.
    pub note: Note,
    /// A shortest run that ends with it.
    pub run: Lasso<Turn>,
}

/// A state that its process enters and never leaves, though it is not final and awaits no grant.
#[derive(Clone, Debug)]
pub struct Dangling {
    /// The process.
    pub process: usize,
    /// The state.
    pub state: usize,
    /// A shortest run to it.
    pub run: Lasso<Turn>,
}

/// All that was found among processes that share resources with no others.
#[derive(Clone, Debug)]
pub struct Group {
    /// Its processes.
    pub processes: Vec<usize>,
    /// The states that were explored.
    pub states: usize,
    /// An error if there are more. `None` stands for a queue that grows without end.
    pub finished: Result<(), Option<Spent>>,
    /// Each kind of lost event and of forbidden input.
    pub mishaps: Vec<Mishap>,
    /// The nearest impasse of each wait that has one.
    pub impasses: Vec<Impasse>,
    /// A fair cycle with requests and no progress.
    pub livelock: Option<Lasso<Turn>>,
    /// The class of each wait. Delays are listed only if the search finished.
    pub waits: Vec<Wait>,
    /// The dangling states, if the search finished.
    pub dangling: Vec<Dangling>,
}

impl Group {
    pub(super) fn new(processes: &[usize], states: usize) -> Self {
        let (mishaps, impasses, waits, dangling) = Default::default();
        Self {
            processes: processes.into(),
            states,
            finished: Ok(()),
            mishaps,
            impasses,
            livelock: None,
            waits,
            dangling,
        }
    }

    pub(super) fn wait(&self, pair: (usize, usize)) -> Option<&Wait> {
        self.waits.iter().find(|wait| (wait.process, wait.resource) == pair)
    }

    /// If it has found nothing and is unfinished, it takes over the findings of an earlier search.
    pub(super) fn or(self, earlier: Self) -> Self {
        let is_blank = self.finished.is_err() && self.mishaps.is_empty() && self.impasses.is_empty();
        if is_blank { Self { states: self.states, finished: self.finished, ..earlier } } else { self }
    }
}
