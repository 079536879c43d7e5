"""What Fleet has a hand in: Apps without a Ship, Ships that fail, and Ships that are squeezed.

An App runs on one Ship, so it is down from that Ship's failure until it has moved. The matrix
shows that. It is a finding only if the App does not come back.
"""

from collections.abc import Iterator

from scheduler_core.analysis.whatif import more_ships
from scheduler_core.analysis.whatif.findings import AT_START, Finding, Ladder, Symptom
from scheduler_core.analysis.whatif.study import Scene
from scheduler_core.analysis.whatif.trials import Kind
from scheduler_core.cluster.events import Reason
from scheduler_core.fleet.run import FleetRun
from scheduler_core.fleet.state import AppState, Fleet
from scheduler_core.objects.meta import Ref


def amended(scene: Scene, findings: list[Finding]) -> list[Finding]:
    """The other diagnoses' findings, which see only clusters, with Fleet's part put in."""
    if not isinstance(scene.run, FleetRun):
        return findings
    fleet, explained = scene.run.fleet, _fleets_doing(scene)
    kept = [f for f in findings if not (f.symptom is Symptom.OUTAGE and f.workload in explained)]
    for each in kept:
        app = fleet.by_workload.get(each.workload) if each.workload else None
        if app and each.symptom is Symptom.PENDING and (ladder := _squeezing(scene, fleet, app)):
            each.message += " Less important Apps keep their room, as nothing squeezes the Ship."
            each.ladders.insert(0, ladder)
    return [*kept, *_homeless(scene, fleet), *_tied_to_a_ship(scene, fleet, explained)]


def _fleets_doing(scene: Scene) -> set[Ref]:
    """The workloads that were evicted, or were on a Ship that went down."""
    assert isinstance(scene.run, FleetRun)
    endings = (Reason.SHIP_DOWN, Reason.SHIP_DELETED)
    times = {event.time for event in scene.events if event.reason in endings}
    found = set()
    for event in scene.events:
        if event.reason is Reason.APP_EVICTED:
            found.add(event.subject._replace(kind="Deployment"))
        elif event.time in times and (workload := getattr(event, "workload", None)):
            found.add(workload)
    return found


def _squeezing(scene: Scene, fleet: Fleet, app: AppState) -> Ladder:
    outranks = any(each.priority < app.priority for each in fleet.apps.values())
    if not outranks or fleet.settings.squeeze.mode == "Automatic":
        return ()
    title = "Let Fleet move or evict less important Apps by itself"
    return more_ships.policy(scene.study, title, ("squeeze", "mode"), "Automatic")


def _homeless(scene: Scene, fleet: Fleet) -> Iterator[Finding]:
    study, when = scene.study, scene.trial.when
    for app in fleet.apps.values():
        if (app.home and not app.home.is_down) or app.incoming or not app.replicas:
            continue
        standing = study.standing.get(app.workload)
        was_serving = scene.trial.kind is not Kind.START and standing and standing.start
        if not was_serving and scene.trial.kind is not Kind.START:
            continue
        if app.home and app.home.phase == "Down":
            if fleet.settings.failover_after == float("inf"):
                message = f"{when}, {app.name} goes down for good: failoverAfter is never."
                title = "Move the Apps of a Ship that has been down for a minute"
                ladders = [more_ships.policy(study, title, ("failoverAfter",), "1m")]
                origin = more_ships.flagship_origin(study)
                yield Finding(app.workload, Symptom.OUTAGE, "no failover", message, origin, ladders)
            continue
        why = app.pick.summary if app.pick and not app.pick.chosen else "no Ship can take it"
        ladders = [more_ships.more_ships(study), more_ships.larger_ships(study)]
        if not was_serving:
            message = f"{when}, {app.name} has no Ship: {why}."
            cause = f"no ship{AT_START}"
            yield Finding(app.workload, Symptom.NOT_SERVING, cause, message, app.origin, ladders)
            continue
        fate = "is evicted, and stays down" if app.was_evicted else "goes down for good"
        ladders.insert(0, _squeezing(scene, fleet, app))
        message = f"{when}, {app.name} {fate}: {why}."
        yield Finding(app.workload, Symptom.OUTAGE, "no ship", message, app.origin, ladders)


def _tied_to_a_ship(scene: Scene, fleet: Fleet, explained: set[Ref]) -> Iterator[Finding]:
    for ref, cell in scene.cells.items():
        is_lost = ref in explained and ref not in fleet.by_workload and not cell.final
        if is_lost and cell.went_dark and (subject := scene.study.subjects.get(ref)):
            message = f"{scene.trial.when}, {ref.name} goes down for good: Fleet moves only Apps."
            yield Finding(ref, Symptom.OUTAGE, "no app", message, subject.origin)
