//! The steps of an arbiter that several threads call at once.

use super::transcript::{Note, answer};
use super::{Judge, Stop};
use arbcheck_adapters::Crew;
use arbcheck_oracles::referee::{Call, Channel};
use arbcheck_oracles::{Input, InputKind};

impl Judge<'_> {
    pub(super) fn send_from_threads(&mut self, input: Input) -> Result<bool, Stop> {
        match input.kind {
            InputKind::Fork if self.brief.steering.avoids_step(input) => return Ok(false),
            InputKind::Join if self.group.is_none() => return Ok(false),
            InputKind::Fork | InputKind::Join => {
                self.join()?;
                if input.kind == InputKind::Fork {
                    self.mark(input);
                    self.group = Some(Vec::new());
                }
                return Ok(true);
            }
            InputKind::Request | InputKind::Free if self.referee.topology().is_valid(input) => {}
            _ => return Ok(false),
        }
        let (channel, referee) = (self.channel.as_mut().expect("the mode has a delivery"), &mut self.referee);
        let earlier = self.group.as_deref().unwrap_or_default();
        if earlier.len() == Channel::MOST_CALLS || !channel.admits_together(referee, earlier, input) {
            return Ok(false);
        }
        // Which rule an overlapping call fires is not known, so the one that it would fire alone counts.
        let rule = channel.admit(referee, input).flatten();
        if !self.brief.steering.take(input, rule.as_slice(), &mut self.course) {
            return Ok(false);
        }
        self.note_sending(input, &[], rule);
        if self.group.is_some() {
            self.count(input)?;
            self.group.get_or_insert_default().push(input);
            return Ok(true);
        }
        let status = self.call(input)?;
        self.note_answer(input, status);
        self.linearize(&[Call { input, start: 0, end: 0, status, replies: self.replies.as_slice().into() }])
            .map(|()| true)
    }

    /// Makes the calls of the open group. Each process stays on one thread.
    fn join(&mut self) -> Result<(), Stop> {
        let Some(inputs) = self.group.take() else { return Ok(()) };
        self.mark(Input::JOIN);
        let Some(shared) = self.driver.share() else { return Ok(()) };
        let mut processes = Vec::new();
        let mut thread_of = |input: &Input| {
            processes.extend((!processes.contains(&input.process)).then_some(input.process));
            processes.iter().position(|&process| process == input.process).unwrap_or(0)
                % self.brief.mode.threads
        };
        let work: Vec<_> = inputs.iter().map(|input| (thread_of(input), *input)).collect();
        let calls = self.crew.get_or_insert_with(Crew::default).call(&shared, &work);
        self.note(|| {
            let overlap = |(call, &(thread, _)): (&Call, _)| {
                (
                    arbcheck_reports::Overlap { thread, start: call.start, end: call.end },
                    answer(call.status, &call.replies),
                )
            };
            Note::Overlapped(calls.iter().zip(&work).map(overlap).collect())
        });
        self.linearize(&calls)
    }

    fn linearize(&mut self, calls: &[Call]) -> Result<(), Stop> {
        let (channel, referee) = self.channel();
        channel.together(referee, calls);
        self.hear_verdict()?;
        self.compare_all_probes()
    }
}
