"""Stands in for an owner that a dump names but lacks: each lost pod gets a copy."""

from dataclasses import replace

from scheduler_core.cluster.nodes import NodeState
from scheduler_core.cluster.pods import PodState
from scheduler_core.cluster.state import Cluster, NodeChange, Watcher
from scheduler_core.controllers.base import Controller, Stuck, holdup
from scheduler_core.controllers.daemon_set import daemon_tolerations, pinned_to, target_of
from scheduler_core.objects.meta import ApiObject, Metadata, Ref
from scheduler_core.objects.pods import PodTemplate

_ONE_FOR_EACH_NODE = ("DaemonSet", "Node")
_KEEPING_NAMES = ("StatefulSet", "Node")


class StandIn(Controller[ApiObject], Watcher):
    def __init__(self, cluster: Cluster, ref: Ref) -> None:
        super().__init__(cluster, ApiObject(metadata=Metadata(name=ref.name)), None)
        self.ref = ref
        self._kept: list[PodState] = []
        """A pod for each place that it keeps filled. One that is gone awaits its successor."""
        if ref.kind in _ONE_FOR_EACH_NODE:
            cluster.watchers.append(self)

    @property
    def scale(self) -> int | None:
        return None if self.ref.kind in ("Job", *_ONE_FOR_EACH_NODE) else len(self._kept)

    def adopt(self, pod: PodState) -> None:
        super().adopt(pod)
        if pod.is_active or (pod.is_terminating and self.ref.kind in _KEEPING_NAMES):
            self._kept.append(pod)

    def node_changed(self, node: NodeState, change: NodeChange) -> None:
        self.request_sync()

    def sync(self) -> None:
        self._kept = list(filter(None, map(self._successor, self._kept)))
        is_placed = self.ref.kind in _ONE_FOR_EACH_NODE
        self.desire(sum(not (is_placed and pod.gone) for pod in self._kept))

    def _successor(self, pod: PodState) -> PodState | None:
        kind, spec, cluster = self.ref.kind, pod.shape.spec, self.cluster
        node = target_of(pod) if kind in _ONE_FOR_EACH_NODE else None
        slot = cluster.nodes.slots.get(node or "")
        if node and slot is None:
            self.remove([pod] if pod.node is None else [], f"{node} no longer exists")
            return pod
        if pod.is_active or (kind in (*_KEEPING_NAMES, "DaemonSet") and not pod.gone):
            return pod
        if pod.phase == "Succeeded":
            return None
        if node:
            if kind == "Node":
                spec = replace(spec, node_name=node)
                suits = cluster.masks.tolerated(spec.tolerations, ("NoExecute",))
            else:
                spec = pinned_to(replace(spec, tolerations=daemon_tolerations(spec)), node)
                suits = cluster.masks.tolerated(spec.tolerations) & cluster.masks.selected_by(spec)
            if not suits[slot]:
                return pod
        self.origin = pod.origin
        template = PodTemplate(
            metadata=Metadata(labels=pod.shape.labels, annotations=pod.annotations), spec=spec
        )
        return self.create(template, pod.name if kind in _KEEPING_NAMES else None) or pod

    def stuck(self) -> Stuck | None:
        pod = next((each for each in self.pods if each.is_terminating), None)
        if pod and self.ref.kind == "StatefulSet":
            return Stuck(self.ref, f"{self.ref.short} is stuck: {holdup(pod, self.cluster)}")
        return None
