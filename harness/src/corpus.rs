//! A folder of saved traces.

use crate::Error;
use crate::settings::read_text;
use arbcheck_reports::{Finding, Scenario, write_atomically};
use std::path::{Path, PathBuf};

pub(crate) struct Corpus(PathBuf);

impl Corpus {
    /// Creates the folder if need be, and makes sure now that a finding could be saved in it.
    pub fn open(folder: &Path) -> Result<Self, Error> {
        let corpus = Self(folder.into());
        std::fs::create_dir_all(folder)
            .and_then(|()| tempfile::tempfile_in(folder))
            .map_err(|error| corpus.unusable(&error))?;
        Ok(corpus)
    }

    /// Every `.trace` file with its name, in the order of the names.
    pub fn traces(&self) -> Result<Vec<(String, Scenario)>, Error> {
        let entries =
            std::fs::read_dir(&self.0).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
        let mut paths: Vec<PathBuf> = entries.map_err(|error| self.unusable(&error))?;
        paths
            .retain(|path| path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("trace")));
        paths.sort();
        paths.iter().map(|path| load(path)).collect()
    }

    /// Saves the trace under a name that depends on its content, so never twice.
    pub fn save(&self, finding: &Finding) -> Result<PathBuf, Error> {
        let scenario = finding.scenario();
        // FNV-1a, because the name must be the same on every platform and in every release.
        let hash = scenario.to_line().bytes().fold(0xCBF2_9CE4_8422_2325_u64, |hash, byte| {
            (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01B3)
        });
        let path = self.0.join(format!("{hash:016x}.trace"));
        if !path.exists() {
            let comment = format!("Violates {}. {}", finding.violates.join(", "), finding.cause);
            write_atomically(&path, scenario.to_text(&comment)).map_err(|error| self.unusable(&error))?;
        }
        Ok(path)
    }

    fn unusable(&self, error: &std::io::Error) -> Error {
        Error(format!(
            "cannot use {} as the corpus: {error}; name a folder that you can write to",
            self.0.display()
        ))
    }
}

pub(crate) fn load(path: &Path) -> Result<(String, Scenario), Error> {
    parse(path.display().to_string(), &read_text(path, "trace")?)
}

pub(crate) fn parse(name: String, text: &str) -> Result<(String, Scenario), Error> {
    let scenario = Scenario::parse(&name, text).map_err(|error| Error(error.to_string()))?;
    Ok((name, scenario))
}
