"""Reads what a pod's status says of its containers."""

from collections.abc import Iterable

from scheduler_core.cluster.pods import PodState
from scheduler_core.objects.pods import ContainerStatus


def statuses(pod: PodState, *, init_too: bool) -> tuple[ContainerStatus, ...]:
    stated = pod.stated
    return stated.container_statuses + (stated.init_container_statuses if init_too else ())


def waiting_reasons(containers: Iterable[ContainerStatus]) -> set[str]:
    return {each.state.waiting.reason for each in containers if each.state.waiting}
