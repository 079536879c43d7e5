"""The node controller: taints a node that stops reporting, more slowly in a wide outage."""

from collections import defaultdict
from dataclasses import dataclass, field

from scheduler_core.cluster.clock import Phase, Timer
from scheduler_core.cluster.events import Reason
from scheduler_core.cluster.nodes import NodeState
from scheduler_core.cluster.pods import PodState
from scheduler_core.cluster.state import Cluster, NodeChange, Watcher
from scheduler_core.objects.labels import BETA_REGION, REGION
from scheduler_core.objects.meta import Ref
from scheduler_core.objects.taints import (
    CONDITION_TAINTS,
    NOT_READY,
    UNREACHABLE,
    UNSCHEDULABLE,
    Taint,
)

GRACE_PERIOD = 50  # node-monitor-grace-period
USUAL_PAUSE = 10  # between NoExecute taints in one zone: 1 / node-eviction-rate
SLOW_PAUSE = 100  # 1 / secondary-node-eviction-rate
UNHEALTHY_SHARE = 0.55  # unhealthy-zone-threshold
LARGE_ZONE = 50  # large-cluster-size-threshold

_EXCLUDED = "node.kubernetes.io/exclude-disruption"
_BY_CONDITION = {*CONDITION_TAINTS.values(), NOT_READY, UNREACHABLE, UNSCHEDULABLE}


def is_eviction_taint(taint: Taint) -> bool:
    return taint.effect == "NoExecute" and taint.key in (NOT_READY, UNREACHABLE)


def _taint_key(node: NodeState) -> str:
    return NOT_READY if node.condition == "False" else UNREACHABLE


@dataclass(eq=False)
class _Zone:
    waiting: list[NodeState] = field(default_factory=list)
    pause: float | None = USUAL_PAUSE
    """None while evictions are stopped."""
    last_taint: float = -SLOW_PAUSE
    timer: Timer | None = None


class NodeLifecycle(Watcher):
    def __init__(self, cluster: Cluster) -> None:
        self.cluster = cluster
        self._silent: dict[NodeState, Timer] = {}
        self._zones: dict[tuple[str | None, str | None], _Zone] = defaultdict(_Zone)
        self._changed: dict[NodeState, None] = {}
        self._health_changed = False
        self._is_all_down = False
        cluster.watchers.append(self)

    def node_changed(self, node: NodeState, change: NodeChange) -> None:
        clock = self.cluster.clock
        if change & (NodeChange.REPORTING | NodeChange.REMOVED):
            clock.cancel(self._silent.pop(node, None))
            if change & NodeChange.REPORTING and not node.reporting:
                self._silent[node] = clock.after(GRACE_PERIOD, Phase.NODES, self._time_out, node)
        if not self._changed:
            clock.after(0, Phase.CONTROLLERS, self._sync)
        self._changed[node] = None
        self._health_changed |= change not in (NodeChange.TAINTED, NodeChange.CORDON)

    def _time_out(self, node: NodeState) -> None:
        del self._silent[node]
        node.condition = "Unknown"
        message = f"Node {node.name} status is now: NodeNotReady"
        self.cluster.node_changed(node, NodeChange.CONDITION, Reason.NODE_NOT_READY, message)
        for pod in self.cluster.pods_on[node.name]:
            self._mark_not_ready(pod, node)

    def pod_added_on_node(self, pod: PodState) -> None:
        node = self.cluster.nodes.by_name.get(pod.node or "")
        if node and not node.ready:
            self.cluster.clock.after(0, Phase.NODES, self._mark_not_ready, pod, node)

    def _mark_not_ready(self, pod: PodState, node: NodeState) -> None:
        if pod.ready_since is not None and not node.reporting:
            self.cluster.set_readiness(pod, ready=False, serving=False, reason=None)

    def _sync(self) -> None:
        cluster = self.cluster
        nodes = [node for node in self._changed if cluster.nodes.by_name.get(node.name) is node]
        for node in nodes:
            if node.reporting and not node.ready:
                node.condition = "True"
                message = f"Node {node.name} status is now: NodeReady"
                cluster.node_changed(node, NodeChange.CONDITION, Reason.NODE_READY, message)
        for node in nodes:
            self._taint_by_condition(node)
        if self._health_changed:
            self._judge_zones()
        self._changed, self._health_changed = {}, False

    def _taint_by_condition(self, node: NodeState) -> None:
        keys = [CONDITION_TAINTS[name] for name in node.pressures]
        keys += [UNSCHEDULABLE] if node.cordoned else []
        keys += [] if node.ready else [_taint_key(node)]
        stale = [
            taint
            for taint in node.taints
            if (
                taint.effect == "NoSchedule"
                and taint.key in _BY_CONDITION
                and taint.key not in keys
            )
            or (node.ready and is_eviction_taint(taint))
        ]
        self.cluster.untaint(node, stale)
        present = {taint.key for taint in node.taints if taint.effect == "NoSchedule"}
        for key in keys:
            if key not in present:
                self.cluster.taint(node, Taint(key=key, effect="NoSchedule"))

    def _judge_zones(self) -> None:
        members: dict[tuple[str | None, str | None], list[NodeState]] = {
            key: [] for key in self._zones
        }
        for node in self.cluster.nodes:
            region = node.labels.get(REGION, node.labels.get(BETA_REGION))
            members.setdefault((region, node.zone), []).append(node)
        judged = [node for node in self.cluster.nodes if _EXCLUDED not in node.labels]
        is_all_down = bool(judged) and not any(node.ready for node in judged)
        if is_all_down and not self._is_all_down:
            message = "Every node is down, so Kubernetes assumes a network fault and evicts no pod"
            self.cluster.notice(Reason.ZONE_DISRUPTED, Ref("Zone", "", "all"), message)
            for node in self.cluster.nodes:
                self.cluster.untaint(node, list(filter(is_eviction_taint, node.taints)))
        self._is_all_down = is_all_down
        for key, nodes in members.items():
            zone = self._zones[key]
            self._set_pause(
                zone, key[1] or "the cluster", [n for n in nodes if _EXCLUDED not in n.labels]
            )
            due = [n for n in nodes if not n.ready and not any(map(is_eviction_taint, n.taints))]
            queued = {node: place for place, node in enumerate(zone.waiting)}
            zone.waiting = sorted(
                due, key=lambda n: (queued.get(n, len(queued)), self.cluster.tie_break(n.name))
            )
            self._plan(zone)

    def _set_pause(self, zone: _Zone, name: str, nodes: list[NodeState]) -> None:
        down = sum(not node.ready for node in nodes)
        pause: float | None = USUAL_PAUSE
        if self._is_all_down:
            pause = None
        elif 2 < down < len(nodes) and down / len(nodes) >= UNHEALTHY_SHARE:
            pause = SLOW_PAUSE if len(nodes) > LARGE_ZONE else None
            if pause != zone.pause:
                verb = f"taints only one in {pause} s" if pause else "stops evicting there"
                message = (
                    f"{down} of the {len(nodes)} nodes of {name} are down, "
                    f"so the node controller {verb}"
                )
                self.cluster.notice(Reason.ZONE_DISRUPTED, Ref("Zone", "", name), message)
        if zone.pause is None and pause is not None:
            zone.last_taint = self.cluster.clock.now  # a stopped limiter starts again empty
        zone.pause = pause

    def _plan(self, zone: _Zone) -> None:
        clock = self.cluster.clock
        clock.cancel(zone.timer)
        if zone.waiting and zone.pause is not None:
            delay = max(zone.last_taint + zone.pause - clock.now, 0)
            wording = "the node {0.waiting[0].name} has its turn for the NoExecute taint"
            zone.timer = clock.after(
                delay, Phase.CONTROLLERS, self._taint_next, zone, wording=wording
            )

    def _taint_next(self, zone: _Zone) -> None:
        node = zone.waiting.pop(0)
        zone.last_taint = self.cluster.clock.now
        self.cluster.taint(node, Taint(key=_taint_key(node), effect="NoExecute"))
        self._plan(zone)
