//! Turns an audit into a report, in the log's own names.

use super::dossier::{Dossier, Phase};
use super::exchange::Exchange;
use super::{Audit, Incident, Reading};
use crate::log::entries::{Entries, Rolls};
use crate::log::mark::Mark;
use crate::summary::summarise;
use arbcheck_oracles::ltl::{Symmetry, Violation};
use arbcheck_oracles::referee::Fault;
use arbcheck_oracles::violates::{CLIENT_MISUSE, CONFORMANCE};
use arbcheck_oracles::{InputKind, Reply, Topology};
use arbcheck_reports::{
    self as reports, Answer, Finding, Minimality, Names, OpenWait, Report, Size, Step, Verdict, counted,
    printable,
};
use std::collections::BTreeMap;

/// A list of like sentences, one for each resource, is cut after this many.
const MOST_SENTENCES: usize = 10;

impl Audit<'_> {
    /// One line about the open exchange, which its last reply has made wrong.
    pub(super) fn forewarning(&self, rolls: &Rolls) -> String {
        warning(&self.open, self.open.input.resource as usize, &[CONFORMANCE], rolls)
    }

    /// One line about an incident, unless a forewarning has said it all.
    pub(super) fn warning(
        &self,
        Incident { resource, at, faults, .. }: &Incident,
        rolls: &Rolls,
    ) -> Option<String> {
        let mut names: Vec<_> = faults.iter().map(|fault| fault.violates(self.spec)).collect();
        names.extend(faults.is_empty().then_some(CLIENT_MISUSE));
        names.retain(|&name| name != CONFORMANCE || at.line() != self.announced);
        (!names.is_empty()).then(|| warning(at, *resource, &names, rolls))
    }

    /// `stopped` is the line after which the log was not read.
    pub(super) fn account(mut self, log: &Entries, stopped: Option<u64>) -> Report {
        let Rolls { processes, resources } = &log.rolls;
        let names = Names { processes: processes.names(), resources: resources.names() };
        let priorities = self.referee.topology().priorities()[..processes.len().max(1)].to_vec();
        let topology =
            Topology::new(priorities, resources.len().max(1)).expect("the rolls keep to the limits");
        let owed = self.flush_backlogs();

        let mut tally = self.referee.tally();
        tally.add(&self.watch.tally);
        let mut report = summarise(self.spec, &tally, self.steps, self.findings(&names, &topology));
        if report.verdict == Verdict::Pass && !self.undecided.is_empty() {
            report.verdict = Verdict::Inconclusive;
        }
        report.coverage.runs = 1;
        report.coverage.topologies.extend((self.steps > 0).then(|| Size::from(&topology)));
        let is_ranked = self.spec.symmetry() == Symmetry::ByPriority && !self.holds_alone();
        let is_known = self.survey.is_none() || is_ranked;
        report.timings = self.stopwatch.timings(is_known.then(|| topology.priorities()));
        report.left_out = self.left_out(&names, &owed);
        report.left_out.extend(
            log.torn.map(|line| {
                format!("The last line, {line}, is torn: it has no line break, and was not read.")
            }),
        );
        report.left_out.extend(stopped.map(|line| format!("The log was not read past line {line}.")));
        self.list_what_is_open(&names, &topology, &mut report);
        report
            .notes
            .extend(self.survey.iter().filter(|_| !self.holds_alone()).flat_map(|it| it.note(processes)));
        report.notes.extend([log.note(), processes.note(), resources.note()].into_iter().flatten());
        report.notes.extend(self.stopwatch.notes().chain(self.hints()));
        Report { names, ..report }
    }

    fn holds_alone(&self) -> bool {
        self.reading.holds_only || (self.reading.mid_run && !self.has_requests)
    }

    /// One for each kind of incident. The same on other resources are its symptoms.
    fn findings(&self, names: &Names, topology: &Topology) -> Vec<Finding> {
        let mut findings: Vec<Finding> = Vec::new();
        for Incident { resource, context, at, expected, rule, faults, rival, .. } in &self.incidents {
            let mut last = Step {
                expected: expected.iter().map(|expected| answer(&expected.replies)).collect(),
                faults: faults.iter().map(|fault| self.fault(fault, names)).collect(),
                ..step(at)
            };
            // Where replies lag, the free that ended the hold may not have been paired yet.
            let mut cause =
                rival.as_ref().filter(|_| !self.reading.deferred).map_or_else(String::new, |stay| {
                    format!(
                        "Process {} has held it since line {}. ",
                        names.process(stay.process.into()),
                        stay.since().line
                    )
                });
            if faults.is_empty() {
                let detail = "the spec forbids this input here".into();
                last.faults.push(reports::Fault { violates: CLIENT_MISUSE.into(), detail });
                cause = format!("Process {} is at fault, not the arbiter.", names.process(at.input.process));
            } else if let Some(line) = self.dossiers[*resource].misused.filter(|&line| line <= at.line()) {
                cause += &format!(
                    "It follows a client's misuse at line {line}, after which the spec promises nothing."
                );
            }
            let rule = rule.map(|rule| (&self.spec.rules()[rule]).into());
            let violates: Vec<_> = last.faults.iter().map(|fault| fault.violates.clone()).collect();
            let trace = context.iter().map(step).chain([last]).collect();
            match findings.iter_mut().find(|known| known.violates == violates && known.rule == rule) {
                Some(known) => known.symptoms.push(trace),
                None => findings.push(Finding {
                    rule,
                    cause: cause.trim_end().into(),
                    minimality: Minimality::LogExcerpt,
                    ..Finding::new(topology.clone(), trace)
                }),
            }
        }
        findings
    }

    fn property(&self, violation: &Violation) -> &str {
        self.spec.properties()[violation.property].name()
    }

    fn fault(&self, fault: &Fault, names: &Names) -> reports::Fault {
        let mut words = names.fault(self.spec, fault);
        if self.reading.deferred && matches!(fault, Fault::Deviation { .. }) {
            words.detail = "no order of the inputs explains this".into();
        }
        words
    }

    fn list_what_is_open(&mut self, names: &Names, topology: &Topology, report: &mut Report) {
        // The referee's topology has room to spare, and so processes that the log does not.
        let exists = |violation: &Violation| violation.processes.iter().all(|&it| topology.has(it.into(), 0));
        let mut open = BTreeMap::<_, Vec<_>>::new();
        for (resource, violation) in self.referee.open() {
            if self.dossiers[resource].is_judged() && exists(&violation) {
                open.entry((resource, violation.processes.first().copied())).or_default().push(violation);
            }
        }
        for (resource, dossier) in self.dossiers.iter().enumerate() {
            for wait in dossier.stays.iter().filter(|stay| !stay.holds) {
                let own = open.remove(&(resource, Some(wait.process))).unwrap_or_default();
                let mut properties: Vec<_> = own.iter().map(|it| self.property(it).to_owned()).collect();
                properties.dedup();
                let (process, resource, since) =
                    (wait.process.into(), resource as i32, wait.since().to_log_line());
                report.open_waits.push(OpenWait { process, resource, since, properties });
            }
        }
        report.open_waits.sort_by_key(|wait| wait.since.line);
        // What a mailbox has not confirmed yet may have met the obligation.
        open.retain(|_, _| !self.reading.deferred);
        let open = open.iter().flat_map(|(&(resource, _), all)| all.iter().map(move |it| (resource, it)));
        report.notes.extend(few(open.map(|(resource, violation)| {
            let instance = names.instance(&violation.processes, resource as i32);
            format!("The log ends with {} still open {instance}.", self.property(violation))
        })));
    }

    fn left_out(&self, names: &Names, owed: &[(usize, u64)]) -> Vec<String> {
        let name = |resource: usize| names.resource(resource as i32);
        let dossiers = || self.dossiers.iter().enumerate();
        let mut left_out = Vec::new();
        if self.holds_alone() {
            left_out.push(
                "Only grants, frees and revokes were read, so conformance and the properties that need other \
                 events were not checked."
                    .into(),
            );
        } else if self.reading.mid_run {
            let is_behind = |it: &Dossier| matches!(it.phase, Phase::Watched(_)) && it.misused.is_none();
            let behind = self.dossiers.iter().filter(|it| is_behind(it)).count() as u64;
            left_out.push(match self.watch.can_catch_up {
                true => {
                    "Until a request for a resource was granted at once, only its holds were checked.".into()
                }
                false => {
                    "Only holds were checked: under this spec, no line shows the whole state of a resource."
                        .into()
                }
            });
            if self.watch.can_catch_up && behind > 0 {
                left_out.push(format!("For {}, that never happened.", counted(behind, "resource")));
            }
        }
        left_out.extend(few(dossiers().filter_map(|(resource, dossier)| {
            let (resource, line) = (name(resource), dossier.deviated?);
            let rest = "from there only its properties were checked";
            Some(format!("Resource {resource} left the spec at line {line}; {rest}."))
        })));
        left_out.extend(few(dossiers().filter_map(|(resource, dossier)| {
            let (resource, line) = (name(resource), dossier.misused?);
            Some(format!(
                "Resource {resource} was misused at line {line}; from there only its holds were checked."
            ))
        })));
        left_out.extend(few(dossiers().filter_map(|(resource, dossier)| match dossier.phase {
            Phase::Dropped(line) => {
                Some(format!("Resource {} was not judged from line {line} on.", name(resource)))
            }
            _ => None,
        })));
        left_out.extend(few(self
            .undecided
            .iter()
            .map(|&(at, why)| format!("Resource {} is undecided: {why}.", name(at)))));
        left_out.extend(few(owed.iter().map(|&(resource, line)| {
            format!("The log ends with replies owed on resource {}, from line {line} on.", name(resource))
        })));
        let cut_off = self.cut_off;
        left_out.extend(
            cut_off.map(|line| format!("The log ends before the input at line {line} has all its replies.")),
        );
        left_out
    }

    /// A finding may come of how the log was made, and not of the arbiter.
    fn hints(&self) -> impl Iterator<Item = String> {
        let lacks_a_reply = |Incident { at, expected, .. }: &Incident| {
            let is_short =
                |replies: &[Reply]| replies.len() > at.replies.len() && replies.starts_with(&at.replies);
            expected.iter().any(|answer| is_short(&answer.replies))
        };
        let Reading { deferred, mid_run, holds_only, .. } = self.reading;
        let is_unanswered =
            |it: &Incident| it.at.input.kind == InputKind::Request && it.at.replies.is_empty();
        let queues =
            self.incidents.iter().any(|it| is_unanswered(it) && lacks_a_reply(it) && !it.context.is_empty());
        let hints = [
            (
                queues && !self.spec.has_lists(),
                "A request for a held resource gets no reply. If such requests wait in a queue, choose a spec that has \
                 one, as in --spec fifo.",
            ),
            (
                self.incidents.iter().any(lacks_a_reply),
                "A reply is missing after its input. If replies may lag behind later inputs, add --deferred.\n\
                 If the log does not record every kind of reply, add --holds-only.",
            ),
            (
                !mid_run && !holds_only && self.incidents.iter().any(|incident| incident.is_at_start),
                "A resource goes wrong at its first use. If it may be held when the log starts, add --mid-run.",
            ),
        ];
        hints.into_iter().filter(move |&(applies, _)| applies && !deferred).map(|(_, hint)| hint.into())
    }
}

fn warning(at: &Exchange, resource: usize, violates: &[&str], rolls: &Rolls) -> String {
    let last = at.marks.iter().last().map(Mark::to_log_line).unwrap_or_default();
    let time = last.time.map(|time| format!(", time {time}")).unwrap_or_default();
    printable(&format!(
        "line {}{time}: {} on resource {}",
        last.line,
        violates.join(", "),
        rolls.resources.name(resource)
    ))
}

fn step(Exchange { input, replies, marks, conforms }: &Exchange) -> Step {
    Step {
        expected: conforms.then(|| answer(replies)).into_iter().collect(),
        observed: Some(answer(replies)),
        lines: marks.iter().map(Mark::to_log_line).collect(),
        ..Step::new(*input)
    }
}

fn answer(replies: &[Reply]) -> Answer {
    Answer { replies: replies.iter().map(|&reply| reply.into()).collect(), returns: None }
}

fn few(mut sentences: impl Iterator<Item = String>) -> Vec<String> {
    let mut few: Vec<_> = sentences.by_ref().take(MOST_SENTENCES).collect();
    let more = sentences.count() as u64;
    few.extend((more > 0).then(|| format!("There are {} like these.", counted(more, "other"))));
    few
}
