"""The steps of a scenario: what is done to the cluster, and when."""

from dataclasses import dataclass
from typing import Annotated, NamedTuple, Self

from pydantic import Field, PlainValidator, Strict, model_validator

from scheduler_core.objects.autoscalers import SCALABLE
from scheduler_core.objects.base import Count, FieldError, FrozenMap, Model, Origin, model
from scheduler_core.objects.fleet import AppText
from scheduler_core.objects.instance_types import CapacityType
from scheduler_core.objects.kinds import parse_ref
from scheduler_core.objects.labels import NO_LABELS, LabelKey, Labels, LabelValue, Name
from scheduler_core.objects.meta import ApiObject, Ref
from scheduler_core.objects.nodes import NodeGroup
from scheduler_core.objects.quantities import NO_RESOURCES, Quantity, ResourceList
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
class Upgrade(OnNodes):
    pass


@model
class Interrupt(OnNodes):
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
    instance_type: LabelValue = ""
    capacity_type: CapacityType | None = None
    ship: Name | None = None

    def added_to(self, group: NodeGroup) -> NodeGroup:
        return NodeGroup(
            name=self.name,
            zones=self.zones or group.zones,
            nodes_per_zone=self.nodes_per_zone,
            allocatable=FrozenMap(group.allocatable | self.allocatable),
            labels=FrozenMap(group.labels | self.labels),
            taints=group.taints if self.taints is None else self.taints,
            instance_type=self.instance_type or group.instance_type,
            capacity_type=self.capacity_type or group.capacity_type,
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
        _check_kind(self.workload, *SCALABLE)
        return self


@model
class Restart(Action):
    workload: RefText

    @model_validator(mode="after")
    def _has_rollouts(self) -> Self:
        _check_kind(self.workload, "Deployment", "StatefulSet", "DaemonSet")
        return self


@model
class SetUsage(Action):
    """Each pod uses its own amount, and a serving one its share of the total besides.

    What is left out stays as an earlier step set it.
    """

    workload: RefText
    cpu: Quantity | None = None
    memory: Quantity | None = None
    total_cpu: Quantity | None = None
    total_memory: Quantity | None = None
    retry_factor: Annotated[float, Strict(), Field(ge=1, le=100)] | None = None
    """How many times its usual CPU a lost pod's share of the total costs the survivors."""

    @model_validator(mode="after")
    def _sets_something(self) -> Self:
        _check_kind(self.workload, *SCALABLE, "DaemonSet", "Job", "CronJob", "Pod")
        amounts = (self.cpu, self.memory, self.total_cpu, self.total_memory, self.retry_factor)
        if all(each is None for each in amounts):
            raise ValueError("needs one of cpu, memory, totalCpu and totalMemory")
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
    "upgrade": Upgrade,
    "interrupt": Interrupt,
    "taint": AddTaint,
    "untaint": Untaint,
    "label": Label,
    "addNodes": AddNodes,
    "apply": Apply,
    "delete": Delete,
    "scale": Scale,
    "restart": Restart,
    "usage": SetUsage,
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
