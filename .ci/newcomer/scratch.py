"""A folder outside the checkout, and the programs that run in it."""

import os
import shlex
import shutil
import subprocess
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[2]

# The root package is never built. It gives libraries such as syn the features that they have in the
# command, or else all that depends on them would be built again. arbcheck's own features stay as they are.
WORKSPACE = """
package = { name = "user", edition = "2024" }
workspace.members = ["crates/*"]

[dependencies]
askama = { version = "*", default-features = false, features = ["derive", "std"] }
clap = { version = "*", features = ["derive", "wrap_help"] }
memchr = "*"
serde_json = { version = "*", features = ["raw_value"] }
"""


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


def new_crate(scratch: Path, name: str, tables: str) -> Path:
    """An empty library. Build it with `--workspace`, so that it shares what has been built already."""
    workspace = scratch / "user"
    if not workspace.exists():
        write(workspace / "Cargo.toml", WORKSPACE)
        write(workspace / "src/lib.rs", "")
        shutil.copy(CHECKOUT / "Cargo.lock", workspace)
    crate = workspace / "crates" / name
    write(crate / "Cargo.toml", f'[package]\nname = "{name}"\nedition = "2024"\n\n{tables}')
    write(crate / "src/lib.rs", "")
    return crate
