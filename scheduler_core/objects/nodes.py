"""Nodes, and the node groups that stand for many of them."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Annotated, Self

from pydantic import Field, model_validator

from scheduler_core.objects.base import Count, FieldError, Flag, FrozenMap, Model, Path, model
from scheduler_core.objects.devices import DEVICES_LABEL, DeviceLists
from scheduler_core.objects.instance_types import CapacityType, InstanceType
from scheduler_core.objects.labels import (
    ARCH,
    BETA_ARCH,
    BETA_OS,
    CAPACITY_TYPE,
    HOSTNAME,
    NO_LABELS,
    OS,
    ZONE,
    Labels,
    LabelValue,
    Name,
)
from scheduler_core.objects.meta import ApiObject, Condition, Metadata
from scheduler_core.objects.quantities import NO_RESOURCES, ResourceList, parse_quantity
from scheduler_core.objects.taints import Taint

DEFAULT_ALLOCATABLE = FrozenMap(
    cpu=parse_quantity("4"), memory=parse_quantity("16Gi"), pods=parse_quantity("110")
)
USUAL_DISK = {"ephemeral-storage": parse_quantity("100Gi")}
"""For a node that is made here. A Node that states its room has only what it states."""


@model
class NodeSpec(Model):
    unschedulable: Flag = False
    taints: tuple[Taint, ...] = ()

    @model_validator(mode="after")
    def _taints_are_distinct(self) -> Self:
        first: dict[tuple[str, str], int] = {}
        for index, taint in enumerate(self.taints):
            if first.setdefault((taint.key, taint.effect), index) != index:
                raise FieldError("an earlier taint has the same key and effect", "taints", index)
        return self


@model
class Image(Model):
    repeats = True

    names: tuple[str, ...] = ()
    size_bytes: Count = 0


@model
class NodeInfo(Model):
    kubelet_version: str = ""


@model
class NodeStatus(Model):
    node_info: NodeInfo = NodeInfo()
    capacity: ResourceList = NO_RESOURCES
    allocatable: ResourceList = NO_RESOURCES
    conditions: tuple[Condition, ...] = ()
    images: tuple[Image, ...] = ()


@model
class Node(ApiObject):
    namespaced = False

    spec: NodeSpec = NodeSpec()
    status: NodeStatus = NodeStatus()

    @property
    def allocatable(self) -> FrozenMap[int]:
        return self.status.allocatable or self.status.capacity

    def caveats(self) -> Iterator[tuple[Path, str]]:
        for index, each in enumerate(self.status.conditions):
            if each.status not in ("True", "False", "Unknown"):
                message = (
                    f'"{each.status}" is not True, False or Unknown, so {each.type} is not True'
                )
                yield ("status", "conditions", index, "status"), message


@model
class NodeGroup(Model):
    closed = True

    name: Name = "worker"
    zones: Annotated[tuple[LabelValue, ...], Field(min_length=1)] = ("zone-a", "zone-b", "zone-c")
    nodes_per_zone: Count = 1
    allocatable: ResourceList = NO_RESOURCES
    labels: Labels = NO_LABELS
    taints: tuple[Taint, ...] = ()
    devices: DeviceLists = ()
    instance_type: LabelValue = ""
    capacity_type: CapacityType = "on-demand"
    min_size: Count | None = None
    """This and the next count the nodes of all its zones together."""
    max_size: Count | None = None

    @model_validator(mode="after")
    def _has_a_range(self) -> Self:
        if self.max_size is not None and self.max_size < (self.min_size or 0):
            raise FieldError("must be at least minSize", "maxSize")
        if self.max_size is not None and self.max_size < self.size:
            raise FieldError(f"is below the {self.size} nodes that it starts with", "maxSize")
        return self

    @property
    def size(self) -> int:
        return len(self.zones) * self.nodes_per_zone

    @property
    def is_managed(self) -> bool:
        return self.min_size is not None or self.max_size is not None

    @property
    def bounds(self) -> tuple[int, int]:
        """One that is left out is the size that it starts with."""
        least = self.size if self.min_size is None else self.min_size
        return least, max(least, self.size) if self.max_size is None else self.max_size

    def built_from(self, kind: InstanceType | None) -> "NodeGroup":
        """With the room and the labels that its instance type gives."""
        is_priced = kind or self.capacity_type == "spot"
        labels = (kind.node_labels() if kind else {}) | (
            {CAPACITY_TYPE: self.capacity_type} if is_priced else {}
        )
        return replace(
            self,
            allocatable=FrozenMap((kind.room() if kind else {}) | self.allocatable),
            labels=FrozenMap(labels | self.labels),
        )

    def node(self, zone: str, number: int) -> Node:
        name = f"{self.name}-{zone}-{number}"
        standard = {HOSTNAME: name, OS: "linux", ARCH: "amd64"}
        standard |= {DEVICES_LABEL: self.name} if self.devices else {}
        labels = standard | {ZONE: zone} | self.labels
        for older, key in ((BETA_OS, OS), (BETA_ARCH, ARCH)):  # a kubelet still sets both
            labels.setdefault(older, labels[key])
        return Node(
            metadata=Metadata(name=name, labels=FrozenMap(labels)),
            spec=NodeSpec(taints=self.taints),
            status=NodeStatus(
                allocatable=FrozenMap(DEFAULT_ALLOCATABLE | USUAL_DISK | self.allocatable)
            ),
        )

    def nodes(self) -> list[Node]:
        numbers = range(1, self.nodes_per_zone + 1)
        return [self.node(zone, number) for zone in self.zones for number in numbers]


DEFAULT_NODE_GROUP = NodeGroup(nodes_per_zone=2)
