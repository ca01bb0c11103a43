//! The adapters and their isolation, as a caller sees them.

mod build;
mod export;
mod host;
mod journal;
mod library;
mod native;
mod sandbox;
mod support;
