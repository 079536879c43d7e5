"""What ships is the same for everybody, so each server process asks the workers for it once."""

from functools import cache
from typing import NamedTuple

from django.http import Http404
from django.urls import reverse

from playground.editor.gallery import Example
from playground.runs import pool
from playground.workshops.lessons import tasks
from playground.workshops.thumbnails import Thumbnail, thumbnails


class Card(NamedTuple):
    id: str
    url: str
    title: str
    summary: str
    remedy: str
    picture: Thumbnail


@cache
def lessons() -> dict[str, tasks.Listing]:
    return {each.id: each for each in pool.wait_for(tasks.listings)}


def lesson_or_404(id: str) -> tasks.Listing:
    if id not in lessons():
        raise Http404("there is no lesson with this id")
    return lessons()[id]


@cache
def lesson_cards() -> list[Card]:
    sources = [each.source for each in lessons().values()]
    pictures = pool.wait_for(thumbnails, sources, gives_nothing_away=True)
    return [
        Card(each.id, reverse("lesson", args=[each.id]), each.title, each.summary, "", picture)
        for each, picture in zip(lessons().values(), pictures, strict=True)
    ]


@cache
def example_cards(*examples: Example) -> list[Card]:
    pictures = pool.wait_for(thumbnails, [each.source for each in examples])
    return [
        Card(name, reverse("example", args=[name]), title, summary, remedy, picture)
        for (name, title, summary, remedy, _), picture in zip(examples, pictures, strict=True)
    ]
