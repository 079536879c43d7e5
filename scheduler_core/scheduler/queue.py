"""The scheduling queue: highest priority first, and Pending pods asleep until something helps.

Pods of one shape fail for the same reasons, so they sleep and wake together. Changes are only
noted as they happen; `wake` then goes over the sleepers once.
"""

import heapq
from dataclasses import dataclass, field

from scheduler_core.cluster.pods import PodShape, PodState
from scheduler_core.cluster.state import Cluster, NodeChange
from scheduler_core.scheduler.cycle import Attempt, Cycle
from scheduler_core.scheduler.plugins.node_resources_fit import Insufficient


@dataclass(eq=False)
class Sleepers:
    tried_at: float
    changes_then: int
    pods: dict[PodState, None] = field(default_factory=dict)
    helped_by: NodeChange = NodeChange.ADDED
    lacking: dict[str, int] = field(default_factory=dict)
    last_noted: Attempt | None = None

    def __getstate__(self) -> dict[str, object]:
        return self.__dict__ | {"last_noted": None}


class Queue:
    """It has no backoff: since 1.33 an idle scheduler takes pods out of backoff at once."""

    def __init__(self, cluster: Cluster, cycle: Cycle) -> None:
        self.cluster, self.cycle = cluster, cycle
        self.active: list[tuple[int, int, PodState]] = []
        self.asleep: dict[PodShape, Sleepers] = {}
        self.node_changes = NodeChange.NONE
        self.freed_nodes: set[str] = set()
        self.wakes_all = False
        self.wakes_claimants = False
        self._arrivals = 0
        self._places: dict[PodState, int] = {}

    def push(self, pod: PodState) -> None:
        self._arrivals += 1
        place = self._places.pop(pod, self._arrivals)
        heapq.heappush(self.active, (-pod.shape.priority, place, pod))

    def pop(self) -> PodState | None:
        while self.active:
            if not (pod := heapq.heappop(self.active)[2]).gone:
                return pod
        return None

    def put_to_sleep(self, pod: PodState, attempt: Attempt) -> None:
        if (sleepers := self.asleep.get(pod.shape)) is None:
            sleepers = self.asleep[pod.shape] = Sleepers(
                self.cluster.clock.now, self.cluster.changes
            )
        sleepers.pods[pod] = None
        self._arrivals += 1
        self._places[pod] = self._arrivals
        if sleepers.last_noted is not attempt:
            sleepers.last_noted = attempt
            for check, _ in attempt.rejections:
                sleepers.helped_by |= check.helped_by
                for tally in check.tallies:
                    tally.watchers[pod.shape] = None
                if isinstance(check, Insufficient):
                    sleepers.lacking[check.resource] = check.amount

    def forget(self, pod: PodState) -> None:
        self._places.pop(pod, None)
        if sleepers := self.asleep.get(pod.shape):
            sleepers.pods.pop(pod, None)
            if not sleepers.pods:
                del self.asleep[pod.shape]

    def rouse(self, shape: PodShape) -> None:
        if sleepers := self.asleep.pop(shape, None):
            for pod in sleepers.pods:
                self.push(pod)

    def wake(self) -> None:
        tallies = self.cluster.tallies
        if tallies.stirred:
            stirred, tallies.stirred = tallies.stirred, {}
            for shape in stirred:
                self.rouse(shape)
        if self.node_changes or self.freed_nodes or self.wakes_all or self.wakes_claimants:
            roomiest: dict[str, int] = {}
            for shape, sleepers in list(self.asleep.items()):
                if (
                    self.wakes_all
                    or (self.wakes_claimants and shape.claims)
                    or sleepers.helped_by & self.node_changes
                    or (self.freed_nodes and self._has_room(shape, sleepers, roomiest))
                ):
                    self.rouse(shape)
            self.node_changes, self.wakes_all, self.wakes_claimants = NodeChange.NONE, False, False
            self.freed_nodes.clear()

    def _has_room(self, shape: PodShape, sleepers: Sleepers, roomiest: dict[str, int]) -> bool:
        nodes = self.cluster.nodes
        for resource, amount in sleepers.lacking.items():
            if resource not in roomiest:
                freed = [nodes.by_name[name] for name in self.freed_nodes if name in nodes.by_name]
                roomiest[resource] = max(
                    (
                        n.allocatable.get(resource, 0) - nodes.used(n.name).get(resource, 0)
                        for n in freed
                    ),
                    default=0,
                )
            if roomiest[resource] >= amount:
                return True
        # Even too little room may be enough for preemption to make up the rest.
        return bool(sleepers.lacking) and self.cycle.outranks_any(shape)
