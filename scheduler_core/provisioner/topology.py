"""Spread, affinity and host ports, over nodes that exist and nodes that are only planned.

These are Karpenter's rules and not the scheduler's, and where they differ people are surprised:
every zone that a pool could launch in counts, and there is always an empty node to be had.
"""

from collections import Counter
from collections.abc import Collection

from scheduler_core.cluster.arrays import Mask
from scheduler_core.objects.affinity import TopologySpreadConstraint
from scheduler_core.objects.labels import HOSTNAME
from scheduler_core.scheduler.wording import domain_word, listed


class Census:
    """The pods of one tally, by the value of one label on their nodes."""

    def __init__(self, key: str, eligible: Mask | None) -> None:
        self.key, self.eligible = key, eligible
        self.counts = Counter[str]()


class Rule:
    needs_label = True
    only_tightens = False
    """A place that it refuses once stays refused, however many more pods are planned."""

    def __init__(self, census: Census) -> None:
        self.key, self.counts = census.key, census.counts

    def refresh(self) -> None:
        """Before each pod."""

    def admits(self, value: str) -> bool:
        raise NotImplementedError

    def rank(self, value: str) -> int:
        """The lower, the better."""
        return 0

    def demand(self) -> str:
        raise NotImplementedError


class Apart(Rule):
    needs_label = False
    only_tightens = True

    def __init__(self, census: Census, whose: str) -> None:
        super().__init__(census)
        self._whose = whose

    def admits(self, value: str) -> bool:
        return value not in self.counts

    def demand(self) -> str:
        return f"{self._whose} anti-affinity rules out {listed(sorted(self.counts))}"


class Near(Rule):
    def __init__(self, census: Census, wanted: str, *, may_be_first: bool) -> None:
        super().__init__(census)
        self._wanted, self._may_be_first = wanted, may_be_first

    def admits(self, value: str) -> bool:
        return value in self.counts or (self._may_be_first and not self.counts)

    def demand(self) -> str:
        where = f"only {listed(sorted(self.counts))} will do" if self.counts else "there is none"
        word = domain_word(self.key)
        return f"the pod must share a {word} with a pod with {self._wanted}, and {where}"


class Spread(Rule):
    def __init__(
        self,
        census: Census,
        constraint: TopologySpreadConstraint,
        domains: Collection[str] | None,
        *,
        counts_itself: bool,
    ) -> None:
        """`domains` is None where a new, empty one can always be made."""
        super().__init__(census)
        self._constraint, self._domains = constraint, domains
        self._leeway = constraint.max_skew - counts_itself
        self._lowest = 0
        self.only_tightens = domains is None

    def refresh(self) -> None:
        if self._domains is not None:
            counts = [self.counts[each] for each in {*self._domains, *self.counts}]
            is_enough = len(counts) >= (self._constraint.min_domains or 1)
            self._lowest = min(counts) if is_enough else 0

    def admits(self, value: str) -> bool:
        return self.counts[value] <= self._lowest + self._leeway

    def rank(self, value: str) -> int:
        return self.counts[value]

    def demand(self) -> str:
        word = domain_word(self.key)
        if self.key != HOSTNAME and (places := sorted(filter(self.admits, self._domains or ()))):
            return f"the pod's {word} spread allows only {listed(places)}"
        if (least := self._constraint.min_domains) and len(self._domains or ()) < least:
            return f"the pod's spread asks for {least} {word}s"
        return f"the pod's {word} spread allows no {word} that there is"
