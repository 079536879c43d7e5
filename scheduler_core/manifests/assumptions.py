"""Assumes the objects that a pasted manifest needs but lacks, and warns of each."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import TypeVar

from scheduler_core.manifests.dump_command import DUMP_COMMAND
from scheduler_core.manifests.problems import Note
from scheduler_core.objects.base import FrozenMap, Origin
from scheduler_core.objects.devices import DeviceClass, ResourceSlice, class_of_driver
from scheduler_core.objects.fleet import brings_ships
from scheduler_core.objects.labels import BETA_OS, HOSTNAME, OS, ZONE
from scheduler_core.objects.meta import ApiObject, Metadata, Ref
from scheduler_core.objects.node_pools import NodePool, Provisioner
from scheduler_core.objects.nodes import (
    DEFAULT_ALLOCATABLE,
    DEFAULT_NODE_GROUP,
    USUAL_DISK,
    Node,
    NodeGroup,
    NodeStatus,
)
from scheduler_core.objects.pods import DEFAULT_SCHEDULER, Pod, PodSpec
from scheduler_core.objects.policies import SYSTEM_PRIORITY_CLASSES, PriorityClass
from scheduler_core.objects.scheduler_config import KubeSchedulerConfiguration
from scheduler_core.objects.selectors import NodeSelector
from scheduler_core.objects.steps import AddNodes, Apply, Entry, Step
from scheduler_core.objects.storage import (
    DEFAULT_CLASS_ANNOTATION,
    ClaimSpec,
    PersistentVolume,
    PersistentVolumeClaim,
    PersistentVolumeSpec,
    StorageClass,
    VolumeNodeAffinity,
)
from scheduler_core.objects.workloads import StatefulSet, Workload

T = TypeVar("T", bound=ApiObject)

ASSUMED_PROVISIONER = "zonal.placement.playground"

_DUMP_NEEDS = {
    "Node": "default nodes are assumed",
    "Pod": "the nodes start empty",
    "Deployment": "replicas are counted from the pods",
    "DaemonSet": "a new node copies the DaemonSet pods of a similar node",
    "PodDisruptionBudget": "no budget limits a drain",
    "PersistentVolume": "no known volume ties a pod to a zone",
    "PriorityClass": "new pods have priority 0",
    "Service": "default spreading is weaker",
}
_DEFAULT_SIZE = "4 CPUs, 16Gi, 110 pods"


def applied(steps: Sequence[Step]) -> list[Entry]:
    return [
        each for step in steps if isinstance(step.action, Apply) for each in step.action.entries
    ]


def _pod_specs_of(entries: Sequence[Entry]) -> Iterator[tuple[PodSpec, Origin | None]]:
    for each, origin in entries:
        if isinstance(each, Pod):
            yield each.spec, origin and origin.below("spec")
        elif isinstance(each, Workload):
            yield each.template.spec, origin and origin.below(*each.template_path, "spec")


def _claims_of(
    entries: Sequence[Entry], pod_specs: Iterable[tuple[PodSpec, Origin | None]]
) -> Iterator[tuple[ClaimSpec, Origin | None]]:
    """The written ones, and those that templates make."""
    for each, origin in entries:
        if isinstance(each, PersistentVolumeClaim):
            yield each.spec, origin
        elif isinstance(each, Workload) and isinstance(built_in := each.built_in, StatefulSet):
            yield from ((claim.spec, origin) for claim in built_in.spec.volume_claim_templates)
    for spec, origin in pod_specs:
        for volume in spec.volumes:
            if volume.ephemeral:
                yield volume.ephemeral.volume_claim_template.spec, origin


class Assumptions:
    """Call `complete`, then read `entries` and `notes`."""

    def __init__(
        self, entries: Sequence[Entry], steps: Sequence[Step], config: KubeSchedulerConfiguration
    ) -> None:
        self.entries = list(entries)
        self.notes: list[Note] = []
        self._at_start, self._steps = entries, steps
        self._schedulers = {each.scheduler_name for each in config.profiles} or {DEFAULT_SCHEDULER}
        self._everything = [*entries, *applied(steps)]
        self._known = {entry.object.ref: entry.object for entry in self._everything}
        self._known |= {each.ref: each for each in SYSTEM_PRIORITY_CLASSES}
        self._said: set[str] = set()

    def complete(self, *, has_managed_groups: bool) -> None:
        self._nodes(has_managed_groups)
        for spec, origin in self._pod_specs:
            self._classes(spec, origin)
        self._running_pods_claims()
        self._storage_classes()
        self._gaps_in_dump()

    def supply_devices(self, groups: Sequence[NodeGroup]) -> None:
        """A driver installs a class of its own name. Without any device, claims are left out."""
        added = (step.action for step in self._steps if isinstance(step.action, AddNodes))
        lists = [*(each.devices for each in groups), *(each.devices or () for each in added)]
        drivers = [each.driver for devices in lists for each in devices]
        written = [each.spec.driver for each, _ in self._all(ResourceSlice)]
        for driver in dict.fromkeys(drivers if self._all(DeviceClass) else [*drivers, *written]):
            if Ref(DeviceClass.__name__, "", driver) not in self._known:
                self._assume(class_of_driver(driver))
                if driver in written:
                    self._note(None, f"there is no DeviceClass, so one named {driver} is assumed")
        for spec, origin in () if drivers or written else self._pod_specs:
            if spec.resource_claims:
                message = (
                    "devices are not modelled without a ResourceSlice or a node group's devices"
                )
                self._note(
                    origin and origin.below("resourceClaims"),
                    f"{message}, so resource claims are assumed to fit on any node",
                )

    def _note(self, origin: Origin | None, message: str) -> None:
        if message not in self._said:
            self._said.add(message)
            self.notes.append(Note(origin, message))

    def _assume(self, assumed: ApiObject) -> None:
        self._known[assumed.ref] = assumed
        self.entries.append(Entry(assumed))

    def _all(self, kind: type[T]) -> list[tuple[T, Origin | None]]:
        if not any(issubclass(each, kind) for each in self._kinds):
            return []
        return [(each, origin) for each, origin in self._everything if isinstance(each, kind)]

    @cached_property
    def _kinds(self) -> set[type]:
        return {type(each) for each, _ in self._everything}

    @cached_property
    def _pod_specs(self) -> list[tuple[PodSpec, Origin | None]]:
        return list(_pod_specs_of(self._everything))

    def _gaps_in_dump(self) -> None:
        """Warn of the kinds that a dump lacks: without them, results look better than they are."""
        written = [each for each, origin in self.entries if origin]
        if any(each.metadata.creation_timestamp for each in written):
            kinds = {each.ref.kind for each in written}
            if gaps := [
                f"no {kind} ({loss})" for kind, loss in _DUMP_NEEDS.items() if kind not in kinds
            ]:
                self._note(
                    None,
                    f"this dump has {', '.join(gaps)}; for a complete dump, run: {DUMP_COMMAND}",
                )

    def _nodes(self, has_managed_groups: bool) -> None:
        for index, (node, origin) in enumerate(self.entries):
            if isinstance(node, Node) and (
                lacking := DEFAULT_ALLOCATABLE.keys() - node.allocatable
            ):
                usual = (
                    DEFAULT_ALLOCATABLE if node.allocatable else DEFAULT_ALLOCATABLE | USUAL_DISK
                )
                room = FrozenMap(usual | node.allocatable)
                sized = replace(node, status=replace(node.status, allocatable=room))
                self.entries[index] = Entry(sized, origin)
                names = ", ".join(sorted(lacking))
                self._note(
                    origin, f"nodes with no allocatable {names} get it from: {_DEFAULT_SIZE}"
                )
        provisioned = any(isinstance(step.action, AddNodes) for step in self._steps)
        provisioned |= has_managed_groups or bool(self._all(NodePool) or self._all(Provisioner))
        if not self._all(Node) and not provisioned and not brings_ships(self.entries):
            for node in DEFAULT_NODE_GROUP.nodes():
                self._assume(node)
            self._note(
                None, f"there are no nodes, so six are assumed in three zones: {_DEFAULT_SIZE}"
            )
        # A pod that a step creates proves no node: it may name a later one, or none that exists.
        at_start = {each.ref for each, _ in self.entries}
        for pod, origin in self._all(Pod):
            name = pod.spec.node_name if pod.status.phase or pod.ref in at_start else ""
            if name and Ref("Node", "", name) not in self._known:
                labels = FrozenMap({HOSTNAME: name, OS: "linux", BETA_OS: "linux"})
                status = NodeStatus(allocatable=FrozenMap(DEFAULT_ALLOCATABLE | USUAL_DISK))
                self._assume(Node(metadata=Metadata(name=name, labels=labels), status=status))
                message = f"the node {name} is not here, so it is assumed: {_DEFAULT_SIZE}"
                self._note(origin and origin.below("spec", "nodeName"), message)

    @cached_property
    def _stated_priorities(self) -> dict[str, int]:
        """By class: the first priority that a pod of that class states."""
        specs = reversed([spec for spec, _ in self._pod_specs])
        return {spec.priority_class_name: spec.priority for spec in specs if spec.priority}

    def _classes(self, spec: PodSpec, origin: Origin | None) -> None:
        def note(field: str, message: str) -> None:
            self._note(origin and origin.below(field), message)

        name = spec.priority_class_name
        if name and Ref("PriorityClass", "", name) not in self._known:
            value = self._stated_priorities.get(name, 0)
            self._assume(PriorityClass(metadata=Metadata(name=name), value=value))
            note("priorityClassName", f"the PriorityClass {name} is not here; {value} is assumed")
        name = spec.runtime_class_name
        if name and Ref("RuntimeClass", "", name) not in self._known:
            note("runtimeClassName", f"the RuntimeClass {name} is not here, so it adds nothing")
        if not spec.node_name and spec.scheduler_name not in self._schedulers:
            name = spec.scheduler_name
            if name != DEFAULT_SCHEDULER:
                message = f"no profile is named {name}, so its pods stay Pending; add a "
                note("schedulerName", message + "KubeSchedulerConfiguration with that profile")
            else:
                note("schedulerName", f"no profile is named {name}; the default profile is assumed")

    def _running_pods_claims(self) -> None:
        """A running pod proves that its claims are bound, and shows where."""
        zones: dict[Ref, list[str | None]] = defaultdict(list)
        origins: dict[Ref, Origin | None] = {}
        for pod, origin in self._all(Pod):
            node = self._known.get(Ref("Node", "", pod.spec.node_name))
            for volume in pod.spec.volumes:
                if node and volume.persistent_volume_claim:
                    name = volume.persistent_volume_claim.claim_name
                    ref = Ref("PersistentVolumeClaim", pod.namespace, name)
                    zones[ref].append(node.metadata.labels.get(ZONE))
                    origins.setdefault(ref, origin)
        claims = self._all(PersistentVolumeClaim)
        for ref in [each for each in zones if each not in self._known]:
            spec = ClaimSpec(volume_name=f"pv-{ref.namespace}-{ref.name}", storage_class_name="")
            metadata = Metadata(name=ref.name, namespace=ref.namespace)
            claims.append((PersistentVolumeClaim(metadata=metadata, spec=spec), origins[ref]))
            self._assume(claims[-1][0])
        for claim, origin in claims:
            name = claim.spec.volume_name
            if name and Ref("PersistentVolume", "", name) not in self._known:
                places = set(zones.get(claim.ref, ()))
                zone = places.pop() if len(places) == 1 else None
                reach = VolumeNodeAffinity(
                    required=NodeSelector.on_label(ZONE, zone) if zone else None
                )
                placed = PersistentVolumeSpec(node_affinity=reach)
                self._assume(PersistentVolume(metadata=Metadata(name=name), spec=placed))
                where = f"in {zone}" if zone else "reachable from every node"
                self._note(origin, f"the volume of the claim {claim.name} is assumed, {where}")

    def _before_any_class(self) -> list[Entry]:
        """What is created while there is no StorageClass. A later one cannot change the past."""
        found: list[Entry] = []
        steps = sorted(self._steps, key=lambda step: step.at)
        for batch in (self._at_start, *(applied([step]) for step in steps)):
            if any(isinstance(each, StorageClass) for each, _ in batch):
                break
            found += batch
        return found

    def _storage_classes(self) -> None:
        # A class that only labels hand-made volumes needs no object.
        static = {volume.spec.storage_class_name for volume, _ in self._all(PersistentVolume)}
        early = [] if "" in static else self._before_any_class()
        for claim, origin in _claims_of(early, _pod_specs_of(early)):
            if claim.storage_class_name is None and not claim.volume_name:
                if "default" not in static:
                    self._assume_class("default", origin, is_default=True)
                break
        for claim, origin in _claims_of(self._everything, self._pod_specs):
            name = claim.storage_class_name
            known = name in static or Ref("StorageClass", "", name or "") in self._known
            if name and not known and not claim.volume_name:
                self._assume_class(name, origin, is_default=False)

    def _assume_class(self, name: str, origin: Origin | None, *, is_default: bool) -> None:
        annotations = FrozenMap({DEFAULT_CLASS_ANNOTATION: "true"} if is_default else {})
        self._assume(
            StorageClass(
                metadata=Metadata(name=name, annotations=annotations),
                provisioner=ASSUMED_PROVISIONER,
                volume_binding_mode="WaitForFirstConsumer",
            )
        )
        message = f"the StorageClass {name} is not here; it is assumed to make each volume "
        self._note(origin, message + "in the zone of its first pod")
