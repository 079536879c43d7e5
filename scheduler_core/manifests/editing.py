"""Edits a scenario's text. Only the characters of the values that change are written again."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from itertools import compress
from operator import ne
from typing import Any, NamedTuple

from scheduler_core.manifests import writing
from scheduler_core.manifests.course_parts import cut_after_first_lesson, cut_for_appending
from scheduler_core.manifests.documents import Document, split, value_of
from scheduler_core.manifests.old_versions import mapping
from scheduler_core.manifests.problems import InputError
from scheduler_core.manifests.splicing import Splicer
from scheduler_core.manifests.tidy import tidy
from scheduler_core.objects.base import Origin, Path
from scheduler_core.objects.settings import API_VERSION
from scheduler_core.objects.times import format_duration, parse_duration

_TIME_AFTER_LATE_STEP = 900


class Patch(NamedTuple):
    """Lines `start` to `end`, counted from 0 and without `end`, are replaced by `lines`."""

    start: int
    end: int
    lines: list[str]


def outdated() -> InputError:
    return InputError.at(None, "the text has changed since this form was opened")


def _same_at_start(old: Iterable[str], new: Iterable[str], most: int) -> int:
    return next(compress(range(most), map(ne, old, new)), most)


def _difference(old: list[str], new: list[str]) -> Patch:
    shorter = min(len(old), len(new))
    head = _same_at_start(old, new, shorter)
    tail = _same_at_start(reversed(old), reversed(new), shorter - head)
    return Patch(head, len(old) - tail, new[head : len(new) - tail])


def difference(before: str, after: str) -> Patch:
    return _difference(before.split("\n"), after.split("\n"))


def patch_between(before: str, after: str) -> Patch:
    """`after` is an edit of the tidied text. Lines that were only tidied stay, if they can."""
    old, new = before.replace("\r\n", "\n").replace("\r", "\n").split("\n"), after.split("\n")
    if (tidied := tidy(before)[0].split("\n")) != old:
        patch = _difference(tidied, new)
        if tidy("\n".join([*old[: patch.start], *patch.lines, *old[patch.end :]]))[0] == after:
            return patch
    return _difference(old, new)


def _copied(value: Any, *, inline: bool = False) -> Any:
    if isinstance(value, dict):
        copy = {key: _copied(each) for key, each in value.items()}
        return writing.OneLine(copy) if inline else copy
    return [_copied(each) for each in value] if isinstance(value, list | tuple) else value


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
            empty: Any = [] if isinstance(following, int) else {}
            new = _copied(value, inline=inline) if following is None else empty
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
        with self._splicing(self._document(origin.document)) as root:
            if not isinstance(found := get(root, origin.path), dict):
                raise outdated()
            yield found

    @contextmanager
    def _splicing(self, document: Document) -> Iterator[Any]:
        value_of(document)  # refuses broken YAML
        splicer = Splicer(document.text)
        yield splicer.value
        if (new := splicer.result()) is None:
            message = "this change would alter other values of the document; make it in the YAML"
            raise InputError.at(document.first_line, message)
        end = document.offset + len(document.text)
        self.text = self.text[: document.offset] + new + self.text[end:]

    def append(self, *new: dict[str, Any]) -> Origin:
        """Each becomes a document. Returns the origin of the first."""
        text, later_lessons = cut_for_appending(self.text)
        gap = "" if not text or text.endswith("\n") else "\n"
        documents = split(text)
        is_taken = bool(documents[-1].text.strip())
        added = "---\n" * is_taken + "---\n".join(map(writing.document, new))
        self.text = text + gap + added + later_lessons
        return Origin(len(documents) - 1 + is_taken)

    def _by_document(self, origins: Iterable[Origin]) -> Iterator[tuple[Document, list[Path]]]:
        """From the last to the first, so that a change moves none of those still to come."""
        documents = split(self.text)
        paths: dict[int, list[Path]] = defaultdict(list)
        for origin in origins:
            if not 0 <= origin.document < len(documents):
                raise outdated()
            paths[origin.document].append(origin.path)
        return ((documents[index], paths[index]) for index in sorted(paths, reverse=True))

    def put_all(self, values: Mapping[Origin, Any]) -> None:
        index_of = {each.offset: index for index, each in enumerate(split(self.text))}
        for document, paths in self._by_document(values):
            with self._splicing(document) as root:
                for path in paths:
                    put(root, path, values[Origin(index_of[document.offset], path)])

    def remove(self, origin: Origin, *others: Origin) -> None:
        """Delete whole documents, or items of lists in them."""
        for document, paths in self._by_document({origin, *others}):
            if () in paths:
                self._remove_document(document)
                continue
            with self._splicing(document) as root:
                for path in sorted(paths, reverse=True):
                    drop(root, path, keep=len(path) - 1)

    def _remove_document(self, document: Document) -> None:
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
        for index, document in enumerate(split(cut_after_first_lesson(self.text)[0])):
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
                steps.insert(place, _copied(step, inline="apply" not in action))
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
