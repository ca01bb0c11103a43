//! Records what exactly a check was run on.

use crate::Report;
use crate::invocation::Invocation;
use crate::settings::Settings;
use arbcheck_adapters::{Build, HEADER};
use arbcheck_oracles::spec::Spec;
use arbcheck_oracles::syntax::Source;
use arbcheck_reports::{Scenario, SourceFile};
use sha2::{Digest, Sha256};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

/// A source that mentions this function connects the others to arbcheck.
const MARK_OF_A_SHIM: &str = "arbcheck_create";

/// The text of the spec, after those that it extends.
pub(crate) fn spec_files(spec: &Spec) -> Vec<SourceFile> {
    spec.sources().iter().map(source_file).collect()
}

pub(crate) fn source_file(source: &Source) -> SourceFile {
    SourceFile {
        name: source.name().into(),
        sha256: sha256(source.text().as_bytes()),
        text: Some(source.text().into()),
    }
}

/// The files of a build, and then those that they include. Only a shim keeps its text, since a vendor's may be confidential.
pub(crate) fn build_files(build: &Build, included: &[PathBuf]) -> Vec<SourceFile> {
    let file = |path: &PathBuf| {
        let bytes = path.is_file().then(|| std::fs::read(path).ok())??;
        let sha256 = sha256(&bytes);
        let text = String::from_utf8(bytes).ok().filter(|text| {
            build.files.len() > 1 && build.files.contains(path) && text.contains(MARK_OF_A_SHIM)
        });
        Some(SourceFile { name: path.display().to_string(), sha256, text })
    };
    let included: BTreeSet<_> = included.iter().filter(|path| !build.files.contains(path)).collect();
    build.files.iter().chain(included).filter_map(file).collect()
}

/// Adds the files, and the ways to run the check again.
pub(crate) fn record(
    report: &mut Report,
    build: Option<&Build>,
    files: Vec<SourceFile>,
    settings: &Settings,
) {
    report.coverage.untried = untried(build.is_some(), settings);
    let provenance = &mut report.provenance;
    (provenance.shims, provenance.files) = files.into_iter().partition(|file| file.text.is_some());
    if let Some(build) = build {
        let sanitize = build.sanitize.iter().map(|sanitizers| format!("-fsanitize={sanitizers}"));
        provenance.flags = build.flags.iter().cloned().chain(sanitize).collect();
        // With a folder in its name, a shared library is found again when the program runs.
        let files = build.files.iter().map(|file| Path::new(".").join(file).display().to_string());
        let implied =
            [(build.has_sources(), "-I."), (build.has_cpp(), "-lstdc++"), (true, "-lm"), (true, "-pthread")];
        let implied = implied.into_iter().filter(|&(applies, _)| applies).map(|(_, flag)| flag.into());
        provenance.link = shell_words::join(files.chain(provenance.flags.iter().cloned()).chain(implied));
        provenance.header = if build.has_sources() { HEADER.into() } else { String::new() };
    }
    let subject = Invocation::new(build, settings);
    provenance.rust_replay = subject.rust();
    let (verb, whole) = match &settings.replays[..] {
        [] => (if settings.fuzz { "fuzz" } else { "check" }, subject.searching(settings, report.seed)),
        replays if settings.minimise => ("minimise", subject.searching(settings, None).replaying(replays)),
        replays => ("replay", subject.replaying(replays)),
    };
    (provenance.command, provenance.rust) = (whole.command(verb), whole.rust());
}

/// What a reader might take a pass to cover, and it does not.
fn untried(is_library: bool, settings: &Settings) -> Vec<String> {
    let fixed = [
        settings.processes.map(|count| format!("Any other number of processes than {count}.")),
        settings.resources.map(|count| format!("Any other number of resources than {count}.")),
        (settings.priorities.as_ref())
            .map(|all| format!("Other priorities than {}.", Scenario::priorities_text(all))),
    ];
    let kinds = [
        (true, "Topologies other than those listed, and how long calls take short of a hang."),
        (settings.valid_numbers_only, "Numbers that are out of range."),
        (settings.threads.is_none(), "Calls from several threads at once."),
        (is_library && !settings.callbacks, "Calls from inside a reply."),
    ];
    let kinds = kinds.into_iter().filter(|&(applies, _)| applies).map(|(_, kind)| kind.into());
    fixed.into_iter().flatten().chain(kinds).collect()
}

fn sha256(bytes: &[u8]) -> String {
    format!("{:x}", Sha256::digest(bytes))
}
