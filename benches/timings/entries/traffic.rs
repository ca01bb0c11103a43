//! A log of random inputs, which the spec answers itself.

use arbcheck_oracles::Topology;
use arbcheck_oracles::spec::{Outcomes, Spec, Stimulus};
use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::{Rng, SeedableRng};
use std::error::Error;
use std::io::{BufWriter, Write};

/// Prints it as CSV. Even processes have priority 1, and odd ones 2.
pub fn write(spec: &str, processes: u32, resources: usize, inputs: u64) -> Result<(), Box<dyn Error>> {
    let spec = Spec::builtin(spec, &[])?;
    let topology = Topology::new((0..processes).map(|process| 1 + process % 2).collect(), 1)?;
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    let mut below = |bound: usize| random.next_u32() as usize % bound;
    let (mut states, mut outcomes) = (vec![spec.initial(); resources], Outcomes::default());
    let mut log = BufWriter::new(std::io::stdout().lock());
    writeln!(log, "event,process,resource")?;
    let mut written = 0;
    while written < inputs {
        // Half the inputs come from those who have a part in the resource, or it would seldom be freed.
        let (resource, mut members) = (below(resources), Vec::new());
        spec.processes(&states[resource], |member| members.push(member));
        let member = members.get(below(2 * members.len().max(1))).copied();
        let process = member.unwrap_or(below(processes as usize) as u16);
        let (stimulus, word, concerned) = match below(40) {
            0 if spec.has_ticks() => (Stimulus::Tick, "tick", 0..resources),
            ..20 => (Stimulus::Request(process), "request", resource..resource + 1),
            _ => (Stimulus::Free(process), "free", resource..resource + 1),
        };
        let mut input = Some(word);
        for resource in concerned {
            outcomes.clear();
            spec.respond(&states[resource], stimulus, &topology, &mut outcomes);
            if outcomes.is_empty() {
                continue;
            }
            if let Some(word) = input.take() {
                writeln!(log, "{word},{process},{resource}")?;
                written += 1;
            }
            let outcome = &outcomes[below(outcomes.len())];
            states[resource].clone_from(&outcome.state);
            for (kind, receiver) in &outcome.replies {
                writeln!(log, "{},{receiver},{resource}", kind.word().unwrap_or_default())?;
            }
        }
    }
    Ok(log.flush()?)
}
