"""Follows the manual. Each page gets a copy of the checkout, and its blocks are taken in order.

sh        Each command succeeds, or exits with 1 if it ends in `# fails`. `cd` lasts for the page.
text      The command before it printed this, apart from white space. `...` stands for a gap.
rust      A page's blocks are one module of tests, which run in the folder where its commands ended.
toml      The dev-dependencies of those tests, or else a list of accepted findings.
the rest  The program in READERS accepts it. A block of any other language is an error.

A block is saved under the name that ends the sentence before it, so that later commands can use it.
"""

import json
import re
import tomllib
from pathlib import Path

from pages import Block, Page, check_paths
from scratch import CHECKOUT, Failure, copy_checkout, new_crate, run, write

READERS = {
    "c": ["cc", "-fsyntax-only", "-Wall", "-Werror", f"-I{CHECKOUT}/adapters/include"],
    "clients": ["arbcheck", "export", "index", "--clients"],
    "csv": ["arbcheck", "monitor"],
    "jsonl": ["arbcheck", "monitor"],
    "ltl": ["arbcheck", "verify", "index", "--properties"],
    "spec": ["arbcheck", "verify"],
    "toml": ["arbcheck", "check", f"{CHECKOUT}/examples/c/sound.c", "--steps=1000", "--accepted"],
    "trace": ["arbcheck", "replay", f"{CHECKOUT}/examples/c/sound.c"],
}

# Text that is run in a cheaper form.
SHORTENED = {
    # CI has built this already.
    "cargo run --release --": "arbcheck",
    "--time 8h": "--time 1s",
    "from_secs(8 * 3600)": "from_secs(1)",
    # `fuzz/check` runs this target under libFuzzer. Here it only leaves a crash file: all the seeds in one.
    "ARBCHECK_LIBRARY=$PWD/faulty.so cargo fuzz run --sanitizer none c_library -- -timeout=2": (
        "mkdir -p fuzz/artifacts/c_library && cat fuzz/corpus/c_library/* >fuzz/artifacts/c_library/crash-1"
        " && exit 1"
    ),
}

# Commands that are not run here, and why.
EXEMPT = {
    "cargo test --all-features": "`.ci/run` runs it",
    "ARBCHECK_SEEDS=1000 cargo test --release --test catalog sound": "those tests, as a soak",
    "ARBCHECK_MUTANTS=20 cargo test --release --test mutants": "those tests, as a soak",
    "cargo install --locked --path harness": "`install.py` runs it on the packaged crate",
    "cargo install --locked cargo-fuzz": "another project's program, which takes minutes to build",
}
# Its commands are benchmarks, so only their scripts are looked for.
FIGURES = "docs/figures.md"


def shorten(text: str) -> str:
    for long, short in SHORTENED.items():
        text = text.replace(long, short)
    return text


class Reader:
    """Someone who does what one page says."""

    def __init__(self, page: Page, scratch: Path) -> None:
        self.page = page
        self.module = re.sub(r"\W", "_", page.path.stem.lower())
        self.folder = copy_checkout(scratch / "pages" / self.module)
        self.output = ""
        self.rust = ""
        self.manifests: list[str] = []
        stand_in = ["-shared", "-fPIC", "-Iadapters/include", "examples/c/sound.c"]
        run(self.folder, "cc", *stand_in, "-o", "libvendor.so")

    def follow(self) -> None:
        self.page.check_references()
        for block in self.page.blocks:
            try:
                self.take(block)
            except Failure as failure:
                raise Failure(f"{block.place}: {failure}") from None

    def take(self, block: Block) -> None:
        if block.language == "sh":
            for command in block.text.replace("\\\n", "").splitlines():
                self.enter(command)
        elif block.language == "text":
            self.compare(block.text)
        elif block.language == "rust":
            self.rust += f"// {block.place}\n{shorten(block.text)}"
        elif block.language == "toml" and block.text.startswith("[dev-dependencies]"):
            self.manifests.append(block.text)
        elif block.language in READERS:
            path = write(self.folder / (block.file or f"block.{block.language}"), block.text)
            run(self.folder, *READERS[block.language], path)
        else:
            raise Failure(f"there is no way to run a block of the language `{block.language}`")

    def enter(self, command: str) -> None:
        if self.page.name == FIGURES:
            check_paths("a benchmark", command)
        elif command.startswith("cd "):
            self.folder = Path(run(self.folder, "bash", "-c", f"{command} && pwd").strip())
        elif command not in EXEMPT:
            shell = ["bash", "-eo", "pipefail", "-c", shorten(command)]
            self.output = run(self.folder, *shell, exit_code=int(command.endswith("# fails")))

    def compare(self, shown: str) -> None:
        parts = (r"\s+".join(map(re.escape, part.split())) for part in shown.split("..."))
        if not re.search(".*".join(parts), self.output, re.DOTALL):
            raise Failure(f"the command printed something else:\n{self.output}")


def follow(pages: list[Page], scratch: Path) -> list[Reader]:
    """Takes every block, and leaves those in Rust for `run_rust`."""
    blocks = "".join(block.text for page in pages for block in page.blocks)
    for text in [*SHORTENED, *EXEMPT]:
        if text not in blocks:
            raise Failure(f"the manual no longer has `{text}`: remove it from {__file__}")
    readers = [Reader(page, scratch) for page in pages]
    for reader in readers:
        reader.follow()
    return readers


def dependencies(manifests: list[str]) -> str:
    """One table that serves every page, with the packaged arbcheck in place of a path to it."""
    merged: dict[str, dict] = {}
    for manifest in manifests:
        for name, entry in tomllib.loads(manifest)["dev-dependencies"].items():
            features = merged.get(name, {}).get("features", []) + entry.get("features", [])
            merged[name] = {"version": "*", **entry, "features": features}
    del merged["arbcheck"]["path"]
    return "[dev-dependencies]\n" + "".join(
        f"{name}.{key} = {json.dumps(value)}\n" for name in merged for key, value in merged[name].items()
    )


def run_rust(readers: list[Reader], scratch: Path) -> None:
    """All pages are in one test program, since each program takes seconds to build."""
    crate = new_crate(scratch, "manual", dependencies([text for r in readers for text in r.manifests]))
    readers = [reader for reader in readers if reader.rust]
    modules = "".join(f"mod {reader.module} {{\n{reader.rust}}}\n" for reader in readers)
    # An example that no test uses is dead code.
    write(crate / "tests/manual.rs", f"#![deny(warnings)]\n{modules}")
    as_json = "--message-format=json-render-diagnostics"
    build = run(crate, "cargo", "test", "--workspace", "--test=manual", "--no-run", as_json)
    [program] = filter(None, (json.loads(line).get("executable") for line in build.splitlines()))
    for reader in readers:
        if " 0 passed" in run(reader.folder, program, "--include-ignored", f"{reader.module}::"):
            raise Failure(f"{reader.page.name}: its Rust blocks have no #[test]")
