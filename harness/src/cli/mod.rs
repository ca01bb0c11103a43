//! The commands, and what their results mean for the exit code.

mod analysis;
mod check;
mod corpus;
mod init;
mod learn;
mod monitor;
mod options;
mod origin;
mod output;
mod progress;
mod report;
mod scenarios;
mod specs;

use crate::{Error, Verdict};
use clap::{CommandFactory, Parser, Subcommand};
use std::process::ExitCode;

const EXIT_CODES: &str = "Exit codes: 0 pass, 1 fail, 2 could not run, 3 inconclusive.";

/// Conformance testing for resource arbiters
#[derive(Parser)]
#[command(name = "arbcheck", version, after_help = EXIT_CODES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Search an implementation for faults, and show each as a small trace
    Check(Box<check::Search>),
    /// Search on every core until the time is up or Ctrl-C, and save each finding as it comes
    Fuzz(Box<check::Search>),
    /// Play saved traces on an implementation
    #[command(override_usage = "arbcheck replay [OPTIONS] <LIBRARY|SOURCE...> [TRACE]...")]
    Replay(Box<check::Replay>),
    /// Turn a fuzzer's crash file, or a long trace, into a minimal trace and a report
    #[command(
        override_usage = "arbcheck minimise [OPTIONS] <LIBRARY|SOURCE...> [ARTIFACT|TRACE]...",
        alias = "minimize"
    )]
    Minimise(Box<check::Minimise>),
    /// Judge a recorded log
    Monitor(monitor::Monitor),
    /// Check a spec's rules and promises, or the clients around it
    Verify(analysis::Verify),
    /// Check that one spec shows nothing that another rules out
    Refine(analysis::Refine),
    /// Recover the automaton that an implementation follows
    Learn(Box<learn::Learn>),
    /// Print a spec for Spin, Graphviz or Spot
    Export(analysis::Export),
    /// Render a saved report in another form, compare several, or merge those of shards
    Report(report::Render),
    /// Write the files to start from: a shim or an adapter, tests, and a nightly workflow
    Init(init::Init),
    /// Write the built-in scenarios of a spec, or seeds for a fuzzer
    Corpus(corpus::Corpus),
    /// List the built-in specs, or print one
    Specs(specs::Specs),
    /// Print the script that makes a shell complete these commands
    Completions { shell: clap_complete::Shell },
}

/// Runs the command that the program's arguments name.
pub fn main() -> ExitCode {
    let outcome = match Cli::parse().command {
        Command::Check(command) => command.check(),
        Command::Fuzz(command) => command.fuzz(),
        Command::Replay(command) => command.run(),
        Command::Minimise(command) => command.run(),
        Command::Monitor(command) => command.run(),
        Command::Verify(command) => command.run(),
        Command::Refine(command) => command.run(),
        Command::Learn(command) => command.run(),
        Command::Export(command) => command.run().map(|()| Verdict::Pass),
        Command::Report(command) => command.run(),
        Command::Init(command) => command.run().map(|()| Verdict::Pass),
        Command::Corpus(command) => command.run().map(|()| Verdict::Pass),
        Command::Specs(command) => command.run().map(|()| Verdict::Pass),
        Command::Completions { shell } => print_completions(shell).map(|()| Verdict::Pass),
    };
    ExitCode::from(match outcome {
        Ok(Verdict::Pass) => 0,
        Ok(Verdict::Fail) => 1,
        Ok(Verdict::Inconclusive) => 3,
        Err(Error(message)) => {
            output::complain(&message);
            2
        }
    })
}

fn print_completions(shell: clap_complete::Shell) -> Result<(), Error> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "arbcheck", &mut script);
    output::print(String::from_utf8_lossy(&script))
}
