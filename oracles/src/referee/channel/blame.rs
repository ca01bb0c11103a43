//! Which properties are broken, when the spec explains the replies in no order.

use crate::ltl::{Monitors, Position, Violation};
use crate::referee::situation::event;
use crate::referee::{Fault, Referee};
use crate::spec::Stimulus;
use crate::{Process, ReplyKind, Status};
use rustc_hash::FxHashSet;

/// With more readings than this, no property is blamed.
const MOST_READINGS: usize = 4096;
/// Nor after this many effects in all of them: the time would be taken for a hang of the arbiter.
const MOST_EFFECTS: usize = 20_000;

/// An input with the replies that one reading puts down to it.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Effect<'a> {
    pub stimulus: Stimulus,
    pub status: Status,
    pub replies: &'a [(ReplyKind, Process)],
}

/// One order of effects, as far as it has come.
#[derive(Clone)]
struct Reading<'a> {
    progress: usize,
    effects: Vec<Effect<'a>>,
    monitors: Monitors,
    broken: Vec<Violation>,
}

/// The violations that every reading has. The referee goes on from the reading with the fewest.
///
/// A reading has `length` effects. `next` gives those that can come at a place in it, from how
/// much of the history is used up, each with what is used up then.
pub(super) fn every_order<'a>(
    referee: &mut Referee,
    resource: usize,
    length: usize,
    next: impl Fn(usize, usize) -> Vec<(usize, Effect<'a>)>,
) -> Vec<Fault> {
    let monitors = referee.view(resource, |situation, _| situation.monitors.clone());
    let mut readings = vec![Reading { progress: 0, effects: Vec::new(), monitors, broken: Vec::new() }];
    let (rules, mut complete, mut spent) = (referee.setting.rules(), true, 0);
    for place in 0..length {
        let mut seen = FxHashSet::default();
        'readings: for reading in std::mem::take(&mut readings) {
            for (progress, effect) in next(place, reading.progress) {
                spent += 1;
                if spent > MOST_EFFECTS && !readings.is_empty() {
                    complete = false;
                    break 'readings;
                }
                let mut longer = Reading { progress, ..reading.clone() };
                let position =
                    Position { input: event(effect.stimulus, effect.status), replies: effect.replies };
                if position.input.is_some() || !effect.replies.is_empty() {
                    longer.monitors.step(rules, position, &mut longer.broken);
                    longer.effects.push(effect);
                }
                let mut key = longer.monitors.members().to_vec();
                longer.monitors.pack(rules, &mut key);
                if seen.insert((progress, key)) {
                    readings.push(longer);
                }
            }
        }
        complete &= readings.len() <= MOST_READINGS;
        readings.truncate(MOST_READINGS);
    }

    let harm = |reading: &&Reading| reading.broken.len() + reading.monitors.open(rules).len();
    let Some(kindest) = readings.iter().min_by_key(harm) else { return Vec::new() };
    let earlier = referee.faults.len();
    kindest
        .effects
        .iter()
        .for_each(|effect| referee.follow(resource, effect.stimulus, effect.status, effect.replies));
    referee.faults.truncate(earlier);
    let always = |violation: &&Violation| {
        complete
            && readings
                .iter()
                .all(|reading| reading.broken.iter().any(|other| other.property == violation.property))
    };
    kindest
        .broken
        .iter()
        .filter(always)
        .map(|violation| Fault::Violation { resource, violation: violation.clone() })
        .collect()
}
