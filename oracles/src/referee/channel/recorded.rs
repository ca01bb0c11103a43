//! A mailbox as a recorded log shows it.
//!
//! A log has its inputs whether or not every order allows them, does not say what calls returned,
//! and may never reach quiescence. So an input drops the orders that forbid it, and the referee is
//! shown each step as soon as all orders agree on it, which keeps the lanes short.

use super::blame::Effect;
use super::{Channel, Lane, Order};
use crate::referee::{Fault, Referee};
use crate::spec::Stimulus;
use crate::{Input, Reply, Status};

/// With more inputs than this in flight, no property is blamed for a reply.
const MOST_BLAMED_INPUTS: usize = 64;

/// The step that is next in every order.
#[derive(Clone, Copy, Debug)]
pub struct Agreed {
    /// The oldest input in flight, or else an internal step.
    pub stimulus: Stimulus,
    /// What its call must have returned.
    pub status: Status,
    /// How many of the oldest replies it caused.
    pub replies: usize,
}

impl Order {
    /// The first step, if all its replies have been heard.
    fn first_answered(&self) -> Option<Effect<'_>> {
        let &(stimulus, status, end) = self.steps.first()?;
        (end + self.owed.len() <= self.replies.len()).then(|| Effect {
            stimulus,
            status,
            replies: &self.replies[..end],
        })
    }
}

impl Channel {
    /// Makes room for the resources that the referee has adopted.
    pub fn widen(&mut self, referee: &Referee) {
        self.lanes.resize(referee.topology().resources(), Lane::default());
    }

    /// In how many ways the traffic of a resource can be explained.
    pub fn orders(&self, resource: usize) -> usize {
        self.lanes[resource].orders.len()
    }

    /// Whether every order owes a reply. Later inputs then have no bearing on the next one.
    pub fn owes(&self, resource: usize) -> bool {
        let lane = &self.lanes[resource];
        lane.used && lane.orders.iter().all(|order| !order.owed.is_empty())
    }

    /// Notes an input on one resource, unless every order forbids it.
    pub fn post(&mut self, referee: &mut Referee, resource: usize, input: Input) -> bool {
        self.lane(&referee.setting, resource);
        self.outcomes.clear();
        for order in &self.lanes[resource].orders {
            referee.setting.spec.step(
                &order.state,
                Stimulus::of(input),
                referee.topology(),
                &mut self.outcomes,
            );
        }
        let Some(returns) = self.outcomes.iter().map(|outcome| outcome.returns).min() else { return false };
        self.step(referee, resource, Stimulus::of(input), returns.example());
        true
    }

    /// Notes a well-formed reply, and says whether any order explains it.
    pub fn explains(&mut self, referee: &Referee, reply: Reply) -> bool {
        self.hear(referee, reply);
        self.orders(reply.resource as usize) > 0
    }

    /// Notes that the arbiter is quiescent, and says whether any order explains that.
    pub fn explains_silence(&mut self, referee: &Referee, resource: usize) -> bool {
        self.lane(&referee.setting, resource);
        self.expect_silence(referee, resource);
        self.orders(resource) > 0
    }

    /// Shows the referee the next step, if all orders have it.
    pub fn agree_on_one(&mut self, referee: &mut Referee, resource: usize) -> Option<Agreed> {
        let lane = &mut self.lanes[resource];
        let (first, others) = lane.orders.split_first()?;
        let step @ Effect { stimulus, status, replies } = first.first_answered()?;
        if others.iter().any(|order| order.first_answered() != Some(step)) {
            return None;
        }
        referee.follow(resource, stimulus, status, replies);
        let replies = replies.len();
        for order in &mut lane.orders {
            order.steps.remove(0);
            order.steps.iter_mut().for_each(|(.., end)| *end -= replies);
            order.replies.drain(..replies);
        }
        lane.sent.drain(..usize::from(stimulus != Stimulus::Internal));
        lane.heard.drain(..replies);
        Some(Agreed { stimulus, status, replies })
    }

    /// Once no order is left, the properties that are broken however the replies are read.
    /// `unposted` are the inputs that were held back; unless it is `quiescent`, replies may be to come.
    pub fn blame(
        &mut self,
        referee: &mut Referee,
        resource: usize,
        unposted: impl Iterator<Item = Input>,
        quiescent: bool,
    ) -> Vec<Fault> {
        let lane = &mut self.lanes[resource];
        lane.sent.extend(unposted.map(|input| (Stimulus::of(input), Status::OK)));
        // Inputs were held back, so any of them may have come before any of the replies.
        lane.heard.iter_mut().for_each(|heard| heard.after = lane.sent.len());
        if lane.sent.len() > MOST_BLAMED_INPUTS {
            Vec::new()
        } else {
            lane.blame(referee, resource, quiescent)
        }
    }
}
