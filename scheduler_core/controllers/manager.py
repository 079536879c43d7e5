"""Has a controller for each workload."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from scheduler_core.cluster.pods import ClaimUse
from scheduler_core.cluster.state import Cluster, Watcher
from scheduler_core.controllers.base import Controller, Stuck
from scheduler_core.controllers.cron_job import CronJobController
from scheduler_core.controllers.daemon_set import DaemonSetController
from scheduler_core.controllers.deployment import DeploymentController
from scheduler_core.controllers.job import JobController
from scheduler_core.controllers.replica_set import ReplicaSetController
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
        self._restarts = 0
        cluster.watchers.append(self)

    def apply(self, workload: Workload, origin: Origin | None) -> Controller[Any]:
        controller = self.controllers.get(workload.ref)
        if controller and type(controller.object) is type(workload):
            controller.update(workload, origin)
            return controller
        self.delete(workload.ref)
        controller = _CONTROLLERS[workload.ref.kind](self.cluster, workload, origin)
        self.controllers[workload.ref] = controller
        return controller

    def delete(self, ref: Ref) -> bool:
        if controller := self.controllers.pop(ref, None):
            controller.delete()
        return controller is not None

    def _edit(self, ref: Ref, **changes: Any) -> None:
        controller = self.controllers[ref]
        workload = controller.object
        controller.update(replace(workload, spec=replace(workload.spec, **changes)))

    def is_editable(self, ref: Ref) -> bool:
        return ref in self.controllers and isinstance(self.controllers[ref].object, Workload)

    def scale(self, ref: Ref, replicas: int) -> None:
        self._edit(ref, replicas=replicas)

    def restart(self, ref: Ref) -> None:
        self._restarts += 1
        template = self.controllers[ref].object.spec.template
        digest = f"{self.cluster.clock.now:g}-{self._restarts}-{template.digest[-16:]}"
        self._edit(ref, template=replace(template, digest=digest))

    def object_changed(self, ref: Ref) -> None:
        if ref.kind in ("PriorityClass", "LimitRange", "RuntimeClass"):
            for controller in self.controllers.values():  # one of its pods may have been refused
                if isinstance(controller, DaemonSetController):
                    controller.review_all()
                controller.request_sync()
        elif ref.kind == CLAIM and not self.cluster.storage.claim(use := ClaimUse(*ref[1:])):
            for shape in self.cluster.tallies.marked(use).shapes:
                for pod in shape.pods:
                    if pod.owner:
                        pod.owner.pod_changed(pod)

    def stuck(self, *, at_rest: bool) -> Iterator[Stuck]:
        return filter(None, (each.stuck(at_rest=at_rest) for each in self.controllers.values()))
