//! JUnit XML: a suite for each report, and a test case for each criterion.

use crate::wording::printable_lines;
use crate::{Comparison, Outcome, PropertyResult, Report, Verdict, printable};
use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};
use std::time::Duration;

impl Report {
    /// The report as JUnit XML. A property that was not exercised, or that only accepted findings
    /// violate, is a skipped test.
    pub fn to_junit(&self) -> String {
        document([suite(&self.subject, self)])
    }
}

impl Comparison<'_> {
    /// The reports as JUnit XML, with a suite for each.
    pub fn to_junit(&self) -> String {
        document(self.columns.iter().map(|(label, report)| suite(label, report)))
    }
}

fn document(suites: impl IntoIterator<Item = TestSuite>) -> String {
    let mut document = quick_junit::Report::new("arbcheck");
    document.add_test_suites(suites).to_string().expect("writing to a string cannot fail")
}

fn suite(name: &str, report: &Report) -> TestSuite {
    let name = printable(name);
    let mut suite = TestSuite::new(&name);
    suite.time = Duration::try_from_secs_f64(report.seconds).ok();
    suite.add_property(("spec", &*printable(&report.spec_line())));
    suite.add_property(("version", &*printable(&report.version)));
    suite.add_properties(report.seed.map(|seed| quick_junit::Property::new("seed", seed.to_string())));

    let criteria = report.criteria();
    let cases = criteria.iter().map(|criterion| (printable(&criterion.name), status(report, criterion)));
    for (case, status) in cases.chain(unfinished(report)) {
        let mut case = TestCase::new(case, status);
        case.set_classname(&name);
        suite.add_test_case(case);
    }
    suite
}

fn status(report: &Report, criterion: &PropertyResult) -> TestCaseStatus {
    match criterion.outcome {
        Outcome::Held => TestCaseStatus::success(),
        Outcome::NotExercised => {
            let mut status = TestCaseStatus::skipped();
            status.set_message("not exercised");
            status
        }
        Outcome::Violated => {
            let is_excused = report.is_excused(&criterion.name);
            let all = || report.violating(&criterion.name).map(|(_, finding)| finding);
            let findings = || all().filter(|finding| finding.is_accepted() == is_excused);
            let headlines: Vec<_> = findings().map(|finding| report.headline(finding)).collect();
            let texts: Vec<_> = findings().map(|finding| report.finding_text(finding)).collect();
            let mut status = match is_excused {
                true => TestCaseStatus::skipped(),
                false => TestCaseStatus::non_success(NonSuccessKind::Failure),
            };
            status.set_message(printable(&headlines.join("; ")));
            status.set_description(printable_lines(&texts.join("\n")));
            status
        }
    }
}

/// Without this case, an inconclusive check would look like a pass.
fn unfinished(report: &Report) -> Option<(String, TestCaseStatus)> {
    (report.verdict == Verdict::Inconclusive).then(|| {
        let mut status = TestCaseStatus::non_success(NonSuccessKind::Error);
        status.set_message("inconclusive").set_description(printable_lines(&report.left_out.join("\n")));
        ("finished".into(), status)
    })
}
