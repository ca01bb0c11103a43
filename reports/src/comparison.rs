//! Several reports side by side: implementations or versions, by properties.

use crate::wording::{counted, grouped};
use crate::{Finding, Outcome, Report, Size, printable};
use std::fmt;

/// A matrix with a column for each report and a row for each property.
///
/// A cell is a regression if it is violated, and was not in the nearest earlier column that put it
/// to the test under the same spec. What only accepted findings violate counts as held.
#[derive(Debug)]
pub struct Comparison<'a> {
    pub(crate) columns: Vec<(String, &'a Report)>,
    pub(crate) rows: Vec<Row>,
}

#[derive(Debug)]
pub(crate) struct Row {
    pub name: String,
    pub cells: Vec<Cell>,
}

#[derive(Debug)]
pub(crate) struct Cell {
    /// `None` if the report's spec has no such property.
    pub outcome: Option<Outcome>,
    pub change: Option<Change>,
    /// Only accepted findings violate it.
    pub is_excused: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Change {
    Regression,
    Fixed,
    /// It is not violated this time, and that does not show a fix.
    Missed,
}

impl<'a> Comparison<'a> {
    /// Compares reports, each with the label of its column. The oldest comes first.
    pub fn new(columns: impl IntoIterator<Item = (String, &'a Report)>) -> Self {
        let columns: Vec<_> = columns.into_iter().collect();
        let reports: Vec<_> = columns.iter().map(|&(_, report)| report).collect();
        let mut rows = Vec::<Row>::new();
        for criterion in reports.iter().flat_map(|report| report.criteria()) {
            if rows.iter().all(|row| row.name != criterion.name) {
                rows.push(Row { cells: cells(&reports, &criterion.name), name: criterion.name });
            }
        }
        Self { columns, rows }
    }

    /// The number of cells that are regressions.
    pub fn regressions(&self) -> usize {
        let cells = self.rows.iter().flat_map(|row| &row.cells);
        cells.filter(|cell| cell.change == Some(Change::Regression)).count()
    }

    /// As in `2 regressions in 3 reports`.
    pub(crate) fn tally(&self) -> String {
        let regressions = match self.regressions() {
            0 => "no regression".into(),
            count => counted(count as u64, "regression"),
        };
        format!("{regressions} in {}", counted(self.columns.len() as u64, "report"))
    }

    /// The rows that stand above the properties.
    pub(crate) fn facts(&self) -> [(&'static str, Vec<String>); 4] {
        let each =
            |fact: fn(&Report) -> String| self.columns.iter().map(|(_, report)| fact(report)).collect();
        [
            ("verdict", each(|report| report.verdict.to_string())),
            ("spec", each(|report| report.spec.name.clone())),
            ("inputs", each(|report| grouped(report.steps))),
            ("findings", each(|report| grouped(report.findings.len() as u64))),
        ]
    }
}

fn cells(reports: &[&Report], name: &str) -> Vec<Cell> {
    let is_property =
        reports.iter().flat_map(|report| &report.properties).any(|property| property.name == name);
    let outcome = |report: &&Report| match report.criteria().iter().find(|criterion| criterion.name == name) {
        Some(criterion) => Some(criterion.outcome),
        None if is_property => None,
        // A report lists a crash, say, only if there was one.
        None => Some(if report.steps > 0 { Outcome::Held } else { Outcome::NotExercised }),
    };
    let outcomes: Vec<_> = reports.iter().map(outcome).collect();
    let cell = |(column, &outcome): (usize, &Option<Outcome>)| {
        let earlier = (0..column).rev().filter(|&earlier| reports[earlier].spec == reports[column].spec);
        let mut tested = earlier.filter(|&at| outcomes[at].is_some_and(|it| it != Outcome::NotExercised));
        let fails = |at: usize| outcomes[at] == Some(Outcome::Violated) && !reports[at].is_excused(name);
        let change = tested.next().and_then(|before| match (outcomes[before], outcome) {
            _ if fails(column) && !fails(before) => Some(Change::Regression),
            (Some(Outcome::Violated), Some(Outcome::Held)) => {
                Some(if shows_a_fix(reports[before], reports[column], name) {
                    Change::Fixed
                } else {
                    Change::Missed
                })
            }
            _ => None,
        });
        Cell { outcome, change, is_excused: reports[column].is_excused(name) }
    };
    outcomes.iter().enumerate().map(cell).collect()
}

/// Whether the later report is about other files, and about topologies large enough for the earlier findings.
fn shows_a_fix(earlier: &Report, later: &Report, name: &str) -> bool {
    let is_unchanged =
        !earlier.provenance.files.is_empty() && earlier.provenance.has_files_of(&later.provenance);
    let has_room = |finding: &Finding| {
        let (needed, mut sizes) = (Size::from(&finding.topology), later.coverage.topologies.iter());
        // An analysis of a spec lists none.
        sizes.len() == 0
            || sizes.any(|size| size.processes >= needed.processes && size.resources >= needed.resources)
    };
    !is_unchanged
        && earlier.findings.iter().filter(|it| it.violates.iter().any(|it| it == name)).all(has_room)
}

impl fmt::Display for Comparison<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut lines = vec![("", self.columns.iter().map(|(label, _)| label.clone()).collect())];
        lines.extend(self.facts());
        lines.extend(
            self.rows.iter().map(|row| (&*row.name, row.cells.iter().map(Cell::to_string).collect())),
        );
        let lines: Vec<Vec<_>> = (lines.iter())
            .map(|(name, cells)| {
                [*name].into_iter().chain(cells.iter().map(String::as_str)).map(printable).collect()
            })
            .collect();
        let width = |column: usize| lines.iter().map(|line| line[column].chars().count()).max().unwrap_or(0);
        let widths: Vec<_> = (0..=self.columns.len()).map(width).collect();
        for line in &lines {
            let pad = |(column, cell): (usize, &String)| {
                cell.clone() + &" ".repeat(widths[column] - cell.chars().count())
            };
            writeln!(f, "{}", line.iter().enumerate().map(pad).collect::<Vec<_>>().join("   ").trim_end())?;
        }
        writeln!(f, "\n{}", self.tally())
    }
}

impl fmt::Display for Cell {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match (self.outcome, self.change) {
            (None, _) => f.write_str("-"),
            (Some(outcome), None) if self.is_excused => write!(f, "{outcome} (accepted)"),
            (Some(outcome), None) => outcome.fmt(f),
            (Some(outcome), Some(change)) => write!(f, "{outcome} ({change})"),
        }
    }
}

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(match self {
            Self::Regression => "regression",
            Self::Fixed => "fixed",
            Self::Missed => "missed",
        })
    }
}
