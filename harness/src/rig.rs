//! Plays cases one at a time, for a generator that has a loop of its own.

use crate::docket::Docket;
use crate::judge::{Brief, Budget, Judge, Seek, Stop};
use crate::settings::{Replay, Settings};
use crate::setup::Setup;
use crate::sources::Run;
use crate::space::Space;
use crate::steering::Steering;
use crate::survey::{declines_all, survey};
use crate::target::{Built, Caller};
use crate::{Case, Error, Report};
use arbcheck_adapters::{Hosting, Journal, Sandbox, Witness, catch_panic};
use arbcheck_oracles::referee::Referee;
use arbcheck_reports::Scenario;
use serde::{Deserialize, Serialize};
use std::cell::Cell;

/// The fresh processes in which a failure may show again before leftover state is blamed for it.
const CONFIRMATIONS: usize = 32;

/// A check that is ready to play any number of cases. [`Check::rig`](crate::Check::rig) makes one.
///
/// Cases are played in this process, where a fuzzer sees their coverage. If the program had one
/// thread when the rig was made, a failure counts only once a fresh process has shown it too, so
/// state that outlives an instance raises no alarm.
///
/// ```
/// use arbcheck::Case;
/// use std::sync::Mutex;
///
/// let rig = arbcheck::try_lock(|| Mutex::new(()), |m| m.try_lock().ok()).rig()?;
/// rig.assert_passes(&Case::from_bytes(b"any bytes at all"));
/// # Ok::<(), arbcheck::Error>(())
/// ```
pub struct Rig<'a> {
    bench: Bench<'a>,
    journal: Journal,
    witness: Option<Witness<Question, Answer>>,
    /// Earlier instances have left state here, so only the witness can judge.
    spoilt: Cell<bool>,
}

/// What the rig and its witness both work with.
struct Bench<'a> {
    built: Built<'a>,
    settings: Settings,
    setup: Setup,
    /// The sizes that the implementation takes.
    space: Space,
    /// Keeps cases away from the accepted findings.
    steering: Steering,
    /// Kept from case to case, for the steps that it has learnt.
    referee: Cell<Option<Referee>>,
}

#[derive(Serialize, Deserialize)]
enum Question {
    Passes { scenario: Scenario, tries: usize },
    Minimise(Scenario),
}

#[derive(Serialize, Deserialize)]
enum Answer {
    Passes(bool),
    Report(Box<Report>),
}

impl<'a> Rig<'a> {
    pub(crate) fn new(built: Built<'a>, settings: Settings, may_fork: bool) -> Result<Self, Error> {
        let sandbox = may_fork.then(Sandbox::new).transpose()?;
        let setup = Setup::new(&*built.subject, &settings, sandbox.as_ref())?;
        let lab = setup.lab(&*built.subject, sandbox.as_ref());
        let space = survey(&lab, &setup.space)?;
        if space.is_declined {
            return Err(declines_all(&*built.subject));
        }
        let steering = Docket::open(&lab, &setup.space, &settings)?.steering();
        let bench = Bench { built, settings, setup, space, steering, referee: None.into() };
        let witness = sandbox.map(|sandbox| Witness::start(sandbox, |question| bench.answer(question)));
        let witness = witness.transpose()?;
        // A fuzzer must have heard of a library's counters before it starts.
        bench.built.subject.open()?;
        Ok(Self { bench, journal: Journal::new(), witness, spoilt: false.into() })
    }

    /// The case as it is played: on a topology that the check allows, and without the inputs that
    /// the spec forbids. Where the arbiter's own choices decide that, they are left out during play.
    pub fn fit(&self, case: &Case) -> Case {
        self.bench.fit(case).into()
    }

    /// Whether the arbiter answers the case as the spec and its properties demand.
    ///
    /// # Panics
    ///
    /// If the case could not be run.
    #[track_caller]
    pub fn passes(&self, case: &Case) -> bool {
        or_panic(self.judge(&self.bench.fit(case)))
    }

    /// As [`passes`](Self::passes), but a failure is minimised and explained.
    ///
    /// # Panics
    ///
    /// With the report, if the case fails. [`Case::shrink`] then leads straight to its minimal trace.
    #[track_caller]
    pub fn assert_passes(&self, case: &Case) {
        let scenario = self.bench.fit(case);
        if or_panic(self.judge(&scenario)) {
            return;
        }
        let report = or_panic(self.minimise(&scenario));
        let Some(finding) = report.findings.iter().find(|finding| !finding.is_accepted()) else {
            panic!("this trace failed once, and passed when it was played again: {}", scenario.to_line());
        };
        case.shrinks_to(finding.scenario());
        panic!("\n{report}");
    }

    fn judge(&self, scenario: &Scenario) -> Result<bool, Error> {
        if !self.spoilt.get() && self.bench.play(scenario, &self.journal)? {
            return Ok(true);
        }
        let Some(witness) = &self.witness else { return Ok(false) };
        let tries = if self.spoilt.get() { 1 } else { CONFIRMATIONS };
        let answer = witness.ask(&Question::Passes { scenario: scenario.clone(), tries })?;
        let passes = matches!(answer, Answer::Passes(true));
        if passes && !self.spoilt.replace(true) {
            eprintln!(
                "arbcheck: this trace failed here and in no fresh process, so state may outlive an instance: {}\n\
                 arbcheck: from now on each case has a process of its own, and gives no coverage",
                scenario.to_line()
            );
        }
        Ok(passes)
    }

    fn minimise(&self, scenario: &Scenario) -> Result<Report, Error> {
        let question = Question::Minimise(scenario.clone());
        match self.witness.as_ref().map(|witness| witness.ask(&question)).transpose()? {
            Some(Answer::Report(report)) => Ok(*report),
            _ => self.bench.minimise(scenario, Hosting::Shared("the cases come from this process".into())),
        }
    }
}

impl Bench<'_> {
    fn fit(&self, case: &Case) -> Scenario {
        case.fit(&self.setup, &self.space)
    }

    /// Whether one run in this process passes.
    fn play(&self, scenario: &Scenario, journal: &Journal) -> Result<bool, Error> {
        let Self { setup: Setup { spec, traits, mode, timeout, .. }, steering, .. } = self;
        if steering.avoids_topology(&scenario.topology) {
            return Ok(true);
        }
        let (seek, budget) = (Seek::AnyFault, Budget::unlimited());
        let patience = *timeout / 16;
        let brief =
            Brief { spec, traits, mode: *mode, steering, seek, budget, patience, interruptible: false };
        let mut driver = self.built.subject.open()?;
        let run = Run::scripted(&scenario.topology, &scenario.inputs);
        let mut referee = self.referee.take().unwrap_or_else(|| Referee::new(spec, run.topology()));
        referee.move_to(run.topology());
        let ended = catch_panic(move || {
            let mut judge = Judge::new(brief, &mut *driver, journal, referee);
            let ended = judge.run(0, |judge| run.play(judge));
            self.referee.set(Some(judge.into_referee()));
            ended
        });
        Ok(matches!(ended, Ok(Ok(_) | Err(Stop::Undecided | Stop::Budget))))
    }

    /// In the witness.
    fn answer(&self, question: Question) -> Result<Answer, Error> {
        match question {
            Question::Passes { scenario, tries } => {
                let sandbox = Sandbox::new()?;
                let lab = self.setup.lab(&*self.built.subject, Some(&sandbox));
                Ok(Answer::Passes(lab.until_failure(&scenario, &self.steering, tries)?.failure.is_none()))
            }
            Question::Minimise(scenario) => {
                Ok(Answer::Report(self.minimise(&scenario, Hosting::Alone)?.into()))
            }
        }
    }

    fn minimise(&self, scenario: &Scenario, hosting: Hosting) -> Result<Report, Error> {
        let replays = vec![Replay::Text(scenario.to_line())];
        self.built.check(
            &Settings { replays, minimise: true, ..self.settings.clone() },
            hosting,
            Caller::Rust,
        )
    }
}

#[track_caller]
pub(crate) fn or_panic<T>(result: Result<T, Error>) -> T {
    match result {
        Ok(value) => value,
        Err(error) => panic!("arbcheck could not run: {error}"),
    }
}
