//! A trace as a table, with the expected answers beside the observed ones.

use super::finding::clip;
use super::{ERROR, LABEL, PLAIN, Page};
use crate::Step;
use crate::fold::{Block, fold};
use crate::wording::{counted, grouped};
use anstyle::Style;
use std::fmt;

/// Of a longer table, only this many blocks are shown at each end.
const BLOCKS_AT_EACH_END: usize = 30;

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
        let blocks = fold(trace);
        let middle = BLOCKS_AT_EACH_END..blocks.len().saturating_sub(BLOCKS_AT_EACH_END);
        for (index, block) in blocks.iter().enumerate() {
            if middle.len() < 2 || !middle.contains(&index) {
                self.block(&mut rows, trace, block);
            } else if index == middle.start {
                let hidden = counted((blocks[middle.end].body.start - block.body.start) as u64, "more input");
                rows.push(Row::Remark(format!("... {hidden}, which the JSON report lists"), LABEL));
            }
        }
        writeln!(f)?;
        self.table(f, &rows)?;
        writeln!(f)
    }

    fn block(&self, rows: &mut Vec<Row>, trace: &[Step], Block { body, times }: &Block) {
        for at in body.clone() {
            self.step(rows, at + 1, &trace[at]);
        }
        if *times > 1 {
            let cycle = match body.len() {
                1 => "that input".into(),
                length => format!("those {length} inputs"),
            };
            rows.push(Row::Remark(format!("... {cycle} {} times in all", grouped(*times as u64)), LABEL));
        }
    }

    fn step(&self, rows: &mut Vec<Row>, position: usize, step: &Step) {
        let names = &self.report.names;
        let style = if step.faults.is_empty() { PLAIN } else { ERROR };
        let number = step.line_range().unwrap_or_else(|| position.to_string());
        let mut expected = step.expected.iter().map(|answer| names.answer(answer));
        let remarks = match (step.lines.first(), step.overlap) {
            (Some(line), _) => line.remarks(),
            (_, Some(call)) => format!("(thread {}, from {} to {})", call.thread, call.start, call.end),
            _ if step.drain => "(drain)".into(),
            _ => String::new(),
        };
        let observed =
            step.observed.as_ref().map_or("(no return)".into(), |answer| clip(names.answer(answer)));
        let first = expected.next().unwrap_or("-".into());
        rows.push(Row::Cells([number, names.input(step), first, observed, remarks], style));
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
            rows.iter().map(width).max().unwrap_or(0)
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
