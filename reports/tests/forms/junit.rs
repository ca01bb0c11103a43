//! JUnit XML, as an independent parser reads it.

use crate::*;

/// The name of each test case, and its first element if it has any.
fn cases(xml: &str) -> Vec<String> {
    let document = roxmltree::Document::parse(xml).unwrap();
    let case = |case: roxmltree::Node| {
        let status = case.first_element_child().map_or("passed", |child| child.tag_name().name());
        format!("{} {status}", case.attribute("name").unwrap())
    };
    document.descendants().filter(|node| node.has_tag_name("testcase")).map(case).collect()
}

#[test]
fn every_part() {
    insta::assert_snapshot!(full("wheels").to_junit());
}

#[test]
fn each_criterion_is_a_case_whatever_its_name() {
    let own = format!("{} passed", printable(AWKWARD));
    let expected = ["conformance failure", "mutual-exclusion failure", &own, "progress skipped"];
    assert_eq!(cases(&full(AWKWARD).to_junit()), expected);
}

#[test]
fn an_inconclusive_check_is_no_pass() {
    let report = Report { verdict: Verdict::Inconclusive, ..earlier(&full("wheels")) };
    assert_eq!(cases(&report.to_junit()).last().unwrap(), "finished error");
}
