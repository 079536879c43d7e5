"""Keeps pods off cordoned nodes."""

from collections.abc import Iterator

from scheduler_core.cluster.pods import PodShape
from scheduler_core.cluster.state import NodeChange
from scheduler_core.objects.taints import UNSCHEDULABLE, Taint, untolerated
from scheduler_core.scheduler.framework import Filter, FilterFailure, FixedFilter, Plugin

CORDON_TAINT = Taint(key=UNSCHEDULABLE, effect="NoSchedule")


class Cordoned(FixedFilter):
    reason = "node(s) were unschedulable"
    requeue_on = NodeChange.CORDON

    def failure(self, slot: int) -> FilterFailure:
        return FilterFailure("cordoned", "the node is cordoned")


class NodeUnschedulable(Plugin):
    def checks(self, shape: PodShape) -> Iterator[Filter]:
        masks = self.cluster.masks
        if masks.is_any_cordoned and untolerated([CORDON_TAINT], shape.spec.tolerations):
            yield Cordoned(self.cluster, shape, masks.cordoned)
