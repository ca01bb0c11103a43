//! How many processes an analysis takes.

use crate::settings::Settings;
use crate::sources::stress::capacity;
use crate::space::Space;
use crate::{Error, Topology};
use arbcheck_adapters::Traits;
use arbcheck_oracles::ltl::Symmetry;
use arbcheck_oracles::spec::Spec;

const MOST_DISTINCT: usize = 256;
/// The most processes that are taken unasked: if they are all alike, and if not.
const MOST_ALIKE: usize = 34;
const MOST_RANKED: usize = 10;

/// How many processes it takes to hold the resource, fill the smallest queue, and find it full.
pub(super) fn overflowing(specs: &[&Spec]) -> Option<usize> {
    let room =
        |spec: &&Spec| capacity(spec, &Space::new(&Settings::default(), &Traits::default(), spec).ok()?);
    Some(specs.iter().filter(|spec| spec.has_lists()).filter_map(room).min()? + 2)
}

/// The priorities, with more processes of the first one if a queue needs them and they are affordable.
pub(super) fn filling(specs: &[&Spec], priorities: Vec<u32>) -> Vec<u32> {
    let are_alike = specs.iter().all(|spec| spec.symmetry() == Symmetry::Full);
    let wanted =
        overflowing(specs).filter(|&count| count <= if are_alike { MOST_ALIKE } else { MOST_RANKED });
    [vec![priorities[0]; wanted.unwrap_or(0).saturating_sub(priorities.len())], priorities].concat()
}

/// Without symmetry, even one state of a large topology takes longer than any budget.
pub(super) fn refuse_crowd(topology: &Topology, what: &str) -> Result<(), Error> {
    match topology.processes() {
        ..=MOST_DISTINCT => Ok(()),
        _ => Err(Error(format!("{what} for at most {MOST_DISTINCT} processes: use fewer"))),
    }
}
