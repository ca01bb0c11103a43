//! The few inputs with which a trace can go on.

use crate::axis::{Axis, Excess, used};
use crate::sources::sequences::Sequences;
use crate::space::{Space, Stage};
use arbcheck_oracles::spec::Spec;
use arbcheck_oracles::{Input, Topology};
use arbcheck_reports::Scenario;

/// Every continuation up to a length, shortest first and the empty one included, while there are
/// at most `most`. They use the scenario's last resource, its last few processes, and a newcomer
/// of the lowest and of the highest priority, so they come with a topology that has room for those.
pub(crate) fn continuations(
    spec: &Spec,
    space: &Space,
    scenario: &Scenario,
    length: usize,
    most: usize,
) -> (Topology, Vec<Vec<Input>>) {
    let topology = widened(space, scenario);
    let backwards =
        Scenario { topology: topology.clone(), inputs: scenario.inputs.iter().rev().copied().collect() };
    let (mut taken, mut resources) = (used(&backwards, Axis::Process), used(&backwards, Axis::Resource));
    let mut processes = taken[..taken.len().min(3)].to_vec();
    resources.truncate(1);
    let levels = topology.levels();
    for level in [levels[0], levels[levels.len() - 1]] {
        let is_spare = |&(process, &priority): &(i32, &u32)| priority == level && !taken.contains(&process);
        if let Some((spare, _)) = (0..).zip(topology.priorities()).find(is_spare) {
            taken.push(spare);
            processes.push(spare);
        }
    }
    let singles = |numbers: Vec<i32>| numbers.into_iter().map(|number| vec![number]).collect();
    let stage = Stage { topology, processes: singles(processes), resources: singles(resources) };
    let (mut ends, _) = Sequences::new(spec, &stage).unchecked().up_to(length, most);
    ends.insert(0, Vec::new());
    (stage.topology, ends)
}

fn widened(space: &Space, Scenario { topology, inputs }: &Scenario) -> Topology {
    // More processes could make an invalid number valid.
    if inputs.iter().any(|input| Excess::of(input.process, topology.processes() as i32).is_some()) {
        return topology.clone();
    }
    let levels = topology.levels();
    let top = levels[levels.len() - 1];
    let newcomers = match space.scale.distinct {
        true => [1, 2].map(|step| top.saturating_add(step)),
        false => [levels[0], top.saturating_add((levels.len() < space.scale.levels).into())],
    };
    let priorities = [topology.priorities(), &newcomers].concat();
    space.topology(priorities.len(), topology.resources(), |process| {
        *priorities.get(process).unwrap_or(&levels[0])
    })
}
