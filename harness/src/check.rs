//! The builder that users start a check from.

use crate::invocation::Invocation;
use crate::session::Session;
use crate::settings::{Replay, Settings};
use crate::{Error, Form, Report, Verdict, forms, provenance};
use arbcheck_adapters::{Build, Hosting, Subject, host};
use std::panic::Location;
use std::path::PathBuf;
use std::time::Duration;

/// The implementation under test.
pub(crate) enum Target<'a> {
    Rust(Box<dyn Subject + 'a>),
    C(Build),
}

/// How far a running check has come.
#[derive(Clone, Copy, Debug)]
#[doc(hidden)]
pub struct Progress {
    pub steps: u64,
    pub findings: usize,
}

/// A check that has not run yet. Every setting has a default that finds faults.
///
/// ```no_run
/// arbcheck::library("libvendor.so").spec("fifo").param("capacity", "4").assert_conforms();
/// ```
#[must_use = "a check does nothing until `run` or `assert_conforms` is called"]
pub struct Check<'a> {
    target: Target<'a>,
    settings: Settings,
    in_process: bool,
}

impl<'a> Check<'a> {
    pub(crate) fn new(target: Target<'a>) -> Self {
        Self { target, settings: Settings::default(), in_process: false }
    }

    fn with(mut self, change: impl FnOnce(&mut Settings)) -> Self {
        change(&mut self.settings);
        self
    }

    /// The protocol: the name of a built-in spec, or the path of a spec file. The default is `index`.
    pub fn spec(self, name_or_path: &str) -> Self {
        self.with(|settings| settings.spec.spec = name_or_path.into())
    }

    /// Sets a parameter of the spec.
    pub fn param(self, name: impl Into<String>, value: impl ToString) -> Self {
        self.with(|settings| settings.spec.params.push((name.into(), value.to_string())))
    }

    /// Adds LTL properties, written as in a file.
    ///
    /// ```no_run
    /// arbcheck::library("libvendor.so")
    ///     .properties("property never-denied for p: G(request(p) -> !deny(p))")
    ///     .assert_conforms();
    /// ```
    pub fn properties(self, text: impl Into<String>) -> Self {
        self.with(|settings| settings.spec.properties.push(("properties".into(), text.into())))
    }

    /// Adds the LTL properties in a file.
    pub fn properties_file(self, path: impl Into<PathBuf>) -> Self {
        self.with(|settings| settings.property_files.push(path.into()))
    }

    /// Fixes the number of processes. By default many are tried.
    pub fn processes(self, count: usize) -> Self {
        self.with(|settings| settings.processes = Some(count))
    }

    /// Fixes the number of resources. By default many are tried.
    pub fn resources(self, count: usize) -> Self {
        self.with(|settings| settings.resources = Some(count))
    }

    /// Fixes the priority of each process, and so their number. The larger outranks the smaller.
    pub fn priorities(self, priorities: impl Into<Vec<u32>>) -> Self {
        self.with(|settings| settings.priorities = Some(priorities.into()))
    }

    /// Repeats the run whose report names this seed. By default each run draws its own.
    pub fn seed(self, seed: u64) -> Self {
        self.with(|settings| settings.seed = Some(seed))
    }

    /// Sends about this many inputs in all.
    pub fn steps(self, steps: u64) -> Self {
        self.with(|settings| settings.steps = Some(steps))
    }

    /// Searches for this long. Shrinking a finding takes time of its own.
    pub fn time(self, time: Duration) -> Self {
        self.with(|settings| settings.time = Some(time))
    }

    /// The number of worker processes. The findings for a seed do not depend on it.
    pub fn jobs(self, jobs: usize) -> Self {
        self.with(|settings| settings.jobs = Some(jobs))
    }

    /// Calls one arbiter from this many threads at once, and checks that each history is
    /// linearizable. A Rust type must come from [`shared`](crate::shared).
    pub fn threads(self, threads: usize) -> Self {
        self.with(|settings| settings.threads = Some(threads))
    }

    /// Lets processes free from inside the grant or rescind that a C library sends them.
    pub fn callbacks(self) -> Self {
        self.with(|settings| settings.callbacks = true)
    }

    /// Compiles the C sources with these sanitizers, as in `-fsanitize=address,undefined`.
    pub fn sanitize(mut self, sanitizers: impl Into<String>) -> Self {
        if let Target::C(build) = &mut self.target {
            build.sanitize = Some(sanitizers.into());
        }
        self
    }

    /// How long one call may take before it counts as a hang. The default is 2 seconds.
    pub fn timeout(self, timeout: Duration) -> Self {
        self.with(|settings| settings.timeout = Some(timeout))
    }

    /// Also runs the complete suite for implementations with this many states more than the spec.
    /// If that cannot finish, the check is inconclusive.
    pub fn extra_states(self, states: usize) -> Self {
        self.with(|settings| settings.extra_states = Some(states))
    }

    /// Sends no number that is out of range, even where the spec defines the answer.
    pub fn valid_numbers_only(self) -> Self {
        self.with(|settings| settings.valid_numbers_only = true)
    }

    /// Replays the traces in this folder first, and saves each finding there.
    pub fn corpus(self, folder: impl Into<PathBuf>) -> Self {
        self.with(|settings| settings.corpus = Some(folder.into()))
    }

    /// Plays only this trace, and any others given so. Each finding prints its own.
    ///
    /// ```no_run
    /// arbcheck::library("libvendor.so")
    ///     .replay("priorities 1,2; resources 1; request 0 0; request 1 0; free 0 0")
    ///     .assert_conforms();
    /// ```
    pub fn replay(self, trace: impl Into<String>) -> Self {
        self.with(|settings| settings.replays.push(Replay::Text(trace.into())))
    }

    /// As [`replay`](Self::replay), for a trace in a file.
    pub fn replay_file(self, path: impl Into<PathBuf>) -> Self {
        self.with(|settings| settings.replays.push(Replay::File(path.into())))
    }

    /// Saves the report, whatever its verdict. Missing folders are created.
    ///
    /// With no change to a test, `ARBCHECK_REPORTS=DIR cargo test` saves each report in every form.
    ///
    /// ```no_run
    /// use arbcheck::Form;
    ///
    /// arbcheck::library("libvendor.so").save(Form::Json, "target/vendor.json").assert_conforms();
    /// ```
    pub fn save(self, form: Form, path: impl Into<PathBuf>) -> Self {
        self.with(|settings| settings.outputs.push((form, path.into())))
    }

    /// Calls the implementation in this process, as a debugger needs. A crash or a hang then has
    /// no trace, and state that outlives an instance looks like a fault.
    pub fn in_process(self) -> Self {
        Self { in_process: true, ..self }
    }

    /// Runs the check. An error means that it could not run; a fault is a finding in the report.
    ///
    /// In a test, the check runs in a second copy of the test program, which repeats what the
    /// test did before this call.
    #[track_caller]
    pub fn run(mut self) -> Result<Report, Error> {
        self.settings.outputs.extend(forms::requested(Location::caller()));
        let hint = |replay: &Replay| format!(".{}", replay.call());
        let work = |settings: Settings, hosting| self.target.check(&settings, hosting, &|_| {}, &hint);
        if self.in_process {
            return work(self.settings.clone(), Hosting::Shared("that was asked for".into()));
        }
        host(
            self.settings.clone(),
            matches!(&self.target, Target::Rust(subject) if subject.captures()),
            work,
        )?
    }

    /// Runs the check, and returns its report if the implementation conforms.
    ///
    /// # Panics
    ///
    /// With the report, if the verdict is not a pass, and with the cause, if it could not run.
    #[track_caller]
    pub fn assert_conforms(self) -> Report {
        match self.run() {
            Ok(report) if report.verdict == Verdict::Pass => report,
            Ok(report) => panic!("\n{report}"),
            Err(error) => panic!("arbcheck could not run: {error}"),
        }
    }

    /// Runs the check from a program that has no other thread.
    #[doc(hidden)]
    pub fn run_as_command(self, progress: &dyn Fn(Progress)) -> Result<Report, Error> {
        self.target.check(&self.settings, Hosting::Alone, progress, &|replay| self.replay_command(replay))
    }

    fn replay_command(&self, replay: &Replay) -> String {
        Invocation::new(self.target.build(), &self.settings)
            .replaying(std::slice::from_ref(replay))
            .command("replay")
    }
}

impl Target<'_> {
    fn build(&self) -> Option<&Build> {
        match self {
            Self::Rust(_) => None,
            Self::C(build) => Some(build),
        }
    }

    fn check(
        &self,
        settings: &Settings,
        hosting: Hosting,
        progress: &dyn Fn(Progress),
        replay_hint: &dyn Fn(&Replay) -> String,
    ) -> Result<Report, Error> {
        let library;
        let subject = match self {
            Self::Rust(subject) => &**subject,
            Self::C(build) => {
                library = build.compile()?;
                &library
            }
        };
        // The files may be rebuilt during a long check, so they are hashed before it.
        let files = self.build().map(provenance::build_files).unwrap_or_default();
        let mut report = Session { subject, settings, progress, replay_hint }.run(hosting)?;
        provenance::record(&mut report, self.build(), files, settings);
        settings.outputs.iter().try_for_each(|(form, path)| form.save(&report, path))?;
        Ok(report)
    }
}
