"""Taints and tolerations."""

from collections.abc import Iterable
from typing import Literal, Self

from pydantic import model_validator

from scheduler_core.objects.base import FieldError, Int, Model, model, words
from scheduler_core.objects.labels import LabelKey, LabelValue

Effect = Literal["NoSchedule", "PreferNoSchedule", "NoExecute"]

NOT_READY = "node.kubernetes.io/not-ready"
UNREACHABLE = "node.kubernetes.io/unreachable"
UNSCHEDULABLE = "node.kubernetes.io/unschedulable"
OUT_OF_SERVICE = "node.kubernetes.io/out-of-service"
CONDITION_TAINTS = {
    "MemoryPressure": "node.kubernetes.io/memory-pressure",
    "DiskPressure": "node.kubernetes.io/disk-pressure",
    "PIDPressure": "node.kubernetes.io/pid-pressure",
    "NetworkUnavailable": "node.kubernetes.io/network-unavailable",
}
BLOCKING: tuple[Effect, ...] = ("NoSchedule", "NoExecute")


@model
class Taint(Model):
    closed = True
    passed_over = words("timeAdded")

    key: LabelKey
    value: LabelValue = ""
    effect: Effect

    def __str__(self) -> str:
        return f"{self.key}{'=' if self.value else ''}{self.value}:{self.effect}"


@model
class Toleration(Model):
    closed = True
    repeats = True

    key: str = ""
    operator: Literal["Equal", "Exists", "Gt", "Lt", ""] = "Equal"
    value: LabelValue = ""
    effect: Literal["NoSchedule", "PreferNoSchedule", "NoExecute", ""] = ""
    toleration_seconds: Int | None = None

    @model_validator(mode="after")
    def _is_coherent(self) -> Self:
        if self.operator == "Exists" and self.value:
            raise FieldError("must be left out when the operator is Exists", "value")
        if self.operator != "Exists" and not self.key:
            raise FieldError("must be Exists when there is no key", "operator")
        if self.operator in ("Gt", "Lt") and not self.value.isdecimal():
            raise FieldError(f"must be a whole number for {self.operator}", "value")
        if self.toleration_seconds is not None and self.effect != "NoExecute":
            raise FieldError("must be NoExecute when tolerationSeconds is set", "effect")
        return self

    def tolerates(self, taint: Taint) -> bool:
        if self.effect not in ("", taint.effect) or self.key not in ("", taint.key):
            return False
        if self.operator in ("Gt", "Lt"):
            difference = int(taint.value) - int(self.value) if taint.value.isdecimal() else 0
            return difference > 0 if self.operator == "Gt" else difference < 0
        return self.operator == "Exists" or self.value == taint.value


def untolerated(
    taints: Iterable[Taint],
    tolerations: tuple[Toleration, ...],
    effects: tuple[Effect, ...] = BLOCKING,
) -> list[Taint]:
    return [
        taint
        for taint in taints
        if taint.effect in effects and not any(each.tolerates(taint) for each in tolerations)
    ]
