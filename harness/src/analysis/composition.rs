//! The report of `verify --clients`.

use super::steps::{finding, step};
use super::{Analysis, blank, criterion, listed, outcome, unfinished};
use crate::invocation::Invocation;
use crate::provenance::source_file;
use crate::settings::Replay;
use crate::setup::names;
use crate::{Finding, Report, Topology};
use arbcheck_oracles::clients::{
    Clients, Dangling, Delivery, Group, Impasse, Mishap, Note, Turn, Wait, WaitClass, analyse,
};
use arbcheck_oracles::graph::Lasso;
use arbcheck_oracles::spec::Spec;
use arbcheck_reports::{Arrow, Diagram, Step, counted};
use std::collections::BTreeSet;

const CRITERIA: [(&str, &str); 5] = [
    ("deadlock", "No processes wait for each other in a circle, or all stand still while one waits."),
    ("livelock", "Processes that keep asking make progress."),
    ("blocking", "Every wait for a grant can still end."),
    ("lost-event", "Every reply comes in a state that has a rule for it."),
    ("misuse", "No process sends an input that the spec forbids."),
];

/// The most turns that a note spells out in full.
const LONGEST_SUMMARY: usize = 10;

struct Composition<'a> {
    analysis: &'a Analysis,
    spec: &'a Spec,
    clients: &'a Clients,
    topology: Topology,
    report: Report,
}

pub(super) fn verify(analysis: &Analysis, spec: &Spec, clients: &Clients) -> Report {
    let mut report = Report { subject: clients.name.clone(), names: names(clients), ..blank(spec) };
    report.provenance.files.push(source_file(&clients.source));
    let mut run = Composition { analysis, spec, clients, topology: clients.topology(), report };
    let groups = analyse(spec, clients, clients.delivery, analysis.budget());
    groups.iter().for_each(|group| run.group(group));

    let mut report = run.report;
    for (name, meaning) in CRITERIA {
        let holds =
            !report.findings.iter().flat_map(|finding| &finding.violates).any(|broken| broken == name);
        if !holds || report.left_out.is_empty() {
            report.properties.push(criterion(name, meaning, "", outcome(holds)));
        }
    }
    let delivery = if clients.delivery == Delivery::Queued { "queued" } else { "synchronous" };
    let states = groups.iter().map(|it| it.states as u64).fold(0, u64::saturating_add);
    report.notes.push(match groups.len() {
        1 => format!("The processes form one connected group, explored under {delivery} delivery."),
        count => format!(
            "The processes form {count} independent groups, explored apart under {delivery} delivery."
        ),
    });
    report
        .notes
        .extend((states == u64::MAX).then(|| "There are more states than the count can hold.".into()));
    Report { states: Some(states), ..report }
}

impl Composition<'_> {
    fn process(&self, process: usize) -> &str {
        &self.clients.processes[process].name
    }

    fn state(&self, process: usize, state: usize) -> &str {
        &self.clients.processes[process].states[state].name
    }

    fn group(&mut self, group: &Group) {
        let who = listed(group.processes.iter().map(|&process| self.process(process)), "and");
        match group.finished {
            Ok(()) => {}
            Err(Some(spent)) => self.report.left_out.push(unfinished(&who, spent)),
            Err(None) => self.report.left_out.push(format!(
                "{who}: after {} a queue keeps growing; make each process wait for its answers",
                counted(group.states as u64, "state")
            )),
        }
        group.impasses.iter().for_each(|impasse| self.impasse(impasse));
        group.mishaps.iter().for_each(|mishap| self.mishap(mishap));
        if let Some(run) = group.livelock.as_ref().filter(|_| !group.impasses.iter().any(|it| it.is_livelock))
        {
            self.find(
                "livelock",
                format!("{who} can keep asking forever, and none makes progress"),
                run,
                true,
            );
        }
        group.waits.iter().for_each(|wait| self.wait(wait));
        for Dangling { process, state, run } in &group.dangling {
            let (name, state) = (self.process(*process), self.state(*process, *state));
            let headline = format!("`{name}` has no way out of its state `{state}`, which is not final");
            match self.analysis.strict {
                true => drop(self.find("dangling-state", headline, run, false)),
                false => self
                    .report
                    .notes
                    .push(format!("Dangling state: {headline}; {}.", self.summary(run, None))),
            }
        }
    }

    /// What the arbiter does in some turns, each remarked with what the processes do after it.
    fn steps(&self, turns: &[Turn]) -> Vec<Step> {
        let mut steps: Vec<Step> = Vec::new();
        for Turn { moves, notes, .. } in turns {
            for (index, (resource, taken)) in moves.iter().enumerate() {
                let next = step(self.spec, *resource as i32, taken);
                // One tick reaches every resource.
                match steps.last_mut().and_then(|last| last.observed.as_mut()).filter(|_| index > 0) {
                    Some(answer) => {
                        answer.replies.extend(next.observed.into_iter().flat_map(|more| more.replies))
                    }
                    None => steps.push(next),
                }
            }
            let Some(last) = steps.last_mut() else { continue };
            for &(process, note) in notes {
                let Note::Moves(_, to) = note else { continue };
                let name = self.process(process);
                let is_same =
                    last.remark.rsplit("; ").next().is_some_and(|part| part.starts_with(&format!("{name} ")));
                let subject = if is_same {
                    String::new()
                } else {
                    format!("{}{name}", if last.remark.is_empty() { "" } else { "; " })
                };
                last.remark += &format!("{subject} -> {}", self.state(process, to));
            }
        }
        steps
    }

    /// A run on one line. A long one about a resource is cut down to the inputs on that.
    fn summary(&self, run: &Lasso<Turn>, about: Option<usize>) -> String {
        let about = about.filter(|_| run.size() > LONGEST_SUMMARY);
        let is_shown =
            |turn: &&Turn| about.is_none_or(|resource| turn.moves.iter().any(|it| it.0 == resource));
        let [prefix, cycle] = [&run.prefix, &run.cycle].map(|turns| {
            let steps = self.steps(&turns.iter().filter(is_shown).cloned().collect::<Vec<_>>());
            steps.iter().map(|step| self.report.names.input(step)).collect::<Vec<_>>().join(", ")
        });
        let elsewhere = if about.is_some() { ", among inputs on other resources" } else { "" };
        let shown: String = match (prefix.is_empty(), cycle.is_empty()) {
            (true, true) => "before any input".into(),
            (true, false) => format!("`{cycle}` forever"),
            (false, true) => format!("after `{prefix}`"),
            (false, false) => format!("after `{prefix}`, then `{cycle}` forever"),
        };
        shown + elsewhere
    }

    fn find(&mut self, name: &str, headline: String, run: &Lasso<Turn>, endless: bool) -> &mut Finding {
        let run = Lasso { prefix: self.steps(&run.prefix), cycle: self.steps(&run.cycle) };
        let at = self.report.findings.len();
        let found = finding(name, headline, &self.topology, run, endless);
        let subject = Invocation::new(None, &self.analysis.settings)
            .replaying(&[Replay::Text(found.scenario().to_line())]);
        let words =
            ["arbcheck", "replay", "LIBRARY"].map(String::from).into_iter().chain(subject.into_words());
        self.report.findings.push(Finding { replay: shell_words::join(words), ..found });
        &mut self.report.findings[at]
    }

    fn mishap(&mut self, &Mishap { process, note, ref run }: &Mishap) {
        let (name, resources) = (self.process(process), &self.clients.resources);
        let (criterion, headline) = match note {
            Note::Loses(kind, resource, state) => {
                let (reply, state) = (kind.word().unwrap_or_default(), self.state(process, state));
                (
                    "lost-event",
                    format!(
                        "`{name}` gets `{reply} {}` in its state `{state}`, which has no rule for it",
                        resources[resource]
                    ),
                )
            }
            Note::Misuses(kind, resource) => (
                "misuse",
                format!(
                    "`{name}` goes on to send `{} {}`, which the spec forbids there",
                    kind.word(),
                    resources[resource]
                ),
            ),
            _ => return,
        };
        self.find(criterion, headline, run, false);
    }

    fn impasse(&mut self, impasse: &Impasse) {
        let mut names = Vec::from_iter(impasse.is_deadlock.then_some("deadlock"));
        names.extend(impasse.is_livelock.then_some("livelock"));
        names.push("blocking");
        names.extend(impasse.classes.contains(&WaitClass::LateSubscription).then_some("late-subscription"));
        let wait = |&(process, resource, holder): &(usize, usize, Option<usize>)| {
            let holder =
                holder.map(|holder| format!(", which `{}` holds", self.process(holder))).unwrap_or_default();
            format!(
                "`{}` waits forever for `{}`{holder}",
                self.process(process),
                self.clients.resources[resource]
            )
        };
        let (causes, behind): (Vec<_>, Vec<_>) = impasse.waits.iter().partition(|it| impasse.is_cause(it));
        let mut headline = causes.into_iter().map(wait).collect::<Vec<_>>().join("; ");
        if !behind.is_empty() {
            let behind: BTreeSet<_> = behind.iter().map(|wait| self.process(wait.0)).collect();
            headline += &format!("; that also blocks {}", listed(behind, "and"));
        }
        let state = |&(process, state): &(usize, usize)| {
            format!("`{}` in `{}`", self.process(process), self.state(process, state))
        };
        let cause =
            format!("The trace leaves {}.", impasse.states.iter().map(state).collect::<Vec<_>>().join(", "));
        self.report.diagrams.push(self.diagram(impasse));
        let found = self.find(names[0], headline, &impasse.run, true);
        (found.violates, found.cause) = (names.into_iter().map(String::from).collect(), cause);
    }

    fn diagram(&self, impasse: &Impasse) -> Diagram {
        let title = format!("Who waits for whom in finding {}.", self.report.findings.len() + 1);
        let mut diagram = Diagram { title, ..Diagram::default() };
        for &(process, resource, holder) in &impasse.waits {
            let names = [self.process(process), holder.map_or("the arbiter", |holder| self.process(holder))];
            let [from, to] = names.map(|name| {
                diagram.nodes.iter().position(|known| known == name).unwrap_or_else(|| {
                    diagram.nodes.push(name.into());
                    diagram.nodes.len() - 1
                })
            });
            diagram.arrows.push(Arrow {
                from,
                to,
                label: self.clients.resources[resource].clone(),
                marked: true,
            });
        }
        diagram
    }

    fn wait(&mut self, &Wait { process, resource, class, ref run }: &Wait) {
        let wait = format!("`{}` for `{}`", self.process(process), self.clients.resources[resource]);
        let (word, how) = match class {
            WaitClass::Delay => ("delay", self.summary(run, Some(resource))),
            WaitClass::Starvation => ("starvation", self.summary(run, Some(resource))),
            WaitClass::LateSubscription => ("late subscription", "its grant came before it listened".into()),
            WaitClass::Blocking => ("blocking", "nothing can end it".into()),
        };
        self.report.notes.push(format!("The wait of {wait} is {word}: {how}."));
        if class == WaitClass::Starvation && self.clients.processes[process].never_starves {
            self.find(word, format!("the wait of {wait} can be overtaken forever"), run, true);
        }
    }
}
