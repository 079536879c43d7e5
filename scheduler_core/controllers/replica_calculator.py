"""How many replicas one metric asks for: ceil(pods × usage / target), with upstream's caution.

Pods that give no reading count against any change. For example, at a target of 60%, four pods at
90% would ask for more; but with two others on a dead node, counted as idle, it is 60% again.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

from scheduler_core.cluster.pods import PodState
from scheduler_core.objects.autoscalers import Aim, Behavior
from scheduler_core.objects.quantities import CPU, format_amount
from scheduler_core.scheduler.wording import plural


class Reading(NamedTuple):
    aim: Aim
    level: int
    """The average of the pods that report, in the aim's unit."""
    replicas: int
    doubt: str = ""
    """How the other pods were counted, if that made a difference."""

    def __str__(self) -> str:
        of = " of the requests" * self.aim.is_percentage
        name = "CPU" if self.aim.resource == CPU else "memory"
        return (
            f"{name} is at {shown(self.aim, self.level)}{of}, "
            f"and the target is {shown(self.aim, self.aim.amount)}"
        )


def shown(aim: Aim, amount: int) -> str:
    return f"{amount}%" if aim.is_percentage else format_amount(aim.resource, amount)


def lacks_request(pod: PodState, resource: str) -> bool:
    spec = pod.shape.spec
    if spec.resources and resource in spec.resources.requests:
        return False
    return not pod.shape.requests.get(resource) or any(
        resource not in each.resources.requests for each in spec.lasting_containers
    )


def _level(aim: Aim, uses: dict[PodState, int]) -> int:
    if not aim.is_percentage:
        return sum(uses.values()) // len(uses)
    return sum(uses.values()) * 100 // sum(pod.shape.requests[aim.resource] for pod in uses)


def read(aim: Aim, pods: Sequence[PodState], current: int, behavior: Behavior) -> Reading | str:
    """Or why there is no reading."""
    resource = aim.resource
    uses: dict[PodState, int] = {}
    unready, missing = [], []
    for pod in filter(lambda each: each.is_active, pods):
        if aim.is_percentage and lacks_request(pod, resource):
            return f"a container of {pod.name} has no {resource} request to take a percentage of"
        if pod.phase == "Pending" or (pod.usage and resource == CPU and not pod.is_healthy):
            unready.append(pod)
        elif pod.usage is None:
            missing.append(pod)
        else:
            uses[pod] = pod.usage.cpu if resource == CPU else pod.usage.memory
    if not uses:
        return f"no ready pod reports its {resource}"

    def replicas_at(level: int) -> int:
        ratio = level / aim.amount
        rules = behavior.scale_up if ratio > 1 else behavior.scale_down
        is_tolerated = abs(level - aim.amount) * 1000 <= rules.tolerance * aim.amount
        return current if is_tolerated else math.ceil(ratio * len(uses))

    level = _level(aim, uses)
    is_high = level > aim.amount
    doubted = [*missing, *unready] if is_high else missing if level < aim.amount else []
    if not doubted:
        return Reading(aim, level, replicas_at(level))
    is_alarming = replicas_at(level) != current or abs(level / aim.amount - 1) > 0.1
    for pod in doubted:
        busy = pod.shape.requests.get(resource, 0) * max(100, aim.amount) // 100
        uses[pod] = 0 if is_high else busy if aim.is_percentage else aim.amount
    second = _level(aim, uses)
    replicas = replicas_at(second) if (second > aim.amount) == is_high else current
    replicas = max(replicas, current) if is_high else min(replicas, current)
    doubt = (
        f"{plural(len(doubted), 'pod')} with no reading count{'s' * (len(doubted) == 1)} as "
        f"{'idle' if is_high else 'busy'}, which makes it {shown(aim, second)}"
    )
    return Reading(aim, level, replicas, doubt if is_alarming else "")
