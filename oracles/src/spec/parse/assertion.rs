//! Reads invariants and claims, from after their names.

use super::Parsed;
use super::rule::reply_kind;
use super::scope::{Declarations, Scope};
use super::tokens::text_since;
use crate::InputKind;
use crate::graph::intern;
use crate::ltl::formula_over;
use crate::spec::assertion::{Claim, CoreAtom, Invariant, Who};
use crate::spec::error::choices;
use crate::spec::rule::Role;
use crate::syntax::Tokens;
use std::collections::BTreeMap;

/// The names that `state` lines and triggers have given to roles, each with its control states.
#[derive(Default)]
pub(super) struct Roles(BTreeMap<String, Vec<(usize, Role)>>);

impl Roles {
    pub fn name(&mut self, state: usize, role: Role, name: &str) {
        intern(self.0.entry(name.into()).or_default(), (state, role));
    }

    fn who(&self, tokens: &mut Tokens) -> Parsed<Who> {
        if tokens.eat("anyone") {
            return Ok(Who::Anyone);
        }
        let (name, span) = tokens.word("a role or `anyone`")?;
        self.0.get(&name).cloned().map(Who::Named).ok_or_else(|| {
            let known = choices("roles named above", self.0.keys().map(String::as_str));
            tokens.error(span, format!("unknown role `{name}`")).help(known)
        })
    }

    fn argument(&self, tokens: &mut Tokens) -> Parsed<Who> {
        tokens.expect("(")?;
        let who = self.who(tokens)?;
        tokens.expect(")")?;
        Ok(who)
    }
}

pub(super) fn invariant(tokens: &mut Tokens, name: String, mut scope: Scope) -> Parsed<Invariant> {
    let mut start = tokens.span();
    let mut each = None;
    if tokens.eat("for") {
        let variable = scope.bind(tokens)?;
        tokens.expect("in")?;
        each = Some((variable, scope.declared.lists.expect(tokens)?));
    }
    tokens.expect(":")?;
    tokens.eat_newline();
    if each.is_none() {
        start = tokens.span();
    }
    let guard = scope.condition(tokens)?;
    Ok(Invariant { name, text: text_since(tokens, start), state: scope.state, each, guard })
}

pub(super) fn claim(
    tokens: &mut Tokens,
    name: String,
    declared: &Declarations,
    roles: &Roles,
) -> Parsed<Claim> {
    let meaning = tokens.eat_text();
    tokens.expect(":").map_err(|error| error.help("the form is `claim NAME \"meaning\": FORMULA`"))?;
    tokens.eat_newline();
    let (start, mut atoms) = (tokens.span(), Vec::new());
    let formula = formula_over(tokens, &mut |tokens| Ok(intern(&mut atoms, atom(tokens, declared, roles)?)))?;
    let text = text_since(tokens, start);
    Ok(Claim { name, meaning: meaning.unwrap_or_else(|| text.clone()), text, atoms, formula })
}

fn atom(tokens: &mut Tokens, declared: &Declarations, roles: &Roles) -> Parsed<CoreAtom> {
    if let Some(kind) = reply_kind(tokens) {
        tokens.advance();
        Ok(CoreAtom::Reply(kind, roles.argument(tokens)?))
    } else if let Some(kind) =
        [InputKind::Request, InputKind::Free].into_iter().find(|it| tokens.eat(it.word()))
    {
        Ok(CoreAtom::Input(kind, roles.argument(tokens)?))
    } else if tokens.eat("tick") {
        Ok(CoreAtom::Tick)
    } else if tokens.peek_at(1).is("outranks") {
        let higher = roles.who(tokens)?;
        tokens.advance();
        Ok(CoreAtom::Outranks(higher, roles.who(tokens)?))
    } else {
        declared.states.eat(tokens).map(CoreAtom::In).ok_or_else(|| {
            let states = declared.states.choices();
            let help =
                format!("write an event such as `grant(ROLE)`, `ROLE outranks ROLE`, or a state: {states}");
            tokens.expected("a formula").help(help)
        })
    }
}
