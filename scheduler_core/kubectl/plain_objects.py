"""Turns the engine's objects back into the plain values of a manifest."""

import dataclasses
from typing import Any

from scheduler_core.manifests.fields import written_fields
from scheduler_core.objects.base import FrozenMap, Model
from scheduler_core.objects.kinds import KINDS
from scheduler_core.objects.quantities import CPU
from scheduler_core.objects.selectors import LabelSelector, Requirement

Json = dict[str, Any]

_INTERNAL = {"digest", "stated_replicas", "creation_timestamp", "deletion_timestamp"}
_SHOWN_AT_DEFAULT = {
    "maxSurge",
    "maxUnavailable",
    "restartPolicy",
    "schedulerName",
    "terminationGracePeriodSeconds",
    "protocol",
    "type",
}
_SUFFIXES = {
    **{f"{letter}i": 1024 ** (power + 1) for power, letter in enumerate("KMGTPE")},
    **{letter: 1000 ** (power + 1) for power, letter in enumerate("kMGTPE")},
}
_API_VERSIONS = {
    "PodDisruptionBudget": "policy/v1",
    "PriorityClass": "scheduling.k8s.io/v1",
    "RuntimeClass": "node.k8s.io/v1",
    **dict.fromkeys(("StorageClass", "CSINode", "CSIDriver"), "storage.k8s.io/v1"),
    "HorizontalPodAutoscaler": "autoscaling/v2",
    "VerticalPodAutoscaler": "autoscaling.k8s.io/v1",
    **dict.fromkeys(("NodePool", "NodeClaim"), "karpenter.sh/v1"),
    "Provisioner": "karpenter.sh/v1alpha5",
}


def api_version(kind: str) -> str:
    model = KINDS.get(kind)
    declared = f"{model.group}/{getattr(model, 'version', 'v1')}" if model else "v1"
    return _API_VERSIONS.get(kind, declared.removeprefix("/"))


def quantity(resource: str, thousandths: int) -> str:
    """Exact, and as short as it can be."""
    whole, rest = divmod(thousandths, 1000)
    if rest or resource == CPU or not whole:
        return f"{thousandths}m" if rest else str(whole)
    forms = [f"{whole // size}{suffix}" for suffix, size in _SUFFIXES.items() if not whole % size]
    return min([*forms, str(whole)], key=len)


def plain(value: Any) -> Any:
    """For pod specs, workloads and volumes, whose only amounts are lists of resources."""
    if isinstance(value, Model):
        model: Any = value
        kind: type = type(model)
        fields = [each for each in dataclasses.fields(model) if each.name != "stated_replicas"]
        return {
            name: plain(found)
            for name, field in zip(written_fields(kind), fields, strict=True)
            if field.name not in _INTERNAL
            and (
                (found := getattr(model, field.name)) != field.default
                or (found and name in _SHOWN_AT_DEFAULT)
            )
        }
    if isinstance(value, FrozenMap):
        return {k: quantity(k, v) if isinstance(v, int) else v for k, v in value.items()}
    return [plain(each) for each in value] if isinstance(value, tuple) else value


def _clause(requirement: Requirement) -> str:
    key, values = requirement.key, ",".join(sorted(requirement.values))
    if requirement.values:
        return f"{key} {requirement.operator.lower()} ({values})"
    return key if requirement.operator == "Exists" else f"!{key}"


def selector_text(selector: LabelSelector | None) -> str:
    if not selector:
        return "<none>"
    clauses = [(key, f"{key}={value}") for key, value in selector.match_labels.items()]
    clauses += [(each.key, _clause(each)) for each in selector.match_expressions]
    return ",".join(text for _, text in sorted(clauses)) or "<none>"


def pairs_text(labels: Json) -> str | None:
    return ",".join(f"{key}={value}" for key, value in sorted(labels.items())) or None
