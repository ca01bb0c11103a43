//! The tokens and the errors that specs and properties share.

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use std::fmt;

/// Longest first, so that `<->` is not read as `<`.
const PUNCTUATION: [&str; 29] = [
    "<->", "->", ":=", "==", "!=", "<=", ">=", "&&", "||", "(", ")", "[", "]", "{", "}", ",", ":", ";", ".",
    "=", "<", ">", "!", "&", "|", "+", "-", "*", "?",
];

/// A text, with the name by which errors refer to it.
#[derive(Clone, Debug)]
pub struct Source {
    name: String,
    text: String,
}

impl Source {
    /// The longest text that is read, in bytes.
    pub(crate) const MAX_BYTES: usize = 1 << 20;

    /// Drops a byte order mark, and reads CRLF as LF.
    pub fn new(name: impl Into<String>, text: impl AsRef<str>) -> Self {
        let text = text.as_ref().trim_start_matches('\u{feff}').replace("\r\n", "\n");
        Self { name: name.into(), text }
    }

    /// The name, usually of a file.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The whole text.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The text of a span, as it was written.
    pub fn slice(&self, span: Span) -> &str {
        &self.text[span.start..span.end]
    }

    /// The same on one line, and without comments.
    pub(crate) fn code(&self, span: Span) -> String {
        let lines = self.slice(span).lines().filter_map(|line| line.split('#').next());
        lines.flat_map(str::split_whitespace).collect::<Vec<_>>().join(" ")
    }

    /// The line on which a span starts, from 1.
    pub fn line(&self, span: Span) -> usize {
        1 + self.text[..span.start].matches('\n').count()
    }

    /// An error that points at a span.
    pub fn error(&self, span: Span, message: impl Into<String>) -> SyntaxError {
        let start = self.text[..span.start].rfind('\n').map_or(0, |at| at + 1);
        let end = self.text[span.end..].find('\n').map_or(self.text.len(), |at| span.end + at);
        SyntaxError(Box::new(Diagnostic {
            file: self.name.clone(),
            line: self.line(span),
            excerpt: self.text[start..end].to_owned(),
            span: Span { start: span.start - start, end: span.end - start },
            message: message.into(),
            help: None,
        }))
    }
}

/// A range of bytes in a [`Source`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Span {
    /// The first byte.
    pub start: usize,
    /// The byte after the last.
    pub end: usize,
}

impl Span {
    /// From the start of this span to the end of a later one.
    pub fn to(self, later: Self) -> Self {
        Self { start: self.start, end: later.end.max(self.end) }
    }
}

/// A mistake in a spec or a property. It is displayed with an excerpt of the source.
#[derive(Clone, PartialEq, Eq)]
pub struct SyntaxError(Box<Diagnostic>);

#[derive(Clone, PartialEq, Eq)]
struct Diagnostic {
    file: String,
    line: usize,
    excerpt: String,
    /// Within the excerpt.
    span: Span,
    message: String,
    help: Option<String>,
}

impl SyntaxError {
    /// Adds the remedy.
    #[must_use]
    pub fn help(mut self, help: impl Into<String>) -> Self {
        self.0.help = Some(help.into());
        self
    }

    /// The cause, without the excerpt.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// The line of the mistake, from 1.
    pub fn line(&self) -> usize {
        self.0.line
    }
}

impl fmt::Display for SyntaxError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Diagnostic { file, line, excerpt, span, message, help } = &*self.0;
        let snippet = Snippet::source(excerpt)
            .path(file)
            .line_start(*line)
            .annotation(AnnotationKind::Primary.span(span.start..span.end));
        let report = Level::ERROR
            .primary_title(message)
            .element(snippet)
            .elements(help.iter().map(|help| Level::HELP.message(help)));
        f.write_str(&Renderer::plain().render(&[report]))
    }
}

/// The same as `Display`, so that `unwrap` in a test shows the excerpt.
impl fmt::Debug for SyntaxError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for SyntaxError {}

/// The smallest part of a source that has a meaning.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Token {
    /// Letters and digits, with underscores and inner hyphens, in lower case.
    Word(String),
    /// A decimal number.
    Number(u32),
    /// What stands between two double quotes on one line.
    Text(String),
    /// An operator, a bracket or a separator.
    Punctuation(&'static str),
    /// One or more line breaks. The last line always has one.
    Newline,
    /// The end of the source.
    End,
}

impl Token {
    /// Whether this is the given word, in lower case, or punctuation.
    pub fn is(&self, spelling: &str) -> bool {
        match self {
            Self::Word(word) => word == spelling,
            Self::Punctuation(mark) => *mark == spelling,
            _ => false,
        }
    }
}

/// Reads the token that starts at a byte, which is not blank.
fn scan(source: &Source, start: usize) -> Result<(Token, Span), SyntaxError> {
    let rest = &source.text[start..];
    let span = |length| Span { start, end: start + length };
    let in_word = |c: char| c.is_ascii_alphanumeric() || c == '_';
    if rest.starts_with(|c: char| c.is_ascii_digit()) {
        let span = span(rest.find(|c| !in_word(c)).unwrap_or(rest.len()));
        let digits = source.slice(span);
        let number = digits.parse().map_err(|_| {
            let help = format!("write a decimal number from 0 to {}", u32::MAX);
            source.error(span, format!("cannot read the number `{digits}`")).help(help)
        })?;
        Ok((Token::Number(number), span))
    } else if rest.starts_with(in_word) {
        let ends =
            |&(at, c): &(usize, char)| !(in_word(c) || c == '-' && rest[at + 1..].starts_with(in_word));
        let length = rest.char_indices().find(ends).map_or(rest.len(), |(at, _)| at);
        Ok((Token::Word(rest[..length].to_ascii_lowercase()), span(length)))
    } else if let Some(inside) = rest.strip_prefix('"') {
        match inside.find(['"', '\n']).filter(|&at| inside[at..].starts_with('"')) {
            Some(length) => Ok((Token::Text(inside[..length].to_owned()), span(length + 2))),
            None => Err(source
                .error(span(1), "this quote is never closed")
                .help("end the text with `\"` on the same line")),
        }
    } else if let Some(mark) = PUNCTUATION.into_iter().find(|mark| rest.starts_with(mark)) {
        Ok((Token::Punctuation(mark), span(mark.len())))
    } else {
        let stray = rest.chars().next().unwrap_or_default();
        Err(source
            .error(span(stray.len_utf8()), format!("unexpected character {stray:?}"))
            .help("names and operators are ASCII, and a comment starts with `#`"))
    }
}

/// A cursor over the tokens of a source. It stays on [`Token::End`] once it is there.
#[derive(Clone, Debug)]
pub(crate) struct Tokens<'a> {
    source: &'a Source,
    tokens: Vec<(Token, Span)>,
    next: usize,
}

impl<'a> Tokens<'a> {
    /// Splits the whole source, without its comments and blank lines.
    pub fn new(source: &'a Source) -> Result<Self, SyntaxError> {
        let text = source.text();
        if text.len() > Source::MAX_BYTES {
            let message = format!("the text is longer than {} bytes", Source::MAX_BYTES);
            return Err(source.error(Span::default(), message).help("is this the right file?"));
        }
        let mut tokens: Vec<(Token, Span)> = Vec::new();
        let mut start = 0;
        for line in text.split('\n') {
            let (end, count) = (start + line.len(), tokens.len());
            loop {
                let rest = text[start..end].trim_start();
                if rest.is_empty() || rest.starts_with('#') {
                    break;
                }
                let (token, span) = scan(source, end - rest.len())?;
                tokens.push((token, span));
                start = span.end;
            }
            if tokens.len() > count {
                tokens.push((Token::Newline, Span { start, end: start }));
            }
            start = end + 1;
        }
        tokens.push((Token::End, tokens.last().map_or(Span::default(), |last| last.1)));
        Ok(Self { source, tokens, next: 0 })
    }

    /// What is being read.
    pub fn source(&self) -> &'a Source {
        self.source
    }

    /// The next token.
    pub fn peek(&self) -> &Token {
        self.peek_at(0)
    }

    /// The token so many places after the next.
    pub(crate) fn peek_at(&self, ahead: usize) -> &Token {
        self.tokens.get(self.next + ahead).map_or(&Token::End, |token| &token.0)
    }

    /// Where the next token is.
    pub fn span(&self) -> Span {
        self.tokens[self.next].1
    }

    /// Where the last token taken is.
    pub(crate) fn previous(&self) -> Span {
        self.tokens[self.next.saturating_sub(1)].1
    }

    /// Takes the next token.
    pub fn advance(&mut self) -> Token {
        let token = self.peek().clone();
        self.next += usize::from(token != Token::End);
        token
    }

    /// Whether no token is left.
    pub(crate) fn at_end(&self) -> bool {
        *self.peek() == Token::End
    }

    /// Whether the next token is this word or punctuation.
    pub fn at(&self, spelling: &str) -> bool {
        self.peek().is(spelling)
    }

    /// Takes this word or punctuation, if it is next.
    pub(crate) fn eat(&mut self, spelling: &str) -> bool {
        let found = self.at(spelling);
        self.next += usize::from(found);
        found
    }

    /// Takes a line break, with any blank lines after it, if it is next.
    pub(crate) fn eat_newline(&mut self) -> bool {
        let found = *self.peek() == Token::Newline;
        self.next += usize::from(found);
        found
    }

    /// Takes a quoted text, if it is next.
    pub(crate) fn eat_text(&mut self) -> Option<String> {
        let Token::Text(text) = self.peek().clone() else { return None };
        self.next += 1;
        Some(text)
    }

    /// Takes a number, if it is next.
    pub(crate) fn eat_number(&mut self) -> Option<u32> {
        let Token::Number(number) = *self.peek() else { return None };
        self.next += 1;
        Some(number)
    }

    /// Takes this word or punctuation, which must be next.
    pub fn expect(&mut self, spelling: &str) -> Result<Span, SyntaxError> {
        match self.eat(spelling) {
            true => Ok(self.previous()),
            false => Err(self.expected(&format!("`{spelling}`"))),
        }
    }

    /// Takes the end of the line, which must be next.
    pub(crate) fn expect_newline(&mut self) -> Result<(), SyntaxError> {
        match self.eat_newline() || self.at_end() {
            true => Ok(()),
            false => Err(self.expected("the end of the line")),
        }
    }

    /// Takes a word, which must be next. `what` describes it, as in "a name".
    pub fn word(&mut self, what: &str) -> Result<(String, Span), SyntaxError> {
        let Token::Word(word) = self.peek().clone() else { return Err(self.expected(what)) };
        self.next += 1;
        Ok((word, self.previous()))
    }

    /// An error that points at a span.
    pub fn error(&self, span: Span, message: impl Into<String>) -> SyntaxError {
        self.source.error(span, message)
    }

    /// The error "expected `what`, found" the next token.
    pub fn expected(&self, what: &str) -> SyntaxError {
        let found = match self.peek() {
            Token::Newline => "the end of the line".to_owned(),
            Token::End => "the end of the text".to_owned(),
            _ => format!("`{}`", self.source.slice(self.span())),
        };
        self.error(self.span(), format!("expected {what}, found {found}"))
    }
}
