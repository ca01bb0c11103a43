//! Takes a log past the referee, and remembers just enough to explain a fault.
//!
//! There are three ways to pair inputs with replies. In `prompt` the replies follow their input, in
//! `lagging` they wait in a mailbox, and in `holds` there is nothing to pair them with.

mod account;
mod dossier;
mod exchange;
mod holds;
mod lagging;
mod prompt;

use super::Flaw;
use super::entries::{Entries, Event, Rolls};
use super::mark::Mark;
use super::records::Records;
use super::survey::Survey;
use super::times::Stopwatch;
use crate::Report;
use arbcheck_oracles::ltl::Symmetry;
use arbcheck_oracles::referee::{Expected, Fault, Referee};
use arbcheck_oracles::spec::Spec;
use arbcheck_oracles::{Input, Topology};
use dossier::{Dossier, Phase, Stay};
use exchange::Exchange;
use holds::Watch;
use lagging::Mailbox;

/// What the user has said about a log.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Reading {
    pub deferred: bool,
    pub mid_run: bool,
    pub holds_only: bool,
    pub fail_fast: bool,
}

/// Is told of each fault as soon as it is read.
pub(super) type Alert<'a> = &'a mut dyn FnMut(&str);

/// Something that went wrong on one resource.
struct Incident {
    resource: usize,
    context: Vec<Exchange>,
    at: Exchange,
    expected: Vec<Expected>,
    rule: Option<usize>,
    /// Empty if it is the input that was wrong.
    faults: Vec<Fault>,
    /// A stay that goes on although another process is granted the resource here.
    rival: Option<Stay>,
    /// Nobody had held or awaited the resource before.
    is_at_start: bool,
}

pub(super) struct Audit<'a> {
    spec: &'a Spec,
    reading: Reading,
    referee: Referee,
    /// `None` if the priorities were given.
    survey: Option<Survey<'a>>,
    /// `None` unless replies may lag.
    mailbox: Option<Mailbox>,
    watch: Watch,
    /// The exchange whose replies are being read.
    open: Exchange,
    is_open: bool,
    /// The last line that has been announced before its exchange was complete.
    announced: u64,
    has_requests: bool,
    /// The line of a grant that came before any request, and made the reading one of holds only.
    unasked_grant: Option<u64>,
    dossiers: Vec<Dossier>,
    stopwatch: Stopwatch,
    /// The referee reports each kind of fault once for a resource, so a long log adds no more.
    incidents: Vec<Incident>,
    /// How many of them have been passed on.
    told: usize,
    steps: u64,
    /// The resources that could not be judged, and why.
    undecided: Vec<(usize, &'static str)>,
    /// The line of a last input whose replies are not all in the log.
    cut_off: Option<u64>,
}

impl<'a> Audit<'a> {
    /// With no `priorities`, they are inferred.
    pub fn new(spec: &'a Spec, priorities: Vec<u32>, reading: Reading) -> Result<Self, String> {
        let mut survey = priorities.is_empty().then(|| Survey::new(spec));
        if reading.deferred && (reading.mid_run || reading.holds_only) {
            return Err("replies that lag can be paired only with all the inputs since the start: \
                        use --deferred without --mid-run and --holds-only"
                .into());
        }
        if reading.deferred && survey.as_ref().is_some_and(Survey::matters) {
            return Err(format!("{}, since replies lag: {GIVE_PRIORITIES}", needs_priorities(spec)));
        }
        let priorities = survey.as_mut().map_or(priorities, |survey| survey.priorities(2));
        let topology = Topology::new(priorities, 1).map_err(|error| error.to_string())?;
        spec.fits(&topology).map_err(|error| error.to_string())?;
        let mut referee = Referee::new(spec, &topology);
        Ok(Self {
            spec,
            reading,
            mailbox: reading.deferred.then(|| Mailbox::new(&mut referee)),
            referee,
            watch: Watch::new(spec, survey.is_none(), reading),
            survey,
            open: Exchange::blank(),
            is_open: false,
            announced: 0,
            has_requests: false,
            unasked_grant: None,
            dossiers: Vec::new(),
            stopwatch: Stopwatch::default(),
            incidents: Vec::new(),
            told: 0,
            steps: 0,
            undecided: Vec::new(),
            cut_off: None,
        })
    }

    pub fn run(
        mut self,
        mut records: Records,
        mut log: Entries,
        mut alert: Option<Alert>,
    ) -> Result<Report, Flaw> {
        // Names say nothing of the order in which an arbiter counts its processes.
        let needs_order =
            self.spec.symmetry() == Symmetry::None && self.survey.is_some() && !self.reading.holds_only;
        let is_eager = alert.is_some() || self.reading.fail_fast;
        let (mut processes, mut stopped) = (0, None);
        while let Some(record) = records.next()? {
            let Some(event) = log.event(&record)? else { continue };
            let (mark, rolls) = (record.mark, &log.rolls);
            if rolls.processes.len() > processes || rolls.resources.len() > self.dossiers.len() {
                processes = rolls.processes.len();
                self.make_room(rolls);
            }
            if needs_order && self.has_requests && rolls.processes.has_aliases() {
                return Err(self.no_order(mark.line));
            }
            self.take(event, mark)?;
            if is_eager && self.tell(rolls, &mut alert)? {
                stopped = Some(mark.line);
                break;
            }
        }
        self.close_last()?;
        if let Some(line) = self.stopwatch.newest_first() {
            let remedy = "put the oldest line first, or rename the column if its clock counts down";
            return Err(Flaw::new(
                line,
                format_args!("the times fall from here on and never rise: {remedy}"),
            ));
        }
        Ok(self.account(&log, stopped))
    }

    /// Passes on the faults that the last line has shown, and says whether to stop there.
    #[inline(never)]
    fn tell(&mut self, rolls: &Rolls, alert: &mut Option<Alert>) -> Result<bool, Flaw> {
        // Until a request or a grant has come, frees may yet turn out to be those of a log of holds.
        if !self.has_requests && !self.reading.holds_only {
            return Ok(false);
        }
        let mut alert = |warning: String| alert.iter_mut().for_each(|alert| alert(&warning));
        if !self.open.replies.is_empty() && self.is_newly_doomed()? {
            alert(self.forewarning(rolls));
            if self.reading.fail_fast {
                self.close()?;
            }
        }
        let told = std::mem::replace(&mut self.told, self.incidents.len());
        self.incidents.iter().skip(told).flat_map(|incident| self.warning(incident, rolls)).for_each(alert);
        Ok(self.reading.fail_fast && self.told > 0)
    }

    #[inline(always)]
    fn take(&mut self, event: Event, mark: Mark) -> Result<(), Flaw> {
        if !self.has_requests {
            self.await_requests(event, mark.line)?;
        }
        match event {
            _ if self.reading.holds_only => self.watch_alone(event, mark),
            Event::Input(Input::TICK) if !self.spec.has_ticks() => return Err(self.no_tick(mark.line)),
            _ if self.mailbox.is_some() => self.take_lagging(event, mark),
            Event::Input(input) => self.take_input(input, mark)?,
            Event::Reply(reply) => self.take_reply(reply, mark)?,
        }
        Ok(())
    }

    /// Widens the topology by doubling, since the referee learns its steps anew each time.
    #[cold]
    fn make_room(&mut self, Rolls { processes, resources }: &Rolls) {
        self.dossiers.resize(resources.len(), Dossier::new(self.first_phase(), self.spec));
        let topology = self.referee.topology();
        if processes.len() > topology.processes() || resources.len() > topology.resources() {
            let priorities = match &mut self.survey {
                Some(survey) => survey.priorities(processes.len().next_power_of_two()),
                None => topology.priorities().into(),
            };
            let topology = Topology::new(priorities, resources.len().next_power_of_two());
            self.referee.adopt(topology.expect("the rolls keep to the limits"));
            self.mailbox.iter_mut().for_each(|mailbox| mailbox.widen(&self.referee));
        }
    }

    fn first_phase(&self) -> Phase {
        if self.reading.mid_run || self.reading.holds_only { Phase::Unknown } else { Phase::Judged }
    }

    /// Follows the stays on a resource, and keeps the exchange if it bears on later ones.
    fn file(&mut self, resource: usize, exchange: &Exchange, is_taken: bool) {
        self.dossiers[resource].file(resource, exchange, is_taken, &self.referee, &mut self.stopwatch);
    }

    /// An incident on a resource, about which the spec has nothing to add.
    #[cold]
    fn incident(&self, resource: usize, at: &Exchange, faults: Vec<Fault>) -> Incident {
        let dossier = &self.dossiers[resource];
        let (context, is_at_start) = (dossier.context(), !dossier.was_used);
        let (rival, at) = (dossier.rival(resource, at).cloned(), at.clone());
        Incident { resource, context, at, expected: Vec::new(), rule: None, faults, rival, is_at_start }
    }

    /// After a forbidden input the spec has no say.
    #[cold]
    fn blame_client(&mut self, resource: usize, exchange: &Exchange) {
        // Once the arbiter has left the spec, a client cannot be held to it.
        if self.dossiers[resource].deviated.is_none() {
            self.incidents.push(self.incident(resource, exchange, Vec::new()));
        }
        match self.mailbox {
            // A grant that lags behind a free looks like a hold.
            Some(_) => self.drop_resource(resource, exchange.line()),
            None => self.watch_from(resource, exchange),
        }
    }

    fn drop_resource(&mut self, resource: usize, line: u64) {
        let dossier = &mut self.dossiers[resource];
        dossier.phase = Phase::Dropped(line);
        dossier.stays.clear();
    }

    fn no_order(&self, line: u64) -> Flaw {
        let name = self.spec.name();
        let remedy = "list them in that order, as in `--priorities wheels=1,radio=1`";
        Flaw::new(
            line,
            format_args!("the spec `{name}` or a property needs the order of the processes: {remedy}"),
        )
    }

    fn no_tick(&self, line: u64) -> Flaw {
        let name = self.spec.name();
        let remedy = "choose a spec that does, or skip the ticks with `--event ignore=tick`";
        Flaw::new(line, format_args!("the spec `{name}` takes no tick here: {remedy}"))
    }
}

const GIVE_PRIORITIES: &str = "give them, as in `--priorities 1,1,2` or `--priorities wheels=1,radio=2`";

fn needs_priorities(spec: &Spec) -> String {
    format!("the spec `{}` needs priorities here that cannot be inferred", spec.name())
}
