//! Makes a case into a scenario that a check allows, changing as little as it can.

use super::Case;
use super::bytes::usual_priority;
use crate::axis::{Axis, used};
use crate::rehearsal::Rehearsal;
use crate::setup::Setup;
use crate::space::Space;
use arbcheck_oracles::spec::Spec;
use arbcheck_oracles::{Input, InputKind, Topology};
use arbcheck_reports::Scenario;
use std::collections::BTreeMap;

impl Case {
    pub(crate) fn fit(
        &self,
        Setup { spec, traits, mode, space: usual, .. }: &Setup,
        space: &Space,
    ) -> Scenario {
        let wish = self.topology();
        let too_many_levels = spec.max_levels().is_some_and(|most| wish.levels().len() > most);
        let priority =
            |process| wish.priorities().get(process).copied().unwrap_or_else(|| usual_priority(process));
        let is_larger = space.sizes.nearest(wish.processes(), wish.resources()).0 > wish.processes();
        let topology = if too_many_levels || is_larger || space.scale != usual.scale {
            let level = |process| priority(process).wrapping_sub(1) as usize % space.scale.levels;
            space.ranked(wish.processes(), wish.resources(), level)
        } else {
            space.topology(wish.processes(), wish.resources(), priority)
        };
        let renumber = |input: Input, axis: Axis| {
            let (number, old, new) = (axis.of(input), axis.count(wish), axis.count(&topology));
            let number = match number {
                ..0 if space.invalid => number,
                _ if space.invalid && number >= old => (number - old).saturating_add(new),
                _ => number.rem_euclid(new),
            };
            axis.set(input, number)
        };
        let is_taken = |input: &&Input| match input.kind {
            InputKind::Tick => spec.has_ticks(),
            kind => kind.is_call() || mode.scheduling(traits).contains(&kind),
        };
        let inputs = self.inputs().iter().filter(is_taken);
        let mut inputs: Vec<_> = inputs.map(|&input| Axis::BOTH.into_iter().fold(input, renumber)).collect();
        // Otherwise what is allowed depends on the arbiter's choices, and the judge holds back the rest.
        if spec.forbids_any() && spec.is_deterministic() && mode.delivery.is_none() {
            obey(spec, &topology, &mut inputs);
        }
        Scenario { topology, inputs }
    }
}

/// Turns a forbidden request into a free and a forbidden free into a request, or else drops it.
fn obey(spec: &Spec, topology: &Topology, inputs: &mut Vec<Input>) {
    let (mut rehearsal, mut states) = (Rehearsal::new(spec, topology), BTreeMap::new());
    inputs.retain_mut(|input| {
        if input.kind == InputKind::Tick {
            let ticked =
                states.iter().map(|(&resource, state)| Some((resource, rehearsal.after(state, *input)?)));
            return ticked.collect::<Option<_>>().map(|ticked| states = ticked).is_some();
        }
        let state = states.entry(input.resource).or_insert_with(|| spec.initial());
        if !rehearsal.allows(state, *input) {
            input.kind = if input.kind == InputKind::Request { InputKind::Free } else { InputKind::Request };
        }
        rehearsal.after(state, *input).map(|next| *state = next).is_some()
    });
}

/// The scenario without the processes and resources that it does not use.
pub(super) fn compact(scenario: &Scenario) -> Scenario {
    let kept = Axis::BOTH.map(|axis| {
        let mut numbers = used(scenario, axis);
        numbers.sort_unstable();
        if numbers.is_empty() { vec![0] } else { numbers }
    });
    let renumber = |input: Input, axis: Axis| match kept[axis as usize].binary_search(&axis.of(input)) {
        Ok(rank) if input.kind.is_addressed() => axis.set(input, rank as i32),
        _ => input,
    };
    let priorities =
        kept[0].iter().map(|&process| scenario.topology.priorities()[process as usize]).collect();
    Scenario {
        topology: Topology::new(priorities, kept[1].len()).expect("it is no larger than before"),
        inputs: scenario.inputs.iter().map(|&input| Axis::BOTH.into_iter().fold(input, renumber)).collect(),
    }
}
