//! Finds the mistakes that no single line shows, by searching the states of a small topology.

use super::{Outcomes, Spec, SpecError, State, Stimulus};
use crate::{Process, Topology};
use rustc_hash::FxHashMap;

/// Two processes on each of three levels: enough to overflow a queue with four slots.
const PRIORITIES: [u32; 6] = [1, 1, 2, 2, 3, 3];

/// The search stops once it has looked at so many outcomes.
const BUDGET: usize = 100_000;

struct Node {
    state: State,
    /// The last step of a shortest trace to it.
    reached_by: Option<(usize, Stimulus)>,
    /// Where an internal step leads.
    internal: Vec<usize>,
}

struct Search<'a> {
    spec: &'a Spec,
    topology: Topology,
    nodes: Vec<Node>,
}

/// Rejects a spec that has no rule for some request or free, or whose internal steps can go on
/// forever.
pub(super) fn check(spec: &Spec) -> Result<(), SpecError> {
    let highest = spec.max_levels().map_or(u32::MAX, |levels| levels as u32);
    let priorities = PRIORITIES.map(|priority| priority.min(highest)).to_vec();
    let topology = Topology::new(priorities, 1).expect("the size is within the limits");
    let nodes = vec![Node { state: spec.initial(), reached_by: None, internal: Vec::new() }];
    let mut search = Search { spec, topology, nodes };
    search.cover_inputs()?;
    search.reject_internal_cycles()
}

impl Search<'_> {
    fn cover_inputs(&mut self) -> Result<(), SpecError> {
        let inputs = (0..PRIORITIES.len() as Process).flat_map(|p| [Stimulus::Request(p), Stimulus::Free(p)]);
        let stimuli: Vec<_> = inputs.chain([Stimulus::Tick, Stimulus::Internal]).collect();
        let mut known = FxHashMap::from_iter([(self.spec.initial(), 0)]);
        let mut outcomes = Outcomes::default();
        let (mut node, mut spent) = (0, 0);
        while node < self.nodes.len() && spent < BUDGET {
            for &stimulus in &stimuli {
                let state = &self.nodes[node].state;
                let needs_rule = matches!(stimulus, Stimulus::Request(_) | Stimulus::Free(_));
                if needs_rule && self.spec.rule(state, stimulus, &self.topology).is_none() {
                    let problem = format!("has no rule for `{}`", describe(stimulus));
                    return Err(self.error(
                        node,
                        &problem,
                        "add one, which may `ignore` or `forbid` the input",
                    ));
                }
                outcomes.clear();
                self.spec.step(state, stimulus, &self.topology, &mut outcomes);
                spent += outcomes.len();
                for outcome in outcomes.iter() {
                    let target = *known.entry(outcome.state.clone()).or_insert_with_key(|state| {
                        let reached_by = Some((node, stimulus));
                        self.nodes.push(Node { state: state.clone(), reached_by, internal: Vec::new() });
                        self.nodes.len() - 1
                    });
                    if stimulus == Stimulus::Internal {
                        self.nodes[node].internal.push(target);
                    }
                }
            }
            node += 1;
        }
        Ok(())
    }

    /// Peels off the states from which every run of internal steps ends. Any that remain can loop.
    fn reject_internal_cycles(&self) -> Result<(), SpecError> {
        let mut sources = vec![Vec::new(); self.nodes.len()];
        for (source, node) in self.nodes.iter().enumerate() {
            node.internal.iter().for_each(|&target| sources[target].push(source));
        }
        let mut open: Vec<_> = self.nodes.iter().map(|node| node.internal.len()).collect();
        let mut ending: Vec<_> = (0..open.len()).filter(|&node| open[node] == 0).collect();
        while let Some(node) = ending.pop() {
            for &source in &sources[node] {
                open[source] -= 1;
                if open[source] == 0 {
                    ending.push(source);
                }
            }
        }
        let endless = (0..open.len()).filter(|&node| open[node] > 0).find_map(|node| {
            Some((node, self.spec.rule(&self.nodes[node].state, Stimulus::Internal, &self.topology)?))
        });
        let Some((node, rule)) = endless else { return Ok(()) };
        let rule = &self.spec.rules()[rule];
        let remedy = format!("make the rule at {}:{} change what its guard reads", rule.file, rule.line);
        Err(self.error(node, "can take internal steps forever", &remedy))
    }

    fn error(&self, node: usize, problem: &str, remedy: &str) -> SpecError {
        let steps = std::iter::successors(self.nodes[node].reached_by, |step| self.nodes[step.0].reached_by);
        let mut trace: Vec<_> = steps.map(|(_, stimulus)| describe(stimulus)).collect();
        trace.reverse();
        let trace =
            if trace.is_empty() { "at the start".into() } else { format!("after: {}", trace.join(", ")) };
        let priorities: Vec<_> = self.topology.priorities().iter().map(u32::to_string).collect();
        SpecError::Rules(format!(
            "the spec `{}` {problem} in state `{}`\n  {trace}\n  priorities: {}\n  help: {remedy}",
            self.spec.name(),
            self.spec.state_names()[self.nodes[node].state.control()],
            priorities.join(","),
        ))
    }
}

fn describe(stimulus: Stimulus) -> String {
    match stimulus {
        Stimulus::Request(process) => format!("request {process}"),
        Stimulus::Free(process) => format!("free {process}"),
        Stimulus::Tick => "tick".into(),
        Stimulus::Internal => "internal".into(),
    }
}
