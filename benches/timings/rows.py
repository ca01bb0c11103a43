"""What is timed: each command, entry point and spec, as a function of the size of its input."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import inputs
from measure import Command, Job

SPECS = ["index", "try-lock", "fifo", "any", "priority", "preemptive", "round-robin", "lease"]
WITHDRAWS_TWICE = "request 0 7\nrequest 1 7\nfree 1 7\nfree 1 7\nfree 0 7\n"


@dataclass
class Programs:
    arbcheck: Path
    entries: Path
    # That of the release build, which writes the logs.
    writer: Path
    # A debug build gets inputs that are so many times smaller, where size is a plain count.
    slowness: int

    def sizes(self, large: int) -> tuple[int, int]:
        return large // self.slowness // 10, large // self.slowness


@dataclass
class Row:
    name: str
    step: str
    # A small one and one that is about ten times the work, or one alone if the job has no size.
    sizes: tuple[int, ...]
    job: Callable[[int], Job]


def searches(it: Programs) -> Iterator[Row]:
    def search(verb: str, source: str, variant: str, options: Command, steps: int, status: int = 0) -> Job:
        budget: Command = ["--steps", steps] if steps else []
        library = inputs.sound(variant) if source == "sound" else inputs.library(source, variant)
        return Job([it.arbcheck, verb, library, "--seed", 1, "--jobs", 1, *budget, *options], status)

    check = partial(search, "check")
    for spec in SPECS:
        yield Row(f"check --spec {spec}", "input", it.sizes(3_000_000), partial(check, "sound", spec, ["--spec", spec]))
    variants: list[tuple[str, str, str, Command, int]] = [
        ("check, 1,000 x 4,000", "sound", "index", ["--processes", 1000, "--resources", 4000], 3_000_000),
        ("check, deferred", "index_deferred", "mailbox", [], 2_000_000),
        ("check --callbacks", "index_callbacks", "plain", ["--callbacks"], 2_000_000),
        ("check --threads 2", "index_threads", "mutex", ["--threads", 2], 300_000),
        ("check --clients", "sound", "index", ["--clients", inputs.ROOT / "corpus/clients/rover-sound"], 3_000_000),
    ]
    for name, source, variant, options, large in variants:
        yield Row(name, "input", it.sizes(large), partial(check, source, variant, options))
    yield Row("check, by default", "input", (0,), partial(check, "sound", "index", []))
    yield Row("check, with a fault", "input", (0,), partial(check, "index_faulty", "withdrawal_toggles", [], status=1))
    yield Row("fuzz", "input", it.sizes(3_000_000), partial(search, "fuzz", "sound", "index", []))


def traces(it: Programs) -> Iterator[Row]:
    def replay(size: int) -> Job:
        return Job([it.arbcheck, "replay", inputs.sound(), inputs.trace(inputs.log(it.writer, size))])

    def minimise(size: int) -> Job:
        library = inputs.library("index_faulty", "withdrawal_toggles")
        return Job([it.arbcheck, "minimise", library, inputs.trace(inputs.log(it.writer, size), WITHDRAWS_TWICE)], 1, size)

    yield Row("replay", "input", it.sizes(500_000), replay)
    yield Row("minimise", "input", it.sizes(100_000), minimise)


def entry_points(it: Programs) -> Iterator[Row]:
    def call(name: str, size: int) -> Job:
        files: dict[str, Callable[[], Path]] = {"library": inputs.sound, "log": partial(inputs.log, it.writer, size)}
        return Job([it.entries, name, size, *([files[name]()] if name in files else [])])

    names = ["arbiter", "in_process", "library", "try_lock", "async_lock", "shared", "log"]
    for name in [*names, "proptest", "quickcheck", "arbitrary", "assert_passes"]:
        large = 200_000 if name in ("shared", "assert_passes") else 1_000_000
        yield Row(f"Rust: {name}", "input", it.sizes(large), partial(call, name))


def logs(it: Programs) -> Iterator[Row]:
    given: Command = ["--priorities", inputs.priorities(12)]

    def monitor(options: Command, size: int, spec: str = "index", form: Callable[[Path], Path] = Path) -> Job:
        return Job([it.arbcheck, "monitor", form(inputs.log(it.writer, size, spec)), "--spec", spec, *options], 0, size)

    def piped(size: int) -> Job:
        return Job([it.arbcheck, "monitor", "-"], piped=inputs.log(it.writer, size))

    def wide(size: int) -> Job:
        return Job([it.arbcheck, "monitor", inputs.log(it.writer, 100 * size, "index", size, size * 2 // 3)])

    def ending(log: Callable[[int], Path], status: int, size: int) -> Job:
        return Job([it.arbcheck, "monitor", log(size)], status)

    sizes = it.sizes(1_000_000)
    for spec in SPECS:
        yield Row(f"monitor --spec {spec}", "input", it.sizes(500_000), partial(monitor, given, spec=spec))
    yield Row("monitor, priorities inferred", "input", sizes, partial(monitor, []))
    for option in ["--mid-run", "--holds-only", "--deferred", "--sha256"]:
        yield Row(f"monitor {option}", "input", sizes, partial(monitor, [*given, option]))
    yield Row("monitor, from a pipe", "input", sizes, piped)
    yield Row("monitor, JSON Lines", "input", it.sizes(500_000), partial(monitor, [], form=inputs.as_json))
    yield Row("monitor, dates and names", "input", it.sizes(300_000), partial(monitor, [], form=inputs.as_in_the_field))
    yield Row("monitor, thousands of processes", "input", it.sizes(3000), wide)
    yield Row("monitor, a fault on each resource", "input", it.sizes(30_000), partial(ending, inputs.double_grants, 1))
    yield Row("monitor, a wait on each resource", "input", it.sizes(30_000), partial(ending, inputs.open_waits, 0))


def analyses(it: Programs) -> Iterator[Row]:
    def verify(spec: str, processes: int) -> Job:
        return Job([it.arbcheck, "verify", spec, "--processes", processes])

    def clients(processes: int) -> Job:
        return Job([it.arbcheck, "verify", "index", "--clients", inputs.clients(processes)])

    def refine(processes: int) -> Job:
        return Job([it.arbcheck, "refine", "fifo", "any", "--processes", processes])

    def learn(states: int) -> Job:
        return Job([it.arbcheck, "learn", inputs.sound(), "--priorities", "1,1,2,2", "--extra-states", states])

    def on_counter(verb: str, options: Command, states: int) -> Job:
        return Job([it.arbcheck, verb, inputs.counter(states), *options], steps=states)

    for spec in SPECS:
        sizes = (3, 30) if spec in ("index", "try-lock") else (4, 6)
        yield Row(f"verify {spec}", "state", sizes, partial(verify, spec))
    yield Row("verify, a long spec", "state", (20, 200), partial(on_counter, "verify", []))
    yield Row("verify --clients", "state", (3, 30), clients)
    yield Row("refine", "state", (4, 40), refine)
    yield Row("learn", "input", (1, 2), learn)
    for form in ["promela", "dot", "hoa"]:
        yield Row(f"export --format {form}", "state", (20, 200), partial(on_counter, "export", ["--format", form]))


def reports(it: Programs) -> Iterator[Row]:
    def render(options: Command, findings: int) -> Job:
        return Job([it.arbcheck, "report", inputs.report(it.arbcheck, findings), *options], 1, findings)

    def compare(count: int) -> Job:
        return Job([it.arbcheck, "report", *[inputs.report(it.arbcheck, 3)] * count, "--html", "-"], 1, count)

    def alone(words: Command, _: int) -> Job:
        return Job([it.arbcheck, *words], steps=1)

    yield Row("report", "finding", it.sizes(2000), partial(render, []))
    for form in ["--html", "--junit", "--markdown", "--json"]:
        yield Row(f"report {form}", "finding", it.sizes(2000), partial(render, [form, "-"]))
    yield Row("report, a comparison", "report", it.sizes(200), compare)
    yield Row("corpus --seeds", "run", (0,), partial(alone, ["corpus", f"seeds-{it.slowness}", "--seeds"]))
    yield Row("init", "run", (0,), partial(alone, ["init", "rust", f"init-{it.slowness}"]))
    yield Row("specs", "run", (0,), partial(alone, ["specs"]))


def rows(programs: Programs) -> list[Row]:
    return [row for group in (searches, traces, entry_points, logs, analyses, reports) for row in group(programs)]
