//! Brute force: a breadth-first search of the product of a spec and its mutant.

use super::interpreter::choose;
use arbcheck::Topology;
use arbcheck_oracles::spec::{Outcomes, Spec, State, Stimulus};
use rustc_hash::FxHashSet;
use std::collections::{BTreeSet, VecDeque};

/// Enough for a holder, two equal waiters and one on each side of them.
const PRIORITIES: [u32; 5] = [1, 1, 2, 2, 3];

/// A shortest sequence of allowed inputs to which the mutant gives replies that the spec rules
/// out. `None` if the mutant conforms.
pub fn shortest_difference(spec: &Spec, mutant: &Spec) -> Option<Vec<Stimulus>> {
    let highest = spec.max_levels().map_or(u32::MAX, |levels| levels as u32);
    let topology = Topology::new(PRIORITIES.map(|priority| priority.min(highest)).to_vec(), 1).unwrap();
    let addressed = (0..PRIORITIES.len() as u16).flat_map(|p| [Stimulus::Request(p), Stimulus::Free(p)]);
    let stimuli: Vec<_> = addressed.chain(spec.has_ticks().then_some(Stimulus::Tick)).collect();

    // Every state that the spec may be in, and the one that the mutant is in.
    let start = (BTreeSet::from([spec.initial()]), mutant.initial());
    let mut seen = FxHashSet::from_iter([start.clone()]);
    let mut queue = VecDeque::from([(start, Vec::new())]);
    let (mut allowed, mut actual) = (Outcomes::default(), Outcomes::default());
    while let Some(((states, state), trace)) = queue.pop_front() {
        for &stimulus in &stimuli {
            allowed.clear();
            let allows = |state: &State| {
                let before = allowed.len();
                spec.respond(state, stimulus, &topology, &mut allowed);
                allowed.len() > before
            };
            if !states.iter().all(allows) {
                continue;
            }
            let (replies, next) = choose(mutant, &state, stimulus, &topology, &mut actual)
                .map_or((&[][..], &state), |outcome| (&outcome.replies, &outcome.state));
            let explaining = allowed.iter().filter(|outcome| outcome.replies == replies);
            let pair =
                (explaining.map(|outcome| outcome.state.clone()).collect::<BTreeSet<_>>(), next.clone());
            let trace = || [&trace[..], &[stimulus]].concat();
            if pair.0.is_empty() {
                return Some(trace());
            }
            if seen.insert(pair.clone()) {
                queue.push_back((pair, trace()));
            }
        }
    }
    None
}
