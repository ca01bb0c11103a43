//! A spec as a Promela model. The rules and the formulas are translated as they are written, so
//! that Spin's verdict owes nothing to our own explorer or automata.

mod claims;
mod clients;
mod rules;

pub use clients::promela_with_clients;

use crate::Topology;
use crate::spec::Spec;
use crate::verify::Fairness;
use claims::Watch;

/// The most processes in a model: a byte numbers them, and has room for nobody.
pub const MAX_PROCESSES: usize = 250;

/// One resource, with an `ltl` claim for the rules, for quiescence, for each clause of a property
/// and for each claim about the core. `None` past [`MAX_PROCESSES`].
pub fn promela<'a>(spec: &'a Spec, topology: &Topology, fairness: Fairness) -> Option<String> {
    if topology.processes() > MAX_PROCESSES {
        return None;
    }
    let layout = &spec.machine().layout;
    let (watches, first_claim) = Watch::all(spec, topology);
    let by_watch =
        |value: fn(&Watch) -> usize| lookup("watched", [0].into_iter().chain(watches.iter().map(value)));
    let numbered = |text: fn(&Watch<'a>, usize) -> String| {
        watches.iter().zip(1..).map(|(it, at)| text(it, at)).collect()
    };
    let window = watches.iter().map(|watch| watch.atoms.len() * (watch.ahead + 1)).fold(1, usize::max);
    let holes = [
        ("rules", rules::prelude(spec, topology)),
        ("name", spec.name().into()),
        ("levels", spec.max_levels().unwrap_or(usize::MAX).min(layout.width() + 1).to_string()),
        ("withdrawal", spec.withdrawal().to_string()),
        ("has_ticks", spec.has_ticks().to_string()),
        ("has_internal", spec.has_internal().to_string()),
        ("drain", (fairness == Fairness::Drain).to_string()),
        ("holders_free", (fairness != Fairness::None).to_string()),
        ("may_take", rules::may_take(spec)),
        ("fire", rules::fire(spec)),
        ("invariants", rules::invariants(spec)),
        ("atoms", by_watch(|watch| watch.atoms.len())),
        ("ahead", by_watch(|watch| watch.ahead)),
        ("window", window.to_string()),
        ("first_claim", first_claim.to_string()),
        ("instances", numbered(Watch::instances)),
        ("spell", numbered(Watch::spelling)),
        ("claims", numbered(Watch::claim)),
    ];
    Some(filled(include_str!("model.pml"), &holes))
}

/// A template with a text in place of each `$hole`.
fn filled(template: &str, holes: &[(&str, String)]) -> String {
    holes
        .iter()
        .fold(template.into(), |text: String, (hole, filling)| text.replace(&format!("${hole}"), filling))
}

/// An expression for the value at the index that a variable holds.
fn lookup(variable: &str, values: impl Iterator<Item = usize>) -> String {
    let cases = values.enumerate().filter(|&(_, value)| value != 0);
    joined(cases.map(|(index, value)| format!("({variable} == {index}) * {value}")), "+", "0")
}

/// The parts in brackets with an operator between them, or the neutral value if there are none.
fn joined(parts: impl IntoIterator<Item = String>, operator: &str, neutral: &str) -> String {
    let parts: Vec<_> = parts.into_iter().collect();
    if parts.is_empty() { neutral.into() } else { format!("({})", parts.join(&format!(" {operator} "))) }
}

fn all(parts: impl IntoIterator<Item = String>) -> String {
    joined(parts, "&&", "true")
}

fn any(parts: impl IntoIterator<Item = String>) -> String {
    joined(parts, "||", "false")
}

/// The macro for a kind of reply.
fn event(kind: crate::ReplyKind) -> String {
    kind.word().unwrap_or_default().to_uppercase()
}
