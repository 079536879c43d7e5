"""`describe`, for Apps and Ships too."""

from collections.abc import Iterable

from playground.console.describing import describe, section
from playground.console.fleet_names import app_and_rest, everywhere, ship_named
from playground.console.fleet_objects import ready_on, status_of
from playground.console.listing import get, table
from playground.console.moment import Moment
from playground.console.requests import Request
from playground.console.resources import age
from scheduler_core.cluster.events import Event, Notice
from scheduler_core.fleet.expansion import written
from scheduler_core.fleet.state import AppState, ShipState, by_priority

MOST_LINES = 200


def _events(moment: Moment, events: Iterable[Event]) -> str:
    rows = [(e.reason.value, age({"age": moment.now - e.time}), e.message) for e in events]
    return section("Events", [("Reason", "Age", "Message"), *rows[-MOST_LINES:]])


def history_of(request: Request, app: AppState) -> str:
    moment = request.moment()
    notices = (event for event in moment.log if isinstance(event, Notice))
    return _events(moment, (each for each in notices if each.subject[1:] == app.ref[1:]))


def describe_any(request: Request) -> str:
    """An App, a Ship, or whatever kubectl describes. A bare name is an App's, or else a Ship's."""
    moment, words = request.moment(), request.words
    kind, *names = words[0].split("/", 1) + words[1:] if words else [""]
    if names and kind.lower() in ("ship", "ships"):
        return _describe_ship(request, ship_named(request, names[0]))
    if kind.lower() in ("app", "apps"):
        return _describe_app(request, app_and_rest(request._replace(words=names))[0])
    if request.program != "flctl":
        return describe(moment, words, request.options)
    if words[1:] or kind in ("po", "pod", "pods", "no", "node", "nodes"):
        return describe(moment, words, everywhere(request))
    if kind in moment.fleet.ships and all(ref.name != kind for ref in moment.fleet.apps):
        return _describe_ship(request, ship_named(request, kind))
    return _describe_app(request, app_and_rest(request)[0])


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
        [table(facts), section("Ships at that pick", verdicts), history_of(request, app)]
    )


def _describe_ship(request: Request, ship: ShipState) -> str:
    moment = request.moment()
    facts = get(moment, ["ship", ship.name], request.options)
    ranked = by_priority(ship.apps)[:MOST_LINES]
    apps = [(a.name, a.priority, f"{ready_on(ship, a)}/{a.replicas}", status_of(a)) for a in ranked]
    return "\n".join(
        [
            facts,
            section("Apps", [("Name", "Priority", "Ready", "Status"), *apps]),
            _events(moment, (each for each in moment.log if each.subject == ship.ref)),
        ]
    )
