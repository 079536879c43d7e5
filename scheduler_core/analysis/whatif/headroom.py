"""How much room there is to spare, and how much is lacking."""

from collections.abc import Sequence
from typing import NamedTuple

from scheduler_core.analysis.whatif import edits
from scheduler_core.analysis.whatif.more_nodes import more_nodes
from scheduler_core.analysis.whatif.study import Study
from scheduler_core.analysis.whatif.trials import ZONE_LOSSES
from scheduler_core.cluster.events import PodEvent, Reason
from scheduler_core.manifests.loader import load
from scheduler_core.manifests.problems import InputError
from scheduler_core.objects.meta import Ref
from scheduler_core.objects.pods import PodSpec
from scheduler_core.objects.steps import Scale, Step
from scheduler_core.scheduler.wording import listed, plural

_DOSES = (16, 128, 1000)
MOST_REPLICAS = _DOSES[-1]


class ZoneHeadroom(NamedTuple):
    nodes_per_zone: int | None
    """None if no number is enough."""
    message: str


def _short(study: Study) -> dict[Ref, PodSpec]:
    """The workloads that some zone's loss leaves with Pending pods."""
    scenes = (study.play(each) for each in study.trials if each.kind in ZONE_LOSSES)
    return {
        each.ref: each.spec
        for scene in scenes
        for each in scene.subjects
        if each.pending and each.ref.kind != "DaemonSet"
    }


def zone_headroom(study: Study) -> ZoneHeadroom:
    capacities = [plane.capacity for plane in study.run.planes]
    zones = {each.target for each in study.trials if each.kind in ZONE_LOSSES}
    is_elastic = any(each.can_grow() for each in capacities)
    if len(zones.union(*(each.zones() for each in capacities))) < 2:
        return ZoneHeadroom(
            None, "With fewer than two zones, no number of nodes survives one's loss."
        )
    if not (short := _short(study)):
        have = "have room, or get it on demand," if is_elastic else "have room"
        return ZoneHeadroom(
            0, f"The other zones {have} for any one zone's pods: no more nodes are needed."
        )
    ladder = more_nodes(study, list(short.values()))

    def short_with(number: int) -> set[Ref]:
        try:
            scenario = load(edits.applied(study.scenario.text, ladder[number - 1]))
        except InputError:
            return set(short)
        return set(_short(Study(scenario, study.seed, study.moment)))

    hopeless = short_with(len(ladder)) if ladder else set(short)
    names = listed(sorted(each.name for each in hopeless))
    if hopeless >= short.keys():
        lead = (
            "Nodes come on demand, yet" if is_elastic and not ladder else "More nodes do not help:"
        )
        return ZoneHeadroom(None, f"{lead} a zone's loss still leaves pods of {names} Pending.")
    low, high = 0, len(ladder)
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (low, middle) if short_with(middle) <= hopeless else (middle, high)
    message = f"It takes {plural(high, 'more node')} in each zone to survive any one zone's loss"
    return ZoneHeadroom(high, message + (f", and no number helps {names}." if hopeless else "."))


def spare_replicas(study: Study, workloads: Sequence[Ref]) -> dict[Ref, int]:
    return {ref: _spare(study, ref) for ref in workloads}


def _spare(study: Study, workload: Ref) -> int:
    """How many more pods are bound before one preempts, or fits on none of today's nodes."""
    if (subject := study.subjects.get(workload)) is None or subject.pending:
        return 0
    run, bound = study.fork(), 0
    for plane in run.planes if subject.autoscaler else ():  # it would take the new pods back
        if scaler := plane.autoscalers.scaling(workload):
            plane.autoscalers.delete(scaler.object.ref)
    for more in _DOSES:
        scale = Scale(workload=workload, replicas=study.standing[workload].desired + more)
        run.add_step(Step(max(study.at, run.cluster.clock.now), scale))
        before = -1
        while bound < more:
            if run.ending and bound == before:
                return bound
            if run.ending:  # a StatefulSet may need more than a run's last hour
                run.add_step(Step(max(run.time, run.cluster.clock.now), scale))
                before = bound
            run.advance(100)
            for event in run.take_events():
                if isinstance(event, PodEvent) and event.workload == workload:
                    if event.reason is Reason.FAILED_SCHEDULING:
                        return bound
                    bound += event.reason is Reason.SCHEDULED
    return min(bound, MOST_REPLICAS)
