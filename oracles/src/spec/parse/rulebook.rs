//! The order of the rules, as each spec adds to those of the spec that it extends.

use super::Parsed;
use crate::spec::error::choices;
use crate::spec::rule::{Rule, Trigger};
use crate::syntax::{Span, Tokens};

const MAX_RULES: usize = 1024;

/// The `NAME:` or `NAME before OTHER:` in front of a rule.
#[derive(Default)]
pub(super) struct Label {
    name: Option<String>,
    before: Option<(String, Span)>,
}

impl Label {
    pub fn is_next(tokens: &Tokens) -> bool {
        tokens.peek_at(1).is(":") || tokens.peek_at(1).is("before") && tokens.peek_at(3).is(":")
    }

    /// Takes a label, which is empty if none is next.
    pub fn eat(tokens: &mut Tokens) -> Parsed<Self> {
        if !Self::is_next(tokens) {
            return Ok(Self::default());
        }
        let (name, _) = tokens.word("the name of a rule")?;
        let before = tokens.eat("before").then(|| tokens.word("the name of a rule")).transpose()?;
        tokens.expect(":")?;
        Ok(Self { name: Some(name), before })
    }
}

#[derive(Default)]
pub(super) struct Rulebook {
    /// In order of precedence.
    pub rules: Vec<Rule>,
    /// Where the next new rule goes: after this file's, and before the inherited ones.
    cursor: usize,
    /// The names that this file has given.
    named: Vec<String>,
    /// The cells that a new rule of this file fills with no condition, and its line.
    decided: Vec<(usize, Trigger, usize)>,
}

impl Rulebook {
    /// Makes all the rules so far inherited ones.
    pub fn begin_file(&mut self) {
        *self = Self { rules: std::mem::take(&mut self.rules), ..Self::default() };
    }

    /// Adds the rule at `span`, which is `bare` if it has no condition. Says whether it replaced one.
    pub fn add(
        &mut self,
        tokens: &Tokens,
        span: Span,
        label: Label,
        mut rule: Rule,
        bare: bool,
    ) -> Parsed<bool> {
        if self.rules.len() == MAX_RULES {
            return Err(tokens.error(span, "too many rules").help(format!("the limit is {MAX_RULES}")));
        }
        let mut replaced = None;
        if let Some(name) = label.name {
            if self.named.contains(&name) {
                let error = tokens.error(span, format!("a second rule is named `{name}`"));
                return Err(error.help("choose another name"));
            }
            replaced = self.rules.iter().position(|old| old.name == name);
            self.named.push(name.clone());
            rule.name = name;
        }
        let in_place = replaced.filter(|&old| self.rules[old].state == rule.state);
        if let Some(old) = replaced {
            self.rules.remove(old);
        }
        rule.placed = label.before.is_some() || in_place.is_some();
        let place = match (label.before, in_place) {
            (Some(other), _) => self.find(tokens, other, rule.state)?,
            (None, Some(old)) => old,
            (None, None) => {
                self.check_reachable(tokens, span, &rule, bare)?;
                self.cursor += 1;
                self.rules.insert(self.cursor - 1, rule);
                return Ok(replaced.is_some());
            }
        };
        self.cursor += usize::from(place < self.cursor);
        self.rules.insert(place, rule);
        Ok(replaced.is_some())
    }

    fn find(&self, tokens: &Tokens, (name, span): (String, Span), state: usize) -> Parsed<usize> {
        self.rules.iter().position(|rule| rule.state == state && rule.name == name).ok_or_else(|| {
            let names = self.rules.iter().filter(|rule| rule.state == state).map(|rule| rule.name.as_str());
            let help = choices("named rules of this state", names.filter(|name| !name.contains(':')));
            tokens.error(span, format!("this state has no rule `{name}`")).help(help)
        })
    }

    fn check_reachable(&mut self, tokens: &Tokens, span: Span, rule: &Rule, bare: bool) -> Parsed<()> {
        let same_cell = |&&(state, trigger, _): &&(_, _, _)| (state, trigger) == (rule.state, rule.trigger);
        if let Some((.., line)) = self.decided.iter().find(same_cell) {
            let help = format!("the rule on line {line} always matches first: put this one above it");
            return Err(tokens.error(span, "this rule can never fire").help(help));
        }
        if bare {
            self.decided.push((rule.state, rule.trigger, rule.line));
        }
        Ok(())
    }
}
