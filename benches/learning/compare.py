"""Learns one library with AALpy and with arbcheck, at equal guarantees.

    pip install aalpy
    python3 benches/learning/compare.py target/release/arbcheck libsound.so

The library is a sound `index` arbiter. arbcheck is timed as a whole command. AALpy is timed both
as a whole script and for its learning alone. Each figure is CPU time, and the least of several runs.
"""

import ctypes
import json
import os
import resource
import subprocess
import sys
import time

from aalpy.base import SUL
from aalpy.learning_algs import run_Lsharp
from aalpy.oracles import WpMethodEqOracle

# The priorities, the states of the minimal automaton, and the most states that are assumed.
CASES = [([1, 1, 2], 8, 9), ([1, 1, 2, 2], 13, 15)]
RUNS = 5

Letter = tuple[str, int]
Emit = ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.c_uint32, ctypes.c_int32, ctypes.c_int32)


class Topology(ctypes.Structure):
    _fields_ = [
        ("processes", ctypes.c_uint32),
        ("resources", ctypes.c_uint32),
        ("priorities", ctypes.POINTER(ctypes.c_uint32)),
    ]


class Sink(ctypes.Structure):
    _fields_ = [("emit", Emit)]


class Library(SUL):
    """Resource 0 of an arbiter with the C interface."""

    def __init__(self, path: str, priorities: list[int]) -> None:
        super().__init__()
        self.library = ctypes.CDLL(os.path.abspath(path))
        self.library.arbcheck_create.restype = ctypes.c_void_p
        self.topology = Topology(len(priorities), 1, (ctypes.c_uint32 * len(priorities))(*priorities))
        self.replies: list[tuple[int, int]] = []
        self.sink = Sink(Emit(lambda _, kind, process, __: self.replies.append((kind, process))))
        self.arbiter = ctypes.c_void_p()
        self.inputs = 0

    def pre(self) -> None:
        self.arbiter = ctypes.c_void_p(self.library.arbcheck_create(ctypes.byref(self.topology)))

    def post(self) -> None:
        self.library.arbcheck_destroy(self.arbiter)

    def step(self, letter: Letter) -> tuple[tuple[int, int], ...]:
        self.inputs += 1
        self.replies.clear()
        getattr(self.library, letter[0])(self.arbiter, letter[1], 0, ctypes.byref(self.sink))
        return tuple(self.replies)


def aalpy(path: str, priorities: list[int], most: int) -> tuple[float, int, int]:
    """The seconds, the inputs and the states."""
    library = Library(path, priorities)
    alphabet = [(call, p) for call in ("arbcheck_request", "arbcheck_free") for p in range(len(priorities))]
    start = time.process_time()
    oracle = WpMethodEqOracle(alphabet, library, max_number_of_states=most)
    machine = run_Lsharp(alphabet, library, oracle, "mealy", print_level=0)
    return time.process_time() - start, library.inputs, len(machine.states)


def children_time() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def arbcheck(command: str, path: str, priorities: list[int], extra: int) -> tuple[float, int, int]:
    """The seconds, the inputs and the states."""
    options = ["--priorities", ",".join(map(str, priorities)), "--extra-states", str(extra), "--json", "-"]
    start = children_time()
    output = subprocess.run([command, "learn", path, *options], check=True, capture_output=True)
    report = json.loads(output.stdout)
    return children_time() - start, report["steps"], report["states"]


def whole_script(path: str, case: int) -> float:
    """The seconds for a Python process that learns one case."""
    start = children_time()
    subprocess.run([sys.executable, __file__, "--case", str(case), path], check=True)
    return children_time() - start


def main(command: str, path: str) -> None:
    for case, (priorities, states, most) in enumerate(CASES):
        theirs = min(aalpy(path, priorities, most) for _ in range(RUNS))
        ours = min(arbcheck(command, path, priorities, most - states) for _ in range(RUNS))
        script = min(whole_script(path, case) for _ in range(RUNS))
        print(f"priorities {priorities}, at most {most} states; AALpy's whole script {script * 1000:.0f} ms")
        for name, (seconds, inputs, found) in [("AALpy", theirs), ("arbcheck", ours)]:
            print(f"  {name:8} {found} states, {inputs:7,} inputs, {seconds * 1000:7.1f} ms")


if __name__ == "__main__":
    if sys.argv[1] == "--case":
        chosen = CASES[int(sys.argv[2])]
        aalpy(sys.argv[3], chosen[0], chosen[2])
    else:
        main(*sys.argv[1:])
