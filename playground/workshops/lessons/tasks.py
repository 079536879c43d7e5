"""What the workers do with a lesson. static/js/workshop/lesson.js reads the sheets."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from markdown_it import MarkdownIt

from playground.workshops.lessons.course import course
from playground.workshops.lessons.fair_play import ANYTHING
from playground.workshops.lessons.judging import FAIR_PLAY, Report, judge
from playground.workshops.lessons.reading import Lesson
from playground.workshops.lessons.review import doubts, playable

Json = dict[str, Any]

# Raw HTML stays text, and an image would be a request to somebody else's host.
_html = MarkdownIt("commonmark", {"html": False}).disable("image").render


class Listing(NamedTuple):
    id: str
    title: str
    summary: str
    source: str
    solution: str
    file: str


def listings() -> list[Listing]:
    return [
        Listing(id, each.spec.title, each.spec.summary, each.source, each.solution, each.file)
        for id, each in course().items()
    ]


def _freedoms(lesson: Lesson) -> Iterator[str]:
    for key, names in lesson.spec.may_change.items():
        subject = key if "/" in key else "the Scenario" if key == "Scenario" else f"any {key}"
        fields = ", ".join("placement rules" if each == "placement" else each for each in names)
        yield subject if ANYTHING in names else f"{fields} of {subject}"


def sheet(file: str) -> Json:
    """All that the page shows of a lesson. Raises InputError."""
    lesson = playable(file)
    spec, question = lesson.spec, lesson.spec.question
    ids = {each.key: id for id, each in course().items()}
    return {
        "id": ids.get(lesson.key, lesson.key),
        "key": lesson.key,
        "course": [{"id": id, "title": each.spec.title} for id, each in course().items()],
        "file": lesson.file,
        "source": lesson.source,
        "title": spec.title,
        "summary": spec.summary,
        "text": _html(spec.text),
        "question": question and {"text": _html(question.text), "choices": question.choices},
        "answer": question
        and {"choice": question.answer - 1, "explanation": _html(question.explanation)},
        "task": _html(spec.task),
        "goals": [*(goal.title for goal in spec.goals), FAIR_PLAY],
        "mayChange": list(_freedoms(lesson)),
        "hints": [_html(each) for each in spec.hints],
        "solution": {"text": _html(spec.solution.text), "source": lesson.solution},
    }


def preview(file: str) -> Json:
    return {"lesson": sheet(file), "doubts": [each.to_dict() for each in doubts(playable(file))]}


def check(file: str, source: str) -> Report:
    return judge(playable(file), source)
