//! The report of `learn`.

use super::black_box::{Bench, Cast};
use super::refinement::{cast, record, sides};
use super::{DEFAULT_STATES, DEFAULT_TIME, Model, blank, conclude, listed};
use crate::lab::Lab;
use crate::settings::Settings;
use crate::setup::Setup;
use crate::space::Space;
use crate::survey::survey;
use crate::{Error, Report, Topology};
use arbcheck_adapters::{Hosting, Sandbox, Subject};
use arbcheck_oracles::graph::Budget;
use arbcheck_oracles::learn::{self, BlackBox, Effort, Learned, Limits, Stop};
use arbcheck_oracles::machine::{Machine, Output};
use arbcheck_oracles::refine::{Event, Side, departures, refines};
use arbcheck_oracles::spec::{Returns, Spec, Stimulus};
use arbcheck_oracles::verify::Move;
use arbcheck_oracles::{Input, Process};
use arbcheck_reports::{Arrow, Diagram, counted};
use std::time::Instant;

const MOST_PROCESSES: usize = 32;
const EXTRA_STATES: usize = 2;
/// A counter is one that goes this much further than the spec's own.
const MOST_LAPS: usize = 12;
const RETRIES: usize = 64;
const INPUTS: u64 = 5_000_000;
const MODEL: Model = Model::FailuresDivergences;

/// Learns the automaton and holds it to the spec. Where there is no automaton to learn, or chance
/// may have had a part, `check` says whether the implementation conforms on the same topology.
pub(crate) fn learn(
    subject: &dyn Subject,
    settings: &Settings,
    hosting: &Hosting,
    check: impl FnOnce(&Settings) -> Result<Report, Error>,
) -> Result<Report, Error> {
    let started = Instant::now();
    let sandbox = (*hosting == Hosting::Alone).then(Sandbox::new).transpose()?;
    let setup = Setup::new(subject, &Settings { priorities: None, ..settings.clone() }, sandbox.as_ref())?;
    let players = choose_cast(&setup.lab(subject, sandbox.as_ref()), &setup.space, settings)?;
    let (Setup { spec, timeout, .. }, topology) = (setup, players.topology.clone());
    if settings.threads.is_some_and(|threads| threads > 1) || settings.callbacks {
        return Err(Error("learning makes one call at a time: leave threads and callbacks out".into()));
    }
    if topology.processes() > MOST_PROCESSES {
        return Err(Error(format!(
            "learning takes at most {MOST_PROCESSES} processes: use fewer, or `check`"
        )));
    }
    let stimuli: Vec<_> = Stimulus::inputs(0..topology.processes() as Process, spec.has_ticks()).collect();
    let alphabet: Vec<_> = stimuli.iter().map(|stimulus| stimulus.input(0)).collect();
    let limits = Limits {
        extra_states: settings.extra_states.unwrap_or(EXTRA_STATES),
        hunts_counters: settings.extra_states.is_none(),
        most_laps: spec.counts_to() + MOST_LAPS,
        inputs: settings.steps.unwrap_or(INPUTS),
        deadline: started.checked_add(settings.time.unwrap_or(DEFAULT_TIME)),
    };

    let failure = |machine: &Machine| {
        let budget = Budget::states(DEFAULT_STATES);
        let comparison = refines(Side::Machine(machine), Side::Spec(&spec), MODEL, &topology, budget);
        comparison.result.ok().flatten().map(|mismatch| mismatch.trace).unwrap_or_default()
    };
    let doubt = |machine: &Machine| failure(machine).iter().map(|step| step.stimulus.input(0)).collect();

    let mut bench = Bench { subject, spec: &spec, cast: &players, sandbox: sandbox.as_ref(), timeout };
    let shared = bench.visit(|instance| learn::learn(instance, &alphabet, limits, doubt));
    let shared = shared.unwrap_or_else(|why| (Err(Stop::Failed(why)), Effort::default()));
    let suspect = sandbox.is_some()
        && match &shared.0 {
            Ok(learned) => !happens_afresh(&mut bench, failure(&learned.machine)),
            Err(Stop::Nondeterminism { inputs, .. }) => !wavers_afresh(&mut bench, inputs),
            Err(stop) => matches!(stop, Stop::Failed(_)),
        };
    let (result, effort) = if suspect { learn::learn(&mut bench, &alphabet, limits, doubt) } else { shared };
    drop(sandbox);

    let mut report = Report { subject: subject.name(), steps: effort.inputs, ..blank(&spec) };
    report.coverage.runs = effort.queries;
    report.coverage.topologies.push((&players.whole).into());
    if players.numbers.len() < players.whole.processes() {
        let numbers = listed(&players.numbers, "and");
        report.notes.push(format!("It fixes its topology. The processes here are, in order, its {numbers}."));
    }
    match &result {
        Ok(learned) => describe(&mut report, learned, &spec, &topology, &stimuli),
        Err(stop) => report.left_out.push(format!("the automaton: {}", excuse(stop, effort))),
    }
    if let (Ok(learned), Some(asked)) = (&result, settings.extra_states)
        && learned.extra_states < asked
    {
        report
            .left_out
            .push(format!("the suite for {}; raise --steps", counted(asked as u64, "extra state")));
    }
    if report.findings.is_empty() && (suspect || result.is_err()) {
        let (priorities, resources) =
            (Some(players.whole.priorities().into()), Some(players.whole.resources()));
        let usual =
            Settings { steps: None, time: None, extra_states: None, outputs: Vec::new(), ..settings.clone() };
        let checked = check(&Settings { priorities, resources, valid_numbers_only: true, ..usual })?;
        report.notes.extend(checked.notes);
        report
            .notes
            .push(format!("`check` tested it on the same topology, with the verdict {}.", checked.verdict));
        if !checked.findings.is_empty() {
            let Report { left_out, notes, .. } = report;
            report = Report { left_out, notes, ..checked };
        }
    }
    Ok(conclude(report, started))
}

/// All the processes that were asked for, or else like ones of those that the implementation takes.
fn choose_cast(lab: &Lab, space: &Space, settings: &Settings) -> Result<Cast, Error> {
    if settings.priorities.is_some() && !space.has_fixed_priorities() {
        let whole = survey(lab, &Space::new(settings, lab.traits, &lab.spec)?)?.topology(1, 1, |_| 1);
        let numbers = (0..whole.processes() as Process).collect();
        return Ok(Cast::new(whole, numbers));
    }
    let space = survey(lab, space)?;
    let (stage, mut numbers) = (space.stage(&[2, 1], 1), Vec::new());
    let fixed = stage.topology.priorities();
    for wanted in settings.priorities.iter().flatten() {
        let spare =
            (0..).zip(fixed).find(|(process, priority)| *priority == wanted && !numbers.contains(process));
        let lacking =
            || Error(format!("the implementation fixes its priorities at {fixed:?}: choose among those"));
        numbers.push(spare.ok_or_else(lacking)?.0);
    }
    let numbers = if numbers.is_empty() { stage.cast() } else { numbers };
    Ok(Cast::new(stage.topology, numbers))
}

/// Whether a new process gives the same answers. What earlier instances have left behind must cause no finding.
fn happens_afresh(bench: &mut Bench, trace: Vec<Move>) -> bool {
    let (inputs, expected): (Vec<_>, Vec<_>) = (trace.into_iter())
        .map(|step| (step.stimulus.input(0), Some(Output { returns: step.returns, replies: step.replies })))
        .unzip();
    let mut heard = Vec::new();
    inputs.is_empty()
        || bench.run(&inputs, &mut |output| heard.push(output.clone())).is_ok() && heard == expected
}

/// Whether new processes give different answers too, so that earlier instances are not the cause.
fn wavers_afresh(bench: &mut Bench, inputs: &[Input]) -> bool {
    let mut answers = (0..RETRIES).map(|_| {
        let mut heard = Vec::new();
        bench.run(inputs, &mut |output| heard.push(output.clone())).map(|()| heard)
    });
    let first = answers.next();
    answers.any(|later| Some(later) != first)
}

fn describe(report: &mut Report, learned: &Learned, spec: &Spec, topology: &Topology, stimuli: &[Stimulus]) {
    let (machine, budget) = (&learned.machine, Budget::states(DEFAULT_STATES));
    let compare = |spec: &Spec| refines(Side::Machine(machine), Side::Spec(spec), MODEL, topology, budget);
    report.states = Some(machine.states() as u64);
    report.guarantees.push(format!(
        "Its minimal automaton for {} has {}, unless it has more than {}.",
        cast(topology),
        counted(machine.states() as u64, "state"),
        machine.states() + learned.extra_states
    ));
    record(report, compare(spec), spec, MODEL, topology);
    let builtins = Spec::BUILTIN.iter().filter_map(|name| Spec::builtin(name, &[]).ok());
    let refined = builtins.filter(|spec| spec.fits(topology).is_ok() && compare(spec).holds());
    report.fits = refined.map(|spec| spec.name().into()).collect();
    report.notes.push(format!("Of the built-in specs it refines {}.", listed(&report.fits, "and")));
    report.notes.push("Other processes, other resources and invalid numbers are left to `check`.".into());
    report.fits.retain(|name| name != spec.name());
    report.diagrams.push(diagram(machine, spec, topology, stimuli));
}

fn diagram(machine: &Machine, spec: &Spec, topology: &Topology, stimuli: &[Stimulus]) -> Diagram {
    let wrong =
        departures(machine, Side::Spec(spec), topology, Budget::states(DEFAULT_STATES)).unwrap_or_default();
    let mut arrows = Vec::new();
    for from in 0..machine.states() {
        for (input, step) in machine.transitions(from) {
            let (stimulus, output) = (stimuli[input], &machine.outputs()[step.output]);
            let objection = wrong
                .iter()
                .find(|cell| (cell.0, cell.1) == (from, stimulus))
                .and_then(|cell| sides(&cell.2).1);
            if objection.is_some() || step.target != from || *output != Output::default() {
                let marked = objection.is_some();
                let objection = objection.map(|text| format!(" ({text})")).unwrap_or_default();
                let label = format!("{stimulus} / {}{objection}", answer(output));
                arrows.push(Arrow { from, to: step.target, label, marked });
            }
        }
    }
    let title =
        "The learned automaton, without the inputs that do nothing. Differences from the spec are marked.";
    Diagram {
        title: title.into(),
        nodes: (0..machine.states()).map(|state| format!("s{state}")).collect(),
        arrows,
    }
}

fn answer(Output { returns, replies }: &Output) -> String {
    let error = if let Returns::Code(code) = *returns { Some(Event::Error(Some(code))) } else { None };
    let events = replies.iter().map(|&(kind, process)| Event::Reply(kind, process)).chain(error);
    let events: Vec<_> = events.map(|event| event.to_string()).collect();
    if events.is_empty() { "nothing".into() } else { events.join(", ") }
}

fn excuse(stop: &Stop, effort: Effort) -> String {
    let spelt = |inputs: &[Input]| inputs.iter().map(Input::to_string).collect::<Vec<_>>().join("; ");
    match stop {
        Stop::Nondeterminism { inputs, answers } => format!(
            "it is nondeterministic, so it has none: the last input of `{}` got {}",
            spelt(inputs),
            listed(answers.iter().map(answer), "and another time")
        ),
        Stop::Counter { cycle, laps } => format!(
            "it has a counter, perhaps an unbounded one: each of {laps} rounds of `{}` leads to a new state",
            spelt(cycle)
        ),
        Stop::Spent => format!(
            "the budget ended with {} told apart; raise --steps and --time, or use fewer processes",
            counted(effort.states as u64, "state")
        ),
        Stop::Failed(why) => why.clone(),
    }
}
