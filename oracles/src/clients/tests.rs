//! The language of clients, and exploration by groups against that of the whole.

use super::analysis::read;
use super::system::System;
use super::*;
use crate::graph::Budget;
use crate::spec::Spec;
use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::{Rng, SeedableRng};
use std::collections::BTreeSet;

/// Four processes on two pairs of resources. Each is a sound client with a few rules changed.
fn random_system(seed: u64) -> Clients {
    let mut dice = Xoshiro256PlusPlus::seed_from_u64(seed);
    let mut text = String::from("clients random\nresources a0, b0, a1, b1\n");
    for process in 0..4 {
        let mut pick = |choices: &[&'static str]| choices[dice.next_u32() as usize % choices.len()];
        let lines = [
            "state idle\ninternal -> request x, goto asking\nstate asking",
            pick(&["grant x -> goto working", "grant x -> goto working", "grant x -> request y"]),
            "grant y -> free y, goto working",
            pick(&["deny x -> goto idle", "deny x -> request x", "deny x -> goto done"]),
            pick(&["deny y -> free x, goto idle", "deny y -> request y"]),
            "state working\nprogress",
            pick(&["internal -> free x, goto idle", "internal -> free x, goto done", ""]),
            pick(&["rescind x -> free x, goto idle", "rescind x -> ignore", ""]),
            pick(&["state done", "state done\nfinal"]),
        ];
        let (priority, pair) = (pick(&["1", "2"]), process / 2);
        let resources = pick(&["a#, b#", "b#, a#"]).replace('#', &pair.to_string());
        text += &format!("client c{process}(x, y)\n{}\n", lines.join("\n"));
        text += &format!("process p{process} priority {priority} runs c{process}({resources})\n");
    }
    Clients::parse("random.spec", &text).unwrap()
}

fn verdicts(group: &Group) -> BTreeSet<String> {
    let mishaps = group.mishaps.iter().map(|it| format!("{:?} {}", it.note, it.process));
    let waits = group.waits.iter().map(|it| format!("{:?} {} {}", it.class, it.process, it.resource));
    let dangling = group.dangling.iter().map(|it| format!("Dangling {} {}", it.process, it.state));
    mishaps.chain(waits).chain(dangling).chain(group.livelock.iter().map(|_| "Livelock".into())).collect()
}

#[test]
fn groups_explored_apart_show_what_the_whole_system_does() {
    let (mut kinds, mut compared) = (BTreeSet::new(), 0);
    for seed in 0..60 {
        let spec = Spec::builtin(["index", "fifo", "try-lock", "any"][seed % 4], &[]).unwrap();
        let delivery = if seed % 5 == 0 { Delivery::Queued } else { Delivery::Synchronous };
        let (clients, budget) = (random_system(seed as u64), Budget::states(4_000));
        let whole = System::new(&spec, &clients, &[0, 1, 2, 3], delivery).explore(budget);
        for group in analyse(&spec, &clients, delivery, budget).iter().filter(|_| whole.finished().is_ok()) {
            assert!(group.states <= whole.graph.len());
            assert_eq!(
                verdicts(group),
                verdicts(&read(&clients, &whole, &group.processes, budget)),
                "seed {seed}"
            );
            kinds.extend(
                verdicts(group).iter().filter_map(|it| Some(it.split([' ', '(']).next()?.to_owned())),
            );
            compared += 1;
        }
    }
    assert!(compared >= 60, "{compared}");
    assert_eq!(Vec::from_iter(kinds), ["Blocking", "Dangling", "Delay", "Livelock", "Loses", "Starvation"]);
}

#[test]
fn a_forbidden_input_and_an_endless_queue_are_reported() {
    let analysed = |rules: &str| {
        let text = format!("clients a\nresources r\nclient c\nstate s\n{rules}\nprocess p runs c");
        let clients = Clients::parse("test.spec", &text).unwrap();
        analyse(&Spec::builtin("fifo", &[]).unwrap(), &clients, Delivery::Queued, Budget::states(10_000))
            .remove(0)
    };
    assert_eq!(analysed("internal -> free r").mishaps[0].note, Note::Misuses(InputKind::Free, 0));
    let doubles = "internal -> request r\ngrant r -> free r, request r, free r, request r";
    assert_eq!(analysed(doubles).finished, Err(None));
}

#[test]
fn mistakes_are_refused_with_their_place() {
    for (lines, cause) in [
        ("client c\nstate s\ngrant q -> ignore", "the resources are r"),
        ("client c\nstate s\ninternal -> goto t", "the states are s"),
        ("client c\nstate s\nstate s", "`s` already has a meaning"),
        ("client c\nstate s\ndeny r -> ignore\ndeny r -> ignore", "a second rule"),
        ("client c\nprocess p runs c", "has no state"),
        ("client c(x)\nstate s\nprocess p runs c", "do not fit"),
        ("client c\nstate s\nprocess p, p runs c", "`p` already has a meaning"),
        ("client c\nstate s", "needs a resource and a process"),
        ("delivery soon", "`synchronous` or `queued`"),
    ] {
        let message =
            Clients::parse("test.spec", &format!("clients a\nresources r\n{lines}")).unwrap_err().to_string();
        assert!(message.contains(cause) && message.contains("test.spec:"), "{message}");
    }
}
