//! What every form says about a report, so that they all say the same.

use crate::wording::{counted, grouped};
use crate::{
    Coverage, Fault, Finding, Hits, Minimality, OpenWait, Outcome, PropertyResult, Replays, Report, Size,
    Step,
};
use arbcheck_oracles::InputKind;
use arbcheck_oracles::violates::CONFORMANCE;

pub(crate) const INVALID_NUMBERS: &str = "it uses a process or resource number that does not exist";
/// A symptom is known by its last inputs.
const SYMPTOM_INPUTS: usize = 5;

impl Report {
    /// As in `3 findings in 1,200 inputs`.
    pub(crate) fn tally(&self) -> String {
        let found = match self.findings.len() {
            0 => "no finding".into(),
            count => counted(count as u64, "finding"),
        };
        format!("{found}{} in {}", self.history(), self.extent())
    }

    /// The states, the inputs, or both.
    pub(crate) fn extent(&self) -> String {
        let inputs = counted(self.steps, "input");
        match self.states.map(|states| counted(states, "state")) {
            Some(states) if self.steps > 0 => format!("{states}, learned from {inputs}"),
            states => states.unwrap_or(inputs),
        }
    }

    /// Conformance, the properties, and whatever else a finding violates, such as `crash`.
    pub(crate) fn criteria(&self) -> Vec<PropertyResult> {
        let judged = self.coverage.cells.iter().any(|cell| cell.hits > 0);
        let mut criteria = vec![PropertyResult {
            name: CONFORMANCE.into(),
            formula: String::new(),
            meaning: "every answer is one that the spec allows".into(),
            outcome: match self.violating(CONFORMANCE).next() {
                Some(_) => Outcome::Violated,
                None if judged => Outcome::Held,
                None => Outcome::NotExercised,
            },
            premises: if judged { self.steps } else { 0 },
        }];
        // An analysis names all its criteria itself.
        criteria.retain(|_| self.states.is_none());
        criteria.extend(self.properties.iter().cloned());
        for name in self.findings.iter().flat_map(|finding| &finding.violates) {
            if criteria.iter().all(|known| known.name != *name) {
                let (meaning, outcome) = ("this never happens".into(), Outcome::Violated);
                criteria.push(PropertyResult {
                    name: name.clone(),
                    formula: String::new(),
                    meaning,
                    outcome,
                    premises: self.steps,
                });
            }
        }
        criteria
    }

    /// Whether no answer was compared with the spec, as with a log of grants and frees only.
    #[cfg(feature = "html")]
    pub(crate) fn conformance_is_untried(&self) -> bool {
        self.criteria().iter().any(|it| it.name == CONFORMANCE && it.outcome == Outcome::NotExercised)
    }

    /// The findings that violate a criterion, each with its number from 1.
    pub(crate) fn violating<'a>(&'a self, name: &'a str) -> impl Iterator<Item = (usize, &'a Finding)> {
        (1..).zip(&self.findings).filter(move |(_, finding)| finding.violates.iter().any(|each| each == name))
    }

    /// Whether only accepted findings violate a criterion.
    pub(crate) fn is_excused(&self, name: &str) -> bool {
        self.violating(name).next().is_some() && self.violating(name).all(|(_, it)| it.is_accepted())
    }

    /// A criterion's outcome in words.
    pub(crate) fn outcome(&self, PropertyResult { name, outcome, .. }: &PropertyResult) -> String {
        if self.is_excused(name) { format!("{outcome} (accepted)") } else { outcome.to_string() }
    }

    /// The failing step in one sentence.
    pub(crate) fn headline(&self, finding: &Finding) -> String {
        if !finding.headline.is_empty() {
            return finding.headline.clone();
        }
        let Some(step) = finding.trace.iter().find(|step| !step.faults.is_empty()).or(finding.trace.last())
        else {
            return "it fails before the first input".into();
        };
        let names = &self.names;
        if let Some(observed) = step.observed.as_ref().filter(|_| step.is_unprompted()) {
            let what = match &step.expected[..] {
                [expected] if expected.replies.is_empty() && !observed.replies.is_empty() => {
                    "answers no input".into()
                }
                [expected] if expected != observed => {
                    format!("comes where the spec {}", clip(names.predicate("has", expected)))
                }
                _ => self.harm(step),
            };
            return format!("{}`{}` {what}", place(step), clip(names.answer(observed)));
        }
        let what = match (&step.observed, &step.expected[..]) {
            (None, _) => "does not return".into(),
            (Some(observed), [expected]) if observed != expected => {
                format!(
                    "{}, where the spec {}",
                    clip(names.predicate("gets", observed)),
                    names.predicate("has", expected)
                )
            }
            (Some(observed), expected) if !expected.is_empty() && !expected.contains(observed) => {
                format!("{}, which the spec does not allow", clip(names.predicate("gets", observed)))
            }
            _ => self.harm(step),
        };
        format!("{}`{}` {what}", place(step), names.input(step))
    }

    /// What is wrong at a step that has no one answer to compare with.
    fn harm(&self, step: &Step) -> String {
        let is_property = |fault: &&Fault| self.properties.iter().any(|it| it.name == fault.violates);
        match (step.faults.iter().find(is_property), step.faults.first()) {
            (Some(fault), _) => format!("breaks {}", fault.violates),
            (None, Some(fault)) => format!("fails: {}", fault.detail.lines().next().unwrap_or_default()),
            (None, None) => "shows a fault".into(),
        }
    }

    /// What the check left out, and what it tried for but never reached.
    pub(crate) fn untested(&self) -> Vec<String> {
        let Self { left_out, coverage, properties, findings, .. } = self;
        let unexercised = properties.iter().filter(|property| property.outcome == Outcome::NotExercised);
        // A call that never returns is not counted, and yet it has reached its cell.
        let fails = |cell: &Hits| findings.iter().flat_map(|it| &it.rule).any(|rule| rule.name == cell.name);
        let unreached = coverage.cells.iter().filter(|cell| cell.hits == 0 && !fails(cell));
        let lists: [(_, Vec<_>); 3] = [
            ("Properties whose premise never came up", unexercised.map(|it| it.name.clone()).collect()),
            ("Cells that no input reached", unreached.map(|cell| format!("`{}`", cell.name)).collect()),
            ("Topologies that it declined", coverage.declined.iter().map(Size::to_string).collect()),
        ];
        let lists = lists.iter().filter(|(_, items)| !items.is_empty());
        let lists = lists.map(|(what, items)| format!("{what}: {}.", items.join(", ")));
        left_out.iter().cloned().chain(lists).chain(coverage.untried.iter().cloned()).collect()
    }

    /// A trace on one line.
    pub(crate) fn symptom(&self, trace: &[Step]) -> String {
        let names = &self.names;
        let (earlier, last) = trace.split_at(trace.len().saturating_sub(SYMPTOM_INPUTS));
        let mut parts = Vec::from_iter((!earlier.is_empty()).then(|| format!("({})", inputs(earlier))));
        parts.extend(last.iter().filter(|step| !step.is_unprompted()).map(|step| names.input(step)));
        let step = trace.last();
        let place = step.map(place);
        let answer = step.and_then(|step| step.observed.as_ref()).map(|answer| clip(names.answer(answer)));
        let answer = answer.as_deref().unwrap_or("no return");
        format!("{}{} -> {answer}", place.unwrap_or_default(), parts.join("; "))
    }

    /// The spec's name and parameters.
    pub(crate) fn spec_line(&self) -> String {
        let spec = &self.spec;
        let parameters: Vec<_> =
            spec.parameters.iter().map(|(name, value)| format!("{name} = {value}")).collect();
        if parameters.is_empty() {
            spec.name.clone()
        } else {
            format!("{} ({})", spec.name, parameters.join(", "))
        }
    }

    /// An unanswered request in one sentence.
    pub(crate) fn open_wait(&self, OpenWait { process, resource, since, .. }: &OpenWait) -> String {
        let names = &self.names;
        let (process, resource) = (names.process(*process), names.resource(*resource));
        format!(
            "process {process} waits for resource {resource} since line {}  {}",
            since.line,
            since.remarks()
        )
    }
}

impl Finding {
    /// As in `3 inputs; shortest on this topology`.
    pub(crate) fn claim(&self) -> String {
        match self.minimality {
            Minimality::LogExcerpt => self.minimality.to_string(),
            minimality => format!("{}; {minimality}", inputs(&self.trace)),
        }
    }

    /// How an endless run goes on after its trace, and the steps of that.
    pub(crate) fn sequel(&self) -> Option<(&'static str, &[Step])> {
        let cycle = self.cycle.as_deref()?;
        Some((if cycle.is_empty() { "no further input comes" } else { "this repeats forever" }, cycle))
    }

    /// How often it fails, unless it always does.
    pub(crate) fn rate(&self) -> Option<String> {
        let Replays { failed, of } = self.replays;
        (failed < of).then(|| format!("intermittent: it failed again in {failed} of {of} replays"))
    }
}

impl Coverage {
    /// What was reached, on which topologies, and which were declined.
    pub(crate) fn lines(&self) -> Vec<String> {
        let Self { runs, topologies, declined, states, cells, cell_pairs, .. } = self;
        let share = |all: &[Hits], what| {
            let reached = all.iter().filter(|each| each.hits > 0).count();
            (!all.is_empty()).then(|| format!("{reached} of {} {what}", all.len()))
        };
        let pairs = (!cell_pairs.is_empty()).then(|| counted(cell_pairs.len() as u64, "cell pair"));
        let reached: Vec<_> =
            [share(states, "states"), share(cells, "cells"), pairs].into_iter().flatten().collect();
        let mut lines = vec![reached.join(", ")];
        lines.extend(sizes(topologies).map(|sizes| format!("{} on {sizes}", counted(*runs, "run"))));
        lines.extend(sizes(declined).map(|sizes| format!("declined {sizes}")));
        lines.retain(|line| !line.is_empty());
        lines
    }
}

fn sizes(sizes: &[Size]) -> Option<String> {
    let Size { processes, resources } =
        *sizes.iter().max_by_key(|size| size.processes.saturating_mul(size.resources))?;
    let largest =
        format!("{} x {}", counted(processes as u64, "process"), counted(resources as u64, "resource"));
    Some(match sizes.len() {
        1 => largest,
        count => format!("{} topologies, up to {largest}", grouped(count as u64)),
    })
}

/// Where in its log the step is, as the start of a sentence.
fn place(step: &Step) -> String {
    let noun = if step.lines.len() == 1 { "line" } else { "lines" };
    let time = step.lines.last().and_then(|line| line.time.as_ref()).map(|time| format!(", time {time}"));
    step.line_range().map(|range| format!("{noun} {range}{}: ", time.unwrap_or_default())).unwrap_or_default()
}

pub(crate) fn inputs(trace: &[Step]) -> String {
    let is_input = |step: &&Step| step.input.is_call() || step.input == InputKind::Tick;
    let count = trace.iter().filter(is_input).count();
    let inputs = counted(count as u64, "input");
    match trace.len() - count {
        0 => inputs,
        others => format!("{inputs} and {}", counted(others as u64, "scheduling step")),
    }
}

/// Keeps a flood of replies from filling the screen.
pub(crate) fn clip(answer: String) -> String {
    const WIDTH: usize = 100;
    if answer.chars().count() > WIDTH { format!("{answer:.WIDTH$} ...") } else { answer }
}
