//! The spec composed with a channel, for arbiters whose replies are not seen in the order of effect.
//!
//! A channel keeps every order in which the inputs can have taken effect. The spec is stepped
//! when an input is sent, and its replies are then owed. Once the replies have left one order,
//! the referee is shown each input with the replies that it caused.

mod blame;
mod recorded;
mod threads;

pub use recorded::Agreed;
pub use threads::Call;

use super::situation::Setting;
use super::{Expected, Fault, Referee, stimulus};
use crate::ltl::Standing;
use crate::spec::{Outcomes, Returns, State, Stimulus};
use crate::{Input, InputKind, Probe, Process, Reply, ReplyKind, Status};
use blame::Effect;

/// What lies between the processes and the arbiter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Delivery {
    /// Inputs wait in a queue. The replies for one resource come in the order of its inputs.
    Mailbox,
    /// Inputs take effect at once, and each reply waits until its task is polled.
    /// A free cancels the replies that are still on their way to its sender.
    Tasks,
    /// Calls answer at once, and may overlap.
    Threads,
}

/// A reply, and how many inputs had been sent when it came.
#[derive(Clone, Copy)]
struct Heard {
    reply: (ReplyKind, Process),
    after: usize,
}

/// With more ways than this to explain one resource, no input for it is admitted before a poll.
const MOST_ORDERS: usize = 64;

/// One way in which the inputs since the last agreement can have taken effect.
#[derive(Clone, Default)]
struct Order {
    state: State,
    /// Each step, and where its replies end.
    steps: Vec<(Stimulus, Status, usize)>,
    replies: Vec<(ReplyKind, Process)>,
    owed: Vec<(ReplyKind, Process)>,
}

impl Order {
    fn log(&mut self, Effect { stimulus, status, replies }: Effect) {
        self.replies.extend(replies);
        self.steps.push((stimulus, status, self.replies.len()));
    }

    /// The place among those owed of the reply that this process can get next.
    fn next_for(&self, process: Process, delivery: Delivery) -> Option<usize> {
        self.owed.iter().position(|owed| delivery != Delivery::Tasks || owed.1 == process)
    }

    fn has_same_future(&self, other: &Self) -> bool {
        self.state == other.state && self.owed == other.owed
    }
}

/// The traffic of one resource.
#[derive(Clone, Default)]
struct Lane {
    used: bool,
    /// Orders have been merged, so the referee has seen only one of several.
    ambiguous: bool,
    /// Empty once no order explains the replies.
    orders: Vec<Order>,
    /// What the referee has not been shown yet.
    sent: Vec<(Stimulus, Status)>,
    heard: Vec<Heard>,
}

impl Lane {
    fn clear(&mut self) {
        (self.used, self.ambiguous) = (false, false);
        self.orders.clear();
        self.sent.clear();
        self.heard.clear();
    }

    /// Reads the replies in every way that keeps their order, and puts none before its cause.
    /// Before quiescence, nothing is known of the inputs after the one that gets the last reply.
    fn blame(&self, referee: &mut Referee, resource: usize, quiescent: bool) -> Vec<Fault> {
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

/// What went wrong since the last look.
#[derive(Default)]
pub struct Verdict {
    /// Why no order explains the replies.
    pub reason: Option<&'static str>,
    /// The replies that were owed then.
    pub expected: Vec<Expected>,
    /// The properties that are broken in every order.
    pub faults: Vec<Fault>,
    /// There were too many orders to tell whether one of them is right.
    pub undecided: bool,
}

/// Follows an arbiter on behalf of a referee.
pub struct Channel {
    delivery: Delivery,
    lanes: Vec<Lane>,
    used: Vec<usize>,
    quiescent: bool,
    /// Whether it works out which properties a history breaks that the spec cannot explain.
    blames: bool,
    outcomes: Outcomes,
    graph: threads::Graph,
    verdict: Option<Verdict>,
}

impl Channel {
    /// Takes over a referee that has judged nothing yet.
    pub fn new(referee: &mut Referee, delivery: Delivery) -> Self {
        referee.setting.synchronous = delivery == Delivery::Threads;
        let lanes = vec![Lane::default(); referee.topology().resources()];
        Self {
            delivery,
            lanes,
            used: Vec::new(),
            quiescent: true,
            blames: true,
            outcomes: Outcomes::default(),
            graph: threads::Graph::default(),
            verdict: None,
        }
    }

    /// For a judge that stops at the first fault, and need not know what else is broken.
    pub fn without_blame(self) -> Self {
        Self { blames: false, ..self }
    }

    /// Starts a new run.
    pub fn reset(&mut self) {
        self.used.drain(..).for_each(|resource| self.lanes[resource].clear());
        (self.quiescent, self.verdict) = (true, None);
    }

    /// Whether the arbiter has said, since its last input, that it has no more to do.
    pub fn is_quiescent(&self) -> bool {
        self.quiescent
    }

    /// The resources that have had an input or a reply.
    pub fn used(&self) -> &[usize] {
        &self.used
    }

    /// Whether the referee has seen all that has happened.
    pub fn is_agreed(&self) -> bool {
        self.used
            .iter()
            .all(|&resource| self.lanes[resource].orders.iter().all(|order| order.steps.is_empty()))
    }

    /// A process that holds the resource, when nothing is owed.
    pub fn holder(&self, referee: &mut Referee, resource: usize) -> Option<Process> {
        match self.lanes[resource].orders.first().filter(|order| !order.steps.is_empty()) {
            Some(order) => {
                referee.setting.spec.probe(&order.state, Probe::Owner, referee.topology()).flatten()
            }
            None => referee.first(resource, Standing::Holding),
        }
    }

    /// Whether a violation on this resource might not be one in another order.
    pub fn is_ambiguous(&self, resource: usize) -> bool {
        self.lanes[resource].ambiguous && !self.lanes[resource].orders.is_empty()
    }

    fn lane(&mut self, setting: &Setting, resource: usize) -> &mut Lane {
        let lane = &mut self.lanes[resource];
        if !std::mem::replace(&mut lane.used, true) {
            lane.orders.push(Order { state: setting.spec.initial(), ..Order::default() });
            self.used.push(resource);
        }
        lane
    }

    /// `Some`, with the rule if there is one, when every order allows the input.
    pub fn admit(&mut self, referee: &mut Referee, input: Input) -> Option<Option<usize>> {
        if !input.kind.is_call() || !referee.topology().is_valid(input) {
            return referee.admit(input).map(|_| None);
        }
        let Setting { spec, topology, .. } = &referee.setting;
        let lane = self.lane(&referee.setting, input.resource as usize);
        if lane.orders.is_empty() {
            // Outside the spec, only the events up to a quiescence tell what is safe to send.
            let known = lane.sent.is_empty() || !spec.forbids_any();
            return referee.admit(input).filter(|_| known).map(|_| None);
        }
        if lane.orders.len() > MOST_ORDERS && !lane.sent.is_empty() {
            return None;
        }
        let allowed = |order: &Order| {
            spec.rule(&order.state, stimulus(input), topology).filter(|&rule| !spec.rules()[rule].forbids)
        };
        lane.orders.iter().try_fold(None, |_, order| allowed(order).map(Some))
    }

    /// Notes an admitted input, and what the call returned.
    pub fn send(&mut self, referee: &mut Referee, input: Input, status: Status) {
        if status == Status::REFUSED && !self.quiescent {
            return;
        }
        self.quiescent &= status != Status::OK;
        if input.kind == InputKind::Tick {
            (0..self.used.len()).for_each(|at| self.step(referee, self.used[at], Stimulus::Tick, status));
        } else if referee.topology().is_valid(input) {
            self.step(referee, input.resource as usize, stimulus(input), status);
        } else if !referee.setting.spec.invalid().is_some_and(|returns| returns.accepts(status)) {
            self.fail("the spec does not allow this answer to an invalid number");
        }
    }

    fn step(&mut self, referee: &Referee, resource: usize, stimulus: Stimulus, status: Status) {
        let Setting { spec, topology, .. } = &referee.setting;
        let (lane, outcomes) = (&mut self.lanes[resource], &mut self.outcomes);
        lane.sent.push((stimulus, status));
        if lane.orders.is_empty() {
            return;
        }
        if let (Delivery::Tasks, Stimulus::Free(sender)) = (self.delivery, stimulus) {
            lane.orders.iter_mut().for_each(|order| order.owed.retain(|owed| owed.1 != sender));
        }
        let mut extend = |orders: &mut Vec<Order>, at: usize, stimulus, status: Status, in_place: bool| {
            outcomes.clear();
            spec.step(&orders[at].state, stimulus, topology, outcomes);
            let mut fitting =
                outcomes.iter_mut().filter(|outcome| outcome.returns.accepts(status)).peekable();
            let any = fitting.peek().is_some();
            while let Some(outcome) = fitting.next() {
                let copy = !in_place || fitting.peek().is_some();
                if copy {
                    orders.push(orders[at].clone());
                }
                let place = if copy { orders.len() - 1 } else { at };
                let order = &mut orders[place];
                std::mem::swap(&mut order.state, &mut outcome.state);
                order.owed.extend(&outcome.replies);
                order.log(Effect { stimulus, status, replies: &outcome.replies });
            }
            any
        };
        for at in (0..lane.orders.len()).rev() {
            if !extend(&mut lane.orders, at, stimulus, status, true) {
                lane.orders.remove(at);
            }
        }
        // Internal steps may happen before the next input, or not.
        let mut at = 0;
        while at < lane.orders.len() {
            if lane.orders[..at].iter().any(|earlier| earlier.has_same_future(&lane.orders[at])) {
                lane.orders.remove(at);
                lane.ambiguous = true;
                continue;
            }
            if spec.has_internal() {
                extend(&mut lane.orders, at, Stimulus::Internal, Status::OK, false);
            }
            at += 1;
        }
        if lane.orders.is_empty() {
            self.fail(match status {
                Status::REFUSED => "it refused a valid input while it had nothing to do",
                _ if self.delivery == Delivery::Mailbox => {
                    "the spec does not allow what the call returned; a full mailbox must return `refused`"
                }
                _ => "the spec does not allow what the call returned",
            });
        }
    }

    /// Notes the replies of one call, and whether the arbiter is quiescent after it.
    pub fn receive(&mut self, referee: &mut Referee, replies: &[Reply], quiescent: bool) {
        let mut right = 0;
        for reply in replies {
            if !referee.is_well_formed(reply) {
                self.fail("no input can have caused this reply");
                continue;
            }
            self.hear(referee, *reply);
            right += usize::from(self.verdict.is_none());
            let resource = reply.resource as usize;
            if matches!(&self.lanes[resource].orders[..], [only] if only.owed.is_empty()) {
                self.agree(referee, resource);
            }
        }
        if quiescent && !(self.quiescent && replies.is_empty()) {
            (0..self.used.len()).for_each(|at| self.rest(referee, self.used[at]));
        }
        self.quiescent |= quiescent;
        // What is expected stands beside the whole call, so it begins with what the call got right.
        for expected in self.verdict.iter_mut().flat_map(|verdict| &mut verdict.expected) {
            expected.replies.splice(..0, replies[..right].iter().copied());
        }
    }

    #[inline(always)]
    fn hear(&mut self, referee: &Referee, reply: Reply) {
        let (resource, heard) = (reply.resource as usize, (reply.kind, reply.process as Process));
        let lane = self.lane(&referee.setting, resource);
        lane.heard.push(Heard { reply: heard, after: lane.sent.len() });
        let delivery = self.delivery;
        let fits =
            |order: &Order| order.next_for(heard.1, delivery).is_some_and(|at| order.owed[at] == heard);
        self.keep(resource, "no order of the inputs explains this reply", fits);
        for order in &mut self.lanes[resource].orders {
            order.owed.remove(order.next_for(heard.1, delivery).unwrap_or(0));
        }
    }

    /// At quiescence nothing is owed, and no internal step is due.
    fn expect_silence(&mut self, referee: &Referee, resource: usize) {
        let Setting { spec, topology, .. } = &referee.setting;
        let reason = match self.delivery {
            Delivery::Tasks => "lost wake-up: a task is due the lock, and no task has been woken",
            _ => "it is quiescent, and a reply that it owes has not come",
        };
        let is_due = |order: &Order| {
            spec.has_internal() && spec.rule(&order.state, Stimulus::Internal, topology).is_some()
        };
        // An order with an internal step due does not expect silence, so it goes before any is quoted.
        if !self.lanes[resource].orders.iter().all(is_due) {
            self.lanes[resource].orders.retain(|order| !is_due(order));
        }
        self.keep(resource, reason, |order| order.owed.is_empty() && !is_due(order));
    }

    fn rest(&mut self, referee: &mut Referee, resource: usize) {
        let lane = &self.lanes[resource];
        if lane.sent.is_empty() && lane.heard.is_empty() && lane.orders.len() == 1 {
            return;
        }
        self.expect_silence(referee, resource);
        let lane = &mut self.lanes[resource];
        if lane.orders.is_empty() {
            let faults = if self.blames { lane.blame(referee, resource, true) } else { Vec::new() };
            self.verdict.get_or_insert_default().faults.extend(faults);
            (lane.sent, lane.heard) = (Vec::new(), Vec::new());
        } else if lane.orders.iter().all(|order| order.state == lane.orders[0].state) {
            lane.orders.truncate(1);
            self.agree(referee, resource);
        }
    }

    /// Drops the orders that do not fit. If none does, that is the reason why.
    fn keep(&mut self, resource: usize, reason: &'static str, fits: impl Fn(&Order) -> bool) {
        let orders = &mut self.lanes[resource].orders;
        if orders.is_empty() || orders.iter().any(&fits) {
            return orders.retain(fits);
        }
        let reply = |&(kind, process): &(ReplyKind, Process)| Reply {
            kind,
            process: process.into(),
            resource: resource as i32,
        };
        let owed =
            |order: Order| Expected { returns: Returns::Ok, replies: order.owed.iter().map(reply).collect() };
        let mut expected: Vec<_> = orders.drain(..).map(owed).collect();
        expected.dedup();
        self.fail(reason).expected = expected;
    }

    /// Shows the referee the only order that is left.
    fn agree(&mut self, referee: &mut Referee, resource: usize) {
        let lane = &mut self.lanes[resource];
        let (order, mut start) = (&mut lane.orders[0], 0);
        for (stimulus, status, end) in order.steps.drain(..) {
            referee.follow(resource, stimulus, status, &order.replies[start..end]);
            start = end;
        }
        order.replies.clear();
        lane.sent.clear();
        lane.heard.clear();
    }

    fn fail(&mut self, reason: &'static str) -> &mut Verdict {
        let verdict = self.verdict.get_or_insert_default();
        verdict.reason.get_or_insert(reason);
        verdict
    }

    /// What has gone wrong since the last call, if anything.
    #[inline(always)]
    pub fn take_verdict(&mut self, referee: &mut Referee) -> Option<Verdict> {
        if self.verdict.is_none() && referee.faults.is_empty() { None } else { self.gather_verdict(referee) }
    }

    #[cold]
    fn gather_verdict(&mut self, referee: &mut Referee) -> Option<Verdict> {
        while let Some(fault) = referee.faults.pop() {
            let doubtful = matches!(fault, Fault::Violation { resource, .. } if self.is_ambiguous(resource));
            let verdict = self.verdict.get_or_insert_default();
            verdict.undecided |= doubtful;
            verdict.faults.extend((!doubtful).then_some(fault));
        }
        self.verdict.take()
    }
}
