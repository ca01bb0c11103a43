//! The second pass: each line adds to a draft of the spec.

use super::Parsed;
use super::assertion::{self, Roles};
use super::parameter::Value;
use super::rule::rule;
use super::rulebook::{Label, Rulebook};
use super::scope::{CounterDeclaration, Declarations, Scope};
use super::table::{Table, fresh_name};
use super::tokens::{separated, skip_line, text_since};
use crate::Probe;
use crate::ltl::{Monitors, Property};
use crate::spec::error::choices;
use crate::spec::guard::Selector;
use crate::spec::machine::{Machine, Probes};
use crate::spec::state::{Counter, Layout, ListKind};
use crate::spec::{Claim, Invariant, LevelLimit, Protocol};
use crate::syntax::{Source, Span, Token, Tokens};

/// The last `state` line: its state, and the names that it gives to the registers.
struct Block {
    state: usize,
    registers: Table<()>,
}

pub(super) struct Draft {
    declared: Declarations,
    block: Option<Block>,
    rulebook: Rulebook,
    probes: Vec<Probes>,
    properties: Vec<Property>,
    invariants: Vec<Invariant>,
    claims: Vec<Claim>,
    roles: Roles,
    levels: Option<LevelLimit>,
    /// What the last file has said.
    changes: Vec<String>,
}

impl Draft {
    pub fn new(declared: Declarations) -> Self {
        Self {
            probes: vec![Probe::ALL.map(|_| Some(Selector::Nobody)); declared.states.len()],
            declared,
            block: None,
            rulebook: Rulebook::default(),
            properties: Vec::new(),
            invariants: Vec::new(),
            claims: Vec::new(),
            roles: Roles::default(),
            levels: None,
            changes: Vec::new(),
        }
    }

    /// Reads a file, from the line after its `spec` line.
    pub fn read(&mut self, tokens: &mut Tokens) -> Parsed<()> {
        self.block = None;
        self.changes.clear();
        self.rulebook.begin_file();
        while !tokens.at_end() {
            self.line(tokens)?;
        }
        Ok(())
    }

    pub fn finish(self, name: String, sources: Vec<Source>) -> (Protocol, Vec<Property>) {
        let Declarations { parameters, states, lists, counters } = self.declared;
        let counter_names = counters.names().map(String::from).collect();
        let counters = counters.values().map(|it| Counter { limit: it.limit, local: it.state.is_some() });
        let layout = Layout::new(
            states.values().copied().collect(),
            counters.collect(),
            lists.values().copied().collect(),
        );
        let protocol = Protocol {
            name,
            sources,
            machine: Machine::new(layout, self.rulebook.rules, self.probes),
            invariants: self.invariants,
            claims: self.claims,
            list_names: lists.names().map(String::from).collect(),
            counter_names,
            state_names: states.names().map(String::from).collect(),
            parameters: parameters.values(),
            settings: parameters.settings(),
            changes: self.changes,
            levels: self.levels,
            withdrawal: parameters.withdrawal(),
            invalid: parameters.invalid(),
        };
        (protocol, self.properties)
    }

    fn line(&mut self, tokens: &mut Tokens) -> Parsed<()> {
        let start = tokens.span();
        if Label::is_next(tokens)
            || ["request", "free", "tick", "internal"].iter().any(|word| tokens.at(word))
        {
            return self.rule(tokens);
        }
        let (directive, _) = tokens.word("a directive or a rule")?;
        let mut place = String::new();
        match directive.as_str() {
            "state" => return self.state(tokens),
            "property" => return self.property(tokens),
            "param" => {
                skip_line(tokens);
                self.changes.push(text_since(tokens, start));
                return Ok(());
            }
            "priority-levels" => self.priority_levels(tokens)?,
            "promises" => self.promises(tokens)?,
            "retracts" => self.retracts(tokens)?,
            "invariant" => self.invariant(tokens)?,
            "claim" => self.claim(tokens)?,
            "queue" => self.list(tokens, ListKind::Queue)?,
            "set" => self.list(tokens, ListKind::Set)?,
            "counter" => self.counter(tokens)?,
            "owner" => place = self.probe(tokens, Probe::Owner)?,
            "waiting" => place = self.probe(tokens, Probe::Waiting)?,
            _ => {
                return Err(tokens.error(start, format!("no line starts with `{directive}`")).help(
                    "a rule starts with `NAME:`, request, free, tick or internal; the directives are param, \
                     priority-levels, promises, retracts, property, invariant, claim, queue, set, counter, state, \
                     owner and waiting",
                ));
            }
        }
        self.changes.push(place + &text_since(tokens, start));
        tokens.expect_newline()
    }

    fn state(&mut self, tokens: &mut Tokens) -> Parsed<()> {
        let state = self.declared.states.expect(tokens)?;
        let mut scope = Scope::new(&self.declared);
        scope.bind_registers(tokens)?;
        scope.variables.names().enumerate().for_each(|(role, name)| self.roles.name(state, role, name));
        self.block = Some(Block { state, registers: scope.variables });
        tokens.expect_newline()
    }

    /// The current state and its scope, for the line at `span`, which needs one.
    fn in_state(&self, tokens: &Tokens, span: Span) -> Parsed<(usize, Scope<'_>)> {
        let Some(Block { state, registers }) = &self.block else {
            return Err(tokens.error(span, "this belongs to a state").help("put it below a `state` line"));
        };
        Ok((*state, Scope { declared: &self.declared, variables: registers.clone(), state: Some(*state) }))
    }

    fn rule(&mut self, tokens: &mut Tokens) -> Parsed<()> {
        let start = tokens.span();
        let (state, scope) = self.in_state(tokens, start)?;
        let label = Label::eat(tokens)?;
        let sender = tokens.peek_at(1).clone();
        let (rule, bare) = rule(tokens, scope, state)?;
        if let (Some(role), Token::Word(name)) = (rule.trigger.sender(), sender) {
            self.roles.name(state, role, &name);
        }
        let replaced = self.rulebook.add(tokens, start.to(tokens.previous()), label, rule, bare)?;
        let (state, verb) = (self.declared.states.name(state), if replaced { "replaces" } else { "adds" });
        self.changes.push(format!("in {state}, {verb} {}", text_since(tokens, start)));
        tokens.expect_newline()
    }

    /// Reads what a probe shows, and says in which state.
    fn probe(&mut self, tokens: &mut Tokens, probe: Probe) -> Parsed<String> {
        let (state, scope) = self.in_state(tokens, tokens.previous())?;
        let selector = if tokens.eat("any") { None } else { Some(scope.selector(tokens)?) };
        self.probes[state][probe as usize] = selector;
        Ok(format!("in {}, ", self.declared.states.name(state)))
    }

    fn priority_levels(&mut self, tokens: &mut Tokens) -> Parsed<()> {
        if tokens.eat("unbounded") {
            self.levels = None;
            return Ok(());
        }
        let &Token::Number(most @ 1..) = tokens.peek() else {
            return Err(tokens.expected("a number of levels from 1, or `unbounded`"));
        };
        tokens.advance();
        let otherwise = tokens.eat("else").then(|| tokens.word("the name of a spec")).transpose()?;
        self.levels = Some(LevelLimit { most: most as usize, otherwise: otherwise.map(|(name, _)| name) });
        Ok(())
    }

    fn list(&mut self, tokens: &mut Tokens, kind: ListKind) -> Parsed<()> {
        let declared = &mut self.declared;
        let name = fresh_name(tokens, |name| declared.has(name) && declared.lists.find(name).is_none())?;
        declared.lists.declare(tokens, name, kind).map(drop)
    }

    fn counter(&mut self, tokens: &mut Tokens) -> Parsed<()> {
        let name = fresh_name(tokens, |name| self.declared.has(name))?;
        tokens.expect("up")?;
        tokens.expect("to")?;
        let span = tokens.span();
        let limit = match self.declared.parameters.eat(tokens)? {
            Some(Value::Number(limit)) => u16::try_from(limit).ok(),
            _ => None,
        };
        let limit = limit.ok_or_else(|| {
            let error = tokens.error(span, format!("`{}` cannot count up to this", name.0));
            error.help(format!("give a number, or a parameter whose value is one, from 0 to {}", u16::MAX))
        })?;
        let state = self.block.as_ref().map(|block| block.state);
        self.declared.counters.declare(tokens, name, CounterDeclaration { limit, state }).map(drop)
    }

    fn promises(&mut self, tokens: &mut Tokens) -> Parsed<()> {
        let properties = separated(tokens, ",", |tokens| {
            let (name, span) = tokens.word("the name of a property")?;
            Property::builtin(&name).ok_or_else(|| {
                let help = choices("built-in properties", Property::builtin_names());
                tokens.error(span, format!("there is no built-in property `{name}`")).help(help)
            })
        })?;
        if self.applies(tokens)? {
            for property in properties {
                if !self.properties.iter().any(|known| known.name() == property.name()) {
                    self.properties.push(property);
                }
            }
        }
        Ok(())
    }

    fn retracts(&mut self, tokens: &mut Tokens) -> Parsed<()> {
        let names = separated(tokens, ",", |tokens| {
            let (name, span) = tokens.word("the name of a property")?;
            // A built-in one may be absent only because of the parameters.
            if Property::builtin(&name).is_none() && !self.promised().any(|known| known == name) {
                let error = tokens.error(span, format!("`{name}` is not promised"));
                return Err(error.help(choices("promised properties", self.promised())));
            }
            Ok(name)
        })?;
        if self.applies(tokens)? {
            self.properties.retain(|property| !names.iter().any(|name| name == property.name()));
            self.invariants.retain(|invariant| !names.contains(&invariant.name));
            self.claims.retain(|claim| !names.contains(&claim.name));
        }
        Ok(())
    }

    /// The names of the properties, invariants and claims so far.
    fn promised(&self) -> impl Iterator<Item = &str> {
        let invariants = self.invariants.iter().map(|invariant| invariant.name.as_str());
        let claims = self.claims.iter().map(|claim| claim.name.as_str());
        self.properties.iter().map(Property::name).chain(invariants).chain(claims)
    }

    /// Takes the name of a new invariant or claim.
    fn new_promise(&self, tokens: &mut Tokens) -> Parsed<String> {
        if self.invariants.len() + self.claims.len() == Monitors::MAX_PROPERTIES {
            let help = format!("the limit is {}", Monitors::MAX_PROPERTIES);
            return Err(tokens.error(tokens.previous(), "too many invariants and claims").help(help));
        }
        Ok(fresh_name(tokens, |name| self.promised().any(|known| known == name))?.0)
    }

    fn invariant(&mut self, tokens: &mut Tokens) -> Parsed<()> {
        let name = self.new_promise(tokens)?;
        let scope = match self.block {
            Some(_) => self.in_state(tokens, tokens.previous())?.1,
            None => Scope::new(&self.declared),
        };
        let invariant = assertion::invariant(tokens, name, scope)?;
        self.invariants.push(invariant);
        Ok(())
    }

    fn claim(&mut self, tokens: &mut Tokens) -> Parsed<()> {
        let name = self.new_promise(tokens)?;
        self.claims.push(assertion::claim(tokens, name, &self.declared, &self.roles)?);
        Ok(())
    }

    fn property(&mut self, tokens: &mut Tokens) -> Parsed<()> {
        let (start, conditional) = (tokens.previous(), tokens.at("if"));
        let applies = self.applies(tokens)?;
        if conditional {
            tokens.expect(":")?;
        }
        let property = Property::parse(tokens)?;
        tokens.eat_newline();
        if applies {
            if self.properties.len() == Monitors::MAX_PROPERTIES {
                let help = format!("the limit is {}", Monitors::MAX_PROPERTIES);
                return Err(tokens.error(start, "too many properties").help(help));
            }
            self.changes.push(format!("property {}", property.name()));
            self.properties.push(property);
        }
        Ok(())
    }

    /// Reads an optional `if CONDITION` over the parameters, and says whether it holds.
    fn applies(&self, tokens: &mut Tokens) -> Parsed<bool> {
        if !tokens.eat("if") {
            return Ok(true);
        }
        let start = tokens.span();
        Scope::new(&self.declared).condition(tokens)?.constant().ok_or_else(|| {
            let error = tokens.error(start.to(tokens.previous()), "a promise cannot depend on the state");
            error.help("use only parameters in this condition")
        })
    }
}
