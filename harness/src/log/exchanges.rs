//! Groups each input of a log with the replies that follow it.

use super::Flaw;
use super::records::{Record, Records};
use super::roll::Roll;
use crate::Error;
use arbcheck_oracles::{Input, InputKind, Reply, ReplyKind};
use arbcheck_reports::LogLine;
use std::io::Read;

const INPUTS: [InputKind; 3] = [InputKind::Request, InputKind::Free, InputKind::Tick];
const MOST_REPLIES: usize = 1 << 17;

/// An input and its replies.
pub(super) struct Exchange {
    pub input: Input,
    pub replies: Vec<Reply>,
    /// The line of the input, then that of each reply.
    pub lines: Vec<LogLine>,
    /// The log ends here, so replies may be missing.
    pub is_last: bool,
}

impl Exchange {
    pub fn line(&self) -> u64 {
        self.lines[0].line
    }
}

enum Entry {
    Input(Input),
    Reply(Reply),
}

pub(super) struct Exchanges<'a> {
    name: String,
    records: Records<'a>,
    /// The exchange whose replies are being read.
    current: Option<Exchange>,
    pub processes: Roll,
    pub resources: Roll,
}

impl<'a> Exchanges<'a> {
    pub fn new(name: String, source: impl Read + 'a, processes: Roll) -> Result<Self, Error> {
        let records = Records::new(source).map_err(|flaw| flaw.in_log(&name))?;
        Ok(Self { name, records, current: None, processes, resources: Roll::open_to_resources() })
    }

    pub fn next(&mut self) -> Result<Option<Exchange>, Error> {
        self.read().map_err(|flaw| flaw.in_log(&self.name))
    }

    /// An error about an exchange of this log.
    pub fn error(&self, exchange: &Exchange, message: String) -> Error {
        Flaw::new(exchange.line(), message).in_log(&self.name)
    }

    fn read(&mut self) -> Result<Option<Exchange>, Flaw> {
        while let Some(record) = self.records.next()? {
            let line = record.place.line;
            match (self.entry(&record).map_err(|message| Flaw::new(line, message))?, &mut self.current) {
                (Entry::Input(input), current) => {
                    let next =
                        Exchange { input, replies: Vec::new(), lines: vec![record.place], is_last: false };
                    if let complete @ Some(_) = current.replace(next) {
                        return Ok(complete);
                    }
                }
                (Entry::Reply(_), None) => {
                    return Err(Flaw::new(
                        line,
                        "a reply comes before any input: start the log where every resource is free",
                    ));
                }
                (Entry::Reply(_), Some(exchange)) if exchange.replies.len() == MOST_REPLIES => {
                    return Err(Flaw::new(
                        line,
                        format_args!(
                            "one input has more than {MOST_REPLIES} replies: check that inputs are logged too"
                        ),
                    ));
                }
                (Entry::Reply(reply), Some(exchange)) => {
                    exchange.replies.push(reply);
                    exchange.lines.push(record.place);
                }
            }
        }
        Ok(self.current.take().map(|exchange| Exchange { is_last: true, ..exchange }))
    }

    fn entry(&mut self, Record { event, process, resource, .. }: &Record) -> Result<Entry, String> {
        let is = |word: &str| event.eq_ignore_ascii_case(word);
        let mut address =
            || Ok::<_, String>((self.processes.number(process)?, self.resources.number(resource)?));
        if let Some(kind) = INPUTS.into_iter().find(|kind| is(kind.word())) {
            let (process, resource) = if kind.is_call() { address()? } else { (0, 0) };
            return Ok(Entry::Input(Input { kind, process, resource }));
        }
        if let Some(kind) = ReplyKind::ALL.into_iter().find(|kind| kind.word().is_some_and(is)) {
            let (process, resource) = address()?;
            return Ok(Entry::Reply(Reply { kind, process, resource }));
        }
        let replies = ReplyKind::ALL.into_iter().filter_map(ReplyKind::word);
        let words: Vec<_> = INPUTS.into_iter().map(InputKind::word).chain(replies).collect();
        let what = if event.is_empty() {
            "the event is missing".into()
        } else {
            format!("`{event:.40}` is not an event")
        };
        Err(format!("{what}: use one of {}", words.join(", ")))
    }
}
