"""A folder outside the checkout, and the programs that run in it."""

import os
import shlex
import shutil
import subprocess
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[2]


class Failure(Exception):
    """Something that a user would have met."""


def run(folder: Path, *command: str | Path, exit_code: int = 0) -> str:
    """Returns what the command printed on standard output."""
    done = subprocess.run(
        command, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, text=True, check=False
    )
    if done.returncode != exit_code:
        words = shlex.join(map(str, command))
        raise Failure(f"exit code {done.returncode}, not {exit_code}: {words}\n{done.stdout}{done.stderr}")
    return done.stdout


def write(path: Path, text: str) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def copy_checkout(copy: Path) -> Path:
    """Copies the files as they are now, committed or not, apart from those that git ignores."""
    listing = run(CHECKOUT, "git", "ls-files", "-z", "--cached", "--others", "--exclude-standard")
    for name in set(listing.split("\0")[:-1]):
        if os.path.lexists(CHECKOUT / name):
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(CHECKOUT / name, copy / name, follow_symlinks=False)
    return copy


def new_crate(folder: Path, tables: str) -> Path:
    """An empty library. It starts from the checkout's lock file, so its dependencies are built already."""
    package = f'[package]\nname = "{folder.name}"\nedition = "2024"\n'
    write(folder / "Cargo.toml", f"{package}\n{tables}")
    write(folder / "src/lib.rs", "")
    shutil.copy(CHECKOUT / "Cargo.lock", folder)
    return folder
