"""Puts a Pod object into the cluster as it is written."""

from typing import Any

from scheduler_core.cluster.admission import ForbiddenError
from scheduler_core.cluster.events import Reason
from scheduler_core.cluster.pods import PodShape, PodState
from scheduler_core.cluster.state import Cluster
from scheduler_core.controllers.base import Controller
from scheduler_core.controllers.volumes import with_ephemeral_claims
from scheduler_core.objects.base import Origin
from scheduler_core.objects.pods import Pod, PodSpec
from scheduler_core.objects.timing import Timing

LastShapes = dict[Controller[Any], tuple[object, PodShape]]
"""Within one batch of pods: for each owner, what its latest pod stated, and the shape of that."""


def _shape(
    cluster: Cluster, written: Pod, spec: PodSpec, owner: Controller[Any] | None, last: LastShapes
) -> PodShape:
    """Siblings mostly differ in their node alone, and comparing is faster than admitting."""
    labels, is_new = written.metadata.labels, not spec.node_name and written.status.phase is None
    if not owner:
        return cluster.shape_of(written.namespace, labels, spec, is_new=is_new)
    stated = labels, is_new, vars(spec) | {"node_name": ""}
    if owner not in last or last[owner][0] != stated:
        shape = cluster.shape_of(written.namespace, labels, spec, owner.selector, is_new=is_new)
        last[owner] = stated, shape
    return last[owner][1]


def add_pod(
    cluster: Cluster,
    written: Pod,
    origin: Origin | None,
    owner: Controller[Any] | None,
    last: LastShapes,
) -> None:
    metadata, spec, status = written.metadata, written.spec, written.status
    if any(volume.ephemeral for volume in spec.volumes):
        spec = with_ephemeral_claims(cluster, written.ref, spec)
    try:
        shape = _shape(cluster, written, spec, owner, last)
    except ForbiddenError as error:
        cluster.notice(
            Reason.FAILED_CREATE, written.ref, f"The pod {written.name} is forbidden: {error}"
        )
        return
    if earlier := cluster.pods.get(written.ref):
        cluster.remove_pod(earlier, Reason.KILLING, "Replaced", "a step applies it anew")
    now = cluster.clock.now

    def moment(timestamp: float | None, otherwise: float) -> float:
        return otherwise if timestamp is None else min(timestamp - cluster.epoch, now)

    pod = PodState(
        written.ref,
        shape,
        cluster.luck(*written.ref),
        created=moment(metadata.creation_timestamp, moment(status.start_time, now)),
        origin=origin and origin.below("spec"),
        annotations=metadata.annotations,
        timing=Timing.of(metadata.annotations),
        stated=status,
        node=spec.node_name or None,
    )
    if status.phase in ("Succeeded", "Failed"):
        pod.phase = status.phase
    if pod.node:
        pod.phase, pod.started = status.phase or "Running", moment(status.start_time, now)
        node = cluster.nodes.by_name.get(pod.node)
        is_up = node is not None and node.reporting
        stated = next((each for each in status.conditions if each.type == "Ready"), None)
        is_ready = pod.phase == "Running" and (stated is None or stated.status == "True")
        pod.is_stalled = is_up and not is_ready
        if is_ready:
            pod.ready_since = moment(stated.last_transition_time if stated else None, pod.started)
        if metadata.deletion_timestamp is not None:
            left = max(metadata.deletion_timestamp - cluster.epoch, 0)
            pod.deadline = now + min(left, spec.termination_grace_period_seconds)
        pod.serving = is_up and pod.is_healthy
    if owner:
        owner.adopt(pod)
    if pod.node:
        cluster.add_pod(pod, Reason.POD_FOUND, f"Already on {pod.node}")
    else:
        cluster.add_pod(pod, Reason.POD_CREATED, f"Created pod: {pod.name}")
