"""The objects that make pods. Each class declares what its kind can do."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from operator import attrgetter
from typing import Annotated, Any, ClassVar, Literal, Self
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from pydantic import AfterValidator, Field, model_validator
from pydantic.alias_generators import to_snake

from scheduler_core.objects.base import (
    Count,
    FieldError,
    Flag,
    Model,
    Path,
    Positive,
    Seconds,
    model,
)
from scheduler_core.objects.meta import ApiObject, Condition
from scheduler_core.objects.pod_failure_policy import PodFailurePolicy
from scheduler_core.objects.pods import PodTemplate
from scheduler_core.objects.policies import IntOrPercent, check_at_most_all, is_zero
from scheduler_core.objects.selectors import LabelSelector
from scheduler_core.objects.storage import ClaimTemplate
from scheduler_core.objects.times import Schedule


@cache
def _getter_of(path: tuple[str, ...]) -> "attrgetter[Any]":
    return attrgetter(".".join(map(to_snake, path)))


@model
class Workload(ApiObject):
    """Other code asks these declarations, and does not compare the names of kinds."""

    group = "apps"
    version: ClassVar[str] = "v1"
    short_names: ClassVar[tuple[str, ...]] = ()
    """Its other names in the console."""
    template_path: ClassVar[tuple[str, ...]] = ("spec", "template")
    """Leads to the `metadata` and `spec` of its pods. Empty if the manifest has no pod template."""
    replicas_field: ClassVar[str] = ""
    """The field of `spec` that counts its pods. Empty if it cannot be scaled."""
    restartable: ClassVar[bool] = False
    stable_identities: ClassVar[bool] = False
    """A pod's replacement has the same name and volumes, and waits until the old pod is gone."""
    on_every_node: ClassVar[bool] = False
    runs_to_completion: ClassVar[bool] = False
    shutdown: ClassVar[float] = math.inf
    """Seconds in which its pods stop, if that is known to be less than their grace period."""
    creatable: ClassVar[bool] = False
    """The workload form offers it, and starts from `new_manifest`."""

    spec: Any

    @classmethod
    def new_manifest(cls, name: str, image: str, replicas: int = 1) -> dict[str, Any]:
        pod: dict[str, Any] = {"containers": [{"name": "main", "image": image}]}
        spec: dict[str, Any] = {cls.replicas_field: replicas} if cls.replicas_field else {}
        if cls.runs_to_completion:
            pod["restartPolicy"] = "Never"
        else:
            spec["selector"] = {"matchLabels": {"app": name}}
        spec["template"] = {"metadata": {"labels": {"app": name}}, "spec": pod}
        version, kind = f"{cls.group}/{cls.version}", cls.manifest_kind or cls.__name__
        return {"apiVersion": version, "kind": kind, "metadata": {"name": name}, "spec": spec}

    def expand(self) -> Sequence[ApiObject]:
        """What its operator makes: the built-in workload that runs its pods, then any others."""
        return (self,)

    def skipped_in_update(self) -> list[str]:
        """The fields that it states, which shape its update and are not simulated."""
        return []

    def scaled_to(self, replicas: int) -> Self:
        return replace(self, spec=replace(self.spec, **{self.replicas_field: replicas}))

    def caveats(self) -> Iterator[tuple[Path, str]]:
        if self.template_path and self.template.spec.active_deadline_seconds is not None:
            message = "Kubernetes takes activeDeadlineSeconds only in a bare pod or a Job's pod"
            yield (*self.template_path, "spec", "activeDeadlineSeconds"), message

    @property
    def built_in(self) -> "Workload":
        """The workload that a controller runs. Its pods are reported as this object's pods."""
        first = self.expand()[0]
        assert isinstance(first, Workload)
        return first

    @property
    def template(self) -> PodTemplate:
        built_in = self.built_in
        found = _getter_of(built_in.template_path)(built_in)
        assert isinstance(found, PodTemplate)
        return found


@model
class SelectingSpec(Model):
    """The spec of a workload that finds its pods by their labels."""

    selector: LabelSelector
    template: PodTemplate
    min_ready_seconds: Seconds = 0

    @model_validator(mode="after")
    def _selects_own_pods(self) -> Self:
        if self.selector.is_empty:
            raise FieldError("must name at least one label", "selector")
        if not self.selector.matches(self.template.metadata.labels):
            raise FieldError(
                f"asks for {self.selector}, which the template's labels do not match", "selector"
            )
        return self


@model
class ReplicatedSpec(SelectingSpec):
    replicas: Count = 1
    stated_replicas: Annotated[Any, Field(alias="replicas")] = None
    """None if the manifest leaves the number out, as one for an autoscaler should."""


@model
class ReplicaSet(Workload):
    short_names: ClassVar[tuple[str, ...]] = ("rs",)
    replicas_field = "replicas"

    spec: ReplicatedSpec


@model
class ReplicationController(ReplicaSet):
    """The older form of a ReplicaSet. It behaves the same."""

    group = ""
    short_names = ("rc",)


@model
class RollingUpdate(Model):
    closed = True

    max_surge: IntOrPercent = "25%"
    max_unavailable: IntOrPercent = "25%"

    @model_validator(mode="after")
    def _can_move(self) -> Self:
        check_at_most_all(self.max_unavailable, "maxUnavailable")
        if is_zero(self.max_surge) and is_zero(self.max_unavailable):
            raise FieldError("cannot be 0 when maxSurge is 0", "maxUnavailable")
        return self


@model
class DeploymentStrategy(Model):
    closed = True

    type: Literal["RollingUpdate", "Recreate"] = "RollingUpdate"
    rolling_update: RollingUpdate | None = None

    @model_validator(mode="after")
    def _is_one_strategy(self) -> Self:
        if self.type == "Recreate" and self.rolling_update:
            raise FieldError("must be left out when the type is Recreate", "rollingUpdate")
        return self


@model
class DeploymentSpec(ReplicatedSpec):
    strategy: DeploymentStrategy = DeploymentStrategy()
    progress_deadline_seconds: Positive = 600
    revision_history_limit: Count = 10
    paused: Flag = False


@model
class Deployment(Workload):
    short_names = ("deploy",)
    replicas_field = "replicas"
    restartable = creatable = True

    spec: DeploymentSpec


@model
class Partitioning(Model):
    closed = True

    partition: Count = 0
    max_unavailable: int | str = 1


@model
class StatefulSetStrategy(Model):
    closed = True

    type: Literal["RollingUpdate", "OnDelete"] = "RollingUpdate"
    rolling_update: Partitioning = Partitioning()


@model
class Ordinals(Model):
    start: Count = 0


@model
class ClaimRetention(Model):
    when_deleted: Literal["Retain", "Delete"] = "Retain"
    when_scaled: Literal["Retain", "Delete"] = "Retain"


@model
class StatefulSetSpec(ReplicatedSpec):
    pod_management_policy: Literal["OrderedReady", "Parallel"] = "OrderedReady"
    update_strategy: StatefulSetStrategy = StatefulSetStrategy()
    volume_claim_templates: tuple[ClaimTemplate, ...] = ()
    persistent_volume_claim_retention_policy: ClaimRetention = ClaimRetention()
    ordinals: Ordinals = Ordinals()


@model
class StatefulSet(Workload):
    short_names = ("sts",)
    replicas_field = "replicas"
    restartable = stable_identities = creatable = True

    spec: StatefulSetSpec

    def caveats(self) -> Iterator[tuple[Path, str]]:
        if self.spec.update_strategy.rolling_update.max_unavailable != 1:
            where = ("spec", "updateStrategy", "rollingUpdate", "maxUnavailable")
            gate = "it needs the feature gate MaxUnavailableStatefulSet"
            yield where, f"maxUnavailable is not modelled ({gate}): one pod is replaced at a time"


@model
class DaemonRollingUpdate(RollingUpdate):
    max_surge: IntOrPercent = 0
    max_unavailable: IntOrPercent = 1


@model
class DaemonSetStrategy(Model):
    closed = True

    type: Literal["RollingUpdate", "OnDelete"] = "RollingUpdate"
    rolling_update: DaemonRollingUpdate = DaemonRollingUpdate()

    @model_validator(mode="before")
    @classmethod
    def _without_idle_bounds(cls, raw: Any) -> Any:
        """With OnDelete, the API server takes any bounds."""
        is_by_hand = isinstance(raw, dict) and raw.get("type") == "OnDelete"
        return {"type": "OnDelete"} if is_by_hand else raw


@model
class DaemonSetSpec(SelectingSpec):
    update_strategy: DaemonSetStrategy = DaemonSetStrategy()


@model
class DaemonSet(Workload):
    short_names = ("ds",)
    restartable = on_every_node = creatable = True

    spec: DaemonSetSpec


@model
class SuccessRule(Model):
    succeeded_indexes: str = ""
    succeeded_count: Count = 0


@model
class SuccessPolicy(Model):
    rules: tuple[SuccessRule, ...] = ()


@model
class JobSpec(Model):
    template: PodTemplate
    parallelism: Count = 1
    completions: Count | None = None
    completion_mode: Literal["NonIndexed", "Indexed"] = "NonIndexed"
    backoff_limit: Count | None = None
    backoff_limit_per_index: Count | None = None
    max_failed_indexes: Count | None = None
    manual_selector: Flag = False
    active_deadline_seconds: Seconds | None = None
    ttl_seconds_after_finished: Seconds | None = None
    suspend: Flag = False
    pod_replacement_policy: Literal["TerminatingOrFailed", "Failed"] | None = None
    pod_failure_policy: PodFailurePolicy | None = None
    success_policy: SuccessPolicy | None = None

    @property
    def is_idle(self) -> bool:
        """It wants no pod."""
        return self.suspend or 0 in (self.parallelism, self.completions)

    @property
    def most_failures(self) -> int:
        """Its backoffLimit, whose default depends on backoffLimitPerIndex."""
        default = 6 if self.backoff_limit_per_index is None else 2**31 - 1
        return default if self.backoff_limit is None else self.backoff_limit

    def caveats(self, *home: str) -> Iterator[tuple[Path, str]]:
        if self.success_policy:
            yield (*home, "successPolicy"), "successPolicy is ignored: every index must succeed"
        if self.backoff_limit_per_index is not None and self.completion_mode != "Indexed":
            message = "Kubernetes refuses backoffLimitPerIndex without completionMode: Indexed"
            yield (*home, "backoffLimitPerIndex"), message


@model
class JobStatus(Model):
    succeeded: Count = 0
    failed: Count = 0
    completed_indexes: str = ""
    failed_indexes: str = ""
    conditions: tuple[Condition, ...] = ()


@model
class Job(Workload):
    group = "batch"
    runs_to_completion = creatable = True

    spec: JobSpec
    status: JobStatus = JobStatus()

    @property
    def is_idle(self) -> bool:
        return self.spec.is_idle

    def caveats(self) -> Iterator[tuple[Path, str]]:
        return self.spec.caveats("spec")


@model
class JobTemplate(Model):
    spec: JobSpec


def _time_zone(name: str) -> str:
    try:
        ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise ValueError(f'"{name}" is not a time zone like Europe/Paris') from None
    return name


@model
class CronJobSpec(Model):
    schedule: Schedule
    time_zone: Annotated[str, AfterValidator(_time_zone)] | None = None
    job_template: JobTemplate
    concurrency_policy: Literal["Allow", "Forbid", "Replace"] = "Allow"
    starting_deadline_seconds: Seconds | None = None
    suspend: Flag = False
    successful_jobs_history_limit: Count = 3
    failed_jobs_history_limit: Count = 1


@model
class CronJob(Workload):
    group = "batch"
    template_path = ("spec", "jobTemplate", "spec", "template")
    runs_to_completion = True

    spec: CronJobSpec

    @property
    def is_idle(self) -> bool:
        return self.spec.suspend or self.spec.job_template.spec.is_idle

    def caveats(self) -> Iterator[tuple[Path, str]]:
        return self.spec.job_template.spec.caveats("spec", "jobTemplate", "spec")
