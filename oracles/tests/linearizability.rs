//! The linearizability checker against the definition: some permutation of the calls explains them.

mod histories;

use arbcheck_oracles::ltl::{Monitors, Position, Property, Rules};
use arbcheck_oracles::referee::{Call, Channel, Delivery, Fault, Referee, Verdict};
use arbcheck_oracles::spec::Outcomes;
use arbcheck_oracles::{Input, Process, Reply, ReplyKind, Status};
use histories::{Generator, Model, judge};
use std::collections::BTreeSet;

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

fn is_in_time(order: &[&Call]) -> bool {
    (0..order.len()).all(|at| order[at..].iter().all(|later| later.end > order[at].start))
}

/// Whether the order keeps to real time, and the spec gives each answer in it.
fn explains(model: &Model, order: &[&Call]) -> bool {
    is_in_time(order) && {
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

/// The verdict on the last of these groups, if the others are right.
fn verdict(model: &Model, groups: &[&[Call]]) -> Option<Verdict> {
    let mut referee = Referee::new(&model.spec, &model.topology);
    let mut channel = Channel::new(&mut referee, Delivery::Threads);
    groups.iter().fold(None, |earlier, group| {
        assert!(earlier.is_none());
        channel.together(&mut referee, group);
        channel.take_verdict(&mut referee)
    })
}

fn blamed(verdict: &Verdict) -> BTreeSet<usize> {
    let property = |fault: &Fault| match fault {
        Fault::Violation { violation, .. } => violation.property,
        Fault::Deviation { .. } => panic!("a deviation is given as a reason"),
    };
    verdict.faults.iter().map(property).collect()
}

/// A call that overlaps all others of its group, with a reply to its sender.
fn call(input: Input, reply: Option<ReplyKind>) -> Call {
    let replies =
        Vec::from_iter(reply.map(|kind| Reply { kind, process: input.process, resource: input.resource }));
    Call { input, start: 0, end: 1, status: Status::OK, replies }
}

fn breaks(model: &Model, order: &[&Call], property: usize) -> bool {
    let Model { spec, topology } = model;
    let rules = Rules {
        properties: &spec.properties()[property..=property],
        topology,
        withdrawal: spec.withdrawal(),
    };
    let (mut monitors, mut violations) = (Monitors::new(rules), Vec::new());
    for Call { input, status, replies, .. } in order {
        let input = (*status == Status::OK).then_some((input.kind, input.process as Process));
        let replies = Vec::from_iter(replies.iter().map(|reply| (reply.kind, reply.process as Process)));
        monitors.step(rules, Position { input, replies: &replies }, &mut violations);
    }
    !violations.is_empty()
}

#[test]
fn a_property_is_blamed_if_every_order_breaks_it() {
    let mut counts = [0; 2];
    for model in [Model::new("index", 3, 1), Model::new("fifo", 4, 1)] {
        for seed in 0..200 {
            let mut generator = Generator::new(&model, seed);
            let mut history = generator.history(&[1 + seed as usize % 4]);
            generator.spoil(&mut history);
            let Some(verdict) = verdict(&model, &[&history[0]]) else { continue };
            let is_broken = |&property: &usize| {
                let spares = |order: &[&Call]| is_in_time(order) && !breaks(&model, order, property);
                !any_permutation(&mut Vec::from_iter(&history[0]), 0, &spares)
            };
            let broken: BTreeSet<_> = (0..model.spec.properties().len()).filter(is_broken).collect();
            assert_eq!(blamed(&verdict), broken, "seed {seed}: {history:#?}");
            assert_eq!(verdict.reason.unwrap().contains("overlapping"), history[0].len() > 1);
            counts[usize::from(broken.is_empty())] += 1;
        }
    }
    assert!(counts.iter().all(|&count| count > 50), "{counts:?}");
}

#[test]
fn too_many_orders_leave_a_history_undecided() {
    let is_undecided = |waiters: i32| {
        let waiting = Vec::from_iter((1..=waiters).map(|process| call(Input::request(process, 0), None)));
        let holder = [call(Input::request(0, 0), Some(ReplyKind::GRANT))];
        let verdict = verdict(&Model::new("fifo", 9, 1), &[&holder, &waiting]);
        verdict.map(|verdict| verdict.undecided && verdict.reason.is_none() && verdict.faults.is_empty())
    };
    assert_eq!([6, 8].map(is_undecided), [None, Some(true)]);
}

#[test]
fn a_property_that_another_order_may_keep_is_undecided() {
    let mut model = Model::new("try-lock", 3, 1);
    let property =
        Property::parse_all("test.ltl", "property a for p where p == 0: G(deny(anyone) -> X !free(p))");
    model.spec = model.spec.with_properties(property.unwrap()).unwrap();
    let [take, free] = [call(Input::request(0, 0), Some(ReplyKind::GRANT)), call(Input::free(0, 0), None)];
    let denials = [1, 2].map(|process| call(Input::request(process, 0), Some(ReplyKind::DENY)));
    let after = |denials| {
        verdict(&model, &[std::slice::from_ref(&take), denials, std::slice::from_ref(&free)]).unwrap()
    };
    let (certain, doubtful) = (after(&denials[..1]), after(&denials));
    assert_eq!((certain.undecided, blamed(&certain)), (false, BTreeSet::from([3])));
    assert_eq!((doubtful.undecided, blamed(&doubtful)), (true, BTreeSet::new()));
}

#[test]
fn a_group_takes_an_input_only_if_no_interleaving_is_forbidden() {
    let model = Model::new("fifo", 2, 2);
    let mut referee = Referee::new(&model.spec, &model.topology);
    let mut channel = Channel::new(&mut referee, Delivery::Threads);
    let inputs = [Input::request, Input::free].map(|input| [input(0, 0), input(1, 0), input(0, 1)]).concat();
    let (mut groups, mut refused) = (vec![Vec::new()], 0);
    while let Some(group) = groups.pop() {
        for &last in &inputs {
            let longer = [&group[..], &[last]].concat();
            let number = |(&input, start)| Call { start, ..call(input, None) };
            let calls = Vec::from_iter(longer.iter().zip(0..).map(number));
            let is_forbidden = |order: &[&Call]| {
                let of = |process| order.iter().filter(move |call| call.input.process == process);
                let (mut states, mut scratch) = (model.initial(), Outcomes::default());
                (0..2).all(|process| of(process).is_sorted_by_key(|call| call.start))
                    && order.iter().any(|call| model.apply(&mut states, call.input, &mut scratch).is_none())
            };
            let is_safe = !any_permutation(&mut Vec::from_iter(&calls), 0, &is_forbidden);
            assert_eq!(channel.admits_together(&referee, &group, last), is_safe, "{longer:?}");
            refused += usize::from(!is_safe);
            groups.extend((is_safe && longer.len() < 4).then_some(longer));
        }
    }
    assert!(refused > 50);
}

#[test]
fn orders_that_pile_up_end_a_group_but_never_bar_a_single_call() {
    let model = Model::new("fifo", 8, 1);
    let mut referee = Referee::new(&model.spec, &model.topology);
    let mut channel = Channel::new(&mut referee, Delivery::Threads);
    let requests = Vec::from_iter((0..8).map(|process| Input::request(process, 0)));
    channel.together(&mut referee, &[call(requests[0], Some(ReplyKind::GRANT))]);
    let admitted = [4, 5].map(|last| channel.admits_together(&referee, &requests[1..last], requests[last]));
    assert_eq!(admitted, [true, false]);

    channel.together(&mut referee, &Vec::from_iter(requests[1..6].iter().map(|&input| call(input, None))));
    assert_eq!(channel.orders(0), 120);
    let admitted = [6, 7].map(|last| channel.admits_together(&referee, &requests[6..last], requests[last]));
    assert_eq!(admitted, [true, false]);
    let rule = channel.admit(&mut referee, requests[6]).flatten().unwrap();
    assert_eq!(model.spec.rules()[rule].name, "wait");
}

#[test]
fn a_reply_for_another_resource_or_for_nobody_has_no_cause() {
    for (process, resource) in [(0, 1), (2, 0)] {
        let replies = vec![Reply { kind: ReplyKind::GRANT, process, resource }];
        let stray = Call { replies, ..call(Input::request(0, 0), None) };
        let verdict = verdict(&Model::new("fifo", 2, 2), &[&[stray]]).unwrap();
        assert_eq!(verdict.reason, Some("no input can have caused this reply"));
    }
}

#[test]
fn a_group_may_have_the_most_calls_on_one_resource() {
    let turn = |at: u64| {
        let answer = if at == 0 { ReplyKind::GRANT } else { ReplyKind::DENY };
        Call { start: at, end: at, ..call(Input::request(at.min(1) as i32, 0), Some(answer)) }
    };
    let calls = Vec::from_iter((0..Channel::MOST_CALLS as u64).map(turn));
    assert!(verdict(&Model::new("try-lock", 2, 1), &[&calls]).is_none());
}
