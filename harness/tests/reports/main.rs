//! The reports of real checks: their files, their provenance and their reproducers.
#![cfg(feature = "cli")]

#[path = "../common/mod.rs"]
mod common;
#[rustfmt::skip]
mod reproducer;

use arbcheck::{Form, Report};
use common::{arbcheck, compile, root};
use std::fs;
use std::path::Path;
use std::process::Command;

/// Shows the slip in `examples/c/faulty.c`.
const TRACE: &str = "priorities 1,2,1; resources 1; request 0 0; request 1 0; free 2 0; free 0 0";

fn read(path: impl AsRef<Path>) -> Report {
    Report::from_json(&fs::read_to_string(path).unwrap()).unwrap()
}

fn reproducer(report: &Report, extension: &str) -> String {
    report.reproducers(&report.findings[0]).into_iter().find(|it| it.extension == extension).unwrap().text
}

/// Builds and runs the C reproducer by the command in its own comment, and returns its exit code.
fn run_c(report: &Report, folder: &Path) -> Option<i32> {
    let program = reproducer(report, "c");
    fs::write(folder.join("repro.c"), &program).unwrap();
    let command = program.lines().find_map(|line| Some(line.split_once("then: ")?.1)).unwrap();
    let strict = command.replacen("cc ", "cc -std=c99 -Wall -Wextra -Werror ", 1);
    let output = Command::new("sh").args(["-c", &strict]).current_dir(folder).output().unwrap();
    assert!(output.stdout.starts_with(b"request"), "{}\n{program}", String::from_utf8_lossy(&output.stderr));
    output.status.code()
}

#[test]
fn the_rust_reproducer_is_the_test_beside_this_one() {
    let report = arbcheck::library("../examples/c/faulty.c").replay(TRACE).run().unwrap();
    let text = reproducer(&report, "rs");
    assert!(include_str!("reproducer.rs").ends_with(&text), "{text}");
}

#[test]
fn the_c_reproducer_fails_until_the_library_is_mended() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    compile(&root().join("../examples/c/faulty.c"), &[], folder);
    let cycles = TRACE.replace("resources 1;", "resources 1; repeat 9; request 2 0; free 2 0; end;");
    arbcheck(folder, &["replay", "vendor.so", "--trace", &cycles, "--json", "report.json"]);
    let report = read(folder.join("report.json"));
    assert_eq!(run_c(&report, folder), Some(1));
    compile(&root().join("../examples/c/sound.c"), &[], folder);
    assert_eq!(run_c(&report, folder), Some(0));
}

#[test]
fn the_c_reproducer_of_sources_comes_with_the_header() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    fs::copy(root().join("../examples/c/faulty.c"), folder.join("it's ours.c")).unwrap();
    arbcheck(folder, &["replay", "it's ours.c", "--trace", TRACE, "--json", "report.json"]);
    let report = read(folder.join("report.json"));
    fs::write(folder.join("arbcheck.h"), reproducer(&report, "h")).unwrap();
    assert_eq!(run_c(&report, folder), Some(1));
}

#[test]
fn the_report_names_its_files_and_repeats_its_run() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    fs::copy(root().join("../examples/c/sound.c"), folder.join("shim.c")).unwrap();
    fs::write(folder.join("vendor.c"), "#include <stdio.h>\n#include \"the #1 $.h\"\n").unwrap();
    fs::write(folder.join("the #1 $.h"), "int secret;\n").unwrap();
    let run = |command: &str| {
        let words = shell_words::split(command).unwrap();
        let words: Vec<_> =
            words.iter().skip(1).map(String::as_str).chain(["--json", "report.json"]).collect();
        assert_eq!(arbcheck(folder, &words).status.code(), Some(0), "{command}");
        Report { seconds: 0.0, ..read(folder.join("report.json")) }
    };
    let report = run("arbcheck check shim.c vendor.c -DSLOTS=4 --steps 3000");
    let provenance = &report.provenance;
    let [source, header] = &provenance.files[..] else { panic!("{:?}", provenance.files) };
    assert_eq!((&*source.name, &source.text), ("vendor.c", &None));
    assert_eq!(
        (&*header.name, &header.sha256[..16], &header.text),
        ("the #1 $.h", "6134f5b6d76e7aec", &None)
    );
    assert!(provenance.shims[0].text.as_ref().unwrap().contains("arbcheck_create"));
    assert_eq!(provenance.flags, ["-DSLOTS=4"]);
    assert_eq!(run(&provenance.command), report);
}

#[test]
fn every_form_is_rendered_later_as_it_is_at_once() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    compile(&root().join("../examples/c/faulty.c"), &[], folder);
    let run = |command: &[&str], [html, junit, markdown]: [&str; 3]| {
        let output = arbcheck(
            folder,
            &[command, &["--html", html, "--junit", junit, "--markdown", markdown]].concat(),
        );
        assert_eq!(output.status.code(), Some(1));
        (output.stdout, [html, junit, markdown].map(|file| fs::read_to_string(folder.join(file)).unwrap()))
    };
    let at_once = run(&["replay", "vendor.so", "--trace", TRACE, "--json", "report.json"], ["a", "b", "c"]);
    assert_eq!(run(&["report", "report.json"], ["d", "e", "f"]), at_once);

    fs::write(folder.join("newer.json"), r#"{"format": 2}"#).unwrap();
    let refusal = arbcheck(folder, &["report", "newer.json"]);
    assert_eq!(refusal.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&refusal.stderr).contains("newer.json: this report has format 2"));
}

#[test]
fn a_builder_call_saves_a_report() {
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join("reports/sound.html");
    let _ = fs::remove_file(&path);
    let report =
        arbcheck::library("../examples/c/sound.c").replay(TRACE).save(Form::Html, &path).assert_conforms();
    assert_eq!(fs::read_to_string(path).unwrap(), report.to_html());
}

#[test]
fn a_variable_saves_every_form_of_a_failing_test() {
    let folder = tempfile::tempdir().unwrap();
    let mut test = Command::new(std::env::current_exe().unwrap());
    assert!(
        test.arg("reproducer::").env("ARBCHECK_REPORTS", folder.path()).output().unwrap().status.success()
    );
    let files = fs::read_dir(&folder).unwrap().map(|file| file.unwrap().path());
    let mut extensions: Vec<_> = files.map(|file| file.extension().unwrap().to_owned()).collect();
    extensions.sort();
    assert_eq!(extensions, ["html", "json", "md", "xml"]);
}
