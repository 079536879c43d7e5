"""Edits a scenario's text. Only the document that changes is written again, with its comments."""

import io
import json
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap, CommentedSeq
from ruamel.yaml.error import YAMLError
from ruamel.yaml.scalarstring import DoubleQuotedScalarString

from scheduler_core.manifests.documents import Document, split, value_of
from scheduler_core.manifests.layout import as_laid_out
from scheduler_core.manifests.old_versions import mapping
from scheduler_core.manifests.problems import InputError
from scheduler_core.manifests.tidy import tidy
from scheduler_core.manifests.yaml_values import plain_scalar
from scheduler_core.objects.base import Origin, Path
from scheduler_core.objects.settings import API_VERSION
from scheduler_core.objects.times import format_duration, parse_duration

_TIME_AFTER_LATE_STEP = 900
_LONGEST_FLOW = 70


class Patch(NamedTuple):
    """Lines `start` to `end`, counted from 0 and without `end`, are replaced by `lines`."""

    start: int
    end: int
    lines: list[str]


def outdated() -> InputError:
    return InputError.at(None, "the text has changed since this form was opened")


def patch_between(before: str, after: str) -> Patch:
    old, new = before.replace("\r\n", "\n").replace("\r", "\n").split("\n"), after.split("\n")
    shorter = min(len(old), len(new))
    head = next((n for n in range(shorter) if old[n] != new[n]), shorter)
    tail = next((n for n in range(shorter - head) if old[-1 - n] != new[-1 - n]), shorter - head)
    return Patch(head, len(old) - tail, new[head : len(new) - tail])


def styled(value: Any, *, inline: bool = False) -> Any:
    """New content as a person would write it: short mappings on one line, risky words quoted."""
    if isinstance(value, str):
        is_risky = not value or plain_scalar(value) != value
        return DoubleQuotedScalarString(value) if is_risky else value
    if not isinstance(value, dict | list):
        return value
    items = value.values() if isinstance(value, dict) else value
    is_flat = not any(isinstance(each, dict | list) for each in items)
    inline = inline or (is_flat and len(str(value)) < _LONGEST_FLOW)
    node: CommentedMap | CommentedSeq
    if isinstance(value, dict):
        node = CommentedMap(
            (styled(key), styled(each, inline=inline)) for key, each in value.items()
        )
    else:
        node = CommentedSeq(styled(each, inline=inline) for each in value)
    if inline and value:
        node.fa.set_flow_style()
    return node


def get(root: Any, path: Path) -> Any:
    for part in path:
        if isinstance(part, int):
            root = root[part] if isinstance(root, list) and part < len(root) else None
        else:
            root = mapping(root).get(part)
    return root


def put(root: Any, path: Path, value: Any, *, inline: bool = False) -> None:
    """Set a value, and make what leads to it. A position past a list's end adds an item."""
    for part, following in zip(path, (*path[1:], None), strict=True):
        if not isinstance(root, list if isinstance(part, int) else dict):
            raise outdated()
        holder: Any = root
        if following is None or get(root, (part,)) is None:
            empty = CommentedSeq() if isinstance(following, int) else CommentedMap()
            new = styled(value, inline=inline) if following is None else empty
            if isinstance(root, CommentedMap | CommentedSeq) and not root:
                root.fa.set_block_style()
            if isinstance(root, list) and int(part) >= len(root):
                root.append(new)
                part = len(root) - 1
            else:
                holder[part] = new
        root = holder[part]


def drop(root: Any, path: Path, keep: int = 0) -> None:
    """Delete a value, and whatever that leaves empty below the first `keep` parts of the path."""
    while len(path) > keep:
        holder = get(root, path[:-1])
        if get(holder, path[-1:]) is None and path[-1] not in mapping(holder):
            return
        del holder[path[-1]]
        if holder:
            return
        path = path[:-1]


def _yaml(text: str) -> YAML:
    yaml = YAML()
    yaml.preserve_quotes, yaml.width, yaml.allow_duplicate_keys = True, 4096, True
    nested = re.search(r"(?m)^\w+:\n( +)\w", text)
    dashed = re.search(r"(?m)^( *)[\w-]+:\n(?: *#.*\n)*( *)- ", text)
    offset = max(len(dashed[2]) - len(dashed[1]), 0) if dashed else 2
    yaml.indent(mapping=len(nested[1]) if nested else 2, sequence=offset + 2, offset=offset)
    return yaml


def _dump(value: Any, like: str = "") -> str:
    stream = io.StringIO()
    _yaml(like).dump(value, stream)
    return stream.getvalue()


def _open(document: Document) -> tuple[Any, Callable[[Any], str]]:
    """The document's value, and how to write it again in its own style."""
    body = document.text.strip("\n")
    value = value_of(document)
    try:
        json.loads(body)
        return value, lambda new: json.dumps(new, indent=2 if "\n" in body else None)
    except ValueError:
        pass
    try:
        return _yaml(body).load(body + "\n"), lambda new: _dump(new, body).rstrip("\n")
    except (YAMLError, ValueError) as error:
        raise InputError.at(
            document.first_line, f"this document cannot be edited: {error}"
        ) from None


class Draft:
    """A text under edit. Origins are those of `load` on the same text."""

    def __init__(self, source: str) -> None:
        self.text, _ = tidy(source)

    def _document(self, index: int) -> Document:
        documents = split(self.text)
        if not 0 <= index < len(documents):
            raise outdated()
        return documents[index]

    def read(self, origin: Origin) -> Any:
        return get(value_of(self._document(origin.document)), origin.path)

    @contextmanager
    def editing(self, origin: Origin) -> Iterator[Any]:
        """Gives the mapping at the origin, to be changed in place."""
        document = self._document(origin.document)
        root, write = _open(document)
        if not isinstance(found := get(root, origin.path), dict):
            raise outdated()
        yield found
        start = document.offset + len(document.text) - len(document.text.lstrip("\n"))
        end = document.offset + len(document.text.rstrip("\n"))
        old, new = self.text[start:end], write(root)
        if len(set(old.split("\n")) - set(new.split("\n"))) > 1:
            new = as_laid_out(old, write(_open(document)[0]), new)
        self.text = self.text[:start] + new + self.text[end:]

    def append(self, new: dict[str, Any]) -> Origin:
        gap = "" if not self.text or self.text.endswith("\n") else "\n"
        documents = split(self.text)
        is_taken = bool(documents[-1].text.strip())
        root = CommentedMap((key, styled(value)) for key, value in new.items())
        self.text += gap + "---\n" * is_taken + _dump(root)
        return Origin(len(documents) - 1 + is_taken)

    def remove(self, origin: Origin) -> None:
        """Delete a whole document, or an item of a list in one."""
        if origin.path:
            with self.editing(Origin(origin.document)) as root:
                drop(root, origin.path, keep=len(origin.path) - 1)
            return
        document = self._document(origin.document)
        before, after = (
            self.text[: document.offset],
            self.text[document.offset + len(document.text) :],
        )
        if before.endswith("---"):
            self.text = before.removesuffix("---") + after
        else:
            self.text = before + after.removeprefix("---").removeprefix("\n")

    def find(self, kind: str) -> Origin | None:
        """The first document of that kind."""
        for index, document in enumerate(split(self.text)):
            if kind in document.text and mapping(value_of(document)).get("kind") == kind:
                return Origin(index)
        return None

    def settings(self) -> Origin:
        """The Scenario document, which is added if there is none."""
        return self.find("Scenario") or self.append({"apiVersion": API_VERSION, "kind": "Scenario"})

    def add_step(self, at: float, action: dict[str, Any]) -> None:
        """It goes after all the steps that are not later, so that they stay in order."""
        with self.editing(self.settings()) as scenario:
            steps = get(scenario, ("spec", "steps"))
            steps = steps if isinstance(steps, list) else []
            place = sum(_seconds(mapping(each).get("at")) <= at for each in steps)
            step = {"at": format_duration(at), **action}
            if place < len(steps):
                steps.insert(place, styled(step, inline="apply" not in action))
            else:
                put(scenario, ("spec", "steps", place), step, inline="apply" not in action)
            until = get(scenario, ("spec", "until"))
            if until is not None and _seconds(until) <= at:
                put(scenario, ("spec", "until"), format_duration(at + _TIME_AFTER_LATE_STEP))


def _seconds(written: object) -> float:
    try:
        return parse_duration(written)
    except ValueError:
        return 0  # `load` reports it
