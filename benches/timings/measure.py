"""The CPU time and the memory of a command, with all the processes that it waits for."""

import re
import resource
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

LONGEST_SECONDS = 30
Command = list[str | int | Path]


class Failure(Exception):
    """The command did not end as it should."""


@dataclass
class Job:
    command: Command
    status: int = 0
    # By default, the count of inputs or states in the last line that it prints.
    steps: int | None = None
    piped: Path | None = None


@dataclass
class Sample:
    steps: int
    seconds: float
    megabytes: float


def measure(job: Job) -> Sample:
    """GNU time keeps the size of this process out of the peak, which is that of the largest process."""
    with tempfile.NamedTemporaryFile("r") as peak, tempfile.TemporaryFile("w+") as output:
        timed: Command = ["time", "--quiet", "--format=%M", "--output", peak.name, "timeout", LONGEST_SECONDS]
        words = [str(word) for word in timed + job.command]
        given = job.piped.read_bytes() if job.piped else b""
        before = children_seconds()
        status = subprocess.run(words, input=given, stdout=output, stderr=subprocess.STDOUT, check=False).returncode
        seconds = children_seconds() - before
        output.seek(0)
        last = "".join(output.read().splitlines()[-1:])
        if status != job.status:
            raise Failure(f"over {LONGEST_SECONDS} s" if status == 124 else f"exit code {status}: {last}")
        return Sample(job.steps or counted(last), seconds, int(peak.read()) / 1024)


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def counted(line: str) -> int:
    counts = re.findall(r"([\d,]+) (?:input|state)", line)
    if not counts:
        raise Failure(f"no count in: {line}")
    return int(counts[-1].replace(",", ""))
