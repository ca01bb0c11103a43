//! The one loop that sends inputs to an implementation and judges its answers.

mod budget;
mod channel;
mod threads;
mod transcript;

pub(crate) use budget::Budget;
#[cfg(feature = "analysis")]
pub(crate) use transcript::answers;
pub(crate) use transcript::{Note, Transcript};

use crate::mode::Mode;
use crate::steering::{Course, Steering};
use arbcheck_adapters::{Crew, Driver, Ending, Interrupt, Journal, Phase, ReplyBuffer, Traits};
use arbcheck_oracles::ltl::Standing;
use arbcheck_oracles::referee::{Channel, Fault, Referee, Ticket};
use arbcheck_oracles::spec::Spec;
use arbcheck_oracles::{Input, InputKind, Probe, Process, Reply, Status, Topology};
use budget::Pace;
use serde::{Deserialize, Serialize};
use std::time::{Duration, Instant};

/// The drain gives up on a wait that this many ticks in a row do not end, past those that the spec can count.
const DRAIN_TICKS: usize = 256;
/// A run that goes on might outgrow the journal before the next look at the budget, since a step can take two entries.
const LONGEST_RUN: usize = Journal::CAPACITY - 2 * Pace::LONGEST_INTERVAL as usize;

/// How a run went wrong.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Symptom {
    /// An answer that the spec or a property does not allow.
    Wrong,
    /// Polling never ended.
    Divergence,
    Panic(String),
    /// The worker did not survive.
    Fatal(Ending),
}

impl Symptom {
    /// Whether more patience could have made it go away.
    pub fn is_timeout(&self) -> bool {
        matches!(self, Self::Divergence | Self::Fatal(Ending::Hung))
    }
}

/// Why a run ends before its source does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Stop {
    Wrong,
    Divergence,
    /// The history has too many orders to judge, or too many inputs to keep. The next run can still be judged.
    Undecided,
    Budget,
}

/// What the judge is looking for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Seek {
    AnyFault,
    /// A violation of one of the properties in this mask, whatever goes wrong before it.
    Violation(u64),
    /// It writes down every step, up to the first that is wrong or of the `whole` run.
    Transcript {
        whole: bool,
    },
}

impl Seek {
    #[inline(always)]
    pub fn is_transcript(self) -> bool {
        matches!(self, Self::Transcript { .. })
    }

    fn stops_at_any_fault(self) -> bool {
        matches!(self, Self::AnyFault | Self::Transcript { whole: false })
    }
}

/// What a judge works with, whatever the topology.
#[derive(Clone, Copy)]
pub(crate) struct Brief<'a> {
    pub spec: &'a Spec,
    pub traits: &'a Traits,
    pub mode: Mode,
    pub steering: &'a Steering,
    pub seek: Seek,
    pub budget: Budget,
    /// How long polling may go on before it counts as endless.
    pub patience: Duration,
    /// An interrupt ends the budget.
    pub interruptible: bool,
}

pub(crate) struct Judge<'a> {
    brief: Brief<'a>,
    driver: &'a mut dyn Driver,
    journal: &'a Journal,
    referee: Referee,
    /// Stands in front of the referee where the mode has a delivery.
    channel: Option<Channel>,
    /// The inputs since a fork.
    group: Option<Vec<Input>>,
    crew: Option<Crew>,
    /// The inputs since the arbiter was last quiescent.
    backlog: usize,
    /// The next call is answered from inside its reply.
    reacting: bool,
    replies: ReplyBuffer,
    /// Nothing but the referee has a say in a step.
    plain: bool,
    course: Course,
    /// Where in its script the first input stood that could not be sent.
    withheld: Option<usize>,
    steps: u64,
    /// The budget is next looked at after this many steps.
    checkpoint: u64,
    pace: Pace,
}

impl<'a> Judge<'a> {
    pub fn new(brief: Brief<'a>, driver: &'a mut dyn Driver, journal: &'a Journal, referee: Referee) -> Self {
        let Brief { traits, mode, steering, seek, .. } = brief;
        let special = mode.delivery.is_some() || traits.restricted || traits.probes.contains(&true);
        let mut judge = Self {
            brief,
            driver,
            journal,
            referee,
            channel: None,
            group: None,
            crew: None,
            backlog: 0,
            reacting: false,
            replies: ReplyBuffer::new(),
            plain: !special && steering.is_empty() && !seek.is_transcript(),
            course: Course::default(),
            withheld: None,
            steps: 0,
            checkpoint: 0,
            pace: Pace::new(),
        };
        judge.attach_channel();
        judge
    }

    pub fn move_to(&mut self, topology: &Topology) {
        self.referee.move_to(topology);
        self.attach_channel();
    }

    /// The referee, with all that it has learnt.
    pub fn into_referee(self) -> Referee {
        self.referee
    }

    fn attach_channel(&mut self) {
        let channel = self.brief.mode.delivery.map(|delivery| Channel::new(&mut self.referee, delivery));
        self.channel = match self.brief.seek {
            Seek::AnyFault => channel.map(|channel| channel.without_blame(&self.referee)),
            _ => channel,
        };
    }

    /// One run on a new instance: the source's inputs, then the fair drain.
    /// `Ok(false)` if the implementation declines the topology.
    pub fn run(
        &mut self,
        index: usize,
        play: impl FnOnce(&mut Self) -> Result<(), Stop>,
    ) -> Result<bool, Stop> {
        self.referee.reset();
        if !self.plain {
            self.channel.iter_mut().for_each(Channel::reset);
            (self.group, self.backlog, self.reacting) = (None, 0, false);
            self.course.restart(self.brief.spec.rules().len());
        }
        self.journal.begin(index as u64, self.steps);
        if !self.driver.create(self.referee.topology()) {
            return self.look_at_budget().map(|()| false);
        }
        self.journal.set_phase(Phase::Running);
        let ended = play(self).and_then(|()| self.drain());
        // Otherwise the worker is about to end.
        if matches!(ended, Ok(_) | Err(Stop::Undecided)) {
            self.journal.set_phase(if ended == Ok(true) { Phase::Destroying } else { Phase::Discarding });
            self.driver.destroy();
        }
        self.journal.set_phase(Phase::Idle);
        ended.map(|_| true)
    }

    /// The replies to the last call.
    pub fn replies(&self) -> &[Reply] {
        self.replies.as_slice()
    }

    /// Sends each input that can be sent.
    pub fn recite(&mut self, script: &[Input]) -> Result<(), Stop> {
        for (at, &input) in script.iter().enumerate() {
            if !self.send(input)? {
                self.withheld.get_or_insert(at);
            }
        }
        Ok(())
    }

    /// Sends the input and judges the answer. `Ok(false)` if it was not sent, because the spec
    /// forbids it, it leads to a known fault, or the implementation cannot take it.
    #[inline(always)]
    pub fn send(&mut self, input: Input) -> Result<bool, Stop> {
        if !self.plain {
            return self.send_with_care(input.kind, input.process, input.resource);
        }
        let Some(ticket) = self.referee.admit(input) else { return Ok(false) };
        let status = self.call(input)?;
        if !self.referee.judge(ticket, status, self.replies.as_slice()) {
            let faults = self.referee.take_faults();
            self.weigh(&faults)?;
        }
        Ok(true)
    }

    #[inline(always)]
    fn call(&mut self, input: Input) -> Result<Status, Stop> {
        self.count(input)?;
        Ok(self.driver.send(input, &mut self.replies))
    }

    /// Gets ready to send the input, if the budget has room for it.
    #[inline(always)]
    fn count(&mut self, input: Input) -> Result<(), Stop> {
        if self.steps >= self.checkpoint {
            self.look_at_budget()?;
        }
        self.steps += 1;
        self.journal.record(input);
        self.replies.clear();
        Ok(())
    }

    #[inline(never)]
    fn send_with_care(&mut self, kind: InputKind, process: i32, resource: i32) -> Result<bool, Stop> {
        let input = Input { kind, process, resource };
        let Brief { traits, steering, .. } = self.brief;
        let is_avoided = || {
            steering.avoids_length(self.journal.len() + 1)
                || steering.avoids_numbers(input, self.referee.topology())
        };
        if traits.restricted && !self.driver.can_send(input) || !steering.is_empty() && is_avoided() {
            return Ok(false);
        }
        if self.channel.is_some() {
            return self.send_through_channel(input);
        }
        let Some(ticket) = self.referee.admit(input) else { return Ok(false) };
        if !self.take_quota(input, ticket) {
            return Ok(false);
        }
        if self.brief.seek.is_transcript() {
            let (expected, rule) = (self.referee.expected(ticket), self.referee.rule(ticket));
            self.note_sending(input, &expected, rule);
        }
        let status = self.call(input)?;
        let clean = self.referee.judge(ticket, status, self.replies.as_slice());
        self.note_answer(input, status);
        if !clean {
            let faults = self.referee.take_faults();
            self.weigh(&faults)?;
        }
        if self.referee.topology().is_valid(input) && input.kind.is_addressed() {
            self.compare_probes(input.resource as usize)?;
        }
        Ok(true)
    }

    /// Counts the rules that the input fires, unless steering has none of them to spare.
    fn take_quota(&mut self, input: Input, ticket: Ticket) -> bool {
        match input.kind {
            _ if self.brief.steering.is_empty() => true,
            InputKind::Tick => self.brief.steering.take(input, &self.referee.tick_rules(), &mut self.course),
            _ => self.brief.steering.take(input, self.referee.rule(ticket).as_slice(), &mut self.course),
        }
    }

    fn compare_probes(&mut self, resource: usize) -> Result<(), Stop> {
        for probe in Probe::ALL {
            if self.brief.traits.probes[probe as usize]
                && let Some(expected) = self.referee.probe(resource, probe)
            {
                let observed = self.driver.probe(probe, resource as i32);
                if observed != expected {
                    self.note_probe(probe, resource, expected, observed);
                    self.weigh_difference()?;
                }
            }
        }
        Ok(())
    }

    /// Stops the run if these faults are what the judge is looking for.
    #[cold]
    fn weigh(&mut self, faults: &[Fault]) -> Result<(), Stop> {
        self.note_faults(faults);
        let sought = |fault: &Fault| match (self.brief.seek, fault) {
            (Seek::Violation(mask), Fault::Violation { violation, .. }) => {
                mask >> violation.property & 1 == 1
            }
            (seek, _) => seek.stops_at_any_fault(),
        };
        if faults.iter().any(sought) { Err(Stop::Wrong) } else { Ok(()) }
    }

    /// As `weigh`, for a difference from the spec that the referee does not see.
    fn weigh_difference(&self) -> Result<(), Stop> {
        if self.brief.seek.stops_at_any_fault() { Err(Stop::Wrong) } else { Ok(()) }
    }

    /// Holders free, deferred work is done and time passes, until only obligations that will
    /// never be met are left. `Ok(true)` if nobody holds or waits then.
    fn drain(&mut self) -> Result<bool, Stop> {
        self.reacting = false;
        self.note(|| Note::Draining);
        // An arbiter that grants unasked could keep the drain busy for ever.
        let (mut frees, mut ticks) = (2 * self.journal.len() + 2, 0);
        loop {
            let before = frees;
            self.settle()?;
            let (mut waiting, mut at) = (false, 0);
            while let Some(resource) = self.resource_in_use(at) {
                at += 1;
                while let Some(holder) = self.holder(resource) {
                    if frees == 0 || !self.send(Input::free(holder.into(), resource as i32))? {
                        // The drain was not fair, so an open obligation proves nothing.
                        return Ok(false);
                    }
                    frees -= 1;
                    self.settle()?;
                }
                waiting |=
                    self.brief.spec.has_ticks() && self.referee.first(resource, Standing::Pending).is_some();
            }
            ticks = if frees < before { 1 } else { ticks + 1 };
            if waiting && ticks <= DRAIN_TICKS + self.brief.spec.counts_together_to() {
                if !self.send(Input::TICK)? {
                    return Ok(false);
                }
            } else if frees == before {
                break;
            }
        }
        let open = self.referee.open();
        if open.is_empty() {
            return Ok(true);
        }
        if let Some(channel) = &self.channel
            && (!channel.is_agreed() || open.iter().all(|&(resource, _)| channel.is_ambiguous(resource)))
        {
            return Err(Stop::Undecided);
        }
        self.note(|| Note::Drained);
        let faults: Vec<_> =
            open.into_iter().map(|(resource, violation)| Fault::Violation { resource, violation }).collect();
        self.weigh(&faults).map(|()| false)
    }

    #[inline(always)]
    fn resource_in_use(&self, at: usize) -> Option<usize> {
        match &self.channel {
            Some(channel) => channel.used().get(at).copied(),
            None => self.referee.touched().get(at).map(|&resource| resource as usize),
        }
    }

    #[inline(always)]
    pub fn holder(&mut self, resource: usize) -> Option<Process> {
        match &self.channel {
            Some(channel) => channel.holder(&mut self.referee, resource),
            None => self.referee.first(resource, Standing::Holding),
        }
    }

    #[cold]
    fn look_at_budget(&mut self) -> Result<(), Stop> {
        let (now, Budget { steps, deadline }) = (Instant::now(), self.brief.budget);
        let is_late = now >= deadline || self.brief.interruptible && Interrupt::has_come();
        if self.steps >= steps || is_late {
            return Err(Stop::Budget);
        }
        if self.journal.len() >= LONGEST_RUN {
            return Err(Stop::Undecided);
        }
        self.checkpoint = (self.steps + self.pace.look(now)).min(steps);
        Ok(())
    }

    /// Whether a tick would fire a rule.
    pub fn is_counting_time(&mut self) -> bool {
        !self.referee.tick_rules().is_empty()
    }

    /// How well trodden the step is that this input would take, if it may be sent.
    pub fn familiarity(&mut self, input: Input) -> Option<u64> {
        self.referee.admit(input).map(|ticket| self.referee.familiarity(ticket))
    }

    #[inline(always)]
    pub fn referee(&self) -> &Referee {
        &self.referee
    }

    pub fn withheld(&self) -> Option<usize> {
        self.withheld
    }

    /// The inputs sent in all its runs.
    pub fn steps(&self) -> u64 {
        self.steps
    }
}
