"""Places a pod near some pods and away from others, by its own terms and by theirs."""

from collections.abc import Callable, Iterator
from functools import cached_property, partial

import numpy as np

from scheduler_core.cluster.arrays import Floats, Indexes, Mask
from scheduler_core.cluster.label_index import Scope
from scheduler_core.cluster.nodes import Domains
from scheduler_core.cluster.pods import CarriedTerm, PodShape, PodState, scope_of
from scheduler_core.cluster.state import Cluster, NodeChange
from scheduler_core.cluster.tallies import Tallies, Tally
from scheduler_core.objects.affinity import REQUIRED, PodAffinityTerm
from scheduler_core.objects.base import Path
from scheduler_core.objects.scheduler_config import InterPodAffinityArgs
from scheduler_core.objects.selectors import LabelSelector
from scheduler_core.scheduler.framework import MAX_SCORE, Check, Finding, Plugin, Scorer
from scheduler_core.scheduler.roster import Roster
from scheduler_core.scheduler.wording import domain_word

_AFFINITY_RULE = ("affinity", "podAffinity", REQUIRED)
_ANTI_AFFINITY_RULE = ("affinity", "podAntiAffinity", REQUIRED)


def _own_scope(term: PodAffinityTerm, shape: PodShape) -> Scope:
    """Upstream also tries an incoming pod's namespaceSelector on no labels at all.

    So one that only excludes, such as `env NotIn [prod]`, selects every namespace.
    """
    scope = scope_of(term, shape.namespace)
    if scope.namespace_selector is not None and scope.namespace_selector.matches({}):
        return scope._replace(namespace_selector=LabelSelector())
    return scope


def _around(tallies: Tallies, tally: Tally, domains: Domains) -> Floats:
    """For each node, the tally's pods in its domain."""
    column = tallies.column(tally)
    return column if len(domains.values) == len(column) else domains.around(column)


class Neighbours(Check):
    """A check on the pods in each node's domain."""

    helped_by = NodeChange.LABELS | NodeChange.REMOVED

    def __init__(self, cluster: Cluster, tally: Tally, key: str) -> None:
        self.cluster, self.tally, self.tallies = cluster, tally, (tally,)
        self.key, self.domains = key, cluster.nodes.domains(key)

    def excess(self) -> Floats:
        return _around(self.cluster.tallies, self.tally, self.domains)

    def loads(self, roster: Roster) -> Floats:
        return roster.counted_by(self.tally) * self.domains.labelled

    def neighbour(self, slot: int) -> PodState | None:
        slots, of_node = self.cluster.nodes.slots, self.domains.of_node
        placed = ((pod, slots.get(pod.node or "")) for pod in self.tally.pods())
        return next(
            (pod for pod, at in placed if at is not None and of_node[at] == of_node[slot]), None
        )

    def place(self, slot: int) -> str:
        word = domain_word(self.key)
        return (
            "on this node"
            if word == "node"
            else f"in {self.domains.values[self.domains.of_node[slot]]}"
        )


class NoCompanion(Neighbours):
    reason = "node(s) didn't match pod affinity rules"
    eased_by_pods = True

    def __init__(self, cluster: Cluster, shape: PodShape, index: int) -> None:
        self.terms = shape.spec.affinity.pod_affinity.required
        scopes = [_own_scope(term, shape) for term in self.terms]
        # A companion must match all the terms at once.
        super().__init__(
            cluster, cluster.tallies.selecting(*scopes), self.terms[index].topology_key
        )
        self.rule = (*_AFFINITY_RULE, index)
        self.may_be_first = all(cluster.tallies.in_scope(scope, shape) for scope in scopes)
        keys = [cluster.nodes.domains(term.topology_key).labelled for term in self.terms]
        self.in_any_domain = np.logical_or.reduce(keys)

    def excess(self) -> Floats:
        lacking = 1 - super().excess()
        if self.may_be_first:
            # The first pod of a group that seeks its own kind may go anywhere. So may one that
            # preempts all the others, which is why a node's own pods are left out of the test.
            column = self.cluster.tallies.column(self.tally) * self.in_any_domain
            lacking[(column == column.sum()) & self.domains.labelled] = -np.inf
        return lacking

    def loads(self, roster: Roster) -> Floats:
        return -super().loads(roster)

    def hopeless(self) -> Mask | bool:
        return True

    def finding(self, slot: int) -> Finding:
        if not self.domains.labelled[slot]:
            detail = f"the pod affinity goes by {self.key}, and the node has no such label"
            return Finding(f"no {domain_word(self.key)} label", detail)
        wanted = " and ".join(dict.fromkeys(str(term.label_selector) for term in self.terms))
        detail = f"the pod must be near a pod with {wanted}, and there is none {self.place(slot)}"
        return Finding("no companion", detail)


class Repelled(Neighbours):
    reason = "node(s) didn't match pod anti-affinity rules"

    def __init__(
        self, cluster: Cluster, shape: PodShape, term: PodAffinityTerm, index: int
    ) -> None:
        tally = cluster.tallies.selecting(_own_scope(term, shape))
        super().__init__(cluster, tally, term.topology_key)
        self.rule, self.term = (*_ANTI_AFFINITY_RULE, index), term

    def finding(self, slot: int) -> Finding:
        pod = self.neighbour(slot)
        who = pod.name if pod else "a nominated pod"
        detail = f"the pod must avoid pods with {self.term.label_selector}"
        return Finding("anti-affinity", f"{detail}, and {who} is {self.place(slot)}")

    def summary(self, slot: int) -> str:
        return (
            f"its anti-affinity forbids a {domain_word(self.key)} that holds a pod with "
            f"{self.term.label_selector}, and no other is open to it"
        )


class Unwelcome(Neighbours):
    reason = "node(s) didn't satisfy existing pods anti-affinity rules"

    def __init__(
        self, cluster: Cluster, term: CarriedTerm, tally: Tally, skips: Callable[[], bool]
    ) -> None:
        super().__init__(cluster, tally, term.topology_key)
        self.term, self.skips = term, skips

    def loads(self, roster: Roster) -> Floats:
        loads = super().loads(roster)
        return np.zeros_like(loads) if loads.any() and self.skips() else loads

    def finding(self, slot: int) -> Finding:
        pod = self.neighbour(slot)
        who = pod.name if pod else "a nominated pod"
        detail = f"{who} is {self.place(slot)}, and bars pods with {self.term.scope.selector}"
        return Finding(
            "another's anti-affinity", detail, pod, self._rule_of(pod.shape) if pod else None
        )

    def _rule_of(self, shape: PodShape) -> Path:
        terms = shape.spec.affinity.pod_anti_affinity.required
        stated = [(scope_of(term, shape.namespace), term.topology_key) for term in terms]
        return (*_ANTI_AFFINITY_RULE, stated.index((self.term.scope, self.key)))


class Attraction(Scorer):
    """Each pod in a node's domain adds its term's weight, or takes it away."""

    def __init__(self, tallies: Tallies, pulls: list[tuple[Tally, Domains, int]]) -> None:
        self.tallies, self.pulls = tallies, pulls

    def scores(self, slots: Indexes) -> Floats | float:
        total = np.zeros(len(slots))
        for tally, domains, weight in self.pulls:
            if tally.on_node:
                total += _around(self.tallies, tally, domains).take(slots) * weight
        lowest, highest = total[total.argmin()], total[total.argmax()]
        if lowest == highest:
            return 0.0
        scores: Floats = np.floor((total - lowest) / (highest - lowest) * MAX_SCORE)
        return scores


class InterPodAffinity(Plugin):
    weight = 2
    prefers = "it best meets the pod affinity and anti-affinity"

    @cached_property
    def args(self) -> InterPodAffinityArgs:
        return self.profile.args(InterPodAffinityArgs)

    def checks(self, shape: PodShape) -> Iterator[Check]:
        affinity = shape.spec.affinity
        for index in range(len(affinity.pod_affinity.required)):
            yield NoCompanion(self.cluster, shape, index)
        for index, own in enumerate(affinity.pod_anti_affinity.required):
            yield Repelled(self.cluster, shape, own, index)
        for term, tally in shape.judged_by:
            if term.bars:
                yield Unwelcome(self.cluster, term, tally, partial(self._skips, shape))

    def _skips(self, shape: PodShape) -> bool:
        """Upstream skips the filter unless the pod has a required term or a bound pod bars it.

        A nominated pod's anti-affinity then goes unseen.
        """
        affinity, cluster = shape.spec.affinity, self.cluster
        if affinity.pod_affinity.required or affinity.pod_anti_affinity.required:
            return False
        return not any(
            cluster.tallies.column(tally)[cluster.nodes.domains(term.topology_key).labelled].any()
            for term, tally in shape.judged_by
            if term.bars
        )

    def scorer(self, shape: PodShape) -> Scorer | None:
        affinity, tallies = shape.spec.affinity, self.cluster.tallies
        domains = self.cluster.nodes.domains
        pulls = []
        for sign, rules in ((1, affinity.pod_affinity), (-1, affinity.pod_anti_affinity)):
            for each in rules.preferred:
                own = each.pod_affinity_term
                tally = tallies.selecting(_own_scope(own, shape))
                pulls.append((tally, domains(own.topology_key), sign * each.weight))
        if not pulls and self.args.ignore_preferred_terms_of_existing_pods:
            return None
        for term, tally in shape.judged_by:
            if term.attracts:
                weight = term.weight or self.args.hard_pod_affinity_weight
                pulls.append((tally, domains(term.topology_key), weight))
            elif term.weight:
                pulls.append((tally, domains(term.topology_key), -term.weight))
        return Attraction(tallies, pulls) if pulls else None
