//! Candidates that no series of small steps leads to, for a trace that shrinking is stuck on.

use super::edits::{Candidates, Editor, listed, used};
use crate::neighbourhood::continuations;
use crate::sources::stress::Lasso;
use crate::sources::walk::Dice;
use crate::steering::Axis;
use arbcheck_oracles::InputKind;
use arbcheck_reports::Scenario;

/// Shorter traces are searched exhaustively, and longer ones have too many neighbours.
const MUTATED: std::ops::RangeInclusive<usize> = 6..=24;
const MUTATIONS: usize = 6_000;
/// Shorter traces fill nothing up, and longer ones cost too much to rebuild in every way.
const REBUILT: std::ops::RangeInclusive<usize> = 12..=100;

impl<'a> Editor<'a> {
    /// With an input or two dropped, and a few others changed. The same for every seed.
    pub(super) fn mutations(self) -> Candidates<'a> {
        let numbers = Axis::BOTH.map(|axis| used(self.scenario, axis));
        let wanted = MUTATED.contains(&self.scenario.inputs.len())
            && numbers.iter().all(|numbers| !numbers.is_empty());
        listed((0..MUTATIONS).filter(|_| wanted).collect(), move |&index| {
            let (mut dice, mut mutant) = (Dice::new(0, index), self.scenario.clone());
            for _ in 0..=dice.below(2) {
                mutant.inputs.remove(dice.below(mutant.inputs.len()));
            }
            for _ in 0..=dice.below(3) {
                let (at, axis) = (dice.below(mutant.inputs.len()), dice.pick(&Axis::BOTH));
                let input = &mut mutant.inputs[at];
                match dice.below(4) {
                    _ if !input.kind.is_call() => {}
                    0 => input.kind = dice.pick(&[InputKind::Request, InputKind::Free]),
                    _ => *input = axis.set(*input, dice.pick(&numbers[axis as usize])),
                }
            }
            Some(mutant)
        })
    }

    /// One cycle of the spec repeated, then one or two inputs: another way to fill the same thing.
    pub(super) fn other_cycles(self) -> Candidates<'a> {
        let (length, stage) = (self.scenario.inputs.len(), self.space.stage(&[2, 2], 1));
        let lassos = if REBUILT.contains(&length) { Lasso::all(self.spec, &stage) } else { Vec::new() };
        let endings = |lasso: Lasso| {
            let once = Scenario { topology: stage.topology.clone(), inputs: lasso.repeated(1) };
            let (topology, ends) = continuations(self.spec, self.space, &once, 2, 120);
            ends.into_iter().map(move |end| (topology.clone(), lasso.clone(), end))
        };
        listed(lassos.into_iter().take(16).flat_map(endings).collect(), move |(topology, lasso, end)| {
            let mut inputs = lasso.repeated(length);
            inputs.truncate(length - 1 - end.len());
            inputs.extend(end);
            Some(Scenario { topology: topology.clone(), inputs })
        })
    }
}
