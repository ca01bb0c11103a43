//! A spec in the formats of other tools: Promela for Spin, DOT for Graphviz, and HOA for Spot.

mod dot;
mod hoa;
mod promela;

pub use dot::{Arrow, dot};
pub use hoa::hoa;
pub use promela::{MAX_PROCESSES, promela};

/// The text between double quotes, as DOT and HOA both write it.
fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n"))
}
