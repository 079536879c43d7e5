"""Moments at which no pod of a workload serves."""

from collections.abc import Iterator
from typing import NamedTuple

from scheduler_core.analysis.whatif import more_nodes, remedies
from scheduler_core.analysis.whatif.diagnoses.obstacles import unpinning
from scheduler_core.analysis.whatif.findings import Finding, Ladder, Symptom
from scheduler_core.analysis.whatif.study import Scene
from scheduler_core.analysis.whatif.subjects import Subject
from scheduler_core.analysis.whatif.trials import OF_ONE_NODE, ZONE_LOSSES, Kind
from scheduler_core.cluster.events import PodEvent, Status
from scheduler_core.objects.base import Origin
from scheduler_core.objects.labels import HOSTNAME, ZONE
from scheduler_core.objects.times import format_duration
from scheduler_core.objects.workloads import Deployment


class _Cause(NamedTuple):
    name: str
    clause: str
    origin: Origin | None
    ladders: list[Ladder]


def findings(scene: Scene) -> Iterator[Finding]:
    if scene.trial.kind is Kind.START:
        return
    for ref, cell in scene.cells.items():
        subject = scene.study.subjects.get(ref)
        if not (cell.went_dark and subject and subject.serving and ref in scene.study.standing):
            continue
        if cause := _cause(scene, subject):
            length = " for good" if not cell.final else ""
            if cell.recovery and scene.trial.kind in (*ZONE_LOSSES, *OF_ONE_NODE):
                length = f" and takes {format_duration(cell.recovery)} to recover"
            when = scene.trial.when.replace("After", "In")
            message = f"{when}, {ref.name} goes down{length}: {cause.clause}."
            yield Finding(ref, Symptom.OUTAGE, cause.name, message, cause.origin, cause.ladders)


def _cause(scene: Scene, subject: Subject) -> _Cause | None:
    """The subject is as it was before the trial."""
    kind, target = scene.trial.kind, scene.trial.target
    hosts = {subject.cluster.nodes.by_name[pod.node or ""] for pod in subject.serving}
    if subject.ref.kind == "Pod":
        clause = "it is a bare pod, which nothing replaces; run it from a Deployment"
        return _Cause("bare", clause, subject.origin, []) if scene.is_failure else None
    if kind is Kind.RESTART and str(subject.ref) == target and (found := _strategy(subject)):
        return found
    if kind in ZONE_LOSSES and {node.zone for node in hosts} == {target}:
        return _in_one_zone(scene, subject)
    if len(subject.serving) == 1:
        return _lone(subject)
    if kind in OF_ONE_NODE and {node.name for node in hosts} == {target}:
        clause = f"all {len(subject.serving)} of its pods run on that node"
        ladders = [remedies.spread(subject, HOSTNAME), *_elsewhere(scene, subject)]
        return _Cause("one node", clause, subject.place(), ladders)
    if kind is Kind.UPGRADE and not subject.budgets:
        clause = "it has no budget, so its pods are evicted before their successors are Ready"
        return _Cause("no budget", clause, subject.origin, [remedies.budget(subject)])
    losses = (
        event.cause
        for event in reversed(scene.events)
        if isinstance(event, PodEvent)
        and (event.workload, event.status) == (subject.ref, Status.TERMINATING)
        and event.cause
    )
    loss = next(losses, None)
    clause = f"it loses all its pods, the last because {loss}" if loss else "it loses all its pods"
    ladders = [remedies.spread(subject, ZONE), remedies.budget(subject)]
    return _Cause(f"all lost {scene.is_failure}", clause, subject.origin, ladders)


def _elsewhere(scene: Scene, subject: Subject) -> list[Ladder]:
    usable = subject.cluster.masks.selected_by(subject.spec)
    return [more_nodes.more_nodes(scene.study, [subject.spec])] if usable.sum() == 1 else []


def _strategy(subject: Subject) -> _Cause | None:
    written = subject.entry.object if subject.entry else None
    if subject.ref.kind == "StatefulSet":
        return None
    is_recreate = isinstance(written, Deployment) and written.spec.strategy.type == "Recreate"
    clause = (
        "the Recreate strategy stops all its old pods before it starts a new one"
        if is_recreate
        else "maxUnavailable lets all its pods go at once"
    )
    title = "Start each new pod before an old one stops"
    ladder = remedies.rolling(subject, title, maxSurge=1, maxUnavailable=0)
    return _Cause(
        "strategy", clause, subject.origin and subject.origin.below("spec", "strategy"), [ladder]
    )


def _lone(subject: Subject, more: str = "") -> _Cause:
    zones = subject.cluster.nodes.domains(ZONE).values
    key, word = (ZONE, "zones") if len(zones) > 1 else (HOSTNAME, "nodes")
    ladders = [remedies.replicas(subject, 2)[:1]]
    if edit := remedies.spreading(subject, key):
        ladders.append(remedies.replicas(subject, 2, edit, besides=f", spread over {word}"))
    origin = subject.origin and subject.origin.below("spec", "replicas")
    return _Cause("lone", f"only one of its pods serves{more}", origin or subject.place(), ladders)


def _in_one_zone(scene: Scene, subject: Subject) -> _Cause:
    cluster, zone = subject.cluster, scene.trial.target
    if not any(node.zone != zone for node in cluster.nodes):
        ladder = more_nodes.more_zones(scene.study, subject.spec, zone)
        origin = scene.written[next(iter(cluster.nodes)).ref].origin if ladder else None
        return _Cause("one zone", "the cluster has no other zone", origin, [ladder])
    selected = zip(cluster.nodes, cluster.masks.selected_by(subject.spec), strict=True)
    if {node.zone for node, suits in selected if suits} == {zone}:
        origin = subject.template_origin
        ladders = list(unpinning(subject, origin)) if origin else []
        field = "nodeSelector" if subject.spec.node_selector else "affinity"
        clause = f"its {field} allows no node outside that zone"
        return _Cause("pinned", clause, subject.place(field), ladders)
    if len(subject.serving) == 1:
        is_tied = subject.newest.shape.claims and not scene.cell(subject.ref).final
        return _lone(subject, ", and its volume cannot leave that zone" if is_tied else "")
    clause = f"all {len(subject.serving)} of its pods share that zone"
    return _Cause("shared zone", clause, subject.place(), [remedies.spread(subject, ZONE)])
