"""The end of a node: it is drained through the Eviction API, and then it is gone."""

import math
from typing import NamedTuple

from scheduler_core.cluster.clock import Phase, Purpose, Timer
from scheduler_core.cluster.events import Reason
from scheduler_core.cluster.nodes import NodeState
from scheduler_core.cluster.pods import PodState
from scheduler_core.cluster.state import Cluster, NodeChange
from scheduler_core.controllers.drain import Drain, stays_on_its_node
from scheduler_core.objects.taints import Taint, untolerated

DISRUPTED = Taint(key="karpenter.sh/disrupted", effect="NoSchedule")
TO_BE_DELETED = Taint(key="ToBeDeletedByClusterAutoscaler", effect="NoSchedule")
STUCK_AFTER = 60
"""Seconds past its grace period after which a pod on a dead node is waited for no more."""


class Dismissal(NamedTuple):
    """Why a node must go, and on what terms."""

    word: str
    cause: str
    """Completes "the pod is evicted because ..."."""
    taint: Taint = DISRUPTED
    limit: float = math.inf
    """Seconds after which it goes, drained or not."""
    opt_outs: tuple[str, ...] = ()


def opt_out_of(pod: PodState, annotations: tuple[str, ...]) -> str | None:
    found = (key for key in annotations if pod.annotations.get(key, "").lower() == "true")
    return next(found, None) if pod.is_active else None


def mark(
    cluster: Cluster, node: NodeState, dismissal: Dismissal, reason: Reason, message: str
) -> None:
    node.leaving = dismissal.word
    if dismissal.taint not in node.taints:
        node.taints = (*node.taints, dismissal.taint)
    cluster.node_changed(node, NodeChange.TAINTED, reason, message)


class Termination(Drain):
    def __init__(self, cluster: Cluster, node: NodeState, dismissal: Dismissal) -> None:
        super().__init__(cluster, [node.name])
        self._node, self._dismissal = node, dismissal
        self._limit: Timer | None = None
        self._end_within(dismissal.limit)

    def _end_within(self, seconds: float) -> None:
        clock = self.cluster.clock
        if clock.now + seconds < (self._limit.time if self._limit else math.inf):
            clock.cancel(self._limit)
            self._limit = clock.after(
                seconds, Phase.CONTROLLERS, self._terminate, purpose=Purpose.WAIT
            )

    def _stays(self, pod: PodState) -> bool:
        """One that tolerates the taint would only come back."""
        tolerations = pod.shape.spec.tolerations
        return stays_on_its_node(pod) or not untolerated([self._dismissal.taint], tolerations)

    def _evict(self, pod: PodState, node: str) -> str | None:
        if annotation := opt_out_of(pod, self._dismissal.opt_outs):
            return f"it has the annotation {annotation}"
        message = f"Evicted pod: {self._dismissal.word.capitalize()}"
        return self.cluster.evict(pod, Reason.EVICTED, message, self._dismissal.cause)

    def node_changed(self, node: NodeState, change: NodeChange) -> None:
        if node is self._node and change & (NodeChange.REPORTING | NodeChange.REMOVED):
            self._work_after(0)

    def _work(self) -> None:
        if self.cluster.nodes.by_name.get(self._node.name) is not self._node:
            self._terminate()
            return
        super()._work()
        deadlines = [pod.deadline for pod in self._remaining or ()]
        if deadlines and None not in deadlines and not self._node.reporting:
            latest = max(each or 0 for each in deadlines)
            self._end_within(max(latest + STUCK_AFTER - self.cluster.clock.now, 0))

    def _drained(self, node: str) -> None:
        self._end_within(0)

    def _terminate(self) -> None:
        cluster, node = self.cluster, self._node
        cluster.clock.cancel(self._limit)
        self.stop()
        if cluster.nodes.by_name.get(node.name) is node:
            for pod in list(cluster.pods_on[node.name]):
                cluster.remove_pod(
                    pod, Reason.POD_GONE, "It goes with its node", f"{node.name} is terminated"
                )
            cluster.remove_node(node)
