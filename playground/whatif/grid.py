"""The report's matrix and notes in words, for a terminal and for Markdown alike."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from scheduler_core.analysis.whatif.cells import Verdict
from scheduler_core.objects.times import format_duration
from scheduler_core.scheduler.wording import plural

Json = dict[str, Any]

MOST_COLUMNS, MOST_ROWS = 5, 60
FINE = ("recovers", "unaffected")


class Square(NamedTuple):
    text: str
    verdict: str = ""


class Grid(NamedTuple):
    columns: list[str]
    rows: list[list[Square]]
    note: str


def short(workload: str) -> str:
    kind, namespace, name = workload.split("/")
    name = name if namespace == "default" else f"{namespace}/{name}"
    return name if kind == "Deployment" else f"{kind}/{name}"


def _square(cell: Json) -> Square:
    if cell["verdict"] == "unaffected":
        return Square("·", "unaffected")
    text = f"{cell['verdict']} {cell['lowest']}→{cell['final']}/{cell['desired']}"
    if cell["recovery"] is not None:
        text += f" in {format_duration(cell['recovery'])}"
    return Square(text + " !" * cell["belowBudget"], cell["verdict"])


def _title(row: Json) -> Square:
    return Square(row["title"] + (f" (and {len(row['alike'])} like it)" if row["alike"] else ""))


def grid_of(report: Json) -> Grid:
    """Too many workloads or failures for a grid become a list of the cells that are not fine."""
    failures = report["failures"]
    workloads = [cell["workload"] for cell in failures[0]["workloads"]] if failures else []
    key = "Pods serving: lowest→final/desired. ! is below its budget."
    if len(workloads) <= MOST_COLUMNS and len(failures) <= MOST_ROWS:
        rows = [[_title(row), *map(_square, row["workloads"])] for row in failures]
        return Grid(["failure", *map(short, workloads)], rows, key)
    bad = [(row, c) for row in failures for c in row["workloads"] if c["verdict"] not in FINE]
    bad.sort(key=lambda each: -Verdict(each[1]["verdict"]).badness)
    rows = [[_title(row), Square(short(c["workload"])), _square(c)] for row, c in bad[:MOST_ROWS]]
    note = (
        f"{plural(len(failures), 'failure')} against {plural(len(workloads), 'workload')}; "
        f"in all but {plural(len(bad), 'case')}, the workload recovers or is unaffected."
    )
    more = " -o json has them all." if bad[MOST_ROWS:] else ""
    return Grid(["failure", "workload", "outcome"], rows, f"{note}{more} {key}" if bad else note)


def without_fix(finding: Json) -> str:
    if finding["fixes"]:
        return ""
    return "No edit was found that cures it." if finding["fixesSought"] else "No fix was sought."


def luck_lines(report: Json) -> list[str]:
    luck = report["luck"]
    if not luck["runs"]:
        return ["No other seeds were tried."]
    told = {each["message"] for each in report["findings"]}
    lines = [f"{o['message']} (seed {o['seed']})" for o in luck["odds"] if o["message"] not in told]
    return lines if luck["odds"] else [f"All {luck['runs']} seeds tell the same story."]


def headroom_lines(report: Json) -> Iterator[str]:
    headroom = report["headroom"]
    if headroom["message"]:
        yield headroom["message"]
    counts = [
        f"{short(each['workload'])} {each['more']:,}{'+' * each['atLeast']}"
        for each in headroom["replicas"]
    ]
    if counts:
        listed = ", ".join(counts)
        yield f"More replicas that fit on today's nodes, one workload at a time: {listed}."
