//! `check`, `fuzz`, `replay` and `minimise`: the commands that run an implementation.

use super::options::{Configure, Sizes, SpecOptions};
use super::output::Output;
use super::progress::ProgressLine;
use crate::{Check, Error, Report, Verdict};
use arbcheck_adapters::Build;
use arbcheck_reports::Shard;
use clap::Args;
use std::path::PathBuf;
use std::time::Duration;

#[derive(Args)]
pub struct Search {
    /// A shared library, or C and C++ sources, objects and archives to build one from
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Repeat the run whose report names this seed
    #[arg(long, value_name = "S")]
    seed: Option<u64>,
    /// Send about this many inputs in all
    #[arg(long, value_name = "N", conflicts_with = "time")]
    steps: Option<u64>,
    /// Search for this long, as in 30s or 10m
    #[arg(long, value_name = "DURATION", value_parser = humantime::parse_duration)]
    time: Option<Duration>,
    /// The number of worker processes [default: 1, and for fuzz one for each core]
    #[arg(long, short, value_name = "J")]
    jobs: Option<usize>,
    /// Also run the complete suite for implementations with this many states more than the spec
    #[arg(long, value_name = "K")]
    extra_states: Option<usize>,
    /// Do one of several parts of the search; `arbcheck report` merges their JSON
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    #[command(flatten)]
    scope: Scope,
    #[command(flatten)]
    subject: SubjectOptions,
    #[command(flatten)]
    output: Output,
}

#[derive(Args)]
pub struct Replay {
    /// The library or its sources, then the trace files
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// A trace as text, such as 'priorities 1,2; resources 1; request 0 0'
    #[arg(long = "trace", value_name = "TEXT")]
    texts: Vec<String>,
    #[command(flatten)]
    subject: SubjectOptions,
    #[command(flatten)]
    output: Output,
}

#[derive(Args)]
pub struct Minimise {
    #[command(flatten)]
    replay: Replay,
    #[command(flatten)]
    scope: Scope,
}

/// Which inputs may be sent, and which findings are known.
#[derive(Args)]
struct Scope {
    #[command(flatten)]
    sizes: Sizes,
    /// Send no process or resource number that is out of range
    #[arg(long)]
    valid_numbers_only: bool,
    /// Replay the traces in this folder first, and save each finding there [default for fuzz: corpus]
    #[arg(long, value_name = "DIR")]
    corpus: Option<PathBuf>,
    /// Findings that do not fail the check [default: accepted.toml in the corpus]
    #[arg(long, value_name = "FILE")]
    accepted: Option<PathBuf>,
}

/// How to build and call an implementation, and what to hold it to.
#[derive(Args)]
pub struct SubjectOptions {
    /// A description of the processes, which adds their workload and gives the topology and the names
    #[arg(long, value_name = "FILE")]
    clients: Option<PathBuf>,
    /// Call one arbiter from this many threads at once
    #[arg(long, value_name = "T")]
    threads: Option<usize>,
    /// Let processes free from inside the replies that they get
    #[arg(long)]
    callbacks: bool,
    /// How long one call may take before it counts as a hang [default: 2s]
    #[arg(long, value_name = "DURATION", value_parser = humantime::parse_duration)]
    timeout: Option<Duration>,
    #[command(flatten)]
    spec: SpecOptions,
    #[command(flatten)]
    compiler: CompilerOptions,
}

#[derive(Args)]
#[command(next_help_heading = "Building from sources")]
struct CompilerOptions {
    /// Search this folder for headers
    #[arg(short = 'I', value_name = "DIR")]
    includes: Vec<String>,
    /// Define a macro
    #[arg(short = 'D', value_name = "NAME[=VALUE]")]
    defines: Vec<String>,
    /// Search this folder for libraries
    #[arg(short = 'L', value_name = "DIR")]
    library_folders: Vec<String>,
    /// Link with this library
    #[arg(short = 'l', value_name = "NAME")]
    libraries: Vec<String>,
    /// Compile with these sanitizers
    #[arg(long, value_name = "LIST", num_args = 0..=1, require_equals = true)]
    #[arg(default_missing_value = "address,undefined")]
    sanitize: Option<String>,
}

impl Search {
    pub fn check(self) -> Result<Verdict, Error> {
        self.run(false)
    }

    pub fn fuzz(self) -> Result<Verdict, Error> {
        self.run(true)
    }

    fn run(self, fuzz: bool) -> Result<Verdict, Error> {
        let check = (self.scope.apply(self.subject.check(&self.files)))
            .each(self.seed, Check::seed)
            .each(self.steps, Check::steps)
            .each(self.time, Check::time)
            .each(self.jobs, Check::jobs)
            .each(self.extra_states, Check::extra_states)
            .each(self.shard, |check, shard| check.shard(shard.index, shard.count))
            .when(fuzz, Check::fuzz);
        self.output.deliver(&check.files(), || run(check, ProgressLine::new(fuzz)))
    }
}

impl Replay {
    pub fn run(self) -> Result<Verdict, Error> {
        self.run_with(|check| check)
    }

    fn run_with(self, configure: impl FnOnce(Check) -> Check) -> Result<Verdict, Error> {
        let parts = 1 + self.files[1..].iter().take_while(|file| Build::is_code(file)).count();
        let (code, traces) = self.files.split_at(parts);
        if traces.is_empty() && self.texts.is_empty() {
            return Err(Error(
                "there is nothing to replay: name trace files after the library, or use --trace".into(),
            ));
        }
        let check = self.subject.check(code).each(traces, Check::replay_file).each(self.texts, Check::replay);
        let check = configure(check);
        self.output.deliver(&check.files(), || run(check, ProgressLine::new(false)))
    }
}

impl Minimise {
    pub fn run(self) -> Result<Verdict, Error> {
        self.replay.run_with(|check| self.scope.apply(check).minimise())
    }
}

impl Scope {
    fn apply(self, check: Check) -> Check {
        (check.each(self.sizes.processes, Check::processes))
            .each(self.sizes.resources, Check::resources)
            .each(self.sizes.priorities, Check::priorities)
            .when(self.valid_numbers_only, Check::valid_numbers_only)
            .each(self.corpus, Check::corpus)
            .each(self.accepted, Check::accepted)
    }
}

impl SubjectOptions {
    pub fn check(self, files: &[PathBuf]) -> Check<'static> {
        let CompilerOptions { includes, defines, library_folders, libraries, sanitize } = self.compiler;
        let flags = [("-I", includes), ("-D", defines), ("-L", library_folders), ("-l", libraries)]
            .into_iter()
            .flat_map(|(flag, values)| values.into_iter().map(move |value| format!("{flag}{value}")));
        crate::sources(files, flags)
            .spec(&self.spec.spec)
            .each(self.spec.params, |check, (name, value)| check.param(name, value))
            .each(self.spec.property_files, Check::properties)
            .each(sanitize, Check::sanitize)
            .each(self.clients, Check::clients)
            .each(self.threads, Check::threads)
            .each(self.timeout, Check::timeout)
            .when(self.callbacks, Check::callbacks)
    }
}

fn run(check: Check, line: ProgressLine) -> Result<Report, Error> {
    check.run_as_command(&|progress| line.show(progress))
}
