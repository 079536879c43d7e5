"""A rolling upgrade of nodes: each gets a successor, is drained, and is deleted.

Pools are upgraded one after another. Within a pool, two bounds hold: there are at most `surge`
nodes more than at the start, and at most `unavailable` fewer that take pods. Like the clouds' own,
an upgrade waits for each drain, and not for the replacements of the evicted pods.
"""

import math
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from enum import StrEnum
from itertools import chain, zip_longest
from typing import NamedTuple

from scheduler_core.cluster.clock import Phase, Purpose, Timer
from scheduler_core.cluster.events import Reason
from scheduler_core.cluster.nodes import NodeState
from scheduler_core.cluster.state import Cluster
from scheduler_core.controllers.drain import RETRY_PERIOD, Drain
from scheduler_core.controllers.waits import Limit, Operation, Stuck, Wait, WaitReason
from scheduler_core.objects import steps
from scheduler_core.objects.base import FrozenMap
from scheduler_core.objects.labels import HOSTNAME
from scheduler_core.objects.meta import Ref
from scheduler_core.objects.platforms import Platform, UpgradeRules
from scheduler_core.objects.policies import share_of
from scheduler_core.objects.times import format_duration
from scheduler_core.scheduler.wording import listed, plural

_SET_BY_CONTROLLERS = "node.kubernetes.io/"


class UpgradeState(StrEnum):
    UNFINISHED = "unfinished"
    COMPLETED = "completed"
    FAILED = "failed"


class _Bounds(NamedTuple):
    surge: int
    unavailable: int
    at_once: int


def _bounds(rules: UpgradeRules, step: steps.Upgrade, nodes: list[NodeState]) -> _Bounds:
    def count(stated: int | str | None, default: int | str) -> int:
        return share_of(len(nodes), default if stated is None else stated, round_up=True)

    unavailable = count(step.max_unavailable, rules.max_unavailable)
    if rules.surge_per_zone:
        at_once, zones = max(unavailable, 1), len({node.zone for node in nodes})
        surge = count(step.max_surge, max(rules.surge_per_zone * zones, at_once))
        return _Bounds(surge, max(at_once - surge, 0), at_once)
    surge = count(step.max_surge, rules.max_surge)
    unavailable = unavailable if surge or unavailable else 1
    return _Bounds(surge, unavailable, surge + unavailable)


def _batches(platform: Platform, nodes: list[NodeState]) -> list[list[NodeState]]:
    """The groups of nodes that are upgraded one after another, each in its order."""
    rules = platform.upgrade
    pools: dict[tuple[str, str], dict[str, list[NodeState]]] = defaultdict(dict)
    for node in sorted(nodes, key=lambda node: node.name):
        zone = node.zone or ""
        pool = node.labels.get(platform.pool_label, ""), zone if rules.one_zone_at_a_time else ""
        pools[pool].setdefault(zone if rules.surge_per_zone else "", []).append(node)
    # Taking the zones in turn gives each of them a new node before the first drain.
    return [list(filter(None, chain(*zip_longest(*pools[key].values())))) for key in sorted(pools)]


class NodeReplacement(Drain):
    """The drain of one node in an upgrade."""

    def __init__(self, upgrade: "Upgrade", node: NodeState) -> None:
        super().__init__(upgrade.cluster, [node.name])
        self.node, self._upgrade = node, upgrade
        self.timeout: Timer | None = None
        self.verdict: Stuck | None = None
        """What held it when the upgrade gave up."""
        self._comes_back: Wait | None = None

    def _drained(self, node: str) -> None:
        others = (pod for pod in self.cluster.pods_on[node] if pod.is_active)
        pod = next((each for each in others if not self._stays(each)), None)
        if pod and self._upgrade.rules.needs_empty_node:
            message = f"{pod.name} comes back to {node} after each eviction, despite the cordon"
            self._comes_back = Wait(WaitReason.COMES_BACK, message, pod)
            self.cluster.clock.after(RETRY_PERIOD, Phase.CONTROLLERS, self._again)
            return
        self._comes_back = None
        super()._drained(node)
        self._upgrade.drained(self)

    def _again(self) -> None:
        if self.timeout and self.timeout.action:
            self._nodes = [self.node.name]
            self.cluster.watchers.append(self)
            self._work_after(0)

    def obstacle(self) -> Stuck | None:
        wait = self._comes_back or next(iter(self.waits().values()), None)
        return Stuck(Operation.DRAIN, self.node.ref, wait) if wait else None

    def stuck(self, still_since: float) -> list[Stuck]:
        if self.verdict:
            return [self.verdict]
        return super().stuck(still_since) if self.node in self._upgrade.draining else []


class Upgrade:
    def __init__(
        self,
        cluster: Cluster,
        step: steps.Upgrade,
        nodes: list[NodeState],
        node_startup: float,
        set_cordon: Callable[[list[NodeState], bool], None],
        drains: list[Drain],
    ) -> None:
        self.cluster, self.rules = cluster, cluster.platform.upgrade
        self.state = UpgradeState.UNFINISHED
        self.size, self.upgraded = len(nodes), 0
        self.began = self._progressed = cluster.clock.now
        self.ended: float | None = None
        self.forced: list[Stuck] = []
        """What held each drain that the platform ended by force."""
        self.draining: dict[NodeState, NodeReplacement] = {}
        self._step, self._node_startup = step, node_startup
        self._set_cordon, self._drains = set_cordon, drains
        self._batches = _batches(cluster.platform, nodes)
        self._bounds = _Bounds(0, 0, 0)
        self._undrained: dict[NodeState, None] = {}
        self._without_successor: dict[NodeState, None] = {}
        self._booting = 0
        self._extra = 0
        """Nodes launched, less nodes deleted."""
        self._spare = 0
        """Nodes joined, less nodes whose drain has begun."""
        self._cordons_all = False
        self._advance()

    @property
    def busy_until(self) -> float:
        """The latest moment at which it has made, or is sure to make, progress."""
        drains = self.draining.values()
        timeouts = [each.timeout.time for each in drains if each.timeout]
        return max([self._progressed, *timeouts, *(each.progressed for each in drains)])

    def _is_there(self, node: NodeState) -> bool:
        return self.cluster.nodes.by_name.get(node.name) is node

    def _advance(self) -> None:
        self._progressed = self.cluster.clock.now
        while self.state is UpgradeState.UNFINISHED:
            if self._launch_one() or self._drain_one():
                continue
            if self._undrained or self.draining or self._booting:
                return
            if self._batches:
                self._begin_batch(self._batches.pop(0))
            else:
                self._complete()

    def _begin_batch(self, nodes: list[NodeState]) -> None:
        self._bounds = _bounds(self.rules, self._step, nodes)
        self._undrained, self._without_successor = dict.fromkeys(nodes), dict.fromkeys(nodes)
        self._extra = self._spare = 0
        self._cordons_all = bool(self.rules.surge_per_zone and self._bounds.surge)

    def _launch_one(self) -> bool:
        if not self._without_successor or self._extra >= self._bounds.surge:
            return False
        del self._without_successor[node := next(iter(self._without_successor))]
        if node in self._undrained and not self._is_there(node):
            del self._undrained[node]
            return True
        self._extra += 1
        if self.rules.waits_for_boot or self._extra <= 0:
            self._booting += 1
            self.cluster.clock.after(self._node_startup, Phase.NODES, self._booted, node)
        else:
            self._join(node)
        return True

    def _booted(self, predecessor: NodeState) -> None:
        self._booting -= 1
        self._join(predecessor)
        self._advance()

    def _join(self, node: NodeState) -> None:
        name = f"{node.name}-new"
        while name in self.cluster.used_names:
            name += "er"
        successor = replace(
            node,
            name=name,
            labels=FrozenMap(node.labels | {HOSTNAME: name}),
            taints=tuple(t for t in node.taints if not t.key.startswith(_SET_BY_CONTROLLERS)),
            cordoned=False,
            pressures=(),
            condition="True",
            reporting=True,
            reserved=FrozenMap(),
        )
        self._spare += 1
        self.cluster.devices.inherit(node.name, name)
        self.cluster.add_node(successor)

    def _drain_one(self) -> bool:
        if self._cordons_all:
            if self._booting:
                return False
            self._cordons_all = False
            self._set_cordon(list(filter(self._is_there, self._undrained)), True)
        has_room = self._spare + self._bounds.unavailable > 0
        if not (self._undrained and has_room and len(self.draining) < self._bounds.at_once):
            return False
        del self._undrained[node := next(iter(self._undrained))]
        self._spare -= 1
        if not self._is_there(node):
            self._extra -= 1
            return True
        self._set_cordon([node], True)
        drain = self.draining[node] = NodeReplacement(self, node)
        self._drains.append(drain)
        if (seconds := self.rules.drain_timeout) < math.inf:
            drain.timeout = self.cluster.clock.after(
                seconds, Phase.SCHEDULER, self._time_out, drain, purpose=Purpose.WAIT
            )
        return True

    def drained(self, drain: NodeReplacement) -> None:
        self.cluster.clock.cancel(drain.timeout)
        self.cluster.clock.after(self.rules.pause, Phase.CONTROLLERS, self._delete, drain.node)

    def _delete(self, node: NodeState) -> None:
        if self._is_there(node):
            self.cluster.remove_node(node)
        self.draining.pop(node, None)
        self._extra -= 1
        self.upgraded += 1
        self._advance()

    def _time_out(self, drain: NodeReplacement) -> None:
        stuck, waited = drain.obstacle(), format_duration(self.rules.drain_timeout)
        if stuck and self.rules.failure:
            self._fail(drain, stuck, waited)
            return
        drain.stop()
        if stuck:
            self.forced.append(stuck)
            self._force(drain, stuck, waited)
        self.drained(drain)

    def _force(self, drain: NodeReplacement, stuck: Stuck, waited: str) -> None:
        cluster, node, title = self.cluster, drain.node, self.cluster.platform.title
        pods = [pod for pod in cluster.pods_on[node.name] if not drain._stays(pod)]
        message = f"{title} deletes {listed([pod.name for pod in pods])} by force after {waited}"
        cluster.notice(Reason.DRAIN_FORCED, node.ref, f"{message}: {stuck.why}")
        for pod in pods:
            cause = f"{title} waits no longer than {waited} for the drain of {node.name}"
            cluster.remove_pod(pod, Reason.EVICTED, "Evicted by force", cause)

    def _fail(self, drain: NodeReplacement, stuck: Stuck, waited: str) -> None:
        cluster, title = self.cluster, self.cluster.platform.title
        words = f"{title} fails the upgrade after {waited} ({self.rules.failure})"
        limit = Limit("drainTimeout", int(self.rules.drain_timeout), words)
        drain.verdict = stuck._replace(limit=limit)
        for each in self.draining.values():
            cluster.clock.cancel(each.timeout)
            each.stop()
        if self.rules.uncordons_on_failure:
            self._set_cordon(list(filter(self._is_there, self.draining)), False)
        self.draining.clear()
        self.state, self.ended = UpgradeState.FAILED, cluster.clock.now
        done = f"with {self.upgraded:,} of {plural(self.size, 'node')} upgraded"
        cluster.notice(Reason.UPGRADE_FAILED, drain.node.ref, f"{words}, {done}: {stuck.why}")

    def _complete(self) -> None:
        self.state, self.ended = UpgradeState.COMPLETED, self.cluster.clock.now
        took = format_duration(self.ended - self.began)
        message = f"The upgrade of {plural(self.upgraded, 'node')} is complete after {took}"
        self.cluster.notice(Reason.UPGRADE_COMPLETED, Ref("Upgrade", "", "nodes"), message)
