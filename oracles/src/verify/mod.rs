//! Checks a spec itself: its rules, the properties that it promises, and the claims about its core.
//!
//! Resources are independent, so one stands for any number of them.
//!
//! ```
//! use arbcheck_oracles::graph::Budget;
//! use arbcheck_oracles::spec::Spec;
//! use arbcheck_oracles::verify::{self, Extent, Fairness, Judgement, Verifier};
//!
//! let spec = Spec::builtin("index", &[])?;
//! let mut verifier = Verifier::new(&spec, verify::default_topology(&spec), Budget::states(10_000));
//! for property in spec.properties() {
//!     assert!(matches!(verifier.check(property, Fairness::Drain), Judgement::Holds(Extent::EverySize)));
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod core;
mod model;
mod product;
mod properties;
mod rules;
pub(crate) mod symmetry;
#[cfg(test)]
mod tests;
mod vet;

pub use self::core::{Core, CoreStep};
pub use model::Move;
pub use properties::{Counterexample, Fairness, Verifier};
pub use rules::{Flaw, Inspection, Suspicion, inspect};
pub(crate) use vet::vet;

use crate::Topology;
use crate::graph::Spent;
use crate::ltl::{Symmetry, TooComplex};
use crate::spec::Spec;

/// For which topologies a result is known.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Extent {
    /// For the processes that were explored, with any number of resources.
    TheseProcesses,
    /// For any numbers of processes and resources.
    EverySize,
}

/// What became of a formula.
#[derive(Clone, Debug)]
pub enum Judgement<C> {
    /// Every run satisfies it.
    Holds(Extent),
    /// Every run satisfies it, and none meets its premise.
    Vacuous,
    /// This run does not.
    Fails(C),
    /// The check did not finish.
    Open(Obstacle),
}

/// Why a check did not finish.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Obstacle {
    /// The budget ended.
    Spent(Spent),
    /// The automaton of the negated formula would be too large.
    Formula,
    /// The spec has no finite core.
    NoCore,
}

impl From<Spent> for Obstacle {
    fn from(spent: Spent) -> Self {
        Self::Spent(spent)
    }
}

impl From<TooComplex> for Obstacle {
    fn from(_: TooComplex) -> Self {
        Self::Formula
    }
}

/// Priorities for so many processes: equal shares of up to three levels, lowest first.
pub fn spread_priorities(spec: &Spec, processes: usize) -> Vec<u32> {
    let levels = spec.max_levels().unwrap_or(3).min(3).min(processes);
    (0..processes).map(|process| 1 + (process * levels / processes) as u32).collect()
}

/// Enough processes for a result about every size where there can be one, and otherwise six.
pub fn default_topology(spec: &Spec) -> Topology {
    // Besides the registers: the two that a property watches, and a stranger.
    let each = spec.machine().layout.width() + 3;
    let on_each = |levels: usize, each| (1..=levels as u32).flat_map(|level| vec![level; each]).collect();
    let priorities = match (symmetry::of_rules(spec), spec.max_levels()) {
        (Symmetry::Full, levels) => on_each(levels.unwrap_or(2).min(2), each.max(6)),
        (Symmetry::ByPriority, Some(levels @ ..=4)) if !spec.has_lists() => on_each(levels, each),
        _ => spread_priorities(spec, 6),
    };
    Topology::new(priorities, 1).expect("the size is within the limits")
}
