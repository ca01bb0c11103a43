//! The scenarios that ship with arbcheck, and seeds for a fuzzer.

use crate::corpus::Corpus;
use crate::plan::Plan;
use crate::settings::Settings;
use crate::space::Space;
use crate::{Case, Error};
use arbcheck_adapters::Traits;
use arbcheck_reports::Scenario;
use include_dir::{Dir, include_dir};
use sha2::{Digest, Sha256};
use std::collections::BTreeMap;

/// A folder for each built-in spec.
static BUILTIN: Dir = include_dir!("$CARGO_MANIFEST_DIR/corpus");

/// The name and the text of each built-in scenario.
pub fn named(settings: &Settings) -> Result<Vec<(String, &'static str)>, Error> {
    let spec = settings.load_spec()?;
    let folder = BUILTIN.get_dir(spec.name()).ok_or_else(|| {
        Error(format!("the spec `{}` has no built-in scenarios: name the one that it extends", spec.name()))
    })?;
    let named = |file: &'static include_dir::File| {
        Some((file.path().file_name()?.to_str()?.to_owned(), file.contents_utf8()?))
    };
    Ok(folder.files().filter_map(named).collect())
}

/// The complete suite, the built-in scenarios and those of the corpus, each named by its content.
pub fn seeds(settings: &Settings) -> Result<BTreeMap<String, Case>, Error> {
    let spec = settings.load_spec()?;
    let space = Space::new(settings, &Traits::default(), &spec)?;
    // A spec that offers choices has no complete suite.
    let suite = Plan::new(&spec, &space, &[]).proof(0).ok();
    let runs =
        suite.iter().flat_map(|suite| (0..suite.source.runs()).filter_map(|run| suite.source.run(run)));
    let mut cases: Vec<Case> = runs
        .map(|run| Scenario { topology: run.topology().clone(), inputs: run.script.into() }.into())
        .collect();
    for (_, text) in named(settings).unwrap_or_default() {
        cases.push(text.parse()?);
    }
    if let Some(folder) = &settings.corpus {
        cases.extend(
            Corpus::new(folder, spec.name()).traces()?.into_iter().map(|saved| saved.scenario.into()),
        );
    }
    Ok(cases.into_iter().map(|case| (format!("{:.16x}", Sha256::digest(case.to_bytes())), case)).collect())
}
