//! How to talk to an implementation, and how to survive it.
//!
//! A [`Subject`] is something to check: a C [`Library`] or a [`Native`] Rust [`Arbiter`].
//! Opening it gives a [`Driver`], which takes inputs. That is done in a [`Worker`] process,
//! whose [`Journal`] keeps the trace in flight through a crash or a hang.
//!
//! This crate is a part of `arbcheck`, which is the one to depend on.

mod arbiter;
mod c;
mod crew;
mod driver;
mod error;
mod id;
mod isolation;
mod locks;
mod native;
mod panic;
mod reply_buffer;
mod scratch;

pub use arbiter::{Arbiter, Replies};
#[doc(hidden)]
pub use c::export as __export;
pub use c::{Build, HEADER, Library};
pub use crew::{Crew, Shared};
pub use driver::{Driver, NOBODY, Subject, Traits};
pub use error::Error;
pub use id::{Enumerated, Id};
pub use isolation::{
    Ended, Ending, Hosting, Interrupt, Journal, Phase, Sandbox, Witness, Worker, announce, host,
};
pub use locks::Locks;
pub use native::Native;
pub use panic::catch_panic;
pub use reply_buffer::ReplyBuffer;
