//! What a spec asserts of its own states. No monitor can see those, so only verification checks it.

use super::guard::{Context, Guard, Variable};
use super::rule::Role;
use super::{Spec, State};
use crate::ltl::formula::Formula;
use crate::{InputKind, ReplyKind, Topology};

/// A condition that every reachable state must meet.
#[derive(Clone, Debug)]
pub struct Invariant {
    /// Its name.
    pub name: String,
    /// What follows the name, on one line.
    pub text: String,
    /// The control state that it is about, unless it is about them all.
    pub(crate) state: Option<usize>,
    /// A variable, and the list over whose members it ranges.
    pub(crate) each: Option<(Variable, usize)>,
    pub(crate) guard: Guard,
}

impl Invariant {
    pub(crate) fn holds(&self, spec: &Spec, state: &State, topology: &Topology) -> bool {
        if self.state.is_some_and(|control| control != state.control()) {
            return true;
        }
        let context = Context { layout: &spec.machine().layout, state, topology };
        let mut bindings = context.bindings();
        let Some((variable, list)) = self.each else { return self.guard.holds(&context, &bindings) };
        context.members(list).iter().all(|&member| {
            bindings[variable] = member;
            self.guard.holds(&context, &bindings)
        })
    }
}

/// An LTL formula over the states and roles of the core.
#[derive(Clone, Debug)]
pub struct Claim {
    /// Its name.
    pub name: String,
    /// What it says, in words or else as its formula.
    pub meaning: String,
    /// The formula, on one line.
    pub text: String,
    pub(crate) atoms: Vec<CoreAtom>,
    pub(crate) formula: Formula,
}

/// Whom a name in a claim stands for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Who {
    Anyone,
    /// Pairs of a control state and the role that has the name there.
    Named(Vec<(usize, Role)>),
}

impl Who {
    pub fn is(&self, state: usize, role: Role) -> bool {
        match self {
            Self::Anyone => true,
            Self::Named(roles) => roles.contains(&(state, role)),
        }
    }
}

/// What a claim reads of one step. Roles are those of the state before the step.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum CoreAtom {
    /// The step leads to this control state.
    In(usize),
    /// A request or a free.
    Input(InputKind, Who),
    Tick,
    Reply(ReplyKind, Who),
    Outranks(Who, Who),
}
