//! Whether a referee can follow a spec. Each one that is loaded is asked, so the searches are small.

use super::rules::inspect;
use crate::graph::Budget;
use crate::spec::{Outcomes, Spec, SpecError, Stimulus};
use crate::{Process, Topology};
use rustc_hash::FxBuildHasher;
use std::collections::BTreeSet;
use std::hash::BuildHasher;

/// Two processes on each of three levels: enough to overflow a queue with four slots.
const VETTED_PRIORITIES: [u32; 6] = [1, 1, 2, 2, 3, 3];
const VETTED_STATES: usize = 5_000;
/// A referee keeps every state that explains the replies, and a walk of this length may lead to so many.
const WALK: u64 = 12_000;
const MOST_GUESSES: usize = 256;

pub(crate) fn vet(spec: &Spec) -> Result<(), SpecError> {
    let highest = spec.max_levels().map_or(u32::MAX, |levels| levels as u32);
    let priorities = VETTED_PRIORITIES.map(|priority| priority.min(highest));
    let topology = Topology::new(priorities.to_vec(), 1).expect("the size is within the limits");
    check_initial_rest(spec, &topology)?;
    let inspection = inspect(spec, &topology, Budget::states(VETTED_STATES));
    let Some(flaw) = inspection.flaws.iter().find(|flaw| flaw.is_fatal()) else {
        return check_observable(spec, &topology);
    };
    let (problem, remedy) = flaw.describe(spec);
    let trace: Vec<_> = flaw.run.prefix.iter().map(|step| step.stimulus.to_string()).collect();
    let trace = if trace.is_empty() { "at the start".into() } else { format!("after: {}", trace.join(", ")) };
    let priorities = priorities.map(|priority| priority.to_string()).join(",");
    Err(SpecError::Other(format!("{problem}\n  {trace}\n  priorities: {priorities}\n  help: {remedy}")))
}

/// A referee follows a resource from its first input, so until then nothing may happen to it.
fn check_initial_rest(spec: &Spec, topology: &Topology) -> Result<(), SpecError> {
    let (initial, mut outcomes) = (spec.initial(), Outcomes::default());
    for stimulus in [Stimulus::Tick, Stimulus::Internal] {
        spec.step(&initial, stimulus, topology, &mut outcomes);
        let Some(rule) = spec.rule(&initial, stimulus, topology).map(|rule| &spec.rules()[rule]) else {
            continue;
        };
        if rule.forbids || outcomes.iter().any(|outcome| outcome.state != initial) {
            return Err(SpecError::Other(format!(
                "in the spec `{}`, the rule at {}:{} acts on a resource that has had no request or free\n  \
                 help: leave the first state on a request or a free, and count ticks from there",
                spec.name(),
                rule.file,
                rule.line
            )));
        }
    }
    Ok(())
}

/// Alternatives that look alike must not make ever more states possible.
fn check_observable(spec: &Spec, topology: &Topology) -> Result<(), SpecError> {
    let (mut states, mut outcomes) = (BTreeSet::from([spec.initial()]), Outcomes::default());
    for step in (0..WALK).take_while(|_| !spec.is_deterministic()) {
        // Few processes keep a queue short, and many fill it.
        let processes = 1 + step * topology.processes() as u64 / WALK;
        let stimuli: Vec<_> = Stimulus::inputs(0..processes as Process, spec.has_ticks()).collect();
        let roll = |sides: usize| (FxBuildHasher.hash_one([step, step * step]) >> 16) as usize % sides;
        outcomes.clear();
        states
            .iter()
            .for_each(|state| spec.respond(state, stimuli[roll(stimuli.len())], topology, &mut outcomes));
        let Some(seen) = outcomes.get(roll(outcomes.len().max(1))) else { continue };
        let alike = outcomes
            .iter()
            .filter(|it| it.replies == seen.replies && it.returns.accepts(seen.returns.example()));
        states = alike.map(|outcome| outcome.state.clone()).collect();
        if states.len() > MOST_GUESSES {
            return Err(SpecError::Other(format!(
                "the spec `{}` can be in more than {MOST_GUESSES} states after the same inputs and replies\n  \
                 help: give alternatives that change counters or lists different replies, or fewer values",
                spec.name()
            )));
        }
    }
    Ok(())
}
