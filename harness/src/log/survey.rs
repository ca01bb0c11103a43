//! A first reading of a log, for its processes and the lowest priorities that explain it.
//!
//! Wherever the spec answers a request in one way if the sender outranks the holder and in another
//! if not, the logged reply says which is so. Evidence that contradicts earlier evidence is set
//! aside, so the audit finds its fault at the first line that no priorities can explain.

use super::exchanges::{Exchange, Exchanges};
use super::roll::Roll;
use crate::Error;
use arbcheck_oracles::ltl::Symmetry;
use arbcheck_oracles::spec::{Outcomes, Spec, State, Stimulus};
use arbcheck_oracles::{InputKind, Probe, Process, Topology};
use std::collections::BTreeSet;

const LOWEST: u32 = 1;
/// Below this, process numbers are kept as they are, and the gaps between them are idle processes.
const DENSE: usize = 256;

/// The name and the priority of each process, in the order that the spec should count them in.
pub(super) fn priorities(spec: &Spec, mut log: Exchanges) -> Result<Vec<(String, u32)>, Error> {
    let mut survey = Survey { spec, states: Vec::new(), ranking: Ranking::default() };
    while let Some(exchange) = log.next()? {
        survey.ranking.priorities.resize(log.processes.names().len().max(1), LOWEST);
        survey.states.resize_with(log.resources.names().len(), || Some(spec.initial()));
        if spec.symmetry() != Symmetry::Full {
            survey.follow(&exchange).map_err(|CannotInfer| {
                let cause =
                    format!("the spec `{}` needs priorities here that cannot be inferred", spec.name());
                log.error(
                    &exchange,
                    cause + ": give them, as in `--priorities 1,1,2` or `--priorities wheels=1,radio=2`",
                )
            })?;
        }
    }
    Ok(in_order(&log.processes, &survey.ranking.priorities))
}

/// Says what was assumed, if priorities matter to the spec or its properties.
pub(super) fn note(spec: &Spec, priorities: &[(String, u32)]) -> Option<String> {
    let raised = priorities.iter().filter(|(_, priority)| *priority > LOWEST);
    let raised: Vec<_> = raised.map(|(name, priority)| format!("{priority} for process {name}, ")).collect();
    let rest = if raised.is_empty() { "all" } else { "the rest" };
    (spec.symmetry() != Symmetry::Full).then(|| {
        format!(
            "Priorities were inferred from the replies: {}{LOWEST} for {rest}.\nTo check those too, give them with --priorities.",
            raised.concat()
        )
    })
}

fn in_order(processes: &Roll, priorities: &[u32]) -> Vec<(String, u32)> {
    if let Some(numbers) = processes.own_numbers(DENSE) {
        let last = numbers.iter().copied().max().unwrap_or(0);
        let mut all: Vec<_> = (0..=last).map(|number| (number.to_string(), LOWEST)).collect();
        numbers.iter().zip(priorities).for_each(|(&number, &priority)| all[number].1 = priority);
        return all;
    }
    let mut all: Vec<_> = processes.names().iter().cloned().zip(priorities.iter().copied()).collect();
    all.sort_by_key(|(name, _)| name.parse::<i64>().ok());
    all
}

/// Priorities matter in some other way than whether a request's reply shows it to outrank the holder.
struct CannotInfer;

struct Survey<'a> {
    spec: &'a Spec,
    /// By resource; `None` once the log has left the spec there.
    states: Vec<Option<State>>,
    ranking: Ranking,
}

impl Survey<'_> {
    fn follow(&mut self, exchange: &Exchange) -> Result<(), CannotInfer> {
        let (sender, own) = (exchange.input.process as Process, exchange.input.resource as usize);
        let (stimulus, resources) = match exchange.input.kind {
            InputKind::Request => (Stimulus::Request(sender), own..own + 1),
            InputKind::Free => (Stimulus::Free(sender), own..own + 1),
            _ => (Stimulus::Tick, 0..self.states.len()),
        };
        for resource in resources {
            if let Some(state) = self.states[resource].take() {
                self.states[resource] = self.step(&state, stimulus, resource, exchange)?;
            }
        }
        Ok(())
    }

    fn step(
        &mut self,
        state: &State,
        stimulus: Stimulus,
        resource: usize,
        exchange: &Exchange,
    ) -> Result<Option<State>, CannotInfer> {
        let spec = self.spec;
        let logged = exchange.replies.iter().filter(|reply| reply.resource as usize == resource);
        let logged: Vec<_> = logged.map(|reply| (reply.kind, reply.process as Process)).collect();
        let explain = |topology: &Topology| {
            if stimulus == Stimulus::Tick && spec.rule(state, stimulus, topology).is_none() {
                return Some(state.clone());
            }
            let mut outcomes = Outcomes::default();
            spec.respond(state, stimulus, topology, &mut outcomes);
            outcomes.iter().find(|outcome| outcome.replies == logged).map(|outcome| outcome.state.clone())
        };
        let equal = vec![LOWEST; self.ranking.priorities.len()];
        let among_equals = topology(&equal);
        let as_equal = explain(&among_equals);
        let explain_with_raised = |process: Process| {
            let mut priorities = equal.clone();
            priorities[usize::from(process)] += 1;
            explain(&topology(&priorities))
        };
        let (Stimulus::Request(sender), Some(Some(holder))) =
            (stimulus, spec.probe(state, Probe::Owner, &among_equals))
        else {
            let mut matters = false;
            spec.processes(state, |process| matters |= explain_with_raised(process) != as_equal);
            return if matters { Err(CannotInfer) } else { Ok(as_equal) };
        };
        let (claim, next) = match (as_equal, explain_with_raised(sender)) {
            (as_equal, as_superior) if as_equal == as_superior => return Ok(as_equal),
            (Some(_), Some(_)) => return Err(CannotInfer),
            (None, next) => (Claim { low: holder, high: sender, gap: 1 }, next),
            (next, None) => (Claim { low: sender, high: holder, gap: 0 }, next),
        };
        // A reply that was cut off with the end of the log is no evidence.
        let is_cut_off = exchange.is_last && logged.is_empty();
        Ok(next.filter(|_| !is_cut_off && self.ranking.accept(claim, spec)))
    }
}

fn topology(priorities: &[u32]) -> Topology {
    Topology::new(priorities.into(), 1).expect("a roll has no more processes than a topology")
}

/// The priority of `high` is at least that of `low` plus `gap`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Claim {
    low: Process,
    high: Process,
    gap: u32,
}

/// The lowest priorities that meet every accepted claim.
#[derive(Default)]
struct Ranking {
    priorities: Vec<u32>,
    claims: BTreeSet<Claim>,
}

impl Ranking {
    /// Raises priorities to meet the claim, unless it contradicts earlier ones or the spec's levels.
    fn accept(&mut self, claim: Claim, spec: &Spec) -> bool {
        if self.claims.contains(&claim) {
            return true;
        }
        let (mut priorities, mut unmet) = (self.priorities.clone(), vec![claim]);
        while let Some(Claim { low, high, gap }) = unmet.pop() {
            let least = priorities[usize::from(low)] + gap;
            if priorities[usize::from(high)] < least {
                if high == claim.low {
                    return false;
                }
                priorities[usize::from(high)] = least;
                let from_high = self.claims.range(Claim { low: high, high: 0, gap: 0 }..);
                unmet.extend(from_high.take_while(|next| next.low == high));
            }
        }
        let fits = spec.fits(&topology(&priorities)).is_ok();
        if fits {
            self.priorities = priorities;
            self.claims.insert(claim);
        }
        fits
    }
}
