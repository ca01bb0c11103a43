//! A log in which the replies to an input come before the next input.

use super::exchange::Exchange;
use super::{Audit, GIVE_PRIORITIES, Incident, needs_priorities};
use crate::log::Flaw;
use crate::log::entries::Event;
use crate::log::mark::Mark;
use crate::log::survey::{CannotInfer, Evidence};
use arbcheck_oracles::referee::{Expected, Fault};
use arbcheck_oracles::spec::{Returns, Stimulus};
use arbcheck_oracles::{Input, InputKind, Process, Reply, Status};
use std::collections::BTreeMap;

const MOST_REPLIES: usize = 1 << 17;

impl Audit<'_> {
    #[inline(always)]
    pub(super) fn take_input(&mut self, input: Input, mark: Mark) -> Result<(), Flaw> {
        self.close()?;
        if input == Input::SETTLE {
            return Ok(());
        }
        if input.kind == InputKind::Free && !self.dossiers[input.resource as usize].is_judged() {
            self.watch(input.resource as usize, Event::Input(input), mark);
        }
        self.open.restart(input, mark);
        self.is_open = true;
        Ok(())
    }

    #[inline(always)]
    pub(super) fn take_reply(&mut self, reply: Reply, mark: Mark) -> Result<(), Flaw> {
        let resource = reply.resource as usize;
        if !self.dossiers[resource].is_judged() && !self.catches_up(reply) {
            // A grant that follows another reply does not show that the resource was free.
            self.is_open &= self.open.resource() != Some(resource);
            self.watch(resource, Event::Reply(reply), mark);
        } else if !self.is_open || self.open.resource().is_some_and(|own| own != resource) {
            self.take_stray(reply, mark)?;
        } else if self.open.replies.len() == MOST_REPLIES {
            let remedy = "check that inputs are logged too";
            return Err(Flaw::new(
                mark.line,
                format_args!("one input has more than {MOST_REPLIES} replies: {remedy}"),
            ));
        } else {
            self.open.push(reply, mark);
        }
        Ok(())
    }

    /// Judges a reply that does not follow an input on its resource. The open exchange has no part in it.
    #[cold]
    fn take_stray(&mut self, reply: Reply, mark: Mark) -> Result<(), Flaw> {
        if self.open.marks.len() == 0 {
            let remedy = "start the log where every resource is free, or add --mid-run";
            return Err(Flaw::new(mark.line, format_args!("a reply comes before any input: {remedy}")));
        }
        let (resource, exchange) = (reply.resource as usize, Exchange::new(Event::Reply(reply), mark));
        self.referee.judge_stray(reply);
        self.record_faults(&exchange, &[Expected { returns: Returns::Ok, replies: Vec::new() }], None);
        self.file(resource, &exchange, true);
        Ok(())
    }

    /// Whether an exchange is open, and is not about a resource that the referee has no say on.
    #[inline(always)]
    fn has_case(&self) -> bool {
        self.is_open && self.open.resource().is_none_or(|resource| self.dossiers[resource].is_judged())
    }

    /// Whether the open exchange is wrong whatever else is to come, and that has not been said yet.
    pub(super) fn is_newly_doomed(&mut self) -> Result<bool, Flaw> {
        if !self.has_case() || !self.open.input.kind.is_call() || self.open.line() <= self.announced {
            return Ok(false);
        }
        let ticket = self.referee.admit(self.open.input);
        if ticket.is_none_or(|ticket| self.referee.foresees(ticket, &self.open.replies)) {
            return Ok(false);
        }
        let expected = self.expected_so_far()?;
        let is_doomed =
            !expected.is_empty() && !expected.iter().any(|it| it.replies.starts_with(&self.open.replies));
        if is_doomed {
            self.announced = self.open.line();
        }
        Ok(is_doomed)
    }

    /// The answers that the spec allows to the open input, which may not have all its replies yet.
    fn expected_so_far(&mut self) -> Result<Vec<Expected>, Flaw> {
        self.infer(true)?;
        Ok(self
            .referee
            .admit(self.open.input)
            .map(|ticket| self.referee.expected(ticket))
            .unwrap_or_default())
    }

    /// Judges the open exchange, which has all its replies.
    #[inline(always)]
    pub(super) fn close(&mut self) -> Result<(), Flaw> {
        let has_case = self.has_case();
        self.is_open = false;
        if has_case && self.judge_as_before().is_none() { self.judge_afresh() } else { Ok(()) }
    }

    /// Judges the open exchange, if it is like an earlier one in all that matters.
    #[inline(always)]
    fn judge_as_before(&mut self) -> Option<()> {
        let Self { open, referee, .. } = self;
        let (resource, ticket) = (open.resource()?, referee.admit(open.input)?);
        let (rule, sender) = (referee.rule(ticket), open.input.process as Process);
        if let Some((survey, rule)) = self.survey.as_ref().zip(rule)
            && survey.is_curious(referee, rule, resource, sender)
        {
            return None;
        }
        if referee.judge_foreseen(ticket, &open.replies)? {
            open.conforms = rule.is_some();
            self.dossiers[resource].file(resource, open, true, referee, &mut self.stopwatch);
        }
        self.steps += 1;
        Some(())
    }

    /// As `close`, at the end of the log, where replies may be missing.
    pub(super) fn close_last(&mut self) -> Result<(), Flaw> {
        if !self.has_case() {
            return Ok(());
        }
        let (expected, last) = (self.expected_so_far()?, self.open.clone());
        let is_whole = expected.iter().any(|answer| answer.replies == *last.replies);
        if is_whole || !expected.iter().any(|answer| answer.replies.starts_with(&last.replies)) {
            return self.close();
        }
        self.cut_off = Some(last.line());
        if let Some(resource) = last.resource() {
            self.file(resource, &last, true);
        }
        Ok(())
    }

    /// Judges the open exchange, which may be wrong, or may say something about priorities.
    #[inline(never)]
    fn judge_afresh(&mut self) -> Result<(), Flaw> {
        self.infer(false)?;
        let mut exchange = self.open.clone();
        let own = exchange.resource();
        let mut resources = own.map_or_else(|| self.referee.ticking(), |own| vec![own]);
        let Some(ticket) = self.referee.admit(exchange.input) else {
            let resource = own.ok_or_else(|| self.no_tick(exchange.line()))?;
            self.blame_client(resource, &exchange);
            return Ok(());
        };
        let (expected, rule) = (self.referee.expected(ticket), self.referee.rule(ticket));
        // A log does not record what calls return, so each is taken to have returned what it should.
        let allowed = expected.iter().filter(|answer| answer.replies == *exchange.replies);
        let returns = allowed.map(|answer| answer.returns).min();
        let status = returns.filter(|_| own.is_some()).unwrap_or_default().example();
        exchange.conforms = returns.is_some();
        self.steps += 1;
        self.referee.judge(ticket, status, &exchange.replies);
        self.record_faults(&exchange, &expected, rule);
        resources.extend(exchange.replies.iter().map(|reply| reply.resource as usize));
        resources.sort_unstable();
        resources.dedup();
        resources.retain(|&resource| self.dossiers[resource].is_judged());
        resources.into_iter().for_each(|resource| self.file(resource, &exchange, status == Status::OK));
        Ok(())
    }

    /// Makes an incident of the referee's faults on each resource.
    fn record_faults(&mut self, exchange: &Exchange, expected: &[Expected], rule: Option<usize>) {
        for (resource, faults) in by_resource(self.referee.take_faults(), exchange) {
            if !self.dossiers[resource].is_judged() {
                continue;
            }
            if faults.iter().any(|fault| matches!(fault, Fault::Deviation { .. })) {
                self.dossiers[resource].deviated.get_or_insert(exchange.line());
            }
            let incident = self.incident(resource, exchange, faults);
            self.incidents.push(Incident { expected: expected.into(), rule, ..incident });
        }
    }

    /// Raises priorities where the open exchange calls for it, unless they were given.
    fn infer(&mut self, is_partial: bool) -> Result<(), Flaw> {
        let Some(survey) = self.survey.as_mut().filter(|survey| survey.matters()) else { return Ok(()) };
        let exchange = &self.open;
        let (stimulus, mut changed) = (Stimulus::of(exchange.input), false);
        // A reply that was cut off with the end of the log is no evidence.
        if is_partial && exchange.replies.is_empty() {
            return Ok(());
        }
        for resource in exchange.resource().map_or_else(|| self.referee.ticking(), |own| vec![own]) {
            let evidence = Evidence { resource, stimulus, replies: &exchange.replies, is_partial };
            changed |= survey.weigh(&mut self.referee, evidence).map_err(|CannotInfer| {
                Flaw::new(exchange.line(), format_args!("{}: {GIVE_PRIORITIES}", needs_priorities(self.spec)))
            })?;
        }
        if changed {
            self.referee.reprioritise(survey.priorities(0));
        }
        Ok(())
    }
}

fn by_resource(faults: Vec<Fault>, at: &Exchange) -> BTreeMap<usize, Vec<Fault>> {
    let mut by_resource = BTreeMap::<_, Vec<_>>::new();
    for fault in faults {
        let resource = match fault {
            Fault::Violation { resource, .. } | Fault::Deviation { resource: Some(resource) } => resource,
            // A reply to a tick, on a resource that nobody has asked for.
            Fault::Deviation { resource: None } => {
                at.replies.last().map_or(0, |reply| reply.resource as usize)
            }
        };
        by_resource.entry(resource).or_default().push(fault);
    }
    by_resource
}
