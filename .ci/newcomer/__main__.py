"""Does what a newcomer does: installs arbcheck, and follows its manual.

    ARBCHECK=target/debug/arbcheck python3 -B .ci/newcomer
"""

import argparse
import os
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import install
import manual
import pages
from scratch import Failure


def prepare(scratch: Path, arbcheck: Path) -> None:
    (scratch / "bin").mkdir()
    (scratch / "bin/arbcheck").symlink_to(arbcheck.resolve(strict=True))
    os.environ.update(
        PATH=f"{scratch}/bin:{os.environ['PATH']}:{scratch}/nextest/bin",
        # One folder and the cheapest profile for every build, so that each dependency is built once.
        CARGO_TARGET_DIR=str(scratch / "target"),
        CARGO_PROFILE_DEV_DEBUG="false",
        CARGO_PROFILE_DEV_DEBUG_ASSERTIONS="false",
        CARGO_PROFILE_DEV_OVERFLOW_CHECKS="false",
        CARGO_INCREMENTAL="0",
    )


def check_all(scratch: Path) -> None:
    # The manual's commands use the core that a build leaves idle.
    with ThreadPoolExecutor() as pool:
        readers = pool.submit(manual.follow, pages.read_all(), scratch)
        install.from_git(scratch)
    print("ok: cargo install --git", flush=True)
    readers.result()
    install.from_packages(scratch)
    print("ok: cargo package", flush=True)
    # The manual comes first because it has more dependencies, so the other finds everything built.
    manual.run_rust(readers.result(), scratch)
    install.as_a_dependency(scratch)
    print("ok: arbcheck as a dev-dependency")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--no-build", action="store_true", help="only follow the manual, apart from its Rust")
    arguments = parser.parse_args()
    if "ARBCHECK" not in os.environ:
        parser.error("name a built arbcheck command in ARBCHECK")
    with tempfile.TemporaryDirectory(prefix="arbcheck-") as folder:
        scratch = Path(folder)
        prepare(scratch, Path(os.environ["ARBCHECK"]))
        try:
            if arguments.no_build:
                manual.follow(pages.read_all(), scratch)
            else:
                check_all(scratch)
        except Failure as failure:
            sys.exit(f"error: {failure}")
    print("ok: the manual")


main()
