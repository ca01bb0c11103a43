//! Connects your arbiter to arbcheck, for the tests and the fuzz target.

use arbcheck::{Arbiter, Check, Replies, Status, Topology};

/// Put your arbiter in here.
struct Adapter;

impl Adapter {
    fn new(topology: &Topology) -> Self {
        todo!("make an arbiter for {} processes and {} resources", topology.processes(), topology.resources())
    }
}

impl Arbiter for Adapter {
    type Process = usize;
    type Resource = usize;

    fn request(&mut self, process: usize, resource: usize, _replies: &mut Replies<Self>) -> Status {
        todo!("pass on the request of {process} for {resource}, and report each grant, denial and rescind")
    }

    fn free(&mut self, process: usize, resource: usize, _replies: &mut Replies<Self>) -> Status {
        todo!("pass on the free of {process} for {resource}, and report each grant")
    }
}

/// `arbcheck specs` lists the protocols.
pub fn check() -> Check<'static> {
    arbcheck::arbiter(Adapter::new).spec("{spec}").corpus("corpus")
}
