//! The deterministic monitor of a formula, as a dense table.

use super::alphabet::{self, Alphabet, Letter};
use super::facts::{Census, Facts};
use super::formula::{Atom, Formula, Unary};
use super::observer::Reading;
use super::tableau::{Buchi, Budget, TooComplex};
use crate::graph::{Numbering, coarsest_partition};
use std::hash::Hash;

/// A row of the table.
pub(crate) type State = u16;

/// Where an instance rests once it is violated. Nothing more is reported from here.
pub(crate) const DEAD: State = 0;
pub(crate) const INITIAL: State = 1;

const MAX_STATES: usize = 1 << 10;
const MAX_ENTRIES: usize = 1 << 18;

/// The next state, with what is learnt on the way to it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Entry(u16);

impl Entry {
    /// No continuation satisfies the formula.
    pub const VIOLATED: u16 = 1 << 15;
    /// The premise has come up.
    pub const PREMISE: u16 = 1 << 14;
    /// This letter, repeated forever, would violate the formula.
    pub const OPEN: u16 = 1 << 13;
    const FLAGS: u16 = Self::VIOLATED | Self::PREMISE | Self::OPEN;

    #[inline(always)]
    pub fn state(self) -> State {
        self.0 & !Self::FLAGS
    }

    #[inline(always)]
    pub fn flags(self) -> u16 {
        self.0 & Self::FLAGS
    }
}

struct Table {
    letters: usize,
    entries: Vec<Entry>,
}

impl Table {
    /// The minimal table of a machine, whose `step` gives the next state, if there is one, and flags.
    fn of<S: Clone + Eq + Hash>(
        letters: usize,
        initial: S,
        mut step: impl FnMut(&S, Letter) -> Result<(Option<S>, u16), TooComplex>,
    ) -> Result<Self, TooComplex> {
        let mut entries = vec![Entry(DEAD); letters];
        let mut found = Numbering::from_iter([initial]);
        while let Some(state) = found.get_index(entries.len() / letters - 1).cloned() {
            if found.len() > MAX_STATES.min(MAX_ENTRIES / letters) {
                return Err(TooComplex);
            }
            for letter in 0..letters {
                let (next, flags) = step(&state, letter as Letter)?;
                let number = |next| INITIAL + found.insert_full(next).0 as State;
                entries.push(Entry(next.map_or(DEAD | Entry::VIOLATED, number) | flags));
            }
        }
        Ok(Self { letters, entries }.minimised())
    }

    /// The subset construction.
    fn determinise(formula: &Formula, letters: usize, budget: &mut Budget) -> Result<Self, TooComplex> {
        let buchi = Buchi::new(formula, letters, budget)?;
        Self::of(letters, vec![Buchi::INITIAL], |states, letter| {
            let next = buchi.successors(states, letter, budget)?;
            let accepted = states.iter().any(|&state| buchi.accepts_forever(state, letter));
            Ok(((!next.is_empty()).then_some(next), if accepted { 0 } else { Entry::OPEN }))
        })
    }

    /// Flags each position that confirms the premise, which is to violate its negation. A run of the
    /// negation starts at every position.
    fn with_premise(&self, negation: &Self, budget: &mut Budget) -> Result<Self, TooComplex> {
        Self::of(self.letters, (INITIAL, Vec::new()), |(state, runs), letter| {
            budget.spend(runs.len() + 1)?;
            let entry = self.entry(*state, letter);
            let mut runs: Vec<State> =
                runs.iter().chain(&[INITIAL]).map(|&run| negation.entry(run, letter).state()).collect();
            let premise = if runs.contains(&DEAD) { Entry::PREMISE } else { 0 };
            runs.retain(|&run| run != DEAD);
            runs.sort_unstable();
            runs.dedup();
            Ok(((entry.state() != DEAD).then_some((entry.state(), runs)), entry.flags() | premise))
        })
    }

    /// Classes are numbered by their first state, so the two fixed states stay put.
    fn minimised(self) -> Self {
        let rows: Vec<_> = self.entries.chunks(self.letters).collect();
        let (_, signatures) = coarsest_partition(rows.len(), |state, classes| {
            let rename = |entry: &Entry| Entry(entry.flags() | classes[usize::from(entry.state())] as State);
            (state == usize::from(DEAD), Vec::from_iter(rows[state].iter().map(rename)))
        });
        Self { entries: signatures.into_iter().flat_map(|(_, row)| row).collect(), ..self }
    }

    #[inline(always)]
    fn entry(&self, state: State, letter: Letter) -> Entry {
        self.entries[usize::from(state) * self.letters + usize::from(letter)]
    }
}

/// A compiled formula, which all its instances share.
pub(crate) struct Automaton {
    alphabet: Alphabet,
    table: Table,
    /// For each state, the situations in which it [is restless](Self::is_restless).
    restless: Vec<u16>,
    has_premise: bool,
}

impl Automaton {
    pub fn compile(formula: &Formula, atoms: &[Atom]) -> Result<Self, TooComplex> {
        let alphabet = Alphabet::new(atoms);
        let budget = &mut Budget::new();
        let mut table = Table::determinise(formula, alphabet.size(), budget)?;
        if let Some(premise) = formula.premise() {
            let negation = Table::determinise(&premise.clone().under(Unary::Not), alphabet.size(), budget)?;
            table = table.with_premise(&negation, budget)?;
        }
        let bystanders = alphabet.bystanders();
        let restless = |state| {
            let stirs = |entry: Entry| entry.state() != state || entry.flags() & Entry::PREMISE != 0;
            let stirring = bystanders.iter().filter(|&&(letter, _)| stirs(table.entry(state, letter)));
            stirring.fold(0, |set, (_, situation)| set | situation)
        };
        let restless = (0..(table.entries.len() / table.letters) as State).map(restless).collect();
        Ok(Self { alphabet, table, restless, has_premise: formula.premise().is_some() })
    }

    /// Whether the formula has the shape `G(a -> b)`.
    pub fn has_premise(&self) -> bool {
        self.has_premise
    }

    /// Reads one position, for the instance whose variables have these facts.
    #[inline(always)]
    pub fn step(&self, state: State, first: Facts, second: Facts, census: Census) -> Entry {
        self.table.entry(state, self.alphabet.letter(first, second, census))
    }

    /// The letter that an instance reads in a position.
    pub fn letter(&self, Reading { first, second, census }: Reading) -> Letter {
        self.alphabet.letter(first, second, census)
    }

    /// The row of each state: an entry for each letter.
    pub fn rows(&self) -> impl Iterator<Item = &[Entry]> {
        self.table.entries.chunks(self.table.letters)
    }

    /// Whether an instance must read even the positions in which nothing happens to its own processes.
    #[inline(always)]
    pub fn is_restless(&self, state: State, first: Facts, second: Facts) -> bool {
        let situations = self.restless[usize::from(state)];
        situations != 0 && situations & alphabet::situation(first, second) != 0
    }
}
