//! From a formula to a generalised Büchi automaton, with acceptance on its edges.
//!
//! A state is a set of obligations: formulas in negation normal form that the rest of the word must
//! satisfy. A run is accepting if it does not postpone any `U` forever.

use super::alphabet::Letter;
use super::formula::{Binary, Formula, Unary};
use crate::graph::intern;

/// The automaton of a formula would be past a limit of size.
#[derive(Debug)]
pub(crate) struct TooComplex;

/// The elementary steps that the compilation of one formula may still take.
pub(super) struct Budget(usize);

impl Budget {
    pub fn new() -> Self {
        Self(1 << 23)
    }

    pub fn spend(&mut self, steps: usize) -> Result<(), TooComplex> {
        self.0 = self.0.checked_sub(steps).ok_or(TooComplex)?;
        Ok(())
    }
}

/// A set of obligations, one bit each.
type Obligations = u64;

/// A formula in negation normal form, whose operands are earlier nodes.
#[derive(Clone, Copy, PartialEq)]
enum Node {
    Constant(bool),
    Literal(usize, bool),
    And(usize, usize),
    Or(usize, usize),
    Next(usize),
    Until(usize, usize),
    Release(usize, usize),
}

/// One way to satisfy a formula: what it asks of this letter, and of the rest of the word.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Cover {
    pub present: Letter,
    pub absent: Letter,
    next: Obligations,
    pub postponed: Obligations,
}

impl Cover {
    pub fn reads(self, letter: Letter) -> bool {
        self.present & !letter == 0 && self.absent & letter == 0
    }

    fn and(self, other: Self) -> Self {
        Self {
            present: self.present | other.present,
            absent: self.absent | other.absent,
            next: self.next | other.next,
            postponed: self.postponed | other.postponed,
        }
    }

    fn asks_no_more_than(self, other: Self) -> bool {
        self.and(other) == other
    }
}

/// Adds an alternative, unless it is contradictory or redundant.
fn offer(covers: &mut Vec<Cover>, new: Cover, budget: &mut Budget) -> Result<(), TooComplex> {
    budget.spend(covers.len() + 1)?;
    if new.present & new.absent == 0 && !covers.iter().any(|old| old.asks_no_more_than(new)) {
        covers.retain(|&old| !new.asks_no_more_than(old));
        covers.push(new);
    }
    Ok(())
}

fn either(mut left: Vec<Cover>, right: &[Cover], budget: &mut Budget) -> Result<Vec<Cover>, TooComplex> {
    right.iter().try_for_each(|&cover| offer(&mut left, cover, budget))?;
    Ok(left)
}

fn both(left: &[Cover], right: &[Cover], budget: &mut Budget) -> Result<Vec<Cover>, TooComplex> {
    let mut covers = Vec::new();
    for first in left {
        right.iter().try_for_each(|&second| offer(&mut covers, first.and(second), budget))?;
    }
    Ok(covers)
}

/// The subformulas of a formula, each stored once.
#[derive(Default)]
struct Closure {
    nodes: Vec<Node>,
    /// The expansion of each node that has needed one.
    covers: Vec<Option<Vec<Cover>>>,
    /// The node of each bit in [`Obligations`].
    obligations: Vec<usize>,
}

/// The nodes of a formula and of its negation.
type Dual = (usize, usize);

fn not((positive, negative): Dual) -> Dual {
    (negative, positive)
}

impl Closure {
    fn dual(&mut self, positive: Node, negative: Node) -> Dual {
        (intern(&mut self.nodes, positive), intern(&mut self.nodes, negative))
    }

    fn constant(&mut self, value: bool) -> Dual {
        self.dual(Node::Constant(value), Node::Constant(!value))
    }

    fn or(&mut self, a: Dual, b: Dual) -> Dual {
        self.dual(Node::Or(a.0, b.0), Node::And(a.1, b.1))
    }

    fn until(&mut self, a: Dual, b: Dual) -> Dual {
        self.dual(Node::Until(a.0, b.0), Node::Release(a.1, b.1))
    }

    fn normalise(&mut self, formula: &Formula) -> Dual {
        match formula {
            Formula::Constant(value) => self.constant(*value),
            Formula::Atom(atom) => self.dual(Node::Literal(*atom, true), Node::Literal(*atom, false)),
            Formula::Unary(operator, a) => {
                let (a, truth) = (self.normalise(a), self.constant(true));
                match operator {
                    Unary::Not => not(a),
                    Unary::Next => self.dual(Node::Next(a.0), Node::Next(a.1)),
                    Unary::Eventually => self.until(truth, a),
                    Unary::Always => not(self.until(truth, not(a))),
                }
            }
            Formula::Binary(operator, a, b) => {
                let (a, b) = (self.normalise(a), self.normalise(b));
                match operator {
                    Binary::Or => self.or(a, b),
                    Binary::And => not(self.or(not(a), not(b))),
                    Binary::Implies => self.or(not(a), b),
                    Binary::Iff => {
                        let (forth, back) = (self.or(not(a), b), self.or(not(b), a));
                        not(self.or(not(forth), not(back)))
                    }
                    Binary::Until => self.until(a, b),
                    Binary::Release => not(self.until(not(a), not(b))),
                    Binary::WeakUntil => {
                        let either = self.or(a, b);
                        not(self.until(not(b), not(either)))
                    }
                }
            }
        }
    }

    fn obligation(&mut self, node: usize) -> Result<Obligations, TooComplex> {
        Obligations::checked_shl(1, intern(&mut self.obligations, node) as u32).ok_or(TooComplex)
    }

    fn members(&self, set: Obligations) -> impl Iterator<Item = usize> {
        self.obligations.iter().enumerate().filter(move |(bit, _)| set >> bit & 1 != 0).map(|(_, &node)| node)
    }

    fn expand(&mut self, node: usize, budget: &mut Budget) -> Result<Vec<Cover>, TooComplex> {
        if let Some(covers) = &self.covers[node] {
            return Ok(covers.clone());
        }
        let free = Cover::default();
        let covers = match self.nodes[node] {
            Node::Constant(true) => vec![free],
            Node::Constant(false) => vec![],
            Node::Literal(atom, true) => vec![Cover { present: 1 << atom, ..free }],
            Node::Literal(atom, false) => vec![Cover { absent: 1 << atom, ..free }],
            Node::And(a, b) => both(&self.expand(a, budget)?, &self.expand(b, budget)?, budget)?,
            Node::Or(a, b) => either(self.expand(a, budget)?, &self.expand(b, budget)?, budget)?,
            Node::Next(a) => vec![Cover { next: self.obligation(a)?, ..free }],
            Node::Until(a, b) => {
                let next = self.obligation(node)?;
                let later =
                    both(&self.expand(a, budget)?, &[Cover { next, postponed: next, ..free }], budget)?;
                either(later, &self.expand(b, budget)?, budget)?
            }
            Node::Release(a, b) => {
                let later = Cover { next: self.obligation(node)?, ..free };
                let ends = either(self.expand(a, budget)?, &[later], budget)?;
                both(&ends, &self.expand(b, budget)?, budget)?
            }
        };
        self.covers[node] = Some(covers.clone());
        Ok(covers)
    }

    /// The obligations that one letter satisfies when it repeats forever.
    fn met_by_repeating(&self, letter: Letter) -> Obligations {
        let mut truth: Vec<bool> = Vec::with_capacity(self.nodes.len());
        for node in &self.nodes {
            truth.push(match *node {
                Node::Constant(value) => value,
                Node::Literal(atom, value) => (letter >> atom & 1 != 0) == value,
                Node::And(a, b) => truth[a] && truth[b],
                Node::Or(a, b) => truth[a] || truth[b],
                Node::Next(last) | Node::Until(_, last) | Node::Release(_, last) => truth[last],
            });
        }
        self.obligations.iter().rev().fold(0, |set, &node| set << 1 | Obligations::from(truth[node]))
    }
}

pub(crate) struct Edge {
    pub cover: Cover,
    pub target: usize,
}

/// An automaton in which every edge leads to a state that accepts some word.
pub(crate) struct Buchi {
    states: Vec<Obligations>,
    edges: Vec<Vec<Edge>>,
    met_by_repeating: Vec<Obligations>,
}

impl Buchi {
    pub const INITIAL: usize = 0;

    /// The automaton of a formula, for a search that follows its [edges](Self::edges).
    pub fn of(formula: &Formula) -> Result<Self, TooComplex> {
        // Only verification asks for it, and that can wait longer than the start of a check.
        Self::new(formula, 0, &mut Budget(1 << 30))
    }

    pub(super) fn new(formula: &Formula, letters: usize, budget: &mut Budget) -> Result<Self, TooComplex> {
        let mut closure = Closure::default();
        let (root, _) = closure.normalise(formula);
        closure.covers.resize(closure.nodes.len(), None);
        let mut states = vec![closure.obligation(root)?];
        let mut edges = Vec::new();
        while let Some(&state) = states.get(edges.len()) {
            let mut covers = vec![Cover::default()];
            for node in closure.members(state).collect::<Vec<_>>() {
                covers = both(&covers, &closure.expand(node, budget)?, budget)?;
            }
            budget.spend(covers.len() * states.len())?;
            let edge = |cover: Cover| Edge { cover, target: intern(&mut states, cover.next) };
            edges.push(covers.into_iter().map(edge).collect());
        }
        let met_by_repeating =
            (0..letters).map(|letter| closure.met_by_repeating(letter as Letter)).collect();
        let mut automaton = Self { states, edges, met_by_repeating };
        automaton.prune(budget)?;
        Ok(automaton)
    }

    /// Removes the edges into states without an accepting run, by the fixpoint of Emerson and Lei.
    fn prune(&mut self, budget: &mut Budget) -> Result<(), TooComplex> {
        let untils = self.edges.iter().flatten().fold(0, |set, edge| set | edge.cover.postponed);
        let untils = (0..Obligations::BITS).map(|bit| 1 << bit).filter(|until| untils & until != 0);
        loop {
            let before = self.edge_count();
            // The empty condition asks only that the run can go on.
            for until in untils.clone().chain([0]) {
                let live = self.can_fulfil(until, budget)?;
                self.edges.iter_mut().for_each(|edges| edges.retain(|edge| live[edge.target]));
            }
            if self.edge_count() == before {
                return Ok(());
            }
        }
    }

    fn edge_count(&self) -> usize {
        self.edges.iter().map(Vec::len).sum()
    }

    /// For each state, whether it can reach an edge that does not postpone this obligation.
    fn can_fulfil(&self, until: Obligations, budget: &mut Budget) -> Result<Vec<bool>, TooComplex> {
        let mut able = vec![false; self.states.len()];
        loop {
            budget.spend(self.edge_count())?;
            let helps = |edge: &Edge| edge.cover.postponed & until == 0 || able[edge.target];
            let next: Vec<bool> = self.edges.iter().map(|edges| edges.iter().any(helps)).collect();
            if next == able {
                return Ok(able);
            }
            able = next;
        }
    }

    /// The edges of each state.
    pub fn edges(&self) -> &[Vec<Edge>] {
        &self.edges
    }

    /// The states that a letter leads to, in order, without those that only add obligations to another.
    pub(super) fn successors(
        &self,
        states: &[usize],
        letter: Letter,
        budget: &mut Budget,
    ) -> Result<Vec<usize>, TooComplex> {
        let implies = |a: usize, b: usize| self.states[b] & !self.states[a] == 0;
        let mut targets = Vec::new();
        for &state in states {
            budget.spend(self.edges[state].len())?;
            for &Edge { cover, target } in &self.edges[state] {
                if cover.reads(letter) && !targets.iter().any(|&known| implies(target, known)) {
                    targets.retain(|&known| !implies(known, target));
                    targets.push(target);
                }
            }
        }
        targets.sort_unstable();
        Ok(targets)
    }

    /// Whether a state accepts one letter repeated forever.
    pub fn accepts_forever(&self, state: usize, letter: Letter) -> bool {
        self.states[state] & !self.met_by_repeating[usize::from(letter)] == 0
    }
}
