//! Asks the black box, within the budget, and only what the tree does not know.

use super::tree::{FORBIDDEN, Node, ROOT, Symbol, Tree};
use super::{BlackBox, Effort, Limits, Stop};
use crate::Input;
use crate::graph::Numbering;
use crate::machine::Output;
use std::time::Instant;

/// The most cells of the tree, which take 8 bytes each.
const MAX_CELLS: usize = 1 << 26;

pub(super) struct Teacher<'a> {
    black_box: &'a mut dyn BlackBox,
    pub inputs: &'a [Input],
    limits: Limits,
    pub tree: Tree,
    /// By symbol. Number 0 is `None`, for [`FORBIDDEN`].
    pub outputs: Numbering<Option<Output>>,
    pub effort: Effort,
    /// The inputs and outputs of the last query.
    buffers: (Vec<Input>, Vec<Symbol>),
}

impl<'a> Teacher<'a> {
    pub fn new(black_box: &'a mut dyn BlackBox, inputs: &'a [Input], limits: Limits) -> Self {
        let (tree, outputs) = (Tree::new(inputs.len()), Numbering::from_iter([None]));
        Self {
            black_box,
            inputs,
            limits,
            tree,
            outputs,
            effort: Effort::default(),
            buffers: Default::default(),
        }
    }

    /// The inputs that may still be sent.
    pub fn allowance(&self) -> u64 {
        self.limits.inputs.saturating_sub(self.effort.inputs)
    }

    pub fn spell(&self, word: &[usize]) -> Vec<Input> {
        word.iter().map(|&input| self.inputs[input]).collect()
    }

    /// Makes sure that the tree has the word, and returns its node.
    pub fn ask(&mut self, word: &[usize]) -> Result<Node, Stop> {
        if let Some(node) = self.tree.walk(word) {
            return Ok(node);
        }
        let is_late = self.limits.deadline.is_some_and(|deadline| Instant::now() >= deadline);
        if is_late || word.len() as u64 > self.allowance() || self.tree.len() * self.inputs.len() > MAX_CELLS
        {
            return Err(Stop::Spent);
        }
        let (spelt, symbols) = &mut self.buffers;
        spelt.clear();
        spelt.extend(word.iter().map(|&input| self.inputs[input]));
        symbols.clear();
        let outputs = &mut self.outputs;
        let mut hear = |output: &Option<Output>| {
            let symbol =
                outputs.get_index_of(output).unwrap_or_else(|| outputs.insert_full(output.clone()).0);
            symbols.push(symbol as Symbol);
        };
        self.black_box.run(spelt, &mut hear).map_err(Stop::Failed)?;
        self.effort.queries += 1;
        self.effort.inputs += symbols.iter().filter(|&&symbol| symbol != FORBIDDEN).count() as u64;

        let mut node = ROOT;
        for (&input, &symbol) in word.iter().zip(&self.buffers.1) {
            node = self.tree.record(node, input, symbol).map_err(|earlier| {
                let inputs = self.spell(&[self.tree.access(node), vec![input]].concat());
                let answers =
                    [earlier, symbol].map(|it| self.outputs[it as usize].clone().unwrap_or_default());
                Stop::Nondeterminism { inputs, answers }
            })?;
        }
        Ok(node)
    }
}
