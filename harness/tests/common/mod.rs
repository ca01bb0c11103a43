//! The C arbiters of `arbiters/catalog.tsv`, and the command.
#![allow(dead_code, reason = "each test program uses a part")]

use arbcheck::Report;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

/// One build of one source file, and what a check must say of it.
pub struct Entry {
    pub name: String,
    pub source: String,
    pub spec: String,
    pub parameters: Vec<String>,
    pub sound: bool,
    pub needs: String,
    pub shortest: Option<usize>,
    pub what: String,
}

pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

pub fn catalog() -> Vec<Entry> {
    let entry = |line: &str| {
        let [name, source, spec, parameters, verdict, needs, shortest, what] =
            line.split('\t').collect::<Vec<_>>()[..]
        else {
            panic!("a row of the catalog has eight columns: {line}");
        };
        Entry {
            name: name.into(),
            source: source.into(),
            spec: spec.into(),
            parameters: parameters.split(' ').filter(|&word| word != "-").map(Into::into).collect(),
            sound: verdict == "pass",
            needs: needs.into(),
            shortest: shortest.parse().ok(),
            what: what.into(),
        }
    };
    include_str!("../arbiters/catalog.tsv").lines().skip(1).map(entry).collect()
}

pub fn entry(name: &str) -> Entry {
    catalog().into_iter().find(|entry| entry.name == name).expect("the catalog has it")
}

/// Compiles a C file into a shared library in the folder.
pub fn compile(source: &Path, flags: &[&str], folder: &Path) -> PathBuf {
    let library = folder.join("vendor.so");
    let mut cc = Command::new("cc");
    cc.args(["-O1", "-shared", "-fPIC", "-pthread", "-I"]).arg(root().join("../adapters/include"));
    assert!(cc.args(flags).arg(source).arg("-o").arg(&library).status().unwrap().success());
    library
}

impl Entry {
    pub fn build(&self, folder: &Path) -> PathBuf {
        compile(
            &root().join("tests/arbiters").join(&self.source),
            &[&format!("-D{}", self.name.to_uppercase())],
            folder,
        )
    }

    /// Checks the `vendor.so` that `build` has left in the folder.
    pub fn check(&self, folder: &Path, flags: &[&str]) -> Report {
        let mut arguments = vec!["check", "vendor.so", "--json", "report.json", "--spec", &self.spec];
        arguments.extend(self.parameters.iter().flat_map(|parameter| ["--param", parameter]));
        arguments.extend(if self.needs == "threads" { &["--threads", "2"][..] } else { &[] });
        let output = arbcheck(folder, &[&arguments, flags].concat());
        assert_ne!(
            output.status.code(),
            Some(2),
            "{}: {}",
            self.name,
            String::from_utf8_lossy(&output.stderr)
        );
        serde_json::from_slice(&std::fs::read(folder.join("report.json")).unwrap()).unwrap()
    }
}

pub fn arbcheck(folder: &Path, arguments: &[&str]) -> Output {
    Command::new(env!("CARGO_BIN_EXE_arbcheck")).args(arguments).current_dir(folder).output().unwrap()
}

/// Whatever a command forks has its working folder. A process that stayed would hang the test.
pub fn wait_until_nothing_works_in(folder: &Path) {
    let works_here =
        |process: std::fs::DirEntry| process.path().join("cwd").read_link().is_ok_and(|cwd| cwd == folder);
    while std::fs::read_dir("/proc").into_iter().flatten().flatten().any(works_here) {
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
}
