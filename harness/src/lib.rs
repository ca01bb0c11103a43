//! Conformance testing for resource arbiters.
//!
//! arbcheck drives an arbiter with requests and frees, compares each reply with a spec, watches
//! LTL properties such as mutual exclusion, and shows each fault as its shortest trace.
//!
//! A Rust type implements [`Arbiter`] and is checked by [`arbiter`]:
//!
//! ```
//! use arbcheck::{Arbiter, Replies, Status};
//!
//! struct TryLocks(Vec<bool>);
//!
//! impl Arbiter for TryLocks {
//!     type Process = usize;
//!     type Resource = usize;
//!
//!     fn request(&mut self, process: usize, resource: usize, replies: &mut Replies<Self>) -> Status {
//!         match std::mem::replace(&mut self.0[resource], true) {
//!             false => replies.grant(process, resource),
//!             true => replies.deny(process, resource),
//!         }
//!         Status::OK
//!     }
//!
//!     fn free(&mut self, _: usize, resource: usize, _: &mut Replies<Self>) -> Status {
//!         self.0[resource] = false;
//!         Status::OK
//!     }
//! }
//!
//! arbcheck::arbiter(|topology| TryLocks(vec![false; topology.resources()]))
//!     .spec("try-lock")
//!     .assert_conforms();
//! ```
//!
//! A C library is checked by [`library`], and C sources by [`sources`]. All three return a
//! [`Check`], which has the settings. With proptest, quickcheck or a fuzzer, start from [`Case`].
//!
//! A [`Report`] has the fields of the JSON report. Later releases may add fields to it and to its
//! parts, so read those that you need, and end a pattern with `..`.
#![forbid(unsafe_code)]

#[cfg(feature = "analysis")]
mod analysis;
mod axis;
mod campaign;
mod case;
mod cause;
mod check;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
mod corpus;
mod diagnosis;
mod docket;
mod files;
mod flight;
mod forms;
mod inquest;
mod invocation;
mod judge;
mod kinship;
mod lab;
mod ledger;
#[cfg(feature = "logs")]
mod log;
mod lookout;
mod minimise;
mod mode;
mod neighbourhood;
mod plan;
mod progress;
mod provenance;
mod rehearsal;
mod replay;
mod rig;
mod scale;
mod session;
mod settings;
mod setup;
mod shard;
mod sizes;
mod sources;
mod space;
mod steering;
mod summary;
mod survey;
mod target;

#[cfg(feature = "analysis")]
pub use analysis::{Analysis, Delivery, Fairness, Model, Quality, spec};
pub use arbcheck_adapters::{Arbiter, Enumerated, Error, Id, Replies, export};
pub use arbcheck_oracles::{Input, InputKind, Status, Topology};
pub use arbcheck_reports::{Finding, FindingStatus, Outcome, PropertyResult, Report, Step, Verdict};
pub use case::Case;
#[cfg(feature = "proptest")]
pub use case::cases;
pub use check::Check;
pub use forms::Form;
#[cfg(feature = "logs")]
pub use log::{Log, log};
pub use rig::Rig;

use arbcheck_adapters::{Build, Locks, Native};
use std::path::PathBuf;
use target::Target;

/// Checks a Rust type. `make` returns a new arbiter for a topology, with every resource free.
pub fn arbiter<'a, A: Arbiter + 'static>(make: impl Fn(&Topology) -> A + 'a) -> Check<'a> {
    Check::new(Target::Rust(Box::new(Native::new(make))))
}

/// As [`arbiter`], for a type that threads share: implement [`Arbiter`] for a reference to it.
/// It is called from two threads, or from as many as [`Check::threads`] says.
/// Instances are never dropped; a worker's life bounds the leak.
pub fn shared<'a, T: Sync + 'static>(make: impl Fn(&Topology) -> T + 'a) -> Check<'a>
where
    &'static T: Arbiter,
{
    let leak = move |topology: &Topology| -> &'static T { Box::leak(Box::new(make(topology))) };
    Check::new(Target::Rust(Box::new(Native::shareable(leak)))).threads(2)
}

/// Checks a lock whose `acquire` returns a future of a guard. It needs no runtime.
/// The default spec is `any`; a fair lock also passes `fifo`.
///
/// A request creates and polls the future, and a free drops the guard or the pending future.
/// Only woken tasks are polled, in every order, so a lost wake-up is a finding.
///
/// ```
/// use futures_util::lock::Mutex;
///
/// arbcheck::async_lock(|| Mutex::new(()), |m| m.lock()).steps(5_000).assert_conforms();
/// ```
pub fn async_lock<'a, L: 'static, F: IntoFuture + 'static>(
    make: impl Fn() -> L + 'a,
    acquire: impl Fn(&'static L) -> F + 'a,
) -> Check<'a> {
    let acquire = move |lock| {
        let future = acquire(lock);
        async move { Some(future.await) }
    };
    Check::new(Target::Rust(Box::new(Locks { make, acquire, waits: true }))).spec("any")
}

/// Checks a lock whose `attempt` returns a guard or nothing, against the spec `try-lock`.
///
/// ```
/// use std::sync::Mutex;
///
/// arbcheck::try_lock(|| Mutex::new(()), |m| m.try_lock().ok()).steps(5_000).assert_conforms();
/// ```
pub fn try_lock<'a, L: 'static, G: 'static>(
    make: impl Fn() -> L + 'a,
    attempt: impl Fn(&'static L) -> Option<G> + 'a,
) -> Check<'a> {
    let acquire = move |lock| std::future::ready(attempt(lock));
    Check::new(Target::Rust(Box::new(Locks { make, acquire, waits: false }))).spec("try-lock")
}

/// Checks a shared library that has the interface of `arbcheck.h`.
///
/// ```no_run
/// arbcheck::library("libvendor.so").assert_conforms();
/// ```
pub fn library(path: impl Into<PathBuf>) -> Check<'static> {
    sources([path], [""; 0])
}

/// Compiles C or C++ sources, objects and archives with the system's compiler, and checks the result.
///
/// ```no_run
/// arbcheck::sources(["shim.c", "vendor/arbiter.c"], ["-Ivendor"]).spec("fifo").assert_conforms();
/// ```
pub fn sources(
    files: impl IntoIterator<Item = impl Into<PathBuf>>,
    flags: impl IntoIterator<Item = impl Into<String>>,
) -> Check<'static> {
    let (files, flags) =
        (files.into_iter().map(Into::into).collect(), flags.into_iter().map(Into::into).collect());
    Check::new(Target::C(Build { files, flags, sanitize: None }))
}
