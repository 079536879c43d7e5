"""Karpenter's own reasons to take a node away: drift, emptiness, and a cheaper way to run its pods.

It looks every ten seconds, which can only help after a change. What it finds it checks again
later; then it taints the nodes, launches any replacement, waits for that, and drains.
"""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from scheduler_core.cluster.clock import Phase, Purpose, Timer
from scheduler_core.cluster.events import Reason
from scheduler_core.cluster.nodes import NodeState
from scheduler_core.cluster.pods import PodState
from scheduler_core.cluster.state import NodeChange, Watcher
from scheduler_core.controllers.drain import stays_on_its_node
from scheduler_core.objects.meta import Ref
from scheduler_core.objects.node_pools import DisruptionReason
from scheduler_core.provisioner.consolidation import Command, Consolidation
from scheduler_core.provisioner.pools import pool_of
from scheduler_core.provisioner.supplier import movable_pods
from scheduler_core.provisioner.termination import DISRUPTED, Dismissal, mark, opt_out_of
from scheduler_core.scheduler.wording import listed

if TYPE_CHECKING:
    from scheduler_core.provisioner.karpenter import Karpenter

PERIOD, SECOND_LOOK = 10, 15
MOST_REGRETS = 2
"""Times that a consolidation may be undone before it is left alone. Karpenter itself goes on."""

Tenants = frozenset[Ref]


@dataclass(eq=False)
class _Handover:
    dismissals: dict[NodeState, Dismissal]
    replacements: list[NodeState]


class Disruption(Watcher):
    def __init__(self, karpenter: "Karpenter") -> None:
        self._karpenter, self._pools = karpenter, karpenter.pools
        self.cloud, self.cluster = karpenter.cloud, karpenter.cluster
        self.outdated: dict[NodeState, str] = {}
        """The nodes to replace at any price, each `drifted` or `expired`."""
        self.verdicts: dict[NodeState, str] = {}
        """Why each node stays."""
        self.loops: dict[Tenants, str] = {}
        self._calm_since: dict[str, float] = {}
        self._look: Timer | None = None
        self._alarm: Timer | None = None
        self._is_checking = False
        self._handovers: list[_Handover] = []
        self._just_moved: set[Tenants] = set()
        self._regrets = Counter[Tenants]()
        self.cluster.watchers.append(self)

    def stir(self, *, is_routine: bool = False) -> None:
        clock, look = self.cluster.clock, self._look
        if not self._is_checking and (not look or (look.purpose is Purpose.ROUTINE) > is_routine):
            clock.cancel(look)
            self._look = clock.after(
                PERIOD - clock.now % PERIOD,
                Phase.DESCHEDULER,
                self._consider,
                purpose=Purpose.ROUTINE if is_routine else Purpose.WORK,
                wording="Karpenter looks for nodes to consolidate",
            )

    def pod_bound(self, pod: PodState) -> None:
        if pod.node and not stays_on_its_node(pod):
            self._calm_since[pod.node] = self.cluster.clock.now
        self.stir(is_routine=pod.is_routine)

    pod_deleted = pod_bound

    def pod_left(self, pod: PodState) -> None:
        if pod.is_terminating:
            self.stir(is_routine=pod.is_routine)
        else:
            self.pod_bound(pod)

    def pod_readiness_changed(self, pod: PodState) -> None:
        if not pod.is_crashing and self.cluster.budgets.covering(pod.shape):
            self.stir(is_routine=pod.is_routine)

    def object_changed(self, ref: Ref) -> None:
        self.stir(is_routine=ref.kind == "PersistentVolumeClaim")

    def node_changed(self, node: NodeState, change: NodeChange) -> None:
        if change & NodeChange.ADDED:
            self._calm_since[node.name] = self.cluster.clock.now
            self.follow_launches()
        elif change & NodeChange.REMOVED:
            self.outdated.pop(node, None)
            self.verdicts.pop(node, None)
        self.stir()

    def launched_for(self, pods: Sequence[PodState]) -> None:
        """A node for pods that were meant to fit elsewhere undoes their consolidation."""
        owners = {pod.workload for pod in pods}
        for tenants in [each for each in self._just_moved if each & owners]:
            self._just_moved.remove(tenants)
            self._regrets[tenants] += 1

    def forget_regrets(self) -> None:
        self._just_moved.clear()
        if self._regrets:
            self._regrets.clear()
            self.stir()

    def _consider(self) -> None:
        self._look = None
        if batch := self._karpenter.batch:
            self.stir(is_routine=batch.purpose is Purpose.ROUTINE)
            return
        self._set_alarm()
        if not (candidates := self._candidates()):
            return
        consolidation = self._consolidation()
        candidates = [node for node in candidates if node.name not in consolidation.awaited]
        for node in self._allowed([n for n in candidates if n in self.outdated], "Drifted"):
            if isinstance(command := consolidation.replacing([node]), Command):
                self._carry_out(command, self.outdated[node])
                return
            self._tell(node, Reason.DISRUPTION_BLOCKED, f"is {self.outdated[node]}", command)
        ripe = [node for node in candidates if node not in self.outdated and self._is_ripe(node)]
        if nodes := self._choose(consolidation, ripe):
            self._is_checking = True
            self.cluster.clock.after(
                SECOND_LOOK,
                Phase.DESCHEDULER,
                self._check_again,
                nodes,
                wording="Karpenter consolidates {0[0].name}",
            )

    def _consolidation(self) -> Consolidation:
        return Consolidation(self._karpenter.survey(), self._karpenter.homeless())

    def _candidates(self) -> list[NodeState]:
        """Those with the fewest pods to move come first."""
        nodes = [
            node
            for node in self.cluster.nodes
            if node.ready and not node.leaving and (node in self.outdated or self._is_ripe(node))
        ]
        return sorted(nodes, key=lambda node: len(movable_pods(self.cloud, [node])))

    def _ripe_at(self, node: NodeState) -> float:
        rules = self._pools.rules_of(node)
        if not rules or (not rules.consolidates_used and movable_pods(self.cloud, [node])):
            return math.inf
        return self._calm_since.get(node.name, 0) + rules.consolidate_after

    def _is_ripe(self, node: NodeState) -> bool:
        return self._ripe_at(node) <= self.cluster.clock.now + 1e-6

    def _set_alarm(self) -> None:
        clock = self.cluster.clock
        times = [self._ripe_at(node) for node in self.cluster.nodes if not self._is_ripe(node)]
        time = min([*times, self._pools.next_budget_change() or math.inf])
        clock.cancel(self._alarm)
        if time < math.inf:
            delay = math.ceil(time / PERIOD - 1e-9) * PERIOD - clock.now
            self._alarm = clock.after(delay, Phase.DESCHEDULER, self._wake, purpose=Purpose.WAIT)

    def _wake(self) -> None:
        if not (self._is_checking or self._look):
            self._consider()

    def _choose(self, consolidation: Consolidation, ripe: list[NodeState]) -> Sequence[NodeState]:
        empty = [node for node in ripe if not movable_pods(self.cloud, [node])]
        if nodes := list(self._allowed(empty, "Empty")):
            return nodes
        used = [node for node in ripe if node not in empty]
        with self.cluster.budgets.only_evictions():
            protections = {node: self._protection(node) for node in used}
        free = [node for node in used if not protections[node]]
        command = consolidation.most_of(list(self._within_budgets(free, "Underutilized")))
        if command and not self._is_regretted(command.nodes):
            return command.nodes
        spent = {ref: self._budget_spent(ref, "Underutilized") for ref in self._pools.rules}
        for node in used:
            pool = pool_of(node)
            if pool is None or spent[pool] == "":
                continue
            if isinstance(verdict := consolidation.saving([node]), str):
                self._tell(node, Reason.UNCONSOLIDATABLE, "", verdict)
            elif block := protections.get(node) or spent[pool]:
                self._tell(node, Reason.DISRUPTION_BLOCKED, "could be consolidated", block)
            elif not self._is_regretted([node]):
                return [node]
        return ()

    def _tenants(self, nodes: Sequence[NodeState]) -> Tenants:
        return frozenset(pod.workload for pod in movable_pods(self.cloud, nodes) if pod.workload)

    def _is_regretted(self, nodes: Sequence[NodeState]) -> bool:
        tenants = self._tenants(nodes)
        if self._regrets[tenants] < MOST_REGRETS:
            return False
        why = (
            f"each time the scheduler places the pods of {listed(sorted(t.name for t in tenants))} "
            "otherwise than Karpenter planned, and a node is launched again"
        )
        self.loops[tenants] = f"Consolidation goes round in circles, and is stopped here: {why}"
        self._tell(nodes[0], Reason.DISRUPTION_BLOCKED, "could be consolidated", why)
        return True

    def _protection(self, node: NodeState) -> str | None:
        rules, budgets = self._pools.rules_of(node), self.cluster.budgets
        opt_outs = rules.opt_outs if rules else ()
        for key in opt_outs:
            if node.annotations.get(key, "").lower() == "true":
                return f"it has the annotation {key}"
        for pod in self.cluster.pods_on[node.name]:
            if annotation := opt_out_of(pod, opt_outs):
                return f"{pod.name} has the annotation {annotation}"
            if not stays_on_its_node(pod) and (refusal := budgets.objection(pod)):
                return f"{pod.name} may not be evicted, as {refusal}"
        return None

    def _budget_spent(self, ref: Ref, reason: DisruptionReason) -> str | None:
        """Why the pool's budget allows nothing; empty if that will pass by itself."""
        if self._pools.allowance(ref, reason):
            return None
        nodes = [node for node in self._pools.nodes_of(ref) if not node.booting]
        if any(node.leaving for node in nodes):
            return ""
        down = [node.name for node in nodes if not node.ready]
        ending = f"is used up by {listed(down)}, being NotReady" if down else "allows none now"
        return f"the disruption budget of {ref.kind} {ref.name} {ending}"

    def _within_budgets(
        self, nodes: Sequence[NodeState], reason: DisruptionReason
    ) -> Iterator[NodeState]:
        left = {ref: self._pools.allowance(ref, reason) for ref in self._pools.rules if nodes}
        for node in nodes:
            if (ref := pool_of(node)) and left.get(ref):
                left[ref] -= 1
                yield node

    def _allowed(self, nodes: Sequence[NodeState], reason: DisruptionReason) -> list[NodeState]:
        """Each of the others is told why not."""
        free = []
        spent = {ref: self._budget_spent(ref, reason) for ref in self._pools.rules if nodes}
        for node in nodes:
            ref = pool_of(node)
            if block := self._protection(node) or (ref and spent.get(ref)):
                state = self.outdated.get(node, reason.lower())
                self._tell(node, Reason.DISRUPTION_BLOCKED, f"is {state}", block)
            else:
                free.append(node)
        return list(self._within_budgets(free, reason))

    def _tell(self, node: NodeState, reason: Reason, state: str, cause: str) -> None:
        message = f"{node.name} {f'{state}, but ' if state else ''}stays: {cause}"
        if self.verdicts.get(node) != message:
            self.verdicts[node] = message
            self.cluster.notice(reason, node.ref, message)

    def _check_again(self, nodes: Sequence[NodeState]) -> None:
        self._is_checking = False
        self.stir()
        consolidation, candidates = self._consolidation(), set(self._candidates())
        nodes = [n for n in nodes if n in candidates and n.name not in consolidation.awaited]
        reason: DisruptionReason = "Underutilized" if movable_pods(self.cloud, nodes) else "Empty"
        free = [node for node in nodes if not self._protection(node)]
        nodes = list(self._within_budgets(free, reason))
        if nodes and isinstance(command := consolidation.saving(nodes), Command):
            self._just_moved.add(self._tenants(nodes))
            self._carry_out(command, reason.lower())

    def _carry_out(self, command: Command, word: str) -> None:
        is_saving = word in ("empty", "underutilized")
        dismissals = {}
        for node in command.nodes:
            doing = "consolidates" if is_saving else f"replaces the {word} node"
            dismissals[node] = self._karpenter.dismissal_of(
                node, word, f"Karpenter {doing} {node.name}"
            )
        gain = command.gain if is_saving else self._karpenter.why_outdated(word)
        if not command.replacements:
            for node, dismissal in dismissals.items():
                self._karpenter.terminate(node, dismissal, f"{dismissal.cause}: {gain}")
            return
        for node, dismissal in dismissals.items():
            mark(
                self.cluster,
                node,
                dismissal,
                Reason.DISRUPTION_LAUNCHING,
                f"{dismissal.cause}: {gain}",
            )
        purpose = f"it replaces {listed([node.name for node in command.nodes])}"
        launches = [self._karpenter.launch(each, purpose) for each in command.replacements]
        self._handovers.append(_Handover(dismissals, [each.node for each in launches]))

    def follow_launches(self) -> None:
        if self._handovers:
            self.cluster.clock.after(0, Phase.CONTROLLERS, self._hand_over)

    def _hand_over(self) -> None:
        cluster = self.cluster
        for handover in list(self._handovers):
            waiting = [node for node in handover.replacements if node.booting]
            if waiting and all(node.name in self.cloud.booting for node in waiting):
                continue
            self._handovers.remove(handover)
            for node, dismissal in handover.dismissals.items():
                if (
                    cluster.nodes.by_name.get(node.name) is not node
                    or node.leaving != dismissal.word
                ):
                    continue
                if waiting:
                    node.leaving = ""
                    node.taints = tuple(each for each in node.taints if each != DISRUPTED)
                    message = f"{node.name} stays after all, as its replacement is lost"
                    cluster.node_changed(node, NodeChange.UNTAINTED, Reason.NODE_UNTAINTED, message)
                else:
                    message = (
                        f"Karpenter drains {node.name}: its replacement is up, but has no pods yet"
                    )
                    self._karpenter.terminate(node, dismissal, message)
