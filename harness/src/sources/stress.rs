//! Scripts that reach counters, pools and queues which random inputs rarely fill.

use super::sequences::{Next, Sequences};
use crate::space::{Space, Stage};
use arbcheck_oracles::spec::Spec;
use arbcheck_oracles::{Input, InputKind, Topology, routes};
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
    for (waiters, levels) in [
        (10, 1),
        (10, space.scale.levels),
        (18, 1),
        (34, space.scale.levels),
        (66, 1),
        (66, space.scale.levels),
    ] {
        let topology = space.ranked(waiters + 1, 1, |process| process * 5 % levels);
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

/// Long stretches of time, for a spec that has ticks: before each step of the longest way to a
/// timed rule, and so that an 8-bit or a 16-bit clock wraps while that way is taken.
pub(crate) fn long_waits(spec: &Spec, topology: &Topology) -> Vec<Vec<Input>> {
    const LONGEST: usize = 300;
    let ways = (0..spec.rules().len()).filter_map(|rule| routes(spec, topology, rule, 1, LONGEST).next());
    let Some(way) = ways.filter(|way| way.last() == Some(&Input::TICK)).max_by_key(Vec::len) else {
        return Vec::new();
    };
    let pausing = |at: usize, ticks: usize| [&way[..at], &vec![Input::TICK; ticks], &way[at..]].concat();
    let ticks = way.iter().filter(|&&input| input == Input::TICK).count();
    let wraps =
        [1usize << 8, 1 << 16].into_iter().flat_map(|period| [period - 1, period.saturating_sub(ticks)]);
    let later = (1..way.len()).filter(|&at| way[at].kind.is_call()).take(2);
    wraps.map(|ticks| pausing(0, ticks)).chain(later.map(|at| pausing(at, 66_000))).collect()
}
