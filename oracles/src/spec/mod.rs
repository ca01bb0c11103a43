//! The guarded-rule language in which every oracle is written, and the built-in specs.
//!
//! ```
//! use arbcheck_oracles::spec::{Outcomes, Spec, Stimulus};
//! use arbcheck_oracles::{ReplyKind, Topology};
//!
//! let spec = Spec::builtin("fifo", &[("capacity".into(), "4".into())])?;
//! let topology = Topology::new(vec![1, 1, 2], 1)?;
//! let mut outcomes = Outcomes::default();
//! spec.respond(&spec.initial(), Stimulus::Request(2), &topology, &mut outcomes);
//! assert_eq!(outcomes[0].replies, [(ReplyKind::GRANT, 2)]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub(crate) mod assertion;
mod error;
pub(crate) mod guard;
pub(crate) mod machine;
mod outcome;
pub(crate) mod parse;
pub(crate) mod rule;
pub(crate) mod state;
#[cfg(test)]
mod tests;

pub use assertion::{Claim, Invariant};
pub use error::SpecError;
pub use outcome::{Outcome, Outcomes, Returns, Stimulus};
pub use rule::Rule;
pub use state::State;

use crate::ltl::{Monitors, Property, Symmetry};
use crate::syntax::Source;
use crate::{Probe, Process, Topology};
use machine::Machine;
use std::fmt;
use std::sync::Arc;

macro_rules! builtins {
    ($($name:literal),*) => {
        const BUILTIN_NAMES: &[&str] = &[$($name),*];
        const BUILTIN_TEXTS: &[&str] = &[$(include_str!(concat!("../../specs/", $name, ".spec"))),*];
    };
}
builtins!("index", "fifo", "priority", "round-robin", "preemptive", "try-lock", "any", "lease");

/// A compiled protocol for one resource, with the properties that it promises. Clones are cheap.
///
/// A method that takes a [`State`] expects one of this spec's, and processes of the topology.
#[derive(Clone)]
pub struct Spec {
    protocol: Arc<Protocol>,
    properties: Arc<[Property]>,
}

/// All of a spec but its properties.
struct Protocol {
    name: String,
    sources: Vec<Source>,
    machine: Machine,
    invariants: Vec<Invariant>,
    claims: Vec<Claim>,
    list_names: Vec<String>,
    counter_names: Vec<String>,
    state_names: Vec<String>,
    parameters: Vec<(String, String)>,
    /// The parameters that were given a value other than their default.
    settings: Vec<String>,
    /// What its own text changes in the spec that it extends.
    changes: Vec<String>,
    levels: Option<LevelLimit>,
    withdrawal: bool,
    invalid: Option<Returns>,
}

/// The most priority levels for which a protocol is defined, and the spec to use with more.
struct LevelLimit {
    most: usize,
    otherwise: Option<String>,
}

impl Spec {
    /// The names of the built-in specs.
    pub const BUILTIN: &[&str] = BUILTIN_NAMES;

    /// The text of a built-in spec.
    pub fn builtin_text(name: &str) -> Option<&'static str> {
        let index = Self::BUILTIN.iter().position(|known| known.eq_ignore_ascii_case(name))?;
        Some(BUILTIN_TEXTS[index])
    }

    /// A built-in spec, with values for any of its parameters.
    pub fn builtin(name: &str, params: &[(String, String)]) -> Result<Self, SpecError> {
        let source = Self::builtin_source(name).ok_or_else(|| {
            let known = error::choices("built-in specs", Self::BUILTIN.iter().copied());
            SpecError::Other(format!("there is no spec `{name}`: {known}"))
        })?;
        let (protocol, properties) = parse::compile(source, params)?;
        // That one built-in spec extends another is no difference from what the user asked for.
        Self::new(Protocol { changes: Vec::new(), ..protocol }, properties)
    }

    /// Compiles a spec. It also searches a small topology, and rejects with a trace a spec that
    /// has no rule for some input, breaks an invariant, or whose internal steps never end.
    pub fn parse(file_name: &str, text: &str, params: &[(String, String)]) -> Result<Self, SpecError> {
        let spec = Self::parse_unchecked(file_name, text, params)?;
        crate::verify::vet(&spec)?;
        Ok(spec)
    }

    /// Compiles a spec that is to be analysed, whatever is wrong with its rules.
    pub fn parse_unchecked(
        file_name: &str,
        text: &str,
        params: &[(String, String)],
    ) -> Result<Self, SpecError> {
        let (protocol, properties) = parse::compile(Source::new(file_name, text), params)?;
        Self::new(protocol, properties)
    }

    fn builtin_source(name: &str) -> Option<Source> {
        Some(Source::new(format!("{}.spec", name.to_ascii_lowercase()), Self::builtin_text(name)?))
    }

    fn new(protocol: Protocol, properties: Vec<Property>) -> Result<Self, SpecError> {
        Self { protocol: Arc::new(protocol), properties: Arc::new([]) }.with_properties(properties)
    }

    /// The same spec, with these properties after its own.
    pub fn with_properties(&self, more: Vec<Property>) -> Result<Self, SpecError> {
        let count = self.properties.len() + more.len();
        if count > Monitors::MAX_PROPERTIES {
            let (name, limit) = (self.name(), Monitors::MAX_PROPERTIES);
            let message = format!("the spec `{name}` would have {count} properties: check {limit} at a time");
            return Err(SpecError::Other(message));
        }
        let mut properties = self.properties.to_vec();
        for property in more {
            if properties.iter().any(|known| known.name() == property.name()) {
                let (spec, name) = (self.name(), property.name());
                let message =
                    format!("the spec `{spec}` already has a property `{name}`: rename the new one");
                return Err(SpecError::Other(message));
            }
            properties.push(property);
        }
        Ok(Self { protocol: Arc::clone(&self.protocol), properties: properties.into() })
    }

    /// The name in its `spec` line.
    pub fn name(&self) -> &str {
        &self.protocol.name
    }

    /// Its text, after the texts of the specs that it extends.
    pub fn sources(&self) -> &[Source] {
        &self.protocol.sources
    }

    /// What it promises.
    pub fn properties(&self) -> &[Property] {
        &self.properties
    }

    /// What must be true of its states.
    pub fn invariants(&self) -> &[Invariant] {
        &self.protocol.invariants
    }

    /// What must be true of the runs of its core.
    pub fn claims(&self) -> &[Claim] {
        &self.protocol.claims
    }

    pub(crate) fn machine(&self) -> &Machine {
        &self.protocol.machine
    }

    pub(crate) fn list_names(&self) -> &[String] {
        &self.protocol.list_names
    }

    pub(crate) fn counter_names(&self) -> &[String] {
        &self.protocol.counter_names
    }

    /// Each parameter, with the value in force.
    pub fn parameters(&self) -> &[(String, String)] {
        &self.protocol.parameters
    }

    /// How it differs from the built-in spec that it is or extends, one line for each difference.
    pub fn differences(&self) -> Vec<String> {
        self.protocol.changes.iter().chain(&self.protocol.settings).cloned().collect()
    }

    /// Checks that the spec is defined for the topology.
    pub fn fits(&self, topology: &Topology) -> Result<(), SpecError> {
        let Some(LevelLimit { most, otherwise }) = &self.protocol.levels else { return Ok(()) };
        let levels = topology.levels().len();
        if levels <= *most {
            return Ok(());
        }
        let other = otherwise.as_ref().map(|name| format!(", or the spec `{name}`")).unwrap_or_default();
        Err(SpecError::Other(format!(
            "the priorities have {levels} levels, and the spec `{}` is defined for at most {most}: \
             use fewer levels{other}",
            self.name()
        )))
    }

    /// The most priority levels for which it is defined, if there is a limit.
    pub fn max_levels(&self) -> Option<usize> {
        self.protocol.levels.as_ref().map(|limit| limit.most)
    }

    /// Which renamings of processes neither the rules nor the properties can notice.
    pub fn symmetry(&self) -> Symmetry {
        self.properties.iter().map(Property::symmetry).fold(self.protocol.machine.symmetry(), Ord::max)
    }

    /// Whether priorities, or the order of process numbers, may bear on what happens when this rule fires.
    pub fn compares_processes(&self, rule: usize) -> bool {
        self.protocol.machine.compares_processes(rule)
    }

    /// Whether a waiter's free ends its wait.
    pub fn withdrawal(&self) -> bool {
        self.protocol.withdrawal
    }

    /// Whether it has a rule for ticks.
    pub fn has_ticks(&self) -> bool {
        self.protocol.machine.has_ticks
    }

    /// Whether it has an internal rule.
    pub(crate) fn has_internal(&self) -> bool {
        self.protocol.machine.has_internal
    }

    /// Whether it has a queue or a set, so that its states grow with the topology.
    pub fn has_lists(&self) -> bool {
        !self.protocol.machine.layout.lists().is_empty()
    }

    /// The highest value of any of its counters.
    pub fn counts_to(&self) -> usize {
        self.machine().layout.counters.iter().map(|counter| counter.limit.into()).max().unwrap_or(0)
    }

    /// How far its counters get as the digits of one number, but no further than one alone can.
    pub fn counts_together_to(&self) -> usize {
        let counters = self.machine().layout.counters.iter();
        let values = counters.map(|counter| usize::from(counter.limit) + 1).fold(1, usize::saturating_mul);
        (values - 1).min(u16::MAX.into())
    }

    /// Whether a rule forbids its input. For invalid numbers, see [`Spec::invalid`].
    pub fn forbids_any(&self) -> bool {
        self.rules().iter().any(|rule| rule.forbids)
    }

    /// Whether it leaves nothing open: no alternatives, no free order and no internal steps.
    pub fn is_deterministic(&self) -> bool {
        !self.has_internal() && !self.rules().iter().any(Rule::has_choice)
    }

    /// What an input with an invalid number returns, or `None` if that is forbidden.
    pub fn invalid(&self) -> Option<Returns> {
        self.protocol.invalid
    }

    /// The names of the control states. The first is the initial one.
    pub fn state_names(&self) -> &[String] {
        &self.protocol.state_names
    }

    /// The rules by control state, in the order in which they are tried. Those that the parameters
    /// switch off are left out.
    pub fn rules(&self) -> &[Rule] {
        &self.protocol.machine.rules
    }

    /// The state of a resource before any input.
    pub fn initial(&self) -> State {
        self.protocol.machine.layout.initial()
    }

    /// Visits each process that the state mentions: the registers, then each list in its order.
    pub fn processes(&self, state: &State, visit: impl FnMut(Process)) {
        self.protocol.machine.layout.processes(state).for_each(visit);
    }

    /// Renames those processes, in the same order, and sorts the sets again.
    pub fn rename(&self, state: &mut State, rename: impl FnMut(Process) -> Process) {
        self.protocol.machine.layout.rename(state, rename);
    }

    /// The rule that fires, as an index into [`Spec::rules`].
    #[inline]
    pub fn rule(&self, state: &State, stimulus: Stimulus, topology: &Topology) -> Option<usize> {
        self.protocol.machine.rule(state, stimulus, topology)
    }

    /// Appends the outcomes of the rule that fires: none if it forbids the input or there is no
    /// such rule. A tick with no rule has one outcome, which changes nothing.
    #[inline]
    pub fn step(&self, state: &State, stimulus: Stimulus, topology: &Topology, outcomes: &mut Outcomes) {
        self.protocol.machine.step(state, stimulus, topology, outcomes);
    }

    /// As [`Spec::step`], with each outcome continued by internal steps until none is due.
    #[inline]
    pub fn respond(&self, state: &State, stimulus: Stimulus, topology: &Topology, outcomes: &mut Outcomes) {
        let first = outcomes.len();
        self.step(state, stimulus, topology, outcomes);
        if self.has_internal() {
            self.protocol.machine.settle(first, topology, outcomes);
        }
    }

    /// What a probe must show: a process or nobody. `None` if it is not compared in this state.
    #[inline]
    pub fn probe(&self, state: &State, probe: Probe, topology: &Topology) -> Option<Option<Process>> {
        self.protocol.machine.probe(state, probe, topology)
    }
}

impl fmt::Debug for Spec {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Spec")
            .field("name", &self.name())
            .field("parameters", &self.parameters())
            .finish_non_exhaustive()
    }
}
