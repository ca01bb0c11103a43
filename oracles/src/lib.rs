//! What is right: events, topologies, the spec language, LTL monitors, and the analysis of specs.
//!
//! This crate is a part of `arbcheck`, which is the one to depend on.
#![forbid(unsafe_code)]

pub mod clients;
mod event;
pub mod export;
pub mod graph;
pub mod learn;
pub mod ltl;
pub mod machine;
pub mod referee;
pub mod refine;
mod routes;
pub mod spec;
pub mod suite;
mod symbolic;
pub mod syntax;
mod topology;
pub mod verify;

pub use event::{Input, InputKind, Probe, Reply, ReplyKind, Status};
pub use routes::routes;
pub use topology::{Process, Topology, TopologyError};
