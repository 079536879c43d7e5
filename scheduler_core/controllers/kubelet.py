"""The kubelets: pods start, finish and stop, but only on a node that is up."""

import math
from collections.abc import Callable

from scheduler_core.cluster.clock import Phase, Purpose
from scheduler_core.cluster.events import Reason
from scheduler_core.cluster.nodes import NodeState
from scheduler_core.cluster.pods import PodState
from scheduler_core.cluster.state import Cluster, NodeChange, Watcher
from scheduler_core.controllers.attach_detach import AttachDetach
from scheduler_core.controllers.kubelet_admission import rejection
from scheduler_core.objects.kinds import workload_kind

CRON_JOB_RUNTIME = 60


def _or(stated: float | None, default: float) -> float:
    return default if stated is None else stated


class Kubelets(Watcher):
    def __init__(self, cluster: Cluster, startup: float) -> None:
        self.cluster, self.startup = cluster, startup
        AttachDetach(cluster, self.plan)
        cluster.watchers.append(self)

    def startup_of(self, pod: PodState) -> float:
        delay = _or(pod.timing.startup, math.inf)
        return delay if delay < math.inf else self.startup

    def plan(self, pod: PodState) -> None:
        """Set the pod's timer for whatever its kubelet does next."""
        clock = self.cluster.clock
        clock.cancel(pod.timer)
        pod.timer = None
        if pod.phase == "Running" and pod.is_admitted and not (pod.is_terminating or _can_end(pod)):
            return  # the usual case: it runs until it is deleted
        node = self.cluster.nodes.by_name.get(pod.node or "")
        # The API server removes a pod that has no grace period, and waits for no kubelet.
        is_forced = pod.is_terminating and not pod.shape.spec.termination_grace_period_seconds
        if not (is_forced or (node and node.reporting)) or pod.gone or pod.is_finished:
            return
        delay, action, wording = self._next_change(pod)
        purpose = Purpose.WORK
        if (left := self._time_left(pod)) < delay:
            delay, action, wording = left, self._expire, "the pod {0.name} reaches its deadline"
            purpose = Purpose.WAIT
        if delay < math.inf:
            purpose = Purpose.ROUTINE if pod.is_routine else purpose
            pod.timer = clock.after(
                delay, Phase.NODES, action, pod, purpose=purpose, wording=wording
            )

    def _next_change(self, pod: PodState) -> tuple[float, Callable[[PodState], None], str]:
        """The delay is infinite if the pod stays as it is."""
        if pod.deadline is not None:
            grace = max(pod.deadline - self.cluster.clock.now, 0)
            delay = min(grace, _or(pod.timing.shutdown, workload_kind(pod.workload).shutdown))
            return delay, self._remove, "the pod {0.name} stops"
        if not pod.is_admitted:
            return 0, self._admit, "the pod {0.name} reaches its kubelet"
        if pod.phase == "Pending" and not (pod.is_stalled or pod.disk_wait):
            return self.startup_of(pod), self._start, "the pod {0.name} becomes Ready"
        delay = math.inf
        if pod.phase == "Running" and not pod.is_crashing and _can_end(pod):
            delay = _or(pod.timing.runtime, CRON_JOB_RUNTIME if pod.is_routine else math.inf)
        return delay, self._finish, "the pod {0.name} finishes"

    def _time_left(self, pod: PodState) -> float:
        seconds = pod.shape.spec.active_deadline_seconds
        if seconds is None or pod.started is None or pod.is_terminating or not _can_end(pod):
            return math.inf
        return max(pod.started + seconds - self.cluster.clock.now, 0)

    pod_added_on_node = pod_bound = pod_deleted = pod_grace_shortened = pod_left = plan

    def _admit(self, pod: PodState) -> None:
        node = self.cluster.nodes.by_name.get(pod.node or "")
        if node and (rejected := rejection(self.cluster, pod.shape, node)):
            self.cluster.fail(pod, rejected.reason, rejected.message, rejected.cause)
        else:
            pod.is_admitted = True
            self.plan(pod)

    def _expire(self, pod: PodState) -> None:
        message = "Pod was active on the node longer than the specified deadline"
        cause = f"its activeDeadlineSeconds is {pod.shape.spec.active_deadline_seconds}"
        self.cluster.fail(pod, Reason.POD_DEADLINE, message, cause)

    def _start(self, pod: PodState) -> None:
        pod.has_run = True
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


def _can_end(pod: PodState) -> bool:
    return pod.owner is None or pod.owner.ref.kind == "Job"


def _would_serve(pod: PodState) -> bool:
    return pod.phase in ("Running", "Unknown") and not pod.is_crashing and pod.can_serve
