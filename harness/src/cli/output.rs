//! Where reports and errors go.

use crate::forms::{prepare, unwritable};
use crate::{Error, Form, Report, Verdict};
use arbcheck_reports::{Comparison, write_atomically};
use clap::Args;
use clap::builder::styling::AnsiColor;
use std::fmt::Display;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

const STANDARD_OUTPUT: &str = "-";

#[derive(Args)]
#[command(next_help_heading = "Output")]
pub struct Output {
    /// Also write the report as JSON; with -, print that in place of the text
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// Also write it as one self-contained HTML page
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Also write it as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Also write it as Markdown, for the summary of a CI job
    #[arg(long, value_name = "FILE")]
    markdown: Option<PathBuf>,
}

impl Output {
    /// Makes the report and hands it out. A file that could not take it is refused beforehand.
    pub fn deliver(
        &self,
        inputs: &[PathBuf],
        make: impl FnOnce() -> Result<Report, Error>,
    ) -> Result<Verdict, Error> {
        self.prepare(inputs)?;
        let report = make()?;
        self.hand_out(report.coloured(), |form| form.render(&report)).map(|()| report.verdict)
    }

    /// Hands out the matrix of several reports.
    pub fn compare(&self, inputs: &[PathBuf], comparison: &Comparison) -> Result<(), Error> {
        if self.json.is_some() {
            return Err(Error("a comparison has no JSON form: use --html, --markdown or --junit".into()));
        }
        self.prepare(inputs)?;
        self.hand_out(comparison, |form| match form {
            Form::Html => comparison.to_html(),
            Form::Junit => comparison.to_junit(),
            _ => comparison.to_markdown(),
        })
    }

    fn places(&self) -> impl Iterator<Item = (Form, &Path)> {
        let Self { json, html, junit, markdown } = self;
        let all = [(Form::Json, json), (Form::Html, html), (Form::Junit, junit), (Form::Markdown, markdown)];
        all.into_iter().filter_map(|(form, path)| Some((form, path.as_deref()?)))
    }

    fn files(&self) -> impl Iterator<Item = (Form, &Path)> {
        self.places().filter(|&(_, path)| path != Path::new(STANDARD_OUTPUT))
    }

    fn prepare(&self, inputs: &[PathBuf]) -> Result<(), Error> {
        for (index, (_, path)) in self.places().enumerate() {
            if self.places().take(index).any(|(_, earlier)| earlier == path) {
                return Err(unwritable(path, "another form goes there"));
            }
        }
        self.files().try_for_each(|(_, path)| prepare(path, inputs))
    }

    fn hand_out(&self, text: impl Display, render: impl Fn(Form) -> String) -> Result<(), Error> {
        let printed = match self.places().find(|&(_, path)| path == Path::new(STANDARD_OUTPUT)) {
            Some((form, _)) => print(render(form)),
            None => print(text),
        };
        for (form, path) in self.files() {
            write_atomically(path, render(form)).map_err(|error| unwritable(path, error))?;
        }
        printed
    }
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
    // An error with a source excerpt brings its own heading.
    shout("error", message.strip_prefix("error: ").unwrap_or(message));
}

/// Tells of a fault ahead of the report.
pub fn alert(message: &str) {
    shout("violated", message);
}

fn shout(heading: &str, message: &str) {
    let style = AnsiColor::Red.on_default().bold();
    // If this fails too, the exit code is all that is left.
    let _ = writeln!(anstream::stderr(), "{style}{heading}{style:#}: {message}");
}
