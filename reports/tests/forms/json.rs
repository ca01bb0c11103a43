//! The JSON report.

use crate::*;

#[test]
fn json_has_the_documented_names_and_reads_back() {
    let report = failing(finding(double_grant()));
    let json: serde_json::Value = serde_json::from_str(&report.to_json()).unwrap();
    assert_eq!(json["format"], 1);
    assert_eq!(json["verdict"], "fail");
    assert_eq!(json["findings"][0]["violates"][1], "mutual-exclusion");
    assert_eq!(json["findings"][0]["trace"][1]["input"], "request");
    assert_eq!(serde_json::from_value::<Report>(json).unwrap(), report);
}

#[test]
fn every_part() {
    insta::assert_snapshot!(full("wheels").to_json());
}

#[test]
fn names_read_back_as_they_were() {
    assert_eq!(Report::from_json(&full(AWKWARD).to_json()), Ok(full(AWKWARD)));
}

#[test]
fn a_newer_format_is_refused_whatever_it_holds() {
    let error = Report::from_json(r#"{"format": 2, "verdict": ["no", "such", "thing"]}"#).unwrap_err();
    assert_eq!(error, ReadError::Newer(2));
    assert!(error.to_string().ends_with("reads up to format 1: upgrade arbcheck"), "{error}");
    for text in ["", "[]", "{}", r#"{"format": 1}"#] {
        assert!(matches!(Report::from_json(text), Err(ReadError::Malformed(_))), "{text}");
    }
}
