//! `specs`: the command that shows the built-in specs.

use super::output::print;
use crate::Error;
use arbcheck_oracles::spec::Spec;
use clap::Args;
use clap::builder::PossibleValuesParser;

#[derive(Args)]
pub struct Specs {
    /// The spec to print, to read or as the start of your own
    #[arg(value_parser = PossibleValuesParser::new(Spec::BUILTIN))]
    name: Option<String>,
}

impl Specs {
    pub fn run(self) -> Result<(), Error> {
        match self.name.and_then(|name| Spec::builtin_text(&name)) {
            Some(text) => print(text),
            None => print(Spec::BUILTIN.iter().map(|name| entry(name)).collect::<String>()),
        }
    }
}

/// The name of a spec, and under it the comment that its file opens with.
fn entry(name: &str) -> String {
    let comment =
        Spec::builtin_text(name).unwrap_or_default().lines().map_while(|line| line.strip_prefix('#'));
    format!("{name}\n{}", comment.map(|line| format!("   {line}\n")).collect::<String>())
}
