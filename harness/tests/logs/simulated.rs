//! Random logs that each built-in spec writes itself. None is faulty until a line is changed.

use crate::{csv, judge};
use arbcheck::{Log, Verdict};
use arbcheck_oracles::Topology;
use arbcheck_oracles::spec::{Outcomes, Spec, Stimulus};
use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::{Rng, SeedableRng};
use std::collections::VecDeque;

const SPECS: [&str; 8] =
    ["index", "fifo", "any", "try-lock", "priority", "preemptive", "round-robin", "lease"];
const PRIORITIES: [u32; 5] = [1, 2, 1, 2, 1];
const RESOURCES: usize = 3;

/// With `lag`, each reply is held back for a while, and internal steps may be too.
fn simulate(name: &str, seed: u64, lag: bool) -> Vec<String> {
    simulate_among(&PRIORITIES, 400, name, seed, lag)
}

fn simulate_among(priorities: &[u32], inputs: usize, name: &str, seed: u64, lag: bool) -> Vec<String> {
    let (spec, topology) = (Spec::builtin(name, &[]).unwrap(), Topology::new(priorities.into(), 1).unwrap());
    let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
    let mut below = |bound: usize| random.next_u32() as usize % bound;
    let (mut states, mut lines, mut held) = (vec![spec.initial(); RESOURCES], Vec::new(), VecDeque::new());
    for _ in 0..inputs {
        let (process, resource) = (below(priorities.len()) as u16, below(RESOURCES));
        let (stimulus, line) = match below(8) {
            0 if spec.has_ticks() => (Stimulus::Tick, Some("tick".into())),
            0 | 1 if lag => (Stimulus::Internal, None),
            ..4 => (Stimulus::Request(process), Some(format!("request {process} {resource}"))),
            _ => (Stimulus::Free(process), Some(format!("free {process} {resource}"))),
        };
        for resource in if stimulus == Stimulus::Tick { 0..RESOURCES } else { resource..resource + 1 } {
            let mut outcomes = Outcomes::default();
            let step = if lag { Spec::step } else { Spec::respond };
            step(&spec, &states[resource], stimulus, &topology, &mut outcomes);
            if !outcomes.is_empty() {
                let outcome = &outcomes[below(outcomes.len())];
                states[resource] = outcome.state.clone();
                lines.extend(line.clone().filter(|_| stimulus != Stimulus::Tick || resource == 0));
                held.extend(
                    outcome
                        .replies
                        .iter()
                        .map(|(kind, to)| format!("{} {to} {resource}", kind.word().unwrap())),
                );
            }
        }
        if !lag || below(12) == 0 {
            lines.extend(held.drain(..if lag { below(held.len() + 1) } else { held.len() }));
        }
    }
    lines.extend(held);
    lines
}

fn expect(verdict: Verdict, lines: &[String], configure: impl FnOnce(Log) -> Log) {
    let report = judge(csv(&lines.join("; ")), configure).unwrap();
    assert_eq!(report.verdict, verdict, "{report}");
}

/// The log with one of its grants given twice, the second time to another process.
fn with_a_double_grant(lines: &[String]) -> Vec<String> {
    let at = lines.iter().rposition(|line| line.starts_with("grant 0")).unwrap();
    [&lines[..=at], &[lines[at].replace("grant 0", "grant 3")], &lines[at + 1..]].concat()
}

fn each_case(check: impl Fn(&str, u64, &dyn Fn(Log) -> Log)) {
    for name in SPECS {
        (0..8).for_each(|seed| check(name, seed, &|log| log.spec(name).priorities(PRIORITIES)));
    }
}

#[test]
fn every_reading_passes_a_prompt_log_and_finds_a_double_grant() {
    each_case(|name, seed, given| {
        let sound = simulate(name, seed, false);
        for (verdict, lines) in [(Verdict::Fail, with_a_double_grant(&sound)), (Verdict::Pass, sound)] {
            expect(verdict, &lines, given);
            expect(verdict, &lines, |log| given(log).holds_only());
            expect(verdict, &lines[20 + seed as usize..], |log| given(log).mid_run());
            if !["priority", "preemptive", "lease"].contains(&name) {
                expect(verdict, &lines, |log| log.spec(name));
                expect(verdict, &lines[20 + seed as usize..], |log| log.spec(name).mid_run());
            }
        }
    });
}

#[test]
fn a_lagging_log_passes_wherever_it_ends_and_fails_with_a_reply_too_many() {
    each_case(|name, seed, given| {
        let sound = simulate(name, seed, true);
        expect(Verdict::Pass, &sound, |log| given(log).deferred());
        expect(Verdict::Pass, &sound[..sound.len() / 2], |log| given(log).deferred());
        expect(Verdict::Pass, &simulate(name, seed, false), |log| given(log).deferred());
        let faulty = [&sound[..], &["grant 0 0".into(), "grant 1 0".into()]].concat();
        expect(Verdict::Fail, &faulty, |log| given(log).deferred());
    });
}

#[test]
fn inferring_the_topology_loses_no_count() {
    let few = (0..20).map(|seed| (PRIORITIES.to_vec(), 400, seed));
    for (priorities, inputs, seed) in few.chain([([1, 2].repeat(30), 20_000, 0)]) {
        let log = csv(&simulate_among(&priorities, inputs, "index", seed, false).join("; "));
        let (inferred, given) =
            (judge(&log, |log| log).unwrap(), judge(&log, |log| log.priorities(priorities)).unwrap());
        assert_eq!((inferred.steps, inferred.coverage.cells), (given.steps, given.coverage.cells));
        assert_eq!((inferred.properties, inferred.open_waits), (given.properties, given.open_waits));
    }
}
