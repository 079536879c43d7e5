"""A CSI driver attaches only so many volumes to a node."""

from collections.abc import Iterator

import numpy as np

from scheduler_core.cluster.arrays import Floats
from scheduler_core.cluster.pods import PodShape, PodState
from scheduler_core.cluster.state import Cluster
from scheduler_core.cluster.storage import Attachment
from scheduler_core.objects.storage import CSINode
from scheduler_core.scheduler.framework import Check, Finding, Plugin
from scheduler_core.scheduler.roster import Roster


class TooManyVolumes(Check):
    reason = "node(s) exceed max volume count"
    rule = ("volumes",)

    def __init__(self, cluster: Cluster, wanted: list[Attachment], limits: Floats) -> None:
        self.cluster, self.wanted, self.limits = cluster, wanted, limits
        self.driver = wanted[0].driver
        self.tallies = (cluster.storage.attached[self.driver],)

    def _new(self) -> Floats:
        """How many of the pod's volumes each node does not have yet."""
        new = np.full(len(self.limits), float(len(self.wanted)))
        for attachment in self.wanted:
            users = self.cluster.storage.users[attachment]
            new -= self.cluster.masks.named(*(node for node, count in users.items() if count))
        return new

    def excess(self) -> Floats:
        new = self._new()
        over = self.cluster.tallies.column(self.tallies[0]) + new - self.limits
        return np.where(new > 0, over, -np.inf)

    def loads(self, roster: Roster) -> Floats:
        storage, seen = self.cluster.storage, set[tuple[int, Attachment]]()

        def load(slot: int, pod: PodState) -> int:
            """A volume that pods share is charged to the most important of them."""
            held = storage.held.get(pod) or storage.attachments(pod.shape)
            own = {(slot, each) for each in held if each.driver == self.driver} - seen
            seen.update(own)
            return sum(each not in self.wanted for _, each in own)

        return roster.measure(load)

    def finding(self, slot: int) -> Finding:
        attached, limit = self.cluster.tallies.column(self.tallies[0])[slot], self.limits[slot]
        detail = (
            f"the node has {attached:.0f} volumes of {self.driver}, the pod brings "
            f"{self._new()[slot]:.0f}, and the limit is {limit:.0f}"
        )
        return Finding(f"volume limit {limit:.0f}", detail)


class NodeVolumeLimits(Plugin):
    def checks(self, shape: PodShape) -> Iterator[Check]:
        wanted = self.cluster.storage.attachments(shape) if shape.claims else []
        for driver in dict.fromkeys(each.driver for each in wanted):
            limits = np.full(len(self.cluster.nodes), np.inf)
            for node in self.cluster.store.all(CSINode):
                for each in node.spec.drivers:
                    slot = self.cluster.nodes.slots.get(node.name)
                    if (
                        each.name == driver
                        and slot is not None
                        and each.allocatable.count is not None
                    ):
                        limits[slot] = each.allocatable.count
            if np.isfinite(limits).any():
                own = [each for each in wanted if each.driver == driver]
                yield TooManyVolumes(self.cluster, own, limits)
