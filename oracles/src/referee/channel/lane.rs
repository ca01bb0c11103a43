//! The traffic of one resource, and the orders that explain it.

use super::Delivery;
use super::blame::{self, Effect};
use crate::referee::{Fault, Referee};
use crate::spec::{State, Stimulus};
use crate::{Process, ReplyKind, Status};

/// A reply, and how many inputs had been sent when it came.
#[derive(Clone, Copy)]
pub(super) struct Heard {
    pub reply: (ReplyKind, Process),
    pub after: usize,
}

/// One way in which the inputs since the last agreement can have taken effect.
#[derive(Clone, Default)]
pub(super) struct Order {
    pub state: State,
    /// Each step, and where its replies end.
    pub steps: Vec<(Stimulus, Status, usize)>,
    pub replies: Vec<(ReplyKind, Process)>,
    pub owed: Vec<(ReplyKind, Process)>,
}

impl Order {
    pub fn log(&mut self, Effect { stimulus, status, replies }: Effect) {
        self.replies.extend(replies);
        self.steps.push((stimulus, status, self.replies.len()));
    }

    /// The place among those owed of the reply that this process can get next.
    #[inline(always)]
    pub fn next_for(&self, process: Process, delivery: Delivery) -> Option<usize> {
        self.owed.iter().position(|owed| delivery != Delivery::Tasks || owed.1 == process)
    }

    pub fn has_same_future(&self, other: &Self) -> bool {
        self.state == other.state && self.owed == other.owed
    }
}

/// The traffic of one resource.
#[derive(Clone, Default)]
pub(super) struct Lane {
    pub used: bool,
    /// The next quiescence has something to settle here.
    pub busy: bool,
    /// Orders have been merged, so the referee has seen only one of several.
    pub ambiguous: bool,
    /// Empty once no order explains the replies.
    pub orders: Vec<Order>,
    /// What the referee has not been shown yet.
    pub sent: Vec<(Stimulus, Status)>,
    pub heard: Vec<Heard>,
}

impl Lane {
    pub fn clear(&mut self) {
        (self.used, self.busy, self.ambiguous) = (false, false, false);
        self.orders.clear();
        self.sent.clear();
        self.heard.clear();
    }

    /// Reads the replies in every way that keeps their order, and puts none before its cause.
    /// Before quiescence, nothing is known of the inputs after the one that gets the last reply.
    pub fn blame(&self, referee: &mut Referee, resource: usize, quiescent: bool) -> Vec<Fault> {
        let replies: Vec<_> = self.heard.iter().map(|heard| heard.reply).collect();
        let due = |inputs| self.heard.iter().take_while(|heard| heard.after <= inputs).count();
        // Place 0 has the replies that came before any input.
        blame::every_order(referee, resource, self.sent.len() + 1, |place, start| {
            let known = place.checked_sub(1).filter(|_| quiescent || start < replies.len());
            let (stimulus, status) = known.map_or((Stimulus::Internal, Status::OK), |at| self.sent[at]);
            let ends = start.max(due(place))..=if place == 0 { due(0) } else { replies.len() };
            ends.map(|end| (end, Effect { stimulus, status, replies: &replies[start..end] })).collect()
        })
    }
}
