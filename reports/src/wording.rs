//! How the parts of a report are put into words.

use crate::fold::runs;
use crate::{Answer, Event, LogLine, Minimality, Names, Outcome, Size, Step, Verdict};
use arbcheck_oracles::referee;
use arbcheck_oracles::spec::Spec;
use arbcheck_oracles::{InputKind, Process, Topology};
use std::fmt;

impl Names {
    /// The name of the process, or else its number.
    pub fn process(&self, process: i32) -> String {
        name_or_number(&self.processes, process)
    }

    /// The name of the resource, or else its number.
    pub fn resource(&self, resource: i32) -> String {
        name_or_number(&self.resources, resource)
    }

    /// The input of a step, as in `request Wheels Bus`.
    pub fn input(&self, step: &Step) -> String {
        match (step.process, step.resource) {
            (Some(process), Some(resource)) => self.addressed(step.input.word(), process, resource),
            _ if step.is_unprompted() => "-".into(),
            _ => step.input.word().into(),
        }
    }

    /// An answer, as in `grant Wheels Bus`, `returns error 16` or `nothing`.
    pub fn answer(&self, answer: &Answer) -> String {
        let replies: Vec<_> = answer.replies.iter().map(|reply| self.event(reply)).collect();
        let run = |run: &[String]| match run.len() {
            ..=2 => run.join(", "),
            times => format!("{} ({times} times)", run[0]),
        };
        let mut parts: Vec<_> = replies.chunk_by(String::eq).map(run).collect();
        parts.extend(answer.returns.iter().map(|returns| format!("returns {returns}")));
        if parts.is_empty() { "nothing".into() } else { parts.join(", ") }
    }

    /// An answer after a verb, as in `gets nothing`. A bare status has its own: `returns error 16`.
    pub(crate) fn predicate(&self, verb: &str, answer: &Answer) -> String {
        match answer.returns {
            Some(_) if answer.replies.is_empty() => self.answer(answer),
            _ => format!("{verb} {}", self.answer(answer)),
        }
    }

    /// An instance of a property, as in `for process Wheels on resource Bus`.
    pub fn instance(&self, processes: &[Process], resource: i32) -> String {
        let who: Vec<_> =
            processes.iter().map(|&process| format!("process {}", self.process(process.into()))).collect();
        let who = if who.is_empty() { String::new() } else { format!("for {} ", who.join(" and ")) };
        format!("{who}on resource {}", self.resource(resource))
    }

    /// What the referee has found, in words.
    pub fn fault(&self, spec: &Spec, fault: &referee::Fault) -> crate::Fault {
        let detail = match fault {
            referee::Fault::Deviation { .. } => "the spec does not allow this answer".into(),
            referee::Fault::Violation { resource, violation } => {
                format!("broken {}", self.instance(&violation.processes, *resource as i32))
            }
        };
        crate::Fault { violates: fault.violates(spec).into(), detail }
    }

    /// A reply, as in `grant Wheels Bus`.
    pub(crate) fn event(&self, Event { event, process, resource }: &Event) -> String {
        self.addressed(event, *process, *resource)
    }

    fn addressed(&self, word: &str, process: i32, resource: i32) -> String {
        format!("{word} {} {}", self.process(process), self.resource(resource))
    }
}

fn name_or_number(names: &[String], number: i32) -> String {
    let name = usize::try_from(number).ok().and_then(|index| names.get(index));
    // In a sentence, a backtick would end the code that the name is a part of.
    name.map_or_else(|| number.to_string(), |name| printable(name).replace('`', "\\u{60}"))
}

/// The text with its control characters escaped, so that it cannot steer a terminal.
pub fn printable(text: &str) -> String {
    escape_unless(text, &[])
}

/// As [`printable`], for text of several lines.
pub(crate) fn printable_lines(text: &str) -> String {
    escape_unless(text, &['\n', '\t'])
}

fn escape_unless(text: &str, kept: &[char]) -> String {
    let mut escaped = String::with_capacity(text.len());
    for c in text.chars() {
        // These reverse the text that follows them, or are not allowed in XML.
        let unruly = matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}');
        if (c.is_control() || unruly) && !kept.contains(&c) {
            escaped.extend(c.escape_default());
        } else {
            escaped.push(c);
        }
    }
    escaped
}

/// A count with its noun, as in `1 input` or `12,000 processes`.
pub fn counted(count: u64, noun: &str) -> String {
    let ending = match count {
        1 => "",
        _ if noun.ends_with('s') => "es",
        _ => "s",
    };
    format!("{} {noun}{ending}", grouped(count))
}

/// The number with a comma between thousands.
pub(crate) fn grouped(number: u64) -> String {
    match number {
        ..1000 => number.to_string(),
        _ => format!("{},{:03}", grouped(number / 1000), number % 1000),
    }
}

pub(crate) fn topology(topology: &Topology) -> String {
    let processes = counted(topology.processes() as u64, "process");
    let resources = counted(topology.resources() as u64, "resource");
    let noun = if topology.processes() == 1 { "priority" } else { "priorities" };
    format!("{processes} with {noun} {}, and {resources}", runs(topology.priorities()))
}

impl Step {
    /// Its lines in a log, as in `12`, `12-13` or, with others between them, `12,15`.
    pub(crate) fn line_range(&self) -> Option<String> {
        let (first, last) = (self.lines.first()?.line, self.lines.last()?.line);
        let joint = if last.saturating_sub(first) < self.lines.len() as u64 { '-' } else { ',' };
        Some(if first == last { first.to_string() } else { format!("{first}{joint}{last}") })
    }

    /// Whether it is replies in a log that has no input for them.
    pub(crate) fn is_unprompted(&self) -> bool {
        self.input == InputKind::Poll && !self.lines.is_empty()
    }

    /// Its lines in a log, or else its position in the trace.
    pub(crate) fn number(&self, position: usize) -> String {
        self.line_range().unwrap_or_else(|| position.to_string())
    }

    /// Its other columns in a log, its thread, or that it belongs to the drain.
    pub(crate) fn remarks(&self) -> String {
        match (self.lines.first(), self.overlap) {
            (Some(line), _) => line.remarks(),
            (_, Some(call)) => format!("(thread {}, from {} to {})", call.thread, call.start, call.end),
            _ if self.drain => "(drain)".into(),
            _ => self.remark.clone(),
        }
    }
}

impl LogLine {
    /// Its other columns, as in `time=0.25 task=main`.
    pub(crate) fn remarks(&self) -> String {
        let time = self.time.iter().map(|time| format!("time={time}"));
        let columns: Vec<_> =
            time.chain(self.columns.iter().map(|(name, value)| format!("{name}={value}"))).collect();
        printable(&columns.join(" "))
    }
}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}×{}", self.processes, self.resources)
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(match self {
            Self::Pass => "pass",
            Self::Fail => "fail",
            Self::Inconclusive => "inconclusive",
        })
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(match self {
            Self::Held => "held",
            Self::Violated => "violated",
            Self::NotExercised => "not exercised",
        })
    }
}

impl fmt::Display for Minimality {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(match self {
            Self::ShortestOnTopology => "shortest on this topology",
            Self::ShortestUpToRenaming => "shortest up to renaming",
            Self::NoInputRemovable => "no input can be removed",
            Self::BudgetEnded => "shrunk until the budget ended",
            Self::LogExcerpt => "only the lines that bear on it are shown",
            Self::NearestCycle => "the way to the nearest cycle",
            Self::AsGiven => "replayed as given",
        })
    }
}
