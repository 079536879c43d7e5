"""HorizontalPodAutoscalers that do not add the pods that the load asks for."""

from collections.abc import Iterator

from scheduler_core.analysis.whatif import edits, remedies, resizing
from scheduler_core.analysis.whatif.findings import Finding, Ladder, Remedy, Symptom
from scheduler_core.analysis.whatif.study import Scene
from scheduler_core.analysis.whatif.subjects import Subject
from scheduler_core.analysis.whatif.trials import Kind
from scheduler_core.cluster.events import Reason
from scheduler_core.controllers.horizontal_autoscaler import HorizontalAutoscaler
from scheduler_core.controllers.replica_calculator import lacks_request
from scheduler_core.objects.autoscalers import Aim
from scheduler_core.objects.base import Origin
from scheduler_core.objects.quantities import CPU, MEMORY

_MODEST = {CPU: 100, MEMORY: 128 * 2**20}
_SILENT_FAILURES = (Kind.ZONE_FAILS, Kind.NODE_FAILS)


def findings(scene: Scene) -> Iterator[Finding]:
    for subject in scene.subjects:
        if (scaler := subject.autoscaler) and (origin := subject.autoscaler_origin):
            if scene.trial.kind is Kind.START:
                yield from _blind(subject, scaler)
            yield from _at_its_maximum(scene, subject, scaler, origin)
            if scene.trial.kind in _SILENT_FAILURES:
                yield from _waiting(scene, subject, scaler, origin)


def _blind(subject: Subject, scaler: HorizontalAutoscaler) -> Iterator[Finding]:
    for aim in scaler.object.aims():
        if aim.is_percentage and lacks_request(subject.newest, aim.resource):
            message = (
                f"The autoscaler of {subject.name} cannot act on {aim.resource}: its target is a "
                "percentage of the request, and a container requests none."
            )
            origin = subject.place(*resizing.field_of(subject, "requests", aim.resource))
            ladders = [_requesting(subject, aim)]
            yield Finding(subject.ref, Symptom.IDLE_RULE, aim.resource, message, origin, ladders)


def _requesting(subject: Subject, aim: Aim) -> Ladder:
    if not (origin := subject.template_origin):
        return ()
    spec, resource, use = subject.spec, aim.resource, subject.peak_use(aim.resource)
    amount = resizing.fitting_request(subject, resource, use) if use else _MODEST[resource]
    text = resizing.written(resource, amount)
    changes = (
        edits.put(origin.below(field, index, "resources", "requests", resource), text)
        for field, group in (
            ("containers", spec.containers),
            ("initContainers", spec.init_containers),
        )
        for index, each in enumerate(group)
        if (field == "containers" or each.is_sidecar) and not each.resources.requests.get(resource)
    )
    return edits.once(f"Request {resource} for each container, such as {text}", *changes)


def _at_its_maximum(
    scene: Scene, subject: Subject, scaler: HorizontalAutoscaler, origin: Origin
) -> Iterator[Finding]:
    hold, most = scaler.holds.get("maximum"), scaler.object.spec.max_replicas
    before = scene.study.subjects.get(subject.ref) if scene.trial.kind is not Kind.START else None
    if not hold or (before and before.autoscaler and "maximum" in before.autoscaler.holds):
        return
    message = (
        f"{scene.trial.when}, the autoscaler of {subject.name} stops at its maxReplicas of "
        f"{most}, and wants {hold.reading.replicas}: {hold.reading}."
    )
    field = origin.below("spec", "maxReplicas")
    ladder = tuple(
        Remedy(f"Raise maxReplicas to {count}", (edits.put(field, count),))
        for count in (hold.reading.replicas * halves // 2 for halves in (2, 3, 4, 8))
    )
    yield Finding(subject.ref, Symptom.OVERLOADED, "maximum", message, field, [ladder])


def _waiting(
    scene: Scene, subject: Subject, scaler: HorizontalAutoscaler, origin: Origin
) -> Iterator[Finding]:
    """The survivors need more than they request, and no pod comes to help."""
    hold = scaler.holds.get("doubt")
    if not hold or hold.time < scene.study.at or not hold.reading.aim.is_percentage:
        return
    reading, ref = hold.reading, scaler.object.ref
    has_scaled = any(e.reason is Reason.RESCALED and e.subject == ref for e in scene.events)
    if has_scaled or reading.level <= max(100, reading.aim.amount):
        return
    message = (
        f"{scene.trial.when}, the survivors of {subject.name} use more than they request, and its "
        f"autoscaler adds no pod: {reading}, but {reading.doubt}."
    )
    count = scene.cell(subject.ref).start
    enough = -(-count * reading.level // 100) + 2  # with some over, as pods never divide evenly
    ladders = [remedies.replicas(subject, count + 1, enough - count)]
    field = origin.below("spec", "minReplicas")
    yield Finding(subject.ref, Symptom.OVERLOADED, "doubt", message, field, ladders)
