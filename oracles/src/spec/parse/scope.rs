//! The names that a line can use, and the expressions over them.

use super::Parsed;
use super::parameter::{Parameters, Value};
use super::table::{Table, fresh_name};
use super::tokens::{parenthesised, separated};
use crate::spec::guard::{Guard, MAX_VARIABLES, Relation, Selector, Term, Variable};
use crate::spec::state::ListKind;
use crate::syntax::{Span, Token, Tokens};
use std::cmp::Ordering;

const MAX_STATES: usize = 256;
const MAX_LISTS: usize = 8;
const MAX_COUNTERS: usize = 16;
const MAX_NESTING: usize = 32;

const RELATIONS: [(&str, Relation); 6] = [
    ("=", Ordering::is_eq),
    ("!=", Ordering::is_ne),
    ("<", Ordering::is_lt),
    ("<=", Ordering::is_le),
    (">", Ordering::is_gt),
    (">=", Ordering::is_ge),
];

pub(super) struct CounterDeclaration {
    pub limit: u16,
    /// The control state that it belongs to, if it does not belong to them all.
    pub state: Option<usize>,
}

/// What the whole spec declares.
pub(super) struct Declarations {
    pub parameters: Parameters,
    /// The number of registers of each control state.
    pub states: Table<usize>,
    pub lists: Table<ListKind>,
    pub counters: Table<CounterDeclaration>,
}

impl Declarations {
    pub fn new() -> Self {
        Self {
            parameters: Parameters::new(),
            states: Table::new("state", MAX_STATES),
            lists: Table::new("list", MAX_LISTS),
            counters: Table::new("counter", MAX_COUNTERS),
        }
    }

    pub fn has(&self, name: &str) -> bool {
        self.parameters.get(name).is_some() || self.lists.find(name).or(self.counters.find(name)).is_some()
    }
}

/// The declarations, and the process variables of one state or rule.
pub(super) struct Scope<'a> {
    pub declared: &'a Declarations,
    pub variables: Table<()>,
    pub state: Option<usize>,
}

impl<'a> Scope<'a> {
    /// The scope outside all states.
    pub fn new(declared: &'a Declarations) -> Self {
        Self { declared, variables: Table::new("process variable", MAX_VARIABLES), state: None }
    }

    /// Takes the name of a variable that is about to be bound.
    pub fn fresh_variable(&self, tokens: &mut Tokens) -> Parsed<(String, Span)> {
        fresh_name(tokens, |name| self.declared.has(name) || self.variables.find(name).is_some())
    }

    /// Takes the name of a new variable, and binds it.
    pub fn bind(&mut self, tokens: &mut Tokens) -> Parsed<Variable> {
        let name = self.fresh_variable(tokens)?;
        self.variables.declare(tokens, name, ())
    }

    /// Reads the `(i, j)` of a `state` line, and binds those variables.
    pub fn bind_registers(&mut self, tokens: &mut Tokens) -> Parsed<usize> {
        let registers = parenthesised(tokens, |tokens| self.bind(tokens))?.len();
        // A sender that is in no register needs a variable too.
        if registers == MAX_VARIABLES {
            let help = format!("a state names at most {}; keep more in a queue or a set", MAX_VARIABLES - 1);
            return Err(tokens.error(tokens.previous(), "too many process variables").help(help));
        }
        Ok(registers)
    }

    /// Checks that the counter, whose name is at `span`, can be used in a control state.
    pub fn check_counter(
        &self,
        tokens: &Tokens,
        counter: usize,
        span: Span,
        state: Option<usize>,
    ) -> Parsed<()> {
        let Declarations { counters, states, .. } = self.declared;
        let Some(home) = counters[counter].state.filter(|&home| Some(home) != state) else { return Ok(()) };
        let message = format!("`{}` belongs to the state `{}`", counters.name(counter), states.name(home));
        Err(tokens.error(span, message).help("to share a counter, declare it before the first `state`"))
    }

    pub fn variable(&self, tokens: &mut Tokens) -> Parsed<Variable> {
        refuse_selector(tokens)?;
        self.variables.expect(tokens)
    }

    pub fn selector(&self, tokens: &mut Tokens) -> Parsed<Selector> {
        if let Some(variable) = self.variables.eat(tokens) {
            Ok(Selector::Variable(variable))
        } else if tokens.eat("nobody") {
            Ok(Selector::Nobody)
        } else if tokens.eat("first") {
            self.list_argument(tokens).map(Selector::First)
        } else if tokens.eat("last") {
            self.list_argument(tokens).map(Selector::Last)
        } else if tokens.eat("highest") {
            self.list_argument(tokens).map(Selector::Highest)
        } else if tokens.eat("next-after") {
            tokens.expect("(")?;
            let after = self.variable(tokens)?;
            tokens.expect(",")?;
            let list = self.declared.lists.expect(tokens)?;
            tokens.expect(")")?;
            Ok(Selector::NextAfter(after, list))
        } else {
            Err(tokens.expected("a process").help(
                "write a variable, `nobody`, `first(LIST)`, `last(LIST)`, `highest(LIST)` or \
                 `next-after(VARIABLE, LIST)`",
            ))
        }
    }

    fn list_argument(&self, tokens: &mut Tokens) -> Parsed<usize> {
        tokens.expect("(")?;
        let list = self.declared.lists.expect(tokens)?;
        tokens.expect(")")?;
        Ok(list)
    }

    pub fn term(&self, tokens: &mut Tokens) -> Parsed<Term> {
        let start = tokens.span();
        if let Some(counter) = self.declared.counters.eat(tokens) {
            self.check_counter(tokens, counter, start, self.state)?;
            Ok(Term::Counter(counter))
        } else if tokens.eat("size") {
            self.list_argument(tokens).map(Term::Size)
        } else if let Some(Value::Number(number)) = self.declared.parameters.eat(tokens)? {
            Ok(Term::Constant(number))
        } else {
            Err(tokens
                .error(start, "expected a number here")
                .help("write digits, `unbounded`, `size(LIST)`, a counter or a numeric parameter"))
        }
    }

    pub fn condition(&self, tokens: &mut Tokens) -> Parsed<Guard> {
        self.disjunction(tokens, 0)
    }

    fn disjunction(&self, tokens: &mut Tokens, depth: usize) -> Parsed<Guard> {
        let conjunction = |tokens: &mut Tokens| {
            separated(tokens, "and", |tokens| self.factor(tokens, depth)).map(Guard::all)
        };
        separated(tokens, "or", conjunction).map(Guard::any)
    }

    fn factor(&self, tokens: &mut Tokens, depth: usize) -> Parsed<Guard> {
        if depth > MAX_NESTING {
            let message = format!("this condition is nested more than {MAX_NESTING} deep");
            return Err(tokens.error(tokens.previous(), message).help("split it into several rules"));
        }
        if tokens.eat("not") {
            return self.factor(tokens, depth + 1).map(Guard::negated);
        }
        if tokens.eat("(") {
            let inner = self.disjunction(tokens, depth + 1)?;
            tokens.expect(")")?;
            return Ok(inner);
        }
        if let Some(variable) = self.variables.eat(tokens) {
            return self.about_process(tokens, variable);
        }
        refuse_selector(tokens)?;
        if let Token::Word(word) = tokens.peek() {
            if let Some(Value::Flag(value)) = self.declared.parameters.get(word) {
                tokens.advance();
                return Ok(Guard::Constant(value));
            }
            if !self.declared.has(word) && !tokens.at("size") && !tokens.at("unbounded") {
                let help = format!("it is no parameter or counter, and {}", self.variables.choices());
                return Err(tokens.expected("a condition").help(help));
            }
        }
        let left = self.term(tokens)?;
        let relation = RELATIONS.into_iter().find(|(mark, _)| tokens.eat(mark));
        let (_, relation) = relation.ok_or_else(|| tokens.expected("`=`, `!=`, `<`, `<=`, `>` or `>=`"))?;
        Ok(Guard::compare(left, relation, self.term(tokens)?))
    }

    fn about_process(&self, tokens: &mut Tokens, process: Variable) -> Parsed<Guard> {
        if tokens.eat("outranks") {
            Ok(Guard::Outranks(process, self.variable(tokens)?))
        } else if tokens.eat("=") {
            Ok(Guard::Same(process, self.variable(tokens)?))
        } else if tokens.eat("!=") {
            Ok(Guard::Same(process, self.variable(tokens)?).negated())
        } else if tokens.eat("in") {
            Ok(Guard::Member(process, self.declared.lists.expect(tokens)?))
        } else if tokens.eat("not") {
            tokens.expect("in")?;
            Ok(Guard::Member(process, self.declared.lists.expect(tokens)?).negated())
        } else {
            Err(tokens.expected("`outranks`, `in`, `not in`, `=` or `!=`"))
        }
    }
}

fn refuse_selector(tokens: &Tokens) -> Parsed<()> {
    if ["first", "last", "highest", "next-after"].into_iter().any(|word| tokens.at(word)) {
        let help = "name that process after the trigger, as in `with q = first(LIST)`";
        return Err(tokens.expected("a process variable").help(help));
    }
    Ok(())
}
