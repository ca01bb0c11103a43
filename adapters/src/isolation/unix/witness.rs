//! A copy of the process from before the implementation was loaded, which answers questions.

use super::line::{receive, send};
use crate::{Error, Sandbox, Worker};
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::io;
use std::marker::PhantomData;
use std::os::unix::net::UnixStream;

/// A worker that answers questions for as long as it is kept.
pub struct Witness<Question, Answer> {
    socket: UnixStream,
    _worker: Worker,
    _sandbox: Sandbox,
    _talk: PhantomData<fn(Question) -> Answer>,
}

impl<Q: Serialize + DeserializeOwned, A: Serialize + DeserializeOwned> Witness<Q, A> {
    /// Forks it.
    pub fn start(sandbox: Sandbox, answer: impl Fn(Q) -> Result<A, Error>) -> Result<Self, Error> {
        let (socket, theirs) = UnixStream::pair().map_err(lost)?;
        let worker = sandbox.spawn(false, move |_| {
            while receive(&theirs).and_then(|question| send(&theirs, &answer(question))).is_ok() {}
        })?;
        Ok(Self { socket, _worker: worker, _sandbox: sandbox, _talk: PhantomData })
    }

    /// Waits for its answer.
    pub fn ask(&self, question: &Q) -> Result<A, Error> {
        send(&self.socket, question).and_then(|()| receive(&self.socket)).map_err(lost)?
    }
}

fn lost(cause: io::Error) -> Error {
    Error(format!("cannot reach the process that confirms failures: {cause}; try `in_process`"))
}
