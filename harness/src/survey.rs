//! Finds the sizes and priorities that an implementation takes, so that its largest are tried and no run is wasted.

use crate::Error;
use crate::judge::{Budget, Seek};
use crate::lab::{Errand, Lab};
use crate::ledger::Ledger;
use crate::sources::{Lazy, Run};
use crate::space::{Scale, Slope, Space};
use crate::steering::Steering;
use arbcheck_adapters::Subject;
use arbcheck_oracles::Topology;
use std::time::{Duration, Instant};

/// The largest size that the plan asks for.
const LARGEST: usize = 520;
/// An implementation that takes all of these is asked no more.
const SAMPLE: [(usize, usize); 3] = [(1, 1), (7, 3), (300, LARGEST)];
/// The counts past 33 that are offered first.
const LANDMARKS: [usize; 14] = [40, 48, 63, 64, 65, 100, 127, 128, 129, 255, 256, 257, 300, LARGEST];
/// Each count on one axis is offered with each of these on the other.
const USUAL: [usize; 9] = [1, 2, 3, 4, 5, 8, 10, 16, 32];
const TIME: Duration = Duration::from_secs(2);

/// The space, cut down to the counts and priorities that the implementation does not decline.
pub(crate) fn survey(lab: &Lab, space: &Space) -> Result<Space, Error> {
    let mut space = survey_sizes(lab, space)?;
    if !space.summits.is_empty()
        && let Some(ledger) = create(lab, space.summits.len(), |index| space.reaching(space.summits[index]))?
    {
        space.summits = &space.summits[..ledger.runs as usize];
    }
    Ok(space)
}

pub(crate) fn declines_all(subject: &dyn Subject) -> Error {
    Error(format!(
        "{} declined every topology that it was offered: name one that it takes with --processes, --resources \
         and --priorities, or export arbcheck_fixed_topology",
        subject.name()
    ))
}

fn survey_sizes(lab: &Lab, space: &Space) -> Result<Space, Error> {
    if offer(lab, space, &SAMPLE)?.is_none_or(|ledger| ledger.declined.is_empty()) {
        return Ok(space.clone());
    }
    let space = &space.scaled(best_scale(lab, space)?);
    let with_usual = |count| USUAL.into_iter().flat_map(move |usual| [(count, usual), (usual, count)]);
    let coarse: Vec<_> = (1..=33).chain(LANDMARKS).flat_map(with_usual).collect();
    let Some(Ledger { mut sizes, .. }) = offer(lab, space, &coarse)? else { return Ok(space.clone()) };
    // The true limit lies before the next landmark, which was declined.
    let beyond = |count| count + 1..LANDMARKS.into_iter().find(|&next| next > count).unwrap_or(0);
    let mut fine = Vec::new();
    if let Some(&(processes, resources)) = sizes.last() {
        fine.extend(beyond(processes).map(|more| (more, resources)));
    }
    if let Some(&(processes, resources)) = sizes.iter().max_by_key(|size| size.1) {
        fine.extend(beyond(resources).map(|more| (processes, more)));
    }
    sizes.extend(offer(lab, space, &fine)?.into_iter().flat_map(|ledger| ledger.sizes));
    Ok(space.restricted_to(&sizes))
}

/// The usual scale, unless the implementation takes more processes on another.
fn best_scale(lab: &Lab, space: &Space) -> Result<Scale, Error> {
    let usual = space.scale;
    let shapes = (2..=usual.levels).rev().map(|levels| (levels, false));
    let shapes = shapes.chain(lab.spec.max_levels().is_none().then_some((usual.levels, true)));
    let slopes = [None, Some(Slope::Falling), Some(Slope::Rising)].into_iter();
    let shapes =
        slopes.flat_map(|slope| shapes.clone().map(move |shape| (shape, slope))).chain([((1, false), None)]);
    let scales = shapes.flat_map(|((levels, distinct), slope)| {
        [1, 0].map(|lowest| Scale { lowest, levels, distinct, slope })
    });
    let sizes: Vec<_> =
        USUAL.into_iter().flat_map(|processes| USUAL.map(|resources| (processes, resources))).collect();
    let mut best = (0, usual);
    for scale in scales {
        let taken = offer(lab, &space.scaled(scale), &sizes)?.and_then(|ledger| ledger.sizes.last().copied());
        match taken {
            // Three processes show both ends of the scale, and a tie.
            Some((3.., _)) => return Ok(scale),
            Some((processes, _)) if processes > best.0 => best = (processes, scale),
            _ => {}
        }
    }
    Ok(best.1)
}

/// Creates an arbiter of each size, whose priorities both rise and fall if the scale lets them.
fn offer(lab: &Lab, space: &Space, sizes: &[(usize, usize)]) -> Result<Option<Ledger>, Error> {
    let level = |process| if process == 1 { usize::MAX } else { 0 };
    create(lab, sizes.len(), |index| space.ranked(sizes[index].0, sizes[index].1, level))
}

/// Creates so many arbiters. `None` if that fails or takes too long; the plan will show why.
fn create(lab: &Lab, count: usize, topology: impl Fn(usize) -> Topology) -> Result<Option<Ledger>, Error> {
    let source = Lazy(count, |index| Some(Run::on(topology(index))));
    let (steering, budget) =
        (Steering::default(), Budget { steps: u64::MAX, deadline: Instant::now() + TIME });
    let outcome = lab.fly(&Errand { budget, ..Errand::new(&source, &steering, Seek::AnyFault) })?;
    Ok((outcome.failure.is_none() && !outcome.out_of_budget).then_some(outcome.ledger))
}
