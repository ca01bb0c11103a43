//! What the parser accepts, and what it says of the rest.

use super::property;
use crate::ltl::parser::Declaration;
use crate::ltl::{Property, Symmetry};
use crate::syntax::{Source, SyntaxError, Tokens};

fn error(text: &str) -> SyntaxError {
    Property::parse_all("mine.ltl", text).unwrap_err()
}

#[test]
fn spellings_and_precedence() {
    let tree = |formula: &str| {
        let source = Source::new("test.ltl", format!("property a for p on r: {formula}"));
        Declaration::parse_all(&mut Tokens::new(&source).unwrap())
            .unwrap()
            .remove(0)
            .clauses
            .remove(0)
            .formula
    };
    for (short, long) in [
        ("GF tick", "always (eventually tick)"),
        ("!tick U free(p) & true", "((not tick) until free(p, r)) and true"),
        ("tick | tick & free(p) -> tick <-> false", "((tick or (tick && free(p))) implies tick) iff false"),
        ("tick -> free(p) -> tick", "tick->(free(p)->tick)"),
        ("tick W free(p) r tick", "tick unless (free(p) releases tick)"),
        ("was nobody-waits(r)", "!was pending(anyone)"),
        ("(tick\n & # why\n\n tick\n)", "tick & tick"),
    ] {
        assert_eq!(tree(short), tree(long), "{short}");
    }
}

#[test]
fn a_property_keeps_its_words_whatever_the_layout() {
    let text = "\u{feff}# mine\r\nProperty Polite \"No # denial\"\r\n\tfor p: # all\r\n\t\tG !deny(p)\r\n";
    let polite = property(text);
    assert_eq!(
        (polite.name(), polite.meaning(), polite.formula()),
        ("polite", "No # denial", "for p: G !deny(p)")
    );
    assert_eq!(property("property quiet: G !tick").meaning(), "G !tick");
}

#[test]
fn symmetry_follows_the_guard() {
    for (guard, symmetry) in [
        ("p != q", Symmetry::Full),
        ("p != q and not p outranks q", Symmetry::ByPriority),
        ("p < q", Symmetry::None),
        ("p outranks 0", Symmetry::None),
    ] {
        assert_eq!(property(&format!("property a for p, q where {guard}: true")).symmetry(), symmetry);
    }
}

#[test]
fn an_error_shows_place_cause_and_remedy() {
    let expected = "\
error: unknown process variable `q`
 --> mine.ltl:2:27
  |
2 | property a for p: F grant(q)
  |                           ^
  |
  = help: declare it before the colon, as in `for q:`";
    assert_eq!(error("# é\nproperty a for p: F grant(q)\n").to_string(), expected);
}

#[test]
fn mistakes_are_named() {
    for (text, message) in [
        ("a for p G tick", "expected `:`, found `G`"),
        ("a: G(tick", "expected `)`, found the end of the text"),
        ("a: tick tick", "expected an operator or the end of the line, found `tick`"),
        ("a: tick\n& tick", "expected `property`, found `&`"),
        ("a: granted(anyone)", "unknown event or state `granted`"),
        ("a: grant", "`grant` needs a process"),
        ("a: grant(0)", "expected a process variable, found `0`"),
        ("a: was grant(anyone)", "`grant` is not a state"),
        ("a: holds(another)", "`another` needs a process to differ from"),
        ("a for p: holds(p, r)", "unknown resource variable `r`"),
        ("a for p on r: holds(p, s)", "unknown resource variable `s`"),
        ("a for p, p: tick", "`p` already has a meaning"),
        ("a for p, q, s: tick", "a property has at most two process variables"),
        ("a for p where p = 1: tick", "expected a comparison, found `=`"),
        ("a for p where p < 99999999999: tick", "cannot read the number `99999999999`"),
        ("a \"open: tick", "this quote is never closed"),
        ("a: ¬tick", "unexpected character '¬'"),
        ("a: tick\nproperty a: tick", "`a` is declared twice"),
    ] {
        assert_eq!(error(&format!("property {text}")).message(), message);
    }
}

#[test]
fn an_unknown_word_is_answered_with_the_known_ones() {
    let help = "`was` goes before holds, pending, rescinded, idle, nobody-holds, nobody-waits";
    assert!(error("property a: was granted").to_string().ends_with(help));
}

#[test]
fn a_formula_may_have_as_many_terms_as_the_limit_says() {
    let negated = |times| format!("property a: {}tick", "! ".repeat(times));
    assert_eq!(property(&negated(99)).name(), "a");
    assert_eq!(error(&negated(100)).message(), "this has more than 100 terms");
}

#[test]
fn what_is_past_a_limit_is_refused() {
    let events = ["request", "free", "grant", "deny", "rescind"];
    let atoms = events.map(|event| format!("{event}(p) | {event}(q) | {event}(anyone)")).join(" | ");
    let wide = events.map(|event| format!("{event}(p) & {event}(q)")).join(" & ");
    for (text, message) in [
        (format!("property a: {}", "(".repeat(10_000)), "more than 100 terms"),
        (format!("property a: {} tick", "X".repeat(10_000)), "more than 100 terms"),
        (format!("property a for p where {}", "not ".repeat(10_000)), "more than 100 terms"),
        (format!("property a for p, q: {atoms}"), "at most 12 different"),
        (format!("property a: G(tick -> {} nobody-holds)", "X".repeat(30)), "too large"),
        (format!("property a: G(!tick | {} nobody-holds)", "X".repeat(11)), "too large"),
        (format!("property a for p, q: G(!tick | {} ({wide}))", "X".repeat(8)), "too large"),
        ((0..65).map(|n| format!("property a{n}: true\n")).collect(), "more than 64 properties"),
        ("\n".repeat(Source::MAX_BYTES + 1), "longer than"),
    ] {
        assert!(error(&text).to_string().contains(message), "{message}");
    }
}

#[test]
fn a_truncated_file_gives_an_error_with_its_name() {
    let text = "property a \"é\" for p, q on r where not (p outranks q): G(was idle(p, r) -> F grant(q))";
    let cuts = (1..text.len()).filter_map(|end| text.get(..end));
    cuts.for_each(|cut| assert!(error(cut).to_string().contains("mine.ltl:1:"), "{cut}"));
}

#[test]
fn the_examples_in_the_manual_compile() {
    let manual = include_str!("../../../../docs/specs.md");
    let examples: Vec<_> =
        manual.split("```ltl").skip(1).filter_map(|rest| rest.split("```").next()).collect();
    assert!(!examples.is_empty());
    for example in examples {
        assert!(!Property::parse_all("specs.md", example).unwrap().is_empty());
    }
}

#[test]
fn only_grants_frees_revokes_and_holds_can_be_read_from_holds_alone() {
    let reads_holds_only =
        |atom: &str| property(&format!("property a for p: G {atom}(p)")).reads_holds_only();
    assert!(["grant", "free", "revoke", "holds", "was holds"].into_iter().all(reads_holds_only));
    assert!(
        !["request", "deny", "rescind", "pending", "idle", "was rescinded"].into_iter().any(reads_holds_only)
    );
}

#[test]
fn an_atom_is_shown_as_it_is_written() {
    for atom in ["request(p)", "revoke(q)", "holds(anyone)", "was holds(another)", "was idle(q)", "tick"] {
        assert_eq!(property(&format!("property a for p, q: {atom}")).clauses()[0].atoms[0].to_string(), atom);
    }
}

#[test]
fn a_monitor_has_no_two_states_that_behave_alike() {
    let states = |formula| property(&format!("property a: {formula}")).clauses()[0].automaton.rows().count();
    // The largest that is allowed, with the state of a violated instance.
    assert_eq!(states("G(!tick | XXXXXXXXXX nobody-holds)"), 1024 + 1);
    // Violated, waiting and satisfied.
    assert_eq!(["F tick", "tick | X F tick"].map(states), [3, 3]);
}
