"""Keeps an author's uneven layout, which writing a document again would even out."""

from contextlib import suppress
from difflib import SequenceMatcher

from scheduler_core.manifests import syntax
from scheduler_core.manifests.problems import InputError


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip(" "))


def _level(line: str) -> tuple[int, bool]:
    """A list's dashes may stand right under their key, and yet be shifted apart from it."""
    return _indent(line), line.lstrip(" ").startswith("- ")


def as_laid_out(original: str, evened: str, edited: str) -> str:
    """Makes the change from `evened` to `edited` in `original`, if that means the same."""
    written, before, after = original.split("\n"), evened.split("\n"), edited.split("\n")
    if len(written) != len(before):
        return edited
    lines: list[str] = []
    shifts: dict[tuple[int, bool], int] = {}  # from an evened level to the author's, as last seen
    for change, start, end, first, last in SequenceMatcher(None, before, after).get_opcodes():
        for even, own in zip(before[start:end], written[start:end], strict=True):
            shifts[_level(even)] = _indent(own) - _indent(even)
        if change == "equal":
            lines += written[start:end]
            continue
        for line in after[first:last]:
            level = max((each for each in shifts if each <= _level(line)), default=(0, False))
            lines.append(" " * (_indent(line) + shifts.get(level, 0)) + line.lstrip(" "))
    merged = "\n".join(lines)
    with suppress(InputError):
        if syntax.parse(merged)[0] == syntax.parse(edited)[0]:
            return merged
    return edited
