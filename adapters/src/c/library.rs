//! Loads and drives a shared library.

use super::abi::{self, RawTopology, Sink};
use super::diagnosis;
use crate::driver::{no_arbiter, not_a_call};
use crate::{Driver, Error, NOBODY, ReplyBuffer, Shared, Subject, Traits};
use arbcheck_oracles::{Input, InputKind, Probe, Reply, ReplyKind, Status, Topology};
use libloading::os::unix::{Library as Handle, RTLD_LOCAL, RTLD_NOW};
use std::ffi::{c_int, c_void};
use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};
use std::ptr;
use std::sync::Arc;
use tempfile::TempDir;

/// Binds a library to its own dependencies first. A sanitizer that is loaded this late would
/// otherwise not replace `malloc`, and would miss every error on the heap.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
const OWN_DEPENDENCIES_FIRST: c_int = libc::RTLD_DEEPBIND;
#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
const OWN_DEPENDENCIES_FIRST: c_int = 0;

/// A shared library that implements `arbcheck.h`.
#[derive(Clone, Debug)]
pub struct Library {
    name: String,
    path: PathBuf,
    sanitized: bool,
    pub(super) included: Vec<PathBuf>,
    /// Keeps a library that was compiled here on disk.
    _folder: Option<Arc<TempDir>>,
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
        }
    }

    pub(super) fn compiled(name: String, path: PathBuf, folder: TempDir, sanitized: bool) -> Self {
        Self { name, path, sanitized, included: Vec::new(), _folder: Some(Arc::new(folder)) }
    }

    /// The file that is loaded.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The files that its sources included, apart from the system's headers and `arbcheck.h`.
    pub fn included(&self) -> &[PathBuf] {
        &self.included
    }

    fn load(&self) -> Result<LibraryDriver, String> {
        diagnosis::check_is_file(&self.path)?;
        let binding = if self.sanitized { OWN_DEPENDENCIES_FIRST } else { 0 };
        // SAFETY: loading runs the library's initialisers. It is trusted as the program under
        // test, and a worker contains the damage if it misbehaves.
        let handle = unsafe { Handle::open(Some(&self.path), RTLD_NOW | RTLD_LOCAL | binding) }
            .map_err(|error| diagnosis::load_failure(&self.path, &error))?;
        if let Some(unheard) = function::<*mut c_int>(&handle, "arbcheck_is_unheard") {
            // SAFETY: the sanitizers' support code defines it as an `int`.
            unsafe { *unheard = crate::isolation::is_unheard().into() };
        }
        // Never unloaded: its threads and handlers may outlive the driver.
        LibraryDriver::new(&ManuallyDrop::new(handle), &self.path)
    }
}

impl Subject for Library {
    fn name(&self) -> String {
        self.name.clone()
    }

    fn open(&self) -> Result<Box<dyn Driver + '_>, Error> {
        match self.load() {
            Ok(driver) => Ok(Box::new(driver)),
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
    create: abi::CreateFn,
    destroy: abi::DestroyFn,
    /// Request and free. Indexing them saves a branch that no processor could predict.
    inputs: [abi::InputFn; 2],
    tick: Option<abi::StepFn>,
    poll: Option<abi::StepFn>,
    probes: [Option<abi::ProbeFn>; 2],
    fixed: Option<Topology>,
    /// Null when none is live.
    arbiter: *mut c_void,
    sink: BufferSink,
}

/// `F` is the function's type in [`abi`].
fn function<F: Copy>(handle: &Handle, name: &str) -> Option<F> {
    // SAFETY: `arbcheck.h` fixes the type of each name, and the library is never unloaded.
    unsafe { handle.get::<F>(name) }.ok().map(|symbol| *symbol)
}

fn check_version(version: abi::VersionFn) -> Result<(), String> {
    // SAFETY: the function takes nothing, in every version of the interface.
    match unsafe { version() } {
        abi::VERSION => Ok(()),
        other => Err(format!(
            "it has interface version {other}, and this arbcheck has version {}; rebuild it with \
             this `arbcheck.h`, returning ARBCHECK_ABI_VERSION from `arbcheck_abi_version`",
            abi::VERSION
        )),
    }
}

fn fixed_topology(fixed: abi::FixedTopologyFn) -> Result<Option<Topology>, String> {
    // SAFETY: the interface has it return null, or a topology with all of its priorities.
    unsafe { fixed().as_ref().map(|raw| raw.read()) }
        .transpose()
        .map_err(|cause| format!("`arbcheck_fixed_topology` returns a bad topology: {cause}"))
}

impl LibraryDriver {
    fn new(handle: &Handle, path: &Path) -> Result<Self, String> {
        let missing = || {
            let is_absent = |name: &&str| function::<*const c_void>(handle, name).is_none();
            diagnosis::missing_functions(path, abi::REQUIRED.into_iter().filter(is_absent))
        };
        let [version, create, destroy, request, free] = abi::REQUIRED;
        let [fixed, owner, waiting, tick, poll] = abi::OPTIONAL;
        check_version(function(handle, version).ok_or_else(missing)?)?;
        Ok(Self {
            create: function(handle, create).ok_or_else(missing)?,
            destroy: function(handle, destroy).ok_or_else(missing)?,
            inputs: [
                function(handle, request).ok_or_else(missing)?,
                function(handle, free).ok_or_else(missing)?,
            ],
            tick: function(handle, tick),
            poll: function(handle, poll),
            probes: [owner, waiting].map(|name| function(handle, name)),
            fixed: function(handle, fixed).map_or(Ok(None), fixed_topology)?,
            arbiter: ptr::null_mut(),
            sink: BufferSink::new(ptr::null_mut()),
        })
    }

    #[inline(always)]
    fn live(&self) -> *mut c_void {
        if self.arbiter.addr() == 0 { no_arbiter() } else { self.arbiter }
    }
}

impl Driver for LibraryDriver {
    fn traits(&self) -> Traits {
        let fixed = self.fixed.as_ref();
        Traits {
            priorities: fixed.map(|topology| topology.priorities().to_vec()),
            processes: fixed.map(Topology::processes),
            resources: fixed.map(Topology::resources),
            deferred: self.poll.is_some(),
            shareable: true,
            reentrant: true,
            ticks: self.tick.is_some(),
            probes: self.probes.map(|probe| probe.is_some()),
            ..Traits::default()
        }
    }

    fn create(&mut self, topology: &Topology) -> bool {
        self.destroy();
        if self.fixed.as_ref().is_some_and(|fixed| fixed != topology) {
            return false;
        }
        let raw = RawTopology::new(topology.priorities(), topology.resources());
        // SAFETY: the topology outlives the call.
        self.arbiter = unsafe { (self.create)(&raw) };
        !self.arbiter.is_null()
    }

    fn destroy(&mut self) {
        let arbiter = std::mem::replace(&mut self.arbiter, ptr::null_mut());
        if !arbiter.is_null() {
            // SAFETY: it came from `create`, and is not used again.
            unsafe { (self.destroy)(arbiter) }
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
                    self.inputs[input.kind as usize](arbiter, input.process, input.resource, sink)
                }
                InputKind::Tick => self.tick.map_or(0, |tick| tick(arbiter, sink)),
                InputKind::Poll => self.poll.map_or(0, |poll| poll(arbiter, sink)),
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
        self.sink.reaction = Some((self.inputs[InputKind::Free as usize], self.live()));
        let status = self.send(input, replies);
        (status, std::mem::replace(&mut self.sink, BufferSink::new(ptr::null_mut())).reacted)
    }

    fn share(&self) -> Option<Shared> {
        let (inputs, address) = (self.inputs, self.live().expose_provenance());
        Some(Arc::new(move |Input { kind, process, resource }, replies| {
            let (arbiter, mut sink) = (ptr::with_exposed_provenance_mut(address), BufferSink::new(replies));
            // SAFETY: the caller keeps the arbiter live, and the sink outlives the call. Whether the
            // library bears being called from several threads is what is being tested.
            Status(unsafe { inputs[kind as usize](arbiter, process, resource, (&raw mut sink).cast()) })
        }))
    }

    fn probe(&mut self, probe: Probe, resource: i32) -> i32 {
        match self.probes[probe as usize] {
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
