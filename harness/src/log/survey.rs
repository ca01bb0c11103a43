//! Infers the lowest priorities that explain a log, as it is read.
//!
//! Wherever the spec answers a request in one way if the sender outranks the holder and in another
//! if not, the logged reply says which is so. Evidence that contradicts earlier evidence is set
//! aside, so the audit finds its fault at the first line that no priorities can explain.

use super::roll::Roll;
use arbcheck_oracles::ltl::Symmetry;
use arbcheck_oracles::referee::Referee;
use arbcheck_oracles::spec::{Outcomes, Spec, State, Stimulus};
use arbcheck_oracles::{Probe, Process, Reply, Topology};
use rustc_hash::FxHashSet;
use std::collections::BTreeSet;

const LOWEST: u32 = 1;

/// Priorities matter in some other way than whether a request's reply shows it to outrank the holder.
pub(super) struct CannotInfer;

pub(super) struct Survey<'a> {
    spec: &'a Spec,
    /// By rule: whether priorities may bear on the inputs that it answers.
    ranked: Vec<bool>,
    /// The rule, the sender and the holder of each request that has given a claim.
    weighed: FxHashSet<(usize, Process, Process)>,
    ranking: Ranking,
}

/// An input on one resource, with the replies that the log has for it there.
#[derive(Clone, Copy)]
pub(super) struct Evidence<'a> {
    pub resource: usize,
    pub stimulus: Stimulus,
    pub replies: &'a [Reply],
    /// More replies may be to come.
    pub is_partial: bool,
}

impl<'a> Survey<'a> {
    pub fn new(spec: &'a Spec) -> Self {
        let ranked = (0..spec.rules().len()).map(|rule| spec.compares_processes(rule)).collect();
        Self { spec, ranked, weighed: FxHashSet::default(), ranking: Ranking::default() }
    }

    /// Whether any rule of the spec compares processes.
    pub fn matters(&self) -> bool {
        self.ranked.contains(&true)
    }

    /// The priorities of at least so many processes. Those not yet seen have the lowest.
    pub fn priorities(&mut self, processes: usize) -> Vec<u32> {
        let priorities = &mut self.ranking.priorities;
        priorities.resize(processes.max(priorities.len()), LOWEST);
        priorities.clone()
    }

    /// Whether an answer that the referee foresees can still say something new.
    #[inline(always)]
    pub fn is_curious(&self, referee: &mut Referee, rule: usize, resource: usize, sender: Process) -> bool {
        self.ranked[rule]
            && !matches!(referee.probe(resource, Probe::Owner),
                Some(holder) if self.weighed.contains(&(rule, sender, holder as Process)))
    }

    /// Draws the conclusion from an answer, and says whether that has changed any priority.
    pub fn weigh(&mut self, referee: &mut Referee, evidence: Evidence) -> Result<bool, CannotInfer> {
        let mut changed = false;
        for state in referee.states(evidence.resource) {
            let Some(claim) = self.claim(&state, evidence)? else { continue };
            changed |= self.ranking.accept(claim, self.spec);
            if let Stimulus::Request(sender) = evidence.stimulus
                && self.ranking.claims.contains(&claim)
                && let Some(rule) =
                    self.spec.rule(&state, evidence.stimulus, &topology(&self.ranking.priorities))
            {
                let holder = if claim.low == sender { claim.high } else { claim.low };
                self.weighed.insert((rule, sender, holder));
            }
        }
        Ok(changed)
    }

    fn claim(&self, state: &State, evidence: Evidence) -> Result<Option<Claim>, CannotInfer> {
        let (spec, Evidence { resource, stimulus, replies, is_partial }) = (self.spec, evidence);
        let equal = vec![LOWEST; self.ranking.priorities.len()];
        let among_equals = topology(&equal);
        if !spec.rule(state, stimulus, &among_equals).is_some_and(|rule| self.ranked[rule]) {
            return Ok(None);
        }
        let logged = replies.iter().filter(|reply| reply.resource as usize == resource);
        let logged: Vec<_> = logged.map(|reply| (reply.kind, reply.process as Process)).collect();
        let explain = |topology: &Topology| {
            let mut outcomes = Outcomes::default();
            spec.respond(state, stimulus, topology, &mut outcomes);
            let fits =
                |replies: &[_]| if is_partial { replies.starts_with(&logged) } else { replies == logged };
            outcomes.iter().find(|outcome| fits(&outcome.replies)).map(|outcome| outcome.state.clone())
        };
        let explain_with_raised = |process: Process| {
            let mut priorities = equal.clone();
            priorities[usize::from(process)] += 1;
            explain(&topology(&priorities))
        };
        let as_equal = explain(&among_equals);
        let (Stimulus::Request(sender), Some(Some(holder))) =
            (stimulus, spec.probe(state, Probe::Owner, &among_equals))
        else {
            let mut matters = false;
            spec.processes(state, |process| matters |= explain_with_raised(process) != as_equal);
            return if matters && !is_partial { Err(CannotInfer) } else { Ok(None) };
        };
        match (as_equal, explain_with_raised(sender)) {
            (None, Some(_)) => Ok(Some(Claim { low: holder, high: sender, gap: 1 })),
            (Some(_), None) => Ok(Some(Claim { low: sender, high: holder, gap: 0 })),
            (as_equal, as_superior) if as_equal == as_superior || is_partial => Ok(None),
            _ => Err(CannotInfer),
        }
    }

    /// Says what was assumed, if priorities matter to the spec or its properties.
    pub fn note(&self, processes: &Roll) -> Option<String> {
        const MOST_NAMED: usize = 20;
        let raised = self.ranking.priorities.iter().enumerate().filter(|&(_, &priority)| priority > LOWEST);
        let mut raised: Vec<_> = raised
            .map(|(process, priority)| format!("{priority} for process {}, ", processes.name(process)))
            .collect();
        if raised.len() > MOST_NAMED {
            let more = raised.split_off(MOST_NAMED).len();
            raised.push(format!("more than {LOWEST} for {more} others, "));
        }
        let rest = if raised.is_empty() { "all" } else { "the rest" };
        (self.spec.symmetry() != Symmetry::Full).then(|| {
            format!(
                "Priorities were inferred from the replies: {}{LOWEST} for {rest}.\n\
                 To check those too, give them with --priorities.",
                raised.concat()
            )
        })
    }
}

fn topology(priorities: &[u32]) -> Topology {
    Topology::new(priorities.into(), 1).expect("a roll has no more processes than a topology")
}

/// The priority of `high` is at least that of `low` plus `gap`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Claim {
    low: Process,
    high: Process,
    gap: u32,
}

/// The lowest priorities that meet every accepted claim.
#[derive(Default)]
struct Ranking {
    priorities: Vec<u32>,
    claims: BTreeSet<Claim>,
}

impl Ranking {
    /// Raises priorities to meet the claim, unless it contradicts earlier ones or the spec's levels.
    /// Says whether any has changed.
    fn accept(&mut self, claim: Claim, spec: &Spec) -> bool {
        if self.priorities[usize::from(claim.high)] >= self.priorities[usize::from(claim.low)] + claim.gap {
            self.claims.insert(claim);
            return false;
        }
        let (mut priorities, mut unmet) = (self.priorities.clone(), vec![claim]);
        while let Some(Claim { low, high, gap }) = unmet.pop() {
            let least = priorities[usize::from(low)] + gap;
            if priorities[usize::from(high)] < least {
                if high == claim.low {
                    return false;
                }
                priorities[usize::from(high)] = least;
                let from_high = self.claims.range(Claim { low: high, high: 0, gap: 0 }..);
                unmet.extend(from_high.take_while(|next| next.low == high));
            }
        }
        let fits = spec.fits(&topology(&priorities)).is_ok();
        if fits {
            self.priorities = priorities;
            self.claims.insert(claim);
        }
        fits
    }
}
