//! Diagrams against plain sets of tuples.

use super::*;
use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::{Rng, SeedableRng};

type Tuples = BTreeSet<Vec<Value>>;

fn every_tuple() -> impl Iterator<Item = Vec<Value>> {
    (0..81).map(|number| [1, 3, 9, 27].map(|unit| number / unit % 3).to_vec())
}

fn diagram(forest: &mut Forest, tuples: &Tuples) -> Set {
    tuples.iter().fold(Set::EMPTY, |set, tuple| {
        let one = forest.singleton(tuple);
        forest.union(set, one)
    })
}

fn image(rewrites: &[Rewrite], set: &Tuples, bound: &Tuples) -> Tuples {
    let leads = |rewrite: &Rewrite, from: &[Value], to: &[Value]| {
        (0..4).all(|level| match rewrite.iter().find(|part| part.0 == level) {
            Some((_, pairs)) => pairs.contains(&(from[level], to[level])),
            None => from[level] == to[level],
        })
    };
    let is_reached = |to: &&Vec<_>| set.iter().any(|from| rewrites.iter().any(|it| leads(it, from, to)));
    bound.iter().filter(is_reached).cloned().collect()
}

#[test]
fn each_operation_gives_what_it_does_on_plain_sets() {
    for seed in 0..100 {
        let mut dice = Xoshiro256PlusPlus::seed_from_u64(seed);
        let mut below = |bound: u32| dice.next_u32() % bound;
        let [a, b]: [Tuples; 2] = [1, 8].map(|share| every_tuple().filter(|_| below(10) < share).collect());
        let rewrites: Vec<Rewrite> = (0..4)
            .map(|_| {
                let levels = 1 + below(15);
                let levels = (0..4).filter(|level| levels >> level & 1 != 0);
                levels.map(|level| (level, (0..2).map(|_| (below(3), below(3))).collect())).collect()
            })
            .collect();
        let mut closed = &a & &b;
        while let Some(more) = Some(image(&rewrites, &closed, &b)).filter(|more| !more.is_subset(&closed)) {
            closed.extend(more);
        }

        let forest = &mut Forest::new(Budget::UNLIMITED);
        let (x, y, relation) = (diagram(forest, &a), diagram(forest, &b), forest.relation(rewrites.clone()));
        let both = forest.intersection(x, y);
        for (set, tuples) in [
            (both, &a & &b),
            (forest.union(x, y), &a | &b),
            (forest.difference(y, x), &b - &a),
            (forest.image(&relation, x, y), image(&rewrites, &a, &b)),
            (forest.image(&relation, x, Set::ALL), image(&rewrites, &a, &every_tuple().collect())),
            (forest.closure(&relation, both, y), closed),
        ] {
            assert_eq!(set, diagram(forest, &tuples), "seed {seed}");
            assert_eq!((forest.count(set), forest.pick(set).as_ref()), (tuples.len(), tuples.first()));
            assert!(every_tuple().all(|tuple| forest.contains(set, &tuple) == tuples.contains(&tuple)));
        }
    }
}

#[test]
fn a_shuffled_chain_is_put_in_a_row() {
    let chain = [3, 0, 5, 1, 4, 2];
    let mut neighbours = [0; 6];
    for link in chain.windows(2) {
        neighbours[link[0]] |= 1 << link[1];
        neighbours[link[1]] |= 1 << link[0];
    }
    assert!([chain, [2, 4, 1, 5, 0, 3]].iter().any(|row| arrange(&neighbours) == row));
}
