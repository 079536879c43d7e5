"""The scheduler at work in a cluster: it takes pods from the queue and acts on each attempt."""

import math
from collections.abc import Callable, Collection
from dataclasses import replace

from scheduler_core.cluster.arrays import Mask
from scheduler_core.cluster.clock import Phase, Purpose, Timer
from scheduler_core.cluster.events import Reason
from scheduler_core.cluster.nodes import NodeState
from scheduler_core.cluster.pods import PodState
from scheduler_core.cluster.state import Cluster, NodeChange, Watcher
from scheduler_core.objects.devices import DEVICE_KINDS
from scheduler_core.objects.meta import Ref
from scheduler_core.objects.scheduler_config import KubeSchedulerConfiguration
from scheduler_core.scheduler.cycle import Attempt, Cycle
from scheduler_core.scheduler.explanation import Explanation, Outlook, explain
from scheduler_core.scheduler.preemption import Preemption
from scheduler_core.scheduler.queue import Queue

RETRY_INTERVAL = 300
"""After this many seconds upstream tries a Pending pod again, whatever has happened."""

_BATCH = 64  # pods for each turn of the clock, so that a long queue can be paused
_STORAGE_KINDS = {"PersistentVolumeClaim", "PersistentVolume", "StorageClass", "CSINode"}
_DEVICE_KINDS = {kind.__name__ for kind in DEVICE_KINDS}


class Scheduler(Watcher):
    def __init__(self, cluster: Cluster, config: KubeSchedulerConfiguration) -> None:
        self.cluster = cluster
        self.cycle = Cycle(cluster, config)
        self.queue = Queue(cluster, self.cycle)
        self.explained = range(0)
        """The numbers of the events whose decisions are to be kept in `explanations`."""
        self.explanations: dict[int, Explanation] = {}
        self.on_failure: list[Callable[[PodState], None]] = []
        self.outlook: Callable[[PodState], Outlook | None] | None = None
        """Set by whatever launches nodes."""
        self._held_back: list[PodState] = []
        self._is_due = False
        self._retry: Timer | None = None
        cluster.watchers.append(self)

    def why_not_attempted(self, pod: PodState) -> str | None:
        spec = pod.shape.spec
        if not (profile := self.cycle.profiles.get(spec.scheduler_name)):
            return f"no scheduler is named {spec.scheduler_name}"
        if spec.scheduling_gates and profile.honours_gates:
            gates = " ".join(gate.name for gate in spec.scheduling_gates)
            return f"waiting for scheduling gates: [{gates}]"
        return self.cluster.devices.why_held_back(pod.shape) if spec.resource_claims else None

    def explain(self, pod: PodState, sample: Collection[str] | None = None) -> Explanation:
        """What an attempt would decide now. A `sample` of nodes makes it short: see `explain`."""
        if reason := self.why_not_attempted(pod):
            return Explanation(pod.key, (), (), None, reason, f"it is not tried: {reason}")
        node = self.cycle.nominations.get(pod)
        self.cycle.nominate(pod, None)
        mask = None if sample is None else self.cluster.masks.named(*sample)
        explanation = self._explained(pod, self.cycle.attempt(pod, node), mask)
        self.cycle.nominate(pod, node)
        return explanation

    def _explained(
        self, pod: PodState, attempt: Attempt, sample: Mask | None = None
    ) -> Explanation:
        explanation = explain(self.cycle, pod, attempt, sample)
        if self.outlook and not (explanation.chosen or explanation.preempts_on):
            return replace(explanation, outlook=self.outlook(pod))
        return explanation

    def pod_added(self, pod: PodState) -> None:
        if pod.node is None and pod.is_active:
            if reason := self.why_not_attempted(pod):
                if pod.message != reason:
                    pod.message = pod.brief = reason
                    self.cluster.report(pod, Reason.NOT_ATTEMPTED, reason)
                if pod.shape.spec.resource_claims:
                    self._held_back.append(pod)
                return
            if pod.stated.nominated_node_name:
                self.cycle.nominate(pod, pod.stated.nominated_node_name)
            self.queue.push(pod)
        self._request_work()

    def pod_deleted(self, pod: PodState) -> None:
        self._request_work()

    def pod_left(self, pod: PodState) -> None:
        if pod.node:
            self.queue.freed_nodes.add(pod.node)
        else:
            self.queue.forget(pod)
            self._drop_nomination(pod)
        self._request_work()

    def node_changed(self, node: NodeState, change: NodeChange) -> None:
        self.queue.node_changes |= change
        self._request_work()

    def object_changed(self, ref: Ref) -> None:
        self.queue.wakes_claimants |= ref.kind in _STORAGE_KINDS or ref.kind in _DEVICE_KINDS
        if ref.kind in _DEVICE_KINDS:
            held_back, self._held_back = self._held_back, []
            for pod in held_back:
                self.pod_added(pod)
        self.queue.wakes_all |= ref.kind in ("Namespace", "Service")
        self._request_work()

    def _drop_nomination(self, pod: PodState) -> None:
        if pod in self.cycle.nominations:
            self.cycle.nominate(pod, None)
            self.queue.wakes_all = True

    def _request_work(self) -> None:
        if not self._is_due and (self.queue.active or self.queue.unschedulable):
            self._is_due = True
            self.cluster.clock.after(0, Phase.SCHEDULER, self._work)

    def _work(self) -> None:
        queue = self.queue
        for _ in range(_BATCH):
            queue.wake()
            if not (pod := queue.pop()):
                self._is_due = False
                self._plan_retry()
                return
            if not self._schedule(pod):
                break
        self.cluster.clock.after(0, Phase.SCHEDULER, self._work)

    def _schedule(self, pod: PodState) -> bool:
        """Returns False if the controllers have something to see before the next pod."""
        cluster, cycle = self.cluster, self.cycle
        nominated_to = cycle.nominations.get(pod)
        if nominated_to:
            cycle.nominate(pod, None)
        attempt = cycle.attempt(pod, nominated_to)
        is_news = attempt.message is None or attempt.message != pod.message or attempt.preemption
        # Binding its claims may put a few events before the decision's own.
        is_wanted = is_news and self.explained and self._is_near_explained(pod)
        explanation = self._explained(pod, attempt) if is_wanted else None
        node = None
        if len(attempt.best):
            slot = attempt.best.item(pod.tie_break % len(attempt.best))
            if pod.shape.claims or pod.shape.spec.resource_claims:
                for plugin in attempt.prepared.profile.filters:
                    plugin.reserve(pod, slot)
            node = cluster.nodes.in_order[slot].name
        if explanation and len(cluster.log) in self.explained:
            self.explanations[len(cluster.log)] = explanation
        if node:
            cluster.bind(pod, node)
        else:
            if is_news:
                pod.message, pod.brief = attempt.message, attempt.brief
                cluster.report(pod, Reason.FAILED_SCHEDULING, attempt.message or "")
            node = self._wait(pod, attempt, nominated_to)
            if attempt.unused_claim:
                cluster.devices.deallocate(attempt.unused_claim)
                cluster.object_changed(attempt.unused_claim)
            for listener in self.on_failure:
                listener(pod)
        if nominated_to and node != nominated_to:
            self.queue.wakes_all = True  # the room that it was promised is open to others
        return attempt.preemption is None

    def _is_near_explained(self, pod: PodState) -> bool:
        number = len(self.cluster.log)
        return self.explained.start - len(pod.shape.claims) <= number < self.explained.stop

    def _wait(self, pod: PodState, attempt: Attempt, nominated_to: str | None) -> str | None:
        """Returns the node to which the pod is nominated now."""
        self.queue.add_unschedulable(pod, attempt)  # first, so that its victims' leaving wakes it
        node = nominated_to if attempt.keeps_nomination else None
        if attempt.preemption:
            node = self._preempt(pod, attempt.preemption)
        self.cycle.nominate(pod, node)
        return node

    def _preempt(self, pod: PodState, preemption: Preemption) -> str:
        node = self.cluster.nodes.in_order[preemption.slot].name
        for victim in preemption.victims:
            cause = (
                f"{pod.name} needs its room, and has priority {pod.shape.priority:,} against "
                f"{victim.shape.priority:,}"
            )
            victim.preempted = True
            message = f"Preempted by pod {pod.key} on node {node}"
            self.cluster.delete_pod(victim, Reason.PREEMPTED, message, cause)
        for other in self.cycle.nominated_on(node):
            if other.shape.priority < pod.shape.priority:
                self._drop_nomination(other)
        return node

    def _plan_retry(self) -> None:
        """The periodic retry can only refresh a message, so it is set only after some change."""
        clock, changes = self.cluster.clock, self.cluster.changes
        if not self.queue.unschedulable:
            clock.cancel(self._retry)
            self._retry = None
        elif self._retry is None:
            outdated = [
                s.tried_at for s in self.queue.unschedulable.values() if s.changes_then != changes
            ]
            if outdated:
                rounds = math.floor((clock.now - min(outdated)) / RETRY_INTERVAL) + 1
                delay = min(outdated) + rounds * RETRY_INTERVAL - clock.now
                self._retry = clock.after(
                    delay, Phase.SCHEDULER, self._retry_all, purpose=Purpose.WAIT
                )

    def _retry_all(self) -> None:
        self._retry = None
        for shape, waiting in list(self.queue.unschedulable.items()):
            if self.cluster.clock.now - waiting.tried_at >= RETRY_INTERVAL - 1e-3:
                self.queue.activate(shape)
        self._request_work()
