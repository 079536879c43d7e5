"""The pod's requests must fit in what is left; and emptier nodes, or fuller ones, score higher."""

from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise

import numpy as np

from scheduler_core.cluster import requests
from scheduler_core.cluster.arrays import Floats, Indexes, Mask
from scheduler_core.cluster.pods import PodShape
from scheduler_core.cluster.state import Cluster, NodeChange
from scheduler_core.objects.quantities import PODS, format_amount, is_extended
from scheduler_core.objects.scheduler_config import (
    CPU_AND_MEMORY,
    NodeResourcesFitArgs,
    RatioShape,
    ScoringStrategy,
)
from scheduler_core.scheduler.framework import MAX_SCORE, Check, Finding, Plugin, Scorer
from scheduler_core.scheduler.plugins.resource_columns import capacity_of, is_scored
from scheduler_core.scheduler.roster import Roster

_NOT_REAL = set(requests.SCORED.values())


class Insufficient(Check):
    rule = ("containers", 0, "resources", "requests")
    helped_by = NodeChange.ROOM

    def __init__(self, cluster: Cluster, resource: str, amount: int) -> None:
        self.reason = "Too many pods" if resource == PODS else f"Insufficient {resource}"
        self.resource, self.amount = resource, amount
        self.allocatable = cluster.nodes.allocatable(resource)
        self.requested = cluster.nodes.requested(resource)
        self.most = self.allocatable - amount

    def failing(self) -> Mask:
        return self.requested > self.most

    def excess(self) -> Floats:
        return self.requested - self.most

    def loads(self, roster: Roster) -> Floats:
        return roster.requests(self.resource)

    def hopeless(self) -> Mask | bool:
        return self.resource != PODS and self.most < 0

    def finding(self, slot: int) -> Finding:
        total, taken = self.allocatable[slot], self.requested[slot]
        if self.resource == PODS:
            return Finding(
                "no pod slot", f"the node takes {total:.0f} pods, and all are spoken for"
            )
        asked, free, whole = (
            format_amount(self.resource, amount)
            for amount in (self.amount, max(total - taken, 0), total)
        )
        detail = (
            f"the pod asks for {asked} {self.resource}, and {free} of the node's {whole} is free"
        )
        if taken + self.amount <= total:
            detail += ", but is kept for a pod that preempted others here"
        return Finding(f"{self.resource} {asked} > {free} free", detail)


def _ratio_scores(shape: RatioShape) -> Floats:
    """The score at each whole percentage, on the straight lines between the shape's points."""
    points = [(point.utilization, point.score * 10) for point in shape.shape]
    scores = [points[0][1]] * (points[0][0] + 1)
    for (left, low), (right, high) in pairwise(points):
        steps = range(1, right - left + 1)
        scores += [low + int((high - low) * step / (right - left)) for step in steps]
    return np.array(scores + [points[-1][1]] * (101 - len(scores)), dtype=np.float64)


class Allocation(Scorer):
    """The weighted mean over the resources of 100 × free / allocatable, or of its opposite."""

    def __init__(self, cluster: Cluster, shape: PodShape, strategy: ScoringStrategy) -> None:
        self.spreads = strategy.type == "LeastAllocated"
        ratio = strategy.requested_to_capacity_ratio
        self.curve = _ratio_scores(ratio) if ratio and strategy.type.endswith("Ratio") else None
        if shape.spec.resources:
            asked = requests.for_fit_score(shape.spec)
        else:
            asked = shape.requests | {
                name: shape.requests[as_] for name, as_ in requests.SCORED.items()
            }
        self.resources = [
            (
                cluster.nodes.requested(requests.SCORED.get(each.name, each.name)),
                float(asked.get(each.name, 0)),
                capacity_of(cluster, each.name),
                each.weight or 1,
            )
            for each in strategy.resources or CPU_AND_MEMORY
            if is_scored(each.name, asked.get(each.name, 0))
        ]

    def scores(self, slots: Indexes) -> Floats | float:
        total: Floats | float = 0.0
        weights: Floats | float = 0.0
        for requested, asked, (amounts, offered), weight in self.resources:
            capacity = amounts.take(slots)
            score = requested.take(slots)
            score += asked
            np.minimum(score, capacity, out=score)
            if self.spreads:
                np.subtract(capacity, score, out=score)
            score *= float(MAX_SCORE)
            score /= capacity
            np.floor(score, out=score)
            counted: Floats | float = weight if offered is None else weight * offered.take(slots)
            if self.curve is not None:
                score = self.curve.take(score.astype(np.intp))
                counted = counted * (score > 0)
            if isinstance(counted, np.ndarray) or counted != 1:
                score *= counted
            total = score if isinstance(total, float) else np.add(total, score, out=total)
            weights = weights + counted
        if isinstance(total, float):
            return total
        total /= weights if isinstance(weights, float) else np.maximum(weights, 1)
        return np.floor(total if self.curve is None else total + 0.5, out=total)


class NodeResourcesFit(Plugin):
    weight = 1
    prefers = "its free room suits the pod best"
    reports_all = True

    @cached_property
    def args(self) -> NodeResourcesFitArgs:
        return self.profile.args(NodeResourcesFitArgs)

    def _is_ignored(self, resource: str) -> bool:
        return is_extended(resource) and (
            resource in self.args.ignored_resources
            or resource.partition("/")[0] in self.args.ignored_resource_groups
        )

    def checks(self, shape: PodShape) -> Iterator[Check]:
        for resource, amount in shape.requests.items():
            if resource not in _NOT_REAL and not self._is_ignored(resource):
                yield Insufficient(self.cluster, resource, amount)

    def scorer(self, shape: PodShape) -> Scorer:
        return Allocation(self.cluster, shape, self.args.scoring_strategy)
