"""The gallery, and the page on a lesson or in a room."""

import io

import segno
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_safe

from playground.editor.pages import page, text_page
from playground.workshops import catalogue
from playground.workshops.rooms import store


@require_safe
def gallery(request: HttpRequest) -> HttpResponse:
    return render(request, "workshops/gallery.html", catalogue.cards())


@require_safe
def lesson(request: HttpRequest, id: str) -> HttpResponse:
    found = catalogue.lesson_or_404(id)
    return text_page(request, found.file, found.title, found.summary)


@require_safe
def lesson_file(request: HttpRequest, id: str) -> HttpResponse:
    return HttpResponse(catalogue.lesson_or_404(id).file, content_type="text/plain; charset=utf-8")


@require_safe
def join(request: HttpRequest) -> HttpResponse:
    if typed := request.GET.get("code", ""):
        return room(request, typed)
    return render(request, "workshops/join.html")


@require_safe
def room(request: HttpRequest, code: str) -> HttpResponse:
    store.sweep()
    found = store.find(code)
    if not found:
        return render(request, "workshops/join.html", {"typed": code}, status=404)
    if request.path != (path := reverse("room", args=[found.code])):
        return redirect(path)
    summary = "Join this room, and follow along."
    return page(request, found.source, found.title or "A room", summary, {"room": found.code})


@require_safe
def qr_code(request: HttpRequest, code: str) -> HttpResponse:
    found = store.find(code)
    if not found:
        raise Http404
    picture = io.BytesIO()
    url = request.build_absolute_uri(reverse("room", args=[found.code]))
    segno.make(url, micro=False).save(picture, kind="svg", light="#fff", omitsize=True)
    return HttpResponse(picture.getvalue(), content_type="image/svg+xml")
