//! Each mistake is refused with its place and its cause.

use super::*;
use crate::spec::SpecError;

fn error(text: &str) -> SpecError {
    Spec::parse("test.spec", text, &[]).unwrap_err()
}

/// Checks an error on the last line of the text.
#[track_caller]
fn assert_refused(text: &str, cause: &str) {
    let SpecError::Syntax(error) = error(text) else { panic!("no syntax error in {text}") };
    assert!(error.to_string().contains(cause), "{error}");
    assert_eq!(error.line(), text.lines().count().max(1), "{error}");
}

#[test]
fn an_error_shows_the_line_and_the_remedy() {
    let expected = "\
error: expected a state, found `fred`
 --> test.spec:3:18
  |
3 |   free h -> goto fred
  |                  ^^^^
  |
  = help: the states are freed, held";
    assert_eq!(error("spec a extends fifo\nstate held(h)\n  free h -> goto fred").to_string(), expected);
}

#[test]
fn nothing_may_happen_to_a_resource_before_its_first_input() {
    for trigger in ["tick", "internal"] {
        let text = format!(
            "spec a\nstate booting\n  {trigger} -> goto up\n  request p -> deny p\n  free p -> ignore\n\
             state up\n  request p -> deny p\n  free p -> ignore"
        );
        assert!(error(&text).to_string().contains("test.spec:3 acts on a resource that has had no request"));
    }
}

#[test]
fn choices_that_no_reply_shows_may_not_pile_up() {
    let text = |limit: u32| {
        format!(
            "spec a extends fifo\ncounter odd up to {limit}\ncounter even up to {limit}\nstate freed\n  \
             take: request p -> grant p, goto held(p), increment odd | grant p, goto held(p), increment even"
        )
    };
    assert!(error(&text(60_000)).to_string().contains("more than 256 states after the same inputs"));
    assert!(Spec::parse("test.spec", &text(20), &[]).is_ok());
}

#[test]
fn a_property_is_not_named_like_another_kind_of_finding() {
    assert_refused("spec a extends fifo\nproperty conformance: G(!deny(anyone))", "already has a meaning");
}

#[test]
fn mistakes_in_the_outline() {
    assert_refused("", "begin with `spec NAME`");
    assert_refused("spec a", "has no state");
    assert_refused("spec a extends lifo", "the built-in specs are index, fifo");
    assert_refused("spec a\nstate s\ntick -> increment n", "there are no counters");
    assert_refused("spec a\nstate held(p)", "the initial one");
    assert_refused("spec a\nparam withdrawal = 3", "write `yes` or `no`");
}

#[test]
fn mistakes_in_directives() {
    for (line, cause) in [
        ("frobnicate", "no line starts with `frobnicate`"),
        ("request p -> ignore", "put it below a `state` line"),
        ("state held(a, b)", "wrong number of processes"),
        ("state pair(a, a)", "`a` already has a meaning"),
        ("state crowd(a, b, c, d, e, f, g, h)", "too many process variables"),
        ("param capacity = yes", "write a number or `unbounded`"),
        ("param misuse = stray-free", "declared before this one"),
        ("param full = full", "declared before this one"),
        ("param busy = error 0", "no error code"),
        ("queue capacity", "already has a meaning"),
        ("counter n up to capacity", "from 0 to 65535"),
        ("priority-levels 0", "a number of levels from 1"),
        ("promises fairness", "the built-in properties are mutual-exclusion"),
        ("retracts fairness", "is not promised"),
        ("promises progress if size(waiters) = 0", "cannot depend on the state"),
    ] {
        assert_refused(&format!("spec a extends fifo\n{line}"), cause);
    }
}

#[test]
fn mistakes_in_rules() {
    for (lines, cause) in [
        ("request p grant p", "expected `->`"),
        ("request p -> grant q", "the process variables are h, p"),
        ("request p -> jump", "expected an action"),
        ("request p -> goto held", "names 1, and this gives 0"),
        ("request p -> goto freed, goto freed", "a second `goto`"),
        ("request p -> grant p, error 5", "can do nothing else"),
        ("request p -> grant p | forbid", "no alternatives"),
        ("request p -> grant p & goto freed", "`&` joins only replies"),
        ("request p if q in waiters -> deny", "expected a condition"),
        ("free p if first(waiters) = p -> ignore", "as in `with q = first(LIST)`"),
        ("free p if p = last(waiters) -> ignore", "as in `with q = first(LIST)`"),
        ("free h -> grant highest(waiters)", "as in `with q = first(LIST)`"),
        ("request p if full = 1 -> deny", "expected a number"),
        ("tick -> deny", "has none"),
        ("tick for a in waiters for b in waiters -> ignore", "at most one `for`"),
        ("late before missing: tick -> ignore", "this state has no rule `missing`"),
        (
            "tick -> ignore\nlate before take: tick -> ignore",
            "rules of this state are holder-repeats, waiter-repeats,",
        ),
        ("a: tick if 1 = 1 -> ignore\na: tick -> ignore", "a second rule is named `a`"),
        ("request p -> deny\nrequest q if q outranks h -> ignore", "the rule on line 3 always matches first"),
        ("counter n up to 3\nfree h -> increment n, goto freed", "`n` belongs to the state `held`"),
    ] {
        assert_refused(&format!("spec a extends fifo\nstate held(h)\n{lines}"), cause);
    }
}

#[test]
fn sizes_past_the_limits() {
    let in_held = |lines: String| format!("spec a extends fifo\nstate held(h)\n{lines}");
    assert_refused(&in_held(format!("tick if {}", "(not ".repeat(10_000))), "nested more than 32 deep");
    assert_refused(&in_held(format!("tick -> deny h{}", " & deny h".repeat(99))), "too large");
    assert_refused(&in_held(format!("tick -> ignore{}", " | ignore".repeat(120))), "too large");
    assert_refused(&in_held((0..255).map(|n| format!("state s{n}\n")).collect()), "too many states");
    assert_refused(&in_held("tick if 1 = 1 -> ignore\n".repeat(1015)), "too many rules");
}

#[test]
fn each_limit_is_reached_and_not_passed() {
    let assert_limit = |limit: usize, cause: &str, lines: &dyn Fn(usize) -> String| {
        let text = |size| format!("spec a extends fifo\nstate held(h)\n{}", lines(size));
        Spec::parse_unchecked("test.spec", &text(limit), &[]).unwrap();
        assert_refused(&text(limit + 1), cause);
    };
    assert_limit(32, "nested more", &|n| format!("tick if {}1 = 1 -> ignore", "not ".repeat(n)));
    assert_limit(32, "nested more", &|n| {
        format!("tick if {}1 = 1{} -> ignore", "(".repeat(n), ")".repeat(n))
    });
    assert_limit(32, "too large", &|n| format!("tick -> {}", vec!["deny h"; n].join(", ")));
    assert_limit(120, "too large", &|n| format!("tick -> {}", vec!["ignore"; n].join(" | ")));
    assert_limit(64, "too many invariants and claims", &|n| {
        (1..n).map(|n| format!("invariant i{n}: 1 = 1\n")).chain(["claim c: true".into()]).collect()
    });
}

#[test]
fn an_uncovered_input_comes_with_a_trace() {
    let text = Spec::builtin_text("index").unwrap().replace("  request i -> deny i\n", "");
    let expected = "the spec `index` has no rule for `request 0` in state `busy_j`\n  \
                    after: request 0, request 2, free 0\n  priorities: 1,1,2,2,2,2\n";
    assert!(error(&text).to_string().starts_with(expected), "{}", error(&text));
}

#[test]
fn endless_internal_steps_come_with_a_trace() {
    let message =
        error("spec a extends fifo\nstate held(h)\ninternal for p in waiters -> rescind h").to_string();
    for part in ["internal steps forever in state `held`", "after: request 0, request 1\n", "test.spec:3"] {
        assert!(message.contains(part), "{message}");
    }
}

#[test]
fn wrong_names_and_settings() {
    for (name, settings, cause) in [
        ("lifo", "", "the built-in specs are index, fifo, priority"),
        ("fifo", "slots=4", "the parameters are capacity, full"),
        ("fifo", "capacity=many", "set it to a number or `unbounded`"),
        ("fifo", "capacity=4,5", "set it to a number or `unbounded`"),
        ("fifo", "full=7", "a code such as `error:16`"),
        ("fifo", "misuse=deny", "`invalid-number` cannot be `deny`"),
        ("lease", "ticks=0", "at least 1"),
        ("lease", "ticks=unbounded", "from 0 to 65535"),
    ] {
        let message = Spec::builtin(name, &params(settings)).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn a_spec_with_one_word_missing_compiles_or_is_refused_with_a_place() {
    for name in ["try-lock", "index"] {
        let text = Spec::builtin_text(name).unwrap();
        for (start, _) in text.match_indices([' ', '\n']).filter(|(at, _)| !text[at + 1..].starts_with(' ')) {
            let end = text[start + 1..].find([' ', '\n']).map_or(text.len(), |length| start + 1 + length);
            if let Err(error) = Spec::parse("test.spec", &[&text[..start], &text[end..]].concat(), &[]) {
                let message = error.to_string();
                assert!(message.contains("test.spec:") || message.contains("in state"), "{message}");
            }
        }
    }
}

#[test]
fn a_misspelt_override_is_refused() {
    assert_refused("spec a extends fifo\nparam invalid_number = ignore", "invalid-number");
    assert_refused("spec a extends fifo\nstate hled(holder)", "`hled` is new, and nothing uses it");
    let used =
        "spec a extends fifo\nparam room = 2\nstate held(h)\n request p if size(waiters) >= room -> deny p";
    assert!(Spec::parse("test.spec", used, &[]).is_ok());
}
