//! The search for a fair cycle, which is what refutes "eventually".

use super::{Budget, Edge, Graph, Lasso};
use std::ops::ControlFlow;

/// The conditions that a step leaves unmet, one bit each. A cycle is fair if no condition stays
/// unmet on all of its steps. That covers Büchi acceptance and weak fairness alike.
pub(crate) type Debts = u128;

const UNSEEN: u32 = u32::MAX;

impl<S, L> Graph<S, L> {
    /// A fair cycle that is as near to the start as any, with a shortest path to it. The cycle
    /// keeps to the edges for which `debts` has an answer; the path may take any.
    pub fn fair_cycle(&self, debts: impl Fn(&Edge<L>) -> Option<Debts>) -> Option<Lasso> {
        let components = self.components(|edge| debts(edge).is_some());
        let inside =
            |edge: &Edge<L>| debts(edge).filter(|_| components[edge.source()] == components[edge.target()]);
        let mut unmet: Vec<Option<Debts>> = vec![None; self.len()];
        for edge in self.edges() {
            if let Some(debts) = inside(edge) {
                *unmet[components[edge.source()] as usize].get_or_insert(debts) &= debts;
            }
        }
        let entry = (0..self.len()).find(|&state| unmet[components[state] as usize] == Some(0))?;

        // Go to the nearest step that pays a debt until none is left, and then back to the entry.
        let (mut cycle, mut at, mut owed) = (Vec::new(), entry, Debts::MAX);
        while owed != 0 || at != entry {
            let ends = |edge: &Edge<L>| match (owed, inside(edge)) {
                (1.., Some(debts)) => owed & debts != owed,
                _ => edge.target() == entry,
            };
            for edge in self.route(at, |edge| inside(edge).is_some(), ends)? {
                owed &= inside(&self.edges[edge])?;
                at = self.edges[edge].target();
                cycle.push(edge);
            }
        }
        Some(Lasso { prefix: self.path_to(entry), cycle })
    }

    /// A shortest path of admitted edges from a state, up to and including one that `ends` it.
    pub fn route(
        &self,
        from: usize,
        admits: impl Fn(&Edge<L>) -> bool,
        ends: impl Fn(&Edge<L>) -> bool,
    ) -> Option<Vec<usize>> {
        let search = Graph::explore(Some(from), Budget::UNLIMITED, |&state, successors| {
            let Some(state) = state else { return ControlFlow::Break(()) };
            let admitted = self.leaving(state).filter(|(_, edge)| admits(edge));
            successors.extend(admitted.map(|(number, edge)| (number, (!ends(edge)).then(|| edge.target()))));
            ControlFlow::Continue(())
        });
        Some(search.labels(search.path_to(search.goal()?)))
    }

    /// The strongly connected component of each state, by Tarjan's algorithm without recursion.
    /// No admitted edge leads to a component with a greater number.
    pub fn components(&self, admits: impl Fn(&Edge<L>) -> bool) -> Vec<u32> {
        let mut components = vec![UNSEEN; self.len()];
        // For a state on the stack, the lowest place there that it is known to reach.
        let mut low = vec![UNSEEN; self.len()];
        let (mut stack, mut calls, mut count) = (Vec::new(), Vec::new(), 0);
        for root in 0..self.len() {
            let mut entering = (low[root] == UNSEEN).then_some(root);
            loop {
                if let Some(state) = entering.take() {
                    low[state] = stack.len() as u32;
                    calls.push((state, stack.len(), self.span(state)));
                    stack.push(state);
                }
                let Some((state, place, edges)) = calls.last_mut() else { break };
                let Some(edge) = self.edges[edges.clone()].first() else {
                    if low[*state] as usize == *place {
                        stack.drain(*place..).for_each(|member| components[member] = count);
                        count += 1;
                    }
                    calls.pop();
                    continue;
                };
                let open = admits(edge) && components[edge.target()] == UNSEEN;
                if open && low[edge.target()] == UNSEEN {
                    // The edge is looked at again on the way back.
                    entering = Some(edge.target());
                    continue;
                }
                if open {
                    low[*state] = low[*state].min(low[edge.target()]);
                }
                edges.start += 1;
            }
        }
        components
    }
}
