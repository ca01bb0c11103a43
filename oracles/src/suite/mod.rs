//! Complete test suites, by the method of harmonised state identifiers (HSI).
//!
//! A test reaches a state of the spec by a shortest path, goes on with any `k + 1` inputs or
//! fewer, and then identifies the state that it should be in. A deterministic implementation that
//! passes them all either conforms, or has more than `k` states beyond the spec's.

mod identifiers;
#[cfg(test)]
mod tests;

use crate::machine::Machine;
use crate::spec::Spec;
use crate::{Input, Process, Topology};
use identifiers::{Identifiers, Word};
use std::num::Saturating;

/// The complete test suites of a spec on one resource, for any number `k` of extra states.
#[derive(Clone, Debug)]
pub struct Suite {
    machine: Machine,
    /// The state cover: for each state, the source and input of the last step of a shortest path.
    arrivals: Vec<Option<(usize, usize)>>,
    /// The length of that path.
    depths: Vec<u64>,
    identifiers: Identifiers,
}

impl Suite {
    /// The most states that a spec may reach, before equivalent ones are merged.
    pub const MAX_STATES: usize = 2_000;

    /// The suites over the requests and frees of these processes, and ticks if the spec has them.
    /// `None` if the spec offers a choice there, or is past [`Self::MAX_STATES`].
    pub fn new(spec: &Spec, topology: &Topology, processes: &[Process]) -> Option<Self> {
        Machine::explore(spec, topology, processes, Self::MAX_STATES).map(|machine| Self::of(&machine))
    }

    pub(crate) fn of(machine: &Machine) -> Self {
        let machine = machine.minimise();
        let (mut arrivals, mut depths) = (vec![None; machine.states()], vec![0; machine.states()]);
        let graph = machine.graph(0);
        for number in 1..graph.len() {
            let (path, state) = (graph.path_to(number), *graph.state(number));
            let last = path.last().map(|&edge| &graph.edges()[edge]);
            arrivals[state] = last.map(|edge| (*graph.state(edge.source()), edge.label));
            depths[state] = path.len() as u64;
        }
        Self { identifiers: Identifiers::new(&machine), machine, arrivals, depths }
    }

    /// The number of states of the minimal machine.
    pub fn states(&self) -> usize {
        self.machine.states()
    }

    /// Whether there are two states that no input sequence allowed in both tells apart. The
    /// guarantee then counts a state of the implementation once for each such state that it
    /// stands for.
    pub fn has_lookalikes(&self) -> bool {
        self.identifiers.has_lookalikes
    }

    /// An upper bound on the inputs in all of [`Self::tests`], found without building them.
    pub fn size(&self, k: usize) -> u64 {
        let mut paths: Vec<_> = self
            .depths
            .iter()
            .map(|&depth| Paths { count: Saturating(1), inputs: Saturating(depth) })
            .collect();
        let mut size = Saturating(0);
        for beyond_cover in 0..=k.saturating_add(1) {
            let to_go = k.saturating_add(1) - beyond_cover;
            let mut longer = vec![Paths::default(); self.states()];
            for (state, &here) in paths.iter().enumerate() {
                // A word no longer than the rest of the traversal is a part of it.
                for word in
                    self.identifiers.words[state].iter().filter(|word| to_go == 0 || word.len() > to_go)
                {
                    size += here.inputs_with(word.len());
                }
                if to_go > 0 && self.machine.transitions(state).next().is_none() {
                    size += here.inputs;
                }
                for (input, step) in self.machine.transitions(state) {
                    if beyond_cover > 0 || self.arrivals[step.target] != Some((state, input)) {
                        longer[step.target].count += here.count;
                        longer[step.target].inputs += here.inputs_with(1);
                    }
                }
            }
            if longer.iter().any(|paths| paths.inputs.0 == u64::MAX) {
                return u64::MAX;
            }
            paths = longer;
        }
        size.0
    }

    /// The tests for `k` extra states, shortest first. Each starts from a new arbiter and uses
    /// resource 0. None is a prefix of another, and none has a forbidden input.
    pub fn tests(&self, k: usize) -> Vec<Vec<Input>> {
        self.tests_over(self.machine.inputs(), k)
    }

    /// The same tests, with a symbol in place of each of the machine's inputs.
    pub(crate) fn tests_over<T: Copy>(&self, symbols: &[T], k: usize) -> Vec<Vec<T>> {
        let mut tree = Tree::new(self.machine.inputs().len());
        // A node, its state, and how many inputs ago it left the state cover.
        let mut stack = vec![(Tree::ROOT, 0, 0)];
        while let Some((node, state, beyond_cover)) = stack.pop() {
            for word in &self.identifiers.words[state] {
                tree.extend(node, word);
            }
            if beyond_cover <= k {
                for (input, step) in self.machine.transitions(state) {
                    let covers = beyond_cover == 0 && self.arrivals[step.target] == Some((state, input));
                    stack.push((tree.child(node, input), step.target, beyond_cover + usize::from(!covers)));
                }
            }
        }
        tree.leaves(symbols)
    }
}

/// The paths of the traversal that end in one state.
#[derive(Clone, Copy, Default)]
struct Paths {
    count: Saturating<u64>,
    inputs: Saturating<u64>,
}

impl Paths {
    /// The inputs in all, if each path goes on for `more`.
    fn inputs_with(self, more: usize) -> Saturating<u64> {
        self.inputs + self.count * Saturating(more as u64)
    }
}

/// A prefix tree of words.
struct Tree {
    width: usize,
    /// `width` children for each node. The root is nobody's child, so it stands for none.
    children: Vec<u32>,
    nodes: Vec<Node>,
}

#[derive(Clone, Copy)]
struct Node {
    parent: usize,
    input: usize,
    depth: usize,
    is_leaf: bool,
}

impl Tree {
    const ROOT: usize = 0;

    fn new(width: usize) -> Self {
        let root = Node { parent: Self::ROOT, input: 0, depth: 0, is_leaf: false };
        Self { width, children: vec![Self::ROOT as u32; width], nodes: vec![root] }
    }

    /// The child on this input, which is added if it is new.
    fn child(&mut self, parent: usize, input: usize) -> usize {
        let slot = parent * self.width + input;
        if self.children[slot] as usize == Self::ROOT {
            self.children[slot] = self.nodes.len() as u32;
            self.children.resize(self.children.len() + self.width, Self::ROOT as u32);
            self.nodes[parent].is_leaf = false;
            self.nodes.push(Node { parent, input, depth: self.nodes[parent].depth + 1, is_leaf: true });
        }
        self.children[slot] as usize
    }

    fn extend(&mut self, node: usize, word: &Word) {
        word.iter().fold(node, |node, &input| self.child(node, input));
    }

    /// The words that no other extends, shortest first.
    fn leaves<T: Copy>(&self, inputs: &[T]) -> Vec<Vec<T>> {
        let mut by_length: Vec<Vec<_>> = Vec::new();
        for leaf in self.nodes.iter().filter(|node| node.is_leaf) {
            let (mut node, mut test) = (leaf, vec![inputs[0]; leaf.depth]);
            while node.depth > 0 {
                test[node.depth - 1] = inputs[node.input];
                node = &self.nodes[node.parent];
            }
            by_length.resize_with(by_length.len().max(leaf.depth), Vec::new);
            by_length[leaf.depth - 1].push(test);
        }
        by_length.into_iter().flatten().collect()
    }
}
