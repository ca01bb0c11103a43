//! One whole check, from the settings to the report.

use crate::Error;
use crate::axis::Axis;
use crate::campaign::Campaign;
use crate::docket::{Closed, Docket};
use crate::judge::{Budget, Seek};
use crate::lab::{Errand, Lab};
use crate::plan::{Batch, Plan};
use crate::progress::Progress;
use crate::settings::{Replay, Settings};
use crate::setup::Setup;
use crate::shard::share;
use crate::space::Space;
use crate::steering::Steering;
use crate::summary::summarise_runs;
use crate::survey::{declines_all, survey};
use arbcheck_adapters::{Hosting, Interrupt, Sandbox, Subject};
use arbcheck_oracles::spec::Spec;
use arbcheck_oracles::violates::{CONFORMANCE, CRASH, EXIT, PANIC};
use arbcheck_reports::{Finding, Names, Report, Shard, Verdict};
use std::hash::{BuildHasher, RandomState};
use std::thread::available_parallelism;
use std::time::{Duration, Instant};

/// A default check stops here, however slow the implementation.
const DEFAULT_TIME: Duration = Duration::from_secs(10);
/// It has so much more for shrinking what it finds.
const DEFAULT_ALLOWANCE: Duration = Duration::from_secs(30);
/// A lock's steps are slow, so its default check ends this many inputs after a finding.
const LOCK_AFTERMATH: u64 = 20_000;
const MOST_JOBS: usize = 256;
/// A trace this short suggests that the wrong spec was chosen.
const AT_ONCE: usize = 5;

pub(crate) struct Session<'a> {
    pub subject: &'a dyn Subject,
    pub settings: &'a Settings,
    pub progress: &'a dyn Fn(Progress),
    /// How to replay a trace, given as text or as a file.
    pub replay_hint: &'a dyn Fn(&Replay) -> String,
}

impl Session<'_> {
    pub fn run(&self, hosting: Hosting) -> Result<Report, Error> {
        let (started, settings) = (Instant::now(), self.settings);
        let (sandbox, mut notes) = match hosting {
            Hosting::Alone => (Some(Sandbox::new()?), Vec::new()),
            Hosting::Shared(why) => {
                (None, vec![format!("Checked in-process, so a crash or hang would have no trace: {why}.")])
            }
        };
        let setup = Setup::new(self.subject, settings, sandbox.as_ref())?;
        let lab = setup.lab(self.subject, sandbox.as_ref());

        let mut report = match settings.replays[..] {
            [] => self.explore(&lab, &setup)?,
            _ if settings.minimise => self.minimise(&lab, &setup)?,
            _ => self.replay(&lab, &setup.space)?,
        };
        if report.steps == 0 && report.findings.is_empty() && !report.coverage.declined.is_empty() {
            return Err(declines_all(self.subject));
        }
        if !lab.resets() {
            notes.push("Its state outlives an instance, so each run had a process of its own.".into());
        }
        report.notes.append(&mut notes);
        let (processes, resources) = (lab.traits.process_names.clone(), lab.traits.resource_names.clone());
        let names = Names { processes, resources };
        Ok(Report { subject: self.subject.name(), names, seconds: started.elapsed().as_secs_f64(), ..report })
    }

    fn explore(&self, lab: &Lab, Setup { space: allowed, clients, .. }: &Setup) -> Result<Report, Error> {
        let (settings, space) = (self.settings, &survey(lab, allowed)?);
        let shard = Shard::check(settings.shard.unwrap_or_default()).map_err(Error)?;
        let seed = settings.seed.unwrap_or_else(|| RandomState::new().hash_one(()) >> 32);
        let limited = settings.steps.is_some() || settings.time.is_some();
        let soak = limited || settings.fuzz;
        let mut docket = Docket::open(lab, allowed, settings)?;
        let time = settings.time.unwrap_or(if soak || settings.extra_states.is_some() {
            Budget::FOR_EVER
        } else {
            DEFAULT_TIME
        });
        let budget = Budget {
            steps: settings.steps.unwrap_or(u64::MAX),
            deadline: Instant::now() + time.min(Budget::FOR_EVER),
        };
        let cores = || available_parallelism().ok().filter(|_| settings.fuzz).map_or(1, usize::from);
        let jobs = settings.jobs.unwrap_or_else(cores).clamp(1, MOST_JOBS);
        let (plan, mut notes) = (Plan::new(&lab.spec, space, lab.mode.scheduling(lab.traits)), Vec::new());
        let saved = std::mem::take(&mut docket.scenarios);
        let mut campaign = Campaign::new(lab, space, docket, budget, jobs, self.progress);
        if !soak {
            campaign.allowance = DEFAULT_ALLOWANCE;
            campaign.aftermath = if lab.traits.tasks { LOCK_AFTERMATH } else { u64::MAX };
        }

        if !saved.is_empty() {
            campaign.run_whole(Batch::scenarios("the corpus", saved))?;
        }
        let proof = settings.extra_states.map(|k| plan.proof(k)).transpose().unwrap_or_else(|why| {
            campaign.left_out.push(why);
            campaign.unfinished = true;
            None
        });
        let workload = clients.iter().map(|clients| Batch::workload(clients, seed));
        let batches = workload.chain(plan.standard(seed, budget.steps)).chain(proof);
        campaign.run(batches.map(|batch| share(batch, shard)), false)?;
        if !soak && !Interrupt::has_come() && campaign.is_spent() && !campaign.left_out.is_empty() {
            let limit = match Instant::now() < budget.deadline {
                true => "soon after a lock's first finding".into(),
                false => format!("after {} seconds of searching", DEFAULT_TIME.as_secs()),
            };
            notes.push(format!("A default check stops {limit}; give it more time to try what was left out."));
        }
        if soak {
            campaign.run(plan.soak(seed).skip(shard.index - 1).step_by(shard.count), true)?;
        }
        // Without a limit, an interrupt is how a campaign is meant to end.
        if Interrupt::has_come() && (limited || !soak) {
            campaign.left_out.push("the rest of the search, which was interrupted".into());
            campaign.unfinished = true;
        }
        let is_solitary = campaign.ledger.sizes.last().is_some_and(|size| size.0 == 1);
        if space.is_declined || is_solitary && allowed.sizes.count(Axis::Process, 2) > 1 {
            let which =
                if is_solitary { "every topology with two or more processes" } else { "most topologies" };
            let remedy = "name one that it takes with --priorities and --resources";
            campaign.left_out.push(format!("{which}, which it declined: {remedy}"));
            campaign.unfinished = true;
        }
        if lab.traits.ticks && !lab.spec.has_ticks() {
            campaign
                .left_out
                .push(format!("ticks, which it takes and the spec `{}` has no rule for", lab.spec.name()));
        }
        if space.scale != allowed.scale {
            notes.push(format!("It declined {}, so it was given {}.", allowed.scale, space.scale));
        }
        let highest = space.summits.last().unwrap_or(&space.scale.lowest);
        if let Some(declined) = allowed.summits.iter().find(|&summit| summit > highest) {
            campaign.left_out.push(format!("priorities from {declined} up, which it declined"));
        }
        if !Interrupt::has_come() {
            campaign.follow_up()?;
        }

        let mut report = Report { seed: Some(seed), shard: settings.shard, ..self.conclude(lab, campaign)? };
        if !report.findings.is_empty() {
            notes.push("After each finding the search avoided its cause, so a fault behind it may show once it is fixed.".into());
        }
        if report.findings.iter().any(suggests_another_spec) && !Interrupt::has_come() {
            report.fits = self.fitting_specs(lab)?;
        }
        report.notes.append(&mut notes);
        Ok(report)
    }

    pub fn conclude(&self, lab: &Lab, campaign: Campaign) -> Result<Report, Error> {
        let Campaign { ledger, docket, guarantees, left_out, unfinished, .. } = campaign;
        let Closed { findings, fixed, notes, left_out: avoided } = docket.close(self.replay_hint)?;
        let guarantees =
            guarantees.into_iter().filter(|_| findings.is_empty()).map(|each| each.sentence).collect();
        let mut report = Report { guarantees, notes, fixed, ..summarise_runs(&lab.spec, &ledger, findings) };
        // An accepted fault can bar the way to most of the spec.
        let cells = &report.coverage.cells;
        let is_barred =
            !avoided.is_empty() && 2 * cells.iter().filter(|cell| cell.hits == 0).count() > cells.len();
        report.left_out.splice(..0, avoided.into_iter().chain(left_out));
        if (unfinished || is_barred) && report.verdict == Verdict::Pass {
            report.verdict = Verdict::Inconclusive;
        }
        Ok(report)
    }

    /// The other built-in specs under which the first few thousand inputs show no fault.
    fn fitting_specs(&self, lab: &Lab) -> Result<Vec<String>, Error> {
        let (mut fitting, steering) = (Vec::new(), Steering::default());
        let budget = Budget { steps: u64::MAX, deadline: Instant::now() + Duration::from_secs(2) };
        let builtin = |name: &&str| {
            Spec::builtin(name, &self.settings.spec.params).or_else(|_| Spec::builtin(name, &[])).ok()
        };
        'specs: for spec in Spec::BUILTIN.iter().filter_map(builtin) {
            let Ok(space) = Space::new(self.settings, lab.traits, &spec) else { continue };
            if spec.name() == lab.spec.name() || spec.has_ticks() && !lab.traits.ticks {
                continue;
            }
            let (lab, mut was_contested) = (lab.with_spec(spec), false);
            let plan = Plan::new(&lab.spec, &survey(&lab, &space)?, lab.mode.scheduling(lab.traits));
            for batch in plan.opening() {
                let outcome = lab.hunt(
                    &Errand { budget, ..Errand::new(&*batch.source, &steering, Seek::AnyFault) },
                    None,
                )?;
                if outcome.failure.is_some() || outcome.out_of_budget {
                    continue 'specs;
                }
                was_contested |= outcome.ledger.sizes.last().is_some_and(|size| size.0 > 1);
            }
            fitting.extend(was_contested.then(|| lab.spec.name().to_owned()));
        }
        Ok(fitting)
    }
}

fn suggests_another_spec(finding: &Finding) -> bool {
    finding.trace.len() <= AT_ONCE
        && !finding.is_accepted()
        && finding.violates.iter().any(|name| [CONFORMANCE, CRASH, PANIC, EXIT].contains(&&**name))
}
