//! Reads lost events, dangling states, deadlock, livelock and the class of each wait off a product.
//!
//! Every fair run ends up in a terminal component or on a fair cycle. A wait that no step of a
//! terminal component ends is hopeless; one that only some fair cycle never ends is starvation.

use super::party::Note;
use super::system::{Product, System, Turn};
use super::{Clients, Delivery, members};
use crate::graph::{Budget, Debts, Edge, Graph, Lasso, Spent};
use crate::spec::{Spec, Stimulus};
use crate::{Process, ReplyKind};
use std::collections::{BTreeMap, BTreeSet};

/// The debt of a cycle in which nobody wants anything.
const WANTING: Debts = 1 << (Debts::BITS - 1);

/// What becomes of a wait for a grant, at worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum WaitClass {
    /// Every fair continuation ends it.
    Delay,
    /// It can always end, but others can overtake it forever.
    Starvation,
    /// The grant came while the process was not listening.
    LateSubscription,
    /// No continuation ends it.
    Blocking,
}

/// A process that does not always get a resource at once.
#[derive(Clone, Debug)]
pub struct Wait {
    /// Who waits.
    pub process: usize,
    /// For what.
    pub resource: usize,
    /// How badly.
    pub class: WaitClass,
    /// A shortest run to the wait, with the cycle in which it starves.
    pub run: Lasso<Turn>,
}

/// A part of the states that has no exit, in which some waits never end.
#[derive(Clone, Debug)]
pub struct Impasse {
    /// A shortest run into it, and what can still go on there.
    pub run: Lasso<Turn>,
    /// Each process, the resource that it waits for, and the process that holds that for good.
    pub waits: Vec<(usize, usize, Option<usize>)>,
    /// The state of each process of the group where the prefix ends.
    pub states: Vec<(usize, usize)>,
    /// The classes of its waits.
    pub classes: BTreeSet<WaitClass>,
    /// Whether the waits form a circle, or no process can move.
    pub is_deadlock: bool,
    /// Whether processes keep asking there, and none makes progress.
    pub is_livelock: bool,
}

/// A lost event or a forbidden input.
#[derive(Clone, Debug)]
pub struct Mishap {
    /// Whose it is.
    pub process: usize,
    /// What it is.
    pub note: Note,
    /// A shortest run that ends with it.
    pub run: Lasso<Turn>,
}

/// A state that its process enters and never leaves, though it is not final and awaits no grant.
#[derive(Clone, Debug)]
pub struct Dangling {
    /// The process.
    pub process: usize,
    /// The state.
    pub state: usize,
    /// A shortest run to it.
    pub run: Lasso<Turn>,
}

/// All that was found among processes that share resources with no others.
#[derive(Clone, Debug)]
pub struct Group {
    /// Its processes.
    pub processes: Vec<usize>,
    /// The states that were explored.
    pub states: usize,
    /// An error if there are more. `None` stands for a queue that grows without end.
    pub finished: Result<(), Option<Spent>>,
    /// Each kind of lost event and of forbidden input.
    pub mishaps: Vec<Mishap>,
    /// The nearest impasse of each wait that has one.
    pub impasses: Vec<Impasse>,
    /// A fair cycle with requests and no progress.
    pub livelock: Option<Lasso<Turn>>,
    /// The class of each wait. Delays are listed only if the search finished.
    pub waits: Vec<Wait>,
    /// The dangling states, if the search finished.
    pub dangling: Vec<Dangling>,
}

/// Composes the processes with the spec, one independent group at a time. The spec must fit their
/// topology, and its internal steps must end.
pub fn analyse(spec: &Spec, clients: &Clients, delivery: Delivery, budget: Budget) -> Vec<Group> {
    let group = |processes: &Vec<_>| {
        read(clients, &System::new(spec, clients, processes, delivery).explore(budget), processes, budget)
    };
    clients.groups().iter().map(group).collect()
}

/// What a product shows about a group, which may be only a part of it.
pub(super) fn read(clients: &Clients, product: &Product, processes: &[usize], budget: Budget) -> Group {
    let graph = &product.graph;
    let actor = |(_, edge): (_, &Edge<u32>)| product.turns[edge.label as usize].actor.bit();
    let enabled = (0..graph.len()).map(|state| graph.leaving(state).map(actor).fold(0, |all, one| all | one));
    let reader = Reader { clients, product, processes, enabled: enabled.collect() };
    let mut finished = product.finished();
    let (impasses, mut waits) = reader.impasses();
    for (process, resource) in reader.pairs() {
        // Each wait takes a search of the whole graph.
        if budget.is_overdue() {
            let depth = graph.path_to(graph.len() - 1).len();
            finished = finished.and(Err(Some(Spent { states: graph.len(), depth, overdue: true })));
            break;
        }
        if !waits.iter().any(|wait| (wait.process, wait.resource) == (process, resource)) {
            let starvation = reader.starvation(process, resource).map(|run| (WaitClass::Starvation, run));
            let delay =
                || finished.ok().and(reader.delay(process, resource)).map(|run| (WaitClass::Delay, run));
            waits.extend(starvation.or_else(delay).map(|(class, run)| Wait {
                process,
                resource,
                class,
                run,
            }));
        }
    }
    waits.sort_by_key(|wait| (wait.process, wait.resource));
    Group {
        processes: processes.into(),
        states: graph.len(),
        finished,
        mishaps: reader.mishaps(),
        impasses,
        livelock: reader.livelock(|_| true),
        waits,
        dangling: if finished.is_ok() { reader.dangling() } else { Vec::new() },
    }
}

struct Reader<'a> {
    clients: &'a Clients,
    product: &'a Product,
    processes: &'a [usize],
    /// For each state, the actors that can move.
    enabled: Vec<Debts>,
}

impl Reader<'_> {
    fn turn(&self, edge: &Edge<u32>) -> &Turn {
        &self.product.turns[edge.label as usize]
    }

    fn spell(&self, run: Lasso) -> Lasso<Turn> {
        run.map(|edge| self.turn(&self.product.graph.edges()[edge]).clone())
    }

    /// A shortest run that ends with a turn of this kind.
    fn first(&self, is_wanted: impl Fn(&Turn) -> bool) -> Option<Lasso<Turn>> {
        let graph = &self.product.graph;
        let edge = graph.edges().iter().position(|edge| is_wanted(self.turn(edge)))?;
        Some(self.spell(Lasso::finite([graph.path_to(graph.edges()[edge].source()), vec![edge]].concat())))
    }

    fn pairs(&self) -> impl Iterator<Item = (usize, usize)> {
        let of = |&process: &usize| {
            members(self.clients.processes[process].resources()).map(move |it| (process, it))
        };
        self.processes.iter().flat_map(of)
    }

    /// The notes of a turn that are about the group.
    fn notes<'t>(&'t self, turn: &'t Turn) -> impl Iterator<Item = (usize, Note)> + 't {
        turn.notes.iter().copied().filter(|(process, _)| self.processes.contains(process))
    }

    fn unfairness(&self, edge: &Edge<u32>) -> Debts {
        self.enabled[edge.source()] & !self.turn(edge).actor.bit()
    }

    fn is_waiting(&self, state: usize, process: usize, resource: usize) -> bool {
        let party = &self.product.graph.state(state).parties[process];
        party.awaits >> resource & 1 != 0
            && self.clients.processes[process].states[party.state].listens_for_grant(resource)
    }

    fn wants(&self, edge: &Edge<u32>, process: usize, resource: usize) -> bool {
        self.turn(edge).notes.contains(&(process, Note::Asks(resource)))
            || self.is_waiting(edge.source(), process, resource)
    }

    fn serves(&self, edge: &Edge<u32>, process: usize, resource: usize) -> bool {
        self.turn(edge).notes.contains(&(process, Note::Hears(ReplyKind::GRANT, resource)))
    }

    fn mishaps(&self) -> Vec<Mishap> {
        let mut mishaps: Vec<Mishap> = Vec::new();
        for (process, note) in self.product.turns.iter().flat_map(|turn| self.notes(turn)) {
            let is_new = !mishaps.iter().any(|known| (known.process, known.note) == (process, note));
            if is_new && matches!(note, Note::Loses(..) | Note::Misuses(..)) {
                mishaps.extend(self.first(|turn| turn.notes.contains(&(process, note))).map(|run| Mishap {
                    process,
                    note,
                    run,
                }));
            }
        }
        mishaps
    }

    fn dangling(&self) -> Vec<Dangling> {
        let graph = &self.product.graph;
        let left =
            self.product.turns.iter().flat_map(|turn| self.notes(turn)).filter_map(|(process, note)| {
                match note {
                    Note::Moves(from, _) => Some((process, from)),
                    _ => None,
                }
            });
        let (mut settled, mut dangling): (BTreeSet<_>, _) = (left.collect(), Vec::new());
        for (at, &process) in (0..graph.len()).flat_map(|at| self.processes.iter().map(move |it| (at, it))) {
            let state = graph.state(at).parties[process].state;
            let rules = &self.clients.processes[process].states[state];
            if settled.insert((process, state))
                && !rules.is_final
                && rules.reactions(None).next().is_none()
                && !(0..Clients::MOST).any(|resource| self.is_waiting(at, process, resource))
            {
                dangling.push(Dangling { process, state, run: self.spell(Lasso::finite(graph.path_to(at))) });
            }
        }
        dangling
    }

    fn delay(&self, process: usize, resource: usize) -> Option<Lasso<Turn>> {
        let is_put_off = |(on, step): &(usize, crate::verify::Move)| {
            let process = process as Process;
            (*on, step.stimulus) == (resource, Stimulus::Request(process))
                && !step.replies.contains(&(ReplyKind::GRANT, process))
        };
        self.first(|turn| turn.moves.iter().any(is_put_off))
    }

    fn starvation(&self, process: usize, resource: usize) -> Option<Lasso<Turn>> {
        let run = self.product.graph.fair_cycle(|edge| {
            let content = if self.wants(edge, process, resource) { 0 } else { WANTING };
            (!self.serves(edge, process, resource)).then(|| self.unfairness(edge) | content)
        });
        Some(self.spell(run?.tightened()))
    }

    /// A livelock among the states that pass a test.
    fn livelock(&self, is_inside: impl Fn(usize) -> bool) -> Option<Lasso<Turn>> {
        let is_progress = |(process, note): (usize, Note)| {
            let client = &self.clients.processes[process];
            match note {
                Note::Moves(_, to) => client.states[to].is_progress,
                Note::Hears(ReplyKind::GRANT, _) => !client.marks_progress(),
                _ => false,
            }
        };
        let debts = |turn| {
            let asks = self.notes(turn).any(|(_, note)| matches!(note, Note::Asks(_)));
            (!self.notes(turn).any(is_progress)).then_some(if asks { 0 } else { WANTING })
        };
        let debts: Vec<_> = self.product.turns.iter().map(debts).collect();
        let run = self.product.graph.fair_cycle(|edge| {
            Some(debts[edge.label as usize].filter(|_| is_inside(edge.source()))? | self.unfairness(edge))
        });
        Some(self.spell(run?.tightened()))
    }

    /// The states of each terminal component, nearest first.
    fn terminal_components(&self) -> Vec<Vec<usize>> {
        let graph = &self.product.graph;
        let components = graph.components(|_| true);
        let exits =
            graph.edges().iter().filter(|edge| components[edge.source()] != components[edge.target()]);
        let mut open = vec![false; graph.len()];
        exits
            .map(Edge::source)
            .chain(graph.expanded()..graph.len())
            .for_each(|state| open[components[state] as usize] = true);
        let mut terminal = BTreeMap::<_, Vec<_>>::new();
        for state in (0..graph.len()).filter(|&state| !open[components[state] as usize]) {
            terminal.entry(components[state]).or_default().push(state);
        }
        let mut terminal: Vec<_> = terminal.into_values().collect();
        terminal.sort_unstable();
        terminal
    }

    fn hopeless(&self, states: &[usize], process: usize, resource: usize) -> Option<WaitClass> {
        let graph = &self.product.graph;
        let edges = || states.iter().flat_map(|&state| graph.leaving(state)).map(|(_, edge)| edge);
        let wants = self.is_waiting(states[0], process, resource)
            || edges().any(|edge| self.wants(edge, process, resource));
        let missed = graph.state(states[0]).parties[process].missed >> resource & 1 != 0;
        let class = if missed { WaitClass::LateSubscription } else { WaitClass::Blocking };
        (wants && !edges().any(|edge| self.serves(edge, process, resource))).then_some(class)
    }

    fn impasses(&self) -> (Vec<Impasse>, Vec<Wait>) {
        let (mut impasses, mut waits) = (Vec::new(), Vec::<Wait>::new());
        for states in self.terminal_components() {
            let classify =
                |(process, resource)| Some((process, resource, self.hopeless(&states, process, resource)?));
            let stuck: Vec<_> = self.pairs().filter_map(classify).collect();
            let is_new = |&&(process, resource, class): &&_| {
                !waits
                    .iter()
                    .any(|wait| (wait.process, wait.resource) == (process, resource) && wait.class >= class)
            };
            let fresh: Vec<_> = stuck.iter().filter(is_new).collect();
            if fresh.is_empty() {
                continue;
            }
            let impasse = self.impasse(&states, &stuck);
            for &(process, resource, class) in fresh {
                waits.retain(|wait| (wait.process, wait.resource) != (process, resource));
                waits.push(Wait { process, resource, class, run: impasse.run.clone() });
            }
            impasses.push(impasse);
        }
        (impasses, waits)
    }

    fn impasse(&self, states: &[usize], stuck: &[(usize, usize, WaitClass)]) -> Impasse {
        let graph = &self.product.graph;
        let is_inside = |state| states.binary_search(&state).is_ok();
        let keeper = |waiter, resource: usize| {
            let keeps = |&holder: &usize| {
                states.iter().all(|&state| graph.state(state).parties[holder].holds >> resource & 1 != 0)
            };
            self.processes.iter().copied().filter(|&holder| holder != waiter).find(keeps)
        };
        let waits: Vec<_> = stuck
            .iter()
            .map(|&(process, resource, _)| (process, resource, keeper(process, resource)))
            .collect();
        let waits_for = Graph::unfold(None, Budget::UNLIMITED, |&from, next| {
            let leaving = waits.iter().filter(|wait| from.is_none_or(|process| process == wait.0));
            next.extend(leaving.filter(|wait| wait.2.is_some()).map(|wait| ((), wait.2)));
        });
        let mut edges = states.iter().flat_map(|&state| graph.leaving(state));
        let is_still = edges.all(|(_, edge)| self.notes(self.turn(edge)).next().is_none());
        let cycle =
            graph.fair_cycle(|edge| (!is_still && is_inside(edge.source())).then(|| self.unfairness(edge)));
        Impasse {
            run: self.spell(cycle.unwrap_or_else(|| Lasso::finite(graph.path_to(states[0])))),
            states: self
                .processes
                .iter()
                .map(|&process| (process, graph.state(states[0]).parties[process].state))
                .collect(),
            classes: stuck.iter().map(|wait| wait.2).collect(),
            is_deadlock: is_still || waits_for.fair_cycle(|_| Some(0)).is_some(),
            is_livelock: self.livelock(is_inside).is_some(),
            waits,
        }
    }
}
