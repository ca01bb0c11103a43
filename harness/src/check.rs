//! The builder that users start a check from.

use crate::rig::or_panic;
use crate::settings::{Replay, Settings};
use crate::target::{Built, Caller, Target};
use crate::{Case, Error, Form, Report, Rig, Verdict, forms};
use arbcheck_adapters::{Build, Hosting, Interrupt, host};
use arbcheck_reports::Shard;
use std::panic::Location;
use std::path::PathBuf;
use std::time::Duration;

/// Where a campaign keeps its findings, unless it is told another place.
const CORPUS: &str = "corpus";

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

    /// Adds an LTL property, written as in a file.
    ///
    /// ```no_run
    /// arbcheck::library("libvendor.so")
    ///     .property("property never-denied for p: G(request(p) -> !deny(p))")
    ///     .assert_conforms();
    /// ```
    pub fn property(self, text: impl Into<String>) -> Self {
        self.with(|settings| settings.spec.properties.push(("properties".into(), text.into())))
    }

    /// Adds the LTL properties in a file.
    pub fn properties(self, path: impl Into<PathBuf>) -> Self {
        self.with(|settings| settings.property_files.push(path.into()))
    }

    /// Also drives it with the processes that this file describes, which fixes the topology and
    /// the names in the report.
    pub fn clients(self, path: impl Into<PathBuf>) -> Self {
        self.with(|settings| settings.clients = Some(path.into()))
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

    /// The findings in this list stay in the report, and do not fail the check.
    /// The default is `accepted.toml` in the corpus, if there is one.
    pub fn accepted(self, path: impl Into<PathBuf>) -> Self {
        self.with(|settings| settings.accepted = Some(path.into()))
    }

    /// Makes it a campaign. That uses every core and the corpus `corpus` unless told otherwise,
    /// and goes on until its time is up or Ctrl-C or SIGTERM comes.
    ///
    /// ```no_run
    /// let night = std::time::Duration::from_secs(8 * 3600);
    /// arbcheck::library("libvendor.so").fuzz().time(night).assert_conforms();
    /// ```
    pub fn fuzz(self) -> Self {
        self.with(|settings| {
            settings.fuzz = true;
            settings.corpus.get_or_insert_with(|| CORPUS.into());
        })
    }

    /// Does one of `count` parts of the search, from 1. `arbcheck report` joins their JSON.
    pub fn shard(self, index: usize, count: usize) -> Self {
        self.with(|settings| settings.shard = Some(Shard { index, count }))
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

    /// Minimises what is replayed. A file may then also hold the bytes that a fuzzer saved.
    ///
    /// ```no_run
    /// arbcheck::library("libvendor.so").replay_file("crash-5ba93c9d").minimise().assert_conforms();
    /// ```
    pub fn minimise(self) -> Self {
        self.with(|settings| settings.minimise = true)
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
    pub fn run(self) -> Result<Report, Error> {
        self.hosted(|built, settings, hosting| built.check(settings, hosting, Caller::Rust))
    }

    #[track_caller]
    fn hosted(
        mut self,
        job: impl FnOnce(Built, &Settings, Hosting) -> Result<Report, Error>,
    ) -> Result<Report, Error> {
        self.settings.outputs.extend(forms::requested(Location::caller()));
        for (_, path) in &self.settings.outputs {
            forms::make_folder(path)?;
            forms::prepare(path, &self.files())?;
        }
        let Self { target, settings, in_process } = self;
        // This process must outlive an interrupt too, to hand on the report.
        let _interrupt = settings.fuzz.then(Interrupt::catch).transpose()?;
        let captures = matches!(&target, Target::Rust(subject) if subject.captures());
        // The second copy of a test may come to other files and flags, so it is told these.
        let order = (settings, target.sources().cloned());
        let work = |(settings, build): (Settings, Option<Build>), hosting| {
            job(build.map_or(target, Target::C).build()?, &settings, hosting)
        };
        if in_process {
            return work(order, Hosting::Shared("that was asked for".into()));
        }
        host(order, captures, work)?
    }

    /// The files that it reads.
    pub(crate) fn files(&self) -> Vec<PathBuf> {
        [self.target.sources().map_or(&[][..], |build| &build.files), &self.settings.files()].concat()
    }

    /// Learns the minimal automaton of one resource, and passes if that refines the spec.
    ///
    /// The priorities are 1, 1 and 2 unless they are fixed. [`extra_states`](Self::extra_states)
    /// sets the guarantee, and [`steps`](Self::steps) and [`time`](Self::time) the budget.
    ///
    /// ```no_run
    /// let report = arbcheck::library("libvendor.so").priorities([1, 1, 2]).learn()?;
    /// println!("{} states, and it also refines {:?}", report.states.unwrap_or(0), report.fits);
    /// # Ok::<(), arbcheck::Error>(())
    /// ```
    #[cfg(feature = "analysis")]
    #[track_caller]
    pub fn learn(self) -> Result<Report, Error> {
        self.hosted(|built, settings, hosting| built.learn(settings, hosting, Caller::Rust))
    }

    /// Runs the check, and prints and returns its report if the implementation conforms.
    ///
    /// # Panics
    ///
    /// With the report, if the verdict is not a pass, and with the cause, if it could not run.
    #[track_caller]
    pub fn assert_conforms(self) -> Report {
        let report = or_panic(self.run());
        assert!(report.verdict == Verdict::Pass, "\n{report}");
        // A pass has news too, such as an accepted finding that is now fixed.
        println!("{report}");
        report
    }

    /// Gets ready to play the cases of a generator, such as a fuzzer.
    pub fn rig(self) -> Result<Rig<'a>, Error> {
        Rig::new(self.target.build()?, self.settings, !self.in_process && Hosting::is_alone())
    }

    /// Plays one case, as [`Rig::assert_passes`] does. Where the check is the same for every case,
    /// one [`rig`](Self::rig) for them all is faster.
    ///
    /// # Panics
    ///
    /// With the report, if the case fails, and with the cause, if it could not run.
    #[track_caller]
    pub fn assert_passes(self, case: &Case) {
        or_panic(self.rig()).assert_passes(case);
    }
}

/// The command has no other thread, and so is its own host.
#[cfg(feature = "cli")]
impl Check<'_> {
    pub(crate) fn run_as_command(
        self,
        progress: &dyn Fn(crate::progress::Progress),
    ) -> Result<Report, Error> {
        // So that what a search has found is reported.
        let searches = self.settings.replays.is_empty() || self.settings.minimise;
        let _interrupt = searches.then(Interrupt::catch).transpose()?;
        let built = self.target.build();
        if Interrupt::has_come() {
            return Err(Error("it was interrupted before the check began".into()));
        }
        built?.check(&self.settings, Hosting::Alone, Caller::Command(progress))
    }

    pub(crate) fn learn_as_command(self) -> Result<Report, Error> {
        self.target.build()?.learn(&self.settings, Hosting::Alone, Caller::Command(&|_| {}))
    }
}
