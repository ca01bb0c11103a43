//! Builds the C parts of the benchmark, and makes the command line of each contender.

use crate::measure::{Run, finish};
use anyhow::Result;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::{Path, PathBuf};
use std::process::Command;

const PINNED: [&str; 2] = ["--cpu-list", "0"];

/// libFuzzer is at its fastest on long inputs, so it starts from one of this length.
const FUZZER_STEPS_A_RUN: u64 = 1000;

#[derive(Clone, Copy)]
pub enum Profile {
    Release,
    Debug,
}

impl Profile {
    fn program(self, target_directory: PathBuf, name: &str) -> PathBuf {
        let profile = match self {
            Self::Release => "release",
            Self::Debug => "debug",
        };
        target_directory.join(profile).join(name)
    }
}

fn in_project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name("").join(path)
}

fn workspace_target() -> PathBuf {
    std::env::var_os("CARGO_TARGET_DIR").map_or_else(|| in_project("target"), PathBuf::from)
}

fn scratch(name: &str) -> PathBuf {
    in_project("benches/target").join(name)
}

fn compiler(name: &str, source: &str, output: &Path) -> Command {
    let mut command = Command::new(name);
    command.args(["-O2", "-I"]).arg(in_project("adapters/include"));
    command.arg(in_project(source)).arg("-o").arg(output);
    command
}

/// Builds one of the arbiters that the project's tests use. None has probes, so that rates compare.
pub fn fixture(source: &str, name: &str) -> Result<PathBuf> {
    let library = scratch(&format!("{name}.so"));
    let variant = format!("-D{}", name.to_uppercase().replace('-', "_"));
    let mut command = compiler("cc", &format!("harness/tests/arbiters/{source}"), &library);
    finish(command.args(["-shared", "-fPIC", "-DNO_PROBES", &variant]), 0)?;
    Ok(library)
}

pub struct Programs {
    /// The sound index arbiter that every contender calls.
    pub library: PathBuf,
    can_pin: bool,
}

impl Programs {
    pub fn build(library: Option<PathBuf>) -> Result<Self> {
        let library = library.map_or_else(|| fixture("index_sound.c", "plain"), Ok)?;
        let mut clang = compiler("clang", "benches/libfuzzer.c", &scratch("libfuzzer"));
        finish(clang.arg("-fsanitize=fuzzer").arg(&library), 0)?;
        let noise = |index| BuildHasherDefault::<DefaultHasher>::new().hash_one(index) as u8;
        std::fs::write(scratch("seed"), (0..3 * FUZZER_STEPS_A_RUN).map(noise).collect::<Vec<_>>())?;
        let can_pin = finish(Command::new("taskset").args(PINNED).arg("true"), 0).is_ok();
        Ok(Self { library, can_pin })
    }

    pub fn pinning(&self) -> &'static str {
        if self.can_pin { "on one core" } else { "not pinned" }
    }

    fn on_one_core(&self, program: PathBuf) -> Command {
        if !self.can_pin {
            return Command::new(program);
        }
        let mut command = Command::new("taskset");
        command.args(PINNED).arg(program);
        command
    }

    pub fn peer(&self, profile: Profile, name: &str, steps: u64) -> Run {
        let mut command = self.on_one_core(profile.program(scratch(""), "peers"));
        command.arg(name).arg(&self.library).arg(steps.to_string());
        Run { command, report: None }
    }

    pub fn libfuzzer(&self, steps: u64) -> Run {
        let mut command = self.on_one_core(scratch("libfuzzer"));
        command.current_dir(scratch("")).args([
            "-seed=1",
            "-seed_inputs=seed",
            "-len_control=0",
            "-verbosity=0",
        ]);
        command.arg(format!("-max_len={}", 3 * FUZZER_STEPS_A_RUN));
        command.arg(format!("-runs={}", steps.div_ceil(FUZZER_STEPS_A_RUN)));
        Run { command, report: None }
    }

    /// `arbcheck check` with its defaults.
    pub fn check(&self, profile: Profile, library: &Path) -> Command {
        checking(self.on_one_core(profile.program(workspace_target(), "arbcheck")), library)
    }

    pub fn check_for(&self, profile: Profile, library: &Path, options: &[&str], steps: u64) -> Run {
        counted(self.check(profile, library), 1, options, steps)
    }

    pub fn check_with_jobs(&self, jobs: usize, options: &[&str], steps: u64) -> Run {
        let unpinned = Command::new(Profile::Release.program(workspace_target(), "arbcheck"));
        counted(checking(unpinned, &self.library), jobs, options, steps)
    }
}

fn checking(mut arbcheck: Command, library: &Path) -> Command {
    arbcheck.current_dir(scratch("")).arg("check").arg(library).args(["--seed", "1"]);
    arbcheck
}

fn counted(mut command: Command, jobs: usize, options: &[&str], steps: u64) -> Run {
    let report = scratch("report.json");
    command.args(options).args(["--jobs", &jobs.to_string(), "--steps", &steps.to_string()]);
    command.arg("--json").arg(&report);
    Run { command, report: Some(report) }
}
