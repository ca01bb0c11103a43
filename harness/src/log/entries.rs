//! Turns the records of a log into inputs and replies, with numbers for its names.

use super::Flaw;
use super::dialect::{Column, Dialect, Meaning};
use super::records::Record;
use super::roll::Roll;
use super::spellings::Spellings;
use arbcheck_oracles::{Input, Reply};
use arbcheck_reports::counted;
use std::collections::BTreeSet;

const MOST_UNKNOWN: usize = 12;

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
    dialect: &'a Dialect,
    pub rolls: Rolls,
    /// A last line that was cut short, and left out.
    pub torn: Option<u64>,
    /// The lines with an unknown event, and the first few such words.
    skipped: u64,
    unknown: BTreeSet<String>,
    processes: Spellings<i32>,
    resources: Spellings<i32>,
    /// That of the last event.
    last_resource: i32,
}

impl<'a> Entries<'a> {
    pub fn new(rolls: Rolls, dialect: &'a Dialect) -> Self {
        Self {
            dialect,
            rolls,
            torn: None,
            skipped: 0,
            unknown: BTreeSet::new(),
            processes: Spellings::new(0),
            resources: Spellings::new(0),
            last_resource: -1,
        }
    }

    /// `None` for a record that does not concern the arbiter.
    #[inline(always)]
    pub fn event(&mut self, record: &Record) -> Result<Option<Event>, Flaw> {
        if record.is_unfinished && self.may_be_cut(record) {
            self.torn = Some(record.mark.line);
            return Ok(None);
        }
        let (dialect, rolls, tidy) = (self.dialect, &mut self.rolls, record.tidy);
        let flaw = |message| Flaw::new(record.mark.line, message);
        let meaning = record.meaning.ok_or_else(|| flaw(dialect.unknown(tidy(record.event))))?;
        let (mut process, mut resource) = (0, 0);
        if meaning.is_addressed() {
            process =
                self.processes.get(record.process, |it| rolls.processes.number(tidy(it))).map_err(flaw)?;
            resource =
                self.resources.get(record.resource, |it| rolls.resources.number(tidy(it))).map_err(flaw)?;
            self.last_resource = resource;
        }
        Ok(match meaning {
            Meaning::Input(kind) => Some(Event::Input(Input { kind, process, resource })),
            Meaning::Reply(kind) => Some(Event::Reply(Reply { kind, process, resource })),
            Meaning::Ignore => None,
            Meaning::Unknown => {
                self.skip(tidy(record.event));
                None
            }
        })
    }

    #[cold]
    fn skip(&mut self, word: &[u8]) {
        self.skipped += 1;
        if self.unknown.len() < MOST_UNKNOWN && !word.is_empty() {
            self.unknown.insert(format!("`{:.40}`", String::from_utf8_lossy(word)));
        }
    }

    /// A word that was meant to be mapped may be among those skipped.
    pub fn note(&self) -> Option<String> {
        let (lines, words) = (counted(self.skipped, "line"), Vec::from_iter(self.unknown.clone()).join(", "));
        let such_as = if words.is_empty() { "" } else { ", such as " };
        (self.skipped > 0).then(|| format!("Skipped {lines} with an unknown event{such_as}{words}."))
    }

    /// Whether a line without an end lacks a field, or stops at what may be only the start of one.
    #[cold]
    fn may_be_cut(&self, record: &Record) -> bool {
        let Rolls { processes, resources } = &self.rolls;
        let [event, process, resource] = [record.event, record.process, record.resource].map(record.tidy);
        let Some(meaning) = record.meaning else {
            return event.is_empty() || record.stops_in == Some(Column::Event);
        };
        // A reply is about the resource of its input.
        let is_due = matches!(meaning, Meaning::Reply(_))
            && resources.name(self.last_resource as usize).as_bytes() == resource;
        match record.stops_in {
            _ if !meaning.is_addressed() => false,
            _ if process.is_empty() || resource.is_empty() => true,
            Some(Column::Process) => processes.extends(process),
            Some(Column::Resource) => resources.extends(resource) && !is_due,
            _ => false,
        }
    }
}
