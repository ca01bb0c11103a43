//! What a referee needs for a recorded log, whose topology shows only as it is read.

use super::memo::Memo;
use super::situation::Situation;
use super::{NO_EDGE, Referee, Ticket};
use crate::spec::{State, Stimulus};
use crate::{Reply, Status, Topology};

impl Referee {
    /// Goes on in a topology with more processes or resources, or with other priorities.
    ///
    /// An instance of a property that only the new topology has starts here.
    pub fn adopt(&mut self, topology: Topology) {
        let touched = self.touched().to_vec();
        let situations: Vec<Situation> =
            touched.iter().map(|&resource| self.view(resource as usize, |it, _| it.clone())).collect();
        self.tally = self.tally();
        self.setting.topology = topology;
        self.memo = Memo::new(&self.setting);
        *self.unpacked = Situation::new(&self.setting);
        self.memo.pack(&self.setting, &self.unpacked, &mut self.untouched);

        let resources = self.setting.topology.resources();
        let earlier = std::mem::replace(&mut self.wrappers, vec![self.untouched; resources].into());
        self.loose = vec![None; resources];
        for (&resource, mut situation) in touched.iter().zip(situations) {
            let wrapper = &mut self.wrappers[resource as usize];
            wrapper.last_rule = earlier[resource as usize].last_rule;
            situation.monitors.adapt(self.setting.rules(), &self.unpacked.monitors);
            self.memo.pack(&self.setting, &situation, wrapper);
            self.loose[resource as usize] = Some(Box::new(situation));
        }
        self.touched = touched.into_iter().chain(std::iter::repeat(0)).take(resources).collect();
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
