"""Prefers nodes that already hold the pod's images."""

import numpy as np

from scheduler_core.cluster.arrays import Floats, Indexes
from scheduler_core.cluster.nodes import NodeTable
from scheduler_core.cluster.pods import PodShape
from scheduler_core.scheduler.framework import MAX_SCORE, Constant, Plugin, Scorer

_SMALLEST = 23 * 2**20
_LARGEST_PER_CONTAINER = 1000 * 2**20


class ImageScores(Scorer):
    def __init__(self, by_node: Floats) -> None:
        self.by_node = by_node

    def scores(self, slots: Indexes) -> Floats:
        return self.by_node[slots]


def _with_tag(image: str) -> str:
    return image if image.rfind(":") > image.rfind("/") else f"{image}:latest"


def _scorer(nodes: NodeTable, images: list[str], containers: int) -> Scorer:
    held = np.zeros(len(nodes))
    for name in map(_with_tag, images):
        if slots := [slot for slot, node in enumerate(nodes.in_order) if name in node.images]:
            # An image on few nodes counts for less, lest all pods crowd onto those.
            held[slots] += int(nodes.in_order[slots[0]].images[name] * (len(slots) / len(held)))
    if not (held > _SMALLEST).any():
        return Constant(0)
    largest = _LARGEST_PER_CONTAINER * containers
    above = np.minimum(np.maximum(held, _SMALLEST), largest) - _SMALLEST  # clip is slower
    return ImageScores(np.floor(above * MAX_SCORE / (largest - _SMALLEST)))


class ImageLocality(Plugin):
    weight = 1
    prefers = "this node already has the pod's images"

    def scorer(self, shape: PodShape) -> Scorer:
        nodes, remember = self.cluster.nodes, self.cluster.masks.remember
        if not remember("any images", lambda: any(node.images for node in nodes)):
            return Constant(0)
        containers = (*shape.spec.init_containers, *shape.spec.containers)
        images = [each.image for each in containers]
        if self.cluster.release.scores_image_volumes:
            images += [each.image.reference for each in shape.spec.volumes if each.image]
        count = len(containers)
        return remember(("images", count, *images), lambda: _scorer(nodes, images, count))
