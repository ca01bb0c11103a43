//! The spec composed with a channel, for arbiters whose replies are not seen in the order of effect.
//!
//! A channel keeps every order in which the inputs can have taken effect. The spec is stepped
//! when an input is sent, and its replies are then owed. Once the replies have left one order,
//! the referee is shown each input with the replies that it caused.
//!
//! A deterministic spec has one order from the start. Unless a fault must be explained, the referee
//! then runs ahead on the spec's own replies, and the channel only collects them.

mod blame;
mod lane;
mod recorded;
mod threads;

pub use recorded::Agreed;
pub use threads::Call;

use super::situation::Setting;
use super::{Expected, Fault, Referee};
use crate::ltl::Standing;
use crate::spec::{Outcomes, Returns, Stimulus};
use crate::{Input, InputKind, Probe, Process, Reply, ReplyKind, Status};
use blame::Effect;
use lane::{Heard, Lane, Order};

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

/// With more ways than this to explain one resource, no input for it is admitted before a poll.
const MOST_ORDERS: usize = 64;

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
    busy: Vec<usize>,
    /// It has taken no input since it said that it has no more to do. One that it answered with an error is not taken.
    quiescent: bool,
    /// Whether it works out which properties a history breaks that the spec cannot explain.
    blames: bool,
    /// Whether the referee runs ahead of the replies.
    ahead: bool,
    outcomes: Outcomes,
    search: Option<Box<threads::Search>>,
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
            busy: Vec::new(),
            quiescent: true,
            blames: true,
            ahead: false,
            outcomes: Outcomes::default(),
            search: None,
            verdict: None,
        }
    }

    /// For a judge that stops at the first fault, and need not know what else is broken.
    pub fn without_blame(self, referee: &Referee) -> Self {
        let ahead = self.delivery != Delivery::Threads && referee.setting.spec.is_deterministic();
        Self { blames: false, ahead, ..self }
    }

    /// Starts a new run.
    pub fn reset(&mut self) {
        self.used.drain(..).for_each(|resource| self.lanes[resource].clear());
        self.busy.clear();
        (self.quiescent, self.verdict) = (true, None);
    }

    /// Whether the arbiter has said, since its last input, that it has no more to do.
    #[inline(always)]
    pub fn is_quiescent(&self) -> bool {
        self.quiescent && self.busy.is_empty()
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

    /// Whether the sender of the input may have a grant of its resource coming.
    pub fn owes_grant(&self, Input { process, resource, .. }: Input) -> bool {
        let mut orders = self.lanes.get(resource as usize).into_iter().flat_map(|lane| &lane.orders);
        orders.any(|order| {
            order.owed.iter().any(|&(kind, to)| (kind, to.into()) == (ReplyKind::GRANT, process))
        })
    }

    /// Whether a violation on this resource might not be one in another order.
    pub fn is_ambiguous(&self, resource: usize) -> bool {
        self.lanes[resource].ambiguous && !self.lanes[resource].orders.is_empty()
    }

    #[inline(always)]
    fn lane(&mut self, setting: &Setting, resource: usize) -> &mut Lane {
        let lane = &mut self.lanes[resource];
        if !std::mem::replace(&mut lane.used, true) {
            lane.orders.push(Order { state: setting.spec.initial(), ..Order::default() });
            self.used.push(resource);
        }
        lane
    }

    /// Marks a lane for the next quiescence, so that its cost does not grow with the topology.
    #[inline(always)]
    fn stir(&mut self, resource: usize) {
        if !std::mem::replace(&mut self.lanes[resource].busy, true) {
            self.busy.push(resource);
        }
    }

    /// `Some`, with the rule if there is one, when every order allows the input.
    #[inline(always)]
    pub fn admit(&mut self, referee: &mut Referee, input: Input) -> Option<Option<usize>> {
        match self.ahead {
            true => referee.admit(input).map(|ticket| referee.rule(ticket)),
            false => self.admit_in_every_order(referee, input),
        }
    }

    fn admit_in_every_order(&mut self, referee: &mut Referee, input: Input) -> Option<Option<usize>> {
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
        if lane.orders.len() > MOST_ORDERS && lane.busy {
            return None;
        }
        let allowed = |order: &Order| {
            spec.rule(&order.state, Stimulus::of(input), topology).filter(|&rule| !spec.rules()[rule].forbids)
        };
        lane.orders.iter().try_fold(None, |_, order| allowed(order).map(Some))
    }

    /// Notes an admitted input, and what the call returned.
    #[inline(always)]
    pub fn send(&mut self, referee: &mut Referee, input: Input, status: Status) {
        if status != Status::REFUSED || self.quiescent {
            self.send_unexcused(referee, input, status);
        }
    }

    /// As `send`, where no pending work can excuse a refusal.
    #[inline(always)]
    pub fn send_unexcused(&mut self, referee: &mut Referee, input: Input, status: Status) {
        self.quiescent &= status != Status::OK;
        if input.kind == InputKind::Tick {
            (0..self.used.len()).for_each(|at| self.step(referee, self.used[at], Stimulus::Tick, status));
        } else if referee.topology().is_valid(input) {
            self.step(referee, input.resource as usize, Stimulus::of(input), status);
        } else if !referee.setting.spec.invalid().is_some_and(|returns| returns.accepts(status)) {
            self.fail("the spec does not allow this answer to an invalid number");
        }
    }

    #[inline(always)]
    fn step(&mut self, referee: &mut Referee, resource: usize, stimulus: Stimulus, status: Status) {
        let (delivery, ahead) = (self.delivery, self.ahead);
        let lane = self.lane(&referee.setting, resource);
        if let (Delivery::Tasks, Stimulus::Free(sender)) = (delivery, stimulus) {
            lane.orders.iter_mut().for_each(|order| order.owed.retain(|owed| owed.1 != sender));
        }
        let allowed = match &mut lane.orders[..] {
            [only] if ahead => referee.anticipate(resource, stimulus, status, &mut only.owed),
            _ => self.step_every_order(&referee.setting, resource, stimulus, status),
        };
        self.stir(resource);
        if !allowed {
            self.fail(match status {
                Status::REFUSED => "it refused a valid input while it had nothing to do",
                _ if delivery == Delivery::Mailbox => {
                    "the spec does not allow what the call returned; a full mailbox must return `refused`"
                }
                _ => "the spec does not allow what the call returned",
            });
        }
    }

    /// False if that leaves no order.
    fn step_every_order(
        &mut self,
        setting: &Setting,
        resource: usize,
        stimulus: Stimulus,
        status: Status,
    ) -> bool {
        let Setting { spec, topology, .. } = setting;
        let (lane, outcomes) = (&mut self.lanes[resource], &mut self.outcomes);
        lane.sent.push((stimulus, status));
        if lane.orders.is_empty() {
            return true;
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
        !lane.orders.is_empty()
    }

    /// Notes the replies of one call, and whether the arbiter is quiescent after it.
    #[inline(always)]
    pub fn receive(&mut self, referee: &mut Referee, replies: &[Reply], quiescent: bool) {
        if !replies.is_empty() || quiescent && !self.is_quiescent() {
            self.receive_news(referee, replies, quiescent);
        }
    }

    fn receive_news(&mut self, referee: &mut Referee, replies: &[Reply], quiescent: bool) {
        let mut right = 0;
        for reply in replies {
            if !referee.is_well_formed(reply) {
                self.fail("no input can have caused this reply");
                continue;
            }
            if self.ahead && self.collect(*reply) {
                right += 1;
                continue;
            }
            self.hear(referee, *reply);
            right += usize::from(self.verdict.is_none());
            let resource = reply.resource as usize;
            if matches!(&self.lanes[resource].orders[..], [only] if only.owed.is_empty()) {
                self.agree(referee, resource);
            }
        }
        if quiescent {
            let mut busy = std::mem::take(&mut self.busy);
            busy.drain(..).for_each(|resource| self.rest(referee, resource));
            self.busy = busy;
        }
        self.quiescent |= quiescent;
        // What is expected stands beside the whole call, so it begins with what the call got right.
        for expected in self.verdict.iter_mut().flat_map(|verdict| &mut verdict.expected) {
            expected.replies.splice(..0, replies[..right].iter().copied());
        }
    }

    /// Strikes off a reply that the referee has anticipated.
    #[inline(always)]
    fn collect(&mut self, Reply { kind, process, resource }: Reply) -> bool {
        let [only] = &mut self.lanes[resource as usize].orders[..] else { return false };
        let next = only.next_for(process as Process, self.delivery);
        next.filter(|&at| only.owed[at] == (kind, process as Process))
            .map(|at| only.owed.remove(at))
            .is_some()
    }

    #[inline(always)]
    fn hear(&mut self, referee: &Referee, reply: Reply) {
        let (resource, heard) = (reply.resource as usize, (reply.kind, reply.process as Process));
        let lane = self.lane(&referee.setting, resource);
        lane.heard.push(Heard { reply: heard, after: lane.sent.len() });
        self.stir(resource);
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

    /// Settles a lane at quiescence.
    #[inline(always)]
    fn rest(&mut self, referee: &mut Referee, resource: usize) {
        let Lane { orders, sent, heard, .. } = &self.lanes[resource];
        if !matches!(&orders[..], [only] if only.owed.is_empty() && sent.is_empty() && heard.is_empty()) {
            self.reconcile(referee, resource);
        }
        self.lanes[resource].busy = false;
    }

    fn reconcile(&mut self, referee: &mut Referee, resource: usize) {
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
