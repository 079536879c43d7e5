"""Tells an author what is wrong with a lesson, beyond what reading it finds."""

from collections.abc import Iterator
from functools import lru_cache

from playground.workshops.lessons.fair_play import keys_for
from playground.workshops.lessons.judging import judge, trials
from playground.workshops.lessons.reading import Lesson, lesson_in
from scheduler_core import InputError, load
from scheduler_core.manifests.fields import closest
from scheduler_core.manifests.problems import Problem
from scheduler_core.objects.kinds import KINDS

_SINGLETONS = ("Scenario", "DeschedulerPolicy", "KubeSchedulerConfiguration")


@lru_cache(maxsize=32)
def playable(file: str) -> Lesson:
    """Raises InputError unless every run that the lesson asks for can be made."""
    lesson = lesson_in(file)
    path: tuple[str | int, ...] = ()
    try:
        known = {*KINDS, *_SINGLETONS}.union(
            *(keys_for(e.object.ref) for e in lesson.start.entries)
        )
        for index, goal in enumerate(lesson.spec.goals):
            path = ("goals", index, "steps")
            list(trials(goal, lesson.start))
        path = ("solution", "patches")
        known.update(*(keys_for(each.object.ref) for each in load(lesson.solution).entries))
    except InputError as error:  # its lines are in a text that nobody wrote
        fault = error.problems[0].message
        raise lesson.fault(path, f"must give a valid scenario, but: {fault}") from None
    for key in lesson.spec.may_change:
        if key not in known:
            advice = f"; did you mean {meant}?" if (meant := closest(key, known)) else ""
            raise lesson.fault(("mayChange", key), f"is neither a kind nor an object here{advice}")
    return lesson


def doubts(lesson: Lesson) -> Iterator[Problem]:
    if judge(lesson, lesson.source).passed:
        yield from lesson.fault(("goals",), "are all met before anything is changed").problems
    for verdict in judge(lesson, lesson.solution).goals:
        if verdict.message:
            words = f'misses "{verdict.title}". {verdict.message}'
            yield from lesson.fault(("solution",), words).problems
