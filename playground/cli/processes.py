"""Spreads the jobs of one report over the processors."""

import gc
import multiprocessing
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from multiprocessing.connection import wait
from typing import Any

import click

from playground.workers.child import Child, ChildDiedError
from scheduler_core.collector import collect_rarely
from scheduler_core.manifests import limits
from scheduler_core.whatif.jobs import Question, baseline_of
from scheduler_core.whatif.pipeline import Job, Runner

_MOST_PROCESSES = 8

_question: Question


class ProcessLostError(click.ClickException):
    exit_code = 2  # 1 would say that the check has found something


def _prepare(question: Question, most: limits.Limits) -> None:
    global _question
    _question = question
    limits.use(most)
    collect_rarely()


def _answer(function: Callable[..., object], *arguments: object) -> object:
    try:
        return function(_question, *arguments)
    except Exception as error:
        return error


def _results(children: list[Child], jobs: Sequence[Job]) -> Iterator[Any]:
    waiting, idle = enumerate(jobs), list(children)
    busy: dict[Any, tuple[Child, int]] = {}
    done: dict[int, object] = {}
    for wanted in range(len(jobs)):
        while wanted not in done:
            for child, (number, job) in zip(list(idle), waiting, strict=False):
                child.send(partial(_answer, job.func, *job.args[1:]))  # it has the long text
                idle.remove(child)
                busy[child.pipe] = child, number
            for pipe in wait(list(busy)):
                child, number = busy.pop(pipe)
                done[number] = child.receive()
                idle.append(child)
        if isinstance(result := done.pop(wanted), Exception):
            raise result
        yield result


@contextmanager
def processes_for(question: Question) -> Iterator[Runner]:
    """Where processes are forked, each starts with the settled cluster."""
    baseline_of(question).forks.make_spare()
    gc.freeze()  # a collection would write to each page that they share
    prepare = partial(_prepare, question, limits.current())
    with ExitStack() as stack:
        stack.callback(gc.unfreeze)
        children = [
            stack.enter_context(closing(Child(multiprocessing.get_context(), prepare)))
            for _ in range(min(os.cpu_count() or 1, _MOST_PROCESSES))
        ]
        try:
            yield partial(_results, children)
        except ChildDiedError:
            raise ProcessLostError(
                "one of the check's processes was killed, most likely for lack of memory, "
                "so there is no report"
            ) from None
