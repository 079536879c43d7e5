"""Deletes the pods that do not tolerate a NoExecute taint. Disruption budgets do not apply."""

from scheduler_core.cluster.clock import Phase, Timer
from scheduler_core.cluster.events import Reason
from scheduler_core.cluster.nodes import NodeState
from scheduler_core.cluster.pods import PodState
from scheduler_core.cluster.state import Cluster, NodeChange, Watcher
from scheduler_core.objects.taints import Taint
from scheduler_core.objects.times import format_duration


def _time_left(pod: PodState, taints: list[Taint]) -> tuple[int, str] | None:
    """The seconds until the pod is evicted, and the reason. None if it is never evicted."""
    limits = []
    for taint in taints:
        toleration = next(
            (each for each in pod.shape.spec.tolerations if each.tolerates(taint)), None
        )
        if toleration is None:
            return 0, f"it does not tolerate the taint {taint}"
        if (seconds := toleration.toleration_seconds) is not None:
            seconds = min(max(seconds, 0), 2**31)
            short_key = taint.key.removeprefix("node.kubernetes.io/")
            limits.append(
                (seconds, f"it tolerated the taint {short_key} for only {format_duration(seconds)}")
            )
    return min(limits, default=None)


class TaintEviction(Watcher):
    def __init__(self, cluster: Cluster) -> None:
        self.cluster = cluster
        self.countdowns: dict[PodState, Timer] = {}
        cluster.watchers.append(self)

    def node_changed(self, node: NodeState, change: NodeChange) -> None:
        if change & (NodeChange.TAINTED | NodeChange.UNTAINTED | NodeChange.ADDED):
            for pod in self.cluster.pods_on[node.name]:
                self._schedule_eviction(pod, node)

    def pod_bound(self, pod: PodState) -> None:
        if pod.node and (node := self.cluster.nodes.by_name.get(pod.node)) and node.taints:
            self._schedule_eviction(pod, node)

    pod_added_on_node = pod_bound

    def pod_deleted(self, pod: PodState) -> None:
        self.cluster.clock.cancel(self.countdowns.pop(pod, None))

    def pod_left(self, pod: PodState) -> None:
        if pod.gone:
            self.pod_deleted(pod)

    def due(self, pod: PodState) -> float | None:
        """When the pod will be evicted, if nothing changes."""
        return timer.time if (timer := self.countdowns.get(pod)) else None

    def _schedule_eviction(self, pod: PodState, node: NodeState) -> None:
        left = _time_left(pod, [taint for taint in node.taints if taint.effect == "NoExecute"])
        # A countdown that has begun is not started again by a further taint.
        if left is None or left[0] == 0:
            self.pod_deleted(pod)
        if left and pod not in self.countdowns and not pod.is_terminating:
            seconds, cause = left
            wording = "the toleration of the pod {0.name} runs out"
            self.countdowns[pod] = self.cluster.clock.after(
                seconds, Phase.NODES, self._evict, pod, cause, wording=wording
            )

    def _evict(self, pod: PodState, cause: str) -> None:
        self.cluster.delete_pod(
            pod, Reason.TAINT_EVICTION, f"Marking for deletion Pod {pod.key}", cause
        )
