//! Linearizability: calls that overlap may take effect in any order, and the others in theirs.
//!
//! Resources are independent, so each has a search of its own. A search goes breadth first over
//! the sets of calls that have taken effect, and merges the orders that reach the same state.

use super::blame::{self, Effect};
use super::{Channel, Order};
use crate::referee::Referee;
use crate::referee::situation::Setting;
use crate::spec::{Outcomes, State, Stimulus};
use crate::{Input, Process, Reply, ReplyKind, Status};
use hashbrown::HashTable;
use rustc_hash::{FxBuildHasher, FxHashSet};
use std::hash::BuildHasher;

/// With more orders than this alive at once, the history is left undecided.
const MOST_ORDERS: usize = 20_000;

/// One valid request or free, made while other threads made theirs.
#[derive(Clone, Debug)]
pub struct Call {
    /// What was sent.
    pub input: Input,
    /// A clock that all threads share, just before the call.
    pub start: u64,
    /// The same clock, just after it.
    pub end: u64,
    /// What it returned.
    pub status: Status,
    /// What it emitted.
    pub replies: Vec<Reply>,
}

/// The states that one search has met, by number, and where each call leads from them.
/// Many sets of calls reach the same state, and the spec is stepped once for them all.
#[derive(Default)]
struct Graph {
    /// The first `count` are in use. The rest keep their buffers.
    states: Vec<State>,
    count: usize,
    numbers: HashTable<usize>,
    /// For each state and call, a part of `targets`.
    edges: Vec<[Option<(u32, u32)>; Channel::MOST_CALLS]>,
    targets: Vec<usize>,
}

/// The buffers of a search, which are kept for the next.
#[derive(Default)]
pub(super) struct Search {
    graph: Graph,
    replies: Vec<(ReplyKind, Process)>,
    /// Each entry has its calls done, its state, and its last entry in `trail`.
    level: Vec<(usize, usize, usize)>,
    longer: Vec<(usize, usize, usize)>,
    /// A call and the entry before it, or else an order to start from.
    trail: Vec<(usize, Option<usize>)>,
}

impl Graph {
    fn clear(&mut self) {
        self.count = 0;
        self.numbers.clear();
        self.edges.clear();
        self.targets.clear();
    }

    fn number(&mut self, state: &State) -> usize {
        let hash = |state: &State| FxBuildHasher.hash_one(state);
        let is_same = |&known: &usize| self.states[known] == *state;
        let entry = self.numbers.entry(hash(state), is_same, |&known| hash(&self.states[known]));
        let number = *entry.or_insert(self.count).get();
        if number == self.count {
            self.count += 1;
            self.states.resize_with(self.count.max(self.states.len()), State::default);
            self.states[number].clone_from(state);
            self.edges.push(Default::default());
        }
        number
    }

    /// The states in which the spec can be once the call has had its effect.
    fn after(
        &mut self,
        state: usize,
        call: usize,
        effect: Effect,
        setting: &Setting,
        outcomes: &mut Outcomes,
    ) -> &[usize] {
        if let Some((first, end)) = self.edges[state][call] {
            return &self.targets[first as usize..end as usize];
        }
        let first = self.targets.len();
        outcomes.clear();
        setting.spec.respond(&self.states[state], effect.stimulus, &setting.topology, outcomes);
        for outcome in outcomes.iter() {
            if outcome.returns.accepts(effect.status) && outcome.replies == effect.replies {
                let target = self.number(&outcome.state);
                self.targets.push(target);
            }
        }
        self.edges[state][call] = Some((first as u32, self.targets.len() as u32));
        &self.targets[first..]
    }
}

impl Channel {
    /// The most calls in one group.
    pub const MOST_CALLS: usize = 16;

    /// Whether the spec allows one more input in a group, however they all interleave.
    /// Each process keeps its own order.
    pub fn admits_together(&mut self, referee: &Referee, group: &[Input], last: Input) -> bool {
        let Setting { spec, topology, .. } = &referee.setting;
        if !spec.forbids_any() {
            return true;
        }
        let inputs: Vec<_> =
            group.iter().chain([&last]).filter(|input| input.resource == last.resource).collect();
        let lane = self.lane(&referee.setting, last.resource as usize);
        let mut level: FxHashSet<(usize, State)> =
            lane.orders.iter().map(|order| (0, order.state.clone())).collect();
        for _ in 0..inputs.len() {
            for (done, state) in std::mem::take(&mut level) {
                let is_next = |&at: &usize| {
                    (0..=at).all(|other| {
                        inputs[other].process != inputs[at].process
                            || (done >> other & 1 == 1) != (other == at)
                    })
                };
                for at in (0..inputs.len()).filter(is_next) {
                    self.outcomes.clear();
                    spec.respond(&state, Stimulus::of(*inputs[at]), topology, &mut self.outcomes);
                    if self.outcomes.is_empty() {
                        return false;
                    }
                    level.extend(self.outcomes.iter().map(|outcome| (done | 1 << at, outcome.state.clone())));
                }
            }
            // Orders that cannot be told apart yet must not pile up.
            if level.len() > super::MOST_ORDERS && inputs.len() > 1 {
                return false;
            }
        }
        !level.is_empty()
    }

    /// Judges a group of calls that began after all earlier ones had returned.
    pub fn together(&mut self, referee: &mut Referee, calls: &[Call]) {
        assert!(calls.len() <= Self::MOST_CALLS);
        for (at, call) in calls.iter().enumerate() {
            let resource = call.input.resource;
            if call.replies.iter().any(|reply| reply.resource != resource || !referee.is_well_formed(reply)) {
                self.fail("no input can have caused this reply");
            }
            if calls[..at].iter().all(|earlier| earlier.input.resource != resource) {
                let (mut own, mut count) = ([call; Self::MOST_CALLS], 0);
                for call in calls[at..].iter().filter(|call| call.input.resource == resource) {
                    (own[count], count) = (call, count + 1);
                }
                let mut search = self.search.take().unwrap_or_default();
                self.linearize(&mut search, referee, resource as usize, &own[..count]);
                self.search = Some(search);
            }
        }
    }

    fn linearize(&mut self, search: &mut Search, referee: &mut Referee, resource: usize, calls: &[&Call]) {
        let Search { graph, replies, level, longer, trail } = search;
        // For each call, where its replies begin, and the calls that had returned before it.
        let (mut starts, mut before) = ([0; Self::MOST_CALLS + 1], [0; Self::MOST_CALLS]);
        replies.clear();
        for (at, call) in calls.iter().enumerate() {
            let own = call.replies.iter().filter(|reply| referee.is_well_formed(reply));
            replies.extend(own.map(|reply| (reply.kind, reply.process as Process)));
            starts[at + 1] = replies.len();
            before[at] =
                (0..calls.len()).map(|other| u16::from(calls[other].end < call.start) << other).sum();
        }
        let effect = |at: usize| Effect {
            stimulus: Stimulus::of(calls[at].input),
            status: calls[at].status,
            replies: &replies[starts[at]..starts[at + 1]],
        };
        let ready = |done: usize| {
            ones(!done & ((1 << calls.len()) - 1)).filter(move |&at| usize::from(before[at]) & !done == 0)
        };

        self.lane(&referee.setting, resource);
        let lane = &mut self.lanes[resource];
        graph.clear();
        trail.clear();
        trail.extend((0..lane.orders.len()).map(|order| (order, None)));
        level.clear();
        level.extend(lane.orders.iter().enumerate().map(|(at, order)| (0, graph.number(&order.state), at)));
        for _ in 0..calls.len() {
            longer.clear();
            for &(done, state, last) in &*level {
                for at in ready(done) {
                    for &next in graph.after(state, at, effect(at), &referee.setting, &mut self.outcomes) {
                        longer.push((done | 1 << at, next, trail.len()));
                        trail.push((at, Some(last)));
                    }
                }
            }
            longer.sort_unstable();
            let count = longer.len();
            longer.dedup_by_key(|&mut (done, state, _)| (done, state));
            lane.ambiguous |= longer.len() < count;
            if longer.len() > MOST_ORDERS {
                self.verdict.get_or_insert_default().undecided = true;
                return;
            }
            std::mem::swap(level, longer);
        }

        // The order that an entry started from, and its calls from the last to the first.
        let retrace = |mut last: usize| {
            let mut backwards = [0; Self::MOST_CALLS];
            for place in &mut backwards[..calls.len()] {
                (*place, last) = (trail[last].0, trail[last].1.unwrap_or(0));
            }
            (trail[last].0, backwards)
        };
        let extend = |order: &mut Order, state: usize, backwards: &[usize]| {
            order.state.clone_from(&graph.states[state]);
            backwards[..calls.len()].iter().rev().for_each(|&at| order.log(effect(at)));
        };
        match level[..] {
            [] => {}
            [(_, state, last)] => {
                let (first, backwards) = retrace(last);
                lane.orders.swap(0, first);
                lane.orders.truncate(1);
                extend(&mut lane.orders[0], state, &backwards);
                return self.agree(referee, resource);
            }
            _ => {
                let branch = |&(_, state, last): &(usize, usize, usize)| {
                    let (first, backwards) = retrace(last);
                    let mut order = lane.orders[first].clone();
                    extend(&mut order, state, &backwards);
                    order
                };
                lane.orders = level.iter().map(branch).collect();
                return;
            }
        }
        if !lane.orders.is_empty() {
            self.agree(referee, resource);
            self.lanes[resource].orders.clear();
            self.fail(if calls.len() > 1 {
                "no order of the overlapping calls explains their replies"
            } else {
                "the spec does not allow this answer"
            });
        }
        if self.blames {
            let next = |_, done: usize| ready(done).map(|at| (done | 1 << at, effect(at))).collect();
            let faults = blame::every_order(referee, resource, calls.len(), next);
            self.verdict.get_or_insert_default().faults.extend(faults);
        }
    }
}

/// The places of the bits that are set.
fn ones(mut bits: usize) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let place = (bits != 0).then(|| bits.trailing_zeros() as usize)?;
        bits &= bits - 1;
        Some(place)
    })
}
