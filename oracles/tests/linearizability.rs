//! The linearizability checker against the definition: some permutation of the calls explains them.

mod histories;

use arbcheck_oracles::Status;
use arbcheck_oracles::referee::{Call, Channel, Delivery, Referee};
use arbcheck_oracles::spec::Outcomes;
use histories::{Generator, Model, judge};

/// The sizes of the groups in a history. Later groups show whether every order was carried over.
const SHAPES: [&[usize]; 6] = [&[2], &[4], &[6], &[3, 3], &[4, 1, 1], &[2, 2, 2]];

/// Whether any order of the calls from `fixed` on is accepted.
fn any_permutation(calls: &mut [&Call], fixed: usize, accept: &impl Fn(&[&Call]) -> bool) -> bool {
    if fixed == calls.len() {
        return accept(calls);
    }
    (fixed..calls.len()).any(|next| {
        calls.swap(fixed, next);
        let found = any_permutation(calls, fixed + 1, accept);
        calls.swap(fixed, next);
        found
    })
}

/// Whether the order keeps to real time, and the spec gives each answer in it.
fn explains(model: &Model, order: &[&Call]) -> bool {
    let in_time = |at: usize| order[at..].iter().all(|later| later.end > order[at].start);
    (0..order.len()).all(in_time) && {
        let (mut states, mut scratch) = (model.initial(), Outcomes::default());
        order.iter().all(|call| {
            call.status == Status::OK
                && model.apply(&mut states, call.input, &mut scratch).as_ref() == Some(&call.replies)
        })
    }
}

fn agrees_with_brute_force(spec: &str) {
    let (mut rejected, mut accepted, mut accepted_though_spoilt) = (0, 0, 0);
    for (threads, resources) in [(2, 1), (3, 1), (6, 1), (4, 2)] {
        let model = Model::new(spec, threads, resources);
        let mut referee = Referee::new(&model.spec, &model.topology);
        let mut channel = Channel::new(&mut referee, Delivery::Threads);
        for seed in 0..360 {
            let mut generator = Generator::new(&model, seed);
            let mut history = generator.history(SHAPES[seed as usize % SHAPES.len()]);
            let spoilt = seed % 5 > 1;
            if spoilt {
                generator.spoil(&mut history);
            }
            let mut calls: Vec<_> = history.iter().flatten().collect();
            let expected = any_permutation(&mut calls, 0, &|order| explains(&model, order));
            let verdict = judge(&mut channel, &mut referee, &history);
            assert_eq!(verdict, Some(expected), "{threads} threads, seed {seed}: {history:#?}");
            match (expected, spoilt) {
                (true, false) => accepted += 1,
                (true, true) => accepted_though_spoilt += 1,
                (false, true) => rejected += 1,
                (false, false) => panic!("seed {seed} gave a history that is not linearizable"),
            }
        }
    }
    assert!(rejected > 400 && accepted > 400 && accepted_though_spoilt > 20);
}

#[test]
fn agrees_with_brute_force_on_index() {
    agrees_with_brute_force("index");
}

#[test]
fn agrees_with_brute_force_on_fifo() {
    agrees_with_brute_force("fifo");
}
