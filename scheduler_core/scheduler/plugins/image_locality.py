"""Prefers nodes that already hold the pod's images."""

import numpy as np

from scheduler_core.cluster.arrays import Floats, Indexes
from scheduler_core.cluster.pods import PodShape
from scheduler_core.scheduler.framework import MAX_SCORE, Constant, Plugin, Scorer

_SMALLEST = 23 * 2**20
_LARGEST_PER_CONTAINER = 1000 * 2**20


class Pulled(Scorer):
    def __init__(self, by_node: Floats) -> None:
        self.by_node = by_node

    def scores(self, slots: Indexes) -> Floats:
        return self.by_node[slots]


def _with_tag(image: str) -> str:
    return image if image.rfind(":") > image.rfind("/") else f"{image}:latest"


class ImageLocality(Plugin):
    weight = 1
    prefers = "it already holds the pod's images"

    def _holders(self) -> dict[str, tuple[int, set[int]]]:
        """For each image name, its size and the nodes that have it."""
        holders: dict[str, tuple[int, set[int]]] = {}
        for slot, node in enumerate(self.cluster.nodes):
            for image in node.images:
                for name in image.names:
                    holders.setdefault(name, (image.size_bytes, set()))[1].add(slot)
        return holders

    def scorer(self, shape: PodShape) -> Scorer:
        if not (holders := self.cluster.masks.remember("images", self._holders)):
            return Constant(0)
        containers = (*shape.spec.init_containers, *shape.spec.containers)
        held = np.zeros(len(self.cluster.nodes))
        for container in containers:
            if found := holders.get(_with_tag(container.image)):
                # An image on few nodes counts for less, lest all pods crowd onto those.
                size, slots = found
                held[list(slots)] += int(size * (len(slots) / len(held)))
        largest = _LARGEST_PER_CONTAINER * len(containers)
        above = np.clip(held, _SMALLEST, largest) - _SMALLEST
        return Pulled(np.floor(above * MAX_SCORE / (largest - _SMALLEST)))
