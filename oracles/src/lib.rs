//! What is right: events, topologies, the spec language and LTL monitors.
//!
//! This crate is a part of `arbcheck`, which is the one to depend on.
#![forbid(unsafe_code)]

mod event;
pub mod ltl;
pub mod machine;
pub mod referee;
pub mod spec;
pub mod suite;
pub mod syntax;
mod topology;

pub use event::{Input, InputKind, Probe, Reply, ReplyKind, Status};
pub use topology::{Process, Topology, TopologyError};
