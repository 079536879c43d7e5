"""The cluster at one moment of a run, as objects in kubectl's shape."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import UTC, datetime
from functools import cached_property
from typing import Any

from scheduler_core.analysis.replay import play_to
from scheduler_core.cluster.events import Event, Reason, Status
from scheduler_core.cluster.pods import PodState
from scheduler_core.objects.meta import Ref
from scheduler_core.objects.quantities import CPU, MEMORY, format_amount
from scheduler_core.objects.workloads import DaemonSet, Deployment, StatefulSet
from scheduler_core.simulation.run import Run

Json = dict[str, Any]

_WARNINGS = {
    Reason.FAILED_SCHEDULING,
    Reason.FAILED_CREATE,
    Reason.DEADLINE_EXCEEDED,
    Reason.EVICTION_BLOCKED,
    Reason.JOB_FAILED,
}


class Moment:
    """Like the real API, it shows what the control plane believes, which lags a failure."""

    def __init__(self, run: Run, events: int, now: float) -> None:
        beyond = play_to(run, events)
        self.run, self.cluster, self.now = run, run.cluster, now
        self.log: list[Event] = run.cluster.log.events[:events]
        # The scheduler works in batches, so it may have gone a little further.
        self._unplaced = {each.subject for each in beyond if each.reason is Reason.SCHEDULED}

    def stamp(self, time: float) -> str:
        moment = datetime.fromtimestamp(max(self.cluster.epoch + time, 0), UTC)
        return moment.strftime("%Y-%m-%dT%H:%M:%SZ")

    def _metadata(self, ref: Ref, labels: dict[str, str], created: float) -> Json:
        namespace = {"namespace": ref.namespace} if ref.namespace else {}
        metadata = {"name": ref.name, **namespace, "labels": dict(labels)}
        return {
            "kind": ref.kind,
            "metadata": metadata | {"creationTimestamp": self.stamp(created)},
            "age": self.now - created,
        }

    @cached_property
    def _first_seen(self) -> dict[Ref, float]:
        return {event.subject: event.time for event in reversed(self.log)}

    def node_of(self, pod: PodState) -> str | None:
        return None if pod.ref in self._unplaced else pod.node

    def pods(self) -> Iterator[Json]:
        for pod in self.cluster.pods.values():
            spec, node = pod.shape.spec, self.node_of(pod)
            requests = {
                n: format_amount(n, pod.shape.requests[n])
                for n in (CPU, MEMORY)
                if n in pod.shape.requests
            }
            status = Status.PENDING if node is None and not pod.is_finished else pod.status
            yield self._metadata(pod.ref, pod.shape.labels, pod.created) | {
                "spec": {
                    "nodeName": node,
                    "priority": pod.shape.priority,
                    "priorityClassName": spec.priority_class_name or None,
                    "nodeSelector": dict(spec.node_selector) or None,
                    "containers": [
                        {"name": each.name, "image": each.image} for each in spec.containers
                    ],
                },
                "status": {
                    "phase": pod.phase,
                    "nominatedNodeName": self.run.plane.scheduler.cycle.nominations.get(pod),
                    "conditions": [{"type": "Ready", "status": str(pod.ready_since is not None)}],
                },
                "shown": {
                    "status": "Completed" if status is Status.SUCCEEDED else status.value,
                    "restarts": sum(each.restart_count for each in pod.stated.container_statuses),
                    "requests": requests,
                },
            }

    def nodes(self) -> Iterator[Json]:
        for node in self.cluster.nodes:
            yield self._metadata(node.ref, node.labels, self._first_seen.get(node.ref, 0)) | {
                "spec": {
                    "unschedulable": node.cordoned or None,
                    "taints": [
                        {"key": t.key, "value": t.value, "effect": t.effect} for t in node.taints
                    ]
                    or None,
                },
                "status": {
                    "allocatable": {
                        name: format_amount(name, each) for name, each in node.allocatable.items()
                    },
                    "conditions": [{"type": "Ready", "status": node.condition}],
                },
            }

    def workloads(self, kind: str) -> Iterator[Json]:
        owned: dict[Ref | None, list[PodState]] = defaultdict(list)
        for pod in self.cluster.pods.values():
            if pod.is_active:
                owned[pod.workload].append(pod)
        for ref, controller in self.run.plane.workloads.controllers.items():
            if ref.kind != kind or not isinstance(
                controller.object, Deployment | StatefulSet | DaemonSet
            ):
                continue
            spec, pods = controller.object.spec, owned[ref]
            current = getattr(controller, "new", None)
            ready = [pod.ready_since for pod in pods if pod.ready_since is not None]
            yield self._metadata(
                ref, controller.object.metadata.labels, self._first_seen.get(ref, 0)
            ) | {
                "spec": {"replicas": len(pods) if controller.scale is None else controller.scale},
                "status": {
                    "readyReplicas": len(ready),
                    "updatedReplicas": sum(
                        p.owner is current or p.revision == spec.template.digest for p in pods
                    ),
                    "availableReplicas": sum(
                        since + spec.min_ready_seconds <= self.now for since in ready
                    ),
                },
                "shown": {
                    "images": ",".join(each.image for each in spec.template.spec.containers),
                    "selector": str(spec.selector),
                },
            }

    def budgets(self) -> Iterator[Json]:
        for ref, budget in self.cluster.budgets.by_ref.items():
            spec, standing = budget.object.spec, self.cluster.budgets.standing(budget)
            yield self._metadata(ref, budget.object.metadata.labels, 0) | {
                "spec": {
                    "minAvailable": spec.min_available,
                    "maxUnavailable": spec.max_unavailable,
                },
                "status": {
                    "currentHealthy": standing.healthy,
                    "desiredHealthy": standing.needed,
                    "disruptionsAllowed": standing.allowed,
                },
            }

    def events(self) -> Iterator[Json]:
        for number, event in enumerate(self.log):
            subject = event.subject
            ref = Ref("Event", subject.namespace or "default", f"{subject.name}.{number}")
            yield self._metadata(ref, {}, event.time) | {
                "type": "Warning" if event.reason in _WARNINGS else "Normal",
                "reason": event.reason.value,
                "involvedObject": {"kind": subject.kind, "name": subject.name},
                "message": event.message,
                "lastTimestamp": self.stamp(event.time),
            }
