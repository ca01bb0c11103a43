//! One finding, laid out like a compiler's error.

use super::{DOUBT, ERROR, Page, STRONG};
use crate::finding::violated_in;
use crate::synopsis::{INVALID_NUMBERS, inputs};
use crate::wording::topology;
use crate::{Finding, Minimality, Step};
use std::fmt;

/// The JSON report has the others.
const SYMPTOMS_SHOWN: usize = 5;

impl Page<'_> {
    pub(super) fn finding(&self, f: &mut fmt::Formatter, finding: &Finding) -> fmt::Result {
        let (style, level) = if finding.is_accepted() { (DOUBT, "accepted") } else { (ERROR, "error") };
        let code = self.paint(style, &format!("{level}[{}]", finding.violates.join(", ")));
        writeln!(f, "{code}: {}", self.paint(STRONG, &self.report.headline(finding)))?;
        self.field(f, "status", finding.history())?;
        self.field(f, "guarantee", self.meanings(&finding.violates))?;
        if finding.minimality != Minimality::LogExcerpt {
            self.field(f, "topology", [topology(&finding.topology)])?;
        }
        self.trace(f, &finding.trace)?;
        if let Some((sequel, cycle)) = finding.sequel() {
            self.field(f, "then", [sequel])?;
            self.trace(f, cycle)?;
        }
        if let Some(rule) = &finding.rule {
            self.field(f, "rule", [&format!("{} ({}:{})", rule.name, rule.file, rule.line), &rule.text])?;
        }
        self.field(f, "cause", [&finding.cause])?;
        self.field(f, "trace", [finding.claim()])?;
        self.field(f, "note", finding.invalid_numbers.then_some(INVALID_NUMBERS))?;
        self.field(f, "rate", finding.rate())?;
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
        self.field(f, "replay", [&finding.replay])?;
        self.field(f, "to accept", finding.status.map(|_| &finding.accept))
    }

    /// What each of these means, for those that are properties.
    fn meanings(&self, violated: &[String]) -> Vec<String> {
        let broken = self.report.properties.iter().filter(|property| violated.contains(&property.name));
        broken.map(|property| format!("{}: {}", property.name, property.meaning)).collect()
    }

    fn symptoms(&self, symptoms: &[Vec<Step>]) -> Vec<String> {
        let mut lines: Vec<_> =
            symptoms.iter().take(SYMPTOMS_SHOWN).map(|trace| self.report.symptom(trace)).collect();
        if symptoms.len() > SYMPTOMS_SHOWN {
            lines.push(format!("and {} more, which the JSON report lists", symptoms.len() - SYMPTOMS_SHOWN));
        }
        lines
    }
}
