//! Rates, times and memory of commands.

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use std::fs;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

/// Noise only ever slows a run, so the best of a few is the estimate.
pub const RUNS: usize = 3;
const SECONDS_A_RUN: f64 = 1.5;

/// A command that reports its steps and seconds as JSON.
pub struct Run {
    pub command: Command,
    /// Where it does so, if not on its standard output.
    pub report: Option<PathBuf>,
}

#[derive(Deserialize)]
struct Sample {
    steps: f64,
    seconds: f64,
}

impl Run {
    fn sample(mut self) -> Result<Sample> {
        let output = finish(&mut self.command, 0)?;
        let json = self.report.map_or(Ok(output), fs::read)?;
        serde_json::from_slice(&json).with_context(|| format!("{:?} reported no rate", self.command))
    }
}

/// Runs the command to its end, and returns its standard output.
pub fn finish(command: &mut Command, exit_code: i32) -> Result<Vec<u8>> {
    let output = command.output().with_context(|| format!("cannot start {command:?}"))?;
    let said = String::from_utf8_lossy(&[&output.stdout[..], &output.stderr].concat()).into_owned();
    ensure!(output.status.code() == Some(exit_code), "{command:?} ended with {}:\n{said}", output.status);
    Ok(output.stdout)
}

/// Steps a second of a command that can be asked for about so many steps.
pub fn rate(run: impl Fn(u64) -> Run) -> Result<f64> {
    // One short run would mostly time the start-up, so grow until a run has the full length.
    let mut steps = 200_000;
    loop {
        let shortfall = SECONDS_A_RUN / run(steps).sample()?.seconds;
        if shortfall <= 1.0 {
            break;
        }
        steps = (steps as f64 * shortfall.clamp(1.5, 20.0)) as u64;
        ensure!(steps < 1 << 40, "{:?} takes no longer for more steps", run(steps).command);
    }
    (0..RUNS).try_fold(0.0, |best: f64, _| {
        let Sample { steps, seconds } = run(steps).sample()?;
        Ok(best.max(steps / seconds))
    })
}

/// Seconds from start to exit.
pub fn wall_time(mut command: Command, exit_code: i32) -> Result<f64> {
    (0..RUNS).try_fold(f64::INFINITY, |best, _| {
        let start = Instant::now();
        finish(&mut command, exit_code)?;
        Ok(best.min(start.elapsed().as_secs_f64()))
    })
}

/// The largest sampled sum over the command and its descendants. Not a number without `/proc`.
pub fn peak_megabytes(Run { mut command, .. }: Run) -> Result<f64> {
    let mut child = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
    let mut peak = None;
    while child.try_wait()?.is_none() {
        peak = peak.max(peak_kilobytes(&child.id().to_string()));
        std::thread::sleep(Duration::from_millis(10));
    }
    ensure!(child.wait()?.success(), "{command:?} did not pass");
    Ok(peak.map_or(f64::NAN, |kilobytes| kilobytes as f64 / 1024.0))
}

/// Pages that processes share count once for each, so this errs on the high side.
fn peak_kilobytes(process: &str) -> Option<u64> {
    let status = fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    let own = status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?;
    let mut total = own.trim_end_matches("kB").trim().parse().ok()?;
    for thread in fs::read_dir(format!("/proc/{process}/task")).ok()?.flatten() {
        let children = fs::read_to_string(thread.path().join("children")).unwrap_or_default();
        total += children.split_whitespace().filter_map(peak_kilobytes).sum::<u64>();
    }
    Some(total)
}
