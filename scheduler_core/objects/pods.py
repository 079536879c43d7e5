"""Pods and pod templates."""

from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from scheduler_core.objects.affinity import Affinity, TopologySpreadConstraint
from scheduler_core.objects.base import (
    Count,
    FieldError,
    Flag,
    Int,
    Key,
    Model,
    Seconds,
    model,
    words,
)
from scheduler_core.objects.containers import Container, Resources
from scheduler_core.objects.devices import Present
from scheduler_core.objects.labels import NO_LABELS, Labels
from scheduler_core.objects.meta import ApiObject, Condition, Metadata
from scheduler_core.objects.quantities import NO_RESOURCES, ResourceList
from scheduler_core.objects.storage import Volume
from scheduler_core.objects.taints import Toleration
from scheduler_core.objects.times import Timestamp
from scheduler_core.objects.timing import Timing

DEFAULT_SCHEDULER = "default-scheduler"

GracePeriod = Annotated[
    Seconds, BeforeValidator(lambda raw: 1 if type(raw) is int and raw < 0 else raw)
]
"""The API server reads a negative one as 1."""
Priority = Annotated[Int, Field(ge=-(2**31), lt=2**31)]
PreemptionPolicy = Literal["PreemptLowerPriority", "Never"]
Phase = Literal["Pending", "Running", "Succeeded", "Failed", "Unknown"]


@model
class Named(Model):
    name: str


@model
class PodClaim(Model):
    name: str
    resource_claim_name: str = ""
    resource_claim_template_name: str = ""


@model
class PodSpec(Key):
    passed_over = words(
        "ephemeralContainers hostAliases hostIPC hostname hostPID "
        "serviceAccount serviceAccountName readinessGates"
    )

    containers: tuple[Container, ...]
    init_containers: tuple[Container, ...] = ()
    resources: Resources | None = None
    overhead: ResourceList = NO_RESOURCES
    runtime_class_name: str = ""
    resource_claims: tuple[PodClaim, ...] = ()
    volumes: tuple[Volume, ...] = ()
    host_network: Flag = False
    host_users: Flag = True
    workload_ref: Present | None = None
    scheduling_group: Present | None = None
    node_name: str = ""
    node_selector: Labels = NO_LABELS
    affinity: Affinity = Affinity()
    tolerations: tuple[Toleration, ...] = ()
    topology_spread_constraints: tuple[TopologySpreadConstraint, ...] = ()
    priority_class_name: str = ""
    priority: Priority | None = None
    preemption_policy: PreemptionPolicy | None = None
    scheduler_name: str = DEFAULT_SCHEDULER
    scheduling_gates: tuple[Named, ...] = ()
    restart_policy: str = "Always"
    termination_grace_period_seconds: GracePeriod = 30
    active_deadline_seconds: Seconds | None = None

    def but(self, **changes: object) -> Self:
        """As `dataclasses.replace`, which takes ten times as long for so many fields."""
        new = object.__new__(type(self))
        vars(new).update(vars(self), **changes)
        return new

    @property
    def lasting_containers(self) -> list[Container]:
        """Those that run for the pod's whole life."""
        return [*self.containers, *(each for each in self.init_containers if each.is_sidecar)]

    @model_validator(mode="after")
    def _is_coherent(self) -> Self:
        if not self.containers:
            raise FieldError("must hold at least one container", "containers")
        seen = set()
        for index, constraint in enumerate(self.topology_spread_constraints):
            kind = constraint.topology_key, constraint.when_unsatisfiable
            if kind in seen:
                message = "an earlier constraint has the same topologyKey and whenUnsatisfiable"
                raise FieldError(message, "topologySpreadConstraints", index)
            seen.add(kind)
        return self


@model
class PodTemplate(Model):
    metadata: Metadata = Metadata()
    spec: PodSpec
    digest: str = ""
    """Of the template as written: a change to any field, modelled or not, starts a rollout."""

    @property
    def stem(self) -> str:
        """The part of the digest that names pods. It leaves env out, which sharing scrubs."""
        return self.digest.partition("+")[0]

    @model_validator(mode="after")
    def _has_valid_timing(self) -> Self:
        Timing.of(self.metadata.annotations)
        return self


@model
class StateDetail(Model):
    reason: str = ""
    exit_code: Int = 0


@model
class ContainerState(Model):
    waiting: StateDetail | None = None
    terminated: StateDetail | None = None


@model
class ContainerStatus(Model):
    repeats = True

    restart_count: Count = 0
    state: ContainerState = ContainerState()


@model
class PodStatus(Model):
    passed_over = words("resources")

    phase: Phase | None = None
    reason: str = ""
    qos_class: str = ""
    start_time: Timestamp | None = None
    nominated_node_name: str = ""
    resource_claim_statuses: tuple[PodClaim, ...] = ()
    conditions: tuple[Condition, ...] = ()
    container_statuses: tuple[ContainerStatus, ...] = ()
    init_container_statuses: tuple[ContainerStatus, ...] = ()
    ephemeral_container_statuses: tuple[ContainerStatus, ...] = ()


@model
class Pod(ApiObject):
    spec: PodSpec
    status: PodStatus = PodStatus()

    @model_validator(mode="after")
    def _has_valid_timing(self) -> Self:
        Timing.of(self.metadata.annotations)
        return self
