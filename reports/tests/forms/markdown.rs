//! Markdown, as an independent parser reads it.

use crate::*;
use pulldown_cmark::{Event, Options, Parser};

/// The kinds of markup in a document, and its text.
fn parse(markdown: &str) -> (Vec<String>, String) {
    let (mut markup, mut text) = (Vec::new(), String::new());
    for event in Parser::new_ext(markdown, Options::all() - Options::ENABLE_SMART_PUNCTUATION) {
        match event {
            Event::Text(part) => text += &part,
            other => markup.push(format!("{other:?}")),
        }
    }
    (markup, text)
}

#[test]
fn every_part() {
    insta::assert_snapshot!(full("wheels").to_markdown());
}

#[test]
fn names_add_no_markup() {
    let (plain, _) = parse(&full("wheels").to_markdown());
    for name in [AWKWARD, "```\n# a", "1. a", "- a", "+ a", "> a", "    a", "---", "a {b}"] {
        let markdown = full(name).to_markdown();
        assert_no_control_characters(&markdown);
        let (markup, text) = parse(&markdown);
        assert_eq!(markup, plain, "{markdown}");
        assert!(text.starts_with(printable(name).trim()), "{text}");
    }
}
