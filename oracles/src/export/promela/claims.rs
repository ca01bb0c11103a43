//! Formulas as `ltl` claims.

use super::{any, event};
use crate::ltl::Clause;
use crate::ltl::formula::{Atom, Binary, Formula, Subject, Unary};
use crate::spec::Spec;
use crate::spec::assertion::{CoreAtom, Who};
use crate::{Process, Topology};

/// A formula that a run of the model can watch.
pub(super) struct Watch<'a> {
    name: &'a str,
    /// The formula as it was written.
    text: &'a str,
    formula: &'a Formula,
    /// An expression for each atom.
    pub atoms: Vec<String>,
    /// How many positions past the present one it reads.
    pub ahead: usize,
    /// The values of `p` and `q`.
    instances: Vec<[Process; 2]>,
}

impl<'a> Watch<'a> {
    /// The clauses of the properties, then the claims. Also the number of the first claim, from 1.
    pub fn all(spec: &'a Spec, topology: &Topology) -> (Vec<Self>, usize) {
        let mut watches = Vec::new();
        for property in spec.properties() {
            watches.extend(property.clauses().iter().map(|clause| Self {
                name: property.name(),
                text: property.formula(),
                formula: &clause.formula,
                atoms: clause.atoms.iter().map(fact).collect(),
                ahead: ahead(&clause.formula),
                instances: instances(clause, topology),
            }));
        }
        let first_claim = watches.len() + 1;
        watches.extend(spec.claims().iter().filter(|_| !spec.has_lists()).map(|claim| Self {
            name: &claim.name,
            text: &claim.text,
            formula: &claim.formula,
            atoms: claim.atoms.iter().map(|atom| core_fact(spec, atom)).collect(),
            ahead: ahead(&claim.formula),
            instances: vec![[0, 0]],
        }));
        (watches, first_claim)
    }

    pub fn instances(&self, number: usize) -> String {
        self.instances.iter().map(|[p, q]| format!("    :: watched = {number}; p = {p}; q = {q}\n")).collect()
    }

    pub fn spelling(&self, number: usize) -> String {
        let bits = self
            .atoms
            .iter()
            .enumerate()
            .map(|(bit, atom)| format!("\n    ; letter = letter | ({atom} -> {} : 0)", 1 << bit));
        format!("  if :: watched == {number} -> skip{}\n  :: else fi;\n", bits.collect::<String>())
    }

    pub fn claim(&self, number: usize) -> String {
        let (name, formula) = (self.name.replace('-', "_"), self.without_next(self.formula, 0));
        format!(
            "\n/* {} */\nltl c{number}_{name} {{\n  \
             (([] WATCHES({number})) && ([] <> fair)) -> [] (start -> {formula})\n}}\n",
            self.text
        )
    }

    /// `X` commutes with every operator, so it ends up at the atoms, as a later place in the window.
    fn without_next(&self, formula: &Formula, later: usize) -> String {
        let part = |formula| self.without_next(formula, later);
        match formula {
            Formula::Constant(value) => value.to_string(),
            Formula::Atom(atom) => format!("atom[{}]", later * self.atoms.len() + atom),
            Formula::Unary(Unary::Next, a) => self.without_next(a, later + 1),
            Formula::Unary(Unary::Not, a) => format!("(! {})", part(a)),
            Formula::Unary(Unary::Eventually, a) => format!("(<> {})", part(a)),
            Formula::Unary(Unary::Always, a) => format!("([] {})", part(a)),
            Formula::Binary(operator, a, b) => {
                let operator = match operator {
                    Binary::And => "&&",
                    Binary::Or => "||",
                    Binary::Implies => "->",
                    Binary::Iff => "<->",
                    Binary::Until => "U",
                    Binary::WeakUntil => "W",
                    Binary::Release => "V",
                };
                format!("({} {operator} {})", part(a), part(b))
            }
        }
    }
}

fn ahead(formula: &Formula) -> usize {
    match formula {
        Formula::Constant(_) | Formula::Atom(_) => 0,
        Formula::Unary(operator, a) => ahead(a) + usize::from(*operator == Unary::Next),
        Formula::Binary(_, a, b) => ahead(a).max(ahead(b)),
    }
}

fn instances(clause: &Clause, topology: &Topology) -> Vec<[Process; 2]> {
    let range = |variable| 0..if clause.arity > variable { topology.processes() as Process } else { 1 };
    let pairs = range(0).flat_map(|p| range(1).map(move |q| [p, if clause.arity == 2 { q } else { p }]));
    pairs.filter(|&pair| clause.guard.admits(topology, pair)).collect()
}

fn fact(atom: &Atom) -> String {
    let subject = match atom.subject {
        Subject::First => "facts[p]",
        Subject::Second => "facts[q]",
        Subject::Anyone => "anyone",
        Subject::Another => "another",
    };
    format!("({subject} & {}) != 0 /* {atom} */", atom.fact)
}

fn core_fact(spec: &Spec, atom: &CoreAtom) -> String {
    let arities = || spec.machine().layout.arities.iter().enumerate();
    let roles = |who: &Who| -> Vec<_> {
        let all = arities().flat_map(|(state, &arity)| (0..=arity).map(move |role| (state, role)));
        all.filter(|&(state, role)| who.is(state, role)).collect()
    };
    let happens = |event: String, who: &Who| {
        any(roles(who)
            .into_iter()
            .map(|(state, role)| format!("from == {state} && (sent[{role}] & {event}) != 0")))
    };
    match atom {
        CoreAtom::In(state) => format!("control == {state}"),
        CoreAtom::Tick => "input == TICK".into(),
        CoreAtom::Input(kind, who) => happens(kind.word().to_uppercase(), who),
        CoreAtom::Reply(kind, who) => happens(event(*kind), who),
        CoreAtom::Outranks(high, low) => any(roles(high).into_iter().flat_map(|(state, a)| {
            roles(low).into_iter().filter(move |low| low.0 == state).map(move |(_, b)| {
                let present = format!("from == {state} && cast[{a}] != NOBODY && cast[{b}] != NOBODY");
                format!("{present} && rank[cast[{a}]] > rank[cast[{b}]]")
            })
        })),
    }
}
