"""The form for a step."""

from typing import Any

from playground.editor.forms.base import (
    Field,
    Form,
    Values,
    labels_text,
    parse_decimal,
    parse_labels,
)
from playground.editor.forms.nodes import EFFECTS
from scheduler_core.manifests.editing import drop, get, put
from scheduler_core.manifests.old_versions import mapping
from scheduler_core.manifests.problems import InputError
from scheduler_core.objects.times import parse_duration

_ON_NODES = (
    "fail",
    "recover",
    "remove",
    "fill",
    "cordon",
    "uncordon",
    "drain",
    "upgrade",
    "interrupt",
    "taint",
    "untaint",
    "label",
)
_ON_WORKLOAD = ("scale", "restart", "usage", "expect")
_SCOPES = ("zone", "node", "selector")
_COUNTS = {"scale": "replicas", "expect": "ready", "addNodes": "nodesPerZone"}
_AS_WRITTEN = "as written"
_USAGE = tuple(
    Field(name, label, help, shown_for=("usage",))
    for name, label, help in (
        ("totalCpu", "CPU in all", "The load that its serving pods share, such as 1500m."),
        ("cpu", "CPU of each pod", "Whatever their number. What is left empty stays as it was."),
        ("memory", "Memory of each pod", "Such as 300Mi. Over its limit, a pod is OOM-killed."),
        ("totalMemory", "Memory in all", "Shared like the load, on top of each pod's own."),
        (
            "retryFactor",
            "Retry factor",
            "A lost pod's share of the load costs the survivors so many times as much. 1 if empty.",
        ),
    )
)


class AnyStepForm(Form):
    """Its fields include `at` and `action`."""

    def written_step(self) -> tuple[dict[str, Any], str]:
        """With the name of its action."""
        step = mapping(get(self.object, self.target.path))
        return step, next((key for key in step if key != "at"), "")

    def save_step(self, values: Values, detail: Any) -> None:
        """With a `detail` of None, the action stays as it is written."""
        try:
            at = parse_duration(values["at"])
        except ValueError as error:
            raise InputError.at(None, str(error)) from None
        if self.is_new:
            self.draft.add_step(at, {values["action"]: detail})
            return
        with self.draft.editing(self.origin()) as root:
            step = get(root, self.target.path)
            put(step, ("at",), values["at"])
            if detail is not None:
                drop(step, (self.written_step()[1],))
                put(step, (values["action"],), detail)


class StepForm(AnyStepForm):
    title = "step"
    fields = (
        Field(
            "action",
            "Action",
            "fail stops the kubelets, remove deletes the nodes, fill takes their free room.",
            choices=(*_ON_NODES, *_ON_WORKLOAD, "delete", "addNodes", "deschedule", _AS_WRITTEN),
            default="fail",
        ),
        Field(
            "at", "At", "From the start of the run, such as 90s or 5m.", default="1m", required=True
        ),
        Field(
            "scope",
            "On a",
            "A selector takes every node with the given labels.",
            choices=_SCOPES,
            default="zone",
            shown_for=_ON_NODES,
        ),
        Field(
            "place",
            "Which",
            "The zone's or node's name, or key=value.",
            suggests="places",
            shown_for=_ON_NODES,
        ),
        Field(
            "key",
            "Taint key",
            "As in kubectl taint.",
            suggests="taint keys",
            shown_for=("taint", "untaint"),
        ),
        Field("value", "Taint value", "Optional.", suggests="taint values", shown_for=("taint",)),
        Field(
            "effect",
            "Effect",
            "NoExecute evicts the pods that are there.",
            choices=EFFECTS,
            default="NoSchedule",
            shown_for=("taint",),
        ),
        Field(
            "labels",
            "Labels",
            "key=value sets one, key- takes one away.",
            suggests="node labels",
            shown_for=("label",),
        ),
        Field(
            "object",
            "Workload",
            "Kind/name, or Kind/namespace/name.",
            suggests="workloads",
            shown_for=(*_ON_WORKLOAD, "delete"),
        ),
        Field(
            "group",
            "Node group",
            "The new nodes are like its others.",
            suggests="node groups",
            shown_for=("addNodes",),
        ),
        Field(
            "count",
            "How many",
            "Replicas, serving pods, or nodes in each zone.",
            kind="number",
            shown_for=tuple(_COUNTS),
        ),
        *_USAGE,
    )

    def values(self) -> Values:
        defaults = {field.name: field.shown(field.default) for field in self.fields}
        if self.is_new:
            return defaults
        step, action = self.written_step()
        detail = mapping(step.get(action))
        scope = next((each for each in _SCOPES if each in detail), "zone")
        labels = mapping(detail.get("labels")).items()
        is_simple = (
            action != "apply"
            and "ship" not in detail
            and (action != "addNodes" or detail.keys() <= {"name", "nodesPerZone"})
        )
        shown: Values = {
            "action": action if is_simple else _AS_WRITTEN,
            "at": str(step.get("at")),
            "scope": scope,
            "place": labels_text(detail[scope]) if scope == "selector" else detail.get(scope, ""),
            **{name: detail[name] for name in ("key", "value", "effect") if name in detail},
            "labels": ", ".join(
                f"{key}-" if value is None else f"{key}={value}" for key, value in labels
            ),
            "object": step[action] if action == "delete" else detail.get("workload", ""),
            **{field.name: field.shown(detail.get(field.name)) for field in _USAGE},
            "group": detail.get("name", ""),
            "count": detail.get(_COUNTS.get(action, "")),
        }
        return defaults | shown

    def save(self, values: Values) -> None:
        before = self.values()
        is_kept = not self.is_new and (
            values["action"] == _AS_WRITTEN
            or (values["action"] == before["action"] and _detail(values) == _detail(before))
        )
        self.save_step(values, None if is_kept else _detail(values))


def _detail(values: Values) -> Any:
    action = values["action"]
    if action == _AS_WRITTEN:
        raise InputError.at(None, "choose an action")
    if action == "delete":
        return values["object"]
    detail: dict[str, Any] = {}
    if action in _ON_NODES:
        place = values["place"]
        detail[values["scope"]] = parse_labels(place) if values["scope"] == "selector" else place
    if action in ("taint", "untaint"):
        names = ("key", "value", "effect") if action == "taint" else ("key",)
        detail |= {name: values[name] for name in names}
    if action == "label":
        detail["labels"] = label_changes(values["labels"].replace(",", " ").split())
    if action in _ON_WORKLOAD:
        detail["workload"] = values["object"]
    if action == "usage":
        detail |= {field.name: values[field.name] for field in _USAGE}
        detail["retryFactor"] = parse_decimal(values["retryFactor"])
    if action == "addNodes":
        detail["name"] = values["group"]
    if action in _COUNTS:
        detail[_COUNTS[action]] = values["count"]
    return {key: value for key, value in detail.items() if value not in ("", None)}


def label_changes(words: list[str]) -> dict[str, str | None]:
    """As kubectl label takes them."""
    removed = [word for word in words if word.endswith("-") and "=" not in word]
    kept = parse_labels(" ".join(word for word in words if word not in removed))
    return {**kept, **{word[:-1]: None for word in removed}}
