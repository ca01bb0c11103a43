//! Verification against Spin, and the LTL automata against Spot. Both need those programs:
//!
//! ```sh
//! ARBCHECK_SAMPLE=1000 cargo test --test peers -- --ignored --nocapture spot
//! ARBCHECK_SAMPLE=60 cargo test --test peers -- --ignored --nocapture spin
//! ```
#![cfg(feature = "cli")]

#[allow(dead_code, reason = "the mutants are not run here")]
mod mutation;

use arbcheck_oracles::clients::{Clients, Delivery, WaitClass, analyse};
use arbcheck_oracles::graph::Budget;
use arbcheck_oracles::ltl::Property;
use arbcheck_oracles::spec::Spec;
use arbcheck_oracles::verify::{self, Core, Fairness, Judgement, Suspicion, Verifier};
use arbcheck_oracles::{Topology, export};
use mutation::{Original, edits};
use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::{Rng, SeedableRng};
use std::collections::BTreeMap;
use std::path::Path;
use std::process::Command;

/// Whether each claim holds, by its name in Promela without the number.
type Verdicts = BTreeMap<String, bool>;

fn sample(default: usize) -> usize {
    std::env::var("ARBCHECK_SAMPLE")
        .map_or(default, |count| count.parse().expect("ARBCHECK_SAMPLE is a number"))
}

/// What a program prints, which must succeed.
fn run(folder: &Path, program: impl AsRef<Path>, arguments: &[&str]) -> String {
    let program = program.as_ref();
    let output = Command::new(program).args(arguments).current_dir(folder).output();
    let output = output.unwrap_or_else(|error| panic!("{}: {error}", program.display()));
    let [text, errors] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert!(output.status.success(), "{} {arguments:?}: {text}{errors}", program.display());
    text
}

/// Spin's verdict on each of the model's claims that is wanted. Clauses of one property share a name.
fn spin(model: &str, wanted: &Verdicts) -> Verdicts {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    std::fs::write(folder.join("model.pml"), model).unwrap();
    run(folder, "spin", &["-a", "model.pml"]);
    run(folder, "cc", &["-w", "-DNOREDUCE", "-DVECTORSZ=8192", "-o", "pan", "pan.c"]);
    let mut verdicts = Verdicts::new();
    for claim in model.lines().filter_map(|line| line.strip_prefix("ltl ")?.split(' ').next()) {
        let name =
            claim.strip_prefix('c').and_then(|rest| rest.split_once('_')).map_or(claim, |(_, name)| name);
        if wanted.contains_key(name) {
            let text = run(folder, folder.join("pan"), &["-a", "-n", "-w20", "-m2000000", "-N", claim]);
            let holds = text.contains("errors: 0");
            let refuted = text.contains("acceptance cycle") || text.contains("assertion violated  !");
            assert!(
                !text.contains("too small") && !text.contains("invalid array") && (holds || refuted),
                "{text}"
            );
            *verdicts.entry(name.into()).or_insert(true) &= holds;
        }
    }
    verdicts
}

fn holds<C>(judgement: Judgement<C>) -> bool {
    assert!(!matches!(judgement, Judgement::Open(_)));
    !matches!(judgement, Judgement::Fails(_))
}

fn ours(spec: &Spec, topology: &Topology, fairness: Fairness) -> Verdicts {
    let budget = Budget::states(1_000_000);
    let flaws = verify::inspect(spec, topology, budget).flaws;
    let (livelocks, others): (Vec<_>, Vec<_>) =
        flaws.iter().filter(|flaw| flaw.is_fatal()).partition(|flaw| flaw.suspicion == Suspicion::Livelock);
    let mut verdicts = vec![("rules", others.is_empty()), ("quiescence", livelocks.is_empty())];
    if livelocks.is_empty() {
        let mut verifier = Verifier::new(spec, topology.clone(), budget);
        verdicts.extend(spec.properties().iter().map(|it| (it.name(), holds(verifier.check(it, fairness)))));
        if let Ok(core) = Core::new(spec, budget) {
            verdicts
                .extend(spec.claims().iter().map(|claim| (claim.name.as_str(), holds(core.check(claim)))));
        }
    }
    verdicts.into_iter().map(|(name, holds)| (name.replace('-', "_"), holds)).collect()
}

/// Compares each verdict, and returns the names of the claims that fail.
fn compare(name: &str, spec: &Spec, fairness: Fairness) -> Vec<String> {
    let topology = Topology::new(vec![1, 2, 2], 1).unwrap();
    let ours = ours(spec, &topology, fairness);
    assert_eq!(spin(&export::promela(spec, &topology, fairness).unwrap(), &ours), ours, "{name}");
    let failing: Vec<_> = ours.into_iter().filter(|verdict| !verdict.1).map(|verdict| verdict.0).collect();
    println!("{name}: both fail {failing:?}");
    failing
}

#[test]
#[ignore = "needs Spin"]
fn spin_agrees_on_the_built_in_specs() {
    for name in Spec::BUILTIN {
        assert!(compare(name, &Spec::builtin(name, &[]).unwrap(), Fairness::Drain).is_empty());
    }
}

#[test]
#[ignore = "needs Spin"]
fn spin_agrees_on_starvation_invariants_and_false_claims() {
    let parse = |text| Spec::parse_unchecked("test.spec", text, &[]).unwrap();
    let starves =
        parse("spec a extends priority\nstate held(h)\ninvariant calm for w in waiters: not w outranks h");
    assert_eq!(compare("starves", &starves, Fairness::Holders), ["response", "rules"]);
    let bold =
        parse("spec a extends index\nclaim bold: G(busy_i & X(request(j) & j outranks i) -> X F grant(j))");
    assert_eq!(compare("bold", &bold, Fairness::Holders), ["bold"]);
}

#[test]
#[ignore = "needs Spin"]
fn spin_agrees_on_mutants() {
    let mut dice = Xoshiro256PlusPlus::seed_from_u64(1);
    let mut mutants = Vec::new();
    for original in Original::all() {
        let edited =
            [edits::reply, edits::target, edits::guard, edits::register].map(|edit| original.mutants(edit));
        mutants.extend(edited.into_iter().flatten().map(|mutant| (mutant, original.params.clone())));
    }
    mutants.sort_by_cached_key(|_| dice.next_u64());
    let compiled = mutants.iter().filter_map(|(mutant, params)| {
        Some((&mutant.name, Spec::parse_unchecked("mutant.spec", &mutant.text, params).ok()?))
    });
    let count = sample(4);
    let failing =
        compiled.take(count).filter(|(name, spec)| !compare(name, spec, Fairness::Drain).is_empty()).count();
    println!("{count} mutants, of which {failing} fail");
    assert!(failing > 0);
}

/// Compares each verdict on an example of `corpus/clients`.
fn compare_clients(name: &str, spec: &str, delivery: Delivery) {
    let text =
        std::fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("corpus/clients").join(name));
    let (clients, spec) = (Clients::parse(name, &text.unwrap()).unwrap(), Spec::builtin(spec, &[]).unwrap());
    let model = export::promela_with_clients(&spec, &clients, delivery);
    let claims = model.lines().filter_map(|line| line.strip_prefix("ltl ")?.split(' ').next());
    let mut ours: Verdicts = claims.map(|claim| (claim.into(), true)).collect();
    for group in analyse(&spec, &clients, delivery, Budget::states(1_000_000)) {
        assert_eq!(group.finished, Ok(()));
        ours.insert(format!("orderly_{}", group.processes[0]), group.mishaps.is_empty());
        ours.insert(format!("lively_{}", group.processes[0]), group.livelock.is_none());
        for wait in group.waits {
            ours.insert(format!("served_{}_{}", wait.process, wait.resource), wait.class == WaitClass::Delay);
        }
    }
    assert_eq!(spin(&model, &ours), ours, "{name}");
    println!("{name}: both fail {:?}", ours.iter().filter(|it| !it.1).map(|it| it.0).collect::<Vec<_>>());
}

#[test]
#[ignore = "needs Spin"]
fn spin_agrees_on_clients() {
    use Delivery::{Queued, Synchronous};
    let examples = [
        ("crossing", "index", Synchronous),
        ("crossing", "index", Queued),
        ("livelock", "try-lock", Synchronous),
        ("blocking", "any", Queued),
        ("blocking", "fifo", Synchronous),
        ("delay", "fifo", Synchronous),
        ("delay", "priority", Queued),
        ("delay", "lease", Synchronous),
        ("starvation", "try-lock", Synchronous),
        ("late-subscription", "index", Synchronous),
        ("lost-event", "index", Synchronous),
        ("dangling", "try-lock", Synchronous),
        ("rover-sound", "index", Synchronous),
        ("rover-deadlock", "index", Synchronous),
        ("rover-ignores-rescind", "index", Synchronous),
    ];
    examples
        .into_iter()
        .take(sample(4))
        .for_each(|(name, spec, delivery)| compare_clients(name, spec, delivery));
}

/// Atoms in our language, for Spot's `p0` and so on.
const ATOMS: [&str; 4] = ["request(p)", "grant(p)", "holds(another)", "was pending(p)"];

#[test]
#[ignore = "needs Spot"]
fn spot_agrees_on_random_formulas() {
    let folder = tempfile::tempdir().unwrap();
    let (folder, count) = (folder.path(), sample(100));
    let options = ["4", "--seed=1", "--tree-size=8..22", "--simplify=0", "--ltl-priorities=M=0,xor=0", "-p"];
    let formulas = run(folder, "randltl", &[&options[..], &["-n", &count.to_string()]].concat());
    for formula in formulas.lines() {
        let spelt = |[truth, falsehood]: [&str; 2], quote: &str| {
            let words = formula.split_inclusive(|letter: char| !letter.is_alphanumeric()).map(|piece| {
                let (word, rest) =
                    piece.split_at(piece.find(|it: char| !it.is_alphanumeric()).unwrap_or(piece.len()));
                match (word, word.strip_prefix('p')) {
                    (_, Some(index)) => {
                        format!("{quote}{}{quote}{rest}", ATOMS[index.parse::<usize>().unwrap()])
                    }
                    ("1", _) => format!("{truth}{rest}"),
                    ("0", _) => format!("{falsehood}{rest}"),
                    _ => piece.into(),
                }
            });
            words.collect::<String>()
        };
        let text = format!("property random for p: {}", spelt(["true", "false"], ""));
        let automata = export::hoa(&Property::parse_all("random.ltl", &text).unwrap()[0]).expect(&text);
        let (violations, monitor) = automata.split_at(automata.rfind("HOA:").unwrap());
        let theirs = spelt(["1", "0"], "\"");
        run(folder, "ltl2tgba", &["--negate", "-o", "violations.hoa", "-f", &theirs]);
        run(folder, "ltl2tgba", &["-o", "models.hoa", "-f", &theirs]);
        run(folder, "autfilt", &["--monitor", "-o", "monitor.hoa", "models.hoa"]);
        for (ours, reference) in [(violations, "violations.hoa"), (monitor, "monitor.hoa")] {
            std::fs::write(folder.join("ours.hoa"), ours).unwrap();
            // It fails unless some automaton passes the filter.
            run(folder, "autfilt", &["-q", "--equivalent-to", reference, "ours.hoa", "--name", &theirs]);
        }
    }
    assert_eq!(formulas.lines().count(), count);
    println!("{count} formulas");
}
