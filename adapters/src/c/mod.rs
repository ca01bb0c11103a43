//! Arbiters behind the C interface of `arbcheck.h`.

mod abi;
mod build;
mod compiler;
mod diagnosis;
pub mod export;
mod functions;
mod includes;
mod instrumented;
mod library;
mod loader;

pub use build::Build;
pub use library::Library;

/// The text of `arbcheck.h`.
pub const HEADER: &str = include_str!("../../include/arbcheck.h");
