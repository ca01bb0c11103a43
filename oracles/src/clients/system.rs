//! The steps of some processes and of the spec of each resource that they use, one part at a time.

use super::party::{Note, Party, Way};
use super::{Call, Clients, Delivery, members};
use crate::graph::{Debts, intern};
use crate::spec::{Outcomes, Returns, Spec, State, Stimulus};
use crate::verify::Move;
use crate::{InputKind, Process, ReplyKind, Topology};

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

/// What the spec of a resource does with a stimulus, apart from changing its state.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Answer {
    Given(Move),
    /// The process may not send this.
    Forbidden(usize, InputKind),
}

impl Answer {
    /// The sender and the receivers.
    pub fn parties(&self) -> Vec<usize> {
        let step = match self {
            Self::Given(step) => step,
            Self::Forbidden(sender, _) => return vec![*sender],
        };
        let mut parties = Vec::new();
        for process in step.stimulus.sender().into_iter().chain(step.replies.iter().map(|reply| reply.1)) {
            intern(&mut parties, process.into());
        }
        parties
    }

    pub fn given(&self) -> Option<&Move> {
        match self {
            Self::Given(step) => Some(step),
            Self::Forbidden(..) => None,
        }
    }
}

/// A turn is made of three local steps: a process [opens](Self::open) it, the spec of one resource
/// [answers](Self::answers), and each party to that [hears](Self::hear) it.
pub(super) struct System<'a> {
    pub spec: &'a Spec,
    pub clients: &'a Clients,
    /// Only these move.
    pub processes: &'a [usize],
    pub resources: Vec<usize>,
    pub actors: Vec<Actor>,
    topology: Topology,
    delivery: Delivery,
}

impl<'a> System<'a> {
    pub fn new(spec: &'a Spec, clients: &'a Clients, processes: &'a [usize], delivery: Delivery) -> Self {
        let actors = Actor::all(spec, clients, processes, delivery);
        let resources = members(clients.used_by(processes)).collect();
        Self { spec, clients, processes, resources, actors, topology: clients.topology(), delivery }
    }

    /// Each way in which a process or its channel can begin a turn, with the call that it sends in it.
    pub fn open(&self, actor: Actor, party: &Party) -> Vec<(Way, Option<Call>)> {
        let (synchronous, mut party) = (self.delivery == Delivery::Synchronous, party.clone());
        let is_reader = matches!(actor, Actor::Process(_));
        let sends = synchronous || !is_reader;
        let ways = match actor {
            Actor::Process(process) if party.outbox.is_empty() || !party.inbox.is_empty() => {
                let cue = party.inbox.pop_front();
                party.react(&self.clients.processes[process], cue)
            }
            _ => Vec::from_iter((sends && !party.outbox.is_empty()).then_some((party, Vec::new()))),
        };
        let send = |mut way: Way| {
            let call = if sends { way.0.outbox.pop_front() } else { None };
            (way, call)
        };
        ways.into_iter().map(send).collect()
    }

    /// What a stimulus may lead to in a state of the spec.
    pub fn answers(&self, state: &State, stimulus: Stimulus) -> Vec<(Answer, State)> {
        let mut outcomes = Outcomes::default();
        match self.delivery {
            Delivery::Synchronous => self.spec.respond(state, stimulus, &self.topology, &mut outcomes),
            Delivery::Queued => self.spec.step(state, stimulus, &self.topology, &mut outcomes),
        }
        if let Some(sender) = stimulus.sender().filter(|_| outcomes.is_empty()) {
            return vec![(Answer::Forbidden(sender.into(), stimulus.input(0).kind), state.clone())];
        }
        outcomes.iter().map(|it| (Answer::Given(Move::new(stimulus, None, it)), it.state.clone())).collect()
    }

    /// Continues the way of a process with its share of an answer.
    pub fn hear(&self, process: usize, mut way: Way, resource: usize, answer: &Answer) -> Vec<Way> {
        let (me, mut refusal) = (process as Process, None);
        let step = match answer {
            Answer::Given(step) => step,
            Answer::Forbidden(_, kind) => {
                way.1.push(Note::Misuses(*kind, resource));
                return vec![way];
            }
        };
        match step.returns == Returns::Ok {
            true if step.stimulus == Stimulus::Free(me) => way.0.holds &= !(1 << resource),
            false if step.stimulus == Stimulus::Request(me) => refusal = Some(ReplyKind::DENY),
            _ => {}
        }
        let own = step.replies.iter().filter(|reply| reply.1 == me).map(|reply| reply.0);
        refusal.into_iter().chain(own).fold(vec![way], |ways, kind| {
            ways.into_iter().flat_map(|way| self.deliver(process, way, kind, resource)).collect()
        })
    }

    fn deliver(&self, process: usize, (mut party, notes): Way, kind: ReplyKind, resource: usize) -> Vec<Way> {
        match kind {
            ReplyKind::GRANT => party.holds |= 1 << resource,
            ReplyKind::REVOKE => party.holds &= !(1 << resource),
            _ => {}
        }
        if self.delivery == Delivery::Queued {
            party.inbox.push_back((kind, resource));
            return vec![(party, notes)];
        }
        let ways = party.react_at_once(&self.clients.processes[process], kind, resource);
        ways.into_iter().map(|(party, more)| (party, [&notes[..], &more].concat())).collect()
    }
}

/// What the spec sees of a call.
pub(super) fn stimulus(process: usize, kind: InputKind) -> Stimulus {
    let stimulus = if kind == InputKind::Request { Stimulus::Request } else { Stimulus::Free };
    stimulus(process as Process)
}
