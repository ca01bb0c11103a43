//! The language of clients, and each reduction against a plain search.

use super::analysis::read;
use super::listed::Listed;
use super::space::Space;
use super::symbolic::Symbolic;
use super::system::System;
use super::world::World;
use super::*;
use crate::graph::{Budget, Lasso};
use crate::spec::Spec;
use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::{Rng, SeedableRng};
use std::collections::BTreeSet;

/// A process for each entry, on one of its pairs of resources. Each is a sound client with a few rules changed.
fn random_system(seed: u64, places: &[[&'static str; 2]]) -> Clients {
    let mut dice = Xoshiro256PlusPlus::seed_from_u64(seed);
    let mut text = String::from("clients random\nresources a, b, c, d\n");
    for (process, pairs) in places.iter().enumerate() {
        let mut pick = |choices: &[&'static str]| choices[dice.next_u32() as usize % choices.len()];
        let lines = [
            pick(&["", "revoke x -> goto idle", "revoke x -> request x, goto asking"]),
            "state idle",
            pick(&["internal -> request x, goto asking", "internal -> request x, goto asking | request y"]),
            pick(&["grant y -> free y", "grant y -> free y", "grant y -> goto done"]),
            "state asking",
            pick(&["grant x -> goto working", "grant x -> goto working", "grant x -> request y"]),
            "grant y -> free y, goto working",
            pick(&["deny x -> goto idle", "deny x -> request x", "deny x -> goto done"]),
            pick(&["deny y -> free x, goto idle", "deny y -> request y"]),
            pick(&["", "", "", "internal -> free x, goto idle"]),
            pick(&["state working\nprogress", "state working\nprogress", "state working"]),
            pick(&[
                "internal -> free x, goto idle",
                "internal -> free x, goto idle",
                "internal -> free x, goto done",
                "",
            ]),
            pick(&["rescind x -> free x, goto idle", "rescind x -> ignore", ""]),
            pick(&["state done", "state done\nfinal", "state done\ngrant x -> goto working"]),
        ];
        let (priority, resources) = (pick(&["1", "2"]), pick(pairs));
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

/// Plays a run, and checks that its cycle closes and is fair to every actor.
fn assert_is_a_run(system: &System, run: &Lasso<Turn>) {
    let mut worlds = vec![World::initial(system)];
    for turn in run.prefix.iter().chain(&run.cycle) {
        let mut steps: Vec<_> =
            worlds[worlds.len() - 1].steps(system).filter(|step| step.0 == *turn).collect();
        // Alternatives that differ only in calls still to be sent look alike.
        if steps.len() > 1 && steps[0].1 != steps[1].1 {
            return;
        }
        worlds.push(steps.pop().expect("the turn can be taken").1);
    }
    let lap = &worlds[run.prefix.len()..];
    assert!(lap[0] == lap[run.cycle.len()]);
    for &actor in system.actors.iter().filter(|_| !run.cycle.is_empty()) {
        let rests = |world: &World| world.steps(system).all(|step| step.0.actor != actor);
        assert!(run.cycle.iter().any(|turn| turn.actor == actor) || lap.iter().any(rests));
    }
}

fn assert_has_runs(system: &System, group: &Group) {
    let runs = group.waits.iter().map(|it| &it.run).chain(group.mishaps.iter().map(|it| &it.run));
    runs.chain(&group.livelock).for_each(|run| assert_is_a_run(system, run));
}

/// So many systems, or as many as `ARBCHECK_SAMPLE` says, each with a spec and a delivery.
fn sample(
    count: usize,
    places: &[[&'static str; 2]],
) -> impl Iterator<Item = (usize, Spec, Clients, Delivery)> {
    let count = std::env::var("ARBCHECK_SAMPLE").map_or(count, |count| count.parse().unwrap());
    (0..count).map(|seed| {
        let spec = Spec::builtin(Spec::BUILTIN[seed % Spec::BUILTIN.len()], &[]).unwrap();
        let delivery = if seed % 5 == 0 { Delivery::Queued } else { Delivery::Synchronous };
        (seed, spec, random_system(seed as u64, places), delivery)
    })
}

#[test]
fn groups_explored_apart_show_what_the_whole_system_does() {
    let (budget, mut compared) = (Budget::states(3_000), 0);
    let places = [["a, b", "b, a"], ["a, b", "b, a"], ["c, d", "d, c"]];
    // One clock would tie the groups together.
    for (seed, spec, clients, delivery) in sample(40, &places).filter(|it| !it.1.has_ticks()) {
        let mut whole = Listed::explore(&System::new(&spec, &clients, &[0, 1, 2], delivery), budget);
        if whole.finished().is_ok() {
            for group in analyse(&spec, &clients, delivery, budget) {
                assert_eq!(
                    verdicts(&group),
                    verdicts(&read(&clients, &group.processes, &mut whole)),
                    "seed {seed}"
                );
                compared += 1;
            }
        }
    }
    assert!(compared >= 30, "{compared}");
}

#[test]
fn a_diagram_shows_what_the_list_of_states_does() {
    let (mut kinds, mut compared) = (BTreeSet::new(), 0);
    for (seed, spec, clients, delivery) in sample(48, &[["a, b", "b, a"], ["a, b", "b, c"], ["c, a", "b, a"]])
    {
        let system = System::new(&spec, &clients, &[0, 1, 2], delivery);
        let mut list = Listed::explore(&system, Budget::states(2_000));
        if list.finished().is_err() {
            continue;
        }
        let mut diagram = Symbolic::explore(&system, Budget::UNLIMITED).unwrap();
        let groups = [read(&clients, &[0, 1, 2], &mut list), read(&clients, &[0, 1, 2], &mut diagram)];
        let [listed, drawn] = groups.each_ref().map(|group| {
            assert_has_runs(&system, group);
            let shortest: BTreeSet<_> =
                group.mishaps.iter().map(|it| (it.process, it.note, it.run.size())).collect();
            (group.states, group.finished, verdicts(group), shortest)
        });
        assert_eq!(listed, drawn, "seed {seed}");
        kinds.extend(listed.2.iter().filter_map(|it| Some(it.split([' ', '(']).next()?.to_owned())));
        compared += 1;
    }
    assert!(compared >= 24, "{compared}");
    let all = "Blocking Dangling Delay LateSubscription Livelock Loses Misuses Starvation";
    assert_eq!(Vec::from_iter(kinds).join(" "), all);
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

fn described(lines: &str) -> Result<Clients, String> {
    Clients::parse("test.spec", &format!("clients a\n{lines}")).map_err(|error| error.to_string())
}

#[test]
fn starvation_freedom_is_promised_for_all_or_by_name() {
    let promised = |line| {
        let clients =
            described(&format!("resources r\nclient c\nstate s\nprocess p, q runs c\n{line}")).unwrap();
        Vec::from_iter(clients.processes.iter().map(|client| client.never_starves))
    };
    assert_eq!(promised("promises starvation-freedom"), [true, true]);
    assert_eq!(promised("promises starvation-freedom for q"), [false, true]);
}

#[test]
fn a_rule_above_the_states_serves_those_that_have_none() {
    let text = "resources r\nclient c\ninternal -> request r\n\
                state plain\nfinal\nstate own\nprogress\ninternal -> free r\nprocess p runs c";
    let states = described(text).unwrap().processes.remove(0).states;
    let summary = states.iter().map(|state| {
        let calls = state.reactions(None).flat_map(|reaction| &reaction.calls).map(|call| call.0.word());
        (&*state.name, state.is_final, state.is_progress, String::from_iter(calls))
    });
    assert_eq!(
        Vec::from_iter(summary),
        [("plain", true, false, "request".into()), ("own", false, true, "free".into())]
    );
}

#[test]
fn a_client_may_be_as_large_as_the_limits_say() {
    let with_rule = |alternatives, calls| {
        let rule = vec![vec!["free r"; calls].join(", "); alternatives].join(" | ");
        described(&format!("resources r\nclient c\nstate s\ninternal -> {rule}\nprocess p runs c"))
    };
    assert!(with_rule(64, 8).is_ok());
    assert!([with_rule(65, 1), with_rule(1, 9)].into_iter().all(|it| it.unwrap_err().contains("too large")));

    let [all, own] =
        ["r", "x"].map(|name| Vec::from_iter((0..Clients::MOST).map(|n| format!("{name}{n}"))).join(", "));
    assert!(
        described(&format!("resources {all}\nclient c({own})\nstate s\nprocess p runs c({all})")).is_ok()
    );
    assert!(
        described(&format!("resources {all}\nclient c({own}, y)"))
            .unwrap_err()
            .contains("too many resources")
    );
}
