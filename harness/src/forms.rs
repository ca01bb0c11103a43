//! The files that a report is written to.

use crate::{Error, Report};
use arbcheck_reports::{check_writable, write_atomically};
use serde::{Deserialize, Serialize};
use std::cell::Cell;
use std::fmt::Display;
use std::panic::Location;
use std::path::{Path, PathBuf};

/// Names a folder that gets each check's report in every form.
const FOLDER_VARIABLE: &str = "ARBCHECK_REPORTS";

/// A form in which a report can be saved.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Form {
    /// The whole report, from which `arbcheck report` renders the other forms.
    Json,
    /// Markdown, for the summary of a CI job.
    Markdown,
    /// One self-contained page. It needs the feature `html`.
    #[cfg(feature = "html")]
    Html,
    /// JUnit XML. It needs the feature `junit`.
    #[cfg(feature = "junit")]
    Junit,
}

impl Form {
    const EXTENSIONS: &[(Self, &str)] = &[
        (Self::Json, "json"),
        (Self::Markdown, "md"),
        #[cfg(feature = "html")]
        (Self::Html, "html"),
        #[cfg(feature = "junit")]
        (Self::Junit, "xml"),
    ];

    /// The report in this form.
    pub(crate) fn render(self, report: &Report) -> String {
        match self {
            Self::Json => report.to_json(),
            Self::Markdown => report.to_markdown(),
            #[cfg(feature = "html")]
            Self::Html => report.to_html(),
            #[cfg(feature = "junit")]
            Self::Junit => report.to_junit(),
        }
    }

    pub(crate) fn save(self, report: &Report, path: &Path) -> Result<(), Error> {
        make_folder(path)?;
        write_atomically(path, self.render(report)).map_err(|error| unwritable(path, error))
    }
}

pub(crate) fn make_folder(file: &Path) -> Result<(), Error> {
    file.parent().map_or(Ok(()), std::fs::create_dir_all).map_err(|error| unwritable(file, error))
}

/// Finds out before a run whether the file can be written, and is none of the run's inputs.
pub(crate) fn prepare(path: &Path, inputs: &[PathBuf]) -> Result<(), Error> {
    let is_input =
        |real: PathBuf| inputs.iter().flat_map(|input| input.canonicalize()).any(|input| input == real);
    if path.canonicalize().is_ok_and(is_input) {
        return Err(unwritable(path, "it is also an input"));
    }
    check_writable(path).map_err(|error| unwritable(path, error))
}

pub(crate) fn unwritable(path: &Path, cause: impl Display) -> Error {
    Error(format!("cannot write the report to {}: {cause}; name another file", path.display()))
}

/// The files that the environment asks for, named after the calling test and its file.
pub(crate) fn requested(caller: &Location) -> Vec<(Form, PathBuf)> {
    thread_local!(static CHECKS: Cell<usize> = const { Cell::new(0) });

    let Some(folder) = std::env::var_os(FOLDER_VARIABLE).filter(|folder| !folder.is_empty()) else {
        return Vec::new();
    };
    CHECKS.set(CHECKS.get() + 1);
    let (file, thread) = (caller.file().trim_end_matches(".rs"), std::thread::current());
    let test = thread.name().map_or_else(|| format!("{:?}", thread.id()), String::from);
    let name = format!("{file}-{test}-{}", CHECKS.get());
    let words: Vec<_> =
        name.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty()).collect();
    let stem = Path::new(&folder).join(words.join("-"));
    Form::EXTENSIONS.iter().map(|&(form, extension)| (form, stem.with_extension(extension))).collect()
}
