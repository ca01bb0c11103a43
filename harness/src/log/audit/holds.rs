//! A resource of which a log shows only who holds it: because the log has no requests, began in
//! mid-run and has not shown it free yet, or has an input that the spec forbids.

use super::dossier::{Dossier, Phase};
use super::exchange::Exchange;
use super::{Audit, Reading};
use crate::log::Flaw;
use crate::log::entries::Event;
use crate::log::mark::Mark;
use arbcheck_oracles::ltl::{Monitors, Position, Property, Rules, Symmetry, Violation};
use arbcheck_oracles::referee::{Fault, Referee, Tally, a_prompt_grant_tells_all};
use arbcheck_oracles::spec::Spec;
use arbcheck_oracles::{Input, InputKind, Process, Reply, ReplyKind};

/// The monitors that grants, frees and revokes are enough for.
pub(super) struct Watch {
    properties: Vec<Property>,
    /// The place of each among the spec's.
    places: Vec<usize>,
    violations: Vec<Violation>,
    pub tally: Tally,
    /// Whether a request that is granted at once shows the whole state of the resource.
    pub can_catch_up: bool,
}

impl Watch {
    pub fn new(spec: &Spec, knows_processes: bool, reading: Reading) -> Self {
        let is_decidable =
            |it: &Property| it.reads_holds_only() && (knows_processes || it.symmetry() == Symmetry::Full);
        let (places, properties) =
            spec.properties().iter().cloned().enumerate().filter(|it| is_decidable(&it.1)).unzip();
        let can_catch_up = reading.mid_run && a_prompt_grant_tells_all(spec);
        Self { properties, places, violations: Vec::new(), tally: Tally::new(spec), can_catch_up }
    }
}

impl Audit<'_> {
    /// Before the first request, a grant shows that the log has none.
    #[cold]
    pub(super) fn await_requests(&mut self, event: Event, line: u64) -> Result<(), Flaw> {
        match (event, self.unasked_grant) {
            (Event::Input(input), None) => self.has_requests = input.kind == InputKind::Request,
            (Event::Input(input), Some(grant)) if input.kind == InputKind::Request => {
                let message = "a reply comes before any request: put the oldest line first and start where \
                               every resource is free, or add --mid-run";
                return Err(Flaw::new(grant, message));
            }
            (Event::Reply(Reply { kind: ReplyKind::GRANT, .. }), None) => {
                let Reading { deferred, mid_run, holds_only, .. } = self.reading;
                if !(deferred || mid_run || holds_only) {
                    // Only frees have come so far, and they were taken for inputs of a whole log.
                    (self.unasked_grant, self.reading.holds_only) = (Some(line), true);
                    (self.is_open, self.incidents, self.steps) = (false, Vec::new(), 0);
                    self.referee = Referee::new(self.spec, self.referee.topology());
                    self.dossiers.fill(Dossier::new(Phase::Unknown, self.spec));
                }
            }
            _ => {}
        }
        Ok(())
    }

    pub(super) fn watch_alone(&mut self, event: Event, mark: Mark) {
        if let Event::Reply(Reply { resource, .. })
        | Event::Input(Input { kind: InputKind::Free, resource, .. }) = event
        {
            self.watch(resource as usize, event, mark);
        }
    }

    /// Shows the monitors a free, or one reply.
    #[inline(never)]
    pub(super) fn watch(&mut self, resource: usize, event: Event, mark: Mark) {
        let exchange = Exchange::new(event, mark);
        let Watch { properties, places, violations, tally, .. } = &mut self.watch;
        let rules = Rules { properties, topology: self.referee.topology(), withdrawal: true };
        let reply = exchange.replies.first().map(|reply| (reply.kind, reply.process as Process));
        let phase = &mut self.dossiers[resource].phase;
        // In mid-run somebody may hold it unseen, up to the first grant.
        let is_known = !self.reading.mid_run || matches!(reply, Some((ReplyKind::GRANT, _)));
        if matches!(phase, Phase::Unknown) && is_known {
            *phase = Phase::Watched(Box::new(Monitors::new(rules)));
        }
        let (Phase::Watched(monitors), None | Some((ReplyKind::GRANT | ReplyKind::REVOKE, _))) =
            (phase, reply)
        else {
            return;
        };
        let input = reply.is_none().then_some((InputKind::Free, exchange.input.process as Process));
        let premises = monitors.step(rules, Position { input, replies: reply.as_slice() }, violations);
        monitors.retire(rules, |_| false);
        let met = places.iter().enumerate().filter(|(own, _)| premises >> own & 1 == 1);
        tally.count_premises(met.map(|(_, place)| 1 << place).sum(), 1);
        self.steps += u64::from(!places.is_empty());
        if !violations.is_empty() {
            let fault = |it: Violation| Fault::Violation {
                resource,
                violation: Violation { property: places[it.property], ..it },
            };
            let faults = violations.drain(..).map(fault).collect();
            self.incidents.push(self.incident(resource, &exchange, faults));
        }
        self.file(resource, &exchange, true);
    }

    /// Takes a resource from the referee at a forbidden input, and goes on with its holds.
    #[cold]
    pub(super) fn watch_from(&mut self, resource: usize, exchange: &Exchange) {
        let rules =
            Rules { properties: &self.watch.properties, topology: self.referee.topology(), withdrawal: true };
        let (dossier, mut monitors) = (&mut self.dossiers[resource], Monitors::new(rules));
        dossier.stays.retain(|stay| stay.holds);
        for stay in &dossier.stays {
            let grant = Position { input: None, replies: &[(ReplyKind::GRANT, stay.process)] };
            monitors.step(rules, grant, &mut Vec::new());
        }
        (dossier.phase, dossier.misused) = (Phase::Watched(Box::new(monitors)), Some(exchange.line()));
        if exchange.input.kind == InputKind::Free {
            self.watch(resource, Event::Input(exchange.input), exchange.marks.get(0));
        }
        for (reply, mark) in exchange.replies_on(resource) {
            self.watch(resource, Event::Reply(*reply), mark);
        }
    }

    /// Hands a resource to the referee, if this reply shows that it was free.
    #[cold]
    pub(super) fn catches_up(&mut self, Reply { kind, process, resource }: Reply) -> bool {
        let dossier = &mut self.dossiers[resource as usize];
        let is_prompt_grant =
            self.is_open && kind == ReplyKind::GRANT && self.open.input == Input::request(process, resource);
        let is_free = dossier.stays.is_empty() && dossier.misused.is_none();
        let catches_up = self.watch.can_catch_up && is_prompt_grant && is_free;
        if catches_up {
            *dossier = Dossier::new(Phase::Judged, self.spec);
        }
        catches_up
    }
}
