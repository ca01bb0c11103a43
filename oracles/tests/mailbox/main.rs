//! A channel whose referee runs ahead, against one that waits for the replies.

mod stories;

use arbcheck_oracles::referee::{Channel, Delivery, Referee};
use arbcheck_oracles::spec::{Outcomes, Spec, Stimulus};
use arbcheck_oracles::{Input, Reply, ReplyKind, Status, Topology};
use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::{Rng, SeedableRng};
use std::collections::VecDeque;

const PROCESSES: usize = 4;

/// Plays a mailbox that follows the spec but for a rare slip. Returns how many runs had a fault.
fn faults(spec: &Spec, delivery: Delivery) -> usize {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
    let mut below = |bound: usize| rng.next_u64() as usize % bound;
    let topology = Topology::new(vec![1, 2, 1, 2], 2).unwrap();
    let mut sides = [false, true].map(|ahead| {
        let mut referee = Referee::new(spec, &topology);
        let channel = Channel::new(&mut referee, delivery);
        (if ahead { channel.without_blame(&referee) } else { channel }, referee)
    });
    let mut has_fault = |_: &usize| {
        for (channel, referee) in &mut sides {
            referee.reset();
            channel.reset();
        }
        let (mut states, mut outbox, mut outcomes) =
            ([(); 2].map(|()| spec.initial()), VecDeque::new(), Outcomes::default());
        (0..80).any(|_| {
            let (process, resource) = (below(PROCESSES) as u16, below(2));
            let reply =
                |(kind, to): (ReplyKind, u16)| Reply { kind, process: to.into(), resource: resource as i32 };
            let stimulus = [Stimulus::Request, Stimulus::Free][below(2)](process);
            let input = stimulus.input(resource as i32);
            if below(2) == 0 {
                outcomes.clear();
                spec.step(&states[resource], stimulus, &topology, &mut outcomes);
                let rule = spec.rule(&states[resource], stimulus, &topology).filter(|_| !outcomes.is_empty());
                for (channel, referee) in &mut sides {
                    assert_eq!(channel.admit(referee, input), rule.map(Some), "{spec:?}: {input}");
                }
                let Some(outcome) = outcomes.first() else { return false };
                if delivery == Delivery::Tasks && stimulus == Stimulus::Free(process) {
                    outbox.retain(|owed: &Reply| Input::free(owed.process, owed.resource) != input);
                }
                outbox.extend(outcome.replies.iter().copied().map(reply));
                states[resource] = outcome.state.clone();
                let status = if below(200) == 0 { Status(7) } else { Status::OK };
                sides.iter_mut().for_each(|(channel, referee)| channel.send(referee, input, status));
            } else {
                match below(200) {
                    0 => drop(outbox.pop_back()),
                    1 => outbox.push_back(reply((ReplyKind::GRANT, process))),
                    2 => outbox.make_contiguous().reverse(),
                    _ => {}
                }
                let replies = Vec::from_iter(outbox.pop_front());
                for (channel, referee) in &mut sides {
                    channel.receive(referee, &replies, replies.is_empty());
                }
            }
            let [waiting, ahead] = sides.each_mut().map(|(channel, referee)| {
                channel.take_verdict(referee).map(|verdict| (verdict.reason, verdict.expected))
            });
            assert_eq!(waiting, ahead, "{spec:?}");
            waiting.is_some()
        })
    };
    (0..200).filter(&mut has_fault).count()
}

#[test]
fn running_ahead_changes_no_verdict() {
    let specs = Spec::BUILTIN.iter().map(|name| Spec::builtin(name, &[]).unwrap());
    for spec in specs.filter(Spec::is_deterministic) {
        for delivery in [Delivery::Mailbox, Delivery::Tasks] {
            let faults = faults(&spec, delivery);
            assert!((20..180).contains(&faults), "{spec:?}: {faults} of 200 runs had a fault");
        }
    }
}
