//! Gives a Rust arbiter the C interface. All but the macro is private to the macro.

pub use super::abi::{RawTopology, Sink, VERSION};
pub use arbcheck_oracles::{Input, Probe};

use crate::native::NativeDriver;
use crate::{Arbiter, Driver, ReplyBuffer};
use arbcheck_oracles::Topology;
use std::ffi::c_void;
use std::ptr;

/// Exports an [`Arbiter`] from a `cdylib` crate, with the functions of `arbcheck.h`.
///
/// It takes the type, the function that makes one for a topology, and a list of those of `OWNER`,
/// `WAITING`, `TICK` and `POLL` that the type defines. A number that the type cannot express is
/// refused, and a panic aborts. One thread at a time may call an arbiter.
///
/// ```
/// # use arbcheck_adapters::{Arbiter, Replies, export};
/// # use arbcheck_oracles::Status;
/// struct Miser;
///
/// impl Arbiter for Miser {
///     const OWNER: Option<fn(&Self, u8) -> Option<u8>> = Some(|_, _| None);
///     // ...
/// #   type Process = u8;
/// #   type Resource = u8;
/// #   fn request(&mut self, p: u8, r: u8, replies: &mut Replies<Self>) -> Status {
/// #       replies.deny(p, r);
/// #       Status::OK
/// #   }
/// #   fn free(&mut self, _: u8, _: u8, _: &mut Replies<Self>) -> Status { Status::OK }
/// }
///
/// export!(Miser, |_topology| Miser, [OWNER]);
/// ```
///
/// A list that disagrees with the type does not compile:
///
/// ```compile_fail,E0080
/// # use arbcheck_adapters::{Arbiter, Replies, export};
/// # use arbcheck_oracles::Status;
/// # struct Miser;
/// # impl Arbiter for Miser {
/// #   const OWNER: Option<fn(&Self, u8) -> Option<u8>> = Some(|_, _| None);
/// #   type Process = u8;
/// #   type Resource = u8;
/// #   fn request(&mut self, _: u8, _: u8, _: &mut Replies<Self>) -> Status { Status::OK }
/// #   fn free(&mut self, _: u8, _: u8, _: &mut Replies<Self>) -> Status { Status::OK }
/// # }
/// export!(Miser, |_topology| Miser);
/// ```
#[macro_export]
macro_rules! export {
    (@optional OWNER) => { $crate::export!(@probe arbcheck_owner Owner); };
    (@optional WAITING) => { $crate::export!(@probe arbcheck_waiting Waiting); };
    (@optional TICK) => { $crate::export!(@step arbcheck_tick TICK); };
    (@optional POLL) => { $crate::export!(@step arbcheck_poll POLL); };
    (@probe $name:ident $probe:ident) => {
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $name(arbiter: *mut __export::Instance, resource: i32) -> i32 {
            // SAFETY: the caller follows `arbcheck.h`.
            unsafe { __export::probe::<__Exported>(arbiter, __export::Probe::$probe, resource) }
        }
    };
    (@step $name:ident $input:ident) => {
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $name(
            arbiter: *mut __export::Instance,
            sink: *mut __export::Sink,
        ) -> i32 {
            // SAFETY: the caller follows `arbcheck.h`.
            unsafe { __export::send::<__Exported>(arbiter, __export::Input::$input, sink) }
        }
    };
    (@input $name:ident $input:ident) => {
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $name(
            arbiter: *mut __export::Instance,
            process: i32,
            resource: i32,
            sink: *mut __export::Sink,
        ) -> i32 {
            let input = __export::Input::$input(process, resource);
            // SAFETY: the caller follows `arbcheck.h`.
            unsafe { __export::send::<__Exported>(arbiter, input, sink) }
        }
    };
    ($arbiter:ty, $make:expr $(, [$($optional:ident),* $(,)?])? $(,)?) => {
        const _: () = {
            use $crate::__export;
            type __Exported = $arbiter;

            __export::check_list::<__Exported>(&[
                $($(<__Exported as $crate::Arbiter>::$optional.is_some()),*)?
            ]);

            #[unsafe(no_mangle)]
            extern "C" fn arbcheck_abi_version() -> u32 {
                __export::VERSION
            }

            #[unsafe(no_mangle)]
            extern "C" fn arbcheck_fixed_topology() -> Option<&'static __export::RawTopology> {
                const { &__export::fixed_topology::<__Exported>() }.as_ref()
            }

            #[unsafe(no_mangle)]
            unsafe extern "C" fn arbcheck_create(
                topology: &__export::RawTopology,
            ) -> *mut __export::Instance {
                let make: __export::Make<__Exported> = $make;
                // SAFETY: the caller follows `arbcheck.h`.
                unsafe { __export::create(make, topology) }
            }

            #[unsafe(no_mangle)]
            unsafe extern "C" fn arbcheck_destroy(arbiter: *mut __export::Instance) {
                // SAFETY: the caller follows `arbcheck.h`.
                unsafe { __export::destroy::<__Exported>(arbiter) }
            }

            $crate::export!(@input arbcheck_request request);
            $crate::export!(@input arbcheck_free free);
            $($($crate::export!(@optional $optional);)*)?
        };
    };
}

/// An arbiter, as C sees it.
pub type Instance = c_void;
/// Makes an arbiter.
pub type Make<A> = fn(&Topology) -> A;

struct Exported<A> {
    driver: NativeDriver<Make<A>, A>,
    replies: ReplyBuffer,
}

/// Fails unless the listed constants are exactly those that are defined.
pub const fn check_list<A: Arbiter>(listed: &[bool]) {
    let defined = [A::OWNER.is_some(), A::WAITING.is_some(), A::TICK.is_some(), A::POLL.is_some()];
    assert!(
        count(listed) == listed.len() && count(&defined) == listed.len(),
        "end `export!` with a list of exactly those of [OWNER, WAITING, TICK, POLL] that are defined"
    );
}

const fn count(flags: &[bool]) -> usize {
    match flags {
        [] => 0,
        [first, rest @ ..] => *first as usize + count(rest),
    }
}

/// The topology, if all of it is fixed.
pub const fn fixed_topology<A: Arbiter>() -> Option<RawTopology> {
    match (A::PRIORITIES, A::RESOURCES) {
        (Some(priorities), Some(resources)) => Some(RawTopology::new(priorities, resources)),
        _ => None,
    }
}

/// `arbcheck_create`.
///
/// # Safety
/// The topology has a priority for each process.
pub unsafe fn create<A: Arbiter>(make: Make<A>, topology: &RawTopology) -> *mut Instance {
    let mut driver = NativeDriver::new(make);
    // SAFETY: the caller vouches for the priorities.
    if unsafe { topology.read() }.is_ok_and(|topology| driver.create(&topology)) {
        Box::into_raw(Box::new(Exported { driver, replies: ReplyBuffer::new() })).cast()
    } else {
        ptr::null_mut()
    }
}

/// `arbcheck_destroy`.
///
/// # Safety
/// `arbiter` came from `create::<A>`, and is not used again.
pub unsafe fn destroy<A: Arbiter>(arbiter: *mut Instance) {
    // SAFETY: `create` made it from a box of this type.
    drop(unsafe { Box::from_raw(arbiter.cast::<Exported<A>>()) });
}

/// Any function that takes a sink.
///
/// # Safety
/// `arbiter` is a live result of `create::<A>` that no other thread is using, and `sink` is valid.
pub unsafe fn send<A: Arbiter>(arbiter: *mut Instance, input: Input, sink: *mut Sink) -> i32 {
    // SAFETY: the caller vouches for it.
    let Exported { driver, replies } = unsafe { &mut *arbiter.cast::<Exported<A>>() };
    replies.clear();
    let status = driver.send(input, replies);
    // Copied, since the sink may call the arbiter again.
    for reply in Vec::from(replies.as_slice()) {
        // SAFETY: the caller vouches for the sink.
        unsafe { ((*sink).emit)(sink, reply.kind.0, reply.process, reply.resource) };
    }
    status.0
}

/// Either probe.
///
/// # Safety
/// `arbiter` is a live result of `create::<A>` that no other thread is using.
pub unsafe fn probe<A: Arbiter>(arbiter: *mut Instance, probe: Probe, resource: i32) -> i32 {
    // SAFETY: the caller vouches for it.
    unsafe { &mut *arbiter.cast::<Exported<A>>() }.driver.probe(probe, resource)
}
