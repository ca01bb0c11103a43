//! Work on an implementation, in a worker process where there can be one.

use crate::Error;
use arbcheck_adapters::{Ending, Journal, Sandbox, Worker};
use std::time::Duration;

pub(crate) enum Flight {
    Isolated(Worker),
    InProcess(Journal),
}

impl Flight {
    pub fn launch(
        sandbox: Option<&Sandbox>,
        capture: bool,
        work: impl FnOnce(&Journal),
    ) -> Result<Self, Error> {
        let Some(sandbox) = sandbox else {
            let journal = Journal::new();
            work(&journal);
            return Ok(Self::InProcess(journal));
        };
        sandbox.spawn(capture, work).map(Self::Isolated)
    }

    /// How it ended, what it wrote down, and what it printed last.
    pub fn wait(self, patience: Duration) -> (Ending, Journal, String) {
        match self {
            Self::InProcess(journal) => (Ending::Finished, journal, String::new()),
            Self::Isolated(worker) => {
                let ended = worker.wait(patience);
                (ended.ending, ended.journal, ended.output)
            }
        }
    }
}
