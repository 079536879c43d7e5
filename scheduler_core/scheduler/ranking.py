"""A shape's scorers, and the nodes that come out on top by them."""

from collections.abc import Hashable

import numpy as np

from scheduler_core.cluster.arrays import Floats, Indexes, Mask
from scheduler_core.cluster.nodes import NodeTable
from scheduler_core.cluster.pods import PodShape
from scheduler_core.scheduler.framework import Constant, LocalScorer, Plugin, Scorer
from scheduler_core.scheduler.profiles import Profile

_SIZES_KEPT = 256


class RoomScores:
    """The weighted sum of the scores that go by nothing of a pod but its requests."""

    def __init__(self, nodes: NodeTable, profile: Profile, shape: PodShape) -> None:
        self.scorers: dict[Plugin, LocalScorer] = {}
        self._weighted: list[tuple[float, LocalScorer]] = []
        for plugin, weight in profile.scorers:
            if plugin.scores_room and isinstance(scorer := plugin.scorer(shape), LocalScorer):
                self.scorers[plugin] = scorer
                self._weighted.append((float(weight), scorer))
        self._nodes = nodes
        self._total = np.zeros(len(nodes))
        self._scored_at: int | None = None

    def totals(self) -> Floats:
        """From one pod to the next, only the node that took the last is scored again."""
        for at in self._nodes.charged_since(self._scored_at):
            total = 0.0
            for weight, scorer in self._weighted:
                total += scorer.score(at) * weight
            self._total[at] = total
        self._scored_at = self._nodes.charges
        return self._total


class SharedRoomScores:
    """Shapes of one size share theirs: a pod with claims has a shape of its own."""

    def __init__(self, nodes: NodeTable) -> None:
        self._nodes = nodes
        self._memo = nodes.memo
        """The nodes get a new one when their room changes."""
        self._by_size: dict[Hashable, RoomScores] = {}

    def of(self, profile: Profile, shape: PodShape) -> RoomScores:
        # With pod-level resources, the containers' own requests count too.
        size = shape if shape.spec.resources else frozenset(shape.requests.items())
        if self._memo is not self._nodes.memo or len(self._by_size) >= _SIZES_KEPT:
            self._memo, self._by_size = self._nodes.memo, {}
        if (scores := self._by_size.get(key := (profile, size))) is None:
            scores = self._by_size[key] = RoomScores(self._nodes, profile, shape)
        return scores


class Ranking:
    def __init__(self, room: RoomScores, profile: Profile, shape: PodShape) -> None:
        self._room = room
        self.scorers: list[tuple[Plugin, int, Scorer]] = [
            (plugin, weight, scorer)
            for plugin, weight in profile.scorers
            if (scorer := room.scorers.get(plugin) if plugin.scores_room else plugin.scorer(shape))
        ]
        self._others = [
            (float(weight), scorer)
            for plugin, weight, scorer in self.scorers
            if not (plugin.scores_room or isinstance(scorer, Constant))
        ]
        self._has_favourites = all(scorer.has_favourites for _, scorer in self._others)

    def best(self, feasible: Indexes) -> Indexes:
        """Those of the feasible nodes that share the top total."""
        if len(feasible) == 1:
            return feasible
        total = self._room.totals()[feasible]
        if self._has_favourites:
            # Often some of the nodes with the best room are also the best by every other scorer.
            best = _highest(feasible, total)
            for _, scorer in self._others:
                best = scorer.favourites(best)
            if len(best):
                return best
        for weight, scorer in self._others:
            scores = scorer.scores(feasible)
            if isinstance(scores, np.ndarray):  # the same score for all changes nothing
                total += scores * weight
        return _highest(feasible, total)


def _highest(slots: Indexes, scores: Floats) -> Indexes:
    is_top: Mask = scores == scores[scores.argmax()]
    return slots.compress(is_top)
