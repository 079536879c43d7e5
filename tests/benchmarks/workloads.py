"""The scenarios that the scheduler's benchmarks run.

An app has ten replicas, a hard spread over zones and a soft one over nodes.
"""

import json
import random
from collections.abc import Iterable, Iterator
from typing import Any

Json = dict[str, Any]

ZONE, HOST = "topology.kubernetes.io/zone", "kubernetes.io/hostname"
REPLICAS = 10


def stream(*groups: Iterable[Json]) -> str:
    return "\n---\n".join(json.dumps(each) for group in groups for each in group)


def nodes(count: int) -> Iterator[Json]:
    room = {"cpu": "32", "memory": "128Gi", "pods": "110"}
    for number in range(count):
        labels = {HOST: f"node-{number}", ZONE: f"zone-{'abc'[number % 3]}"}
        yield {
            "apiVersion": "v1",
            "kind": "Node",
            "metadata": {"name": f"node-{number}", "labels": labels},
            "status": {"capacity": room, "allocatable": room},
        }


def app(name: str, cpu: str, memory: str, **fields: Any) -> Json:
    labels = {"app": name}
    selector = {"matchLabels": labels}
    spread = [
        {"maxSkew": 1, "topologyKey": key, "whenUnsatisfiable": when, "labelSelector": selector}
        for key, when in ((ZONE, "DoNotSchedule"), (HOST, "ScheduleAnyway"))
    ]
    resources = {"requests": {"cpu": cpu, "memory": memory}}
    containers = [{"name": "app", "image": "app:1", "resources": resources}]
    pod = {"containers": containers, "topologySpreadConstraints": spread, **fields}
    return {
        "apiVersion": "apps/v1",
        "kind": "Deployment",
        "metadata": {"name": name},
        "spec": {
            "replicas": REPLICAS,
            "selector": selector,
            "template": {"metadata": {"labels": labels}, "spec": pod},
        },
    }


def apps(count: int, *, anti_affinity: bool = False) -> Iterator[Json]:
    sizes = random.Random(1)
    for number in range(count):
        name, fields = f"app-{number}", {}
        if anti_affinity:
            term = {"labelSelector": {"matchLabels": {"app": name}}, "topologyKey": HOST}
            rules = {"requiredDuringSchedulingIgnoredDuringExecution": [term]}
            fields = {"affinity": {"podAntiAffinity": rules}}
        cpu, memory = f"{sizes.randrange(5, 30)}0m", f"{sizes.randrange(1, 9) * 128}Mi"
        yield app(name, cpu, memory, **fields)


def scenario(*steps: Json) -> list[Json]:
    return [{"apiVersion": "placement.playground/v1", "kind": "Scenario", "spec": {"steps": steps}}]


def plain(node_count: int, app_count: int) -> str:
    return stream(nodes(node_count), apps(app_count))


def anti_affinity(node_count: int, app_count: int) -> str:
    return stream(nodes(node_count), apps(app_count, anti_affinity=True))


def unplaceable(node_count: int, pod_count: int) -> str:
    """Each pod asks for more CPU than any node has."""
    giants = (app(f"giant-{number}", "33", "1Gi") for number in range(pod_count // REPLICAS))
    return stream(nodes(node_count), giants)


def preemptions(node_count: int, count: int) -> str:
    """Ten pods fill each node. Then come `count` more, each of which must displace one."""
    urgent_class = {
        "apiVersion": "scheduling.k8s.io/v1",
        "kind": "PriorityClass",
        "metadata": {"name": "urgent"},
        "value": 1000,
    }
    batch = (
        app(f"batch-{number}", "3200m", "1Gi", topologySpreadConstraints=[])
        for number in range(node_count)
    )
    urgent = [
        app(f"urgent-{number}", "3200m", "1Gi", priorityClassName="urgent")
        for number in range(count // REPLICAS)
    ]
    steps = [{"at": "1m", "apply": urgent}] if urgent else []
    return stream([urgent_class], nodes(node_count), batch, scenario(*steps))


def outage() -> str:
    """Thirty pods on six nodes, through the loss and return of a zone."""
    zone = {"zone": "zone-a"}
    steps = scenario({"at": "1m", "fail": zone}, {"at": "10m", "recover": zone})
    return stream(nodes(6), apps(3), steps)
