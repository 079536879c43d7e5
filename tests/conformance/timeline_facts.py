"""What a timeline can say about a cluster at one moment.

The recorded facts were read in the same way from the real control plane's state, in the shape of
`simulate(...).to_dict()`. WORKLOAD is a pod's top owner, or Pod/NAME for a pod without one.

    workloads             those that have any pod
    notReady              the nodes that are not Ready
    taints                KEY:EFFECT for each node that has any
    noExecuteNodes        how many nodes have a NoExecute taint
    WORKLOAD.status       pod counts by status
    WORKLOAD.ready        how many Running pods are serving
    WORKLOAD.zones        Running pods by zone, those on failed nodes included
    WORKLOAD.hosts        the same by node
    WORKLOAD.sortedZones  the counts of `zones` without the names; likewise sortedHosts
    WORKLOAD.pods         status by pod name, for StatefulSets
    WORKLOAD.messages     the distinct FailedScheduling texts, cut after the first sentence

A recorded value {"min": A, "max": B} stands for any number from A to B.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Any

Json = dict[str, Any]


def facts_of(state: Json) -> Json:
    """Every fact about a state; a timeline keeps those that no tie can change."""
    nodes = sorted(state["nodes"], key=lambda node: node["name"])
    zone_of = {node["name"]: node["zone"] for node in nodes}
    taints = {
        node["name"]: sorted(f"{taint['key']}:{taint['effect']}" for taint in node["taints"])
        for node in nodes
        if node["taints"]
    }
    workloads: dict[str, list[Json]] = defaultdict(list)
    for pod in state["pods"]:
        workloads[pod["owner"] or f"Pod/{pod['name']}"].append(pod)

    facts: Json = {
        "workloads": sorted(workloads),
        "notReady": [node["name"] for node in nodes if not node["ready"]],
        "taints": taints,
        "noExecuteNodes": sum(
            any(taint["effect"] == "NoExecute" for taint in node["taints"]) for node in nodes
        ),
    }
    for workload, pods in sorted(workloads.items()):
        for aspect, value in _workload_facts(pods, zone_of).items():
            facts[f"{workload}.{aspect}"] = value
    return facts


def holds(recorded: Any, actual: Any) -> bool:
    if isinstance(recorded, dict) and recorded.keys() == {"min", "max"}:
        return actual is not None and bool(recorded["min"] <= actual <= recorded["max"])
    return bool(recorded == actual)


def _workload_facts(pods: list[Json], zone_of: dict[str, str | None]) -> Json:
    running = [pod for pod in pods if pod["status"] == "Running"]
    zones = _count(zone_of.get(pod["node"]) or "none" for pod in running)
    hosts = _count(pod["node"] for pod in running)
    messages = {pod["message"] or "" for pod in pods if pod["status"] == "Pending"}
    return {
        "status": _count(pod["status"] for pod in pods),
        "ready": sum(pod["ready"] for pod in running),
        "zones": zones,
        "hosts": hosts,
        "sortedZones": sorted(zones.values()),
        "sortedHosts": sorted(hosts.values()),
        "pods": dict(sorted((pod["name"], pod["status"]) for pod in pods)),
        "messages": sorted({text.split(". ")[0].rstrip(".") for text in messages}),
    }


def _count(names: Iterable[str]) -> dict[str, int]:
    return dict(sorted(Counter(names).items()))
