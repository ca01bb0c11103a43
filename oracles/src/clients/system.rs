//! The product of some processes and the spec of each resource that they use.

use super::party::{Note, Party};
use super::{Clients, Delivery, members};
use crate::graph::{Budget, Debts, Graph, Numbering, Spent};
use crate::spec::{Outcomes, Returns, Spec, State, Stimulus};
use crate::verify::Move;
use crate::{InputKind, Process, ReplyKind, Topology};
use std::ops::ControlFlow;
use std::rc::Rc;

/// A queue longer than this is taken to grow without end.
pub(crate) const LONGEST_QUEUE: usize = 16;

/// Whose step it is. In a fair run each one that can always move does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Actor {
    Process(usize),
    /// The arbiter takes the next input from the queue of a process.
    Channel(usize),
    /// It takes an internal step on a resource.
    Arbiter(usize),
    Clock,
}

impl Actor {
    /// Those that run some processes and their resources.
    pub fn all(spec: &Spec, clients: &Clients, processes: &[usize], delivery: Delivery) -> Vec<Self> {
        let mut actors: Vec<_> = processes.iter().map(|&process| Self::Process(process)).collect();
        if delivery == Delivery::Queued {
            actors.extend(processes.iter().map(|&process| Self::Channel(process)));
            actors.extend(
                members(clients.used_by(processes)).filter(|_| spec.has_internal()).map(Self::Arbiter),
            );
        }
        actors.extend(spec.has_ticks().then_some(Self::Clock));
        actors
    }

    pub fn bit(self) -> Debts {
        1 << match self {
            Self::Process(process) => process,
            Self::Channel(process) => Clients::MOST + process,
            Self::Arbiter(resource) => 2 * Clients::MOST + resource,
            Self::Clock => 3 * Clients::MOST,
        }
    }
}

/// One step of the whole system.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Turn {
    pub(crate) actor: Actor,
    /// What the arbiter does, with the resource. Only a tick is about more than one.
    pub moves: Vec<(usize, Move)>,
    /// What happens to processes, in order.
    pub notes: Vec<(usize, Note)>,
}

/// Most steps leave most parts alone, so worlds share them.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct World {
    pub parties: Vec<Rc<Party>>,
    arbiters: Vec<Rc<State>>,
}

/// A step that is being put together, and where it has led so far.
type Branch = (Turn, World);

/// The graph of a system. Few turns differ, so an edge has the number of its own.
pub(super) struct Product {
    pub graph: Graph<World, u32>,
    pub turns: Numbering<Turn>,
}

impl Product {
    /// An error if the search was cut short. `None` stands for a queue that grew too long.
    pub fn finished(&self) -> Result<(), Option<Spent>> {
        self.graph.finished().map_err(Some)?;
        self.graph.goal().map_or(Ok(()), |_| Err(None))
    }
}

pub(super) struct System<'a> {
    spec: &'a Spec,
    clients: &'a Clients,
    topology: Topology,
    delivery: Delivery,
    actors: Vec<Actor>,
    resources: u32,
}

impl<'a> System<'a> {
    /// Only these processes move.
    pub fn new(spec: &'a Spec, clients: &'a Clients, processes: &[usize], delivery: Delivery) -> Self {
        let (actors, resources) =
            (Actor::all(spec, clients, processes, delivery), clients.used_by(processes));
        Self { spec, clients, topology: clients.topology(), delivery, actors, resources }
    }

    pub fn explore(&self, budget: Budget) -> Product {
        let parties = self.clients.processes.iter().map(|_| Rc::default()).collect();
        let arbiters = self.clients.resources.iter().map(|_| Rc::new(self.spec.initial())).collect();
        let mut turns = Numbering::default();
        let graph = Graph::explore(World { parties, arbiters }, budget, |world, successors| {
            if world.parties.iter().any(|party| party.inbox.len().max(party.outbox.len()) > LONGEST_QUEUE) {
                return ControlFlow::Break(());
            }
            let steps = self.actors.iter().flat_map(|&actor| self.act(actor, world));
            successors.extend(steps.map(|(turn, next)| (turns.insert_full(turn).0 as u32, next)));
            ControlFlow::Continue(())
        });
        Product { graph, turns }
    }

    fn act(&self, actor: Actor, world: &World) -> Vec<Branch> {
        let start = || (Turn { actor, moves: Vec::new(), notes: Vec::new() }, world.clone());
        let synchronous = self.delivery == Delivery::Synchronous;
        match actor {
            Actor::Process(process) => {
                let (party, client) = (&world.parties[process], &self.clients.processes[process]);
                let mut reader = Party::clone(party);
                let decided = match reader.inbox.pop_front() {
                    None if !party.outbox.is_empty() => Vec::from_iter(synchronous.then(start)),
                    cue => branch_out(&start(), process, reader.react(client, cue)),
                };
                match synchronous {
                    true => decided.into_iter().flat_map(|branch| self.send(branch, process)).collect(),
                    false => decided,
                }
            }
            Actor::Channel(process) if world.parties[process].outbox.is_empty() => Vec::new(),
            Actor::Channel(process) => self.send(start(), process),
            Actor::Arbiter(resource) => self.arbitrate(&start(), resource, Stimulus::Internal),
            Actor::Clock => members(self.resources).fold(vec![start()], |branches, resource| {
                branches.iter().flat_map(|branch| self.arbitrate(branch, resource, Stimulus::Tick)).collect()
            }),
        }
    }

    /// The arbiter takes the next call of a process, if it has one.
    fn send(&self, mut branch: Branch, process: usize) -> Vec<Branch> {
        let Some((kind, resource)) = Rc::make_mut(&mut branch.1.parties[process]).outbox.pop_front() else {
            return vec![branch];
        };
        let stimulus = if kind == InputKind::Request { Stimulus::Request } else { Stimulus::Free };
        let branches = self.arbitrate(&branch, resource, stimulus(process as Process));
        if branches.is_empty() {
            branch.0.notes.push((process, Note::Misuses(kind, resource)));
            return vec![branch];
        }
        branches
    }

    fn arbitrate(&self, branch: &Branch, resource: usize, stimulus: Stimulus) -> Vec<Branch> {
        let (state, mut outcomes) = (&branch.1.arbiters[resource], Outcomes::default());
        match self.delivery {
            Delivery::Synchronous => self.spec.respond(state, stimulus, &self.topology, &mut outcomes),
            Delivery::Queued => self.spec.step(state, stimulus, &self.topology, &mut outcomes),
        }
        let mut all = Vec::new();
        for outcome in outcomes.iter() {
            let (mut turn, mut world) = branch.clone();
            turn.moves.push((resource, Move::new(stimulus, None, outcome)));
            world.arbiters[resource] = Rc::new(outcome.state.clone());
            let refusal = match (stimulus, outcome.returns == Returns::Ok) {
                (Stimulus::Request(sender), false) => Some((ReplyKind::DENY, sender)),
                (Stimulus::Free(sender), true) => {
                    Rc::make_mut(&mut world.parties[usize::from(sender)]).holds &= !(1 << resource);
                    None
                }
                _ => None,
            };
            all.extend(refusal.iter().chain(&outcome.replies).fold(
                vec![(turn, world)],
                |branches, &(kind, to)| {
                    branches
                        .into_iter()
                        .flat_map(|branch| self.deliver(branch, to.into(), kind, resource))
                        .collect()
                },
            ));
        }
        all
    }

    fn deliver(&self, mut branch: Branch, process: usize, kind: ReplyKind, resource: usize) -> Vec<Branch> {
        let party = Rc::make_mut(&mut branch.1.parties[process]);
        match kind {
            ReplyKind::GRANT => party.holds |= 1 << resource,
            ReplyKind::REVOKE => party.holds &= !(1 << resource),
            _ => {}
        }
        if self.delivery == Delivery::Queued {
            party.inbox.push_back((kind, resource));
            return vec![branch];
        }
        let ways = party.react_at_once(&self.clients.processes[process], kind, resource);
        branch_out(&branch, process, ways)
    }
}

fn branch_out(branch: &Branch, process: usize, ways: Vec<(Party, Vec<Note>)>) -> Vec<Branch> {
    let follow = |(party, notes): (Party, Vec<Note>)| {
        let (mut turn, mut world) = branch.clone();
        turn.notes.extend(notes.into_iter().map(|note| (process, note)));
        world.parties[process] = Rc::new(party);
        (turn, world)
    };
    ways.into_iter().map(follow).collect()
}
