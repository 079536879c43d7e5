"""The work behind `placement-playground check`."""

import json
import multiprocessing
import operator
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

import click
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn

from playground.inputs import Inputs
from playground.whatif.markdown import as_markdown
from playground.whatif.terminal import print_report
from scheduler_core.analysis.whatif import inquiry, jobs
from scheduler_core.analysis.whatif.cells import Verdict
from scheduler_core.analysis.whatif.report import Report
from scheduler_core.manifests import ceilings

_MOST_PROCESSES = 8
_DOING = {
    "matrix": "Trying the failures",
    "luck": "Trying other seeds",
    "fixes": "Proving fixes",
    "headroom": "Measuring headroom",
}
_FAILS: dict[str, Callable[[Report], bool]] = {
    "outage": lambda report: not report.passed,
    "degraded": lambda report: report.worst_verdict.badness >= Verdict.DEGRADED.badness,
    "finding": lambda report: bool(report.findings) or not report.passed,
    "never": lambda report: False,
}


def _log(stage: inquiry.Stage, done: int) -> None:
    if stage.jobs and not done:
        click.echo(f"{_DOING[stage.name]}...", err=True)


@contextmanager
def _progress() -> Iterator[Callable[[inquiry.Stage, int], object]]:
    """A bar on a terminal, and a line for each stage in a log."""
    console = Console(stderr=True)
    if not console.is_terminal:
        yield _log
        return
    columns = "{task.description}", BarColumn(), MofNCompleteColumn(), TimeElapsedColumn()
    with Progress(*columns, console=console, transient=True) as bar:
        task = bar.add_task("")
        yield lambda stage, done: bar.update(
            task, description=_DOING[stage.name], completed=done, total=len(stage.jobs)
        )


def report_on(text: str, seed: int | None, seeds: int | None, fixes: int | None) -> Report:
    question = jobs.Question(text, seed)
    plan = jobs.plan(question)
    effort = plan.effort._replace(
        seeds=plan.effort.seeds if seeds is None else seeds,
        findings=plan.effort.findings if fixes is None else fixes,
    )
    # Where processes are forked, each starts with the settled cluster.
    processes = min(os.cpu_count() or 1, _MOST_PROCESSES)
    pool = multiprocessing.Pool(processes, ceilings.use, [ceilings.current()])
    with pool, _progress() as progress:
        report = Report(plan._replace(effort=effort))
        return inquiry.complete(question, report, partial(pool.imap, operator.call), progress)


def show(report: Report, output: str, inputs: Inputs) -> None:
    fields = report.to_dict()
    if output == "json":
        click.echo(json.dumps(fields))
    elif output == "markdown":
        click.echo(as_markdown(fields, inputs.place))
    else:
        print_report(fields, inputs.place)


def fails(report: Report, level: str) -> bool:
    return _FAILS[level](report)
