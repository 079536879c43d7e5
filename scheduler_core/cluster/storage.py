"""Which claim has which volume, and which volumes are attached where."""

from collections import Counter, defaultdict
from dataclasses import replace
from typing import NamedTuple

from scheduler_core.cluster.nodes import NodeState
from scheduler_core.cluster.pods import ClaimUse, PodShape, PodState
from scheduler_core.cluster.store import ObjectStore
from scheduler_core.cluster.tallies import Tallies, Tally
from scheduler_core.objects.labels import HOSTNAME, ZONE
from scheduler_core.objects.meta import Metadata
from scheduler_core.objects.selectors import NodeSelector, NodeSelectorTerm, Requirement
from scheduler_core.objects.storage import (
    ClaimReference,
    CsiSource,
    PersistentVolume,
    PersistentVolumeClaim,
    PersistentVolumeSpec,
    StorageClass,
    VolumeNodeAffinity,
)

# Provisioners whose volumes are a folder or a disk of one node.
_NODE_LOCAL = ("rancher.io/local-path", "openebs.io/local", "topolvm.io", "hostpath.csi.k8s.io")


class Attachment(NamedTuple):
    driver: str
    volume: str


class Storage:
    def __init__(self, store: ObjectStore, tallies: Tallies) -> None:
        self._store = store
        self._tallies = tallies
        self._free: dict[str, dict[str, PersistentVolume]] = defaultdict(dict)
        self._promised: dict[ClaimUse, str] = {}
        self.attached: dict[str, Tally] = defaultdict(Tally)
        """By driver, the distinct volumes on each node."""
        self.users: dict[Attachment, Counter[str]] = defaultdict(Counter)
        self.held: dict[PodState, list[Attachment]] = {}

    def volume_added(self, volume: PersistentVolume) -> None:
        self._store.put(volume)
        if reference := volume.spec.claim_ref:
            self._promised[ClaimUse(reference.namespace, reference.name)] = volume.name
        elif volume.status.phase in ("", "Available", "Pending"):
            self._free[volume.spec.storage_class_name][volume.name] = volume

    def claim_added(self, claim: PersistentVolumeClaim) -> None:
        if (
            earlier := self.claim(ClaimUse(claim.namespace, claim.name))
        ) and not claim.spec.volume_name:
            claim = replace(claim, spec=replace(claim.spec, volume_name=earlier.spec.volume_name))
        self._store.put(claim)
        if claim.spec.volume_name and (volume := self.volume_of(claim)):
            self.bind(claim, volume)

    def claim_removed(self, use: ClaimUse) -> None:
        """Its volume is released, and serves no other claim."""
        self._promised.pop(use, None)
        if claim := self.claim(use):
            self._store.discard(claim.ref)

    def claim(self, use: ClaimUse) -> PersistentVolumeClaim | None:
        return self._store.get(PersistentVolumeClaim, use.name, use.namespace)

    def claims_of(self, shape: PodShape) -> list[PersistentVolumeClaim]:
        return [claim for use in dict.fromkeys(shape.claims) if (claim := self.claim(use))]

    def volume_of(self, claim: PersistentVolumeClaim) -> PersistentVolume | None:
        return self._store.get(PersistentVolume, claim.spec.volume_name)

    def class_name_of(self, claim: PersistentVolumeClaim) -> str:
        if claim.spec.storage_class_name is not None:
            return claim.spec.storage_class_name
        defaults = [each.name for each in self._store.all(StorageClass) if each.is_default]
        return defaults[-1] if defaults else ""

    def class_of(self, claim: PersistentVolumeClaim) -> StorageClass | None:
        return self._store.get(StorageClass, self.class_name_of(claim))

    def waits_for_pod(self, claim: PersistentVolumeClaim) -> bool:
        storage_class = self.class_of(claim)
        return storage_class is not None and storage_class.waits

    def promised_to(self, claim: PersistentVolumeClaim) -> PersistentVolume | None:
        name = self._promised.get(ClaimUse(claim.namespace, claim.name), "")
        volume = self._store.get(PersistentVolume, name)
        return volume if volume and volume.size >= claim.spec.size else None

    def candidates(self, claim: PersistentVolumeClaim) -> list[PersistentVolume]:
        """The existing volumes that could serve it, the smallest first."""
        if promised := self.promised_to(claim):
            return [promised]
        wanted = claim.spec
        fitting = [
            volume
            for volume in self._free[self.class_name_of(claim)].values()
            if self._store.get(PersistentVolume, volume.name) is volume
            and volume.size >= wanted.size
            and volume.spec.volume_mode == wanted.volume_mode
            and set(wanted.access_modes) <= set(volume.spec.access_modes)
            and (wanted.selector is None or wanted.selector.matches(volume.metadata.labels))
        ]
        return sorted(fitting, key=lambda volume: volume.size)

    def reserve(self, volume: PersistentVolume) -> None:
        self._free[volume.spec.storage_class_name].pop(volume.name, None)

    def bind(self, claim: PersistentVolumeClaim, volume: PersistentVolume) -> None:
        self.reserve(volume)
        self._store.put(replace(claim, spec=replace(claim.spec, volume_name=volume.name)))

    def provision(
        self, claim: PersistentVolumeClaim, storage_class: StorageClass, node: NodeState
    ) -> str:
        """Make the claim a volume within reach of the node. Returns where it is, in words."""
        is_shared = bool({"ReadWriteMany", "ReadOnlyMany"} & set(claim.spec.access_modes))
        key = HOSTNAME if storage_class.provisioner in _NODE_LOCAL else ZONE
        place = None if is_shared else node.labels.get(key)
        name = f"pvc-{claim.namespace}-{claim.name}"
        spec = PersistentVolumeSpec(
            capacity=claim.spec.resources.requests,
            access_modes=claim.spec.access_modes,
            storage_class_name=storage_class.name,
            claim_ref=ClaimReference(namespace=claim.namespace, name=claim.name),
            csi=CsiSource(driver=storage_class.provisioner, volume_handle=name),
            node_affinity=VolumeNodeAffinity(
                required=NodeSelector.on_label(key, place) if place else None
            ),
        )
        volume = PersistentVolume(metadata=Metadata(name=name), spec=spec)
        self.volume_added(volume)
        self.bind(claim, volume)
        return f"in {place}" if place else "within reach of every node"

    def attachments(self, shape: PodShape) -> list[Attachment]:
        """The CSI volumes that its pods need attached, those not yet made included."""
        found = []
        for claim in self.claims_of(shape):
            if volume := self.volume_of(claim):
                if csi := volume.spec.csi:
                    found.append(Attachment(csi.driver, csi.volume_handle or volume.name))
            elif storage_class := self.class_of(claim):
                found.append(Attachment(storage_class.provisioner, str(claim.ref)))
        return list(dict.fromkeys(found))

    def count(self, pod: PodState, node: str, change: int) -> None:
        if change > 0:
            self.held[pod] = self.attachments(pod.shape)
        for attachment in self.held[pod] if change > 0 else self.held.pop(pod):
            users = self.users[attachment]
            users[node] += change
            if users[node] == max(change, 0):  # the first user came, or the last one went
                self._tallies.adjust(self.attached[attachment.driver], node, change)


def allowed_nodes(storage_class: StorageClass) -> NodeSelector | None:
    """Its allowedTopologies; None if it has none."""
    terms = tuple(
        NodeSelectorTerm(
            match_expressions=tuple(
                Requirement(key=each.key, operator="In", values=each.values)
                for each in term.match_label_expressions
            )
        )
        for term in storage_class.allowed_topologies
    )
    return NodeSelector(node_selector_terms=terms) if terms else None
