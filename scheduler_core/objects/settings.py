"""The `Scenario` document: what Kubernetes has no object for."""

from typing import Literal, Self

from pydantic import model_validator

from scheduler_core.objects.base import FieldError, Int, Model, model, words
from scheduler_core.objects.nodes import NodeGroup
from scheduler_core.objects.times import Duration, Schedule

API_VERSION = "placement.playground/v1"


@model
class DeschedulerMode(Model):
    closed = True

    mode: Literal["Job", "Deployment", "CronJob"] = "Job"
    interval: Duration = 300
    schedule: Schedule = "*/2 * * * *"

    @model_validator(mode="after")
    def _pauses(self) -> Self:
        if self.interval < 1:
            raise FieldError("must be at least 1s", "interval")
        return self


@model
class Settings(Model):
    """Its `spec`, but for the steps, which are read one by one."""

    closed = True
    passed_over = words("steps")

    seed: Int = 1
    node_groups: tuple[NodeGroup, ...] = ()
    pod_startup: Duration = 5
    descheduler: DeschedulerMode = DeschedulerMode()
    out_of_service_after: Duration | None = None
    until: Duration | None = None
