//! Isolation by `fork`.
//!
//! ```text
//! test binary --exec--> host --fork--> reaper, which leads the workers' process group
//!                            --fork--> worker, which shares a journal with the host
//! ```
//!
//! A program with one thread is its own host.

mod caller;
mod host;
mod interrupt;
mod line;
mod mapping;
mod reaper;
mod rerun;
mod sandbox;
mod sys;
mod witness;
mod worker;

pub use host::host;
pub(super) use host::{is_alone, relay_line};
pub use interrupt::Interrupt;
pub(super) use mapping::Mapping;
pub use sandbox::Sandbox;
pub(crate) use sandbox::{end_worker_as_flooded, is_unheard};
pub use witness::Witness;
pub use worker::Worker;
