//! Patterns of tokens that occur all over the grammar.

use super::Parsed;
use crate::syntax::{Span, Token, Tokens};

/// Takes this mark, if it is next or starts the next line, which then continues this one.
pub(super) fn eat_continuing(tokens: &mut Tokens, mark: &str) -> bool {
    if tokens.peek_at(1).is(mark) {
        tokens.eat_newline();
    }
    tokens.eat(mark)
}

/// Takes one or more items, with a line break allowed on either side of each separator.
pub(super) fn separated<T>(
    tokens: &mut Tokens,
    separator: &str,
    mut item: impl FnMut(&mut Tokens) -> Parsed<T>,
) -> Parsed<Vec<T>> {
    let mut items = vec![item(tokens)?];
    while eat_continuing(tokens, separator) {
        tokens.eat_newline();
        items.push(item(tokens)?);
    }
    Ok(items)
}

/// Takes `(a, b, ...)`, if it is next.
pub(super) fn parenthesised<T>(
    tokens: &mut Tokens,
    item: impl FnMut(&mut Tokens) -> Parsed<T>,
) -> Parsed<Vec<T>> {
    if !tokens.eat("(") {
        return Ok(Vec::new());
    }
    let items = separated(tokens, ",", item)?;
    tokens.expect(")")?;
    Ok(items)
}

pub(super) fn skip_line(tokens: &mut Tokens) {
    while !matches!(tokens.advance(), Token::Newline | Token::End) {}
}

/// The text from `start` to the last token taken, on one line and without comments.
pub(super) fn text_since(tokens: &Tokens, start: Span) -> String {
    tokens.source().code(start.to(tokens.previous()))
}
