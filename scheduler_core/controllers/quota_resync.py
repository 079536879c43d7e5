"""Stops charging a quota for a pod that stays Terminating on a dead node."""

from scheduler_core.cluster.clock import Phase, Timer
from scheduler_core.cluster.pods import PodState
from scheduler_core.cluster.state import Cluster, Watcher

# The quota controller counts again every five minutes. This is the mean wait.
RESYNC_DELAY = 150


class QuotaResync(Watcher):
    def __init__(self, cluster: Cluster) -> None:
        self.cluster = cluster
        self._timers: dict[PodState, Timer] = {}
        cluster.watchers.append(self)

    def pod_deleted(self, pod: PodState) -> None:
        clock = self.cluster.clock
        if pod.deadline is not None and self.cluster.quotas.by_namespace.get(pod.ref.namespace):
            delay = pod.deadline - clock.now + RESYNC_DELAY
            wording = "the quota stops counting the pod {0.name}"
            self._timers[pod] = clock.after(delay, Phase.NODES, self._release, pod, wording=wording)

    pod_added_on_node = pod_deleted

    def pod_left(self, pod: PodState) -> None:
        self.cluster.clock.cancel(self._timers.pop(pod, None))

    def _release(self, pod: PodState) -> None:
        self.cluster.quotas.count(pod, is_overdue=True)
        for ref in self.cluster.quotas.by_namespace[pod.ref.namespace]:
            self.cluster.object_changed(ref)
