"""The pages beside the API."""

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.views.decorators.http import require_http_methods, require_safe

from playground.scenarios.json_schema import own_kinds
from playground.scenarios.models import SharedScenario


@require_http_methods(["GET", "POST"])
def withdraw(request: HttpRequest, id: str) -> HttpResponse:
    """The token comes in the address's fragment, which no log sees."""
    context: dict[str, object] = {"id": id}
    if request.method == "POST":
        is_gone = SharedScenario.withdraw(id, request.POST.get("token", "").strip())
        context |= {
            "is_done": is_gone is not None,
            "is_gone": is_gone,
            "is_refused": is_gone is None,
        }
    return render(
        request, "withdraw.html", context, status=403 if context.get("is_refused") else 200
    )


@require_safe
def json_schema(request: HttpRequest) -> HttpResponse:
    return JsonResponse(own_kinds(), headers={"Access-Control-Allow-Origin": "*"})
