//! Options that several commands share.

use arbcheck_reports::Scenario;
use clap::Args;
use std::path::PathBuf;

#[derive(Args)]
#[command(next_help_heading = "Spec")]
pub struct SpecOptions {
    /// The protocol: a built-in spec (see `arbcheck specs`) or a spec file
    #[arg(long, value_name = "NAME|FILE", default_value = "index")]
    pub spec: String,
    /// Set a parameter of the spec
    #[arg(long = "param", value_name = "NAME=VALUE", value_parser = assignment)]
    pub params: Vec<(String, String)>,
    /// Also check the LTL properties in this file
    #[arg(long = "properties", value_name = "FILE")]
    pub property_files: Vec<PathBuf>,
}

#[derive(Args)]
pub struct Params {
    /// Set a parameter of the spec
    #[arg(long = "param", value_name = "NAME=VALUE", value_parser = assignment)]
    pub values: Vec<(String, String)>,
}

/// The parts of a topology that the user fixes. arbcheck chooses the rest.
#[derive(Args)]
pub struct Sizes {
    /// The number of processes
    #[arg(long, value_name = "N")]
    pub processes: Option<usize>,
    /// The number of resources
    #[arg(long, value_name = "M")]
    pub resources: Option<usize>,
    /// The priority of each process; the larger outranks the smaller, and 1*40 is forty ones
    // The full path keeps clap from taking this for a repeated option.
    #[arg(long, value_name = "1,1,2", value_parser = Scenario::parse_priorities)]
    pub priorities: Option<std::vec::Vec<u32>>,
}

pub fn assignment(text: &str) -> Result<(String, String), String> {
    let (name, value) = text.split_once('=').ok_or(format!("`{text}` has no value: write NAME=VALUE"))?;
    Ok((name.trim().into(), value.trim().into()))
}

/// Applies a builder's setter once for each value, so not at all for an option that is left out.
pub trait Configure: Sized {
    fn each<T>(self, values: impl IntoIterator<Item = T>, set: impl FnMut(Self, T) -> Self) -> Self {
        values.into_iter().fold(self, set)
    }

    fn when(self, condition: bool, set: impl FnOnce(Self) -> Self) -> Self {
        if condition { set(self) } else { self }
    }
}

impl Configure for crate::Analysis {}
impl Configure for crate::Check<'_> {}
impl Configure for crate::Log {}
