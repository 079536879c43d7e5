"""Nodes, and the node groups that stand for many of them."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from scheduler_core.objects.base import Count, FieldError, Flag, FrozenMap, Model, model
from scheduler_core.objects.labels import HOSTNAME, NO_LABELS, ZONE, Labels, LabelValue, Name
from scheduler_core.objects.meta import ApiObject, Condition, Metadata
from scheduler_core.objects.quantities import NO_RESOURCES, ResourceList, parse_quantity
from scheduler_core.objects.taints import Taint

DEFAULT_ALLOCATABLE = FrozenMap(
    cpu=parse_quantity("4"), memory=parse_quantity("16Gi"), pods=parse_quantity("110")
)


@model
class NodeSpec(Model):
    unschedulable: Flag = False
    taints: tuple[Taint, ...] = ()

    @model_validator(mode="after")
    def _taints_are_distinct(self) -> Self:
        kinds = [(taint.key, taint.effect) for taint in self.taints]
        for index, kind in enumerate(kinds):
            if kind in kinds[:index]:
                raise FieldError("an earlier taint has the same key and effect", "taints", index)
        return self


@model
class Image(Model):
    names: tuple[str, ...] = ()
    size_bytes: Count = 0


@model
class NodeStatus(Model):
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


@model
class NodeGroup(Model):
    closed = True

    name: Name = "worker"
    zones: Annotated[tuple[LabelValue, ...], Field(min_length=1)] = ("zone-a", "zone-b", "zone-c")
    nodes_per_zone: Count = 1
    allocatable: ResourceList = NO_RESOURCES
    labels: Labels = NO_LABELS
    taints: tuple[Taint, ...] = ()

    @property
    def size(self) -> int:
        return len(self.zones) * self.nodes_per_zone

    def node(self, zone: str, number: int) -> Node:
        name = f"{self.name}-{zone}-{number}"
        standard = {HOSTNAME: name, "kubernetes.io/os": "linux", "kubernetes.io/arch": "amd64"}
        return Node(
            metadata=Metadata(name=name, labels=FrozenMap(standard | {ZONE: zone} | self.labels)),
            spec=NodeSpec(taints=self.taints),
            status=NodeStatus(allocatable=FrozenMap(DEFAULT_ALLOCATABLE | self.allocatable)),
        )

    def nodes(self) -> list[Node]:
        numbers = range(1, self.nodes_per_zone + 1)
        return [self.node(zone, number) for zone in self.zones for number in numbers]


DEFAULT_NODE_GROUP = NodeGroup(nodes_per_zone=2)
