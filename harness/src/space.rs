//! The topologies that a check may choose from.

use crate::Error;
use crate::axis::Axis;
use crate::scale::Scale;
use crate::settings::Settings;
use crate::sizes::Sizes;
use arbcheck_adapters::Traits;
use arbcheck_oracles::ltl::Symmetry;
use arbcheck_oracles::spec::Spec;
use arbcheck_oracles::{Process, Topology};

/// The most priority levels that arbcheck chooses by itself.
const MOST_LEVELS: usize = 8;
/// Priorities on both sides of where a mask or a narrow type ends.
const SUMMITS: [u32; 14] = [15, 16, 31, 32, 63, 64, 127, 128, 255, 256, 32_767, 32_768, 65_535, 65_536];

/// What the user or the implementation has fixed. arbcheck chooses the rest.
#[derive(Clone)]
pub(crate) struct Space {
    pub sizes: Sizes,
    priorities: Option<Vec<u32>>,
    pub scale: Scale,
    /// The large priorities to try as well, in rising order.
    pub summits: &'static [u32],
    /// Whether invalid numbers may be sent.
    pub invalid: bool,
    /// The implementation has declined every topology of a survey.
    pub is_declined: bool,
}

/// A topology, and the few processes and resources that a small run uses on it.
#[derive(Clone)]
pub(crate) struct Stage {
    pub topology: Topology,
    /// Groups whose members the spec cannot tell apart.
    pub processes: Vec<Vec<i32>>,
    pub resources: Vec<Vec<i32>>,
}

impl Space {
    pub fn new(settings: &Settings, traits: &Traits, spec: &Spec) -> Result<Self, Error> {
        let priorities = agree("priorities", &settings.priorities, &traits.priorities)?;
        let processes = agree("processes", &settings.processes, &traits.processes)?;
        let resources = agree("resources", &settings.resources, &traits.resources)?;
        if let (Some(priorities), Some(processes)) = (&priorities, processes)
            && priorities.len() != processes
        {
            let count = priorities.len();
            return Err(Error(format!(
                "{count} priorities do not fit {processes} processes: give one for each process"
            )));
        }
        let processes = priorities.as_ref().map(Vec::len).or(processes);
        Topology::check_size(processes.unwrap_or(1), resources.unwrap_or(1))
            .map_err(|error| Error(error.to_string()))?;
        // A spec that ignores priorities still gets two levels: the implementation must ignore them too.
        let wanted = if spec.symmetry() == Symmetry::ByPriority { MOST_LEVELS } else { 2 };
        let levels = wanted.min(spec.max_levels().unwrap_or(MOST_LEVELS));
        let invalid = spec.invalid().is_some() && !settings.valid_numbers_only;
        let scale = Scale { lowest: 1, levels, distinct: false, slope: None };
        let is_open =
            levels == MOST_LEVELS && priorities.is_none() && processes.is_none_or(|count| count > 2);
        let (sizes, summits) =
            (Sizes::fixing(processes, resources), if is_open { &SUMMITS[..] } else { &[] });
        let space = Self { sizes, priorities, scale, summits, invalid, is_declined: false };
        spec.fits(&space.topology(1, 1, |_| 1)).map_err(|error| Error(error.to_string()))?;
        Ok(space)
    }

    /// The topology nearest to this one.
    pub fn topology(
        &self,
        processes: usize,
        resources: usize,
        priority: impl FnMut(usize) -> u32,
    ) -> Topology {
        let (processes, resources) = self.sizes.nearest(processes, resources);
        let chosen = || self.scale.arrange((0..processes).map(priority).collect());
        Topology::new(self.priorities.clone().unwrap_or_else(chosen), resources)
            .expect("the sizes are within the limits")
    }

    /// As `topology`, for processes whose levels count from 0.
    pub fn ranked(&self, processes: usize, resources: usize, level: impl FnMut(usize) -> usize) -> Topology {
        let Scale { lowest, levels, distinct, .. } = self.scale;
        let mut ranks: Vec<_> = (0..self.sizes.nearest(processes, resources).0)
            .map(level)
            .map(|level| level.min(levels - 1))
            .collect();
        if distinct {
            let mut rising: Vec<_> = (0..ranks.len()).collect();
            rising.sort_by_key(|&process| ranks[process]);
            rising.into_iter().enumerate().for_each(|(rank, process)| ranks[process] = rank);
        }
        self.topology(processes, resources, |process| lowest + ranks[process] as u32)
    }

    /// A topology whose first three processes have the lowest priority, this one, and the one below.
    pub fn reaching(&self, summit: u32) -> Topology {
        let others = |process: usize| if self.scale.distinct { process as u32 } else { 0 };
        self.topology(3, 1, |process| match process {
            1 | 2 => summit + 1 - process as u32,
            _ => self.scale.lowest + others(process),
        })
    }

    /// Topologies whose processes have 16 priorities in a row, around each large one that is taken.
    pub fn windows(&self) -> Vec<Topology> {
        let Some(&highest) = self.summits.last() else { return Vec::new() };
        let mut tops: Vec<_> =
            self.summits.iter().map(|summit| (summit.next_power_of_two() + 7).min(highest)).collect();
        tops.dedup();
        let window =
            |top: u32| self.topology(16, 2, |process| (top - process as u32 * 7 % 16).max(self.scale.lowest));
        tops.into_iter().map(window).collect()
    }

    /// The same space, with other priorities.
    pub fn scaled(&self, scale: Scale) -> Self {
        let below = self.summits.partition_point(|&summit| summit <= scale.lowest);
        Self { scale, summits: &self.summits[below..], ..self.clone() }
    }

    /// The same space, with other sizes.
    pub fn sized(&self, sizes: Sizes) -> Self {
        Self { sizes, ..self.clone() }
    }

    pub fn has_fixed_priorities(&self) -> bool {
        self.priorities.is_some()
    }

    /// Whether the implementation and the user allow this topology.
    pub fn contains(&self, topology: &Topology) -> bool {
        let priority = |process| topology.priorities().get(process).copied().unwrap_or(1);
        self.topology(topology.processes(), topology.resources(), priority) == *topology
    }

    /// Refuses the topology of the trace with this name, unless the spec and this space allow it.
    pub fn admit(&self, spec: &Spec, name: &str, topology: &Topology) -> Result<(), Error> {
        spec.fits(topology).map_err(|error| Error(format!("{name}: {error}")))?;
        self.contains(topology).then_some(()).ok_or_else(|| {
            Error(format!(
                "{name}: its topology is not the one that is fixed for this check; change one of the two"
            ))
        })
    }

    /// A stage with up to `counts[i]` processes of the `i`th lowest level.
    pub fn stage(&self, counts: &[usize], resources: usize) -> Stage {
        let mut wanted: Vec<_> =
            counts.iter().enumerate().flat_map(|(level, &count)| vec![level; count]).collect();
        let fixed = self.sizes.nearest(wanted.len(), resources).0;
        if fixed < wanted.len() {
            wanted =
                (0..fixed).map(|process| wanted[process * (wanted.len() - 1) / (fixed - 1).max(1)]).collect();
        }
        let topology =
            self.ranked(wanted.len(), resources, |process| wanted.get(process).copied().unwrap_or(0));
        let levels = topology.levels();
        let group = |(index, &level): (usize, &u32)| {
            // The last level present stands in for those that are missing.
            let count = if index + 1 == levels.len() { counts[index..].iter().sum() } else { counts[index] };
            let members = (0..).zip(topology.priorities()).filter(|&(_, &priority)| priority == level);
            members.map(|(process, _)| process).take(count).collect()
        };
        let processes = match self.scale.distinct {
            true => (0..wanted.len().min(topology.processes()) as i32).map(|process| vec![process]).collect(),
            false => levels.iter().enumerate().take(counts.len()).map(group).collect(),
        };
        Stage {
            processes,
            resources: vec![(0..resources.min(topology.resources()) as i32).collect()],
            topology,
        }
    }

    /// A stage on which every sequence of this length has a copy, up to renaming.
    pub fn arena(&self, length: usize) -> Stage {
        let length = length.max(1);
        self.stage(&vec![length; self.levels_on_offer().min(length.max(2))], length)
    }

    /// A stage of one resource, on which longer sequences can all be tried.
    pub fn corridor(&self) -> Stage {
        self.stage(&[3, 3, 2][..self.levels_on_offer().min(3)], 1)
    }

    fn levels_on_offer(&self) -> usize {
        self.priorities.as_ref().map_or(self.scale.levels, |_| self.topology(1, 1, |_| 1).levels().len())
    }
}

impl Stage {
    /// Every process and resource of the topology, none of them standing for another.
    pub fn whole(topology: &Topology) -> Self {
        let singles = |axis: Axis| (0..axis.count(topology)).map(|number| vec![number]).collect();
        Self {
            topology: topology.clone(),
            processes: singles(Axis::Process),
            resources: singles(Axis::Resource),
        }
    }

    pub fn cast(&self) -> Vec<Process> {
        self.processes.iter().flatten().map(|&process| process as Process).collect()
    }
}

fn agree<T: Clone + PartialEq + std::fmt::Debug>(
    what: &str,
    asked: &Option<T>,
    fixed: &Option<T>,
) -> Result<Option<T>, Error> {
    match (asked, fixed) {
        (Some(asked), Some(fixed)) if asked != fixed => Err(Error(format!(
            "the implementation fixes its {what} at {fixed:?}, which {asked:?} does not fit: leave the {what} out"
        ))),
        _ => Ok(asked.as_ref().or(fixed.as_ref()).cloned()),
    }
}
