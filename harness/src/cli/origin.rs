//! Where a project gets arbcheck from, so that the files of `init` get the same one.

use serde_json::Value;
use std::path::Path;
use toml::Table;

/// The checkout, as the manual has it, for a project that names none.
const BESIDE: &str = "../arbcheck/harness";

/// The keys of a dependency in `Cargo.toml` that say where it comes from.
pub(super) struct Origin(Vec<(&'static str, String)>);

impl Origin {
    pub fn of(manifest: &Table) -> Self {
        let entry = ["dev-dependencies", "dependencies"]
            .iter()
            .find_map(|table| manifest.get(*table)?.get("arbcheck"));
        let value = |key| entry?.get(key).or(entry.filter(|_| key == "version"))?.as_str();
        let keys = ["path", "git", "branch", "tag", "rev", "registry", "version"].into_iter();
        let keys: Vec<_> = keys.filter_map(|key| Some((key, value(key)?.to_owned()))).collect();
        Self(if keys.is_empty() { vec![("path", BESIDE.into())] } else { keys })
    }

    /// As the arguments of `cargo install`.
    pub fn to_arguments(&self) -> String {
        let options = self.0.iter().flat_map(|(key, value)| [format!("--{key}"), value.clone()]);
        let words: Vec<_> = match &self.0[0] {
            ("path", _) => options.take(2).collect(),
            _ => options.chain(["arbcheck".into()]).collect(),
        };
        shell_words::join(words)
    }

    /// As keys in the manifest of a crate one folder further down.
    pub fn to_nested_keys(&self) -> String {
        let key = |(key, value): &(&str, String)| {
            let value =
                if *key == "path" { &Path::new("..").join(value).display().to_string() } else { value };
            format!("{key} = {}", Value::from(&**value))
        };
        self.0.iter().map(key).collect::<Vec<_>>().join(", ")
    }
}
