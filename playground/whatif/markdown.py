"""The report as Markdown, for a pull request. Users' text in it stays text."""

import re
from collections.abc import Callable, Iterator

from playground.tables import printable
from playground.whatif.grid import Json, grid_of, headroom_lines, luck_lines, without_fix

_MARKS = {"stuck": "⛔ ", "outage": "🔴 ", "degraded": "🟠 ", "recovers": "🟢 "}
_ACTIVE = re.compile(r"[\\`*_\[\]<>&|~#$!]|(?<=\w):(?=//)|(?<=www)\.")


def _text(text: str) -> str:
    # A backslash does not stop a mention, and an invisible joiner does.
    return _ACTIVE.sub(r"\\\g<0>", printable(text)).replace("@", "@\u2060")


def _fenced(diff: str) -> str:
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", diff)), default=0))
    return "\n".join([f"{fence}diff", *map(printable, diff.split("\n")), fence])


def _blocks(report: Json, place: Callable[[int], str]) -> Iterator[str]:
    grid = grid_of(report)
    yield "## What if"
    if grid.rows:
        squares = [[_MARKS.get(s.verdict, "") + _text(s.text) for s in row] for row in grid.rows]
        rows = [list(map(_text, grid.columns)), ["---"] * len(grid.columns), *squares]
        yield "\n".join(f"| {' | '.join(row)} |" for row in rows)
    yield _text(grid.note)
    yield "### Findings" if report["findings"] else "No findings."
    for finding in report["findings"]:
        where = f" ({_text(place(finding['line']))})" if finding["line"] else ""
        yield f"**{finding['severity'].title()}**{where}: {_text(finding['message'])}"
        for fix in finding["fixes"]:
            yield f"<details><summary>A proven fix</summary>\n\n**{_text(fix['title'])}**"
            yield _text(fix["effect"])
            yield from (f"But: {_text(each)}" for each in fix["makesWorse"])
            yield from (_fenced(fix["diff"]), "</details>")
        yield without_fix(finding)
    warnings = [each["message"] for each in report["warnings"]]
    for title, lines in (
        ("Luck", luck_lines(report)),
        ("Headroom", list(headroom_lines(report))),
        ("Assumed or not modelled", warnings),
    ):
        if lines:
            yield f"### {title}\n\n" + "\n".join(f"- {_text(each)}" for each in lines)


def as_markdown(report: Json, place: Callable[[int], str]) -> str:
    return "\n\n".join(filter(None, _blocks(report, place)))
