//! A graph that a report draws: a learned automaton, or who waits for whom.

use crate::printable;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// Named nodes, and labelled arrows between them.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Diagram {
    /// What it shows.
    pub title: String,
    /// The name of each node. An automaton starts in the first.
    pub nodes: Vec<String>,
    /// The arrows.
    pub arrows: Vec<Arrow>,
}

/// An arrow of a diagram.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Arrow {
    /// The index of the node that it leaves.
    pub from: usize,
    /// The index of the node that it enters.
    pub to: usize,
    /// What it stands for.
    pub label: String,
    /// Whether it is a part of what is wrong.
    pub marked: bool,
}

impl Diagram {
    /// The diagram for Graphviz. Marked arrows are red.
    pub fn to_dot(&self) -> String {
        let escaped = |text: &str| printable(text).replace('\\', "\\\\").replace('"', "\\\"");
        let mut text = format!("digraph {{\n  label=\"{}\";\n", escaped(&self.title));
        for (index, name) in self.nodes.iter().enumerate() {
            let style = if index == 0 { ", style=bold" } else { "" };
            text += &format!("  n{index} [label=\"{}\"{style}];\n", escaped(name));
        }
        for ((from, to, marked), labels) in self.bundles() {
            let style = if marked { ", color=red, fontcolor=red" } else { "" };
            let label = labels.into_iter().map(escaped).collect::<Vec<_>>().join("\\n");
            text += &format!("  n{from} -> n{to} [label=\"{label}\"{style}];\n");
        }
        text + "}\n"
    }

    /// The labels by source, target and mark. An arrow without its nodes is left out.
    pub(crate) fn bundles(&self) -> BTreeMap<(usize, usize, bool), Vec<&str>> {
        let mut bundles = BTreeMap::<_, Vec<_>>::new();
        for arrow in self.arrows.iter().filter(|arrow| arrow.from.max(arrow.to) < self.nodes.len()) {
            bundles.entry((arrow.from, arrow.to, arrow.marked)).or_default().push(arrow.label.as_str());
        }
        bundles
    }

    /// The title, and a line for each arrow. Of a large diagram, only the marked ones.
    pub(crate) fn lines(&self) -> Vec<String> {
        const MOST_ARROWS: usize = 120;
        let width = self.nodes.iter().map(|name| name.chars().count()).max().unwrap_or(0);
        let line = |Arrow { from, to, label, marked }: &Arrow| {
            let (from, to, mark) =
                (self.nodes.get(*from)?, self.nodes.get(*to)?, if *marked { '!' } else { ' ' });
            Some(format!("{mark} {from:width$} -> {to:width$}  {label}"))
        };
        let shown = self.arrows.iter().filter(|arrow| arrow.marked || self.arrows.len() <= MOST_ARROWS);
        let mut lines: Vec<_> = shown.take(MOST_ARROWS).filter_map(line).collect();
        let hidden = self.arrows.len() - lines.len();
        lines.extend((hidden > 0).then(|| format!("and {hidden} more arrows, which the JSON report lists")));
        lines.insert(0, self.title.clone());
        lines
    }
}
