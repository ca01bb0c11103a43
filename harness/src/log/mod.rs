//! Judges a recorded log.
//!
//! `records` reads its lines, and `exchanges` groups each input with its replies for the `audit`.
//! If no priorities are given, a `survey` first reads the log once to infer them.

mod audit;
mod exchanges;
mod records;
mod roll;
mod survey;

use crate::settings::Settings;
use crate::{Error, Report};
use arbcheck_oracles::spec::Spec;
use audit::Audit;
use exchanges::Exchanges;
use roll::Roll;
use std::fmt::Display;
use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::{Path, PathBuf};
use std::time::Instant;

/// Judges the events in a CSV or JSON Lines file, or on standard input if the path is `-`.
///
/// ```no_run
/// let report = arbcheck::log("drive.csv").priorities([1, 1, 2]).run()?;
/// assert!(report.findings.is_empty(), "{report}");
/// # Ok::<(), arbcheck::Error>(())
/// ```
pub fn log(path: impl Into<PathBuf>) -> Log {
    Log { path: path.into(), settings: Settings::default(), priorities: Vec::new() }
}

/// A log that has not been judged yet.
#[derive(Clone, Debug)]
#[must_use = "a log is not read until `run` is called"]
pub struct Log {
    path: PathBuf,
    settings: Settings,
    priorities: Vec<(String, u32)>,
}

impl Log {
    /// The protocol: the name of a built-in spec, or the path of a spec file. The default is `index`.
    pub fn spec(mut self, name_or_path: &str) -> Self {
        self.settings.spec.spec = name_or_path.into();
        self
    }

    /// Sets a parameter of the spec.
    pub fn param(mut self, name: impl Into<String>, value: impl ToString) -> Self {
        self.settings.spec.params.push((name.into(), value.to_string()));
        self
    }

    /// Adds the LTL properties in a file.
    pub fn properties_file(mut self, path: impl Into<PathBuf>) -> Self {
        self.settings.property_files.push(path.into());
        self
    }

    /// The priorities of the processes 0, 1, 2 and so on. By default they are inferred from the log.
    pub fn priorities(self, priorities: impl Into<Vec<u32>>) -> Self {
        priorities
            .into()
            .into_iter()
            .enumerate()
            .fold(self, |log, (process, priority)| log.priority(process, priority))
    }

    /// The priority of one process, by the name or number that the log has for it.
    /// If any process is given one, all must be.
    pub fn priority(mut self, process: impl ToString, priority: u32) -> Self {
        self.priorities.push((process.to_string(), priority));
        self
    }

    /// Reads the log. An error means that it could not be judged; a fault is a finding in the report.
    pub fn run(self) -> Result<Report, Error> {
        let started = Instant::now();
        let spec = self.settings.load_spec()?;
        let report = if self.priorities.is_empty() {
            let mut file = self.open_for_two_passes().map_err(|error| self.unreadable(error))?;
            let priorities = survey::priorities(&spec, self.exchanges(&file, Roll::open_to_processes())?)?;
            file.rewind().map_err(|error| self.unreadable(error))?;
            let mut report = self.audit(&spec, &priorities, file)?;
            report.notes.extend(survey::note(&spec, &priorities));
            report
        } else {
            self.audit(&spec, &self.priorities, self.open().map_err(|error| self.unreadable(error))?)?
        };
        Ok(Report { subject: self.name(), seconds: started.elapsed().as_secs_f64(), ..report })
    }

    fn audit(&self, spec: &Spec, priorities: &[(String, u32)], source: impl Read) -> Result<Report, Error> {
        let (names, priorities): (Vec<_>, Vec<_>) = priorities.iter().cloned().unzip();
        Audit::run(spec, priorities, self.exchanges(source, Roll::closed(&names).map_err(Error)?)?)
    }

    fn exchanges<'a>(&self, source: impl Read + 'a, processes: Roll) -> Result<Exchanges<'a>, Error> {
        Exchanges::new(self.name(), source, processes)
    }

    fn is_standard_input(&self) -> bool {
        self.path == Path::new("-")
    }

    fn open(&self) -> io::Result<Box<dyn Read>> {
        Ok(if self.is_standard_input() { Box::new(io::stdin()) } else { Box::new(File::open(&self.path)?) })
    }

    /// A pipe cannot be read twice, so it is copied to a temporary file.
    fn open_for_two_passes(&self) -> io::Result<File> {
        if !self.is_standard_input() && self.path.is_file() {
            return File::open(&self.path);
        }
        let mut copy = tempfile::tempfile()?;
        io::copy(&mut self.open()?, &mut copy)?;
        copy.rewind()?;
        Ok(copy)
    }

    fn name(&self) -> String {
        if self.is_standard_input() { "standard input".into() } else { self.path.display().to_string() }
    }

    fn unreadable(&self, error: io::Error) -> Error {
        Error(format!("cannot read the log {}: {error}; check the path", self.name()))
    }
}

/// What is wrong at a line of a log, and the remedy.
struct Flaw {
    line: u64,
    message: String,
}

impl Flaw {
    fn new(line: u64, message: impl Display) -> Self {
        Self { line, message: message.to_string() }
    }

    fn in_log(self, name: &str) -> Error {
        Error(format!("{name}:{}: {}", self.line, arbcheck_reports::printable(&self.message)))
    }
}
