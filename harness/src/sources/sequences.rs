//! Every short sequence that a spec allows on a stage, up to renaming within its groups.

use crate::axis::Axis;
use crate::rehearsal::Rehearsal;
use crate::space::Stage;
use arbcheck_oracles::spec::{Spec, State};
use arbcheck_oracles::{Input, InputKind};
use std::ops::ControlFlow::{self, Break, Continue};

/// What a visitor wants after a sequence.
pub(crate) enum Next {
    Extend,
    Leave,
    Stop,
}

pub(crate) struct Sequences<'a> {
    stage: &'a Stage,
    rehearsal: Rehearsal<'a>,
    /// Ticks, polls and invalid numbers: the inputs that are not renamed.
    extras: Vec<Input>,
    checked: bool,
    /// How many more inputs before the last may leave the spec's state as it is.
    idle: usize,
    inputs: Vec<Input>,
    /// The state of the last input's resource, before the first input and after each.
    path: Vec<State>,
    states: Vec<State>,
}

impl<'a> Sequences<'a> {
    pub fn new(spec: &'a Spec, stage: &'a Stage) -> Self {
        let resources = stage.resources.iter().flatten().max().map_or(1, |&last| last as usize + 1);
        Self {
            stage,
            rehearsal: Rehearsal::new(spec, &stage.topology),
            extras: spec.has_ticks().then_some(Input::TICK).into_iter().collect(),
            checked: true,
            idle: usize::MAX,
            inputs: Vec::new(),
            path: vec![spec.initial()],
            states: vec![spec.initial(); resources],
        }
    }

    /// Adds requests and frees with one invalid number, if `wanted`.
    pub fn with_invalid_numbers(mut self, wanted: bool) -> Self {
        for valid in [Input::request(0, 0), Input::free(0, 0)].into_iter().filter(|_| wanted) {
            for axis in Axis::BOTH {
                self.extras.extend(
                    axis.invalid_numbers(&self.stage.topology, 0).map(|number| axis.set(valid, number)),
                );
            }
        }
        self
    }

    /// Allows only so many inputs that change nothing, the last apart. Fewer sequences reach further.
    pub fn with_idle_inputs(self, idle: usize) -> Self {
        Self { idle, ..self }
    }

    /// Includes what the spec forbids at the start, for sequences that continue another.
    pub fn unchecked(self) -> Self {
        Self { checked: false, ..self }
    }

    /// Adds the scheduling steps that name no process.
    pub fn with_scheduling(mut self, kinds: &[InputKind]) -> Self {
        let wanted =
            |kind: &InputKind| kinds.contains(kind) && !kind.is_addressed() && *kind != InputKind::Settle;
        self.extras
            .extend(InputKind::ALL.into_iter().filter(wanted).map(|kind| Input { kind, ..Input::POLL }));
        self
    }

    /// The sequences of each length from 1 up, while there are at most `most` in all, and the
    /// greatest length that is complete.
    pub fn up_to(mut self, longest: usize, most: usize) -> (Vec<Vec<Input>>, usize) {
        let mut found = Vec::new();
        for length in 1..=longest {
            let before = found.len();
            let ended = self.visit(length, &mut |inputs, _| {
                if inputs.len() == length {
                    found.push(inputs.to_vec());
                }
                if found.len() > most { Next::Stop } else { Next::Extend }
            });
            if ended.is_break() {
                found.truncate(before);
                return (found, length - 1);
            }
        }
        (found, longest)
    }

    /// Shows the visitor each sequence with its path of states, depth first.
    /// The path ends before the last input of a sequence that has the full length.
    pub fn visit(
        &mut self,
        length: usize,
        visitor: &mut dyn FnMut(&[Input], &[State]) -> Next,
    ) -> ControlFlow<()> {
        let (processes, resources) = (self.choices(Axis::Process), self.choices(Axis::Resource));
        for kind in [InputKind::Request, InputKind::Free] {
            for &resource in &resources {
                for &process in &processes {
                    self.extend(Input { kind, process, resource }, length, visitor)?;
                }
            }
        }
        (0..self.extras.len()).try_for_each(|at| self.extend(self.extras[at], length, visitor))
    }

    /// In each group, the numbers used so far and one new one.
    fn choices(&self, axis: Axis) -> Vec<i32> {
        let groups = if axis == Axis::Process { &self.stage.processes } else { &self.stage.resources };
        let used = |number: &&i32| {
            self.inputs.iter().any(|&input| input.kind.is_addressed() && axis.of(input) == **number)
        };
        groups
            .iter()
            .flat_map(|group| group.iter().take(group.iter().take_while(used).count() + 1))
            .copied()
            .collect()
    }

    fn extend(
        &mut self,
        input: Input,
        length: usize,
        visitor: &mut dyn FnMut(&[Input], &[State]) -> Next,
    ) -> ControlFlow<()> {
        let resource = if self.stage.topology.is_valid(input) { input.resource as usize } else { 0 };
        if self.checked && !self.rehearsal.allows(&self.states[resource], input) {
            return Continue(());
        }
        self.inputs.push(input);
        let mut flow = Continue(());
        if self.inputs.len() == length {
            if let Next::Stop = visitor(&self.inputs, &self.path) {
                flow = Break(());
            }
        } else {
            let changed =
                if input.kind == InputKind::Tick { 0..self.states.len() } else { resource..resource + 1 };
            let before = self.states[changed.clone()].to_vec();
            for state in &mut self.states[changed.clone()] {
                *state = self.rehearsal.after(state, input).unwrap_or_else(|| state.clone());
            }
            let idle = usize::from(input.kind.is_call() && self.states[changed.clone()] == before);
            if idle <= self.idle {
                self.idle -= idle;
                self.path.push(self.states[resource].clone());
                flow = match visitor(&self.inputs, &self.path) {
                    Next::Extend => self.visit(length, visitor),
                    Next::Leave => Continue(()),
                    Next::Stop => Break(()),
                };
                self.path.pop();
                self.idle += idle;
            }
            self.states[changed].clone_from_slice(&before);
        }
        self.inputs.pop();
        flow
    }
}
