"""A shape's scorers, and the nodes that come out on top by them."""

import numpy as np

from scheduler_core.cluster.arrays import Floats, Indexes, Mask
from scheduler_core.cluster.nodes import NodeTable
from scheduler_core.cluster.pods import PodShape
from scheduler_core.scheduler.framework import Constant, LocalScorer, Plugin, Scorer
from scheduler_core.scheduler.profiles import Profile


class Ranking:
    def __init__(self, nodes: NodeTable, profile: Profile, shape: PodShape) -> None:
        self.scorers: list[tuple[Plugin, int, Scorer]] = [
            (plugin, weight, scorer)
            for plugin, weight in profile.scorers
            if (scorer := plugin.scorer(shape))
        ]
        self._local: list[tuple[float, LocalScorer]] = []
        self._relative: list[tuple[float, Scorer]] = []
        for _, weight, scorer in self.scorers:
            if isinstance(scorer, LocalScorer):
                self._local.append((float(weight), scorer))
            elif not isinstance(scorer, Constant):
                self._relative.append((float(weight), scorer))
        self._nodes = nodes
        self._local_total = np.zeros(len(nodes))
        self._scored_at: int | None = None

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
        if len(feasible) == 1:
            return feasible
        total = self._local_scores()[feasible]
        for weight, scorer in self._relative:
            scores = scorer.scores(feasible)
            if isinstance(scores, np.ndarray):  # the same score for all changes nothing
                total += scores * weight
        is_top: Mask = total == total[total.argmax()]
        return feasible[is_top]
