"""Nodes as they run, and the columns through which the scheduler reads all of them at once."""

from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from scheduler_core.cluster.arrays import Floats, Indexes, Mask, Where
from scheduler_core.cluster.copying import Memo
from scheduler_core.cluster.events import Machine, NodeView
from scheduler_core.objects.base import FrozenMap
from scheduler_core.objects.labels import BETA_ZONE, HOSTNAME, ZONE
from scheduler_core.objects.meta import Ref
from scheduler_core.objects.nodes import Node
from scheduler_core.objects.quantities import in_scheduler_units
from scheduler_core.objects.taints import CONDITION_TAINTS, Taint

# Past a few nodes, it is quicker to go over all of them at once than over each.
_CHARGES_KEPT = 4


@dataclass(slots=True, eq=False)
class NodeState:
    name: str
    labels: FrozenMap[str]
    taints: tuple[Taint, ...]
    cordoned: bool
    allocatable: FrozenMap[int]
    images: FrozenMap[int]
    """The size of each, under each of its names."""
    pressures: tuple[str, ...]
    condition: str
    """Its Ready condition: "True", "False" or "Unknown"."""
    reporting: bool
    """The truth, which the condition lags."""
    reserved: FrozenMap[int] = field(default_factory=FrozenMap)
    """The room that a `fill` step gave to other tenants."""
    annotations: FrozenMap[str] = field(default_factory=FrozenMap)
    machine: Machine | None = None
    booting: bool = False
    leaving: str = ""
    devices: tuple[str, ...] = ()
    held: tuple[tuple[str, str], ...] = ()

    @classmethod
    def of(cls, node: Node) -> "NodeState":
        conditions = {each.type: each.status for each in node.status.conditions}
        condition = conditions.get("Ready") or "True"
        return cls(
            name=node.name,
            labels=node.metadata.labels,
            taints=node.spec.taints,
            cordoned=node.spec.unschedulable,
            allocatable=FrozenMap(in_scheduler_units(node.allocatable)),
            images=FrozenMap(
                (name, image.size_bytes)
                for image in reversed(node.status.images)  # of two with one name, the first counts
                for name in image.names
            ),
            pressures=tuple(name for name in CONDITION_TAINTS if conditions.get(name) == "True"),
            condition=condition,
            reporting=condition == "True",
            annotations=node.metadata.annotations,
        )

    @property
    def ref(self) -> Ref:
        return Ref("Node", "", self.name)

    @property
    def ready(self) -> bool:
        return self.condition == "True"

    @property
    def zone(self) -> str | None:
        return self.labels.get(ZONE, self.labels.get(BETA_ZONE))

    @property
    def common_labels(self) -> frozenset[tuple[str, str]]:
        """Those that it shares with the nodes like it."""
        return frozenset(label for label in self.labels.items() if label[0] != HOSTNAME)

    def view(self) -> NodeView:
        return NodeView(
            self.name,
            self.zone,
            self.labels,
            self.ready,
            self.reporting,
            self.cordoned,
            bool(self.reserved),
            self.taints,
            self.allocatable,
            self.machine,
            self.booting,
            self.leaving,
            devices=self.devices,
            held=self.held,
        )


class Domains(NamedTuple):
    """The nodes grouped by one label. Those without it get the number after the last value's."""

    values: list[str]
    of_node: Indexes
    labelled: Mask
    complete: bool

    def totals(self, by_node: Floats) -> Floats:
        totals = np.bincount(self.of_node, by_node, len(self.values) + 1)
        if not self.complete:
            totals[-1] = 0
        return totals  # type: ignore[return-value]  # with weights, bincount gives floats

    def around(self, by_node: Floats) -> Floats:
        """For each node, the total over its domain."""
        return self.totals(by_node)[self.of_node]


class NodeTable:
    """Columns are built on first use, kept current, and dropped when the set of nodes changes."""

    def __init__(self) -> None:
        self.by_name: dict[str, NodeState] = {}
        self.in_order: list[NodeState] = []
        self.slots: dict[str, int] = {}
        self.version = 0
        """Rises with any change but for what the pods request."""
        self.memo = Memo()
        """For what follows from the nodes' names, labels, room and images."""
        self.layout = 0
        """Rises when nodes come or go."""
        self.charges = 0
        """Rises when what the pods request of a node changes."""
        self._last_charged = deque[int](maxlen=_CHARGES_KEPT)
        # A removed node's pods linger, and count again if it comes back.
        self._used: dict[str, dict[str, int]] = {}
        self._requested: dict[str, Floats] = {}
        self._allocatable, self._domains = Memo(), Memo()

    def __len__(self) -> int:
        return len(self.in_order)

    def __iter__(self) -> Iterator[NodeState]:
        return iter(self.in_order)

    def add(self, node: NodeState) -> None:
        self.by_name[node.name] = node
        self.slots[node.name] = len(self.in_order)
        self.in_order.append(node)
        self._relaid()

    def remove(self, node: NodeState) -> None:
        del self.by_name[node.name]
        self.in_order = list(self.by_name.values())
        self.slots = {name: slot for slot, name in enumerate(self.by_name)}
        self._relaid()

    def _relaid(self) -> None:
        self.layout += 1
        self._requested = {}
        self.changed(reshaped=True)

    def changed(self, *, reshaped: bool) -> None:
        """`reshaped`: labels, room or images are among the changes."""
        self.version += 1
        if reshaped:
            self.memo, self._allocatable, self._domains = Memo(), Memo(), Memo()

    def used(self, name: str) -> Mapping[str, int]:
        return self._used.get(name, {})

    def charge(self, name: str, amounts: Mapping[str, int], sign: int) -> None:
        used, slot = self._used.setdefault(name, {}), self.slots.get(name)
        for resource, amount in amounts.items():
            total = used[resource] = used.get(resource, 0) + sign * amount
            if slot is not None and (column := self._requested.get(resource)) is not None:
                column[slot] = total
        if slot is not None:
            self.charges += 1
            self._last_charged.appendleft(slot)

    def charged_since(self, charges: int | None) -> Sequence[Where]:
        """At least the nodes whose requests have changed since `charges` had that value."""
        if charges is None or self.charges - charges > _CHARGES_KEPT:
            return [slice(None)]
        return list(self._last_charged)[: self.charges - charges]

    def requested(self, resource: str) -> Floats:
        if (column := self._requested.get(resource)) is None:
            amounts = [self.used(node.name).get(resource, 0) for node in self.in_order]
            column = self._requested[resource] = np.array(amounts, dtype=np.float64)
        return column

    def allocatable(self, resource: str) -> Floats:
        column: Floats | None = self._allocatable.get(resource)
        if column is None:
            amounts = [node.allocatable.get(resource, 0) for node in self.in_order]
            column = self._allocatable[resource] = np.array(amounts, dtype=np.float64)
        return column

    def domains(self, key: str) -> Domains:
        domains: Domains | None = self._domains.get(key)
        if domains is None:
            labels = [node.labels.get(key) for node in self.in_order]
            values = [value for value in dict.fromkeys(labels) if value is not None]
            numbers = {value: number for number, value in enumerate([*values, None])}
            of_node = np.array([numbers[value] for value in labels], dtype=np.intp)
            labelled = of_node < len(values)
            domains = self._domains[key] = Domains(values, of_node, labelled, bool(labelled.all()))
        return domains
