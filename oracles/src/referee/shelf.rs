//! Keeps what a referee has learnt when it turns to another topology.
//!
//! A table speaks of roles, so it serves every topology that differs only by a renaming which
//! neither the spec nor its properties can notice, and any number of resources.

use super::Referee;
use super::memo::{MAX_EDGES, Memo};
use super::situation::{Setting, Situation};
use crate::Topology;
use crate::ltl::Symmetry;
use rustc_hash::FxHashMap;

#[derive(Default)]
pub(super) struct Shelf {
    memos: FxHashMap<Vec<u32>, Memo>,
    /// The edges and the processes of them all.
    size: usize,
}

impl Shelf {
    pub fn memos(&self) -> impl Iterator<Item = &Memo> {
        self.memos.values()
    }
}

/// What topologies must have in common to share a table.
fn shape(Setting { spec, topology, .. }: &Setting) -> Vec<u32> {
    let mut priorities = topology.priorities().to_vec();
    match spec.symmetry() {
        Symmetry::Full => return vec![priorities.len() as u32],
        Symmetry::ByPriority => priorities.sort_unstable(),
        Symmetry::None => {}
    }
    priorities
}

impl Referee {
    /// Starts a new run on another topology. The tally goes on.
    pub fn move_to(&mut self, topology: &Topology) {
        self.reset();
        let last = shape(&self.setting);
        self.setting.topology.clone_from(topology);
        let (next, shelf) = (shape(&self.setting), &mut self.shelf);
        if next != last {
            let known = shelf.memos.remove(&next).inspect(|memo| shelf.size -= memo.edges.len() + next.len());
            let memo = std::mem::replace(&mut self.memo, known.unwrap_or_else(|| Memo::new(&self.setting)));
            if shelf.size > MAX_EDGES {
                std::mem::take(shelf).memos().for_each(|memo| memo.count_premises(&mut self.tally));
            }
            shelf.size += memo.edges.len() + last.len();
            shelf.memos.insert(last, memo);
        }
        self.memo.classify(&self.setting);
        self.start_afresh();
    }

    /// Gives each resource of the topology the initial situation.
    pub(super) fn start_afresh(&mut self) {
        let resources = self.setting.topology.resources();
        *self.unpacked = Situation::new(&self.setting);
        self.memo.pack(&self.setting, &self.unpacked, &mut self.untouched);
        self.wrappers = vec![self.untouched; resources].into();
        self.loose = vec![None; resources];
        self.touched = vec![0; resources].into();
    }
}
