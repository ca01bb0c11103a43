//! Steps between sets of states, and reachability by saturation (Ciardo, Lüttgen and Siminiceanu).

use super::{Branch, Forest, Set, Value};

/// One kind of step: for some levels, in order, the pairs of a value and what it may become. It takes
/// a pair at each of those levels, and leaves the others alone.
pub(crate) type Rewrite = Vec<(usize, Vec<(Value, Value)>)>;

/// The union of some rewrites.
pub(crate) struct Relation {
    rewrites: Vec<Rewrite>,
    /// For each level, the pairs of the rewrites that begin there, in order, each with its rewrite.
    tops: Vec<Vec<(Value, Value, usize)>>,
    /// The first of its tags in the forest: two for itself, and two for each rewrite.
    tag: u32,
}

/// Whether to take one step, or any number.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Reach {
    Once,
    Closed,
}

impl Relation {
    fn tag(&self, rewrite: Option<usize>, reach: Reach) -> u32 {
        self.tag + 2 * rewrite.map_or(0, |index| index as u32 + 1) + reach as u32
    }

    fn beginning(&self, level: usize, value: Value) -> impl Iterator<Item = (Value, usize)> {
        let pairs = &self.tops[level];
        let from = pairs[pairs.partition_point(|pair| pair.0 < value)..].iter();
        from.take_while(move |pair| pair.0 == value).map(|pair| (pair.1, pair.2))
    }
}

impl Forest {
    pub fn relation(&mut self, rewrites: impl IntoIterator<Item = Rewrite>) -> Relation {
        let is_possible = |rewrite: &Rewrite| rewrite.iter().all(|(_, pairs)| !pairs.is_empty());
        let mut rewrites: Vec<_> = rewrites.into_iter().filter(is_possible).collect();
        let mut tops = Vec::new();
        for (index, rewrite) in rewrites.iter_mut().enumerate() {
            rewrite.iter_mut().for_each(|(_, pairs)| pairs.sort_unstable());
            let (level, pairs) = &rewrite[0];
            tops.resize(tops.len().max(level + 1), Vec::new());
            tops[*level].extend(pairs.iter().map(|&(from, to)| (from, to, index)));
        }
        tops.iter_mut().for_each(|pairs| pairs.sort_unstable());
        let tag = self.tags;
        self.tags += 2 * (rewrites.len() as u32 + 1);
        Relation { rewrites, tops, tag }
    }

    /// The states within a bound to which one step leads from a set.
    pub fn image(&mut self, relation: &Relation, set: Set, bound: Set) -> Set {
        self.image_from(relation, 0, set, bound)
    }

    /// The states to which any number of steps within a bound lead from a part of it.
    pub fn closure(&mut self, relation: &Relation, set: Set, bound: Set) -> Set {
        self.closure_from(relation, 0, set, bound)
    }

    fn image_from(&mut self, relation: &Relation, level: usize, set: Set, bound: Set) -> Set {
        if level >= relation.tops.len() || set.is_empty() || bound.is_empty() {
            return Set::EMPTY;
        }
        self.remember((relation.tag(None, Reach::Once), set, bound), |forest| {
            let mut branches = Vec::new();
            for &(value, rest) in &*forest.branches(set) {
                let lower = forest.image_from(relation, level + 1, rest, forest.after(bound, value));
                forest.merge(&mut branches, value, lower);
                for (to, rewrite) in relation.beginning(level, value) {
                    let bound = forest.after(bound, to);
                    let rest = forest.apply(relation, (rewrite, Reach::Once), level + 1, rest, bound);
                    forest.merge(&mut branches, to, rest);
                }
            }
            forest.node(&branches)
        })
    }

    fn closure_from(&mut self, relation: &Relation, level: usize, set: Set, bound: Set) -> Set {
        if level >= relation.tops.len() || set.is_empty() || set == bound {
            return set;
        }
        self.remember((relation.tag(None, Reach::Closed), set, bound), |forest| {
            let mut branches = Vec::new();
            for &(value, rest) in &*forest.branches(set) {
                let closed = forest.closure_from(relation, level + 1, rest, forest.after(bound, value));
                forest.merge(&mut branches, value, closed);
            }
            forest.saturate(relation, level, branches, bound)
        })
    }

    /// Closes a node whose branches are closed, by the rewrites that begin at its level.
    fn saturate(&mut self, relation: &Relation, level: usize, mut branches: Vec<Branch>, bound: Set) -> Set {
        let mut pending: Vec<_> = branches.iter().map(|branch| branch.0).collect();
        while let Some(value) =
            pending.pop().filter(|_| level < relation.tops.len() && self.spent().is_none())
        {
            let rest = branches[branches.partition_point(|branch| branch.0 < value)].1;
            for (to, rewrite) in relation.beginning(level, value) {
                let rest =
                    self.apply(relation, (rewrite, Reach::Closed), level + 1, rest, self.after(bound, to));
                if self.merge(&mut branches, to, rest)
                    && let Err(place) = pending.binary_search(&to)
                {
                    pending.insert(place, to);
                }
            }
        }
        self.node(&branches)
    }

    /// Applies the rest of a rewrite that began above this level.
    fn apply(&mut self, relation: &Relation, how: (usize, Reach), level: usize, set: Set, bound: Set) -> Set {
        if bound.is_empty() {
            return Set::EMPTY;
        }
        let (rewrite, reach) = how;
        let Some((next, pairs)) = relation.rewrites[rewrite].iter().find(|part| part.0 >= level) else {
            let rest = self.intersection(set, bound);
            return if reach == Reach::Closed {
                self.closure_from(relation, level, rest, bound)
            } else {
                rest
            };
        };
        self.remember((relation.tag(Some(rewrite), reach), set, bound), |forest| {
            let mut branches = Vec::new();
            for &(value, rest) in &*forest.branches(set) {
                let unchanged = [(value, value)];
                let pairs = if *next == level {
                    &pairs[pairs.partition_point(|it| it.0 < value)..]
                } else {
                    &unchanged
                };
                for &(_, to) in pairs.iter().take_while(|pair| pair.0 == value) {
                    let rest = forest.apply(relation, how, level + 1, rest, forest.after(bound, to));
                    forest.merge(&mut branches, to, rest);
                }
            }
            match reach {
                Reach::Once => forest.node(&branches),
                Reach::Closed => forest.saturate(relation, level, branches, bound),
            }
        })
    }

    /// Adds to the branch of a value, and says whether it grew.
    fn merge(&mut self, branches: &mut Vec<Branch>, value: Value, rest: Set) -> bool {
        if rest.is_empty() {
            return false;
        }
        match branches.binary_search_by_key(&value, |branch| branch.0) {
            Ok(at) => {
                let grown = self.union(branches[at].1, rest);
                std::mem::replace(&mut branches[at].1, grown) != grown
            }
            Err(at) => {
                branches.insert(at, (value, rest));
                true
            }
        }
    }
}
