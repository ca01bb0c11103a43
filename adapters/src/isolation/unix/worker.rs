//! Watches a worker until it ends.

use super::sys::{self, Child};
use crate::isolation::journal::Farewell;
use crate::isolation::{Ended, Ending, Journal, Phase};
use std::io::{PipeReader, Read};
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::thread;
use std::time::{Duration, Instant};

/// The longest that the watchdog sleeps, and the most that one look counts toward a hang.
const TICK: Duration = Duration::from_millis(5);
/// About the time from a dying process's files closing to its status being ready.
const FIRST_NAP: Duration = Duration::from_micros(20);
const OUTPUT_KEPT: usize = 16 << 10;
/// The size of a pipe's buffer, so that one read empties it.
const PIPE_BYTES: usize = 64 << 10;

/// A running worker. Dropping it kills and reaps the process.
pub struct Worker {
    process: Child,
    journal: Journal,
    output: Output,
}

impl Worker {
    pub(super) fn new(process: Child, journal: Journal, pipe: PipeReader) -> Self {
        Self { process, journal, output: Output { pipe: Some(pipe), tail: Vec::new() } }
    }

    /// Waits for the end, and kills a worker whose journal shows no progress for `patience`.
    ///
    /// Only time that the watchdog was there to see counts: a suspended machine causes no hang.
    pub fn wait(mut self, patience: Duration) -> Ended {
        let ending = self.watch(patience);
        self.process.kill();
        self.output.read(Duration::ZERO);
        let output = without_own_frames(&String::from_utf8_lossy(&self.output.tail));
        Ended { ending, journal: self.journal, output }
    }

    fn watch(&mut self, patience: Duration) -> Ending {
        let mut progress = self.journal.progress();
        let mut stalled = Duration::ZERO;
        let (mut nap, mut first_size) = (FIRST_NAP, None);
        loop {
            let start = Instant::now();
            if self.output.pipe.is_some() {
                self.output.read(TICK);
            } else {
                // It is dying, or the library has closed the pipe and lives on.
                thread::sleep(nap);
                nap = TICK.min(nap * 2);
            }

            // In this order, a farewell said just before the exit is not missed.
            let status = self.process.try_wait();
            if let Some(ending) = self.farewell().or_else(|| status.map(untimely)) {
                return ending;
            }

            // A large topology may need a large arbiter, so its creation does not count.
            if first_size.is_some() || !self.journal.is_empty() || self.journal.steps_before() > 0 {
                let size = self.process.resident_bytes().unwrap_or(0);
                if size > *first_size.get_or_insert(size) + Ending::MOST_GROWTH {
                    return Ending::Bloated;
                }
            }

            let before = std::mem::replace(&mut progress, self.journal.progress());
            if progress != before || self.journal.phase() == Phase::Idle {
                stalled = Duration::ZERO;
            } else {
                stalled += start.elapsed().min(TICK);
                if stalled >= patience {
                    return Ending::Hung;
                }
            }
        }
    }

    fn farewell(&self) -> Option<Ending> {
        [(Farewell::Finished, Ending::Finished), (Farewell::Flooded, Ending::Flooded)]
            .into_iter()
            .find_map(|(farewell, ending)| self.journal.said(farewell).then_some(ending))
    }
}

/// Cuts each stack in a sanitizer's report where it enters arbcheck.
fn without_own_frames(output: &str) -> String {
    let mut is_own = false;
    let is_kept = |line: &&str| {
        let is_frame = line.starts_with("    #");
        is_own = is_frame
            && (is_own || ["arbcheck_adapters", "adapters/src/"].iter().any(|mark| line.contains(mark)));
        !is_own
    };
    output.split_inclusive('\n').filter(is_kept).collect()
}

/// The ending of a worker that said no farewell.
fn untimely(status: ExitStatus) -> Ending {
    match status.signal() {
        Some(number) => Ending::Crashed {
            signal: signal_hook::low_level::signal_name(number)
                .map_or_else(|| format!("signal {number}"), str::to_owned),
        },
        None => Ending::Exited { code: status.code().unwrap_or_default() },
    }
}

/// The end of what came through a worker's pipe.
struct Output {
    /// `None` once the other end has closed.
    pipe: Option<PipeReader>,
    tail: Vec<u8>,
}

impl Output {
    /// Reads once at most, so that endless output cannot keep the watchdog from its rounds.
    fn read(&mut self, timeout: Duration) {
        let Some(pipe) = self.pipe.as_mut().filter(|pipe| sys::is_readable(*pipe, timeout)) else {
            return;
        };
        let mut chunk = [0; PIPE_BYTES];
        match pipe.read(&mut chunk) {
            Ok(0) | Err(_) => self.pipe = None,
            Ok(len) => {
                self.tail.extend_from_slice(&chunk[..len]);
                self.tail.drain(..self.tail.len().saturating_sub(OUTPUT_KEPT));
            }
        }
    }
}
