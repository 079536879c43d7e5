"""The cluster: the one place where pods and nodes change.

Each change keeps the indexes current, logs its event, and tells the watchers. Watchers only take
note and set a timer, so no change starts in the middle of another.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from enum import Flag, auto
from operator import attrgetter

from scheduler_core.cluster import chance
from scheduler_core.cluster.admission import admit, on_platform
from scheduler_core.cluster.budgets import Budgets
from scheduler_core.cluster.clock import Clock
from scheduler_core.cluster.copying import GrowingDict
from scheduler_core.cluster.devices import Devices
from scheduler_core.cluster.events import DISRUPTIONS, EventLog, NodeEvent, Notice, PodEvent, Reason
from scheduler_core.cluster.node_masks import NodeMasks
from scheduler_core.cluster.nodes import NodeState, NodeTable
from scheduler_core.cluster.pod_counters import PodCounters
from scheduler_core.cluster.pods import Owner, PodShape, PodState
from scheduler_core.cluster.quotas import Quotas
from scheduler_core.cluster.recurrence import Recurrence
from scheduler_core.cluster.storage import Storage
from scheduler_core.cluster.store import ObjectStore
from scheduler_core.objects.base import FrozenMap
from scheduler_core.objects.meta import ApiObject, Ref
from scheduler_core.objects.platforms import UPSTREAM
from scheduler_core.objects.pods import Phase, PodSpec
from scheduler_core.objects.policies import Namespace, PodDisruptionBudget
from scheduler_core.objects.quotas import ResourceQuota
from scheduler_core.objects.releases import DEFAULT_RELEASE
from scheduler_core.objects.selectors import LabelSelector
from scheduler_core.objects.storage import CSINode, PersistentVolume, PersistentVolumeClaim
from scheduler_core.objects.taints import Taint


class NodeChange(Flag):
    NONE = 0
    ADDED = auto()
    REMOVED = auto()
    LABELS = auto()
    TAINTED = auto()
    UNTAINTED = auto()
    CORDON = auto()
    ROOM = auto()
    CONDITION = auto()
    REPORTING = auto()


class Watcher:
    def pod_added(self, pod: PodState) -> None: ...

    def pod_added_on_node(self, pod: PodState) -> None:
        """Called in place of `pod_added` for a pod that has its node already."""
        self.pod_added(pod)

    def pod_bound(self, pod: PodState) -> None: ...

    def pod_deleted(self, pod: PodState) -> None:
        """Its grace period has begun."""

    def pod_grace_shortened(self, pod: PodState) -> None: ...

    def pod_left(self, pod: PodState) -> None:
        """It has finished or is gone, and holds no room any more."""

    def pod_readiness_changed(self, pod: PodState) -> None: ...

    def node_changed(self, node: NodeState, change: NodeChange) -> None: ...

    def object_changed(self, ref: Ref) -> None: ...


class Watchers:
    """In the order of their arrival.

    The changes that every pod goes through are told only to the watchers that act on them.
    """

    def __init__(self) -> None:
        self._all: list[Watcher] = []
        self.of_additions: list[Watcher] = []
        self.of_additions_on_nodes: list[Watcher] = []
        self.of_bindings: list[Watcher] = []
        self.of_readiness: list[Watcher] = []
        self.of_deletions: list[Watcher] = []
        self.of_departures: list[Watcher] = []

    def __iter__(self) -> Iterator[Watcher]:
        return iter(self._all)

    def append(self, watcher: Watcher) -> None:
        for each in self._lists_for(type(watcher)):
            each.append(watcher)

    def remove(self, watcher: Watcher) -> None:
        for each in self._lists_for(type(watcher)):
            each.remove(watcher)

    def _lists_for(self, kind: type[Watcher]) -> Iterator[list[Watcher]]:
        def overrides(hook: str) -> bool:
            return getattr(kind, hook) is not getattr(Watcher, hook)

        yield self._all
        for watchers, hooks in (
            (self.of_additions, ["pod_added"]),
            (self.of_additions_on_nodes, ["pod_added", "pod_added_on_node"]),
            (self.of_bindings, ["pod_bound"]),
            (self.of_readiness, ["pod_readiness_changed"]),
            (self.of_deletions, ["pod_deleted"]),
            (self.of_departures, ["pod_left"]),
        ):
            if any(map(overrides, hooks)):
                yield watchers


class Cluster:
    def __init__(
        self, seed: int, epoch: float, clock: Clock | None = None, log: EventLog | None = None
    ) -> None:
        self.seed = seed
        self.epoch = epoch
        self.clock = clock or Clock()
        self.log = EventLog() if log is None else log
        self.platform = UPSTREAM
        self.store = ObjectStore()
        self.nodes = NodeTable()
        self.masks = NodeMasks(self.nodes)
        self.pod_counters = PodCounters(self.nodes, self.store)
        self.devices = Devices(self.store, self.masks)
        self.release = DEFAULT_RELEASE
        self.budgets = Budgets(self.pod_counters)
        self.quotas = Quotas()
        self.storage = Storage(self.store, self.pod_counters, self.masks, self.nodes, self.quotas)
        self.refused: dict[Owner, None] = {}
        """The owners that cannot create a pod, and try again when room comes free."""
        self.pods: dict[Ref, PodState] = {}
        self.pods_on: dict[str, dict[PodState, None]] = defaultdict(dict)
        self.used_names: set[str] = set()
        """Of every node that has been here."""
        self.priorities = Counter[int]()
        """Of the pods that hold a node."""
        self.watchers = Watchers()
        self.version = 0
        """Rises with every change."""
        self.routine_changes = 0
        """Those among them that belong to a CronJob's round."""
        self.restarts = 0
        """Of containers. One more turn of a crash loop is not among the changes."""
        self.recurrences: list[Recurrence] = []
        self._spec_numbers = GrowingDict[tuple[str, PodSpec, LabelSelector | None], int]()
        self._shape_indexes = GrowingDict[tuple[int, FrozenMap[str]], int]()
        self._arrivals = 0

    @property
    def changes(self) -> int:
        """Rises with every change that is more than routine."""
        return self.version - self.routine_changes

    def tie_break(self, *subject: object) -> int:
        return chance.draw(self.seed, *subject)

    def notice(
        self, reason: Reason, subject: Ref, message: str, *details: str, cause: str = ""
    ) -> None:
        self.log.events.append(
            Notice(self.clock.now, reason, subject, message, details, cause=cause)
        )

    def put(self, new: ApiObject) -> None:
        """Create or replace an object that has no behaviour of its own."""
        if isinstance(new, PodDisruptionBudget):
            self.budgets.put(new)
        elif isinstance(new, PersistentVolume):
            self.storage.volume_added(new)
        elif isinstance(new, PersistentVolumeClaim):
            self.storage.claim_added(new)
        else:
            self.store.put(new)
        if isinstance(new, ResourceQuota):
            self.quotas.put(new, list(self.pods.values()))
            for claim in self.store.all(PersistentVolumeClaim):
                if claim.namespace == new.namespace:
                    self.storage.charge(claim)
        self.object_changed(new.ref)

    def discard(self, ref: Ref) -> bool:
        self.quotas.discard(ref)
        is_budget = ref.kind == PodDisruptionBudget.__name__
        found = self.budgets.discard(ref) if is_budget else self.store.discard(ref) is not None
        self.object_changed(ref)
        return found

    def object_changed(self, ref: Ref) -> None:
        self.version += 1
        self.routine_changes += ref.kind in ("PersistentVolumeClaim", "ResourceClaim")
        if ref.kind == Namespace.__name__ and self.pod_counters.shapes:
            self.pod_counters.rebuild()
        elif ref.kind == CSINode.__name__:  # it holds a node's room for volumes
            self.nodes.changed(reshaped=True)
        for watcher in self.watchers:
            watcher.object_changed(ref)

    def add_node(self, node: NodeState) -> None:
        self.nodes.add(node)
        self.used_names.add(node.name)
        node.devices = self.devices.names_on(node) if self.devices.are_described else ()
        self.node_changed(node, NodeChange.ADDED, Reason.NODE_ADDED, f"Node {node.name} joined")

    def remove_node(self, node: NodeState) -> None:
        self.nodes.remove(node)
        self.nodes.charge(node.name, node.reserved, -1)
        node.reporting = False
        message = f"Node {node.name} was deleted"
        self.node_changed(node, NodeChange.REMOVED, Reason.NODE_REMOVED, message)

    def node_changed(
        self, node: NodeState, change: NodeChange, reason: Reason, message: str
    ) -> None:
        """Call it after setting the node's fields."""
        self.version += 1
        if change & (NodeChange.ADDED | NodeChange.REMOVED):
            self.pod_counters.drop_columns()
        elif change != NodeChange.REPORTING:
            self.nodes.changed(reshaped=bool(change & (NodeChange.LABELS | NodeChange.ROOM)))
        self.log.events.append(NodeEvent(self.clock.now, reason, node.ref, message, node.view()))
        for watcher in self.watchers:
            watcher.node_changed(node, change)

    def taint(self, node: NodeState, taint: Taint) -> None:
        """It takes the place of one with the same key and effect."""
        if taint in node.taints:
            return
        others = [
            each for each in node.taints if (each.key, each.effect) != (taint.key, taint.effect)
        ]
        change = NodeChange.TAINTED
        if len(others) < len(node.taints):
            change |= NodeChange.UNTAINTED
        node.taints = (*others, taint)
        reason = Reason.NODE_EVICTING if taint.effect == "NoExecute" else Reason.NODE_TAINTED
        self.node_changed(node, change, reason, f"Added the taint {taint}")

    def untaint(self, node: NodeState, lifted: list[Taint]) -> None:
        if lifted:
            node.taints = tuple(each for each in node.taints if each not in lifted)
            message = f"Lifted the taint {' and '.join(map(str, lifted))}"
            self.node_changed(node, NodeChange.UNTAINTED, Reason.NODE_UNTAINTED, message)

    def shape_of(
        self,
        namespace: str,
        labels: FrozenMap[str],
        spec: PodSpec,
        owner_selector: LabelSelector | None = None,
        *,
        is_new: bool = True,
    ) -> PodShape:
        """Admit a pod's spec. Raises ForbiddenError."""
        spec = admit(self.store, namespace, labels, spec, is_new=is_new)
        spec = on_platform(self.platform, spec, is_new=is_new)
        numbers, shapes = self._spec_numbers, self.pod_counters.shapes
        # A spec is slow to hash, so that is done only here, and only once.
        spec_number = numbers.setdefault((namespace, spec, owner_selector), len(numbers))
        index = self._shape_indexes.setdefault((spec_number, labels), len(shapes))
        if index == len(shapes):
            shape = PodShape(index + 1, namespace, labels, spec, owner_selector, spec_number)
            self.pod_counters.register(shape)
        return shapes[index]

    def shape_like(self, known: PodShape, labels: FrozenMap[str]) -> PodShape | None:
        """The shape of an admitted template, for a pod that has labels of its own.

        None if the template's rules read a label that differs. It must then be admitted again.
        """
        if labels == known.labels:
            return known
        for key in known.label_keys_read:
            if labels.get(key) != known.labels.get(key):
                return None
        shapes = self.pod_counters.shapes
        index = self._shape_indexes.setdefault((known.spec_number, labels), len(shapes))
        if index == len(shapes):
            self.pod_counters.register(known.with_labels(index + 1, labels))
        return shapes[index]

    def report(self, pod: PodState, reason: Reason, message: str, cause: str = "") -> None:
        status = None if pod.gone else pod.status
        self.log.events.append(
            PodEvent(
                self.clock.now,
                reason,
                pod.ref,
                message,
                cause,
                pod.workload,
                pod.node,
                status,
                pod.serving,
                pod.shape.requests,
                pod.stated.reason,
                pod.brief,
                self.devices.held_by(pod) if pod.resource_claims else (),
            )
        )

    def _changed(self, pod: PodState, reason: Reason, message: str, cause: str = "") -> None:
        self.version += 1
        self.routine_changes += pod.is_routine
        pod.is_disrupted |= reason in DISRUPTIONS
        self.report(pod, reason, message, cause)
        if pod.owner and reason is not Reason.SCHEDULED:
            pod.owner.pod_changed(pod)

    def _count(self, pod: PodState, node: str, change: int) -> None:
        shape = pod.shape
        self.nodes.charge(node, shape.requests, change)
        self.priorities[shape.priority] += change
        for counter in shape.pod_counters:
            if counter.counts_terminating or pod.deadline is None:
                self.pod_counters.adjust(counter, node, change)
        if shape.claims:
            self.storage.count(pod, node, change)

    def pods_among(self, refs: Iterable[Ref]) -> list[PodState]:
        """Those that exist, in the order of `pods`."""
        return sorted(filter(None, map(self.pods.get, refs)), key=attrgetter("arrival"))

    def add_pod(self, pod: PodState, reason: Reason, message: str, cause: str = "") -> None:
        self.pods[pod.ref] = pod
        pod.arrival = self._arrivals = self._arrivals + 1
        pod.shape.pods[pod] = None
        self.quotas.count(pod)
        if pod.node:
            self.pods_on[pod.node][pod] = None
            if pod.holds_node:
                self._count(pod, pod.node, 1)
        self._changed(pod, reason, message, cause)
        if pod.node:
            for watcher in self.watchers.of_additions_on_nodes:
                watcher.pod_added_on_node(pod)
        else:
            for watcher in self.watchers.of_additions:
                watcher.pod_added(pod)

    def bind(self, pod: PodState, node: str) -> None:
        pod.node, pod.message, pod.started = node, None, self.clock.now
        self.pods_on[node][pod] = None
        self._count(pod, node, 1)
        self._changed(pod, Reason.SCHEDULED, f"Successfully assigned {pod.key} to {node}")
        for watcher in self.watchers.of_bindings:
            watcher.pod_bound(pod)

    def relabel(self, pod: PodState, labels: FrozenMap[str]) -> None:
        """For a pod that holds a node."""
        old, node = pod.shape, pod.node or ""
        self._count(pod, node, -1)
        del old.pods[pod]
        pod.shape = self.shape_of(old.namespace, labels, old.spec, old.owner_selector, is_new=False)
        pod.shape.pods[pod] = None
        self._count(pod, node, 1)
        self.version += 1
        for watcher in self.watchers.of_readiness:  # other budgets may cover it now
            watcher.pod_readiness_changed(pod)

    def set_readiness(
        self,
        pod: PodState,
        *,
        ready: bool,
        serving: bool,
        reason: Reason | None,
        message: str = "",
        cause: str = "",
    ) -> None:
        """`ready` is what the control plane believes, `serving` what is so."""
        if ready != (pod.ready_since is not None):
            pod.ready_since = self.clock.now if ready else None
            pod.unready_since = None if ready else self.clock.now
        pod.serving = serving
        if reason:
            self._changed(pod, reason, message, cause)
        elif pod.owner:
            pod.owner.pod_changed(pod)
        for watcher in self.watchers.of_readiness:
            watcher.pod_readiness_changed(pod)

    def finish(self, pod: PodState) -> None:
        self._end(
            pod, "Succeeded", Reason.POD_COMPLETED, "Its containers have exited with status 0"
        )

    def fail(self, pod: PodState, reason: Reason, message: str, cause: str) -> None:
        self._end(pod, "Failed", reason, message, cause)

    def _end(
        self, pod: PodState, phase: Phase, reason: Reason, message: str, cause: str = ""
    ) -> None:
        if pod.node:
            self._count(pod, pod.node, -1)
        pod.phase, pod.ready_since, pod.serving = phase, None, False
        pod.unready_since = self.clock.now
        pod.ended_by = reason
        self.quotas.count(pod)
        self._changed(pod, reason, message, cause)
        for watcher in self.watchers.of_departures:
            watcher.pod_left(pod)

    def delete_pod(
        self, pod: PodState, reason: Reason, message: str, cause: str = "", grace: int | None = None
    ) -> None:
        """Start its grace period. Its kubelet, if there is one, ends it."""
        if pod.is_terminating or pod.gone:
            return
        if pod.node is None or pod.is_finished:
            self.remove_pod(pod, reason, message, cause)
            return
        for counter in pod.shape.pod_counters:
            if not counter.counts_terminating:
                self.pod_counters.adjust(counter, pod.node, -1)
        if grace is None:
            grace = pod.shape.spec.termination_grace_period_seconds
        pod.deadline, pod.serving = self.clock.now + grace, False
        self._changed(pod, reason, message, cause)
        for watcher in self.watchers.of_deletions:
            watcher.pod_deleted(pod)

    def shorten_grace(self, pod: PodState, grace: int, cause: str) -> None:
        """Of a deleted pod. With 0, the API server removes it, and waits for no kubelet."""
        if pod.gone or pod.deadline is None:
            return
        if not grace:
            message = "Deleted by force, without waiting for its kubelet"
            self.remove_pod(pod, Reason.POD_GONE, message, cause)
        elif self.clock.now + grace < pod.deadline:
            pod.deadline = self.clock.now + grace
            for watcher in self.watchers:
                watcher.pod_grace_shortened(pod)

    def evict(
        self, pod: PodState, reason: Reason, message: str, cause: str, grace: int | None = None
    ) -> str | None:
        """The Eviction API: delete the pod, or return why its budget forbids that."""
        if not (refusal := self.budgets.refusal(pod)):
            self.delete_pod(pod, reason, message, cause, grace)
        return refusal

    def remove_pod(self, pod: PodState, reason: Reason, message: str, cause: str = "") -> None:
        if pod.node:
            del self.pods_on[pod.node][pod]
            if pod.holds_node:
                self._count(pod, pod.node, -1)
        del self.pods[pod.ref], pod.shape.pods[pod]
        pod.gone, pod.serving, pod.ready_since = True, False, None
        pod.ended_by = pod.ended_by or reason
        self.quotas.count(pod)
        self._changed(pod, reason, message, cause)
        for watcher in self.watchers.of_departures:
            watcher.pod_left(pod)
