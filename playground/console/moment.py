"""The cluster at one moment of a run, as objects in kubectl's shape."""

from collections import defaultdict
from collections.abc import Iterator
from copy import copy
from datetime import UTC, datetime
from functools import cached_property
from typing import Any

from scheduler_core.analysis.replay import play_to
from scheduler_core.cluster.events import Event, PodEvent, Reason, Status
from scheduler_core.cluster.nodes import NodeState
from scheduler_core.cluster.pods import PodState
from scheduler_core.fleet.run import FleetRun
from scheduler_core.fleet.state import Fleet
from scheduler_core.objects.meta import Ref
from scheduler_core.objects.quantities import CPU, MEMORY, format_amount
from scheduler_core.objects.workloads import DaemonSet, Deployment, StatefulSet
from scheduler_core.provisioner.cloud import dollars
from scheduler_core.simulation.run import Run

Json = dict[str, Any]

_WARNINGS = {
    Reason.FAILED_SCHEDULING,
    Reason.FAILED_CREATE,
    Reason.DEADLINE_EXCEEDED,
    Reason.EVICTION_BLOCKED,
    Reason.JOB_FAILED,
    Reason.OOM_KILLED,
    Reason.MEMORY_PRESSURE,
    Reason.SPOT_INTERRUPTED,
    Reason.NO_SHIP,
    Reason.SHIP_DOWN,
    Reason.SHIP_LOST,
    Reason.SQUEEZED,
    Reason.APP_EVICTED,
    Reason.MOVE_GIVEN_UP,
}


def _machine(node: NodeState) -> Json:
    if not (machine := node.machine):
        return {}
    price = None if machine.price is None else dollars(machine.price)
    return {"type": machine.instance_type, "capacity": machine.capacity_type, "price": price}


class Moment:
    """Like the real API, it shows what the control plane believes, which lags a failure."""

    def __init__(self, run: Run, events: int, now: float) -> None:
        beyond = play_to(run, events)
        self.run, self.now = run, now
        self.plane, self.cluster = run.plane, run.cluster
        self.ship: str | None = None
        self.log: list[Event] = run.cluster.log.events[:events]
        # The scheduler works in batches, so it may have gone a little further.
        self._unplaced = {each.subject for each in beyond if each.reason is Reason.SCHEDULED}
        self._first_seen = {event.subject: event.time for event in reversed(self.log)}

    @property
    def is_fleet(self) -> bool:
        return isinstance(self.run, FleetRun)

    @property
    def fleet_run(self) -> FleetRun:
        if not isinstance(self.run, FleetRun):
            raise ValueError("this scenario is one cluster; add a Ship and an App to make a fleet")
        return self.run

    @property
    def fleet(self) -> Fleet:
        return self.fleet_run.fleet

    def ship_of(self, event: int) -> str | None:
        return self.run.log.ship_of(event) if isinstance(self.run, FleetRun) else None

    def on(self, name: str | None) -> "Moment":
        """The same moment on that Ship."""
        if not name:
            return self
        ship = self.fleet.ships.get(name)
        if not (ship and ship.plane and ship.phase != "Deleted"):
            raise ValueError(f'context "{name}" does not exist; a context is a Ship that is built')
        view = copy(self)
        view.ship, view.plane, view.cluster = name, ship.plane, ship.plane.cluster
        return view

    def clusters(self) -> list["Moment"]:
        if self.ship or not self.is_fleet:
            return [self]
        return [self.on(ship.name) for ship in self.fleet.afloat() if ship.plane]

    def stamp(self, time: float) -> str:
        moment = datetime.fromtimestamp(max(self.cluster.epoch + time, 0), UTC)
        return moment.strftime("%Y-%m-%dT%H:%M:%SZ")

    def metadata(self, ref: Ref, labels: dict[str, str], created: float | None = None) -> Json:
        created = self._first_seen.get(ref, 0) if created is None else created
        namespace = {"namespace": ref.namespace} if ref.namespace else {}
        metadata = {"name": ref.name, **namespace, "labels": dict(labels)}
        return {
            "kind": ref.kind,
            "metadata": metadata | {"creationTimestamp": self.stamp(created)},
            "age": self.now - created,
            "ship": self.ship,
        }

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
            yield self.metadata(pod.ref, pod.shape.labels, pod.created) | {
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
                    "nominatedNodeName": self.plane.scheduler.cycle.nominations.get(pod),
                    "conditions": [{"type": "Ready", "status": str(pod.ready_since is not None)}],
                },
                "shown": {
                    "status": self._status_word(pod, status),
                    "restarts": pod.restarts,
                    "requests": requests,
                },
            }

    @cached_property
    def _latest_reason(self) -> dict[Ref, Reason]:
        return {each.subject: each.reason for each in self.log if isinstance(each, PodEvent)}

    def _status_word(self, pod: PodState, status: Status) -> str:
        if status is Status.RUNNING and pod.is_crashing:
            return "CrashLoopBackOff" if pod.restarts else "OOMKilled"
        if status is Status.FAILED:
            reason = self._latest_reason.get(pod.ref)
            return reason.value if reason in (Reason.EVICTED, Reason.OOM_KILLED) else status.value
        return "Completed" if status is Status.SUCCEEDED else status.value

    def nodes(self) -> Iterator[Json]:
        for node in self.cluster.nodes:
            yield self.metadata(node.ref, node.labels) | {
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
                "shown": _machine(node),
            }

    def workloads(self, kind: str) -> Iterator[Json]:
        owned: dict[Ref | None, list[PodState]] = defaultdict(list)
        for pod in self.cluster.pods.values():
            if pod.is_active:
                owned[pod.workload].append(pod)
        for ref, controller in self.plane.workloads.controllers.items():
            if (
                ref.kind != kind
                or controller.is_deleted
                or not isinstance(controller.object, Deployment | StatefulSet | DaemonSet)
            ):
                continue
            spec, pods = controller.object.spec, owned[ref]
            current = getattr(controller, "new", None)
            ready = [pod.ready_since for pod in pods if pod.ready_since is not None]
            yield self.metadata(ref, controller.object.metadata.labels) | {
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
            yield self.metadata(ref, budget.object.metadata.labels) | {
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
            subject, ship = event.subject, self.ship_of(number)
            if self.ship not in (None, ship):
                continue
            ref = Ref("Event", subject.namespace or "default", f"{subject.name}.{number}")
            yield self.metadata(ref, {}, event.time) | {
                "ship": ship,
                "type": "Warning" if event.reason in _WARNINGS else "Normal",
                "reason": event.reason.value,
                "involvedObject": {"kind": subject.kind, "name": subject.name},
                "message": event.message,
                "lastTimestamp": self.stamp(event.time),
            }
