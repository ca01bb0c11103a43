//! Scripts that reach counters, pools and queues which random inputs rarely fill.

use super::sequences::{Next, Sequences};
use crate::space::{Space, Stage};
use arbcheck_oracles::spec::Spec;
use arbcheck_oracles::{Input, InputKind};
use arbcheck_reports::Scenario;

/// The longest way into and round a cycle.
const LONGEST_LASSO: usize = 6;
const MOST_LASSOS: usize = 96;

/// A way from the start to some state, and a cycle from there back to it, on resource 0.
#[derive(Clone)]
pub(crate) struct Lasso {
    stem: Vec<Input>,
    cycle: Vec<Input>,
}

impl Lasso {
    /// The shortest lassos of the spec.
    pub fn all(spec: &Spec, stage: &Stage) -> Vec<Self> {
        let mut lassos = Vec::new();
        for length in 1..=LONGEST_LASSO {
            let _ = Sequences::new(spec, stage).visit(length + 1, &mut |inputs, path| {
                let Some((last, earlier)) = path.split_last() else { return Next::Leave };
                match earlier.iter().position(|state| state == last) {
                    _ if lassos.len() == MOST_LASSOS => return Next::Stop,
                    Some(start) if inputs.len() == length => {
                        lassos.push(Self { stem: inputs[..start].to_vec(), cycle: inputs[start..].to_vec() });
                    }
                    None if inputs.len() < length => return Next::Extend,
                    _ => {}
                }
                Next::Leave
            });
        }
        lassos
    }

    /// Whether the cycle passes through more than one state.
    pub fn moves(&self) -> bool {
        self.cycle.len() > 1
    }

    /// Goes round the cycle so many times, for counters and leaks.
    pub fn repeated(&self, times: usize) -> Vec<Input> {
        [&self.stem[..], &self.cycle.repeat(times)].concat()
    }

    /// Takes each step on every resource before the next, for limits on what happens at once.
    pub fn across(&self, resources: usize) -> Vec<Input> {
        let everywhere = |&input: &Input| {
            let copies = if input.kind == InputKind::Tick { 1 } else { resources as i32 };
            (0..copies).map(move |resource| Input { resource, ..input })
        };
        self.stem.iter().chain(&self.cycle).flat_map(everywhere).collect()
    }
}

/// Queues past the usual capacities: built and drained, and with a withdrawal from each place.
pub(crate) fn queues(space: &Space, withdrawal: bool) -> Vec<Scenario> {
    let mut scenarios = Vec::new();
    for (waiters, levels) in
        [(10, 1), (10, space.levels), (18, 1), (34, space.levels), (66, 1), (66, space.levels)]
    {
        let topology = space.topology(waiters + 1, 1, |process| (process * 5 % levels) as u32 + 1);
        let processes = topology.processes().min(waiters + 1) as i32;
        let build: Vec<_> = (0..processes).map(|process| Input::request(process, 0)).collect();
        let mut push = |rest: &[Input]| {
            scenarios.push(Scenario { topology: topology.clone(), inputs: [&build, rest].concat() })
        };
        push(&[]);
        if withdrawal && waiters <= 10 {
            (1..processes).for_each(|process| push(&[Input::free(process, 0)]));
        } else if withdrawal {
            let again = |process| [Input::free(process, 0), Input::request(process, 0)];
            push(&(1..processes).rev().flat_map(again).collect::<Vec<_>>());
        }
    }
    scenarios
}
