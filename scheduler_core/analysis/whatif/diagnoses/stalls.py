"""Drains and rollouts that cannot finish."""

from collections.abc import Iterator

from scheduler_core.analysis.whatif import edits, remedies
from scheduler_core.analysis.whatif.diagnoses.obstacles import obstacle
from scheduler_core.analysis.whatif.findings import Finding, Ladder, Symptom
from scheduler_core.analysis.whatif.study import Scene
from scheduler_core.analysis.whatif.subjects import Subject
from scheduler_core.cluster.pods import PodState
from scheduler_core.controllers.base import Stuck, holdup
from scheduler_core.objects.base import Origin


def findings(scene: Scene) -> Iterator[Finding]:
    for subject in scene.subjects if scene.stalls else ():
        stuck, pod = scene.stalls.get(subject.ref, (None, None))
        before = scene.study.subjects.get(subject.ref)
        if pod:
            yield _drain(scene, subject, pod)
        # A workload that cannot start cannot roll either, and has its finding already.
        elif stuck and not (scene.is_failure and before and not before.serving):
            yield _rollout(scene, subject, stuck)


def _rollout(scene: Scene, subject: Subject, stuck: Stuck) -> Finding:
    message, origin, ladders = f"{stuck.message}.", subject.origin, list[Ladder]()
    if subject.pending:
        found = obstacle(scene.study, subject)
        _, waits, bound = stuck.message.partition(", and maxUnavailable")
        message = (
            f"A rollout of {subject.name} cannot finish. "
            f"Its new pod stays Pending: {found.summary}."
            + (f" And maxUnavailable{bound}." if waits else "")
        )
        title = "Let one old pod go first: maxUnavailable: 1"
        ladders = [remedies.rolling(subject, title, maxUnavailable=1), *found.ladders]
        origin = found.origin
    return Finding(subject.ref, Symptom.STUCK, "rollout", message, origin, ladders)


def _drain(scene: Scene, subject: Subject, pod: PodState) -> Finding:
    budgets = subject.cluster.budgets
    covering = budgets.covering(pod.shape)
    written = [scene.written.get(each.object.ref) for each in covering]
    origins = [each.origin for each in written if each and each.origin]
    refusal = budgets.refusal(pod)
    clause = (
        f"{pod.name} cannot be evicted, as {refusal}" if refusal else holdup(pod, subject.cluster)
    )
    message, ladders = f"A drain of {pod.node} cannot finish: {clause}.", list[Ladder]()
    if len(covering) > 1 and len(origins) == len(covering):
        ladders = [_only(index, subject, origins) for index in range(len(origins))]
    elif refusal and origins:
        ladders = list(_eased(subject, pod, origins[0]))
    if subject.pending:
        found = obstacle(scene.study, subject)
        message += f" Another of its pods stays Pending: {found.summary}."
        ladders = [*found.ladders, *ladders]
    origin = subject.place()
    if origins:
        is_floor = covering[-1].object.spec.min_available is not None
        origin = origins[-1].below("spec", "minAvailable" if is_floor else "maxUnavailable")
    return Finding(subject.ref, Symptom.STUCK, "drain", message, origin, ladders)


def _only(kept: int, subject: Subject, origins: list[Origin]) -> Ladder:
    others = [each for index, each in enumerate(origins) if index != kept]
    last_first = sorted(others, key=lambda each: (each.document, each.path), reverse=True)
    title = f"Keep only the budget {subject.budgets[kept].object.name}"
    return edits.once(title, *map(edits.remove, last_first))


def _eased(subject: Subject, pod: PodState, budget: Origin) -> Iterator[Ladder]:
    spec = budget.below("spec")
    if not pod.is_healthy:
        change = edits.put(spec.below("unhealthyPodEvictionPolicy"), "AlwaysAllow")
        yield edits.once("Set unhealthyPodEvictionPolicy: AlwaysAllow", change)
        return
    yield remedies.replicas(subject, max(subject.floor, len(subject.pods)) + 1)
    yield edits.once(
        "Let the budget give up one pod: maxUnavailable: 1",
        edits.put(spec.below("maxUnavailable"), 1),
        edits.drop(spec.below("minAvailable")),
    )
