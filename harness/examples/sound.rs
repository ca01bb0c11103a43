//! An arbiter that follows the index protocol: `cargo run --example sound`.
//!
//! A free resource goes to whoever asks. The first process that outranks the holder becomes its
//! challenger, and the holder is asked to let go. Everyone else is denied.

use arbcheck::{Arbiter, Replies, Status, Topology};

#[derive(Clone, Copy)]
enum Resource {
    Free,
    Held(usize),
    /// The challenger keeps its place after it withdraws, until the hold ends.
    Contested {
        holder: usize,
        challenger: usize,
        waits: bool,
    },
}

struct Rover {
    priorities: Vec<u32>,
    resources: Vec<Resource>,
}

impl Rover {
    fn new(topology: &Topology) -> Self {
        let resources = vec![Resource::Free; topology.resources()];
        Self { priorities: topology.priorities().to_vec(), resources }
    }

    /// The protocol ignores numbers that are out of range, and arbcheck sends some.
    fn has(&self, process: usize, resource: usize) -> bool {
        process < self.priorities.len() && resource < self.resources.len()
    }
}

impl Arbiter for Rover {
    type Process = usize;
    type Resource = usize;

    fn request(&mut self, process: usize, resource: usize, replies: &mut Replies<Self>) -> Status {
        if !self.has(process, resource) {
            return Status::REFUSED;
        }
        let state = &mut self.resources[resource];
        match *state {
            Resource::Free => {
                *state = Resource::Held(process);
                replies.grant(process, resource);
            }
            Resource::Held(holder) | Resource::Contested { holder, .. } if holder == process => {}
            Resource::Held(holder) if self.priorities[process] > self.priorities[holder] => {
                *state = Resource::Contested { holder, challenger: process, waits: true };
                replies.rescind(holder, resource);
            }
            Resource::Contested { challenger, ref mut waits, .. } if challenger == process => *waits = true,
            _ => replies.deny(process, resource),
        }
        Status::OK
    }

    fn free(&mut self, process: usize, resource: usize, replies: &mut Replies<Self>) -> Status {
        if !self.has(process, resource) {
            return Status::REFUSED;
        }
        let state = &mut self.resources[resource];
        match *state {
            Resource::Contested { holder, challenger, waits: true } if holder == process => {
                *state = Resource::Held(challenger);
                replies.grant(challenger, resource);
            }
            Resource::Held(holder) | Resource::Contested { holder, .. } if holder == process => {
                *state = Resource::Free;
            }
            Resource::Contested { challenger, ref mut waits, .. } if challenger == process => *waits = false,
            _ => {}
        }
        Status::OK
    }
}

fn main() {
    print!("{}", arbcheck::arbiter(Rover::new).assert_conforms());
}

#[test]
fn the_rover_conforms() {
    arbcheck::arbiter(Rover::new).priorities([1, 1, 2]).seed(1).assert_conforms();
}
