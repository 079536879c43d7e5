"""A CSI driver attaches only so many volumes to a node."""

from collections.abc import Iterator

import numpy as np

from scheduler_core.cluster.arrays import Floats
from scheduler_core.cluster.pods import PodShape, PodState
from scheduler_core.cluster.state import Cluster
from scheduler_core.cluster.storage import Attachment
from scheduler_core.objects.storage import CSINode
from scheduler_core.scheduler.framework import Filter, FilterFailure, Plugin
from scheduler_core.scheduler.pod_matrix import PodMatrix

# A pod that brings no new volume passes even on a node that is over its limit. So a neighbour that
# has all its volumes takes this off the excess, for as long as preemption lets it stay.
_WAIVER = 2.0**32


class TooManyVolumes(Filter):
    reason = "node(s) exceed max volume count"
    rule = ("volumes",)
    eased_by_pods = True

    def __init__(self, cluster: Cluster, wanted: list[Attachment], limits: Floats) -> None:
        self.cluster, self.wanted, self.limits = cluster, wanted, limits
        self.driver = wanted[0].driver
        self.pod_counters = (cluster.storage.attached[self.driver],)

    def _users(self) -> Floats:
        """For each of the pod's volumes, how many pods on each node use it."""
        users, slots = np.zeros((len(self.wanted), len(self.limits))), self.cluster.nodes.slots
        for row, attachment in zip(users, self.wanted, strict=True):
            for node, count in self.cluster.storage.users[attachment].items():
                if node in slots:
                    row[slots[node]] = count
        return users

    def excess(self) -> Floats:
        users = self._users()
        over = (
            self.cluster.pod_counters.column(self.pod_counters[0])
            + (users == 0).sum(axis=0)
            - self.limits
        )
        excess: Floats = over - _WAIVER * users.min(axis=0)
        return excess

    def loads(self, matrix: PodMatrix) -> Floats:
        storage, seen = self.cluster.storage, set[tuple[int, Attachment]]()

        def load(slot: int, pod: PodState) -> float:
            """A volume that pods share is charged to the most important of them."""
            held = storage.held.get(pod) or storage.attachments(pod.shape)
            own = {(slot, each) for each in held if each.driver == self.driver} - seen
            seen.update(own)
            has_all = all(each in held for each in self.wanted)
            return sum(each not in self.wanted for _, each in own) - _WAIVER * has_all

        return matrix.measure(load)

    def failure(self, slot: int) -> FilterFailure:
        attached, limit = (
            self.cluster.pod_counters.column(self.pod_counters[0])[slot],
            self.limits[slot],
        )
        new = (self._users()[:, slot] == 0).sum()
        detail = (
            f"the node has {attached:.0f} volumes of {self.driver}, the pod brings "
            f"{new}, and the limit is {limit:.0f}"
        )
        return FilterFailure(f"volume limit {limit:.0f}", detail)


class NodeVolumeLimits(Plugin):
    def _limits(self) -> dict[str, Floats]:
        """For each driver that has a limit on any node."""
        nodes, limits = self.cluster.nodes, dict[str, Floats]()
        for node in self.cluster.store.all(CSINode):
            slot = nodes.slots.get(node.metadata.name)
            for each in () if slot is None else node.spec.drivers:
                if each.allocatable.count is not None:
                    if each.name not in limits:
                        limits[each.name] = np.full(len(nodes), np.inf)
                    limits[each.name][slot] = each.allocatable.count
        return limits

    def checks(self, shape: PodShape) -> Iterator[Filter]:
        cluster = self.cluster
        wanted = cluster.storage.attachments(shape) if shape.claims else []
        for driver in dict.fromkeys(each.driver for each in wanted):
            limits = cluster.masks.remember("volume limits", self._limits).get(driver)
            if limits is not None:
                own = [each for each in wanted if each.driver == driver]
                yield TooManyVolumes(cluster, own, limits)
