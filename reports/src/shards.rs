//! A campaign that is split over machines, and the one report of it.

use crate::{Coverage, Finding, Outcome, Report, Step, Verdict};
use serde::{Deserialize, Serialize};
use std::fmt;
use std::str::FromStr;

/// One of several parts of a search, written `2/4`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Shard {
    /// Which one, from 1.
    pub index: usize,
    /// How many there are.
    pub count: usize,
}

impl Shard {
    /// The most shards of one campaign.
    pub const MOST: usize = 1024;

    /// Fails unless the index is from 1 to the count.
    pub fn check(self) -> Result<Self, String> {
        let fits = (1..=self.count).contains(&self.index) && self.count <= Self::MOST;
        fits.then_some(self).ok_or_else(|| Self::refusal(&self.to_string()))
    }

    /// How a shard's report starts each guarantee, of which it has established only its part.
    pub const PROVISO: &str = "If every other shard passes too: ";

    /// How many of these items are its own. No other shard has them.
    pub fn share(self, items: usize) -> usize {
        (items + self.count - self.index) / self.count
    }

    /// The place among all items of one of its own.
    pub fn place(self, own: usize) -> usize {
        own * self.count + self.index - 1
    }

    fn refusal(text: &str) -> String {
        format!("there is no shard `{text}`: write I/N, with I from 1 to N and N at most {}", Self::MOST)
    }
}

/// The whole search.
impl Default for Shard {
    fn default() -> Self {
        Self { index: 1, count: 1 }
    }
}

impl FromStr for Shard {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let numbers =
            text.split_once('/').and_then(|(index, count)| index.parse().ok().zip(count.parse().ok()));
        let (index, count) = numbers.ok_or_else(|| Self::refusal(text))?;
        Self { index, count }.check()
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}/{}", self.index, self.count)
    }
}

impl Report {
    /// The report of a whole campaign, from those of its shards and their names.
    /// If a shard is missing and nothing was found, it is inconclusive.
    #[doc(hidden)]
    pub fn merge(shards: impl IntoIterator<Item = (String, Self)>) -> Result<Self, String> {
        let mut parts = Vec::new();
        for (name, report) in shards {
            let shard = report.shard.ok_or(format!("{name} is not the report of a shard: leave it out"))?;
            parts.push((shard.check().map_err(|why| format!("{name}: {why}"))?, name, report));
        }
        parts.sort_by_key(|(shard, ..)| shard.index);
        for ((shard, name, report), (next_shard, next_name, next)) in parts.iter().zip(parts.iter().skip(1)) {
            if shard == next_shard {
                return Err(format!("{name} and {next_name} are both shard {shard}: leave one out"));
            }
            if let Some(what) = report.difference(next) {
                return Err(format!(
                    "{name} and {next_name} differ in their {what}: merge the shards of one campaign"
                ));
            }
        }
        let present: Vec<_> = parts.iter().map(|(shard, ..)| *shard).collect();
        let mut whole = parts
            .into_iter()
            .map(|(.., report)| report)
            .reduce(Self::add)
            .ok_or("there is no shard to merge")?;

        let count = present[0].count;
        for missing in
            (1..=count).map(|index| Shard { index, count }).filter(|shard| !present.contains(shard))
        {
            whole.left_out.push(format!("shard {missing}, whose report is missing"));
            whole.verdict = worse(whole.verdict, Verdict::Inconclusive);
        }
        let place = format!(
            "Merged from {} of {count} shards; the command is that of shard {}.",
            present.len(),
            present[0]
        );
        whole.notes.push(place);
        let is_proved = whole.findings.is_empty() && present.len() == count;
        let guarantees = whole.guarantees.iter().filter(|_| is_proved);
        whole.guarantees =
            guarantees.map(|sentence| sentence.trim_start_matches(Shard::PROVISO).into()).collect();
        whole.findings.sort_by_key(Finding::rank);
        Ok(Self { shard: None, ..whole })
    }

    /// What shows that the two belong to different campaigns.
    fn difference(&self, other: &Self) -> Option<&'static str> {
        let (own, theirs) = (&self.provenance, &other.provenance);
        let count = |report: &Self| report.shard.map(|shard| shard.count);
        let formulas =
            |report: &Self| Vec::from_iter(report.properties.iter().map(|each| each.formula.clone()));
        let differences = [
            ("number of shards", count(self) != count(other)),
            ("version of arbcheck", self.version != other.version),
            ("subject", self.subject != other.subject),
            ("files", !own.has_files_of(theirs)),
            ("spec", self.spec != other.spec || own.specs != theirs.specs),
            ("properties", formulas(self) != formulas(other)),
            ("topology or kinds of call", self.coverage.untried != other.coverage.untried),
        ];
        differences.into_iter().find_map(|(what, differs)| differs.then_some(what))
    }

    fn add(mut self, other: Self) -> Self {
        self.verdict = worse(self.verdict, other.verdict);
        self.seed = self.seed.filter(|_| self.seed == other.seed);
        self.steps = self.steps.saturating_add(other.steps);
        self.seconds = self.seconds.max(other.seconds);
        for (own, theirs) in self.properties.iter_mut().zip(other.properties) {
            own.premises = own.premises.saturating_add(theirs.premises);
            if own.outcome == Outcome::NotExercised || theirs.outcome == Outcome::Violated {
                own.outcome = theirs.outcome;
            }
        }
        // A shard has told its own findings apart, so each takes in at most one of another's.
        let mut unmatched: Vec<_> = (0..self.findings.len()).collect();
        for finding in other.findings {
            match unmatched.iter().position(|&at| self.findings[at].is_same_fault(&finding)) {
                Some(place) => self.findings[unmatched.remove(place)].add(finding),
                None => self.findings.push(finding),
            }
        }
        // Every shard plays the whole corpus, and a part of each proof.
        self.fixed.retain(|fixed| other.fixed.contains(fixed));
        self.guarantees.retain(|guarantee| other.guarantees.contains(guarantee));
        unite(&mut self.left_out, other.left_out);
        unite(&mut self.notes, other.notes);
        unite(&mut self.fits, other.fits);
        self.coverage.add(other.coverage);
        self
    }
}

impl Finding {
    fn is_same_fault(&self, other: &Self) -> bool {
        let shares_a_trace = || other.traces().any(|trace| self.has(trace));
        self.is_accepted() == other.is_accepted() && (self.id == other.id || shares_a_trace())
    }

    fn has(&self, trace: &[Step]) -> bool {
        let outline = |step: &Step| (step.to_input(), step.observed.clone());
        self.traces().any(|own| own.iter().map(outline).eq(trace.iter().map(outline)))
    }

    fn traces(&self) -> impl Iterator<Item = &Vec<Step>> {
        [&self.trace].into_iter().chain(&self.symptoms)
    }

    /// The longer trace becomes a symptom.
    fn add(&mut self, mut other: Self) {
        if other.trace.len() < self.trace.len() {
            std::mem::swap(self, &mut other);
        }
        self.status = self.status.max(other.status);
        unite(&mut self.violates, other.violates);
        for trace in [other.trace].into_iter().chain(other.symptoms) {
            if !self.has(&trace) {
                self.symptoms.push(trace);
            }
        }
        if self.id != other.id && !self.accept.contains(&other.accept) {
            self.accept += &other.accept;
        }
    }
}

impl Coverage {
    fn add(&mut self, other: Self) {
        self.runs = self.runs.saturating_add(other.runs);
        for (own, theirs) in [(&mut self.topologies, other.topologies), (&mut self.declined, other.declined)]
        {
            unite(own, theirs);
            own.sort();
        }
        let theirs = other.states.iter().chain(&other.cells);
        for (own, theirs) in self.states.iter_mut().chain(&mut self.cells).zip(theirs) {
            own.hits = own.hits.saturating_add(theirs.hits);
        }
        for pair in other.cell_pairs {
            match self.cell_pairs.iter_mut().find(|own| own.first == pair.first && own.second == pair.second)
            {
                Some(own) => own.hits = own.hits.saturating_add(pair.hits),
                None => self.cell_pairs.push(pair),
            }
        }
    }
}

fn worse(one: Verdict, other: Verdict) -> Verdict {
    if one == Verdict::Pass || other == Verdict::Fail { other } else { one }
}

fn unite<T: PartialEq>(own: &mut Vec<T>, others: impl IntoIterator<Item = T>) {
    for other in others {
        if !own.contains(&other) {
            own.push(other);
        }
    }
}
