//! The grammar of a property.

use super::alphabet::Alphabet;
use super::facts::{self, Facts};
use super::formula::{Atom, Binary, Formula, Subject, Unary};
use super::guard::{Guard, Relation, Term};
use crate::syntax::{Span, SyntaxError, Token, Tokens};
use std::fmt;

/// The most operands, prefixes and parentheses in a clause, which also bounds its nesting.
const MAX_TERMS: usize = 100;

const EVENTS: [(&str, Facts); 6] = [
    ("request", facts::REQUEST),
    ("free", facts::FREE),
    ("grant", facts::GRANT),
    ("deny", facts::DENY),
    ("rescind", facts::RESCIND),
    ("revoke", facts::REVOKE),
];
const STATES: [(&str, Facts); 4] = [
    ("holds", facts::HOLDS),
    ("pending", facts::PENDING),
    ("rescinded", facts::RESCINDED),
    ("idle", facts::IDLE),
];
const ABSENCES: [(&str, Facts); 2] = [("nobody-holds", facts::HOLDS), ("nobody-waits", facts::PENDING)];

const NOT: &[&str] = &["!", "not"];
const AND: &[&str] = &["&", "&&", "and"];
const OR: &[&str] = &["|", "||", "or"];

const PREFIXES: [(&[&str], Unary); 4] = [
    (NOT, Unary::Not),
    (&["x", "next"], Unary::Next),
    (&["f", "eventually"], Unary::Eventually),
    (&["g", "always"], Unary::Always),
];

/// Each with how tightly it binds. All of them group to the right.
const INFIXES: [(&[&str], Binary, u8); 7] = [
    (&["<->", "iff"], Binary::Iff, 0),
    (&["->", "implies"], Binary::Implies, 1),
    (OR, Binary::Or, 2),
    (AND, Binary::And, 3),
    (&["u", "until"], Binary::Until, 4),
    (&["w", "unless", "weak-until"], Binary::WeakUntil, 4),
    (&["r", "release", "releases"], Binary::Release, 4),
];

/// A property as it is written.
pub(super) struct Declaration {
    pub name: String,
    pub name_span: Span,
    pub meaning: Option<String>,
    pub clauses: Vec<Quantified>,
    /// Of all the clauses.
    pub span: Span,
}

/// A formula, with the processes for which it must hold.
pub(super) struct Quantified {
    pub arity: usize,
    pub guard: Guard,
    pub atoms: Vec<Atom>,
    pub formula: Formula,
    /// Of the formula.
    pub span: Span,
}

impl Declaration {
    /// Reads from after the word `property`, and stops at the last line break.
    pub fn parse(tokens: &mut Tokens) -> Result<Self, SyntaxError> {
        let (name, name_span) = tokens.word("a name for the property")?;
        if crate::violates::ALL.contains(&name.as_str()) {
            let error = tokens.error(name_span, format!("`{name}` already has a meaning in reports"));
            return Err(error.help("choose another name for the property"));
        }
        tokens.eat_newline();
        let meaning = tokens.eat_text();
        let mut clauses = Vec::new();
        tokens.eat_newline();
        let start = tokens.span();
        loop {
            clauses.push(Parser::new(tokens).clause()?);
            if !tokens.eat(";") {
                break;
            }
            tokens.eat_newline();
        }
        if *tokens.peek() != Token::Newline {
            return Err(tokens.expected("an operator or the end of the line"));
        }
        let start = if tokens.source().slice(start) == ":" { clauses[0].span } else { start };
        Ok(Self { name, name_span, meaning, clauses, span: start.to(tokens.previous()) })
    }

    /// Reads a whole file of properties.
    pub fn parse_all(tokens: &mut Tokens) -> Result<Vec<Self>, SyntaxError> {
        let mut all: Vec<Self> = Vec::new();
        while !tokens.at_end() {
            tokens.expect("property").map_err(|error| {
                error.help("write `property NAME for p: FORMULA`, and break a line only after an operator")
            })?;
            let new = Self::parse(tokens)?;
            if all.len() == super::Monitors::MAX_PROPERTIES {
                let message = format!("there are more than {} properties", all.len());
                return Err(tokens.error(new.name_span, message).help("check them in several runs"));
            }
            if let Some(old) = all.iter().find(|old| old.name == new.name) {
                let help =
                    format!("rename this one, or the one on line {}", tokens.source().line(old.name_span));
                return Err(tokens
                    .error(new.name_span, format!("`{}` is declared twice", new.name))
                    .help(help));
            }
            all.push(new);
            tokens.eat_newline();
        }
        Ok(all)
    }
}

fn look_up(table: &[(&str, Facts)], word: &str) -> Option<Facts> {
    table.iter().find(|entry| entry.0 == word).map(|entry| entry.1)
}

/// The operators that a token spells: one, or a run of letters such as `GF`.
fn prefixes(token: &Token) -> Option<Vec<Unary>> {
    let spelt = |word: &str| PREFIXES.iter().find(|prefix| prefix.0.contains(&word)).map(|prefix| prefix.1);
    let word = match token {
        Token::Word(word) => word.as_str(),
        Token::Punctuation(mark) => mark,
        _ => return None,
    };
    spelt(word).map(|one| vec![one]).or_else(|| (0..word.len()).map(|at| spelt(&word[at..=at])).collect())
}

/// Reads one atom that is not a monitor's, and returns its number.
type Vocabulary<'v> = &'v mut dyn FnMut(&mut Tokens) -> Result<usize, SyntaxError>;

/// Reads a formula over other atoms than the monitors'.
pub(crate) fn formula_over<'t>(
    tokens: &'t mut Tokens,
    vocabulary: Vocabulary<'t>,
) -> Result<Formula, SyntaxError> {
    let mut parser = Parser::new(tokens);
    parser.vocabulary = Some(vocabulary);
    parser.formula(0)
}

/// Reads one clause.
struct Parser<'t, 's> {
    tokens: &'t mut Tokens<'s>,
    vocabulary: Option<Vocabulary<'t>>,
    processes: Vec<String>,
    resource: Option<String>,
    atoms: Vec<Atom>,
    terms: usize,
    open_parentheses: usize,
}

impl<'t, 's> Parser<'t, 's> {
    fn new(tokens: &'t mut Tokens<'s>) -> Self {
        let (processes, atoms) = (Vec::new(), Vec::new());
        Self { tokens, vocabulary: None, processes, resource: None, atoms, terms: 0, open_parentheses: 0 }
    }

    fn clause(mut self) -> Result<Quantified, SyntaxError> {
        let mut more = self.eat(&["for"]);
        while more {
            let name = self.declare("a process variable")?;
            if self.processes.len() == 2 {
                let error = self.fault("a property has at most two process variables");
                return Err(error.help("speak of the others as `anyone` or `another`"));
            }
            self.processes.push(name);
            more = self.eat(&[","]);
        }
        if self.eat(&["on"]) {
            self.resource = Some(self.declare("a resource variable")?);
        }
        let guard = if self.eat(&["where"]) { self.guard()? } else { Guard::TRUE };
        if !self.eat(&[":"]) {
            let form = "the form is `property NAME \"meaning\" for p, q on r where GUARD: FORMULA`";
            return Err(self.tokens.expected("`:`").help(form));
        }
        let start = self.tokens.span();
        let formula = self.formula(0)?;
        let span = start.to(self.tokens.previous());
        Ok(Quantified { arity: self.processes.len(), guard, atoms: self.atoms, formula, span })
    }

    fn declare(&mut self, what: &str) -> Result<String, SyntaxError> {
        let (name, _) = self.tokens.word(what)?;
        let reserved = ["anyone", "another", "on", "where", "not"].contains(&name.as_str());
        if reserved || self.processes.contains(&name) {
            let error = self.fault(format!("`{name}` already has a meaning"));
            return Err(error.help(format!("choose another name for {what}")));
        }
        Ok(name)
    }

    /// An error at the token just taken.
    fn fault(&self, message: impl Into<String>) -> SyntaxError {
        self.tokens.error(self.tokens.previous(), message)
    }

    /// Takes a token after which the line may break.
    fn eat(&mut self, spellings: &[&str]) -> bool {
        if self.open_parentheses > 0 {
            self.tokens.eat_newline();
        }
        let found = spellings.iter().any(|spelling| self.tokens.eat(spelling));
        if found {
            self.tokens.eat_newline();
        }
        found
    }

    fn count_terms(&mut self, count: usize) -> Result<(), SyntaxError> {
        self.terms += count;
        if self.terms > MAX_TERMS {
            let error =
                self.tokens.error(self.tokens.span(), format!("this has more than {MAX_TERMS} terms"));
            return Err(error.help("split it into several properties"));
        }
        Ok(())
    }

    /// Reads what follows an opening parenthesis, and the closing one.
    fn enclosed<T>(
        &mut self,
        inside: impl FnOnce(&mut Self) -> Result<T, SyntaxError>,
    ) -> Result<T, SyntaxError> {
        self.open_parentheses += 1;
        let value = inside(self)?;
        self.open_parentheses -= 1;
        self.tokens.eat_newline();
        self.tokens.expect(")")?;
        Ok(value)
    }

    fn guard(&mut self) -> Result<Guard, SyntaxError> {
        let mut any = Vec::new();
        while any.is_empty() || self.eat(OR) {
            let mut all = Vec::new();
            while all.is_empty() || self.eat(AND) {
                all.push(self.condition()?);
            }
            any.push(Guard::All(all));
        }
        Ok(Guard::Any(any))
    }

    fn condition(&mut self) -> Result<Guard, SyntaxError> {
        self.count_terms(1)?;
        if self.eat(NOT) {
            return Ok(self.condition()?.negated());
        }
        if self.eat(&["("]) {
            return self.enclosed(Self::guard);
        }
        let left = self.term()?;
        let operators = ["outranks", "==", "!=", "<", ">", "<=", ">="];
        let Some(operator) = operators.into_iter().find(|operator| self.eat(&[operator])) else {
            return Err(self
                .tokens
                .expected("a comparison")
                .help(format!("use one of {}", operators.join(" "))));
        };
        let right = self.term()?;
        let guard = match operator {
            "outranks" => Guard::Compare(left, Relation::Outranks, right),
            "==" | "!=" => Guard::Compare(left, Relation::Equal, right),
            "<" | ">=" => Guard::Compare(left, Relation::Less, right),
            _ => Guard::Compare(right, Relation::Less, left),
        };
        Ok(if ["!=", "<=", ">="].contains(&operator) { guard.negated() } else { guard })
    }

    fn term(&mut self) -> Result<Term, SyntaxError> {
        match self.tokens.eat_number() {
            Some(number) => Ok(Term::Number(number)),
            None => self.variable().map(Term::Variable),
        }
    }

    fn variable(&mut self) -> Result<usize, SyntaxError> {
        let (name, _) = self
            .tokens
            .word("a process variable")
            .map_err(|error| error.help("to speak of one process, write for example `for p where p == 0`"))?;
        self.processes.iter().position(|known| *known == name).ok_or_else(|| {
            let help = format!("declare it before the colon, as in `for {name}:`");
            self.fault(format!("unknown process variable `{name}`")).help(help)
        })
    }

    /// Reads a formula whose operators bind at least so tightly.
    fn formula(&mut self, tightness: u8) -> Result<Formula, SyntaxError> {
        let mut left = self.operand()?;
        while let Some((_, operator, level)) =
            INFIXES.into_iter().find(|&(spellings, _, level)| level >= tightness && self.eat(spellings))
        {
            left = Formula::Binary(operator, Box::new(left), Box::new(self.formula(level)?));
        }
        Ok(left)
    }

    fn operand(&mut self) -> Result<Formula, SyntaxError> {
        if let Some(operators) = prefixes(self.tokens.peek()) {
            self.count_terms(operators.len())?;
            self.tokens.advance();
            self.tokens.eat_newline();
            return Ok(operators.into_iter().rfold(self.operand()?, Formula::under));
        }
        self.count_terms(1)?;
        if self.eat(&["("]) { self.enclosed(|parser| parser.formula(0)) } else { self.proposition() }
    }

    fn proposition(&mut self) -> Result<Formula, SyntaxError> {
        if let Some(value) = [false, true].into_iter().find(|value| self.tokens.eat(&value.to_string())) {
            return Ok(Formula::Constant(value));
        }
        if let Some(vocabulary) = &mut self.vocabulary {
            let start = self.tokens.span();
            let index = vocabulary(self.tokens)?;
            return self.numbered(index, start);
        }
        let was = self.tokens.eat("was");
        let (word, span) = self.tokens.word(if was { "a state" } else { "a formula" })?;
        let tense = |state| if was { facts::was(state) } else { state };
        if let Some(state) = look_up(&STATES, &word) {
            let subject = self.subject(&word)?;
            self.atom(subject, tense(state), span)
        } else if let Some(state) = look_up(&ABSENCES, &word) {
            if self.eat(&["("]) {
                self.enclosed(Self::resource)?;
            }
            Ok(self.atom(Subject::Anyone, tense(state), span)?.under(Unary::Not))
        } else if was {
            let help = format!("`was` goes before {}", names(&[&STATES, &ABSENCES]));
            Err(self.fault(format!("`{word}` is not a state")).help(help))
        } else if let Some(event) = look_up(&EVENTS, &word) {
            let subject = self.subject(&word)?;
            self.atom(subject, event, span)
        } else if word == "tick" {
            self.atom(Subject::Anyone, facts::TICK, span)
        } else {
            let help = format!("use tick, {}", names(&[&EVENTS, &STATES, &ABSENCES]));
            Err(self.fault(format!("unknown event or state `{word}`")).help(help))
        }
    }

    fn subject(&mut self, of: &str) -> Result<Subject, SyntaxError> {
        if !self.eat(&["("]) {
            let help = format!("write `{of}(p)` or `{of}(anyone)`");
            return Err(self.fault(format!("`{of}` needs a process")).help(help));
        }
        self.enclosed(|parser| {
            let subject = if parser.tokens.eat("anyone") {
                Subject::Anyone
            } else if !parser.tokens.eat("another") {
                [Subject::First, Subject::Second][parser.variable()?]
            } else if parser.processes.is_empty() {
                let error = parser.fault("`another` needs a process to differ from");
                return Err(error.help("declare one with `for p:`, or write `anyone`"));
            } else {
                Subject::Another
            };
            if parser.eat(&[","]) {
                parser.resource()?;
            }
            Ok(subject)
        })
    }

    fn resource(&mut self) -> Result<(), SyntaxError> {
        let (name, _) = self.tokens.word("the resource variable")?;
        let help = match &self.resource {
            Some(known) if *known == name => return Ok(()),
            Some(known) => format!("a property is about one resource at a time, here `{known}`"),
            None => format!("declare it before the colon, as in `on {name}:`"),
        };
        Err(self.fault(format!("unknown resource variable `{name}`")).help(help))
    }

    fn atom(&mut self, subject: Subject, fact: Facts, span: Span) -> Result<Formula, SyntaxError> {
        let index = crate::graph::intern(&mut self.atoms, Atom { subject, fact });
        self.numbered(index, span)
    }

    fn numbered(&self, index: usize, span: Span) -> Result<Formula, SyntaxError> {
        if index == Alphabet::MAX_ATOMS {
            let message = format!("a formula has at most {index} different events and states");
            return Err(self.tokens.error(span, message).help("split it into several properties"));
        }
        Ok(Formula::Atom(index))
    }
}

/// An atom as it is written, with `p` and `q` for the variables.
impl fmt::Display for Atom {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let subject = ["p", "q", "anyone", "another"][self.subject as usize];
        let now = EVENTS.iter().chain(&STATES).find(|entry| entry.1 == self.fact);
        let before = STATES.iter().find(|entry| facts::was(entry.1) == self.fact);
        match (now, before) {
            (Some((word, _)), _) => write!(f, "{word}({subject})"),
            (_, Some((word, _))) => write!(f, "was {word}({subject})"),
            _ => f.write_str("tick"),
        }
    }
}

fn names(tables: &[&[(&str, Facts)]]) -> String {
    tables.concat().iter().map(|entry| entry.0).collect::<Vec<_>>().join(", ")
}
