"""When a run is over, and what kept it going if it has to be cut off."""

from collections import Counter
from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

from scheduler_core.cluster.clock import Purpose, Timer
from scheduler_core.cluster.events import Event, PodEvent, Reason, Status
from scheduler_core.cluster.pods import PodState
from scheduler_core.cluster.state import Cluster
from scheduler_core.objects.times import format_duration

LONGEST_TAIL = 3600
"""Seconds that a run without `until` may go on after its last step."""
MOST_EVENTS_AT_ONCE, EVENTS_PER_OBJECT = 5_000, 20
"""Each node and each pod that is asked for adds so many, to this and to the limit in all."""

_LOSSES = (
    Reason.EVICTED,
    Reason.TAINT_EVICTION,
    Reason.PREEMPTED,
    Reason.DESCHEDULED,
    Reason.POD_COLLECTED,
)


class Why(StrEnum):
    REST = "rest"
    UNTIL = "until"
    LIMIT = "limit"


class Ending(NamedTuple):
    why: Why
    message: str


def why_over(cluster: Cluster, upcoming: Timer | None, horizon: float) -> Why | None:
    """For a run without `until`, once all that was due now is done. None if it goes on."""
    clock = cluster.clock
    if upcoming is None:
        return Why.REST
    restless = [each for each in cluster.recurrences if each.is_restless]
    if upcoming.time > horizon:
        is_busy = clock.pending[Purpose.WORK] or any(each.restless_rounds > 1 for each in restless)
        return Why.LIMIT if is_busy else Why.REST
    if clock.pending[Purpose.WORK] or upcoming.purpose is not Purpose.RECURRING:
        return None
    # Each recurrence is owed one whole round that changes nothing, if there is time for it.
    if any(each.timer and each.timer.time < horizon for each in restless):
        return None
    if clock.pending[Purpose.ROUTINE] and any(each.restless_rounds for each in restless):
        return None
    if (waiting := clock.next_for(Purpose.WAIT)) and waiting.time <= horizon:
        return None
    return Why.LIMIT if any(each.restless_rounds > 1 for each in restless) else Why.REST


def culprit(cluster: Cluster, recent: Sequence[Event]) -> str:
    """What keeps the cluster from resting."""
    for each in cluster.recurrences:
        if each.trouble and each.is_restless:
            return each.trouble
    pod_events = [each for each in recent if isinstance(each, PodEvent) and each.workload]
    lately = [each for each in pod_events if each.time > cluster.clock.now - LONGEST_TAIL / 2]
    losses = Counter((each.workload, each.cause) for each in lately if each.reason in _LOSSES)
    # Evictions for memory leave nodes half empty, so they are also behind any consolidation.
    starved = [e for e in lately if e.reason is Reason.EVICTED and e.status is Status.FAILED]
    losses = Counter((each.workload, each.cause) for each in starved) or losses
    for (workload, cause), _ in losses.most_common(1):
        # Many pods lost at one blow are no loop. A pod that is made and then lost again is.
        own = [each for each in lately if each.workload == workload]
        made = {each.subject for each in own if each.reason is Reason.POD_CREATED}
        if workload and any(each.reason in _LOSSES and each.subject in made for each in own):
            return f"{workload.short} keeps replacing its pods, and loses each because {cause}"
    timer = cluster.clock.next_for(Purpose.WORK)
    if timer and timer.time > cluster.clock.now:
        pod = next((each for each in timer.arguments if isinstance(each, PodState)), None)
        subject = pod.workload.short if pod and pod.workload else "the cluster"
        return f"{subject} is not done: at {format_duration(timer.time)} {timer}"
    busiest = Counter(each.workload for each in pod_events).most_common(1)
    if busiest and (workload := busiest[0][0]):
        return f"the pods of {workload.short} keep coming and going"
    return "the cluster keeps changing"
