//! Reads one rule, from its trigger on.

use super::Parsed;
use super::parameter::{Answer, Value};
use super::scope::Scope;
use super::tokens::{eat_continuing, parenthesised, separated, text_since};
use crate::ReplyKind;
use crate::spec::guard::{Guard, Variable};
use crate::spec::rule::{Binder, Effect, Rule, Trigger, Update};
use crate::syntax::{Span, Token, Tokens};

/// The most effects of a rule, counting each order of replies whose order is free.
const MAX_EFFECTS: usize = 120;

/// The most actions in one alternative.
const MAX_ACTIONS: usize = 32;

type Reply = (ReplyKind, Variable);

enum Action {
    Answer(Answer),
    /// Replies in any order.
    Replies(Vec<Reply>),
    Goto(usize, Vec<Variable>),
    Update(Update),
}

/// Reads a rule of a control state. Also says whether it was written with no condition at all.
pub(super) fn rule(tokens: &mut Tokens, mut scope: Scope, state: usize) -> Parsed<(Rule, bool)> {
    let start = tokens.span();
    let trigger = trigger(tokens, &mut scope)?;
    let name = format!("{}: {}", scope.declared.states.name(state), text_since(tokens, start));
    let binders = binders(tokens, &mut scope)?;
    let guard = eat_continuing(tokens, "if").then(|| scope.condition(tokens)).transpose()?;
    let bare = binders.is_empty() && guard.is_none();
    if !eat_continuing(tokens, "->") {
        return Err(tokens.expected("`->`"));
    }
    tokens.eat_newline();
    let effects = Actions { scope: &scope, trigger }.alternatives(tokens)?;
    let rule = Rule {
        name,
        state,
        text: text_since(tokens, start),
        file: tokens.source().name().into(),
        line: tokens.source().line(start),
        forbids: effects.is_empty(),
        placed: false,
        trigger,
        binders,
        guard: guard.unwrap_or(Guard::Constant(true)),
        effects,
    };
    Ok((rule, bare))
}

fn trigger(tokens: &mut Tokens, scope: &mut Scope) -> Parsed<Trigger> {
    let mut sender = |tokens: &mut Tokens| scope.variables.eat(tokens).map_or_else(|| scope.bind(tokens), Ok);
    if tokens.eat("request") {
        sender(tokens).map(Trigger::Request)
    } else if tokens.eat("free") {
        sender(tokens).map(Trigger::Free)
    } else if tokens.eat("tick") {
        Ok(Trigger::Tick)
    } else if tokens.eat("internal") {
        Ok(Trigger::Internal)
    } else {
        Err(tokens.expected("a rule").help("a rule starts with `request`, `free`, `tick` or `internal`"))
    }
}

fn binders(tokens: &mut Tokens, scope: &mut Scope) -> Parsed<Vec<(Variable, Binder)>> {
    let mut binders = Vec::new();
    while tokens.at("with") || tokens.at("for") {
        let chooses = tokens.advance().is("for");
        if chooses && binders.iter().any(|(_, binder)| matches!(binder, Binder::For(_))) {
            let error = tokens.error(tokens.previous(), "a rule has at most one `for`");
            return Err(error.help("make the second choice in an `internal` rule"));
        }
        let name = scope.fresh_variable(tokens)?;
        let binder = if chooses {
            tokens.expect("in")?;
            Binder::For(scope.declared.lists.expect(tokens)?)
        } else {
            tokens.expect("=")?;
            Binder::With(scope.selector(tokens)?)
        };
        binders.push((scope.variables.declare(tokens, name, ())?, binder));
    }
    Ok(binders)
}

/// Reads what follows the arrow.
struct Actions<'a> {
    scope: &'a Scope<'a>,
    trigger: Trigger,
}

impl Actions<'_> {
    /// The effects of all the alternatives; none if the rule forbids its input.
    fn alternatives(&self, tokens: &mut Tokens) -> Parsed<Vec<Effect>> {
        let start = tokens.span();
        let mut room = MAX_EFFECTS;
        let alternatives = separated(tokens, "|", |tokens| {
            let effects = self.alternative(tokens, room)?;
            room -= effects.len();
            Ok(effects)
        })?;
        if alternatives.len() > 1 && alternatives.iter().any(Vec::is_empty) {
            let error = tokens.error(start.to(tokens.previous()), "a forbidden input has no alternatives");
            return Err(error.help("write `forbid` alone, or leave it out"));
        }
        Ok(alternatives.concat())
    }

    /// One effect for each order of its replies, of which there may be `room` at most.
    fn alternative(&self, tokens: &mut Tokens, room: usize) -> Parsed<Vec<Effect>> {
        let start = tokens.span();
        let actions = separated(tokens, ",", |tokens| {
            let start = tokens.span();
            Ok((self.action(tokens)?, start.to(tokens.previous())))
        })?;
        check_size(tokens, start.to(tokens.previous()), &actions, room)?;

        let alone = actions.len() == 1;
        let mut effect = Effect::default();
        let mut orders = vec![Vec::new()];
        let mut counters = Vec::new();
        for (action, span) in actions {
            match action {
                Action::Answer(Answer::Ignore) => {}
                Action::Answer(Answer::Deny) => {
                    orders = extend(&orders, &[(ReplyKind::DENY, self.sender(tokens, span)?)]);
                }
                Action::Answer(answer) => {
                    self.sender(tokens, span)?;
                    if !alone {
                        let error = tokens.error(span, "an input that is not taken can do nothing else");
                        return Err(error.help("write `forbid`, `refuse` or `error` alone"));
                    }
                    if answer == Answer::Forbid {
                        return Ok(Vec::new());
                    }
                    effect.returns = answer.returns();
                }
                Action::Replies(replies) => orders = extend(&orders, &replies),
                Action::Goto(state, arguments) => {
                    if effect.goto.replace((state, arguments)).is_some() {
                        return Err(tokens.error(span, "a second `goto`").help("`|` separates alternatives"));
                    }
                }
                Action::Update(update) => {
                    if let Update::Increment(counter) | Update::Decrement(counter) | Update::Set(counter, _) =
                        update
                    {
                        counters.push((counter, span));
                    }
                    effect.updates.push(update);
                }
            }
        }
        let target = effect.goto.as_ref().map(|goto| goto.0).or(self.scope.state);
        for (counter, span) in counters {
            self.scope.check_counter(tokens, counter, span, target)?;
        }
        Ok(orders.into_iter().map(|replies| Effect { replies, ..effect.clone() }).collect())
    }

    /// Whom the answer at `span` is for.
    fn sender(&self, tokens: &Tokens, span: Span) -> Parsed<Variable> {
        self.trigger.sender().ok_or_else(|| {
            let error = tokens.error(span, "this answers a sender, and a tick or an internal step has none");
            error.help("use it in a rule for `request` or `free`")
        })
    }

    fn action(&self, tokens: &mut Tokens) -> Parsed<Action> {
        let declared = self.scope.declared;
        let start = tokens.span();
        // `deny` with no receiver is an answer to the sender.
        let answers = tokens.at("deny") && !matches!(tokens.peek_at(1), Token::Word(_));
        if !answers && reply_kind(tokens).is_some() {
            separated(tokens, "&", |tokens| self.reply(tokens)).map(Action::Replies)
        } else if tokens.eat("goto") {
            self.goto(tokens)
        } else if tokens.eat("add") {
            let process = self.scope.variable(tokens)?;
            tokens.expect("to")?;
            Ok(Action::Update(Update::Add(process, declared.lists.expect(tokens)?)))
        } else if tokens.eat("remove") {
            let process = self.scope.variable(tokens)?;
            tokens.expect("from")?;
            Ok(Action::Update(Update::Remove(process, declared.lists.expect(tokens)?)))
        } else if tokens.eat("increment") {
            Ok(Action::Update(Update::Increment(declared.counters.expect(tokens)?)))
        } else if tokens.eat("decrement") {
            Ok(Action::Update(Update::Decrement(declared.counters.expect(tokens)?)))
        } else if tokens.eat("set") {
            let counter = declared.counters.expect(tokens)?;
            tokens.expect("to")?;
            Ok(Action::Update(Update::Set(counter, self.scope.term(tokens)?)))
        } else if let Some(Value::Answer(answer)) = declared.parameters.eat(tokens)? {
            Ok(Action::Answer(answer))
        } else {
            Err(tokens.error(start, "expected an action here").help(
                "the actions are grant, deny, rescind, revoke, goto, add, remove, increment, decrement, set, \
                 ignore, forbid, refuse and error",
            ))
        }
    }

    fn reply(&self, tokens: &mut Tokens) -> Parsed<Reply> {
        let kind =
            reply_kind(tokens).ok_or_else(|| tokens.expected("a reply").help("`&` joins only replies"))?;
        tokens.advance();
        Ok((kind, self.scope.variable(tokens)?))
    }

    fn goto(&self, tokens: &mut Tokens) -> Parsed<Action> {
        let (start, states) = (tokens.span(), &self.scope.declared.states);
        let state = states.expect(tokens)?;
        let arguments = parenthesised(tokens, |tokens| self.scope.variable(tokens))?;
        if arguments.len() != states[state] {
            let message = format!("wrong number of processes for `{}`", states.name(state));
            let help =
                format!("its `state` line names {}, and this gives {}", states[state], arguments.len());
            return Err(tokens.error(start.to(tokens.previous()), message).help(help));
        }
        Ok(Action::Goto(state, arguments))
    }
}

pub(super) fn reply_kind(tokens: &Tokens) -> Option<ReplyKind> {
    ReplyKind::ALL.into_iter().find(|kind| kind.word().is_some_and(|word| tokens.at(word)))
}

/// Refuses an alternative that is too large, before its orders are written out.
fn check_size(tokens: &Tokens, span: Span, actions: &[(Action, Span)], room: usize) -> Parsed<()> {
    let factors = actions.iter().flat_map(|(action, _)| match action {
        Action::Replies(replies) => 1..=replies.len(),
        _ => 1..=1,
    });
    if actions.len() > MAX_ACTIONS || factors.fold(1, usize::saturating_mul) > room {
        return Err(tokens.error(span, "this rule is too large").help(format!(
            "a rule has at most {MAX_EFFECTS} alternatives of {MAX_ACTIONS} actions, \
             and each order of the replies joined by `&` counts as one"
        )));
    }
    Ok(())
}

/// Each of the sequences, followed by the replies in each of their orders.
fn extend(sequences: &[Vec<Reply>], replies: &[Reply]) -> Vec<Vec<Reply>> {
    if replies.is_empty() {
        return sequences.to_vec();
    }
    let starting_with = |first| {
        let mut rest = replies.to_vec();
        let first = [rest.remove(first)];
        let longer: Vec<_> = sequences.iter().map(|sequence| [sequence, &first[..]].concat()).collect();
        extend(&longer, &rest)
    };
    (0..replies.len()).flat_map(starting_with).collect()
}
