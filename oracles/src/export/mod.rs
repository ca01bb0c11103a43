//! A spec in the formats of other tools: Promela for Spin, and HOA for Spot.

mod hoa;
mod promela;

pub use hoa::hoa;
pub use promela::{MAX_PROCESSES, promela, promela_with_clients};
