"""The recordings' files: one JSON case on each line, compressed."""

import json
import lzma
from collections.abc import Iterable
from pathlib import Path
from typing import Any

Json = dict[str, Any]

DATA = Path(__file__).parent / "data"


def read(path: Path) -> list[Json]:
    return [json.loads(line) for line in lzma.decompress(path.read_bytes()).splitlines()]


def write(path: Path, recorded: Iterable[Json]) -> None:
    lines = "".join(json.dumps(case, separators=(",", ":")) + "\n" for case in recorded)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(lzma.compress(lines.encode()))


def cases(kind: str) -> dict[str, Json]:
    """All cases below one folder of the data, each under its own folder's name and its own."""
    return {
        f"{path.parent.name}/{case['name']}": case
        for path in sorted((DATA / kind).rglob("*.jsonl.xz"))
        for case in read(path)
    }


def stream(objects: Iterable[Json]) -> str:
    return "\n---\n".join(map(json.dumps, objects)) + "\n"
