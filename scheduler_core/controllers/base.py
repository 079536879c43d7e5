"""What all workload controllers share. Each workload has a controller of its own."""

from collections.abc import Iterable, Sequence
from typing import Any, Generic, NamedTuple, TypeVar

from scheduler_core.cluster import chance
from scheduler_core.cluster.admission import ForbiddenError
from scheduler_core.cluster.clock import Phase, Purpose, Timer
from scheduler_core.cluster.events import Reason, WorkloadEvent
from scheduler_core.cluster.pods import Owner, PodShape, PodState
from scheduler_core.cluster.state import Cluster
from scheduler_core.controllers.volumes import with_ephemeral_claims
from scheduler_core.objects.base import Origin
from scheduler_core.objects.meta import ApiObject, Ref
from scheduler_core.objects.pods import PodTemplate
from scheduler_core.objects.selectors import LabelSelector
from scheduler_core.objects.timing import Timing
from scheduler_core.scheduler.wording import plural

T = TypeVar("T", bound=ApiObject)


class Stuck(NamedTuple):
    """An operation that cannot finish."""

    subject: Ref
    message: str


class Controller(Owner, Generic[T]):
    template_path: tuple[str, ...] = ("spec", "template")

    def __init__(
        self,
        cluster: Cluster,
        workload: T,
        origin: Origin | None,
        parent: "Controller[Any] | None" = None,
    ) -> None:
        self.cluster = cluster
        self.object = workload
        self.ref = workload.ref
        self.origin = origin and origin.below(*self.template_path, "spec")
        """Of the pod spec in its template."""
        self.parent = parent
        self.pods: dict[PodState, None] = {}
        self.active: dict[PodState, None] = {}
        """Those that are neither deleted nor finished."""
        self.healthy: dict[PodState, None] = {}
        self.most_desired = 0
        self.refusal: str | None = None
        """Why the API server last refused one of its pods."""
        self.is_deleted = False
        self._changed_at = cluster.clock.now
        self._pods_made = 0
        self._desired: int | None = None
        self._is_due = False
        self._alarm: Timer | None = None
        self._admitted: tuple[PodTemplate, int, PodShape, Timing] | None = None
        self.request_sync()

    @property
    def workload(self) -> Ref:
        return self.parent.ref if self.parent else self.ref

    @property
    def selector(self) -> LabelSelector | None:
        """What default spread constraints count for its pods."""
        return None

    def sync(self) -> None:
        """Bring the pods in line with the object."""
        raise NotImplementedError

    def children(self) -> "Sequence[Controller[Any]]":
        return ()

    def one_more(self) -> PodState | None:
        """Create its next pod, whether or not it wants one."""
        raise NotImplementedError

    def stuck(self) -> Stuck | None:
        """What it is waiting for in vain. Asked only when it has stalled."""
        return None

    def has_stalled(self, since: float) -> bool:
        timers = (self._alarm, *(pod.timer for pod in self.pods))
        return self._changed_at <= since and not any(each and each.action for each in timers)

    def update(self, workload: T, origin: Origin | None = None) -> None:
        self.object = workload
        if origin:
            self.origin = origin.below(*self.template_path, "spec")
        self.request_sync()

    def delete(self) -> None:
        self.is_deleted = True
        self.cluster.clock.cancel(self._alarm)
        self.remove(self.pods, f"{self.workload.short} was deleted")
        if not self.parent:
            self.desire(0)

    def adopt(self, pod: PodState) -> None:
        """Take as its own a pod that it did not make."""
        pod.owner, pod.workload = self, self.workload
        self.pods[pod] = None

    def pod_changed(self, pod: PodState) -> None:
        if pod.gone:
            self.pods.pop(pod, None)
        for group, belongs in ((self.active, pod.is_active), (self.healthy, pod.is_healthy)):
            if belongs:
                group[pod] = None
            else:
                group.pop(pod, None)
        self._changed_at = self.cluster.clock.now
        self.request_sync()

    def request_sync(self) -> None:
        if not self._is_due:
            self._is_due = True
            self.cluster.clock.after(0, Phase.CONTROLLERS, self._sync)

    def _sync(self) -> None:
        self._is_due = False
        if not self.is_deleted:
            self.sync()

    def sync_at(self, time: float, wording: str) -> None:
        clock = self.cluster.clock
        if not (self._alarm and self._alarm.action and self._alarm.time <= time):
            clock.cancel(self._alarm)
            purpose = Purpose.ROUTINE if self.workload.kind == "CronJob" else Purpose.WORK
            self._alarm = clock.after(
                time - clock.now, Phase.NODES, self.request_sync, purpose=purpose, wording=wording
            )

    def desire(self, count: int) -> None:
        if count != self._desired:
            self._desired, now = count, self.cluster.clock.now
            self.most_desired = max(self.most_desired, count)
            message = f"{self.ref.short} wants {plural(count, 'pod')}"
            self.cluster.log.events.append(
                WorkloadEvent(now, Reason.DESIRED, self.ref, message, count)
            )

    def is_available(self, pod: PodState, min_ready_seconds: int) -> bool:
        """Ready for long enough. If it has yet to be, the controller looks again then."""
        if pod.ready_since is None or pod.deadline is not None:
            return False
        if (due := pod.ready_since + min_ready_seconds) > self.cluster.clock.now + 1e-6:
            self.sync_at(due, f"the pod {pod.name} has been Ready for minReadySeconds")
            return False
        return True

    def create(
        self, template: PodTemplate, name: str | None = None, cause: str = ""
    ) -> PodState | None:
        """None if the pod is refused."""
        cluster, top = self.cluster, self.parent or self
        while True:
            top._pods_made += 1
            luck = cluster.luck(*top.ref, top._pods_made)
            ref = Ref(
                "Pod", self.ref.namespace, name or f"{self.ref.name}-{chance.spell(luck >> 32)}"
            )
            if ref not in cluster.pods:
                break
            if name:
                return self._refused(f'pods "{name}" already exists')
        try:
            shape, timing = self._admit(template, ref)
        except ForbiddenError as error:
            return self._refused(f"pods are forbidden: {error}")
        self.refusal = None
        now, node = cluster.clock.now, template.spec.node_name or None
        pod = PodState(
            ref, shape, luck, now, self, top.ref, self.origin, template.metadata.annotations, timing
        )
        pod.revision, pod.node, pod.started = template.digest, node, now if node else None
        self.pods[pod] = None
        cluster.add_pod(pod, Reason.POD_CREATED, f"Created pod: {ref.name}", cause)
        return pod

    def _admit(self, template: PodTemplate, pod: Ref) -> tuple[PodShape, Timing]:
        cluster, known = self.cluster, self._admitted
        if known and known[0] is template and known[1] == cluster.store.version:
            return known[2], known[3]
        is_unique = any(volume.ephemeral for volume in template.spec.volumes)
        spec = with_ephemeral_claims(cluster, pod, template.spec) if is_unique else template.spec
        shape = cluster.shape_of(pod.namespace, template.metadata.labels, spec, self.selector)
        timing = Timing.of(template.metadata.annotations)
        self._admitted = None if is_unique else (template, cluster.store.version, shape, timing)
        return shape, timing

    def _refused(self, reason: str) -> PodState | None:
        if reason != self.refusal:
            self.refusal = reason
            self.cluster.notice(Reason.FAILED_CREATE, self.workload, f"Error creating: {reason}")
        return None

    def remove(self, pods: Iterable[PodState], cause: str) -> None:
        for pod in list(pods):
            self.cluster.delete_pod(pod, Reason.SCALED_AWAY, f"Deleted pod: {pod.name}", cause)


def holdup(pod: PodState, cluster: Cluster) -> str:
    """Why a pod that others wait for is not available, or not gone."""
    node = cluster.nodes.by_name.get(pod.node or "")
    if pod.node is None:
        verdict = (pod.message or "not tried yet").split(". ")[0].rstrip(".")
        return f"{pod.name} is Pending ({verdict})"
    if not (node and node.reporting):
        return f"{pod.name} is {pod.status} on {pod.node}, which is down"
    if pod.is_crashing and not pod.is_terminating:
        return f"{pod.name} is OOM-killed again and again"
    if pod.is_terminating or pod.is_healthy:
        return f"{pod.name} is still {pod.status}"
    return f"{pod.name} does not become Ready"
