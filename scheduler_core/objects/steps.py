"""The steps of a scenario: what is done to the cluster, and when."""

from dataclasses import dataclass
from typing import Annotated, NamedTuple, Self

from pydantic import PlainValidator, model_validator

from scheduler_core.objects.base import Count, FieldError, FrozenMap, Model, Origin, model
from scheduler_core.objects.fleet import AppText
from scheduler_core.objects.kinds import parse_ref
from scheduler_core.objects.labels import NO_LABELS, LabelKey, Labels, LabelValue, Name
from scheduler_core.objects.meta import ApiObject, Ref
from scheduler_core.objects.nodes import NodeGroup
from scheduler_core.objects.quantities import NO_RESOURCES, ResourceList
from scheduler_core.objects.taints import Effect, Taint

RefText = Annotated[Ref, PlainValidator(parse_ref)]


class Entry(NamedTuple):
    """An object, and where it is written. One that was assumed has no origin."""

    object: ApiObject
    origin: Origin | None = None


@model
class Action(Model):
    closed = True


@model
class OnNodes(Action):
    node: str | None = None
    zone: str | None = None
    selector: Labels | None = None
    ship: Name | None = None
    """In a fleet: alone, all its nodes; beside another target, only its nodes among those."""

    @model_validator(mode="after")
    def _has_one_target(self) -> Self:
        given = 3 - [self.node, self.zone, self.selector].count(None)
        if given > 1 or not (given or self.ship):
            raise ValueError("needs exactly one of node, zone and selector")
        return self

    @property
    def target(self) -> str:
        labels = ", ".join(f"{key}={value}" for key, value in (self.selector or {}).items())
        place = self.node or self.zone or (labels and f"the nodes with {labels}")
        return " of ".join(filter(None, (place, self.ship))) or "every node"


@model
class Fail(OnNodes):
    pass


@model
class Recover(OnNodes):
    pass


@model
class Remove(OnNodes):
    pass


@model
class Fill(OnNodes):
    pass


@model
class Cordon(OnNodes):
    pass


@model
class Uncordon(OnNodes):
    pass


@model
class Drain(OnNodes):
    pass


@model
class AddTaint(OnNodes):
    key: LabelKey
    value: LabelValue = ""
    effect: Effect


@model
class Untaint(OnNodes):
    key: LabelKey
    effect: Effect | None = None


@model
class Label(OnNodes):
    labels: dict[LabelKey, LabelValue | None]


@model
class AddNodes(Action):
    """Has the fields of a node group. What it leaves out comes from the group of that name."""

    name: Name = "worker"
    zones: tuple[LabelValue, ...] = ()
    nodes_per_zone: Count = 1
    allocatable: ResourceList = NO_RESOURCES
    labels: Labels = NO_LABELS
    taints: tuple[Taint, ...] | None = None
    ship: Name | None = None

    def added_to(self, group: NodeGroup) -> NodeGroup:
        return NodeGroup(
            name=self.name,
            zones=self.zones or group.zones,
            nodes_per_zone=self.nodes_per_zone,
            allocatable=FrozenMap(group.allocatable | self.allocatable),
            labels=FrozenMap(group.labels | self.labels),
            taints=group.taints if self.taints is None else self.taints,
        )


@model
class Apply(Action):
    entries: tuple[Entry, ...]


@model
class Delete(Action):
    ref: RefText


def _check_kind(workload: Ref, *kinds: str) -> None:
    if workload.kind not in (*kinds, "App"):
        raise FieldError(f"must be one of {', '.join(kinds)}, not a {workload.kind}", "workload")


@model
class Scale(Action):
    workload: RefText
    replicas: Count

    @model_validator(mode="after")
    def _has_replicas(self) -> Self:
        _check_kind(
            self.workload, "Deployment", "StatefulSet", "ReplicaSet", "ReplicationController"
        )
        return self


@model
class Restart(Action):
    workload: RefText

    @model_validator(mode="after")
    def _has_rollouts(self) -> Self:
        _check_kind(self.workload, "Deployment", "StatefulSet", "DaemonSet")
        return self


@model
class Deschedule(Action):
    ship: Name | None = None


@model
class Expect(Action):
    workload: RefText
    ready: Count


@model
class Move(Action):
    app: AppText
    to: Name | None = None


@model
class Evict(Action):
    app: AppText


@model
class Squeeze(Action):
    ship: Name | None = None


ACTIONS: dict[str, type[Action]] = {
    "fail": Fail,
    "recover": Recover,
    "remove": Remove,
    "fill": Fill,
    "cordon": Cordon,
    "uncordon": Uncordon,
    "drain": Drain,
    "taint": AddTaint,
    "untaint": Untaint,
    "label": Label,
    "addNodes": AddNodes,
    "apply": Apply,
    "delete": Delete,
    "scale": Scale,
    "restart": Restart,
    "deschedule": Deschedule,
    "expect": Expect,
    "move": Move,
    "evict": Evict,
    "squeeze": Squeeze,
}


@dataclass(frozen=True)
class Step:
    at: float
    action: Action
    origin: Origin | None = None
