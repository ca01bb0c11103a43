//! `arbcheck init`: each shim, unchanged, checks the library of its shape in `init/`.

mod common;

use common::{arbcheck, root};
use std::fs;
use std::process::Command;

/// Runs the command that `init` suggests, on a sound build of the library and on a faulty one.
fn assert_shim_works(shape: &str) {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    for name in ["vendor.c", "include"] {
        std::os::unix::fs::symlink(root().join("tests/init").join(shape).join(name), folder.join(name))
            .unwrap();
    }
    let advice = String::from_utf8(arbcheck(folder, &["init", shape]).stdout).unwrap();
    let suggested: Vec<_> = advice.lines().last().unwrap().split_whitespace().skip(1).collect();

    let test = fs::read_to_string(folder.join("tests/conformance.rs")).unwrap();
    assert!(test.contains(&format!(".spec({:?})", suggested.last().unwrap())), "{test}");

    for language in [["-xc", "-std=c99"], ["-xc++", "-std=c++11"]] {
        let strictly = ["-fsyntax-only", "-Wall", "-Wextra", "-Wpedantic", "-Werror", "-Iinclude", "shim.c"];
        assert!(
            Command::new("cc").args(language).args(strictly).current_dir(folder).status().unwrap().success()
        );
    }
    for (build, exit_code) in [("-DSOUND", 0), ("-DFAULTY", 1)] {
        let output =
            arbcheck(folder, &[&suggested[..], &[build, "--seed", "1", "--steps", "20000"]].concat());
        let said = [output.stdout, output.stderr].concat();
        assert_eq!(output.status.code(), Some(exit_code), "{build}: {}", String::from_utf8_lossy(&said));
    }
}

#[test]
fn return_value() {
    assert_shim_works("return-value");
}

#[test]
fn callback() {
    assert_shim_works("callback");
}

#[test]
fn getter() {
    assert_shim_works("getter");
}

#[test]
fn later_event() {
    assert_shim_works("later-event");
}

#[test]
fn own_thread() {
    assert_shim_works("own-thread");
}

#[test]
fn bit_mask() {
    assert_shim_works("bit-mask");
}

#[test]
fn one_existing_file_stops_every_write() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    fs::write(folder.join("arbcheck.h"), "mine").unwrap();
    let output = arbcheck(folder, &["init", "getter"]);
    assert_eq!(output.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&output.stderr).contains("arbcheck.h` exists"));
    assert_eq!(fs::read_to_string(folder.join("arbcheck.h")).unwrap(), "mine");
    assert_eq!(fs::read_dir(folder).unwrap().count(), 1);
}

#[test]
fn a_folder_is_made_unless_a_file_is_in_its_way() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    assert!(arbcheck(folder, &["init", "getter", "new/deep"]).status.success());
    assert_eq!(fs::read_to_string(folder.join("new/deep/arbcheck.h")).unwrap(), arbcheck_adapters::HEADER);

    let output = arbcheck(folder, &["init", "getter", "new/deep/shim.c"]);
    assert_eq!(output.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&output.stderr).contains("cannot write `new/deep/shim.c/shim.c`"));
}

/// Compiles the templates in Rust. Inside an item, a test is not collected.
#[allow(unnameable_test_items, dead_code)]
const _: () = {
    #[path = "../templates/conformance.rs"]
    mod template;
    #[path = "../templates/rust/arbiter.rs"]
    mod adapter;
};

#[test]
fn the_workflow_runs_the_shim_or_the_rust_test() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    let read = |name: &str| fs::read_to_string(folder.join(name)).unwrap();
    assert!(arbcheck(folder, &["init", "callback", "c", "--nightly"]).status.success());
    assert!(
        read("c/.github/workflows/arbcheck.yml").contains("SUBJECT: shim.c vendor.c -Iinclude --spec fifo\n")
    );

    fs::write(folder.join("Cargo.toml"), "[package]\nname = \"my-bus\"\n").unwrap();
    assert!(arbcheck(folder, &["init", "rust"]).status.success());
    let workflow = read(".github/workflows/arbcheck.yml");
    assert!(workflow.contains("exec cargo test") && !workflow.contains("SUBJECT"), "{workflow}");
    assert!(read("fuzz/Cargo.toml").ends_with("\"my-bus\" = { path = \"..\" }\n"));
}

#[test]
fn generated_files_get_arbcheck_from_where_the_project_does() {
    for (dependency, install, nested) in [
        ("", "--path ../arbcheck/harness", r#"path = "../../arbcheck/harness""#),
        (
            r#"arbcheck = { path = "a b", version = "1" }"#,
            "--path 'a b'",
            r#"path = "../a b", version = "1""#,
        ),
        (
            r#"arbcheck = { git = "file:///a", rev = "1f" }"#,
            "--git file:///a --rev 1f arbcheck",
            r#"git = "file:///a", rev = "1f""#,
        ),
        (r#"arbcheck = "0.1""#, "--version 0.1 arbcheck", r#"version = "0.1""#),
    ] {
        let folder = tempfile::tempdir().unwrap();
        let read = |name: &str| fs::read_to_string(folder.path().join(name)).unwrap();
        fs::write(folder.path().join("Cargo.toml"), format!("[dev-dependencies]\n{dependency}")).unwrap();
        assert!(arbcheck(folder.path(), &["init", "rust"]).status.success());
        assert!(read(".github/workflows/arbcheck.yml").contains(&format!("INSTALL: \"{install}\"\n")));
        assert!(read("fuzz/Cargo.toml").contains(&format!("arbcheck = {{ {nested}, default")));
    }
}
