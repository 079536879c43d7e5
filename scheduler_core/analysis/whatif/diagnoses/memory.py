"""Pods that use more memory than their limit, or than their node has."""

from collections.abc import Iterator

from scheduler_core.analysis.whatif import remedies, resizing
from scheduler_core.analysis.whatif.findings import AT_START, Finding, Symptom
from scheduler_core.analysis.whatif.study import Scene
from scheduler_core.analysis.whatif.subjects import Subject
from scheduler_core.analysis.whatif.trials import Kind
from scheduler_core.cluster.events import Event, PodEvent, Reason
from scheduler_core.cluster.usage import limit_of
from scheduler_core.controllers.memory_pressure import LOW_ON_MEMORY
from scheduler_core.objects.meta import Ref
from scheduler_core.objects.quantities import MEMORY


def _first_losses(events: list[Event]) -> dict[tuple[Ref, Reason], PodEvent]:
    return {
        (event.workload or event.subject, event.reason): event
        for event in reversed(events)
        if event.reason is Reason.OOM_KILLED or event.message == LOW_ON_MEMORY
        if isinstance(event, PodEvent)
    }


def findings(scene: Scene) -> Iterator[Finding]:
    if not any(plane.meter.demands for plane in scene.run.planes):
        return
    is_start = scene.trial.kind is Kind.START
    known = {} if is_start else _first_losses(scene.study.events)
    subjects = scene.study.subjects | {each.ref: each for each in scene.subjects}
    for (ref, reason), event in _first_losses(scene.events).items():
        if (ref, reason) not in known and (subject := subjects.get(ref)):
            diagnosis = _killed if reason is Reason.OOM_KILLED else _evicted
            finding = diagnosis(scene, subject, event)
            finding.cause += AT_START * is_start
            yield finding


def _killed(scene: Scene, subject: Subject, event: PodEvent) -> Finding:
    message = f"{scene.trial.when}, {event.subject.name} is OOM-killed: {event.cause}."
    ladders = [resizing.memory_limit(subject, limit_of(subject.spec, MEMORY) or 0)]
    demand = subject.plane.meter.demands.get(subject.ref)
    if demand and demand.total_memory:
        ladders.append(remedies.replicas(subject, len(subject.pods) + 1, len(subject.pods) + 3))
        if scene.cell(subject.ref).went_dark:
            message += f" Each kill puts more load on the rest, and {subject.name} goes down."
    origin = subject.place(*resizing.field_of(subject, "limits", MEMORY))
    return Finding(subject.ref, Symptom.OUT_OF_MEMORY, "limit", message, origin, ladders)


def _evicted(scene: Scene, subject: Subject, event: PodEvent) -> Finding:
    message = (
        f"{scene.trial.when}, the kubelet evicts {event.subject.name}: {event.cause}. "
        "The scheduler goes by requests, and put more on that node than it can bear."
    )
    ladders = [resizing.fitted(subject, MEMORY)]
    origin = subject.place(*resizing.field_of(subject, "requests", MEMORY))
    return Finding(subject.ref, Symptom.OUT_OF_MEMORY, "node", message, origin, ladders)
