"""Forms for a workload, and for what goes with one: its rollout, volumes, budget and priority."""

from typing import Any

from playground.editor.forms.base import (
    OWN_LABELS,
    POD_SPEC,
    Field,
    Form,
    ObjectForm,
    Values,
    pod_path,
)
from scheduler_core.manifests.editing import drop, get, put
from scheduler_core.objects.base import Path
from scheduler_core.objects.node_pools import DO_NOT_DISRUPT

_REPLICATED = ("Deployment", "StatefulSet", "ReplicaSet", "ReplicationController")
_REQUESTS = (POD_SPEC, "containers", 0, "resources", "requests")
_LIMITS = (*_REQUESTS[:-1], "limits")


class WorkloadForm(ObjectForm):
    title = "workload"
    fields = (
        Field(
            "kind",
            "Kind",
            "A StatefulSet's pods keep their names and volumes; a DaemonSet has one on each node.",
            ("kind",),
            choices=("Deployment", "StatefulSet", "DaemonSet", "Job"),
            default="Deployment",
            only_new=True,
        ),
        Field(
            "name",
            "Name",
            "Its pods get the label app= this name.",
            ("metadata", "name"),
            default="app",
            required=True,
            only_new=True,
        ),
        Field(
            "replicas",
            "Replicas",
            "How many pods it wants.",
            ("spec", "replicas"),
            "number",
            default=3,
            shown_for=_REPLICATED,
        ),
        Field(
            "cpu",
            "CPU request",
            "The scheduler goes by requests, not by use. Such as 500m.",
            (*_REQUESTS, "cpu"),
            default="250m",
        ),
        Field(
            "memory", "Memory request", "Such as 512Mi.", (*_REQUESTS, "memory"), default="512Mi"
        ),
        Field(
            "cpuLimit",
            "CPU limit",
            "Use above it is throttled. Optional.",
            (*_LIMITS, "cpu"),
        ),
        Field(
            "memoryLimit",
            "Memory limit",
            "A pod that uses more is OOM-killed. Optional.",
            (*_LIMITS, "memory"),
        ),
        Field(
            "nodeSelector",
            "nodeSelector",
            "Labels that a node must have: key=value, with commas between.",
            (POD_SPEC, "nodeSelector"),
            "labels",
            suggests="node labels",
        ),
        Field(
            "priority",
            "Priority class",
            "A pod that fits nowhere may preempt those of lower priority.",
            (POD_SPEC, "priorityClassName"),
            suggests="priority classes",
        ),
        Field(
            "undisturbed",
            "Do not disrupt",
            "Karpenter does not consolidate a node that runs one of its pods.",
            kind="flag",
        ),
    )

    def _opt_out(self) -> Path:
        return *pod_path(self.object.get("kind")), "metadata", "annotations", DO_NOT_DISRUPT

    def values(self) -> Values:
        stated = str(get(self.object, self._opt_out()))
        return super().values() | {"undisturbed": stated.lower() == "true"}

    def skeleton(self, values: Values) -> dict[str, Any]:
        kind, name = values["kind"], values["name"]
        pod: dict[str, Any] = {"containers": [{"name": "main", "image": f"example.com/{name}:1"}]}
        spec: dict[str, Any] = {"replicas": 1} if kind in _REPLICATED else {}
        if kind == "Job":
            pod["restartPolicy"] = "Never"
        else:
            spec["selector"] = {"matchLabels": {"app": name}}
        spec["template"] = {"metadata": {"labels": {"app": name}}, "spec": pod}
        version = "batch/v1" if kind == "Job" else "apps/v1"
        return {"apiVersion": version, "kind": kind, "metadata": {}, "spec": spec}

    def finish(self, item: Any, values: Values) -> None:
        if item["kind"] not in _REPLICATED:
            drop(item, ("spec", "replicas"))
        was_on = str(get(item, self._opt_out())).lower() == "true"
        if values.get("undisturbed") and not was_on:
            put(item, self._opt_out(), "true")
        elif was_on and not values.get("undisturbed"):
            drop(item, self._opt_out())


class StrategyForm(Form):
    title = "rollout strategy"
    fields = (
        Field(
            "type",
            "Type",
            "Recreate stops all the old pods before it starts a new one.",
            ("type",),
            choices=("RollingUpdate", "Recreate"),
        ),
        Field(
            "surge",
            "maxSurge",
            "Extra pods during a rollout: a number or a share, rounded up. 25% if empty.",
            ("rollingUpdate", "maxSurge"),
            "amount",
            shown_for=("RollingUpdate",),
        ),
        Field(
            "unavailable",
            "maxUnavailable",
            "Pods that may be missing, rounded down. 25% if empty.",
            ("rollingUpdate", "maxUnavailable"),
            "amount",
            shown_for=("RollingUpdate",),
        ),
    )

    def finish(self, item: Any, values: Values) -> None:
        if values["type"] == "Recreate":
            drop(item, ("rollingUpdate",))


class ClaimTemplateForm(Form):
    title = "volume for each pod"
    fields: tuple[Field, ...] = (
        Field(
            "name",
            "Name",
            "The claim is named after it.",
            ("metadata", "name"),
            default="data",
            required=True,
        ),
        Field(
            "size",
            "Size",
            "Such as 10Gi.",
            ("spec", "resources", "requests", "storage"),
            default="10Gi",
            required=True,
        ),
        Field(
            "class",
            "StorageClass",
            "Left empty, the default. A zonal volume pins its pod to its zone.",
            ("spec", "storageClassName"),
            suggests="storage classes",
        ),
    )

    def finish(self, item: Any, values: Values) -> None:
        if get(item, ("spec", "accessModes")) is None:
            put(item, ("spec", "accessModes"), ["ReadWriteOnce"])


class NewVolumeForm(ClaimTemplateForm):
    """Adds a claim, and the volume that uses it."""

    title = "volume"

    def save(self, values: Values) -> None:
        name = f"{get(self.object, ('metadata', 'name'))}-{values['name']}"
        with self.draft.editing(self.origin()) as root:
            put(
                root,
                self.target.path,
                {"name": values["name"], "persistentVolumeClaim": {"claimName": name}},
            )
        claim = {
            "apiVersion": "v1",
            "kind": "PersistentVolumeClaim",
            "metadata": beside(self.object),
        }
        self.write(claim, values | {"name": name})
        self.finish(claim, values)
        self.draft.append(claim)


class VolumeForm(Form):
    title = "volume"
    fields = (
        Field(
            "claim",
            "Claim",
            "The PersistentVolumeClaim behind it.",
            ("persistentVolumeClaim", "claimName"),
            required=True,
        ),
    )


def beside(workload: dict[str, Any]) -> dict[str, Any]:
    """Metadata for an object that goes with the workload."""
    return {
        key: value for key in ("name", "namespace") if (value := get(workload, ("metadata", key)))
    }


class BudgetForm(ObjectForm):
    title = "disruption budget"
    fields = (
        Field(
            "least",
            "minAvailable",
            "Drains and the descheduler leave at least so many: a number or a share.",
            ("spec", "minAvailable"),
            "amount",
        ),
        Field(
            "most",
            "maxUnavailable",
            "Or they take at most so many at once. Fill in one of the two.",
            ("spec", "maxUnavailable"),
            "amount",
            default="1",
        ),
        Field(
            "labels",
            "Pods with",
            "The pods that it protects.",
            ("spec", "selector", "matchLabels"),
            "labels",
            default=OWN_LABELS,
            required=True,
            suggests="pod labels",
        ),
        Field(
            "unhealthy",
            "Unready pods",
            "AlwaysAllow lets them be evicted whatever the budget says.",
            ("spec", "unhealthyPodEvictionPolicy"),
            choices=("", "IfHealthyBudget", "AlwaysAllow"),
        ),
    )

    def skeleton(self, values: Values) -> dict[str, Any]:
        return {
            "apiVersion": "policy/v1",
            "kind": "PodDisruptionBudget",
            "metadata": beside(self.object),
        }


class PriorityClassForm(ObjectForm):
    title = "priority class"
    fields = (
        Field(
            "name",
            "Name",
            "Workloads choose it by this.",
            ("metadata", "name"),
            default="important",
            required=True,
            only_new=True,
        ),
        Field(
            "value",
            "Priority",
            "Higher goes first. Pods without a class have 0.",
            ("value",),
            "number",
            default=1000,
            required=True,
        ),
        Field(
            "policy",
            "Preemption",
            "With Never, its pods go first in the queue but evict nobody.",
            ("preemptionPolicy",),
            choices=("", "PreemptLowerPriority", "Never"),
        ),
    )

    def skeleton(self, values: Values) -> dict[str, Any]:
        return {"apiVersion": "scheduling.k8s.io/v1", "kind": "PriorityClass", "metadata": {}}
