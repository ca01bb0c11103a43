//! The pairs that a search has seen, up to the renamings that neither spec can notice.

use super::side::{Event, Node, Nodes, Side};
use crate::Topology;
use crate::graph::intern;
use crate::spec::{Spec, State};
use crate::verify::symmetry::{self, Classes};
use rustc_hash::FxHashSet;

pub(super) struct Orbits<'a> {
    specs: [&'a Spec; 2],
    classes: Classes,
    seen: FxHashSet<(State, Nodes)>,
}

impl<'a> Orbits<'a> {
    /// `None` if a side is a machine, which need not be symmetric.
    pub fn new(sides: [Side<'a>; 2], topology: &Topology) -> Option<Self> {
        let [Side::Spec(implementation), Side::Spec(spec)] = sides else { return None };
        let symmetry = symmetry::of_rules(implementation).max(symmetry::of_rules(spec));
        let classes = Classes::new(topology, symmetry, &[]);
        Some(Self { specs: [implementation, spec], classes, seen: FxHashSet::default() })
    }

    /// False if the pair is a renaming of an earlier one. It may miss some, which costs only time.
    pub fn insert(&mut self, state: &State, nodes: &Nodes) -> bool {
        let ([implementation, spec], mut order) = (self.specs, Vec::new());
        let mut meet = |process| _ = intern(&mut order, process);
        implementation.processes(state, &mut meet);
        for Node { state, owed } in nodes {
            spec.processes(state, &mut meet);
            for event in owed {
                if let Event::Reply(_, receiver) = *event {
                    meet(receiver);
                }
            }
        }

        let rename = self.classes.renaming(&order);
        let renamed = |mut node: Node| {
            spec.rename(&mut node.state, &rename);
            for event in &mut node.owed {
                if let Event::Reply(_, receiver) = event {
                    *receiver = rename(*receiver);
                }
            }
            node
        };
        let mut state = state.clone();
        implementation.rename(&mut state, &rename);
        self.seen.insert((state, nodes.iter().cloned().map(renamed).collect()))
    }
}
