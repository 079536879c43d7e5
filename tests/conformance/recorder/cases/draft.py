"""A cluster state under construction, and the vocabulary that all features share."""

import random
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

T = TypeVar("T")
Json = dict[str, Any]
Trait = Callable[[Json], None]

HOST = "kubernetes.io/hostname"
ZONE = "topology.kubernetes.io/zone"
REGION = "topology.kubernetes.io/region"
RACK = "example.com/rack"
GENERATION = "example.com/generation"
GPU = "nvidia.com/gpu"
DRIVER = "disk.csi.example.com"
CORDON = {"key": "node.kubernetes.io/unschedulable", "effect": "NoSchedule"}
TIERS = {"web": "frontend", "api": "backend", "cache": "backend", "db": "data", "queue": "data"}
REVISION = "pod-template-hash"
REVISIONS = ("6d5f8", "7c9b4")
REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"
PREFERRED = "preferredDuringSchedulingIgnoredDuringExecution"


def manifest(api: str, kind: str, name: str, **fields: Any) -> Json:
    return {"apiVersion": api, "kind": kind, "metadata": {"name": name}, **fields}


def is_running(pod: Json) -> bool:
    return "nodeName" in pod["spec"]


def in_default_namespace(pod: Json) -> bool:
    return "namespace" not in pod["metadata"]


def expression(key: str, operator: str, *values: str) -> Json:
    return {"key": key, "operator": operator, **({"values": list(values)} if values else {})}


class Draft:
    """A state under construction, and the dice that shape it."""

    def __init__(self, seed: str) -> None:
        self.rng = random.Random(seed)
        self.objects: list[Json] = []
        self.namespaces = ["default"]
        self.apps = self.some(list(TIERS), 2, 4)
        self.has_priorities = False
        self.region = self.pick("eu-west-1", "us-east-2", "ap-south-1")
        self.zones = [self.region + letter for letter in "abcd"[: self.pick(1, 2, 2, 3, 3, 3, 4)]]
        self.cores: dict[str, int] = {}
        style = self.pick("worker-{n}", "ip-10-0-{n}-{m}.ec2.internal", "gke-prod-pool-{m:x}-{n}")
        unzoned = self.pick(0, 0, 0.25)
        self.nodes = [
            self._node(style.format(n=n + 1, m=self.rng.randint(16, 250)), self.chance(unzoned))
            for n in range(self.pick(2, 3, 3, 4, 4, 5, 5, 6, 6, 7, 8, 9, 10, 12))
        ]
        self.population = {name: self.pick(0, 1, 1, 2, 2, 3, 5) for name in self.cores}
        self._serial = 0

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def pick(self, *options: T) -> T:
        return self.rng.choice(options)

    def some(self, options: Sequence[T], least: int, most: int) -> list[T]:
        return self.rng.sample(options, min(len(options), self.rng.randint(least, most)))

    def add(self, api: str, kind: str, name: str, **fields: Any) -> Json:
        self.objects.append(manifest(api, kind, name, **fields))
        return self.objects[-1]

    def add_namespace(self, name: str, **labels: str) -> None:
        if name not in self.namespaces:
            self.add("v1", "Namespace", name)["metadata"]["labels"] = labels
            self.namespaces.append(name)

    def pod(self, node: str | None = None) -> Json:
        """A plain pod: running on `node`, or pending."""
        self._serial += 1
        app = self.pick(*self.apps)
        container: Json = {"name": "app", "image": f"registry.example.com/{app}:1.0"}
        if self.chance(0.85):
            cpu, memory = self.pick("50m", "100m", "250m"), self.pick("64Mi", "256Mi", "1Gi")
            container["resources"] = {"requests": {"cpu": cpu, "memory": memory}}
        name = f"{app if node else 'probe'}-{self._serial}"
        pod = manifest("v1", "Pod", name, spec={"containers": [container]})
        pod["metadata"]["labels"] = {"app": app, "tier": TIERS[app]}
        if self.chance(0.85):
            pod["metadata"]["labels"][REVISION] = self.pick(*REVISIONS)
        namespace = self.pick("default", "default", *self.namespaces)
        if namespace != "default":
            pod["metadata"]["namespace"] = namespace
        if node:
            pod["spec"]["nodeName"] = node
            # Distinct start times leave preemption no tie to break at random.
            started = f"2025-03-01T{self.rng.randrange(24):02}:{self._serial:02}:00Z"
            pod["status"] = {"phase": "Running", "startTime": started}
        return pod

    def dress(self, pod: Json, traits: list[tuple[Trait, float]]) -> Json:
        for trait, share in traits:
            if self.chance(share):
                trait(pod)
        return pod

    def _node(self, name: str, unzoned: bool) -> Json:
        cores = self.cores[name] = self.pick(2, 4, 4, 8, 16)
        room = {"cpu": str(cores), "memory": f"{cores * self.pick(2, 4, 4, 8)}Gi", "pods": "110"}
        node = manifest("v1", "Node", name, status={"allocatable": room})
        labels = node["metadata"]["labels"] = {HOST: name}
        if not unzoned:
            in_turn = self.zones[len(self.cores) % len(self.zones)]
            labels |= {REGION: self.region, ZONE: self.pick(in_turn, self.pick(*self.zones))}
        if self.chance(0.7):
            labels[RACK] = self.pick("r1", "r2", "r3")
        if self.chance(0.8):
            labels["disktype"] = self.pick("ssd", "ssd", "hdd")
        return node
