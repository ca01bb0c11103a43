//! The processes and resources that an arbiter serves.

use crate::Input;
use serde::{Deserialize, Serialize};
use std::fmt;

/// A valid process number.
pub type Process = u16;

/// How many processes and resources there are, and the priority of each process.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Topology {
    priorities: Vec<u32>,
    resources: usize,
}

/// A count of processes or resources that is zero or past the limit.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TopologyError {
    what: &'static str,
    count: usize,
    limit: usize,
}

impl Topology {
    /// The most processes in a topology.
    pub const MAX_PROCESSES: usize = 16_384;
    /// The most resources in a topology.
    pub const MAX_RESOURCES: usize = 65_536;

    /// A topology with one process for each priority. The larger priority outranks the smaller.
    pub fn new(priorities: Vec<u32>, resources: usize) -> Result<Self, TopologyError> {
        Self::check_size(priorities.len(), resources)?;
        Ok(Self { priorities, resources })
    }

    /// Checks the counts before anything of that size is allocated.
    #[doc(hidden)]
    pub fn check_size(processes: usize, resources: usize) -> Result<(), TopologyError> {
        let check = |what, count, limit| match (1..=limit).contains(&count) {
            true => Ok(()),
            false => Err(TopologyError { what, count, limit }),
        };
        check("processes", processes, Self::MAX_PROCESSES)?;
        check("resources", resources, Self::MAX_RESOURCES)
    }

    /// The number of processes.
    pub fn processes(&self) -> usize {
        self.priorities.len()
    }

    /// The number of resources.
    pub fn resources(&self) -> usize {
        self.resources
    }

    /// The priority of each process.
    pub fn priorities(&self) -> &[u32] {
        &self.priorities
    }

    /// The distinct priorities, lowest first.
    #[doc(hidden)]
    pub fn levels(&self) -> Vec<u32> {
        let mut levels = self.priorities.clone();
        levels.sort_unstable();
        levels.dedup();
        levels
    }

    /// Whether both numbers exist here.
    #[doc(hidden)]
    pub fn has(&self, process: i32, resource: i32) -> bool {
        (process as u32 as usize) < self.processes() && (resource as u32 as usize) < self.resources
    }

    /// Whether the input names no invalid number.
    #[doc(hidden)]
    pub fn is_valid(&self, input: Input) -> bool {
        self.has(input.process, input.resource)
    }
}

impl fmt::Display for TopologyError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { what, count, limit } = self;
        write!(f, "a topology cannot have {count} {what}: choose from 1 to {limit}")
    }
}

impl std::error::Error for TopologyError {}
