"""Installs arbcheck from git and from its packages, and runs it where there is no checkout."""

import json
import os
import shutil
import tarfile
from pathlib import Path

from scratch import CHECKOUT, Failure, copy_checkout, new_crate, run, write

# A small library that the `callback` shim fits unchanged. It has a fault under -DFAULTY.
VENDOR = CHECKOUT / "harness/tests/init/callback"


def expect(text: str, output: str) -> None:
    if text not in output:
        raise Failure(f"expected `{text}` in:\n{output}")


def install(root: Path, *source: str | Path) -> Path:
    run(root.parent, "cargo", "install", "--debug", "--locked", "--root", root, *source)
    return root / "bin/arbcheck"


def do_the_main_job(arbcheck: Path, project: Path) -> None:
    """Needs the templates, the header, a built-in spec, the corpus and the report's page."""
    shutil.copytree(VENDOR, project)
    run(project, arbcheck, "init", "callback", "--nightly")
    expect("arbcheck fuzz", (project / ".github/workflows/arbcheck.yml").read_text())
    run(project, arbcheck, "corpus", "scenarios", "--spec", "fifo")
    library = ["shim.c", "vendor.c", "-Iinclude", "--spec", "fifo"]
    run(project, arbcheck, "replay", *library, "scenarios/hand-over.trace")
    check = ["check", *library, "--steps", "20000", "--seed", "1"]
    run(project, arbcheck, *check)
    run(project, arbcheck, *check, "-DFAULTY", "--html", "report.html", exit_code=1)
    expect("mutual-exclusion", (project / "report.html").read_text())


def from_git(scratch: Path) -> None:
    repository = copy_checkout(scratch / scratch.name)
    git = ["git", "-c", "user.name=arbcheck", "-c", "user.email=", "-c", "commit.gpgsign=false"]
    for command in ["init"], ["add", "--all"], ["commit", "--message", "The checkout"]:
        run(repository, *git, *command)
    try:
        arbcheck = install(scratch / "from-git", "--git", repository.as_uri(), "arbcheck")
    finally:
        # Without its sources, the command can use only what is inside it.
        cargo_home = Path(os.environ.get("CARGO_HOME", Path.home() / ".cargo"))
        for clone in [repository, *cargo_home.glob(f"git/*/{repository.name}-*")]:
            shutil.rmtree(clone)
    do_the_main_job(arbcheck, scratch / "from-git/project")


def package(scratch: Path) -> Path:
    """Unpacks what `cargo package` makes, as the registry of every crate in the scratch folder."""
    workspace = copy_checkout(scratch / "workspace")
    members = json.loads(run(workspace, "cargo", "metadata", "--no-deps", "--format-version=1"))["packages"]
    versions = {member["name"]: member["version"] for member in members if member["publish"] != []}
    run(workspace, "cargo", "package", "--no-verify", *(f"--package={name}" for name in versions))
    shutil.rmtree(workspace)

    patches = "[patch.crates-io]\n"
    for name, version in versions.items():
        with tarfile.open(scratch / f"target/package/{name}-{version}.crate") as archive:
            archive.extractall(scratch / "crates")
        crate = (scratch / f"crates/{name}-{version}").rename(scratch / "crates" / name)
        for document in "README.md", "LICENSE-APACHE", "LICENSE-MIT":
            if not (crate / document).is_file():
                raise Failure(f"the package {name} lacks {document}")
        patches += f"{name}.path = {json.dumps(str(crate))}\n"
    write(scratch / ".cargo/config.toml", patches)
    return scratch / "crates/arbcheck"


def from_packages(scratch: Path) -> None:
    arbcheck = install(scratch / "from-packages", "--path", package(scratch))
    do_the_main_job(arbcheck, scratch / "from-packages/project")


def as_a_dependency(scratch: Path) -> None:
    """Checks a Rust type and a C library from a new crate, under both test runners."""
    dependency = '[dev-dependencies]\narbcheck = { version = "*", default-features = false }\n'
    crate = new_crate(scratch, "dependent", dependency)
    shutil.copytree(VENDOR, crate, dirs_exist_ok=True)
    run(crate, scratch / "from-packages/bin/arbcheck", "init", "callback")
    shutil.copy(Path(__file__).with_name("faults.rs"), crate / "tests")
    shutil.copy(scratch / "crates/arbcheck/examples/sound.rs", crate / "tests")
    tests = ["--workspace", "--test=conformance", "--test=faults", "--test=sound"]
    expect("2 passed", run(crate, "cargo", "test", *tests))
    if not shutil.which("cargo-nextest"):
        conda_forge = ["--yes", "--channel=conda-forge", "cargo-nextest"]
        run(scratch, "micromamba", "create", "--prefix", scratch / "nextest", *conda_forge)
    run(crate, "cargo", "nextest", "run", *tests)
