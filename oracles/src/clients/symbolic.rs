//! A system whose states are kept as decision diagrams. Nothing is left out or approximated, so it
//! answers each question as the list of its states would.

use super::factors::Factors;
use super::party::Note;
use super::space::{Fact, NOTHING, Sign, Space};
use super::system::{Actor, System, Turn};
use crate::graph::{Budget, Lasso, Spent};
use crate::symbolic::{Forest, Relation, Rewrite, Set, Value};
use std::collections::BTreeSet;

/// With more, one part has so many states by itself that a diagram gains nothing.
const MOST_LOCAL_STEPS: usize = 100_000;

/// Some of the turns.
#[derive(Clone, Copy)]
struct Choice<'a> {
    by: Option<Actor>,
    never: Sign<'a>,
    must: Option<Sign<'a>>,
}

const ANY: Choice = Choice { by: None, never: NOTHING, must: None };

impl Choice<'_> {
    fn has(&self, turn: &Turn) -> bool {
        self.by.is_none_or(|actor| actor == turn.actor)
            && !turn.facts().any(self.never)
            && self.must.is_none_or(|must| turn.facts().any(must))
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Direction {
    Forward,
    Backward,
}

/// A choice of turns as relations.
struct Steps {
    plain: Relation,
    /// A tick takes a step of each link of one of these.
    ticks: Vec<Vec<Relation>>,
}

/// A choice of turns, to follow either way.
struct Moves<'a> {
    choice: Choice<'a>,
    forward: Steps,
    backward: Steps,
}

/// A run that is being put together: its turns, and the states around them.
struct Walk {
    turns: Vec<Turn>,
    states: Vec<Vec<Value>>,
}

impl Walk {
    fn from(start: Vec<Value>) -> Self {
        Self { turns: Vec::new(), states: vec![start] }
    }

    fn end(&self) -> &[Value] {
        &self.states[self.turns.len()]
    }
}

pub(super) struct Symbolic<'a> {
    factors: Factors<'a>,
    forest: Forest,
    reached: Set,
    states: usize,
    /// For each actor, the states in which it can move.
    enabled: Vec<Set>,
    /// Whether it stopped at a queue that is too long. Some states then lack their turns, and seem stuck.
    overflows: bool,
}

impl<'a> Symbolic<'a> {
    /// Each round reaches all that it can by the steps of the local states that are known. `None` if
    /// the budget ends.
    pub fn explore(system: &'a System<'a>, budget: Budget) -> Option<Self> {
        let (factors, mut forest) = (Factors::new(system), Forest::new(budget));
        let reached = forest.singleton(&factors.initial());
        let mut it = Self { factors, forest, reached, states: 1, enabled: Vec::new(), overflows: false };
        let mut grew = it.factors.admit(it.forest.values(reached));
        while grew && !it.overflows {
            it.factors.derive();
            let steps = it.steps(ANY, Direction::Forward);
            it.reached = it.closure(&steps, it.reached, Set::ALL);
            grew = it.factors.admit(it.forest.values(it.reached));
            // Within a tick a process may be in a state in which it never is between turns.
            let mut midway = it.reached;
            for link in steps.ticks.iter().flatten() {
                midway = it.forest.image(link, midway, Set::ALL);
                grew |= it.factors.admit(it.forest.values(midway));
            }
            it.overflows =
                !it.select(it.reached, &|fact| matches!(fact, Fact::Is(_, it) if it.overflows())).is_empty();
            if it.forest.spent().is_some()
                || it.factors.size() > budget.states.min(MOST_LOCAL_STEPS)
                || budget.is_overdue()
            {
                return None;
            }
        }
        it.states = it.forest.count(it.reached);
        for &actor in &system.actors {
            let enabled = it.sources(Choice { by: Some(actor), ..ANY }, it.reached);
            it.enabled.push(enabled);
        }
        Some(it)
    }

    fn steps(&mut self, Choice { by, never, must }: Choice, direction: Direction) -> Steps {
        let Self { factors, forest, .. } = self;
        let rewrites = |link: Option<usize>, must| {
            let events =
                factors.events.iter().filter(|it| it.link() == link && by.is_none_or(|by| by == it.actor));
            let mut rewrites: Vec<Rewrite> =
                events.flat_map(|it| factors.rewrites(it, never, must)).collect();
            let pairs = rewrites.iter_mut().flatten().flat_map(|part| &mut part.1);
            pairs.filter(|_| direction == Direction::Backward).for_each(|pair| *pair = (pair.1, pair.0));
            rewrites
        };
        let mut resources = factors.system.resources.clone();
        if direction == Direction::Backward {
            resources.reverse();
        }
        // One link shows what a tick must show.
        let witnesses = resources.iter().filter(|&&it| !rewrites(Some(it), must).is_empty());
        let ticks = witnesses.take(if must.is_some() { usize::MAX } else { 1 }).map(|witness| {
            resources
                .iter()
                .map(|it| forest.relation(rewrites(Some(*it), must.filter(|_| it == witness))))
                .collect()
        });
        Steps { ticks: ticks.collect(), plain: forest.relation(rewrites(None, must)) }
    }

    fn moves<'c>(&mut self, choice: Choice<'c>) -> Moves<'c> {
        let [forward, backward] = [Direction::Forward, Direction::Backward].map(|it| self.steps(choice, it));
        Moves { choice, forward, backward }
    }

    fn after_tick(&mut self, steps: &Steps, set: Set, bound: Set) -> Set {
        steps.ticks.iter().fold(Set::EMPTY, |all, chain| {
            let after = chain.iter().fold(set, |set, link| self.forest.image(link, set, Set::ALL));
            let after = self.forest.intersection(after, bound);
            self.forest.union(all, after)
        })
    }

    fn image(&mut self, steps: &Steps, set: Set, bound: Set) -> Set {
        let (plain, ticked) =
            (self.forest.image(&steps.plain, set, bound), self.after_tick(steps, set, bound));
        self.forest.union(plain, ticked)
    }

    fn closure(&mut self, steps: &Steps, mut set: Set, bound: Set) -> Set {
        loop {
            let closed = self.forest.closure(&steps.plain, set, bound);
            let ticked = self.after_tick(steps, closed, bound);
            set = self.forest.union(closed, ticked);
            if set == closed {
                return set;
            }
        }
    }

    /// The members of a set that show a sign themselves.
    fn select(&mut self, set: Set, sign: Sign) -> Set {
        let tests = self.forest.relation(self.factors.tests(sign));
        self.forest.image(&tests, set, Set::ALL)
    }

    /// The members of a set that have such a turn within it.
    fn sources(&mut self, choice: Choice, set: Set) -> Set {
        let backward = self.steps(choice, Direction::Backward);
        self.image(&backward, set, set)
    }

    /// The members of a set that show a sign, themselves or in such a turn within it.
    fn showing(&mut self, choice: Choice, set: Set, sign: Sign) -> Set {
        let (own, sources) =
            (self.select(set, sign), self.sources(Choice { must: Some(sign), ..choice }, set));
        self.forest.union(own, sources)
    }

    /// Continues a walk by a shortest way within a bound to one of the goals, if that is not empty.
    fn route(&mut self, walk: &mut Walk, moves: &Moves, bound: Set, goals: Set) -> Option<()> {
        let (mut rings, mut seen) = (Vec::new(), self.forest.singleton(walk.end()));
        while self.forest.intersection(seen, goals).is_empty() {
            rings.push(seen);
            let next = self.image(&moves.forward, seen, bound);
            seen = Some(self.forest.union(seen, next)).filter(|&wider| wider != seen && !goals.is_empty())?;
        }
        let (mut path, mut candidates) = (Vec::new(), self.forest.intersection(seen, goals));
        while let Some(ring) = rings.pop() {
            path.push(self.forest.pick(candidates)?);
            let state = self.forest.singleton(path.last()?);
            candidates = self.image(&moves.backward, state, ring);
        }
        path.into_iter().rev().try_for_each(|state| self.step_to(walk, moves.choice, state))
    }

    /// Continues a walk by one turn that stays within a bound.
    fn step(&mut self, walk: &mut Walk, choice: Choice, bound: Set) -> Option<()> {
        let (forward, here) = (self.steps(choice, Direction::Forward), self.forest.singleton(walk.end()));
        let next = self.image(&forward, here, bound);
        self.step_to(walk, choice, self.forest.pick(next)?)
    }

    fn step_to(&self, walk: &mut Walk, choice: Choice, state: Vec<Value>) -> Option<()> {
        let (from, to) = (self.factors.world(walk.end()), self.factors.world(&state));
        let found = from.steps(self.factors.system).find(|(turn, next)| choice.has(turn) && *next == to);
        assert!(found.is_some() || self.forest.spent().is_some(), "the factors of a turn make up that turn");
        walk.turns.push(found?.0);
        walk.states.push(state);
        Some(())
    }

    /// Continues a walk to where a sign shows.
    fn visit(&mut self, walk: &mut Walk, moves: &Moves, bound: Set, sign: Sign) -> Option<()> {
        let goals = self.showing(moves.choice, bound, sign);
        self.route(walk, moves, bound, goals)?;
        let here = self.forest.singleton(walk.end());
        if self.select(here, sign).is_empty() {
            self.step(walk, Choice { must: Some(sign), ..moves.choice }, bound)?;
        }
        Some(())
    }

    /// A shortest run to a set.
    fn approach(&mut self, set: Set) -> Option<Walk> {
        let (mut walk, moves) = (Walk::from(self.factors.initial()), self.moves(ANY));
        self.route(&mut walk, &moves, self.reached, set).map(|()| walk)
    }

    /// A component of a set that no turn within the set leaves, below its nearest state.
    fn bottom(&mut self, moves: &Moves, mut set: Set) -> Option<Set> {
        let mut state = self.approach(set)?.states.pop()?;
        loop {
            let here = self.forest.singleton(&state);
            let ahead = self.closure(&moves.forward, here, set);
            let component = self.closure(&moves.backward, here, ahead);
            set = self.forest.difference(ahead, component);
            let exits = self.image(&moves.forward, component, set);
            match self.forest.pick(exits) {
                Some(next) => state = next,
                None => return Some(component),
            }
        }
    }

    /// The members of a set in which an actor is treated fairly: it cannot move, or it moves within the set.
    fn served(&mut self, actor: usize, own: &Steps, set: Set) -> Set {
        let (excused, moving) = (self.forest.difference(set, self.enabled[actor]), self.image(own, set, set));
        self.forest.union(excused, moving)
    }

    /// Emerson and Lei's fixed point: the states from which every debt can be paid again and again.
    fn fair_states(&mut self, moves: &Moves, own: &[Steps], mut set: Set, often: Sign) -> Set {
        loop {
            let before = set;
            set = self.image(&moves.backward, set, set);
            let showing = self.showing(moves.choice, set, often);
            set = self.closure(&moves.backward, showing, set);
            for (actor, own) in own.iter().enumerate() {
                let served = self.served(actor, own, set);
                set = self.closure(&moves.backward, served, set);
            }
            if set == before || set.is_empty() {
                return set;
            }
        }
    }

    /// The states that cannot reach these.
    fn cut_off(&mut self, moves: &Moves, part: Set) -> Set {
        let reaching = self.closure(&moves.backward, part, self.reached);
        self.forest.difference(self.reached, reaching)
    }
}

impl Space for Symbolic<'_> {
    type Region = Set;

    fn states(&self) -> usize {
        self.states
    }

    fn finished(&self) -> Result<(), Option<Spent>> {
        match self.forest.spent() {
            _ if self.overflows => Err(None),
            Some(overdue) => Err(Some(Spent { states: self.states, depth: None, overdue })),
            None => Ok(()),
        }
    }

    fn attempt<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> Option<T> {
        let mark = self.forest.mark();
        let result = work(self);
        self.forest.roll_back(mark);
        self.forest.spent().is_none().then_some(result)
    }

    fn notes(&self) -> BTreeSet<(usize, Note)> {
        self.factors.notes()
    }

    fn first(&mut self, sign: Sign) -> Option<Vec<Turn>> {
        let (mut walk, moves) = (Walk::from(self.factors.initial()), self.moves(ANY));
        self.visit(&mut walk, &moves, self.reached, sign).map(|()| walk.turns)
    }

    fn cycle(&mut self, within: Option<&Set>, never: Sign, often: Sign) -> Option<Lasso<Turn>> {
        self.finished().ok()?;
        let (moves, actors) = (self.moves(Choice { never, ..ANY }), &self.factors.system.actors);
        let by = |actor| Choice { by: Some(actor), ..moves.choice };
        let own: Vec<_> = actors.iter().map(|&actor| self.steps(by(actor), Direction::Backward)).collect();
        let within = within.copied().unwrap_or(self.reached);
        let banned = self.select(within, never);
        let allowed = self.forest.difference(within, banned);
        let fair = self.fair_states(&moves, &own, allowed, often);
        let component = self.bottom(&moves, fair)?;

        // Each debt has a loop of its own from the entry, which keeps the searches shallow.
        let prefix = self.approach(component)?;
        let (mut cycle, entry) = (Walk::from(prefix.end().into()), self.forest.singleton(prefix.end()));
        self.visit(&mut cycle, &moves, component, often)?;
        if cycle.turns.is_empty() {
            self.step(&mut cycle, moves.choice, component)?;
        }
        self.route(&mut cycle, &moves, component, entry)?;
        for (index, &actor) in actors.iter().enumerate() {
            let can_move = |it: &Self, state: &[Value]| it.forest.contains(it.enabled[index], state);
            if cycle.turns.iter().all(|it| it.actor != actor)
                && cycle.states.iter().all(|it| can_move(self, it))
            {
                let served = self.served(index, &own[index], component);
                self.route(&mut cycle, &moves, component, served)?;
                if can_move(self, cycle.end()) {
                    self.step(&mut cycle, by(actor), component)?;
                }
                self.route(&mut cycle, &moves, component, entry)?;
            }
        }
        Some(Lasso { prefix: prefix.turns, cycle: cycle.turns })
    }

    fn trap(&mut self, never: Sign, often: Sign) -> Option<Set> {
        self.finished().ok()?;
        let moves = self.moves(ANY);
        let [never, often] = [never, often].map(|sign| self.showing(ANY, self.reached, sign));
        let content = self.cut_off(&moves, often);
        let escapes = self.forest.union(never, content);
        let doomed = self.cut_off(&moves, escapes);
        self.bottom(&moves, doomed)
    }

    fn shows(&mut self, trap: Option<&Set>, sign: Sign) -> bool {
        !self.showing(ANY, trap.copied().unwrap_or(self.reached), sign).is_empty()
    }

    fn enter(&mut self, region: &Set) -> Option<Vec<Turn>> {
        self.approach(*region).map(|walk| walk.turns)
    }
}
