"""The columns that both resource scorers read."""

from typing import NamedTuple

import numpy as np

from scheduler_core.cluster.arrays import Floats
from scheduler_core.cluster.state import Cluster
from scheduler_core.objects.quantities import CPU, EPHEMERAL_STORAGE, MEMORY, PODS


class Capacity(NamedTuple):
    amounts: Floats
    """With 1 for 0, so that it can divide."""
    offered: Floats | None
    """1 where the node has the resource at all, else 0; None if every node has."""


def capacity_of(cluster: Cluster, resource: str) -> Capacity:
    def compute() -> Capacity:
        amounts = cluster.nodes.allocatable(resource)
        offered = None if amounts.all() else (amounts > 0).astype(np.float64)
        return Capacity(np.maximum(amounts, 1), offered)

    return cluster.masks.remember(("capacity", resource), compute)


def is_scored(resource: str, request: int) -> bool:
    """An unusual resource counts only for pods that ask for it."""
    return resource in (CPU, MEMORY, EPHEMERAL_STORAGE) or (request > 0 and resource != PODS)
