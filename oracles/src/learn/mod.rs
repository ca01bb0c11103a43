//! Active learning of a Mealy machine by L# (Vaandrager, Garhewal, Rot and Wißmann).
//!
//! The *basis* is a set of nodes of the observation tree that are known to be different states.
//! Each of their other children is asked about until it can be only one of them, or none, which
//! makes it a new state. The complete suite of the resulting hypothesis stands in for a teacher.

mod teacher;
#[cfg(test)]
mod tests;
mod tree;

use crate::Input;
use crate::machine::{Machine, Output, Transition};
use crate::suite::Suite;
use serde::{Deserialize, Serialize};
use std::time::Instant;
use teacher::Teacher;
use tree::{FORBIDDEN, Node, ROOT};

/// The laps of each cycle in the hunt for counters: more than a byte can count.
const LAPS: usize = 300;
const CYCLES: usize = 200;

/// Indices into the alphabet.
type Word = Vec<usize>;

/// An implementation that can be started afresh.
pub trait BlackBox {
    /// Sends the inputs to a new instance, and tells `hear` the answer to each. `None` says that
    /// the input may not be sent there, and was skipped. An error says why it cannot go on.
    fn run(&mut self, inputs: &[Input], hear: &mut dyn FnMut(&Option<Output>)) -> Result<(), String>;
}

/// How much to ask.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// The result is to be right unless the box has over this many states more. If the suite for
    /// that is past the budget, the largest that fits is run.
    pub extra_states: usize,
    /// Whether to go round short cycles many times as well, which no guarantee needs.
    pub hunts_counters: bool,
    /// A cycle whose laps lead to this many different states is taken for a counter. At least 1.
    pub most_laps: usize,
    /// The most inputs to send.
    pub inputs: u64,
    /// When to give up.
    pub deadline: Option<Instant>,
}

/// What learning has cost.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Effort {
    /// The instances that were started.
    pub queries: u64,
    /// The inputs that were sent.
    pub inputs: u64,
    /// The states that have been told apart.
    pub states: usize,
}

/// A minimal machine that no test could tell from the box.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Learned {
    /// Its states are numbered by their distance from the start.
    pub machine: Machine,
    /// It is the box's, unless that has over this many states more.
    pub extra_states: usize,
}

/// Why there is no machine.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Stop {
    /// The same inputs got two different answers.
    Nondeterminism {
        /// The inputs, from the start.
        inputs: Vec<Input>,
        /// The answers to the last.
        answers: [Output; 2],
    },
    /// Each of so many laps of a cycle leads to a different state.
    Counter {
        /// The inputs of one lap.
        cycle: Vec<Input>,
        /// The laps that were told apart.
        laps: usize,
    },
    /// The budget ended, or the states are more than [`Suite::MAX_STATES`].
    Spent,
    /// The box's own error.
    Failed(String),
}

/// Learns the machine of a box over an alphabet, which must not be empty.
///
/// `doubt` names inputs on which the caller would rely in a machine, such as those by which it
/// fails a spec. The result has been seen to answer them as the box does.
pub fn learn(
    black_box: &mut dyn BlackBox,
    alphabet: &[Input],
    limits: Limits,
    doubt: impl Fn(&Machine) -> Vec<Input>,
) -> (Result<Learned, Stop>, Effort) {
    let teacher = Teacher::new(black_box, alphabet, limits);
    let mut learner = Learner { teacher, limits, basis: Vec::new(), frontier: Vec::new() };
    let learned = learner.learn(doubt);
    (learned, Effort { states: learner.basis.len(), ..learner.teacher.effort })
}

/// What is known of the target of one transition.
#[derive(Clone, Default)]
struct Guess {
    /// The states that it may still be.
    candidates: Vec<usize>,
    /// How many states have been considered.
    considered: usize,
}

struct Learner<'a> {
    teacher: Teacher<'a>,
    limits: Limits,
    basis: Vec<Node>,
    /// A guess for each state and input.
    frontier: Vec<Guess>,
}

impl Learner<'_> {
    fn width(&self) -> usize {
        self.teacher.inputs.len()
    }

    fn learn(&mut self, doubt: impl Fn(&Machine) -> Vec<Input>) -> Result<Learned, Stop> {
        self.promote(ROOT)?;
        loop {
            self.stabilise()?;
            let hypothesis = self.hypothesis();
            let tested = match self.conflict(&hypothesis) {
                Some(node) => Err(node),
                None => self.test(&hypothesis)?,
            };
            let conflict = match tested {
                Err(node) => node,
                Ok(extra_states) => {
                    let machine = tidied(&hypothesis);
                    let index = |input: &Input| machine.inputs.iter().position(|known| known == input);
                    let word: Word = doubt(&machine).iter().filter_map(index).collect();
                    match self.try_word(&hypothesis, &word)? {
                        Some((node, _)) => node,
                        None => return Ok(Learned { machine, extra_states }),
                    }
                }
            };
            self.analyse(&hypothesis, conflict)?;
        }
    }

    fn promote(&mut self, node: Node) -> Result<(), Stop> {
        let (access, laps) = (self.teacher.tree.access(node), self.limits.most_laps);
        let lap = |length: usize| access.rchunks_exact(length).take(laps);
        let repeats = |&length: &usize| lap(length).all(|cycle| access.ends_with(cycle));
        if let Some(length) = (1..=access.len() / laps).find(repeats) {
            let cycle = self.teacher.spell(&access[access.len() - length..]);
            return Err(Stop::Counter { cycle, laps });
        }
        if self.basis.len() == Suite::MAX_STATES {
            return Err(Stop::Spent);
        }
        self.basis.push(node);
        self.frontier.resize(self.basis.len() * self.width(), Guess::default());
        Ok(())
    }

    /// Asks until each transition has exactly one candidate.
    fn stabilise(&mut self) -> Result<(), Stop> {
        loop {
            let before = (self.basis.len(), self.teacher.effort.queries);
            let mut cell = 0;
            while cell < self.frontier.len() {
                self.identify(cell)?;
                cell += 1;
            }
            if before == (self.basis.len(), self.teacher.effort.queries) {
                return Ok(());
            }
        }
    }

    fn identify(&mut self, cell: usize) -> Result<(), Stop> {
        let mut access = self.teacher.tree.access(self.basis[cell / self.width()]);
        access.push(cell % self.width());
        let node = self.teacher.ask(&access)?;
        let mut guess = std::mem::take(&mut self.frontier[cell]);
        match self.basis.iter().position(|&known| known == node) {
            Some(state) => guess.candidates = vec![state],
            None => {
                guess.candidates.extend(guess.considered..self.basis.len());
                self.narrow(&mut guess.candidates, node, &access)?;
            }
        }
        if guess.candidates.is_empty() {
            guess.candidates.push(self.basis.len());
            self.promote(node)?;
        }
        self.frontier[cell] = Guess { considered: self.basis.len(), ..guess };
        Ok(())
    }

    /// Leaves at most one candidate. A word that tells two apart tells the node from one of them.
    fn narrow(&mut self, candidates: &mut Vec<usize>, node: Node, access: &[usize]) -> Result<(), Stop> {
        loop {
            let tree = &mut self.teacher.tree;
            candidates.retain(|&state| !tree.apart(node, self.basis[state]));
            let [first, .., last] = candidates[..] else { return Ok(()) };
            let witness = tree.witness(self.basis[first], self.basis[last]).expect("the basis is apart");
            self.teacher.ask(&[access, &witness].concat())?;
        }
    }

    /// Its outputs are indexed by symbol, and a forbidden input is a loop with an output of its own.
    fn hypothesis(&self) -> Machine {
        let row = |(&node, guesses): (&Node, &[Guess])| {
            let transition = |(input, guess): (usize, &Guess)| {
                let output = self.teacher.tree.step(node, input)?.0 as usize;
                Some(Transition { output, target: guess.candidates[0] })
            };
            guesses.iter().enumerate().map(transition).collect()
        };
        let rows = self.basis.iter().zip(self.frontier.chunks(self.width())).map(row).collect();
        let unsent = || Output { replies: vec![(crate::ReplyKind(0), 0)], ..Output::default() };
        let outputs =
            self.teacher.outputs.iter().map(|output| output.clone().unwrap_or_else(unsent)).collect();
        Machine { inputs: self.teacher.inputs.to_vec(), outputs, rows }
    }

    fn differs(&self, hypothesis: &Machine, node: Node, state: usize, input: usize) -> bool {
        let seen = self.teacher.tree.step(node, input);
        seen.is_some_and(|(output, _)| output as usize != follow(hypothesis, state, input).output)
    }

    /// A node of the tree that answers some input otherwise than its state in the hypothesis.
    fn conflict(&self, hypothesis: &Machine) -> Option<Node> {
        let tree = &self.teacher.tree;
        let mut states = Vec::with_capacity(tree.len());
        (0..tree.len()).find(|&node| {
            let state = tree
                .origin(node)
                .map_or(0, |(parent, input)| follow(hypothesis, states[parent], input).target);
            states.push(state);
            (0..self.width()).any(|input| self.differs(hypothesis, node, state, input))
        })
    }

    /// Runs a word, and returns its first conflict with the place in it.
    fn try_word(&mut self, hypothesis: &Machine, word: &[usize]) -> Result<Option<(Node, usize)>, Stop> {
        self.teacher.ask(word)?;
        let (mut node, mut state) = (ROOT, 0);
        for (at, &input) in word.iter().enumerate() {
            if self.differs(hypothesis, node, state, input) {
                return Ok(Some((node, at)));
            }
            node = self.teacher.tree.step(node, input).map_or(node, |step| step.1);
            state = follow(hypothesis, state, input).target;
        }
        Ok(None)
    }

    /// The extra states for which the hypothesis has passed its suite, or else a conflict.
    fn test(&mut self, hypothesis: &Machine) -> Result<Result<usize, Node>, Stop> {
        let (suite, alphabet) = (Suite::of(hypothesis), (0..self.width()).collect::<Word>());
        let fits = |&k: &usize| suite.size(k) <= self.teacher.allowance() / 4 * 3;
        let most = (0..=self.limits.extra_states).take_while(fits).last().ok_or(Stop::Spent)?;
        // Most hypotheses fail a small suite, and the large one is costly even to build.
        for k in 0..=most {
            for word in suite.tests_over(&alphabet, k) {
                if let Some((node, _)) = self.try_word(hypothesis, &word)? {
                    return Ok(Err(node));
                }
            }
        }
        let conflict = if self.limits.hunts_counters { self.hunt_counters(hypothesis)? } else { None };
        Ok(conflict.map_or(Ok(most), Err))
    }

    /// Goes many times round the shortest cycle through each transition.
    fn hunt_counters(&mut self, hypothesis: &Machine) -> Result<Option<Node>, Stop> {
        let cells = (0..hypothesis.states())
            .flat_map(|state| hypothesis.transitions(state).map(move |cell| (state, cell)));
        for (state, (input, step)) in
            cells.filter(|(_, (_, step))| step.output != FORBIDDEN as usize).take(CYCLES)
        {
            let onwards = hypothesis.graph(step.target);
            let Some(back) = onwards.number(&state) else { continue };
            let cycle = [vec![input], onwards.labels(onwards.path_to(back))].concat();
            let access = self.teacher.tree.access(self.basis[state]);
            if let Some((node, at)) =
                self.try_word(hypothesis, &[&access[..], &cycle.repeat(LAPS)].concat())?
            {
                return match at.saturating_sub(access.len()) / cycle.len() + 1 {
                    laps if laps >= self.limits.most_laps => {
                        Err(Stop::Counter { cycle: self.teacher.spell(&cycle), laps })
                    }
                    _ => Ok(Some(node)),
                };
            }
        }
        Ok(None)
    }

    /// Halves the way from the basis to a node that is apart from its state in the hypothesis,
    /// until a child of the basis is such a node. That rules out its one candidate.
    fn analyse(&mut self, hypothesis: &Machine, mut node: Node) -> Result<(), Stop> {
        let state_after =
            |word: &[usize]| word.iter().fold(0, |state, &input| follow(hypothesis, state, input).target);
        loop {
            let tree = &mut self.teacher.tree;
            let word = tree.access(node);
            let leaves_basis =
                |&length: &usize| tree.walk(&word[..length]).is_some_and(|it| !self.basis.contains(&it));
            let Some(frontier) = (0..word.len()).find(leaves_basis) else { return Ok(()) };
            let (head, tail) = word.split_at((frontier + word.len()) / 2);
            let witness =
                tree.witness(node, self.basis[state_after(&word)]).expect("the node is in conflict");
            let stand_in = self.basis[state_after(head)];
            let detour = [&tree.access(stand_in), tail].concat();
            self.teacher.ask(&[&detour[..], &witness].concat())?;
            let middle = self.teacher.ask(head)?;
            node =
                if self.teacher.tree.apart(middle, stand_in) { middle } else { self.teacher.ask(&detour)? };
        }
    }
}

fn follow(hypothesis: &Machine, state: usize, input: usize) -> Transition {
    hypothesis.step(state, input).expect("a hypothesis is total")
}

/// The hypothesis without its forbidden transitions, and with its states in breadth-first order.
fn tidied(hypothesis: &Machine) -> Machine {
    let graph = hypothesis.graph(0);
    let row = |state| {
        let transition = |(_, edge): (_, &crate::graph::Edge<usize>)| {
            let output = follow(hypothesis, *graph.state(state), edge.label).output.checked_sub(1)?;
            Some(Transition { output, target: edge.target() })
        };
        graph.leaving(state).map(transition).collect()
    };
    let (inputs, outputs) = (hypothesis.inputs.clone(), hypothesis.outputs[1..].to_vec());
    Machine { inputs, outputs, rows: (0..graph.len()).map(row).collect() }
}
