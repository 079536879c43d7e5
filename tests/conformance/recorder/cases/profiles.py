"""Scheduler profiles: plugins, weights and arguments."""

from tests.conformance.recorder.cases.draft import (
    GPU,
    HOST,
    RACK,
    ZONE,
    Draft,
    Json,
    Trait,
    is_running,
)
from tests.conformance.recorder.cases.node_affinity import node_affinity_rules


def _fit_args(draft: Draft) -> Json:
    strategy: Json = {
        "type": draft.pick("MostAllocated", "RequestedToCapacityRatio", "LeastAllocated")
    }
    if strategy["type"] == "LeastAllocated" or draft.chance(0.6):
        names = draft.some(["cpu", "memory"], 1, 2) + draft.some([GPU, "ephemeral-storage"], 0, 2)
        strategy["resources"] = [{"name": name, "weight": draft.pick(1, 2, 5)} for name in names]
    if strategy["type"] == "RequestedToCapacityRatio":
        points = draft.pick([(0, 0), (100, 10)], [(0, 10), (100, 0)], [(10, 2), (60, 10), (90, 3)])
        shape = [{"utilization": used, "score": score} for used, score in points]
        strategy["requestedToCapacityRatio"] = {"shape": shape}
    ignored = draft.pick(
        {}, {}, {"ignoredResources": [GPU]}, {"ignoredResourceGroups": ["nvidia.com"]}
    )
    return {"scoringStrategy": strategy, **ignored}


def _plugins(draft: Draft) -> Json:
    scorers = ["NodeResourcesFit", "NodeResourcesBalancedAllocation", "TaintToleration"]
    scorers += ["NodeAffinity", "PodTopologySpread", "InterPodAffinity", "ImageLocality"]
    draft.rng.shuffle(scorers)
    weighted = [
        {"name": name, "weight": draft.pick(1, 4, 10)} for name in scorers[: draft.pick(1, 2, 3)]
    ]
    without = draft.pick("TaintToleration", "PodTopologySpread", "InterPodAffinity")
    options: list[Json] = [
        {"score": {"enabled": weighted}},
        {"multiPoint": {"enabled": weighted}},
        {"score": {"enabled": weighted, "disabled": [{"name": scorers[-1]}]}},
        {"score": {"enabled": weighted, "disabled": [{"name": "*"}]}},
        {"score": {"disabled": [{"name": name} for name in scorers[:2]]}},
        {"multiPoint": {"disabled": [{"name": without}]}},
        {"filter": {"disabled": [{"name": "TaintToleration"}]}},
        {"postFilter": {"disabled": [{"name": draft.pick("DefaultPreemption", "*")}]}},
    ]
    return draft.pick(*options)


def _profile(draft: Draft, name: str) -> Json:
    constraints = [
        {
            "maxSkew": draft.pick(1, 1, 2),
            "topologyKey": key,
            "whenUnsatisfiable": draft.pick("DoNotSchedule", "ScheduleAnyway"),
        }
        for key in draft.some([ZONE, HOST, RACK], 0, 2)
    ]
    balanced = [{"name": key, "weight": 1} for key in ("cpu", "memory", "ephemeral-storage", GPU)]
    arguments: list[tuple[str, float, Json]] = [
        ("NodeResourcesFit", 0.75, _fit_args(draft)),
        ("NodeResourcesBalancedAllocation", 0.2, {"resources": balanced[: draft.pick(3, 4)]}),
        ("PodTopologySpread", 0.45, {"defaultingType": "List", "defaultConstraints": constraints}),
        ("NodeAffinity", 0.35, {"addedAffinity": node_affinity_rules(draft)}),
        (
            "InterPodAffinity",
            0.3,
            draft.pick(
                {"hardPodAffinityWeight": draft.pick(0, 20, 100)},
                {"ignorePreferredTermsOfExistingPods": True},
            ),
        ),
    ]
    profile: Json = {"schedulerName": name}
    if draft.chance(0.7):
        profile["plugins"] = _plugins(draft)
    profile["pluginConfig"] = [
        {"name": plugin, "args": args} for plugin, share, args in arguments if draft.chance(share)
    ]
    return profile


def profiles(draft: Draft) -> Trait:
    names = ["default-scheduler", "batch-scheduler"][: draft.pick(1, 2)]
    configuration = {
        "apiVersion": "kubescheduler.config.k8s.io/v1",
        "kind": "KubeSchedulerConfiguration",
        "profiles": [_profile(draft, name) for name in names],
    }
    draft.objects.append(configuration)

    def trait(pod: Json) -> None:
        if len(names) > 1 and not is_running(pod) and draft.chance(0.5):
            pod["spec"]["schedulerName"] = names[1]

    return trait
