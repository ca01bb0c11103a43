//! Learning machines that are known.

use super::*;
use crate::spec::{Returns, Spec};
use crate::{Process, Topology};
use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::{Rng, SeedableRng};

const LIMITS: Limits =
    Limits { extra_states: 2, hunts_counters: true, most_laps: 64, inputs: 2_000_000, deadline: None };

/// A box whose state is a number, and whose function moves it on and answers.
struct Scripted<F>(F);

impl<F: FnMut(&mut usize, Input) -> Option<Output>> BlackBox for Scripted<F> {
    fn run(&mut self, inputs: &[Input], hear: &mut dyn FnMut(&Option<Output>)) -> Result<(), String> {
        let mut state = 0;
        inputs.iter().for_each(|&input| hear(&self.0(&mut state, input)));
        Ok(())
    }
}

fn code(code: usize) -> Option<Output> {
    Some(Output { returns: Returns::Code(code as i32 + 2), replies: Vec::new() })
}

/// Learns the machine, and checks that the result is its minimal form.
fn relearn(machine: &Machine, limits: Limits) -> Effort {
    let mut black_box = Scripted(|state: &mut usize, input| {
        let step = machine.step(*state, machine.inputs().iter().position(|&known| known == input)?)?;
        *state = step.target;
        Some(machine.outputs()[step.output].clone())
    });
    let (learned, effort) = learn(&mut black_box, machine.inputs(), limits, |_| Vec::new());
    let (learned, minimal) = (learned.unwrap().machine, machine.minimise());
    let table = |machine: &Machine| {
        let graph = machine.graph(0);
        let cell = |edge: &crate::graph::Edge<usize>| {
            let output = machine.step(*graph.state(edge.source()), edge.label).unwrap().output;
            (edge.source(), edge.label, machine.outputs()[output].clone(), edge.target())
        };
        graph.edges().iter().map(cell).collect::<Vec<_>>()
    };
    assert_eq!(table(&learned), table(&minimal));
    effort
}

fn unfolded(name: &str, priorities: &[u32]) -> Machine {
    let processes: Vec<_> = (0..priorities.len() as Process).collect();
    let topology = Topology::new(priorities.to_vec(), 1).unwrap();
    Machine::explore(&Spec::builtin(name, &[]).unwrap(), &topology, &processes, 1000).unwrap()
}

#[test]
fn the_index_protocol_has_8_and_13_states() {
    assert_eq!(relearn(&unfolded("index", &[1, 1, 2]), LIMITS).states, 8);
    assert_eq!(relearn(&unfolded("index", &[1, 1, 2, 2]), LIMITS).states, 13);
}

#[test]
fn specs_that_forbid_inputs_are_learned() {
    for name in ["fifo", "round-robin", "try-lock", "lease"] {
        relearn(&unfolded(name, &[1, 1, 2]), LIMITS);
    }
}

#[test]
fn random_machines_are_learned_exactly_within_the_guarantee() {
    for seed in 0..200 {
        let mut dice = Xoshiro256PlusPlus::seed_from_u64(seed);
        let mut below = |bound| dice.next_u32() as usize % bound;
        let mut cell = |_| (below(8) > 0).then(|| Transition { output: below(5) / 4, target: below(7) });
        let rows = (0..7).map(|_| (0..2).map(&mut cell).collect()).collect();
        let inputs = vec![Input::request(0, 0), Input::free(0, 0)];
        let machine = Machine { inputs, outputs: (0..2).filter_map(code).collect(), rows };
        relearn(&machine, Limits { extra_states: 6, hunts_counters: false, ..LIMITS });
    }
}

fn stop(step: impl FnMut(&mut usize, Input) -> Option<Output>, limits: Limits) -> Stop {
    learn(&mut Scripted(step), &[Input::request(0, 0), Input::free(0, 0)], limits, |_| Vec::new())
        .0
        .unwrap_err()
}

fn recursive_lock(depth: &mut usize, input: Input) -> Option<Output> {
    *depth = if input == Input::request(0, 0) { *depth + 1 } else { depth.saturating_sub(1) };
    code(usize::from(*depth == 0))
}

#[test]
fn counters_are_named() {
    let cycle = vec![Input::request(0, 0)];
    assert_eq!(stop(recursive_lock, LIMITS), Stop::Counter { cycle: cycle.clone(), laps: 64 });
    let wraps = |count: &mut usize, input| {
        *count += usize::from(input == Input::request(0, 0));
        code(*count / 256)
    };
    assert_eq!(stop(wraps, LIMITS), Stop::Counter { cycle, laps: 256 });
}

#[test]
fn nondeterminism_and_a_small_budget_end_it() {
    let mut calls = 0;
    let moody = |_: &mut usize, _| {
        calls += 1;
        code(usize::from(calls > 5))
    };
    assert!(matches!(stop(moody, LIMITS), Stop::Nondeterminism { .. }));
    assert_eq!(stop(recursive_lock, Limits { inputs: 500, ..LIMITS }), Stop::Spent);
}
