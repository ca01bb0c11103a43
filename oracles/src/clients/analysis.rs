//! Reads lost events, dangling states, deadlock, livelock and the class of each wait off a system.
//!
//! Every fair run ends up in a terminal component or on a fair cycle. A wait that no step of a
//! terminal component ends is hopeless; one that only some fair cycle never ends is starvation.

use super::findings::{Dangling, Group, Impasse, Mishap, Wait, WaitClass};
use super::listed::Listed;
use super::party::{Note, Party};
use super::space::{Fact, NOTHING, Space};
use super::symbolic::Symbolic;
use super::system::{System, Turn};
use super::{Clients, Delivery, members};
use crate::graph::{Budget, Lasso, Spent};
use crate::spec::{Spec, Stimulus};
use crate::{Process, ReplyKind};

/// Up to so many states, a list is quicker than a diagram.
const FEW_STATES: usize = 2_000;

/// A process and a resource that it uses.
type Pair = (usize, usize);

/// Composes the processes with the spec, one independent group at a time. The spec must fit their
/// topology, and its internal steps must end.
pub fn analyse(spec: &Spec, clients: &Clients, delivery: Delivery, budget: Budget) -> Vec<Group> {
    let overdue = |spent: Option<Spent>| spent.map(|spent| Spent { overdue: true, ..spent });
    let group = |processes: &Vec<_>| {
        let system = System::new(spec, clients, processes, delivery);
        let list = |budget| read(clients, processes, &mut Listed::explore(&system, budget));
        let near = list(budget.at_most(FEW_STATES));
        if !matches!(near.finished, Err(Some(Spent { overdue: false, .. }))) {
            return near;
        }
        match Symbolic::explore(&system, budget) {
            Some(mut all) => read(clients, processes, &mut all).or(near),
            None if budget.is_overdue() => Group { finished: near.finished.map_err(overdue), ..near },
            None => list(budget).or(near),
        }
    };
    clients.groups().iter().map(group).collect()
}

/// What a space shows about a group, which may be only a part of it.
pub(super) fn read(clients: &Clients, processes: &[usize], space: &mut impl Space) -> Group {
    let reader = Reader { clients, processes };
    let mut group = Group::new(processes, space.states());
    let notes = space.notes().into_iter().filter(|(process, _)| processes.contains(process));
    for (process, note) in notes.filter(|(_, note)| matches!(note, Note::Loses(..) | Note::Misuses(..))) {
        let run = space.attempt(|space| space.first(&happens(process, note))).flatten();
        group.mishaps.extend(run.map(|run| Mishap { process, note, run: Lasso::finite(run) }));
    }
    group.mishaps.sort_by_key(|mishap| mishap.run.size());
    reader.hopeless_waits(space, &mut group);
    group.livelock = space.attempt(|space| reader.livelock(space, None)).flatten();
    for pair in reader.pairs() {
        if group.wait(pair).is_none() {
            group.waits.extend(space.attempt(|space| reader.passing_wait(space, pair)).flatten());
        }
    }
    group.waits.sort_by_key(|wait| (wait.process, wait.resource));
    for &process in processes {
        for state in 0..clients.processes[process].states.len() {
            group.dangling.extend(space.attempt(|space| reader.dangling(space, process, state)).flatten());
        }
    }
    Group { finished: space.finished(), ..group }
}

fn happens(process: usize, note: Note) -> impl Fn(Fact) -> bool {
    move |fact| matches!(fact, Fact::Note(who, what) if (who, what) == (process, note))
}

fn is(process: usize, test: impl Fn(&Party) -> bool) -> impl Fn(Fact) -> bool {
    move |fact| matches!(fact, Fact::Is(who, party) if who == process && test(party))
}

fn serves((process, resource): Pair) -> impl Fn(Fact) -> bool {
    happens(process, Note::Hears(ReplyKind::GRANT, resource))
}

fn misses((process, resource): Pair) -> impl Fn(Fact) -> bool {
    is(process, move |party| party.missed >> resource & 1 != 0)
}

struct Reader<'a> {
    clients: &'a Clients,
    processes: &'a [usize],
}

impl Reader<'_> {
    fn pairs(&self) -> impl Iterator<Item = Pair> {
        let of = |&process: &usize| {
            members(self.clients.processes[process].resources()).map(move |it| (process, it))
        };
        self.processes.iter().flat_map(of)
    }

    /// The note that a fact is, if it is about the group.
    fn note(&self, fact: Fact) -> Option<(usize, Note)> {
        match fact {
            Fact::Note(process, note) if self.processes.contains(&process) => Some((process, note)),
            _ => None,
        }
    }

    fn is_waiting(&self, party: &Party, (process, resource): Pair) -> bool {
        party.awaits >> resource & 1 != 0
            && self.clients.processes[process].states[party.state].listens_for_grant(resource)
    }

    fn wants(&self, pair: Pair) -> impl Fn(Fact) -> bool {
        let (asks, waits) =
            (happens(pair.0, Note::Asks(pair.1)), is(pair.0, move |it| self.is_waiting(it, pair)));
        move |fact| asks(fact) || waits(fact)
    }

    fn dangling(&self, space: &mut impl Space, process: usize, state: usize) -> Option<Dangling> {
        let rules = &self.clients.processes[process].states[state];
        let leaves = |fact: Fact| matches!(fact, Fact::Note(who, Note::Moves(from, _)) if (who, from) == (process, state));
        let has_way_out = rules.is_final || rules.reactions(None).next().is_some();
        if has_way_out || space.finished().is_err() || space.shows(None, &leaves) {
            return None;
        }
        let rests = |party: &Party| {
            party.state == state
                && !members(party.awaits).any(|resource| self.is_waiting(party, (process, resource)))
        };
        Some(Dangling { process, state, run: Lasso::finite(space.first(&is(process, rests))?) })
    }

    /// A wait that can always end, unless the grant always comes at once.
    fn passing_wait(&self, space: &mut impl Space, pair @ (process, resource): Pair) -> Option<Wait> {
        let wait = |class, run| Wait { process, resource, class, run };
        if let Some(run) = space.cycle(None, &serves(pair), &self.wants(pair)) {
            return Some(wait(WaitClass::Starvation, run));
        }
        let is_put_off = |fact: Fact| {
            let (Fact::Move(on, step), process) = (fact, process as Process) else { return false };
            (on, step.stimulus) == (resource, Stimulus::Request(process))
                && !step.replies.contains(&(ReplyKind::GRANT, process))
        };
        space.finished().ok()?;
        Some(wait(WaitClass::Delay, Lasso::finite(space.first(&is_put_off)?)))
    }

    fn livelock<S: Space>(&self, space: &mut S, within: Option<&S::Region>) -> Option<Lasso<Turn>> {
        let is_progress = |fact: Fact| match self.note(fact) {
            Some((process, Note::Moves(_, to))) => self.clients.processes[process].states[to].is_progress,
            Some((process, Note::Hears(ReplyKind::GRANT, _))) => {
                !self.clients.processes[process].marks_progress()
            }
            _ => false,
        };
        let asks = |fact: Fact| matches!(self.note(fact), Some((_, Note::Asks(_))));
        space.cycle(within, &is_progress, &asks)
    }

    /// Finds an impasse for each wait that has one, of the worse class first.
    fn hopeless_waits(&self, space: &mut impl Space, group: &mut Group) {
        let mut found = Vec::new();
        for class in [WaitClass::Blocking, WaitClass::LateSubscription] {
            for pair in self.pairs() {
                let is_known = |(_, stuck): &(_, Vec<(Pair, WaitClass)>)| {
                    stuck.iter().any(|wait| wait.0 == pair && wait.1 >= class)
                };
                if !found.iter().any(is_known) {
                    found.extend(space.attempt(|space| self.impasse(space, pair, class)).flatten());
                }
            }
        }
        found.sort_by_key(|(impasse, _): &(Impasse, _)| impasse.run.prefix.len());
        for (impasse, mut stuck) in found {
            stuck.retain(|&(pair, class)| group.wait(pair).is_none_or(|known| known.class < class));
            for &((process, resource), class) in &stuck {
                group.waits.retain(|wait| (wait.process, wait.resource) != (process, resource));
                group.waits.push(Wait { process, resource, class, run: impasse.run.clone() });
            }
            group.impasses.extend((!stuck.is_empty()).then_some(impasse));
        }
    }

    /// An impasse in which a wait is of this class, with the classes of all its waits.
    fn impasse(
        &self,
        space: &mut impl Space,
        pair: Pair,
        class: WaitClass,
    ) -> Option<(Impasse, Vec<(Pair, WaitClass)>)> {
        let is_late = class == WaitClass::LateSubscription;
        if is_late && !space.shows(None, &misses(pair)) {
            return None;
        }
        let trap =
            space.trap(&|fact| serves(pair)(fact) || !is_late && misses(pair)(fact), &self.wants(pair))?;
        let mut shows = |sign: &dyn Fn(Fact) -> bool| space.shows(Some(&trap), sign);
        let (mut stuck, mut waits) = (Vec::new(), Vec::new());
        for pair @ (process, resource) in self.pairs() {
            if shows(&self.wants(pair)) && !shows(&serves(pair)) {
                stuck.push((
                    pair,
                    if shows(&misses(pair)) { WaitClass::LateSubscription } else { WaitClass::Blocking },
                ));
                let mut others = self.pairs().filter(|it| it.0 != process && it.1 == resource).map(|it| it.0);
                let keeper =
                    others.find(|&other| !shows(&is(other, |party| party.holds >> resource & 1 == 0)));
                waits.push((process, resource, keeper));
            }
        }
        let stirs = |fact: Fact| self.note(fact).is_some();
        let is_still = !shows(&stirs);
        let run = match is_still {
            true => Lasso::finite(space.enter(&trap)?),
            false => space.cycle(Some(&trap), NOTHING, &self.wants(pair))?,
        };
        let state = |&process: &usize| {
            let mut moves =
                run.prefix.iter().flat_map(|turn| &turn.notes).filter_map(|&(who, note)| match note {
                    Note::Moves(_, to) if who == process => Some(to),
                    _ => None,
                });
            (process, moves.next_back().unwrap_or(0))
        };
        let mut impasse = Impasse {
            states: self.processes.iter().map(state).collect(),
            classes: stuck.iter().map(|wait| wait.1).collect(),
            is_deadlock: is_still,
            is_livelock: self.livelock(space, Some(&trap)).is_some(),
            run,
            waits,
        };
        impasse.is_deadlock |= impasse.waits.iter().any(|wait| impasse.is_circular(wait));
        Some((impasse, stuck))
    }
}
