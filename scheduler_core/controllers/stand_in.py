"""Stands in for an owner that a dump names but lacks: each lost pod gets a copy."""

from dataclasses import replace

from scheduler_core.cluster.pods import PodState
from scheduler_core.cluster.state import Cluster
from scheduler_core.controllers.base import Controller
from scheduler_core.controllers.daemon_set import pinned_to
from scheduler_core.objects.meta import ApiObject, Metadata, Ref
from scheduler_core.objects.pods import PodTemplate

_ONE_FOR_EACH_NODE = ("DaemonSet", "Node")
_KEEPING_NAMES = ("StatefulSet", "Node")


class StandIn(Controller[ApiObject]):
    def __init__(self, cluster: Cluster, ref: Ref) -> None:
        super().__init__(cluster, ApiObject(metadata=Metadata(name=ref.name)), None)
        self.ref = ref
        self._kept: list[PodState] = []

    @property
    def scale(self) -> int | None:
        return None if self.ref.kind in ("Job", *_ONE_FOR_EACH_NODE) else len(self._kept)

    def adopt(self, pod: PodState) -> None:
        super().adopt(pod)
        if pod.is_active or (pod.is_terminating and self.ref.kind in _KEEPING_NAMES):
            self._kept.append(pod)

    def sync(self) -> None:
        self._kept = list(filter(None, map(self._successor, self._kept)))
        self.desire(len(self._kept))

    def _successor(self, pod: PodState) -> PodState | None:
        kind = self.ref.kind
        waits_for_exit = kind in (*_KEEPING_NAMES, *_ONE_FOR_EACH_NODE)
        if pod.is_active or (waits_for_exit and not pod.gone):
            return pod
        spec = pod.shape.spec
        if kind in _ONE_FOR_EACH_NODE and pod.node:
            if pod.node not in self.cluster.nodes.by_name:
                return None
            spec = (
                replace(spec, node_name=pod.node) if kind == "Node" else pinned_to(spec, pod.node)
            )
        if pod.phase == "Succeeded":
            return None
        self.origin = pod.origin
        template = PodTemplate(
            metadata=Metadata(labels=pod.shape.labels, annotations=pod.annotations), spec=spec
        )
        return self.create(template, pod.name if kind in _KEEPING_NAMES else None)
