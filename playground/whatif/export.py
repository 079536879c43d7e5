"""The report as a file. It needs no Django settings, so the command line can use it too."""

from collections.abc import Callable
from functools import cache
from typing import Any

from django.template import Context, Engine

from playground.asset_folder import ASSETS
from playground.whatif.display import Display, View
from scheduler_core.whatif.report import Report


@cache
def _engine() -> Engine:
    return Engine(dirs=[str(ASSETS / "templates")])


def render(name: str, context: dict[str, Any]) -> str:
    template = _engine().get_template(f"whatif/{name}.html")
    return template.render(Context(context, use_l10n=False, use_tz=False))


def as_html(report: Report, place: Callable[[int], str] = "line {}".format) -> str:
    """One file, with no script, which asks no server for anything."""
    sheets = (ASSETS / "static/css" / name for name in ("base.css", "report.css"))
    styles = "\n".join(each.read_text("utf-8") for each in sheets)
    context = Display(report, View(matrix=True), place).context()
    return render("export", context | {"styles": styles})


def as_json(report: Report) -> str:
    return "".join(report.json_pieces())
