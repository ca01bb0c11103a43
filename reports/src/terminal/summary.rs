//! What follows the findings: properties, coverage and the verdict.

use super::{DOUBT, ERROR, GOOD, MARGIN, Page};
use crate::wording::counted;
use crate::{Diagram, Outcome, Report, Timing, Verdict, printable};
use std::fmt;

impl Page<'_> {
    pub(super) fn summary(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let report = self.report;
        self.field(f, "subject", [&report.subject])?;
        self.field(f, "spec", [&report.spec_line()].into_iter().chain(&report.spec.differences))?;
        self.field(f, "shard", report.shard.map(|shard| shard.to_string()))?;
        self.properties(f)?;
        self.field(f, "fixed", report.fixed.iter().map(ToString::to_string))?;
        self.field(f, "open waits", report.open_waits.iter().map(|wait| report.open_wait(wait)))?;
        self.field(f, "times", report.timings.iter().flat_map(Timing::rows).map(timing))?;
        self.field(f, "diagram", report.diagrams.iter().flat_map(Diagram::lines))?;
        self.field(f, "coverage", report.coverage.lines())?;
        self.field(f, "guarantees", &report.guarantees)?;
        self.field(f, "left out", &report.left_out)?;
        self.field(f, "note", &report.notes)?;
        self.field(
            f,
            "hint",
            report.fits.iter().map(|spec| format!("it passes the spec `{spec}` in a short trial")),
        )?;
        writeln!(f)?;
        self.verdict(f)
    }

    fn properties(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let properties = &self.report.properties;
        let width = properties.iter().map(|property| property.name.len()).max().unwrap_or(0);
        let mut label = self.label("properties");
        for property in properties {
            let premises = match property.premises {
                0 => String::new(),
                premises => format!(", premise met {}", counted(premises, "time")),
            };
            let outcome = self.paint(outcome_style(property.outcome), &self.report.outcome(property));
            writeln!(f, "{label} {:width$}  {outcome}{premises}", printable(&property.name))?;
            label = " ".repeat(MARGIN + 1);
        }
        Ok(())
    }

    fn verdict(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Report { verdict, seconds, seed, .. } = self.report;
        let style = match verdict {
            Verdict::Pass => GOOD,
            Verdict::Fail => ERROR,
            Verdict::Inconclusive => DOUBT,
        };
        let seed = seed.map(|seed| format!(", seed {seed}")).unwrap_or_default();
        let verdict = self.paint(style, &verdict.to_string());
        writeln!(f, "{verdict}: {} ({seconds:.1} s{seed})", self.report.tally())
    }
}

fn timing([priority, span, count, mean, longest, line]: [String; 6]) -> String {
    format!("priority {priority}, {span}: count {count}, mean {mean}, longest {longest} (from line {line})")
}

fn outcome_style(outcome: Outcome) -> anstyle::Style {
    match outcome {
        Outcome::Held => GOOD,
        Outcome::Violated => ERROR,
        Outcome::NotExercised => DOUBT,
    }
}
