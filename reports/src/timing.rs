//! How long the processes of a log waited and held.

use crate::wording::grouped;
use serde::{Deserialize, Serialize};

/// The times of the processes that have one priority.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Timing {
    /// `None` for all processes, if their priorities are not known.
    pub priority: Option<u32>,
    /// Whether the log has dates or times of day. Plain numbers keep their own unit.
    pub in_seconds: bool,
    /// From a request to its grant.
    pub waiting: Option<Durations>,
    /// From a grant to its free or revoke.
    pub holding: Option<Durations>,
}

/// Some spans of time.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Durations {
    /// How many there were.
    pub count: u64,
    /// Their mean.
    pub mean: f64,
    /// The longest.
    pub longest: f64,
    /// The line at which that began.
    pub longest_line: u64,
}

impl Timing {
    pub(crate) const HEADINGS: [&str; 6] = ["Priority", "Span", "Count", "Mean", "Longest", "From line"];

    /// A row under the headings for each kind of span that came up.
    pub(crate) fn rows(&self) -> impl Iterator<Item = [String; 6]> {
        let length = |length: f64| rounded(length) + if self.in_seconds { " s" } else { "" };
        [("waiting", &self.waiting), ("holding", &self.holding)].into_iter().filter_map(move |(span, it)| {
            let &Durations { count, mean, longest, longest_line } = it.as_ref()?;
            let priority = self.priority.map_or("any".into(), |priority| priority.to_string());
            Some([
                priority,
                span.into(),
                grouped(count),
                length(mean),
                length(longest),
                longest_line.to_string(),
            ])
        })
    }
}

/// Four significant digits, or else the whole part.
fn rounded(number: f64) -> String {
    let decimals = (3.0 - number.log10().floor()).clamp(0.0, 12.0) as usize;
    let text = format!("{number:.decimals$}");
    if decimals == 0 { text } else { text.trim_end_matches('0').trim_end_matches('.').into() }
}
