"""One scheduling attempt: filter, score, and preempt if nothing fits. It changes nothing."""

from collections import defaultdict
from dataclasses import dataclass, field

import numpy as np

from scheduler_core.cluster.arrays import Floats, Indexes
from scheduler_core.cluster.budgets import Budget
from scheduler_core.cluster.pods import PodShape, PodState
from scheduler_core.cluster.state import Cluster, Watcher
from scheduler_core.objects.pods import DEFAULT_SCHEDULER
from scheduler_core.objects.scheduler_config import KubeSchedulerConfiguration, SchedulerProfile
from scheduler_core.scheduler.plan import Plan, Rejection, count_reasons, unavailable
from scheduler_core.scheduler.preemption import Preemption, preempt, worth_trying
from scheduler_core.scheduler.profiles import Profile
from scheduler_core.scheduler.ranking import SharedRoomScores
from scheduler_core.scheduler.roster import Roster

_PLANS_KEPT = 1024
_ROSTERS_KEPT = 32
_PRIORITIES = range(-(2**31), 2**31)
_NO_NODES = np.zeros(0, dtype=np.intp)


@dataclass(slots=True)
class Attempt:
    plan: Plan
    feasible: Indexes
    best: Indexes
    rejections: list[Rejection] = field(default_factory=list)
    """Filled in only when no node is feasible."""
    message: str | None = None
    preemption: Preemption | None = None
    keeps_nomination: bool = True
    """Only a try at preemption moves a nomination, or ends it."""


class Cycle(Watcher):
    def __init__(self, cluster: Cluster, config: KubeSchedulerConfiguration) -> None:
        self.cluster = cluster
        self.profiles = {
            each.scheduler_name: Profile(cluster, each)
            for each in (SchedulerProfile(scheduler_name=DEFAULT_SCHEDULER), *config.profiles)
        }
        self.nominations: dict[PodState, str] = {}
        self._nominated_on: dict[str, dict[PodState, None]] = defaultdict(dict)
        self._plans: dict[PodShape, tuple[tuple[int, ...], Plan]] = {}
        self._room = SharedRoomScores(cluster.nodes)
        self._rosters: dict[tuple[int, bool], Roster] = {}
        self._allowances: dict[Budget, int] = {}
        self._last_failure: tuple[Attempt, int] | None = None
        cluster.watchers.append(self)

    def __getstate__(self) -> dict[str, object]:
        """A snapshot leaves out what can be worked out again."""
        room = SharedRoomScores(self.cluster.nodes)
        return self.__dict__ | {"_plans": {}, "_room": room, "_rosters": {}, "_last_failure": None}

    def pod_bound(self, pod: PodState) -> None:
        if pod.node and self._rosters:
            self._outdate(pod.node, pod, nominated=False)
        if self._allowances:
            self.pod_readiness_changed(pod)

    def pod_readiness_changed(self, pod: PodState) -> None:
        for budget in self.cluster.budgets.covering(pod.shape) if self._allowances else ():
            self._allowances.pop(budget, None)

    pod_added = pod_left = pod_bound
    pod_deleted = pod_readiness_changed

    def _outdate(self, node: str, pod: PodState, *, nominated: bool) -> None:
        for (_, of_nominated), roster in self._rosters.items():
            if of_nominated == nominated and pod.shape.priority in roster.priorities:
                roster.stale.add(node)

    def nominate(self, pod: PodState, node: str | None) -> None:
        """Keep room on the node for a pod that waits for its victims to leave."""
        if earlier := self.nominations.pop(pod, None):
            del self._nominated_on[earlier][pod]
            self._outdate(earlier, pod, nominated=True)
        if node:
            self.nominations[pod] = node
            self._nominated_on[node][pod] = None
            self._outdate(node, pod, nominated=True)
        if node or earlier:
            self._last_failure = None

    def nominated_on(self, node: str) -> list[PodState]:
        return list(self._nominated_on.get(node, ()))

    def _roster(self, priority: int, *, nominated: bool) -> Roster:
        """The nominated pods of at least that priority, or the bound ones below it."""
        if (roster := self._rosters.get((priority, nominated))) is None:
            if len(self._rosters) >= _ROSTERS_KEPT:
                self._rosters.clear()
            if nominated:
                roster = Roster(self.cluster, self._nominated_on, range(priority, _PRIORITIES.stop))
            else:
                roster = Roster(
                    self.cluster, self.cluster.pods_on, range(_PRIORITIES.start, priority)
                )
            self._rosters[priority, nominated] = roster
        roster.refresh()
        return roster

    def _allowed(self, budget: Budget) -> int:
        if budget not in self._allowances:
            self._allowances[budget] = self.cluster.budgets.standing(budget).allowed
        return self._allowances[budget]

    def plan(self, shape: PodShape) -> Plan:
        cluster = self.cluster
        made_for = cluster.nodes.version, cluster.store.version, len(shape.judged_by)
        kept = self._plans.get(shape)
        if kept is None or kept[0] != made_for:
            if len(self._plans) >= _PLANS_KEPT:
                self._plans.clear()
            profile = self.profiles[shape.spec.scheduler_name]
            kept = self._plans[shape] = made_for, Plan(cluster, profile, shape, self._room)
        return kept[1]

    def outranks_any(self, shape: PodShape) -> bool:
        return any(
            count and each < shape.priority for each, count in self.cluster.priorities.items()
        )

    def excesses(self, plan: Plan, shape: PodShape) -> list[Floats]:
        """Each check's, as if the nominated pods that the shape cannot displace were bound."""
        excesses = [check.excess() for check in plan.checks]
        if self.nominations:
            roster = self._roster(shape.priority, nominated=True)
            for index, check in enumerate(plan.checks):
                # The pod must also fit without them, so they never help it.
                if (loads := check.loads(roster)) is not None:
                    excesses[index] = excesses[index] + np.maximum(loads.sum(axis=0), 0)
        return excesses

    def attempt(self, pod: PodState, nominated_to: str | None = None) -> Attempt:
        """The pod's own nomination must be withdrawn first, and given as `nominated_to`."""
        plan = self.plan(pod.shape)
        if self._last_failure and not nominated_to:
            failure, version = self._last_failure
            if failure.plan is plan and version == self.cluster.version:
                return failure
        if not len(self.cluster.nodes):
            return Attempt(
                plan, _NO_NODES, _NO_NODES, message="no nodes available to schedule pods"
            )
        excesses = None
        if plan.refusal:
            feasible = _NO_NODES
        elif self.nominations:
            excesses = self.excesses(plan, pod.shape)
            fits = self.cluster.masks.everywhere.copy()
            for excess in excesses:
                fits &= excess <= 0
            feasible = fits.nonzero()[0]
        else:
            feasible = plan.feasible()
        slot = self.cluster.nodes.slots.get(nominated_to) if nominated_to else None
        if slot is not None and slot in feasible:
            return Attempt(plan, feasible, np.array([slot]))
        if len(feasible):
            return Attempt(plan, feasible, plan.ranking.best(feasible))
        failure = self._failure(plan, pod, excesses, slot)
        if not failure.preemption and not nominated_to:
            self._last_failure = failure, self.cluster.version
        return failure

    def _failure(
        self, plan: Plan, pod: PodState, excesses: list[Floats] | None, nominated_slot: int | None
    ) -> Attempt:
        everywhere, failure = self.cluster.masks.everywhere, Attempt(plan, _NO_NODES, _NO_NODES)
        if plan.refusal:
            message = f"0/{len(everywhere)} nodes are available: {plan.refusal.reason}."
            excesses, candidates = [], ~everywhere
        else:
            excesses = excesses or self.excesses(plan, pod.shape)
            failure.rejections = plan.rejections((each > 0 for each in excesses), everywhere)
            message = unavailable(len(everywhere), count_reasons(failure.rejections))
            candidates = worth_trying(failure.rejections, everywhere)
        # DynamicResources has its say first. After a refusal it finds no state, and errs.
        if plan.profile.frees_claims and plan.refusal:
            failure.message = f"{message} not found"
            return failure
        remarks = ["no new claims to deallocate"] if plan.profile.frees_claims else []
        if plan.profile.preempts:
            outcome: Preemption | str
            if pod.shape.spec.preemption_policy == "Never":
                outcome = "not eligible due to preemptionPolicy=Never."
            elif (
                nominated_slot is not None
                and candidates[nominated_slot]
                and self._awaits_victims(pod, nominated_slot)
            ):
                outcome = "not eligible due to a terminating pod on the nominated node."
            else:
                failure.keeps_nomination = False
                has_victims = self.outranks_any(pod.shape)
                lower = self._roster(pod.shape.priority, nominated=False) if has_victims else None
                outcome = preempt(plan, excesses, candidates, lower, self._allowed, pod.luck)
            if isinstance(outcome, Preemption):
                failure.preemption, remarks = outcome, []
            else:
                remarks.append(f"preemption: {outcome}")
        failure.message = f"{message} {', '.join(remarks)}".rstrip()
        return failure

    def _awaits_victims(self, pod: PodState, slot: int) -> bool:
        neighbours = self.cluster.pods_on[self.cluster.nodes.in_order[slot].name]
        return any(
            each.preempted and each.shape.priority < pod.shape.priority for each in neighbours
        )
