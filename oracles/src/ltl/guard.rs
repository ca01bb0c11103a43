//! Which processes a formula is about.

use crate::{Process, Topology};

/// Which renamings of processes a property cannot tell apart. The more renamings, the smaller.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Symmetry {
    /// All of them.
    Full,
    /// Those that keep each priority.
    ByPriority,
    /// None: the property looks at process numbers.
    None,
}

impl Symmetry {
    /// For each process, a number from 0 that it shares with those that it can be renamed to.
    pub(crate) fn classes(self, topology: &Topology) -> Vec<usize> {
        let levels = topology.levels();
        let class = |(process, priority): (usize, &u32)| match self {
            Self::Full => 0,
            Self::ByPriority => levels.partition_point(|level| level < priority),
            Self::None => process,
        };
        topology.priorities().iter().enumerate().map(class).collect()
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Term {
    Variable(usize),
    Number(u32),
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Relation {
    Equal,
    Less,
    Outranks,
}

/// A condition on the process variables, which no event changes.
#[derive(Clone, Debug)]
pub(crate) enum Guard {
    Compare(Term, Relation, Term),
    Not(Box<Guard>),
    All(Vec<Guard>),
    Any(Vec<Guard>),
}

/// What a guard says of one process twice, and of a first that is lower than, equal to or higher than the second.
#[derive(Clone, Copy)]
pub(crate) struct Ranks([bool; 4]);

impl Ranks {
    #[inline(always)]
    pub fn admit(self, topology: &Topology, [p, q]: [Process; 2]) -> bool {
        let priorities = topology.priorities();
        let order = priorities[p as usize].cmp(&priorities[q as usize]);
        self.0[if p == q { 0 } else { (2 + order as i8) as usize }]
    }

    /// Whether any two processes pass.
    pub fn admit_any(self, topology: &Topology) -> bool {
        let (Self([same, lower, equal, higher]), levels) = (self, topology.levels().len());
        same || equal && levels < topology.processes() || (lower || higher) && levels > 1
    }
}

impl Guard {
    pub const TRUE: Self = Self::All(Vec::new());

    pub fn negated(self) -> Self {
        Self::Not(Box::new(self))
    }

    pub fn admits(&self, topology: &Topology, processes: [Process; 2]) -> bool {
        match self {
            Self::Compare(left, relation, right) => {
                let [left, right] = [left, right].map(|term| match *term {
                    Term::Variable(index) => usize::from(processes[index]),
                    Term::Number(number) => number as usize,
                });
                let priority = |process| topology.priorities().get(process);
                match relation {
                    Relation::Equal => left == right,
                    Relation::Less => left < right,
                    Relation::Outranks => priority(left).zip(priority(right)).is_some_and(|(l, r)| l > r),
                }
            }
            Self::Not(guard) => !guard.admits(topology, processes),
            Self::All(guards) => guards.iter().all(|guard| guard.admits(topology, processes)),
            Self::Any(guards) => guards.iter().any(|guard| guard.admits(topology, processes)),
        }
    }

    /// Its truth table, unless it reads process numbers.
    pub fn ranks(&self) -> Option<Ranks> {
        let sample = Topology::new(vec![1, 1, 2], 1).expect("the size is within the limits");
        let pairs = [[0, 0], [0, 2], [0, 1], [2, 0]];
        (self.symmetry() != Symmetry::None).then(|| Ranks(pairs.map(|pair| self.admits(&sample, pair))))
    }

    pub fn symmetry(&self) -> Symmetry {
        match self {
            Self::Compare(Term::Variable(_), Relation::Equal, Term::Variable(_)) => Symmetry::Full,
            Self::Compare(Term::Variable(_), Relation::Outranks, Term::Variable(_)) => Symmetry::ByPriority,
            Self::Compare(..) => Symmetry::None,
            Self::Not(guard) => guard.symmetry(),
            Self::All(guards) | Self::Any(guards) => {
                guards.iter().map(Self::symmetry).max().unwrap_or(Symmetry::Full)
            }
        }
    }
}
