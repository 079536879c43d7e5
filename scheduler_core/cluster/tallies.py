"""Running counts, node by node, of the pods that some rule cares about.

A tally is tied to the shapes that it counts when either of them first appears. From then on,
binding or deleting a pod touches only its own shape's tallies.
"""

from collections import deque
from collections.abc import Hashable, Iterator

import numpy as np

from scheduler_core.cluster.arrays import Floats
from scheduler_core.cluster.label_index import LabelIndex, Scope, SelectorIndex
from scheduler_core.cluster.nodes import NodeTable
from scheduler_core.cluster.pods import CarriedTerm, PodShape, PodState
from scheduler_core.cluster.store import ObjectStore

# There may be a tally for each of 15,000 workloads, so only those in recent use have a column.
_COLUMNS_KEPT = 256


class Tally:
    __slots__ = ("column", "counts_terminating", "on_node", "shapes", "watchers")

    def __init__(self, *, counts_terminating: bool = True) -> None:
        self.counts_terminating = counts_terminating
        self.on_node: dict[str, int] = {}
        self.column: Floats | None = None
        self.shapes: list[PodShape] = []
        """A shape is listed as many times as each of its pods counts."""
        self.watchers: dict[PodShape, None] = {}
        """Shapes with Pending pods that a change in the counts could help."""

    def counts(self, pod: PodState) -> bool:
        return pod.holds_node and (self.counts_terminating or not pod.is_terminating)

    def pods(self) -> Iterator[PodState]:
        return (pod for shape in self.shapes for pod in shape.pods if self.counts(pod))


class Tallies:
    def __init__(self, nodes: NodeTable, store: ObjectStore) -> None:
        self._nodes = nodes
        self._store = store
        self.shapes: list[PodShape] = []
        self.stirred: dict[PodShape, None] = {}
        """Watchers whose counts have changed. The scheduler's queue empties it."""
        self.shape_index = LabelIndex[PodShape]()
        self._with_column = deque[Tally]()
        self._reset()

    def _reset(self) -> None:
        self._by_scopes: dict[tuple[tuple[Scope, ...], bool], Tally] = {}
        self._by_mark: dict[Hashable, Tally] = {}
        self._scope_index = SelectorIndex[tuple[tuple[Scope, ...], Tally]]()
        self._term_index = SelectorIndex[tuple[CarriedTerm, Tally]]()

    def in_scope(self, scope: Scope, shape: PodShape) -> bool:
        if scope.selector is None or not scope.selector.matches(shape.labels):
            return False
        return shape.namespace in scope.namespaces or (
            scope.namespace_selector is not None
            and scope.namespace_selector.matches(self._store.namespace_labels(shape.namespace))
        )

    def shapes_in(self, scope: Scope) -> list[PodShape]:
        return [each for each in self.shape_index.candidates(scope) if self.in_scope(scope, each)]

    def selecting(self, *scopes: Scope, counts_terminating: bool = True) -> Tally:
        """The tally of the pods that are in all of the scopes."""
        key = scopes, counts_terminating
        if (tally := self._by_scopes.get(key)) is None:
            tally = self._by_scopes[key] = Tally(counts_terminating=counts_terminating)
            self._scope_index.add(scopes[0], (scopes, tally))
            for shape in self.shapes_in(scopes[0]):
                if all(self.in_scope(scope, shape) for scope in scopes[1:]):
                    self._tie(tally, shape)
        return tally

    def marked(self, mark: Hashable) -> Tally:
        """The tally of the pods that have this among their shape's `marks`."""
        if (tally := self._by_mark.get(mark)) is None:
            tally = self._by_mark[mark] = Tally()
            if isinstance(mark, CarriedTerm):
                self._term_index.add(mark.scope, (mark, tally))
                for shape in self.shapes_in(mark.scope):
                    shape.judged_by.append((mark, tally))
        return tally

    def register(self, shape: PodShape) -> None:
        for scopes, tally in self._scope_index.candidates(shape.namespace, shape.labels):
            if all(self.in_scope(scope, shape) for scope in scopes):
                self._tie(tally, shape)
        for term, tally in self._term_index.candidates(shape.namespace, shape.labels):
            if self.in_scope(term.scope, shape):
                shape.judged_by.append((term, tally))
        self.shapes.append(shape)
        self.shape_index.add(shape.namespace, shape.labels, shape)
        for mark in shape.marks():
            self._tie(self.marked(mark), shape)

    def rebuild(self) -> None:
        """Start over, as a namespace's labels decide which shapes are in which scopes."""
        shapes, self.shapes, self.shape_index = self.shapes, [], LabelIndex()
        self._reset()
        for shape in shapes:
            shape.tallies, shape.judged_by = [], []
            self.register(shape)

    def _tie(self, tally: Tally, shape: PodShape) -> None:
        tally.shapes.append(shape)
        shape.tallies.append(tally)
        for pod in shape.pods:
            if pod.node and tally.counts(pod):
                self.adjust(tally, pod.node, 1)

    def adjust(self, tally: Tally, node: str, change: int) -> None:
        count = tally.on_node[node] = tally.on_node.get(node, 0) + change
        if not count:
            del tally.on_node[node]
        if tally.column is not None and (slot := self._nodes.slots.get(node)) is not None:
            tally.column[slot] = count
        if tally.watchers:
            self.stirred |= tally.watchers
            tally.watchers = {}

    def column(self, tally: Tally) -> Floats:
        """The counts by slot. Ask again before each use."""
        if (column := tally.column) is None:
            column = tally.column = np.zeros(len(self._nodes))
            slots = self._nodes.slots
            for node, count in tally.on_node.items():
                if node in slots:
                    column[slots[node]] = count
            self._with_column.append(tally)
            if len(self._with_column) > _COLUMNS_KEPT:
                self._with_column.popleft().column = None
        return column

    def drop_columns(self) -> None:
        while self._with_column:
            self._with_column.pop().column = None
