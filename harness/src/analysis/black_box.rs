//! An implementation as the learner sees it: resource 0, and an answer for each input.

use crate::Topology;
use crate::flight::Flight;
use arbcheck_adapters::{Driver, Journal, Phase, ReplyBuffer, Sandbox, Subject};
use arbcheck_oracles::learn::BlackBox;
use arbcheck_oracles::machine::Output;
use arbcheck_oracles::referee::Referee;
use arbcheck_oracles::spec::{Returns, Spec};
use arbcheck_oracles::{Input, Process, Reply, Status};
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::time::Duration;

/// A deferred arbiter that is still at work after so many polls is taken to diverge.
const MOST_POLLS: usize = 10_000;

/// The processes that take part. The learner numbers them from 0.
pub(super) struct Cast {
    /// What the implementation is created for.
    pub whole: Topology,
    /// The number that each has there.
    pub numbers: Vec<Process>,
    /// Their priorities alone.
    pub topology: Topology,
}

impl Cast {
    pub fn new(whole: Topology, numbers: Vec<Process>) -> Self {
        let priorities = numbers.iter().map(|&process| whole.priorities()[usize::from(process)]).collect();
        Self {
            topology: Topology::new(priorities, 1).expect("a cast is a part of a topology"),
            whole,
            numbers,
        }
    }
}

/// All that it takes to start an instance.
#[derive(Clone, Copy)]
pub(super) struct Bench<'a> {
    pub subject: &'a dyn Subject,
    pub spec: &'a Spec,
    pub cast: &'a Cast,
    pub sandbox: Option<&'a Sandbox>,
    pub timeout: Duration,
}

impl Bench<'_> {
    /// Does some work on the implementation in a new process, if there is a sandbox.
    pub fn visit<T: Serialize + DeserializeOwned>(
        self,
        work: impl FnOnce(&mut dyn BlackBox) -> T,
    ) -> Result<T, String> {
        let flight = Flight::launch(self.sandbox, false, |journal| {
            let driver = match self.subject.open() {
                Ok(driver) => driver,
                Err(error) => return journal.post(&Err::<T, _>(error.0)),
            };
            journal.set_phase(Phase::Idle);
            let referee = self.spec.forbids_any().then(|| Referee::new(self.spec, &self.cast.whole));
            let (deferred, cast, replies) = (driver.traits().deferred, self.cast, ReplyBuffer::new());
            let mut instance = Instance { driver, journal, referee, deferred, cast, replies };
            journal.post(&Ok::<_, String>(work(&mut instance)));
            // Learning does not drain, so the arbiter need not survive being dropped.
            journal.set_phase(Phase::Discarding);
        });
        let (ending, journal, _) = flight.map_err(|error| error.0)?.wait(self.timeout);
        journal.messages().pop().unwrap_or_else(|| Err(ending.to_string()))
    }
}

/// Each run has a process of its own, for an implementation whose state outlives an instance.
impl BlackBox for Bench<'_> {
    fn run(&mut self, inputs: &[Input], hear: &mut dyn FnMut(&Option<Output>)) -> Result<(), String> {
        let outputs = self.visit(|instance| {
            let mut outputs = Vec::new();
            instance.run(inputs, &mut |output| outputs.push(output.clone())).map(|()| outputs)
        });
        outputs??.iter().for_each(hear);
        Ok(())
    }
}

struct Instance<'a> {
    driver: Box<dyn Driver + 'a>,
    journal: &'a Journal,
    /// It knows what may be sent, if the spec forbids anything.
    referee: Option<Referee>,
    deferred: bool,
    cast: &'a Cast,
    replies: ReplyBuffer,
}

impl Instance<'_> {
    /// Sends an input and polls until all its replies are in the buffer. `None` if it may not be sent.
    fn send(&mut self, input: Input) -> Result<Option<Status>, String> {
        let ticket = self.referee.as_mut().map(|referee| referee.admit(input));
        if matches!(ticket, Some(None)) || !self.driver.can_send(input) {
            return Ok(None);
        }
        self.replies.clear();
        self.journal.record(input);
        let status = self.driver.send(input, &mut self.replies);
        if self.deferred
            && (0..MOST_POLLS).all(|_| self.driver.send(Input::POLL, &mut self.replies) != Status::OK)
        {
            return Err(format!("it is still at work after {MOST_POLLS} polls"));
        }
        if let Some((referee, ticket)) = self.referee.as_mut().zip(ticket.flatten()) {
            referee.judge(ticket, status, self.replies.as_slice());
        }
        Ok(Some(status))
    }
}

impl BlackBox for Instance<'_> {
    fn run(&mut self, inputs: &[Input], hear: &mut dyn FnMut(&Option<Output>)) -> Result<(), String> {
        self.journal.begin(0, 0);
        if !self.driver.create(&self.cast.whole) {
            return Err("it declines the topology".into());
        }
        self.referee.iter_mut().for_each(Referee::reset);
        self.journal.set_phase(Phase::Running);
        let mut heard = Some(Output::default());
        for &input in inputs {
            let process =
                if input.kind.is_call() { self.cast.numbers[input.process as usize].into() } else { 0 };
            let input = Input { process, ..input };
            let Some((status, output)) = self.send(input)?.zip(heard.as_mut()) else {
                hear(&None);
                continue;
            };
            // No spec permits a reply to an outsider or about another resource, so one number serves for all.
            let reply = |reply: &Reply| {
                let receiver = self
                    .cast
                    .numbers
                    .iter()
                    .position(|&it| (it.into(), 0) == (reply.process, reply.resource));
                (reply.kind, receiver.map_or(Process::MAX, |at| at as Process))
            };
            output.returns = if status == Status::OK { Returns::Ok } else { Returns::Code(status.0) };
            output.replies.clear();
            output.replies.extend(self.replies.as_slice().iter().map(reply));
            hear(&heard);
        }
        self.journal.set_phase(Phase::Idle);
        Ok(())
    }
}
