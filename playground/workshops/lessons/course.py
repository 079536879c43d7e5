"""The lessons that ship. A file's number gives its place, and the rest of its name its id."""

from functools import cache
from pathlib import Path

from playground.workshops.lessons.reading import Lesson, lesson_in


@cache
def course() -> dict[str, Lesson]:
    files = sorted((Path(__file__).parent.parent / "course").glob("*.yaml"))
    return {file.stem.partition("-")[2]: lesson_in(file.read_text("utf-8")) for file in files}
