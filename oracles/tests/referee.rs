//! The referee, with its table of remembered steps, against the spec and the monitors alone.

use arbcheck_oracles::ltl::{Monitors, Position, Rules};
use arbcheck_oracles::referee::{Fault, Referee};
use arbcheck_oracles::spec::{Outcomes, Spec, Stimulus};
use arbcheck_oracles::{Input, Reply, ReplyKind, Status, Topology};
use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::{Rng, SeedableRng};
use std::collections::BTreeSet;

/// Plays an arbiter that follows the spec but for a rare slip, and compares every judgement.
fn agree(name: &str, processes: usize, seed: u64) {
    let spec = Spec::builtin(name, &[]).unwrap();
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
    let mut below = |bound: usize| rng.next_u64() as usize % bound;
    let levels = spec.max_levels().unwrap_or(3);
    let mut draw = || (0..processes).map(|_| below(levels) as u32 + 1).collect::<Vec<_>>();
    let (first, second) = (draw(), draw());
    // The last is the first renamed, and so shares its table where the spec is symmetric.
    let topologies = [first.clone(), second, first.into_iter().rev().collect()]
        .map(|priorities| Topology::new(priorities, 2).unwrap());
    let mut referee = Referee::new(&spec, &topologies[0]);
    let (mut premises, mut slips, mut outcomes) = (vec![0; spec.properties().len()], 0, Outcomes::default());

    for topology in topologies.iter().cycle().take(40) {
        let rules = Rules { properties: spec.properties(), topology, withdrawal: spec.withdrawal() };
        referee.move_to(topology);
        let mut resources = vec![(spec.initial(), Monitors::new(rules)); 2];
        let eagerness = 1 + below(4);
        for _ in 0..120 {
            let (process, resource) = (below(processes) as u16, below(2));
            let (input, stimulus) = match below(1 + eagerness) {
                0 => (Input::free(process.into(), resource as i32), Stimulus::Free(process)),
                _ => (Input::request(process.into(), resource as i32), Stimulus::Request(process)),
            };
            let (state, monitors) = &mut resources[resource];
            outcomes.clear();
            spec.respond(state, stimulus, topology, &mut outcomes);
            let ticket = referee.admit(input);
            assert_eq!(ticket.is_some(), !outcomes.is_empty(), "{name}: {input} in {state:?}");
            let Some(ticket) = ticket else { continue };

            let outcome = &outcomes[below(outcomes.len())];
            let mut replies = outcome.replies.clone();
            if below(100) == 0 && replies.pop().is_none() {
                replies.push((ReplyKind::ALL[below(3)], below(processes) as u16));
            }
            let explained = outcomes.iter().find(|outcome| outcome.replies == replies);
            let mut violations = Vec::new();
            let met = monitors.step(
                rules,
                Position { input: Some((input.kind, process)), replies: &replies },
                &mut violations,
            );
            premises.iter_mut().enumerate().for_each(|(property, count)| *count += met >> property & 1);

            let reply = |&(kind, process): &(ReplyKind, u16)| Reply {
                kind,
                process: process.into(),
                resource: input.resource,
            };
            let clean = referee.judge(ticket, Status::OK, &replies.iter().map(reply).collect::<Vec<_>>());
            let broken = |fault| {
                if let Fault::Violation { violation, .. } = fault { Some(violation.property) } else { None }
            };
            let found: BTreeSet<_> = referee.take_faults().into_iter().map(broken).collect();
            let mut due: BTreeSet<_> = violations.iter().map(|violation| Some(violation.property)).collect();
            due.extend(explained.is_none().then_some(None));
            assert_eq!((clean, found), (due.is_empty(), due), "{name}: {input} answered by {replies:?}");
            let Some(outcome) = explained else {
                slips += 1;
                break;
            };
            *state = outcome.state.clone();
        }
        let open = |(resource, (_, monitors)): (usize, &(_, Monitors))| {
            monitors.open(rules).into_iter().map(move |open| (resource, open.property))
        };
        let due: BTreeSet<_> = resources.iter().enumerate().flat_map(open).collect();
        assert_eq!(
            referee
                .open()
                .into_iter()
                .map(|(resource, open)| (resource, open.property))
                .collect::<BTreeSet<_>>(),
            due
        );
    }
    let tally = referee.tally();
    assert_eq!(
        (0..premises.len()).map(|property| tally.premises(property)).collect::<Vec<_>>(),
        premises,
        "{name}"
    );
    assert!(slips > 0);
}

#[test]
fn remembered_steps_change_no_judgement() {
    for name in Spec::BUILTIN {
        // The larger sizes pass the limits on members and on classes.
        for (seed, processes) in [3, 6, 14, 20].into_iter().enumerate() {
            agree(name, processes, seed as u64);
        }
    }
}
