"""Pods that stay on a dead node, and are never replaced."""

from collections.abc import Iterator

from scheduler_core.analysis.whatif import edits
from scheduler_core.analysis.whatif.findings import Finding, Symptom
from scheduler_core.analysis.whatif.study import Scene
from scheduler_core.analysis.whatif.subjects import Subject, is_service
from scheduler_core.cluster.admission import DEFAULT_TOLERATION_SECONDS
from scheduler_core.cluster.events import Reason
from scheduler_core.cluster.nodes import NodeState
from scheduler_core.cluster.pods import PodState
from scheduler_core.controllers.node_lifecycle import is_eviction_taint
from scheduler_core.objects.taints import NOT_READY, UNREACHABLE
from scheduler_core.simulation.endings import Why

_FENCING = edits.once(
    "Mark dead nodes out-of-service after 5 minutes, as a node health check does",
    edits.setting(("outOfServiceAfter",), "5m"),
)


def findings(scene: Scene) -> Iterator[Finding]:
    if scene.run.ending and scene.run.ending.why is Why.UNTIL and scene.run.until is not None:
        return  # their time may yet come
    for subject in scene.subjects:
        if subject.ref.kind in ("DaemonSet", "Pod") or not is_service(subject.ref):
            continue
        for pod in subject.pods:
            node = subject.cluster.nodes.by_name.get(pod.node or "")
            if node and not node.ready and (finding := _finding(scene, subject, pod, node)):
                yield finding
                break


def _finding(scene: Scene, subject: Subject, pod: PodState, node: NodeState) -> Finding | None:
    def found(cause: str, clause: str, *path: str) -> Finding:
        message = f"{scene.trial.when}, {pod.name} is never replaced: {clause}."
        return Finding(subject.ref, Symptom.STRANDED, cause, message, subject.place(*path))

    if pod.is_terminating:
        if subject.ref.kind != "StatefulSet":
            return None
        finding = found(
            "identity",
            f"it stays Terminating, as the kubelet of {node.name} cannot confirm its end, and a "
            "StatefulSet waits for that. Deleting the Node, or the out-of-service taint, frees it",
        )
        finding.origin, finding.ladders = subject.origin, [_FENCING]
        return finding
    if any(map(is_eviction_taint, node.taints)):
        finding = found("tolerates", "it tolerates a dead node's taint for good", "tolerations")
        if origin := subject.template_origin:
            limits = (
                {"key": key, "operator": "Exists", "effect": "NoExecute"}
                | {"tolerationSeconds": DEFAULT_TOLERATION_SECONDS}
                for key in (NOT_READY, UNREACHABLE)
            )
            # The first toleration that matches is the one that counts.
            changes = (edits.prepend(origin.below("tolerations"), each) for each in limits)
            finding.ladders = [edits.once("Tolerate a dead node for only 5 minutes", *changes)]
            for index, each in enumerate(subject.spec.tolerations):
                if not each.key:
                    change = edits.drop(origin.below("tolerations", index))
                    finding.ladders.append(edits.once("Do not tolerate every taint", change))
        return finding
    halts = [each for each in scene.events if each.reason is Reason.ZONE_DISRUPTED]
    if not halts or not any(each.ready for each in subject.cluster.nodes):
        return None
    halt = halts[-1].message
    clause = (
        f"{halt[0].lower()}{halt[1:]}. That is by design: it suspects the network, not the nodes"
    )
    return found("halted", clause)
