"""Spreads matching pods over the domains of a topology key.

A hard constraint passes a node when

    pods in its domain + this pod − pods in the emptiest domain ≤ maxSkew

where the domains are those of all *eligible* nodes. By default tainted nodes are eligible, which
is why a dead zone still counts, with 0 pods.
"""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from scheduler_core.cluster.arrays import Floats, Indexes, Mask
from scheduler_core.cluster.label_index import Scope
from scheduler_core.cluster.nodes import Domains
from scheduler_core.cluster.pods import PodShape
from scheduler_core.cluster.state import Cluster, NodeChange
from scheduler_core.objects.affinity import TopologySpreadConstraint
from scheduler_core.objects.base import FrozenMap, Path
from scheduler_core.objects.labels import HOSTNAME, ZONE
from scheduler_core.objects.scheduler_config import PodTopologySpreadArgs
from scheduler_core.objects.selectors import LabelSelector
from scheduler_core.scheduler.framework import (
    MAX_SCORE,
    Filter,
    FilterFailure,
    FixedFilter,
    Plugin,
    Scorer,
    Table,
)
from scheduler_core.scheduler.pod_matrix import PodMatrix
from scheduler_core.scheduler.wording import domain_word, plural

# With pods on so few nodes, it is quicker to go over those than over a whole column.
_FEW_NODES = 12
_REASON = "node(s) didn't match pod topology spread constraints"
_SYSTEM_DEFAULTS = (
    TopologySpreadConstraint(
        max_skew=3, topology_key=HOSTNAME, when_unsatisfiable="ScheduleAnyway"
    ),
    TopologySpreadConstraint(max_skew=5, topology_key=ZONE, when_unsatisfiable="ScheduleAnyway"),
)


class Stated(NamedTuple):
    constraint: TopologySpreadConstraint
    selector: LabelSelector | None
    """A default constraint has none of its own."""
    rule: Path


class Counting:
    """The pods that one constraint counts, on the nodes that are eligible for it."""

    def __init__(self, cluster: Cluster, shape: PodShape, stated: Stated, among: Mask) -> None:
        masks, (constraint, selector, _) = cluster.masks, stated
        self.pod_counters = cluster.pod_counters
        self.constraint, self._slots = constraint, cluster.nodes.slots
        self.domains = cluster.nodes.domains(constraint.topology_key)
        scope = Scope(selector, (shape.namespace,))
        self.counter = cluster.pod_counters.selecting(scope, counts_terminating=False)
        self.counts_nothing = selector is None or selector.is_empty
        self.selects_itself = selector is not None and selector.matches(shape.labels)
        everywhere = masks.everywhere
        if constraint.node_affinity_policy == "Honor":
            among = _both(among, masks.selected_by(shape.spec), everywhere)
        if constraint.node_taints_policy == "Honor":
            among = _both(among, masks.tolerated(shape.spec.tolerations), everywhere)
        self.eligible = None if among is everywhere else among

    def by_node(self) -> Floats:
        column = self.pod_counters.column(self.counter)
        return np.zeros_like(column) if self.counts_nothing else column

    def by_domain(self) -> Floats:
        on_node, domains, eligible = self.counter.on_node, self.domains, self.eligible
        if len(on_node) > _FEW_NODES or self.counts_nothing or not domains.complete:
            counts = self.by_node()
            return domains.totals(counts if eligible is None else counts * eligible)
        totals = np.zeros(len(domains.values) + 1)
        for node, count in on_node.items():
            slot = self._slots.get(node)
            if slot is not None and (eligible is None or eligible[slot]):
                totals[domains.of_node.item(slot)] += count
        return totals


def _both(first: Mask, second: Mask, everywhere: Mask) -> Mask:
    return first if second is everywhere else second if first is everywhere else first & second


def _having_all(cluster: Cluster, constraints: list[Stated]) -> Mask:
    mask = everywhere = cluster.masks.everywhere
    for constraint, _, _ in constraints:
        domains = cluster.nodes.domains(constraint.topology_key)
        mask = mask if domains.complete else _both(mask, domains.labelled, everywhere)
    return mask


def _occurring(domains: Domains, slots: Indexes | Mask) -> Indexes:
    return np.bincount(domains.of_node[slots]).nonzero()[0]


class MissingLabel(FixedFilter):
    reason = f"{_REASON} (missing required label)"
    requeue_on = NodeChange.LABELS

    def __init__(self, cluster: Cluster, shape: PodShape, stated: Stated) -> None:
        self.key = stated.constraint.topology_key
        self.rule = (*stated.rule, "topologyKey") if stated.rule else ()
        super().__init__(cluster, shape, ~cluster.nodes.domains(self.key).labelled)

    def failure(self, slot: int) -> FilterFailure:
        detail = f"the pod must spread over {self.key}, and the node has no such label"
        return FilterFailure(f"no {domain_word(self.key)} label", detail)


class Skewed(Filter):
    reason = _REASON
    requeue_on = NodeChange.LABELS | NodeChange.REMOVED

    def __init__(self, cluster: Cluster, shape: PodShape, counting: Counting, rule: Path) -> None:
        constraint, domains = counting.constraint, counting.domains
        self.cluster, self.shape, self.counting, self.rule = cluster, shape, counting, rule
        self.pod_counters = (counting.counter,)
        if constraint.node_taints_policy == "Honor":
            self.requeue_on |= NodeChange.TAINTED | NodeChange.UNTAINTED
        eligible = counting.eligible
        self.counted = (
            np.arange(len(domains.values)) if eligible is None else _occurring(domains, eligible)
        )
        self.too_few_domains = len(self.counted) < (constraint.min_domains or 1)
        self.leeway = constraint.max_skew - counting.selects_itself

    def _lowest(self, counts: Floats) -> float:
        if self.too_few_domains:
            return 0
        counted = counts[self.counted]
        return counted.item(counted.argmin())

    def failing(self) -> Mask:
        counts = self.counting.by_domain()
        return (counts > self._lowest(counts) + self.leeway)[self.counting.domains.of_node]

    def excess(self) -> Floats:
        counts = self.counting.by_domain()
        excess = counts - (self._lowest(counts) + self.leeway)
        if not self.too_few_domains:
            # The emptiest domain is measured against the next one: it cannot lag behind itself.
            counted = counts[self.counted]
            emptiest = counted.argmin()
            lowest, counted[emptiest] = counted[emptiest], math.inf
            excess[self.counted[emptiest]] -= counted[counted.argmin()] - lowest
        return excess[self.counting.domains.of_node]

    def loads(self, matrix: PodMatrix) -> Floats:
        # Upstream's dry run also subtracts the pods that it had not counted, and so does this.
        loads, eligible = matrix.counted_by(self.counting.counter), self.counting.eligible
        return loads if eligible is None else loads * eligible

    def failure(self, slot: int) -> FilterFailure:
        constraint, domains = self.counting.constraint, self.counting.domains
        counts, domain = self.counting.by_domain(), domains.of_node[slot]
        here, lowest = int(counts[domain]), int(self._lowest(counts))
        own, word = int(self.counting.selects_itself), domain_word(constraint.topology_key)
        skew, source = here + own - lowest, f"in the emptiest {word}"
        if self.too_few_domains:
            source = f"for a missing {word} (minDomains is {constraint.min_domains or 1})"
        detail = (
            f"{domains.values[domain]} has {plural(here, 'matching pod')}: {here} + {own} − "
            f"{lowest} {source} is a skew of {skew}, and maxSkew is {constraint.max_skew}"
        )
        if skew <= constraint.max_skew:
            return FilterFailure(
                f"{word} skew", f"{detail}; a pod nominated to this node adds to it"
            )
        return FilterFailure(f"{word} skew {skew} > {constraint.max_skew}", detail)

    def _trouble(self, domain: int) -> str:
        """Why the pod cannot simply go to that domain, if its nodes alone tell."""
        inside = self.counting.domains.of_node == domain
        nodes = [self.cluster.nodes.in_order[slot] for slot in inside.nonzero()[0]]
        if not any(node.ready for node in nodes):
            return "down"
        if all(node.cordoned for node in nodes):
            return "cordoned"
        tolerated = self.cluster.masks.tolerated(self.shape.spec.tolerations)
        return "" if (inside & tolerated).any() else "tainted"

    def table(self) -> Table:
        constraint, counts = self.counting.constraint, self.counting.by_domain()
        lowest, own = int(self._lowest(counts)), int(self.counting.selects_itself)
        rows, failing = [], []
        for domain in self.counted[counts.take(self.counted).argsort(kind="stable")][:12]:
            name, here = self.counting.domains.values[domain], int(counts[domain])
            skew, trouble = here + own - lowest, self._trouble(domain)
            failing.append(skew > constraint.max_skew)
            verdict = f"{skew} > {constraint.max_skew}" if failing[-1] else str(skew)
            label = f"{name} ({trouble})" if trouble else name
            rows.append((label, str(here), str(here + own), str(lowest), verdict))
        word = domain_word(constraint.topology_key)
        columns = (word, "pods", "+ this", "− lowest", "skew")
        return Table(f"{word.capitalize()} spread", columns, tuple(rows), tuple(failing))

    def summary(self, slot: int) -> str:
        constraint, counts = self.counting.constraint, self.counting.by_domain()
        word = domain_word(constraint.topology_key)
        ending = f"so one more pod in any other {word} would break maxSkew: {constraint.max_skew}"
        if self.too_few_domains:
            count = len(self.counted)
            return (
                f"there {'is' if count == 1 else 'are'} {plural(count, word)} and minDomains is "
                f"{constraint.min_domains or 1}, so the emptiest counts as 0 and no {word} may "
                f"hold more than maxSkew: {constraint.max_skew}"
            )
        emptiest = int(self.counted[counts.take(self.counted).argmin()])
        name, pods = self.counting.domains.values[emptiest], plural(int(counts[emptiest]), "pod")
        trouble = self._trouble(emptiest)
        state = f"is {trouble}" if trouble else "cannot take it"
        return f"{name} {state} but still counts, with {pods}, {ending}"


class Spreading(Scorer):
    """Each pod in a node's domain costs ln(domains + 2). The lowest cost scores 100."""

    def __init__(self, countings: list[Counting], among: Mask | None) -> None:
        self.countings, self.among = countings, among
        keys = [each.constraint.topology_key for each in countings]
        self.has_favourites = keys == [HOSTNAME] and countings[0].domains.complete

    def scores(self, slots: Indexes) -> Floats | float:
        if self.among is None:
            return self._scores(slots)
        considered, scores = self.among.take(slots), np.zeros(len(slots))
        if considered.any():
            scores[considered] = self._scores(slots[considered])
        return scores

    def favourites(self, slots: Indexes) -> Indexes:
        """Those without a counted pod. One pod costs over 1, which no rounding can hide."""
        return slots.compress(np.logical_not(self.countings[0].by_node()[slots]))

    def _scores(self, slots: Indexes) -> Floats | float:
        costs = self._costs(self.countings[0], slots)
        for counting in self.countings[1:]:
            costs += self._costs(counting, slots)
        highest = math.floor(costs.item(costs.argmax()) + 0.5)
        lowest = math.floor(costs.item(costs.argmin()) + 0.5)
        if highest == lowest:
            return float(MAX_SCORE)
        costs += 0.5
        np.floor(costs, out=costs)
        np.subtract(float(highest + lowest), costs, out=costs)
        costs *= float(MAX_SCORE)
        costs /= float(highest)
        return np.floor(costs, out=costs)

    @staticmethod
    def _costs(counting: Counting, slots: Indexes) -> Floats:
        domains, constraint = counting.domains, counting.constraint
        if constraint.topology_key == HOSTNAME:
            costs, size = counting.by_node()[slots], len(slots)
        else:
            of_node = domains.of_node[slots]
            costs, size = counting.by_domain()[of_node], len(np.bincount(of_node).nonzero()[0])
        costs *= math.log(size + 2)
        if constraint.max_skew > 1:
            costs += constraint.max_skew - 1.0
        if not domains.complete:
            costs *= domains.labelled.take(slots)
        return costs


class PodTopologySpread(Plugin):
    weight = 2
    prefers = "this node spreads the pods most evenly"

    @cached_property
    def args(self) -> PodTopologySpreadArgs:
        return self.profile.args(PodTopologySpreadArgs)

    def _constraints(self, shape: PodShape, *, hard: bool) -> list[Stated]:
        if own := shape.spec.topology_spread_constraints:
            return [
                Stated(each, each.label_selector, ("topologySpreadConstraints", index))
                for index, each in enumerate(own)
                if each.is_hard == hard
            ]
        is_system = self.args.defaulting_type == "System"
        defaults = _SYSTEM_DEFAULTS if is_system else self.args.default_constraints
        defaults = tuple(each for each in defaults if each.is_hard == hard)
        if not defaults or (selector := self._default_selector(shape)).is_empty:
            return []
        return [Stated(each, selector, ()) for each in defaults]

    def _default_selector(self, shape: PodShape) -> LabelSelector:
        """Default constraints count the pods that share this one's Services and controller."""
        labels: dict[str, str] = {}
        for service in self.cluster.store.services_of(shape.namespace, shape.labels):
            labels |= service.spec.selector
        owner = shape.owner_selector or LabelSelector()
        if labels.keys() <= owner.match_labels.keys():
            return owner
        return replace(owner, match_labels=FrozenMap(labels | owner.match_labels))

    def checks(self, shape: PodShape) -> Iterator[Filter]:
        constraints = self._constraints(shape, hard=True)
        among = _having_all(self.cluster, constraints)
        for stated in constraints:
            counting = Counting(self.cluster, shape, stated, among)
            if not counting.domains.complete:
                yield MissingLabel(self.cluster, shape, stated)
            yield Skewed(self.cluster, shape, counting, stated.rule)

    def scorer(self, shape: PodShape) -> Scorer | None:
        if not (constraints := self._constraints(shape, hard=False)):
            return None
        everywhere = self.cluster.masks.everywhere
        # The system's defaults also work on nodes without a zone.
        is_lenient = (
            not shape.spec.topology_spread_constraints and self.args.defaulting_type == "System"
        )
        among = everywhere if is_lenient else _having_all(self.cluster, constraints)
        countings = [Counting(self.cluster, shape, each, among) for each in constraints]
        return Spreading(countings, None if among is everywhere else among)
