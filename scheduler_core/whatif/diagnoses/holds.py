"""What keeps a workload's lost pods from coming back."""

import math

from scheduler_core.cluster.nodes import NodeState
from scheduler_core.cluster.pods import PodState
from scheduler_core.controllers.node_lifecycle import is_eviction_taint
from scheduler_core.controllers.waits import wait_for
from scheduler_core.objects.taints import Taint, untolerated
from scheduler_core.whatif.diagnoses.tied_volumes import tied_volume
from scheduler_core.whatif.findings import Why
from scheduler_core.whatif.wording import sentence, spoken
from scheduler_core.whatif.workload_views import WorkloadView

FENCE = "Delete a dead Node, or give it the out-of-service taint, as a node health check does."
LIMIT_TOLERATION = "Give the toleration a short tolerationSeconds."


def hold_on(view: WorkloadView) -> Why | None:
    """`view` is from the end of the trial."""
    holds = [
        _hold(view, pod) for pod in view.pods if not pod.serving and not _is_replaced(view, pod)
    ]
    return next(filter(None, holds), None)


def tolerated_for(pod: PodState, taint: Taint) -> float:
    """In seconds."""
    rule = next((each for each in pod.shape.spec.tolerations if each.tolerates(taint)), None)
    seconds = rule.toleration_seconds if rule else 0
    return math.inf if seconds is None else seconds


def toleration_hold(pod: PodState, node: NodeState) -> Why:
    """Why the pod is on a node with an eviction taint. The text is a clause."""
    if pod.phase == "Pending" and not untolerated(node.taints, pod.shape.spec.tolerations):
        text = "it tolerates NoSchedule taints, so the scheduler puts new pods on the dead node"
        return Why("returnsToDeadNode", text, "Tolerate only the taints that it needs.")
    seconds = min(tolerated_for(pod, each) for each in node.taints if is_eviction_taint(each))
    length = "good" if seconds == math.inf else spoken(seconds)
    return Why("tolerates", f"it tolerates a dead node's taint for {length}", LIMIT_TOLERATION)


def _is_replaced(view: WorkloadView, pod: PodState) -> bool:
    return pod.is_terminating and not view.has_stable_identities


def _hold(view: WorkloadView, pod: PodState) -> Why | None:
    if (volume := tied_volume(view, pod)) and volume.is_out_of_reach:
        return volume.why(sentence(volume.clause))
    if pod.node is None:
        summary = view.plane.scheduler.explain(pod, sample=()).summary
        return Why("pending", f"Its new pod stays Pending: {summary}.")
    node = view.cluster.nodes.by_name.get(pod.node)
    if node and node.reporting:
        wait = wait_for(pod, view.cluster)
        return Why(wait.reason.name, f"Its new pod does not serve: {wait}.")
    if pod.is_terminating:
        text = "Its pod stays Terminating on the dead node, and no new pod starts until it is gone."
        return Why("identity", text, FENCE)
    if node and any(map(is_eviction_taint, node.taints)):
        why = toleration_hold(pod, node)
        return why._replace(text=f"No pod starts on another node: {why.text}.")
    return Why("halted", "Kubernetes stops evicting pods when so many nodes are down.")
