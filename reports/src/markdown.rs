//! GitHub's Markdown, for the summary of a CI job.

use crate::comparison::Change;
use crate::wording::{grouped, printable_lines};
use crate::{Comparison, Outcome, PropertyResult, Report, Timing, printable};

impl Report {
    /// The report as Markdown.
    pub fn to_markdown(&self) -> String {
        let row = |criterion: PropertyResult| {
            let PropertyResult { name, meaning, outcome, premises, .. } = &criterion;
            let result = if self.is_excused(name) { self.outcome(&criterion) } else { result(*outcome) };
            vec![text(name), result, grouped(*premises), text(meaning)]
        };
        let head = ["Property", "Result", "Put to the test", "Meaning"].map(String::from).to_vec();
        let mut blocks = vec![
            format!("## {}: {}", text(&self.subject), self.verdict),
            format!("Against the spec {}: {}.", text(&self.spec_line()), self.tally()),
            table(head, self.criteria().into_iter().map(row)),
        ];
        if !self.timings.is_empty() {
            let rows = self.timings.iter().flat_map(Timing::rows).map(Vec::from);
            blocks.push(table(Timing::HEADINGS.map(String::from).into(), rows));
        }
        for (number, finding) in (1..).zip(&self.findings) {
            blocks.push(format!("### Finding {number}: {}", text(&finding.violates.join(", "))));
            blocks.push(fenced(&self.finding_text(finding)));
        }
        blocks.extend(self.diagrams.iter().map(|diagram| fenced(&diagram.lines().join("\n"))));
        let files = self.provenance.files.iter().chain(&self.provenance.shims).chain(&self.provenance.specs);
        let lists = [
            ("Differences in the spec", self.spec.differences.clone()),
            ("Fixed", self.fixed.iter().map(ToString::to_string).collect()),
            ("Open waits", self.open_waits.iter().map(|wait| self.open_wait(wait)).collect()),
            ("Tested", [self.coverage.lines(), self.guarantees.clone()].concat()),
            ("Not tested", self.untested()),
            ("Notes", self.notes.clone()),
            ("Other specs that it passes in a short trial", self.fits.clone()),
            ("SHA-256", files.map(|file| format!("{}: {}", file.name, file.sha256)).collect()),
        ];
        for (title, items) in lists.iter().filter(|(_, items)| !items.is_empty()) {
            let items: Vec<_> =
                items.iter().map(|item| format!("- {}", text(&item.replace('\n', " ")))).collect();
            blocks.push(format!("**{title}**\n\n{}", items.join("\n")));
        }
        let seed = self.seed.map(|seed| format!(", seed {seed}")).unwrap_or_default();
        blocks.push(format!("Checked by arbcheck {}{seed}.", text(&self.version)));
        blocks.extend(self.provenance.repeat().map(|code| fenced(code)));
        blocks.join("\n\n") + "\n"
    }
}

impl Comparison<'_> {
    /// The matrix as Markdown.
    pub fn to_markdown(&self) -> String {
        let head = ["Property".into()].into_iter().chain(self.columns.iter().map(|(label, _)| text(label)));
        let facts = self.facts().map(|(name, cells)| {
            [name.into()].into_iter().chain(cells.iter().map(|cell| text(cell))).collect()
        });
        let rows = self.rows.iter().map(|row| {
            let cells = row.cells.iter().map(|cell| match cell.change {
                Some(Change::Regression) => format!("**{cell}**"),
                _ => cell.to_string(),
            });
            [text(&row.name)].into_iter().chain(cells).collect()
        });
        format!(
            "## Comparison: {}\n\n{}\n",
            self.tally(),
            table(head.collect(), facts.into_iter().chain(rows))
        )
    }
}

fn result(outcome: Outcome) -> String {
    if outcome == Outcome::Violated { format!("**{outcome}**") } else { outcome.to_string() }
}

fn table(head: Vec<String>, rows: impl Iterator<Item = Vec<String>>) -> String {
    let rule = vec!["---".into(); head.len()];
    let lines = [head, rule].into_iter().chain(rows).map(|cells| format!("| {} |", cells.join(" | ")));
    lines.collect::<Vec<_>>().join("\n")
}

/// Escapes whatever could begin markup inside a line.
fn text(text: &str) -> String {
    let escape = |c| r"\`*_[]<>|&~#$@".contains(c).then_some('\\').into_iter().chain([c]);
    let text: String = printable(text).trim().chars().flat_map(escape).collect();
    // At the start of an item, these would begin another list or a rule.
    let (number, rest) =
        text.split_at(text.len() - text.trim_start_matches(|c: char| c.is_ascii_digit()).len());
    let is_marker = if number.is_empty() {
        rest.starts_with(['-', '+'])
    } else {
        rest.starts_with(". ") || rest.starts_with(") ")
    };
    if is_marker { format!("{number}\\{rest}") } else { text }
}

/// A code block whose fence is longer than any run of backticks in it.
fn fenced(code: &str) -> String {
    let longest = code.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}text\n{}\n{fence}", printable_lines(code.trim_end()))
}
