//! What is settled before the first input.

use crate::Error;
use crate::judge::Budget;
use crate::lab::{Lab, inspect};
use crate::mode::Mode;
use crate::settings::Settings;
use crate::space::Space;
use arbcheck_adapters::{Sandbox, Subject, Traits};
use arbcheck_oracles::spec::Spec;
use std::time::Duration;

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(2);

pub(crate) struct Setup {
    pub spec: Spec,
    pub traits: Traits,
    pub mode: Mode,
    pub space: Space,
    pub timeout: Duration,
}

impl Setup {
    pub fn new(subject: &dyn Subject, settings: &Settings, sandbox: Option<&Sandbox>) -> Result<Self, Error> {
        let spec = settings.load_spec()?;
        let timeout =
            settings.timeout.unwrap_or(DEFAULT_TIMEOUT).clamp(Duration::from_millis(1), Budget::FOR_EVER / 8);
        let traits = inspect(subject, sandbox, timeout)?;
        let mode = Mode::new(settings, &traits, &spec)?;
        let space = Space::new(settings, &traits, &spec)?;
        Ok(Self { spec, traits, mode, space, timeout })
    }

    pub fn lab<'a>(&'a self, subject: &'a dyn Subject, sandbox: Option<&'a Sandbox>) -> Lab<'a> {
        Lab::new(subject, self.spec.clone(), &self.traits, self.mode, sandbox, self.timeout)
    }
}
