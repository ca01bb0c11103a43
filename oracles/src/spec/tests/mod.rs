//! Tests of the language and of the built-in specs, and the means to write a run as text.

mod builtins;
mod errors;
mod expressions;
mod index;
mod language;

use super::{Outcome, Outcomes, Returns, Spec, State, Stimulus};
use crate::{Probe, Process, Topology};

/// Reads `name=value name=value`.
fn params(text: &str) -> Vec<(String, String)> {
    let pairs = text.split_whitespace().map(|pair| pair.split_once('=').unwrap());
    pairs.map(|(name, value)| (name.into(), value.into())).collect()
}

fn builtin(name: &str, settings: &str) -> Spec {
    Spec::builtin(name, &params(settings)).unwrap()
}

fn parse(text: &str) -> Spec {
    Spec::parse("test.spec", text, &[]).unwrap()
}

/// One resource under a spec.
struct Run {
    spec: Spec,
    topology: Topology,
    state: State,
}

impl Run {
    fn new(spec: Spec, priorities: &[u32]) -> Self {
        Self { state: spec.initial(), spec, topology: Topology::new(priorities.to_vec(), 1).unwrap() }
    }

    /// Plays steps such as `request 0 -> grant 0; free 0`. A step lists all its allowed outcomes
    /// in alphabetical order, and the run goes on from the first.
    #[track_caller]
    fn play(mut self, script: &str) -> Self {
        for step in script.split(';').map(str::trim) {
            let (input, expected) = step.split_once(" -> ").unwrap_or((step, ""));
            let stimulus = match input.split_once(' ') {
                Some(("request", process)) => Stimulus::Request(process.parse().unwrap()),
                Some(("free", process)) => Stimulus::Free(process.parse().unwrap()),
                None if input == "tick" => Stimulus::Tick,
                _ => panic!("`{input}` is no input"),
            };
            let mut outcomes = Outcomes::default();
            self.spec.respond(&self.state, stimulus, &self.topology, &mut outcomes);
            outcomes.sort_by_key(describe);
            let allowed: Vec<_> = outcomes.iter().map(describe).collect();
            match outcomes.first() {
                Some(outcome) => {
                    assert_eq!(allowed.join(" | "), expected, "at `{step}`");
                    self.state = outcome.state.clone();
                }
                None => assert_eq!("forbidden", expected, "at `{step}`"),
            }
        }
        self
    }

    fn probes(&self) -> [Option<Option<Process>>; 2] {
        Probe::ALL.map(|probe| self.spec.probe(&self.state, probe, &self.topology))
    }
}

fn describe(outcome: &Outcome) -> String {
    let replies = outcome.replies.iter().map(|(kind, process)| format!("{} {process}", kind.word().unwrap()));
    let returns = (outcome.returns != Returns::Ok).then(|| format!("{:?}", outcome.returns));
    replies.chain(returns).collect::<Vec<_>>().join(", ")
}
