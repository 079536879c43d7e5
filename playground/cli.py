"""The `placement-playground` command. Only `serve` imports Django."""

import gc
import json
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import IO, Any, TypeVar

import click

import scheduler_core as sc
from playground import tables
from playground.inputs import Inputs
from playground.progress import progress
from scheduler_core.fleet.questions import PickExplanation, watched
from scheduler_core.manifests.memory import collection_paused

F = TypeVar("F", bound=Callable[..., None])

EXPECTATION_FAILED, BAD_INPUT = 1, 2


def _reads_files(command: F) -> F:
    files = click.argument(
        "files", nargs=-1, required=True, type=click.File("rb"), metavar="FILE..."
    )
    output = click.option("-o", "--output", type=click.Choice(["table", "json"]), default="table")
    return files(output(command))


@contextmanager
def _reading(files: Sequence[IO[bytes]]) -> Iterator[Inputs]:
    inputs = Inputs()
    try:
        for file in files:
            inputs.add(str(getattr(file, "name", "<stdin>")), file.read())
        yield inputs
    except sc.InputError as error:
        for problem in error.problems:
            click.echo(tables.printable(inputs.describe("error", problem.to_dict())), err=True)
        sys.exit(BAD_INPUT)


def _warn(inputs: Inputs, label: str, problems: list[dict[str, Any]]) -> None:
    for problem in problems:
        click.echo(tables.printable(inputs.describe(label, problem)), err=True)


@click.group()
@click.version_option(package_name="placement-playground")
def main() -> None:
    """Learn and test Kubernetes pod placement."""


@main.command()
@click.option("--host", default="127.0.0.1", show_default=True)
@click.option("--port", default=8000, show_default=True, type=click.IntRange(0, 65535))
def serve(host: str, port: int) -> None:
    """Serve the playground. Its data goes to $PLAYGROUND_DATA_DIR, or the user's data folder."""
    from playground import server

    try:
        server.serve(host, port)
    except OSError as error:
        raise click.UsageError(f"cannot serve on {host}:{port}: {error.strerror}") from None


@main.command()
@_reads_files
@click.option("--seed", type=int, help="Breaks ties; the default is the scenario's own.")
def run(files: Sequence[IO[bytes]], output: str, seed: int | None) -> None:
    """Simulate the scenario in FILE... (- is standard input) and show how it ends."""
    with _reading(files) as inputs, progress() as look, collection_paused():
        result = watched(sc.load(inputs.text), seed, None, look)
        state = result.to_dict()
        gc.freeze()  # none of it is garbage before the command ends
    if output == "json":
        click.echo(json.dumps(state))
    else:
        tables.print_run(state)
        _warn(inputs, "warning", state["warnings"])
    _warn(inputs, "failed", state["failedExpectations"])
    sys.exit(0 if result.passed else EXPECTATION_FAILED)


@main.command()
@_reads_files
@click.option(
    "--pod", required=True, metavar="NS/NAME", help="A pending Pod, a workload, or an App."
)
def explain(files: Sequence[IO[bytes]], output: str, pod: str) -> None:
    """Show one scheduling attempt, node by node, among the objects as given."""
    with _reading(files) as inputs:
        scenario = sc.load(inputs.text)
        explanation = sc.explain(scenario, pod)
    if output == "json":
        click.echo(json.dumps(explanation.to_dict()))
        return
    if isinstance(explanation, PickExplanation):
        tables.print_pick(explanation.pick)
    else:
        tables.print_explanation(explanation, inputs.place)
    _warn(inputs, "warning", [each.to_dict() for each in scenario.warnings])


@main.command()
@click.argument("files", nargs=-1, required=True, type=click.File("rb"), metavar="FILE...")
@click.option("-o", "--output", type=click.Choice(["table", "json", "markdown"]), default="table")
@click.option(
    "--fail-on",
    type=click.Choice(["outage", "degraded", "finding", "never"]),
    default="outage",
    show_default=True,
    help="What exits with 1. `outage` includes stuck.",
)
@click.option("--seed", type=int, help="Breaks ties; the default is the scenario's own.")
@click.option(
    "--seeds", type=click.IntRange(0, 10_000), help="How many to try for luck; by default up to 50."
)
@click.option("--fixes", type=click.IntRange(0), help="For how many findings to seek fixes.")
def check(
    files: Sequence[IO[bytes]],
    output: str,
    fail_on: str,
    seed: int | None,
    seeds: int | None,
    fixes: int | None,
) -> None:
    """Try every failure on the scenario in FILE..., explain what breaks, and prove fixes."""
    from playground.whatif import command

    with _reading(files) as inputs:
        report = command.report_on(inputs.text, seed, seeds, fixes)
    command.show(report, output, inputs)
    if output == "table":
        _warn(inputs, "warning", [each.to_dict() for each in report.plan.warnings])
    sys.exit(EXPECTATION_FAILED if command.fails(report, fail_on) else 0)
