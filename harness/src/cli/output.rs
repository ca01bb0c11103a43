//! Where reports and errors go.

use arbcheck::{Error, Report, Verdict};
use arbcheck_reports::{check_writable, write_atomically};
use clap::Args;
use clap::builder::styling::AnsiColor;
use std::fmt::Display;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

#[derive(Args)]
#[command(next_help_heading = "Output")]
pub struct Output {
    /// Also write the report as JSON; with -, print that in place of the text
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
}

impl Output {
    /// Makes the report and hands it out. A file that could not take it is refused beforehand.
    pub fn deliver(
        &self,
        inputs: &[PathBuf],
        make: impl FnOnce() -> Result<Report, Error>,
    ) -> Result<Verdict, Error> {
        let file = self.json.as_deref().filter(|&path| path != Path::new("-"));
        if let Some(path) = file {
            prepare(path, inputs)?;
        }
        let report = make()?;
        let printed = match (&self.json, file) {
            (Some(_), None) => print(report.to_json()),
            _ => print(report.coloured()),
        };
        if let Some(path) = file {
            write_atomically(path, report.to_json()).map_err(|error| unwritable(path, &error))?;
        }
        printed.map(|()| report.verdict)
    }
}

fn prepare(path: &Path, inputs: &[PathBuf]) -> Result<(), Error> {
    let is_input =
        |real: PathBuf| inputs.iter().flat_map(|input| input.canonicalize()).any(|input| input == real);
    if path.canonicalize().is_ok_and(is_input) {
        return Err(unwritable(path, &"it is also an input"));
    }
    check_writable(path).map_err(|error| unwritable(path, &error))
}

fn unwritable(path: &Path, cause: &dyn Display) -> Error {
    Error(format!("cannot write the report to {}: {cause}; name another file", path.display()))
}

/// Prints to standard output, in colour if that is a terminal. A reader may leave early, as `head` does.
pub fn print(text: impl Display) -> Result<(), Error> {
    match anstream::stdout().write_all(text.to_string().as_bytes()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Error(format!("cannot print: {error}; send the output elsewhere")))
        }
        _ => Ok(()),
    }
}

pub fn complain(message: &str) {
    let style = AnsiColor::Red.on_default().bold();
    // An error with a source excerpt brings its own heading.
    let message = message.strip_prefix("error: ").unwrap_or(message);
    // If this fails too, the exit code is all that is left.
    let _ = writeln!(anstream::stderr(), "{style}error{style:#}: {message}");
}
