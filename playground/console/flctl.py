"""`flctl`: the fleet's commands, which find an App by its name, on whichever Ship it is."""

from argparse import Namespace
from collections.abc import Callable, Iterable
from contextlib import suppress
from copy import copy

from playground.console.describing import describe, section
from playground.console.diagnosing import diagnose
from playground.console.fleet_objects import ready_on, status_of
from playground.console.listing import get, printed, table, top
from playground.console.moment import Moment
from playground.console.requests import Action, Request
from playground.console.resources import age, resource_named
from scheduler_core.cluster.events import Event, Notice, PodEvent
from scheduler_core.cluster.pods import PodState
from scheduler_core.fleet.expansion import APP_LABEL, as_yaml, written
from scheduler_core.fleet.state import AppState, ShipState
from scheduler_core.manifests.fields import closest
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

_MOST_LINES = 200
_ONLY_WRITTEN = {
    **dict.fromkeys(("svc", "service", "services"), "Service"),
    **dict.fromkeys(("ing", "ingress", "ingresses"), "Ingress"),
}


def _find(request: Request, word: str) -> AppState:
    """Without -n, it is looked for in every namespace."""
    namespace, _, name = word.removeprefix("app/").removeprefix("App/").rpartition("/")
    namespace = namespace or (request.options.namespace if request.names_namespace else "")
    apps = request.moment().fleet.apps
    found = [app for ref, app in apps.items() if ref.name == name and namespace in ("", ref[1])]
    if len(found) > 1:
        spaces = ", ".join(app.ref.namespace for app in found)
        raise ValueError(f"there is an App {name} in each of {spaces}; add -n NAMESPACE")
    if not found:
        meant = closest(name, [ref.name for ref in apps][:1000])
        advice = f"; did you mean {meant}?" if meant and meant != name else ""
        raise ValueError(f'apps "{word}" not found{advice}')
    return found[0]


def _app_and_rest(request: Request) -> tuple[AppState, list[str]]:
    words = request.words
    words = words[1:] if words[1:] and words[0] in ("app", "apps") else words
    if not words:
        raise ValueError(f"name the App: flctl {request.verb} APP")
    return _find(request, words[0]), words[1:]


def _ship(request: Request, name: str) -> ShipState:
    ships = {ship.name: ship for ship in request.moment().fleet.afloat()}
    if name not in ships:
        raise ValueError(
            f'ships "{name}" not found; there are {", ".join(list(ships)[:20]) or "none"}'
        )
    return ships[name]


def _written_as(app: AppState) -> str:
    return f"{app.ref.namespace}/{app.name}".removeprefix("default/")


def _everywhere(request: Request) -> Namespace:
    options = copy(request.options)
    spaces = {ref.namespace for ref in request.moment().fleet.apps}
    options.all_namespaces |= not request.names_namespace and bool(spaces - {"default"})
    return options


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
        resource, kind, names = resource_named("app"), "app", [_find(request, kind).name]
    if resource and (not names or resource.kind in ("App", "Ship", "Record", "Node", "NodePool")):
        return get(moment, [kind, *names], _everywhere(request))
    if not names:
        raise ValueError(f"name the App: flctl get {kind} APP")
    app, options = _find(request, names[0]), request.options
    wanted = resource.kind if resource else _ONLY_WRITTEN.get(kind)
    manifests = [each for each in moment.fleet.manifests_of(app) if wanted in (None, each["kind"])]
    if manifests and options.output == "json":
        return printed(manifests, "json", is_single=bool(wanted))
    if manifests and (not resource or options.output == "yaml"):
        return "---\n".join(map(as_yaml, manifests))
    if wanted == "Event":
        return _history(request, app)
    return get(moment, [kind], _only(app, options))


def _top(request: Request) -> str:
    words = [word for word in request.words if word not in ("po", "pod", "pods")]
    app, _ = _app_and_rest(request._replace(words=words))
    return top(request.moment(), ["pods"], _only(app, request.options))


def _events(moment: Moment, events: Iterable[Event]) -> str:
    rows = [(e.reason.value, age({"age": moment.now - e.time}), e.message) for e in events]
    return section("Events", [("Reason", "Age", "Message"), *rows[-_MOST_LINES:]])


def _history(request: Request, app: AppState) -> str:
    moment = request.moment()
    notices = (event for event in moment.log if isinstance(event, Notice))
    return _events(moment, (each for each in notices if each.subject[1:] == app.ref[1:]))


def describe_any(request: Request) -> str:
    """An App, a Ship, or whatever kubectl describes. A bare name is an App's, or else a Ship's."""
    moment, words = request.moment(), request.words
    kind, *names = words[0].split("/", 1) + words[1:] if words else [""]
    if names and kind.lower() in ("ship", "ships"):
        return _describe_ship(request, _ship(request, names[0]))
    if kind.lower() in ("app", "apps"):
        return _describe_app(request, _app_and_rest(request._replace(words=names))[0])
    if request.program != "flctl":
        return describe(moment, words, request.options)
    if words[1:] or kind in ("po", "pod", "pods", "no", "node", "nodes"):
        return describe(moment, words, _everywhere(request))
    if kind in moment.fleet.ships and all(ref.name != kind for ref in moment.fleet.apps):
        return _describe_ship(request, _ship(request, kind))
    return _describe_app(request, _app_and_rest(request)[0])


def _describe_app(request: Request, app: AppState) -> str:
    fleet, spec = request.moment().fleet, app.object.spec
    record = f"{fleet.host_of(app)} -> {fleet.address_of(app.home)}" if app.home else None
    copies = ", ".join(f"{ready_on(ship, app)} Ready on {ship.name}" for ship in app.ships)
    scaling = spec.autoscaling and "{} to {} replicas, at {}% CPU".format(
        *spec.bounds, spec.autoscaling.cpu
    )
    facts: list[tuple[str, object]] = [
        ("Name:", app.name),
        ("Namespace:", app.ref.namespace),
        ("Image:", spec.image),
        ("Priority:", app.priority),
        ("Requests:", ", ".join(f"{k}={v}" for k, v in written(spec.requests).items()) or None),
        ("Autoscaling:", scaling),
        ("Status:", status_of(app)),
        ("Ship:", app.home and app.home.name),
        ("Replicas:", f"{app.replicas} desired{copies and ', '}{copies}"),
        ("DNS:", record),
        ("Stands for:", ", ".join(each["kind"] for each in fleet.manifests_of(app))),
    ]
    verdicts: list[tuple[str, object, str]] = [("Ship", "Room for", "Verdict")]
    if pick := app.pick:
        facts.append(("Latest pick:", f"{pick.chosen or 'none'}: {pick.summary}"))
        verdicts += [
            (v.ship, v.room, v.objection or v.delay or f"{v.fill:.0%} of its {v.scarcest} with it")
            for v in pick.verdicts
        ]
    return "\n".join(
        [table(facts), section("Ships at that pick", verdicts), _history(request, app)]
    )


def _describe_ship(request: Request, ship: ShipState) -> str:
    moment = request.moment()
    facts = get(moment, ["ship", ship.name], request.options)
    ranked = sorted(ship.apps, key=lambda app: -app.priority)[:_MOST_LINES]
    apps = [(a.name, a.priority, f"{ready_on(ship, a)}/{a.replicas}", status_of(a)) for a in ranked]
    return "\n".join(
        [
            facts,
            section("Apps", [("Name", "Priority", "Ready", "Status"), *apps]),
            _events(moment, (each for each in moment.log if each.subject == ship.ref)),
        ]
    )


def _logs(request: Request) -> str:
    moment, (app, pods) = request.moment(), _app_and_rest(request)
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
    shown = rows[::-1][: _MOST_LINES if tail is None or tail < 0 else tail][::-1]
    note = "No container runs here. These are the simulated events of its pods."
    return f"{note}\n{table(shown) if rows else 'It has had no pod yet.'}"


def _relay(request: Request) -> str:
    app, rest = _app_and_rest(request)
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
    app, rest = _app_and_rest(request)
    to = request.options.to or (rest[-1] if rest else "")
    if app.destination and app.destination.name == to:
        raise ValueError(f"{app.name} is {'moving to' if app.incoming else 'on'} {to} already")
    target = {"to": _ship(request, to).name} if to else {}
    return [{"move": {"app": _written_as(app), **target}}]


def _evict(request: Request) -> list[Action]:
    return [{"evict": {"app": _written_as(_app_and_rest(request)[0])}}]


def _ref(request: Request) -> str:
    return f"App/{_written_as(_app_and_rest(request)[0])}"


def _scale(request: Request) -> list[Action]:
    workload = _ref(request)
    if request.options.replicas is None:
        raise ValueError("--replicas=N is required")
    return [{"scale": {"workload": workload, "replicas": request.options.replicas}}]


def _squeeze(request: Request) -> list[Action]:
    return [{"squeeze": {"ship": _ship(request, request.words[-1]).name} if request.words else {}}]


READERS: dict[str, Callable[[Request], str]] = {
    "get": _get,
    "describe": describe_any,
    "top": _top,
    "logs": _logs,
    "diagnose": lambda request: diagnose(request.moment(), _app_and_rest(request)[0]),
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
