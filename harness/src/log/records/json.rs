//! A log as JSON Lines.

use super::Record;
use crate::log::Flaw;
use crate::log::dialect::{Column, Dialect, Meanings};
use crate::log::mark::{Mark, carry};
use crate::log::text::Lines;
use serde::de::{Deserializer, Error, MapAccess, Visitor};
use serde_json::value::RawValue;
use std::borrow::Cow;
use std::fmt;

pub(in crate::log) struct Objects<'a> {
    lines: Lines<'a>,
    /// Whether the current line has been given out.
    is_spent: bool,
    members: Members<'a>,
    meanings: Meanings<'a>,
}

/// The values of one object, as text.
struct Members<'a> {
    dialect: &'a Dialect,
    /// By [`Column`].
    known: [Vec<u8>; 4],
    others: Vec<u8>,
    /// The keys that lead to the object that is being read, each with a dot after it.
    path: String,
}

#[derive(serde::Deserialize)]
struct Borrowed<'a>(#[serde(borrow)] Cow<'a, str>);

impl<'a> Objects<'a> {
    /// Reads from the current line on.
    pub(super) fn new(lines: Lines<'a>, dialect: &'a Dialect) -> Self {
        let (known, others, path) = Default::default();
        Self {
            lines,
            is_spent: false,
            members: Members { dialect, known, others, path },
            meanings: Meanings::new(dialect),
        }
    }

    #[inline(never)]
    pub(super) fn next(&mut self) -> Result<Option<Record<'_>>, Flaw> {
        while self.is_spent {
            if !self.lines.advance()? {
                return Ok(None);
            }
            self.is_spent = self.lines.line.starts_with('#');
        }
        self.is_spent = true;
        let (Lines { line: text, number: line, .. }, members) = (&self.lines, &mut self.members);
        members.clear();
        let is_unfinished = match members.read(text) {
            Ok(()) => false,
            Err(_) if !text.ends_with('\n') => {
                members.clear();
                true
            }
            Err(error) => {
                let place = if error.is_eof() {
                    "it stops short".into()
                } else {
                    format!("see column {}", error.column())
                };
                let message = format!("this is not a JSON object ({place}): write one on each line");
                return Err(Flaw::new(*line, message));
            }
        };
        members.known[Column::Time as usize].extend_from_slice(&members.others);
        let [event, process, resource, columns] = &members.known;
        let mark = Mark { line: *line, columns };
        Ok(Some(Record {
            event,
            meaning: self.meanings.get(event, <[u8]>::trim_ascii),
            process,
            resource,
            tidy: <[u8]>::trim_ascii,
            mark,
            is_unfinished,
            stops_in: None,
        }))
    }
}

impl Members<'_> {
    fn clear(&mut self) {
        self.known.iter_mut().for_each(Vec::clear);
        self.others.clear();
    }

    fn read(&mut self, object: &str) -> serde_json::Result<()> {
        let mut json = serde_json::Deserializer::from_str(object);
        json.deserialize_map(self)?;
        json.end()
    }

    fn add(&mut self, key: &str, json: &str) -> serde_json::Result<()> {
        let value = match json.as_bytes() {
            b"null" => return Ok(()),
            [b'{', ..] if self.dialect.looks_into(&format!("{}{key}.", self.path)) => {
                let inner = format!("{}{key}.", self.path);
                let outer = std::mem::replace(&mut self.path, inner);
                let result = self.read(json);
                self.path = outer;
                return result;
            }
            [b'"', plain @ .., b'"'] if !plain.contains(&b'\\') => Cow::Borrowed(plain),
            [b'"', ..] => serde_json::from_str::<String>(json)?.into_bytes().into(),
            other => other.into(),
        };
        let key = if self.path.is_empty() { Cow::Borrowed(key) } else { [&self.path, key].concat().into() };
        match self.dialect.column(&key) {
            Some(column) => (*value).clone_into(&mut self.known[column as usize]),
            None => carry(&mut self.others, &key, &value),
        }
        Ok(())
    }
}

impl<'de> Visitor<'de> for &mut Members<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<M: MapAccess<'de>>(self, mut map: M) -> Result<(), M::Error> {
        while let Some((Borrowed(key), value)) = map.next_entry::<_, &RawValue>()? {
            self.add(&key, value.get()).map_err(M::Error::custom)?;
        }
        Ok(())
    }
}
