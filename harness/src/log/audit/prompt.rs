//! A log in which the replies to an input come before the next input.

use super::exchange::Exchange;
use super::{Audit, GIVE_PRIORITIES, Incident, needs_priorities};
use crate::log::Flaw;
use crate::log::mark::Mark;
use crate::log::survey::{CannotInfer, Evidence};
use arbcheck_oracles::referee::{Expected, Fault};
use arbcheck_oracles::spec::Stimulus;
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
            self.watch(input.resource as usize, Exchange::new(input, mark.clone()));
        }
        self.open = Some(Exchange::new(input, mark));
        Ok(())
    }

    /// Says whether the reply has made the open exchange wrong, whatever else is to come.
    #[inline(always)]
    pub(super) fn take_reply(&mut self, reply: Reply, mark: Mark) -> Result<bool, Flaw> {
        let resource = reply.resource as usize;
        if !self.dossiers[resource].is_judged() && !self.catches_up(reply) {
            self.watch(resource, Exchange::unprompted([(reply, mark)]));
            return Ok(false);
        }
        let line = mark.line;
        let Some(open) = self.open.as_mut().filter(|open| open.replies.len() < MOST_REPLIES) else {
            let message = match self.open {
                None => "a reply comes before any input: start the log where every resource is free, or add --mid-run".into(),
                _ => format!("one input has more than {MOST_REPLIES} replies: check that inputs are logged too"),
            };
            return Err(Flaw::new(line, message));
        };
        open.push(reply, mark);
        let ticket = self.referee.admit(open.input);
        if ticket.is_none_or(|ticket| self.referee.foresees(ticket, &open.replies)) {
            return Ok(false);
        }
        self.is_newly_doomed()
    }

    /// Whether no answer that the spec allows starts with the replies to the open input.
    #[inline(never)]
    fn is_newly_doomed(&mut self) -> Result<bool, Flaw> {
        let is_new = |open: &mut Exchange| {
            open.resource().is_some_and(|it| self.dossiers[it].is_judged()) && open.line() > self.announced
        };
        let Some(open) = self.open.take_if(is_new) else { return Ok(false) };
        self.infer(&open, true)?;
        let expected = self.expected(open.input);
        let is_doomed =
            !expected.is_empty() && !expected.iter().any(|it| it.replies.starts_with(&open.replies));
        if is_doomed {
            self.announced = open.line();
        }
        self.open = Some(open);
        Ok(is_doomed)
    }

    fn expected(&mut self, input: Input) -> Vec<Expected> {
        self.referee.admit(input).map(|ticket| self.referee.expected(ticket)).unwrap_or_default()
    }

    /// Judges the open exchange, which has all its replies.
    #[inline(always)]
    pub(super) fn close(&mut self) -> Result<(), Flaw> {
        let Some(mut exchange) = self.open.take() else { return Ok(()) };
        let Some(resource) = exchange.resource() else { return self.judge_afresh(exchange) };
        if !self.dossiers[resource].is_judged() {
            return Ok(());
        }
        let ticket = self.referee.admit(exchange.input);
        let Some(ticket) = ticket.filter(|&ticket| self.referee.foresees(ticket, &exchange.replies)) else {
            return self.judge_afresh(exchange);
        };
        let (rule, sender) = (self.referee.rule(ticket), exchange.input.process as Process);
        if let Some((survey, rule)) = self.survey.as_ref().zip(rule)
            && survey.is_curious(&mut self.referee, rule, resource, sender)
        {
            return self.judge_afresh(exchange);
        }
        self.referee.judge(ticket, Status::OK, &exchange.replies);
        self.steps += 1;
        exchange.conforms = rule.is_some();
        self.file(resource, exchange, true);
        Ok(())
    }

    /// As `close`, at the end of the log, where replies may be missing.
    pub(super) fn close_last(&mut self) -> Result<(), Flaw> {
        let is_judged = |open: &mut Exchange| open.resource().is_none_or(|it| self.dossiers[it].is_judged());
        let Some(last) = self.open.take_if(is_judged) else { return Ok(()) };
        self.infer(&last, true)?;
        let expected = self.expected(last.input);
        let is_whole = expected.iter().any(|answer| answer.replies == *last.replies);
        if is_whole || !expected.iter().any(|answer| answer.replies.starts_with(&last.replies)) {
            self.open = Some(last);
            return self.close();
        }
        self.cut_off = Some(last.line());
        if let Some(resource) = last.resource() {
            self.file(resource, last, true);
        }
        Ok(())
    }

    /// Judges an exchange that may be wrong, or may say something about priorities.
    #[inline(never)]
    fn judge_afresh(&mut self, mut exchange: Exchange) -> Result<(), Flaw> {
        self.infer(&exchange, false)?;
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

        for (resource, faults) in by_resource(self.referee.take_faults(), &exchange) {
            if !self.dossiers[resource].is_judged() {
                continue;
            }
            if faults.iter().any(|fault| matches!(fault, Fault::Deviation { .. })) {
                self.dossiers[resource].deviated.get_or_insert(exchange.line());
            }
            let incident = self.incident(resource, &exchange, faults);
            self.incidents.push(Incident { expected: expected.clone(), rule, ..incident });
        }
        resources.extend(exchange.replies.iter().map(|reply| reply.resource as usize));
        resources.sort_unstable();
        resources.dedup();
        resources.retain(|&resource| self.dossiers[resource].is_judged());
        resources
            .into_iter()
            .for_each(|resource| self.file(resource, exchange.clone(), status == Status::OK));
        Ok(())
    }

    /// Raises priorities where the exchange calls for it, unless they were given.
    fn infer(&mut self, exchange: &Exchange, is_partial: bool) -> Result<(), Flaw> {
        let Some(survey) = self.survey.as_mut().filter(|survey| survey.matters()) else { return Ok(()) };
        let (sender, mut changed) = (exchange.input.process as Process, false);
        let stimulus = match exchange.input.kind {
            InputKind::Request => Stimulus::Request(sender),
            InputKind::Free => Stimulus::Free(sender),
            _ => Stimulus::Tick,
        };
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
            let priorities = survey.priorities(0);
            self.adopt(priorities, self.referee.topology().resources());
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
