"""The work behind `placement-playground check`."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

import click
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn

from playground.cli.inputs import Inputs
from playground.cli.processes import processes_for
from playground.cli.report_junit import as_junit
from playground.cli.report_markdown import as_markdown
from playground.cli.report_terminal import print_report
from scheduler_core.manifests.problems import InputError, Problem
from scheduler_core.whatif import jobs, pipeline
from scheduler_core.whatif.report import Report
from scheduler_core.whatif.selection import Selection

_NO_WORKLOAD = "there is no workload to check; if a command makes the input, see whether it failed"
_DOING = {
    "matrix": "Trying the failures",
    "luck": "Trying other seeds",
    "lines": "Finding the lines",
    "fixes": "Proving fixes",
    "headroom": "Measuring headroom",
}


def _log(stage: pipeline.Stage, done: int) -> None:
    if stage.jobs and not done:
        click.echo(f"{_DOING[stage.name]}...", err=True)


@contextmanager
def _progress() -> Iterator[Callable[[pipeline.Stage, int], object]]:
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


class Options(NamedTuple):
    seed: int | None
    seeds: int | None
    fixes: int | None
    selection: Selection


def _filled(question: jobs.Question, report: Report, work: pipeline.Work) -> Report:
    with processes_for(question) as run, _progress() as progress:
        return pipeline.complete(question, report, run, progress, work)


def _plan(question: jobs.Question, options: Options) -> jobs.MatrixPlan:
    plan = jobs.plan(question)
    effort = plan.effort._replace(
        seeds=plan.effort.seeds if options.seeds is None else options.seeds,
        findings=plan.effort.findings if options.fixes is None else options.fixes,
        is_by_size=options.seeds is None and options.fixes is None,
    )
    return plan._replace(effort=effort)


def baseline_on(text: str, options: Options) -> Report:
    """Of all its workloads, because a selected one may be new."""
    question = jobs.Question(text, options.seed, None, Selection(options.selection.topics))
    return _filled(question, Report(_plan(question, options)), pipeline.judging)


def report_on(text: str, options: Options, baseline: Report | None) -> Report:
    """Raises InputError if there is nothing to check, as after a `helm template` that failed."""
    question = jobs.Question(text, options.seed, None, options.selection)
    report = Report(_plan(question, options), baseline)
    coverage = report.plan.coverage
    if not report.has_workloads:
        left = (f"{each.ref} was not checked: {each.reason}" for each in coverage.unchecked)
        problems = (Problem(None, each) for each in (_NO_WORKLOAD, *left))
        raise InputError(problems)
    if baseline and (nodes := baseline.plan.coverage.nodes) != coverage.nodes:
        report.add_note(f"the baseline has {nodes} nodes, and this scenario has {coverage.nodes}")
    return _filled(question, report, pipeline.stages)


def show(report: Report, output: str, inputs: Inputs, fail_on: str, *, matrix: bool) -> None:
    if output == "json":
        for piece in report.json_pieces():
            click.echo(piece, nl=False)
        click.echo()
    elif output == "markdown":
        click.echo(as_markdown(report, inputs.place, with_matrix=matrix))
    elif output == "junit":
        click.echo(as_junit(report, fail_on))
    elif output == "html":
        from playground.whatif import export  # it needs Django's templates, which load slowly

        click.echo(export.as_html(report, inputs.place).encode())
    else:
        print_report(report, inputs.place, with_matrix=matrix)
