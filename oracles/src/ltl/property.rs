//! Compiled properties, and those that are built in.

use super::automaton::Automaton;
use super::facts::{FREE, GRANT, HOLDS, REVOKE, was};
use super::formula::{Atom, Formula};
use super::guard::{Guard, Ranks, Symmetry};
use super::parser::{Declaration, Quantified};
use crate::syntax::{Source, SyntaxError, Tokens};
use crate::{Process, Topology};
use std::fmt;
use std::sync::{Arc, LazyLock, OnceLock};

/// A named guarantee, compiled and ready to monitor. A clone is cheap.
#[derive(Clone)]
pub struct Property(Arc<Compiled>);

struct Compiled {
    name: String,
    meaning: String,
    formula: String,
    clauses: Vec<Clause>,
}

/// A formula that must hold for all the processes that pass a guard.
pub(crate) struct Clause {
    /// The number of process variables.
    pub arity: usize,
    pub guard: Guard,
    /// The same, where it reads no process numbers.
    ranks: Option<Ranks>,
    pub atoms: Vec<Atom>,
    pub formula: Formula,
    pub automaton: Automaton,
}

impl Clause {
    /// Whether the processes pass its guard.
    #[inline(always)]
    pub fn admits(&self, topology: &Topology, processes: [Process; 2]) -> bool {
        match self.ranks {
            Some(ranks) => ranks.admit(topology, processes),
            None => self.guard.admits(topology, processes),
        }
    }

    /// Whether any processes pass its guard.
    pub fn has_instances(&self, topology: &Topology) -> bool {
        let all = || 0..topology.processes() as Process;
        match (self.arity, self.ranks) {
            (2, Some(ranks)) => ranks.admit_any(topology),
            (2, None) => all().any(|p| all().any(|q| self.admits(topology, [p, q]))),
            _ => all().any(|p| self.admits(topology, [p, p])),
        }
    }
}

struct Builtins {
    source: Source,
    properties: Vec<(Declaration, OnceLock<Property>)>,
}

static BUILTINS: LazyLock<Builtins> = LazyLock::new(|| {
    let source = Source::new("properties.ltl", include_str!("../../specs/properties.ltl"));
    let declarations = Tokens::new(&source).and_then(|mut tokens| Declaration::parse_all(&mut tokens));
    let declarations = declarations.expect("the built-in properties parse");
    Builtins { source, properties: declarations.into_iter().map(|each| (each, OnceLock::new())).collect() }
});

impl Property {
    /// Reads one property, from just after the word `property` up to the line break that ends it.
    pub(crate) fn parse(tokens: &mut Tokens) -> Result<Self, SyntaxError> {
        Self::compile(&Declaration::parse(tokens)?, tokens.source())
    }

    /// Reads a text that holds nothing but properties.
    pub fn parse_all(file_name: &str, text: &str) -> Result<Vec<Self>, SyntaxError> {
        let source = Source::new(file_name, text);
        let declarations = Declaration::parse_all(&mut Tokens::new(&source)?)?;
        declarations.iter().map(|declaration| Self::compile(declaration, &source)).collect()
    }

    /// The built-in property of this name.
    pub fn builtin(name: &str) -> Option<Self> {
        let (declaration, property) = BUILTINS.properties.iter().find(|entry| entry.0.name == name)?;
        let compile = || Self::compile(declaration, &BUILTINS.source).expect("a built-in property compiles");
        Some(property.get_or_init(compile).clone())
    }

    /// The names that [`Property::builtin`] knows.
    pub(crate) fn builtin_names() -> impl Iterator<Item = &'static str> {
        BUILTINS.properties.iter().map(|entry| entry.0.name.as_str())
    }

    fn compile(declaration: &Declaration, source: &Source) -> Result<Self, SyntaxError> {
        let compile = |Quantified { arity, guard, atoms, formula, span }: &Quantified| {
            let automaton = Automaton::compile(formula, atoms).map_err(|_| {
                source
                    .error(*span, "the monitor of this formula would be too large")
                    .help("split it into several properties, or nest fewer temporal operators")
            })?;
            let (guard, atoms, formula) = (guard.clone(), atoms.clone(), formula.clone());
            Ok(Clause { arity: *arity, ranks: guard.ranks(), guard, atoms, formula, automaton })
        };
        let formula = source.code(declaration.span);
        Ok(Self(Arc::new(Compiled {
            name: declaration.name.clone(),
            meaning: declaration.meaning.clone().unwrap_or_else(|| formula.clone()),
            formula,
            clauses: declaration.clauses.iter().map(compile).collect::<Result<_, SyntaxError>>()?,
        })))
    }

    /// The name, in lower case.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// The guarantee in words, or else the formula.
    pub fn meaning(&self) -> &str {
        &self.0.meaning
    }

    /// The formula with its variables and guard, on one line.
    pub fn formula(&self) -> &str {
        &self.0.formula
    }

    /// Which renamings of processes leave its verdicts alone.
    pub fn symmetry(&self) -> Symmetry {
        self.clauses().iter().map(|clause| clause.guard.symmetry()).fold(Symmetry::Full, Ord::max)
    }

    /// Whether grants, frees and revokes are enough to decide it.
    pub fn reads_holds_only(&self) -> bool {
        let mut atoms = self.clauses().iter().flat_map(|clause| &clause.atoms);
        atoms.all(|atom| atom.fact & (GRANT | FREE | REVOKE | HOLDS | was(HOLDS)) != 0)
    }

    #[inline(always)]
    pub(crate) fn clauses(&self) -> &[Clause] {
        &self.0.clauses
    }
}

impl fmt::Debug for Property {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_tuple("Property").field(&self.name()).field(&self.formula()).finish()
    }
}
