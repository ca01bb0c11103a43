//! Finds what a minimal trace needs in order to fail, which is what its other symptoms need too.

use crate::Error;
use crate::axis::{Axis, Excess, used};
use crate::cause::{Cause, special_number};
use crate::judge::Seek;
use crate::kinship::MANY_TIMES;
use crate::lab::{Errand, Failure, Lab};
use crate::minimise::Editor;
use crate::rehearsal::{Firing, Rehearsal};
use crate::space::Space;
use crate::steering::Steering;
use arbcheck_adapters::Phase;
use arbcheck_oracles::spec::{Spec, State};
use arbcheck_oracles::{Input, InputKind};
use arbcheck_reports::Scenario;
use std::collections::BTreeMap;

/// With so many ticks that no rule answers, it is the time that matters.
const LONG_WAIT: usize = 32;
/// Bounds the search for a shorter way to a state.
const MOST_STATES: usize = 4096;

/// The cause, and how many inputs of the trace it takes to bring it about.
pub(crate) fn find_cause(
    lab: &Lab,
    space: &Space,
    steering: &Steering,
    failure: &Failure,
) -> Result<(Cause, usize), Error> {
    let scenario = &failure.scenario;
    let whole = scenario.inputs.len();
    if let Some(step) =
        scenario.inputs.iter().find(|input| matches!(input.kind, InputKind::Fork | InputKind::React))
    {
        return Ok((Cause::Step(step.kind), whole));
    }
    for axis in Axis::BOTH {
        let count = axis.count(&scenario.topology);
        if let Some(at) =
            scenario.inputs.iter().rposition(|&input| Excess::of(axis.of(input), count).is_some())
        {
            return Ok((Cause::Invalid(axis, failing_excesses(lab, steering, failure, axis, at)?), at + 1));
        }
    }
    if let Some(cause) = Axis::BOTH.into_iter().find_map(|axis| special_number(space, scenario, axis)) {
        return Ok((cause, whole));
    }
    let highest = scenario.topology.priorities().iter().copied().max().unwrap_or(0);
    if highest as usize > space.scale.levels.max(scenario.topology.processes())
        && !space.has_fixed_priorities()
    {
        return Ok((Cause::Priority(highest), whole));
    }
    for axis in Axis::BOTH {
        if needs_the_last(lab, space, scenario, axis)? {
            return Ok((Cause::Last(axis), whole));
        }
    }
    if let Some(backlog) = backlog(lab, failure)? {
        return Ok((Cause::Backlog(backlog), whole));
    }
    let firings = Rehearsal::firings(&lab.spec, scenario);
    let idle_ticks = |at: &usize| {
        scenario.inputs[*at] == Input::TICK && firings.binary_search_by_key(at, |firing| firing.at).is_err()
    };
    if (0..whole).filter(idle_ticks).count() >= LONG_WAIT {
        return Ok((Cause::Length(whole), whole));
    }
    let times =
        |upto: usize| firings[..=upto].iter().filter(|other| other.rule == firings[upto].rule).count() as u32;
    let spread = used(scenario, Axis::Resource).len() > 1;
    let culprit = accumulation(scenario, &firings, MANY_TIMES as usize)
        .or_else(|| detour(&lab.spec, scenario, &firings))
        .or_else(|| accumulation(scenario, &firings, 2).filter(|_| spread))
        .or(firings.len().checked_sub(1));
    Ok(match culprit {
        Some(index) if failure.phase != Phase::Creating => {
            let (rule, times) = (firings[index].rule, times(index));
            let besides = if times >= MANY_TIMES { company(&firings, rule, whole) } else { Vec::new() };
            (Cause::Rule { rule, times, besides, spread }, firings[index].at + 1)
        }
        _ => (Cause::Unavoidable, whole),
    })
}

/// Whether the trace passes on a larger topology, and fails again once it uses the last number there.
fn needs_the_last(lab: &Lab, space: &Space, scenario: &Scenario, axis: Axis) -> Result<bool, Error> {
    /// So that an intermittent fault does not look like one.
    const ROUNDS: usize = 4;
    let (numbers, last) = (used(scenario, axis), axis.count(&scenario.topology) - 1);
    // Two more, since the fault may also need the count to be odd.
    let with_last_at = |place| {
        let map =
            numbers.iter().map(|&number| (number, if number == last { place } else { number })).collect();
        Editor { spec: &lab.spec, space, scenario }.renamed(axis, &map, last + 3)
    };
    let Some((inside, at_the_end)) = with_last_at(last).zip(with_last_at(last + 2)) else { return Ok(false) };
    let fails =
        |scenario| Ok::<_, Error>(lab.until_failure(scenario, &Steering::default(), 1)?.failure.is_some());
    for _ in 0..ROUNDS {
        if !numbers.contains(&last) || fails(&inside)? || !fails(&at_the_end)? {
            return Ok(false);
        }
    }
    Ok(true)
}

/// The other rules that the trace fires before the input that shows the fault, and how often. That
/// one rule fires a few times is too common a thing for every later run to do without.
fn company(firings: &[Firing], culprit: usize, length: usize) -> Vec<(usize, u32)> {
    let mut counts = BTreeMap::new();
    for firing in firings.iter().filter(|firing| firing.rule != culprit && firing.at + 1 < length) {
        *counts.entry(firing.rule).or_default() += 1;
    }
    counts.into_iter().collect()
}

/// The fewest inputs in flight that the failure needs, if one at a time is not enough.
fn backlog(lab: &Lab, failure: &Failure) -> Result<Option<usize>, Error> {
    if !lab.traits.deferred {
        return Ok(None);
    }
    let fails_below = |backlog| {
        let steering = Steering(vec![Cause::Backlog(backlog)]);
        Ok::<_, Error>(lab.fly(&Errand::new(&failure.scenario, &steering, Seek::AnyFault))?.failure.is_some())
    };
    let (mut passes, mut fails) = (2, failure.scenario.inputs.len() + 1);
    if fails_below(passes)? || !fails_below(fails)? {
        return Ok(None);
    }
    while passes + 1 < fails {
        let middle = passes.midpoint(fails);
        *if fails_below(middle)? { &mut fails } else { &mut passes } = middle;
    }
    Ok(Some(passes))
}

/// The kinds of invalid number that fail in the place of this one.
fn failing_excesses(
    lab: &Lab,
    steering: &Steering,
    failure: &Failure,
    axis: Axis,
    at: usize,
) -> Result<Vec<Excess>, Error> {
    let Scenario { topology, inputs } = &failure.scenario;
    let excess = |number| Excess::of(number, axis.count(topology));
    let mut kinds: Vec<_> = excess(axis.of(inputs[at])).into_iter().collect();
    for number in axis.invalid_numbers(topology, 0) {
        let mut variant = failure.scenario.clone();
        variant.inputs[at] = axis.set(inputs[at], number);
        if let Some(kind) = excess(number).filter(|kind| !kinds.contains(kind))
            && lab.fly(&Errand::new(&variant, steering, Seek::AnyFault))?.failure.is_some()
        {
            kinds.push(kind);
        }
    }
    Ok(kinds)
}

/// The last firing of the rule that fires most often, if that is at least so many times.
/// Requests fill a table and frees only empty it, so a request goes first in a tie.
fn accumulation(scenario: &Scenario, firings: &[Firing], at_least: usize) -> Option<usize> {
    let mut rules = BTreeMap::new();
    for (index, firing) in
        firings.iter().enumerate().filter(|(_, firing)| scenario.inputs[firing.at].kind != InputKind::Tick)
    {
        let (times, ..) = rules.get(&firing.rule).copied().unwrap_or((0, false, 0));
        rules.insert(firing.rule, (times + 1, scenario.inputs[firing.at].kind == InputKind::Request, index));
    }
    rules.into_values().max().filter(|&(times, ..)| times >= at_least).map(|(.., index)| index)
}

/// The first firing that leads the spec to a state which fewer inputs also reach. The trace is
/// minimal, so the shorter way does not fail: here the implementation's state has gone astray.
fn detour(spec: &Spec, scenario: &Scenario, firings: &[Firing]) -> Option<usize> {
    struct Ways {
        state: State,
        length: usize,
        shortest: BTreeMap<State, usize>,
    }
    let mut rehearsal = Rehearsal::new(spec, &scenario.topology);
    let mut resources = BTreeMap::new();
    let start = || Ways { state: spec.initial(), length: 0, shortest: BTreeMap::from([(spec.initial(), 0)]) };
    for (at, &input) in scenario.inputs.iter().enumerate() {
        if input.kind.is_addressed() {
            resources.entry(input.resource).or_insert_with(start);
        }
        let concerned = |resource: i32| {
            input.kind == InputKind::Tick || input.kind.is_call() && resource == input.resource
        };
        for (_, ways) in resources.iter_mut().filter(|(resource, _)| concerned(**resource)) {
            for (state, length) in ways.shortest.clone().into_iter().take(MOST_STATES) {
                if let Some(next) = rehearsal.after(&state, input) {
                    let known = ways.shortest.entry(next).or_insert(usize::MAX);
                    *known = (*known).min(length + 1);
                }
            }
            (ways.state, ways.length) = (rehearsal.after(&ways.state, input)?, ways.length + 1);
            if ways.shortest.get(&ways.state).is_some_and(|&shortest| shortest < ways.length)
                && let found @ Some(_) = firings.iter().position(|firing| firing.at == at)
            {
                return found;
            }
        }
    }
    None
}
