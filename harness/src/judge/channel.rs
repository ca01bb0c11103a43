//! The steps of an arbiter whose replies are not seen in the order in which they took effect.

use super::transcript::{Note, answers};
use super::{Brief, Judge, Stop};
use arbcheck_oracles::referee::{Channel, Delivery, Referee};
use arbcheck_oracles::violates::CONFORMANCE;
use arbcheck_oracles::{Input, InputKind, Status};
use std::time::Instant;

/// A mailbox polls without end once it has done so this often, and for the judge's patience.
const MANY_POLLS: usize = 1000;
/// Tasks wait for nothing but each other, so for them a count is enough.
const ENDLESS_TASK_POLLS: usize = 20_000;

impl Judge<'_> {
    #[inline(always)]
    pub(super) fn channel(&mut self) -> (&mut Channel, &mut Referee) {
        (self.channel.as_mut().expect("the mode has a delivery"), &mut self.referee)
    }

    /// Lets the arbiter finish all that it has been given.
    #[inline(always)]
    pub fn settle(&mut self) -> Result<(), Stop> {
        match &self.channel {
            Some(_) if self.group.is_some() => self.send_through_channel(Input::JOIN).map(drop),
            Some(channel) if !channel.is_quiescent() => self.poll(Input::SETTLE),
            _ => Ok(()),
        }
    }

    #[inline(always)]
    pub(super) fn send_through_channel(&mut self, input: Input) -> Result<bool, Stop> {
        let mode = self.brief.mode;
        match input.kind {
            _ if mode.delivery == Some(Delivery::Threads) => self.send_from_threads(input),
            InputKind::Request | InputKind::Free | InputKind::Tick => self.post(input),
            InputKind::Poll | InputKind::Settle if self.brief.traits.deferred => {
                self.poll(input).map(|()| true)
            }
            InputKind::Resume | InputKind::Repoll if self.brief.traits.tasks => {
                self.poll(input).map(|()| true)
            }
            InputKind::React
                if mode.callbacks && !self.reacting && !self.brief.steering.avoids_step(input) =>
            {
                self.mark(input);
                self.reacting = true;
                Ok(true)
            }
            _ => Ok(false),
        }
    }

    /// Writes down a step that only schedules others.
    pub(super) fn mark(&mut self, input: Input) {
        self.note_sending(input, &[], None);
        self.journal.record(input);
        self.replies.clear();
        self.note_answer(input, Status::OK);
    }

    #[inline(never)]
    fn post(&mut self, input: Input) -> Result<bool, Stop> {
        let Brief { spec, steering, .. } = self.brief;
        // A process that may not withdraw frees only what it has heard that it holds.
        let is_early =
            input.kind == InputKind::Free && !spec.withdrawal() && self.channel().0.owes_grant(input);
        if is_early || !steering.is_empty() && steering.avoids_backlog(self.backlog + 1) {
            self.settle()?;
        }
        let (channel, referee) = self.channel();
        let Some(rule) = channel.admit(referee, input) else { return Ok(false) };
        if !steering.take(input, rule.as_slice(), &mut self.course) {
            return Ok(false);
        }
        self.note_sending(input, &[], rule);
        let (status, reaction) = if std::mem::take(&mut self.reacting) {
            self.count(input)?;
            self.driver.send_reacting(input, &mut self.replies)
        } else {
            (self.call(input)?, None)
        };
        self.backlog += 1;
        self.note_answer(input, status);
        let deferred = self.brief.traits.deferred;
        let (channel, referee) = self.channel();
        channel.send(referee, input, status);
        // A free that the spec forbids answers a reply that it forbids, which is found next.
        if let Some((free, status)) = reaction.filter(|&(free, _)| channel.admit(referee, free).is_some()) {
            match deferred {
                true => channel.send(referee, free, status),
                false => channel.send_unexcused(referee, free, status),
            }
        }
        self.receive(!deferred).map(|()| true)
    }

    fn poll(&mut self, input: Input) -> Result<(), Stop> {
        self.note_sending(input, &[], None);
        self.journal.record(input);
        self.replies.clear();
        let (step, mut polls, mut since) =
            (if input == Input::SETTLE { Input::POLL } else { input }, 0, None);
        let quiescent = loop {
            let quiescent = self.driver.send(step, &mut self.replies) == Status(0);
            if quiescent || step == input {
                break quiescent;
            }
            self.journal.beat();
            polls += 1;
            let endless = match self.brief.traits.tasks {
                true => polls >= ENDLESS_TASK_POLLS,
                false => {
                    polls >= MANY_POLLS
                        && since.get_or_insert_with(Instant::now).elapsed() > self.brief.patience
                }
            };
            if endless {
                return Err(Stop::Divergence);
            }
        };
        self.note_answer(input, Status::OK);
        self.receive(quiescent)
    }

    #[inline(always)]
    fn receive(&mut self, quiescent: bool) -> Result<(), Stop> {
        let channel = self.channel.as_mut().expect("the mode has a delivery");
        channel.receive(&mut self.referee, self.replies.as_slice(), quiescent);
        self.hear_verdict()?;
        if !quiescent {
            return Ok(());
        }
        self.backlog = 0;
        self.compare_all_probes()
    }

    pub(super) fn compare_all_probes(&mut self) -> Result<(), Stop> {
        if !self.brief.traits.probes.contains(&true) || !self.channel().0.is_agreed() {
            return Ok(());
        }
        (0..self.referee.touched().len())
            .try_for_each(|at| self.compare_probes(self.referee.touched()[at] as usize))
    }

    #[inline(always)]
    pub(super) fn hear_verdict(&mut self) -> Result<(), Stop> {
        let (channel, referee) = self.channel();
        let Some(verdict) = channel.take_verdict(referee) else { return Ok(()) };
        if !verdict.expected.is_empty() {
            self.note(|| Note::Expecting(answers(&verdict.expected)));
        }
        if let Some(reason) = verdict.reason {
            self.note_fault(CONFORMANCE, reason.into());
        }
        self.weigh(&verdict.faults)?;
        verdict.reason.map_or(Ok(()), |_| self.weigh_difference())?;
        if verdict.undecided { Err(Stop::Undecided) } else { Ok(()) }
    }
}
