"""A shape's checks and its ranking, made ready once and used for all its pods."""

from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

from scheduler_core.cluster.arrays import Indexes, Mask, count
from scheduler_core.cluster.pods import PodShape
from scheduler_core.cluster.state import Cluster
from scheduler_core.scheduler.framework import (
    Filter,
    Plugin,
    UnschedulableError,
)
from scheduler_core.scheduler.profiles import Profile
from scheduler_core.scheduler.ranking import Ranking, SharedRoomScores


class Rejection(NamedTuple):
    check: Filter
    nodes: Mask

    def errors(self) -> list[str]:
        """Of a check that aborts: each distinct error, in upstream's words."""
        details = (self.check.failure(int(slot)).detail for slot in self.nodes.nonzero()[0])
        lead = f'running "{self.check.plugin}" filter plugin'
        return [f"{lead}: {each}" for each in dict.fromkeys(details)]


class PreFilterRejection(NamedTuple):
    """The pod was turned away before any node was looked at."""

    plugin: str
    reason: str
    detail: str
    rule: tuple[str | int, ...]


class PreparedShape:
    def __init__(
        self, cluster: Cluster, profile: Profile, shape: PodShape, room: SharedRoomScores
    ) -> None:
        self.profile = profile
        self.checks: list[Filter] = []
        self.refusal: PreFilterRejection | None = None
        self._reporting_all: set[str] = set()
        for plugin in profile.filters:
            try:
                self._add(plugin, shape)
            except UnschedulableError as error:
                self.refusal = PreFilterRejection(
                    plugin.name, error.reason, error.detail, error.rule
                )
                break
        self.may_abort = any(check.aborts for check in self.checks)
        self._changing = [check for check in self.checks if not check.fixed]
        self._always_failing = ~cluster.masks.everywhere
        for check in self.checks:
            if check.fixed:
                self._always_failing |= check.failing()
        self._room, self._shape = room, shape

    @cached_property
    def ranking(self) -> Ranking:
        """Made on first use: a pod that fits nowhere needs none."""
        return Ranking(self._room.of(self.profile, self._shape), self.profile, self._shape)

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
        failing = self._always_failing
        for check in self._changing:
            failing = failing | check.failing()
        return (~failing).nonzero()[0]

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
