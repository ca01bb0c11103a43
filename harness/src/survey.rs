//! Finds the sizes and priorities that an implementation takes, so that its largest are tried and no run is wasted.

use crate::Error;
use crate::judge::{Budget, Seek};
use crate::lab::{Errand, Lab};
use crate::ledger::Ledger;
use crate::scale::{Scale, Slope};
use crate::sizes::{Size, Sizes};
use crate::sources::{Lazy, Run};
use crate::space::Space;
use crate::steering::Steering;
use arbcheck_adapters::Subject;
use arbcheck_oracles::Topology;
use std::time::{Duration, Instant};

/// The largest size that the plan asks for.
const LARGEST: usize = 520;
/// An implementation that takes all of these is asked no more.
const SAMPLE: [Size; 3] = [(1, 1), (7, 3), (300, LARGEST)];
/// The larger counts that are offered first.
const LANDMARKS: [usize; 14] = [40, 48, 63, 64, 65, 100, 127, 128, 129, 255, 256, 257, 300, LARGEST];
/// Each count on one axis is offered with each of these on the other.
const USUAL: [usize; 9] = [1, 2, 3, 4, 5, 8, 10, 16, 32];
/// Every count up to this is offered.
const SMALL: usize = 33;
/// An implementation that takes no more sizes than this may have a list of them.
const FEW: usize = 6;
/// Past the small numbers, where a range of priorities may begin.
const ROUND_PRIORITIES: [u32; 9] = [40, 50, 64, 100, 128, 200, 256, 500, 1000];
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
    let with_usual = |count| {
        USUAL.into_iter().flat_map(move |usual| [(count, usual), (usual, count)]).chain([(count, count)])
    };
    let coarse: Vec<_> = (1..=SMALL).chain(LANDMARKS).flat_map(with_usual).collect();
    let Some(Ledger { mut sizes, mut declined, .. }) = offer(lab, space, &coarse)? else {
        return Ok(space.clone());
    };
    // Where so few are taken, or not in every combination, those in between cannot be guessed.
    if (sizes.len() <= FEW || Sizes::inferred(sizes.clone(), &declined).are_tied())
        && let Some(mut all) =
            offer(lab, space, &grid((1..64).chain(LANDMARKS.into_iter().filter(|&it| it >= 64))))?
    {
        sizes.append(&mut all.sizes);
        declined.append(&mut all.declined);
    }
    if sizes.is_empty() {
        let mut space = space.clone();
        space.is_declined = true;
        return Ok(space);
    }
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
    Ok(space.sized(Sizes::inferred(sizes, &declined)))
}

/// The usual scale, unless the implementation takes more processes on another.
fn best_scale(lab: &Lab, space: &Space) -> Result<Scale, Error> {
    let (usual, sizes) = (space.scale, grid(USUAL));
    let most_processes = |scale| {
        let taken = offer(lab, &space.scaled(scale), &sizes)?;
        Ok::<_, Error>(taken.and_then(|ledger| ledger.sizes.last().map(|size| size.0)).unwrap_or(0))
    };
    let may_differ = lab.spec.max_levels().is_none();
    let mut floors = Vec::new();
    for distinct in [false, true].into_iter().filter(|&distinct| may_differ || !distinct) {
        for lowest in [1, 0].into_iter().chain(2..=SMALL as u32).chain(ROUND_PRIORITIES) {
            let is_wanted = floors.is_empty() || (&floors[..], lowest) == (&[1], 0);
            if is_wanted && most_processes(Scale { lowest, levels: 1, distinct, slope: None })? > 0 {
                floors.push(lowest);
            }
        }
    }
    // It may want several processes in a certain order.
    if floors.is_empty() {
        floors = vec![1, 0];
    }

    let shapes = (2..=usual.levels).rev().map(|levels| (levels, false));
    let shapes = shapes.chain(may_differ.then_some((usual.levels, true)));
    let slopes = [None, Some(Slope::Falling), Some(Slope::Rising)].into_iter();
    let shapes = slopes.flat_map(|slope| shapes.clone().map(move |shape| (shape, slope)));
    let mut best = (0, usual);
    for ((levels, distinct), slope) in shapes.chain([((1, false), None)]) {
        for scale in floors.iter().map(|&lowest| Scale { lowest, levels, distinct, slope }) {
            match most_processes(scale)? {
                // Three processes show both ends of the scale, and a tie.
                3.. => return Ok(scale),
                processes if processes > best.0 => best = (processes, scale),
                _ => {}
            }
        }
    }
    Ok(best.1)
}

fn grid(counts: impl IntoIterator<Item = usize> + Clone) -> Vec<Size> {
    let row = |processes| counts.clone().into_iter().map(move |resources| (processes, resources));
    counts.clone().into_iter().flat_map(row).collect()
}

/// Creates an arbiter of each size, whose priorities both rise and fall if the scale lets them.
fn offer(lab: &Lab, space: &Space, sizes: &[Size]) -> Result<Option<Ledger>, Error> {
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
