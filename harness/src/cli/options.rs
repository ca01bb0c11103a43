//! Options that several commands share.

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

impl Configure for arbcheck::Analysis {}
impl Configure for arbcheck::Check<'_> {}
impl Configure for arbcheck::Log {}
impl Configure for arbcheck::Scenarios {}
