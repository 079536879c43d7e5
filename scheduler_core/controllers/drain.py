"""`kubectl drain`: one node after another, evict its pods and wait until they are gone."""

from scheduler_core.cluster.clock import Phase, Timer
from scheduler_core.cluster.events import Reason
from scheduler_core.cluster.pods import PodState
from scheduler_core.cluster.state import Cluster, Watcher
from scheduler_core.controllers.base import Stuck, holdup
from scheduler_core.descheduler.default_evictor import MIRROR
from scheduler_core.objects.meta import Ref

RETRY_PERIOD = 5


def _stays(pod: PodState) -> bool:
    return MIRROR in pod.annotations or (
        pod.owner is not None and pod.owner.ref.kind == "DaemonSet"
    )


class Drain(Watcher):
    """kubectl asks again every five seconds. That can only help after a change, so this waits for one."""

    def __init__(self, cluster: Cluster, nodes: list[str]) -> None:
        self.cluster = cluster
        self._nodes = list(nodes)
        self._remaining: list[PodState] | None = None
        self._refusals: dict[PodState, str] = {}
        self._began = cluster.clock.now
        self._timer: Timer | None = None
        cluster.watchers.append(self)
        self._work_after(0)

    def _work_after(self, delay: float) -> None:
        clock = self.cluster.clock
        if not self._timer or self._timer.time > clock.now + delay:
            clock.cancel(self._timer)
            self._timer = clock.after(delay, Phase.CONTROLLERS, self._work)

    def _retry(self) -> None:
        if self._refusals:
            self._work_after(RETRY_PERIOD - (self.cluster.clock.now - self._began) % RETRY_PERIOD)

    def pod_readiness_changed(self, pod: PodState) -> None:
        if not pod.is_routine:
            self._retry()

    pod_added = pod_deleted = pod_readiness_changed

    def object_changed(self, ref: Ref) -> None:
        if ref.kind == "PodDisruptionBudget":
            self._retry()

    def pod_left(self, pod: PodState) -> None:
        if self._remaining and all(each.gone for each in self._remaining):
            self._work_after(0)
        elif pod in self._refusals or not pod.is_routine:
            self._retry()

    def _work(self) -> None:
        cluster = self.cluster
        while self._nodes:
            node = self._nodes[0]
            if self._remaining is None:
                self._remaining = [pod for pod in cluster.pods_on[node] if not _stays(pod)]
                self._began = cluster.clock.now
            earlier, self._refusals = self._refusals, {}
            for pod in self._remaining:
                message = f"Evicted through the Eviction API by the drain of {node}"
                if refusal := cluster.evict(
                    pod, Reason.EVICTED, message, f"{node} is being drained"
                ):
                    self._refusals[pod] = refusal
                    if pod not in earlier:
                        message = f"The drain cannot evict {pod.name} yet: {refusal}"
                        cluster.notice(Reason.EVICTION_BLOCKED, pod.ref, message)
            if not all(pod.gone for pod in self._remaining):
                break
            cluster.notice(Reason.DRAINED, Ref("Node", "", node), f"{node} is drained")
            self._nodes, self._remaining = self._nodes[1:], None
        cluster.clock.cancel(self._timer)
        self._timer = None
        if not self._nodes:
            cluster.watchers.remove(self)

    def stuck(self) -> Stuck | None:
        if not (left := [pod for pod in self._remaining or () if not pod.gone]):
            return None
        node, pod = self._nodes[0], next((each for each in left if each in self._refusals), left[0])
        refusal = self._refusals.get(pod)
        cause = (
            f"{pod.name} cannot be evicted, as {refusal}" if refusal else holdup(pod, self.cluster)
        )
        return Stuck(Ref("Node", "", node), f"The drain of {node} is stuck: {cause}")
