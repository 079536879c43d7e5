"""Pods that are not serving when all has come to rest."""

from collections.abc import Iterator

from scheduler_core.analysis.whatif.diagnoses.obstacles import obstacle
from scheduler_core.analysis.whatif.findings import AT_START, Finding, Symptom
from scheduler_core.analysis.whatif.study import Scene
from scheduler_core.analysis.whatif.subjects import Subject, is_service
from scheduler_core.analysis.whatif.trials import Kind
from scheduler_core.controllers.base import holdup
from scheduler_core.controllers.daemon_set import target_of
from scheduler_core.scheduler.wording import plural

_VOLUME_FILTERS = ("VolumeBinding", "VolumeZone")


def findings(scene: Scene) -> Iterator[Finding]:
    for subject in scene.subjects:
        if _is_news(scene, subject):
            yield from _pending(scene, subject)
    if scene.trial.kind is Kind.START:
        yield from _refused(scene)
        yield from filter(None, map(_unready, scene.subjects))


def _is_news(scene: Scene, subject: Subject) -> bool:
    before = scene.study.subjects.get(subject.ref)
    if not subject.pending or subject.ref in scene.stalls:
        return False
    if scene.trial.kind is not Kind.START and before and before.pending:
        return False
    if subject.ref.kind == "DaemonSet":  # its pod waits for a dead node as a matter of course
        node = subject.cluster.nodes.by_name.get(target_of(subject.pending[-1]) or "")
        return bool(node and node.reporting)
    return True


def _pending(scene: Scene, subject: Subject) -> Iterator[Finding]:
    found, count = obstacle(scene.study, subject), len(subject.pending)
    what = f"{plural(count, 'pod')} of {subject.name} stay{'s' * (count == 1)}"
    if subject.ref.kind == "Pod":
        what = f"the pod {subject.name} stays"
    message = f"{scene.trial.when}, {what} Pending: {found.summary}."
    if found.plugin in _VOLUME_FILTERS and scene.is_failure:
        if not subject.serving:
            return  # the outage tells it
        message += " A volume cannot leave its zone, so the other replicas must carry the load."
    cause = found.plugin + AT_START * (scene.trial.kind is Kind.START)
    yield Finding(subject.ref, Symptom.PENDING, cause, message, found.origin, found.ladders)


def _refused(scene: Scene) -> Iterator[Finding]:
    for plane in scene.run.planes:
        for each in plane.workloads.with_children():
            if each.refusal:
                message = f"{each.workload.name} cannot create its pods: {each.refusal}."
                yield Finding(each.workload, Symptom.NOT_SERVING, "refused", message, each.origin)


def _unready(subject: Subject) -> Finding | None:
    idle = [p for p in subject.pods if p.node and p.is_active and not p.serving and not p.timer]
    if not idle or idle[0].is_crashing or not is_service(subject.ref):
        return None
    message = (
        f"Before any failure, {plural(len(idle), 'pod')} of {subject.name} "
        f"{'does' if len(idle) == 1 else 'do'} not serve: {holdup(idle[0], subject.cluster)}."
    )
    return Finding(subject.ref, Symptom.NOT_SERVING, "unready", message, subject.place())
