//! The markup of the HTML report. `tests/browser.py` has what only a browser can tell.

use crate::*;

pub fn body(page: &str) -> &str {
    page.split_once("</head>\n").unwrap().1
}

fn tags(page: &str) -> Vec<&str> {
    page.split('<').filter_map(|tag| tag.split([' ', '>']).next()).collect()
}

#[test]
fn every_part() {
    insta::assert_snapshot!(body(&full("wheels").to_html()));
}

#[test]
fn names_add_no_markup() {
    let page = full(&AWKWARD.replace('`', "")).to_html();
    assert_no_control_characters(&page);
    assert_eq!(tags(&page), tags(&full("wheels").to_html()));
    assert!(
        page.contains("<b>&#60;img src=x&#62; &#38; ]]&#62; &#34;a&#34;") && page.contains("車輪 колесо</b>")
    );
}

#[test]
fn it_needs_no_script_and_no_network() {
    let page = full("wheels").to_html();
    assert!(["<script", "<link", "src=", "://", "@import"].iter().all(|need| !page.contains(need)));
}

#[test]
fn a_long_trace_folds_its_repeats() {
    let cycle =
        [sound(Input::request(0, 0), answer("grant", 0)), sound(Input::free(0, 0), Answer::default())];
    let page =
        failing(finding(cycle.iter().cycle().take(500).cloned().chain(double_grant()).collect())).to_html();
    assert!(page.contains("those 2 inputs 250 times in all") && page.matches("class=\"step").count() < 10);
}

#[test]
fn overlapping_calls_are_a_timeline() {
    let mut trace = double_grant();
    trace[0].overlap = Some(Overlap { thread: 0, start: 10, end: 30 });
    trace[1].overlap = Some(Overlap { thread: 1, start: 20, end: 40 });
    let page = failing(finding(trace)).to_html();
    let timeline = page.split_once("<figure class=\"timeline\">").unwrap().1;
    insta::assert_snapshot!(timeline.split_once("</figure>").unwrap().0);
}
