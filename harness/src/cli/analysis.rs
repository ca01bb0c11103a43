//! `verify`, `refine` and `export`: the commands that examine specs.

use super::options::{Configure, Params, Sizes, assignment};
use super::output::{Output, print};
use crate::{Analysis, Delivery, Error, Fairness, Model, Quality, Verdict};
use clap::{Args, ValueEnum};
use std::path::PathBuf;
use std::time::Duration;

#[derive(Args)]
pub struct Verify {
    #[command(flatten)]
    subject: Subject,
    #[command(flatten)]
    claims: Claims,
    /// Fail on rules that overlap or never fire, and on dangling states
    #[arg(long)]
    strict: bool,
    #[command(flatten)]
    limits: Limits,
    #[command(flatten)]
    output: Output,
}

#[derive(Args)]
pub struct Refine {
    #[command(flatten)]
    subject: Subject,
    /// The spec that it must refine [default: itself, which leaves what --require asks]
    #[arg(value_name = "REFINED")]
    refined: Option<String>,
    /// Set a parameter of the refined spec
    #[arg(long = "refined-param", value_name = "NAME=VALUE", value_parser = assignment, requires = "refined")]
    refined_params: Vec<(String, String)>,
    /// What an observer can tell
    #[arg(long, default_value = "failures-divergences")]
    model: ModelName,
    /// Fail unless the first spec has these qualities
    #[arg(long, value_name = "LIST", value_delimiter = ',', required_unless_present = "refined")]
    require: Vec<QualityName>,
    #[command(flatten)]
    limits: Limits,
    #[command(flatten)]
    output: Output,
}

#[derive(Args)]
pub struct Export {
    #[command(flatten)]
    subject: Subject,
    /// What to print
    #[arg(long, default_value = "promela")]
    format: Format,
    #[command(flatten)]
    claims: Claims,
}

#[derive(Args)]
struct Subject {
    /// A built-in spec (see `arbcheck specs`) or a spec file
    spec: String,
    #[command(flatten)]
    params: Params,
    #[command(flatten)]
    sizes: Sizes,
}

#[derive(Args)]
struct Claims {
    /// Also check the LTL properties in this file
    #[arg(long = "properties", value_name = "FILE")]
    property_files: Vec<PathBuf>,
    /// Which endless runs count
    #[arg(long, default_value = "drain")]
    fairness: FairnessName,
    /// Examine the processes that this file describes, in place of the spec's promises
    #[arg(long, value_name = "FILE", conflicts_with_all = ["property_files", "fairness"])]
    clients: Option<PathBuf>,
    /// How replies reach those processes [default: as the file says]
    #[arg(long, requires = "clients")]
    delivery: Option<DeliveryName>,
}

#[derive(Args)]
struct Limits {
    /// The most states of one search, each of up to about 1 kB [default: 1000000]
    #[arg(long, value_name = "N")]
    max_states: Option<usize>,
    /// Give up after this long [default: 60s]
    #[arg(long, value_name = "DURATION", value_parser = humantime::parse_duration)]
    time: Option<Duration>,
}

#[derive(Clone, Copy, ValueEnum)]
enum FairnessName {
    /// Holders free and requests stop, as at the end of a test
    Drain,
    /// Holders free, so starvation is a finding
    Holders,
    /// All runs count
    None,
}

#[derive(Clone, Copy, ValueEnum)]
enum DeliveryName {
    Synchronous,
    Queued,
}

#[derive(Clone, Copy, ValueEnum)]
enum ModelName {
    Traces,
    Failures,
    FailuresDivergences,
}

#[derive(Clone, Copy, ValueEnum)]
enum QualityName {
    DeadlockFree,
    LivelockFree,
    Deterministic,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    /// A model for Spin, with its LTL claims
    Promela,
    /// A state diagram for Graphviz
    Dot,
    /// The automata of the properties, for Spot
    Hoa,
}

impl Verify {
    pub fn run(self) -> Result<Verdict, Error> {
        let Claims { property_files, clients, .. } = &self.claims;
        let inputs = [&[self.subject.spec.clone().into()], &property_files[..], clients.as_slice()].concat();
        let analysis = self.limits.apply(self.claims.apply(self.subject.analysis()));
        self.output.deliver(&inputs, || analysis.when(self.strict, Analysis::strict).verify())
    }
}

impl Refine {
    pub fn run(self) -> Result<Verdict, Error> {
        let inputs: Vec<PathBuf> = self.refined.iter().chain([&self.subject.spec]).map(Into::into).collect();
        let qualities = self.require.into_iter().map(|name| match name {
            QualityName::DeadlockFree => Quality::DeadlockFree,
            QualityName::LivelockFree => Quality::LivelockFree,
            QualityName::Deterministic => Quality::Deterministic,
        });
        let model = match self.model {
            ModelName::Traces => Model::Traces,
            ModelName::Failures => Model::Failures,
            ModelName::FailuresDivergences => Model::FailuresDivergences,
        };
        let own = self.limits.apply(self.subject.analysis()).each(qualities, Analysis::require);
        let refined =
            self.refined.map_or_else(|| own.clone(), |name| with_params(&name, self.refined_params));
        self.output.deliver(&inputs, || own.refines(&refined, model))
    }
}

impl Export {
    pub fn run(self) -> Result<(), Error> {
        let analysis = self.claims.apply(self.subject.analysis());
        print(match self.format {
            Format::Promela => analysis.to_promela()?,
            Format::Dot => analysis.to_dot()?,
            Format::Hoa => analysis.to_hoa()?,
        })
    }
}

fn with_params(spec: &str, params: Vec<(String, String)>) -> Analysis {
    crate::spec(spec).each(params, |analysis, (name, value)| analysis.param(name, value))
}

impl Subject {
    fn analysis(self) -> Analysis {
        with_params(&self.spec, self.params.values)
            .each(self.sizes.processes, Analysis::processes)
            .each(self.sizes.resources, Analysis::resources)
            .each(self.sizes.priorities, Analysis::priorities)
    }
}

impl Claims {
    fn apply(self, analysis: Analysis) -> Analysis {
        let delivery = self.delivery.map(|name| match name {
            DeliveryName::Synchronous => Delivery::Synchronous,
            DeliveryName::Queued => Delivery::Queued,
        });
        let analysis = analysis.each(self.clients, Analysis::clients).each(delivery, Analysis::delivery);
        analysis.each(self.property_files, Analysis::properties).fairness(match self.fairness {
            FairnessName::Drain => Fairness::Drain,
            FairnessName::Holders => Fairness::Holders,
            FairnessName::None => Fairness::None,
        })
    }
}

impl Limits {
    fn apply(self, analysis: Analysis) -> Analysis {
        analysis.each(self.max_states, Analysis::max_states).each(self.time, Analysis::time)
    }
}
