//! One guarded rule: when it fires, and what it does.

use super::guard::{Bindings, Context, Guard, Selector, Term, Variable};
use super::state::ListKind;
use super::{Outcomes, Returns};
use crate::ReplyKind;
use crate::ltl::Symmetry;
use std::collections::BTreeSet;
use std::ops::ControlFlow;

/// A rule of a compiled spec.
#[derive(Clone, Debug)]
pub struct Rule {
    /// Its own name, or else one like `busy_i: free j`. No two rules of a spec have the same.
    pub name: String,
    /// Its control state, as an index into [`Spec::state_names`](super::Spec::state_names).
    pub state: usize,
    /// The rule as it was written, without its name, on one line.
    pub text: String,
    /// The file in which it was written.
    pub file: String,
    /// The line on which it starts, from 1.
    pub line: usize,
    /// Whether it forbids its input.
    pub forbids: bool,
    /// Whether its author chose its place, with `before` or by replacing a rule.
    pub(crate) placed: bool,
    pub(crate) trigger: Trigger,
    pub(crate) binders: Vec<(Variable, Binder)>,
    pub(crate) guard: Guard,
    /// One for each alternative and each order of its replies.
    pub(crate) effects: Vec<Effect>,
}

/// The first register that holds the sender, or the number of registers if none does. Either way
/// it is also the sender's [`Variable`].
pub(crate) type Role = usize;

/// A stimulus as the core sees it, with a role in place of the sender's number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Trigger {
    Tick,
    Internal,
    Request(Role),
    Free(Role),
}

impl Trigger {
    /// How many triggers there are with so many registers.
    pub fn count(registers: usize) -> usize {
        Self::Free(registers).column() + 1
    }

    /// The triggers that can occur in a control state with so many registers.
    pub fn all(registers: usize) -> impl Iterator<Item = Self> {
        let calls = (0..=registers).flat_map(|role| [Self::Request(role), Self::Free(role)]);
        calls.chain([Self::Tick, Self::Internal])
    }

    /// Its column in the table of rules.
    #[inline]
    pub fn column(self) -> usize {
        match self {
            Self::Tick => 0,
            Self::Internal => 1,
            Self::Request(role) => 2 + 2 * role,
            Self::Free(role) => 3 + 2 * role,
        }
    }

    pub fn sender(self) -> Option<Variable> {
        match self {
            Self::Request(role) | Self::Free(role) => Some(role),
            Self::Tick | Self::Internal => None,
        }
    }
}

/// How a rule gives a value to a variable. With no value to give, the rule does not match.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Binder {
    /// `with`: this one process.
    With(Selector),
    /// `for`: any member of the list.
    For(usize),
}

/// A change to a list or a counter.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Update {
    Add(Variable, usize),
    Remove(Variable, usize),
    Increment(usize),
    Decrement(usize),
    Set(usize, Term),
}

/// One thing that a rule may do.
#[derive(Clone, Debug, Default)]
pub(crate) struct Effect {
    pub returns: Returns,
    pub replies: Vec<(ReplyKind, Variable)>,
    pub goto: Option<(usize, Vec<Variable>)>,
    pub updates: Vec<Update>,
}

impl Effect {
    #[inline]
    fn apply(&self, context: &Context, bindings: &Bindings, outcomes: &mut Outcomes) {
        let layout = context.layout;
        let outcome = outcomes.push(self.returns, context.state);
        outcome.replies.extend(self.replies.iter().map(|&(kind, receiver)| (kind, bindings[receiver])));
        let state = &mut outcome.state;
        // Before the updates, so that they can set the counters that it restarts.
        if let Some((control, arguments)) = &self.goto {
            layout.goto(state, *control, arguments.iter().map(|&argument| bindings[argument]));
        }
        for &update in &self.updates {
            match update {
                Update::Add(process, list) => layout.add(state, list, bindings[process]),
                Update::Remove(process, list) => layout.remove(state, list, bindings[process]),
                Update::Increment(counter) => {
                    layout.set_counter(state, counter, layout.counter(state, counter) + 1);
                }
                Update::Decrement(counter) => {
                    layout.set_counter(state, counter, layout.counter(state, counter).saturating_sub(1));
                }
                Update::Set(counter, term) => layout.set_counter(state, counter, term.value(context)),
            }
        }
    }
}

impl Rule {
    /// The control states that it may lead to, in ascending order.
    pub fn targets(&self) -> Vec<usize> {
        let target = |effect: &Effect| effect.goto.as_ref().map_or(self.state, |&(state, _)| state);
        self.effects.iter().map(target).collect::<BTreeSet<_>>().into_iter().collect()
    }

    /// Whether it matches whenever its trigger does.
    #[inline]
    pub(crate) fn is_unconditional(&self) -> bool {
        self.binders.is_empty() && self.guard.constant() == Some(true)
    }

    pub(crate) fn has_choice(&self) -> bool {
        self.effects.len() > 1 || self.binders.iter().any(|(_, binder)| matches!(binder, Binder::For(_)))
    }

    pub(crate) fn symmetry(&self, lists: &[ListKind]) -> Symmetry {
        let selectors = self.binders.iter().filter_map(|(_, binder)| match binder {
            Binder::With(selector) => Some(selector.symmetry(lists)),
            Binder::For(_) => None,
        });
        selectors.fold(self.guard.symmetry(), Ord::max)
    }

    #[inline]
    pub(crate) fn matches(&self, context: &Context, bindings: &mut Bindings) -> bool {
        self.is_unconditional()
            || self.each_match(0, context, bindings, &mut |_| ControlFlow::Break(())).is_break()
    }

    /// Appends its outcomes if it matches, and says whether it did.
    #[inline]
    pub(crate) fn fire(&self, context: &Context, bindings: &mut Bindings, outcomes: &mut Outcomes) -> bool {
        let mut matched = false;
        let _ = self.each_match(0, context, bindings, &mut |bindings| {
            matched = true;
            self.effects.iter().for_each(|effect| effect.apply(context, bindings, outcomes));
            ControlFlow::Continue(())
        });
        matched
    }

    /// Visits each way to bind the variables from binder `next` on that satisfies the guard.
    fn each_match(
        &self,
        next: usize,
        context: &Context,
        bindings: &mut Bindings,
        visit: &mut impl FnMut(&Bindings) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let Some(&(variable, binder)) = self.binders.get(next) else {
            return if self.guard.holds(context, bindings) {
                visit(bindings)
            } else {
                ControlFlow::Continue(())
            };
        };
        let selected;
        let candidates = match binder {
            Binder::With(selector) => {
                selected = selector.select(context, bindings);
                selected.as_slice()
            }
            Binder::For(list) => context.members(list),
        };
        candidates.iter().try_for_each(|&candidate| {
            bindings[variable] = candidate;
            self.each_match(next + 1, context, bindings, visit)
        })
    }
}
