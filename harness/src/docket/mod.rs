//! The findings of a check, and how they stand to those of earlier checks.

mod accepted;

use crate::Error;
use crate::cause::Cause;
use crate::corpus::{Corpus, Saved};
use crate::diagnosis::{Diagnosis, describe};
use crate::lab::{Failure, Lab, Outcome};
use crate::lookout::Lookout;
use crate::settings::{Replay, Settings};
use crate::space::Space;
use crate::steering::Steering;
use accepted::Acceptance;
use arbcheck_oracles::spec::Spec;
use arbcheck_oracles::violates;
use arbcheck_reports::{Finding, FindingStatus, Fixed, Scenario};
use sha2::{Digest, Sha256};
use std::path::PathBuf;

/// A trace passes this often, or for this many inputs, before its fault is taken to be gone.
const TRIES: usize = 100;
const INPUTS_TRIED: usize = 200_000;

pub(crate) struct Docket<'a> {
    lab: &'a Lab<'a>,
    corpus: Option<Corpus>,
    /// Whether there is a corpus or a list, by which a finding can be called new.
    remembers: bool,
    entries: Vec<Entry>,
    /// The traces to play first.
    pub scenarios: Vec<Scenario>,
    /// The saved findings, and then the accepted ones, that this check has not met yet.
    unmet: Vec<Saved>,
    unmet_accepted: Vec<Acceptance>,
    /// The properties that the accepted findings are known to break, and the findings for others.
    forfeited: Vec<String>,
    breaches: Vec<Finding>,
    notes: Vec<String>,
}

struct Entry {
    diagnosis: Diagnosis,
    file: Option<PathBuf>,
    /// This check made the file, and so may replace it.
    owns_file: bool,
}

/// What a docket adds to the report.
pub(crate) struct Closed {
    pub findings: Vec<Finding>,
    pub fixed: Vec<Fixed>,
    pub notes: Vec<String>,
    /// What the search has left out for the sake of accepted findings.
    pub left_out: Vec<String>,
}

impl<'a> Docket<'a> {
    /// Reads the corpus, and plays the accepted findings so that all else can avoid them.
    pub fn open(lab: &'a Lab<'a>, space: &Space, settings: &Settings) -> Result<Self, Error> {
        let corpus =
            settings.corpus.as_deref().map(|folder| Corpus::open(folder, lab.spec.name())).transpose()?;
        if let Some(corpus) = corpus.as_ref().filter(|_| settings.fuzz) {
            corpus.check_writable()?;
        }
        let traces = corpus.as_ref().map(Corpus::traces).transpose()?.unwrap_or_default();
        let remembers = corpus.is_some() || settings.accepted.is_some();
        let (entries, scenarios, unmet, unmet_accepted, forfeited, breaches, notes) = Default::default();
        let mut docket = Self {
            lab,
            corpus,
            remembers,
            entries,
            scenarios,
            unmet,
            unmet_accepted,
            forfeited,
            breaches,
            notes,
        };
        for acceptance in Acceptance::load(settings)? {
            if docket.admits(space, &acceptance.place, &acceptance.scenario) {
                docket.accept(space, acceptance)?;
            }
        }
        for saved in traces {
            if docket.admits(space, &saved.path.display().to_string(), &saved.scenario) {
                docket.scenarios.push(saved.scenario.clone());
                docket.unmet.extend(saved.shows.is_some().then_some(saved));
            }
        }
        Ok(docket)
    }

    fn admits(&mut self, space: &Space, name: &str, scenario: &Scenario) -> bool {
        let fits = space.admit(&self.lab.spec, name, &scenario.topology);
        fits.map_err(|why| self.notes.push(format!("Skipped {why}."))).is_ok()
    }

    /// An accepted trace is not minimised, since that could slip to a fault which nobody has accepted.
    fn accept(&mut self, space: &Space, acceptance: Acceptance) -> Result<(), Error> {
        let (scenario, place) = (acceptance.scenario.clone(), acceptance.place.clone());
        let is_known = |name: &&String| {
            violates::ALL.contains(&name.as_str())
                || self.lab.spec.properties().iter().any(|it| it.name() == *name)
        };
        let unknown = acceptance.breaks.iter().filter(|name| !is_known(name));
        self.notes.extend(
            unknown.map(|name| format!("The entry at {place} breaks `{name}`, which is no property here.")),
        );
        let as_given = |failure| Diagnosis::as_given(self.lab, space, failure);
        let (_, diagnosis) =
            self.lab.examine_failure(&scenario, &Steering::default(), tries(&scenario), as_given)?;
        let diagnosis = diagnosis.map(|diagnosis| (acceptance.covers(&diagnosis.finding), diagnosis));
        self.unmet_accepted.push(acceptance);
        match diagnosis {
            Some((true, diagnosis)) => drop(self.record(diagnosis)?),
            Some((false, _)) => {
                self.notes.push(format!("The trace at {place} fails in another way than the accepted one."));
                self.scenarios.push(scenario);
            }
            None => {}
        }
        Ok(())
    }

    pub fn fails(&self) -> bool {
        self.entries.iter().any(|entry| !entry.diagnosis.finding.is_accepted())
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn steering(&self) -> Steering {
        Steering(self.entries.iter().flat_map(|entry| entry.diagnosis.causes.clone()).collect())
    }

    pub fn diagnoses(&mut self) -> impl Iterator<Item = &mut Diagnosis> {
        self.entries.iter_mut().map(|entry| &mut entry.diagnosis)
    }

    /// Joins the finding with its kin and saves it. Returns a line about it, if it has no kin.
    pub fn record(&mut self, diagnosis: Diagnosis) -> Result<Option<String>, Error> {
        let (mut entry, before) = (self.classify(diagnosis)?, self.entries.len());
        let mut stale = Vec::new();
        // Kinship is a guess, which must not let a new fault pass as an accepted one.
        let is_kin = |known: &Diagnosis, new: &Diagnosis| {
            known.finding.is_accepted() == new.finding.is_accepted() && known.is_kin_of(new)
        };
        while let Some(kin) = self.entries.iter().position(|known| is_kin(&known.diagnosis, &entry.diagnosis))
        {
            let newer = std::mem::replace(&mut entry, self.entries.remove(kin));
            stale.extend(entry.absorb(newer));
        }
        if self.save(&mut entry) {
            // One that stays is only a second trace of the same fault.
            stale.iter().for_each(|file| drop(std::fs::remove_file(file)));
        }
        let news = (self.entries.len() == before).then(|| entry.news());
        self.entries.push(entry);
        Ok(news)
    }

    fn classify(&mut self, mut diagnosis: Diagnosis) -> Result<Entry, Error> {
        diagnosis.finding.id = id(&self.lab.spec, &diagnosis);
        let known = self.find_saved(&diagnosis)?;
        let finding = &mut diagnosis.finding;
        if let Some(at) = self.unmet_accepted.iter().position(|acceptance| acceptance.covers(finding)) {
            let Acceptance { reason, breaks, .. } = self.unmet_accepted.remove(at);
            self.forfeited.extend(breaks.into_iter().chain(finding.violates.clone()));
            (finding.status, finding.reason) = (Some(FindingStatus::Accepted), reason);
        } else {
            finding.status =
                self.remembers.then_some(known.map_or(FindingStatus::New, |_| FindingStatus::Known));
            finding.accept = Acceptance::draft(finding);
        }
        Ok(Entry { diagnosis, file: known.map(|at| self.unmet.remove(at).path), owns_file: false })
    }

    /// The saved finding that this one is. Minimising it again may have led to another trace.
    fn find_saved(&self, diagnosis: &Diagnosis) -> Result<Option<usize>, Error> {
        let (mut places, scenario) = (Vec::from_iter(0..self.unmet.len()), diagnosis.finding.scenario());
        places.sort_by_key(|&at| self.unmet[at].scenario != scenario);
        for at in places {
            if self.is_same_fault(&self.unmet[at], diagnosis)? {
                return Ok(Some(at));
            }
        }
        Ok(None)
    }

    /// Whether the saved trace still fails as it did, and passes once it avoids the finding's causes.
    fn is_same_fault(
        &self,
        saved: &Saved,
        Diagnosis { finding, causes, .. }: &Diagnosis,
    ) -> Result<bool, Error> {
        if saved.scenario == finding.scenario() {
            return Ok(saved.shows == Some(finding.shows()));
        }
        let Some(failure) = self.failure(&saved.scenario, &Steering::default())? else { return Ok(false) };
        Ok(self.failure(&saved.scenario, &Steering(causes.clone()))?.is_none()
            && describe(self.lab, &failure, TRIES)?.is_some_and(|again| saved.shows == Some(again.shows())))
    }

    fn failure(&self, scenario: &Scenario, steering: &Steering) -> Result<Option<Failure>, Error> {
        Ok(self.play(scenario, steering)?.failure)
    }

    fn play(&self, scenario: &Scenario, steering: &Steering) -> Result<Outcome, Error> {
        self.lab.until_failure(scenario, steering, tries(scenario))
    }

    /// False if that failed. The check goes on then, and its report has the trace.
    fn save(&mut self, entry: &mut Entry) -> bool {
        let Entry { diagnosis, file, .. } = &*entry;
        let wanted = file.is_none() && !diagnosis.finding.is_accepted();
        let Some(corpus) = self.corpus.as_ref().filter(|_| wanted) else { return true };
        let is_same = |saved: &Saved| {
            self.entries.iter().all(|other| other.file.as_ref() != Some(&saved.path))
                && self.is_same_fault(saved, diagnosis).unwrap_or(false)
        };
        match corpus.save(&diagnosis.finding, is_same) {
            Ok((path, is_new)) => (entry.file, entry.owns_file) = (Some(path), is_new),
            Err(error) => {
                let note = format!("Not every finding is in the corpus: {error}.");
                self.notes.retain(|earlier| *earlier != note);
                self.notes.push(note);
            }
        }
        entry.file.is_some()
    }

    /// Puts the guarantees that break behind the findings into their drafts. If all are accepted,
    /// one that their entries leave out is a finding: it may be another fault's doing.
    pub fn look_behind(&mut self, space: &Space) -> Result<(), Error> {
        let diagnoses = || self.entries.iter().map(|entry| &entry.diagnosis);
        let is_repeatable =
            self.lab.mode.delivery.is_none() && self.lab.resets() && diagnoses().all(Diagnosis::is_steady);
        if !is_repeatable || !diagnoses().any(Diagnosis::is_survived) {
            return Ok(());
        }
        let fatal = diagnoses().filter(|it| !it.is_survived()).flat_map(|it| it.causes.clone());
        let lookout = Lookout { lab: self.lab, space, steering: Steering(fatal.collect()) };
        let mut breaches = lookout.breaches()?;
        let line = Acceptance::breaking(&Vec::from_iter(breaches.iter().map(|breach| &*breach.violates)));
        breaches.retain(|breach| !self.forfeited.contains(&breach.violates));
        if self.fails() {
            let findings = self.entries.iter_mut().map(|entry| &mut entry.diagnosis.finding);
            findings.filter(|it| !it.is_accepted() && !breaches.is_empty()).for_each(|it| it.accept += &line);
            return Ok(());
        }
        for finding in lookout.findings(breaches)? {
            let accept = format!("# If an accepted finding leads to this, its entry needs:\n{line}");
            let id = format!("{:.8x}", Sha256::digest(&finding.violates[0]));
            self.breaches.push(Finding { id, status: Some(FindingStatus::New), accept, ..finding });
        }
        Ok(())
    }

    /// `hint` says how to replay a trace.
    pub fn close(mut self, hint: &dyn Fn(&Replay) -> String) -> Result<Closed, Error> {
        let saved = self.unmet.iter().map(|saved| (saved.path.display().to_string(), &saved.scenario));
        let accepted = self.unmet_accepted.iter().map(|entry| (entry.place.clone(), &entry.scenario));
        let mut fixed = Vec::new();
        for (place, scenario) in saved.chain(accepted) {
            let Outcome { failure, ledger, .. } = self.play(scenario, &Steering::default())?;
            if failure.is_none() && ledger.runs > ledger.undecided && ledger.withheld.is_none() {
                fixed.push(Fixed { place, trace: scenario.to_line() });
            }
        }
        let accepted =
            self.entries.iter().map(|entry| &entry.diagnosis).filter(|it| it.finding.is_accepted());
        let avoided =
            |cause: &Cause| format!("{}, to avoid an accepted finding", cause.avoided(&self.lab.spec));
        let left_out = accepted.flat_map(|diagnosis| diagnosis.causes.iter().map(avoided)).collect();
        let finish = |Entry { diagnosis: Diagnosis { finding, .. }, file, .. }| Finding {
            replay: hint(&file.map_or_else(|| Replay::Text(finding.scenario().to_line()), Replay::File)),
            ..finding
        };
        let mut findings: Vec<_> = self.entries.drain(..).map(finish).collect();
        let with_replay =
            |it: Finding| Finding { replay: hint(&Replay::Text(it.scenario().to_line())), ..it };
        findings.extend(self.breaches.into_iter().map(with_replay));
        findings.sort_by_key(Finding::rank);
        Ok(Closed { findings, fixed, notes: self.notes, left_out })
    }
}

impl Entry {
    /// Returns the files that this check has made and no longer needs.
    fn absorb(&mut self, other: Self) -> Vec<PathBuf> {
        let [own, theirs] = [&self.diagnosis.finding, &other.diagnosis.finding];
        let status = own.status.max(theirs.status);
        let accept = format!("{}{}", own.accept, theirs.accept);
        let reason = if own.reason == theirs.reason {
            own.reason.clone()
        } else {
            [&*own.reason, &theirs.reason].join("\n")
        };
        let is_shorter = theirs.trace.len() < own.trace.len();
        self.diagnosis.absorb(other.diagnosis);
        let finding = &mut self.diagnosis.finding;
        (finding.status, finding.accept, finding.reason) = (status, accept, reason);

        let mut files = vec![(self.file.take(), self.owns_file), (other.file, other.owns_file)];
        files.rotate_left(is_shorter.into());
        // A file that was there before is kept, or else that of the shorter trace.
        let kept = files.iter().position(|(file, owned)| file.is_some() && !owned).unwrap_or(0);
        (self.file, self.owns_file) = files.remove(kept);
        files.into_iter().filter_map(|(file, owned)| file.filter(|_| owned)).collect()
    }

    fn news(&self) -> String {
        let finding = &self.diagnosis.finding;
        let status = finding.status.map(|status| format!("{status} ")).unwrap_or_default();
        let place = self
            .file
            .as_ref()
            .map_or_else(|| finding.scenario().to_line(), |file| file.display().to_string());
        format!("{status}finding [{}]: {place}", finding.violates.join(", "))
    }
}

fn tries(scenario: &Scenario) -> usize {
    (INPUTS_TRIED / (scenario.inputs.len() + 1)).clamp(1, TRIES)
}

/// Jobs that reach one fault by different traces still agree on its cause.
fn id(spec: &Spec, diagnosis: &Diagnosis) -> String {
    let cause = match diagnosis.causes.first() {
        // What else it needs depends on the trace.
        Some(Cause::Rule { rule, times, .. }) => format!("{rule} {times}"),
        other => format!("{other:?}"),
    };
    format!("{:.8x}", Sha256::digest(format!("{} {cause}", spec.name())))
}
