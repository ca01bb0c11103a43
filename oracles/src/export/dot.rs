//! State diagrams.

use super::quoted;
use crate::spec::Spec;
use std::collections::BTreeMap;

/// One line of the label of an edge.
#[derive(Clone, Debug)]
pub struct Arrow {
    /// The index of the state that it leaves.
    pub from: usize,
    /// The index of the state that it enters.
    pub to: usize,
    /// What happens.
    pub label: String,
    /// Whether it is drawn in red.
    pub marked: bool,
}

impl Arrow {
    /// An arrow for each rule of a spec and each control state that it may lead to.
    pub fn of_rules(spec: &Spec) -> Vec<Self> {
        let mut arrows = Vec::new();
        for rule in spec.rules() {
            let arrow = |to| Self { from: rule.state, to, label: rule.text.clone(), marked: false };
            arrows.extend(rule.targets().into_iter().map(arrow));
        }
        arrows
    }
}

/// A diagram whose first state is the initial one. Like arrows share an edge.
pub fn dot(name: &str, states: &[String], arrows: &[Arrow]) -> String {
    let mut text = format!("digraph {} {{\n", quoted(name));
    for (index, state) in states.iter().enumerate() {
        let shape = if index == 0 { "doublecircle" } else { "circle" };
        text += &format!("  s{index} [shape={shape}, label={}];\n", quoted(state));
    }
    let mut edges = BTreeMap::<_, Vec<_>>::new();
    for arrow in arrows {
        edges.entry((arrow.from, arrow.to, arrow.marked)).or_default().push(arrow.label.as_str());
    }
    for ((from, to, marked), lines) in edges {
        let style = if marked { ", color=red, fontcolor=red, penwidth=2" } else { "" };
        text += &format!("  s{from} -> s{to} [label={}{style}];\n", quoted(&lines.join("\n")));
    }
    text + "}\n"
}
