"""Karpenter: it launches the cheapest nodes for the pods that are Pending, and retires them."""

import math

from scheduler_core.cluster import chance
from scheduler_core.cluster.clock import Phase, Purpose, Timer
from scheduler_core.cluster.events import Reason
from scheduler_core.cluster.nodes import NodeState
from scheduler_core.cluster.pods import PodState
from scheduler_core.cluster.state import NodeChange
from scheduler_core.controllers.drain import Drain
from scheduler_core.objects.meta import Ref
from scheduler_core.objects.node_pools import Pool, PoolRules
from scheduler_core.objects.times import format_duration
from scheduler_core.provisioner.cloud import Cloud, Launch
from scheduler_core.provisioner.disruption import Disruption
from scheduler_core.provisioner.pools import Pools, pool_of
from scheduler_core.provisioner.sketch import Sketch
from scheduler_core.provisioner.supplier import Supplier, movable_pods
from scheduler_core.provisioner.survey import Survey
from scheduler_core.provisioner.termination import Dismissal, Termination, mark
from scheduler_core.scheduler.scheduler import Scheduler

BATCH_IDLE, BATCH_LONGEST = 1, 10


def _has_drifted(node: NodeState, old: PoolRules, new: PoolRules) -> bool:
    added = [each for each in new.requirements if each not in old.requirements]
    return (old.labels, old.taints) != (new.labels, new.taints) or not all(
        each.accepts(node.labels.get(each.key)) for each in added
    )


class Karpenter(Supplier):
    name, sources_word = "Karpenter", "pool"
    served, unserved = Reason.NOMINATED, Reason.FAILED_SCHEDULING

    def __init__(self, cloud: Cloud, scheduler: Scheduler, drains: list[Drain]) -> None:
        super().__init__(cloud, scheduler, drains)
        self.pools = Pools(cloud)
        self.disruption = Disruption(self)
        self._batch_began = 0.0
        self._names_drawn = 0
        self._lifetimes: dict[NodeState, Timer] = {}
        self._leaving: dict[NodeState, None] = {}
        self._expired_pools: set[Ref] = set()

    def apply(self, pool: Pool) -> None:
        old, new = self.pools.rules.get(pool.ref), pool.rules()
        self.pools.rules[pool.ref] = new
        for node in self.pools.nodes_of(pool.ref):
            if old and _has_drifted(node, old, new):
                self.disruption.outdated[node] = "drifted"
            if not node.booting:
                self._time_life(node)

    def delete(self, ref: Ref) -> None:
        """A pool takes its nodes with it."""
        for node in self.pools.nodes_of(ref) if ref in self.pools.rules else ():
            cause = f"{ref.kind} {ref.name} is deleted"
            if node.booting:
                self.cloud.abandon(node, cause)
            elif not node.leaving:
                dismissal = self.dismissal_of(node, "deleted", cause)
                self.terminate(node, dismissal, f"Karpenter drains {node.name}: {cause}")
        self.pools.rules.pop(ref, None)
        self.disruption.follow_launches()

    def survey(self) -> Survey:
        return Survey(self.cloud, self.scheduler.cycle, *self.pools.sources(), is_karpenter=True)

    def homeless(self) -> list[PodState]:
        """It does not wait for the pods of a node that is leaving to be evicted."""
        return [*super().homeless(), *movable_pods(self.cloud, self._leaving)]

    def _batch_ends(self) -> float:
        now = self.cluster.clock.now
        if not self.batch:
            self._batch_began = now
        return round(min(now + BATCH_IDLE, self._batch_began + BATCH_LONGEST), 6)

    def _name_for(self, sketch: Sketch) -> str:
        while True:
            self._names_drawn += 1
            luck = self.cluster.luck(sketch.source.name, self._names_drawn)
            if not self.cloud.is_taken(name := f"{sketch.source.name}-{chance.spell(luck)}"):
                return name

    def launch(self, sketch: Sketch, purpose: str) -> Launch:
        self.disruption.launched_for([pod for pod in sketch.pods if pod.node is None])
        return super().launch(sketch, purpose)

    def node_changed(self, node: NodeState, change: NodeChange) -> None:
        if change & NodeChange.ADDED:
            self._time_life(node)
        elif change & NodeChange.REMOVED:
            self.cluster.clock.cancel(self._lifetimes.pop(node, None))
        if node.leaving and pool_of(node) and not change & NodeChange.REMOVED:
            self._leaving[node] = None
        else:
            self._leaving.pop(node, None)
        super().node_changed(node, change)

    def _time_life(self, node: NodeState) -> None:
        rules = self.pools.rules_of(node)
        if rules and rules.expire_after < math.inf and node not in self._lifetimes:
            # One round of expiry is waited for. The next would only be the same again.
            is_again = pool_of(node) in self._expired_pools
            self._lifetimes[node] = self.cluster.clock.after(
                rules.expire_after,
                Phase.CONTROLLERS,
                self._expire,
                node,
                purpose=Purpose.RECURRING if is_again else Purpose.WAIT,
            )

    def _expire(self, node: NodeState) -> None:
        if node.leaving or not (ref := pool_of(node)) or not (rules := self.pools.rules.get(ref)):
            return
        self._expired_pools.add(ref)
        if rules.expires_by_force:
            dismissal = self.dismissal_of(node, "expired", f"{node.name} has expired")
            age = format_duration(rules.expire_after)
            message = (
                f"{dismissal.cause}: at {age} old, it is drained with no wait for a replacement"
            )
            self.terminate(node, dismissal, message)
        else:
            self.disruption.outdated[node] = "expired"
            self.disruption.stir()

    def why_outdated(self, word: str) -> str:
        return "its pool has changed" if word == "drifted" else "its time is up"

    def dismissal_of(self, node: NodeState, word: str, cause: str) -> Dismissal:
        rules = self.pools.rules_of(node)
        if not rules:
            return Dismissal(word, cause)
        return Dismissal(word, cause, limit=rules.drain_limit, opt_outs=rules.opt_outs)

    def terminate(self, node: NodeState, dismissal: Dismissal, message: str) -> None:
        mark(self.cluster, node, dismissal, Reason.NODE_LEAVING, message)
        self.drains.append(Termination(self.cluster, node, dismissal))
