"""Prefers nodes on which CPU and memory would be equally full."""

from functools import cached_property

import numpy as np

from scheduler_core.cluster.arrays import Floats, Indexes
from scheduler_core.cluster.pods import PodShape
from scheduler_core.cluster.state import Cluster
from scheduler_core.objects.scheduler_config import CPU_AND_MEMORY, BalancedAllocationArgs
from scheduler_core.scheduler.framework import MAX_SCORE, Plugin, Scorer
from scheduler_core.scheduler.plugins.resource_columns import capacity_of, is_scored


class Balance(Scorer):
    """100 × (1 − the standard deviation of the resources' filled fractions)."""

    def __init__(self, cluster: Cluster, asked: dict[str, int]) -> None:
        self.resources = [
            (cluster.nodes.requested(name), float(amount), capacity_of(cluster, name))
            for name, amount in asked.items()
            if is_scored(name, amount)
        ]
        offered = [capacity.offered for _, _, capacity in self.resources]
        self.is_pair = len(offered) == 2 and offered[0] is None and offered[1] is None

    def scores(self, slots: Indexes) -> Floats:
        fractions = []
        for requested, asked, capacity in self.resources:
            fraction = requested.take(slots)
            fraction += asked
            fraction /= capacity.amounts.take(slots)
            fractions.append(np.minimum(fraction, 1.0, out=fraction))
        score = _of_pair(*fractions) if self.is_pair else self._of_any(fractions, slots)
        np.subtract(1.0, score, out=score)
        score *= float(MAX_SCORE)
        return np.floor(score, out=score)

    def _of_any(self, fractions: list[Floats], slots: Indexes) -> Floats:
        """Each node's deviation over the resources that it has."""
        columns = [capacity.offered for _, _, capacity in self.resources]
        has = np.array([np.ones(len(slots)) if each is None else each[slots] for each in columns])
        values, count = np.array(fractions), has.sum(axis=0)
        mean = (values * has).sum(axis=0) / np.maximum(count, 1)
        spread = np.sqrt((has * (values - mean) ** 2).sum(axis=0) / np.maximum(count, 1))
        # Upstream's shortcut for two resources rounds differently from the general formula.
        pair = _of_pair((values * has).max(axis=0), np.where(has, values, 1).min(axis=0))
        return np.where(count == 2, pair, spread)


def _of_pair(first: Floats, second: Floats) -> Floats:
    first -= second
    first *= 0.5
    return np.abs(first, out=first)


class NodeResourcesBalancedAllocation(Plugin):
    weight = 1
    prefers = "its CPU and memory stay best in balance"

    @cached_property
    def resources(self) -> list[str]:
        stated = self.profile.args(BalancedAllocationArgs).resources
        return [each.name for each in stated or CPU_AND_MEMORY]

    def scorer(self, shape: PodShape) -> Scorer | None:
        asked = {name: shape.requests.get(name, 0) for name in self.resources}
        return Balance(self.cluster, asked) if any(asked.values()) else None
