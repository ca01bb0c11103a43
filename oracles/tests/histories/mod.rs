//! Random histories of overlapping calls, and the channel's verdict on them.

use arbcheck_oracles::referee::{Call, Channel, Referee};
use arbcheck_oracles::spec::{Outcome, Outcomes, Spec, State, Stimulus};
use arbcheck_oracles::{Input, InputKind, Process, Reply, ReplyKind, Status, Topology};
use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::{Rng, SeedableRng};

/// Groups of calls. A group begins when the one before it has ended.
pub type History = Vec<Vec<Call>>;

/// A deterministic spec on a topology in which each process is a thread.
pub struct Model {
    pub spec: Spec,
    pub topology: Topology,
}

impl Model {
    pub fn new(spec: &str, threads: u32, resources: usize) -> Self {
        let priorities = (0..threads).map(|thread| thread % 2 + 1).collect();
        let spec = Spec::builtin(spec, &[]).unwrap();
        assert!(spec.is_deterministic());
        Self { spec, topology: Topology::new(priorities, resources).unwrap() }
    }

    /// The state of each resource before any input.
    pub fn initial(&self) -> Vec<State> {
        vec![self.spec.initial(); self.topology.resources()]
    }

    /// Applies the input and returns its replies, unless the spec forbids it.
    pub fn apply(&self, states: &mut [State], input: Input, scratch: &mut Outcomes) -> Option<Vec<Reply>> {
        let Input { kind, process, resource } = input;
        let stimulus = if kind == InputKind::Request { Stimulus::Request } else { Stimulus::Free };
        scratch.clear();
        self.spec.respond(&states[resource as usize], stimulus(process as Process), &self.topology, scratch);
        let Outcome { replies, state, .. } = scratch.first()?;
        states[resource as usize].clone_from(state);
        Some(replies.iter().map(|&(kind, to)| Reply { kind, process: to.into(), resource }).collect())
    }
}

pub struct Generator<'a> {
    model: &'a Model,
    rng: Xoshiro256PlusPlus,
}

/// How far a thread has come with its call.
#[derive(Clone, Copy)]
enum Phase {
    Idle,
    Called { start: u64 },
    TookEffect { call: usize },
}

impl<'a> Generator<'a> {
    pub fn new(model: &'a Model, seed: u64) -> Self {
        Self { model, rng: Xoshiro256PlusPlus::seed_from_u64(seed) }
    }

    fn below(&mut self, bound: usize) -> usize {
        self.rng.next_u64() as usize % bound
    }

    /// A linearizable history, with groups of these sizes.
    pub fn history(&mut self, sizes: &[usize]) -> History {
        let (mut states, mut clock) = (self.model.initial(), 0);
        sizes.iter().map(|&size| self.group(size, &mut states, &mut clock)).collect()
    }

    fn group(&mut self, size: usize, states: &mut [State], clock: &mut u64) -> Vec<Call> {
        let mut phases = vec![Phase::Idle; self.model.topology.processes()];
        let (mut calls, mut started, mut ended) = (Vec::new(), 0, 0);
        while ended < size {
            *clock += 1;
            let thread = self.below(phases.len());
            phases[thread] = match phases[thread] {
                Phase::Idle if started == size => Phase::Idle,
                Phase::Idle => {
                    started += 1;
                    Phase::Called { start: *clock }
                }
                Phase::Called { start } => {
                    let (input, replies) = self.act(thread as i32, states);
                    calls.push(Call { input, start, end: 0, status: Status::OK, replies });
                    Phase::TookEffect { call: calls.len() - 1 }
                }
                Phase::TookEffect { call } => {
                    calls[call].end = *clock;
                    ended += 1;
                    Phase::Idle
                }
            };
        }
        // The order of effect must not be given away.
        calls.sort_by_key(|call| call.start);
        calls
    }

    fn act(&mut self, process: i32, states: &mut [State]) -> (Input, Vec<Reply>) {
        loop {
            let input =
                [Input::request, Input::free][self.below(2)](process, self.below(states.len()) as i32);
            if let Some(replies) = self.model.apply(states, input, &mut Outcomes::default()) {
                return (input, replies);
            }
        }
    }

    /// Changes the answer to one call. Some other order may still explain it.
    pub fn spoil(&mut self, history: &mut History) {
        let mut calls: Vec<_> = history.iter_mut().flatten().collect();
        let call = calls.swap_remove(self.below(calls.len()));
        let Input { process, resource, .. } = call.input;
        let anyone = self.below(self.model.topology.processes()) as i32;
        match self.below(8) {
            0 => call.status = Status::REFUSED,
            1..4 if !call.replies.is_empty() => call.replies.clear(),
            1..6 => call.replies = vec![Reply { kind: ReplyKind::GRANT, process, resource }],
            _ => {
                call.replies = vec![Reply { kind: ReplyKind::ALL[self.below(3)], process: anyone, resource }]
            }
        }
    }
}

/// Whether the channel finds the history linearizable, or `None` if it gives up.
pub fn judge(channel: &mut Channel, referee: &mut Referee, history: &History) -> Option<bool> {
    referee.reset();
    channel.reset();
    let verdict = history.iter().find_map(|group| {
        channel.together(referee, group);
        channel.take_verdict(referee)
    });
    verdict.map_or(Some(true), |verdict| (!verdict.undecided).then_some(false))
}
