"""Measures `arbcheck monitor` beside the bare csv reader and Reelay, in CPU time.

Usage: run.py ARBCHECK BARE_CSV. `benches/run peers logs` builds both, installs Reelay and starts it.
"""

import json
import random
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

ARBCHECK, BARE = sys.argv[1:]
REELAY: list[str | Path] = [sys.executable, Path(__file__).with_name("reelay_monitor.py")]
PRIORITIES = [1] * 5 + [2] * 5
RESOURCES = 10
HEADER = "event,process,resource\n"
ROUNDS = 5

Event = tuple[str, int, int]
Command = list[str | Path]


class Resource:
    """One resource under the index protocol."""

    def __init__(self) -> None:
        self.holder: int | None = None
        self.challenger: int | None = None
        self.waits = False
        self.was_preempted = False

    def request(self, process: int) -> list[tuple[str, int]]:
        if self.holder is None:
            self.holder, self.challenger, self.was_preempted = process, None, False
            return [("grant", process)]
        if process in (self.holder, self.challenger):
            self.waits |= process == self.challenger
            return []
        if self.challenger is None and not self.was_preempted and PRIORITIES[process] > PRIORITIES[self.holder]:
            self.challenger, self.waits = process, True
            return [("rescind", self.holder)]
        return [("deny", process)]

    def free(self, process: int) -> list[tuple[str, int]]:
        if process == self.holder:
            self.holder = self.challenger if self.waits else None
            self.challenger, self.waits, self.was_preempted = None, False, True
            return [] if self.holder is None else [("grant", self.holder)]
        self.waits &= process != self.challenger
        return []


def traffic(inputs: int) -> Iterator[Event]:
    """Uniformly random inputs with their replies. Every resource ends free, so the block can repeat."""
    chance = random.Random(1)
    resources = [Resource() for _ in range(RESOURCES)]

    def send(word: str, process: int, number: int) -> Iterator[Event]:
        yield word, process, number
        answer = resources[number].request if word == "request" else resources[number].free
        yield from ((reply, receiver, number) for reply, receiver in answer(process))

    for _ in range(inputs):
        word = chance.choice(["request", "free"])
        yield from send(word, chance.randrange(len(PRIORITIES)), chance.randrange(RESOURCES))
    for number, resource in enumerate(resources):
        while resource.holder is not None:
            yield from send("free", resource.holder, number)


def measure(command: Command, status: int = 0) -> tuple[float, int]:
    """The CPU seconds and the peak kilobytes of a run. GNU time keeps this process's size out of them."""
    timed: Command = ["time", "--quiet", "--format=%U %S %M", *command]
    result = subprocess.run(timed, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, check=False)
    assert result.returncode == status, f"{command} ended with {result.returncode}: {result.stderr}"
    user, system, kilobytes = result.stderr.split()[-3:]
    return float(user) + float(system), int(kilobytes)


def compare(title: str, records: int, commands: dict[str, Command], rounds: int = ROUNDS) -> None:
    """Runs the commands in turn, and prints the best round of each beside that of the first."""
    runs = [[measure(command) for command in commands.values()] for _ in range(rounds)]
    best = [min(column) for column in zip(*runs)]
    print(f"\n{title}: {records:,} records")
    for name, (seconds, kilobytes) in zip(commands, best):
        rate, ratio = records / seconds / 1e6, best[0][0] / seconds
        print(f"  {name:28}{seconds:7.2f} s{rate:8.2f} M/s{ratio:8.2f} x{kilobytes / 1000:7.1f} MB", flush=True)


def main(log: Path) -> None:
    events = list(traffic(700_000))
    block = "".join(f"{word},{process},{resource}\n" for word, process, resource in events)
    monitor: Command = [ARBCHECK, "monitor", log]
    given: Command = [*monitor, "--priorities", ",".join(map(str, PRIORITIES))]

    log.write_text(HEADER + block + "request,0,0\ngrant,0,0\nrequest,1,0\ngrant,1,0\n")
    measure([*REELAY, log], status=1)
    measure(monitor, status=1)
    log.write_text(HEADER + block)
    compare("Beside Reelay", len(events), {"Reelay": [*REELAY, log], "monitor": monitor}, rounds=1)

    log.write_text(HEADER + block * 10)
    readings: dict[str, Command] = {
        "bare csv": [BARE, log],
        "monitor": monitor,
        "monitor --priorities": given,
        "monitor --holds-only": [*monitor, "--holds-only"],
        "monitor --deferred": [*given, "--deferred"],
        "monitor --sha256": [*monitor, "--sha256"],
    }
    compare("Numbers", 10 * len(events), readings)
    with log.open("a") as file:
        file.writelines([block] * 90)
    compare("Ten times the log", 100 * len(events), {"monitor": monitor}, rounds=2)

    named = [(word, f"task-{process}", f"lock-{resource}") for word, process, resource in events * 3]
    log.write_text("time," + HEADER + "".join(f"{at / 1000},{','.join(row)}\n" for at, row in enumerate(named)))
    compare("Names and times", len(named), {"bare csv": [BARE, log], "monitor": monitor})
    log.write_text("".join(json.dumps({"event": e, "process": p, "resource": r}) + "\n" for e, p, r in events) * 3)
    compare("JSON Lines", 3 * len(events), {"monitor": monitor})


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder) / "log")
