//! One state of a whole system, and the turns that can be taken in it.

use super::party::{Party, Way};
use super::system::{Actor, System, Turn, stimulus};
use crate::spec::{State, Stimulus};
use std::rc::Rc;

/// Most steps leave most parts alone, so worlds share them.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct World {
    pub parties: Vec<Rc<Party>>,
    pub arbiters: Vec<Rc<State>>,
}

/// A step that is being put together, and where it has led so far.
type Branch = (Turn, World);

impl World {
    pub fn initial(system: &System) -> Self {
        let parties = system.clients.processes.iter().map(|_| Rc::default()).collect();
        let arbiters = system.clients.resources.iter().map(|_| Rc::new(system.spec.initial())).collect();
        Self { parties, arbiters }
    }

    pub fn steps(&self, system: &System) -> impl Iterator<Item = (Turn, Self)> {
        system.actors.iter().flat_map(move |&actor| act(system, actor, self))
    }
}

fn act(system: &System, actor: Actor, world: &World) -> Vec<Branch> {
    let start = (Turn { actor, moves: Vec::new(), notes: Vec::new() }, world.clone());
    match actor {
        Actor::Process(process) | Actor::Channel(process) => {
            let send = |(way, call): (Way, Option<_>)| {
                let branch = follow(&start, process, way);
                match call {
                    Some((kind, resource)) => arbitrate(system, &branch, resource, stimulus(process, kind)),
                    None => vec![branch],
                }
            };
            system.open(actor, &world.parties[process]).into_iter().flat_map(send).collect()
        }
        Actor::Arbiter(resource) => arbitrate(system, &start, resource, Stimulus::Internal),
        Actor::Clock => system.resources.iter().fold(vec![start], |branches, &resource| {
            branches.iter().flat_map(|branch| arbitrate(system, branch, resource, Stimulus::Tick)).collect()
        }),
    }
}

fn arbitrate(system: &System, branch: &Branch, resource: usize, stimulus: Stimulus) -> Vec<Branch> {
    let mut all = Vec::new();
    for (answer, state) in system.answers(&branch.1.arbiters[resource], stimulus) {
        let (mut turn, mut world) = branch.clone();
        turn.moves.extend(answer.given().map(|step| (resource, step.clone())));
        world.arbiters[resource] = Rc::new(state);
        all.extend(answer.parties().into_iter().fold(vec![(turn, world)], |branches, process| {
            let heard = |branch: Branch| {
                let way = (Party::clone(&branch.1.parties[process]), Vec::new());
                let ways = system.hear(process, way, resource, &answer);
                ways.into_iter().map(move |way| follow(&branch, process, way))
            };
            branches.into_iter().flat_map(heard).collect()
        }));
    }
    all
}

fn follow(branch: &Branch, process: usize, (party, notes): Way) -> Branch {
    let (mut turn, mut world) = branch.clone();
    turn.notes.extend(notes.into_iter().map(|note| (process, note)));
    world.parties[process] = Rc::new(party);
    (turn, world)
}
