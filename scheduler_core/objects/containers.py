"""Containers: what they request, and the host ports that they take."""

from typing import Annotated, Literal, Self

from pydantic import Field, Strict, model_validator

from scheduler_core.objects.base import FieldError, Model, model, words
from scheduler_core.objects.quantities import (
    CPU,
    EPHEMERAL_STORAGE,
    MEMORY,
    NO_RESOURCES,
    ResourceList,
    is_extended,
)

Port = Annotated[int, Strict(), Field(ge=0, le=65535)]


@model
class Resources(Model):
    closed = True
    passed_over = words("claims")

    requests: ResourceList = NO_RESOURCES
    limits: ResourceList = NO_RESOURCES

    @model_validator(mode="after")
    def _is_coherent(self) -> Self:
        for side, amounts in (("requests", self.requests), ("limits", self.limits)):
            for name in amounts:
                if name not in (CPU, MEMORY, EPHEMERAL_STORAGE):
                    self._check_unusual(side, name)
        for name, limit in self.limits.items():
            if self.requests.get(name, 0) > limit:
                raise FieldError("is more than its limit", "requests", name)
        return self

    def _check_unusual(self, side: str, name: str) -> None:
        if "/" not in name and not name.startswith("hugepages-"):
            raise FieldError(
                "is not a resource; use cpu, memory, ephemeral-storage, hugepages-SIZE, "
                "or a name with a domain such as nvidia.com/gpu",
                side,
                name,
            )
        exact = is_extended(name) or name.startswith("hugepages-")
        if exact and side == "requests" and self.limits.get(name) != self.requests[name]:
            raise FieldError("cannot be overcommitted: give it an equal limit", side, name)


@model
class ContainerPort(Model):
    passed_over = words("name")

    container_port: Port = 0
    host_port: Port = 0
    host_ip: Annotated[str, Field(alias="hostIP")] = ""
    protocol: Literal["TCP", "UDP", "SCTP"] = "TCP"


@model
class RestartRule(Model):
    action: str = ""


@model
class Container(Model):
    repeats = True
    passed_over = words("resizePolicy")

    name: str
    image: str = ""
    resources: Resources = Resources()
    ports: tuple[ContainerPort, ...] = ()
    restart_policy: str = ""
    restart_policy_rules: tuple[RestartRule, ...] = ()

    @property
    def is_sidecar(self) -> bool:
        """Of an init container: it keeps running beside the others."""
        return self.restart_policy == "Always"
