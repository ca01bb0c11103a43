"""Reads the manual: the fenced blocks of each page, and what its prose refers to."""

import re
from dataclasses import dataclass
from pathlib import Path

from scratch import CHECKOUT, Failure

FENCE = re.compile(r"^```(\w*)\n(.*?)^```\n", re.MULTILINE | re.DOTALL)
# A fence of another form, or code that is only indented.
STRAY_CODE = re.compile(r"```|~~~|\n\n( {4}|\t)")


@dataclass
class Block:
    place: str
    language: str
    text: str
    file: str | None
    """The name in backticks that ends the sentence before the block, as in: put this in `a.spec`:"""


class Page:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.name = str(path.relative_to(CHECKOUT))
        text = path.read_text()
        self.prose = FENCE.sub("", text)
        if STRAY_CODE.search(self.prose):
            raise Failure(f"{self.name}: put code in a block that starts with ```LANGUAGE, not indented")
        self.blocks = []
        for fence in FENCE.finditer(text):
            before = text[: fence.start()]
            line, file = before.count("\n") + 1, re.search(r"`([\w./-]+\.\w+)`:\s*\Z", before)
            self.blocks.append(Block(f"{self.name}:{line}", fence[1], fence[2], file[1] if file else None))

    def anchors(self) -> set[str]:
        headings = re.findall(r"^#+ (.*)", self.prose, re.MULTILINE)
        return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}

    def check_references(self) -> None:
        """Each link leads somewhere, and each path into a folder of the checkout exists."""
        for link in re.findall(r"\]\(((?!https?:)[^)]+)\)", self.prose):
            name, _, anchor = link.partition("#")
            target = (self.path.parent / name).resolve() if name else self.path
            if not target.exists() or (anchor and anchor not in Page(target).anchors()):
                raise Failure(f"{self.name}: the link to {link} is broken")
        for code in re.findall(r"`([^`]+)`", self.prose):
            check_paths(self.name, code)


def check_paths(place: str, code: str) -> None:
    for path, folder in re.findall(r"(?<!\S)((\.?\w+)/[\w./-]*)(?!\S)", code):
        if folder != "target" and (CHECKOUT / folder).is_dir() and not (CHECKOUT / path).exists():
            raise Failure(f"{place}: {path} does not exist")


def read_all() -> list[Page]:
    return [Page(path) for path in [CHECKOUT / "README.md", *sorted(CHECKOUT.glob("docs/*.md"))]]
