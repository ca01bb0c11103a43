//! Short stories that each built-in property accepts and rejects.

use super::property;
use crate::ltl::{Monitors, Position, Property, Rules};
use crate::{InputKind, Process, ReplyKind, Topology};

#[derive(Debug, Default, PartialEq)]
struct Verdict {
    /// The positions at which the premise came up.
    premises: Vec<usize>,
    violation: Option<(usize, Vec<Process>)>,
    open: Vec<Vec<Process>>,
    members: Vec<Process>,
}

/// Monitors positions such as `request 0, grant 0; free 0`. Of many processes, only 2 outranks the rest.
fn watch(property: Property, story: &str) -> Verdict {
    let priorities = (0..Topology::MAX_PROCESSES).map(|process| u32::from(process == 2)).collect();
    let topology = &Topology::new(priorities, 1).unwrap();
    let rules = Rules { properties: &[property], topology, withdrawal: true };
    let (mut monitors, mut verdict) = (Monitors::new(rules), Verdict::default());
    for (at, position) in story.split("; ").enumerate() {
        let mut events = position.split(", ").map(|event| event.split_once(' ').unwrap());
        let (word, sender) = events.next().unwrap();
        let kind = InputKind::ALL.into_iter().find(|kind| kind.word() == word).unwrap();
        let reply = |word| ReplyKind::ALL.into_iter().find(|kind| kind.word() == Some(word)).unwrap();
        let replies: Vec<_> =
            events.map(|(word, receiver)| (reply(word), receiver.parse().unwrap())).collect();
        let position = Position { input: Some((kind, sender.parse().unwrap())), replies: &replies };
        let mut violations = Vec::new();
        if position.parts().fold(0, |met, part| met | monitors.step(rules, part, &mut violations)) == 1 {
            verdict.premises.push(at);
        }
        for violation in violations {
            assert_eq!(verdict.violation.replace((at, violation.processes)), None, "reported twice");
        }
        monitors.retire(rules, |_| false);
    }
    verdict.open = monitors.open(rules).into_iter().map(|open| open.processes).collect();
    Verdict { members: monitors.members().to_vec(), ..verdict }
}

fn builtin(name: &str, story: &str) -> Verdict {
    watch(Property::builtin(name).unwrap(), story)
}

#[test]
fn all_hold_on_a_fair_story_and_then_forget_everyone() {
    let story = "request 0, grant 0; request 2, rescind 0; request 1; request 3; \
                 free 0, grant 2; free 2, grant 1; free 1, grant 3; free 3";
    for name in Property::builtin_names() {
        let verdict = builtin(name, story);
        assert!(!verdict.premises.is_empty(), "{name} is not exercised");
        assert_eq!(Verdict { premises: vec![], ..verdict }, Verdict::default(), "{name}");
    }
}

#[test]
fn each_names_the_position_and_the_processes_that_break_it() {
    let stories: [(&str, &str, &[Process]); 7] = [
        ("mutual-exclusion", "request 1, grant 1", &[1]),
        ("availability", "free 0; request 9000, deny 9000", &[9000]),
        ("progress", "request 2, rescind 0; free 0, deny 2", &[2, 0]),
        ("no-overtaking", "request 1; request 2; free 0, grant 2", &[1, 2]),
        ("priority-order", "request 1; request 2; free 0, grant 1", &[2, 1]),
        ("priority-order", "request 1; request 3; free 0, grant 3", &[1, 3]),
        ("bounded-overtaking", "request 1; request 3; free 0, grant 3; free 3; request 3, grant 3", &[1, 3]),
    ];
    for (name, story, processes) in stories {
        let violation = builtin(name, &format!("request 0, grant 0; {story}")).violation;
        assert_eq!(violation, Some((story.split(';').count(), processes.to_vec())), "{name}");
    }
}

#[test]
fn an_unanswered_request_is_open_but_not_violated() {
    let verdict = builtin("response", "request 0, grant 0; request 5; request 4; request 6, deny 6");
    assert_eq!((verdict.violation, verdict.open), (None, vec![vec![5], vec![4]]));
}

#[test]
fn a_premise_counts_only_where_the_guard_holds() {
    assert_eq!(builtin("progress", "request 0, grant 0; request 1, deny 1; request 2").premises, [2]);
}

#[test]
fn a_temporal_premise_counts_when_it_is_confirmed() {
    let served = property("property served for p: G(request(p) & F grant(p) -> F free(p))");
    assert_eq!(watch(served, "request 0; request 1; free 3, grant 0; free 0").premises, [2]);
}

#[test]
fn an_obligation_that_no_future_can_meet_is_violated_at_once() {
    let violation = |then: &str| {
        let property = property(&format!("property doomed for p: G(deny(p) -> {then})"));
        watch(property, "request 0, grant 0; request 1, deny 1; free 0").violation
    };
    assert_eq!(violation("F grant(p) & G !grant(p)"), Some((1, vec![1])));
    assert_eq!(violation("G F grant(p) & G F free(p) & F G !free(p)"), Some((1, vec![1])));
    assert_eq!(violation("F(grant(p) & X(F free(p) & G !free(p)))"), Some((1, vec![1])));
    assert_eq!(violation("G F grant(p) & G F free(p)"), None);
}

#[test]
fn a_grant_is_too_early_if_the_revoke_comes_after_it() {
    let violation =
        |replies| builtin("mutual-exclusion", &format!("request 0, grant 0; request 1, {replies}")).violation;
    assert_eq!(violation("revoke 0, grant 1"), None);
    assert_eq!(violation("grant 1, revoke 0"), Some((1, vec![1])));
}

#[test]
fn a_position_is_read_in_two_parts_only_where_a_revoke_follows_a_grant() {
    let (grant, revoke) = ((ReplyKind::GRANT, 1), (ReplyKind::REVOKE, 0));
    let parts = |input, replies| {
        Vec::from_iter(
            Position { input, replies }.parts().map(|part| (part.input.is_some(), part.replies.to_vec())),
        )
    };
    let (tick, orderly, hasty) = (Some((InputKind::Tick, 0)), [revoke, grant], [grant, revoke]);
    assert_eq!(parts(tick, &orderly), [(true, orderly.to_vec())]);
    assert_eq!(parts(tick, &hasty), [(true, vec![grant]), (false, vec![revoke])]);
    assert_eq!(parts(None, &[]), []);
}
