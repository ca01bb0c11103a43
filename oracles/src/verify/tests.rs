//! The paper's results, and each static check.

use super::core::are_bisimilar;
use super::*;
use crate::graph::{Budget, Graph};
use crate::ltl::Property;

fn budget() -> Budget {
    Budget::states(200_000)
}

fn parse(text: &str) -> Spec {
    Spec::parse_unchecked("test.spec", text, &[]).unwrap()
}

fn builtin(name: &str) -> Spec {
    Spec::builtin(name, &[]).unwrap()
}

fn topology(priorities: &[u32]) -> Topology {
    Topology::new(priorities.to_vec(), 1).unwrap()
}

fn inputs<'a>(moves: impl IntoIterator<Item = &'a Move>) -> String {
    moves.into_iter().map(|step| step.stimulus.to_string()).collect::<Vec<_>>().join(", ")
}

fn check(spec: &Spec, priorities: &[u32], formula: &str, fairness: Fairness) -> Judgement<Counterexample> {
    let property = Property::builtin(formula).unwrap_or_else(|| {
        Property::parse_all("test.ltl", &format!("property x {formula}")).unwrap().remove(0)
    });
    Verifier::new(spec, topology(priorities), budget()).check(&property, fairness)
}

#[track_caller]
fn failure<C: std::fmt::Debug>(judgement: Judgement<C>) -> C {
    let Judgement::Fails(run) = judgement else { panic!("{judgement:?}") };
    run
}

#[test]
fn the_papers_claims_hold_of_a_core_that_stands_for_the_full_system() {
    let spec = builtin("index");
    let core = Core::new(&spec, budget()).unwrap();
    assert_eq!((core.states(), spec.claims().len()), (5, 4));
    for claim in spec.claims() {
        assert!(matches!(core.check(claim), Judgement::Holds(Extent::EverySize)), "{}", claim.name);
    }
    for processes in 3..=6 {
        assert_eq!(core.stands_for(processes, budget()), Ok(true));
    }
    // Two processes leave nobody for role k.
    assert_eq!(core.stands_for(2, budget()), Ok(false));
}

#[test]
fn bisimilarity_is_finer_than_equal_traces() {
    let graph = |edges: &'static [(u8, char, u8)]| {
        Graph::unfold(0, budget(), |&at, next| {
            next.extend(edges.iter().filter(|edge| edge.0 == at).map(|edge| (edge.1, edge.2)));
        })
    };
    let late = graph(&[(0, 'a', 1), (1, 'b', 2), (1, 'c', 2)]);
    assert!(!are_bisimilar(&late, &graph(&[(0, 'a', 1), (0, 'a', 2), (1, 'b', 3), (2, 'c', 3)])));
    assert!(are_bisimilar(&late, &graph(&[(0, 'a', 1), (1, 'b', 2), (1, 'c', 3)])));
}

#[test]
fn phi4_fails_with_a_cycle_without_either_half_of_its_premise() {
    for premise in ["true", "G F free(i)", "G !free(j)"] {
        let formula = format!("{premise} -> G(busy_i & X(request(j) & j outranks i) -> X F grant(j))");
        let spec = parse(&format!("spec bold extends index\nclaim bold: {formula}"));
        let run = failure(Core::new(&spec, budget()).unwrap().check(&spec.claims()[4]));
        assert!(
            inputs(run.prefix.iter().chain(&run.cycle).map(|it| &it.step))
                .starts_with("request 0, request 1")
        );
        assert!(!run.cycle.is_empty());
    }
}

#[test]
fn the_stronger_progress_fails_with_four_inputs() {
    let formula = "for p, q where p outranks q: \
        G(request(p) & was holds(q) & was nobody-waits -> pending(p) U (grant(p) | free(p)))";
    let found = failure(check(&builtin("index"), &[1, 2, 2], formula, Fairness::Drain));
    assert_eq!(inputs(&found.run.prefix), "request 0, request 1, free 1, request 2");
    assert_eq!((found.processes, found.is_endless), (vec![2, 0], false));
}

#[test]
fn every_built_in_spec_keeps_its_promises_with_and_without_symmetry() {
    for spec in Spec::BUILTIN.iter().map(|name| builtin(name)) {
        let small = topology(&spread_priorities(&spec, 4));
        assert!(inspect(&spec, &small, budget()).flaws.is_empty(), "{spec:?}");
        let mut reduced = Verifier::new(&spec, small.clone(), budget());
        let mut full = Verifier::new(&spec, small, budget()).without_symmetry();
        for property in Property::builtin_names().filter_map(Property::builtin) {
            for fairness in [Fairness::Drain, Fairness::Holders] {
                let shortest = |verifier: &mut Verifier| match verifier.check(&property, fairness) {
                    Judgement::Fails(found) => Some((!found.is_endless).then_some(found.run.size())),
                    Judgement::Open(obstacle) => panic!("{obstacle:?}"),
                    _ => None,
                };
                let found = shortest(&mut reduced);
                assert_eq!(found, shortest(&mut full), "{spec:?} {property:?}");
                let promised = spec.properties().iter().any(|it| it.name() == property.name());
                assert!(found.is_none() || !promised || fairness != Fairness::Drain, "{spec:?} {property:?}");
            }
        }
    }
}

#[test]
fn priority_starves_the_lowest_and_fifo_and_round_robin_starve_nobody() {
    let starvation = |name| check(&builtin(name), &[1, 2, 2], "response", Fairness::Holders);
    let found = failure(starvation("priority"));
    assert_eq!(found.processes, [0]);
    let granted: Vec<_> =
        found.run.cycle.iter().flat_map(|step| &step.replies).map(|reply| reply.1).collect();
    assert!(granted == [1, 2] || granted == [2, 1], "{granted:?}");
    failure(starvation("any"));
    for name in ["fifo", "round-robin"] {
        assert!(matches!(starvation(name), Judgement::Holds(_)));
    }
}

#[test]
fn without_fairness_a_holder_keeps_a_waiter_forever() {
    let found = failure(check(&builtin("fifo"), &[1, 1], "response", Fairness::None));
    assert_eq!((found.run.size(), found.is_endless), (2, true));
}

#[test]
fn a_result_is_general_only_where_more_processes_would_add_nothing() {
    let extent =
        |spec: &Spec, priorities: &[u32], formula| match check(spec, priorities, formula, Fairness::Drain) {
            Judgement::Holds(extent) => extent,
            other => panic!("{other:?}"),
        };
    let (index, wide) = (builtin("index"), [1, 1, 1, 1, 2, 2, 2, 2]);
    assert_eq!(extent(&index, &wide, "response"), Extent::EverySize);
    assert_eq!(extent(&index, &[1; 8], "response"), Extent::TheseProcesses);
    assert_eq!(extent(&index, &[1, 1, 2, 2], "response"), Extent::TheseProcesses);
    assert_eq!(extent(&index, &wide, ": G idle(anyone)"), Extent::TheseProcesses);
    assert_eq!(extent(&builtin("fifo"), &wide, "response"), Extent::TheseProcesses);
    assert_eq!(
        extent(&parse("spec a extends fifo\nparam capacity = 3"), &wide, "response"),
        Extent::EverySize
    );
    assert!(matches!(check(&index, &[1, 1], "progress", Fairness::Drain), Judgement::Vacuous));
}

#[test]
fn a_spent_budget_proves_nothing() {
    let spec = builtin("round-robin");
    let mut verifier = Verifier::new(&spec, topology(&[1; 12]), Budget::states(500));
    assert!(matches!(verifier.check(&spec.properties()[0], Fairness::Drain), Judgement::Open(_)));
    assert!(inspect(&spec, &topology(&[1; 12]), Budget::states(500)).extent.is_err());
}

fn inspect_held(lines: &str) -> Inspection {
    inspect(
        &parse(&format!("spec a extends fifo\nstate held(h)\n{lines}")),
        &topology(&[1, 1, 2, 2]),
        budget(),
    )
}

#[test]
fn a_gap_is_reached_or_shown_unreachable() {
    let reached = inspect_held("wait: request p if size(waiters) < 2 -> add p to waiters");
    assert_eq!(inputs(&reached.flaws[0].run.prefix), "request 0, request 1, request 2");
    assert_eq!(reached.flaws[0].stimulus, Some(crate::spec::Stimulus::Request(3)));
    let cleared = inspect_held("wait: request p if p not in waiters -> add p to waiters");
    assert!(cleared.flaws.is_empty());
    assert!(cleared.cleared.contains(&Suspicion::Gap { state: 1, role: 1, request: true }));
}

#[test]
fn rules_overlap_unless_one_is_a_special_case() {
    let second = "request p if size(waiters) = 1 -> ignore";
    let clash = inspect_held(&format!("request p if p outranks h -> deny p\n{second}"));
    assert!(matches!(clash.flaws[..], [Flaw { suspicion: Suspicion::Overlap(..), .. }]));
    assert_eq!(clash.flaws[0].run.size(), 2);
    let special =
        inspect_held(&format!("request p if p outranks h and size(waiters) = 1 -> deny p\n{second}"));
    assert!(special.flaws.is_empty());
}

#[test]
fn a_rule_that_never_fires_is_named() {
    assert_eq!(inspect_held("request p if h in waiters -> deny p").unused.len(), 1);
    assert!(inspect_held("").unused.is_empty());
}

#[test]
fn an_invariant_is_proved_or_blamed_on_a_rule() {
    assert_eq!(inspect_held("invariant apart: h not in waiters").cleared[0], Suspicion::Invariant(0));
    let text = "spec a extends fifo\nstate held(h)\ninvariant calm for w in waiters: not w outranks h";
    let message = Spec::parse("test.spec", text, &[]).unwrap_err().to_string();
    for part in ["breaks its invariant `calm`", "after: request 0, request 2\n", "fifo.spec:23"] {
        assert!(message.contains(part), "{message}");
    }
}
