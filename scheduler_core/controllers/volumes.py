"""The volume controllers: they bind or provision claims at once, and hold a used claim back."""

import re
from dataclasses import replace

from scheduler_core.cluster.clock import Phase
from scheduler_core.cluster.events import Reason
from scheduler_core.cluster.nodes import NodeState
from scheduler_core.cluster.pods import ClaimUse, PodState
from scheduler_core.cluster.state import Cluster, NodeChange, Watcher
from scheduler_core.cluster.storage import allowed_nodes
from scheduler_core.objects.meta import Metadata, Ref
from scheduler_core.objects.pods import PodSpec
from scheduler_core.objects.storage import (
    NO_PROVISIONER,
    ClaimSource,
    ClaimTemplate,
    PersistentVolumeClaim,
    Volume,
)

CLAIM = PersistentVolumeClaim.__name__


def claim_volume(cluster: Cluster, volume: str, use: ClaimUse, template: ClaimTemplate) -> Volume:
    """A volume for the claim, which is made from the template unless it exists."""
    if not cluster.storage.claim(use):
        metadata = Metadata(name=use.name, namespace=use.namespace)
        cluster.put(PersistentVolumeClaim(metadata=metadata, spec=template.spec))
    return Volume(name=volume, persistent_volume_claim=ClaimSource(claim_name=use.name))


def with_ephemeral_claims(cluster: Cluster, pod: Ref, spec: PodSpec) -> PodSpec:
    """Each ephemeral volume becomes a claim named after the pod."""
    volumes = []
    for volume in spec.volumes:
        if volume.ephemeral:
            use = ClaimUse(pod.namespace, f"{pod.name}-{volume.name}")
            made = claim_volume(cluster, volume.name, use, volume.ephemeral.volume_claim_template)
            volume = replace(made, ephemeral=volume.ephemeral)
        volumes.append(volume)
    return replace(spec, volumes=tuple(volumes))


def delete_claim(cluster: Cluster, use: ClaimUse) -> bool:
    """Mark it; it goes once no bound pod uses it."""
    if claim := cluster.storage.claim(use):
        metadata = replace(claim.metadata, deletion_timestamp=cluster.epoch)
        cluster.put(replace(claim, metadata=metadata))
    return claim is not None


class VolumeController(Watcher):
    def __init__(self, cluster: Cluster) -> None:
        self.cluster = cluster
        self._unsettled: dict[ClaimUse, None] = {}
        self._is_due = False
        cluster.watchers.append(self)

    def object_changed(self, ref: Ref) -> None:
        if ref.kind == CLAIM:
            self._unsettled[ClaimUse(ref.namespace, ref.name)] = None
        elif ref.kind in ("PersistentVolume", "StorageClass"):
            for claim in self.cluster.store.all(PersistentVolumeClaim) if not self._is_due else ():
                self._unsettled[ClaimUse(claim.namespace, claim.name)] = None
        self._stir()

    def node_changed(self, node: NodeState, change: NodeChange) -> None:
        if change & (NodeChange.ADDED | NodeChange.LABELS):
            self._stir()

    def pod_left(self, pod: PodState) -> None:
        if pod.shape.claims:
            for volume in pod.shape.spec.volumes:
                if pod.gone and volume.ephemeral and (source := volume.persistent_volume_claim):
                    use = ClaimUse(pod.ref.namespace, source.claim_name)
                    self.cluster.storage.claim_removed(use)
            self._stir()

    def _stir(self) -> None:
        if self._unsettled and not self._is_due:
            self._is_due = True
            self.cluster.clock.after(0, Phase.NODES, self._sync)

    def _sync(self) -> None:
        for use in list(self._unsettled):
            claim = self.cluster.storage.claim(use)
            if claim is None or self._settle(use, claim):
                del self._unsettled[use]
        self._is_due = False

    def _settle(self, use: ClaimUse, claim: PersistentVolumeClaim) -> bool:
        cluster, storage = self.cluster, self.cluster.storage
        if claim.metadata.deletion_timestamp is not None:
            if cluster.tallies.marked(use).on_node:
                return False
            storage.claim_removed(use)
        elif claim.spec.volume_name:
            if volume := storage.volume_of(claim):
                storage.reserve(volume)
            return True
        elif storage.waits_for_pod(claim) and not storage.promised_to(claim):
            return True
        elif candidates := storage.candidates(claim):
            storage.bind(claim, candidates[0])
        elif not self._provision(claim):
            return False
        cluster.object_changed(claim.ref)
        return True

    def _provision(self, claim: PersistentVolumeClaim) -> bool:
        """With no pod to go by, the zone is chance; a StatefulSet's claims take zones in turn."""
        cluster = self.cluster
        storage_class = cluster.storage.class_of(claim)
        if storage_class is None or storage_class.provisioner == NO_PROVISIONER:
            return False
        slots = cluster.masks.matching(allowed_nodes(storage_class)).nonzero()[0]
        by_zone = {node.zone: node for node in (cluster.nodes.in_order[slot] for slot in slots)}
        if not by_zone:
            return False
        numbered = re.fullmatch(r"(?:.*-)?(.+)-([0-9]{1,9})", claim.name)
        turn = (
            cluster.luck(numbered[1]) + int(numbered[2]) if numbered else cluster.luck(claim.name)
        )
        place = cluster.storage.provision(
            claim, storage_class, list(by_zone.values())[turn % len(by_zone)]
        )
        cluster.notice(
            Reason.PROVISIONED, claim.ref, f"The claim {claim.name} gets a volume {place}"
        )
        return True
