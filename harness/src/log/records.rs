//! Reads the lines of a log, as CSV or as JSON Lines.

use super::Flaw;
use arbcheck_reports::LogLine;
use csv::{ReaderBuilder, StringRecord, Terminator, Trim};
use encoding_rs_io::DecodeReaderBytesBuilder;
use serde_json::{Map, Value};
use std::io::{self, BufRead, BufReader, Read, Take};

const COLUMNS: [&str; 3] = ["event", "process", "resource"];
const SEPARATORS: [u8; 4] = *b",;\t|";
/// The header is sought among this many lines.
const MOST_TITLE_LINES: u64 = 100;
const LONGEST_LINE: u64 = 1 << 20;

/// One event as it was written. A field that is missing is empty.
pub(super) struct Record {
    pub event: String,
    pub process: String,
    pub resource: String,
    pub place: LogLine,
}

impl Record {
    fn new<'a>(line: u64, fields: impl Iterator<Item = (&'a str, String)>) -> Self {
        let (mut known, mut place) = (<[String; 3]>::default(), LogLine { line, ..LogLine::default() });
        for (name, value) in fields.filter(|(_, value)| !value.is_empty()) {
            match COLUMNS.iter().position(|column| name.eq_ignore_ascii_case(column)) {
                Some(column) => known[column] = value,
                None => drop(place.columns.insert(name.into(), value)),
            }
        }
        let [event, process, resource] = known;
        Self { event, process, resource, place }
    }
}

/// Text whose limit is renewed for each line, so that no line can fill the memory.
type Text<'a> = Take<Box<dyn BufRead + 'a>>;

pub(super) enum Records<'a> {
    Csv(Box<Table<'a>>),
    /// With the record that gave the format away.
    Json(Lines<'a>, Option<Record>),
}

impl<'a> Records<'a> {
    /// Reads up to the header, or the first JSON object.
    pub fn new(source: impl Read + 'a) -> Result<Self, Flaw> {
        let decoded = DecodeReaderBytesBuilder::new()
            .encoding(Some(encoding_rs::UTF_8))
            .bom_override(true)
            .build(source);
        // Every line ends with a newline, the last one too.
        let text: Box<dyn BufRead> = Box::new(BufReader::new(decoded.chain(&b"\n"[..])));
        let mut lines = Lines { text: text.take(0), number: 0 };
        while let Some(line) = lines.next()?.filter(|_| lines.number <= MOST_TITLE_LINES) {
            if line.starts_with('{') {
                let first = json_record(lines.number, &line)?;
                return Ok(Self::Json(lines, Some(first)));
            }
            if let Some((separator, header)) = header(&line) {
                return Ok(Self::Csv(Box::new(Table::new(lines, separator, header)?)));
            }
        }
        Err(Flaw::new(
            1,
            "no header was found: a log is CSV under the line `event,process,resource`, or JSON Lines with those keys",
        ))
    }

    pub fn next(&mut self) -> Result<Option<Record>, Flaw> {
        match self {
            Self::Csv(table) => table.next(),
            Self::Json(_, first @ Some(_)) => Ok(first.take()),
            Self::Json(lines, None) => lines.next()?.map(|line| json_record(lines.number, &line)).transpose(),
        }
    }
}

pub(super) struct Lines<'a> {
    text: Text<'a>,
    number: u64,
}

impl Lines<'_> {
    /// The next line that is not blank.
    fn next(&mut self) -> Result<Option<String>, Flaw> {
        let mut line = String::new();
        while line.trim().is_empty() {
            line.clear();
            self.number += 1;
            self.text.set_limit(LONGEST_LINE);
            let length = self.text.read_line(&mut line).map_err(|error| unreadable(self.number, &error))?;
            check_length(&self.text, self.number)?;
            if length == 0 {
                return Ok(None);
            }
        }
        Ok(Some(line.trim().into()))
    }
}

fn json_record(line: u64, text: &str) -> Result<Record, Flaw> {
    let object: Map<String, Value> = serde_json::from_str(text).map_err(|error| {
        Flaw::new(
            line,
            format_args!("this is not a JSON object (see column {}): write one on each line", error.column()),
        )
    })?;
    let text = |value: &Value| match value {
        Value::Null => String::new(),
        Value::String(text) => text.trim().into(),
        other => other.to_string(),
    };
    Ok(Record::new(line, object.iter().map(|(key, value)| (key.as_str(), text(value)))))
}

pub(super) struct Table<'a> {
    reader: csv::Reader<Text<'a>>,
    header: StringRecord,
    header_line: u64,
    row: StringRecord,
}

impl<'a> Table<'a> {
    fn new(lines: Lines<'a>, separator: u8, header: StringRecord) -> Result<Self, Flaw> {
        if let Some(column) = COLUMNS.iter().find(|column| occurrences(&header, column) > 1) {
            return Err(Flaw::new(
                lines.number,
                format_args!("two columns are named `{column}`: rename one"),
            ));
        }
        let reader = dialect(separator).from_reader(lines.text);
        Ok(Self { reader, header, header_line: lines.number, row: StringRecord::new() })
    }

    fn next(&mut self) -> Result<Option<Record>, Flaw> {
        loop {
            let start = self.header_line + self.reader.position().line();
            self.reader.get_mut().set_limit(LONGEST_LINE);
            let found = self.reader.read_record(&mut self.row);
            check_length(self.reader.get_ref(), start)?;
            if !found.map_err(|error| unreadable(start, &error.into()))? {
                return Ok(None);
            }
            // The reader skips blank lines, so only the end of a row says where that row is.
            let breaks = self.row.as_slice().matches('\n').count() as u64;
            let line = (self.header_line + self.reader.position().line() - 1 - breaks).max(start);
            let is_comment = self.row.get(0).is_some_and(|first| first.starts_with('#'))
                && self.row.len() < self.header.len();
            if !is_comment && !self.row.as_slice().is_empty() {
                let fields = self.header.iter().zip(self.row.iter().map(String::from));
                return Ok(Some(Record::new(line, fields)));
            }
        }
    }
}

/// The separator and the names of the columns, if this line is the header.
fn header(line: &str) -> Option<(u8, StringRecord)> {
    SEPARATORS.into_iter().find_map(|separator| {
        let names = dialect(separator).from_reader(line.as_bytes()).into_records().next()?.ok()?;
        COLUMNS.iter().all(|column| occurrences(&names, column) > 0).then_some((separator, names))
    })
}

fn occurrences(header: &StringRecord, column: &str) -> usize {
    header.iter().filter(|name| name.eq_ignore_ascii_case(column)).count()
}

fn dialect(separator: u8) -> ReaderBuilder {
    let mut builder = ReaderBuilder::new();
    // A carriage return is trimmed like a space, which keeps the count of lines exact.
    builder.delimiter(separator).terminator(Terminator::Any(b'\n')).trim(Trim::All);
    builder.has_headers(false).flexible(true);
    builder
}

fn check_length(text: &Text, line: u64) -> Result<(), Flaw> {
    match text.limit() {
        0 => Err(Flaw::new(
            line,
            "this line is longer than 1 MB: check that the file is a log, and that its quotes are closed",
        )),
        _ => Ok(()),
    }
}

fn unreadable(line: u64, error: &io::Error) -> Flaw {
    Flaw::new(line, format_args!("cannot read the log: {error}; check the path"))
}
