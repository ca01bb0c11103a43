//! Parameters: their declarations, the user's settings, and the values that result.

use super::Parsed;
use super::table::{Table, fresh_name};
use crate::Status;
use crate::spec::guard::UNBOUNDED;
use crate::spec::{Returns, SpecError};
use crate::syntax::{Source, Token, Tokens};
use std::fmt;

const MAX_PARAMETERS: usize = 64;

/// The parameter that tells monitors whether a waiter's free ends its wait.
const WITHDRAWAL: &str = "withdrawal";

/// The parameter that says what an input with an invalid number does.
const INVALID_NUMBER: &str = "invalid-number";

/// A whole answer to an input, which a parameter can stand for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Answer {
    Forbid,
    Ignore,
    Deny,
    Refuse,
    Error(Option<i32>),
}

impl Answer {
    pub fn returns(self) -> Returns {
        match self {
            Self::Forbid | Self::Ignore | Self::Deny => Returns::Ok,
            Self::Refuse => Returns::Code(Status::REFUSED.0),
            Self::Error(code) => code.map_or(Returns::AnyError, Returns::Code),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Value {
    Number(u32),
    Flag(bool),
    Answer(Answer),
}

impl Value {
    const WORDS: [(&str, Self); 8] = [
        ("unbounded", Self::Number(UNBOUNDED)),
        ("yes", Self::Flag(true)),
        ("no", Self::Flag(false)),
        ("forbid", Self::Answer(Answer::Forbid)),
        ("ignore", Self::Answer(Answer::Ignore)),
        ("deny", Self::Answer(Answer::Deny)),
        ("refuse", Self::Answer(Answer::Refuse)),
        ("error", Self::Answer(Answer::Error(None))),
    ];

    /// Takes a literal value, if one is next.
    fn eat(tokens: &mut Tokens) -> Parsed<Option<Self>> {
        if let Some(number) = tokens.eat_number() {
            return Ok(Some(Self::Number(number)));
        }
        let value = Self::WORDS.into_iter().find(|(word, _)| tokens.eat(word)).map(|(_, value)| value);
        if value == Some(Self::Answer(Answer::Error(None)))
            && (tokens.eat(":") || tokens.at("-") || matches!(tokens.peek(), Token::Number(_)))
        {
            return Ok(Some(Self::Answer(Answer::Error(Some(error_code(tokens)?)))));
        }
        Ok(value)
    }

    /// Reads a text that is one literal value.
    fn read(text: &str) -> Option<Self> {
        let source = Source::new("", text);
        let mut tokens = Tokens::new(&source).ok()?;
        let value = Self::eat(&mut tokens).ok()?;
        tokens.eat_newline();
        value.filter(|_| tokens.at_end())
    }

    /// The values of its type, in words.
    fn kind(self) -> &'static str {
        match self {
            Self::Number(_) => "a number or `unbounded`",
            Self::Flag(_) => "`yes` or `no`",
            Self::Answer(_) => "`forbid`, `ignore`, `deny`, `refuse`, `error` or a code such as `error:16`",
        }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match (Self::WORDS.iter().find(|(_, value)| value == self), self) {
            (Some((word, _)), _) => f.write_str(word),
            (None, Self::Number(number)) => number.fmt(f),
            (None, Self::Answer(Answer::Error(Some(code)))) => write!(f, "error:{code}"),
            (None, _) => unreachable!("every other value has a word"),
        }
    }
}

fn error_code(tokens: &mut Tokens) -> Parsed<i32> {
    let sign = if tokens.eat("-") { -1 } else { 1 };
    let number = tokens.eat_number().ok_or_else(|| tokens.expected("an error code"))?;
    i32::try_from(sign * i64::from(number)).ok().filter(|&code| code != Status::OK.0).ok_or_else(|| {
        tokens.error(tokens.previous(), "this is no error code").help("a code is a C `int` other than 0")
    })
}

#[derive(Clone, Copy)]
enum Fallback {
    Value(Value),
    /// The value of a parameter that was declared earlier, so that there are no cycles.
    Parameter(usize),
}

struct Parameter {
    default: Fallback,
    least: u32,
    setting: Option<Value>,
}

pub(super) struct Parameters(Table<Parameter>);

impl Parameters {
    pub fn new() -> Self {
        Self(Table::new("parameter", MAX_PARAMETERS))
    }

    /// Reads `NAME = VALUE [at least N]`. A name that is declared already gets a new default.
    pub fn declare(&mut self, tokens: &mut Tokens) -> Parsed<()> {
        let name = fresh_name(tokens, |_| false)?;
        let known = self.0.find(&name.0);
        tokens.expect("=")?;
        let start = tokens.span();
        let default = match Value::eat(tokens)? {
            Some(value) => Fallback::Value(value),
            None => match self.0.eat(tokens) {
                Some(other) if known.is_none_or(|index| other < index) => Fallback::Parameter(other),
                _ => {
                    let help = "write a number, `unbounded`, `yes`, `no`, an answer such as `ignore`, \
                                or a parameter that is declared before this one";
                    return Err(tokens.error(start, format!("`{}` needs a value", name.0)).help(help));
                }
            },
        };
        let (span, value) = (start.to(tokens.previous()), self.resolve(default));
        let mut least = known.map_or(0, |index| self.0[index].least);
        if tokens.eat("at") {
            tokens.expect("least")?;
            least = tokens.eat_number().ok_or_else(|| tokens.expected("a number"))?;
        }
        let like = match (known, name.0.as_str()) {
            (Some(index), _) => self.value(index),
            (None, WITHDRAWAL) => Value::Flag(true),
            (None, INVALID_NUMBER) => Value::Answer(Answer::Forbid),
            (None, _) => value,
        };
        if value.kind() != like.kind() {
            let message = format!("`{}` cannot be `{value}`", name.0);
            return Err(tokens.error(span, message).help(format!("write {}", like.kind())));
        }
        self.0.declare(tokens, name, Parameter { default, least, setting: None })?;
        tokens.expect_newline()
    }

    /// Applies the user's settings, and checks the values that result.
    pub fn set(&mut self, spec: &str, settings: &[(String, String)]) -> Result<(), SpecError> {
        for (name, text) in settings {
            let index = self.0.find(&name.trim().to_ascii_lowercase()).ok_or_else(|| {
                SpecError::Other(format!("the spec `{spec}` has no parameter `{name}`: {}", self.0.choices()))
            })?;
            let kind = self.value(index).kind();
            let value = Value::read(text).filter(|value| value.kind() == kind);
            self.0[index].setting = Some(value.ok_or_else(|| rejected(name, text, kind))?);
        }
        for (index, name) in self.0.names().enumerate() {
            let (value, least) = (self.value(index), self.0[index].least);
            if matches!(value, Value::Number(number) if number < least) {
                return Err(rejected(name, value, &format!("at least {least}")));
            }
            if name == INVALID_NUMBER && value == Value::Answer(Answer::Deny) {
                return Err(rejected(name, value, "`forbid`, `ignore`, `refuse` or `error`"));
            }
        }
        Ok(())
    }

    fn value(&self, index: usize) -> Value {
        self.0[index].setting.unwrap_or_else(|| self.resolve(self.0[index].default))
    }

    fn resolve(&self, default: Fallback) -> Value {
        match default {
            Fallback::Value(value) => value,
            Fallback::Parameter(index) => self.value(index),
        }
    }

    /// Whether the name is declared, or has a meaning of its own.
    pub fn is_known(&self, name: &str) -> bool {
        self.0.find(name).is_some() || [WITHDRAWAL, INVALID_NUMBER].contains(&name)
    }

    pub fn choices(&self) -> String {
        self.0.choices()
    }

    pub fn get(&self, name: &str) -> Option<Value> {
        self.0.find(name).map(|index| self.value(index))
    }

    /// Takes a literal value or a parameter, if one is next.
    pub fn eat(&self, tokens: &mut Tokens) -> Parsed<Option<Value>> {
        Ok(Value::eat(tokens)?.or_else(|| self.0.eat(tokens).map(|index| self.value(index))))
    }

    pub fn withdrawal(&self) -> bool {
        self.get(WITHDRAWAL) != Some(Value::Flag(false))
    }

    pub fn invalid(&self) -> Option<Returns> {
        match self.get(INVALID_NUMBER)? {
            Value::Answer(Answer::Ignore) => Some(Returns::OkOrRefused),
            Value::Answer(answer) if answer != Answer::Forbid => Some(answer.returns()),
            _ => None,
        }
    }

    /// Each parameter, with its value.
    pub fn values(&self) -> Vec<(String, String)> {
        self.0.names().enumerate().map(|(index, name)| (name.into(), self.value(index).to_string())).collect()
    }

    /// A line for each setting that differs from the default.
    pub fn settings(&self) -> Vec<String> {
        let describe = |(name, parameter): (&str, &Parameter)| {
            let default = self.resolve(parameter.default);
            let value = parameter.setting.filter(|&value| value != default)?;
            Some(format!("{name} = {value}, in place of {default}"))
        };
        self.0.names().zip(self.0.values()).filter_map(describe).collect()
    }
}

fn rejected(name: &str, value: impl fmt::Display, wanted: &str) -> SpecError {
    SpecError::Other(format!("the parameter `{name}` cannot be `{value}`: set it to {wanted}"))
}
