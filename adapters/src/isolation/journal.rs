//! What a worker is doing, kept where its supervisor can read it after any death.

use super::system::Mapping;
use arbcheck_oracles::{Input, InputKind};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use std::sync::atomic::Ordering::{Relaxed, Release};
use std::sync::atomic::{AtomicU64, AtomicUsize};
use std::{fmt, io, slice};

const OUTBOX_BYTES: usize = 256 << 20;

/// Whose code a worker is running.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Phase {
    /// The implementation is being loaded. A journal starts here.
    Loading,
    /// An arbiter is being created.
    Creating,
    /// An arbiter is taking inputs.
    Running,
    /// An arbiter is being destroyed.
    Destroying,
    /// An arbiter that could not be drained is being destroyed, which it need not survive.
    Discarding,
    /// arbcheck's own code is running, and the watchdog does not count.
    Idle,
}

/// Why a worker ended itself. The numbers are unlikely to be written by accident.
#[cfg(unix)]
#[derive(Clone, Copy)]
#[repr(u64)]
pub(super) enum Farewell {
    Finished = 0x4649_4e49_5348_4544,
    Flooded = 0x464c_4f4f_4445_4421,
}

/// The library can write over all of this, so every bit pattern is valid and no length is trusted.
#[repr(C)]
struct Shared {
    header: Header,
    inputs: [RawInput; Journal::CAPACITY],
    /// Lines of JSON.
    outbox: [u8; OUTBOX_BYTES],
}

/// The part that is read while the worker lives.
#[repr(C)]
struct Header {
    len: AtomicUsize,
    beats: AtomicU64,
    phase: AtomicUsize,
    run: AtomicU64,
    steps_before: AtomicU64,
    posted: AtomicUsize,
    farewell: AtomicU64,
}

#[repr(C)]
struct RawInput {
    kind: u32,
    process: i32,
    resource: i32,
}

/// The run in flight and an outbox of messages, in memory that survives a worker.
///
/// One process writes it. Another reads the inputs and messages only after the writer has ended.
pub struct Journal {
    mapping: Mapping,
}

impl Journal {
    /// The most inputs of one run that are kept.
    pub const CAPACITY: usize = 1 << 21;

    /// An empty journal, for a check that runs in-process.
    ///
    /// # Panics
    /// If the address space is used up.
    pub fn new() -> Self {
        Self::try_new().expect("no address space for a journal")
    }

    pub(super) fn try_new() -> io::Result<Self> {
        Mapping::new(size_of::<Shared>()).map(|mapping| Self { mapping })
    }

    #[inline(always)]
    fn shared(&self) -> *mut Shared {
        self.mapping.start() as *mut Shared
    }

    #[inline(always)]
    fn header(&self) -> &Header {
        // SAFETY: the mapping lives as long as `self`, and the header is all atomics.
        unsafe { &(*self.shared()).header }
    }

    /// Starts a run: forgets the inputs, and enters [`Phase::Creating`].
    pub fn begin(&self, run: u64, steps_before: u64) {
        let header = self.header();
        header.len.store(0, Relaxed);
        header.run.store(run, Relaxed);
        header.steps_before.store(steps_before, Relaxed);
        self.set_phase(Phase::Creating);
    }

    /// Enters a phase, which counts as progress.
    #[inline]
    pub fn set_phase(&self, phase: Phase) {
        self.header().phase.store(phase as usize, Relaxed);
        self.beat();
    }

    /// Notes an input before it is sent. Past the capacity it only counts as progress.
    #[inline(always)]
    pub fn record(&self, input: Input) {
        let len = &self.header().len;
        let index = len.load(Relaxed);
        if index >= Self::CAPACITY {
            return self.beat();
        }
        let raw = RawInput { kind: input.kind as u32, process: input.process, resource: input.resource };
        // SAFETY: the mapping is live, and no reference into the inputs outlasts a method.
        unsafe { (*self.shared()).inputs[index] = raw };
        len.store(index + 1, Release);
    }

    /// Tells the watchdog of progress that has no input.
    #[inline(always)]
    pub fn beat(&self) {
        // There is one writer, so this needs no costly read-modify-write.
        let beats = &self.header().beats;
        beats.store(beats.load(Relaxed).wrapping_add(1), Relaxed);
    }

    /// The number of inputs kept for this run.
    #[inline]
    pub fn len(&self) -> usize {
        self.header().len.load(Relaxed).min(Self::CAPACITY)
    }

    /// Whether this run has had no input.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The run, as given to [`Self::begin`].
    pub fn run(&self) -> u64 {
        self.header().run.load(Relaxed)
    }

    /// The steps before this run, as given to [`Self::begin`].
    pub fn steps_before(&self) -> u64 {
        self.header().steps_before.load(Relaxed)
    }

    /// The phase. If it was written over, the library must have been running.
    pub fn phase(&self) -> Phase {
        use Phase::*;
        let phase = self.header().phase.load(Relaxed);
        *[Loading, Creating, Running, Destroying, Discarding, Idle].get(phase).unwrap_or(&Running)
    }

    /// The inputs of this run, up to the first that is no longer an input.
    pub fn inputs(&self) -> Vec<Input> {
        // SAFETY: `len` is within the capacity, and nothing writes during this call.
        let raw = unsafe { &(&(*self.shared()).inputs)[..self.len()] };
        raw.iter()
            .map_while(|&RawInput { kind, process, resource }| {
                Some(Input { kind: *InputKind::ALL.get(kind as usize)?, process, resource })
            })
            .collect()
    }

    /// Appends a message to the outbox, whole or not at all.
    ///
    /// # Panics
    /// If JSON cannot express the message, or the outbox would pass 256 MB.
    pub fn post<T: Serialize>(&self, message: &T) {
        let mut line = serde_json::to_vec(message).expect("a message must be expressible as JSON");
        line.push(b'\n');
        let start = self.posted();
        assert!(line.len() <= OUTBOX_BYTES - start, "the journal's outbox is full");
        // SAFETY: the line fits, as just checked.
        unsafe { self.outbox().add(start).copy_from_nonoverlapping(line.as_ptr(), line.len()) };
        self.header().posted.store(start + line.len(), Release);
        self.beat();
    }

    /// The messages in the outbox that read as a `T`, oldest first.
    pub fn messages<T: DeserializeOwned>(&self) -> Vec<T> {
        // SAFETY: `posted` is within the outbox, and a later `post` writes only past it.
        let bytes = unsafe { slice::from_raw_parts(self.outbox(), self.posted()) };
        let lines = bytes.split(|&byte| byte == b'\n');
        lines.filter_map(|line| serde_json::from_slice(line).ok()).collect()
    }

    fn outbox(&self) -> *mut u8 {
        self.mapping.start().wrapping_add(std::mem::offset_of!(Shared, outbox))
    }

    fn posted(&self) -> usize {
        self.header().posted.load(Relaxed).min(OUTBOX_BYTES)
    }
}

#[cfg(unix)]
impl Journal {
    /// Changes whenever the writer makes progress.
    pub(super) fn progress(&self) -> (u64, usize) {
        (self.header().beats.load(Relaxed), self.len())
    }

    pub(super) fn say(&self, farewell: Farewell) {
        self.header().farewell.store(farewell as u64, Release);
    }

    pub(super) fn said(&self, farewell: Farewell) -> bool {
        self.header().farewell.load(Relaxed) == farewell as u64
    }
}

impl Default for Journal {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for Journal {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        (f.debug_struct("Journal").field("run", &self.run()))
            .field("phase", &self.phase())
            .field("len", &self.len())
            .finish_non_exhaustive()
    }
}
