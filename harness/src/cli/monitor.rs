//! `monitor`: the command that judges a recorded log.

use super::options::{Configure, SpecOptions, assignment};
use super::output::Output;
use arbcheck::{Error, Log, Verdict};
use arbcheck_reports::Scenario;
use clap::Args;
use std::path::PathBuf;

#[derive(Args)]
pub struct Monitor {
    /// CSV or JSON Lines with event, process and resource; - is standard input
    log: PathBuf,
    /// The priority of each process, by number or as wheels=1,radio=2 [default: inferred]
    #[arg(long, value_name = "1,1,2", value_parser = priorities)]
    priorities: Option<Priorities>,
    #[command(flatten)]
    spec: SpecOptions,
    #[command(flatten)]
    output: Output,
}

#[derive(Clone)]
enum Priorities {
    ByNumber(Vec<u32>),
    ByName(Vec<(String, u32)>),
}

impl Monitor {
    pub fn run(self) -> Result<Verdict, Error> {
        let log = arbcheck::log(&self.log)
            .spec(&self.spec.spec)
            .each(self.spec.params, |log, (name, value)| log.param(name, value))
            .each(self.spec.property_files, Log::properties_file)
            .each(self.priorities, |log, priorities| match priorities {
                Priorities::ByNumber(list) => log.priorities(list),
                Priorities::ByName(list) => {
                    log.each(list, |log, (name, priority)| log.priority(name, priority))
                }
            });
        self.output.deliver(&[self.log], || log.run())
    }
}

fn priorities(text: &str) -> Result<Priorities, String> {
    if !text.contains('=') {
        return Scenario::parse_priorities(text).map(Priorities::ByNumber);
    }
    let named = |entry| {
        let (name, value) = assignment(entry)?;
        Ok((name, value.parse().map_err(|_| format!("`{value}` is not a priority: write a whole number"))?))
    };
    text.split(',').map(named).collect::<Result<_, String>>().map(Priorities::ByName)
}
