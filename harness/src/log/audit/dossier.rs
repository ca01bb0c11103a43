//! What is kept of one resource: enough to explain a fault, and no more however long the log is.

use super::exchange::Exchange;
use crate::log::mark::Mark;
use crate::log::times::{Span, Stopwatch};
use arbcheck_oracles::ltl::Monitors;
use arbcheck_oracles::referee::Referee;
use arbcheck_oracles::spec::Spec;
use arbcheck_oracles::{Input, InputKind, Process, ReplyKind};
use smallvec::SmallVec;

/// The most earlier inputs that a finding shows.
pub(super) const MOST_CONTEXT: usize = 16;

/// How much can be said about a resource.
#[derive(Clone)]
pub(super) enum Phase {
    /// The log began in mid-run, and has not shown who holds it.
    Unknown,
    /// Only its holds are known, and only the monitors that read no more follow it.
    Watched(Box<Monitors>),
    /// The referee follows it.
    Judged,
    /// Nothing can be said from this line on.
    Dropped(u64),
}

/// A process that waits for the resource or holds it.
#[derive(Clone)]
pub(super) struct Stay {
    pub process: Process,
    pub holds: bool,
    /// That of the request or the grant.
    line: u64,
    /// Those of a request that has had to wait.
    columns: Box<[u8]>,
    time: Option<f64>,
}

impl Stay {
    pub fn since(&self) -> Mark<'_> {
        Mark { line: self.line, columns: &self.columns }
    }
}

#[derive(Clone)]
pub(super) struct Dossier {
    pub phase: Phase,
    /// Whether a waiter's free ends its wait.
    withdrawal: bool,
    /// The line from which the spec has no say.
    pub deviated: Option<u64>,
    /// The line of an input that the spec forbids.
    pub misused: Option<u64>,
    pub stays: Vec<Stay>,
    /// Whether anybody has held or awaited it.
    pub was_used: bool,
    /// The exchanges that put the holder and the waiters where they are, each with those of its
    /// parties that have mattered ever since.
    context: Vec<(Exchange, SmallVec<[Process; 4]>)>,
}

impl Dossier {
    pub fn new(phase: Phase, spec: &Spec) -> Self {
        Self {
            phase,
            withdrawal: spec.withdrawal(),
            deviated: None,
            misused: None,
            stays: Vec::new(),
            was_used: false,
            context: Vec::new(),
        }
    }

    #[inline(always)]
    pub fn is_judged(&self) -> bool {
        matches!(self.phase, Phase::Judged)
    }

    pub fn context(&self) -> Vec<Exchange> {
        self.context.iter().map(|(exchange, _)| exchange.clone()).collect()
    }

    /// The holder, if the exchange grants the resource to another without ending that hold.
    pub fn rival(&self, resource: usize, exchange: &Exchange) -> Option<&Stay> {
        let holder = self.stays.iter().find(|stay| stay.holds)?;
        let sends = |kind, to_holder: bool| {
            (exchange.replies_on(resource)).any(|(reply, _)| {
                reply.kind == kind && (reply.process == i32::from(holder.process)) == to_holder
            })
        };
        let ends = exchange.input == Input::free(holder.process.into(), resource as i32)
            || sends(ReplyKind::REVOKE, true);
        (sends(ReplyKind::GRANT, false) && !ends).then_some(holder)
    }

    #[inline(always)]
    fn find(&self, process: Process) -> Option<usize> {
        self.stays.iter().position(|stay| stay.process == process)
    }

    /// Follows the stays, and keeps the exchange if it bears on later ones.
    #[inline(never)]
    pub fn file(
        &mut self,
        resource: usize,
        exchange: &Exchange,
        is_taken: bool,
        referee: &Referee,
        stopwatch: &mut Stopwatch,
    ) {
        let mut bears = exchange.input.kind == InputKind::Tick;
        if is_taken && exchange.resource() == Some(resource) {
            bears |= self.note_input(exchange, stopwatch);
        }
        if self.note_replies(resource, exchange, stopwatch) || bears {
            self.was_used = true;
            self.remember(exchange, referee.members(resource));
        }
    }

    /// Follows the request or free of an exchange, and says whether it has begun or ended a stay.
    #[inline(always)]
    fn note_input(&mut self, exchange: &Exchange, stopwatch: &mut Stopwatch) -> bool {
        let (process, mark) = (exchange.input.process as Process, exchange.marks.get(0));
        match (exchange.input.kind, self.find(process)) {
            (InputKind::Request, None) => {
                let answer = exchange.replies.iter().find(|reply| reply.process == exchange.input.process);
                let columns = match answer.map(|reply| reply.kind) {
                    Some(ReplyKind::DENY) => return false,
                    Some(ReplyKind::GRANT) => Box::default(),
                    _ => mark.columns.into(),
                };
                self.stays.push(Stay {
                    process,
                    holds: false,
                    line: mark.line,
                    columns,
                    time: stopwatch.read(mark),
                });
                true
            }
            (InputKind::Free, Some(at)) if self.stays[at].holds || self.withdrawal => {
                self.end(at, mark, stopwatch);
                true
            }
            _ => false,
        }
    }

    /// Follows the replies of an exchange, and says whether any bears on later ones.
    #[inline(always)]
    fn note_replies(&mut self, resource: usize, exchange: &Exchange, stopwatch: &mut Stopwatch) -> bool {
        let mut bears = false;
        for (reply, mark) in exchange.replies_on(resource) {
            let process = reply.process as Process;
            let stay = self.find(process).map(|at| (at, self.stays[at].holds));
            bears |= reply.kind != ReplyKind::DENY || stay.is_some();
            match (reply.kind, stay) {
                (ReplyKind::GRANT, None | Some((_, false))) => {
                    let hold = Stay {
                        process,
                        holds: true,
                        line: mark.line,
                        columns: Box::default(),
                        time: stopwatch.read(mark),
                    };
                    if let Some((at, _)) = stay {
                        let wait = self.stays.swap_remove(at);
                        stopwatch.count(process, Span::Waiting, wait.line, wait.time, hold.time);
                    }
                    self.stays.push(hold);
                }
                (ReplyKind::DENY, Some((at, false))) | (ReplyKind::REVOKE, Some((at, true))) => {
                    self.end(at, mark, stopwatch);
                }
                _ => {}
            }
        }
        bears
    }

    #[inline(always)]
    fn end(&mut self, at: usize, mark: Mark, stopwatch: &mut Stopwatch) {
        let Stay { process, holds, line, time, .. } = self.stays.swap_remove(at);
        if holds {
            let end = stopwatch.read(mark);
            stopwatch.count(process, Span::Holding, line, time, end);
        }
    }

    /// Adds an exchange to the context, and forgets those whose parties are no longer members.
    #[inline(always)]
    fn remember(&mut self, exchange: &Exchange, referee_members: &[Process]) {
        let members =
            if let Phase::Watched(monitors) = &self.phase { monitors.members() } else { referee_members };
        if members.is_empty() {
            return self.context.clear();
        }
        self.context.retain_mut(|(_, parties)| {
            parties.retain(|party| members.contains(party));
            !parties.is_empty()
        });
        let parties: SmallVec<_> = match exchange.input.kind {
            InputKind::Tick => members.into(),
            _ => exchange.parties().filter(|party| members.contains(party)).collect(),
        };
        if !parties.is_empty() {
            self.context.push((exchange.clone(), parties));
        }
        // The oldest half goes on showing how a long hold began.
        if self.context.len() > MOST_CONTEXT {
            self.context.remove(MOST_CONTEXT / 2);
        }
    }
}
