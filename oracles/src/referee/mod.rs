//! Follows an arbiter's inputs and replies with the spec and the monitors.
//!
//! `situation` decides every step. `memo` only remembers clean steps, over roles, so that
//! nearly all of them cost one look-up whatever the topology.

mod channel;
mod foresight;
mod joining;
mod memo;
mod recorded;
mod shelf;
mod situation;
mod tally;

pub use channel::{Agreed, Call, Channel, Delivery, Verdict};
pub use joining::a_prompt_grant_tells_all;
pub use tally::Tally;

use crate::ltl::{Position, Standing, Violation};
use crate::spec::{Returns, Spec, Stimulus};
use crate::{Input, InputKind, Probe, Process, Reply, ReplyKind, Status, Topology};
use memo::{FORBIDDEN, LOOSE, Memo, SLOTS, UNKNOWN, Wrapper};
use shelf::Shelf;
use situation::{Observed, Scratch, Setting, Situation};

/// One answer that the spec allows.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Expected {
    /// What the call returns.
    pub returns: Returns,
    /// What it emits, in order.
    pub replies: Vec<Reply>,
}

/// Something wrong with an answer.
#[derive(Clone, Debug)]
pub enum Fault {
    /// The spec does not allow it. The spec has no more say on that resource.
    Deviation {
        /// `None` if the answer was not due on any valid resource.
        resource: Option<usize>,
    },
    /// It breaks a property.
    Violation {
        /// The resource of the monitor.
        resource: usize,
        /// The property and its processes.
        violation: Violation,
    },
}

impl Fault {
    /// Its name in a finding.
    pub fn violates<'a>(&self, spec: &'a Spec) -> &'a str {
        match self {
            Self::Deviation { .. } => crate::violates::CONFORMANCE,
            Self::Violation { violation, .. } => spec.properties()[violation.property].name(),
        }
    }
}

/// An input that the spec allows now. It is good until the next call of `admit` or `judge`.
#[derive(Clone, Copy)]
pub struct Ticket {
    input: Input,
    /// `NO_EDGE` for a tick or an invalid number.
    edge: u32,
    rule: u16,
}

const NO_EDGE: u32 = u32::MAX;

/// Judges the runs of one arbiter on one topology.
pub struct Referee {
    setting: Setting,
    memo: Memo,
    /// The tables of earlier topologies.
    shelf: Shelf,
    wrappers: Box<[Wrapper]>,
    /// The wrapper of a resource that has had no input.
    untouched: Wrapper,
    /// The first `touched_count` are the resources that have had one.
    touched: Box<[u32]>,
    touched_count: usize,
    /// The situations that have no node, by resource.
    loose: Vec<Option<Box<Situation>>>,
    /// Where the situation of a node is unpacked.
    unpacked: Box<Situation>,
    replies: Vec<(ReplyKind, Process)>,
    addressed: Vec<Reply>,
    scratch: Scratch,
    faults: Vec<Fault>,
    tally: Tally,
}

impl Referee {
    /// A referee for an arbiter that answers during each call.
    pub fn new(spec: &Spec, topology: &Topology) -> Self {
        let setting = Setting { spec: spec.clone(), topology: topology.clone(), synchronous: true };
        let (resources, tally) = (setting.topology.resources(), Tally::new(&setting.spec));
        let (mut memo, initial) = (Memo::new(&setting), Situation::new(&setting));
        let last_rule = tally.width as u16 - 1;
        let mut untouched = Wrapper { registers: [0; 2 * SLOTS + 1], node: LOOSE, members: 0, last_rule };
        memo.pack(&setting, &initial, &mut untouched);
        Self {
            memo,
            shelf: Shelf::default(),
            wrappers: vec![untouched; resources].into(),
            untouched,
            touched: vec![0; resources].into(),
            touched_count: 0,
            loose: vec![None; resources],
            unpacked: Box::new(initial),
            replies: Vec::new(),
            addressed: Vec::new(),
            scratch: Scratch::default(),
            faults: Vec::new(),
            tally,
            setting,
        }
    }

    /// The topology of its runs.
    pub fn topology(&self) -> &Topology {
        &self.setting.topology
    }

    /// Starts a new run. The tally goes on.
    pub fn reset(&mut self) {
        for &resource in &self.touched[..self.touched_count] {
            self.wrappers[resource as usize] = self.untouched;
            self.loose[resource as usize] = None;
        }
        self.touched_count = 0;
        self.faults.clear();
    }

    /// The resources that have had an input in this run.
    pub fn touched(&self) -> &[u32] {
        &self.touched[..self.touched_count]
    }

    /// Asks whether a request, free or tick may be sent now.
    #[inline(always)]
    pub fn admit(&mut self, input: Input) -> Option<Ticket> {
        let (process, resource) = (input.process as u32 as usize, input.resource as u32 as usize);
        if !input.kind.is_call() || process >= self.memo.classes.len() || resource >= self.wrappers.len() {
            let rule = self.tally.width as u16 - 2;
            return self.allows_unaddressed(input.kind).then_some(Ticket { input, edge: NO_EDGE, rule });
        }
        let edge =
            self.memo.edge_of_input(&mut self.wrappers[resource], input.kind as usize, process as Process);
        let mut rule = self.memo.edges[edge].rule;
        if rule == UNKNOWN {
            rule = self.look_up_rule(resource, Stimulus::of(input), edge);
        }
        if rule == FORBIDDEN { None } else { Some(Ticket { input, edge: edge as u32, rule }) }
    }

    #[cold]
    fn allows_unaddressed(&mut self, kind: InputKind) -> bool {
        let spec = &self.setting.spec;
        match kind {
            InputKind::Request | InputKind::Free => spec.invalid().is_some(),
            InputKind::Tick => {
                spec.has_ticks()
                    && (0..self.touched_count)
                        .all(|at| self.locate(self.touched[at] as usize, Stimulus::Tick).1 != FORBIDDEN)
            }
            _ => false,
        }
    }

    /// The edge and the rule for a stimulus.
    #[inline(always)]
    fn locate(&mut self, resource: usize, stimulus: Stimulus) -> (usize, u16) {
        let edge = self.memo.edge_of(&mut self.wrappers[resource], stimulus);
        match self.memo.edges[edge].rule {
            UNKNOWN => (edge, self.look_up_rule(resource, stimulus, edge)),
            rule => (edge, rule),
        }
    }

    #[inline(never)]
    fn look_up_rule(&mut self, resource: usize, stimulus: Stimulus, edge: usize) -> u16 {
        let rule = self.view(resource, |situation, setting| situation.admit(setting, stimulus));
        let rule = rule.map_or(FORBIDDEN, |rule| rule as u16);
        if self.wrappers[resource].node != LOOSE {
            self.memo.edges[edge].rule = rule;
        }
        rule
    }

    /// Judges the answer to an admitted input. If it is not clean, `take_faults` says why.
    #[inline(always)]
    pub fn judge(&mut self, ticket: Ticket, status: Status, replies: &[Reply]) -> bool {
        if ticket.edge == NO_EDGE {
            return self.judge_unaddressed(ticket.input.kind, status, replies);
        }
        let resource = ticket.input.resource as usize;
        self.count(resource, ticket.rule);
        let (edge, wrapper) = (&mut self.memo.edges[ticket.edge as usize], &mut self.wrappers[resource]);
        if edge.matches(wrapper, resource, status, replies) {
            edge.take(wrapper);
            return true;
        }
        self.decide(resource, Stimulus::of(ticket.input), ticket.edge as usize, status, replies)
    }

    #[inline(always)]
    fn count(&mut self, resource: usize, rule: u16) {
        let last = &mut self.wrappers[resource].last_rule;
        if *last == self.untouched.last_rule {
            self.touched[self.touched_count] = resource as u32;
            self.touched_count += 1;
        }
        self.tally.pairs[*last as usize * self.tally.width + rule as usize] += 1;
        *last = rule;
    }

    #[cold]
    fn judge_unaddressed(&mut self, kind: InputKind, status: Status, replies: &[Reply]) -> bool {
        let mut returns = self.setting.spec.invalid().unwrap_or(Returns::OkOrRefused);
        let mut unexplained = replies.to_vec();
        if kind == InputKind::Tick {
            returns = Returns::Ok;
            for at in 0..self.touched_count {
                let resource = self.touched[at] as usize;
                let own: Vec<_> =
                    unexplained.extract_if(.., |reply| reply.resource == resource as i32).collect();
                self.advance(resource, Stimulus::Tick, Status::OK, &own);
            }
        }
        if !returns.accepts(status) || !unexplained.is_empty() {
            self.faults.push(Fault::Deviation { resource: None });
            self.overhear(&unexplained);
        }
        self.faults.is_empty()
    }

    /// Judges one stimulus on one resource.
    fn advance(&mut self, resource: usize, stimulus: Stimulus, status: Status, replies: &[Reply]) {
        let (edge, rule) = self.locate(resource, stimulus);
        self.count(resource, rule.min(self.setting.spec.rules().len() as u16));
        self.decide(resource, stimulus, edge, status, replies);
    }

    /// As `advance`, for replies that are known to be about this resource.
    fn follow(
        &mut self,
        resource: usize,
        stimulus: Stimulus,
        status: Status,
        replies: &[(ReplyKind, Process)],
    ) {
        let mut addressed = std::mem::take(&mut self.addressed);
        addressed.clear();
        addressed.extend(replies.iter().map(|&(kind, process)| Reply {
            kind,
            process: process.into(),
            resource: resource as i32,
        }));
        self.advance(resource, stimulus, status, &addressed);
        self.addressed = addressed;
    }

    /// Takes the edge that has this answer, or else works the step out and remembers it.
    #[inline(never)]
    fn decide(
        &mut self,
        resource: usize,
        stimulus: Stimulus,
        edge: usize,
        status: Status,
        replies: &[Reply],
    ) -> bool {
        let before = self.wrappers[resource];
        let known = self
            .memo
            .alternatives(edge)
            .find(|&at| self.memo.edges[at].matches(&before, resource, status, replies));
        if let Some(at) = known {
            self.memo.edges[at].take(&mut self.wrappers[resource]);
            return true;
        }
        let mut own = std::mem::take(&mut self.replies);
        let is_own = |reply: &&Reply| reply.resource == resource as i32 && self.is_well_formed(reply);
        own.clear();
        own.extend(replies.iter().filter(is_own).map(|reply| (reply.kind, reply.process as Process)));
        let observed =
            Observed { resource, stimulus, status, replies: &own, strayed: own.len() < replies.len() };

        let earlier_faults = self.faults.len();
        let premises = self.change(resource, |situation, setting, scratch, faults| {
            situation.step(setting, observed, scratch, faults)
        });
        if observed.strayed {
            let strays: Vec<_> =
                replies.iter().copied().filter(|reply| reply.resource != resource as i32).collect();
            self.overhear(&strays);
        } else if self.faults.len() == earlier_faults && before.node != LOOSE {
            self.memo.learn(edge, &before, &self.wrappers[resource], observed, premises);
        }
        self.replies = own;
        self.faults.len() == earlier_faults
    }

    /// Whether the reply has a known kind and valid numbers.
    pub fn is_well_formed(&self, reply: &Reply) -> bool {
        reply.kind.word().is_some() && self.setting.topology.has(reply.process, reply.resource)
    }

    /// Shows the monitors replies that no input on their resource accounts for.
    fn overhear(&mut self, replies: &[Reply]) {
        for reply in replies {
            if self.is_well_formed(reply) {
                let resource = reply.resource as usize;
                let position = Position { input: None, replies: &[(reply.kind, reply.process as Process)] };
                self.count(resource, self.setting.spec.rules().len() as u16);
                self.change(resource, |situation, setting, scratch, faults| {
                    situation.watch(setting, resource, position, scratch, faults)
                });
            }
        }
    }

    fn view<T>(&mut self, resource: usize, look: impl FnOnce(&Situation, &Setting) -> T) -> T {
        let wrapper = &self.wrappers[resource];
        if wrapper.node == LOOSE {
            return look(
                self.loose[resource].get_or_insert_with(|| Box::new(Situation::new(&self.setting))),
                &self.setting,
            );
        }
        self.memo.unpack(&self.setting, wrapper, &mut self.unpacked);
        look(&self.unpacked, &self.setting)
    }

    /// Runs a step on the whole situation, counts the premises that it returns, and packs the result.
    fn change(
        &mut self,
        resource: usize,
        step: impl FnOnce(&mut Situation, &Setting, &mut Scratch, &mut Vec<Fault>) -> u64,
    ) -> u64 {
        let wrapper = &mut self.wrappers[resource];
        let situation = self.loose[resource].get_or_insert_with(|| Box::new(Situation::new(&self.setting)));
        self.memo.unpack(&self.setting, wrapper, situation);
        let premises = step(situation, &self.setting, &mut self.scratch, &mut self.faults);
        self.memo.pack(&self.setting, situation, wrapper);
        self.tally.count_premises(premises, 1);
        premises
    }

    /// The faults found since the last call.
    pub fn take_faults(&mut self) -> Vec<Fault> {
        std::mem::take(&mut self.faults)
    }

    /// The obligations that are violated if nothing more happens, with their resources.
    pub fn open(&mut self) -> Vec<(usize, Violation)> {
        let mut open = Vec::new();
        for at in 0..self.touched_count {
            let resource = self.touched[at] as usize;
            if !self.memo.node(&self.wrappers[resource]).is_some_and(|node| node.at_rest) {
                let violations =
                    self.view(resource, |situation, setting| situation.monitors.open(setting.rules()));
                open.extend(violations.into_iter().map(|violation| (resource, violation)));
            }
        }
        open
    }

    /// The processes that the spec or a monitor has in mind on this resource, oldest first.
    #[inline(always)]
    pub fn members(&self, resource: usize) -> &[Process] {
        let wrapper = &self.wrappers[resource];
        if wrapper.node == LOOSE
            && let Some(situation) = &self.loose[resource]
        {
            return situation.monitors.members();
        }
        wrapper.members()
    }

    /// A member chosen by 8 random bits, or `otherwise` if there is none. Has no branch on a node.
    #[inline(always)]
    pub fn pick_member(&self, resource: usize, bits: u8, otherwise: Process) -> Process {
        let wrapper = &self.wrappers[resource];
        if wrapper.node == LOOSE {
            let members = self.members(resource);
            return members.get((bits as usize * members.len()) >> 8).copied().unwrap_or(otherwise);
        }
        let member = wrapper.registers[(bits as usize * wrapper.members as usize) >> 8];
        std::hint::select_unpredictable(wrapper.members == 0, otherwise, member)
    }

    /// The oldest member that holds, or waits for, the resource by the events alone.
    pub fn first(&mut self, resource: usize, standing: Standing) -> Option<Process> {
        let wrapper = &self.wrappers[resource];
        let slot = match self.memo.node(wrapper) {
            Some(node) => node.standings.iter().position(|&other| other == standing),
            None => {
                self.view(resource, |situation, _| situation.standings().position(|other| other == standing))
            }
        };
        slot.map(|slot| self.members(resource)[slot])
    }

    /// What the probe must answer, with -1 for nobody, or `None` if the spec leaves it open.
    #[inline(always)]
    pub fn probe(&mut self, resource: usize, probe: Probe) -> Option<i32> {
        let wrapper = &self.wrappers[resource];
        let Some(node) = self.memo.node(wrapper) else {
            let answer = self.view(resource, |situation, setting| situation.probe(setting, probe))?;
            return Some(answer.map_or(-1, i32::from));
        };
        let slot = usize::from(node.probes[probe as usize]?);
        Some(std::hint::select_unpredictable(slot == SLOTS, -1, wrapper.registers[slot].into()))
    }

    /// The rule that answers an admitted request or free, while the spec has a say.
    #[inline(always)]
    pub fn rule(&self, ticket: Ticket) -> Option<usize> {
        Some(ticket.rule as usize).filter(|&rule| rule + 2 < self.tally.width)
    }

    /// The rules that a tick would fire.
    pub fn tick_rules(&mut self) -> Vec<usize> {
        let rules = self.setting.spec.rules().len();
        let fired =
            (0..self.touched_count).map(|at| self.locate(self.touched[at] as usize, Stimulus::Tick).1.into());
        fired.filter(|&rule| rule < rules).collect()
    }

    /// How often the ticket's rule has followed the last rule on its resource.
    pub fn familiarity(&self, ticket: Ticket) -> u64 {
        let last = self.wrappers.get(ticket.input.resource as usize).unwrap_or(&self.untouched).last_rule;
        self.tally.pair(last.into(), ticket.rule.into())
    }

    /// The answers that the spec allows to an admitted input. For a tick, that is one of them.
    pub fn expected(&mut self, ticket: Ticket) -> Vec<Expected> {
        let on = |referee: &mut Self, resource: usize| {
            referee.view(resource, |situation, setting| {
                situation.expected(setting, resource, Stimulus::of(ticket.input))
            })
        };
        if ticket.edge != NO_EDGE {
            return on(self, ticket.input.resource as usize);
        }
        if ticket.input.kind != InputKind::Tick {
            return self
                .setting
                .spec
                .invalid()
                .map(|returns| Expected { returns, replies: Vec::new() })
                .into_iter()
                .collect();
        }
        let mut replies = Vec::new();
        for resource in self.touched().to_vec() {
            let Some(first) = on(self, resource as usize).into_iter().next() else { return Vec::new() };
            replies.extend(first.replies);
        }
        vec![Expected { returns: Returns::Ok, replies }]
    }

    /// The counts over all its runs.
    pub fn tally(&self) -> Tally {
        let mut tally = self.tally.clone();
        self.shelf.memos().chain([&self.memo]).for_each(|memo| memo.count_premises(&mut tally));
        tally
    }
}
