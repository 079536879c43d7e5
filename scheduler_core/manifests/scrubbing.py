"""Takes secrets out of a text, and leaves all the rest of it as it was written."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from enum import Enum
from typing import NamedTuple

import yaml
from yaml import MappingNode, Node, ScalarNode, SequenceNode

from scheduler_core.manifests.documents import Document, split, value_of
from scheduler_core.manifests.problems import InputError, Problem
from scheduler_core.manifests.tidy import tidy
from scheduler_core.manifests.yaml_values import Loader

_PLACEHOLDER = re.compile(r"scrubbed-([0-9]{1,9})")
_LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration"
_MAY_HOLD_ANY = re.compile(r"env|(?i:secret)|last-applied|\\")
_ANCHOR = re.compile(r"(?:![^\s]*\s+)?(&[^\s,\[\]{}]+)")
_READ_FOR_PLACEMENT = {"metadata", "spec"}


class Sort(Enum):
    SECRET = "Secret value"
    LAST_APPLIED = "last-applied annotation"
    ENV = "env value"


class Removal(NamedTuple):
    sort: Sort
    name: str
    """Of the key or the variable. Its value is not kept."""
    line: int


class Scrubbed(NamedTuple):
    text: str
    removals: list[Removal]

    @property
    def summary(self) -> list[str]:
        """Such as "2 env values (DB_URL, TOKEN)"."""
        lines = []
        for sort, count in Counter(each.sort for each in self.removals).items():
            names = list(dict.fromkeys(each.name for each in self.removals if each.sort is sort))
            shown = ", ".join([*names[:4], *["…"] * (len(names) > 4)])
            noun = f"{count:,} {sort.value}{'s' * (count > 1)}"
            lines.append(noun if sort is Sort.LAST_APPLIED else f"{noun} ({shown})")
        return lines


class _Spot(NamedTuple):
    sort: Sort
    name: str
    node: ScalarNode


def _fields(node: Node | None, merged: frozenset[int] = frozenset()) -> Iterator[tuple[str, Node]]:
    """All of them: one that is given twice, or overridden, is in the text all the same."""
    if isinstance(node, MappingNode) and id(node) not in merged:
        for key, value in node.value:
            if key.value != "<<":
                yield str(key.value), value
                continue
            for source in value.value if isinstance(value, SequenceNode) else [value]:
                yield from _fields(source, merged | {id(node)})


def _word(node: Node, name: str) -> str:
    found = (each.value for key, each in _fields(node) if key == name)
    return next((each for each in found if isinstance(each, str)), "")


def _scalars(node: Node) -> Iterator[ScalarNode]:
    if isinstance(node, ScalarNode):
        yield node
    else:
        for each in node.value:
            yield from _scalars(each[1] if isinstance(node, MappingNode) else each)


def _spots(node: Node, seen: set[int], implied_kind: str = "") -> Iterator[_Spot]:
    if isinstance(node, ScalarNode) or id(node) in seen:
        return
    seen.add(id(node))
    if isinstance(node, SequenceNode):
        for item in node.value:
            yield from _spots(item, seen, implied_kind)
        return
    kind = (_word(node, "kind") or implied_kind).lower()
    for key, value in _fields(node):
        if kind == "secret" and key in ("data", "stringData"):
            for name, secret in list(_fields(value)) or [(key, value)]:
                yield from (_Spot(Sort.SECRET, name, each) for each in _scalars(secret))
        elif key == _LAST_APPLIED:
            yield from (_Spot(Sort.LAST_APPLIED, key, each) for each in _scalars(value))
        elif key == "env" and isinstance(value, SequenceNode):
            for variable in value.value:
                for field, literal in _fields(variable):
                    if field == "value" and isinstance(literal, ScalarNode):
                        yield _Spot(Sort.ENV, _word(variable, "name"), literal)
        else:
            yield from _spots(value, seen, kind.removesuffix("list") if key == "items" else "")


def _needed(node: Node, secret: set[int], is_read: bool = False) -> Iterator[int]:
    """The values that an alias also puts where placement may depend on them."""
    if isinstance(node, ScalarNode) and is_read and id(node) in secret:
        yield id(node)
    for item in node.value if isinstance(node, SequenceNode) else ():
        yield from _needed(item, secret, is_read)
    for key, value in _fields(node):
        if key != _LAST_APPLIED and not (key == "env" and isinstance(value, SequenceNode)):
            yield from _needed(value, secret, is_read or key in _READ_FOR_PLACEMENT)


def _spots_in(document: Document) -> list[_Spot]:
    if not _MAY_HOLD_ANY.search(document.text):
        return []
    value_of(document)  # refuses broken YAML, deep nesting and swelling aliases
    try:
        root = yaml.compose(document.text, Loader)
    except yaml.YAMLError:
        message = "this JSON cannot be searched for secrets; import it as a file first"
        raise InputError.at(document.first_line, message) from None
    found = {id(each.node): each for each in _spots(root, set())} if root else {}
    if root and found and "*" in document.text:
        for needed in set(_needed(root, set(found))):
            if found[needed].sort is Sort.ENV:
                del found[needed]
    is_empty = ("", "null", "~")
    return sorted(
        (s for s in found.values() if s.node.value not in is_empty and not _is_placeholder(s)),
        key=lambda spot: spot.node.start_mark.index,
    )


def _is_placeholder(spot: _Spot) -> bool:
    return spot.sort is Sort.ENV and bool(_PLACEHOLDER.fullmatch(spot.node.value))


def _removal(document: Document, spot: _Spot) -> Removal:
    return Removal(spot.sort, spot.name, document.first_line + spot.node.start_mark.line)


def scrub(source: str) -> Scrubbed:
    """Equal env values get equal placeholders, so the same edits still start a rollout."""
    text, _ = tidy(source)
    highest = max(map(int, _PLACEHOLDER.findall(text)), default=0)
    placeholders: dict[str, str] = {}
    parts, removals, done = list[str](), list[Removal](), 0
    for document in split(text):
        for spot in _spots_in(document):
            node, new = spot.node, ""
            if spot.sort is Sort.ENV:
                number = highest + len(placeholders) + 1
                new = placeholders.setdefault(node.value, f"scrubbed-{number}")
            start = document.offset + node.start_mark.index
            old = text[start : document.offset + node.end_mark.index].rstrip()
            anchor = _ANCHOR.match(old)
            parts += (text[done:start], f"{anchor[1]} " if anchor else "", json.dumps(new))
            done = start + len(old)
            removals.append(_removal(document, spot))
    return Scrubbed("".join([*parts, text[done:]]) if removals else source, removals)


def refuse_secrets(source: str) -> None:
    """Raises InputError if the text holds Secret data."""
    if problems := [
        Problem(
            document.first_line + spot.node.start_mark.line,
            f"Secret data ({spot.name}) is never stored, and no placement depends on it; "
            "take the Secret out, or empty its values",
        )
        for document in split(tidy(source)[0])
        for spot in _spots_in(document)
        if spot.sort is Sort.SECRET
    ]:
        raise InputError(problems[:20])
