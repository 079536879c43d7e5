"""Forms for Karpenter's pools, and for the instance types that they choose from."""

from dataclasses import replace
from typing import Any

from playground.editor.forms.base import Field, Form, ObjectForm, Values
from scheduler_core.manifests.editing import get, put
from scheduler_core.objects.base import Path
from scheduler_core.objects.labels import CAPACITY_TYPE, INSTANCE_TYPE

_CLAIM = ("spec", "template", "spec")
_POLICY = ("spec", "disruption", "consolidationPolicy")
_BOUGHT = {"on-demand": ["on-demand"], "spot": ["spot"], "spot first": ["spot", "on-demand"]}
_LABELS = Field(
    "labels",
    "Node labels",
    "key=value, with commas between. Pods choose the pool by them.",
    ("spec", "template", "metadata", "labels"),
    "labels",
    suggests="node labels",
)
_LIMITS = (
    Field("cpu", "CPU limit", "Of all its nodes together.", ("spec", "limits", "cpu"), "amount"),
    Field("memory", "Memory limit", "Such as 256Gi.", ("spec", "limits", "memory")),
)
_WEIGHT = Field(
    "weight", "Weight", "The heaviest pool that suits a pod is used.", ("spec", "weight"), "number"
)


class NodePoolForm(ObjectForm):
    title = "Karpenter pool"
    fields = (
        Field(
            "name",
            "Name",
            "Its nodes are named after it.",
            ("metadata", "name"),
            default="default",
            required=True,
            only_new=True,
        ),
        Field(
            "bought",
            "Capacity",
            "Spot is cheaper, but can be taken back at two minutes' notice.",
            choices=tuple(_BOUGHT),
            default="on-demand",
            only_new=True,
        ),
        Field(
            "types",
            "Instance types",
            "With commas between. Any type if left empty.",
            kind="list",
            suggests="instance types",
            only_new=True,
        ),
        _LABELS,
        *_LIMITS,
        _WEIGHT,
        Field(
            "policy",
            "Consolidation",
            "Unless it is WhenEmpty, pods are evicted to run them more cheaply.",
            _POLICY,
            choices=("", "WhenEmptyOrUnderutilized", "WhenEmpty"),
        ),
        Field(
            "after",
            "Consolidate after",
            "So long after a pod last came or went, such as 1m or Never. At once if empty.",
            ("spec", "disruption", "consolidateAfter"),
        ),
        Field(
            "expiry",
            "Expire after",
            "A node of this age is drained. 720h if left empty.",
            (*_CLAIM, "expireAfter"),
        ),
    )

    @property
    def _is_beta(self) -> bool:
        return str(self.object.get("apiVersion")).endswith("v1beta1")

    def path_of(self, field: Field) -> Path:
        if field.name == "expiry" and self._is_beta:
            return "spec", "disruption", "expireAfter"
        return super().path_of(field)

    def values(self) -> Values:
        values = super().values()
        if values["policy"] in ("WhenUnderutilized", "Balanced"):
            values["policy"] = "WhenEmptyOrUnderutilized"
        return values

    def skeleton(self, values: Values) -> dict[str, Any]:
        node_class = {"group": "karpenter.k8s.aws", "kind": "EC2NodeClass", "name": "default"}
        wanted = {
            CAPACITY_TYPE: _BOUGHT[values["bought"]],
            INSTANCE_TYPE: values["types"].replace(",", " ").split(),
        }
        requirements = [{"key": k, "operator": "In", "values": v} for k, v in wanted.items() if v]
        spec = {"template": {"spec": {"nodeClassRef": node_class, "requirements": requirements}}}
        return {"apiVersion": "karpenter.sh/v1", "kind": "NodePool", "metadata": {}, "spec": spec}

    def finish(self, item: Any, values: Values) -> None:
        if self._is_beta and get(item, _POLICY) == "WhenEmptyOrUnderutilized":
            put(item, _POLICY, "WhenUnderutilized")


class ProvisionerForm(ObjectForm):
    title = "Karpenter provisioner"
    fields = (
        replace(_LABELS, path=("spec", "labels")),
        *(replace(each, path=("spec", "limits", "resources", each.name)) for each in _LIMITS),
        _WEIGHT,
        Field(
            "consolidates",
            "Consolidate",
            "Pods are evicted to run them more cheaply.",
            ("spec", "consolidation", "enabled"),
            "flag",
        ),
        Field(
            "after",
            "Seconds after empty",
            "Without consolidation, an empty node goes after so long.",
            ("spec", "ttlSecondsAfterEmpty"),
            "number",
        ),
        Field(
            "expiry",
            "Seconds until expired",
            "A node of this age is replaced. Never if left empty.",
            ("spec", "ttlSecondsUntilExpired"),
            "number",
        ),
    )


class PoolRequirementForm(Form):
    title = "pool requirement"
    fields = (
        Field(
            "key",
            "Node label",
            "One that describes the machine, or one of your own that the pool then sets.",
            ("key",),
            default="karpenter.k8s.aws/instance-category",
            required=True,
            suggests="pool keys",
        ),
        Field(
            "operator",
            "Operator",
            "Gt and Lt compare whole numbers.",
            ("operator",),
            choices=("In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt", "Gte", "Lte"),
            default="In",
        ),
        Field(
            "values",
            "Values",
            "With commas between. None for Exists and DoesNotExist.",
            ("values",),
            "list",
            default="c, m, r",
            suggests="instance types",
        ),
    )


class PoolBudgetForm(Form):
    title = "pool budget"
    fields = (
        Field(
            "nodes",
            "Nodes at once",
            "That Karpenter may disrupt: a number or a share. 0 stops it.",
            ("nodes",),
            default="1",
            required=True,
        ),
        Field(
            "reasons",
            "Reasons",
            "Some of Empty, Underutilized and Drifted. All if left empty.",
            ("reasons",),
            "list",
        ),
        Field(
            "schedule",
            "From",
            "A cron schedule in UTC, such as 0 9 * * 1-5. Always if left empty.",
            ("schedule",),
        ),
        Field("duration", "For", "With a schedule: how long, such as 8h.", ("duration",)),
    )


class InstanceTypeForm(Form):
    title = "instance type"
    fields = (
        Field(
            "name",
            "Name",
            "Your own types take the place of the whole built-in catalogue.",
            ("name",),
            default="standard-4",
            required=True,
        ),
        Field("cpu", "CPUs", "As advertised.", ("cpu",), "amount", default="4", required=True),
        Field(
            "memory",
            "Memory",
            "As advertised. The kubelet's reserves are taken off.",
            ("memory",),
            default="16Gi",
            required=True,
        ),
        Field("pods", "Most pods", "110 if left empty.", ("pods",), "number"),
        Field(
            "price",
            "Price",
            "Dollars an hour, on demand.",
            ("price",),
            "decimal",
            default="0.2",
            required=True,
        ),
        Field("spot", "Spot price", "40% of the price if left empty.", ("spotPrice",), "decimal"),
    )
