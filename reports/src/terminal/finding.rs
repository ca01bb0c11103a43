//! One finding, laid out like a compiler's error.

use super::{ERROR, Page, STRONG};
use crate::finding::violated_in;
use crate::wording::{counted, topology};
use crate::{Finding, Minimality, Replays, Step};
use arbcheck_oracles::InputKind;
use std::fmt;

/// A symptom is known by its last inputs.
const SYMPTOM_INPUTS: usize = 5;
/// The JSON report has the others.
const SYMPTOMS_SHOWN: usize = 5;

impl Page<'_> {
    pub(super) fn finding(&self, f: &mut fmt::Formatter, finding: &Finding) -> fmt::Result {
        let code = self.paint(ERROR, &format!("error[{}]", finding.violates.join(", ")));
        writeln!(f, "{code}: {}", self.paint(STRONG, &self.headline(finding)))?;
        self.field(f, "guarantee", self.meanings(&finding.violates))?;
        if finding.minimality != Minimality::LogExcerpt {
            self.field(f, "topology", [topology(&finding.topology)])?;
        }
        self.trace(f, &finding.trace)?;
        if let Some(rule) = &finding.rule {
            self.field(f, "rule", [&format!("{} ({}:{})", rule.name, rule.file, rule.line), &rule.text])?;
        }
        self.field(f, "cause", [&finding.cause])?;
        self.field(f, "trace", [format!("{}; {}", inputs(&finding.trace), finding.minimality)])?;
        if finding.invalid_numbers {
            self.field(f, "note", ["it uses a process or resource number that does not exist"])?;
        }
        let Replays { failed, of } = finding.replays;
        if failed < of {
            self.field(f, "rate", [format!("intermittent: it failed again in {failed} of {of} replays")])?;
        }
        for run in &finding.consequences {
            let broken = self.meanings(&violated_in(run));
            self.field(
                f,
                "consequence",
                [format!("a run of {} breaks", inputs(run))].into_iter().chain(broken),
            )?;
            self.trace(f, run)?;
        }
        self.field(f, "also seen", self.symptoms(&finding.symptoms))?;
        self.field(f, "output", [&finding.output])?;
        self.field(f, "replay", [&finding.replay])
    }

    fn headline(&self, finding: &Finding) -> String {
        let Some(step) = finding.trace.iter().find(|step| !step.faults.is_empty()).or(finding.trace.last())
        else {
            return "it fails before the first input".into();
        };
        let names = &self.report.names;
        let what = match (&step.observed, &step.expected[..]) {
            (None, _) => "does not return".into(),
            (Some(observed), [expected]) if observed != expected => {
                format!(
                    "gets {}, where the spec has {}",
                    clip(names.answer(observed)),
                    names.answer(expected)
                )
            }
            (Some(observed), expected) if !expected.is_empty() && !expected.contains(observed) => {
                format!("gets {}, which the spec does not allow", clip(names.answer(observed)))
            }
            _ => "shows a fault".into(),
        };
        format!("{}`{}` {what}", place(step), names.input(step))
    }

    /// What each of these means, for those that are properties.
    fn meanings(&self, violated: &[String]) -> Vec<String> {
        let broken = self.report.properties.iter().filter(|property| violated.contains(&property.name));
        broken.map(|property| format!("{}: {}", property.name, property.meaning)).collect()
    }

    fn symptoms(&self, symptoms: &[Vec<Step>]) -> Vec<String> {
        let mut lines: Vec<_> =
            symptoms.iter().take(SYMPTOMS_SHOWN).map(|trace| self.symptom(trace)).collect();
        if symptoms.len() > SYMPTOMS_SHOWN {
            lines.push(format!("and {} more, which the JSON report lists", symptoms.len() - SYMPTOMS_SHOWN));
        }
        lines
    }

    fn symptom(&self, trace: &[Step]) -> String {
        let names = &self.report.names;
        let (earlier, last) = trace.split_at(trace.len().saturating_sub(SYMPTOM_INPUTS));
        let mut parts = Vec::from_iter((!earlier.is_empty()).then(|| format!("({})", inputs(earlier))));
        parts.extend(last.iter().map(|step| names.input(step)));
        let step = trace.last();
        let place = step.map(place);
        let answer = step.and_then(|step| step.observed.as_ref()).map(|answer| clip(names.answer(answer)));
        let answer = answer.as_deref().unwrap_or("no return");
        format!("{}{} -> {answer}", place.unwrap_or_default(), parts.join("; "))
    }
}

/// Where in its log the step is, as the start of a sentence.
fn place(step: &Step) -> String {
    let noun = if step.lines.len() == 1 { "line" } else { "lines" };
    step.line_range().map(|range| format!("{noun} {range}: ")).unwrap_or_default()
}

fn inputs(trace: &[Step]) -> String {
    let is_input = |step: &&Step| step.input.is_call() || step.input == InputKind::Tick;
    let count = trace.iter().filter(is_input).count();
    let inputs = counted(count as u64, "input");
    match trace.len() - count {
        0 => inputs,
        others => format!("{inputs} and {}", counted(others as u64, "scheduling step")),
    }
}

/// Keeps a flood of replies from filling the screen.
pub(super) fn clip(answer: String) -> String {
    const WIDTH: usize = 100;
    if answer.chars().count() > WIDTH { format!("{answer:.WIDTH$} ...") } else { answer }
}
