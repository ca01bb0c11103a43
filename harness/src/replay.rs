//! The checks that play only the traces which they are given.

use crate::campaign::Campaign;
use crate::diagnosis::describe;
use crate::docket::Docket;
use crate::judge::Budget;
use crate::lab::Lab;
use crate::ledger::Ledger;
use crate::session::Session;
use crate::settings::Replay;
use crate::setup::Setup;
use crate::space::Space;
use crate::steering::Steering;
use crate::summary::summarise_runs;
use crate::survey::survey;
use crate::{Error, corpus};
use arbcheck_reports::{Finding, Minimality, Replays, Report, Scenario};

/// A trace is played this often before it counts as having nothing to minimise.
const TRIES: usize = 64;

impl Session<'_> {
    /// Plays the traces as they are.
    pub fn replay(&self, lab: &Lab, space: &Space) -> Result<Report, Error> {
        let (mut ledger, mut findings) = (Ledger::new(&lab.spec), Vec::new());
        for replay in &self.settings.replays {
            let (name, scenario) = load(lab, space, replay)?;
            let as_given = |failure| describe(lab, &failure, 1);
            let (played, finding) = lab.examine_failure(&scenario, &Steering::default(), 1, as_given)?;
            ledger.add(&played);
            match finding {
                Some(finding) => findings.push(Finding {
                    minimality: Minimality::AsGiven,
                    replays: Replays { failed: 1, of: 1 },
                    replay: (self.replay_hint)(&Replay::Text(finding.scenario().to_line())),
                    ..finding
                }),
                None => self.confirm_played(lab, &name, &scenario, &played)?,
            }
        }
        Ok(summarise_runs(&lab.spec, &ledger, findings))
    }

    /// Plays the traces and fuzzers' files, and minimises those that fail.
    pub fn minimise(&self, lab: &Lab, setup: &Setup) -> Result<Report, Error> {
        let (space, docket) = (survey(lab, &setup.space)?, Docket::open(lab, &setup.space, self.settings)?);
        let mut campaign = Campaign::new(lab, &space, docket, Budget::unlimited(), 1, self.progress);
        for replay in &self.settings.replays {
            if let Replay::File(path) = replay
                && let Some(case) = corpus::load_artifact(path)?
            {
                campaign.pursue(&case.fit(setup, &space), TRIES)?;
                continue;
            }
            let (name, scenario) = load(lab, &setup.space, replay)?;
            if let Some(played) = campaign.pursue(&scenario, TRIES)? {
                self.confirm_played(lab, &name, &scenario, &played)?;
            }
        }
        campaign.follow_up()?;
        self.conclude(lab, campaign)
    }

    /// A trace that did not fail has passed only if all of it was sent.
    fn confirm_played(
        &self,
        lab: &Lab,
        name: &str,
        scenario: &Scenario,
        played: &Ledger,
    ) -> Result<(), Error> {
        if played.runs == 0 {
            let subject = self.subject.name();
            return Err(Error(format!("{name}: {subject} declines its topology; change that in the trace")));
        }
        let Some(at) = played.withheld else { return Ok(()) };
        let (number, input, spec) = (at + 1, scenario.inputs[at], lab.spec.name());
        Err(Error(format!(
            "{name}: input {number}, `{input}`, cannot be sent there: the spec `{spec}` forbids it, or the \
             implementation has no such input; remove it, or choose the trace's spec"
        )))
    }
}

fn load(lab: &Lab, space: &Space, replay: &Replay) -> Result<(String, Scenario), Error> {
    let (name, scenario) = match replay {
        Replay::Text(text) => corpus::parse("the trace".into(), text)?,
        Replay::File(path) => corpus::load(path)?,
    };
    space.admit(&lab.spec, &name, &scenario.topology).map(|()| (name, scenario))
}
