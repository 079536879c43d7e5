"""The objects that make pods."""

from collections.abc import Iterator
from typing import Annotated, Literal, Self
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from pydantic import AfterValidator, model_validator

from scheduler_core.objects.base import (
    Count,
    FieldError,
    Flag,
    Model,
    Path,
    Positive,
    Seconds,
    model,
    words,
)
from scheduler_core.objects.meta import ApiObject, Condition
from scheduler_core.objects.pods import PodTemplate
from scheduler_core.objects.policies import IntOrPercent, check_at_most_all, is_zero
from scheduler_core.objects.selectors import LabelSelector
from scheduler_core.objects.storage import ClaimTemplate
from scheduler_core.objects.times import Schedule


@model
class SelectingSpec(Model):
    """Of a workload that finds its pods by their labels."""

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


@model
class ReplicaSet(ApiObject):
    spec: ReplicatedSpec


@model
class ReplicationController(ReplicaSet):
    """The ReplicaSet's forerunner, which behaves the same."""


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
    paused: Flag = False


@model
class Deployment(ApiObject):
    spec: DeploymentSpec


@model
class Partitioning(Model):
    closed = True
    passed_over = words("maxUnavailable")  # behind a feature gate that is off

    partition: Count = 0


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
class StatefulSet(ApiObject):
    spec: StatefulSetSpec


@model
class DaemonRollingUpdate(RollingUpdate):
    max_surge: IntOrPercent = 0
    max_unavailable: IntOrPercent = 1


@model
class DaemonSetStrategy(Model):
    closed = True

    type: Literal["RollingUpdate", "OnDelete"] = "RollingUpdate"
    rolling_update: DaemonRollingUpdate = DaemonRollingUpdate()


@model
class DaemonSetSpec(SelectingSpec):
    update_strategy: DaemonSetStrategy = DaemonSetStrategy()


@model
class DaemonSet(ApiObject):
    spec: DaemonSetSpec


@model
class PodFailurePolicy(Model):
    """Only its presence is read: it changes the default podReplacementPolicy."""


@model
class JobSpec(Model):
    passed_over = words("completionMode backoffLimitPerIndex")

    template: PodTemplate
    parallelism: Count = 1
    completions: Count | None = None
    backoff_limit: Count = 6
    active_deadline_seconds: Positive | None = None
    ttl_seconds_after_finished: Seconds | None = None
    suspend: Flag = False
    pod_replacement_policy: Literal["TerminatingOrFailed", "Failed"] | None = None
    pod_failure_policy: PodFailurePolicy | None = None

    def caveats(self, *home: str) -> Iterator[tuple[Path, str]]:
        if self.pod_failure_policy:
            message = "the rules of podFailurePolicy are ignored: every lost pod counts as failed"
            yield (*home, "podFailurePolicy"), message


@model
class JobStatus(Model):
    succeeded: Count = 0
    failed: Count = 0
    conditions: tuple[Condition, ...] = ()


@model
class Job(ApiObject):
    spec: JobSpec
    status: JobStatus = JobStatus()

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
class CronJob(ApiObject):
    spec: CronJobSpec

    def caveats(self) -> Iterator[tuple[Path, str]]:
        return self.spec.job_template.spec.caveats("spec", "jobTemplate", "spec")


Workload = Deployment | ReplicaSet | StatefulSet | DaemonSet | Job | CronJob


def template_of(workload: Workload) -> tuple[PodTemplate, tuple[str, ...]]:
    """The pod template, and the path to it."""
    if isinstance(workload, CronJob):
        return workload.spec.job_template.spec.template, ("spec", "jobTemplate", "spec", "template")
    return workload.spec.template, ("spec", "template")
