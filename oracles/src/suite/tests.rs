use super::Suite;
use crate::machine::{Machine, Output, Transition};
use crate::spec::{Returns, Spec};
use crate::{Input, ReplyKind, Topology};
use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::{Rng, SeedableRng};
use std::collections::BTreeSet;

const INPUTS: usize = 3;

struct Dice(Xoshiro256PlusPlus);

impl Dice {
    fn below(&mut self, limit: usize) -> usize {
        self.0.next_u32() as usize % limit
    }

    /// One output is rare, so that it takes long words to tell states apart.
    fn transition(&mut self, states: usize) -> Transition {
        Transition { output: usize::from(self.below(4) == 0), target: self.below(states) }
    }

    fn machine(&mut self, partial: bool) -> Machine {
        let states = 2 + self.below(6);
        let mut cell = || (!partial || self.below(4) > 0).then(|| self.transition(states));
        let output = |kind| Output { returns: Returns::Ok, replies: vec![(kind, 0)] };
        Machine {
            inputs: (0..INPUTS).map(|process| Input::request(process as i32, 0)).collect(),
            outputs: vec![output(ReplyKind::GRANT), output(ReplyKind::DENY)],
            rows: (0..states).map(|_| (0..INPUTS).map(|_| cell()).collect()).collect(),
        }
    }

    /// A conforming machine that takes every input and has a chain of `extra` copied states.
    /// Also returns the end of that chain, where a fault is hardest to find.
    fn implementation(&mut self, spec: &Machine, extra: usize) -> (Machine, usize) {
        let mut machine = spec.clone();
        for cell in machine.rows.iter_mut().flatten() {
            cell.get_or_insert_with(|| self.transition(spec.states()));
        }
        let mut end = self.below(spec.states());
        for copy in spec.states()..spec.states() + extra {
            let step = machine.rows[end][self.below(INPUTS)].as_mut().unwrap();
            let original = std::mem::replace(&mut step.target, copy);
            machine.rows.push(machine.rows[original].clone());
            end = copy;
        }
        (machine, end)
    }
}

/// The pairs of states that two machines reach while they agree, and whether they always do.
fn product(a: &Machine, b: &Machine, start: (usize, usize)) -> (BTreeSet<(usize, usize)>, bool) {
    let (mut seen, mut stack, mut agree) = (BTreeSet::from([start]), vec![start], true);
    while let Some((in_a, in_b)) = stack.pop() {
        for (x, y) in a.transitions(in_a).filter_map(|(input, x)| Some((x, b.step(in_b, input)?))) {
            agree &= x.output == y.output;
            if x.output == y.output && seen.insert((x.target, y.target)) {
                stack.push((x.target, y.target));
            }
        }
    }
    (seen, agree)
}

/// For each state, the mask of the states that look like it, itself included.
fn lookalikes(spec: &Machine) -> Vec<u32> {
    let states = || 0..spec.states();
    states().map(|a| states().filter(|&b| product(spec, spec, (a, b)).1).map(|b| 1 << b).sum()).collect()
}

/// The states of an implementation as the guarantee counts them: each for the largest group of
/// lookalikes that it stands for.
fn counted_states(lookalikes: &[u32], pairs: &BTreeSet<(usize, usize)>, states: usize) -> usize {
    let alike =
        |group: u32| lookalikes.iter().enumerate().all(|(s, like)| group >> s & 1 == 0 || group & !like == 0);
    let weight = |state| {
        let stands_for: u32 = pairs.iter().filter(|pair| pair.1 == state).map(|pair| 1 << pair.0).sum();
        let groups = (0..=stands_for).filter(|&group| group & !stands_for == 0 && alike(group));
        groups.map(u32::count_ones).max().unwrap() as usize
    };
    (0..states).map(weight).sum()
}

fn outputs<'a>(machine: &'a Machine, test: &'a [Input]) -> impl Iterator<Item = usize> + 'a {
    test.iter().scan(0, |state, input| {
        let step = machine.step(*state, input.process as usize).expect("no test has a forbidden input");
        *state = step.target;
        Some(step.output)
    })
}

/// Total and partial machines in turn.
fn suites() -> impl Iterator<Item = (Suite, Dice)> {
    (0..200).map(|seed| {
        let mut dice = Dice(Xoshiro256PlusPlus::seed_from_u64(seed));
        (Suite::of(&dice.machine(seed % 2 == 1)), dice)
    })
}

/// Minimising keeps unreachable states, which an explored machine never has.
fn is_connected(machine: &Machine) -> bool {
    product(machine, machine, (0, 0)).0.len() == machine.states()
}

fn connected_suites() -> impl Iterator<Item = (Suite, Dice)> {
    suites().filter(|(suite, _)| is_connected(&suite.machine))
}

#[test]
fn kills_every_mutant_within_the_bound_and_no_equivalent_one() {
    for k in 0..=2 {
        let (mut killed, mut equivalent, mut needed_k) = (0, 0, 0);
        for (suite, mut dice) in connected_suites() {
            let (spec, tests, weaker) = (&suite.machine, suite.tests(k), suite.tests(k.saturating_sub(1)));
            let lookalikes = lookalikes(spec);
            for _ in 0..30 {
                let (mut mutant, end) = dice.implementation(spec, k);
                mutant.rows[end][dice.below(INPUTS)] = Some(dice.transition(mutant.states()));
                let passes =
                    |tests: &[Vec<Input>]| tests.iter().all(|t| outputs(spec, t).eq(outputs(&mutant, t)));
                let (pairs, conforms) = product(spec, &mutant, (0, 0));
                if conforms {
                    assert!(passes(&tests), "k = {k} fails {mutant:?}, which conforms to {spec:?}");
                    equivalent += 1;
                } else if counted_states(&lookalikes, &pairs, mutant.states()) <= suite.states() + k {
                    assert!(!passes(&tests), "k = {k} passes {mutant:?}, which differs from {spec:?}");
                    killed += 1;
                    needed_k += usize::from(passes(&weaker));
                }
            }
        }
        assert!(killed > 1000 && equivalent > 100, "k = {k}: {killed} killed, {equivalent} equivalent");
        assert!(k == 0 || needed_k > 100, "only {needed_k} mutants needed k = {k}");
    }
}

#[test]
fn tests_are_maximal_shortest_first_and_within_the_size() {
    for (suite, _) in connected_suites() {
        for k in 0..=2 {
            let mut tests = suite.tests(k);
            assert!(tests.is_sorted_by_key(Vec::len));
            let inputs = tests.iter().map(Vec::len).sum::<usize>() as u64;
            assert!((inputs..=2 * inputs).contains(&suite.size(k)), "{inputs} against {}", suite.size(k));
            tests.sort();
            assert!(tests.windows(2).all(|pair| !pair[1].starts_with(&pair[0])));
        }
    }
}

#[test]
fn lookalikes_are_those_of_a_product_search() {
    let mut seen = BTreeSet::new();
    for (suite, _) in connected_suites() {
        let expected = lookalikes(&suite.machine).iter().any(|like| like.count_ones() > 1);
        assert_eq!(suite.has_lookalikes(), expected);
        seen.insert(expected);
    }
    assert_eq!(seen.len(), 2);
}

#[test]
fn copied_states_are_merged_and_size_saturates() {
    let mut dice = Dice(Xoshiro256PlusPlus::seed_from_u64(1));
    for _ in 0..50 {
        let minimal = dice.machine(false).minimise();
        let suite = Suite::of(&dice.implementation(&minimal, 3).0);
        assert_eq!(suite.states(), minimal.states());
        assert!(product(&minimal, &suite.machine, (0, 0)).1);
        assert_eq!(suite.size(usize::MAX), u64::MAX);
    }
}

#[test]
fn outputs_that_share_a_status_do_not_separate() {
    let excludes =
        |a, b| Output { returns: a, replies: vec![] }.excludes(&Output { returns: b, replies: vec![] });
    assert!(!excludes(Returns::Ok, Returns::OkOrRefused));
    assert!(!excludes(Returns::AnyError, Returns::OkOrRefused));
    assert!(!excludes(Returns::AnyError, Returns::Code(7)));
    assert!(excludes(Returns::Code(7), Returns::OkOrRefused));
    assert!(excludes(Returns::Ok, Returns::AnyError));
}

fn builtin(name: &str, priorities: &[u32]) -> Option<Suite> {
    let topology = Topology::new(priorities.to_vec(), 1).unwrap();
    let processes: Vec<_> = (0..priorities.len() as u16).collect();
    Suite::new(&Spec::builtin(name, &[]).unwrap(), &topology, &processes)
}

#[test]
fn a_queue_has_a_state_for_each_order_of_arrival() {
    let suite = builtin("fifo", &[1, 1, 1]).unwrap();
    assert_eq!(suite.states(), 1 + 3 + 6 + 6);
    assert!(suite.has_lookalikes());
}

#[test]
fn a_spec_that_forbids_nothing_has_no_lookalikes() {
    assert!(!builtin("index", &[1, 1, 2]).unwrap().has_lookalikes());
}

#[test]
fn only_a_spec_with_ticks_is_sent_them() {
    let ticks = |name| builtin(name, &[1, 2]).unwrap().tests(0).concat().contains(&Input::TICK);
    assert!(ticks("lease") && !ticks("preemptive"));
}

#[test]
fn a_choice_or_too_many_states_leaves_no_suite() {
    assert!(builtin("any", &[1, 1]).is_some());
    assert!(builtin("any", &[1, 1, 1]).is_none());
    assert!(builtin("fifo", &[1; 7]).is_none());
}
