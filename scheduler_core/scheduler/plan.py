"""A shape's checks and scorers, made ready once and used for all its pods."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from scheduler_core.cluster.arrays import Floats, Indexes, Mask, count
from scheduler_core.cluster.pods import PodShape
from scheduler_core.cluster.state import Cluster
from scheduler_core.scheduler.framework import (
    Check,
    Constant,
    LocalScorer,
    Plugin,
    Scorer,
    UnschedulableError,
)
from scheduler_core.scheduler.profiles import Profile


class Rejection(NamedTuple):
    check: Check
    nodes: Mask


class Refusal(NamedTuple):
    """The pod was turned away before any node was looked at."""

    plugin: str
    reason: str
    detail: str
    rule: tuple[str | int, ...]


class Plan:
    def __init__(self, cluster: Cluster, profile: Profile, shape: PodShape) -> None:
        self.profile = profile
        self.checks: list[Check] = []
        self.refusal: Refusal | None = None
        self._reporting_all: set[str] = set()
        for plugin in profile.filters:
            try:
                self._add(plugin, shape)
            except UnschedulableError as error:
                self.refusal = Refusal(plugin.name, error.reason, error.detail, error.rule)
                break
        self._changing = [check for check in self.checks if not check.fixed]
        self._barred = ~cluster.masks.everywhere
        for check in self.checks:
            if check.fixed:
                self._barred |= check.failing()
        self.scorers: list[tuple[Plugin, int, Scorer]] = [
            (plugin, weight, scorer)
            for plugin, weight in profile.scorers
            if (scorer := plugin.scorer(shape))
        ]
        self._local: list[tuple[int, LocalScorer]] = []
        self._relative: list[tuple[int, Scorer]] = []
        for _, weight, scorer in self.scorers:
            if isinstance(scorer, LocalScorer):
                self._local.append((weight, scorer))
            elif not isinstance(scorer, Constant):
                self._relative.append((weight, scorer))
        self._nodes = cluster.nodes
        self._local_total = np.zeros(len(cluster.nodes))
        self._scored_at: int | None = None

    def _add(self, plugin: Plugin, shape: PodShape) -> None:
        if first := plugin.shortlist(shape):
            first.plugin = plugin.name
            self.checks.insert(0, first)
        for check in plugin.checks(shape):
            check.plugin = plugin.name
            self.checks.append(check)
        if plugin.reports_all:
            self._reporting_all.add(plugin.name)

    def feasible(self) -> Indexes:
        failing = self._barred.copy()
        for check in self._changing:
            failing |= check.failing()
        return np.logical_not(failing, out=failing).nonzero()[0]

    def _local_scores(self) -> Floats:
        """From one replica to the next, only the node that took the last is scored again."""
        for at in self._nodes.charged_since(self._scored_at):
            total = 0.0
            for weight, scorer in self._local:
                total += scorer.score(at) * weight
            self._local_total[at] = total
        self._scored_at = self._nodes.charges
        return self._local_total

    def best(self, feasible: Indexes) -> Indexes:
        """Those of the feasible nodes that share the top total."""
        total = self._local_scores()[feasible]
        for weight, scorer in self._relative:
            scores = scorer.scores(feasible)
            if isinstance(scores, np.ndarray):  # the same score for all changes nothing
                total += scores * float(weight)
        is_top: Mask = total == total[total.argmax()]
        return feasible[is_top]

    def rejections(self, failing: Iterable[Mask], among: Mask) -> list[Rejection]:
        """Give each failing node to the first plugin that rejects it, as upstream does."""
        found, unjudged, before_plugin, plugin = [], among, among, ""
        for check, mask in zip(self.checks, failing, strict=True):
            if check.plugin != plugin:
                plugin, before_plugin = check.plugin, unjudged
            nodes = mask & (before_plugin if plugin in self._reporting_all else unjudged)
            if count(nodes):
                found.append(Rejection(check, nodes))
                unjudged = unjudged & ~nodes
        return found


def count_reasons(rejections: Iterable[Rejection]) -> Counter[str]:
    counts = Counter[str]()
    for check, nodes in rejections:
        counts[check.reason] += count(nodes)
    return counts


def unavailable(node_count: int, reasons: Counter[str]) -> str:
    """Upstream sorts the reasons as text, counts included."""
    parts = sorted(f"{nodes} {reason}" for reason, nodes in reasons.items() if nodes)
    return f"0/{node_count} nodes are available: {', '.join(parts)}."
