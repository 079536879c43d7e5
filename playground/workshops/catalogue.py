"""What ships is the same for everybody, so each server process asks the workers for it once."""

import threading
from functools import cache
from typing import NamedTuple

from django.http import Http404
from django.urls import reverse

from playground.editor.gallery import Example, starters, surprises
from playground.runs import pool
from playground.workshops.lessons import tasks
from playground.workshops.thumbnails import Thumbnail, thumbnail

# A whole class opens the link at once. One of them does the work, and the others wait for it.
_first_visit = threading.RLock()


class Card(NamedTuple):
    id: str
    url: str
    title: str
    summary: str
    remedy: str
    picture: Thumbnail


@cache
def _lessons() -> dict[str, tasks.Listing]:
    return {each.id: each for each in pool.wait_for(tasks.listings)}


def lessons() -> dict[str, tasks.Listing]:
    with _first_visit:
        return _lessons()


def lesson_or_404(id: str) -> tasks.Listing:
    if id not in lessons():
        raise Http404("there is no lesson with this id")
    return lessons()[id]


@cache
def _lesson_card(lesson: tasks.Listing) -> Card:
    picture = pool.wait_for(thumbnail, lesson.source, gives_nothing_away=True)
    url = reverse("lesson", args=[lesson.id])
    return Card(lesson.id, url, lesson.title, lesson.summary, "", picture)


@cache
def _example_card(example: Example) -> Card:
    name, title, summary, remedy, source = example
    picture = pool.wait_for(thumbnail, source)
    return Card(name, reverse("example", args=[name]), title, summary, remedy, picture)


def cards() -> dict[str, list[Card]]:
    """By section. Each picture is a task of its own, and so is small enough for the quick lane."""
    with _first_visit:
        return {
            "lessons": [_lesson_card(each) for each in lessons().values()],
            "surprises": [_example_card(each) for each in surprises()],
            "starters": [_example_card(each) for each in starters()],
        }
