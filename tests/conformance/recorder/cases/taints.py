"""Taints, cordons and tolerations."""

from collections.abc import Sequence

from tests.conformance.recorder.cases.draft import CORDON, GPU, Draft, Json, Trait, is_running

TAINTS = (
    {"key": "dedicated", "value": "batch", "effect": "NoSchedule"},
    {"key": "dedicated", "value": "batch", "effect": "NoExecute"},
    {"key": GPU, "value": "present", "effect": "NoSchedule"},
    {"key": "node-role.kubernetes.io/control-plane", "effect": "NoSchedule"},
    {"key": "maintenance", "value": "soon", "effect": "NoExecute"},
    {"key": "node.kubernetes.io/not-ready", "effect": "NoExecute"},
    {"key": "node.kubernetes.io/unreachable", "effect": "NoExecute"},
    {"key": "node.kubernetes.io/memory-pressure", "effect": "NoSchedule"},
)
SOFT_TAINTS = (
    {"key": "spot", "value": "true", "effect": "PreferNoSchedule"},
    {"key": "dedicated", "value": "ci", "effect": "PreferNoSchedule"},
    {"key": "ageing", "effect": "PreferNoSchedule"},
)


def _toleration(draft: Draft, taint: Json) -> Json:
    key, effect = taint["key"], taint["effect"]
    exists = {"key": key, "operator": "Exists"}
    options: list[Json] = [
        dict(taint),
        {**taint, "operator": "Equal"},
        {**taint, "value": "other"},
        {**taint, "effect": draft.pick("NoSchedule", "PreferNoSchedule", "NoExecute")},
        {name: value for name, value in taint.items() if name != "effect"},
        {"key": key, "effect": effect},
        exists,
        {**exists, "effect": effect},
        draft.pick({"operator": "Exists"}, {"operator": "Exists", "effect": effect}),
    ]
    toleration = draft.pick(*options)
    if toleration.get("effect") == "NoExecute" and draft.chance(0.4):
        toleration["tolerationSeconds"] = draft.pick(0, 60)
    return toleration


def taints(draft: Draft, shares: Sequence[float] = (0.5, 1, 1, 1)) -> Trait:
    hard, share = draft.some(TAINTS, 2, 4), draft.pick(*shares)
    for node in draft.nodes:
        found = draft.some(SOFT_TAINTS, 0, 3) if draft.chance(0.6) else []
        if draft.chance(share):
            found += draft.some(hard, 1, 2)
        if draft.chance(0.15 * share):
            node["spec"] = {"unschedulable": True}
            found += [CORDON] if share < 1 or draft.chance(0.5) else []
        if found:
            node.setdefault("spec", {})["taints"] = found

    def trait(pod: Json) -> None:
        if not is_running(pod) and (chosen := draft.some([*hard, *SOFT_TAINTS, CORDON], 0, 4)):
            pod["spec"]["tolerations"] = [_toleration(draft, taint) for taint in chosen]

    return trait


def few_taints(draft: Draft) -> Trait:
    return taints(draft, shares=(0, 0.2, 0.4))
