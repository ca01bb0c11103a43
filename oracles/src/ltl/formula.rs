//! Formulas, as they are written.

use super::facts::Facts;

/// Whom an atom is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Subject {
    First,
    Second,
    Anyone,
    /// Anyone but the first variable.
    Another,
}

/// One fact about one subject.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Atom {
    pub subject: Subject,
    pub fact: Facts,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Unary {
    Not,
    Next,
    Eventually,
    Always,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Binary {
    And,
    Or,
    Implies,
    Iff,
    Until,
    WeakUntil,
    Release,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Formula {
    Constant(bool),
    /// An index into the atoms of the clause, which is also its bit in a letter.
    Atom(usize),
    Unary(Unary, Box<Formula>),
    Binary(Binary, Box<Formula>, Box<Formula>),
}

impl Formula {
    pub fn under(self, operator: Unary) -> Self {
        Self::Unary(operator, Box::new(self))
    }

    /// The `a` of `G(a -> b)`.
    pub fn premise(&self) -> Option<&Self> {
        let Self::Unary(Unary::Always, body) = self else { return None };
        let Self::Binary(Binary::Implies, premise, _) = &**body else { return None };
        Some(premise)
    }
}
