"""Which nodes suit a pod by their labels and taints. Answers are kept until a node changes."""

from collections.abc import Callable, Hashable, Mapping
from typing import Any, TypeVar

import numpy as np

from scheduler_core.cluster.arrays import Floats, Mask
from scheduler_core.cluster.copying import Memo
from scheduler_core.cluster.nodes import NodeTable
from scheduler_core.objects.affinity import PreferredNodeTerm
from scheduler_core.objects.pods import PodSpec
from scheduler_core.objects.selectors import NodeSelector, NodeSelectorTerm, Requirement
from scheduler_core.objects.taints import BLOCKING, Effect, Toleration, untolerated

T = TypeVar("T")

_KEPT = 2048


def _looked_up(memo: Memo, key: Hashable, compute: Callable[[], T]) -> T:
    try:
        value: T = memo[key]
    except KeyError:
        if len(memo) > _KEPT:
            memo.clear()
        value = memo[key] = compute()
    return value


class NodeMasks:
    """The arrays that it returns are shared, and must not be changed."""

    def __init__(self, nodes: NodeTable) -> None:
        self.nodes = nodes
        self._version = -1
        self._of_taints = Memo()

    def remember(self, key: Hashable, compute: Callable[[], T]) -> T:
        """For what depends only on the key, and on the nodes' names, labels, room and images."""
        return _looked_up(self.nodes.memo, key, compute)

    def _remember_briefly(self, key: Hashable, compute: Callable[[], T]) -> T:
        """For what depends on taints or cordons too."""
        if self._version != self.nodes.version:
            self._version, self._of_taints = self.nodes.version, Memo()
        return _looked_up(self._of_taints, key, compute)

    @property
    def everywhere(self) -> Mask:
        return self.remember("everywhere", lambda: np.ones(len(self.nodes), dtype=bool))

    @property
    def cordoned(self) -> Mask:
        return self._remember_briefly(
            "cordoned", lambda: np.array([node.cordoned for node in self.nodes], dtype=bool)
        )

    @property
    def is_any_cordoned(self) -> bool:
        return self._remember_briefly("any cordoned", lambda: bool(self.cordoned.any()))

    def most_requested(self, resource: str, amount: int) -> Floats:
        """The most that each node's pods may request, if that amount is still to fit."""
        key = "most requested", resource, amount
        return self.remember(key, lambda: self.nodes.allocatable(resource) - float(amount))

    def named(self, *names: str) -> Mask:
        mask = np.zeros(len(self.nodes), dtype=bool)
        mask[[self.nodes.slots[name] for name in names if name in self.nodes.slots]] = True
        return mask

    def meeting(self, requirement: Requirement) -> Mask:
        def compute() -> Mask:
            domains = self.nodes.domains(requirement.key)
            verdicts = [requirement.accepts(value) for value in (*domains.values, None)]
            return np.array(verdicts, dtype=bool).take(domains.of_node)

        return self.remember(requirement, compute)

    def labelled(self, labels: Mapping[str, str]) -> Mask:
        mask = self.everywhere
        for key, value in labels.items():
            mask = mask & self.meeting(Requirement(key=key, operator="In", values=(value,)))
        return mask

    def matching_term(self, term: NodeSelectorTerm) -> Mask:
        mask = self.everywhere
        if not (term.match_expressions or term.match_fields):
            return ~mask
        for requirement in term.match_expressions:
            mask = mask & self.meeting(requirement)
        for requirement in term.match_fields:
            named = self.named(*requirement.values)
            mask = mask & (named if requirement.operator == "In" else ~named)
        return mask

    def matching(self, selector: NodeSelector | None) -> Mask:
        """With no selector, every node."""
        if selector is None:
            return self.everywhere
        mask = ~self.everywhere
        for term in selector.node_selector_terms:
            mask |= self.matching_term(term)
        return mask

    def selected_by(self, spec: PodSpec) -> Mask:
        """The nodes that pass both its nodeSelector and its required node affinity."""
        labelled, required = self.labelled(spec.node_selector), spec.affinity.node_affinity.required
        return labelled & self.matching(required) if required else labelled

    def preference(self, terms: tuple[PreferredNodeTerm, ...]) -> Floats:
        total = np.zeros(len(self.nodes))
        for term in terms:
            total += term.weight * self.matching_term(term.preference)
        return total

    def untolerated(
        self, tolerations: tuple[Toleration, ...], effects: tuple[Effect, ...] = BLOCKING
    ) -> Floats | None:
        """How many taints with those effects each node has left over; None if no node has any."""

        def group() -> dict[Any, list[int]]:
            slots: dict[Any, list[int]] = {}
            for slot, node in enumerate(self.nodes.in_order):
                if node.taints:
                    slots.setdefault(node.taints, []).append(slot)
            return slots

        def count() -> Floats | None:
            counts = np.zeros(len(self.nodes))
            for taints, slots in by_taints.items():
                counts[slots] = len(untolerated(taints, tolerations, effects))
            return counts if counts.any() else None

        by_taints = self._remember_briefly("taints", group)
        return self._remember_briefly((tolerations, effects), count) if by_taints else None

    def tolerated(
        self, tolerations: tuple[Toleration, ...], effects: tuple[Effect, ...] = BLOCKING
    ) -> Mask:
        counts = self.untolerated(tolerations, effects)
        return self.everywhere if counts is None else np.equal(counts, 0)
