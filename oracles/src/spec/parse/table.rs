//! Named things, numbered in the order of their declaration.

use super::Parsed;
use crate::spec::error::choices;
use crate::syntax::{Span, Tokens};
use std::ops::{Index, IndexMut};

/// Words that could be misread where a parameter, list, counter or variable stands.
const KEYWORDS: &str = "add and any decrement deny error first for forbid goto grant highest if ignore in \
    increment last next-after no nobody not or outranks refuse remove rescind revoke set size unbounded \
    with yes";

#[derive(Clone)]
pub(super) struct Table<T> {
    noun: &'static str,
    limit: usize,
    entries: Vec<(String, T)>,
}

impl<T> Table<T> {
    pub fn new(noun: &'static str, limit: usize) -> Self {
        Self { noun, limit, entries: Vec::new() }
    }

    /// The same entries, with room for so many in all.
    pub fn with_limit(&self, limit: usize) -> Self
    where
        T: Clone,
    {
        Self { limit, ..self.clone() }
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn find(&self, name: &str) -> Option<usize> {
        self.names().position(|known| known == name)
    }

    pub fn name(&self, index: usize) -> &str {
        &self.entries[index].0
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.entries.iter().map(|(name, _)| name.as_str())
    }

    pub fn values(&self) -> impl Iterator<Item = &T> {
        self.entries.iter().map(|(_, value)| value)
    }

    /// The names, as a remedy for a wrong one.
    pub fn choices(&self) -> String {
        choices(&format!("{}s", self.noun), self.names())
    }

    /// Declares a name, or gives a new value to one that is declared.
    pub fn declare(&mut self, tokens: &Tokens, (name, span): (String, Span), value: T) -> Parsed<usize> {
        if let Some(index) = self.find(&name) {
            self[index] = value;
            return Ok(index);
        }
        if self.len() == self.limit {
            let Self { noun, limit, .. } = self;
            return Err(tokens
                .error(span, format!("too many {noun}s"))
                .help(format!("the limit is {limit}")));
        }
        self.entries.push((name, value));
        Ok(self.len() - 1)
    }

    /// Takes the next word, if it is one of these names.
    pub fn eat(&self, tokens: &mut Tokens) -> Option<usize> {
        self.names().position(|name| tokens.eat(name))
    }

    /// Takes the next word, which must be one of these names.
    pub fn expect(&self, tokens: &mut Tokens) -> Parsed<usize> {
        self.eat(tokens).ok_or_else(|| tokens.expected(&format!("a {}", self.noun)).help(self.choices()))
    }
}

impl<T> Index<usize> for Table<T> {
    type Output = T;

    fn index(&self, index: usize) -> &T {
        &self.entries[index].1
    }
}

impl<T> IndexMut<usize> for Table<T> {
    fn index_mut(&mut self, index: usize) -> &mut T {
        &mut self.entries[index].1
    }
}

/// Takes a name that is being declared, which must be no keyword and not `taken`.
pub(super) fn fresh_name(tokens: &mut Tokens, taken: impl Fn(&str) -> bool) -> Parsed<(String, Span)> {
    unused_name(tokens, |name| KEYWORDS.split(' ').any(|keyword| keyword == name) || taken(name))
}

/// As [`fresh_name`], for a name that never stands where a keyword could.
pub(super) fn unused_name(tokens: &mut Tokens, taken: impl Fn(&str) -> bool) -> Parsed<(String, Span)> {
    let (name, span) = tokens.word("a name")?;
    if taken(&name) {
        return Err(tokens
            .error(span, format!("`{name}` already has a meaning"))
            .help("choose another name"));
    }
    Ok((name, span))
}
