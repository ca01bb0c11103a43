//! Finds the functions of `arbcheck.h` in a loaded library.

use super::{abi, diagnosis};
use arbcheck_oracles::Topology;
use libloading::Library as Handle;
use std::ffi::c_void;
use std::path::Path;

/// What a loaded library exports.
#[derive(Clone, Debug)]
pub(super) struct Functions {
    pub create: abi::CreateFn,
    pub destroy: abi::DestroyFn,
    /// Request and free. Indexing them saves a branch that no processor could predict.
    pub inputs: [abi::InputFn; 2],
    pub tick: Option<abi::StepFn>,
    pub poll: Option<abi::StepFn>,
    pub probes: [Option<abi::ProbeFn>; 2],
    pub fixed: Option<Topology>,
}

/// `F` is the function's type in [`abi`].
pub(super) fn function<F: Copy>(handle: &Handle, name: &str) -> Option<F> {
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

impl Functions {
    pub fn find(handle: &Handle, path: &Path) -> Result<Self, String> {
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
        })
    }
}
