//! A log as JSON Lines.

use super::{Line, Lines, Record};
use crate::log::Flaw;
use crate::log::dialect::{Column, Dialect};
use crate::log::mark::Mark;
use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;
use smallvec::SmallVec;
use std::borrow::Cow;
use std::fmt;

pub(in crate::log) struct Objects<'a> {
    lines: Lines<'a>,
    /// The line that gave the format away has not been handed out yet.
    at_first: bool,
    /// By [`Column`].
    values: [String; 4],
}

impl<'a> Objects<'a> {
    pub(super) fn new(lines: Lines<'a>) -> Self {
        Self { lines, at_first: true, values: Default::default() }
    }

    pub fn next(&mut self, dialect: &Dialect) -> Result<Line<'_>, Flaw> {
        if !std::mem::take(&mut self.at_first) && !self.lines.advance()? {
            return Ok(Line::End);
        }
        let line = self.lines.number;
        let Object(mut members) = match serde_json::from_str(self.lines.line.trim()) {
            Ok(object) => object,
            Err(_) if self.lines.text.get_ref().is_torn() => return Ok(Line::Torn(line)),
            Err(error) => {
                let column = error.column();
                let message =
                    format!("this is not a JSON object (see column {column}): write one on each line");
                return Err(Flaw::new(line, message));
            }
        };
        self.values.iter_mut().for_each(String::clear);
        members.retain(|[key, value]| {
            let column = dialect.column(key);
            column.inspect(|&column| value.trim().clone_into(&mut self.values[column as usize])).is_none()
        });
        let [event, process, resource, time] =
            Column::ALL.map(|column| self.values[column as usize].as_bytes());
        let others = members.iter().map(|member| member.each_ref().map(|text| text.as_bytes()));
        Ok(Line::Record(Record {
            event,
            process,
            resource,
            mark: Mark::new(line, time, others),
            is_unfinished: false,
            stops_in: None,
        }))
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
