//! What is settled before the first input.

use crate::Error;
use crate::judge::Budget;
use crate::lab::{Lab, inspect};
use crate::mode::Mode;
use crate::settings::Settings;
use crate::space::Space;
use arbcheck_adapters::{Sandbox, Subject, Traits};
use arbcheck_oracles::clients::Clients;
use arbcheck_oracles::spec::Spec;
use arbcheck_reports::Names;
use std::time::Duration;

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(2);
const LEAST_TIMEOUT: Duration = Duration::from_millis(10);

pub(crate) struct Setup {
    pub spec: Spec,
    pub clients: Option<Clients>,
    pub traits: Traits,
    pub mode: Mode,
    pub space: Space,
    pub timeout: Duration,
}

impl Setup {
    pub fn new(subject: &dyn Subject, settings: &Settings, sandbox: Option<&Sandbox>) -> Result<Self, Error> {
        let (spec, (clients, settings)) = (settings.load_spec()?, &settings.load_clients()?);
        let timeout = settings.timeout.unwrap_or(DEFAULT_TIMEOUT).min(Budget::FOR_EVER / 8);
        if timeout < LEAST_TIMEOUT {
            return Err(Error(format!(
                "with a timeout of {timeout:?}, a busy machine would look like a hang: give at least {LEAST_TIMEOUT:?}"
            )));
        }
        let mut traits = inspect(subject, sandbox, timeout)?;
        if let Some(Names { processes, resources }) = clients.as_ref().map(names) {
            (traits.process_names, traits.resource_names) = (processes, resources);
        }
        let mode = Mode::new(settings, &traits, &spec)?;
        let space = Space::new(settings, &traits, &spec)?;
        Ok(Self { spec, clients: clients.clone(), traits, mode, space, timeout })
    }

    pub fn lab<'a>(&'a self, subject: &'a dyn Subject, sandbox: Option<&'a Sandbox>) -> Lab<'a> {
        Lab::new(subject, self.spec.clone(), &self.traits, self.mode, sandbox, self.timeout)
    }
}

pub(crate) fn names(clients: &Clients) -> Names {
    let processes = clients.processes.iter().map(|client| client.name.clone()).collect();
    Names { processes, resources: clients.resources.clone() }
}
