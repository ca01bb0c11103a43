//! The processes around an arbiter, and what can go wrong when they are composed with its spec.
//!
//! ```
//! use arbcheck_oracles::clients::{Clients, Delivery, analyse};
//! use arbcheck_oracles::{graph::Budget, spec::Spec};
//!
//! let text = "clients pair
//!     resources bus
//!     client hoarder
//!     state idle
//!       internal -> request bus, goto asking
//!     state asking
//!       grant bus -> goto done
//!     state done
//!       final
//!     process left, right runs hoarder";
//! let (clients, fifo) = (Clients::parse("pair.spec", text)?, Spec::builtin("fifo", &[])?);
//! let groups = analyse(&fifo, &clients, Delivery::Synchronous, Budget::states(1_000));
//! assert!(groups[0].impasses[0].is_deadlock);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#[cfg(feature = "analysis")]
mod analysis;
#[cfg(feature = "analysis")]
mod factors;
#[cfg(feature = "analysis")]
mod findings;
#[cfg(feature = "analysis")]
mod listed;
mod party;
#[cfg(feature = "analysis")]
mod space;
#[cfg(feature = "analysis")]
mod symbolic;
#[cfg(feature = "analysis")]
mod system;
#[cfg(all(test, feature = "analysis"))]
mod tests;
#[cfg(feature = "analysis")]
mod world;

#[cfg(feature = "analysis")]
pub use analysis::analyse;
#[cfg(feature = "analysis")]
pub use findings::{Dangling, Group, Impasse, Mishap, Wait, WaitClass};
pub use party::{Note, Troupe};
#[cfg(feature = "analysis")]
pub use system::Turn;
#[cfg(feature = "analysis")]
pub(crate) use {party::LONGEST_QUEUE, system::Actor};

use crate::syntax::{Source, SyntaxError};
use crate::{InputKind, ReplyKind, Topology};

/// How replies reach the processes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Delivery {
    /// A call is answered, and each reply heard, before anything else happens.
    #[default]
    Synchronous,
    /// Each process has a queue to the arbiter and one from it, so messages can cross.
    Queued,
}

/// A description of all the processes and resources.
#[derive(Clone, Debug)]
pub struct Clients {
    /// The name in its first line.
    pub name: String,
    /// The processes, by number.
    pub processes: Vec<Client>,
    /// The name of each resource.
    pub resources: Vec<String>,
    /// The delivery that it asks for.
    pub delivery: Delivery,
    /// Its text.
    pub source: Source,
}

/// One process.
#[derive(Clone, Debug)]
pub struct Client {
    /// Its name.
    pub name: String,
    /// Its priority.
    pub priority: u32,
    /// Whether the description promises that it never starves.
    pub never_starves: bool,
    /// Its states. It starts in the first.
    pub states: Vec<ClientState>,
}

/// A state of a process.
#[derive(Clone, Debug, Default)]
pub struct ClientState {
    /// Its name.
    pub name: String,
    /// Whether the process may stay in it for good.
    pub(crate) is_final: bool,
    /// Whether to enter it is to get work done.
    pub(crate) is_progress: bool,
    /// An entry for each alternative of each rule.
    pub(crate) rules: Vec<(Cue, Reaction)>,
}

/// A reply about a resource, or `None` for a step of the process's own.
pub(crate) type Cue = Option<(ReplyKind, usize)>;

/// A request or a free of a resource.
pub(crate) type Call = (InputKind, usize);

#[derive(Clone, Debug, Default)]
pub(crate) struct Reaction {
    pub calls: Vec<Call>,
    pub goto: Option<usize>,
}

impl ClientState {
    pub(crate) fn reactions(&self, cue: Cue) -> impl Iterator<Item = &Reaction> {
        self.rules.iter().filter(move |rule| rule.0 == cue).map(|rule| &rule.1)
    }

    pub(crate) fn listens_for_grant(&self, resource: usize) -> bool {
        self.reactions(Some((ReplyKind::GRANT, resource))).next().is_some()
    }
}

impl Client {
    /// The resources that it may request or free, one bit each.
    pub(crate) fn resources(&self) -> u32 {
        let calls = self.states.iter().flat_map(|state| &state.rules).flat_map(|rule| &rule.1.calls);
        calls.fold(0, |set, call| set | 1 << call.1)
    }

    /// With no state marked as progress, any grant is.
    pub(crate) fn marks_progress(&self) -> bool {
        self.states.iter().any(|state| state.is_progress)
    }
}

impl Clients {
    /// The most processes, and the most resources.
    pub const MOST: usize = u32::BITS as usize;

    /// Reads a description.
    pub fn parse(file_name: &str, text: &str) -> Result<Self, SyntaxError> {
        crate::spec::parse::clients(&Source::new(file_name, text))
    }

    /// Its priorities and the number of its resources.
    pub fn topology(&self) -> Topology {
        let priorities = self.processes.iter().map(|process| process.priority).collect();
        Topology::new(priorities, self.resources.len()).expect("the parser has checked the sizes")
    }

    /// The smallest sets of processes that share no resource with any other process.
    pub fn groups(&self) -> Vec<Vec<usize>> {
        let mut groups: Vec<Vec<usize>> = Vec::new();
        for (process, client) in self.processes.iter().enumerate() {
            let touched = groups.extract_if(.., |group| self.used_by(group) & client.resources() != 0);
            let mut merged: Vec<_> = touched.flatten().chain([process]).collect();
            merged.sort_unstable();
            groups.push(merged);
        }
        groups.sort_unstable();
        groups
    }

    pub(crate) fn used_by(&self, processes: &[usize]) -> u32 {
        processes.iter().fold(0, |set, &process| set | self.processes[process].resources())
    }
}

/// The members of a set of resources.
pub(crate) fn members(set: u32) -> impl Iterator<Item = usize> + Clone {
    (0..Clients::MOST).filter(move |resource| set >> resource & 1 != 0)
}
