//! Steps a deterministic spec before the arbiter has answered.

use super::Referee;
use crate::spec::Stimulus;
use crate::{Process, ReplyKind, Status};

impl Referee {
    /// Takes the spec's one answer as given, and appends its replies to those `owed`.
    /// False if the spec has no answer with this status.
    #[inline(always)]
    pub(super) fn anticipate(
        &mut self,
        resource: usize,
        stimulus: Stimulus,
        status: Status,
        owed: &mut Vec<(ReplyKind, Process)>,
    ) -> bool {
        let (edge, rule) = self.locate(resource, stimulus);
        if !self.memo.edges[edge].foretell(&self.wrappers[resource], status, owed) {
            return self.work_out(resource, stimulus, status, owed);
        }
        self.count(resource, rule);
        self.memo.edges[edge].take(&mut self.wrappers[resource]);
        true
    }

    #[inline(never)]
    fn work_out(
        &mut self,
        resource: usize,
        stimulus: Stimulus,
        status: Status,
        owed: &mut Vec<(ReplyKind, Process)>,
    ) -> bool {
        let mut outcomes = std::mem::take(&mut self.scratch.outcomes);
        self.view(resource, |situation, setting| situation.outcomes(setting, stimulus, &mut outcomes));
        let earlier = owed.len();
        let outcome = outcomes.iter().find(|outcome| outcome.returns.accepts(status));
        let allowed = outcome.inspect(|outcome| owed.extend(&outcome.replies)).is_some();
        self.scratch.outcomes = outcomes;
        if allowed {
            self.follow(resource, stimulus, status, &owed[earlier..]);
        }
        allowed
    }
}
