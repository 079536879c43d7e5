"""The kubelets: pods start, finish and stop, but only on a node that is up."""

import math

from scheduler_core.cluster.clock import Phase, Purpose
from scheduler_core.cluster.events import Reason
from scheduler_core.cluster.nodes import NodeState
from scheduler_core.cluster.pods import PodState
from scheduler_core.cluster.state import Cluster, NodeChange, Watcher

CRON_JOB_RUNTIME = 60


def _or(stated: float | None, default: float) -> float:
    return default if stated is None else stated


class Kubelets(Watcher):
    def __init__(self, cluster: Cluster, startup: float) -> None:
        self.cluster, self.startup = cluster, startup
        cluster.watchers.append(self)

    def startup_of(self, pod: PodState) -> float:
        delay = _or(pod.timing.startup, math.inf)
        return delay if delay < math.inf else self.startup

    def plan(self, pod: PodState) -> None:
        """Set the pod's timer for whatever its kubelet does next."""
        clock, node = self.cluster.clock, self.cluster.nodes.by_name.get(pod.node or "")
        clock.cancel(pod.timer)
        pod.timer = None
        if not (node and node.reporting) or pod.gone:
            return
        if pod.deadline is not None:
            delay = min(max(pod.deadline - clock.now, 0), _or(pod.timing.shutdown, math.inf))
            action, wording = self._remove, "the pod {0.name} stops"
        elif pod.phase == "Pending" and not pod.is_stalled:
            delay = self.startup_of(pod)
            action, wording = self._start, "the pod {0.name} becomes Ready"
        elif pod.is_crashing:
            return
        elif pod.phase == "Running" and (pod.owner is None or pod.owner.ref.kind == "Job"):
            delay = _or(pod.timing.runtime, CRON_JOB_RUNTIME if pod.is_routine else math.inf)
            action, wording = self._finish, "the pod {0.name} finishes"
        else:
            return
        if delay < math.inf:
            purpose = Purpose.ROUTINE if pod.is_routine else Purpose.WORK
            pod.timer = clock.after(
                delay, Phase.NODES, action, pod, purpose=purpose, wording=wording
            )

    pod_bound = pod_deleted = pod_left = plan

    def pod_added(self, pod: PodState) -> None:
        if pod.node:
            self.plan(pod)

    def _start(self, pod: PodState) -> None:
        pod.phase, ready = "Running", pod.timing.startup != math.inf
        message = "Started, and Ready" if ready else "Started, but never becomes Ready"
        self.cluster.set_readiness(
            pod, ready=ready, serving=ready, reason=Reason.STARTED, message=message
        )
        self.plan(pod)

    def _finish(self, pod: PodState) -> None:
        self.cluster.finish(pod)

    def _remove(self, pod: PodState) -> None:
        self.cluster.remove_pod(pod, Reason.POD_GONE, "Its containers have stopped")

    def node_changed(self, node: NodeState, change: NodeChange) -> None:
        if change & (NodeChange.REPORTING | NodeChange.REMOVED | NodeChange.ADDED):
            self.cluster.clock.after(0, Phase.NODES, self._follow_node, node.name)

    def _follow_node(self, name: str) -> None:
        cluster = self.cluster
        is_up = name in cluster.nodes.by_name and cluster.nodes.by_name[name].reporting
        for pod in cluster.pods_on[name]:
            if not is_up and pod.serving:
                # The control plane goes on believing in it until it misses the node.
                message = f"Its node {name} is down"
                cluster.set_readiness(
                    pod, ready=True, serving=False, reason=Reason.STOPPED_SERVING, message=message
                )
            elif is_up and not pod.serving and _would_serve(pod):
                message = f"Its node {name} is back"
                cluster.set_readiness(
                    pod, ready=True, serving=True, reason=Reason.SERVING_AGAIN, message=message
                )
            if not (is_up and pod.timer):
                self.plan(pod)


def _would_serve(pod: PodState) -> bool:
    return pod.phase in ("Running", "Unknown") and not pod.is_crashing and pod.can_serve
