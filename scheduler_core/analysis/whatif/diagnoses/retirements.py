"""Services that go down because an autoscaler, or the cloud, takes their node away."""

from collections.abc import Iterator

from scheduler_core.analysis.whatif import edits, remedies
from scheduler_core.analysis.whatif.diagnoses.blackouts import Blackout, blackouts
from scheduler_core.analysis.whatif.findings import Finding, Ladder, Symptom
from scheduler_core.analysis.whatif.study import Scene
from scheduler_core.analysis.whatif.subjects import Subject, is_service
from scheduler_core.objects.base import Origin
from scheduler_core.objects.meta import Ref
from scheduler_core.provisioner.node_groups import SAFE_TO_EVICT
from scheduler_core.provisioner.pools import pool_of
from scheduler_core.scheduler.wording import all_pods


def findings(scene: Scene) -> Iterator[Finding]:
    dark = blackouts(scene)
    for subject in scene.subjects if dark else ():
        blackout = next((each for each in dark.get(subject.ref, ()) if each.retired), None)
        if blackout and is_service(subject.ref) and subject.ref.kind != "DaemonSet":
            yield _finding(scene, subject, blackout)


def _finding(scene: Scene, subject: Subject, blackout: Blackout) -> Finding:
    assert blackout.retired
    word, pool = blackout.retired.leaving, pool_of(blackout.retired)
    which = "its only serving pod" if blackout.pods == 1 else all_pods(blackout.pods)
    message = (
        f"{scene.trial.when.replace('After', 'In')}, {subject.name} goes down: "
        f"{blackout.last.cause}, which stops {which} at once. "
        "Nothing waits for a new pod to be Ready."
    )
    ladders = [remedies.budget(subject), remedies.anti_affinity(subject)]
    if len(subject.pods) == 1:
        ladders = [remedies.replicas_with_budget(subject)]
    if word in ("underutilized", "unneeded"):
        ladders += [_opting_out(subject, pool), _only_when_empty(scene, pool)]
    return Finding(subject.ref, Symptom.RETIRED, word, message, subject.origin, ladders)


def _opting_out(subject: Subject, pool: Ref | None) -> Ladder:
    karpenter, spec = subject.plane.capacity.karpenter, subject.template_origin
    rules = karpenter.pools.rules.get(pool) if karpenter and pool else None
    key, value = (rules.opt_outs[0], "true") if rules else (SAFE_TO_EVICT, "false")
    if not spec:
        return ()
    field = Origin(spec.document, (*spec.path[:-1], "metadata", "annotations", key))
    return edits.once(
        f'Keep its nodes: annotate its pods {key}: "{value}"', edits.put(field, value)
    )


def _only_when_empty(scene: Scene, pool: Ref | None) -> Ladder:
    written = scene.written.get(pool) if pool and pool.kind == "NodePool" else None
    if not (written and written.origin):
        return ()
    field = written.origin.below("spec", "disruption", "consolidationPolicy")
    title = f"Let the pool {written.object.name} remove only empty nodes, and pay for the slack"
    return edits.once(title, edits.put(field, "WhenEmpty"))
