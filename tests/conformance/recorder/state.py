"""One state in the API server, probed with one pending pod at a time.

Each state gets a newly started scheduler. When a probe disturbs the state (it preempts, or starts
to bind a volume), the state is repaired and the scheduler replaced.
"""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from tests.conformance.recorder.api import address, collection, create, delete, reference
from tests.conformance.recorder.control_plane import ControlPlane, Json
from tests.conformance.recorder.scheduler_process import FENCE, Scheduler

API_SERVER_FLAGS = (
    "--disable-admission-plugins=ServiceAccount,TaintNodesByCondition,StorageObjectInUseProtection",
    "--watch-cache=false",  # so that a new scheduler's first lists cannot be stale
)
CONFIGURATION = {
    "apiVersion": "kubescheduler.config.k8s.io/v1",
    "kind": "KubeSchedulerConfiguration",
}
STORAGE = {"PersistentVolume", "PersistentVolumeClaim"}
ADMISSION_LAG = 0.25  # seconds; admission reads through caches that give no sign of catching up


def is_waiting(item: Json) -> bool:
    return item["kind"] == "Pod" and "nodeName" not in item["spec"]


class State:
    """A set of objects in the API server, which every probe meets unchanged."""

    def __init__(self, plane: ControlPlane, objects: list[Json]) -> None:
        self.plane = plane
        configurations = [item for item in objects if item["kind"] == CONFIGURATION["kind"]]
        self.configuration = configurations[0] if configurations else CONFIGURATION
        self.objects = [item for item in objects if item not in configurations]
        self.versions: dict[str, str] = {}
        first_node = next(item for item in self.objects if item["kind"] == "Node")
        for item in self.objects:
            if item is first_node:  # classes and limit ranges come before it, pods and claims after
                time.sleep(ADMISSION_LAG)
            self.versions[address(item)] = create(plane, item)
        self.scheduler = Scheduler(plane, self.configuration)

    def probe(self, pod: Json) -> Json:
        if self.scheduler.stopped:
            self.scheduler = Scheduler(self.plane, self.configuration)
        decision = self.scheduler.attempt(pod)
        if self.scheduler.stopped:
            self._repair(decision)
        return decision

    def close(self) -> None:
        self.scheduler.close()
        now = {
            f"{path}/{stored['metadata']['name']}": stored["metadata"]["resourceVersion"]
            for path in set(map(collection, self.objects))
            for stored in self.plane.call("GET", path)["items"]
        }
        for item in reversed(self.objects):
            delete(self.plane, item)
        time.sleep(ADMISSION_LAG)
        # The scheduler writes a condition to each pod that waits.
        waiting = {address(item) for item in self.objects if is_waiting(item)}
        changed = {path for path, _ in self.versions.items() - now.items()} - waiting
        if changed:
            raise RuntimeError(f"the probes changed {sorted(changed)}")

    def _repair(self, decision: Json) -> None:
        if preemption := decision["preemption"]:
            pods = [item for item in self.objects if item["kind"] == "Pod"]
            victims = preemption["victims"]
            touched = [pod for pod in pods if reference(pod) in victims or is_waiting(pod)]
        else:
            storage = [item for item in self.objects if item["kind"] in STORAGE]
            touched = [item for item in storage if item.get("status") != {"phase": "Bound"}]
        for item in touched:
            delete(self.plane, item)
            self.versions[address(item)] = create(self.plane, item)


@contextmanager
def control_plane() -> Iterator[ControlPlane]:
    with ControlPlane(*API_SERVER_FLAGS) as plane:
        create(plane, FENCE)
        yield plane
