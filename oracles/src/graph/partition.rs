//! Which states behave alike.

use super::Numbering;
use std::hash::Hash;

/// Moore's algorithm: splits classes of states by their signatures until none splits. A signature
/// describes the transitions of a state, with classes in place of their targets.
///
/// Returns the class of each state, and the signature of each class. State 0 is in class 0.
pub(crate) fn coarsest_partition<K: Eq + Hash>(
    states: usize,
    signature: impl Fn(usize, &[usize]) -> K,
) -> (Vec<usize>, Vec<K>) {
    let mut classes = vec![0; states];
    loop {
        let mut signatures = Numbering::default();
        let refined: Vec<_> =
            (0..states).map(|state| signatures.insert_full(signature(state, &classes)).0).collect();
        if refined == classes {
            return (classes, signatures.into_iter().collect());
        }
        classes = refined;
    }
}
