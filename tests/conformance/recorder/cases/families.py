"""Seeded cluster states, with pending pods to try against them.

A *feature* prepares a cluster (taints its nodes, adds volumes ...) and returns a *trait*, which
decorates one pod to match. A *family* is a list of features, each with the share of pods that get
its trait. Objects are written as a user writes them: defaulting is left to the API server.

No decision may depend on whether running pods were admitted before or after the other objects,
so running pods stay out of the namespace with a LimitRange and never rely on a default
PriorityClass.
"""

from collections.abc import Callable

from tests.conformance.recorder.cases.containers import busy_ports, images, ports
from tests.conformance.recorder.cases.draft import Draft, Json, Trait
from tests.conformance.recorder.cases.neighbours import owners, pod_affinity, spread
from tests.conformance.recorder.cases.node_affinity import node_affinity
from tests.conformance.recorder.cases.priorities import add_budgets, nominees, priorities, rivalry
from tests.conformance.recorder.cases.profiles import profiles
from tests.conformance.recorder.cases.resources import crowding, resources
from tests.conformance.recorder.cases.taints import few_taints, taints
from tests.conformance.recorder.cases.volumes import disks, volumes

CANDIDATES = 20  # pending pods offered per state; the recorder keeps some

# Order matters: `resources` replaces containers, and may move a pod to another namespace.
FAMILIES: dict[str, dict[Callable[[Draft], Trait], float]] = {
    "resources": {resources: 1},
    "taints": {taints: 1},
    "node-affinity": {node_affinity: 1},
    "pod-affinity": {pod_affinity: 0.9},
    "spread": {spread: 0.72, few_taints: 0.4, node_affinity: 0.3, owners: 0.9},
    "ports-images": {busy_ports: 0.9, images: 0.9},
    "volumes": {volumes: 1},
    "preemption": {
        priorities: 1,
        crowding: 1,
        pod_affinity: 0.2,
        spread: 0.2,
        ports: 0.2,
        rivalry: 0.35,
    },
    "nominations": {priorities: 1, crowding: 0.7, pod_affinity: 0.5, spread: 0.4, ports: 0.2},
    "contested-volumes": {priorities: 1, volumes: 0.8, disks: 0.5},
    "profiles": {
        profiles: 1,
        resources: 0.6,
        few_taints: 0.4,
        node_affinity: 0.3,
        pod_affinity: 0.3,
        spread: 0.15,
        images: 0.4,
        owners: 0.9,
    },
    "mixed": {
        priorities: 1,
        crowding: 0.6,
        resources: 0.25,
        few_taints: 0.6,
        node_affinity: 0.3,
        pod_affinity: 0.35,
        spread: 0.35,
        ports: 0.2,
        images: 0.5,
        volumes: 0.25,
        owners: 0.9,
    },
}


def generate(family: str, seed: str) -> tuple[list[Json], list[Json]]:
    """The objects of one state, in an order fit for creation, and pending pods to try on it."""
    draft = Draft(f"{family}/{seed}")
    features = dict(FAMILIES[family])
    if family == "mixed" and draft.chance(0.25):
        features[profiles] = 1
    traits = [(feature(draft), share) for feature, share in features.items()]
    places = [name for name, count in draft.population.items() for _ in range(count)]
    pods = [draft.pod(node) for node in [*places, *[None] * CANDIDATES]]
    for pod in pods:
        draft.dress(pod, traits)
    running, pending = pods[: len(places)], pods[len(places) :]
    if draft.has_priorities:
        add_budgets(draft, running)
    waiting = nominees(draft, traits) if family == "nominations" else []
    early = [item for item in draft.objects if not item["kind"].startswith("PersistentVolume")]
    storage = [item for item in draft.objects if item["kind"].startswith("PersistentVolume")]
    return [*early, *draft.nodes, *storage, *running, *waiting], pending
