//! A log as JSON Lines.

use super::{Lines, Record, Visit};
use crate::log::Flaw;
use crate::log::dialect::Dialect;
use crate::log::mark::{Mark, carry};
use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;
use smallvec::SmallVec;
use std::borrow::Cow;
use std::fmt;

/// Reads from the current line on. Returns the last line, if it is torn.
pub(super) fn read(
    mut lines: Lines,
    dialect: &Dialect,
    visit: &mut dyn FnMut(&Record) -> Visit,
) -> Result<Option<u64>, Flaw> {
    let mut columns = Vec::new();
    loop {
        let line = lines.number;
        let Object(members) = match serde_json::from_str(lines.line.trim()) {
            Ok(object) => object,
            Err(_) if lines.text.get_ref().is_torn() => return Ok(Some(line)),
            Err(error) => {
                let column = error.column();
                let message =
                    format!("this is not a JSON object (see column {column}): write one on each line");
                return Err(Flaw::new(line, message));
            }
        };
        let mut known = [&b""[..]; 4];
        columns.clear();
        for [key, value] in &members {
            match dialect.column(key) {
                Some(column) => known[column as usize] = value.trim().as_bytes(),
                None => carry(&mut columns, key, value.as_bytes()),
            }
        }
        let [event, process, resource, time] = known;
        columns.splice(..0, time.iter().copied());
        let mark = Mark { line, columns: &columns };
        let flow = visit(&Record {
            event,
            process,
            resource,
            tidy: |field| field,
            mark,
            is_unfinished: false,
            stops_in: None,
        })?;
        drop(members);
        if flow.is_break() || !lines.advance()? {
            return Ok(None);
        }
    }
}

/// The key and the value of each member, as text that is borrowed unless it has escapes.
#[derive(Default)]
struct Object<'a>(SmallVec<[[Cow<'a, str>; 2]; 6]>);

#[derive(serde::Deserialize)]
struct Borrowed<'a>(#[serde(borrow)] Cow<'a, str>);

impl<'a> Deserialize<'a> for Object<'a> {
    fn deserialize<D: Deserializer<'a>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self::default())
    }
}

impl<'a> Visitor<'a> for Object<'a> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<M: MapAccess<'a>>(mut self, mut map: M) -> Result<Self, M::Error> {
        while let Some((Borrowed(key), value)) = map.next_entry::<_, &RawValue>()? {
            let value = match value.get() {
                "null" => "".into(),
                text if text.starts_with('"') => {
                    serde_json::from_str::<Borrowed>(text).map_err(serde::de::Error::custom)?.0
                }
                other => other.into(),
            };
            self.0.push([key, value]);
        }
        Ok(self)
    }
}
