//! `index` against a naive model of the protocol's table.

use super::*;
use crate::ReplyKind;
use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::{Rng, SeedableRng};
use std::collections::BTreeSet;

#[derive(Clone, Copy, Default, PartialEq)]
enum Core {
    #[default]
    Freed,
    BusyI,
    WaitJ,
    BusyJ,
    CancelJ,
}

#[derive(Clone, Copy, Default)]
struct Model {
    core: Core,
    i: Process,
    j: Process,
}

impl Model {
    fn step(&mut self, request: bool, sender: Process, priorities: &[u32]) -> Option<(ReplyKind, Process)> {
        use Core::*;
        let role = if self.core == Freed || sender == self.i {
            self.i = sender;
            'i'
        } else if self.core == BusyI || sender == self.j {
            self.j = sender;
            'j'
        } else {
            'k'
        };
        let Self { core, i, j } = *self;
        let outranks = priorities[usize::from(j)] > priorities[usize::from(i)];
        let (reply, next) = match (core, request, role) {
            (Freed, true, 'i') => (Some((ReplyKind::GRANT, i)), BusyI),
            (BusyI, false, 'i') => (None, Freed),
            (BusyI, true, 'j') if outranks => (Some((ReplyKind::RESCIND, i)), WaitJ),
            (BusyI, true, 'j') => (Some((ReplyKind::DENY, j)), BusyI),
            (WaitJ, false, 'i') => (Some((ReplyKind::GRANT, j)), BusyJ),
            (WaitJ, false, 'j') => (None, CancelJ),
            (BusyJ, true, 'i') => (Some((ReplyKind::DENY, i)), BusyJ),
            (BusyJ, false, 'j') => (None, Freed),
            (CancelJ, false, 'i') => (None, Freed),
            (CancelJ, true, 'j') => (None, WaitJ),
            (_, true, 'k') => (Some((ReplyKind::DENY, sender)), core),
            _ => (None, core),
        };
        self.core = next;
        reply
    }

    fn probes(self) -> [Option<Process>; 2] {
        match self.core {
            Core::Freed => [None, None],
            Core::BusyI | Core::CancelJ => [Some(self.i), None],
            Core::WaitJ => [Some(self.i), Some(self.j)],
            Core::BusyJ => [Some(self.j), None],
        }
    }
}

struct Comparison {
    spec: Spec,
    topology: Topology,
    outcomes: Outcomes,
    fired: BTreeSet<usize>,
}

impl Comparison {
    fn new(priorities: Vec<u32>) -> Self {
        let topology = Topology::new(priorities, 1).unwrap();
        Self { spec: builtin("index", ""), topology, outcomes: Outcomes::default(), fired: BTreeSet::new() }
    }

    /// Gives both the input of this number, which is below twice the number of processes.
    fn step(&mut self, model: &mut Model, state: &mut State, input: usize) {
        let Self { spec, topology, outcomes, fired } = self;
        let (request, sender) = (input.is_multiple_of(2), (input / 2) as Process);
        let stimulus = if request { Stimulus::Request(sender) } else { Stimulus::Free(sender) };
        let reply = model.step(request, sender, topology.priorities());
        fired.insert(spec.rule(state, stimulus, topology).unwrap());
        outcomes.clear();
        spec.respond(state, stimulus, topology, outcomes);
        let [outcome] = &outcomes[..] else { panic!("{stimulus:?} in {state:?} gives {outcomes:?}") };
        assert_eq!((outcome.returns, &outcome.replies[..]), (Returns::Ok, reply.as_slice()));
        state.clone_from(&outcome.state);
        assert_eq!(Probe::ALL.map(|probe| spec.probe(state, probe, topology)), model.probes().map(Some));
    }

    fn every_sequence(&mut self, model: Model, state: &State, length: usize) {
        for input in 0..2 * self.topology.processes() {
            let (mut model, mut state) = (model, state.clone());
            self.step(&mut model, &mut state, input);
            if length > 1 {
                self.every_sequence(model, &state, length - 1);
            }
        }
    }
}

#[test]
fn agrees_with_the_table_on_every_short_sequence() {
    for priorities in [vec![1, 2, 2], vec![2, 1, 1]] {
        let mut comparison = Comparison::new(priorities);
        comparison.every_sequence(Model::default(), &comparison.spec.initial(), 6);
        assert_eq!((comparison.fired.len(), comparison.spec.rules().len()), (25, 25));
    }
}

#[test]
fn agrees_with_the_table_on_long_random_sequences() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    for processes in [1, 2, 3, 4, 5, 11, 40] {
        let mut comparison = Comparison::new((0..processes).map(|_| 1 + random.next_u32() % 2).collect());
        let (mut model, mut state) = (Model::default(), comparison.spec.initial());
        for _ in 0..20_000 {
            comparison.step(&mut model, &mut state, random.next_u32() as usize % (2 * processes));
        }
    }
}

#[test]
fn names_the_spec_that_fits_three_levels() {
    let fits = |priorities| builtin("index", "").fits(&Topology::new(priorities, 1).unwrap());
    assert_eq!(fits(vec![5, 9, 5]), Ok(()));
    assert!(fits(vec![1, 2, 3]).unwrap_err().to_string().contains("or the spec `preemptive`"));
}
