//! Candidates that no series of small steps leads to, for a trace that shrinking is stuck on.

use super::edits::{Candidates, Editor, listed};
use crate::neighbourhood::continuations;
use crate::rehearsal::Rehearsal;
use crate::sources::stress::lassos;
use arbcheck_oracles::graph::Lasso;
use arbcheck_oracles::{Input, routes};
use arbcheck_reports::Scenario;
use std::collections::BTreeMap;

/// Shorter traces are searched exhaustively, and longer ones repeat a cycle.
const REROUTED: std::ops::RangeInclusive<usize> = 6..=32;
/// The routes to try for one rule.
const MOST_ROUTES: usize = 48;
/// Shorter traces fill nothing up, and longer ones cost too much to rebuild in every way.
const REBUILT: std::ops::RangeInclusive<usize> = 12..=100;

impl<'a> Editor<'a> {
    /// The shortest ways to fire a rule as often as the trace does, then up to two inputs.
    pub(super) fn other_routes(self) -> Candidates<'a> {
        let (inputs, stage) = (&self.scenario.inputs, self.space.stage(&[3, 2, 2], 1));
        let mut counts = BTreeMap::<usize, usize>::new();
        if REROUTED.contains(&inputs.len()) {
            Rehearsal::firings(self.spec, self.scenario)
                .iter()
                .for_each(|firing| *counts.entry(firing.rule).or_default() += 1);
        }
        // The last firing may only be what shows the fault.
        let goals = counts.into_iter().flat_map(|(rule, count)| [(rule, count), (rule, count - 1)]);
        let tail =
            &inputs[inputs.iter().rposition(|input| input.kind.is_call()).map_or(0, |last| last + 1)..];
        let mut candidates = Vec::new();
        for (rule, times) in goals.filter(|&(_, times)| times > 1) {
            for route in routes(self.spec, &stage.topology, rule, times, inputs.len() - 1).take(MOST_ROUTES) {
                let route = Scenario { topology: stage.topology.clone(), inputs: route };
                let room = (inputs.len() - 1 - route.inputs.len()).min(2);
                let (topology, ends) = continuations(self.spec, self.space, &route, room, 150);
                let whole = |end: Vec<Input>| [&route.inputs, &end, tail].concat();
                candidates.extend(ends.into_iter().map(|end| (topology.clone(), whole(end))));
            }
        }
        candidates.sort_by_key(|(_, inputs)| inputs.len());
        listed(candidates, |(topology, inputs)| {
            Some(Scenario { topology: topology.clone(), inputs: inputs.clone() })
        })
    }

    /// One cycle of the spec repeated, then one or two inputs: another way to fill the same thing.
    pub(super) fn other_cycles(self) -> Candidates<'a> {
        let (length, stage) = (self.scenario.inputs.len(), self.space.stage(&[2, 2], 1));
        let lassos = if REBUILT.contains(&length) { lassos(self.spec, &stage) } else { Vec::new() };
        let endings = |lasso: Lasso<Input>| {
            let once = Scenario { topology: stage.topology.clone(), inputs: lasso.unrolled(1) };
            let (topology, ends) = continuations(self.spec, self.space, &once, 2, 120);
            ends.into_iter().map(move |end| (topology.clone(), lasso.clone(), end))
        };
        listed(lassos.into_iter().take(16).flat_map(endings).collect(), move |(topology, lasso, end)| {
            let mut inputs = lasso.unrolled(length);
            inputs.truncate(length - 1 - end.len());
            inputs.extend(end);
            Some(Scenario { topology: topology.clone(), inputs })
        })
    }
}
