//! The report as text, for a terminal or a failed test.

mod finding;
mod summary;
mod trace;

use crate::{Finding, Report, printable};
use anstyle::{AnsiColor, Style};
use std::fmt::{self, Display};

const ERROR: Style = AnsiColor::Red.on_default().bold();
const GOOD: Style = AnsiColor::Green.on_default().bold();
const DOUBT: Style = AnsiColor::Yellow.on_default().bold();
const LABEL: Style = AnsiColor::Blue.on_default().bold();
const STRONG: Style = Style::new().bold();
const PLAIN: Style = Style::new();

/// The width of the longest label.
const MARGIN: usize = 11;

impl Report {
    /// The same text as [`Display`] gives, with ANSI colours.
    #[doc(hidden)]
    pub fn coloured(&self) -> impl Display {
        Page { report: self, coloured: true }
    }

    /// The part of the plain text that is about one finding.
    pub(crate) fn finding_text(&self, finding: &Finding) -> String {
        struct Part<'a>(Page<'a>, &'a Finding);
        impl Display for Part<'_> {
            fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
                self.0.finding(f, self.1)
            }
        }
        Part(Page { report: self, coloured: false }, finding).to_string()
    }
}

impl Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        Page { report: self, coloured: false }.fmt(f)
    }
}

struct Page<'a> {
    report: &'a Report,
    coloured: bool,
}

impl Display for Page<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        for finding in &self.report.findings {
            self.finding(f, finding)?;
            writeln!(f)?;
        }
        self.summary(f)
    }
}

impl Page<'_> {
    /// Text from the subject may be in any field, so all of it is escaped here.
    fn paint(&self, style: Style, text: &str) -> String {
        let style = if self.coloured { style } else { PLAIN };
        format!("{style}{}{style:#}", printable(text))
    }

    fn label(&self, label: &str) -> String {
        self.paint(LABEL, &format!("{label:>MARGIN$}:"))
    }

    /// Writes the paragraphs beside a label, or nothing if there are none.
    fn field(
        &self,
        f: &mut fmt::Formatter,
        label: &str,
        paragraphs: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> fmt::Result {
        let mut label = self.label(label);
        for paragraph in paragraphs {
            for line in paragraph.as_ref().lines() {
                let line = format!("{label} {}", printable(&line.replace('\t', "    ")));
                writeln!(f, "{}", line.trim_end())?;
                label = " ".repeat(MARGIN + 1);
            }
        }
        Ok(())
    }
}
