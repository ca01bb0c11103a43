//! What a referee needs for a recorded log, whose topology shows only as it is read.

use super::memo::{Memo, SLOTS};
use super::situation::Situation;
use super::{Fault, NO_EDGE, Referee, Ticket};
use crate::spec::{State, Stimulus};
use crate::{Reply, Status, Topology};

impl Referee {
    /// Goes on in a topology with more processes or resources, or with other priorities.
    ///
    /// An instance of a property that only the new topology has starts here.
    pub fn adopt(&mut self, topology: Topology) {
        let touched = self.touched().to_vec();
        let situations = self.situations(touched.iter().copied());
        self.memo.count_premises(&mut self.tally);
        self.setting.topology = topology;
        self.memo = Memo::new(&self.setting);
        let earlier = std::mem::take(&mut self.wrappers);
        self.start_afresh();
        for &resource in &touched {
            self.wrappers[resource as usize].last_rule = earlier[resource as usize].last_rule;
        }
        self.touched[..touched.len()].copy_from_slice(&touched);
        self.restore(situations);
    }

    /// As `adopt`, for other priorities of the same processes.
    ///
    /// While each level has strangers to spare, the steps that were learned stay true, and only the
    /// resources with a changed member need any work.
    pub fn reprioritise(&mut self, priorities: Vec<u32>) {
        let old = &self.setting.topology;
        let new = Topology::new(priorities, old.resources()).expect("the size is the same");
        let levels = new.levels();
        let has_spares = |topology: &Topology| {
            let peers = |level| topology.priorities().iter().filter(|&it| it == level).count();
            levels.iter().all(|level| peers(level) > SLOTS + 2)
        };
        if levels != old.levels() || !has_spares(old) || !has_spares(&new) {
            return self.adopt(new);
        }
        let is_changed =
            |&member: &u16| old.priorities()[member as usize] != new.priorities()[member as usize];
        let mut changed = self.touched().to_vec();
        changed.retain(|&resource| self.members(resource as usize).iter().any(is_changed));
        let situations = self.situations(changed);
        self.setting.topology = new;
        self.memo.classify(&self.setting);
        self.restore(situations);
    }

    fn situations(&mut self, resources: impl IntoIterator<Item = u32>) -> Vec<(usize, Situation)> {
        let resources = resources.into_iter().map(|resource| resource as usize);
        resources.map(|resource| (resource, self.view(resource, |it, _| it.clone()))).collect()
    }

    /// Puts situations back under a new topology.
    fn restore(&mut self, situations: Vec<(usize, Situation)>) {
        for (resource, mut situation) in situations {
            situation.monitors.adapt(self.setting.rules(), &self.unpacked.monitors);
            self.memo.pack(&self.setting, &situation, &mut self.wrappers[resource]);
            self.loose[resource] = Some(Box::new(situation));
        }
    }

    /// Judges a reply that no input accounts for. With it, the resource leaves the spec.
    pub fn judge_stray(&mut self, reply: Reply) {
        let resource = reply.resource as usize;
        self.change(resource, |situation, _, _, faults| {
            if !std::mem::take(&mut situation.states).is_empty() {
                faults.push(Fault::Deviation { resource: Some(resource) });
            }
            0
        });
        self.overhear(&[reply]);
    }

    /// Whether these replies to a call that returned OK are already known to be clean.
    #[inline(always)]
    pub fn foresees(&self, ticket: Ticket, replies: &[Reply]) -> bool {
        self.known_edge(ticket, replies).is_some()
    }

    /// Judges such replies, and says whether they have changed anything. Others get `None`.
    #[inline(always)]
    pub fn judge_foreseen(&mut self, ticket: Ticket, replies: &[Reply]) -> Option<bool> {
        let (edge, resource) = (self.known_edge(ticket, replies)?, ticket.input.resource as usize);
        self.count(resource, ticket.rule);
        let (edge, wrapper) = (&mut self.memo.edges[edge], &mut self.wrappers[resource]);
        let changes = edge.changes(wrapper);
        edge.take(wrapper);
        Some(changes)
    }

    #[inline(always)]
    fn known_edge(&self, ticket: Ticket, replies: &[Reply]) -> Option<usize> {
        let (resource, mut at) = (ticket.input.resource as usize, ticket.edge as usize);
        while ticket.edge != NO_EDGE && at != 0 {
            let edge = &self.memo.edges[at];
            if edge.matches(&self.wrappers[resource], resource, Status::OK, replies) {
                return Some(at);
            }
            at = edge.alternative as usize;
        }
        None
    }

    /// The states that the spec may be in. There is none once the arbiter has left it.
    pub fn states(&mut self, resource: usize) -> Vec<State> {
        self.view(resource, |situation, _| situation.states.clone())
    }

    /// The resources on which a tick would fire a rule.
    pub fn ticking(&mut self) -> Vec<usize> {
        let rules = self.setting.spec.rules().len();
        let mut resources: Vec<_> = self.touched().iter().map(|&resource| resource as usize).collect();
        resources.retain(|&resource| usize::from(self.locate(resource, Stimulus::Tick).1) < rules);
        resources
    }
}
