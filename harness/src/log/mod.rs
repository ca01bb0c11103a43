//! Judges a recorded log, in one pass.
//!
//! `records` reads its lines, and `entries` turns them into inputs and replies for the `audit`.
//! If no priorities are given, the `survey` infers them on the way.

mod audit;
mod clock;
mod dialect;
mod entries;
mod hashing;
mod mark;
mod ranking;
mod records;
mod roll;
mod spellings;
mod survey;
mod text;
mod times;

use crate::invocation::Invocation;
use crate::settings::Settings;
use crate::{Error, Report};
use arbcheck_oracles::spec::Spec;
use arbcheck_reports::Scenario;
use audit::{Alert, Audit, Reading};
use dialect::{Dialect, Mapping};
use entries::{Entries, Rolls};
use hashing::Hashing;
use records::Records;
use roll::Roll;
use std::fmt::Display;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::Instant;

/// Judges the events in a CSV or JSON Lines file, or on standard input if the path is `-`.
///
/// ```no_run
/// let report = arbcheck::log("drive.csv").priorities([1, 1, 2]).event("grant", "acquired").run()?;
/// assert!(report.findings.is_empty(), "{report}");
/// # Ok::<(), arbcheck::Error>(())
/// ```
pub fn log(path: impl Into<PathBuf>) -> Log {
    Log { path: path.into(), ..Log::default() }
}

/// A log that has not been judged yet.
#[derive(Clone, Debug, Default)]
#[must_use = "a log is not read until `run` is called"]
pub struct Log {
    path: PathBuf,
    settings: Settings,
    priorities: Vec<(String, u32)>,
    mapping: Mapping,
    reading: Reading,
    sha256: bool,
}

impl Log {
    fn with(mut self, change: impl FnOnce(&mut Self)) -> Self {
        change(&mut self);
        self
    }

    /// The files that it reads.
    #[cfg(feature = "cli")]
    pub(crate) fn files(&self) -> Vec<PathBuf> {
        [vec![self.path.clone()], self.settings.files()].concat()
    }

    /// The protocol: the name of a built-in spec, or the path of a spec file. The default is `index`.
    pub fn spec(self, name_or_path: &str) -> Self {
        self.with(|log| log.settings.spec.spec = name_or_path.into())
    }

    /// Sets a parameter of the spec.
    pub fn param(self, name: impl Into<String>, value: impl ToString) -> Self {
        self.with(|log| log.settings.spec.params.push((name.into(), value.to_string())))
    }

    /// Adds the LTL properties in a file.
    pub fn properties(self, path: impl Into<PathBuf>) -> Self {
        self.with(|log| log.settings.property_files.push(path.into()))
    }

    /// The priorities of the processes 0, 1, 2 and so on. By default they are inferred from the log.
    pub fn priorities(self, priorities: impl Into<Vec<u32>>) -> Self {
        let numbered = priorities.into().into_iter().enumerate();
        numbered.fold(self, |log, (process, priority)| log.priority(process, priority))
    }

    /// The priority of one process, by the name or number that the log has for it.
    /// If any process is given one, all must be, in the order that the arbiter counts them in.
    pub fn priority(self, process: impl ToString, priority: u32) -> Self {
        self.with(|log| log.priorities.push((process.to_string(), priority)))
    }

    /// What the log calls the column `event`, `process`, `resource` or `time`.
    pub fn column(self, ours: impl Into<String>, theirs: impl Into<String>) -> Self {
        self.with(|log| log.mapping.columns.push((ours.into(), theirs.into())))
    }

    /// A word that the log has for an event, such as `grant`. The lines of an `ignore` are skipped,
    /// and to ignore `*` skips every line whose event is unknown.
    pub fn event(self, ours: impl Into<String>, theirs: impl Into<String>) -> Self {
        self.with(|log| log.mapping.events.push((ours.into(), theirs.into())))
    }

    /// The names of the columns, for a log that has no header.
    pub fn header(self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.with(|log| log.mapping.header = names.into_iter().map(Into::into).collect())
    }

    /// Tells apart processes, and resources, whose names differ only in case.
    pub fn case_sensitive(self) -> Self {
        self.with(|log| log.mapping.case_matters = true)
    }

    /// Lets replies lag behind later inputs, as those of an arbiter behind a mailbox do.
    pub fn deferred(self) -> Self {
        self.with(|log| log.reading.deferred = true)
    }

    /// Lets the log start while resources are held.
    pub fn mid_run(self) -> Self {
        self.with(|log| log.reading.mid_run = true)
    }

    /// Reads only grants, frees and revokes, as is done unasked with a log that has no requests.
    pub fn holds_only(self) -> Self {
        self.with(|log| log.reading.holds_only = true)
    }

    /// Stops at the first finding.
    pub fn fail_fast(self) -> Self {
        self.with(|log| log.reading.fail_fast = true)
    }

    /// Records the SHA-256 of the log in the report. That slows the reading.
    pub fn sha256(self) -> Self {
        self.with(|log| log.sha256 = true)
    }

    /// Reads the log. An error means that it could not be judged; a fault is a finding in the report.
    pub fn run(self) -> Result<Report, Error> {
        self.read(None)
    }

    /// As [`run`](Self::run), and passes on a line of text for each fault as soon as it is read.
    #[cfg(feature = "cli")]
    pub(crate) fn follow(self, mut alert: impl FnMut(&str)) -> Result<Report, Error> {
        self.read(Some(&mut alert))
    }

    fn read(self, alert: Option<Alert>) -> Result<Report, Error> {
        let started = Instant::now();
        let spec = self.settings.load_spec()?;
        let mut source = self.open().map_err(|error| {
            Error(format!("cannot read the log {}: {error}; check the path", self.name()))
        })?;
        let mut report;
        if self.sha256 {
            let mut source = Hashing::new(source);
            report = self.audit(&spec, &mut source, alert)?;
            let is_whole = !self.reading.fail_fast || report.findings.is_empty();
            report.provenance.files.extend(is_whole.then(|| source.finish(self.name())));
        } else {
            report = self.audit(&spec, &mut source, alert)?;
        }
        report.provenance.command = self.command();
        Ok(Report { subject: self.name(), seconds: started.elapsed().as_secs_f64(), ..report })
    }

    fn audit(&self, spec: &Spec, source: &mut dyn Read, alert: Option<Alert>) -> Result<Report, Error> {
        let dialect = Dialect::new(&self.mapping).map_err(Error)?;
        let case_matters = self.mapping.case_matters;
        let processes = match &self.priorities[..] {
            [] => Roll::open_to_processes(case_matters),
            given => {
                Roll::closed(given.iter().map(|(name, _)| name.as_str()), case_matters).map_err(Error)?
            }
        };
        let rolls = Rolls { processes, resources: Roll::open_to_resources(case_matters) };
        let priorities = self.priorities.iter().map(|&(_, priority)| priority).collect();
        let audit = Audit::new(spec, priorities, self.reading).map_err(Error)?;
        let run = |records| audit.run(records, Entries::new(rolls, &dialect), alert);
        Records::new(source, &dialect).and_then(run).map_err(|Flaw { line, message }| {
            Error(format!("{}:{line}: {}", self.name(), arbcheck_reports::printable(&message)))
        })
    }

    /// The command that reads the log in the same way.
    fn command(&self) -> String {
        let mut words = vec!["arbcheck".into(), "monitor".into(), self.path.display().to_string()];
        words.extend(Invocation::new(None, &self.settings).into_words());
        let (names, priorities): (Vec<_>, Vec<_>) = self.priorities.iter().cloned().unzip();
        let priorities = if names.iter().enumerate().all(|(number, name)| *name == number.to_string()) {
            Scenario::priorities_text(&priorities)
        } else {
            let named: Vec<_> =
                self.priorities.iter().map(|(name, level)| format!("{name}={level}")).collect();
            named.join(",")
        };
        let pair = |option| move |(ours, theirs): &(String, String)| (option, format!("{ours}={theirs}"));
        let options = [("--priorities", priorities), ("--header", self.mapping.header.join(","))]
            .into_iter()
            .chain(self.mapping.columns.iter().map(pair("--column")))
            .chain(self.mapping.events.iter().map(pair("--event")));
        words.extend(
            options.filter(|(_, value)| !value.is_empty()).flat_map(|(option, value)| [option.into(), value]),
        );
        let Reading { deferred, mid_run, holds_only, fail_fast } = self.reading;
        let switches = [
            ("--case-sensitive", self.mapping.case_matters),
            ("--deferred", deferred),
            ("--mid-run", mid_run),
            ("--holds-only", holds_only),
            ("--fail-fast", fail_fast),
        ];
        words.extend(switches.into_iter().filter(|&(_, on)| on).map(|(switch, _)| switch.into()));
        shell_words::join(words)
    }

    fn is_standard_input(&self) -> bool {
        self.path == Path::new("-")
    }

    fn open(&self) -> io::Result<Box<dyn Read>> {
        Ok(if self.is_standard_input() { Box::new(io::stdin()) } else { Box::new(File::open(&self.path)?) })
    }

    fn name(&self) -> String {
        if self.is_standard_input() { "standard input".into() } else { self.path.display().to_string() }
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
}
