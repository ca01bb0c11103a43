//! The explorer and the cycle search against brute force.

use super::{Budget, Debts, Graph, Lasso};
use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::{Rng, SeedableRng};
use std::time::Instant;

fn random_graph(seed: u64) -> Graph<u32, Option<Debts>> {
    let mut dice = Xoshiro256PlusPlus::seed_from_u64(seed);
    Graph::unfold(0, Budget::UNLIMITED, |_, successors| {
        for _ in 0..dice.next_u32() % 4 {
            let debts = dice.next_u32() % 10;
            successors.push(((debts < 8).then_some(debts.into()), dice.next_u32() % 9));
        }
    })
}

/// Whether some walk leads from the state back to it and pays every debt.
fn is_on_fair_cycle(graph: &Graph<u32, Option<Debts>>, state: usize) -> bool {
    let walks = Graph::unfold((state, Debts::MAX), Budget::UNLIMITED, |&(at, owed), successors| {
        let steps = graph.leaving(at).filter_map(|(_, edge)| Some(((), (edge.target(), owed & edge.label?))));
        successors.extend(steps);
    });
    (0..walks.len()).any(|walk| *walks.state(walk) == (state, 0))
}

#[test]
fn the_nearest_fair_cycle_is_found() {
    let mut found = 0;
    for graph in (0..2000).map(random_graph) {
        let nearest = (0..graph.len()).find(|&state| is_on_fair_cycle(&graph, state));
        let lasso = graph.fair_cycle(|edge| edge.label);
        assert_eq!(lasso.as_ref().map(|lasso| graph.edges()[lasso.cycle[0]].source()), nearest);
        let Some(Lasso { prefix, cycle }) = lasso else { continue };
        let mut at = 0;
        for edge in prefix.iter().chain(&cycle).map(|&edge| &graph.edges()[edge]) {
            assert_eq!(std::mem::replace(&mut at, edge.target()), edge.source());
        }
        assert_eq!(Some(at), nearest);
        assert_eq!(graph.labels(cycle).iter().fold(Debts::MAX, |owed, debts| owed & debts.unwrap()), 0);
        found += 1;
    }
    assert!((400..1600).contains(&found), "{found}");
}

#[test]
fn a_spent_budget_says_how_far_the_search_came() {
    let tree = |budget| Graph::unfold(1u64, budget, |&n, next| next.extend([((), 2 * n), ((), 2 * n + 1)]));
    let spent = tree(Budget::states(100)).finished().unwrap_err();
    assert_eq!((spent.states, spent.depth, spent.overdue), (101, Some(5), false));
    let late = Budget { deadline: Some(Instant::now()), ..Budget::UNLIMITED };
    assert!(tree(late).finished().unwrap_err().overdue);
}

#[test]
fn a_cycle_that_permutes_is_lifted_to_whole_laps() {
    let quotient = Graph::unfold((), Budget::UNLIMITED, |(), next| next.push(((), ())));
    let lap = Lasso { prefix: Vec::new(), cycle: vec![0] };
    let (run, _) = quotient.lift(&lap, 7, |&holder, _| (holder, (holder + 1) % 3));
    assert_eq!(run, Lasso { prefix: vec![7], cycle: vec![2, 0, 1] });
}
