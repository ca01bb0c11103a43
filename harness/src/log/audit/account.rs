//! Turns a finished audit into a report, in the log's own names and numbers.

use super::{Audit, Incident, Judged};
use crate::log::exchanges::Exchanges;
use crate::summary::summarise;
use arbcheck_oracles::ltl::Violation;
use arbcheck_oracles::referee::Fault;
use arbcheck_oracles::spec::Spec;
use arbcheck_oracles::{Input, Reply, Topology};
use arbcheck_reports::{self as reports, Answer, Finding, Minimality, Names, OpenWait, Report, Step};

impl Audit<'_> {
    pub(super) fn account(mut self, log: &Exchanges) -> Report {
        let writer = Writer::new(self.spec, self.referee.topology(), log);
        let mut findings: Vec<Finding> = Vec::new();
        for mut finding in self.incidents.iter().map(|incident| writer.finding(incident)) {
            match findings
                .iter_mut()
                .find(|known| (&known.violates, &known.rule) == (&finding.violates, &finding.rule))
            {
                Some(known) => known.symptoms.push(std::mem::take(&mut finding.trace)),
                None => findings.push(finding),
            }
        }
        let mut report = summarise(self.spec, &self.referee.tally(), self.steps, findings);
        self.list_what_is_open(&writer, &mut report);
        report.left_out = self.left_out(&writer);
        Report { names: writer.names, ..report }
    }

    fn list_what_is_open(&mut self, writer: &Writer, report: &mut Report) {
        let mut open = self.referee.open();
        open.retain(|&(resource, _)| self.dossiers[resource].misused.is_none());
        for (resource, dossier) in self.dossiers.iter().enumerate() {
            for (&process, since) in &dossier.waits {
                let own = open.extract_if(.., |(at, violation)| {
                    *at == resource && violation.processes.first() == Some(&process)
                });
                let mut properties: Vec<_> =
                    own.map(|(_, violation)| writer.property(&violation).to_owned()).collect();
                properties.dedup();
                let (process, resource) = (process.into(), writer.resources[resource]);
                report.open_waits.push(OpenWait { process, resource, since: since.clone(), properties });
            }
        }
        report.open_waits.sort_by_key(|wait| wait.since.line);
        report.notes.extend(open.iter().map(|(resource, violation)| {
            format!(
                "The log ends with {} still open {}.",
                writer.property(violation),
                writer.instance(*resource, violation)
            )
        }));
    }

    fn left_out(&self, writer: &Writer) -> Vec<String> {
        let mut left_out = Vec::new();
        for (resource, dossier) in self.dossiers.iter().enumerate() {
            let resource = writer.resource(resource);
            left_out.extend(dossier.deviated.map(|line| {
                format!("Resource {resource} left the spec at line {line}; from there only its properties were checked.")
            }));
            left_out.extend(
                dossier
                    .misused
                    .map(|line| format!("Resource {resource} was not judged from line {line} on.")),
            );
        }
        left_out.extend(
            self.cut_off
                .map(|line| format!("The log ends before the input at line {line} has all its replies.")),
        );
        left_out
    }
}

struct Writer<'a> {
    spec: &'a Spec,
    topology: Topology,
    names: Names,
    /// The number in the report of each resource of the audit.
    resources: Vec<i32>,
}

impl<'a> Writer<'a> {
    /// Numbers that a topology could have are kept. Any others are names.
    fn new(spec: &'a Spec, topology: &Topology, log: &Exchanges) -> Self {
        let mut names = Names::default();
        let processes = log.processes.own_numbers(Topology::MAX_PROCESSES);
        if !processes.is_some_and(|numbers| numbers.into_iter().eq(0..topology.processes())) {
            names.processes = log.processes.names().into();
        }
        let resources = log.resources.own_numbers(Topology::MAX_RESOURCES).unwrap_or_else(|| {
            names.resources = log.resources.names().into();
            (0..names.resources.len()).collect()
        });
        let count = resources.iter().max().map_or(1, |last| last + 1);
        let topology =
            Topology::new(topology.priorities().into(), count).expect("both counts are within their limits");
        Self { spec, topology, names, resources: resources.into_iter().map(|number| number as i32).collect() }
    }

    fn finding(&self, Incident { context, at, faults }: &Incident) -> Finding {
        let mut last = self.step(at);
        last.faults = faults.iter().map(|fault| self.fault(fault)).collect();
        let mut cause = String::new();
        if faults.is_empty() {
            let detail = "the spec forbids this input here".into();
            last.faults.push(reports::Fault { violates: "client-misuse".into(), detail });
            cause = format!(
                "Process {} is at fault, not the arbiter.",
                self.names.process(at.exchange.input.process)
            );
        }
        let trace = context.iter().map(|earlier| self.step(earlier)).chain([last]).collect();
        Finding {
            rule: at.rule.map(|rule| (&self.spec.rules()[rule]).into()),
            cause,
            minimality: Minimality::LogExcerpt,
            ..Finding::new(self.topology.clone(), trace)
        }
    }

    fn step(&self, Judged { exchange, expected, .. }: &Judged) -> Step {
        let input = exchange.input;
        let resource = if input.kind.is_call() { self.resources[input.resource as usize] } else { 0 };
        Step {
            expected: expected.iter().map(|answer| self.answer(&answer.replies)).collect(),
            observed: Some(self.answer(&exchange.replies)),
            lines: exchange.lines.clone(),
            ..Step::new(Input { resource, ..input })
        }
    }

    fn answer(&self, replies: &[Reply]) -> Answer {
        let event =
            |reply: &Reply| Reply { resource: self.resources[reply.resource as usize], ..*reply }.into();
        Answer { replies: replies.iter().map(event).collect(), returns: None }
    }

    fn fault(&self, fault: &Fault) -> reports::Fault {
        let (violates, detail) = match fault {
            Fault::Deviation { .. } => ("conformance", "the spec does not allow this answer".into()),
            Fault::Violation { resource, violation } => {
                (self.property(violation), format!("broken {}", self.instance(*resource, violation)))
            }
        };
        reports::Fault { violates: violates.into(), detail }
    }

    fn property(&self, violation: &Violation) -> &str {
        self.spec.properties()[violation.property].name()
    }

    fn instance(&self, resource: usize, violation: &Violation) -> String {
        self.names.instance(&violation.processes, self.resources[resource])
    }

    fn resource(&self, resource: usize) -> String {
        self.names.resource(self.resources[resource])
    }
}
