"""Prints the table of timings as Markdown. `benches/run` builds the programs and starts it.

Usage: table.py TARGET_FOLDER [WORD...]. A row is timed if its name and build have every word.
"""

import contextlib
import sys
import tempfile
from pathlib import Path

from measure import Failure, measure
from rows import Programs, Row, rows

HEADINGS = ["what", "build", "steps, small and large", "CPU, small", "CPU, large", "each step", "growth", "peak MB"]
LEGEND = """
Growth is the CPU time for a step of the large input, over that of the small one. Above 1, time grows faster than the
job; below 1, fixed costs weigh on the small input. Memory is that of the largest process."""


def duration(seconds: float) -> str:
    scale, unit = next((it for it in [(1, "s"), (1e3, "ms"), (1e6, "µs")] if seconds * it[0] >= 1), (1e9, "ns"))
    return f"{seconds * scale:.{1 if seconds * scale < 10 else 0}f} {unit}"


def cells(row: Row) -> list[str]:
    *smaller, large = (measure(row.job(size)) for size in row.sizes)
    cost = large.seconds / large.steps
    return [
        " and ".join(f"{sample.steps:,}" for sample in [*smaller, large]) + f" {row.step}{'s' * (large.steps > 1)}",
        "".join(duration(small.seconds) for small in smaller),
        duration(large.seconds),
        duration(cost),
        "".join(f"{cost / (small.seconds / small.steps):.2f}" for small in smaller),
        " and ".join(f"{sample.megabytes:.0f}" for sample in [*smaller, large]),
    ]


def show(cells: list[str]) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def main(target: Path, words: list[str]) -> int:
    writer = target / "release/examples/entries"
    chosen = [
        (row, build)
        for build, slowness in [("release", 1), ("debug", 10)]
        for row in rows(Programs(target / build / "arbcheck", target / build / "examples/entries", writer, slowness))
        if all(word in f"{row.name} {build}" for word in words)
    ]
    if not chosen:
        print("no row has all those words: try `check`, `Rust`, `monitor`, `verify` or `release`", file=sys.stderr)
        return 2
    show(HEADINGS)
    show(["---"] * 2 + ["--:"] * (len(HEADINGS) - 2))
    status = 0
    for row, build in chosen:
        try:
            show([row.name, build, *cells(row)])
        except Failure as failure:
            show([row.name, build, f"**failed**: {failure}"])
            status = 1
    print(LEGEND)
    return status


if __name__ == "__main__":
    target = Path(sys.argv[1]).resolve()
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        sys.exit(main(target, sys.argv[2:]))
