//! Reads a description of clients. Its states and rules look like a spec's, with the directions
//! reversed: replies are triggers, and requests and frees are actions.

use super::Parsed;
use super::rule::reply_kind;
use super::table::{Table, unused_name};
use super::tokens::{eat_continuing, parenthesised, separated, skip_line};
use crate::InputKind;
use crate::clients::{Client, ClientState, Clients, Cue, Delivery, Reaction};
use crate::syntax::{Source, Tokens};

const MAX_STATES: usize = 256;
const MAX_CALLS: usize = 8;
const MAX_ALTERNATIVES: usize = 64;
/// The lines that end the body of a client.
const DIRECTIVES: [&str; 5] = ["resources", "delivery", "client", "process", "promises"];

/// A `client`. Its resources are numbered with the first `shared` of the file, and then its parameters.
struct Template {
    shared: usize,
    parameters: usize,
    states: Vec<ClientState>,
}

struct Draft {
    resources: Table<()>,
    templates: Table<Template>,
    processes: Table<Client>,
    delivery: Delivery,
    nobody_starves: bool,
}

pub(crate) fn clients(source: &Source) -> Parsed<Clients> {
    let tokens = &mut Tokens::new(source)?;
    tokens.expect("clients").map_err(|error| error.help("begin with `clients NAME`"))?;
    let (name, _) = tokens.word("the name of the description")?;
    tokens.expect_newline()?;
    let mut draft = Draft {
        resources: Table::new("resource", Clients::MOST),
        templates: Table::new("client", Clients::MOST),
        processes: Table::new("process name", Clients::MOST),
        delivery: Delivery::default(),
        nobody_starves: false,
    };
    while !tokens.at_end() {
        draft.line(tokens)?;
    }
    if draft.processes.len() == 0 || draft.resources.len() == 0 {
        let error = tokens.error(tokens.span(), "a description needs a resource and a process");
        return Err(error.help("write `resources NAME, ...` and `process NAME runs CLIENT`"));
    }
    let promised = |client: &Client| Client {
        never_starves: client.never_starves || draft.nobody_starves,
        ..client.clone()
    };
    let (processes, resources) = (
        draft.processes.values().map(promised).collect(),
        draft.resources.names().map(String::from).collect(),
    );
    Ok(Clients { name, processes, resources, delivery: draft.delivery, source: source.clone() })
}

/// Takes a name that the table lacks, and declares it.
fn declare<T>(tokens: &mut Tokens, table: &mut Table<T>, value: impl FnOnce(&str) -> T) -> Parsed<usize> {
    let name = unused_name(tokens, |name| table.find(name).is_some())?;
    let value = value(&name.0);
    table.declare(tokens, name, value)
}

impl Draft {
    fn line(&mut self, tokens: &mut Tokens) -> Parsed<()> {
        if tokens.eat("client") {
            return self.template(tokens);
        } else if tokens.eat("resources") {
            separated(tokens, ",", |tokens| declare(tokens, &mut self.resources, |_| ()))?;
        } else if tokens.eat("process") {
            self.process(tokens)?;
        } else if tokens.eat("delivery") {
            let kinds = [("synchronous", Delivery::Synchronous), ("queued", Delivery::Queued)];
            let kind = kinds.into_iter().find(|kind| tokens.eat(kind.0));
            self.delivery = kind.ok_or_else(|| tokens.expected("`synchronous` or `queued`"))?.1;
        } else if tokens.eat("promises") {
            tokens.expect("starvation-freedom")?;
            if tokens.eat("for") {
                let promised = separated(tokens, ",", |tokens| self.processes.expect(tokens))?;
                promised.into_iter().for_each(|process| self.processes[process].never_starves = true);
            } else {
                self.nobody_starves = true;
            }
        } else {
            return Err(tokens.expected("a directive").help(format!("use one of {}", DIRECTIVES.join(", "))));
        }
        tokens.expect_newline()
    }

    fn process(&mut self, tokens: &mut Tokens) -> Parsed<()> {
        let blank =
            |name: &str| Client { name: name.into(), priority: 1, never_starves: false, states: Vec::new() };
        let declared = separated(tokens, ",", |tokens| declare(tokens, &mut self.processes, blank))?;
        let priority = match tokens.eat("priority") {
            true => tokens.eat_number().ok_or_else(|| tokens.expected("a priority"))?,
            false => 1,
        };
        tokens
            .expect("runs")
            .map_err(|error| error.help("write `process NAME priority N runs CLIENT(RESOURCE, ...)`"))?;
        let start = tokens.span();
        let Template { shared, parameters, states } = &self.templates[self.templates.expect(tokens)?];
        let arguments = parenthesised(tokens, |tokens| self.resources.expect(tokens))?;
        let repeats = arguments.iter().enumerate().any(|(at, argument)| arguments[..at].contains(argument));
        if arguments.len() != *parameters || repeats {
            let error = tokens.error(start.to(tokens.previous()), "these resources do not fit the client");
            return Err(error.help(format!(
                "give as many different ones as its `client` line names, which is {parameters}"
            )));
        }
        let actual = |resource: &mut usize| {
            *resource = resource.checked_sub(*shared).map_or(*resource, |at| arguments[at])
        };
        let mut states = states.clone();
        for (cue, reaction) in states.iter_mut().flat_map(|state| &mut state.rules) {
            cue.iter_mut().for_each(|(_, resource)| actual(resource));
            reaction.calls.iter_mut().for_each(|(_, resource)| actual(resource));
        }
        for process in declared {
            (self.processes[process].priority, self.processes[process].states) = (priority, states.clone());
        }
        Ok(())
    }

    fn template(&mut self, tokens: &mut Tokens) -> Parsed<()> {
        let name = unused_name(tokens, |name| self.templates.find(name).is_some())?;
        let mut resources = self.resources.with_limit(2 * Clients::MOST);
        let parameters = parenthesised(tokens, |tokens| declare(tokens, &mut resources, |_| ()))?.len();
        tokens.expect_newline()?;
        let states = Body { resources, states: state_names(&mut tokens.clone())? }.read(tokens)?;
        if states.is_empty() {
            return Err(tokens
                .error(name.1, "this client has no state")
                .help("add `state NAME` and its rules"));
        }
        self.templates
            .declare(tokens, name, Template { shared: self.resources.len(), parameters, states })
            .map(drop)
    }
}

fn is_in_body(tokens: &Tokens) -> bool {
    !tokens.at_end() && !DIRECTIVES.iter().any(|directive| tokens.at(directive))
}

/// A first pass over a body, so that a rule can name a state below it.
fn state_names(tokens: &mut Tokens) -> Parsed<Table<()>> {
    let mut names = Table::new("state", MAX_STATES);
    while is_in_body(tokens) {
        if tokens.eat("state") {
            declare(tokens, &mut names, |_| ())?;
        }
        skip_line(tokens);
    }
    Ok(names)
}

/// The names that the rules of a client can use.
struct Body {
    resources: Table<()>,
    states: Table<()>,
}

impl Body {
    fn read(&self, tokens: &mut Tokens) -> Parsed<Vec<ClientState>> {
        // The rules above the first state are those of every state that has none for the same trigger.
        let (mut defaults, mut states) = (ClientState::default(), Vec::new());
        while is_in_body(tokens) {
            let is_state = !states.is_empty();
            let state = states.last_mut().unwrap_or(&mut defaults);
            if tokens.eat("state") {
                let name = self.states.name(self.states.expect(tokens)?).into();
                states.push(ClientState { name, ..ClientState::default() });
            } else if is_state && tokens.eat("final") {
                state.is_final = true;
            } else if is_state && tokens.eat("progress") {
                state.is_progress = true;
            } else {
                self.rule(tokens, state)?;
            }
            tokens.expect_newline()?;
        }
        for state in &mut states {
            let own: Vec<_> = state.rules.iter().map(|rule| rule.0).collect();
            state.rules.extend(defaults.rules.iter().filter(|rule| !own.contains(&rule.0)).cloned());
        }
        Ok(states)
    }

    fn rule(&self, tokens: &mut Tokens, state: &mut ClientState) -> Parsed<()> {
        let start = tokens.span();
        let cue = self.cue(tokens)?;
        if state.reactions(cue).next().is_some() {
            let error = tokens.error(start.to(tokens.previous()), "a second rule for this trigger");
            return Err(error.help("join the alternatives with `|`"));
        }
        if !eat_continuing(tokens, "->") {
            return Err(tokens.expected("`->`"));
        }
        tokens.eat_newline();
        let alternatives = separated(tokens, "|", |tokens| self.reaction(tokens))?;
        if alternatives.len() > MAX_ALTERNATIVES || alternatives.iter().any(|it| it.calls.len() > MAX_CALLS) {
            let help =
                format!("the limit is {MAX_ALTERNATIVES} alternatives of {MAX_CALLS} requests and frees");
            return Err(tokens.error(start.to(tokens.previous()), "this rule is too large").help(help));
        }
        state.rules.extend(alternatives.into_iter().map(|reaction| (cue, reaction)));
        Ok(())
    }

    fn cue(&self, tokens: &mut Tokens) -> Parsed<Cue> {
        if tokens.eat("internal") {
            return Ok(None);
        }
        let kind = reply_kind(tokens).ok_or_else(|| {
            let help = "a rule starts with grant, deny, rescind, revoke or internal; a state can be final or progress";
            tokens.expected("a rule").help(help)
        })?;
        tokens.advance();
        Ok(Some((kind, self.resources.expect(tokens)?)))
    }

    fn reaction(&self, tokens: &mut Tokens) -> Parsed<Reaction> {
        let mut reaction = Reaction::default();
        separated(tokens, ",", |tokens| {
            if let Some(kind) =
                [InputKind::Request, InputKind::Free].into_iter().find(|it| tokens.eat(it.word()))
            {
                reaction.calls.push((kind, self.resources.expect(tokens)?));
            } else if reaction.goto.is_none() && tokens.eat("goto") {
                reaction.goto = Some(self.states.expect(tokens)?);
            } else if !tokens.eat("ignore") {
                return Err(tokens
                    .expected("an action")
                    .help("the actions are request, free, ignore and one goto"));
            }
            Ok(())
        })?;
        Ok(reaction)
    }
}
