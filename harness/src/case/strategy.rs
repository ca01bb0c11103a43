//! Cases for proptest.

use super::Case;
use proptest::prelude::{Arbitrary, BoxedStrategy, Rng, Strategy};
use proptest::strategy::{NewTree, ValueTree};
use proptest::test_runner::TestRunner;

/// The most bytes that a case is drawn from.
const SIZE: usize = 200;

/// The proptest strategy for a [`Case`], which is also `any::<Case>()`.
///
/// ```
/// use proptest::prelude::*;
/// use std::sync::Mutex;
///
/// proptest!(|(case in arbcheck::cases(), resources in 1..4_usize)| {
///     arbcheck::try_lock(|| Mutex::new(()), |m| m.try_lock().ok()).resources(resources).assert_passes(&case);
/// });
/// ```
pub fn cases() -> impl Strategy<Value = Case> + Clone {
    Cases
}

#[derive(Clone, Debug)]
struct Cases;

impl Strategy for Cases {
    type Tree = Shrinker;
    type Value = Case;

    fn new_tree(&self, runner: &mut TestRunner) -> NewTree<Self> {
        let failing = Case::random(runner.rng().next_u64(), SIZE);
        Ok(Shrinker { failing, candidate: None, place: 0, gained: false })
    }
}

impl Arbitrary for Case {
    type Parameters = ();
    type Strategy = BoxedStrategy<Self>;

    fn arbitrary_with((): ()) -> Self::Strategy {
        Cases.boxed()
    }
}

/// Goes through [`Case::shrink`]. proptest allows only so many steps, so after a success it keeps
/// its place in that list, and starts again only at the end.
struct Shrinker {
    failing: Case,
    candidate: Option<Case>,
    place: usize,
    /// Whether a candidate has failed since the start of the list.
    gained: bool,
}

impl Shrinker {
    fn advance(&mut self) -> bool {
        self.candidate = self.failing.shrink().nth(self.place);
        if self.candidate.is_none() && std::mem::take(&mut self.gained) {
            (self.place, self.candidate) = (0, self.failing.shrink().next());
        }
        self.candidate.is_some()
    }
}

impl ValueTree for Shrinker {
    type Value = Case;

    fn current(&self) -> Case {
        self.candidate.as_ref().unwrap_or(&self.failing).clone()
    }

    fn simplify(&mut self) -> bool {
        if let Some(failing) = self.candidate.take() {
            self.place = if failing.minimal.get().is_some() { 0 } else { self.place };
            (self.failing, self.gained) = (failing, true);
        }
        self.advance()
    }

    fn complicate(&mut self) -> bool {
        // Going back to the failing case is a change too, after which proptest shrinks other values.
        let changes = self.candidate.is_some();
        if changes {
            self.place += 1;
            self.advance();
        }
        changes
    }
}
