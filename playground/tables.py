"""Results as tables for a terminal."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table

from scheduler_core.analysis.sentences import capital
from scheduler_core.objects.times import format_duration
from scheduler_core.scheduler.explanation import Explanation

_MOST_ROWS = 200


def printable(text: str) -> str:
    """Users' text must not be able to steer the terminal."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", lambda match: ascii(match[0])[1:-1], text)


def _console() -> Console:
    console = Console(markup=False, emoji=False, highlight=False)
    console.width = console.width if console.is_terminal else 200
    return console


def _print_table(columns: Iterable[str], rows: list[Iterable[object]]) -> None:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    for column in columns:
        table.add_column(printable(column), overflow="fold")
    for row in rows[:_MOST_ROWS]:
        table.add_row(*(printable(str(cell)) for cell in row))
    _console().print(table)
    _say(f"... and {len(rows) - _MOST_ROWS:,} more; -o json has all\n" if rows[_MOST_ROWS:] else "")


def _say(text: str) -> None:
    _console().print(printable(text.rstrip("\n")), soft_wrap=True)


def _counted(names: Iterable[str]) -> str:
    return ", ".join(f"{name} {count}" for name, count in sorted(Counter(names).items()))


def print_run(state: dict[str, Any]) -> None:
    zones = {node["name"]: node["zone"] for node in state["nodes"]}
    workloads: dict[tuple[str, str], list[dict[str, Any]]] = defaultdict(list)
    for pod in state["pods"]:
        workloads[pod["namespace"], pod["owner"] or f"Pod/{pod['name']}"].append(pod)
    _print_table(
        ("NAMESPACE", "WORKLOAD", "SERVING", "PODS", "SERVING IN"),
        [
            (
                *key,
                sum(pod["ready"] for pod in pods),
                _counted(pod["status"] for pod in pods),
                _counted(zones.get(pod["node"]) or "no zone" for pod in pods if pod["ready"]),
            )
            for key, pods in workloads.items()
        ],
    )
    pods_on = Counter(pod["node"] for pod in state["pods"])
    _print_table(
        ("NODE", "ZONE", "STATUS", "PODS", "TAINTS"),
        [
            (
                node["name"],
                node["zone"] or "",
                "Ready" if node["ready"] else "NotReady",
                pods_on[node["name"]],
                ", ".join(f"{taint['key']}:{taint['effect']}" for taint in node["taints"]),
            )
            for node in state["nodes"]
        ],
    )
    for (_, workload), pods in list(workloads.items())[:_MOST_ROWS]:
        for message, count in Counter(pod["message"] for pod in pods if pod["message"]).items():
            _say(f"{workload}, {count} Pending: {message}")
    _say(f"After {format_duration(state['time'])}: {state['ending']['message']}.")


def print_explanation(explanation: Explanation, place: Callable[[int], str]) -> None:
    verdict = f"goes to {explanation.chosen}" if explanation.chosen else "cannot be placed"
    _say(f"{explanation.pod} {verdict}. {capital(explanation.summary)}")
    _say("")
    feasible = sorted((v for v in explanation.verdicts if v.feasible), key=lambda v: -v.total)
    if feasible:
        _print_table(
            ("NODE", *(name.removeprefix("NodeResources") for name in feasible[0].scores), "TOTAL"),
            [(each.node, *each.scores.values(), each.total) for each in feasible],
        )
    rejections: list[Iterable[object]] = [
        (each.node, each.plugin, objection.detail, place(objection.line) if objection.line else "")
        for each in explanation.verdicts
        for objection in each.objections
    ]
    if rejections:
        _print_table(("NODE", "REJECTED BY", "BECAUSE", "RULE"), rejections)
    for table in explanation.tables:
        _print_table((column.upper() for column in table.columns), list(table.rows))
    if explanation.message:
        _say(f"FailedScheduling: {explanation.message}")
