//! Infers the lowest priorities that explain a log, as it is read.
//!
//! Wherever the spec answers a request in one way if the sender outranks the holder and in another
//! if not, the logged reply says which is so. Evidence that contradicts earlier evidence is set
//! aside, so the audit finds its fault at the first line that no priorities can explain.

use super::ranking::{Claim, LOWEST, Ranking};
use super::roll::Roll;
use arbcheck_oracles::ltl::Symmetry;
use arbcheck_oracles::referee::Referee;
use arbcheck_oracles::spec::{Outcomes, Spec, State, Stimulus};
use arbcheck_oracles::{Probe, Process, Reply, Topology};
use rustc_hash::FxHashSet;

/// Priorities matter in some other way than whether a request's reply shows it to outrank the holder.
pub(super) struct CannotInfer;

pub(super) struct Survey<'a> {
    spec: &'a Spec,
    /// By rule: whether priorities may bear on the inputs that it answers.
    ranked: Vec<bool>,
    /// The rule, the sender and the holder of each request that has given a claim which may yet matter.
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
        Self { spec, ranked, weighed: FxHashSet::default(), ranking: Ranking::new(spec.max_levels()) }
    }

    /// Whether any rule of the spec compares processes.
    pub fn matters(&self) -> bool {
        self.ranked.contains(&true)
    }

    /// The priorities of at least so many processes. Those not yet seen have the lowest.
    pub fn priorities(&mut self, processes: usize) -> Vec<u32> {
        self.ranking.widen(processes);
        self.ranking.priorities().into()
    }

    /// Whether an answer that the referee foresees can still say something new.
    #[inline(always)]
    pub fn is_curious(&self, referee: &mut Referee, rule: usize, resource: usize, sender: Process) -> bool {
        self.ranked[rule]
            && !referee.probe(resource, Probe::Owner).and_then(|it| Process::try_from(it).ok()).is_some_and(
                |holder| {
                    self.ranking.fixes([sender, holder]) || self.weighed.contains(&(rule, sender, holder))
                },
            )
    }

    /// Draws the conclusion from an answer, and says whether that has changed any priority.
    pub fn weigh(&mut self, referee: &mut Referee, evidence: Evidence) -> Result<bool, CannotInfer> {
        let mut changed = false;
        for state in referee.states(evidence.resource) {
            let Some(claim) = self.claim(&state, evidence)? else { continue };
            let Some(raised) = self.ranking.accept(claim) else { continue };
            changed |= raised;
            if let Stimulus::Request(sender) = evidence.stimulus
                && !raised
                && !self.ranking.fixes([claim.low, claim.high])
                && let Some(rule) = self.spec.rule(&state, evidence.stimulus, referee.topology())
            {
                let holder = if claim.low == sender { claim.high } else { claim.low };
                self.weighed.insert((rule, sender, holder));
            }
        }
        Ok(changed)
    }

    /// Tries the answer with all equal and with one raised, on just the processes that have a part in it.
    fn claim(&self, state: &State, evidence: Evidence) -> Result<Option<Claim>, CannotInfer> {
        let (spec, Evidence { resource, stimulus, replies, is_partial }) = (self.spec, evidence);
        let logged = replies.iter().filter(|reply| reply.resource as usize == resource);
        let mut cast: Vec<_> =
            logged.clone().map(|it| it.process as Process).chain(stimulus.sender()).collect();
        spec.processes(state, |process| cast.push(process));
        cast.sort_unstable();
        cast.dedup();
        let role = |process| cast.partition_point(|&other| other < process) as Process;
        let logged: Vec<_> = logged.map(|reply| (reply.kind, role(reply.process as Process))).collect();
        let mut state = state.clone();
        spec.rename(&mut state, role);
        let stimulus = match stimulus {
            Stimulus::Request(sender) => Stimulus::Request(role(sender)),
            Stimulus::Free(sender) => Stimulus::Free(role(sender)),
            other => other,
        };

        let raising = |raised: Option<Process>| {
            let priorities =
                (0..cast.len().max(1) as Process).map(|role| LOWEST + u32::from(raised == Some(role)));
            Topology::new(priorities.collect(), 1).expect("they are all on the roll")
        };
        let among_equals = raising(None);
        if !spec.rule(&state, stimulus, &among_equals).is_some_and(|rule| self.ranked[rule]) {
            return Ok(None);
        }
        let explain = |topology: &Topology| {
            let mut outcomes = Outcomes::default();
            spec.respond(&state, stimulus, topology, &mut outcomes);
            let fits =
                |replies: &[_]| if is_partial { replies.starts_with(&logged) } else { replies == logged };
            outcomes.iter().find(|outcome| fits(&outcome.replies)).map(|outcome| outcome.state.clone())
        };
        let as_equal = explain(&among_equals);
        let (Stimulus::Request(sender), Some(Some(holder))) =
            (stimulus, spec.probe(&state, Probe::Owner, &among_equals))
        else {
            let mut matters = false;
            spec.processes(&state, |process| matters |= explain(&raising(Some(process))) != as_equal);
            return if matters && !is_partial { Err(CannotInfer) } else { Ok(None) };
        };
        let as_superior = explain(&raising(Some(sender)));
        let [sender, holder] = [sender, holder].map(|role| cast[usize::from(role)]);
        match (as_equal, as_superior) {
            (None, Some(_)) => Ok(Some(Claim { low: holder, high: sender, gap: 1 })),
            (Some(_), None) => Ok(Some(Claim { low: sender, high: holder, gap: 0 })),
            (as_equal, as_superior) if as_equal == as_superior || is_partial => Ok(None),
            _ => Err(CannotInfer),
        }
    }

    /// Says what was assumed, if priorities matter to the spec or its properties.
    pub fn note(&self, processes: &Roll) -> Option<String> {
        const MOST_NAMED: usize = 20;
        let raised = self.ranking.priorities().iter().enumerate().filter(|&(_, &priority)| priority > LOWEST);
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
