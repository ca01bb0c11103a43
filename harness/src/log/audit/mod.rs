//! Takes a log past the referee, and remembers just enough to explain a fault.

mod account;

use super::exchanges::{Exchange, Exchanges};
use crate::{Error, Report};
use arbcheck_oracles::ltl::Standing;
use arbcheck_oracles::referee::{Expected, Fault, Referee};
use arbcheck_oracles::spec::{Returns, Spec};
use arbcheck_oracles::{Input, InputKind, Process, ReplyKind, Status, Topology};
use arbcheck_reports::LogLine;
use std::collections::BTreeMap;
use std::rc::Rc;

/// The most earlier inputs that a finding shows.
const MOST_CONTEXT: usize = 16;

/// An exchange, with what the spec had to say about it.
struct Judged {
    exchange: Exchange,
    expected: Vec<Expected>,
    rule: Option<usize>,
}

/// Something that went wrong on one resource.
struct Incident {
    context: Vec<Rc<Judged>>,
    at: Rc<Judged>,
    /// Empty if it is the input that was wrong.
    faults: Vec<Fault>,
}

/// What is kept of one resource.
#[derive(Default)]
struct Dossier {
    /// The exchanges that put the present holder and waiters where they are.
    context: Vec<Rc<Judged>>,
    /// The unanswered request of each process.
    waits: BTreeMap<Process, LogLine>,
    /// The line from which the spec has no say.
    deviated: Option<u64>,
    /// The line of a forbidden input, after which nothing is promised.
    misused: Option<u64>,
}

pub(super) struct Audit<'a> {
    spec: &'a Spec,
    referee: Referee,
    dossiers: Vec<Dossier>,
    /// The referee reports each kind of fault once for a resource, so a long log adds no more.
    incidents: Vec<Incident>,
    steps: u64,
    /// The line of a last input whose replies are not all in the log.
    cut_off: Option<u64>,
}

impl<'a> Audit<'a> {
    pub fn run(spec: &'a Spec, priorities: Vec<u32>, mut log: Exchanges) -> Result<Report, Error> {
        // Resources show up as the log goes, so there is room for as many as there can be.
        let topology =
            Topology::new(priorities, Topology::MAX_RESOURCES).map_err(|error| Error(error.to_string()))?;
        spec.fits(&topology).map_err(|error| Error(error.to_string()))?;
        let referee = Referee::new(spec, &topology);
        let mut audit =
            Self { spec, referee, dossiers: Vec::new(), incidents: Vec::new(), steps: 0, cut_off: None };
        while let Some(exchange) = log.next()? {
            if exchange.input.kind == InputKind::Tick && audit.referee.admit(exchange.input).is_none() {
                let message = format!(
                    "the spec `{}` takes no tick here: choose a spec that does, or remove the ticks",
                    spec.name()
                );
                return Err(log.error(&exchange, message));
            }
            audit.dossiers.resize_with(log.resources.names().len(), Dossier::default);
            audit.judge(exchange);
        }
        Ok(audit.account(&log))
    }

    fn judge(&mut self, exchange: Exchange) {
        let input = exchange.input;
        let own = input.kind.is_call().then_some(input.resource as usize);
        if own.is_some_and(|resource| self.dossiers[resource].misused.is_some()) {
            return;
        }
        let before = own.map(|resource| self.occupancy(resource));
        let Some(ticket) = self.referee.admit(input) else { return self.blame_client(exchange) };
        let (expected, rule) = (self.referee.expected(ticket), self.referee.rule(ticket));
        let allowed = expected.iter().find(|answer| answer.replies == exchange.replies);
        let status = allowed.map_or(Status::OK, |answer| status(answer.returns));
        if status == Status::OK
            && before.as_ref().is_some_and(|before| before.holder != Some(input.process as Process))
        {
            self.note_input(input, &exchange.lines[0]);
        }
        self.note_replies(&exchange);
        if exchange.is_last
            && allowed.is_none()
            && expected.iter().any(|answer| answer.replies.starts_with(&exchange.replies))
        {
            self.cut_off = Some(exchange.line());
            return;
        }
        self.steps += 1;
        self.referee.judge(ticket, status, &exchange.replies);
        let judged = Rc::new(Judged { exchange, expected, rule });
        self.note_faults(&judged);
        let replies = &judged.exchange.replies;
        let mut changed: Vec<_> = replies
            .iter()
            .filter(|reply| reply.kind != ReplyKind::DENY)
            .map(|reply| reply.resource as usize)
            .collect();
        changed.extend(own.filter(|&resource| Some(self.occupancy(resource)) != before));
        changed.sort_unstable();
        changed.dedup();
        for resource in changed {
            self.remember(resource, &judged);
        }
    }

    fn occupancy(&mut self, resource: usize) -> Occupancy {
        Occupancy {
            members: self.referee.members(resource).into(),
            holder: self.referee.first(resource, Standing::Holding),
            next: self.referee.first(resource, Standing::Pending),
        }
    }

    fn note_input(&mut self, input: Input, line: &LogLine) {
        let (waits, sender) = (&mut self.dossiers[input.resource as usize].waits, input.process as Process);
        if input.kind == InputKind::Request {
            waits.entry(sender).or_insert_with(|| line.clone());
        } else if self.spec.withdrawal() {
            waits.remove(&sender);
        }
    }

    fn note_replies(&mut self, exchange: &Exchange) {
        for reply in
            exchange.replies.iter().filter(|reply| [ReplyKind::GRANT, ReplyKind::DENY].contains(&reply.kind))
        {
            self.dossiers[reply.resource as usize].waits.remove(&(reply.process as Process));
        }
    }

    fn note_faults(&mut self, at: &Rc<Judged>) {
        let mut by_resource = BTreeMap::<_, Vec<_>>::new();
        for fault in self.referee.take_faults() {
            let resource = match fault {
                Fault::Violation { resource, .. } | Fault::Deviation { resource: Some(resource) } => resource,
                // A reply to a tick, on a resource that nobody has asked for.
                Fault::Deviation { resource: None } => {
                    at.exchange.replies.last().map_or(0, |reply| reply.resource as usize)
                }
            };
            by_resource.entry(resource).or_default().push(fault);
        }
        for (resource, faults) in by_resource {
            let dossier = &mut self.dossiers[resource];
            if faults.iter().any(|fault| matches!(fault, Fault::Deviation { .. })) {
                dossier.deviated.get_or_insert(at.exchange.line());
            }
            if dossier.misused.is_none() {
                self.incidents.push(Incident { context: dossier.context.clone(), at: at.clone(), faults });
            }
        }
    }

    fn blame_client(&mut self, exchange: Exchange) {
        let dossier = &mut self.dossiers[exchange.input.resource as usize];
        dossier.misused = Some(exchange.line());
        dossier.waits.clear();
        // Once the arbiter has left the spec, a client cannot be held to it.
        if dossier.deviated.is_none() {
            let at = Rc::new(Judged { exchange, expected: Vec::new(), rule: None });
            self.incidents.push(Incident { context: dossier.context.clone(), at, faults: Vec::new() });
        }
    }

    /// Adds an exchange to the context of a resource, and forgets those whose processes have left.
    fn remember(&mut self, resource: usize, judged: &Rc<Judged>) {
        let (context, members) = (&mut self.dossiers[resource].context, self.referee.members(resource));
        context.push(judged.clone());
        context.retain(|earlier| {
            let Exchange { input, replies, .. } = &earlier.exchange;
            let sender = input.kind.is_call().then_some(input.process);
            let mut involved = replies.iter().map(|reply| reply.process).chain(sender);
            involved.any(|process| members.contains(&(process as Process)))
        });
        // The oldest half goes on showing how a long hold began.
        if context.len() > MOST_CONTEXT {
            context.remove(MOST_CONTEXT / 2);
        }
    }
}

/// An input that leaves this alone, and gets at most a deny, has no bearing on later ones.
#[derive(PartialEq)]
struct Occupancy {
    members: Vec<Process>,
    holder: Option<Process>,
    next: Option<Process>,
}

/// A log does not record what calls return, so each is taken to have returned what it should.
fn status(returns: Returns) -> Status {
    match returns {
        Returns::Ok | Returns::OkOrRefused => Status::OK,
        Returns::Code(code) => Status(code),
        Returns::AnyError => Status::REFUSED,
    }
}
