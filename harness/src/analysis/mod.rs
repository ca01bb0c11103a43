//! Questions about specs themselves, and about the automaton that a black box implements.

mod black_box;
mod composition;
mod learning;
mod refinement;
mod size;
mod steps;
mod verification;

pub(crate) use learning::learn;

pub use arbcheck_oracles::clients::Delivery;
pub use arbcheck_oracles::refine::{Model, Quality};
pub use arbcheck_oracles::verify::Fairness;

use crate::settings::Settings;
use crate::space::Space;
use crate::summary::summarise;
use crate::{Error, Report, Topology, Verdict};
use arbcheck_adapters::Traits;
use arbcheck_oracles::clients::Clients;
use arbcheck_oracles::export;
use arbcheck_oracles::graph::{Budget, Spent};
use arbcheck_oracles::ltl::Symmetry;
use arbcheck_oracles::referee::Tally;
use arbcheck_oracles::spec::Spec;
use arbcheck_oracles::verify::{default_topology, spread_priorities};
use arbcheck_reports::{Arrow, Coverage, Diagram, Outcome, PropertyResult, counted};
use size::{filling, refuse_crowd};
use std::path::PathBuf;
use std::time::{Duration, Instant};

const DEFAULT_STATES: usize = 1_000_000;
const DEFAULT_TIME: Duration = Duration::from_secs(60);

/// Examines a spec: the name of a built-in one, or the path of a file.
///
/// ```
/// use arbcheck::{Fairness, Model, Verdict, spec};
///
/// assert_eq!(spec("index").verify()?.verdict, Verdict::Pass);
/// let starves = spec("priority").priorities([1, 2, 2]).fairness(Fairness::Holders).verify()?;
/// assert_eq!(starves.findings[0].violates, ["response"]);
/// assert_eq!(spec("fifo").processes(3).refines(&spec("any"), Model::Failures)?.verdict, Verdict::Pass);
/// # Ok::<(), arbcheck::Error>(())
/// ```
pub fn spec(name_or_path: &str) -> Analysis {
    let mut settings = Settings::default();
    settings.spec.spec = name_or_path.into();
    Analysis {
        settings,
        fairness: Fairness::Drain,
        delivery: None,
        strict: false,
        required: Vec::new(),
        states: DEFAULT_STATES,
    }
}

/// A spec, and how to examine it.
#[derive(Clone, Debug)]
#[must_use = "an analysis does nothing until it is asked a question"]
pub struct Analysis {
    settings: Settings,
    fairness: Fairness,
    delivery: Option<Delivery>,
    strict: bool,
    required: Vec<Quality>,
    states: usize,
}

impl Analysis {
    fn with(mut self, change: impl FnOnce(&mut Self)) -> Self {
        change(&mut self);
        self
    }

    /// Sets a parameter of the spec.
    pub fn param(self, name: impl Into<String>, value: impl ToString) -> Self {
        self.with(|it| it.settings.spec.params.push((name.into(), value.to_string())))
    }

    /// Adds the LTL properties in a file.
    pub fn properties(self, path: impl Into<PathBuf>) -> Self {
        self.with(|it| it.settings.property_files.push(path.into()))
    }

    /// Fixes the number of processes. By default they are enough for a result about every size,
    /// where there can be one, and otherwise six, or more to fill a short queue.
    pub fn processes(self, count: usize) -> Self {
        self.with(|it| it.settings.processes = Some(count))
    }

    /// Fixes the number of resources. They are independent, so it changes no result.
    pub fn resources(self, count: usize) -> Self {
        self.with(|it| it.settings.resources = Some(count))
    }

    /// Fixes the priority of each process, and so their number.
    pub fn priorities(self, priorities: impl Into<Vec<u32>>) -> Self {
        self.with(|it| it.settings.priorities = Some(priorities.into()))
    }

    /// Which endless runs count. The default is [`Fairness::Drain`].
    pub fn fairness(self, fairness: Fairness) -> Self {
        Self { fairness, ..self }
    }

    /// Composes it with the processes that this file describes, in [`verify`](Self::verify) and
    /// [`to_promela`](Self::to_promela).
    pub fn clients(self, path: impl Into<PathBuf>) -> Self {
        self.with(|it| it.settings.clients = Some(path.into()))
    }

    /// How replies reach the clients, whatever their description says.
    pub fn delivery(self, delivery: Delivery) -> Self {
        Self { delivery: Some(delivery), ..self }
    }

    /// Makes findings of dangling states and of rules that overlap or never fire, which are otherwise notes.
    pub fn strict(self) -> Self {
        Self { strict: true, ..self }
    }

    /// Makes a finding of the lack of this quality, which is otherwise a note on a refinement.
    pub fn require(self, quality: Quality) -> Self {
        self.with(|it| it.required.push(quality))
    }

    /// The most states of one search, each of up to about 1 kB. The default is a million.
    pub fn max_states(self, states: usize) -> Self {
        Self { states, ..self }
    }

    /// Gives up after this long. The default is a minute.
    pub fn time(self, time: Duration) -> Self {
        self.with(|it| it.settings.time = Some(time))
    }

    /// Checks its rules, the properties that it promises and its claims, or else its clients.
    pub fn verify(&self) -> Result<Report, Error> {
        let started = Instant::now();
        if let Some((spec, clients)) = self.system()? {
            return Ok(conclude(composition::verify(self, &spec, &clients), started));
        }
        let spec = self.load()?;
        let topology =
            self.topology(&spec, &filling(&[&spec], default_topology(&spec).priorities().into()))?;
        if spec.symmetry() == Symmetry::None {
            refuse_crowd(&topology, "a spec that reads process numbers is verified")?;
        }
        Ok(conclude(verification::verify(self, &spec, &topology), started))
    }

    /// Checks that it refines another spec, of which only the parameters count.
    pub fn refines(&self, other: &Self, model: Model) -> Result<Report, Error> {
        let (started, implementation, spec) = (Instant::now(), self.load()?, other.load()?);
        let narrower =
            [&implementation, &spec].into_iter().min_by_key(|it| it.max_levels().unwrap_or(usize::MAX));
        let narrower = narrower.unwrap_or(&spec);
        let default = filling(&[&implementation, &spec], spread_priorities(narrower, 6));
        let topology = self.topology(narrower, &default)?;
        refuse_crowd(&topology, "a refinement is checked")?;
        Ok(conclude(refinement::refine(self, &implementation, &spec, model, &topology), started))
    }

    /// One resource as a model for Spin, with its LTL claims. By default it has four processes.
    pub fn to_promela(&self) -> Result<String, Error> {
        if let Some((spec, clients)) = self.system()? {
            return Ok(export::promela_with_clients(&spec, &clients, clients.delivery));
        }
        let spec = self.load()?;
        let topology = self.topology(&spec, &spread_priorities(&spec, 4))?;
        export::promela(&spec, &topology, self.fairness).ok_or_else(|| {
            Error(format!("a Promela model has at most {} processes: use fewer", export::MAX_PROCESSES))
        })
    }

    /// Its states and rules as a diagram for Graphviz.
    pub fn to_dot(&self) -> Result<String, Error> {
        let spec = self.load()?;
        let arrows = spec.rules().iter().flat_map(|rule| {
            rule.targets().into_iter().map(|to| Arrow {
                from: rule.state,
                to,
                label: rule.text.clone(),
                marked: false,
            })
        });
        Ok(Diagram { title: spec.name().into(), nodes: spec.state_names().into(), arrows: arrows.collect() }
            .to_dot())
    }

    /// The automata of its properties, for Spot.
    pub fn to_hoa(&self) -> Result<String, Error> {
        let too_large =
            |name: &str| Error(format!("the automaton of `{name}` would be too large: split the property"));
        self.load()?
            .properties()
            .iter()
            .map(|it| export::hoa(it).ok_or_else(|| too_large(it.name())))
            .collect()
    }

    fn load(&self) -> Result<Spec, Error> {
        self.settings.load_spec_with(Spec::parse_unchecked)
    }

    /// A sound spec and the clients around it, if any are described.
    fn system(&self) -> Result<Option<(Spec, Clients)>, Error> {
        let Some(clients) = self.settings.load_clients()?.0 else { return Ok(None) };
        let spec = self.settings.load_spec()?;
        spec.fits(&clients.topology()).map_err(|error| Error(error.to_string()))?;
        Ok(Some((spec, Clients { delivery: self.delivery.unwrap_or(clients.delivery), ..clients })))
    }

    fn topology(&self, spec: &Spec, default: &[u32]) -> Result<Topology, Error> {
        let space = Space::new(&self.settings, &Traits::default(), spec)?;
        let priorities =
            self.settings.processes.map_or_else(|| default.into(), |count| spread_priorities(spec, count));
        Ok(space.topology(priorities.len(), 1, |process| priorities[process]))
    }

    fn budget(&self) -> Budget {
        let deadline = Instant::now().checked_add(self.settings.time.unwrap_or(DEFAULT_TIME));
        Budget { deadline, ..Budget::states(self.states) }
    }
}

/// A report about a spec, with nothing in it yet.
fn blank(spec: &Spec) -> Report {
    let report = summarise(spec, &Tally::new(spec), 0, Vec::new());
    Report { subject: spec.name().into(), properties: Vec::new(), coverage: Coverage::default(), ..report }
}

fn conclude(report: Report, started: Instant) -> Report {
    let verdict = match (report.findings.is_empty(), report.left_out.is_empty()) {
        (false, _) => Verdict::Fail,
        (true, false) => Verdict::Inconclusive,
        (true, true) => Verdict::Pass,
    };
    Report { verdict, seconds: started.elapsed().as_secs_f64(), ..report }
}

/// A row of the report's table of properties.
fn criterion(name: &str, meaning: &str, formula: &str, outcome: Outcome) -> PropertyResult {
    PropertyResult {
        name: name.into(),
        formula: formula.into(),
        meaning: meaning.into(),
        outcome,
        premises: 0,
    }
}

fn outcome(holds: bool) -> Outcome {
    if holds { Outcome::Held } else { Outcome::Violated }
}

/// Says how far the search for something came.
fn unfinished(what: &str, Spent { states, depth, overdue }: Spent) -> String {
    let (lack, remedy) = if overdue { ("time", "--time") } else { ("room", "--max-states") };
    let covered = depth.map(|depth| format!(", which cover every run of {}", counted(depth as u64, "step")));
    let (states, covered) = (counted(states as u64, "state"), covered.unwrap_or_default());
    format!("{what}: the search ran out of {lack} after {states}{covered}; raise {remedy}")
}

/// As in `a`, `b` and `c`.
fn listed(items: impl IntoIterator<Item = impl ToString>, conjunction: &str) -> String {
    let items: Vec<_> = items.into_iter().map(|item| format!("`{}`", item.to_string())).collect();
    match items.split_last() {
        Some((last, [])) => last.clone(),
        Some((last, others)) => format!("{} {conjunction} {last}", others.join(", ")),
        None => "nothing".into(),
    }
}
