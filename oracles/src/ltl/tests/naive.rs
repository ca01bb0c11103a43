//! The monitors against the definition of LTL, on random formulas, guards and traces.

use super::property;
use crate::ltl::{Monitors, Position, Rules, Standing, Symmetry};
use crate::{InputKind, Process, ReplyKind, Topology};
use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::{Rng, SeedableRng};

struct Dice(Xoshiro256PlusPlus);

impl Dice {
    fn below(&mut self, bound: usize) -> usize {
        self.0.next_u32() as usize % bound
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }
}

/// A position, as the words that are true of each process.
#[derive(Clone, Debug)]
struct Moment {
    tick: bool,
    events: Vec<(&'static str, usize)>,
    before: Vec<&'static str>,
    after: Vec<&'static str>,
}

impl Moment {
    fn empty(states: &[&'static str]) -> Self {
        Self { tick: false, events: vec![], before: states.to_vec(), after: states.to_vec() }
    }

    fn add(&mut self, event: &'static str, process: Process, withdrawal: bool) {
        self.events.push((event, process.into()));
        let state = &mut self.after[usize::from(process)];
        *state = match (event, *state) {
            ("request", "idle") => "pending",
            ("grant", "idle" | "pending") => "holds",
            ("deny", "pending") | ("free" | "revoke", "holds" | "rescinded") => "idle",
            ("free", "pending") if withdrawal => "idle",
            ("rescind", "holds") => "rescinded",
            (_, same) => same,
        };
    }

    fn says(&self, word: &str, process: usize) -> bool {
        let (states, name) =
            word.strip_prefix("was ").map_or((&self.after, word), |name| (&self.before, name));
        let state = states[process];
        state == name || (state, name) == ("rescinded", "holds") || self.events.contains(&(word, process))
    }
}

enum Ltl {
    Tick,
    Atom(&'static str, &'static str),
    Prefix(&'static str, Box<Ltl>),
    Infix(Box<Ltl>, &'static str, Box<Ltl>),
}

impl Ltl {
    fn random(dice: &mut Dice, depth: usize, subjects: &[&'static str]) -> Self {
        let events = ["request", "free", "grant", "deny", "rescind", "revoke"];
        let states = ["holds", "pending", "rescinded", "idle"];
        let earlier = ["was holds", "was pending", "was rescinded", "was idle"];
        let operand = |dice: &mut Dice| Box::new(Self::random(dice, depth - 1, subjects));
        match dice.below(if depth == 0 { 1 } else { 6 }) {
            0 if dice.below(20) == 0 => Self::Tick,
            0 => {
                let words = dice.pick(&[&events[..], &states, &earlier]);
                Self::Atom(dice.pick(words), dice.pick(subjects))
            }
            1 | 2 => Self::Prefix(dice.pick(&["!", "X", "F", "G"]), operand(dice)),
            _ => {
                Self::Infix(operand(dice), dice.pick(&["&", "|", "->", "<->", "U", "W", "R"]), operand(dice))
            }
        }
    }

    fn text(&self) -> String {
        match self {
            Self::Tick => "tick".to_owned(),
            Self::Atom(word, subject) => format!("{word}({subject})"),
            Self::Prefix(operator, a) => format!("{operator} {}", a.text()),
            Self::Infix(a, operator, b) => format!("({} {operator} {})", a.text(), b.text()),
        }
    }

    fn is_temporal(&self) -> bool {
        self.text().contains(char::is_uppercase)
    }

    /// The truth at each position of a word whose last position repeats forever.
    fn truth(&self, word: &[Moment], [p, q]: [usize; 2]) -> Vec<bool> {
        let end = word.len();
        let operands = match self {
            Self::Prefix(_, a) => [a.truth(word, [p, q]), vec![]],
            Self::Infix(a, _, b) => [a, b].map(|operand| operand.truth(word, [p, q])),
            _ => [vec![], vec![]],
        };
        let [a, b] = &operands;
        let until = |at: usize| (at..end).any(|then| b[then] && !a[at..then].contains(&false));
        let at = |at: usize| match *self {
            Self::Tick => word[at].tick,
            Self::Atom(name, "p") => word[at].says(name, p),
            Self::Atom(name, "q") => word[at].says(name, q),
            Self::Atom(name, subject) => (0..word[at].after.len())
                .any(|each| (subject == "anyone" || each != p) && word[at].says(name, each)),
            Self::Prefix("!", _) => !a[at],
            Self::Prefix("X", _) => a[(at + 1).min(end - 1)],
            Self::Prefix("F", _) => a[at..].contains(&true),
            Self::Prefix(..) => !a[at..].contains(&false),
            Self::Infix(_, "&", _) => a[at] && b[at],
            Self::Infix(_, "|", _) => a[at] || b[at],
            Self::Infix(_, "->", _) => !a[at] || b[at],
            Self::Infix(_, "<->", _) => a[at] == b[at],
            Self::Infix(_, "U", _) => until(at),
            Self::Infix(_, "W", _) => until(at) || !a[at..].contains(&false),
            Self::Infix(..) => (at..end).all(|then| b[then] || a[at..then].contains(&true)),
        };
        (0..end).map(at).collect()
    }
}

type Guard = (&'static str, fn(usize, usize, &[u32]) -> bool);

/// The first three suit one variable.
const GUARDS: [Guard; 11] = [
    ("p == p", |_, _, _| true),
    ("p != 1", |p, _, _| p != 1),
    ("p outranks 0 or p >= 3", |p, _, rank| rank[p] > rank[0] || p >= 3),
    ("q == q", |_, _, _| true),
    ("p != q", |p, q, _| p != q),
    ("p outranks q", |p, q, rank| rank[p] > rank[q]),
    ("not q outranks p and p != q", |p, q, rank| rank[q] <= rank[p] && p != q),
    ("p != q and not (p outranks q or q outranks p)", |p, q, rank| p != q && rank[p] == rank[q]),
    ("p < q", |p, q, _| p < q),
    ("p > q and (q == 0 or p outranks q)", |p, q, rank| p > q && (q == 0 || rank[p] > rank[q])),
    ("p <= 1 and not 7 outranks q", |p, _, _| p <= 1),
];

/// A random property.
struct Case {
    arity: usize,
    guard: Guard,
    formula: Ltl,
}

impl Case {
    fn random(dice: &mut Dice) -> Self {
        let arity = dice.pick(&[0, 1, 1, 2, 2, 2]);
        let subjects = &["anyone", "p", "another", "p", "q", "q", "q", "p"][..[1, 4, 8][arity]];
        let formula = if dice.below(3) == 0 {
            Ltl::random(dice, 3, subjects)
        } else {
            let [a, b] = [1, 2].map(|depth| Box::new(Ltl::random(dice, depth, subjects)));
            Ltl::Prefix("G", Box::new(Ltl::Infix(a, "->", b)))
        };
        Self { arity, guard: dice.pick(&GUARDS[..[1, 3, 11][arity]]), formula }
    }

    fn text(&self) -> String {
        let head = match self.arity {
            0 => String::new(),
            arity => format!("for {} where {}", ["p", "q"][..arity].join(", "), self.guard.0),
        };
        format!("property random {head}: {}", self.formula.text())
    }

    fn instances(&self, priorities: &[u32]) -> Vec<[usize; 2]> {
        let range = |variable| 0..if variable < self.arity { priorities.len() } else { 1 };
        let pairs = range(0).flat_map(|p| range(1).map(move |q| [p, q]));
        pairs.filter(|&[p, q]| self.guard.1(p, q, priorities)).collect()
    }

    /// Whether the premise comes up in the last position, if that position alone can tell.
    fn premise(&self, word: &[Moment], instances: &[[usize; 2]]) -> Option<bool> {
        if let Ltl::Prefix("G", body) = &self.formula
            && let Ltl::Infix(a, "->", _) = &**body
        {
            let holds = |&pair: &[usize; 2]| a.truth(&word[word.len() - 1..], pair)[0];
            return (!a.is_temporal()).then(|| instances.iter().any(holds));
        }
        Some(!instances.is_empty())
    }

    /// Follows one random trace, and tells whether its end satisfies the property.
    fn check(&self, dice: &mut Dice, rules: Rules) -> bool {
        let processes = rules.topology.processes();
        let instances = self.instances(rules.topology.priorities());
        let (mut monitors, mut spare) = (Monitors::new(rules), Monitors::new(rules));
        let (mut word, mut violations) = (Vec::new(), Vec::new());
        let mut states = vec!["idle"; processes];
        let mut holds = true;
        for _ in 0..10 {
            let kind = dice.pick(&[InputKind::Request, InputKind::Request, InputKind::Free, InputKind::Tick]);
            let input = (dice.below(10) > 0).then_some((kind, dice.below(processes) as Process));
            let replies: Vec<_> = (0..dice.pick(&[0, 0, 1, 1, 2]))
                .map(|_| (dice.pick(&ReplyKind::ALL), dice.below(processes) as Process))
                .collect();
            let mut moment = Moment::empty(&states);
            match input {
                Some((InputKind::Tick, _)) => moment.tick = true,
                Some((kind, sender)) => moment.add(kind.word(), sender, rules.withdrawal),
                None => {}
            }
            for &(kind, receiver) in &replies {
                moment.add(kind.word().unwrap(), receiver, rules.withdrawal);
            }
            states.clone_from(&moment.after);
            word.push(moment);
            let context = || format!("{}\n{rules:?}\n{word:?}", self.text());

            let was_on = violations.is_empty();
            let premises = monitors.step(rules, Position { input, replies: &replies }, &mut violations);
            if let Some(premise) = self.premise(&word, &instances) {
                assert_eq!(premises, u64::from(premise && was_on), "{}", context());
            }
            disturb(dice, rules, &mut monitors, &mut spare);
            for (process, state) in states.iter().enumerate() {
                let standing = match *state {
                    "idle" => Standing::Idle,
                    "pending" => Standing::Pending,
                    _ => Standing::Holding,
                };
                assert_eq!(monitors.standing(process as Process), standing, "{}", context());
            }

            let endless = [&word[..], &[Moment::empty(&states)]].concat();
            let broken = instances.iter().filter(|&&pair| !self.formula.truth(&endless, pair)[0]);
            let broken: Vec<Vec<Process>> =
                broken.map(|pair| pair[..self.arity].iter().map(|&each| each as Process).collect()).collect();
            let reported: Vec<_> =
                violations.iter().cloned().chain(monitors.open(rules)).map(|each| each.processes).collect();
            holds = broken.is_empty();
            assert!(violations.len() <= 1, "{}", context());
            assert_eq!(reported.is_empty(), holds, "{}", context());
            assert!(reported.iter().all(|each| broken.contains(each)), "{}", context());
            let of_members = |each: &&Vec<Process>| each.iter().all(|p| monitors.members().contains(p));
            let all_listed = broken.iter().filter(of_members).all(|each| reported.contains(each));
            assert!(all_listed || !violations.is_empty(), "{}", context());
        }
        holds
    }
}

/// Does, at random, what must make no difference to a verdict.
fn disturb(dice: &mut Dice, rules: Rules, monitors: &mut Monitors, spare: &mut Monitors) {
    if dice.below(4) > 0 {
        let (kept, before) = (dice.below(8) as Process, monitors.members().to_vec());
        monitors.retire(rules, |process| process == kept);
        let stayed = before.into_iter().filter(|each| *each == kept || monitors.members().contains(each));
        assert_eq!(stayed.collect::<Vec<_>>(), monitors.members());
    }
    if dice.below(3) == 0 {
        let (mut key, mut again) = (Vec::new(), Vec::new());
        monitors.pack(rules, &mut key);
        if rules.properties[0].symmetry() == Symmetry::Full {
            let last = rules.topology.processes() as Process - 1;
            let renamed: Vec<_> = monitors.members().iter().map(|member| last - member).collect();
            spare.unpack(rules, &key, &renamed);
            spare.pack(rules, &mut again);
            assert_eq!(std::mem::take(&mut again), key);
        }
        spare.unpack(rules, &key, monitors.members());
        spare.pack(rules, &mut again);
        assert_eq!(again, key);
        std::mem::swap(monitors, spare);
    }
}

#[test]
fn monitors_agree_with_the_definition() {
    let dice = &mut Dice(Xoshiro256PlusPlus::seed_from_u64(1));
    let mut verdicts = [0; 2];
    for _ in 0..600 {
        let case = Case::random(dice);
        let properties = &[property(&case.text())];
        for _ in 0..5 {
            let priorities = (0..=dice.below(5)).map(|_| dice.below(3) as u32).collect();
            let topology = &Topology::new(priorities, 1).unwrap();
            let rules = Rules { properties, topology, withdrawal: dice.below(2) == 0 };
            verdicts[usize::from(case.check(dice, rules))] += 1;
        }
    }
    assert!(verdicts.iter().all(|&count| count > 500), "one verdict is rare: {verdicts:?}");
}
