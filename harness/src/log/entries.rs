//! Turns the records of a log into inputs and replies, with numbers for its names.

use super::Flaw;
use super::dialect::{Column, Dialect, Meaning};
use super::mark::Mark;
use super::records::{Line, Record, Records};
use super::roll::Roll;
use arbcheck_oracles::{Input, Reply};
use std::io::Read;

#[derive(Clone, Copy)]
pub(super) enum Event {
    Input(Input),
    Reply(Reply),
}

/// Who and what a log has mentioned so far.
pub(super) struct Rolls {
    pub processes: Roll,
    pub resources: Roll,
}

pub(super) struct Entries<'a> {
    records: Records<'a>,
    dialect: Dialect,
    pub rolls: Rolls,
    /// That of the last input.
    last_resource: i32,
    /// A last line that was cut short, and left out.
    pub torn: Option<u64>,
}

impl<'a> Entries<'a> {
    pub fn new(source: impl Read + 'a, dialect: Dialect, processes: Roll) -> Result<Self, Flaw> {
        let rolls = Rolls { processes, resources: Roll::open_to_resources() };
        Ok(Self { records: Records::new(source, &dialect)?, dialect, rolls, last_resource: -1, torn: None })
    }

    #[inline]
    pub fn next(&mut self) -> Result<Option<(Event, Mark)>, Flaw> {
        loop {
            let line = match self.records.next(&self.dialect)? {
                Line::End => return Ok(None),
                Line::Torn(line) => line,
                Line::Record(record)
                    if record.is_unfinished
                        && self.rolls.may_be_cut(&record, &self.dialect, self.last_resource) =>
                {
                    record.mark.line
                }
                Line::Record(record) => match self.rolls.event(&record, &self.dialect) {
                    Ok(Some(event)) => {
                        if let Event::Input(input) = event {
                            self.last_resource = input.resource;
                        }
                        return Ok(Some((event, record.mark)));
                    }
                    Ok(None) => continue,
                    Err(_) if is_cut(&record) => record.mark.line,
                    Err(message) => return Err(Flaw::new(record.mark.line, message)),
                },
            };
            self.torn = Some(line);
        }
    }
}

/// Whether the end of the log can be why this record makes no sense.
fn is_cut(record: &Record) -> bool {
    let lacks_a_field = [record.event, record.process, record.resource].iter().any(|field| field.is_empty());
    record.is_unfinished && (record.stops_in == Some(Column::Event) || lacks_a_field)
}

impl Rolls {
    /// Whether the record stops at what may be only the start of a name.
    #[cold]
    fn may_be_cut(&self, record: &Record, dialect: &Dialect, last_resource: i32) -> bool {
        let is_reply = matches!(dialect.meaning(record.event), Ok(Meaning::Reply(_)));
        match record.stops_in {
            // A reply is about the resource of its input.
            Some(Column::Resource)
                if is_reply && self.resources.name(last_resource as usize).as_bytes() == record.resource =>
            {
                false
            }
            Some(Column::Process) => self.processes.extends(record.process),
            Some(Column::Resource) => self.resources.extends(record.resource),
            _ => false,
        }
    }

    /// `None` for a record that is to be ignored.
    #[inline(always)]
    fn event(&mut self, record: &Record, dialect: &Dialect) -> Result<Option<Event>, String> {
        let meaning = dialect.meaning(record.event)?;
        let (process, resource) = match meaning {
            Meaning::Ignore => return Ok(None),
            Meaning::Input(kind) if !kind.is_call() => (0, 0),
            _ => (self.processes.number(record.process)?, self.resources.number(record.resource)?),
        };
        Ok(match meaning {
            Meaning::Input(kind) => Some(Event::Input(Input { kind, process, resource })),
            Meaning::Reply(kind) => Some(Event::Reply(Reply { kind, process, resource })),
            Meaning::Ignore => None,
        })
    }
}
