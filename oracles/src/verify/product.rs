//! The product of a graph and the Büchi automaton of a negated formula.

use super::Obstacle;
use crate::graph::{Budget, Debts, Graph, Lasso};
use crate::ltl::formula::{Formula, Unary};
use crate::ltl::{Buchi, Letter};

/// What the search must know of a step.
pub(super) struct Stride {
    /// The positions that it adds to the word.
    pub letters: [Option<Letter>; 2],
    /// Whether only such steps may follow it.
    pub is_final: bool,
    /// Its debts to fairness, in the lower 64 bits. `None` if it must not recur forever.
    pub debts: Option<Debts>,
}

/// A fair run of the graph on which the formula is false.
pub(super) fn refute<S, L>(
    graph: &Graph<S, L>,
    formula: &Formula,
    budget: Budget,
    stride: impl Fn(&L) -> Stride,
) -> Result<Option<Lasso>, Obstacle> {
    let buchi = Buchi::of(&formula.clone().under(Unary::Not))?;
    let strides: Vec<_> = graph.edges().iter().map(|edge| stride(&edge.label)).collect();
    let (mut runs, mut longer) = (Vec::new(), Vec::new());
    let product = Graph::unfold((0, Buchi::INITIAL, false), budget, |&(state, watch, ended), successors| {
        for (number, edge) in graph.leaving(state) {
            let Stride { letters, is_final, .. } = strides[number];
            if ended && !is_final {
                continue;
            }
            // A step that is no position fulfils nothing, so a run of such steps is no word.
            runs.push((watch, u64::MAX));
            for letter in letters.into_iter().flatten() {
                for (watch, postponed) in runs.drain(..) {
                    let enabled = buchi.edges()[watch].iter().filter(|edge| edge.cover.reads(letter));
                    longer.extend(enabled.map(|edge| (edge.target, postponed & edge.cover.postponed)));
                }
                std::mem::swap(&mut runs, &mut longer);
            }
            let steps = runs
                .drain(..)
                .map(|(watch, postponed)| ((number, postponed), (edge.target(), watch, is_final)));
            successors.extend(steps);
        }
    });
    let run = product.fair_cycle(|edge| {
        let (number, postponed) = edge.label;
        Some(strides[number].debts? | Debts::from(postponed) << u64::BITS)
    });
    if run.is_none() {
        graph.finished().and(product.finished())?;
    }
    Ok(run.map(|run| run.map(|edge| product.edges()[edge].label.0).tightened()))
}
