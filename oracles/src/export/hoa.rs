//! The automata of a property, in the Hanoi Omega-Automata format.

use crate::ltl::automaton::{DEAD, INITIAL};
use crate::ltl::formula::Unary;
use crate::ltl::{Buchi, Clause, Letter, Property};

/// For each clause, the Büchi automaton of its negation, which verification searches, and then
/// its monitor. `None` if the first would be too large.
pub fn hoa(property: &Property) -> Option<String> {
    let name = property.name();
    property.clauses().iter().map(|clause| Some(violations(name, clause)? + &monitor(name, clause))).collect()
}

fn header(name: &str, clause: &Clause, states: usize, start: usize, sets: usize) -> String {
    let atoms: String = clause.atoms.iter().map(|atom| format!(" \"{atom}\"")).collect();
    let recurring: Vec<_> = (0..sets).map(|set| format!("Inf({set})")).collect();
    let acceptance = if sets == 0 { "t".into() } else { recurring.join("&") };
    format!(
        "HOA: v1\nname: \"{name}\"\nStates: {states}\nStart: {start}\nAP: {}{atoms}\nAcceptance: {sets} {acceptance}\n--BODY--\n",
        clause.atoms.len()
    )
}

fn condition(present: Letter, absent: Letter) -> String {
    let literals = (0..Letter::BITS).filter(|atom| (present | absent) >> atom & 1 != 0);
    let literals: Vec<_> =
        literals.map(|atom| format!("{}{atom}", if absent >> atom & 1 != 0 { "!" } else { "" })).collect();
    if literals.is_empty() { "t".into() } else { literals.join("&") }
}

fn violations(name: &str, clause: &Clause) -> Option<String> {
    let buchi = Buchi::of(&clause.formula.clone().under(Unary::Not)).ok()?;
    let postponed = buchi.edges().iter().flatten().fold(0, |set, edge| set | edge.cover.postponed);
    let untils: Vec<_> = (0..u64::BITS).filter(|bit| postponed >> bit & 1 != 0).collect();
    let mut text =
        header(&format!("{name}: violations"), clause, buchi.edges().len(), Buchi::INITIAL, untils.len());
    for (state, edges) in buchi.edges().iter().enumerate() {
        text += &format!("State: {state}\n");
        for edge in edges {
            let met = (0..untils.len()).filter(|&set| edge.cover.postponed >> untils[set] & 1 == 0);
            let met = met.map(|set| set.to_string()).collect::<Vec<_>>().join(" ");
            text += &format!(
                "[{}] {} {{{met}}}\n",
                condition(edge.cover.present, edge.cover.absent),
                edge.target
            );
        }
    }
    Some(text + "--END--\n")
}

fn monitor(name: &str, clause: &Clause) -> String {
    let mut text =
        header(&format!("{name}: monitor"), clause, clause.automaton.rows().count(), INITIAL.into(), 0);
    for (state, row) in clause.automaton.rows().enumerate() {
        text += &format!("State: {state}\n");
        for (entry, letter) in row.iter().zip(0..).filter(|(entry, _)| entry.state() != DEAD) {
            text +=
                &format!("[{}] {}\n", condition(letter, !letter & (row.len() - 1) as Letter), entry.state());
        }
    }
    text + "--END--\n"
}
