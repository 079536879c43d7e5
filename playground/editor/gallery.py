"""The examples. Each file opens with two comment lines: its title, and what it shows."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

_NAMES = ("soft-spread", "hard-spread", "three-tiers", "empty")
OPENING_EXAMPLE = _NAMES[0]


class Example(NamedTuple):
    name: str
    title: str
    summary: str
    source: str


@cache
def examples() -> dict[str, Example]:
    found = {}
    for name in _NAMES:
        source = (Path(__file__).parent / "examples" / f"{name}.yaml").read_text("utf-8")
        title, summary = (line.removeprefix("# ") for line in source.split("\n")[:2])
        found[name] = Example(name, title, summary, source)
    return found
