"""Writes what the timed commands read, into the current folder."""

import json
import subprocess
from datetime import UTC, datetime, timedelta
from functools import cache
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


@cache
def library(source: str, variant: str) -> Path:
    """One of the arbiters that the project's tests use. None has probes, so that rates compare."""
    path = Path(f"{source}-{variant}.so").absolute()
    flags = ["-O2", "-shared", "-fPIC", "-pthread", "-DNO_PROBES", "-D" + variant.upper().replace("-", "_")]
    file = ROOT / f"harness/tests/arbiters/{source}.c"
    subprocess.run(["cc", *flags, "-I", ROOT / "adapters/include", file, "-o", path], check=True)
    return path


def sound(spec: str = "index") -> Path:
    return library("index_sound", "plain") if spec == "index" else library("queue_sound", spec)


def written(name: str, text: str) -> Path:
    Path(name).write_text(text)
    return Path(name)


@cache
def log(entries: Path, inputs: int, spec: str = "index", processes: int = 12, resources: int = 7) -> Path:
    """A sound log, with numbers for names."""
    words = [str(word) for word in [entries, "write-log", inputs, spec, processes, resources]]
    return written("-".join(words[2:]) + ".csv", subprocess.check_output(words, text=True))


def rows(log: Path) -> list[list[str]]:
    return [line.split(",") for line in log.read_text().splitlines()[1:]]


def as_json(log: Path) -> Path:
    lines = (f'{{"event": "{event}", "process": {who}, "resource": {what}}}\n' for event, who, what in rows(log))
    return written("log.jsonl", "".join(lines))


def as_in_the_field(log: Path) -> Path:
    """With dates, long names and a column to carry."""
    start = datetime(2026, 1, 31, tzinfo=UTC)
    lines = (
        f"{(start + timedelta(milliseconds=at)).isoformat()},INFO,{event},navigation-worker-{who},/dev/bus/{what}\n"
        for at, (event, who, what) in enumerate(rows(log))
    )
    return written("field.csv", "time,level,event,process,resource\n" + "".join(lines))


def double_grants(resources: int) -> Path:
    lines = (f"request,0,{it}\ngrant,0,{it}\nrequest,1,{it}\ngrant,1,{it}\n" for it in range(resources))
    return written("faulty.csv", "event,process,resource\n" + "".join(lines))


def open_waits(resources: int) -> Path:
    lines = (f"request,0,{it}\ngrant,0,{it}\nrequest,1,{it}\nrescind,0,{it}\n" for it in range(resources))
    return written("waiting.csv", "event,process,resource\n" + "".join(lines))


def trace(log: Path, ending: str = "") -> Path:
    """The inputs of a log of the default size. The ending may use one more resource."""
    calls = "".join(" ".join(row) + "\n" for row in rows(log) if row[0] in ("request", "free"))
    return written("long.trace", f"priorities {priorities(12)}\nresources 8\n{calls}{ending}")


def priorities(processes: int) -> str:
    """Those of a log."""
    return ",".join(str(1 + process % 2) for process in range(processes))


def report(arbcheck: Path, findings: int) -> Path:
    """That of a real check, with its finding so many times."""
    faulty = library("index_faulty", "withdrawal_toggles")
    command: list[str | Path] = [arbcheck, "check", faulty, "--steps", "20000", "--seed", "1", "--json", "-"]
    data = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=False).stdout)
    return written("report.json", json.dumps({**data, "findings": data["findings"][:1] * findings}))


def counter(states: int) -> Path:
    """A try-lock whose holder goes through so many states."""
    rules = "".join(
        f"state held{at}(h)\n  request h -> goto held{(at + 1) % states}(h)\n  free h -> goto idle\n"
        "  request p -> deny p\n  free p -> ignore\n"
        for at in range(states)
    )
    idle = "state idle\n  request p -> grant p, goto held0(p)\n  free p -> ignore\n"
    return written("counter.spec", f"spec counter\npromises mutual-exclusion\n{idle}{rules}")


def clients(processes: int) -> Path:
    """Clients that take turns at one resource."""
    names = ", ".join(f"p{process}" for process in range(processes))
    client = (
        "client user(r)\nstate idle\n  internal -> request r, goto asking\n"
        "state asking\n  grant r -> goto working\n  deny r -> goto idle\n"
        "state working\n  progress\n  internal -> free r, goto idle\n"
    )
    return written("clients", f"clients crowd\nresources bus\n{client}process {names} runs user(bus)\n")
