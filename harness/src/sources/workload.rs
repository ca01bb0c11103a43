//! Random schedules of the user's own processes, which react to what the implementation says.

use super::walk::Dice;
use super::{Lazy, Player, Run, Source};
use crate::judge::{Judge, Stop};
use arbcheck_oracles::Input;
use arbcheck_oracles::clients::{Clients, Troupe};
use std::rc::Rc;

pub(crate) struct Workload {
    clients: Rc<Clients>,
    seed: u64,
}

impl Workload {
    /// The turns of one run.
    pub const TURNS: usize = 1_000;

    pub fn runs(clients: &Clients, seed: u64, count: usize) -> impl Source + use<> {
        let (topology, clients) = (clients.topology(), Rc::new(clients.clone()));
        let run = move |index| {
            let workload = Self { clients: clients.clone(), seed: Dice::new(seed, index).bits() };
            Some(Run::on(topology.clone()).then(workload))
        };
        Lazy(count, run)
    }
}

impl Player for Workload {
    fn play(&self, judge: &mut Judge) -> Result<(), Stop> {
        let (mut dice, mut troupe) = (Dice::new(self.seed, 0), Troupe::new(&self.clients));
        // Some processes are much faster than others. The judge drops a poll or a tick that has no meaning.
        let processes = (0..self.clients.processes.len()).map(Ok);
        let actors = processes.chain([Input::POLL, Input::POLL, Input::TICK].map(Err));
        let actors: Vec<_> = actors.flat_map(|actor| vec![actor; dice.pick(&[1, 2, 8])]).collect();
        for _ in 0..Self::TURNS {
            let input =
                dice.pick(&actors).map_or_else(Some, |process| troupe.turn(process, |ways| dice.below(ways)));
            if let Some(input) = input
                && judge.send(input)?
            {
                judge.replies().iter().for_each(|&reply| troupe.hear(reply, |ways| dice.below(ways)));
            }
        }
        Ok(())
    }
}
