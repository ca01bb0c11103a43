//! The least binding to `arbcheck.h` that a hand-written harness needs.

use anyhow::{Context, Result};
use std::ffi::c_void;

pub const PRIORITIES: [u32; 10] = [1, 1, 2, 1, 1, 1, 1, 1, 1, 2];
pub const RESOURCES: usize = 10;

pub const GRANT: u32 = 1;
pub const DENY: u32 = 2;
pub const RESCIND: u32 = 3;

#[derive(Clone, Copy, Debug)]
pub struct Input {
    pub is_free: bool,
    pub process: u8,
    pub resource: u8,
}

/// Kind, process and resource.
pub type Reply = (u32, i32, i32);

/// What came back from one call.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Answer {
    pub status: i32,
    pub replies: u32,
    pub last: Reply,
}

#[repr(C)]
struct Topology {
    processes: u32,
    resources: u32,
    priorities: *const u32,
}

#[repr(C)]
struct Sink {
    emit: extern "C" fn(&mut Sink, u32, i32, i32),
    answer: Answer,
}

extern "C" fn record(sink: &mut Sink, kind: u32, process: i32, resource: i32) {
    sink.answer.replies += 1;
    sink.answer.last = (kind, process, resource);
}

#[derive(Clone, Copy)]
pub struct Library {
    create: unsafe extern "C" fn(&Topology) -> *mut c_void,
    destroy: unsafe extern "C" fn(*mut c_void),
    /// Request, then free. Indexing them spares the harness a branch.
    inputs: [unsafe extern "C" fn(*mut c_void, i32, i32, &mut Sink) -> i32; 2],
}

impl Library {
    pub fn open(path: &str) -> Result<Self> {
        // SAFETY: the types are those of arbcheck.h, and the library is never unloaded.
        unsafe {
            let library = libloading::Library::new(path).with_context(|| format!("cannot load {path}"))?;
            let library = Box::leak(Box::new(library));
            Ok(Self {
                create: *library.get("arbcheck_create")?,
                destroy: *library.get("arbcheck_destroy")?,
                inputs: [*library.get("arbcheck_request")?, *library.get("arbcheck_free")?],
            })
        }
    }

    pub fn create(self) -> Result<Arbiter> {
        let (processes, resources) = (PRIORITIES.len() as u32, RESOURCES as u32);
        // SAFETY: there is one priority for each process.
        let handle =
            unsafe { (self.create)(&Topology { processes, resources, priorities: PRIORITIES.as_ptr() }) };
        anyhow::ensure!(!handle.is_null(), "the library declines 10 processes and 10 resources");
        Ok(Arbiter { library: self, handle })
    }
}

pub struct Arbiter {
    library: Library,
    handle: *mut c_void,
}

impl Arbiter {
    #[inline]
    pub fn send(&mut self, Input { is_free, process, resource }: Input) -> Answer {
        let call = self.library.inputs[usize::from(is_free)];
        let mut sink = Sink { emit: record, answer: Answer::default() };
        // SAFETY: the handle is live, and the sink begins as arbcheck_sink does.
        let status = unsafe { call(self.handle, process.into(), resource.into(), &mut sink) };
        Answer { status, ..sink.answer }
    }
}

impl Drop for Arbiter {
    fn drop(&mut self) {
        // SAFETY: the handle came from `create`, and is not used again.
        unsafe { (self.library.destroy)(self.handle) }
    }
}
