"""The page, on an example or a shared scenario."""

from typing import Any

from django.db import connection
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.clickjacking import xframe_options_exempt
from django.views.decorators.http import require_safe

from playground.editor.gallery import OPENING_EXAMPLE, examples, starters
from playground.scenarios.models import SharedScenario
from scheduler_core.manifests.assumptions import DUMP_COMMAND

_TAGLINE = "Watch Kubernetes place these pods, and see why."


def _page(request: HttpRequest, source: str, title: str, summary: str, **more: Any) -> HttpResponse:
    context = {
        "boot": {"source": source, "title": title, "restoresDraft": request.path == "/"},
        "title": title,
        "summary": summary,
        "url": request.build_absolute_uri(),
        "origin": request.build_absolute_uri("/").rstrip("/"),
        "examples": starters(),
        "dump_command": DUMP_COMMAND,
    }
    return render(request, "playground.html", context | more)


@require_safe
def home(request: HttpRequest) -> HttpResponse:
    return example(request, OPENING_EXAMPLE)


@require_safe
def example(request: HttpRequest, name: str) -> HttpResponse:
    if not (found := examples().get(name)):
        raise Http404
    return _page(request, found.source, found.title, found.summary)


@require_safe
def shared(request: HttpRequest, id: str, *, embed: bool = False) -> HttpResponse:
    scenario = get_object_or_404(SharedScenario, id=id)
    title = scenario.title or "A shared scenario"
    return _page(request, scenario.source, title, _TAGLINE, scenario=scenario, embed=embed)


@xframe_options_exempt
@require_safe
def embedded(request: HttpRequest, id: str) -> HttpResponse:
    return shared(request, id, embed=True)


@require_safe
def raw(request: HttpRequest, id: str) -> HttpResponse:
    source = get_object_or_404(SharedScenario, id=id).source
    return HttpResponse(source, content_type="text/plain; charset=utf-8")


@require_safe
def health(request: HttpRequest) -> HttpResponse:
    connection.ensure_connection()
    return HttpResponse("ok", content_type="text/plain")
