//! When a referee can take over a resource whose past it has not seen.

use crate::graph::{Budget, Graph};
use crate::spec::{Outcomes, Spec, State, Stimulus};
use crate::{ReplyKind, Topology};
use std::ops::ControlFlow;

const MOST_STATES: usize = 10_000;

/// Whether a request that is granted at once always leaves the spec as it would at the very start,
/// going by the states that three processes reach.
pub fn a_prompt_grant_tells_all(spec: &Spec) -> bool {
    let priorities = if spec.max_levels() == Some(1) { vec![1; 3] } else { vec![1, 1, 2] };
    let topology = Topology::new(priorities, 1).expect("the size is within the limits");
    let answers = |state: &State, stimulus| {
        let mut outcomes = Outcomes::default();
        spec.respond(state, stimulus, &topology, &mut outcomes);
        outcomes
    };
    let graph = Graph::explore(spec.initial(), Budget::states(MOST_STATES), |state, successors| {
        for stimulus in Stimulus::inputs(0..3, true) {
            let at_first = answers(&spec.initial(), stimulus);
            for outcome in answers(state, stimulus).iter() {
                let is_prompt_grant = matches!((stimulus, outcome.replies.first()),
                    (Stimulus::Request(sender), Some(&(ReplyKind::GRANT, receiver))) if sender == receiver);
                let is_as_at_first =
                    at_first.iter().any(|it| it.state == outcome.state && it.replies == outcome.replies);
                if is_prompt_grant && !is_as_at_first {
                    return ControlFlow::Break(());
                }
                successors.push(((), outcome.state.clone()));
            }
        }
        ControlFlow::Continue(())
    });
    graph.expanded() == graph.len()
}

#[test]
fn a_grant_tells_too_little_where_a_count_or_a_queue_outlasts_it() {
    let tells_all = |text: &str| {
        let spec = Spec::parse_unchecked("test.spec", &format!("spec test extends {text}"), &[]);
        a_prompt_grant_tells_all(&spec.unwrap())
    };
    assert!(Spec::BUILTIN.iter().all(|name| tells_all(name)));
    assert!(!tells_all(
        "fifo\ncounter uses up to 3\nstate held(h)\nrelease: free h -> increment uses, goto freed"
    ));
    assert!(!tells_all("fifo\nstate held(h)\nrequest p if p outranks h -> grant p, revoke h, goto held(p)"));
}
