//! The observation tree: every answer that the black box has given.

use super::Word;

/// The number of an output. [`FORBIDDEN`] stands for an input that was not sent.
pub(super) type Symbol = u32;
pub(super) const FORBIDDEN: Symbol = 0;
const UNKNOWN: Symbol = Symbol::MAX;

pub(super) type Node = usize;
pub(super) const ROOT: Node = 0;

pub(super) struct Tree {
    width: usize,
    /// For each node and input, the output and the child. A forbidden input leads back to the node.
    cells: Vec<(Symbol, u32)>,
    /// For each node, the cell that leads to it.
    origins: Vec<usize>,
    /// Pairs of nodes, each with the index of the pair before it.
    queue: Vec<(Node, Node, usize)>,
}

impl Tree {
    pub fn new(width: usize) -> Self {
        Self { width, cells: vec![(UNKNOWN, 0); width], origins: vec![0], queue: Vec::new() }
    }

    pub fn len(&self) -> usize {
        self.origins.len()
    }

    pub fn step(&self, node: Node, input: usize) -> Option<(Symbol, Node)> {
        let (output, child) = self.cells[node * self.width + input];
        (output != UNKNOWN).then_some((output, child as Node))
    }

    pub fn walk(&self, word: &[usize]) -> Option<Node> {
        word.iter().try_fold(ROOT, |node, &input| Some(self.step(node, input)?.1))
    }

    /// Records an output and returns the child, or else the other output that was seen here before.
    pub fn record(&mut self, node: Node, input: usize, output: Symbol) -> Result<Node, Symbol> {
        if let Some((known, child)) = self.step(node, input) {
            return if known == output { Ok(child) } else { Err(known) };
        }
        let (cell, mut child) = (node * self.width + input, node);
        if output != FORBIDDEN {
            child = self.len();
            self.origins.push(cell);
            self.cells.resize(self.cells.len() + self.width, (UNKNOWN, 0));
        }
        self.cells[cell] = (output, child as u32);
        Ok(child)
    }

    /// The parent of a node, which has a lower number, and the input that leads from there.
    pub fn origin(&self, node: Node) -> Option<(Node, usize)> {
        (node != ROOT).then(|| (self.origins[node] / self.width, self.origins[node] % self.width))
    }

    /// The word that leads to a node.
    pub fn access(&self, node: Node) -> Word {
        let steps = std::iter::successors(self.origin(node), |&(parent, _)| self.origin(parent));
        let mut word: Word = steps.map(|(_, input)| input).collect();
        word.reverse();
        word
    }

    /// A shortest word to which the two nodes are known to answer differently.
    pub fn witness(&mut self, a: Node, b: Node) -> Option<Word> {
        let (mut at, input) = self.difference(a, b)?;
        let mut word = vec![input];
        while at != 0 {
            word.push(self.origins[self.queue[at].0] % self.width);
            at = self.queue[at].2;
        }
        word.reverse();
        Some(word)
    }

    /// Whether the two nodes are known to be different states.
    pub fn apart(&mut self, a: Node, b: Node) -> bool {
        self.difference(a, b).is_some()
    }

    /// The pair in the queue, and the input, at which the subtrees first differ.
    fn difference(&mut self, a: Node, b: Node) -> Option<(usize, usize)> {
        self.queue.clear();
        self.queue.push((a, b, 0));
        let mut at = 0;
        while let Some(&(a, b, _)) = self.queue.get(at) {
            for input in 0..self.width {
                match self.step(a, input).zip(self.step(b, input)) {
                    Some((a, b)) if a.0 != b.0 => return Some((at, input)),
                    Some((a, b)) if a.0 != FORBIDDEN => self.queue.push((a.1, b.1, at)),
                    _ => {}
                }
            }
            at += 1;
        }
        None
    }
}
