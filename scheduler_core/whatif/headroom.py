"""How much room there is to spare, and how much is lacking."""

from collections.abc import Sequence, Set
from dataclasses import dataclass, field
from typing import NamedTuple

from scheduler_core.cluster.events import PodEvent, Reason
from scheduler_core.manifests.loader import load
from scheduler_core.manifests.problems import InputError
from scheduler_core.objects.meta import Ref
from scheduler_core.objects.pods import PodSpec
from scheduler_core.objects.steps import Scale, Step
from scheduler_core.scheduler.wording import listed, plural
from scheduler_core.whatif.baseline import Baseline, TrialResult
from scheduler_core.whatif.diagnoses.tied_volumes import tied_volume
from scheduler_core.whatif.fixes import edits
from scheduler_core.whatif.fixes.more_nodes import more_nodes
from scheduler_core.whatif.trials import ZONE_LOSSES

_EXTRA_REPLICAS = (16, 32, 64, 128, 256, 512, 1000)
MOST_REPLICAS = _EXTRA_REPLICAS[-1]


class ZoneHeadroom(NamedTuple):
    nodes_per_zone: int | None
    """None if no number is enough."""
    message: str


@dataclass
class Shortage:
    """The workloads that some zone's loss leaves with Pending pods."""

    movable: dict[Ref, PodSpec] = field(default_factory=dict)
    held: set[Ref] = field(default_factory=set)
    """Their volumes are in the lost zone, so no room elsewhere can help."""

    def note(self, result: TrialResult) -> None:
        for view in result.views if result.trial.kind in ZONE_LOSSES else ():
            for pod in view.pending if result.baseline.selection.has(view.ref) else ():
                if (volume := tied_volume(view, pod)) and volume.is_out_of_reach:
                    self.held.add(view.ref)
                elif not view.is_daemon:
                    self.movable[view.ref] = view.spec

    def add(self, other: "Shortage") -> None:
        self.movable |= other.movable
        self.held |= other.held


def _still_short(baseline: Baseline, short: Set[Ref]) -> set[Ref]:
    """It stops once all of `short` are found, as the other zones then change no answer."""
    found = Shortage()
    for trial in baseline.trials:
        if trial.kind in ZONE_LOSSES and not found.movable.keys() >= short:
            found.note(baseline.play(trial))
    return set(found.movable)


def zone_headroom(baseline: Baseline, shortage: Shortage) -> ZoneHeadroom:
    """`shortage` is that of the matrix."""
    capacities = [plane.capacity for plane in baseline.run.control_planes]
    zones = {each.target for each in baseline.trials if each.kind in ZONE_LOSSES}
    if len(zones.union(*(each.zones() for each in capacities))) < 2:
        message = "With fewer than two zones, no number of nodes survives the loss of a zone."
        return ZoneHeadroom(None, message)
    short, held = shortage.movable, shortage.held
    found = _for_movable(baseline, short, any(each.can_grow() for each in capacities))
    if not held:
        return found
    names = listed(sorted(each.name for each in held))
    more = f"Some pods of {names} cannot move, because their volumes stay in the lost zone."
    return found._replace(message=f"{found.message} {more}")


def _for_movable(baseline: Baseline, short: dict[Ref, PodSpec], is_elastic: bool) -> ZoneHeadroom:
    if not short:
        have = "have room, or get it on demand," if is_elastic else "have room"
        return ZoneHeadroom(0, f"If a zone is lost, the others {have} for all pods that can move.")
    candidates = more_nodes(baseline, list(short.values()))

    def short_with(number: int) -> set[Ref]:
        try:
            scenario = load(edits.applied(baseline.scenario.text, candidates[number - 1]))
        except InputError:
            return set(short)
        return _still_short(baseline.varied(scenario, baseline.seed), short.keys())

    still_short = short_with(len(candidates)) if candidates else set(short)
    names = listed(sorted(each.name for each in still_short))
    if still_short >= short.keys():
        is_on_demand = is_elastic and not candidates
        lead = "Nodes come on demand, but" if is_on_demand else "More nodes do not help:"
        return ZoneHeadroom(None, f"{lead} if a zone is lost, pods of {names} stay Pending.")
    low, high = 0, len(candidates)
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (low, middle) if short_with(middle) <= still_short else (middle, high)
    message = f"To survive the loss of a zone, each zone needs {plural(high, 'more node')}."
    return ZoneHeadroom(
        high, message + (f" More nodes do not help {names}." if still_short else "")
    )


def spare_replicas(baseline: Baseline, workloads: Sequence[Ref]) -> dict[Ref, int]:
    return {ref: _spare(baseline, ref) for ref in workloads}


def _spare(baseline: Baseline, workload: Ref) -> int:
    """How many more pods are bound before one preempts, or fits on none of today's nodes."""
    if (view := baseline.views.get(workload)) is None or view.pending:
        return 0
    run, bound = baseline.fork(), 0
    for plane in run.control_planes if view.autoscaler else ():  # it would take the new pods back
        if scaler := plane.autoscalers.scaling(workload):
            plane.autoscalers.delete(scaler.object.ref)
    for more in _EXTRA_REPLICAS:
        scale = Scale(workload=workload, replicas=baseline.standing[workload].desired + more)
        run.add_step(Step(max(baseline.at, run.clock.now), scale))
        before = -1
        while bound < more:
            if run.ending and bound == before:
                return bound
            if run.ending:  # a StatefulSet may need more than a run's last hour
                run.add_step(Step(max(run.time, run.clock.now), scale))
                before = bound
            run.advance(100)
            for event in run.take_events():
                if isinstance(event, PodEvent) and event.workload == workload:
                    if event.reason is Reason.FAILED_SCHEDULING:
                        return bound
                    bound += event.reason is Reason.SCHEDULED
    return min(bound, MOST_REPLICAS)
