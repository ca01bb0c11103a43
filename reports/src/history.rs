//! How a check stands to earlier ones.

use crate::finding::violated_in;
use crate::{Finding, Names, Report};
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use std::fmt;

/// Whether a finding has been seen before.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum FindingStatus {
    /// The corpus did not have it.
    New,
    /// The corpus had it when the check began.
    Known,
    /// It is in the list of accepted findings, and leaves the verdict alone.
    Accepted,
}

/// A saved or accepted finding whose trace now passes.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Fixed {
    /// Its file, with the line if it is in the list of accepted findings.
    pub place: String,
    /// Its trace, on one line.
    pub trace: String,
}

impl Finding {
    /// Whether it leaves the verdict alone.
    pub fn is_accepted(&self) -> bool {
        self.status == Some(FindingStatus::Accepted)
    }

    /// How the trace fails, as in `deny 0 0 (conformance, availability)`. A saved or accepted
    /// trace stands for its finding only while this stays the same.
    #[doc(hidden)]
    pub fn shows(&self) -> String {
        let answer = self.trace.last().and_then(|step| step.observed.as_ref());
        let answer = answer.map_or_else(|| "no return".into(), |answer| Names::default().answer(answer));
        let violates = if self.trace.is_empty() { self.violates.clone() } else { violated_in(&self.trace) };
        format!("{answer} ({})", violates.join(", "))
    }

    /// The order of a report: the accepted last, the new first, and then the shortest.
    #[doc(hidden)]
    pub fn rank(&self) -> (Option<FindingStatus>, usize) {
        (self.status, self.trace.len())
    }

    /// As in `known`, or `accepted: the vendor has a fix`.
    pub(crate) fn history(&self) -> Option<String> {
        let reason = if self.is_accepted() { format!(": {}", self.reason) } else { String::new() };
        self.status.map(|status| format!("{status}{reason}"))
    }
}

impl Report {
    /// As in ` (1 new, 2 fixed)`, or nothing.
    pub(crate) fn history(&self) -> String {
        let count = |status| self.findings.iter().filter(|finding| finding.status == Some(status)).count();
        // A trace may be both in the corpus and in the list of accepted findings.
        let fixed: BTreeSet<_> = self.fixed.iter().map(|fixed| &fixed.trace).collect();
        let counts = [FindingStatus::New, FindingStatus::Known, FindingStatus::Accepted]
            .map(|status| (count(status), status.to_string()))
            .into_iter()
            .chain([(fixed.len(), "fixed".into())]);
        let parts: Vec<_> =
            counts.filter(|(count, _)| *count > 0).map(|(count, word)| format!("{count} {word}")).collect();
        if parts.is_empty() { String::new() } else { format!(" ({})", parts.join(", ")) }
    }
}

impl fmt::Display for FindingStatus {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::New => "new",
            Self::Known => "known",
            Self::Accepted => "accepted",
        })
    }
}

impl fmt::Display for Fixed {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} now passes", self.place)
    }
}
