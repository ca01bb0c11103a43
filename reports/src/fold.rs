//! Finds the cycles in a long trace, so that it can be written briefly.

use crate::Step;
use crate::wording::{counted, grouped};
use std::ops::Range;

/// The longest cycle that is recognised.
const MAX_PERIOD: usize = 32;
/// A repeat costs two lines of its own, so it has to save more than that.
const MIN_SAVING: usize = 4;
/// Of a longer trace, only this many blocks are shown at each end.
const BLOCKS_AT_EACH_END: usize = 30;

/// The items at `body`, and then the same again until they have come `times` times.
#[derive(Debug, PartialEq, Eq)]
pub struct Block {
    /// The places of the first round.
    pub body: Range<usize>,
    /// How many rounds there are.
    pub times: usize,
}

/// Splits `items` into blocks, taking at each place the cycle that saves the most.
pub fn fold<T: PartialEq>(items: &[T]) -> Vec<Block> {
    let mut blocks = Vec::new();
    let mut start = 0;
    while start < items.len() {
        let (period, times) = best_cycle(&items[start..]);
        blocks.push(Block { body: start..start + period, times });
        start += period * times;
    }
    blocks
}

fn best_cycle<T: PartialEq>(items: &[T]) -> (usize, usize) {
    let saving = |&(period, times): &(usize, usize)| period * (times - 1);
    let repeats = |period| items.chunks(period).skip(1).take_while(|&turn| *turn == items[..period]).count();
    (1..=MAX_PERIOD.min(items.len() / 2))
        .map(|period| (period, 1 + repeats(period)))
        .filter(|cycle| saving(cycle) >= MIN_SAVING)
        .max_by_key(saving)
        .unwrap_or((1, 1))
}

/// A line of a trace as it is shown.
pub(crate) enum Line {
    /// The step with this index.
    Step(usize),
    /// Words in place of steps.
    Gap(String),
}

/// The trace with each cycle once, and without its middle if it is still long.
pub(crate) fn outline(trace: &[Step]) -> Vec<Line> {
    let blocks = fold(trace);
    let middle = BLOCKS_AT_EACH_END..blocks.len().saturating_sub(BLOCKS_AT_EACH_END);
    let mut lines = Vec::new();
    for (index, Block { body, times }) in blocks.iter().enumerate() {
        if middle.len() < 2 || !middle.contains(&index) {
            lines.extend(body.clone().map(Line::Step));
            if *times > 1 {
                let cycle = match body.len() {
                    1 => "that input".into(),
                    length => format!("those {length} inputs"),
                };
                lines.push(Line::Gap(format!("{cycle} {} times in all", grouped(*times as u64))));
            }
        } else if index == middle.start {
            let hidden = counted((blocks[middle.end].body.start - body.start) as u64, "more input");
            lines.push(Line::Gap(format!("{hidden}, which the JSON report lists")));
        }
    }
    lines
}

/// The items with commas between them, and a long run of one item as `item*count`.
pub(crate) fn runs<T: PartialEq + ToString>(items: &[T]) -> String {
    let run = |run: &[T]| match run.len() {
        ..=8 => vec![run[0].to_string(); run.len()].join(","),
        count => format!("{}*{count}", run[0].to_string()),
    };
    items.chunk_by(T::eq).map(run).collect::<Vec<_>>().join(",")
}
