//! A log whose replies lag behind later inputs, read as the judge reads a deferred arbiter.
//!
//! The [`Channel`] says which input each reply belongs to. An input is held back from it while every
//! order still owes an earlier reply, so a long backlog does not multiply the orders.

use super::dossier::MOST_CONTEXT;
use super::exchange::Exchange;
use super::{Audit, Incident};
use crate::log::entries::Event;
use crate::log::mark::Mark;
use arbcheck_oracles::referee::{Agreed, Channel, Delivery, Fault, Referee};
use arbcheck_oracles::spec::Stimulus;
use arbcheck_oracles::{Input, Status};
use std::collections::VecDeque;

/// Past either of these, a resource is left undecided.
const MOST_IN_FLIGHT: usize = 1 << 16;
const MOST_ORDERS: usize = 1 << 10;

pub(super) struct Mailbox {
    channel: Channel,
    backlogs: Vec<Backlog>,
}

/// The lines about one resource that have not been paired yet, each on its own.
#[derive(Clone, Default)]
struct Backlog {
    inputs: VecDeque<Exchange>,
    /// How many of the inputs the channel has.
    posted: usize,
    replies: VecDeque<Exchange>,
    /// Violations were seen in one order, and might not be in another.
    is_doubtful: bool,
}

impl Mailbox {
    pub fn new(referee: &mut Referee) -> Self {
        Self { channel: Channel::new(referee, Delivery::Mailbox), backlogs: vec![Backlog::default()] }
    }

    pub fn widen(&mut self, referee: &Referee) {
        self.channel.widen(referee);
        self.backlogs.resize(referee.topology().resources(), Backlog::default());
    }
}

impl Backlog {
    /// Its lines in the order of the log, each on its own.
    fn take_lines(&mut self) -> Vec<Exchange> {
        let Self { inputs, replies, .. } = std::mem::take(self);
        let mut lines: Vec<_> = inputs.into_iter().chain(replies).collect();
        lines.sort_by_key(Exchange::line);
        lines
    }
}

impl Audit<'_> {
    fn mailbox(&mut self) -> (&mut Mailbox, &mut Referee) {
        (self.mailbox.as_mut().expect("the reading is deferred"), &mut self.referee)
    }

    #[inline(never)]
    pub(super) fn take_lagging(&mut self, event: Event, mark: Mark) {
        match event {
            Event::Reply(reply) => self.take_lagging_on(reply.resource as usize, event, mark),
            Event::Input(input) if input.kind.is_call() => {
                self.take_lagging_on(input.resource as usize, event, mark)
            }
            _ => (0..self.dossiers.len()).for_each(|resource| self.take_lagging_on(resource, event, mark)),
        }
    }

    fn take_lagging_on(&mut self, resource: usize, event: Event, mark: Mark) {
        if !self.dossiers[resource].is_judged() {
            return;
        }
        let (Mailbox { channel, backlogs }, referee) = self.mailbox();
        let (backlog, line) = (&mut backlogs[resource], mark.line);
        match event {
            Event::Input(Input::SETTLE) if channel.explains_silence(referee, resource) => {}
            Event::Input(Input::SETTLE) => return self.give_up(resource, Exchange::new(event, mark)),
            Event::Input(_) => backlog.inputs.push_back(Exchange::new(event, mark)),
            Event::Reply(reply) if channel.explains(referee, reply) => {
                backlog.replies.push_back(Exchange::new(event, mark))
            }
            Event::Reply(_) => return self.give_up(resource, Exchange::new(event, mark)),
        }
        self.pair(resource);
        while self.post(resource, line) {
            self.pair(resource);
        }
    }

    /// Gives the channel the next input, if it has a use for one.
    fn post(&mut self, resource: usize, line: u64) -> bool {
        let (Mailbox { channel, backlogs }, referee) = self.mailbox();
        let backlog = &mut backlogs[resource];
        if backlog.inputs.len() > MOST_IN_FLIGHT || channel.orders(resource) > MOST_ORDERS {
            *backlog = Backlog::default();
            self.undecided.push((resource, "too many inputs are in flight to pair them with their replies"));
            self.drop_resource(resource, line);
            return false;
        }
        let Some(next) = backlog.inputs.get(backlog.posted).filter(|_| !channel.owes(resource)) else {
            return false;
        };
        if channel.post(referee, resource, next.input) {
            backlog.posted += 1;
            return true;
        }
        let forbidden = next.clone();
        *backlog = Backlog::default();
        self.blame_client(resource, &forbidden);
        false
    }

    /// Files each input whose replies are certain.
    fn pair(&mut self, resource: usize) {
        loop {
            let (Mailbox { channel, backlogs }, referee) = self.mailbox();
            let Some(Agreed { stimulus, status, replies }) = channel.agree_on_one(referee, resource) else {
                return;
            };
            let (backlog, verdict) = (&mut backlogs[resource], channel.take_verdict(referee));
            let input = (stimulus != Stimulus::Internal).then(|| backlog.inputs.pop_front()).flatten();
            backlog.posted -= usize::from(input.is_some());
            let mut exchange = input.unwrap_or_else(Exchange::blank);
            backlog
                .replies
                .drain(..replies)
                .for_each(|line| exchange.push(line.replies[0], line.marks.get(0)));
            exchange.conforms = true;
            if let Some(verdict) = verdict {
                if verdict.undecided && !std::mem::replace(&mut backlog.is_doubtful, true) {
                    self.undecided.push((
                        resource,
                        "a property is broken in one order of effect, and may hold in another",
                    ));
                }
                if !verdict.faults.is_empty() {
                    self.incidents.push(self.incident(resource, &exchange, verdict.faults));
                }
            }
            self.steps += u64::from(exchange.input.kind.is_call());
            self.file(resource, &exchange, status == Status::OK);
        }
    }

    /// No order explains this line. With no spec to pair them by, later lines say nothing.
    #[cold]
    fn give_up(&mut self, resource: usize, at: Exchange) {
        let (Mailbox { channel, backlogs }, referee) = self.mailbox();
        let backlog = &mut backlogs[resource];
        let expected = channel.take_verdict(referee).map(|verdict| verdict.expected).unwrap_or_default();
        let unposted = backlog.inputs.iter().skip(backlog.posted).map(|exchange| exchange.input);
        let mut faults = vec![Fault::Deviation { resource: Some(resource) }];
        faults.extend(channel.blame(referee, resource, unposted, at.input == Input::SETTLE));
        let in_flight = backlog.take_lines();

        self.steps += in_flight.iter().filter(|exchange| exchange.input.kind.is_call()).count() as u64;
        let mut incident = Incident { expected, ..self.incident(resource, &at, faults) };
        incident.context.extend(in_flight.into_iter().take(MOST_CONTEXT));
        self.incidents.push(incident);
        self.drop_resource(resource, at.line());
    }

    /// At the end of the log, the first unanswered line of each resource that is still owed a reply.
    pub(super) fn flush_backlogs(&mut self) -> Vec<(usize, u64)> {
        let mut owed = Vec::new();
        for resource in 0..if self.mailbox.is_some() { self.dossiers.len() } else { 0 } {
            let (Mailbox { channel, backlogs }, _) = self.mailbox();
            let in_flight = backlogs[resource].take_lines();
            owed.extend(
                in_flight.first().filter(|_| channel.owes(resource)).map(|first| (resource, first.line())),
            );
            in_flight.iter().for_each(|exchange| self.file(resource, exchange, true));
        }
        owed
    }
}
