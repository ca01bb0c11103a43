//! A sound arbiter that costs next to nothing, so that the timings are arbcheck's.

use arbcheck::{Arbiter, Replies, Status, Topology};
use std::sync::atomic::{AtomicBool, Ordering};

/// A try-lock for each resource.
pub struct Table(Vec<AtomicBool>);

impl Table {
    pub fn new(topology: &Topology) -> Self {
        Self((0..topology.resources()).map(|_| AtomicBool::new(false)).collect())
    }
}

macro_rules! arbiter {
    ($($owner:ty),*) => {$(
        impl Arbiter for $owner {
            type Process = usize;
            type Resource = usize;

            fn request(&mut self, process: usize, resource: usize, replies: &mut Replies<Self>) -> Status {
                match self.0[resource].swap(true, Ordering::SeqCst) {
                    false => replies.grant(process, resource),
                    true => replies.deny(process, resource),
                }
                Status::OK
            }

            fn free(&mut self, _: usize, resource: usize, _: &mut Replies<Self>) -> Status {
                self.0[resource].store(false, Ordering::SeqCst);
                Status::OK
            }
        }
    )*};
}

arbiter!(Table, &Table);
