"""`flctl diagnose`: what is wrong with an App at this moment, and what would help."""

import math
from collections import Counter
from collections.abc import Iterator
from textwrap import TextWrapper

from playground.console.moment import Moment
from scheduler_core.controllers.base import holdup
from scheduler_core.fleet.state import AppState, ShipState
from scheduler_core.objects.times import format_duration
from scheduler_core.scheduler.wording import listed, plural

# The console does not wrap lines, as most are a table's.
_PROSE = TextWrapper(66, subsequent_indent="  ", break_long_words=False, break_on_hyphens=False)


def diagnose(moment: Moment, app: AppState) -> str:
    home = app.home
    serving = home.serving(app) if home else 0
    where = f"on {home.name}" if home else "and has no Ship"
    faults = [*_of_its_ship(moment, app), *_of_its_move(moment, app)]
    if home and home.is_up:
        faults += _of_its_pods(moment, app, home)
    lines = faults or ["Nothing is wrong.", *_risks(app)]
    lines.insert(0, f"{app.name} has {serving} of {plural(app.replicas, 'pod')} serving {where}.")
    return "\n".join(map(_PROSE.fill, lines))


def _in(moment: Moment, time: float) -> str:
    return f"in {format_duration(max(time - moment.now, 0))}"


def _of_its_ship(moment: Moment, app: AppState) -> Iterator[str]:
    home, settings = app.home, moment.fleet.settings
    if home and home.phase == "Building" and home.timer:
        yield f"{home.name} is still being built, and is ready {_in(moment, home.timer.time)}."
    elif home and home.is_down:
        yield f"{home.name} is down, and DNS still sends {moment.fleet.host_of(app)} there."
        if home.phase == "Down" and not app.incoming:
            if home.timer and settings.failover_after < math.inf:
                yield f"Fleet gives the Ship up {_in(moment, home.timer.time)}."
            yield f"Try: flctl move {app.name}"
    if app.was_evicted:
        yield "It was evicted, and has no DNS record."
    if (not home or home.phase == "Lost") and not app.incoming:
        if not app.pick or app.pick.chosen:
            yield "It waits for its turn to get a Ship."
            return
        yield "No Ship can take it:" if app.pick.verdicts else "There are no Ships."
        yield from (f"  {each.ship}: {each.objection}" for each in app.pick.verdicts)
        outranks = any(e.priority < app.priority and e.home for e in moment.fleet.apps.values())
        yield "Try: " + ("flctl squeeze, or " * outranks) + "adding a Ship or a shipTemplate"


def _of_its_move(moment: Moment, app: AppState) -> Iterator[str]:
    if new := app.incoming:
        if new.timer and new.phase == "Building":
            yield f"It is moving to {new.name}, which is ready {_in(moment, new.timer.time)}."
        else:
            ready = f"{new.serving(app)} of {app.replicas}"
            yield f"It is moving to {new.name}, where {ready} are Ready. DNS switches when all are."
    for old, timer in app.leaving.items():
        yield f"Clients may still go to {old.name}; the copy there goes {_in(moment, timer.time)}."


def _of_its_pods(moment: Moment, app: AppState, ship: ShipState) -> Iterator[str]:
    assert ship.plane
    plane, pods, stranded = ship.plane, ship.pods_of(app), ship.stranded(app)
    if stranded:
        nodes = listed(sorted({str(pod.node) for pod in stranded}))
        yield f"Down with their nodes: {plural(len(stranded), 'pod')} on {nodes}."
    if pending := [pod for pod in pods if pod.node is None]:
        why = plane.scheduler.explain(pending[0])
        reason = "it waits for the scheduler" if why.chosen else why.summary
        yield f"Pending: {plural(len(pending), 'pod')}. For {pending[0].name}, {reason}."
        if why.outlook:
            yield f"  And {why.outlook.summary}."
    if crashing := [pod for pod in pods if pod.is_crashing]:
        yield f"OOM-killed: {plural(len(crashing), 'pod')}. Try: a higher memory limit"
    idle = [pod for pod in pods if pod.node and not pod.serving]
    if idle := [pod for pod in idle if pod not in stranded and not pod.is_crashing]:
        state = "still starting" if idle[0].phase == "Pending" else holdup(idle[0], plane.cluster)
        yield f"Not Ready: {plural(len(idle), 'pod')}, {state}."
    controller = plane.workloads.get(app.workload)
    for each in controller.children() if controller else ():
        if each.refusal:
            yield f"It cannot create its pods: {each.refusal}."
    if app in moment.fleet_run.operator.short_of_room(ship):
        lower = [each.name for each in ship.apps if each.priority < app.priority]
        yield f"{ship.name} has no room for the pods that it lacks."
        if lower:
            yield f"Try: flctl squeeze {ship.name}, as {listed(lower)} could give way"
        else:
            yield f"Try: flctl move {app.name}"


def _risks(app: AppState) -> Iterator[str]:
    ship = app.home
    if ship and ship.plane and app.replicas:
        nodes = ship.plane.cluster.nodes.by_name
        zones = Counter(nodes[pod.node].zone for pod in ship.pods_of(app) if pod.node in nodes)
        if app.replicas == 1:
            yield "But it has one replica, so the loss of one node takes it down."
        elif len(zones) == 1 and None not in zones:
            yield f"But all its pods are in {next(iter(zones))}."
