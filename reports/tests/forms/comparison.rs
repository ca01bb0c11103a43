//! Several reports side by side.

use crate::*;

fn compare<T>(reports: &[Report], show: impl FnOnce(&Comparison) -> T) -> T {
    show(&Comparison::new(reports.iter().enumerate().map(|(at, report)| (format!("v{at}"), report))))
}

fn history() -> [Report; 3] {
    let mut mended = earlier(&full("wheels"));
    mended.provenance.flags.push("-DMENDED".into());
    [earlier(&full("wheels")), full("wheels"), mended]
}

#[test]
fn as_text() {
    insta::assert_snapshot!(compare(&history(), |comparison| comparison.to_string()));
}

#[test]
fn as_markdown() {
    insta::assert_snapshot!(compare(&history(), |comparison| comparison.to_markdown()));
}

#[test]
#[cfg(feature = "html")]
fn as_html() {
    insta::assert_snapshot!(html::body(&compare(&history(), |comparison| comparison.to_html())));
}

#[test]
fn a_regression_needs_the_same_spec_and_looks_past_what_was_not_exercised() {
    let [sound, faulty, mut idle] = history();
    idle.properties[0].outcome = Outcome::NotExercised;
    let regressions = |reports: &[Report]| compare(reports, |comparison| comparison.regressions());
    assert_eq!(regressions(&[sound.clone(), idle, faulty.clone()]), 2);
    assert_eq!(regressions(&[faulty.clone(), faulty]), 0);
    assert_eq!(regressions(&[sound, full("another spec")]), 0);
}

#[test]
fn a_fix_needs_other_files_and_room_for_the_fault() {
    let [unchanged, faulty, mut small] = history();
    small.coverage.topologies = vec![Size { processes: 1, resources: 1 }];
    for later in [unchanged, small] {
        let text = compare(&[faulty.clone(), later], |comparison| comparison.to_string());
        assert!(text.contains("held (missed)") && !text.contains("fixed"), "{text}");
    }
}
