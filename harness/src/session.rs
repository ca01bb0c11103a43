//! One whole check, from the settings to the report.

use crate::campaign::Campaign;
use crate::corpus::{self, Corpus};
use crate::diagnosis::describe;
use crate::judge::{Budget, Seek};
use crate::lab::{Errand, Lab, Ledger, inspect};
use crate::mode::Mode;
use crate::plan::{Batch, Plan};
use crate::settings::{Replay, Settings};
use crate::space::Space;
use crate::steering::Steering;
use crate::summary::summarise_runs;
use crate::survey::survey;
use crate::{Error, Progress};
use arbcheck_adapters::{Hosting, Sandbox, Subject};
use arbcheck_oracles::spec::Spec;
use arbcheck_reports::{Finding, Minimality, Names, Replays, Report, Scenario, Verdict};
use std::hash::{BuildHasher, RandomState};
use std::time::{Duration, Instant};

/// A default check stops here, however slow the implementation.
const DEFAULT_TIME: Duration = Duration::from_secs(10);
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(2);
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
        let spec = settings.load_spec()?;
        let corpus = settings.corpus.as_deref().map(Corpus::open).transpose()?;
        let (sandbox, mut notes) = match hosting {
            Hosting::Alone => (Some(Sandbox::new()?), Vec::new()),
            Hosting::Shared(why) => {
                (None, vec![format!("Checked in-process, so a crash or hang would have no trace: {why}.")])
            }
        };
        let timeout =
            settings.timeout.unwrap_or(DEFAULT_TIMEOUT).clamp(Duration::from_millis(1), Budget::FOR_EVER / 8);
        let traits = inspect(self.subject, sandbox.as_ref(), timeout)?;
        let mode = Mode::new(settings, &traits, &spec)?;
        let space = Space::new(settings, &traits, &spec)?;
        let lab = Lab::new(self.subject, spec, &traits, mode, sandbox.as_ref(), timeout);

        let mut report = if settings.replays.is_empty() {
            self.explore(&lab, &space, corpus.as_ref())?
        } else {
            self.replay(&lab, &space)?
        };
        if report.steps == 0 && report.findings.is_empty() && !report.coverage.declined.is_empty() {
            return Err(Error(format!(
                "{} declined every topology that it was offered: name one that it takes with --processes, --resources \
                 and --priorities, or export arbcheck_fixed_topology",
                self.subject.name()
            )));
        }
        for finding in &mut report.findings {
            let saved =
                corpus.as_ref().map(|corpus| corpus.save(finding)).transpose().unwrap_or_else(|error| {
                    notes.push(error.to_string());
                    None
                });
            finding.replay = (self.replay_hint)(
                &saved.map_or_else(|| Replay::Text(finding.scenario().to_line()), Replay::File),
            );
        }
        if !lab.resets() {
            notes.push("Its state outlives an instance, so each run had a process of its own.".into());
        }
        report.notes.append(&mut notes);
        let names =
            Names { processes: traits.process_names.clone(), resources: traits.resource_names.clone() };
        Ok(Report { subject: self.subject.name(), names, seconds: started.elapsed().as_secs_f64(), ..report })
    }

    fn explore(&self, lab: &Lab, allowed: &Space, corpus: Option<&Corpus>) -> Result<Report, Error> {
        let (settings, space) = (self.settings, &survey(lab, allowed)?);
        let seed = settings.seed.unwrap_or_else(|| RandomState::new().hash_one(()) >> 32);
        let soak = settings.steps.is_some() || settings.time.is_some();
        let time = settings.time.unwrap_or(if soak || settings.extra_states.is_some() {
            Budget::FOR_EVER
        } else {
            DEFAULT_TIME
        });
        let budget = Budget {
            steps: settings.steps.unwrap_or(u64::MAX),
            deadline: Instant::now() + time.min(Budget::FOR_EVER),
        };
        let jobs = settings.jobs.unwrap_or(1).clamp(1, MOST_JOBS);
        let (plan, mut notes) = (Plan::new(&lab.spec, space, lab.mode.scheduling(lab.traits)), Vec::new());
        let mut campaign = Campaign::new(lab, space, budget, jobs, self.progress);

        if let Some(corpus) = corpus {
            let (fitting, misfits): (Vec<_>, Vec<_>) =
                corpus.traces()?.into_iter().partition(|trace| fits(lab, allowed, trace).is_ok());
            notes.extend(
                misfits
                    .iter()
                    .filter_map(|trace| Some(format!("Skipped {}.", fits(lab, allowed, trace).err()?))),
            );
            campaign.run_whole(Batch::scenarios(
                "the corpus",
                fitting.into_iter().map(|(_, scenario)| scenario).collect(),
            ))?;
        }
        let proof = settings.extra_states.map(|k| plan.proof(k)).transpose().unwrap_or_else(|why| {
            campaign.left_out.push(why);
            campaign.unfinished = true;
            None
        });
        campaign.run(plan.standard(seed).chain(proof), false)?;
        if !soak && campaign.is_spent() && !campaign.left_out.is_empty() {
            notes.push(format!(
                "A default check stops after {} seconds; give it more time to try what was left out.",
                DEFAULT_TIME.as_secs()
            ));
        }
        if soak {
            campaign.run(plan.soak(seed), true)?;
        }
        campaign.follow_up()?;

        let Campaign { ledger, diagnoses, mut guarantees, left_out, unfinished, .. } = campaign;
        let mut findings: Vec<_> = diagnoses.into_iter().map(|diagnosis| diagnosis.finding).collect();
        findings.sort_by_key(|finding| finding.trace.len());
        if !findings.is_empty() {
            guarantees.clear();
            notes.push("After each finding the search avoided its cause, so a fault behind it may show once it is fixed.".into());
        }
        let fits =
            if findings.iter().any(suggests_another_spec) { self.fitting_specs(lab)? } else { Vec::new() };
        let mut report = Report {
            seed: Some(seed),
            guarantees: guarantees.into_iter().map(|guarantee| guarantee.sentence).collect(),
            left_out,
            notes,
            fits,
            ..summarise_runs(&lab.spec, &ledger, findings)
        };
        if ledger.undecided > 0 {
            report
                .left_out
                .push(format!("{} runs whose calls had too many orders to decide", ledger.undecided));
        }
        if (unfinished || ledger.undecided > 0) && report.verdict == Verdict::Pass {
            report.verdict = Verdict::Inconclusive;
        }
        Ok(report)
    }

    /// The other built-in specs under which the first few thousand inputs show no fault.
    fn fitting_specs(&self, lab: &Lab) -> Result<Vec<String>, Error> {
        let (mut fitting, steering) = (Vec::new(), Steering::default());
        let budget = Budget { steps: u64::MAX, deadline: Instant::now() + Duration::from_secs(2) };
        'specs: for spec in Spec::BUILTIN.iter().filter_map(|name| Spec::builtin(name, &[]).ok()) {
            let Ok(space) = Space::new(self.settings, lab.traits, &spec) else { continue };
            if spec.name() == lab.spec.name() || spec.has_ticks() && !lab.traits.ticks {
                continue;
            }
            let (plan, lab, mut steps) =
                (Plan::new(&spec, &space, lab.mode.scheduling(lab.traits)), lab.with_spec(spec), 0);
            for batch in plan.opening() {
                let outcome = lab.hunt(
                    &Errand { budget, ..Errand::new(&*batch.source, &steering, Seek::AnyFault) },
                    None,
                )?;
                if outcome.failure.is_some() || outcome.out_of_budget {
                    continue 'specs;
                }
                steps += outcome.ledger.steps;
            }
            fitting.extend((steps > 0).then(|| lab.spec.name().to_owned()));
        }
        Ok(fitting)
    }

    /// Plays the given traces as they are.
    fn replay(&self, lab: &Lab, space: &Space) -> Result<Report, Error> {
        let (mut ledger, mut findings, steering) = (Ledger::new(&lab.spec), Vec::new(), Steering::default());
        for replay in &self.settings.replays {
            let trace = match replay {
                Replay::Text(text) => corpus::parse("the trace".into(), text)?,
                Replay::File(path) => corpus::load(path)?,
            };
            fits(lab, space, &trace)?;
            let (name, scenario) = trace;
            let outcome = lab.hunt(&Errand::new(&scenario, &steering, Seek::AnyFault), None)?;
            ledger.add(&outcome.ledger);
            if let Some(failure) = outcome.failure {
                let replays = Replays { failed: 1, of: 1 };
                findings.extend(describe(lab, &failure, 1)?.map(|finding| Finding {
                    minimality: Minimality::AsGiven,
                    replays,
                    ..finding
                }));
            } else if outcome.ledger.runs == 0 {
                return Err(Error(format!(
                    "{name}: {} declines its topology; change that in the trace",
                    self.subject.name()
                )));
            } else if let Some(at) = first_unsent(lab, &scenario)? {
                let (input, spec) = (scenario.inputs[at], lab.spec.name());
                return Err(Error(format!(
                    "{name}: input {}, `{input}`, cannot be sent there: the spec `{spec}` forbids it, or the implementation has no such input; remove it, or choose the trace's spec",
                    at + 1
                )));
            }
        }
        Ok(summarise_runs(&lab.spec, &ledger, findings))
    }
}

fn first_unsent(lab: &Lab, scenario: &Scenario) -> Result<Option<usize>, Error> {
    let (transcript, _) = lab.transcribe(scenario, Seek::Transcript { whole: true })?;
    let mut sent = transcript.steps.iter().filter(|step| !step.drain).map(|step| step.to_input());
    Ok(scenario.inputs.iter().position(|&input| sent.next() != Some(input)))
}

fn fits(lab: &Lab, space: &Space, (name, scenario): &(String, Scenario)) -> Result<(), Error> {
    lab.spec.fits(&scenario.topology).map_err(|error| Error(format!("{name}: {error}")))?;
    if !space.contains(&scenario.topology) {
        return Err(Error(format!(
            "{name}: its topology is not the one that is fixed for this check; change one of the two"
        )));
    }
    Ok(())
}

fn suggests_another_spec(finding: &Finding) -> bool {
    finding.trace.len() <= AT_ONCE
        && !finding.violates.iter().any(|name| name == "hang" || name == "divergence")
}
