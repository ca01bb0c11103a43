//! What the user has asked for.

use crate::files::read_text;
use crate::{Error, Form};
use arbcheck_oracles::clients::Clients;
use arbcheck_oracles::ltl::Property;
use arbcheck_oracles::spec::{Spec, SpecError};
use arbcheck_reports::Shard;
use serde::{Deserialize, Serialize};
use std::cell::Cell;
use std::path::{Path, PathBuf};
use std::time::Duration;

/// The name of the list of accepted findings in a corpus folder.
pub(crate) const ACCEPTED: &str = "accepted.toml";

/// Compiles the file of this name and text, with parameters.
type Parse = fn(&str, &str, &[(String, String)]) -> Result<Spec, SpecError>;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Settings {
    pub spec: SpecChoice,
    pub property_files: Vec<PathBuf>,
    pub clients: Option<PathBuf>,
    pub processes: Option<usize>,
    pub resources: Option<usize>,
    pub priorities: Option<Vec<u32>>,
    pub seed: Option<u64>,
    pub steps: Option<u64>,
    pub time: Option<Duration>,
    pub jobs: Option<usize>,
    pub threads: Option<usize>,
    pub callbacks: bool,
    pub timeout: Option<Duration>,
    pub extra_states: Option<usize>,
    pub valid_numbers_only: bool,
    pub corpus: Option<PathBuf>,
    pub accepted: Option<PathBuf>,
    pub shard: Option<Shard>,
    /// A campaign: every core, no limit but those that are given, and a report after Ctrl-C.
    pub fuzz: bool,
    /// The replays are minimised, and may be a fuzzer's files.
    pub minimise: bool,
    /// If there are any, only these traces are played.
    pub replays: Vec<Replay>,
    /// Where the report is saved.
    pub outputs: Vec<(Form, PathBuf)>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum Replay {
    Text(String),
    File(PathBuf),
}

/// A spec by name or path, with its parameters and the user's own properties.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct SpecChoice {
    pub spec: String,
    pub params: Vec<(String, String)>,
    /// The name and the text of each file of properties.
    pub properties: Vec<(String, String)>,
}

impl Default for SpecChoice {
    fn default() -> Self {
        Self { spec: "index".into(), params: Vec::new(), properties: Vec::new() }
    }
}

impl SpecChoice {
    fn load(&self, parse: Parse) -> Result<Spec, Error> {
        let Self { spec: name, params, .. } = self;
        let path = Path::new(name);
        let is_file = Spec::builtin_text(name).is_none() && (path.is_file() || name.contains(['/', '.']));
        let spec = if is_file {
            parse(name, &read_text(path, "spec")?, params)
        } else {
            Spec::builtin(name, params)
        };
        let mut properties = Vec::new();
        for (file, text) in &self.properties {
            properties.extend(Property::parse_all(file, text).map_err(|error| Error(error.to_string()))?);
        }
        spec.and_then(|spec| spec.with_properties(properties)).map_err(|error| Error(error.to_string()))
    }
}

impl Settings {
    /// The files that a run reads, and so must not write.
    pub fn files(&self) -> Vec<PathBuf> {
        let spec = Spec::builtin_text(&self.spec.spec).is_none().then(|| PathBuf::from(&self.spec.spec));
        let traces = self.replays.iter().filter_map(|replay| match replay {
            Replay::File(path) => Some(path),
            Replay::Text(_) => None,
        });
        let named = self.property_files.iter().chain(&self.clients).chain(traces);
        named.cloned().chain(spec).chain(self.accepted_list()).collect()
    }

    /// The list of accepted findings that was named, or else the one in the corpus.
    pub fn accepted_list(&self) -> Option<PathBuf> {
        let in_corpus = || Some(self.corpus.as_ref()?.join(ACCEPTED)).filter(|path| path.exists());
        self.accepted.clone().or_else(in_corpus)
    }

    pub fn load_spec(&self) -> Result<Spec, Error> {
        thread_local!(static LAST: Cell<Option<(SpecChoice, Spec)>> = const { Cell::new(None) });

        // Under proptest each case has a check of its own, and compiling takes longer than playing.
        if Spec::builtin_text(&self.spec.spec).is_none() || !self.property_files.is_empty() {
            return self.load_spec_with(Spec::parse);
        }
        let known = LAST.take().filter(|(choice, _)| *choice == self.spec);
        let spec = known.map_or_else(|| self.load_spec_with(Spec::parse), |(_, spec)| Ok(spec))?;
        LAST.set(Some((self.spec.clone(), spec.clone())));
        Ok(spec)
    }

    pub fn load_spec_with(&self, parse: Parse) -> Result<Spec, Error> {
        let mut choice = self.spec.clone();
        for path in &self.property_files {
            choice.properties.push((path.display().to_string(), read_text(path, "properties")?));
        }
        choice.load(parse)
    }

    /// The description of the clients, if there is one, and the settings with its topology.
    pub fn load_clients(&self) -> Result<(Option<Clients>, Self), Error> {
        let Some(path) = &self.clients else { return Ok((None, self.clone())) };
        let clients = Clients::parse(&path.display().to_string(), &read_text(path, "clients")?);
        let clients = clients.map_err(|error| Error(error.to_string()))?;
        let topology = clients.topology();
        if self.processes.is_some_and(|count| count != topology.processes())
            || self.resources.is_some_and(|count| count != topology.resources())
            || self.priorities.as_ref().is_some_and(|list| list != topology.priorities())
        {
            let path = path.display();
            return Err(Error(format!(
                "{path} has another topology: leave out --processes, --resources and --priorities"
            )));
        }
        let (priorities, resources) = (Some(topology.priorities().into()), Some(topology.resources()));
        Ok((Some(clients), Self { priorities, resources, ..self.clone() }))
    }
}
