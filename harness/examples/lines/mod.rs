//! A first-come, first-served arbiter with one wrong word, which several examples find.

use arbcheck::{Arbiter, Replies, Status, Topology};
use std::collections::VecDeque;

/// One line for each resource. The first in line holds it.
pub struct Lines(Vec<VecDeque<usize>>);

impl Lines {
    pub fn new(topology: &Topology) -> Self {
        Self(vec![VecDeque::new(); topology.resources()])
    }
}

impl Arbiter for Lines {
    type Process = usize;
    type Resource = usize;

    fn request(&mut self, process: usize, resource: usize, replies: &mut Replies<Self>) -> Status {
        let line = &mut self.0[resource];
        if line.is_empty() {
            replies.grant(process, resource);
        }
        line.push_back(process);
        Status::OK
    }

    fn free(&mut self, process: usize, resource: usize, replies: &mut Replies<Self>) -> Status {
        let line = &mut self.0[resource];
        let Some(place) = line.iter().position(|&other| other == process) else { return Status::REFUSED };
        // The fault: this should be `remove`. It moves the newest waiter into the gap.
        line.swap_remove_back(place);
        if let (0, Some(&next)) = (place, line.front()) {
            replies.grant(next, resource);
        }
        Status::OK
    }
}
