//! What is right: events, topologies, the spec language, LTL monitors, and the analysis of specs.
//!
//! This crate is a part of `arbcheck`, which is the one to depend on.
#![forbid(unsafe_code)]
// Some methods of the shared types serve the analyses alone.
#![cfg_attr(not(feature = "analysis"), allow(dead_code, unused_imports))]

mod atlas;
pub mod clients;
mod event;
#[cfg(feature = "analysis")]
pub mod export;
pub mod graph;
#[cfg(feature = "analysis")]
pub mod learn;
pub mod ltl;
pub mod machine;
pub mod referee;
#[cfg(feature = "analysis")]
pub mod refine;
mod routes;
pub mod spec;
pub mod suite;
#[cfg(feature = "analysis")]
mod symbolic;
pub mod syntax;
mod topology;
pub mod verify;
pub mod violates;

pub use atlas::Atlas;
pub use event::{Input, InputKind, Probe, Reply, ReplyKind, Status};
pub use routes::routes;
pub use topology::{Process, Topology, TopologyError};
