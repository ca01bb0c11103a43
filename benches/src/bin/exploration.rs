//! Times stateright on ever larger topologies of the index protocol, and `arbcheck verify` on the
//! largest that it finishes in a minute.
//!
//!     cargo run --release --bin exploration -- ../target/release/arbcheck

use anyhow::{Context, Result, ensure};
use stateright::{Checker, Model, Property};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

const LIMIT: Duration = Duration::from_secs(60);
/// Processes and resources, in order of their number of states.
const SIZES: [(u8, usize); 6] = [(4, 4), (4, 5), (5, 5), (4, 6), (6, 5), (5, 6)];

/// One resource, with each register forgotten as soon as it no longer matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Cell {
    Freed,
    Busy(u8),
    Wait(u8, u8),
    Cancel(u8, u8),
    Taken(u8),
}

struct Index {
    processes: u8,
    resources: usize,
    /// On one thread the checker overruns its own time-out, so the model stops offering steps.
    deadline: Instant,
}

impl Index {
    fn is_high(&self, process: u8) -> bool {
        2 * process >= self.processes
    }
}

impl Model for Index {
    type State = Vec<Cell>;
    /// Whether it is a request, the process and the resource.
    type Action = (bool, u8, usize);

    fn init_states(&self) -> Vec<Self::State> {
        vec![vec![Cell::Freed; self.resources]]
    }

    fn actions(&self, _: &Self::State, actions: &mut Vec<Self::Action>) {
        if Instant::now() >= self.deadline {
            return;
        }
        for (process, resource) in (0..self.processes).flat_map(|p| (0..self.resources).map(move |r| (p, r)))
        {
            actions.extend([(true, process, resource), (false, process, resource)]);
        }
    }

    fn next_state(&self, state: &Self::State, (request, p, resource): Self::Action) -> Option<Self::State> {
        let cell = match (state[resource], request) {
            (Cell::Freed, true) => Cell::Busy(p),
            (Cell::Busy(i), true) if self.is_high(p) && !self.is_high(i) => Cell::Wait(i, p),
            (Cell::Cancel(i, j), true) if p == j => Cell::Wait(i, j),
            (Cell::Wait(i, j), false) if p == i => Cell::Taken(j),
            (Cell::Wait(i, j), false) if p == j => Cell::Cancel(i, j),
            (Cell::Busy(owner) | Cell::Cancel(owner, _) | Cell::Taken(owner), false) if p == owner => {
                Cell::Freed
            }
            _ => return None,
        };
        let mut next = state.clone();
        next[resource] = cell;
        Some(next)
    }

    fn properties(&self) -> Vec<Property<Self>> {
        vec![Property::always("a waiter outranks the holder", |index: &Self, state: &Vec<Cell>| {
            state
                .iter()
                .all(|cell| !matches!(*cell, Cell::Wait(i, j) if index.is_high(i) || !index.is_high(j)))
        })]
    }
}

fn main() -> Result<()> {
    let arbcheck = std::env::args().nth(1).context("name the arbcheck command")?;
    let mut largest = None;
    for (processes, resources) in SIZES {
        let start = Instant::now();
        let checker = Index { processes, resources, deadline: start + LIMIT }.checker().spawn_bfs().join();
        let (states, time) = (checker.unique_state_count(), start.elapsed());
        if time >= LIMIT {
            println!("stateright, {processes} x {resources}: unfinished after {states} states");
            break;
        }
        checker.assert_properties();
        println!("stateright, {processes} x {resources}: {states} states, {time:.1?}");
        largest = Some((processes, resources, time));
    }

    let (processes, resources, theirs) = largest.context("stateright finished nothing")?;
    for (processes, resources) in [(processes, resources), (11, 15)] {
        let sizes = [format!("--processes={processes}"), format!("--resources={resources}")];
        let start = Instant::now();
        let status =
            Command::new(&arbcheck).args(["verify", "index"]).args(sizes).stdout(Stdio::null()).status()?;
        let ours = start.elapsed();
        ensure!(status.success(), "`verify index` did not pass");
        let ratio = theirs.div_duration_f64(ours);
        println!(
            "arbcheck, {processes} x {resources}: {ours:.1?}, {ratio:.0} times as fast as stateright's largest"
        );
    }
    Ok(())
}
