"""The `placement-playground` command. Only `serve` and `delete` import Django."""

import errno
import gc
import json
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import IO, Any, NoReturn, TypeVar

import click

import scheduler_core as sc
from playground import tables
from playground.ceilings import from_environment
from playground.inputs import Inputs
from playground.progress import progress
from scheduler_core.fleet.questions import PickExplanation, watched
from scheduler_core.manifests import ceilings
from scheduler_core.manifests.memory import collection_paused

F = TypeVar("F", bound=Callable[..., None])

EXPECTATION_FAILED, BAD_INPUT = 1, 2

_LINK = re.compile(r"(?:.*/s/)?([a-z2-7]+)(?:[/?#].*)?")


def _refuse(message: str) -> NoReturn:
    click.echo(tables.printable(f"error: {message}"), err=True)
    sys.exit(BAD_INPUT)


def _reads_files(*more_formats: str) -> Callable[[F], F]:
    files = click.argument(
        "files", nargs=-1, required=True, type=click.File("rb"), metavar="FILE..."
    )
    formats = click.Choice(["table", "json", *more_formats])
    output = click.option("-o", "--output", type=formats, default="table")
    return lambda command: files(output(command))


@contextmanager
def _reading(files: Sequence[IO[bytes]]) -> Iterator[Inputs]:
    try:
        ceilings.use(from_environment(ceilings.Ceilings()))
    except ValueError as error:
        _refuse(str(error))
    inputs = Inputs()
    try:
        for file in files:
            inputs.add(str(getattr(file, "name", "<stdin>")), file.read())
        yield inputs
    except sc.InputError as error:
        _warn(inputs, "error", [each.to_dict() for each in error.problems])
        sys.exit(BAD_INPUT)


def _warn(inputs: Inputs, label: str, problems: list[dict[str, Any]]) -> None:
    for problem in problems:
        click.echo(tables.printable(inputs.describe(label, problem)), err=True)


@contextmanager
def _starting_django() -> Iterator[None]:
    """What the operator can put right is told in one line."""
    from django.core.exceptions import ImproperlyConfigured
    from django.db import DatabaseError

    try:
        yield
    except (ImproperlyConfigured, ValueError) as error:
        _refuse(f"a setting is wrong: {error}")
    except DatabaseError as error:
        _refuse(f"cannot use the database: {' '.join(str(error).split())}")
    except OSError as error:
        if not error.filename:
            raise
        _refuse(f"cannot keep data in {error.filename}: {error.strerror}; set PLAYGROUND_DATA_DIR")


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        """Click's own errors quote file names."""
        try:
            return super().invoke(ctx)
        except click.BadParameter as error:
            raise click.UsageError(tables.printable(error.format_message()), error.ctx) from None


@click.group(cls=_Commands)
@click.version_option(package_name="placement-playground")
def main() -> None:
    """Learn and test Kubernetes pod placement."""


@main.command()
@click.option(
    "--host", default="127.0.0.1", show_default=True, help="0.0.0.0 serves the whole network."
)
@click.option("--port", default=8000, show_default=True, type=click.IntRange(0, 65535))
def serve(host: str, port: int) -> None:
    """Serve the playground. Its data goes to $PLAYGROUND_DATA_DIR, or the user's data folder."""
    from playground import server

    try:
        with _starting_django():
            server.serve(host, port)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            _refuse(f"port {port} is in use; choose another with --port")
        _refuse(f"cannot serve on {host}:{port}: {str(error.strerror).partition(' (')[0]}")


@main.command()
@click.argument("link")
def delete(link: str) -> None:
    """Erase a shared scenario, whoever has shared it. LINK is its address or its id.

    Run it with the server's environment. The server may keep running.
    """
    from playground import server

    if not (match := _LINK.fullmatch(link.strip())):
        _refuse(f"{link} is not a shared link, which is like https://example.org/s/ID/")
    with _starting_django():
        server.set_up()
        from django.conf import settings

        from playground.scenarios.models import SharedScenario

        if not SharedScenario.erase(match[1]):
            _refuse(f"there is no {match[1]} in {settings.DATABASES['default']['NAME']}")
    click.echo(f"Erased {match[1]}.")


@main.command()
@_reads_files()
@click.option("--seed", type=int, help="Breaks ties; the default is the scenario's own.")
def run(files: Sequence[IO[bytes]], output: str, seed: int | None) -> None:
    """Simulate the scenario in FILE... (- is standard input) and show how it ends."""
    with _reading(files) as inputs, progress() as look, collection_paused():
        result = watched(sc.load(inputs.text), seed, None, look, keeps_events=output == "json")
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
@_reads_files()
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
@_reads_files("markdown")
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
