//! The referee, with its table of remembered steps, against the spec and the monitors alone.

mod plain;
mod topologies;

use arbcheck_oracles::ltl::{Position, Standing};
use arbcheck_oracles::referee::{Expected, Fault, Referee, Ticket};
use arbcheck_oracles::spec::{Spec, Stimulus};
use arbcheck_oracles::{Input, Probe, Process, Reply, ReplyKind, Status, Topology};
use plain::{Faults, Plain};
use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::{Rng, SeedableRng};
use std::collections::BTreeSet;

struct Dice(Xoshiro256PlusPlus);

impl Dice {
    fn new(seed: u64) -> Self {
        Self(Xoshiro256PlusPlus::seed_from_u64(seed))
    }

    fn below(&mut self, bound: usize) -> usize {
        self.0.next_u64() as usize % bound
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())].clone()
    }
}

fn addressed(replies: &[(ReplyKind, Process)], resource: usize) -> Vec<Reply> {
    replies.iter().map(|&(kind, to)| Reply { kind, process: to.into(), resource: resource as i32 }).collect()
}

fn faults(referee: &mut Referee) -> Faults {
    let name = |fault| match fault {
        Fault::Violation { resource, violation } => (resource, Some(violation.property)),
        Fault::Deviation { resource } => (resource.unwrap(), None),
    };
    referee.take_faults().into_iter().map(name).collect()
}

/// An arbiter that follows the spec but for a rare slip, with both judges of it.
struct Trial<'a> {
    referee: Referee,
    plain: Plain<'a>,
    dice: Dice,
    /// The processes that take part.
    cast: &'a [Process],
    slips: usize,
}

impl Trial<'_> {
    fn answer(&mut self, resource: usize, stimulus: Stimulus) -> (Status, Vec<(ReplyKind, Process)>) {
        let (outcomes, dice) = (self.plain.outcomes(resource, stimulus), &mut self.dice);
        let outcome = if outcomes.is_empty() { Default::default() } else { dice.pick(&outcomes) };
        let mut replies = outcome.replies;
        // Replies are few, and those that come in pairs are fewer.
        if dice.below([200, 60, 12][replies.len().min(2)]) == 0 || outcomes.is_empty() && dice.below(3) == 0 {
            let (kind, process) = (dice.pick(&ReplyKind::ALL), dice.pick(self.cast));
            match (dice.below(replies.len() + 1), dice.below(3)) {
                (at, _) if at == replies.len() => replies.push((kind, process)),
                (at, 0) => drop(replies.remove(at)),
                (at, 1) => replies[at].0 = kind,
                (at, _) => replies[at].1 = process,
            }
        }
        (outcome.returns.example(), replies)
    }

    fn call(&mut self, resource: usize, stimulus: Stimulus) {
        let input = stimulus.input(resource as i32);
        let ticket = self.referee.admit(input);
        assert_eq!(ticket.is_some(), self.plain.admits(resource, stimulus), "{input}");
        let Some(ticket) = ticket else { return };
        let rule = self.plain.rule(resource, stimulus);
        assert_eq!(self.referee.rule(ticket), rule, "{input}");
        if let Some(rule) = rule {
            let times = self.plain.firings.get(&(self.plain.resources[resource].last_rule, rule));
            assert_eq!(self.referee.familiarity(ticket), times.copied().unwrap_or(0), "{input}");
        }
        if self.dice.below(8) == 0 {
            let mut allowed = Vec::new();
            for outcome in self.plain.outcomes(resource, stimulus) {
                let answer =
                    Expected { returns: outcome.returns, replies: addressed(&outcome.replies, resource) };
                allowed.extend((!allowed.contains(&answer)).then_some(answer));
            }
            let expected = self.referee.expected(ticket);
            assert!(
                expected.len() == allowed.len() && allowed.iter().all(|it| expected.contains(it)),
                "{input}"
            );
        }

        let (mut status, mut own) = self.answer(resource, stimulus);
        let (mut stray, mut due) = (None, Faults::new());
        match self.dice.below(300) {
            0 => status = Status::REFUSED,
            1 | 2 => stray = own.pop(),
            _ => {}
        }
        let states = self.plain.resources[resource].states.clone();
        self.plain.answer(resource, stimulus, (status, &own, stray.is_some()), &mut due);
        if stray.is_some() {
            self.plain.watch(
                1 - resource,
                None,
                Position { input: None, replies: stray.as_slice() },
                &mut due,
            );
        }
        let replies = [addressed(&own, resource), addressed(stray.as_slice(), 1 - resource)].concat();
        let is_foreseen = status == Status::OK && self.referee.foresees(ticket, &replies);
        if is_foreseen && self.dice.below(2) == 0 {
            let has_changed = self.referee.judge_foreseen(ticket, &replies).unwrap();
            assert!(due.is_empty() && (has_changed || states == self.plain.resources[resource].states));
        } else {
            self.judge(ticket, status, &replies, due);
        }
    }

    fn tick(&mut self) {
        let (touched, ticket) = (self.plain.touched.clone(), self.referee.admit(Input::TICK).unwrap());
        let firing = touched.iter().filter_map(|&at| Some((at, self.plain.rule(at, Stimulus::Tick)?)));
        assert_eq!((self.referee.ticking(), self.referee.tick_rules()), firing.unzip());
        let first =
            |&at: &usize| Some(addressed(&self.plain.outcomes(at, Stimulus::Tick).first()?.replies, at));
        let allowed: Option<Vec<_>> = touched.iter().map(first).collect();
        let expected = self.referee.expected(ticket).pop().map(|answer| answer.replies);
        assert_eq!((self.referee.rule(ticket), expected), (None, allowed.map(|each| each.concat())));

        let (mut replies, mut due) = (Vec::new(), Faults::new());
        for resource in touched {
            let (status, own) = self.answer(resource, Stimulus::Tick);
            self.plain.answer(resource, Stimulus::Tick, (status, &own, false), &mut due);
            replies.splice(..0, addressed(&own, resource));
        }
        self.judge(ticket, Status::OK, &replies, due);
    }

    fn judge(&mut self, ticket: Ticket, status: Status, replies: &[Reply], due: Faults) {
        let clean = self.referee.judge(ticket, status, replies);
        self.slips += usize::from(!clean);
        assert_eq!((clean, faults(&mut self.referee)), (due.is_empty(), due), "{status:?} {replies:?}");
    }

    fn compare_views(&mut self, resource: usize) {
        let Self { referee, plain, dice, .. } = self;
        let monitors = &plain.resources[resource].monitors;
        let members = monitors.members();
        assert_eq!(referee.members(resource), members);
        let bits = dice.below(256);
        let picked = members.get(bits * members.len() / 256).copied().unwrap_or(99);
        assert_eq!(referee.pick_member(resource, bits as u8, 99), picked);
        for standing in [Standing::Holding, Standing::Pending] {
            let first = members.iter().copied().find(|&member| monitors.standing(member) == standing);
            assert_eq!(referee.first(resource, standing), first);
        }
        for probe in Probe::ALL {
            assert_eq!(referee.probe(resource, probe), plain.probe(resource, probe), "{probe:?}");
        }
    }

    fn run(&mut self, has_ticks: bool) {
        let (eagerness, last_slip) = (1 + self.dice.below(4), self.slips + 1 + self.dice.below(4));
        for _ in 0..120 {
            let (process, resource) = (self.dice.pick(self.cast), self.dice.below(2));
            match self.dice.below(1 + eagerness) {
                _ if has_ticks && self.dice.below(4) == 0 => self.tick(),
                0 if self.dice.below(2) == 0 => {
                    let holder = self.referee.first(resource, Standing::Holding);
                    self.call(resource, Stimulus::Free(holder.unwrap_or(process)))
                }
                0 => self.call(resource, Stimulus::Free(process)),
                _ => self.call(resource, Stimulus::Request(process)),
            }
            self.compare_views(resource);
            if self.slips == last_slip {
                break;
            }
        }
        let open = self.referee.open().into_iter().map(|(resource, open)| (resource, open.property));
        assert_eq!(BTreeSet::from_iter(open), self.plain.open());
        assert!(self.referee.touched().iter().map(|&it| it as usize).eq(self.plain.touched.iter().copied()));
        for (resource, plain) in self.plain.resources.iter().enumerate() {
            assert_eq!(Vec::from_iter(BTreeSet::from_iter(self.referee.states(resource))), plain.states);
        }
    }
}

/// Compares every judgement and every count, over so many runs.
fn agree(spec: &Spec, cast: &[Process], runs: usize) {
    println!("{spec:?} with {cast:?}");
    let mut dice = Dice::new(cast.len() as u64);
    let levels = spec.max_levels().unwrap_or(2 + cast.len() / 3);
    let mut draw = || Vec::from_iter((0..=cast[cast.len() - 1]).map(|_| dice.below(levels) as u32 + 1));
    let (first, second) = (draw(), draw());
    // The last is the second renamed, and so shares its table where the spec is symmetric.
    let topologies = [vec![1; first.len() + 2], first.clone(), second, first.into_iter().rev().collect()]
        .map(|priorities| Topology::new(priorities, 2).unwrap());
    let (referee, plain) = (Referee::new(spec, &topologies[0]), Plain::new(spec, &topologies[0]));
    let mut trial = Trial { referee, plain, dice, cast, slips: 0 };
    for topology in topologies.iter().cycle().take(runs) {
        trial.referee.move_to(topology);
        trial.plain.start(topology);
        trial.run(spec.has_ticks());
    }
    let (Plain { premises, firings, .. }, tally) = (trial.plain, trial.referee.tally());
    assert_eq!(Vec::from_iter((0..premises.len()).map(|property| tally.premises(property))), premises);
    for rule in 0..spec.rules().len() {
        let after = firings.iter().filter(|((_, second), _)| *second == rule);
        assert_eq!(tally.rule(rule), after.clone().map(|(_, times)| times).sum::<u64>());
        assert!(
            after
                .into_iter()
                .all(|(&(first, _), &times)| first.is_none_or(|it| tally.pair(it, rule) == times))
        );
    }
    assert!(trial.slips > 0);
}

#[test]
fn remembered_steps_change_no_judgement() {
    for name in Spec::BUILTIN {
        // The larger sizes pass the limits on members and on classes.
        for processes in [3, 6, 14, 20] {
            agree(&Spec::builtin(name, &[]).unwrap(), &Vec::from_iter(0..processes), 30);
        }
    }
}

#[test]
fn processes_whose_numbers_differ_in_one_bit_are_told_apart() {
    let cast = Vec::from_iter([0].into_iter().chain((0..11).map(|bit| 1 << bit)));
    agree(&Spec::builtin("fifo", &[]).unwrap(), &cast, 60);
}

#[test]
fn errors_hidden_choices_and_long_answers_are_judged_alike() {
    for text in [
        "extends fifo\nparam withdrawal = no\nparam capacity = 2\nparam full = error:16",
        "extends fifo\nparam misuse = refuse",
        // Only a later answer shows who was put first in line.
        "extends fifo\nretracts no-overtaking\nstate held(h)\n\
         jump before wait: request p with q = first(waiters) if size(waiters) = 1\n\
         -> add p to waiters | remove q from waiters, add p to waiters, add q to waiters",
        "extends try-lock\nstate held(h)\n\
         overflow: request p -> deny p | rescind h, revoke h & grant p, goto held(p) | rescind h, deny p",
        "extends try-lock\nstate held(h)\noverflow: request p -> revoke h, grant p, goto held(p)",
        // A third waiter has no rule.
        "extends fifo\nstate held(h)\nwait: request p if size(waiters) < 2 -> add p to waiters",
    ] {
        agree(
            &Spec::parse_unchecked("test.spec", &format!("spec odd {text}"), &[]).unwrap(),
            &[0, 1, 2, 3],
            40,
        );
    }
}

#[test]
fn a_foreseen_step_says_whether_it_changes_anything() {
    let spec = Spec::builtin("try-lock", &[]).unwrap();
    let mut referee = Referee::new(&spec, &Topology::new(vec![1; 4], 2).unwrap());
    let mut request = |process: Process, resource: usize, answer| {
        let ticket = referee.admit(Input::request(process.into(), resource as i32)).unwrap();
        let replies = addressed(&[(answer, process)], resource);
        let is_foreseen = referee.foresees(ticket, &replies);
        let changes = referee.judge_foreseen(ticket, &replies);
        assert_eq!(is_foreseen, changes.is_some());
        assert!(changes.is_some() || referee.judge(ticket, Status::OK, &replies));
        changes
    };
    request(0, 0, ReplyKind::GRANT);
    request(1, 0, ReplyKind::DENY);
    // Other processes take the same steps on another resource.
    assert_eq!([request(2, 1, ReplyKind::GRANT), request(3, 1, ReplyKind::DENY)], [Some(true), Some(false)]);
}
