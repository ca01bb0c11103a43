//! One resource as the referee knows it: where the spec may be, and what the monitors have seen.

use super::{Expected, Fault};
use crate::ltl::{Monitors, Position, Rules, Standing, Violation};
use crate::spec::{Outcomes, Spec, State, Stimulus};
use crate::{InputKind, Probe, Process, Reply, ReplyKind, Status, Topology};

/// What stays the same while a referee lives.
pub(super) struct Setting {
    pub spec: Spec,
    pub topology: Topology,
    /// Whether the spec's internal steps belong to the input that caused them.
    pub synchronous: bool,
}

impl Setting {
    pub fn rules(&self) -> Rules<'_> {
        let (properties, withdrawal) = (self.spec.properties(), self.spec.withdrawal());
        Rules { properties, topology: &self.topology, withdrawal }
    }
}

/// What an arbiter did about one stimulus, on one resource.
#[derive(Clone, Copy)]
pub(super) struct Observed<'a> {
    pub resource: usize,
    pub stimulus: Stimulus,
    pub status: Status,
    pub replies: &'a [(ReplyKind, Process)],
    /// It also emitted something that is malformed or about another resource.
    pub strayed: bool,
}

/// Buffers that a step reuses.
#[derive(Default)]
pub(super) struct Scratch {
    pub outcomes: Outcomes,
    violations: Vec<Violation>,
}

#[derive(Clone)]
pub(super) struct Situation {
    /// Every state that explains the replies so far. Empty once the arbiter has left the spec.
    pub states: Vec<State>,
    pub monitors: Monitors,
}

impl Situation {
    pub fn new(setting: &Setting) -> Self {
        Self { states: vec![setting.spec.initial()], monitors: Monitors::new(setting.rules()) }
    }

    /// The rule that answers the stimulus, or `None` if it must not be sent.
    /// One past the last rule stands for no rule.
    pub fn admit(&self, setting: &Setting, stimulus: Stimulus) -> Option<usize> {
        let Setting { spec, topology, .. } = setting;
        let mut answering = None;
        for state in &self.states {
            match spec.rule(state, stimulus, topology) {
                Some(rule) if !spec.rules()[rule].forbids => answering = answering.or(Some(rule)),
                None if matches!(stimulus, Stimulus::Tick | Stimulus::Internal) => {}
                _ => return None,
            }
        }
        let allowed = !self.states.is_empty() || !spec.forbids_any() || self.is_polite(spec, stimulus);
        allowed.then(|| answering.unwrap_or(spec.rules().len()))
    }

    /// Outside the spec, only the events can tell what is safe to send.
    fn is_polite(&self, spec: &Spec, stimulus: Stimulus) -> bool {
        match stimulus {
            Stimulus::Request(process) => self.monitors.standing(process) == Standing::Idle,
            Stimulus::Free(process) => match self.monitors.standing(process) {
                Standing::Idle => false,
                Standing::Pending => spec.withdrawal(),
                Standing::Holding => true,
            },
            Stimulus::Tick | Stimulus::Internal => true,
        }
    }

    pub fn outcomes(&self, setting: &Setting, stimulus: Stimulus, outcomes: &mut Outcomes) {
        outcomes.clear();
        for state in &self.states {
            match setting.synchronous {
                true => setting.spec.respond(state, stimulus, &setting.topology, outcomes),
                false => setting.spec.step(state, stimulus, &setting.topology, outcomes),
            }
        }
    }

    /// The answers that the spec allows.
    pub fn expected(&self, setting: &Setting, resource: usize, stimulus: Stimulus) -> Vec<Expected> {
        let mut outcomes = Outcomes::default();
        self.outcomes(setting, stimulus, &mut outcomes);
        let mut answers = Vec::new();
        for outcome in outcomes.iter() {
            let reply = |&(kind, process): &(ReplyKind, Process)| Reply {
                kind,
                process: process.into(),
                resource: resource as i32,
            };
            let replies = outcome.replies.iter().map(reply).collect();
            let answer = Expected { returns: outcome.returns, replies };
            if !answers.contains(&answer) {
                answers.push(answer);
            }
        }
        answers
    }

    /// The standing of each member.
    pub fn standings(&self) -> impl Iterator<Item = Standing> {
        self.monitors.members().iter().map(|&member| self.monitors.standing(member))
    }

    /// What the probe must answer, if all states agree on it.
    pub fn probe(&self, setting: &Setting, probe: Probe) -> Option<Option<Process>> {
        let mut answers = self.states.iter().map(|state| setting.spec.probe(state, probe, &setting.topology));
        let first = answers.next()?;
        first.filter(|_| answers.all(|answer| answer == first))
    }

    /// Follows one position, and returns the mask of the properties whose premise came up.
    pub fn step(
        &mut self,
        setting: &Setting,
        observed: Observed,
        scratch: &mut Scratch,
        faults: &mut Vec<Fault>,
    ) -> u64 {
        if !self.states.is_empty() && !self.follow(setting, observed, &mut scratch.outcomes) {
            faults.push(Fault::Deviation { resource: Some(observed.resource) });
        }
        let input = event(observed.stimulus, observed.status);
        self.watch(setting, observed.resource, Position { input, replies: observed.replies }, scratch, faults)
    }

    /// Keeps the states that explain what was observed, and says whether there are any.
    fn follow(&mut self, setting: &Setting, observed: Observed, outcomes: &mut Outcomes) -> bool {
        self.outcomes(setting, observed.stimulus, outcomes);
        let mut kept = 0;
        for outcome in outcomes.iter_mut() {
            let explains = outcome.returns.accepts(observed.status) && outcome.replies == observed.replies;
            if explains && !observed.strayed && !self.states[..kept].contains(&outcome.state) {
                if kept == self.states.len() {
                    self.states.push(State::default());
                }
                std::mem::swap(&mut self.states[kept], &mut outcome.state);
                kept += 1;
            }
        }
        self.states.truncate(kept);
        kept > 0
    }

    /// Shows a position to the monitors alone.
    pub fn watch(
        &mut self,
        setting: &Setting,
        resource: usize,
        position: Position,
        scratch: &mut Scratch,
        faults: &mut Vec<Fault>,
    ) -> u64 {
        let rules = setting.rules();
        let mut premises = 0;
        for part in position.parts() {
            premises |= self.monitors.step(rules, part, &mut scratch.violations);
        }
        faults.extend(scratch.violations.drain(..).map(|violation| Fault::Violation { resource, violation }));

        let states = &self.states;
        self.monitors.retire(rules, |member| {
            let mut named = false;
            states
                .iter()
                .for_each(|state| setting.spec.processes(state, |process| named |= process == member));
            named
        });
        premises
    }

    /// Appends a key in which each process is replaced by its place among the members.
    /// There is none if the spec names a process that the monitors never saw.
    pub fn pack(&self, setting: &Setting, key: &mut Vec<u16>) -> Option<()> {
        let members = self.monitors.members();
        let mut states = self.states.clone();
        let mut known = true;
        for state in &mut states {
            setting.spec.rename(state, |process| {
                let slot = members.iter().position(|&member| member == process);
                known &= slot.is_some();
                slot.unwrap_or(0) as Process
            });
        }
        states.sort_unstable();
        key.push(states.len() as u16);
        for State(words) in &states {
            key.push(words.len() as u16);
            key.extend(words);
        }
        self.monitors.pack(setting.rules(), key);
        known.then_some(())
    }

    /// The inverse of `pack`, for these members.
    pub fn unpack(&mut self, setting: &Setting, key: &[u16], members: &[Process]) {
        self.states.resize_with(key[0].into(), State::default);
        let mut rest = &key[1..];
        for state in &mut self.states {
            let words;
            (words, rest) = rest[1..].split_at(rest[0].into());
            words.clone_into(&mut state.0);
            setting.spec.rename(state, |slot| members[usize::from(slot)]);
        }
        self.monitors.unpack(setting.rules(), rest, members);
    }
}

/// The input that the monitors see. One that was not taken is no event.
pub(super) fn event(stimulus: Stimulus, status: Status) -> Option<(InputKind, Process)> {
    match stimulus {
        _ if status != Status::OK => None,
        Stimulus::Request(process) => Some((InputKind::Request, process)),
        Stimulus::Free(process) => Some((InputKind::Free, process)),
        Stimulus::Tick => Some((InputKind::Tick, 0)),
        Stimulus::Internal => None,
    }
}
