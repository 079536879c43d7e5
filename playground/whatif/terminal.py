"""The report for a terminal."""

from collections.abc import Callable

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from playground.tables import printable
from playground.whatif.grid import Json, grid_of, headroom_lines, luck_lines, without_fix

_STYLES = {
    "stuck": "bold magenta",
    "outage": "bold red",
    "degraded": "yellow",
    "recovers": "green",
    "critical": "bold red",
    "warning": "bold yellow",
    "notice": "bold",
    "+": "green",
    "-": "red",
}
_LONGEST_DIFF = 30


def print_report(report: Json, place: Callable[[int], str]) -> None:
    console = Console(markup=False, emoji=False, highlight=False)
    console.width = console.width if console.is_terminal else 200

    def say(text: str, style: str = "") -> None:
        console.print(Text(printable(text), style), soft_wrap=True)

    grid = grid_of(report)
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    for column in grid.columns:
        table.add_column(Text(printable(column)), overflow="fold")
    for row in grid.rows:
        table.add_row(*(Text(printable(s.text), _STYLES.get(s.verdict, "")) for s in row))
    if grid.rows:
        console.print(table)
    say(grid.note, "dim")
    for finding in report["findings"]:
        console.line()
        where = f"{place(finding['line'])}: " if finding["line"] else ""
        say(f"{where}{finding['severity']}: {finding['message']}", _STYLES[finding["severity"]])
        for fix in finding["fixes"]:
            say(f"  Fix: {fix['title']}", "bold")
            for line in (fix["effect"], *(f"But: {each}" for each in fix["makesWorse"])):
                say(f"    {line}")
            changes = [each for each in fix["diff"].split("\n") if each[:1] in ("+", "-")]
            for line in changes[:_LONGEST_DIFF]:
                say(f"    {line[:200]}", _STYLES[line[0]])
            if changes[_LONGEST_DIFF:]:
                say("    ... -o json has the whole diff", "dim")
        if note := without_fix(finding):
            say(f"  {note}", "dim")
    console.line()
    for line in (*["No findings."] * (not report["findings"]), *luck_lines(report)):
        say(line)
    for line in headroom_lines(report):
        say(line)
