//! A trace as a sequence diagram: the arbiter's lane, and one for each process.

use super::timeline::Timeline;
use crate::fold::{Line, outline};
use crate::synopsis::clip;
use crate::{Answer, Fault, Names, Step};
use arbcheck_oracles::InputKind;
use askama::Template;
use std::collections::BTreeSet;

/// Processes that last appear before this many others share one lane.
const MOST_LANES: usize = 5;
/// The resources that get bars, each in a colour of its own.
const MOST_RESOURCES: usize = 3;
/// The arrows for the replies to one input.
const MOST_REPLIES: usize = 6;

#[derive(Template)]
#[template(path = "sequence.html")]
pub(super) struct Sequence {
    /// The heading of the first column.
    counter: &'static str,
    /// The heading of each lane after the arbiter's.
    lanes: Vec<String>,
    /// The name of the resource for each colour.
    legend: Vec<String>,
    rows: Vec<Row>,
    timelines: Vec<Timeline>,
}

impl askama::filters::HtmlSafe for Sequence {}

#[derive(Default)]
struct Row {
    /// Empty for a gap.
    number: String,
    messages: Vec<Message>,
    /// Whether there is anything to compare.
    has_answer: bool,
    expected: Vec<String>,
    observed: String,
    remarks: String,
    faults: Vec<Fault>,
}

struct Message {
    /// `call`, `reply`, or `note` for one with no arrow.
    kind: &'static str,
    label: String,
    lane: usize,
    bars: Vec<Bar>,
}

/// One message's length of the bar that shows a hold.
struct Bar {
    lane: usize,
    colour: usize,
    /// `begins` or `ends` at this message, or `lasts` through it.
    extent: &'static str,
}

/// Who holds what, going by the observed replies.
struct Stage<'a> {
    names: &'a Names,
    processes: Vec<i32>,
    resources: Vec<i32>,
    /// The lane and the colour of each hold.
    holds: BTreeSet<(usize, usize)>,
}

impl Sequence {
    pub fn new(names: &Names, trace: &[Step]) -> Self {
        let addresses = || {
            trace.iter().flat_map(|step| {
                let replies =
                    step.observed.iter().flat_map(|answer| answer.replies.iter().take(MOST_REPLIES));
                step.process.zip(step.resource).into_iter().chain(replies.map(|it| (it.process, it.resource)))
            })
        };
        let processes = latest(addresses().map(|(process, _)| process), MOST_LANES);
        let resources = latest(addresses().map(|(_, resource)| resource), MOST_RESOURCES);
        let mut lanes: Vec<_> =
            processes.iter().map(|&it| titled("process", names.process(it), it)).collect();
        lanes.extend(addresses().any(|(process, _)| !processes.contains(&process)).then(|| "others".into()));
        let legend = resources.iter().map(|&it| titled("resource", names.resource(it), it)).collect();

        let mut stage = Stage { names, processes, resources, holds: BTreeSet::new() };
        let (mut rows, mut played) = (Vec::new(), 0);
        for line in outline(trace) {
            rows.push(match line {
                Line::Gap(text) => {
                    Row { messages: vec![stage.note(format!("… {text}"))], ..Row::default() }
                }
                Line::Step(at) => {
                    // Steps that are not shown still change who holds what.
                    trace[played..at].iter().for_each(|hidden| drop(stage.play(hidden)));
                    played = at + 1;
                    Row::new(names, played, &trace[at], stage.play(&trace[at]))
                }
            });
        }
        let counter = if trace.iter().all(|step| step.lines.is_empty()) { "#" } else { "line" };
        Self { counter, lanes, legend, rows, timelines: Timeline::all(names, trace) }
    }
}

impl Row {
    fn new(names: &Names, position: usize, step: &Step, messages: Vec<Message>) -> Self {
        Self {
            number: step.number(position),
            messages,
            has_answer: step.input.is_call()
                || !step.expected.is_empty()
                || step.observed != Some(Answer::default()),
            expected: step.expected.iter().map(|answer| names.answer(answer)).collect(),
            observed: step.observed.as_ref().map_or("no return".into(), |answer| clip(names.answer(answer))),
            remarks: step.remarks(),
            faults: step.faults.clone(),
        }
    }
}

impl Stage<'_> {
    fn play(&mut self, step: &Step) -> Vec<Message> {
        let word = step.input.word();
        let is_taken = step.observed.as_ref().is_some_and(|answer| answer.returns.is_none());
        let mut messages = vec![match step.process.zip(step.resource) {
            Some(address) => self.arrow(
                "call",
                word,
                address,
                (step.input == InputKind::Free && is_taken).then_some(false),
            ),
            None => self.note(word.into()),
        }];
        messages.truncate(usize::from(!step.is_unprompted()));
        for reply in step.observed.iter().flat_map(|answer| &answer.replies) {
            let held = match &*reply.event {
                "grant" => Some(true),
                "revoke" => Some(false),
                _ => None,
            };
            messages.push(self.arrow("reply", &reply.event, (reply.process, reply.resource), held));
        }
        messages.truncate(1 + MOST_REPLIES);
        messages
    }

    /// `held` says whether the process holds the resource afterwards, if the message decides that.
    fn arrow(
        &mut self,
        kind: &'static str,
        word: &str,
        (process, resource): (i32, i32),
        held: Option<bool>,
    ) -> Message {
        let lane = self.processes.iter().position(|&each| each == process);
        let colour = self.resources.iter().position(|&each| each == resource);
        let before = self.holds.clone();
        match (lane.zip(colour), held) {
            (Some(hold), Some(true)) => drop(self.holds.insert(hold)),
            (Some(hold), Some(false)) => drop(self.holds.remove(&hold)),
            _ => {}
        }
        let label = format!("{word} {} {}", self.names.process(process), self.names.resource(resource));
        Message { kind, label, lane: 1 + lane.unwrap_or(self.processes.len()), bars: self.bars(&before) }
    }

    fn note(&self, label: String) -> Message {
        Message { kind: "note", label, lane: 0, bars: self.bars(&self.holds) }
    }

    fn bars(&self, before: &BTreeSet<(usize, usize)>) -> Vec<Bar> {
        let bar = |hold @ &(lane, colour): &(usize, usize)| {
            let extent = match (before.contains(hold), self.holds.contains(hold)) {
                (false, _) => "begins",
                (true, false) => "ends",
                (true, true) => "lasts",
            };
            Bar { lane: 1 + lane, colour, extent }
        };
        before.union(&self.holds).map(bar).collect()
    }
}

/// The last `most` distinct numbers, in ascending order.
fn latest(numbers: impl Iterator<Item = i32>, most: usize) -> Vec<i32> {
    let (mut numbers, mut chosen) = (numbers.collect::<Vec<_>>(), BTreeSet::new());
    while chosen.len() < most
        && let Some(number) = numbers.pop()
    {
        chosen.insert(number);
    }
    chosen.into_iter().collect()
}

/// A name stands alone, but a number needs its noun.
fn titled(noun: &str, name: String, number: i32) -> String {
    if name == number.to_string() { format!("{noun} {name}") } else { name }
}
