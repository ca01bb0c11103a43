//! Runs an implementation where it can crash, hang or exit without taking the check with it.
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
mod journal;
mod mapping;
mod reaper;
mod rerun;
mod sandbox;
mod sys;
mod worker;

pub use host::{Hosting, host};
pub use interrupt::Interrupt;
pub use journal::{Journal, Phase};
pub use sandbox::Sandbox;
pub(crate) use sandbox::{end_worker_as_flooded, is_unheard};
pub use worker::{Ended, Ending, Worker};
