"""Forms for node groups, single nodes and their taints."""

from dataclasses import replace
from typing import Any

from playground.editor.forms.base import Field, Form, ObjectForm, Values
from scheduler_core.manifests.editing import drop, get, put
from scheduler_core.objects.labels import HOSTNAME, ZONE

EFFECTS = ("NoSchedule", "PreferNoSchedule", "NoExecute")

_ROOM = (
    Field(
        "cpu",
        "CPU",
        "What pods may request on each node, such as 4 or 3920m.",
        ("allocatable", "cpu"),
        default="4",
    ),
    Field("memory", "Memory", "Such as 16Gi.", ("allocatable", "memory"), default="16Gi"),
    Field("pods", "Most pods", "110 if left empty.", ("allocatable", "pods")),
)
_LABELS = Field(
    "labels",
    "Labels",
    "key=value, with commas between. Pods choose nodes by them.",
    ("labels",),
    "labels",
    suggests="node labels",
)


class NodeGroupForm(Form):
    title = "node group"
    fields = (
        Field(
            "name",
            "Name",
            "Its nodes are named after it, their zone and a number.",
            ("name",),
            default="pool",
            required=True,
        ),
        Field(
            "zones",
            "Zones",
            "With commas between. Add or remove a zone here.",
            ("zones",),
            "list",
            default="zone-a, zone-b, zone-c",
            suggests="zones",
        ),
        Field(
            "nodesPerZone",
            "Nodes in each zone",
            "All alike.",
            ("nodesPerZone",),
            "number",
            default=1,
        ),
        Field(
            "minSize",
            "Fewest nodes",
            "In all zones together. With this or the next, removed nodes are replaced.",
            ("minSize",),
            "number",
        ),
        Field(
            "maxSize",
            "Most nodes",
            "It grows to so many for Pending pods, as under Cluster Autoscaler.",
            ("maxSize",),
            "number",
        ),
        Field(
            "instanceType",
            "Instance type",
            "Such as m5.large. It gives the nodes their room, and their price as of July 2026.",
            ("instanceType",),
            suggests="instance types",
        ),
        Field("spot", "Spot", "Cheaper, and open to interruption.", kind="flag"),
        *_ROOM,
        _LABELS,
    )

    def values(self) -> Values:
        bought = get(self.object, (*self.target.path, "capacityType"))
        return super().values() | {"spot": bought == "spot"}

    def finish(self, item: Any, values: Values) -> None:
        before = self.values()
        if values.get("spot"):
            put(item, ("capacityType",), "spot")
        elif before["spot"]:
            drop(item, ("capacityType",))
        if values.get("instanceType") and values["instanceType"] != before["instanceType"]:
            for field in _ROOM:  # amounts that were only left standing would hide the type's
                if values[field.name] == before[field.name]:
                    drop(item, field.path or ())


class NodeForm(ObjectForm):
    title = "node"
    fields = (
        Field(
            "name",
            "Name",
            "It is also the node's hostname label.",
            ("metadata", "name"),
            default="node-1",
            required=True,
            only_new=True,
        ),
        Field(
            "zone",
            "Zone",
            "One that exists, or a new one.",
            default="zone-a",
            suggests="zones",
            only_new=True,
        ),
        *(replace(field, path=("status", *(field.path or ()))) for field in _ROOM),
        replace(_LABELS, path=("metadata", "labels")),
        Field(
            "cordoned", "Cordoned", "No new pod may go there.", ("spec", "unschedulable"), "flag"
        ),
    )

    def skeleton(self, values: Values) -> dict[str, Any]:
        return {"apiVersion": "v1", "kind": "Node", "metadata": {}}

    def finish(self, item: Any, values: Values) -> None:
        if self.is_new:
            for key, value in ((HOSTNAME, values["name"]), (ZONE, values["zone"])):
                if value:
                    put(item, ("metadata", "labels", key), value)
            if get(item, ("status", "allocatable", "pods")) is None:
                put(item, ("status", "allocatable", "pods"), "110")


class TaintForm(Form):
    title = "taint"
    fields = (
        Field(
            "key",
            "Key",
            "Only pods that tolerate it may come.",
            ("key",),
            default="dedicated",
            required=True,
            suggests="taint keys",
        ),
        Field("value", "Value", "Optional.", ("value",), suggests="taint values"),
        Field(
            "effect",
            "Effect",
            "NoSchedule bars new pods, PreferNoSchedule deters them, NoExecute evicts too.",
            ("effect",),
            choices=EFFECTS,
            default="NoSchedule",
        ),
    )
