//! From text to a compiled spec.
//!
//! A spec is read after those that it extends, and all of them twice. The first pass collects
//! states and parameters, so that the second can resolve each name and fold each parameter where
//! it stands, with the source at hand for an error.

mod assertion;
mod clients;
mod directive;
mod parameter;
mod rule;
mod rulebook;
mod scope;
mod table;
mod tokens;

pub(crate) use clients::clients;

use super::error::choices;
use super::{Protocol, Spec, SpecError};
use crate::ltl::Property;
use crate::syntax::{Source, SyntaxError, Token, Tokens};
use directive::Draft;
use rulebook::Label;
use scope::{Declarations, Scope};
use std::collections::HashSet;
use tokens::skip_line;

type Parsed<T> = Result<T, SyntaxError>;

pub(super) fn compile(
    source: Source,
    settings: &[(String, String)],
) -> Result<(Protocol, Vec<Property>), SpecError> {
    let (name, mut base) = header(&mut Tokens::new(&source)?)?;
    let mut sources = vec![source];
    while let Some(source) = base {
        base = header(&mut Tokens::new(&source)?)?.1;
        sources.insert(0, source);
    }
    let mut files = sources.iter().map(Tokens::new).collect::<Parsed<Vec<_>>>()?;

    let (mut declared, mut new_names) = (Declarations::new(), Ok(()));
    for tokens in &mut files {
        header(tokens)?;
        new_names = new_names.and(check_new_names(tokens, &declared));
        outline(&mut tokens.clone(), &mut declared)?;
    }
    declared.parameters.set(&name, settings)?;

    let mut draft = Draft::new(declared);
    for tokens in &mut files {
        draft.read(tokens)?;
    }
    new_names?;
    let (mut protocol, properties) = draft.finish(name, sources.clone());
    if files.len() == 1 {
        protocol.changes.clear();
    }
    Ok((protocol, properties))
}

/// Reads `spec NAME [extends BASE]`, and finds the text of the base.
fn header(tokens: &mut Tokens) -> Parsed<(String, Option<Source>)> {
    tokens
        .expect("spec")
        .map_err(|error| error.help("begin with `spec NAME` or `spec NAME extends BASE`"))?;
    let (name, _) = tokens.word("the name of the spec")?;
    let mut base = None;
    if tokens.eat("extends") {
        let (base_name, span) = tokens.word("the name of a built-in spec")?;
        base = Some(Spec::builtin_source(&base_name).ok_or_else(|| {
            let help = choices("built-in specs", Spec::BUILTIN.iter().copied());
            tokens.error(span, format!("there is no built-in spec `{base_name}`")).help(help)
        })?);
    }
    tokens.expect_newline()?;
    Ok((name, base))
}

/// The first pass over a file.
fn outline(tokens: &mut Tokens, declared: &mut Declarations) -> Parsed<()> {
    while !tokens.at_end() {
        let is_rule = Label::is_next(tokens);
        if !is_rule && tokens.eat("param") {
            declared.parameters.declare(tokens)?;
        } else if !is_rule && tokens.eat("state") {
            declare_state(tokens, declared)?;
        } else {
            skip_line(tokens);
        }
    }
    if declared.states.len() == 0 {
        let error = tokens.error(tokens.span(), "the spec has no state");
        return Err(error.help("add `state NAME` and its rules, or extend a built-in spec"));
    }
    Ok(())
}

/// A misspelt override declares a new name, and would change nothing without a word. So what an
/// extension adds, it must also use.
fn check_new_names(file: &Tokens, inherited: &Declarations) -> Parsed<()> {
    let (mut tokens, mut new, mut used) = (file.clone(), Vec::new(), HashSet::new());
    while inherited.states.len() > 0 && !tokens.at_end() {
        let kind = ["param", "state"].into_iter().find(|kind| tokens.eat(kind));
        match (kind, tokens.peek().clone()) {
            (Some(kind), Token::Word(name)) => new.push((kind, name, tokens.span())),
            (None, Token::Word(name)) => drop(used.insert(name)),
            _ => {}
        }
        tokens.advance();
    }
    for (kind, name, span) in new.into_iter().filter(|(_, name, _)| !used.contains(name)) {
        let (known, choices) = match kind {
            "param" => (inherited.parameters.is_known(&name), inherited.parameters.choices()),
            _ => (inherited.states.find(&name).is_some(), inherited.states.choices()),
        };
        if !known {
            return Err(file.error(span, format!("`{name}` is new, and nothing uses it")).help(choices));
        }
    }
    Ok(())
}

fn declare_state(tokens: &mut Tokens, declared: &mut Declarations) -> Parsed<()> {
    let name = tokens.word("the name of a state")?;
    let registers = Scope::new(declared).bind_registers(tokens)?;
    let span = name.1.to(tokens.previous());
    if declared.states.len() == 0 && registers > 0 {
        let error = tokens.error(span, "the first state is the initial one, so it can name no process");
        return Err(error.help("begin with a state such as `state freed`"));
    }
    if let Some(known) = declared.states.find(&name.0).map(|state| declared.states[state])
        && known != registers
    {
        let error = tokens.error(span, format!("wrong number of processes for `{}`", name.0));
        return Err(error.help(format!("its first `state` line names {known}, and this one {registers}")));
    }
    declared.states.declare(tokens, name, registers)?;
    tokens.expect_newline()
}
