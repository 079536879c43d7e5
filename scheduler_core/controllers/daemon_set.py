"""Keeps one pod on each node that suits it. The scheduler still does the binding."""

from collections import defaultdict
from dataclasses import replace
from functools import lru_cache

from scheduler_core.cluster.nodes import NodeState
from scheduler_core.cluster.pods import PodState
from scheduler_core.cluster.state import Cluster, NodeChange, Watcher
from scheduler_core.controllers.base import Controller
from scheduler_core.controllers.waits import Operation, Stuck, wait_for
from scheduler_core.objects import taints
from scheduler_core.objects.base import Origin
from scheduler_core.objects.pods import PodSpec
from scheduler_core.objects.policies import share_of
from scheduler_core.objects.selectors import NodeSelector
from scheduler_core.objects.taints import Toleration
from scheduler_core.objects.workloads import DaemonSet

_REPLACED = "it is old, and the rollout replaces it"


@lru_cache(maxsize=256)
def _with_daemon_tolerations(
    own: tuple[Toleration, ...], host_network: bool
) -> tuple[Toleration, ...]:
    conditions = dict(taints.CONDITION_TAINTS)
    if not host_network:
        del conditions["NetworkUnavailable"]
    added = [
        Toleration(key=k, operator="Exists", effect="NoExecute")
        for k in (taints.NOT_READY, taints.UNREACHABLE)
    ]
    added += [
        Toleration(key=key, operator="Exists", effect="NoSchedule")
        for key in (*conditions.values(), taints.UNSCHEDULABLE)
    ]
    return (
        *(each for each in own if replace(each, toleration_seconds=None) not in added),
        *added,
    )


def daemon_tolerations(spec: PodSpec) -> tuple[Toleration, ...]:
    """Add the tolerations for nodes that are down, under pressure or cordoned."""
    return _with_daemon_tolerations(spec.tolerations, spec.host_network)


def pinned_to(spec: PodSpec, node: str) -> PodSpec:
    node_affinity = replace(spec.affinity.node_affinity, required=NodeSelector.named(node))
    return spec.but(affinity=replace(spec.affinity, node_affinity=node_affinity))


def target_of(pod: PodState) -> str | None:
    required = pod.shape.spec.affinity.node_affinity.required
    terms = required.node_selector_terms if required else ()
    return pod.node or next((each.values[0] for term in terms for each in term.match_fields), None)


class DaemonSetController(Controller[DaemonSet], Watcher):
    def __init__(self, cluster: Cluster, workload: DaemonSet, origin: Origin | None) -> None:
        super().__init__(cluster, workload, origin)
        self._on: dict[str, list[PodState]] = defaultdict(list)
        self._wanted: set[str] = set()
        self._changed: dict[str, None] = {}
        self._is_rolling = False
        self._is_rolled: dict[str, bool] = {}
        """The nodes that a rollout has finished or not begun, and that have not changed since."""
        self.review_all()
        cluster.watchers.append(self)

    def review_all(self) -> None:
        self._changed = dict.fromkeys((*self.cluster.nodes.by_name, *self._on))
        self.request_sync()

    retry = review_all

    def update(self, workload: DaemonSet, origin: Origin | None = None) -> None:
        self._is_rolling |= workload.spec.template.digest != self.object.spec.template.digest
        super().update(workload, origin)
        self.review_all()

    def delete(self) -> None:
        self.cluster.watchers.remove(self)
        super().delete()

    def adopt(self, pod: PodState) -> None:
        super().adopt(pod)
        pod.revision = self.object.spec.template.digest
        if target := target_of(pod):
            self._on[target].append(pod)

    def targets(self) -> list[str]:
        """The nodes that have an active pod of it, or that one is waiting for."""
        return [name for name, pods in self._on.items() if not self.active.keys().isdisjoint(pods)]

    def node_changed(self, node: NodeState, change: NodeChange) -> None:
        self._changed[node.name] = None
        self.request_sync()

    def pod_changed(self, pod: PodState) -> None:
        if target := target_of(pod):
            self._changed[target] = None
        super().pod_changed(pod)

    def sync(self) -> None:
        changed, self._changed = self._changed, {}
        masks, spec = self.cluster.masks, self.object.spec.template.spec
        tolerations = daemon_tolerations(spec)
        suits = masks.selected_by(spec) & (masks.named(spec.node_name) if spec.node_name else True)
        may_start = suits & masks.tolerated(tolerations)
        may_stay = suits & masks.tolerated(tolerations, ("NoExecute",))
        self.desire(int(may_start.sum()))
        for name in changed:
            pods = self._on[name] = [pod for pod in self._on[name] if not pod.gone]
            slot = self.cluster.nodes.slots.get(name)
            self._wanted.discard(name)
            self._is_rolled.pop(name, None)
            if slot is None:
                self.remove([pod for pod in pods if pod.node is None], f"{name} no longer exists")
            elif not may_stay[slot]:
                self.remove(pods, f"{name} no longer suits {self.ref.short}")
            elif may_start[slot]:
                self._wanted.add(name)
                self.remove([pod for pod in pods if pod.is_finished], "it has ended")
                if not pods:
                    self._create(name)
        if self._is_rolling and self.object.spec.update_strategy.type == "RollingUpdate":
            self._roll()

    def _create(self, node: str) -> None:
        template = self.object.spec.template
        spec = template.spec.but(tolerations=daemon_tolerations(template.spec))
        template = replace(template, spec=pinned_to(spec, node))
        if pod := self.create(template, cause=f"{self.ref.short} wants one on {node}"):
            self._on[node].append(pod)

    def _roll(self) -> None:
        spec, count = self.object.spec, len(self._wanted)
        bounds = spec.update_strategy.rolling_update
        surge = share_of(count, bounds.max_surge, round_up=True)
        room = surge or share_of(count, bounds.max_unavailable, round_up=True) or 1
        untouched, self._is_rolling = [], False
        for name, pods in self._on.items():
            if (is_rolled := self._is_rolled.get(name)) is not None:
                if not is_rolled:
                    untouched.append(name)
                continue
            old = [pod for pod in pods if pod.revision != spec.template.digest and not pod.gone]
            new = [pod for pod in pods if pod.revision == spec.template.digest and not pod.gone]
            is_done = any(self.is_available(pod, spec.min_ready_seconds) for pod in new)
            if is_done or (name not in self._wanted and (not old or (surge and not new))):
                self.remove(old, _REPLACED)
                self._is_rolled[name] = True
                continue
            self._is_rolling = True
            if old and not new and self.is_available(old[0], spec.min_ready_seconds):
                untouched.append(name)
                self._is_rolled[name] = False
            elif not surge:
                self.remove(old, _REPLACED)
                room -= 1
            elif new:
                room -= bool(old)
            elif old:
                self._create(name)
        self._is_rolling |= bool(untouched)
        for name in untouched[: max(room, 0)]:
            if surge:
                self._create(name)
            else:
                self.remove(self._on[name], _REPLACED)

    def stuck(self) -> Stuck | None:
        late = next((pod for pod in self.pods if not pod.is_healthy), None)
        wait = wait_for(late, self.cluster) if late else self.refusal_wait
        if wait and self._is_rolling and self.object.spec.update_strategy.type == "RollingUpdate":
            return Stuck(Operation.ROLLOUT, self.ref, wait)
        return None
