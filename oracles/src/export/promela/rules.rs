//! Guards and effects as Promela. Variable `n` of a rule is `v[n]`.

use super::{all, any, event, filled, lookup};
use crate::Topology;
use crate::spec::guard::{Guard, Selector, Term, Variable};
use crate::spec::rule::{Binder, Effect, Trigger, Update};
use crate::spec::state::ListKind;
use crate::spec::{Returns, Rule, Spec};
use std::cmp::Ordering;

/// What every model begins with: the variables of one resource, and the search for its rule.
pub(super) fn prelude(spec: &Spec, topology: &Topology) -> String {
    let (layout, levels) = (&spec.machine().layout, topology.levels());
    let assign = |(process, priority)| {
        format!("  rank[{process}] = {};\n", levels.partition_point(|level| level < priority))
    };
    let holes = [
        ("processes", topology.processes().to_string()),
        ("priorities", topology.priorities().iter().enumerate().map(assign).collect()),
        ("registers", layout.width().max(1).to_string()),
        ("lists", layout.lists().len().max(1).to_string()),
        ("arity", lookup("control", layout.arities.iter().copied())),
        ("variables", variables(spec)),
        ("find_rule", find_rule(spec)),
    ];
    filled(include_str!("rules.pml"), &holes)
}

fn variables(spec: &Spec) -> String {
    let lists = spec.list_names().iter().enumerate();
    let counters = spec.counter_names().iter().enumerate();
    let lists = lists.map(|(at, name)| format!("/* List {at} is {name}. */\n"));
    lists.chain(counters.map(|(at, name)| format!("int counter{at}; /* {name} */\n"))).collect()
}

fn term(term: Term) -> String {
    match term {
        // No size or counter reaches this, and `unbounded` itself does not fit an `int`.
        Term::Constant(value) => value.min(1 << 16).to_string(),
        Term::Size(list) => format!("size[{list}]"),
        Term::Counter(counter) => format!("counter{counter}"),
    }
}

fn condition(guard: &Guard) -> String {
    match guard {
        Guard::Constant(value) => value.to_string(),
        Guard::Not(guard) => format!("(!{})", condition(guard)),
        Guard::All(parts) => all(parts.iter().map(condition)),
        Guard::Any(parts) => any(parts.iter().map(condition)),
        Guard::Same(a, b) => format!("(v[{a}] == v[{b}])"),
        Guard::Outranks(a, b) => format!("(rank[v[{a}]] > rank[v[{b}]])"),
        Guard::Member(process, list) => format!("(PLACE({list}, v[{process}]) > 0)"),
        &Guard::Compare(left, relation, right) => {
            let marks = [(Ordering::Less, "<"), (Ordering::Equal, "=="), (Ordering::Greater, ">")];
            let marks = marks.into_iter().filter(|&(ordering, _)| relation(ordering));
            any(marks.map(|(_, mark)| format!("{} {mark} {}", term(left), term(right))))
        }
    }
}

fn select(variable: Variable, selector: Selector) -> String {
    // The members of a set share a place, so their numbers decide.
    let order = |list| format!("(PLACE({list}, m) * N + m)");
    let (list, key) = match selector {
        Selector::Nobody => return format!("v[{variable}] = NOBODY"),
        Selector::Variable(other) => return format!("v[{variable}] = v[{other}]"),
        Selector::First(list) => (list, order(list)),
        Selector::Last(list) => (list, format!("(0 - {})", order(list))),
        Selector::Highest(list) => (list, format!("({} - rank[m] * 65536)", order(list))),
        Selector::NextAfter(after, list) => (list, format!("((m <= v[{after}]) * N + m)")),
    };
    format!("pick(v[{variable}], {list}, {key})")
}

/// Binds the rule's variables. That of its `for` becomes `k`.
fn bind(rule: &Rule) -> String {
    let statement = |&(variable, binder): &(Variable, Binder)| match binder {
        Binder::With(selector) => select(variable, selector) + "; ",
        Binder::For(list) => format!("v[{variable}] = (PLACE({list}, k) > 0 -> k : NOBODY); "),
    };
    rule.binders.iter().map(statement).collect()
}

fn has_for(rule: &Rule) -> bool {
    rule.binders.iter().any(|(_, binder)| matches!(binder, Binder::For(_)))
}

fn find_rule(spec: &Spec) -> String {
    let mut text = String::from("  if\n");
    for (state, name) in spec.state_names().iter().enumerate() {
        text += &format!("  :: control == {state} -> d_step {{ /* {name} */\n");
        for (rule, number) in spec.rules().iter().zip(1..).filter(|(rule, _)| rule.state == state) {
            let trigger = match rule.trigger {
                Trigger::Request(role) => format!("REQUEST && role == {role}"),
                Trigger::Free(role) => format!("FREE && role == {role}"),
                Trigger::Tick => "TICK".into(),
                Trigger::Internal => "INTERNAL".into(),
            };
            let bound = rule.binders.iter().map(|(variable, _)| format!("v[{variable}] != NOBODY"));
            let (bind, matches) = (bind(rule), all(bound.chain([condition(&rule.guard)])));
            let attempt = match has_for(rule) {
                true => format!(
                    "each(k, N) {{ {bind}eligible[k] = {matches}; rule = (eligible[k] -> {number} : rule) }}"
                ),
                false => format!("{bind}rule = ({matches} -> {number} : 0)"),
            };
            text += &format!("    /* {} */\n", rule.text);
            text += &format!("    if :: rule == 0 && kind == {trigger} -> {attempt} :: else fi;\n");
        }
        text += "    skip\n  }\n";
    }
    text + "  fi\n"
}

pub(super) fn may_take(spec: &Spec) -> String {
    let takes = |rule: &Rule| rule.effects.iter().any(|effect| effect.returns == Returns::Ok);
    let frees = spec.rules().iter().zip(1..).filter(|(rule, _)| matches!(rule.trigger, Trigger::Free(_)));
    any(frees.filter(|(rule, _)| takes(rule)).map(|(_, number)| format!("rule == {number}")))
}

/// An option of an `if` for each effect of each rule. The model defines `observe`, for an input
/// that is taken, and `reply`.
pub(super) fn fire(spec: &Spec) -> String {
    let mut text = String::new();
    for (rule, number) in spec.rules().iter().zip(1..) {
        let choose = match has_for(rule) {
            true => format!("choose_eligible(); {}", bind(rule)),
            false => String::new(),
        };
        for effect in &rule.effects {
            let statements = statements(spec, rule, effect).join("; ");
            text += &format!("       :: rule == {number} -> /* {} */\n", rule.name);
            text += &format!("          {choose}d_step {{ {statements} }}\n");
        }
    }
    text
}

fn statements(spec: &Spec, rule: &Rule, effect: &Effect) -> Vec<String> {
    let layout = &spec.machine().layout;
    let mut lines = Vec::new();
    if rule.trigger.sender().is_some() && effect.returns == Returns::Ok {
        lines.push("observe(sender, input)".into());
    }
    lines.extend(
        effect.replies.iter().map(|&(kind, receiver)| format!("reply(v[{receiver}], {})", event(kind))),
    );
    // Every expression reads the state before the rule.
    for (at, update) in effect.updates.iter().enumerate() {
        if let Update::Set(_, value) = *update {
            lines.push(format!("value[{at}] = {}", term(value)));
        }
    }
    if let Some((state, arguments)) = &effect.goto {
        let argument = |at: usize| arguments.get(at).map_or("0".into(), |variable| format!("v[{variable}]"));
        let local = layout.counters.iter().enumerate().filter(|(_, counter)| counter.local);
        lines.push(format!("control = {state}"));
        lines.extend((0..layout.width()).map(|at| format!("reg[{at}] = {}", argument(at))));
        lines.extend(local.map(|(at, _)| format!("counter{at} = 0")));
    }
    let set = |counter: usize, value: String| {
        let limit = layout.counters[counter].limit;
        format!("counter{counter} = ({value} > {limit} -> {limit} : {value})")
    };
    lines.extend(effect.updates.iter().enumerate().map(|(at, &update)| match update {
        Update::Add(process, list) => {
            let place =
                if layout.lists()[list] == ListKind::Set { "1".into() } else { format!("size[{list}]") };
            format!("add(v[{process}], {list}, {place})")
        }
        Update::Remove(process, list) => format!("remove(v[{process}], {list})"),
        Update::Increment(counter) => set(counter, format!("counter{counter} + 1")),
        Update::Decrement(counter) => set(counter, format!("counter{counter} - (counter{counter} > 0)")),
        Update::Set(counter, _) => set(counter, format!("value[{at}]")),
    }));
    lines.push("happened = true".into());
    lines
}

pub(super) fn invariants(spec: &Spec) -> String {
    let mut text = String::new();
    for invariant in spec.invariants() {
        let applies = invariant.state.map_or("true".into(), |state| format!("control == {state}"));
        let is_false = format!("{applies} && !{}", condition(&invariant.guard));
        let check = match invariant.each {
            Some((variable, list)) => {
                format!(
                    "each(m, N) {{ v[{variable}] = m; broken = broken || PLACE({list}, m) > 0 && {is_false} }}"
                )
            }
            None => format!("broken = broken || {is_false}"),
        };
        text += &format!("  /* {} */\n  load_registers(); {check};\n", invariant.name);
    }
    text + "  skip\n"
}
