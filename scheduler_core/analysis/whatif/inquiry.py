"""A report's work, as stages of jobs that whoever asks can run as they see fit."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple, TypeVar

from scheduler_core.analysis.whatif import jobs, luck
from scheduler_core.analysis.whatif.findings import Finding
from scheduler_core.analysis.whatif.jobs import Question
from scheduler_core.analysis.whatif.report import Report
from scheduler_core.manifests.scenario import Scenario

T = TypeVar("T")

Job = Callable[[], Any]
Runner = Callable[[Sequence[Job]], Iterable[Any]]
"""Gives the jobs' results in order."""

_SEEDS_IN_A_JOB = 5


class Stage(NamedTuple):
    name: str
    jobs: Sequence[Job]
    take: Callable[[Any], object]
    """To be called with each job's result, in order, before the next stage is asked for."""


def _batches(items: Sequence[T], size: int) -> list[Sequence[T]]:
    return [items[start : start + size] for start in range(0, len(items), size)]


def fixing(question: Question, report: Report, findings: Iterable[Finding]) -> Stage:
    known = frozenset(each.key for each in report.findings)
    work = [
        partial(jobs.fixes, question, each, report.plan.effort, report.worst, known)
        for each in findings
    ]
    return Stage("fixes", work, lambda found: report.fixes.update([found]))


def stages(question: Question, report: Report) -> Iterator[Stage]:
    plan, effort = report.plan, report.plan.effort
    batches = [plan.other_trials, *_batches(plan.trials, effort.batch)]
    yield Stage("matrix", [partial(jobs.rows, question, each) for each in batches], report.add_rows)

    seeds = _batches(luck.seeds_from(plan.seed, effort.seeds), _SEEDS_IN_A_JOB)
    yield Stage(
        "luck", [partial(jobs.draws, question, each) for each in seeds], report.draws.extend
    )
    report.weigh_luck()

    curable = [each for each in report.findings if each.ladders]
    yield fixing(question, report, curable[: effort.findings])

    def take_headroom(found: Any) -> None:
        if isinstance(found, dict):
            report.spare_replicas |= found
        else:
            report.zone_headroom = found

    workloads = _batches(plan.scalable[: effort.workloads], effort.batch // 2)
    counts: list[Job] = [partial(jobs.spare_replicas, question, each) for each in workloads]
    yield Stage("headroom", [partial(jobs.zone_headroom, question), *counts], take_headroom)


def in_turn(work: Sequence[Job]) -> Iterator[Any]:
    return (job() for job in work)


def complete(
    question: Question,
    report: Report,
    run: Runner = in_turn,
    progress: Callable[[Stage, int], object] = lambda stage, done: None,
) -> Report:
    for stage in stages(question, report):
        progress(stage, 0)
        for done, result in enumerate(run(stage.jobs), start=1):
            stage.take(result)
            progress(stage, done)
    return report


def check(scenario: Scenario, seed: int | None = None) -> Report:
    """The what-if report, from the settled state before any step."""
    question = Question(scenario.text, seed)
    try:
        return complete(question, Report(jobs.plan(question)._replace(warnings=scenario.warnings)))
    finally:
        jobs.study_of.cache_clear()
