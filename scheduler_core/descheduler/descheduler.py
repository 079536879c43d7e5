"""A pass, and the descheduler that runs passes on demand or on a schedule."""

from collections import defaultdict
from dataclasses import dataclass, field

from scheduler_core.cluster.clock import Phase
from scheduler_core.cluster.events import Reason
from scheduler_core.cluster.pods import PodState
from scheduler_core.cluster.recurrence import Recurrence
from scheduler_core.cluster.state import Cluster, Watcher
from scheduler_core.descheduler.default_evictor import DefaultEvictor
from scheduler_core.descheduler.plugins import STRATEGIES
from scheduler_core.descheduler.report import Eviction, PassReport
from scheduler_core.descheduler.turn import PassState, Turn
from scheduler_core.objects.descheduler_policy import (
    BALANCE_PLUGINS,
    DESCHEDULE_PLUGINS,
    DefaultEvictorArgs,
    DeschedulerPolicy,
    PodLifeTimeArgs,
    RemoveFailedPodsArgs,
)
from scheduler_core.objects.labels import HOSTNAME
from scheduler_core.objects.meta import Ref
from scheduler_core.objects.settings import DeschedulerMode
from scheduler_core.scheduler.wording import listed, plural

DESCHEDULER = Ref("Descheduler", "", "descheduler")


def run_pass(cluster: Cluster, policy: DeschedulerPolicy) -> PassReport:
    state = PassState(cluster, policy)
    notes = state.report.notes
    if len(state.nodes) < 2:
        notes.append(
            (None, "The pass is skipped: it needs two Ready nodes that the policy selects")
        )
        return state.report
    # Every profile's deschedule plugins run before any profile's balance plugins.
    turns = [(each, name) for each in policy.profiles for name in each.plugins.deschedule.enabled]
    turns += [(each, name) for each in policy.profiles for name in each.plugins.balance.enabled]
    for profile, name in turns:
        evictor = DefaultEvictor(cluster, profile.args(DefaultEvictorArgs))
        said = len(notes), len(state.report.spared), len(state.report.evictions)
        strategy = STRATEGIES[name]
        args = profile.args((DESCHEDULE_PLUGINS | BALANCE_PLUGINS)[name])
        strategy.run(Turn(state, evictor, name), args)
        if said == (len(notes), len(state.report.spared), len(state.report.evictions)):
            notes.append((name, strategy.NOTHING_FOUND))
    if not turns:
        notes.append((None, "The policy enables no plugin"))
    return state.report


@dataclass
class _Vacated:
    """The places that a workload's evicted pods left, until their replacements are bound."""

    eviction: Eviction
    places: set[str | None] = field(default_factory=set)
    awaited: int = 0
    all_returned: bool = True


class Descheduler(Watcher):
    def __init__(self, cluster: Cluster, policy: DeschedulerPolicy, mode: DeschedulerMode) -> None:
        self.cluster, self.policy = cluster, policy
        self.loops: dict[tuple[Ref, str], str] = {}
        """By workload and plugin, evictions that only brought the pods back."""
        self._vacated: dict[Ref, _Vacated] = {}
        self._idle_at = -1
        self._goes_by_age = any(
            isinstance(args, PodLifeTimeArgs | RemoveFailedPodsArgs)
            or (isinstance(args, DefaultEvictorArgs) and args.min_pod_age)
            for profile in policy.profiles
            for args in profile.arguments
        ) or any("RemoveFailedPods" in each.plugins.deschedule.enabled for each in policy.profiles)
        cluster.watchers.append(self)
        if mode.mode != "Job":
            is_interval = mode.mode == "Deployment"
            schedule = f"@every {mode.interval:f}" if is_interval else mode.schedule
            Recurrence(cluster, schedule, Phase.DESCHEDULER, self._round, starts_now=is_interval)

    def _round(self) -> None:
        is_repeat = self._idle_at == self.cluster.changes
        if not is_repeat or self._goes_by_age:
            self.run(silent_if_idle=is_repeat)

    def run(self, *, silent_if_idle: bool = False) -> None:
        report = run_pass(self.cluster, self.policy)
        self._idle_at = -1 if report.evictions else self.cluster.changes
        if report.evictions or not silent_if_idle:
            count = plural(len(report.evictions), "pod") if report.evictions else "nothing"
            message = f"The descheduler's pass evicted {count}"
            self.cluster.notice(
                Reason.DESCHEDULER_PASS, DESCHEDULER, message, *report.why_no_more()
            )
        by_workload: dict[Ref, list[Eviction]] = defaultdict(list)
        for eviction in report.evictions:
            if eviction.topology_key and eviction.pod.workload:
                by_workload[eviction.pod.workload].append(eviction)
        for workload, evictions in by_workload.items():
            places = {self._place(each.pod, evictions[0]) for each in evictions}
            self._vacated[workload] = _Vacated(evictions[0], places, len(evictions))

    def _place(self, pod: PodState, eviction: Eviction) -> str | None:
        node = self.cluster.nodes.by_name.get(pod.node or "")
        if node is None or eviction.topology_key == HOSTNAME:
            return pod.node
        return node.labels.get(eviction.topology_key or "")

    def pod_bound(self, pod: PodState) -> None:
        if (
            not self._vacated
            or not pod.workload
            or not (vacated := self._vacated.get(pod.workload))
        ):
            return
        vacated.all_returned &= self._place(pod, vacated.eviction) in vacated.places
        vacated.awaited -= 1
        if vacated.awaited:
            return
        del self._vacated[pod.workload]
        plugin = vacated.eviction.plugin
        if vacated.all_returned and (pod.workload, plugin) not in self.loops:
            places = listed(sorted(map(str, vacated.places)))
            message = self.loops[pod.workload, plugin] = (
                f"The descheduler is in an evict-and-return loop: {plugin} evicts pods of "
                f"{pod.workload.short} from {places}, and the scheduler puts them back there"
            )
            self.cluster.notice(Reason.DESCHEDULER_LOOP, pod.workload, message)
