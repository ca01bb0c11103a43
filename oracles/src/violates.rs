//! What a finding can violate besides a property. No property may have one of these names.

macro_rules! names {
    ($($(#[$doc:meta])* $constant:ident = $name:literal;)*) => {
        $($(#[$doc])* pub const $constant: &str = $name;)*
        /// All of them.
        pub const ALL: &[&str] = &[$($constant),*];
    };
}

names! {
    /// An answer that the spec does not allow.
    CONFORMANCE = "conformance";
    /// A reply of no known kind, or with a number outside the topology.
    MALFORMED_EVENT = "malformed-event";
    /// In a log, an input that the spec forbids.
    CLIENT_MISUSE = "client-misuse";
    /// Polling that never ends.
    DIVERGENCE = "divergence";
    /// A panic in Rust.
    PANIC = "panic";
    /// A fatal signal.
    CRASH = "crash";
    /// A call of `exit`.
    EXIT = "exit";
    /// A call that does not return.
    HANG = "hang";
    /// A call that never stops replying.
    ENDLESS_EVENTS = "endless-events";
    /// Memory that grows without bound.
    MEMORY = "memory";
}
