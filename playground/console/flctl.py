"""`flctl`: the fleet's commands, which find an App by its name, on whichever Ship it is."""

from argparse import Namespace
from collections.abc import Callable
from contextlib import suppress
from copy import copy

from playground.console.diagnosing import diagnose
from playground.console.fleet_describing import MOST_LINES, describe_any, history_of
from playground.console.fleet_names import app_and_rest, app_named, everywhere, ship_named
from playground.console.listing import get, printed, table, top
from playground.console.requests import Action, Request
from playground.console.resources import resource_named
from scheduler_core.cluster.events import PodEvent
from scheduler_core.cluster.pods import PodState
from scheduler_core.fleet.expansion import APP_LABEL, as_yaml
from scheduler_core.fleet.state import AppState, ShipState
from scheduler_core.objects.times import format_duration

HELP = """\
flctl get apps|ships|dns [NAME]       flctl get pods|deploy|hpa|vpa|pdb|events APP
flctl get all APP                     what the App stands for; one with svc|ingress|... -o yaml
flctl describe APP | ship NAME        flctl diagnose APP
flctl logs APP [POD] [--tail=N]       flctl exec|attach APP [POD]
flctl top APP

These add a step at the current moment:
flctl move APP [--to SHIP]            flctl evict APP
flctl restart APP                     flctl scale APP --replicas=N
flctl squeeze [SHIP]                  flctl delete APP"""

_ONLY_WRITTEN = {
    **dict.fromkeys(("svc", "service", "services"), "Service"),
    **dict.fromkeys(("ing", "ingress", "ingresses"), "Ingress"),
}


def _written_as(app: AppState) -> str:
    return f"{app.ref.namespace}/{app.name}".removeprefix("default/")


def _only(app: AppState, given: Namespace) -> Namespace:
    options = copy(given)
    options.namespace, options.all_namespaces = app.ref.namespace, False
    options.selector = ",".join(filter(None, (options.selector, f"{APP_LABEL}={app.name}")))
    return options


def _get(request: Request) -> str:
    moment, (kind, *names) = request.moment(), request.words or ["apps"]
    resource = None
    with suppress(ValueError):
        resource = resource_named(kind.partition("/")[0].partition(",")[0])
    if not resource and kind != "all" and kind not in _ONLY_WRITTEN:
        resource, kind, names = resource_named("app"), "app", [app_named(request, kind).name]
    if resource and (not names or resource.kind in ("App", "Ship", "Record", "Node", "NodePool")):
        return get(moment, [kind, *names], everywhere(request))
    if not names:
        raise ValueError(f"name the App: flctl get {kind} APP")
    app, options = app_named(request, names[0]), request.options
    wanted = resource.kind if resource else _ONLY_WRITTEN.get(kind)
    manifests = [each for each in moment.fleet.manifests_of(app) if wanted in (None, each["kind"])]
    if manifests and options.output == "json":
        return printed(manifests, "json", is_single=bool(wanted))
    if manifests and (not resource or options.output == "yaml"):
        return "---\n".join(map(as_yaml, manifests))
    if wanted == "Event":
        return history_of(request, app)
    return get(moment, [kind], _only(app, options))


def _top(request: Request) -> str:
    words = [word for word in request.words if word not in ("po", "pod", "pods")]
    app, _ = app_and_rest(request._replace(words=words))
    return top(request.moment(), ["pods"], _only(app, request.options))


def _logs(request: Request) -> str:
    moment, (app, pods) = request.moment(), app_and_rest(request)
    rows = [
        (
            format_duration(event.time),
            moment.ship_of(number),
            event.subject.name,
            event.reason.value,
            f"{event.message}{f' ({event.cause})' if event.cause else ''}",
        )
        for number, event in enumerate(moment.log)
        if isinstance(event, PodEvent)
        and event.workload == app.workload
        and (not pods or event.subject.name in pods)
    ]
    if pods and not rows:
        raise ValueError(f'{app.name} has had no pod "{pods[0]}"')
    tail = request.options.tail
    shown = rows[::-1][: MOST_LINES if tail is None or tail < 0 else tail][::-1]
    note = "No container runs here. These are the simulated events of its pods."
    return f"{note}\n{table(shown) if rows else 'It has had no pod yet.'}"


def _relay(request: Request) -> str:
    app, rest = app_and_rest(request)
    pods: list[tuple[ShipState, PodState]] = [
        (ship, pod) for ship in app.ships for pod in ship.pods_of(app)
    ]
    if rest and not (pods := [each for each in pods if each[1].name == rest[0]]):
        raise ValueError(f'{app.name} has no pod "{rest[0]}"; a command goes after --')
    if not (found := next((each for each in pods if each[1].serving), None)):
        raise ValueError(f"there is no running pod to relay to; try: flctl diagnose {app.name}")
    ship, pod = found
    return (
        f"This would be relayed through the API server of the Ship {ship.name}\n"
        f"to the pod {pod.key}, on the node {pod.node}.\n"
        f"No container runs here, so there is nothing to {request.verb} "
        f"{'in' if request.verb == 'exec' else 'to'}."
    )


def _move(request: Request) -> list[Action]:
    app, rest = app_and_rest(request)
    to = request.options.to or (rest[-1] if rest else "")
    if app.destination and app.destination.name == to:
        raise ValueError(f"{app.name} is {'moving to' if app.incoming else 'on'} {to} already")
    target = {"to": ship_named(request, to).name} if to else {}
    return [{"move": {"app": _written_as(app), **target}}]


def _evict(request: Request) -> list[Action]:
    return [{"evict": {"app": _written_as(app_and_rest(request)[0])}}]


def _ref(request: Request) -> str:
    return f"App/{_written_as(app_and_rest(request)[0])}"


def _scale(request: Request) -> list[Action]:
    workload = _ref(request)
    if request.options.replicas is None:
        raise ValueError("--replicas=N is required")
    return [{"scale": {"workload": workload, "replicas": request.options.replicas}}]


def _squeeze(request: Request) -> list[Action]:
    return [
        {"squeeze": {"ship": ship_named(request, request.words[-1]).name} if request.words else {}}
    ]


READERS: dict[str, Callable[[Request], str]] = {
    "get": _get,
    "describe": describe_any,
    "top": _top,
    "logs": _logs,
    "diagnose": lambda request: diagnose(request.moment(), app_and_rest(request)[0]),
    "exec": _relay,
    "attach": _relay,
}
WRITERS: dict[str, Callable[[Request], list[Action]]] = {
    "move": _move,
    "evict": _evict,
    "restart": lambda request: [{"restart": {"workload": _ref(request)}}],
    "delete": lambda request: [{"delete": _ref(request)}],
    "scale": _scale,
    "squeeze": _squeeze,
}
