//! Saved traces: a topology and its inputs, as plain text.

use crate::fold::{Block, fold, runs};
use arbcheck_oracles::{Input, InputKind, Topology};
use serde::{Deserialize, Serialize};
use std::fmt;
use std::str::FromStr;

const VERSION: u32 = 1;
const MAX_NESTING: usize = 16;

/// A topology and the inputs to send to a new arbiter for it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Scenario {
    /// The processes and resources.
    pub topology: Topology,
    /// The inputs, in order.
    pub inputs: Vec<Input>,
}

/// Why a text is not a trace.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TraceError {
    /// The name that was given for the text.
    pub file: String,
    /// The line, from 1.
    pub line: usize,
    /// The cause and the remedy.
    pub message: String,
}

impl Scenario {
    /// The most inputs in a trace, with its repeats written out.
    pub const MAX_INPUTS: usize = 1 << 20;

    /// Reads what [`to_text`](Self::to_text) or [`to_line`](Self::to_line) wrote, or a person did.
    ///
    /// ```
    /// # use arbcheck_reports::Scenario;
    /// let text = "priorities 1,2; resources 1; repeat 3; request 0 0; free 0 0; end";
    /// assert_eq!(Scenario::parse("example", text)?.inputs.len(), 6);
    /// # Ok::<(), arbcheck_reports::TraceError>(())
    /// ```
    pub fn parse(file_name: &str, text: &str) -> Result<Self, TraceError> {
        let error = |line, message| TraceError { file: file_name.into(), line, message };
        let mut parser = Parser::default();
        for (line, text) in (1..).zip(text.trim_start_matches('\u{feff}').lines()) {
            let code = text.split_once('#').map_or(text, |(code, _comment)| code);
            for statement in code.to_ascii_lowercase().split(';') {
                parser.statement(line, statement).map_err(|message| error(line, message))?;
            }
        }
        if let Some(repeat) = parser.repeats.last() {
            return Err(error(
                repeat.line,
                "this `repeat` is never closed: add `end` after its inputs".into(),
            ));
        }
        parser.finish().map_err(|message| error(1, message))
    }

    /// The text of a trace file, with `comment` under its first line.
    pub fn to_text(&self, comment: &str) -> String {
        let mut lines = vec![format!("arbcheck trace {VERSION}")];
        lines.extend(comment.lines().map(|line| format!("# {line}").trim_end().to_owned()));
        lines.extend(self.statements("  "));
        lines.join("\n") + "\n"
    }

    /// The trace on one line, for a command or a string literal.
    pub fn to_line(&self) -> String {
        self.statements("").join("; ")
    }

    /// Reads a list of priorities such as `1,1,2`, in which `1*40` stands for forty ones.
    pub fn parse_priorities(text: &str) -> Result<Vec<u32>, String> {
        let mut priorities = Vec::new();
        for word in words(text) {
            let (priority, count) = word.split_once('*').unwrap_or((word, "1"));
            let priority = number(priority, "a priority")?;
            let total = priorities.len().saturating_add(number(count, "a count of processes")?);
            Topology::check_size(total, 1).map_err(|error| error.to_string())?;
            priorities.resize(total, priority);
        }
        if priorities.is_empty() {
            return Err("the list of priorities is empty: give one for each process, as in `1,1,2`".into());
        }
        Ok(priorities)
    }

    /// Writes what [`parse_priorities`](Self::parse_priorities) reads.
    pub fn priorities_text(priorities: &[u32]) -> String {
        runs(priorities)
    }

    fn statements(&self, indent: &str) -> Vec<String> {
        let mut lines = vec![
            format!("priorities {}", runs(self.topology.priorities())),
            format!("resources {}", self.topology.resources()),
        ];
        for Block { body, times } in fold(&self.inputs) {
            let body = self.inputs[body].iter();
            if times == 1 {
                lines.extend(body.map(Input::to_string));
            } else {
                lines.push(format!("repeat {times}"));
                lines.extend(body.map(|input| format!("{indent}{input}")));
                lines.push("end".into());
            }
        }
        lines
    }
}

#[derive(Default)]
struct Parser {
    priorities: Option<Vec<u32>>,
    resources: Option<usize>,
    inputs: Vec<Input>,
    repeats: Vec<OpenRepeat>,
}

struct OpenRepeat {
    line: usize,
    start: usize,
    times: usize,
}

impl Parser {
    fn statement(&mut self, line: usize, text: &str) -> Result<(), String> {
        match words(text).collect::<Vec<_>>()[..] {
            [] => Ok(()),
            ["arbcheck", "trace", version] => check_version(number(version, "a version")?),
            ["priorities", ref list @ ..] => {
                set_once(&mut self.priorities, Scenario::parse_priorities(&list.join(","))?, "priorities")
            }
            ["resources", count] => {
                let count = number(count, "a count of resources")?;
                Topology::check_size(1, count).map_err(|error| error.to_string())?;
                set_once(&mut self.resources, count, "resources")
            }
            ["repeat", times] => self.open_repeat(line, number(times, "a count of repeats")?),
            ["end"] => self.close_repeat(),
            [word @ ("resources" | "repeat"), ..] => {
                Err(format!("`{word}` takes one number, as in `{word} 2`"))
            }
            ["end", ..] => Err("`end` takes nothing after it".into()),
            [word, ref numbers @ ..] => {
                let input = input(word, numbers)?;
                check_length(self.inputs.len() + 1)?;
                self.inputs.push(input);
                Ok(())
            }
        }
    }

    fn open_repeat(&mut self, line: usize, times: usize) -> Result<(), String> {
        if self.repeats.len() == MAX_NESTING {
            return Err(format!("repeats nest more than {MAX_NESTING} deep: merge some of them"));
        }
        self.repeats.push(OpenRepeat { line, start: self.inputs.len(), times });
        Ok(())
    }

    fn close_repeat(&mut self) -> Result<(), String> {
        let OpenRepeat { start, times, .. } =
            self.repeats.pop().ok_or("this `end` closes no `repeat`: remove it")?;
        check_length((self.inputs.len() - start).saturating_mul(times).saturating_add(start))?;
        let body = self.inputs.split_off(start);
        self.inputs.extend(body.repeat(times));
        Ok(())
    }

    fn finish(self) -> Result<Scenario, String> {
        let priorities =
            self.priorities.ok_or("the trace names no processes: add a line such as `priorities 1,2`")?;
        let resources =
            self.resources.ok_or("the trace names no resources: add a line such as `resources 1`")?;
        let topology = Topology::new(priorities, resources).map_err(|error| error.to_string())?;
        Ok(Scenario { topology, inputs: self.inputs })
    }
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| c.is_whitespace() || c == ',').filter(|word| !word.is_empty())
}

fn input(word: &str, numbers: &[&str]) -> Result<Input, String> {
    let Some(kind) = InputKind::ALL.into_iter().find(|kind| kind.word() == word) else {
        let kinds = InputKind::ALL.map(InputKind::word).join(", ");
        return Err(format!("{} is not an input: use one of {kinds}", quoted(word)));
    };
    match (kind.is_addressed(), numbers) {
        (true, [process, resource]) => Ok(Input {
            kind,
            process: number(process, "a process number")?,
            resource: number(resource, "a resource number")?,
        }),
        (true, _) => Err(format!("`{word}` takes a process and a resource, as in `{word} 0 0`")),
        (false, []) => Ok(Input { kind, ..Input::TICK }),
        (false, _) => Err(format!("`{word}` takes nothing after it")),
    }
}

fn number<T: FromStr>(word: &str, what: &str) -> Result<T, String> {
    word.parse().map_err(|_| format!("{} is not {what}: write a whole number that is in range", quoted(word)))
}

/// The start of a word, safe to print even if the file is not text.
fn quoted(word: &str) -> String {
    format!("`{}`", format!("{word:.40}").escape_debug())
}

fn set_once<T>(slot: &mut Option<T>, value: T, name: &str) -> Result<(), String> {
    match slot.replace(value) {
        None => Ok(()),
        Some(_) => Err(format!("`{name}` is given twice: keep each trace in a file of its own")),
    }
}

fn check_version(version: u32) -> Result<(), String> {
    if version > VERSION {
        return Err(format!(
            "this trace has version {version}, and arbcheck reads {VERSION}: upgrade arbcheck"
        ));
    }
    Ok(())
}

fn check_length(inputs: usize) -> Result<(), String> {
    if inputs > Scenario::MAX_INPUTS {
        return Err(format!("the trace has more than {} inputs: shorten it", Scenario::MAX_INPUTS));
    }
    Ok(())
}

impl fmt::Display for TraceError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}:{}: {}", self.file, self.line, self.message)
    }
}

impl std::error::Error for TraceError {}
