"""PodLifeTime: evicts old pods, the oldest first."""

from scheduler_core.cluster.events import Status
from scheduler_core.cluster.pods import PodState
from scheduler_core.descheduler.plugins.container_states import statuses, waiting_reasons
from scheduler_core.descheduler.turn import Turn
from scheduler_core.objects.descheduler_policy import PodLifeTimeArgs
from scheduler_core.objects.times import format_duration

NOTHING_FOUND = "no pod is older than maxPodLifeTimeSeconds"


def _states(pod: PodState, args: PodLifeTimeArgs) -> set[str]:
    containers = statuses(pod, init_too=args.including_init_containers)
    if args.including_ephemeral_containers:
        containers += pod.stated.ephemeral_container_statuses
    states = {pod.phase, pod.stated.reason, *waiting_reasons(containers)}
    is_starting = pod.status is Status.CONTAINER_CREATING and pod.stated.phase is None
    return states | {Status.CONTAINER_CREATING} if is_starting else states


def run(turn: Turn, args: PodLifeTimeArgs) -> None:
    limit = args.max_pod_life_time_seconds
    for pod in sorted(turn.pods(args, finished_too=True), key=lambda pod: pod.created):
        if (age := int(turn.cluster.clock.now - pod.created)) <= limit:
            return
        if args.states and not _states(pod, args) & set(args.states):
            turn.spare(pod, "it is in none of the listed states")
        else:
            reason = f"it is {format_duration(age)} old, and the limit is {format_duration(limit)}"
            turn.evict(pod, reason, leaving=None)
