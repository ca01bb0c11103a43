//! Scripts that reach counters, pools and queues which random inputs rarely fill.

use super::sequences::{Next, Sequences};
use crate::axis::Axis;
use crate::rehearsal::Rehearsal;
use crate::space::{Space, Stage};
use arbcheck_oracles::graph::Lasso;
use arbcheck_oracles::spec::Spec;
use arbcheck_oracles::{Input, InputKind, Topology, routes};
use arbcheck_reports::Scenario;

/// The longest way into and round a cycle.
const LONGEST_LASSO: usize = 6;
const MOST_LASSOS: usize = 96;

/// Three processes of the lowest priority and two of a higher one, as far as a topology has them.
#[derive(Clone, Copy)]
pub(crate) struct Cast {
    lows: [i32; 3],
    highs: [i32; 2],
}

impl Cast {
    pub fn new(topology: &Topology) -> Self {
        let mut rising: Vec<_> = (0..topology.processes() as i32).collect();
        rising.sort_by_key(|&process| topology.priorities()[process as usize]);
        let nth = |place: usize| rising[place % rising.len()];
        Self { lows: [0, 1, 2].map(nth), highs: [1, 2].map(|back| nth(2 * rising.len() - back)) }
    }

    /// Three equals take turns, so that the resource is never idle and every hand-over compares
    /// two waiters that came one after the other.
    pub fn carousel(self, hand_overs: usize) -> Vec<Input> {
        let cycle = self.lows.into_iter().flat_map(|process| [free(process), request(process)]);
        Lasso { prefix: self.lows.map(request).into(), cycle: cycle.collect() }.unrolled(hand_overs / 3)
    }

    /// From idle to idle by way of a contest: an equal and a superior ask while it is held.
    pub fn contests(self, rounds: usize) -> Vec<Input> {
        let Self { lows: [a, b, _], highs: [high, _] } = self;
        [request(a), request(b), request(high), free(b), free(a), free(high)].repeat(rounds)
    }

    /// An equal asks so many times while the resource is held.
    pub fn knocks(self, times: usize) -> Vec<Input> {
        Lasso { prefix: vec![request(self.lows[0])], cycle: vec![request(self.lows[1])] }.unrolled(times)
    }

    /// One waiter stays while an equal comes and goes so many times. Then that one stays too, and
    /// the holder frees.
    pub fn outwaited(self, rounds: usize) -> Vec<Input> {
        let [holder, parked, visitor] = self.lows;
        let visits = [request(visitor), free(visitor)].repeat(rounds);
        [&[request(holder), request(parked)], &visits[..], &[request(visitor), free(holder)]].concat()
    }

    /// One waiter stays while two superiors pass the resource between them. Then an equal comes,
    /// and they leave.
    pub fn overtaken(self, rounds: usize) -> Vec<Input> {
        let Self { lows: [parked, late, _], highs: [a, b] } = self;
        let turns = [request(b), free(a), request(a), free(b)].repeat(rounds / 2);
        [&[request(a), request(parked)], &turns[..], &[request(late), free(a)]].concat()
    }
}

fn request(process: i32) -> Input {
    Input::request(process, 0)
}

fn free(process: i32) -> Input {
    Input::free(process, 0)
}

/// The shortest ways of the spec into a cycle and round it, on resource 0.
pub(crate) fn lassos(spec: &Spec, stage: &Stage) -> Vec<Lasso<Input>> {
    let mut lassos = Vec::new();
    for length in 1..=LONGEST_LASSO {
        let _ = Sequences::new(spec, stage).visit(length + 1, &mut |inputs, path| {
            let Some((last, earlier)) = path.split_last() else { return Next::Leave };
            match earlier.iter().position(|state| state == last) {
                _ if lassos.len() == MOST_LASSOS => return Next::Stop,
                Some(start) if inputs.len() == length => {
                    lassos.push(Lasso { prefix: inputs[..start].to_vec(), cycle: inputs[start..].to_vec() });
                }
                None if inputs.len() < length => return Next::Extend,
                _ => {}
            }
            Next::Leave
        });
    }
    lassos
}

/// For each input, its copies on so many resources.
pub(crate) fn across(inputs: &[Input], resources: usize) -> Vec<Vec<Input>> {
    let everywhere = |&input: &Input| {
        let copies = if input.kind == InputKind::Tick { 1 } else { resources as i32 };
        (0..copies).map(|resource| Input { resource, ..input }).collect()
    };
    inputs.iter().map(everywhere).collect()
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
        (130, 1),
    ] {
        let topology = space.ranked(waiters + 1, 1, |process| process * 5 % levels);
        let processes = topology.processes().min(waiters + 1) as i32;
        let build: Vec<_> = (0..processes).map(request).collect();
        let mut push = |rest: &[Input]| {
            scenarios.push(Scenario { topology: topology.clone(), inputs: [&build, rest].concat() })
        };
        push(&[]);
        if withdrawal && waiters <= 10 {
            (1..processes).for_each(|process| push(&[free(process)]));
        } else if withdrawal && waiters <= 66 {
            let again = |process| [free(process), request(process)];
            push(&(1..processes).rev().flat_map(again).collect::<Vec<_>>());
        }
    }
    scenarios
}

/// Behind a long queue of the lowest priority, ever higher ones ask, and each time the clock runs out.
pub(crate) fn escalation(space: &Space, timeout: usize) -> Scenario {
    const WAITERS: usize = 34;
    let topology = space.ranked(WAITERS + space.scale.levels, 1, |process| process.saturating_sub(WAITERS));
    let turn = |process: usize| {
        std::iter::once(request(process as i32))
            .chain(vec![Input::TICK; if process > WAITERS { timeout } else { 0 }])
    };
    let inputs = (0..topology.processes().min(WAITERS + space.scale.levels)).flat_map(turn).collect();
    Scenario { topology, inputs }
}

/// How many may wait, unless that is more than a byte counts or more than there are.
pub(crate) fn capacity(spec: &Spec, space: &Space) -> Option<usize> {
    let topology = space.ranked(260, 1, |_| 0);
    let (mut rehearsal, mut state) = (Rehearsal::new(spec, &topology), spec.initial());
    let seated = (0..topology.processes().min(260)).position(|process| {
        let next = rehearsal.after(&state, request(process as i32)).filter(|next| *next != state);
        next.map(|next| state = next).is_none()
    });
    seated?.checked_sub(1)
}

/// Everybody asks for everything, until a pool of 4,096 that the resources share is empty.
pub(crate) fn saturation(space: &Space) -> (Topology, Vec<Input>) {
    const WAITERS: usize = 4_200;
    let processes = space.sizes.count(Axis::Process, 64).min(64);
    let resources = (WAITERS / processes.max(2).saturating_sub(1)).min(260);
    let topology = space.ranked(processes, resources, |_| 0);
    let queue = |resource| (0..processes as i32).map(move |process| Input::request(process, resource));
    let script = (0..resources.min(topology.resources()) as i32).flat_map(queue).collect();
    (topology, script)
}

/// For a deferred arbiter: a cycle repeated without a poll, until a count of the inputs in flight
/// passes 255 or 1,000, and the same cycle after many polls that find no work.
pub(crate) fn backlogs(lasso: &Lasso<Input>) -> Vec<Vec<Input>> {
    let flood = |inputs: usize| [&lasso.unrolled(inputs)[..inputs], &[Input::SETTLE]].concat();
    let rest = |polls: usize| [vec![Input::POLL; polls], lasso.unrolled(1)].concat();
    [flood(256), flood(300), flood(1_100), rest(300), rest(1_100)].into()
}

/// Long stretches of time, for a spec that has ticks: before each step of the longest way to a
/// timed rule, so that an 8-bit or a 16-bit clock wraps while that way is taken, and with that way
/// taken again and again, so that every tick counts.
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
    let senders = way.iter().filter(|input| input.kind == InputKind::Request);
    let round: Vec<_> = way.iter().copied().chain(senders.rev().map(|input| free(input.process))).collect();
    let pauses = wraps.map(|ticks| pausing(0, ticks)).chain(later.map(|at| pausing(at, 66_000)));
    pauses.chain([round.repeat((66_000 / ticks).max(300))]).collect()
}
