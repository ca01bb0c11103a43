//! A system without `fork` has no workers, so everything runs in-process and the report says so.

use super::{Ended, Hosting, Journal};
use crate::Error;
use std::convert::Infallible;
use std::io;
use std::marker::PhantomData;
use std::time::Duration;

const NO_UNIX: &str = "worker processes need a Unix system";

/// Runs `work` here.
pub fn host<S, T>(settings: S, _captures: bool, work: impl FnOnce(S, Hosting) -> T) -> Result<T, Error> {
    Ok(work(settings, Hosting::Shared(NO_UNIX.into())))
}

pub fn is_alone() -> bool {
    false
}

pub fn relay_line(_: &str) -> bool {
    false
}

pub fn is_unheard() -> bool {
    false
}

pub fn end_worker_as_flooded() {}

/// Ctrl-C keeps its usual effect. Each finding has been saved by then.
pub struct Interrupt(());

impl Interrupt {
    /// Catches nothing.
    pub fn catch() -> Result<Self, Error> {
        Ok(Self(()))
    }

    /// Always false.
    pub fn has_come() -> bool {
        false
    }
}

/// There is none.
pub struct Sandbox(Infallible);

impl Sandbox {
    /// Says why not.
    pub fn new() -> Result<Self, Error> {
        Err(Error(format!("{NO_UNIX}: on Windows, use WSL")))
    }

    /// Cannot be reached.
    pub fn spawn(&self, _capture: bool, _work: impl FnOnce(&Journal)) -> Result<Worker, Error> {
        match self.0 {}
    }
}

/// There is none.
pub struct Worker(Infallible);

impl Worker {
    /// Cannot be reached.
    pub fn wait(self, _patience: Duration) -> Ended {
        match self.0 {}
    }
}

/// There is none.
pub struct Witness<Q, A>(Infallible, PhantomData<fn(Q) -> A>);

impl<Q, A> Witness<Q, A> {
    /// Cannot be reached.
    pub fn start(sandbox: Sandbox, _answer: impl Fn(Q) -> Result<A, Error>) -> Result<Self, Error> {
        match sandbox.0 {}
    }

    /// Cannot be reached.
    pub fn ask(&self, _question: &Q) -> Result<A, Error> {
        match self.0 {}
    }
}

/// Zeroed memory, of which only the pages that are touched cost anything.
pub struct Mapping {
    start: *mut u8,
    _words: Vec<u64>,
}

impl Mapping {
    pub fn new(len: usize) -> io::Result<Self> {
        let mut words = vec![0u64; len.div_ceil(8)];
        Ok(Self { start: words.as_mut_ptr().cast(), _words: words })
    }

    #[inline(always)]
    pub fn start(&self) -> *mut u8 {
        self.start
    }
}
