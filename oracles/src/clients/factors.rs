//! The turns of a system as products of local steps, with a level for each process and each resource.

use super::party::{Note, Party, Way};
use super::space::{Fact, Sign};
use super::system::{Actor, Answer, System, stimulus};
use super::world::World;
use crate::graph::Numbering;
use crate::spec::{State, Stimulus};
use crate::symbolic::{Rewrite, Value, arrange};
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Part {
    Process(usize),
    Resource(usize),
}

/// What one part does in a turn.
struct Local {
    from: Value,
    to: Value,
    notes: Vec<Note>,
}

/// The turns of one actor that get one answer. Each part that they involve takes one of its local steps.
pub(super) struct Event {
    pub actor: Actor,
    /// With the resource.
    answer: Option<(usize, Answer)>,
    steps: BTreeMap<usize, Vec<Local>>,
}

/// The local states that have come up so far, of which the initial ones have number 0, and their steps.
pub(super) struct Factors<'a> {
    pub system: &'a System<'a>,
    parts: Vec<Part>,
    parties: Numbering<Party>,
    arbiters: Numbering<State>,
    /// For each level, the values whose steps are in the events.
    known: Vec<BTreeSet<Value>>,
    pub events: Vec<Event>,
}

impl<'a> Factors<'a> {
    pub fn new(system: &'a System<'a>) -> Self {
        let processes = system.processes.iter().map(|&process| Part::Process(process));
        let parts: Vec<_> = processes.chain(system.resources.iter().map(|&it| Part::Resource(it))).collect();
        let are_linked = |a, b| match (a, b) {
            (Part::Process(process), Part::Resource(resource))
            | (Part::Resource(resource), Part::Process(process)) => {
                system.clients.processes[process].resources() >> resource & 1 != 0
            }
            _ => false,
        };
        let neighbours =
            |&part| parts.iter().rfold(0, |set, &other| set << 1 | u64::from(are_linked(part, other)));
        let order = arrange(&parts.iter().map(neighbours).collect::<Vec<_>>());
        Self {
            system,
            parts: order.iter().map(|&index| parts[index]).collect(),
            parties: Numbering::from_iter([Party::default()]),
            arbiters: Numbering::from_iter([system.spec.initial()]),
            known: vec![BTreeSet::new(); parts.len()],
            events: Vec::new(),
        }
    }

    pub fn initial(&self) -> Vec<Value> {
        vec![0; self.parts.len()]
    }

    /// The number of local steps.
    pub fn size(&self) -> usize {
        self.events.iter().flat_map(|event| event.steps.values()).map(Vec::len).sum()
    }

    pub fn world(&self, tuple: &[Value]) -> World {
        let mut world = World::initial(self.system);
        for (part, &value) in self.parts.iter().zip(tuple) {
            match *part {
                Part::Process(it) => world.parties[it] = Rc::new(self.parties[value as usize].clone()),
                Part::Resource(it) => world.arbiters[it] = Rc::new(self.arbiters[value as usize].clone()),
            }
        }
        world
    }

    /// Takes note of some values of each level, and says whether any was new.
    pub fn admit(&mut self, values: Vec<BTreeSet<Value>>) -> bool {
        let count = |known: &[BTreeSet<Value>]| known.iter().map(BTreeSet::len).sum::<usize>();
        let before = count(&self.known);
        self.known.iter_mut().zip(values).for_each(|(known, values)| known.extend(values));
        count(&self.known) > before
    }

    /// Works out the events for all the values that were admitted.
    pub fn derive(&mut self) {
        self.events.clear();
        for &actor in &self.system.actors {
            match actor {
                Actor::Process(process) | Actor::Channel(process) => self.derive_calls(actor, process),
                Actor::Arbiter(resource) => self.derive_answers(actor, resource, Stimulus::Internal, &[]),
                Actor::Clock => (self.system.resources.iter())
                    .for_each(|&resource| self.derive_answers(actor, resource, Stimulus::Tick, &[])),
            }
        }
    }

    fn derive_calls(&mut self, actor: Actor, process: usize) {
        let level = self.level(Part::Process(process));
        let mut by_call = BTreeMap::<_, Vec<_>>::new();
        for &from in &self.known[level] {
            for (way, call) in self.system.open(actor, &self.parties[from as usize]) {
                by_call.entry(call).or_default().push((from, way));
            }
        }
        for (call, openings) in by_call {
            match call {
                Some((kind, resource)) => {
                    self.derive_answers(actor, resource, stimulus(process, kind), &openings)
                }
                None => {
                    let steps = openings.into_iter().map(|(from, way)| self.local(from, way)).collect();
                    self.events.push(Event { actor, answer: None, steps: [(level, steps)].into() });
                }
            }
        }
    }

    /// The sender, if there is one, has begun the turn in one of the `openings`.
    fn derive_answers(
        &mut self,
        actor: Actor,
        resource: usize,
        stimulus: Stimulus,
        openings: &[(Value, Way)],
    ) {
        let level = self.level(Part::Resource(resource));
        let mut by_answer = IndexMap::<_, Vec<_>, FxBuildHasher>::default();
        for &from in &self.known[level] {
            for (answer, state) in self.system.answers(&self.arbiters[from as usize], stimulus) {
                let to = self.arbiters.insert_full(state).0 as Value;
                by_answer.entry(answer).or_default().push(Local { from, to, notes: Vec::new() });
            }
        }
        for (answer, own) in by_answer {
            let mut steps = BTreeMap::from([(level, own)]);
            for process in answer.parties() {
                let level = self.level(Part::Process(process));
                let at_rest = |&from: &Value| (from, (self.parties[from as usize].clone(), Vec::new()));
                let starts = match stimulus.sender().map(usize::from) == Some(process) {
                    true => openings.to_vec(),
                    false => self.known[level].iter().map(at_rest).collect(),
                };
                let locals = steps.entry(level).or_default();
                for (from, way) in starts {
                    let ways = self.system.hear(process, way, resource, &answer);
                    locals.extend(ways.into_iter().map(|way| self.local(from, way)));
                }
            }
            self.events.push(Event { actor, answer: Some((resource, answer)), steps });
        }
    }

    fn local(&mut self, from: Value, (party, notes): Way) -> Local {
        Local { from, to: self.parties.insert_full(party).0 as Value, notes }
    }

    fn level(&self, part: Part) -> usize {
        self.parts
            .iter()
            .position(|&known| known == part)
            .expect("a group has all the parts that it involves")
    }

    /// Each level of a process, with its number.
    fn processes(&self) -> impl Iterator<Item = (usize, usize)> {
        self.parts.iter().enumerate().filter_map(|(level, part)| match *part {
            Part::Process(process) => Some((level, process)),
            Part::Resource(_) => None,
        })
    }

    pub fn notes(&self) -> BTreeSet<(usize, Note)> {
        let of = |(level, process)| {
            let locals = self.events.iter().filter_map(move |event| event.steps.get(&level)).flatten();
            locals.flat_map(|local| &local.notes).map(move |&note| (process, note))
        };
        self.processes().flat_map(of).collect()
    }

    /// Rewrites that change nothing, and apply to the states that show a sign.
    pub fn tests(&self, sign: Sign) -> Vec<Rewrite> {
        let test = |(level, process): (usize, usize)| {
            let shows = |&&value: &&Value| sign(Fact::Is(process, &self.parties[value as usize]));
            vec![(level, self.known[level].iter().filter(shows).map(|&value| (value, value)).collect())]
        };
        self.processes().map(test).collect()
    }

    /// The turns of an event that do not show `never`, and that show `must` if there is one.
    pub fn rewrites(&self, event: &Event, never: Sign, must: Option<Sign>) -> Vec<Rewrite> {
        let shows = |level: usize, local: &Local, sign: Sign| match self.parts[level] {
            Part::Process(process) => local.notes.iter().any(|&note| sign(Fact::Note(process, note))),
            Part::Resource(resource) => {
                event.answer.iter().filter_map(|it| it.1.given()).any(|step| sign(Fact::Move(resource, step)))
            }
        };
        let rewrite = |witness: Option<(usize, Sign)>| {
            let part = |(&level, locals): (&usize, &Vec<Local>)| {
                let is_kept = |local: &&Local| {
                    !shows(level, local, never)
                        && witness.is_none_or(|it| it.0 != level || shows(level, local, it.1))
                };
                (level, locals.iter().filter(is_kept).map(|local| (local.from, local.to)).collect())
            };
            event.steps.iter().map(part).collect()
        };
        let Some(must) = must else { return vec![rewrite(None)] };
        let witnesses =
            event.steps.iter().filter(|(level, locals)| locals.iter().any(|it| shows(**level, it, must)));
        witnesses.map(|(&level, _)| rewrite(Some((level, must)))).collect()
    }
}

impl Event {
    /// A tick is a chain of events, one for each resource in turn. This is the resource of such a link.
    pub fn link(&self) -> Option<usize> {
        self.answer.as_ref().filter(|_| self.actor == Actor::Clock).map(|answer| answer.0)
    }
}
