"""Moments at which no pod of a workload serves."""

from collections.abc import Iterator
from typing import NamedTuple

from scheduler_core.analysis.whatif import edits, more_nodes, remedies
from scheduler_core.analysis.whatif.diagnoses.blackouts import blackouts
from scheduler_core.analysis.whatif.diagnoses.obstacles import unpinning
from scheduler_core.analysis.whatif.diagnoses.supply import written_pool
from scheduler_core.analysis.whatif.findings import Finding, Ladder, Symptom
from scheduler_core.analysis.whatif.study import Scene
from scheduler_core.analysis.whatif.subjects import Subject
from scheduler_core.analysis.whatif.trials import OF_ONE_NODE, ZONE_LOSSES, Kind
from scheduler_core.cluster.events import PodEvent, Status
from scheduler_core.objects.base import Origin
from scheduler_core.objects.labels import HOSTNAME, ZONE
from scheduler_core.objects.times import format_duration
from scheduler_core.objects.workloads import Deployment
from scheduler_core.provisioner.pools import pool_of
from scheduler_core.scheduler.wording import all_pods, domain_word


class _Cause(NamedTuple):
    name: str
    clause: str
    origin: Origin | None
    ladders: list[Ladder]


def findings(scene: Scene) -> Iterator[Finding]:
    if scene.trial.kind is Kind.START:
        return
    dark = blackouts(scene)
    for ref, cell in scene.cells.items():
        subject = scene.study.subjects.get(ref)
        if not (cell.went_dark and subject and subject.serving and ref in scene.study.standing):
            continue
        if ref in dark and all(each.retired or each.is_oom_kill for each in dark[ref]):
            continue  # those have findings of their own
        if cause := _cause(scene, subject):
            length = " for good" if not cell.final else ""
            if cell.recovery and scene.trial.kind in (*ZONE_LOSSES, *OF_ONE_NODE):
                length = f" and takes {format_duration(cell.recovery)} to recover"
            when = scene.trial.when.replace("After", "In")
            message = f"{when}, {ref.name} goes down{length}: {cause.clause}."
            if subject.plane.capacity.is_elastic and _is_frozen(scene):
                message += " With every node down, no pod is evicted, so no node is launched."
            yield Finding(ref, Symptom.OUTAGE, cause.name, message, cause.origin, cause.ladders)


def _is_frozen(scene: Scene) -> bool:
    nodes = [node for plane in scene.run.planes for node in plane.cluster.nodes]
    return bool(nodes) and not any(node.ready for node in nodes)


def _cause(scene: Scene, subject: Subject) -> _Cause | None:
    """The subject is as it was before the trial."""
    kind, target = scene.trial.kind, scene.trial.target
    hosts = {subject.cluster.nodes.by_name[pod.node or ""] for pod in subject.serving}
    if subject.ref.kind == "Pod":
        clause = "it is a bare pod, which nothing replaces; run it from a Deployment"
        return _Cause("bare", clause, subject.origin, []) if scene.is_failure else None
    if kind is Kind.RESTART and str(subject.ref) == target and (found := _strategy(subject)):
        return found
    if subject.ref.kind == "DaemonSet":
        return None  # it serves its nodes, and goes with them
    if kind in ZONE_LOSSES and {node.zone for node in hosts} == {target}:
        return _in_one_zone(scene, subject)
    if len(subject.serving) == 1:
        return _lone(subject)
    if kind in OF_ONE_NODE and {node.name for node in hosts} == {target}:
        return _on_one_node(scene, subject)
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


def _on_one_node(scene: Scene, subject: Subject) -> _Cause:
    clause = f"{all_pods(len(subject.serving))} run on that node"
    ladders = [remedies.spread(subject, HOSTNAME), remedies.anti_affinity(subject)]
    if subject.cluster.masks.selected_by(subject.spec).sum() == 1:
        ladders.append(more_nodes.more_nodes(scene.study, [subject.spec]))
    return _sole_domain(subject, HOSTNAME, _Cause("one node", clause, subject.place(), ladders))


def _sole_domain(subject: Subject, key: str, cause: _Cause) -> _Cause:
    """Tells why a hard spread did not help, where nodes come on demand."""
    origin, word = subject.template_origin, domain_word(key)
    for index, each in enumerate(subject.spec.topology_spread_constraints):
        if origin and each.is_hard and each.topology_key == key and not each.min_domains:
            if not subject.plane.capacity.is_elastic or subject.domains_of(key) > 1:
                break
            clause = (
                f"{cause.clause}. Its spread sees only one {word}, which has no skew, so no pod "
                "was Pending and no node was launched"
            )
            field = origin.below(remedies.SPREAD, index)
            ladder = edits.once(
                f"Ask for a second {word}: minDomains: 2", edits.put(field.below("minDomains"), 2)
            )
            return _Cause(cause.name, clause, field, [ladder, *cause.ladders[1:]])
    return cause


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
    ladders = [remedies.replicas(subject, 2, 1)]
    if edit := remedies.spreading(subject, key):
        ladders.append(remedies.replicas(subject, 2, also=[edit], besides=f", spread over {word}"))
    origin = remedies.replicas_origin(subject)
    return _Cause("lone", f"only one of its pods serves{more}", origin or subject.place(), ladders)


def _in_one_zone(scene: Scene, subject: Subject) -> _Cause:
    cluster, zone = subject.cluster, scene.trial.target
    capacity = subject.plane.capacity
    can_leave = bool(capacity.zones_for(subject.newest.shape) - {zone})
    host = cluster.nodes.by_name[subject.serving[0].node or ""]
    pool = written_pool(scene.study, pool_of(host))
    if pool and not can_leave and (ladders := list(pool.unbound(ZONE))):
        clause = f"the pool {pool.pool.name} launches in no other zone"
        line = next(at for at, key in pool.requirements.items() if key == ZONE)
        return _Cause("pool's zone", clause, line, ladders)
    if not ({node.zone for node in cluster.nodes} | capacity.zones()) - {zone}:
        ladder = more_nodes.more_zones(scene.study, subject.spec, zone)
        entry = scene.written.get(host.ref)
        origin = entry.origin if entry else scene.study.scenario.settings_origin
        return _Cause("one zone", "the cluster has no other zone", origin, [ladder])
    selected = zip(cluster.nodes, cluster.masks.selected_by(subject.spec), strict=True)
    if {node.zone for node, suits in selected if suits} == {zone} and not can_leave:
        origin = subject.template_origin
        ladders = list(unpinning(subject, origin)) if origin else []
        field = "nodeSelector" if subject.spec.node_selector else "affinity"
        clause = f"its {field} allows no node outside that zone"
        return _Cause("pinned", clause, subject.place(field), ladders)
    if len(subject.serving) == 1:
        is_tied = subject.newest.shape.claims and not scene.cell(subject.ref).final
        return _lone(subject, ", and its volume cannot leave that zone" if is_tied else "")
    clause = f"{all_pods(len(subject.serving))} share that zone"
    cause = _Cause("shared zone", clause, subject.place(), [remedies.spread(subject, ZONE)])
    return _sole_domain(subject, ZONE, cause)
