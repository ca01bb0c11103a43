//! The types of `arbcheck.h`.
//!
//! Functions are `C-unwind`, so that a C++ exception that escapes is an abort and not undefined.

use arbcheck_oracles::Topology;
use std::ffi::c_void;

/// `ARBCHECK_ABI_VERSION`.
pub const VERSION: u32 = 1;

/// The functions that every library defines.
pub const REQUIRED: [&str; 5] =
    ["arbcheck_abi_version", "arbcheck_create", "arbcheck_destroy", "arbcheck_request", "arbcheck_free"];

/// The functions that a library may define.
pub const OPTIONAL: [&str; 5] =
    ["arbcheck_fixed_topology", "arbcheck_owner", "arbcheck_waiting", "arbcheck_tick", "arbcheck_poll"];

/// `arbcheck_topology`.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct RawTopology {
    processes: u32,
    resources: u32,
    priorities: *const u32,
}

impl RawTopology {
    /// Points into `priorities`.
    pub const fn new(priorities: &[u32], resources: usize) -> Self {
        let processes = priorities.len() as u32;
        Self { processes, resources: resources as u32, priorities: priorities.as_ptr() }
    }

    /// Copies and validates it.
    ///
    /// # Safety
    /// `priorities` is null or points to one priority for each process.
    pub unsafe fn read(&self) -> Result<Topology, String> {
        let (processes, resources) = (self.processes as usize, self.resources as usize);
        Topology::check_size(processes, resources).map_err(|error| error.to_string())?;
        if self.priorities.is_null() {
            return Err("its priorities are NULL: give one for each process".into());
        }
        // SAFETY: the pointer is not null, and the caller vouches for the length.
        let priorities = unsafe { std::slice::from_raw_parts(self.priorities, processes) };
        Topology::new(priorities.to_vec(), resources).map_err(|error| error.to_string())
    }
}

/// `arbcheck_sink`.
#[repr(C)]
pub struct Sink {
    /// Takes the sink itself, the kind of reply, the process and the resource.
    pub emit: unsafe extern "C-unwind" fn(*mut Sink, u32, i32, i32),
}

pub type VersionFn = unsafe extern "C-unwind" fn() -> u32;
pub type FixedTopologyFn = unsafe extern "C-unwind" fn() -> *const RawTopology;
pub type CreateFn = unsafe extern "C-unwind" fn(*const RawTopology) -> *mut c_void;
pub type DestroyFn = unsafe extern "C-unwind" fn(*mut c_void);
pub type InputFn = unsafe extern "C-unwind" fn(*mut c_void, i32, i32, *mut Sink) -> i32;
pub type StepFn = unsafe extern "C-unwind" fn(*mut c_void, *mut Sink) -> i32;
pub type ProbeFn = unsafe extern "C-unwind" fn(*mut c_void, i32) -> i32;
