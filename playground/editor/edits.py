"""The fragments behind the page's forms and buttons. None stores anything but `share`."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django import forms
from django.conf import settings
from django.core.exceptions import RequestDataTooBig
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_POST

from playground.editor import tasks
from playground.editor.django_forms import EditRequest, StepRequest, TextRequest, django_form
from playground.editor.forms import FORMS
from playground.runs import pool
from playground.scenarios import allowance, sharing
from playground.scenarios.errors import too_big
from scheduler_core import InputError
from scheduler_core.manifests.editing import Patch
from scheduler_core.manifests.problems import Problem
from scheduler_core.manifests.scrubbing import Sort
from scheduler_core.manifests.slimming import manifests_only

View = Callable[..., HttpResponse]

_REMOVALS_SHOWN = 200


def _fragment(view: View) -> View:
    """A POST whose refusal is shown in the dialog."""

    @require_POST
    @wraps(view)
    def guarded(request: HttpRequest, **arguments: Any) -> HttpResponse:
        try:
            return view(request, **arguments)
        except InputError as error:
            problems = list(error.problems)
        except pool.OverLimitError as error:
            problems = [Problem(None, str(error))]
        except RequestDataTooBig:
            problems = [Problem(None, str(too_big()))]
        return render(request, "dialogs/refusal.html", {"problems": problems}, status=422)

    return guarded


def _cleaned(form: forms.Form) -> dict[str, Any]:
    if not form.is_valid():
        raise InputError(
            Problem(None, f"{name}: {faults[0]}") for name, faults in form.errors.items()
        )
    return form.cleaned_data


def _patched(request: HttpRequest, patch: Patch) -> HttpResponse:
    return render(request, "dialogs/patch.html", {"patch": patch._asdict()})


@_fragment
def share(request: HttpRequest) -> HttpResponse:
    """A text that may hold secrets is stored only once its owner has seen what goes."""
    source, choice = _cleaned(TextRequest(request.POST))["source"], request.POST.get("choice")
    if choice == "keep":
        title = pool.wait_for(sharing.title_as_it_is, source)
    else:
        title, scrubbed = pool.wait_for(sharing.titled_and_scrubbed, source)
        source, removals = scrubbed
        if removals and choice != "scrub":
            context = {
                "summary": scrubbed.summary,
                "shown": removals[:_REMOVALS_SHOWN],
                "more": len(removals[_REMOVALS_SHOWN:]),
                "may_keep": all(each.sort is not Sort.SECRET for each in removals),
            }
            return render(request, "dialogs/scrub.html", context)
    scenario, _, token = allowance.store(source, title)
    url, step = (
        request.build_absolute_uri(scenario.get_absolute_url()),
        request.POST.get("step", ""),
    )
    link = {"url": url, "token": token, "step": step if step.isdecimal() else ""}
    return render(request, "dialogs/share.html", link)


@_fragment
def add_step(request: HttpRequest) -> HttpResponse:
    return _patched(request, pool.wait_for(tasks.add_steps, **_cleaned(StepRequest(request.POST))))


@_fragment
def form(request: HttpRequest, name: str) -> HttpResponse:
    if name not in FORMS:
        raise Http404
    edit = _cleaned(EditRequest(request.POST))
    place = edit["source"], name, edit["target"]
    if edit["intent"] == "remove":
        return _patched(request, pool.wait_for(tasks.remove, *place))
    opened = pool.wait_for(tasks.open_form, *place)
    given = {key: value for key, value in request.POST.items() if key.startswith("field-")}
    fields = django_form(FORMS[name], opened, given, edit["intent"])
    problems: list[Problem] = []
    if fields.is_bound and fields.is_valid():
        try:
            return _patched(request, pool.wait_for(tasks.save_form, *place, fields.cleaned_data))
        except InputError as error:
            problems = list(error.problems)
    if edit["intent"] == "nudge":
        raise InputError(problems or [Problem(None, "that number cannot be used")])
    context = {
        "name": name,
        "title": FORMS[name].title,
        "is_removable": FORMS[name].is_removable and not opened.is_new,
        "form": fields,
        "opened": opened,
        "target": edit["target"],
    }
    status = 422 if fields.is_bound else 200
    return render(request, "dialogs/form.html", context | {"problems": problems}, status=status)


@_fragment
def import_files(request: HttpRequest) -> HttpResponse:
    uploads = request.FILES.getlist("files")
    if sum(each.size or 0 for each in uploads) > settings.DATA_UPLOAD_MAX_MEMORY_SIZE:
        raise RequestDataTooBig
    text = pool.wait_for(tasks.imported, [(each.name or "", each.read()) for each in uploads])
    return HttpResponse(text, content_type="text/plain; charset=utf-8")


@_fragment
def manifests(request: HttpRequest) -> HttpResponse:
    text = pool.wait_for(manifests_only, _cleaned(TextRequest(request.POST))["source"])
    return HttpResponse(text, content_type="text/plain; charset=utf-8")
