"""Prefers nodes on which CPU and memory would be equally full."""

from functools import cached_property, reduce

import numpy as np

from scheduler_core.cluster.arrays import Values, Where
from scheduler_core.cluster.pods import PodShape
from scheduler_core.cluster.state import Cluster
from scheduler_core.objects.scheduler_config import CPU_AND_MEMORY, BalancedAllocationArgs
from scheduler_core.scheduler.framework import MAX_SCORE, LocalScorer, Plugin, Scorer
from scheduler_core.scheduler.plugins.resource_columns import Filling, is_scored


class Balance(LocalScorer):
    """100 × (1 − the standard deviation of the resources' filled fractions)."""

    def __init__(self, cluster: Cluster, asked: dict[str, int]) -> None:
        self.fillings = [Filling(cluster, name, amount, name) for name, amount in asked.items()]
        self.is_pair = len(asked) == 2 and all(each.offered is None for each in self.fillings)

    def score(self, at: Where) -> Values:
        if self.is_pair:
            first, second = self.fillings
            deviation = _of_pair(first.fraction(at), second.fraction(at))
        else:
            deviation = self._of_any(at)
        return np.floor((1.0 - deviation) * float(MAX_SCORE))

    def _of_any(self, at: Where) -> Values:
        """Each node's deviation over the resources that it has."""
        shares = [(each.has(at), each.fraction(at)) for each in self.fillings]
        count = np.maximum(sum(has for has, _ in shares), 1)
        mean = sum(has * fraction for has, fraction in shares) / count
        variance = sum(has * np.square(fraction - mean) for has, fraction in shares) / count
        highest = reduce(np.maximum, (has * fraction for has, fraction in shares))
        lowest = reduce(np.minimum, (np.where(has, fraction, 1) for has, fraction in shares))
        # Upstream's shortcut for two resources rounds differently from the general formula.
        return np.where(count == 2, _of_pair(highest, lowest), np.sqrt(variance))


def _of_pair(first: Values, second: Values) -> Values:
    return abs(first - second) * 0.5


class NodeResourcesBalancedAllocation(Plugin):
    weight = 1
    prefers = "its CPU and memory stay best in balance"
    scores_room = True

    @cached_property
    def resources(self) -> list[str]:
        stated = self.profile.args(BalancedAllocationArgs).resources
        return [each.name for each in stated or CPU_AND_MEMORY]

    def scorer(self, shape: PodShape) -> Scorer | None:
        asked = {name: shape.requests.get(name, 0) for name in self.resources}
        asked = {name: amount for name, amount in asked.items() if is_scored(name, amount)}
        return Balance(self.cluster, asked) if any(asked.values()) else None
