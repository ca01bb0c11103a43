//! Prints arbcheck's speed beside its peers' and its targets. `benches/run peers checks` builds and starts it.

mod measure;
mod programs;
mod table;

use anyhow::{Context, Result, bail};
use measure::{peak_megabytes, rate, wall_time};
use programs::{Profile::*, Programs};
use table::{Goal::*, figure, heading, speed};

const SMALL: [&str; 4] = ["--processes", "10", "--resources", "10"];
const LARGE: [&str; 4] = ["--processes", "1024", "--resources", "4096"];
const OTHER_SPECS: [&str; 7] = ["fifo", "priority", "round-robin", "preemptive", "try-lock", "any", "lease"];

fn main() -> Result<()> {
    let (mut library, mut memory_steps) = (None, 20_000_000);
    for argument in std::env::args().skip(1) {
        match argument.as_str() {
            "--billion" => memory_steps = 1_000_000_000,
            path if library.is_none() && !path.starts_with('-') => {
                library = Some(std::fs::canonicalize(path).with_context(|| format!("cannot open {path}"))?);
            }
            _ => bail!("usage: benches/run peers checks [--billion] [LIBRARY.so]"),
        }
    }
    let programs = Programs::build(library)?;
    println!("{}, {}, best of {}", programs.library.display(), programs.pinning(), measure::RUNS);

    let index = against_peers(&programs)?;
    scaling(&programs, index)?;
    other_specs(&programs, index)?;
    default_checks(&programs)?;

    heading("Memory of all processes together");
    for steps in [memory_steps / 10, memory_steps] {
        let peak = peak_megabytes(programs.check_for(Release, &programs.library, &SMALL, steps))?;
        figure(&format!("peak over {} million steps", steps / 1_000_000), peak, "MB", AtMost(64.0));
    }
    Ok(())
}

/// Returns arbcheck's rate in a release build.
fn against_peers(programs: &Programs) -> Result<f64> {
    let peer = |profile, name| rate(|steps| programs.peer(profile, name, steps));
    let ours = |profile| rate(|steps| programs.check_for(profile, &programs.library, &SMALL, steps));

    heading("index at 10 x 10");
    let bare = speed("bare call, nothing checked", peer(Release, "bare")?);
    let fuzzer = speed("libFuzzer", rate(|steps| programs.libfuzzer(steps))?);
    let proptest = speed("proptest-state-machine", peer(Release, "state-machine")?);
    let release = speed("arbcheck", ours(Release)?);
    let proptest_debug = speed("proptest-state-machine, debug", peer(Debug, "state-machine")?);
    let debug = speed("arbcheck, debug", ours(Debug)?);
    figure("rate against proptest-state-machine", release / proptest, "x", AtLeast(10.0));
    figure("rate against proptest-state-machine, debug", debug / proptest_debug, "x", AtLeast(5.0));
    figure("rate against libFuzzer", release / fuzzer, "x", AtLeast(2.0));
    figure("time for a step against a bare call", bare / release, "x", AtMost(2.0));
    Ok(release)
}

fn scaling(programs: &Programs, small: f64) -> Result<()> {
    heading("Scaling");
    let large = rate(|steps| programs.check_for(Release, &programs.library, &LARGE, steps))?;
    speed("1,024 x 4,096", large);
    let one = speed("--jobs 1, not pinned", rate(|steps| programs.check_with_jobs(1, &SMALL, steps))?);
    let two = speed("--jobs 2, not pinned", rate(|steps| programs.check_with_jobs(2, &SMALL, steps))?);
    figure("time for a step against 10 x 10", small / large, "x", AtMost(2.0));
    figure("rate of two jobs against one", two / one, "x", AtLeast(1.7));
    Ok(())
}

fn other_specs(programs: &Programs, index: f64) -> Result<()> {
    heading("The other specs at 10 x 10, each on a sound arbiter of its own");
    for spec in OTHER_SPECS {
        let library = programs::fixture("queue_sound.c", spec)?;
        let options = [&SMALL[..], &["--spec", spec]].concat();
        let rate = speed(spec, rate(|steps| programs.check_for(Release, &library, &options, steps))?);
        figure("  against index", rate / index, "x", AtLeast(1.0 / 3.0));
    }
    let mailbox = programs::fixture("index_deferred.c", "mailbox")?;
    let rate =
        speed("index behind a mailbox", rate(|steps| programs.check_for(Release, &mailbox, &SMALL, steps))?);
    figure("  against index", rate / index, "x", AtLeast(1.0 / 4.0));
    Ok(())
}

fn default_checks(programs: &Programs) -> Result<()> {
    heading("A default check, from start to exit");
    let faulty = programs::fixture("index_faulty.c", "withdrawal_toggles")?;
    let hanging = programs::fixture("index_misbehaving.c", "spins")?;
    for (name, profile, library, exit_code, limit) in [
        ("passing", Release, &programs.library, 0, 0.3),
        ("passing, debug", Debug, &programs.library, 0, 2.0),
        ("failing", Release, &faulty, 1, 1.0),
        ("hanging", Release, &hanging, 1, 5.0),
    ] {
        figure(name, wall_time(programs.check(profile, library), exit_code)?, "s", AtMost(limit));
    }
    Ok(())
}
