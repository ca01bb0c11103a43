//! Processes that the rules cannot tell apart, so that one state can stand for its renamings.

use crate::ltl::Symmetry;
use crate::spec::Spec;
use crate::{Process, Topology};

/// Which renamings neither the rules nor the invariants can notice.
pub(crate) fn of_rules(spec: &Spec) -> Symmetry {
    let invariants = spec.invariants().iter().map(|invariant| invariant.guard.symmetry());
    invariants.fold(spec.machine().symmetry(), Ord::max)
}

/// A partition of the processes into classes whose members may be exchanged.
pub(crate) struct Classes {
    /// The members of each class, in order. A class that lost them all to pinning stays.
    members: Vec<Vec<Process>>,
    class_of: Vec<usize>,
    /// How many classes there are before those of the pinned processes.
    shared: usize,
}

impl Classes {
    /// Each of the `pinned` processes keeps its identity, in a class of its own.
    pub fn new(topology: &Topology, symmetry: Symmetry, pinned: &[Process]) -> Self {
        let mut class_of = symmetry.classes(topology);
        let shared = class_of.iter().max().map_or(0, |last| last + 1);
        for (index, &process) in pinned.iter().enumerate() {
            class_of[usize::from(process)] = shared + index;
        }
        let mut members = vec![Vec::new(); shared + pinned.len()];
        class_of.iter().zip(0..).for_each(|(&class, process)| members[class].push(process));
        Self { members, class_of, shared }
    }

    pub fn of(&self, process: Process) -> usize {
        self.class_of[usize::from(process)]
    }

    /// These processes and one other of each class, in order. Any process is like one of them.
    pub fn representatives(&self, known: &[Process]) -> Vec<Process> {
        let strangers = self.members.iter().filter_map(|class| class.iter().find(|it| !known.contains(it)));
        let mut all: Vec<_> = known.iter().chain(strangers).copied().collect();
        all.sort_unstable();
        all.dedup();
        all
    }

    /// Whether each class has a member beyond these, so that more members would add nothing.
    pub fn have_spares(&self, known: &[Process]) -> bool {
        self.members[..self.shared].iter().all(|class| class.iter().any(|member| !known.contains(member)))
    }

    /// A renaming that gives these distinct processes, in turn, the lowest numbers of their classes.
    pub fn renaming<'a>(&'a self, order: &'a [Process]) -> impl Fn(Process) -> Process + 'a {
        move |process| {
            let earlier = order.iter().take_while(|&&other| other != process);
            self.members[self.of(process)]
                [earlier.filter(|&&other| self.of(other) == self.of(process)).count()]
        }
    }
}
