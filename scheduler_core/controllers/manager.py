"""Has a controller for each workload."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from scheduler_core.cluster import chance
from scheduler_core.cluster.events import Reason
from scheduler_core.cluster.pods import ClaimUse, PodState
from scheduler_core.cluster.state import Cluster, Watcher
from scheduler_core.controllers.base import Controller, Stuck
from scheduler_core.controllers.cron_job import CronJobController
from scheduler_core.controllers.daemon_set import DaemonSetController
from scheduler_core.controllers.deployment import DeploymentController
from scheduler_core.controllers.job import JobController
from scheduler_core.controllers.replica_set import ReplicaSetController
from scheduler_core.controllers.stand_in import StandIn
from scheduler_core.controllers.stateful_set import StatefulSetController
from scheduler_core.controllers.volumes import CLAIM
from scheduler_core.objects.base import Origin
from scheduler_core.objects.meta import Ref
from scheduler_core.objects.workloads import Workload

_CONTROLLERS: dict[str, type[Controller[Any]]] = {
    "Deployment": DeploymentController,
    "ReplicaSet": ReplicaSetController,
    "ReplicationController": ReplicaSetController,
    "StatefulSet": StatefulSetController,
    "DaemonSet": DaemonSetController,
    "Job": JobController,
    "CronJob": CronJobController,
}


class Workloads(Watcher):
    def __init__(self, cluster: Cluster) -> None:
        self.cluster = cluster
        self.controllers: dict[Ref, Controller[Any]] = {}
        self.listeners: list[Callable[[Ref], None]] = []
        """Told of each workload that is applied or scaled."""
        cluster.watchers.append(self)

    def get(self, ref: Ref) -> Controller[Any] | None:
        """Not one that went with its owner, or after its ttlSecondsAfterFinished."""
        controller = self.controllers.get(ref)
        return None if controller is None or controller.is_deleted else controller

    def apply(self, workload: Workload, origin: Origin | None) -> Controller[Any]:
        controller = self._apply(workload, origin)
        for listener in self.listeners:
            listener(controller.ref)
        return controller

    def _apply(self, workload: Workload, origin: Origin | None) -> Controller[Any]:
        earlier = self.get(workload.ref)
        if earlier and not isinstance(earlier, StandIn):
            earlier.update(workload, origin)
            return earlier
        controller = _CONTROLLERS[workload.ref.kind](self.cluster, workload, origin)
        self.controllers[workload.ref] = controller
        if earlier:
            earlier.is_deleted = True
            for pod in earlier.pods:
                self.hand_over(pod, controller)
        return controller

    def hand_over(self, pod: PodState, controller: Controller[Any]) -> None:
        """Give a pod that is already in the cluster a new owner."""
        controller.adopt(pod)
        controller.pod_changed(pod)
        self.cluster.report(pod, Reason.POD_FOUND, f"Adopted by {controller.workload.short}")

    def delete(self, ref: Ref) -> bool:
        if controller := self.get(ref):
            controller.delete()
        return controller is not None

    def _edit(self, ref: Ref, **changes: Any) -> None:
        controller = self.controllers[ref]
        workload = controller.object
        controller.update(replace(workload, spec=replace(workload.spec, **changes)))

    def scale(self, ref: Ref, replicas: int) -> None:
        self._edit(ref, replicas=replicas)
        for listener in self.listeners:
            listener(ref)

    def restart(self, ref: Ref) -> None:
        template = self.controllers[ref].object.spec.template
        digest = f"{chance.draw(template.stem, self.cluster.clock.now):016x}"
        self._edit(ref, template=replace(template, digest=digest))

    def object_changed(self, ref: Ref) -> None:
        if ref.kind in ("PriorityClass", "LimitRange", "RuntimeClass"):
            for controller in self.with_children():  # one of its pods may have been refused
                if isinstance(controller, DaemonSetController):
                    controller.review_all()
                controller.request_sync()
        elif ref.kind == CLAIM and not self.cluster.storage.claim(use := ClaimUse(*ref[1:])):
            for shape in self.cluster.tallies.marked(use).shapes:
                for pod in shape.pods:
                    if pod.owner:
                        pod.owner.pod_changed(pod)

    def pod_left(self, pod: PodState) -> None:
        namesake = self.get(Ref("StatefulSet", pod.ref.namespace, pod.name.rpartition("-")[0]))
        if namesake and namesake is not pod.owner:
            namesake.request_sync()  # it may be waiting for the name

    def with_children(self) -> Iterator[Controller[Any]]:
        for top in self.controllers.values():
            if not (top.is_deleted or top.parent):
                yield top
                yield from top.children()

    def stuck(self, still_since: float) -> Iterator[Stuck]:
        stalled = (each for each in self.with_children() if each.has_stalled(still_since))
        return filter(None, (each.stuck() for each in stalled))
