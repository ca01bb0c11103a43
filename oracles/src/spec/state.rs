//! The state of one resource, and where each variable lies in it.

use crate::Process;
use std::ops::Range;

/// The state of one resource: the control state, its registers, the counters, and then each list
/// as its length and its members. Unused values are zero and sets are sorted, so states that mean
/// the same are equal.
#[derive(Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct State(pub Vec<u16>);

impl State {
    /// The control state, as an index into [`Spec::state_names`](super::Spec::state_names).
    #[inline]
    pub fn control(&self) -> usize {
        self.0[0].into()
    }
}

impl Clone for State {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }

    #[inline]
    fn clone_from(&mut self, source: &Self) {
        self.0.clone_from(&source.0);
    }
}

/// How a list orders its members.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ListKind {
    /// By arrival.
    Queue,
    /// By process number.
    Set,
}

/// A number from 0 to a limit, at both of which it saturates.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Counter {
    pub limit: u16,
    /// Whether it belongs to one control state, and restarts at each `goto`.
    pub local: bool,
}

/// The shape of a spec's states.
#[derive(Debug)]
pub(crate) struct Layout {
    /// How many registers each control state uses.
    pub arities: Vec<usize>,
    pub counters: Vec<Counter>,
    lists: Vec<ListKind>,
    first_counter: usize,
    first_list: usize,
}

impl Layout {
    pub fn new(arities: Vec<usize>, counters: Vec<Counter>, lists: Vec<ListKind>) -> Self {
        let first_counter = 1 + arities.iter().max().unwrap_or(&0);
        let first_list = first_counter + counters.len();
        Self { arities, counters, lists, first_counter, first_list }
    }

    pub fn initial(&self) -> State {
        State(vec![0; self.first_list + self.lists.len()])
    }

    pub fn lists(&self) -> &[ListKind] {
        &self.lists
    }

    /// The most registers that a control state uses.
    pub fn width(&self) -> usize {
        self.first_counter - 1
    }

    #[inline]
    pub fn registers<'s>(&self, state: &'s State) -> &'s [Process] {
        &state.0[1..1 + self.arities[state.control()]]
    }

    #[inline]
    pub fn goto(&self, state: &mut State, control: usize, mut registers: impl Iterator<Item = Process>) {
        state.0[0] = control as u16;
        for register in &mut state.0[1..self.first_counter] {
            *register = registers.next().unwrap_or(0);
        }
        for (value, counter) in state.0[self.first_counter..].iter_mut().zip(&self.counters) {
            if counter.local {
                *value = 0;
            }
        }
    }

    #[inline]
    pub fn counter(&self, state: &State, counter: usize) -> u32 {
        state.0[self.first_counter + counter].into()
    }

    pub fn set_counter(&self, state: &mut State, counter: usize, value: u32) {
        state.0[self.first_counter + counter] = value.min(self.counters[counter].limit.into()) as u16;
    }

    #[inline]
    pub fn members<'s>(&self, state: &'s State, list: usize) -> &'s [Process] {
        &state.0[self.span(state, list)]
    }

    /// Adds a process, unless it is a member already.
    pub fn add(&self, state: &mut State, list: usize, process: Process) {
        let span = self.span(state, list);
        let members = &state.0[span.clone()];
        let place = match self.lists[list] {
            ListKind::Queue => (!members.contains(&process)).then_some(members.len()),
            ListKind::Set => members.binary_search(&process).err(),
        };
        if let Some(place) = place {
            state.0.insert(span.start + place, process);
            state.0[span.start - 1] += 1;
        }
    }

    /// Removes a process, if it is a member.
    pub fn remove(&self, state: &mut State, list: usize, process: Process) {
        let span = self.span(state, list);
        if let Some(place) = state.0[span.clone()].iter().position(|&member| member == process) {
            state.0.remove(span.start + place);
            state.0[span.start - 1] -= 1;
        }
    }

    pub fn processes<'s>(&'s self, state: &'s State) -> impl Iterator<Item = Process> + 's {
        let members = (0..self.lists.len()).flat_map(|list| self.members(state, list));
        self.registers(state).iter().chain(members).copied()
    }

    pub fn rename(&self, state: &mut State, mut rename: impl FnMut(Process) -> Process) {
        let mut rename_all = |processes: &mut [Process]| processes.iter_mut().for_each(|p| *p = rename(*p));
        let arity = self.arities[state.control()];
        rename_all(&mut state.0[1..1 + arity]);
        for (list, &kind) in self.lists.iter().enumerate() {
            let span = self.span(state, list);
            let members = &mut state.0[span];
            rename_all(members);
            if kind == ListKind::Set {
                members.sort_unstable();
            }
        }
    }

    /// Where the members of a list lie. Its length is just before them.
    #[inline]
    fn span(&self, state: &State, list: usize) -> Range<usize> {
        let mut length_at = self.first_list;
        for _ in 0..list {
            length_at += 1 + usize::from(state.0[length_at]);
        }
        length_at + 1..length_at + 1 + usize::from(state.0[length_at])
    }
}
