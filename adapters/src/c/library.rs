//! Loads and drives a shared library.

use super::abi::{self, RawTopology, Sink};
use super::functions::{Functions, function};
use super::{diagnosis, loader};
use crate::driver::{no_arbiter, not_a_call};
use crate::scratch::Scratch;
use crate::{Driver, Error, NOBODY, ReplyBuffer, Shared, Subject, Traits};
use arbcheck_oracles::{Input, InputKind, Probe, Reply, ReplyKind, Status, Topology};
use std::ffi::{c_int, c_void};
use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};
use std::ptr;
use std::sync::{Arc, OnceLock};

/// A shared library that implements `arbcheck.h`.
#[derive(Clone, Debug)]
pub struct Library {
    name: String,
    path: PathBuf,
    sanitized: bool,
    pub(super) included: Vec<PathBuf>,
    /// Keeps a library that was compiled here on disk.
    _folder: Option<Arc<Scratch>>,
    /// Set in a process that has loaded it.
    functions: OnceLock<Functions>,
}

impl Library {
    /// The library in this file. A bare name means the current folder, not the loader's path.
    pub fn new(path: impl AsRef<Path>) -> Self {
        let path = path.as_ref();
        Self {
            name: path.display().to_string(),
            path: Path::new(".").join(path),
            sanitized: false,
            included: Vec::new(),
            _folder: None,
            functions: OnceLock::new(),
        }
    }

    pub(super) fn compiled(name: String, path: PathBuf, folder: Scratch, sanitized: bool) -> Self {
        Self {
            name,
            path,
            sanitized,
            included: Vec::new(),
            _folder: Some(Arc::new(folder)),
            functions: OnceLock::new(),
        }
    }

    /// The file that is loaded.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The files that its sources included, apart from the system's headers and `arbcheck.h`.
    pub fn included(&self) -> &[PathBuf] {
        &self.included
    }

    fn load(&self) -> Result<Functions, String> {
        if let Some(functions) = self.functions.get() {
            return Ok(functions.clone());
        }
        diagnosis::check_is_file(&self.path)?;
        let handle = loader::open(&self.path, self.sanitized)?;
        if let Some(unheard) = function::<*mut c_int>(&handle, "arbcheck_is_unheard") {
            // SAFETY: the sanitizers' support code defines it as an `int`.
            unsafe { *unheard = crate::isolation::is_unheard().into() };
        }
        // Never unloaded: its threads and handlers may outlive the driver.
        let functions = Functions::find(&ManuallyDrop::new(handle), &self.path)?;
        Ok(self.functions.get_or_init(|| functions).clone())
    }
}

impl Subject for Library {
    fn name(&self) -> String {
        self.name.clone()
    }

    fn open(&self) -> Result<Box<dyn Driver + '_>, Error> {
        match self.load() {
            Ok(functions) => Ok(Box::new(LibraryDriver {
                functions,
                arbiter: ptr::null_mut(),
                sink: BufferSink::new(ptr::null_mut()),
            })),
            Err(cause) => Err(Error(format!("cannot load `{}`: {cause}", self.name))),
        }
    }

    fn captures(&self) -> bool {
        false
    }
}

/// A sink, followed by what its `emit` needs.
#[repr(C)]
struct BufferSink {
    sink: Sink,
    /// Null between calls.
    replies: *mut ReplyBuffer,
    /// How to free from inside a reply, while `send_reacting` has not done so yet.
    reaction: Option<(abi::InputFn, *mut c_void)>,
    reacted: Option<(Input, Status)>,
}

impl BufferSink {
    fn new(replies: *mut ReplyBuffer) -> Self {
        Self { sink: Sink { emit }, replies, reaction: None, reacted: None }
    }
}

/// As `emit`, and the first process to get a grant or a rescind frees before it returns.
unsafe extern "C-unwind" fn emit_and_react(sink: *mut Sink, kind: u32, process: i32, resource: i32) {
    let own = sink.cast::<BufferSink>();
    // SAFETY: as in `emit`. The arbiter is live during `send_reacting`, which alone sets a reaction.
    unsafe {
        emit(sink, kind, process, resource);
        if matches!(ReplyKind(kind), ReplyKind::GRANT | ReplyKind::RESCIND)
            && let Some((free, arbiter)) = (*own).reaction.take()
        {
            let status = Status(free(arbiter, process, resource, sink));
            (*own).reacted = Some((Input::free(process, resource), status));
        }
    }
}

unsafe extern "C-unwind" fn emit(sink: *mut Sink, kind: u32, process: i32, resource: i32) {
    // SAFETY: every sink handed out is the first field of the driver's `BufferSink`.
    let replies = unsafe { (*sink.cast::<BufferSink>()).replies };
    if replies.addr() == 0 {
        eprintln!("a reply was emitted outside an input: a sink is valid only during its call");
        std::process::abort();
    }
    // SAFETY: `send` lends the buffer for as long as the pointer is not null.
    unsafe { (*replies).push(Reply { kind: ReplyKind(kind), process, resource }) }
}

struct LibraryDriver {
    functions: Functions,
    /// Null when none is live.
    arbiter: *mut c_void,
    sink: BufferSink,
}

impl LibraryDriver {
    #[inline(always)]
    fn live(&self) -> *mut c_void {
        if self.arbiter.addr() == 0 { no_arbiter() } else { self.arbiter }
    }
}

impl Driver for LibraryDriver {
    fn traits(&self) -> Traits {
        let fixed = self.functions.fixed.as_ref();
        Traits {
            priorities: fixed.map(|topology| topology.priorities().to_vec()),
            processes: fixed.map(Topology::processes),
            resources: fixed.map(Topology::resources),
            deferred: self.functions.poll.is_some(),
            shareable: true,
            reentrant: true,
            ticks: self.functions.tick.is_some(),
            probes: self.functions.probes.map(|probe| probe.is_some()),
            ..Traits::default()
        }
    }

    fn create(&mut self, topology: &Topology) -> bool {
        self.destroy();
        if self.functions.fixed.as_ref().is_some_and(|fixed| fixed != topology) {
            return false;
        }
        let raw = RawTopology::new(topology.priorities(), topology.resources());
        // SAFETY: the topology outlives the call.
        self.arbiter = unsafe { (self.functions.create)(&raw) };
        !self.arbiter.is_null()
    }

    fn destroy(&mut self) {
        let arbiter = std::mem::replace(&mut self.arbiter, ptr::null_mut());
        if !arbiter.is_null() {
            // SAFETY: it came from `create`, and is not used again.
            unsafe { (self.functions.destroy)(arbiter) }
        }
    }

    fn can_send(&self, _: Input) -> bool {
        true
    }

    fn send(&mut self, input: Input, replies: &mut ReplyBuffer) -> Status {
        let arbiter = self.live();
        self.sink.replies = replies;
        let sink = &raw mut self.sink as *mut Sink;
        // SAFETY: the arbiter is live, and the sink and its buffer outlive the call.
        let status = unsafe {
            match input.kind {
                InputKind::Request | InputKind::Free => {
                    self.functions.inputs[input.kind as usize](arbiter, input.process, input.resource, sink)
                }
                InputKind::Tick => self.functions.tick.map_or(0, |tick| tick(arbiter, sink)),
                InputKind::Poll => self.functions.poll.map_or(0, |poll| poll(arbiter, sink)),
                _ => not_a_call(input),
            }
        };
        self.sink.replies = ptr::null_mut();
        Status(status)
    }

    fn send_reacting(
        &mut self,
        input: Input,
        replies: &mut ReplyBuffer,
    ) -> (Status, Option<(Input, Status)>) {
        self.sink.sink.emit = emit_and_react;
        self.sink.reaction = Some((self.functions.inputs[InputKind::Free as usize], self.live()));
        let status = self.send(input, replies);
        (status, std::mem::replace(&mut self.sink, BufferSink::new(ptr::null_mut())).reacted)
    }

    fn share(&self) -> Option<Shared> {
        let (inputs, address) = (self.functions.inputs, self.live().expose_provenance());
        Some(Arc::new(move |Input { kind, process, resource }, replies| {
            let (arbiter, mut sink) = (ptr::with_exposed_provenance_mut(address), BufferSink::new(replies));
            // SAFETY: the caller keeps the arbiter live, and the sink outlives the call. Whether the
            // library bears being called from several threads is what is being tested.
            Status(unsafe { inputs[kind as usize](arbiter, process, resource, (&raw mut sink).cast()) })
        }))
    }

    fn probe(&mut self, probe: Probe, resource: i32) -> i32 {
        match self.functions.probes[probe as usize] {
            // SAFETY: the arbiter is live.
            Some(ask) => unsafe { ask(self.live(), resource) },
            None => NOBODY,
        }
    }
}

impl Drop for LibraryDriver {
    fn drop(&mut self) {
        self.destroy();
    }
}
