//! What follows the findings: properties, coverage and the verdict.

use super::{DOUBT, ERROR, GOOD, MARGIN, Page};
use crate::wording::{counted, grouped};
use crate::{Coverage, Hits, OpenWait, Outcome, Report, Size, Verdict};
use std::fmt;

impl Page<'_> {
    pub(super) fn summary(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let report = self.report;
        self.field(f, "subject", [&report.subject])?;
        self.field(f, "spec", [&self.spec()].into_iter().chain(&report.spec.differences))?;
        self.properties(f)?;
        self.field(f, "open waits", report.open_waits.iter().map(|wait| self.open_wait(wait)))?;
        self.field(f, "coverage", coverage(&report.coverage))?;
        self.field(f, "guarantees", &report.guarantees)?;
        self.field(f, "left out", &report.left_out)?;
        self.field(f, "note", &report.notes)?;
        self.field(f, "hint", report.fits.iter().map(|spec| format!("it passes the spec `{spec}`")))?;
        writeln!(f)?;
        self.verdict(f)
    }

    fn spec(&self) -> String {
        let spec = &self.report.spec;
        let parameters: Vec<_> =
            spec.parameters.iter().map(|(name, value)| format!("{name} = {value}")).collect();
        if parameters.is_empty() {
            spec.name.clone()
        } else {
            format!("{} ({})", spec.name, parameters.join(", "))
        }
    }

    fn properties(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let properties = &self.report.properties;
        let width = properties.iter().map(|property| property.name.len()).max().unwrap_or(0);
        let mut label = self.label("properties");
        for property in properties {
            let (style, outcome) = (outcome_style(property.outcome), property.outcome);
            let premises = match property.premises {
                0 => String::new(),
                premises => format!(", premise met {}", counted(premises, "time")),
            };
            let outcome = self.paint(style, &outcome.to_string());
            writeln!(f, "{label} {:width$}  {outcome}{premises}", property.name)?;
            label = " ".repeat(MARGIN + 1);
        }
        Ok(())
    }

    fn open_wait(&self, OpenWait { process, resource, since, .. }: &OpenWait) -> String {
        let names = &self.report.names;
        let (process, resource) = (names.process(*process), names.resource(*resource));
        format!(
            "process {process} waits for resource {resource} since line {}  {}",
            since.line,
            since.remarks()
        )
    }

    fn verdict(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Report { verdict, findings, steps, seconds, seed, .. } = self.report;
        let style = match verdict {
            Verdict::Pass => GOOD,
            Verdict::Fail => ERROR,
            Verdict::Inconclusive => DOUBT,
        };
        let found =
            if findings.is_empty() { "no finding".into() } else { counted(findings.len() as u64, "finding") };
        let seed = seed.map(|seed| format!(", seed {seed}")).unwrap_or_default();
        let verdict = self.paint(style, &verdict.to_string());
        writeln!(f, "{verdict}: {found} in {} ({seconds:.1} s{seed})", counted(*steps, "input"))
    }
}

fn outcome_style(outcome: Outcome) -> anstyle::Style {
    match outcome {
        Outcome::Held => GOOD,
        Outcome::Violated => ERROR,
        Outcome::NotExercised => DOUBT,
    }
}

fn coverage(Coverage { runs, topologies, declined, states, cells, cell_pairs }: &Coverage) -> Vec<String> {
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
    lines
}

fn sizes(sizes: &[Size]) -> Option<String> {
    let Size { processes, resources } = *sizes.iter().max_by_key(|size| size.processes * size.resources)?;
    let largest =
        format!("{} x {}", counted(processes as u64, "process"), counted(resources as u64, "resource"));
    Some(match sizes.len() {
        1 => largest,
        count => format!("{} topologies, up to {largest}", grouped(count as u64)),
    })
}
