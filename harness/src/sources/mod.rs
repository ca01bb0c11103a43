//! Where inputs come from. Every source feeds the same judge.

pub(crate) mod crowd;
pub(crate) mod release;
pub(crate) mod sequences;
pub(crate) mod stress;
#[cfg(test)]
mod testing;
pub(crate) mod walk;
pub(crate) mod workload;

use crate::judge::{Judge, Stop};
use arbcheck_oracles::{Input, Topology};
use arbcheck_reports::Scenario;
use std::borrow::Cow;

/// Numbered runs. Each can be played without those before it, so a worker can start anywhere.
pub(crate) trait Source {
    fn runs(&self) -> usize;

    /// `None` if there is no run with this number.
    fn run(&self, index: usize) -> Option<Run<'_>>;
}

/// Chooses inputs by what the implementation has answered.
pub(crate) trait Player {
    fn play(&self, judge: &mut Judge) -> Result<(), Stop>;
}

/// The inputs for one instance: a script, and then those of each player.
pub(crate) struct Run<'a> {
    topology: Cow<'a, Topology>,
    pub script: Cow<'a, [Input]>,
    players: Vec<Box<dyn Player>>,
}

impl<'a> Run<'a> {
    pub fn scripted(topology: &'a Topology, script: impl Into<Cow<'a, [Input]>>) -> Self {
        Self { topology: Cow::Borrowed(topology), script: script.into(), players: Vec::new() }
    }

    /// With no inputs yet.
    pub fn on(topology: Topology) -> Self {
        Scenario { topology, inputs: Vec::new() }.into()
    }

    pub fn then(mut self, player: impl Player + 'static) -> Self {
        self.players.push(Box::new(player));
        self
    }

    pub fn into_owned(self) -> Run<'static> {
        let Self { topology, script, players } = self;
        Run { topology: Cow::Owned(topology.into_owned()), script: script.into_owned().into(), players }
    }

    pub fn topology(&self) -> &Topology {
        &self.topology
    }

    pub fn play(&self, judge: &mut Judge) -> Result<(), Stop> {
        judge.recite(&self.script)?;
        self.players.iter().try_for_each(|player| player.play(judge))
    }
}

impl From<Scenario> for Run<'_> {
    fn from(Scenario { topology, inputs }: Scenario) -> Self {
        Self { topology: Cow::Owned(topology), script: inputs.into(), players: Vec::new() }
    }
}

impl Source for Scenario {
    fn runs(&self) -> usize {
        1
    }

    fn run(&self, _: usize) -> Option<Run<'_>> {
        Some(Run::scripted(&self.topology, &self.inputs))
    }
}

impl Source for Vec<Scenario> {
    fn runs(&self) -> usize {
        self.len()
    }

    fn run(&self, index: usize) -> Option<Run<'_>> {
        self[index].run(0)
    }
}

/// Scripts on one topology.
pub(crate) struct Scripts {
    pub topology: Topology,
    pub scripts: Vec<Vec<Input>>,
}

impl Source for Scripts {
    fn runs(&self) -> usize {
        self.scripts.len()
    }

    fn run(&self, index: usize) -> Option<Run<'_>> {
        Some(Run::scripted(&self.topology, &self.scripts[index]))
    }
}

/// Runs that are made when their turn comes.
pub(crate) struct Lazy<F>(pub usize, pub F);

impl<F: Fn(usize) -> Option<Run<'static>>> Source for Lazy<F> {
    fn runs(&self) -> usize {
        self.0
    }

    fn run(&self, index: usize) -> Option<Run<'_>> {
        self.1(index)
    }
}
