//! A copy of the process from before the implementation was loaded, which answers questions.

use crate::Error;
use arbcheck_adapters::{Sandbox, Worker};
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::io::{self, BufRead, BufReader, Write};
use std::marker::PhantomData;
use std::os::unix::net::UnixStream;

pub(super) struct Witness<Question, Answer> {
    socket: UnixStream,
    _worker: Worker,
    _sandbox: Sandbox,
    _talk: PhantomData<fn(Question) -> Answer>,
}

impl<Q: Serialize + DeserializeOwned, A: Serialize + DeserializeOwned> Witness<Q, A> {
    pub fn start(sandbox: Sandbox, answer: impl Fn(Q) -> Result<A, Error>) -> Result<Self, Error> {
        let (socket, theirs) = UnixStream::pair().map_err(lost)?;
        let worker = sandbox.spawn(false, move |_| {
            while receive(&theirs).and_then(|question| send(&theirs, &answer(question))).is_ok() {}
        })?;
        Ok(Self { socket, _worker: worker, _sandbox: sandbox, _talk: PhantomData })
    }

    pub fn ask(&self, question: &Q) -> Result<A, Error> {
        send(&self.socket, question).and_then(|()| receive(&self.socket)).map_err(lost)?
    }
}

fn send(mut socket: &UnixStream, message: &impl Serialize) -> io::Result<()> {
    socket.write_all((serde_json::to_string(message)? + "\n").as_bytes())
}

/// The two sides take turns, so the buffer never holds more than the one line.
fn receive<T: DeserializeOwned>(socket: &UnixStream) -> io::Result<T> {
    let mut line = String::new();
    BufReader::new(socket).read_line(&mut line)?;
    Ok(serde_json::from_str(&line)?)
}

fn lost(cause: io::Error) -> Error {
    Error(format!("cannot reach the process that confirms failures: {cause}; try `in_process`"))
}
