//! `monitor`: the command that judges a recorded log.

use super::options::{Configure, SpecOptions, assignment};
use super::output::{self, Output};
use crate::{Error, Log, Verdict};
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
    /// Replies may lag behind later inputs, as behind a mailbox
    #[arg(long)]
    deferred: bool,
    /// The log starts while resources may be held
    #[arg(long)]
    mid_run: bool,
    /// Read only grants, frees and revokes [default: if the log has no requests]
    #[arg(long)]
    holds_only: bool,
    /// Stop at the first finding
    #[arg(long)]
    fail_fast: bool,
    /// Record the SHA-256 of the log in the report
    #[arg(long)]
    sha256: bool,
    #[command(flatten)]
    names: Names,
    #[command(flatten)]
    spec: SpecOptions,
    #[command(flatten)]
    output: Output,
}

#[derive(Args)]
#[command(next_help_heading = "The log's own names")]
struct Names {
    /// Its name for event, process, resource or time, as in process=task,time=ts
    #[arg(long = "column", value_name = "OURS=THEIRS", value_delimiter = ',', value_parser = assignment)]
    columns: Vec<(String, String)>,
    /// Its words for events, as in grant=acq,free=rel,ignore=heartbeat
    #[arg(long = "event", value_name = "OURS=THEIRS", value_delimiter = ',', value_parser = assignment)]
    events: Vec<(String, String)>,
    /// The columns of a log that has no header, as in event,process,resource
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    header: Vec<String>,
    /// Names of processes or resources that differ only in case are two
    #[arg(long)]
    case_sensitive: bool,
}

#[derive(Clone)]
enum Priorities {
    ByNumber(Vec<u32>),
    ByName(Vec<(String, u32)>),
}

impl Monitor {
    pub fn run(self) -> Result<Verdict, Error> {
        let log = crate::log(&self.log)
            .spec(&self.spec.spec)
            .each(self.spec.params, |log, (name, value)| log.param(name, value))
            .each(self.spec.property_files, Log::properties)
            .each(self.priorities, |log, priorities| match priorities {
                Priorities::ByNumber(list) => log.priorities(list),
                Priorities::ByName(list) => {
                    log.each(list, |log, (name, priority)| log.priority(name, priority))
                }
            })
            .each(self.names.columns, |log, (ours, theirs)| log.column(ours, theirs))
            .each(self.names.events, |log, (ours, theirs)| log.event(ours, theirs))
            .header(self.names.header)
            .when(self.names.case_sensitive, Log::case_sensitive)
            .when(self.deferred, Log::deferred)
            .when(self.mid_run, Log::mid_run)
            .when(self.holds_only, Log::holds_only)
            .when(self.fail_fast, Log::fail_fast)
            .when(self.sha256, Log::sha256);
        // A pipe may stay open for hours, so its faults are told as they come.
        let is_pipe = !self.log.is_file();
        self.output.deliver(&log.files(), || if is_pipe { log.follow(output::alert) } else { log.run() })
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
