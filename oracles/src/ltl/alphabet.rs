//! From facts to the letters of one formula.

use super::facts::{self, Census, Facts, PHASES};
use super::formula::{Atom, Subject};

/// The truth of each atom of a formula, one bit each.
pub(crate) type Letter = u16;

/// Gathers the bits that a formula reads, with one look-up for each byte of facts.
pub(super) struct Alphabet {
    by_subject: Box<[[[Letter; 256]; 2]; 4]>,
    atoms: usize,
}

impl Alphabet {
    /// The most atoms in a formula: a table has a column for each set of them.
    pub const MAX_ATOMS: usize = 12;

    pub fn new(atoms: &[Atom]) -> Self {
        let mut by_subject = Box::new([[[0; 256]; 2]; 4]);
        for (index, atom) in atoms.iter().enumerate() {
            let bit = atom.fact.trailing_zeros() as usize;
            for (byte, letter) in by_subject[atom.subject as usize][bit / 8].iter_mut().enumerate() {
                *letter |= (byte as Letter >> (bit % 8) & 1) << index;
            }
        }
        Self { by_subject, atoms: atoms.len() }
    }

    pub fn size(&self) -> usize {
        1 << self.atoms
    }

    #[inline(always)]
    fn about(&self, subject: Subject, facts: Facts) -> Letter {
        let [low, high] = &self.by_subject[subject as usize];
        low[(facts & 0xff) as usize] | high[(facts >> 8) as usize]
    }

    /// What the instance reads whose variables have these facts.
    #[inline(always)]
    pub fn letter(&self, first: Facts, second: Facts, census: Census) -> Letter {
        self.about(Subject::First, first)
            | self.about(Subject::Second, second)
            | self.about(Subject::Anyone, census.anyone)
            | self.about(Subject::Another, census.besides(first))
    }

    /// Every letter that an instance can read while nothing happens to its own processes, with the
    /// [`situation`] in which it can.
    pub fn bystanders(&self) -> Vec<(Letter, u16)> {
        let shared = self.about(Subject::Anyone, !0) | self.about(Subject::Another, !0);
        let others: Vec<Letter> = (0..=shared).filter(|letter| letter & !shared == 0).collect();
        let mut letters = Vec::new();
        for first in PHASES.map(facts::at_rest) {
            for second in PHASES.map(facts::at_rest) {
                let own = self.letter(first, second, Census::default());
                letters.extend(others.iter().map(|other| (own | other, situation(first, second))));
            }
        }
        letters
    }
}

/// One of 16 bits, for the states of the two variables after a position.
#[inline(always)]
pub(super) fn situation(first: Facts, second: Facts) -> u16 {
    1 << (facts::phase(first) * 4 + facts::phase(second))
}
