//! Sets of states as decision diagrams, for systems of many small parts whose states are too many to list.
//!
//! A state is a tuple with a value for each *level*. Parts that are far apart hardly constrain each
//! other, so the diagram grows with their number where the states grow exponentially.

mod order;
mod relation;
#[cfg(test)]
mod tests;

pub(crate) use order::arrange;
pub(crate) use relation::{Relation, Rewrite};

use crate::graph::{Budget, Numbering};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeSet;
use std::rc::Rc;

/// A budget's state is worth this many words of nodes, and this many remembered results.
const WORDS_PER_STATE: usize = 64;
const RESULTS_PER_STATE: usize = 7;
/// What a node takes besides its branches.
const NODE_WORDS: usize = 8;

/// The value of one level.
pub(crate) type Value = u32;

/// A set of tuples in a [`Forest`]. Equal sets are the same node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Set(u32);

impl Set {
    pub const EMPTY: Self = Self(0);
    /// The tuple of no values, in which every path ends.
    const END: Self = Self(1);
    /// As a bound only: every tuple.
    pub const ALL: Self = Self(2);

    pub fn is_empty(self) -> bool {
        self == Self::EMPTY
    }
}

/// A first value, and all that may follow it. Those of a node are in order, and none is empty.
type Branch = (Value, Set);

#[derive(Clone, Copy, PartialEq, Eq)]
enum Operation {
    Union,
    Intersection,
    Difference,
}

/// The nodes of some sets. Once it is [spent](Self::spent), its answers mean nothing.
pub(crate) struct Forest {
    nodes: Numbering<Rc<[Branch]>>,
    words: usize,
    /// By the tag of an operation and its operands.
    results: FxHashMap<(u32, Set, Set), Set>,
    tags: u32,
    budget: Budget,
    is_overdue: bool,
    is_full: bool,
}

impl Forest {
    pub fn new(budget: Budget) -> Self {
        let reserved = [&[][..], &[(0, Set::EMPTY)], &[(1, Set::EMPTY)]];
        Self {
            nodes: reserved.into_iter().map(Rc::from).collect(),
            words: 0,
            results: FxHashMap::default(),
            tags: Operation::Difference as u32 + 1,
            budget,
            is_overdue: false,
            is_full: false,
        }
    }

    /// If the budget has ended, whether it was the time.
    pub fn spent(&self) -> Option<bool> {
        (self.is_overdue || self.is_full).then_some(self.is_overdue)
    }

    /// A number of nodes to [roll back](Self::roll_back) to.
    pub fn mark(&self) -> usize {
        self.nodes.len()
    }

    /// Forgets every set that was made since the mark.
    pub fn roll_back(&mut self, mark: usize) {
        self.words -= self.nodes.drain(mark..).map(|node| node.len() + NODE_WORDS).sum::<usize>();
        self.results.clear();
    }

    pub fn singleton(&mut self, tuple: &[Value]) -> Set {
        tuple.iter().rfold(Set::END, |rest, &value| self.node(&[(value, rest)]))
    }

    pub fn contains(&self, set: Set, tuple: &[Value]) -> bool {
        !tuple.iter().fold(set, |set, &value| self.after(set, value)).is_empty()
    }

    /// The least member.
    pub fn pick(&self, mut set: Set) -> Option<Vec<Value>> {
        let mut tuple = Vec::new();
        while set != Set::END {
            let &(value, rest) = self.nodes[set.0 as usize].first()?;
            tuple.push(value);
            set = rest;
        }
        Some(tuple)
    }

    /// The number of members, which saturates.
    pub fn count(&self, set: Set) -> usize {
        let mut counts = FxHashMap::from_iter([(Set::EMPTY, 0), (Set::END, 1)]);
        for &node in self.levels(set).iter().rev().flatten() {
            let branches = self.nodes[node.0 as usize].iter();
            counts.insert(node, branches.fold(0, |sum: usize, (_, rest)| sum.saturating_add(counts[rest])));
        }
        counts[&set]
    }

    /// For each level, the values that some member has there.
    pub fn values(&self, set: Set) -> Vec<BTreeSet<Value>> {
        let values = |node: &Set| self.nodes[node.0 as usize].iter().map(|branch| branch.0);
        self.levels(set).iter().map(|nodes| nodes.iter().flat_map(values).collect()).collect()
    }

    pub fn union(&mut self, a: Set, b: Set) -> Set {
        self.combine(Operation::Union, a, b)
    }

    pub fn intersection(&mut self, a: Set, b: Set) -> Set {
        self.combine(Operation::Intersection, a, b)
    }

    pub fn difference(&mut self, a: Set, b: Set) -> Set {
        self.combine(Operation::Difference, a, b)
    }

    fn combine(&mut self, operation: Operation, a: Set, b: Set) -> Set {
        let (a, b) = if operation == Operation::Difference { (a, b) } else { (a.min(b), a.max(b)) };
        match operation {
            Operation::Union if a.is_empty() || a == b => return b,
            Operation::Intersection if a.is_empty() || a == b => return a,
            Operation::Intersection if a == Set::ALL => return b,
            Operation::Intersection if b == Set::ALL => return a,
            Operation::Difference if a.is_empty() || a == b => return Set::EMPTY,
            Operation::Difference if b.is_empty() => return a,
            _ => {}
        }
        self.remember((operation as u32, a, b), |forest| {
            let (left, right) = (forest.branches(a), forest.branches(b));
            let mut branches = Vec::with_capacity(left.len() + right.len());
            let mut sides = [left.iter().peekable(), right.iter().peekable()];
            while let Some(value) = sides.iter_mut().filter_map(|side| Some(side.peek()?.0)).min() {
                let [a, b] = sides
                    .each_mut()
                    .map(|side| side.next_if(|it| it.0 == value).map_or(Set::EMPTY, |it| it.1));
                let rest = forest.combine(operation, a, b);
                branches.extend((!rest.is_empty()).then_some((value, rest)));
            }
            forest.node(&branches)
        })
    }

    fn levels(&self, set: Set) -> Vec<FxHashSet<Set>> {
        let below = |nodes: &FxHashSet<Set>| {
            Some(nodes.iter().flat_map(|node| self.nodes[node.0 as usize].iter().map(|it| it.1)).collect())
        };
        let is_inner = |nodes: &FxHashSet<Set>| nodes.iter().any(|&node| node > Set::ALL);
        std::iter::successors(Some(FxHashSet::from_iter([set])), below).take_while(is_inner).collect()
    }

    fn branches(&self, set: Set) -> Rc<[Branch]> {
        Rc::clone(&self.nodes[set.0 as usize])
    }

    /// What may follow a first value.
    fn after(&self, set: Set, value: Value) -> Set {
        if set == Set::ALL {
            return set;
        }
        let branches = &self.nodes[set.0 as usize];
        branches.binary_search_by_key(&value, |branch| branch.0).map_or(Set::EMPTY, |at| branches[at].1)
    }

    fn node(&mut self, branches: &[Branch]) -> Set {
        let known = self.nodes.get_index_of(branches).unwrap_or_else(|| {
            self.words += branches.len() + NODE_WORDS;
            self.is_full |= self.words / WORDS_PER_STATE > self.budget.states;
            self.nodes.insert_full(branches.into()).0
        });
        Set(known as u32)
    }

    fn remember(&mut self, key: (u32, Set, Set), compute: impl FnOnce(&mut Self) -> Set) -> Set {
        if self.spent().is_some() {
            return Set::EMPTY;
        }
        if let Some(&known) = self.results.get(&key) {
            return known;
        }
        let result = compute(self);
        if self.results.len() / RESULTS_PER_STATE >= self.budget.states {
            self.results.clear();
        }
        self.results.insert(key, result);
        self.is_overdue |= self.results.len().is_multiple_of(1024) && self.budget.is_overdue();
        result
    }
}
