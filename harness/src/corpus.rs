//! A folder of traces: those that people wrote, and one for each finding.

use crate::files::{decode, read_bytes, read_text};
use crate::{Case, Error};
use arbcheck_reports::{Finding, Scenario, write_atomically};
use std::fmt::Display;
use std::path::{Path, PathBuf};
use walkdir::{DirEntry, WalkDir};

const EXTENSION: &str = "trace";

pub(crate) struct Corpus {
    folder: PathBuf,
    spec: String,
}

/// A file of the corpus.
pub(crate) struct Saved {
    pub path: PathBuf,
    pub scenario: Scenario,
    /// How it failed, if it was saved as a finding under this spec.
    pub shows: Option<String>,
}

impl Corpus {
    pub fn new(folder: &Path, spec: &str) -> Self {
        Self { folder: folder.into(), spec: spec.into() }
    }

    /// Creates the folder if need be.
    pub fn open(folder: &Path, spec: &str) -> Result<Self, Error> {
        let corpus = Self::new(folder, spec);
        std::fs::create_dir_all(folder).map_err(|error| corpus.unwritable(error))?;
        Ok(corpus)
    }

    /// Finds out now whether a finding could be saved later.
    pub fn check_writable(&self) -> Result<(), Error> {
        tempfile::tempfile_in(&self.folder).map(drop).map_err(|error| self.unwritable(error))
    }

    /// Every trace in the folder and below it, in the order of the names.
    pub fn traces(&self) -> Result<Vec<Saved>, Error> {
        let is_visible =
            |entry: &DirEntry| entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".");
        let mut traces = Vec::new();
        for entry in WalkDir::new(&self.folder)
            .follow_links(true)
            .sort_by_file_name()
            .into_iter()
            .filter_entry(is_visible)
        {
            match entry.map(DirEntry::into_path) {
                Ok(path) if is_trace(&path) => traces.extend(self.read(path)?),
                // Another job has just renamed its draft.
                Err(error) if error.path().is_some_and(|path| path.symlink_metadata().is_err()) => {}
                Err(error) => {
                    return Err(Error(format!("cannot read the corpus: {error}; check the folder")));
                }
                Ok(_) => {}
            }
        }
        Ok(traces)
    }

    /// `None` if there is no such file, as when another job has just replaced it with a shorter trace.
    fn read(&self, path: PathBuf) -> Result<Option<Saved>, Error> {
        let text = match read_text(&path, "trace") {
            Err(_) if !path.exists() => return Ok(None),
            text => text?,
        };
        let mark = format!("# {}", self.mark());
        let shows = text.lines().find_map(|line| Some(line.strip_prefix(&mark)?.trim().to_owned()));
        Ok(Some(Saved { scenario: parse(path.display().to_string(), &text)?.1, path, shows }))
    }

    /// Saves the finding under its id, unless a file of that name `is_same` fault already.
    /// Also says whether the file is new.
    pub fn save(
        &self,
        finding: &Finding,
        mut is_same: impl FnMut(&Saved) -> bool,
    ) -> Result<(PathBuf, bool), Error> {
        let Finding { id, cause, .. } = finding;
        let (mut path, mut namesakes) = (self.folder.join(format!("finding-{id}.{EXTENSION}")), 1);
        while let Some(saved) = self.read(path.clone())? {
            if is_same(&saved) {
                return Ok((path, false));
            }
            namesakes += 1;
            path.set_file_name(format!("finding-{id}-{namesakes}.{EXTENSION}"));
        }
        let comment = format!("{}{}\n{cause}", self.mark(), finding.shows());
        write_atomically(&path, finding.scenario().to_text(&comment))
            .map_err(|error| self.unwritable(error))?;
        Ok((path, true))
    }

    /// How the comment starts by which a finding is known.
    fn mark(&self) -> String {
        format!("Finding under the spec {}: ", self.spec)
    }

    fn unwritable(&self, error: impl Display) -> Error {
        let folder = self.folder.display();
        Error(format!("cannot save findings in {folder}: {error}; name a corpus that can be written"))
    }
}

fn is_trace(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(EXTENSION))
}

pub(crate) fn load(path: &Path) -> Result<(String, Scenario), Error> {
    parse(path.display().to_string(), &read_text(path, "trace")?)
}

/// The case in a fuzzer's file. `None` if the file is meant as a trace.
pub(crate) fn load_artifact(path: &Path) -> Result<Option<Case>, Error> {
    let bytes = read_bytes(path, "file")?;
    let is_line_of_a_trace = |line: &str| {
        let line = line.trim_start().to_ascii_lowercase();
        ["arbcheck trace", "priorit", "processes", "resources", "request ", "free "]
            .iter()
            .any(|start| line.starts_with(start))
    };
    let is_text = is_trace(path) || decode(&bytes).lines().any(is_line_of_a_trace);
    Ok((!is_text).then(|| Case::from_bytes(&bytes)))
}

pub(crate) fn parse(name: String, text: &str) -> Result<(String, Scenario), Error> {
    let scenario = Scenario::parse(&name, text).map_err(|error| Error(error.to_string()))?;
    Ok((name, scenario))
}
