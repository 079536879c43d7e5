"""The page, on an example or a shared scenario."""

from contextlib import suppress
from typing import Any

from django.db import close_old_connections
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.clickjacking import xframe_options_exempt
from django.views.decorators.http import require_safe

from playground.editor.gallery import OPENING_EXAMPLE, examples, starters
from playground.runs import pool
from playground.scenarios.models import SharedScenario
from playground.workshops.lessons.reading import may_be_lesson
from playground.workshops.lessons.tasks import sheet
from scheduler_core import InputError
from scheduler_core.manifests.assumptions import DUMP_COMMAND

_TAGLINE = "Watch Kubernetes place these pods, and see why."


def page(
    request: HttpRequest, source: str, title: str, summary: str, boot: dict[str, Any], **more: Any
) -> HttpResponse:
    context = {
        "boot": {"source": source, "title": title, "restoresDraft": request.path == "/", **boot},
        "title": title,
        "summary": summary,
        "url": request.build_absolute_uri(),
        "origin": request.build_absolute_uri("/").rstrip("/"),
        "examples": starters(),
        "dump_command": DUMP_COMMAND,
    }
    return render(request, "playground.html", context | more)


def text_page(
    request: HttpRequest, text: str, title: str, summary: str, **more: Any
) -> HttpResponse:
    """A lesson opens for learners. With `?edit`, or if it has a fault, it opens for its author."""
    if may_be_lesson(text) and "edit" not in request.GET:
        with suppress(InputError, pool.OverLimitError):
            lesson = pool.wait_for(sheet, text)
            shown = lesson["source"], lesson["title"], lesson["summary"] or summary
            return page(request, *shown, {"lesson": lesson}, **more)
    return page(request, text, title, summary, {}, **more)


@require_safe
def home(request: HttpRequest) -> HttpResponse:
    return example(request, OPENING_EXAMPLE)


@require_safe
def example(request: HttpRequest, name: str) -> HttpResponse:
    if not (found := examples().get(name)):
        raise Http404
    return page(request, found.source, found.title, found.summary, {})


@require_safe
def shared(request: HttpRequest, id: str, *, embed: bool = False) -> HttpResponse:
    scenario = get_object_or_404(SharedScenario, id=id)
    title = scenario.title or "A shared scenario"
    close_old_connections()  # a lesson may keep this view waiting for a worker
    return text_page(request, scenario.source, title, _TAGLINE, scenario=scenario, embed=embed)


@xframe_options_exempt
@require_safe
def embedded(request: HttpRequest, id: str) -> HttpResponse:
    return shared(request, id, embed=True)


@require_safe
def raw(request: HttpRequest, id: str) -> HttpResponse:
    source = get_object_or_404(SharedScenario, id=id).source
    return HttpResponse(source, content_type="text/plain; charset=utf-8")
