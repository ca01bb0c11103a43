//! Turns the records of a log into inputs and replies, with numbers for its names.

use super::Flaw;
use super::dialect::{Column, Dialect, Meaning};
use super::mark::Mark;
use super::records::{Record, Records};
use super::roll::Roll;
use super::spellings::Spellings;
use arbcheck_oracles::{Input, Reply};
use std::io::Read;
use std::ops::ControlFlow;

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

pub(super) struct Entries {
    pub rolls: Rolls,
    /// A last line that was cut short, and left out.
    pub torn: Option<u64>,
    meanings: Spellings<Meaning>,
    processes: Spellings<i32>,
    resources: Spellings<i32>,
    /// That of the last event.
    last_resource: i32,
}

impl Entries {
    pub fn new(rolls: Rolls) -> Self {
        let (meanings, processes, resources) =
            (Spellings::new(Meaning::Ignore), Spellings::new(0), Spellings::new(0));
        Self { rolls, torn: None, meanings, processes, resources, last_resource: -1 }
    }

    /// Visits each event, until the log ends or the visitor has had enough.
    pub fn read(
        &mut self,
        source: impl Read,
        dialect: &Dialect,
        mut visit: impl FnMut(Event, Mark, &Rolls) -> Result<ControlFlow<()>, Flaw>,
    ) -> Result<(), Flaw> {
        let torn = Records::new(source, dialect)?.read(
            dialect,
            #[inline(always)]
            |record| {
                let (meaning, process, resource) = match self.recall(record) {
                    Some(known) => known,
                    None => self.look_up(record, dialect)?,
                };
                self.last_resource = resource;
                let event = match meaning {
                    Meaning::Input(kind) => Event::Input(Input { kind, process, resource }),
                    Meaning::Reply(kind) => Event::Reply(Reply { kind, process, resource }),
                    Meaning::Ignore => return Ok(ControlFlow::Continue(())),
                };
                visit(event, record.mark, &self.rolls)
            },
        )?;
        self.torn = self.torn.or(torn);
        Ok(())
    }

    /// The meaning, the process and the resource of a whole line whose fields have all come before.
    #[inline(always)]
    fn recall(&self, record: &Record) -> Option<(Meaning, i32, i32)> {
        let meaning = self.meanings.get(record.event).filter(|_| !record.is_unfinished)?;
        Some((meaning, self.processes.get(record.process)?, self.resources.get(record.resource)?))
    }

    #[inline(never)]
    fn look_up(&mut self, raw: &Record, dialect: &Dialect) -> Result<(Meaning, i32, i32), Flaw> {
        let [event, process, resource] = [raw.event, raw.process, raw.resource].map(raw.tidy);
        let record = &Record { event, process, resource, ..*raw };
        if record.is_unfinished && self.may_be_cut(record, dialect) {
            self.torn = Some(record.mark.line);
            return Ok((Meaning::Ignore, 0, 0));
        }
        let flaw = |message| Flaw::new(record.mark.line, message);
        let meaning = dialect.meaning(record.event).map_err(flaw)?;
        if !meaning.is_addressed() {
            return Ok((meaning, 0, 0));
        }
        let process = self.rolls.processes.number(record.process).map_err(flaw)?;
        let resource = self.rolls.resources.number(record.resource).map_err(flaw)?;
        self.meanings.insert(raw.event, meaning);
        self.processes.insert(raw.process, process);
        self.resources.insert(raw.resource, resource);
        Ok((meaning, process, resource))
    }

    /// Whether a line without an end lacks a field, or stops at what may be only the start of one.
    fn may_be_cut(&self, record: &Record, dialect: &Dialect) -> bool {
        let Rolls { processes, resources } = &self.rolls;
        let Ok(meaning) = dialect.meaning(record.event) else {
            return record.event.is_empty() || record.stops_in == Some(Column::Event);
        };
        // A reply is about the resource of its input.
        let is_due = matches!(meaning, Meaning::Reply(_))
            && resources.name(self.last_resource as usize).as_bytes() == record.resource;
        match record.stops_in {
            _ if !meaning.is_addressed() => false,
            _ if record.process.is_empty() || record.resource.is_empty() => true,
            Some(Column::Process) => processes.extends(record.process),
            Some(Column::Resource) => resources.extends(record.resource) && !is_due,
            _ => false,
        }
    }
}
