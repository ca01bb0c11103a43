//! Clients and their spec as one Promela model.

use super::{any, event, filled, lookup, rules};
use crate::clients::{Actor, Client, Clients, Cue, Delivery, LONGEST_QUEUE, Reaction, members};
use crate::spec::Spec;
use crate::{InputKind, ReplyKind};

/// What one run of the model watches.
struct Watch {
    group: usize,
    /// A process and a resource, or `None` for the group as a whole.
    pair: Option<(usize, usize)>,
}

/// A model with these claims, where a group is known by its first process:
///
/// - `orderly_GROUP`: no event is lost, and no forbidden input is sent;
/// - `lively_GROUP`: there is no livelock;
/// - `served_PROCESS_RESOURCE`: that wait always ends, so it is neither starvation nor blocking.
pub fn promela_with_clients(spec: &Spec, clients: &Clients, delivery: Delivery) -> String {
    let (groups, mut watches) = (clients.groups(), Vec::new());
    let (mut actors, mut bounds) = (Vec::new(), vec![0]);
    for (group, processes) in groups.iter().enumerate() {
        actors.extend(Actor::all(spec, clients, processes, delivery));
        bounds.push(actors.len());
        watches.push(Watch { group, pair: None });
        for &process in processes {
            let resources = members(clients.processes[process].resources());
            watches.extend(resources.map(|resource| Watch { group, pair: Some((process, resource)) }));
        }
    }
    let codes = actors.iter().map(|actor| match *actor {
        Actor::Process(process) => (1, process),
        Actor::Channel(process) => (2, process),
        Actor::Arbiter(resource) => (3, resource),
        Actor::Clock => (4, 0),
    });
    let by_watch =
        |value: &dyn Fn(usize) -> usize| lookup("watched", watches.iter().map(|watch| value(watch.group)));
    let choice = |(number, watch): (usize, &Watch)| {
        let (p, q) = watch.pair.unwrap_or((u8::MAX.into(), 0));
        format!("    :: watched = {number}; p = {p}; q = {q}\n")
    };
    let claim = |(number, watch): (usize, &Watch)| claims(clients, number, watch, groups[watch.group][0]);
    let is_used = |(processes, first_actor): (&Vec<_>, _)| {
        let resources = members(clients.used_by(processes)).map(|resource| format!("r == {resource}"));
        format!("FIRST_ACTOR == {first_actor} && {}", any(resources))
    };
    let [stores, load, store] = storage(spec);
    let holes = [
        ("rules", rules::prelude(spec, &clients.topology())),
        ("name", clients.name.clone()),
        ("spec", spec.name().into()),
        ("resources", clients.resources.len().to_string()),
        ("queued", (delivery == Delivery::Queued).to_string()),
        ("actor_kind", lookup("actor", codes.clone().map(|code| code.0))),
        ("actor_index", lookup("actor", codes.map(|code| code.1))),
        ("first_actor", by_watch(&|group| bounds[group])),
        ("last_actor", by_watch(&|group| bounds[group + 1] - 1)),
        ("is_used", any(groups.iter().zip(&bounds).map(is_used))),
        ("listens", listens(clients)),
        ("longest", LONGEST_QUEUE.to_string()),
        ("stores", stores),
        ("load", load),
        ("store", store),
        (
            "reactions",
            clients.processes.iter().enumerate().map(|(at, client)| reactions(at, client)).collect(),
        ),
        ("fire", rules::fire(spec)),
        ("watches", watches.iter().enumerate().map(choice).collect()),
        ("claims", watches.iter().enumerate().map(claim).collect()),
    ];
    filled(include_str!("clients.pml"), &holes)
}

fn claims(clients: &Clients, number: usize, watch: &Watch, first: usize) -> String {
    let claim =
        |name: String, formula: &str| format!("ltl {name} {{ ([] WATCHES({number})) -> {formula} }}\n");
    let recurs = |cause: &str, effect: &str| format!("((([] <> fair) && ([] <> {cause})) -> [] <> {effect})");
    match watch.pair {
        None => {
            let heading = format!("\n/* The group of {}. */\n", clients.processes[first].name);
            heading
                + &claim(format!("orderly_{first}"), "[] !mishap")
                + &claim(format!("lively_{first}"), &recurs("asked", "advanced"))
        }
        Some((process, resource)) => {
            let heading =
                format!("/* {} gets {}. */\n", clients.processes[process].name, clients.resources[resource]);
            heading + &claim(format!("served_{process}_{resource}"), &recurs("wanted", "served"))
        }
    }
}

/// The declarations of the arrays, and the statements that copy from and to those of resource `r`.
fn storage(spec: &Spec) -> [String; 3] {
    let layout = &spec.machine().layout;
    let arrays = [("reg", "REGISTERS"), ("size", "LISTS"), ("place", "LISTS * N")];
    let mut variables = vec![("byte", "control".to_owned(), None)];
    variables.extend(arrays.map(|(name, length)| ("byte", name.into(), Some(length))));
    variables.extend((0..layout.counters.len()).map(|counter| ("int", format!("counter{counter}"), None)));
    let mut texts = <[String; 3]>::default();
    for (kind, name, length) in variables {
        let (own, length) = length.map_or((name.clone(), "1"), |length| (format!("{name}[m]"), length));
        let kept = format!("{name}_of[r * {length} + m]");
        texts[0] += &format!("{kind} {name}_of[M * {length}];\n");
        texts[1] += &format!("  each(m, {length}) {{ {own} = {kept} }};\n");
        texts[2] += &format!("  each(m, {length}) {{ {kept} = {own}; {own} = 0 }};\n");
    }
    texts
}

/// Whether process `p` is in a state with a rule for the grant of `q`.
fn listens(clients: &Clients) -> String {
    let mut cases = Vec::new();
    for (process, client) in clients.processes.iter().enumerate() {
        for (at, state) in client.states.iter().enumerate() {
            let resources = members(client.resources()).filter(|&resource| state.listens_for_grant(resource));
            cases.extend(
                resources.map(|resource| format!("p == {process} && q == {resource} && at[p] == {at}")),
            );
        }
    }
    any(cases)
}

/// An option of an `if` for each alternative of each rule.
fn reactions(process: usize, client: &Client) -> String {
    let mut text = String::new();
    for (at, state) in client.states.iter().enumerate() {
        text += &format!("  /* {}: {} */\n", client.name, state.name);
        for (cue, reaction) in &state.rules {
            let trigger =
                cue.map_or("INTERNAL".into(), |(kind, about)| format!("{} && about == {about}", event(kind)));
            let statements = statements(client, *cue, reaction).join("; ");
            text += &format!(
                "  :: d_step {{ who == {process} && at[who] == {at} && news == {trigger} -> {statements} }}\n"
            );
        }
    }
    text
}

fn statements(client: &Client, cue: Cue, reaction: &Reaction) -> Vec<String> {
    let call = |&(kind, resource): &_| {
        format!("{}({resource})", if kind == InputKind::Request { "ask" } else { "give_back" })
    };
    let advances = match client.marks_progress() {
        true => reaction.goto.is_some_and(|next| client.states[next].is_progress),
        false => cue.is_some_and(|(kind, _)| kind == ReplyKind::GRANT),
    };
    let mut lines = vec![if cue.is_some() { "hear()" } else { "skip" }.into()];
    lines.extend(reaction.calls.iter().map(call));
    lines.extend(reaction.goto.map(|next| format!("at[who] = {next}")));
    lines.extend(advances.then(|| "advanced = true".into()));
    lines
}
