//! Harmonised state identifiers: input sequences by which a test recognises a state.

use crate::machine::Machine;

/// A sequence of indices into the machine's inputs.
pub(super) type Word = Vec<usize>;

type Pair = (usize, usize);

/// Words for each state, such that any two states that can be told apart answer differently to a
/// prefix that a word of each shares.
#[derive(Clone, Debug)]
pub(super) struct Identifiers {
    /// By state. Each has a word, if only the empty one, and none is a prefix of another.
    pub words: Vec<Vec<Word>>,
    /// Whether some two states cannot be told apart.
    pub has_lookalikes: bool,
}

impl Identifiers {
    /// Runs adaptive experiments until every pair is separated. One experiment costs a state at
    /// most one word and separates it from many others, which keeps the suite small.
    pub fn new(machine: &Machine) -> Self {
        let states = machine.states();
        let separations = Separations::new(machine);
        let mut pending: Vec<_> = pairs(states).filter(|&pair| separations.get(pair).is_some()).collect();
        let has_lookalikes = pending.len() < states * (states - 1) / 2;
        let mut words = vec![vec![Word::new()]; states];
        while !pending.is_empty() {
            pending = experiment(&separations, pending, &mut words);
        }
        Self { words, has_lookalikes }
    }
}

fn pairs(states: usize) -> impl Iterator<Item = Pair> {
    (0..states).flat_map(|a| (0..a).map(move |b| (a, b)))
}

/// A node of an experiment: pairs of states that have all given the same outputs to `word`.
struct Block {
    word: Word,
    /// Each pair, and where the word has led it.
    pairs: Vec<(Pair, Pair)>,
}

/// Separates at least one of the pairs, and returns those that it lost on the way.
fn experiment(separations: &Separations, pending: Vec<Pair>, words: &mut [Vec<Word>]) -> Vec<Pair> {
    let machine = separations.machine;
    let mut lost = Vec::new();
    let mut blocks =
        vec![Block { word: Word::new(), pairs: pending.iter().map(|&pair| (pair, pair)).collect() }];
    while let Some(Block { mut word, pairs }) = blocks.pop() {
        // The closest pair comes one step closer, so the experiment ends.
        let closest = pairs.iter().filter_map(|&(_, now)| separations.get(now)).min();
        let Some(input) = closest.map(|separation| separation.input as usize) else { continue };
        word.push(input);

        let mut by_output = vec![Vec::new(); machine.outputs().len()];
        let mut separated = vec![false; machine.states()];
        for (origin, (a, b)) in pairs {
            match (machine.step(a, input), machine.step(b, input)) {
                (Some(a), Some(b)) if separations.excludes[a.output][b.output] => {
                    (separated[origin.0], separated[origin.1]) = (true, true);
                }
                (Some(a), Some(b)) if separations.get((a.target, b.target)).is_some() => {
                    by_output[a.output].push((origin, (a.target, b.target)));
                }
                _ => lost.push(origin),
            }
        }
        for (known, _) in words.iter_mut().zip(separated).filter(|&(_, separated)| separated) {
            if !known.iter().any(|longer| longer.starts_with(&word)) {
                known.retain(|shorter| !word.starts_with(shorter));
                known.push(word.clone());
            }
        }
        by_output.retain(|pairs| !pairs.is_empty());
        blocks.extend(by_output.into_iter().map(|pairs| Block { word: word.clone(), pairs }));
    }
    lost
}

/// How a shortest word that tells two states apart begins.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Separation {
    length: u32,
    input: u32,
}

/// The separation of each pair of states that has one.
struct Separations<'m> {
    machine: &'m Machine,
    /// For two outputs, whether no answer satisfies both.
    excludes: Vec<Vec<bool>>,
    /// A triangle: the larger state first.
    table: Vec<Vec<Option<Separation>>>,
}

impl<'m> Separations<'m> {
    /// A breadth-first search backwards from the pairs that one input separates.
    fn new(machine: &'m Machine) -> Self {
        let (states, inputs, outputs) = (machine.states(), machine.inputs().len(), machine.outputs());
        let excludes: Vec<Vec<_>> =
            outputs.iter().map(|a| outputs.iter().map(|b| a.excludes(b)).collect()).collect();
        let mut table: Vec<_> = (0..states).map(|state| vec![None; state]).collect();
        let mut sources = vec![vec![Vec::new(); inputs]; states];
        for state in 0..states {
            machine.transitions(state).for_each(|(input, step)| sources[step.target][input].push(state));
        }

        let mut frontier = Vec::new();
        for (a, b) in pairs(states) {
            let separates = |&input: &usize| match (machine.step(a, input), machine.step(b, input)) {
                (Some(a), Some(b)) => excludes[a.output][b.output],
                _ => false,
            };
            if let Some(input) = (0..inputs).find(separates) {
                table[a][b] = Some(Separation { length: 1, input: input as u32 });
                frontier.push((a, b));
            }
        }
        let mut length = 1;
        while !frontier.is_empty() {
            length += 1;
            for (a, b) in std::mem::take(&mut frontier) {
                for (input, (into_a, into_b)) in sources[a].iter().zip(&sources[b]).enumerate() {
                    for &a in into_a {
                        for &b in into_b {
                            let (a, b) = (a.max(b), a.min(b));
                            if table[a][b].is_none() {
                                table[a][b] = Some(Separation { length, input: input as u32 });
                                frontier.push((a, b));
                            }
                        }
                    }
                }
            }
        }
        Self { machine, excludes, table }
    }

    #[inline(always)]
    fn get(&self, (a, b): Pair) -> Option<Separation> {
        if a == b { None } else { self.table[a.max(b)][a.min(b)] }
    }
}
