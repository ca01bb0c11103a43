//! The static checks. The text of the rules raises suspicions, and a search settles each: it
//! reaches the critical state, or shows that nothing does.

use super::model::{Kind, Label, Model, Move, View, World};
use super::properties::has_every_level;
use super::{Extent, symmetry};
use crate::Topology;
use crate::graph::{Budget, Graph, Lasso, Spent};
use crate::ltl::Symmetry;
use crate::spec::rule::Trigger;
use crate::spec::{Spec, Stimulus};
use std::collections::{BTreeMap, BTreeSet};

/// What the text of a spec does not rule out. Numbers are indices into the spec's own lists.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Suspicion {
    /// No rule of a control state matches a request or a free.
    Gap {
        /// The control state.
        state: usize,
        /// The sender: the register that holds it, or the number of registers.
        role: usize,
        /// Whether the input is a request.
        request: bool,
    },
    /// This invariant is false.
    Invariant(usize),
    /// Internal steps go on forever.
    Livelock,
    /// These two rules both match and differ in effect, and only their order decides. The first
    /// is no special case of the second, and was not put before it on purpose.
    Overlap(usize, usize),
}

/// A suspicion that a run confirms.
#[derive(Clone, Debug)]
pub struct Flaw {
    /// What is wrong.
    pub suspicion: Suspicion,
    /// A shortest run to it.
    pub run: Lasso<Move>,
    /// The control state in which the run ends.
    pub state: usize,
    /// For a gap or an overlap, the input that meets it there.
    pub stimulus: Option<Stimulus>,
}

/// What the static checks found.
#[derive(Clone, Debug)]
pub struct Inspection {
    /// The suspicions that were reached.
    pub flaws: Vec<Flaw>,
    /// Those that were not.
    pub cleared: Vec<Suspicion>,
    /// The rules that never fired.
    pub unused: Vec<usize>,
    /// Where the last two are proofs, if the search finished.
    pub extent: Result<Extent, Spent>,
    /// The renamings by which the search was reduced.
    pub symmetry: Symmetry,
    /// The states that it kept.
    pub states: usize,
    /// The transitions between them.
    pub transitions: usize,
}

/// Searches a topology for gaps, overlaps, unused rules, broken invariants and livelock.
pub fn inspect(spec: &Spec, topology: &Topology, budget: Budget) -> Inspection {
    let view = View::default();
    let mut model = Model::new(spec, topology, &view, Symmetry::Full);
    let graph = model.explore(budget);
    let mut survey = Survey { spec, topology, fired: BTreeSet::new(), apart: BTreeSet::new() };
    let mut runs = BTreeMap::new();
    for state in 0..graph.expanded() {
        for (suspicion, _) in survey.look(&model, graph.state(state)) {
            runs.entry(suspicion).or_insert_with(|| Lasso::finite(graph.path_to(state)));
        }
    }
    runs.retain(|suspicion, _| match *suspicion {
        Suspicion::Overlap(first, second) => survey.apart.contains(&(first, second)),
        _ => true,
    });
    runs.extend(livelock(&graph).map(|run| (Suspicion::Livelock, run)));

    let unused = (0..spec.rules().len()).filter(|rule| !survey.fired.contains(rule)).collect();
    let cleared = suspicions(spec).into_iter().filter(|suspicion| !runs.contains_key(suspicion)).collect();
    let flaw = |(suspicion, run)| {
        let (run, end) = model.lift(&graph, &run);
        let stimulus = survey.look(&model, &end).into_iter().find(|seen| seen.0 == suspicion);
        Flaw { suspicion, run, state: end.state.control(), stimulus: stimulus.and_then(|seen| seen.1) }
    };
    let mut flaws: Vec<_> = runs.into_iter().map(flaw).collect();
    flaws.sort_by_key(|flaw| flaw.run.size());
    let symmetry = symmetry::of_rules(spec);
    let general = has_every_level(spec, topology, symmetry) && model.is_saturated(&graph);
    let extent = graph.finished().map(|()| if general { Extent::EverySize } else { Extent::TheseProcesses });
    Inspection {
        flaws,
        cleared,
        unused,
        extent,
        symmetry,
        states: graph.len(),
        transitions: graph.edges().len(),
    }
}

fn livelock(graph: &Graph<World, Label>) -> Option<Lasso> {
    graph.fair_cycle(|edge| (edge.label.kind == Kind::Internal).then_some(0))
}

fn gap(state: usize, trigger: Trigger) -> Option<Suspicion> {
    Some(Suspicion::Gap { state, role: trigger.sender()?, request: matches!(trigger, Trigger::Request(_)) })
}

/// A default, an inherited rule, and one that another was placed before are meant to be overridden.
fn may_clash(spec: &Spec, first: usize, second: usize) -> bool {
    let (first, second) = (&spec.rules()[first], &spec.rules()[second]);
    !second.is_unconditional() && !first.placed && first.file == second.file
}

fn suspicions(spec: &Spec) -> Vec<Suspicion> {
    let machine = spec.machine();
    let mut all: Vec<_> = (0..spec.invariants().len()).map(Suspicion::Invariant).collect();
    all.extend(spec.has_internal().then_some(Suspicion::Livelock));
    for (state, &registers) in machine.layout.arities.iter().enumerate() {
        for trigger in Trigger::all(registers) {
            let rules = machine.rules_for(state, trigger);
            let has_default = rules.iter().any(|&rule| machine.rules[rule].is_unconditional());
            all.extend(gap(state, trigger).filter(|_| !has_default));
            for (at, &second) in rules.iter().enumerate() {
                let rivals = rules[..at].iter().filter(|&&first| may_clash(spec, first, second));
                all.extend(rivals.map(|&first| Suspicion::Overlap(first, second)));
            }
        }
    }
    all
}

struct Survey<'a> {
    spec: &'a Spec,
    topology: &'a Topology,
    fired: BTreeSet<usize>,
    /// Pairs of rules of which the first has fired where the second did not match.
    apart: BTreeSet<(usize, usize)>,
}

impl Survey<'_> {
    /// The suspicions that a world confirms, each with the input that it takes.
    fn look(&mut self, model: &Model, world: &World) -> Vec<(Suspicion, Option<Stimulus>)> {
        let (spec, topology, state) = (self.spec, self.topology, &world.state);
        let machine = spec.machine();
        let broken = spec.invariants().iter().enumerate().filter(|(_, it)| !it.holds(spec, state, topology));
        let mut seen: Vec<_> = broken.map(|(index, _)| (Suspicion::Invariant(index), None)).collect();
        for stimulus in model.stimuli(world) {
            let trigger = machine.trigger(state, stimulus);
            let matching: Vec<_> = machine.matching(state, stimulus, topology).collect();
            let Some(&first) = matching.first() else {
                seen.extend(gap(state.control(), trigger).map(|gap| (gap, Some(stimulus))));
                continue;
            };
            self.fired.insert(first);
            let later = machine.rules_for(state.control(), trigger).iter().filter(|&&rule| rule > first);
            for &second in later.filter(|&&second| may_clash(spec, first, second)) {
                let outcomes = |rule| machine.outcomes_of(rule, state, stimulus, topology);
                if !matching.contains(&second) {
                    self.apart.insert((first, second));
                } else if *outcomes(first) != *outcomes(second) {
                    seen.push((Suspicion::Overlap(first, second), Some(stimulus)));
                }
            }
        }
        seen
    }
}

impl Flaw {
    /// Whether the spec is unusable with it. An overlap may be what its author meant.
    pub fn is_fatal(&self) -> bool {
        !matches!(self.suspicion, Suspicion::Overlap(..))
    }

    /// The rule to blame, as an index into [`Spec::rules`].
    pub fn rule(&self) -> Option<usize> {
        match self.suspicion {
            Suspicion::Gap { .. } => None,
            Suspicion::Overlap(first, _) => Some(first),
            Suspicion::Invariant(_) => self.run.prefix.last()?.rule,
            Suspicion::Livelock => self.run.cycle.first()?.rule,
        }
    }

    /// What is wrong, as a sentence, and the remedy.
    pub fn describe(&self, spec: &Spec) -> (String, String) {
        let input = self.stimulus.map(|stimulus| stimulus.to_string()).unwrap_or_default();
        let place = |rule: usize| format!("{}:{}", spec.rules()[rule].file, spec.rules()[rule].line);
        let rule =
            self.rule().map_or("the initial state".into(), |rule| format!("the rule at {}", place(rule)));
        let (problem, remedy) = match self.suspicion {
            Suspicion::Gap { .. } => (
                format!("has no rule for `{input}`"),
                "add one, which may `ignore` or `forbid` the input".into(),
            ),
            Suspicion::Invariant(index) => (
                format!("breaks its invariant `{}`", spec.invariants()[index].name),
                format!("correct {rule}, or the invariant"),
            ),
            Suspicion::Livelock => {
                ("can take internal steps forever".into(), format!("make {rule} change what its guard reads"))
            }
            Suspicion::Overlap(first, second) => (
                format!("has two rules for `{input}`, at {} and {},", place(first), place(second)),
                "the first wins; make their conditions exclusive, or join them with `|`".into(),
            ),
        };
        (
            format!("the spec `{}` {problem} in state `{}`", spec.name(), spec.state_names()[self.state]),
            remedy,
        )
    }
}
