//! The expressions of the language. They all read the state before the rule.

use super::State;
use super::state::{Layout, ListKind};
use crate::ltl::Symmetry;
use crate::{Process, Topology};
use std::cmp::{Ordering, Reverse};

/// The most process variables in a rule, with those of its state.
pub(crate) const MAX_VARIABLES: usize = 8;

/// The value of `unbounded`, which no size or counter reaches.
pub(crate) const UNBOUNDED: u32 = u32::MAX;

/// A process variable: first the state's registers, then those that the rule binds.
pub(crate) type Variable = usize;

/// The value of each [`Variable`].
pub(crate) type Bindings = [Process; MAX_VARIABLES];

/// What expressions read, apart from the variables.
#[derive(Clone, Copy)]
pub(crate) struct Context<'a> {
    pub layout: &'a Layout,
    pub state: &'a State,
    pub topology: &'a Topology,
}

impl Context<'_> {
    /// The bindings with only the state's registers set.
    #[inline]
    pub fn bindings(&self) -> Bindings {
        let mut bindings = Bindings::default();
        for (variable, &register) in bindings.iter_mut().zip(self.layout.registers(self.state)) {
            *variable = register;
        }
        bindings
    }

    #[inline]
    pub fn members(&self, list: usize) -> &[Process] {
        self.layout.members(self.state, list)
    }

    #[inline]
    fn priority(&self, process: Process) -> u32 {
        self.topology.priorities()[usize::from(process)]
    }
}

/// A number.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Term {
    Constant(u32),
    Size(usize),
    Counter(usize),
}

impl Term {
    #[inline]
    pub fn value(self, context: &Context) -> u32 {
        match self {
            Self::Constant(value) => value,
            Self::Size(list) => context.members(list).len() as u32,
            Self::Counter(counter) => context.layout.counter(context.state, counter),
        }
    }

    /// The least and the greatest value that it can have.
    fn bounds(self) -> (u32, u32) {
        match self {
            Self::Constant(value) => (value, value),
            Self::Size(_) | Self::Counter(_) => (0, u16::MAX.into()),
        }
    }
}

/// A relation between numbers, such as [`Ordering::is_le`].
pub(crate) type Relation = fn(Ordering) -> bool;

/// A condition. Its constructors fold what the parameters have already decided.
#[derive(Clone, Debug)]
pub(crate) enum Guard {
    Constant(bool),
    Not(Box<Guard>),
    All(Vec<Guard>),
    Any(Vec<Guard>),
    Same(Variable, Variable),
    Outranks(Variable, Variable),
    Member(Variable, usize),
    Compare(Term, Relation, Term),
}

impl Guard {
    /// Its value, if that is the same in every state.
    pub fn constant(&self) -> Option<bool> {
        match *self {
            Self::Constant(value) => Some(value),
            _ => None,
        }
    }

    pub fn negated(self) -> Self {
        match self {
            Self::Constant(value) => Self::Constant(!value),
            guard => Self::Not(Box::new(guard)),
        }
    }

    pub fn all(parts: Vec<Self>) -> Self {
        Self::join(parts, true, Self::All)
    }

    pub fn any(parts: Vec<Self>) -> Self {
        Self::join(parts, false, Self::Any)
    }

    fn join(mut parts: Vec<Self>, neutral: bool, join: fn(Vec<Self>) -> Self) -> Self {
        if parts.iter().any(|part| part.constant() == Some(!neutral)) {
            return Self::Constant(!neutral);
        }
        parts.retain(|part| part.constant().is_none());
        if parts.len() > 1 { join(parts) } else { parts.pop().unwrap_or(Self::Constant(neutral)) }
    }

    pub fn compare(left: Term, relation: Relation, right: Term) -> Self {
        let ((left_min, left_max), (right_min, right_max)) = (left.bounds(), right.bounds());
        let possible = left_min.cmp(&right_max)..=left_max.cmp(&right_min);
        let value = relation(*possible.start());
        let mut orderings = [Ordering::Less, Ordering::Equal, Ordering::Greater].into_iter();
        match orderings.any(|ordering| possible.contains(&ordering) && relation(ordering) != value) {
            true => Self::Compare(left, relation, right),
            false => Self::Constant(value),
        }
    }

    pub fn holds(&self, context: &Context, bindings: &Bindings) -> bool {
        match *self {
            Self::Constant(value) => value,
            Self::Not(ref guard) => !guard.holds(context, bindings),
            Self::All(ref parts) => parts.iter().all(|part| part.holds(context, bindings)),
            Self::Any(ref parts) => parts.iter().any(|part| part.holds(context, bindings)),
            Self::Same(a, b) => bindings[a] == bindings[b],
            Self::Outranks(a, b) => context.priority(bindings[a]) > context.priority(bindings[b]),
            Self::Member(process, list) => context.members(list).contains(&bindings[process]),
            Self::Compare(left, relation, right) => relation(left.value(context).cmp(&right.value(context))),
        }
    }

    pub fn symmetry(&self) -> Symmetry {
        match self {
            Self::Not(guard) => guard.symmetry(),
            Self::All(parts) | Self::Any(parts) => {
                parts.iter().map(Self::symmetry).fold(Symmetry::Full, Ord::max)
            }
            Self::Outranks(..) => Symmetry::ByPriority,
            _ => Symmetry::Full,
        }
    }
}

/// A process, or nobody.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Selector {
    Nobody,
    Variable(Variable),
    First(usize),
    Last(usize),
    /// The first of the members that have the highest priority.
    Highest(usize),
    /// The first member after the process, in cyclic order of numbers.
    NextAfter(Variable, usize),
}

impl Selector {
    #[inline]
    pub fn select(self, context: &Context, bindings: &Bindings) -> Option<Process> {
        let members = |list| context.members(list).iter().copied();
        match self {
            Self::Nobody => None,
            Self::Variable(variable) => Some(bindings[variable]),
            Self::First(list) => members(list).next(),
            Self::Last(list) => members(list).next_back(),
            Self::Highest(list) => members(list).min_by_key(|&member| Reverse(context.priority(member))),
            Self::NextAfter(after, list) => {
                members(list).min_by_key(|&member| (member <= bindings[after], member))
            }
        }
    }

    pub fn symmetry(self, lists: &[ListKind]) -> Symmetry {
        match self {
            // A set is ordered by number, so its order tells processes apart.
            Self::First(list) | Self::Last(list) | Self::Highest(list) if lists[list] == ListKind::Set => {
                Symmetry::None
            }
            Self::NextAfter(..) => Symmetry::None,
            Self::Highest(_) => Symmetry::ByPriority,
            _ => Symmetry::Full,
        }
    }
}
