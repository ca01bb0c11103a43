//! A trace as a table, with the expected answers beside the observed ones.

use super::{ERROR, LABEL, PLAIN, Page};
use crate::Step;
use crate::fold::{Line, outline};
use crate::synopsis::clip;
use anstyle::Style;
use std::fmt;

const WIDEST_COLUMN: usize = 80;

enum Row {
    /// The number, the input, the expected answer, the observed one, and remarks.
    Cells([String; 5], Style),
    Remark(String, Style),
}

impl Page<'_> {
    pub(super) fn trace(&self, f: &mut fmt::Formatter, trace: &[Step]) -> fmt::Result {
        let Some(first) = trace.first() else { return Ok(()) };
        let counter = if first.lines.is_empty() { "#" } else { "line" };
        let mut rows =
            vec![Row::Cells([counter, "input", "expected", "observed", ""].map(String::from), LABEL)];
        for line in outline(trace) {
            match line {
                Line::Step(at) => self.step(&mut rows, at + 1, &trace[at]),
                Line::Gap(text) => rows.push(Row::Remark(format!("... {text}"), LABEL)),
            }
        }
        // A run of the spec itself has nothing to be compared with.
        if self.report.states.is_some() {
            for row in &mut rows {
                if let Row::Cells(cells, _) = row {
                    cells[2].clear();
                }
            }
        }
        writeln!(f)?;
        self.table(f, &rows)?;
        writeln!(f)
    }

    fn step(&self, rows: &mut Vec<Row>, position: usize, step: &Step) {
        let names = &self.report.names;
        let style = if step.faults.is_empty() { PLAIN } else { ERROR };
        let mut expected = step.expected.iter().map(|answer| names.answer(answer));
        let observed =
            step.observed.as_ref().map_or("(no return)".into(), |answer| clip(names.answer(answer)));
        let first = expected.next().unwrap_or("-".into());
        rows.push(Row::Cells(
            [step.number(position), names.input(step), first, observed, step.remarks()],
            style,
        ));
        for alternative in expected {
            let mut cells = <[String; 5]>::default();
            cells[2] = format!("or {alternative}");
            rows.push(Row::Cells(cells, style));
        }
        for fault in &step.faults {
            let text = format!("^ {}: {}", fault.violates, fault.detail.replace('\n', "\n  "));
            rows.extend(text.lines().map(|line| Row::Remark(line.into(), ERROR)));
        }
    }

    fn table(&self, f: &mut fmt::Formatter, rows: &[Row]) -> fmt::Result {
        let width = |column: usize| {
            let width = |row: &Row| match row {
                Row::Cells(cells, _) => cells[column].chars().count(),
                Row::Remark(..) => 0,
            };
            // A very long cell runs over, and so does not widen every row.
            rows.iter().map(width).filter(|&width| width <= WIDEST_COLUMN).max().unwrap_or(0)
        };
        let [gutter, inputs, expectations, observations] = [0, 1, 2, 3].map(width);
        for row in rows {
            let (number, text, style) = match row {
                Row::Cells([number, input, expected, observed, remarks], style) => {
                    let answers = format!("{expected:expectations$}   {observed:observations$}");
                    (number.as_str(), format!("{input:inputs$}   {answers}   {remarks}"), style)
                }
                Row::Remark(text, style) => ("", text.clone(), style),
            };
            let number = self.paint(LABEL, &format!("{number:>gutter$} |"));
            writeln!(f, "    {number} {}", self.paint(*style, text.trim_end()))?;
        }
        Ok(())
    }
}
