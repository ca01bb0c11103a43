//! The mutation operators.

use super::state_line;
use arbcheck_oracles::spec::{Rule, Spec};

/// Declares the counter behind the hidden states.
pub const COUNTER: &str = "counter hidden up to 3";

const REPLIES: [&str; 4] = ["grant", "deny", "rescind", "revoke"];

/// Returns the variants of a rule, each as the lines that replace it.
pub type Edit = fn(&Draft) -> Vec<Vec<String>>;

/// A rule, taken apart.
#[derive(Clone)]
pub struct Draft {
    /// The `state` line above it.
    pub state: String,
    name: Option<String>,
    /// The trigger and the binders.
    head: String,
    /// The conditions, all of which must hold.
    guard: Vec<String>,
    actions: Vec<String>,
    /// The processes that it can name.
    variables: Vec<String>,
    /// Each state of the spec, and how many registers it has.
    states: Vec<(String, usize)>,
}

impl Draft {
    pub fn new(spec: &Spec, rule: &Rule) -> Self {
        let registers = |state| words(state_line(rule, state)).skip(2);
        let state = &spec.state_names()[rule.state];
        let (condition, actions) = rule.text.split_once(" -> ").unwrap();
        let (head, guard) = condition.split_once(" if ").unwrap_or((condition, ""));

        let head_words: Vec<_> = words(head).collect();
        let bound =
            head_words.windows(2).filter(|pair| ["request", "free", "with", "for"].contains(&pair[0]));
        let mut variables: Vec<_> =
            registers(state).chain(bound.map(|pair| pair[1])).map(String::from).collect();
        variables.sort();
        variables.dedup();

        // A comma inside parentheses does not end an action.
        let mut depth = 0;
        let ends_action = |letter| {
            depth += i32::from(letter == '(') - i32::from(letter == ')');
            letter == ',' && depth == 0
        };
        Self {
            state: state_line(rule, state).into(),
            name: (!rule.name.contains(':')).then(|| rule.name.clone()),
            head: head.trim().into(),
            guard: guard.split_terminator(" and ").map(String::from).collect(),
            actions: actions.split(ends_action).map(|action| action.trim().into()).collect(),
            variables,
            states: spec.state_names().iter().map(|name| (name.clone(), registers(name).count())).collect(),
        }
    }

    fn line(&self) -> String {
        let label = self.name.as_ref().map(|name| format!("{name}: ")).unwrap_or_default();
        let guard =
            if self.guard.is_empty() { String::new() } else { format!(" if {}", self.guard.join(" and ")) };
        let actions = if self.actions.is_empty() { "ignore".into() } else { self.actions.join(", ") };
        format!("{label}{}{guard} -> {actions}", self.head)
    }

    fn with(&self, change: impl FnOnce(&mut Self)) -> Self {
        let mut draft = self.clone();
        change(&mut draft);
        draft
    }

    /// The indices of the actions that begin with one of the verbs.
    fn actions_among<'a>(&'a self, verbs: &'a [&str]) -> impl Iterator<Item = usize> + 'a {
        (0..self.actions.len())
            .filter(|&at| words(&self.actions[at]).next().is_some_and(|verb| verbs.contains(&verb)))
    }

    fn without(&self, action: usize) -> Self {
        self.with(|draft| drop(draft.actions.remove(action)))
    }

    fn counting(&self) -> Self {
        self.with(|draft| draft.actions.push("increment hidden".into()))
    }

    /// One word of an action is exchanged for another of the same class.
    fn exchanging(&self, class: &[impl AsRef<str>]) -> Vec<Self> {
        let variants = |at: usize| {
            exchanges(&self.actions[at], class)
                .into_iter()
                .map(move |text| self.with(|draft| draft.actions[at] = text))
        };
        (0..self.actions.len()).flat_map(variants).collect()
    }

    fn wrong_replies(&self) -> Vec<Self> {
        let replies: Vec<_> = self.actions_among(&REPLIES).collect();
        let mut drafts = self.exchanging(&REPLIES);
        drafts.extend(replies.iter().map(|&at| self.without(at)));
        drafts.extend(replies.windows(2).map(|pair| self.with(|draft| draft.actions.swap(pair[0], pair[1]))));
        drafts.extend(
            self.variables.iter().map(|p| self.with(|draft| draft.actions.push(format!("grant {p}")))),
        );
        drafts
    }

    fn wrong_targets(&self) -> Vec<Self> {
        let updates = ["goto", "add", "remove", "increment", "decrement", "set"];
        let mut drafts: Vec<_> = self.actions_among(&updates).map(|at| self.without(at)).collect();
        let staying =
            self.actions_among(&["goto"]).next().map_or_else(|| self.clone(), |at| self.without(at));
        for (state, registers) in &self.states {
            let Some(arguments) = self.variables.get(..*registers) else { continue };
            let arguments =
                if *registers == 0 { String::new() } else { format!("({})", arguments.join(", ")) };
            drafts.push(staying.with(|draft| draft.actions.push(format!("goto {state}{arguments}"))));
        }
        drafts.retain(|draft| draft.actions != self.actions);
        drafts
    }
}

fn is_in_word(letter: char) -> bool {
    letter.is_alphanumeric() || "_-<>=".contains(letter)
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter| !is_in_word(letter)).filter(|word| !word.is_empty())
}

/// The texts in which one word of the class has become another.
fn exchanges(text: &str, class: &[impl AsRef<str>]) -> Vec<String> {
    let class = || class.iter().map(AsRef::as_ref);
    let mut texts = Vec::new();
    for (start, word) in class().flat_map(|word| text.match_indices(word)) {
        let (before, after) = (&text[..start], &text[start + word.len()..]);
        if !before.ends_with(is_in_word) && !after.starts_with(is_in_word) {
            texts.extend(
                class().filter(|&other| other != word).map(|other| format!("{before}{other}{after}")),
            );
        }
    }
    texts
}

fn single_lines(drafts: Vec<Draft>) -> Vec<Vec<String>> {
    drafts.iter().map(|draft| vec![draft.line()]).collect()
}

/// A reply is of another kind, missing, out of order or unasked for.
pub fn reply(rule: &Draft) -> Vec<Vec<String>> {
    single_lines(rule.wrong_replies())
}

/// The rule leads to another state, or forgets an update.
pub fn target(rule: &Draft) -> Vec<Vec<String>> {
    single_lines(rule.wrong_targets())
}

/// An action names the wrong process.
pub fn register(rule: &Draft) -> Vec<Vec<String>> {
    single_lines(rule.exchanging(&rule.variables))
}

/// A condition is missing, negated or slightly off, or the rule picks another waiter.
pub fn guard(rule: &Draft) -> Vec<Vec<String>> {
    let mut drafts = Vec::new();
    for (at, condition) in rule.guard.iter().enumerate() {
        drafts.push(rule.with(|draft| drop(draft.guard.remove(at))));
        let mut conditions = vec![format!("not ({condition})")];
        conditions.extend(exchanges(condition, &["=", ">", ">=", "<"]));
        conditions.extend(exchanges(condition, &["0", "1", "2"]));
        if let Some((high, low)) = condition.split_once(" outranks ") {
            conditions.extend([format!("{low} outranks {high}"), format!("not ({low} outranks {high})")]);
        }
        drafts.extend(conditions.into_iter().map(|condition| rule.with(|draft| draft.guard[at] = condition)));
    }
    let heads = exchanges(&rule.head, &["first", "last", "highest"]);
    drafts.extend(heads.into_iter().map(|head| rule.with(|draft| draft.head = head)));
    single_lines(drafts)
}

/// The rule works a few times, and then has a wrong reply or target.
pub fn hidden_states(rule: &Draft) -> Vec<Vec<String>> {
    let mut variants = Vec::new();
    for (index, mut lapse) in [rule.wrong_replies(), rule.wrong_targets()].concat().into_iter().enumerate() {
        lapse.guard.push(format!("hidden = {}", 1 + index % 3));
        lapse.name = rule.name.as_ref().map(|name| format!("lapse before {name}"));
        let mut lines = vec![lapse.line(), rule.counting().line()];
        // `before` can only name a rule that has been written.
        lines.rotate_left(usize::from(rule.name.is_some()));
        variants.push(lines);
    }
    variants
}

/// The rule counts its uses, to no effect.
pub fn idle_states(rule: &Draft) -> Vec<Vec<String>> {
    vec![vec![rule.counting().line()]]
}
