"""What the workers do with a text before a room stores it."""

from typing import NamedTuple

from playground.scenarios.sharing import scrubbed
from playground.workshops.lessons.review import playable
from playground.workshops.rooms.messages import printable


class Material(NamedTuple):
    title: str
    source: str
    lesson_file: str
    lesson_key: str
    scrubbed: list[str]


def to_be_scrubbed(source: str, lesson: str) -> list[str]:
    """Raises InputError."""
    summaries = (scrubbed(text).summary for text in (lesson, source) if text)
    return list(dict.fromkeys(line for summary in summaries for line in summary))


def material(source: str, lesson: str, title: str) -> Material:
    """Raises InputError. With no source, that of the lesson is taken."""
    file, key, removed = "", "", []
    if lesson:
        clean = scrubbed(lesson)
        found, removed = playable(clean.text), clean.summary
        file, key, title = found.file, found.key, found.spec.title
        source = source or found.source
    clean = scrubbed(source)
    summary = list(dict.fromkeys(removed + clean.summary))
    return Material(printable(title[:200]), clean.text, file, key, summary)
