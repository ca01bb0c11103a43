//! `learn`: the command that recovers the automaton of an implementation.

use super::check::SubjectOptions;
use super::options::Configure;
use super::output::Output;
use crate::forms::{prepare, unwritable};
use crate::{Check, Error, Verdict};
use arbcheck_reports::{Diagram, Scenario, write_atomically};
use clap::Args;
use std::path::PathBuf;
use std::time::Duration;

#[derive(Args)]
#[command(mut_arg("threads", |arg| arg.hide(true)), mut_arg("callbacks", |arg| arg.hide(true)))]
pub struct Learn {
    /// A shared library, or C and C++ sources, objects and archives to build one from
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The priority of each process [default: 1,1,2]
    // The full path keeps clap from taking this for a repeated option.
    #[arg(long, value_name = "1,1,2", value_parser = Scenario::parse_priorities)]
    priorities: Option<std::vec::Vec<u32>>,
    /// Rule out every automaton with up to this many states more [default: 2, and a hunt for counters]
    #[arg(long, value_name = "K")]
    extra_states: Option<usize>,
    /// Send at most this many inputs [default: 5000000]
    #[arg(long, value_name = "N")]
    steps: Option<u64>,
    /// Give up after this long [default: 60s]
    #[arg(long, value_name = "DURATION", value_parser = humantime::parse_duration)]
    time: Option<Duration>,
    /// Also write the automaton for Graphviz
    #[arg(long, value_name = "FILE")]
    dot: Option<PathBuf>,
    #[command(flatten)]
    subject: SubjectOptions,
    #[command(flatten)]
    output: Output,
}

impl Learn {
    pub fn run(self) -> Result<Verdict, Error> {
        let check = (self.subject.check(&self.files))
            .each(self.priorities, Check::priorities)
            .each(self.extra_states, Check::extra_states)
            .each(self.steps, Check::steps)
            .each(self.time, Check::time);
        self.dot.iter().try_for_each(|path| prepare(path, &check.files()))?;
        self.output.deliver(&check.files(), || {
            let report = check.learn_as_command()?;
            if let Some((path, text)) = self.dot.zip(report.diagrams.first().map(Diagram::to_dot)) {
                write_atomically(&path, text).map_err(|error| unwritable(&path, error))?;
            }
            Ok(report)
        })
    }
}
