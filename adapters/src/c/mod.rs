//! Arbiters behind the C interface of `arbcheck.h`.

mod abi;
mod diagnosis;
mod library;

pub use library::Library;
