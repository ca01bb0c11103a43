//! One HTML file that needs no network and no script. The markup is in `templates/`.

mod automaton;
mod sequence;
mod timeline;

use crate::synopsis::{INVALID_NUMBERS, inputs};
use crate::wording::{self, grouped, printable_lines};
use crate::{Comparison, Minimality, Report, Size, Step, Transition, Verdict};
use askama::Template;
use automaton::Automaton;
use sequence::Sequence;
use std::collections::BTreeMap;

#[derive(Template)]
#[template(path = "report.html")]
struct ReportPage<'a> {
    report: &'a Report,
    cells: Vec<Cell<'a>>,
}

#[derive(Template)]
#[template(path = "comparison.html")]
struct ComparisonPage<'a> {
    comparison: &'a Comparison<'a>,
}

/// A cell of the spec's table, with all that the report knows of it.
struct Cell<'a> {
    transition: &'a Transition,
    hits: u64,
    /// The numbers of the findings that fail in it.
    findings: Vec<usize>,
}

impl Cell<'_> {
    fn shares_state(&self, other: &Self) -> bool {
        self.transition.from == other.transition.from
    }
}

impl Report {
    /// The report as one self-contained HTML file.
    pub fn to_html(&self) -> String {
        render(&ReportPage { report: self, cells: cells(self) })
    }
}

impl Comparison<'_> {
    /// The matrix as one self-contained HTML file.
    pub fn to_html(&self) -> String {
        render(&ComparisonPage { comparison: self })
    }
}

/// The templates escape markup, which leaves the control characters.
fn render(page: &impl Template) -> String {
    printable_lines(&page.render().expect("the templates call nothing that can fail")) + "\n"
}

fn cells(report: &Report) -> Vec<Cell<'_>> {
    let hits: BTreeMap<_, _> = report.coverage.cells.iter().map(|cell| (&cell.name, cell.hits)).collect();
    let failing = |cell: &str| {
        let rules = (1..).zip(&report.findings).filter_map(|(number, it)| Some((number, it.rule.as_ref()?)));
        rules.filter(|(_, rule)| rule.name == cell).map(|(number, _)| number).collect()
    };
    (report.coverage.transitions.iter())
        .map(|transition| Cell {
            transition,
            hits: hits.get(&transition.cell).copied().unwrap_or(0),
            findings: failing(&transition.cell),
        })
        .collect()
}

impl ReportPage<'_> {
    fn answer(&self) -> &'static str {
        match self.report.verdict {
            Verdict::Pass if !self.report.findings.is_empty() => "departs only in accepted ways from",
            Verdict::Pass if self.report.conformance_is_untried() => {
                "could be checked only for some properties of"
            }
            Verdict::Pass => "conforms to",
            Verdict::Fail => "does not conform to",
            Verdict::Inconclusive => "was not fully checked against",
        }
    }

    fn sequence(&self, trace: &[Step]) -> Sequence {
        Sequence::new(&self.report.names, trace)
    }

    fn automaton(&self) -> Option<Automaton> {
        Automaton::new(&self.report.coverage.states, &self.cells)
    }

    fn number(&self, number: &u64) -> String {
        grouped(*number)
    }
}

fn sizes(sizes: &[Size]) -> Vec<String> {
    sizes.iter().map(Size::to_string).collect()
}

/// The class that colours a verdict, an outcome or a change.
fn class(word: &impl ToString) -> String {
    word.to_string().replace(' ', "-")
}

/// A sentence in which backticks mark code.
#[derive(Template)]
#[template(
    ext = "html",
    source = "{% for part in text.split('`') %}{% if loop.index % 2 == 0 %}<code>{{ part }}</code>\
              {% else %}{{ part }}{% endif %}{% endfor %}"
)]
struct Prose {
    text: String,
}

impl askama::filters::HtmlSafe for Prose {}

fn prose(text: impl ToString) -> Prose {
    Prose { text: text.to_string() }
}
