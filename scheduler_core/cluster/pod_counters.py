"""Running counts, node by node, of the pods that some rule cares about.

A counter is tied to the shapes that it counts when either of them first appears. From then on,
binding or deleting a pod touches only its own shape's counters.
"""

from collections import deque
from collections.abc import Hashable, Iterator

import numpy as np

from scheduler_core.cluster.arrays import Floats
from scheduler_core.cluster.copying import GrowingDict
from scheduler_core.cluster.label_index import LabelIndex, Scope, SelectorIndex
from scheduler_core.cluster.nodes import NodeTable
from scheduler_core.cluster.pods import CarriedTerm, PodShape, PodState
from scheduler_core.cluster.store import ObjectStore

# There may be a counter for each of 15,000 workloads, so only those in recent use have a column.
_COLUMNS_KEPT = 256


class PodCounter:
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


class PodCounters:
    def __init__(self, nodes: NodeTable, store: ObjectStore) -> None:
        self._nodes = nodes
        self._store = store
        self.shapes: list[PodShape] = []
        self.changed_shapes: dict[PodShape, None] = {}
        """Watchers whose counts have changed. The scheduler's queue empties it."""
        self.shape_index = LabelIndex[PodShape]()
        self._with_column = deque[PodCounter]()
        self._reset()

    def _reset(self) -> None:
        self._by_scopes = GrowingDict[tuple[tuple[Scope, ...], bool], PodCounter]()
        self._by_mark = GrowingDict[Hashable, PodCounter]()
        self._scope_index = SelectorIndex[tuple[tuple[Scope, ...], PodCounter]]()
        self._term_index = SelectorIndex[tuple[CarriedTerm, PodCounter]]()

    def in_scope(self, scope: Scope, shape: PodShape) -> bool:
        if scope.selector is None or not scope.selector.matches(shape.labels):
            return False
        return shape.namespace in scope.namespaces or (
            scope.namespace_selector is not None
            and scope.namespace_selector.matches(self._store.namespace_labels(shape.namespace))
        )

    def shapes_in(self, scope: Scope) -> list[PodShape]:
        return [each for each in self.shape_index.candidates(scope) if self.in_scope(scope, each)]

    def selecting(self, *scopes: Scope, counts_terminating: bool = True) -> PodCounter:
        """The counter of the pods that are in all of the scopes."""
        key = scopes, counts_terminating
        if (counter := self._by_scopes.get(key)) is None:
            counter = self._by_scopes[key] = PodCounter(counts_terminating=counts_terminating)
            self._scope_index.add(scopes[0], (scopes, counter))
            for shape in self.shapes_in(scopes[0]):
                if all(self.in_scope(scope, shape) for scope in scopes[1:]):
                    self._tie(counter, shape)
        return counter

    def marked(self, mark: Hashable) -> PodCounter:
        """The counter of the pods that have this among their shape's `marks`."""
        if (counter := self._by_mark.get(mark)) is None:
            counter = self._by_mark[mark] = PodCounter()
            if isinstance(mark, CarriedTerm):
                self._term_index.add(mark.scope, (mark, counter))
                for shape in self.shapes_in(mark.scope):
                    shape.judged_by.append((mark, counter))
        return counter

    def register(self, shape: PodShape) -> None:
        for scopes, counter in self._scope_index.candidates(shape.namespace, shape.labels):
            if all(self.in_scope(scope, shape) for scope in scopes):
                self._tie(counter, shape)
        for term, counter in self._term_index.candidates(shape.namespace, shape.labels):
            if self.in_scope(term.scope, shape):
                shape.judged_by.append((term, counter))
        self.shapes.append(shape)
        self.shape_index.add(shape.namespace, shape.labels, shape)
        for mark in shape.marks():
            self._tie(self.marked(mark), shape)

    def rebuild(self) -> None:
        """Start over, as a namespace's labels decide which shapes are in which scopes."""
        shapes, self.shapes, self.shape_index = self.shapes, [], LabelIndex()
        self._reset()
        for shape in shapes:
            shape.pod_counters, shape.judged_by = [], []
            self.register(shape)

    def _tie(self, counter: PodCounter, shape: PodShape) -> None:
        counter.shapes.append(shape)
        shape.pod_counters.append(counter)
        for pod in shape.pods:
            if pod.node and counter.counts(pod):
                self.adjust(counter, pod.node, 1)

    def adjust(self, counter: PodCounter, node: str, change: int) -> None:
        count = counter.on_node[node] = counter.on_node.get(node, 0) + change
        if not count:
            del counter.on_node[node]
        if counter.column is not None and (slot := self._nodes.slots.get(node)) is not None:
            counter.column[slot] = count
        if counter.watchers:
            self.changed_shapes |= counter.watchers
            counter.watchers = {}

    def column(self, counter: PodCounter) -> Floats:
        """The counts by slot. Ask again before each use."""
        if (column := counter.column) is None:
            column = counter.column = np.zeros(len(self._nodes))
            slots = self._nodes.slots
            for node, count in counter.on_node.items():
                if node in slots:
                    column[slots[node]] = count
            self._with_column.append(counter)
            if len(self._with_column) > _COLUMNS_KEPT:
                self._with_column.popleft().column = None
        return column

    def drop_columns(self) -> None:
        while self._with_column:
            self._with_column.pop().column = None
