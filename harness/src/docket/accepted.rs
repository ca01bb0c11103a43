//! The checked-in list of findings that do not fail a check.

use crate::Error;
use crate::files::read_text;
use crate::settings::{ACCEPTED, Settings};
use arbcheck_reports::{Finding, Scenario};
use serde::Deserialize;
use toml::Spanned;

/// One trace, and the one way in which it may fail.
pub(super) struct Acceptance {
    /// Its file and line.
    pub place: String,
    pub scenario: Scenario,
    shows: String,
    pub reason: String,
    /// The properties that may break behind it.
    pub breaks: Vec<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct List {
    #[serde(default)]
    accept: Vec<Entry>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    trace: Spanned<String>,
    shows: String,
    reason: Spanned<String>,
    #[serde(default)]
    breaks: Vec<String>,
}

impl Acceptance {
    /// The entries of the file that the settings name, or else of the one in the corpus.
    pub fn load(settings: &Settings) -> Result<Vec<Self>, Error> {
        let Some(path) = settings.accepted_list() else { return Ok(Vec::new()) };
        let text = read_text(&path, "list of accepted findings")?;
        let place = |offset| {
            format!(
                "{}:{}",
                path.display(),
                1 + text.bytes().take(offset).filter(|&byte| byte == b'\n').count()
            )
        };
        let list: List = toml::from_str(&text).map_err(|error| {
            let place = place(error.span().map_or(0, |span| span.start));
            Error(format!("{place}: {}; write each entry as a report shows it", error.message().trim_end()))
        })?;
        let read = |Entry { trace, shows, reason, breaks }| {
            if reason.get_ref().trim().is_empty() {
                let place = place(reason.span().start);
                return Err(Error(format!("{place}: the reason is empty: say why this finding may stay")));
            }
            let place = place(trace.span().start);
            let scenario = Scenario::parse("", trace.get_ref())
                .map_err(|error| Error(format!("{place}: {}", error.message)))?;
            Ok(Self { place, scenario, shows, reason: reason.into_inner(), breaks })
        };
        list.accept.into_iter().map(read).collect()
    }

    pub fn covers(&self, finding: &Finding) -> bool {
        self.scenario == finding.scenario() && self.shows == finding.shows()
    }

    /// The line of an entry that lets these properties break.
    pub fn breaking(properties: &[&str]) -> String {
        format!("breaks = {}\n", serde_json::Value::from(properties))
    }

    /// The entry that would accept the finding, but for its reason.
    pub fn draft(finding: &Finding) -> String {
        // JSON's escapes are TOML's too.
        let [trace, shows] = [finding.scenario().to_line(), finding.shows()].map(serde_json::Value::from);
        format!(
            "# Add this to {ACCEPTED} in the corpus.\n[[accept]]\ntrace = {trace}\nshows = {shows}\nreason = \"\"\n"
        )
    }
}
