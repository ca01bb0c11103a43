//! Where inputs come from. Every source feeds the same judge.

pub(crate) mod sequences;
pub(crate) mod stress;
pub(crate) mod walk;
pub(crate) mod workload;

use crate::judge::{Judge, Stop};
use arbcheck_oracles::{Input, Topology};
use arbcheck_reports::Scenario;
use std::borrow::Cow;
use walk::Walk;
use workload::Workload;

/// Numbered runs. Each can be played without those before it, so a worker can start anywhere.
pub(crate) trait Source {
    fn runs(&self) -> usize;

    /// `None` if there is no run with this number.
    fn run(&self, index: usize) -> Option<Run<'_>>;
}

/// The inputs for one instance: a script, then a workload, then a random walk. Each may be missing.
pub(crate) struct Run<'a> {
    pub topology: Cow<'a, Topology>,
    pub script: Cow<'a, [Input]>,
    pub walk: Option<Walk>,
    pub workload: Option<Workload>,
}

impl<'a> Run<'a> {
    pub fn scripted(topology: &'a Topology, script: impl Into<Cow<'a, [Input]>>) -> Self {
        Self { topology: Cow::Borrowed(topology), script: script.into(), walk: None, workload: None }
    }

    pub fn into_owned(self) -> Run<'static> {
        Run {
            topology: Cow::Owned(self.topology.into_owned()),
            script: self.script.into_owned().into(),
            walk: self.walk,
            workload: self.workload,
        }
    }

    pub fn topology(&self) -> &Topology {
        &self.topology
    }

    pub fn play(&self, judge: &mut Judge) -> Result<(), Stop> {
        judge.recite(&self.script)?;
        self.workload.iter().try_for_each(|workload| workload.play(judge))?;
        self.walk.as_ref().map_or(Ok(()), |walk| walk.play(judge))
    }
}

impl From<Scenario> for Run<'_> {
    fn from(Scenario { topology, inputs }: Scenario) -> Self {
        Self { topology: Cow::Owned(topology), script: inputs.into(), walk: None, workload: None }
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
