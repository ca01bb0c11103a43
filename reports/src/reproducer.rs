//! Files that show a finding again: its trace, a Rust test and a C program.

use crate::fold::{Block, fold};
use crate::{Answer, Finding, Minimality, Names, Provenance, Report, Step, printable};
use arbcheck_oracles::InputKind;

/// A file that shows one finding again.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reproducer {
    /// What it is, as in `Rust test`.
    pub title: &'static str,
    /// The extension of its file name.
    pub extension: &'static str,
    /// Its content.
    pub text: String,
}

impl Report {
    /// Each way to reproduce one of its findings. An excerpt from a log has none.
    ///
    /// There is a C program if the subject has the C interface and the trace has only plain calls.
    #[doc(hidden)]
    pub fn reproducers(&self, finding: &Finding) -> Vec<Reproducer> {
        if finding.minimality == Minimality::LogExcerpt {
            return Vec::new();
        }
        let about = printable(&format!("{}: {}", finding.violates.join(", "), self.headline(finding)));
        let Provenance { rust_replay, link, header, .. } = &self.provenance;
        let program = c_program(finding, &about, link);
        let header = (program.is_some() && !header.is_empty()).then(|| header.clone());
        let all = [
            ("Trace", "trace", Some(finding.scenario().to_text(&about))),
            ("Rust test", "rs", rust_test(finding, &about, rust_replay)),
            ("C program", "c", program),
            ("arbcheck.h, to save beside the C program", "h", header),
        ];
        all.into_iter()
            .filter_map(|(title, extension, text)| Some(Reproducer { title, extension, text: text? }))
            .collect()
    }
}

fn rust_test(finding: &Finding, about: &str, check: &str) -> Option<String> {
    let name = finding.violates.join("_").replace(|c: char| !c.is_ascii_alphanumeric(), "_").to_lowercase();
    let (trace, check) = (finding.scenario().to_line(), check.replace('\n', "\n    "));
    (!check.is_empty()).then(|| {
        format!(
            "// {about}\n#[test]\nfn replays_{name}() {{\n    {check}\n        .replay({trace:?})\n        .assert_conforms();\n}}\n"
        )
    })
}

fn c_program(finding: &Finding, about: &str, link: &str) -> Option<String> {
    if link.is_empty() {
        return None;
    }
    let Finding { topology, trace, .. } = finding;
    let calls: Vec<_> = trace.iter().map(c_call).collect::<Option<_>>()?;
    let mut body = Vec::new();
    for Block { body: cycle, times } in fold(&calls) {
        if times == 1 {
            body.extend_from_slice(&calls[cycle]);
        } else {
            body.push(format!("for (long turn = 0; turn < {times}; turn++) {{"));
            body.extend(calls[cycle].iter().map(|call| format!("    {call}")));
            body.push("}".into());
        }
    }
    let (status, verdict) = match trace.last().and_then(|step| c_condition(finding, step)) {
        Some(allowed) => {
            ("It exits with 1 if the last answer is not one that the spec allows.", format!("!({allowed})"))
        }
        None => ("It judges nothing: compare what it prints with the report.", "0".into()),
    };
    let comment = |text: &str| printable(text).replace("*/", "* /").replace("/*", "/ *");
    let priorities: Vec<_> = topology.priorities().iter().map(u32::to_string).collect();
    Some(format!(
        include_str!("../templates/reproducer.c"),
        about = comment(about),
        link = comment(link),
        status = status,
        priorities = priorities.join(", "),
        processes = topology.processes(),
        resources = topology.resources(),
        body = body.join("\n    "),
        verdict = verdict,
    ))
}

fn c_call(step: &Step) -> Option<String> {
    let (input, word) = (step.to_input(), step.input.word());
    match step.input {
        InputKind::Request | InputKind::Free => Some(format!(
            "SEND(\"{input}\", arbcheck_{word}(arbiter, {}, {}, &sink));",
            input.process, input.resource
        )),
        InputKind::Tick | InputKind::Poll => {
            Some(format!("SEND(\"{word}\", arbcheck_{word}(arbiter, &sink));"))
        }
        InputKind::Settle => Some("do SEND(\"poll\", arbcheck_poll(arbiter, &sink)); while (status);".into()),
        _ => None,
    }
}

/// What a right answer to the step satisfies, unless the fault lies elsewhere, as in a probe.
fn c_condition(finding: &Finding, step: &Step) -> Option<String> {
    let is_allowed = step.observed.as_ref().is_some_and(|observed| step.expected.contains(observed));
    if step.expected.is_empty() || is_allowed || matches!(step.input, InputKind::Poll | InputKind::Settle) {
        return None;
    }
    let condition = |Answer { replies, returns }: &Answer| {
        let status = match returns.as_deref() {
            None if finding.topology.is_valid(step.to_input()) => "status == 0".into(),
            None => "(status == 0 || status == 1)".into(),
            Some("refused") => "status == 1".into(),
            Some("any error") => "status != 0".into(),
            Some(error) => format!("status == {}", error.strip_prefix("error ")?.parse::<i32>().ok()?),
        };
        let replies: String =
            replies.iter().map(|reply| format!(" {};", Names::default().event(reply))).collect();
        Some(format!("({status} && strcmp(replies, {replies:?}) == 0)"))
    };
    Some(step.expected.iter().map(condition).collect::<Option<Vec<_>>>()?.join("\n        || "))
}
