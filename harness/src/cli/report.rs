//! `report`: the command that renders saved reports, or compares them.

use super::output::Output;
use crate::{Error, Report, Verdict};
use arbcheck_reports::Comparison;
use clap::Args;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

const LARGEST_REPORT: u64 = 1 << 30;

#[derive(Args)]
pub struct Render {
    /// Reports that --json wrote. Those of shards are merged; others are compared, the oldest first
    #[arg(required = true, value_name = "REPORT")]
    files: Vec<PathBuf>,
    #[command(flatten)]
    output: Output,
}

impl Render {
    /// The verdict is that of the last report.
    pub fn run(self) -> Result<Verdict, Error> {
        let mut reports: Vec<_> = self.files.iter().map(|file| load(file)).collect::<Result<_, _>>()?;
        // Even one: a lone shard's pass is not the campaign's.
        if reports.iter().any(|report| report.shard.is_some()) {
            let shards = self.files.iter().map(|file| file.display().to_string()).zip(reports);
            return self.output.deliver(&self.files, || Report::merge(shards).map_err(Error));
        }
        if reports.len() == 1 {
            return self.output.deliver(&self.files, || Ok(reports.remove(0)));
        }
        self.output.compare(&self.files, &Comparison::new(labels(&self.files).into_iter().zip(&reports)))?;
        Ok(reports.last().map_or(Verdict::Inconclusive, |report| report.verdict))
    }
}

fn load(path: &Path) -> Result<Report, Error> {
    let text = read(path).map_err(|error| {
        Error(format!("cannot read the report {}: {error}; check the path", path.display()))
    })?;
    Report::from_json(text.trim_start_matches('\u{feff}'))
        .map_err(|error| Error(format!("{}: {error}", path.display())))
}

fn read(path: &Path) -> io::Result<String> {
    let file = File::open(path)?;
    if file.metadata()?.len() > LARGEST_REPORT {
        return Err(io::Error::other("it is larger than 1 GB"));
    }
    io::read_to_string(file.take(LARGEST_REPORT))
}

/// Each file's name without its extension, and with its folder only if two have the same name.
fn labels(files: &[PathBuf]) -> Vec<String> {
    let label = |file: &PathBuf| {
        let namesakes = files.iter().filter(|other| other.file_stem() == file.file_stem()).count();
        match file.file_stem() {
            Some(stem) if namesakes == 1 => stem.display().to_string(),
            _ => file.with_extension("").display().to_string(),
        }
    };
    files.iter().map(label).collect()
}
