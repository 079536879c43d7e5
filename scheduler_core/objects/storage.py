"""Volumes, claims, and the classes and drivers behind them."""

from typing import Annotated, Literal

from pydantic import Field

from scheduler_core.objects.base import Count, Flag, Model, model, words
from scheduler_core.objects.meta import DEFAULT_NAMESPACE, ApiObject, Metadata
from scheduler_core.objects.quantities import NO_RESOURCES, ResourceList
from scheduler_core.objects.selectors import LabelSelector, NodeSelector

NO_PROVISIONER = "kubernetes.io/no-provisioner"
DEFAULT_CLASS_ANNOTATION = "storageclass.kubernetes.io/is-default-class"

AccessMode = Literal["ReadWriteOnce", "ReadOnlyMany", "ReadWriteMany", "ReadWriteOncePod"]


@model
class StorageRequest(Model):
    requests: ResourceList = NO_RESOURCES


@model
class ClaimSpec(Model):
    access_modes: tuple[AccessMode, ...] = ()
    resources: StorageRequest = StorageRequest()
    storage_class_name: str | None = None
    volume_name: str = ""
    volume_mode: str = "Filesystem"
    selector: LabelSelector | None = None

    @property
    def size(self) -> int:
        return self.resources.requests.get("storage", 0)


@model
class StoragePhase(Model):
    phase: str = ""


@model
class PersistentVolumeClaim(ApiObject):
    spec: ClaimSpec = ClaimSpec()
    status: StoragePhase = StoragePhase()


@model
class ClaimTemplate(Model):
    metadata: Metadata = Metadata()
    spec: ClaimSpec = ClaimSpec()


@model
class ClaimReference(Model):
    namespace: str = DEFAULT_NAMESPACE
    name: str = ""


@model
class CsiSource(Model):
    driver: str
    volume_handle: str = ""


@model
class VolumeNodeAffinity(Model):
    closed = True

    required: NodeSelector | None = None


@model
class PersistentVolumeSpec(Model):
    capacity: ResourceList = NO_RESOURCES
    access_modes: tuple[AccessMode, ...] = ()
    storage_class_name: str = ""
    volume_mode: str = "Filesystem"
    claim_ref: ClaimReference | None = None
    csi: CsiSource | None = None
    node_affinity: VolumeNodeAffinity = VolumeNodeAffinity()


@model
class PersistentVolume(ApiObject):
    namespaced = False

    spec: PersistentVolumeSpec = PersistentVolumeSpec()
    status: StoragePhase = StoragePhase()

    @property
    def size(self) -> int:
        return self.spec.capacity.get("storage", 0)


@model
class TopologyRequirement(Model):
    closed = True

    key: str
    values: tuple[str, ...]


@model
class TopologyTerm(Model):
    closed = True

    match_label_expressions: tuple[TopologyRequirement, ...] = ()


@model
class StorageClass(ApiObject):
    namespaced = False

    provisioner: str
    volume_binding_mode: Literal["Immediate", "WaitForFirstConsumer"] = "Immediate"
    allowed_topologies: tuple[TopologyTerm, ...] = ()

    @property
    def is_default(self) -> bool:
        annotations = self.metadata.annotations
        beta = annotations.get("storageclass.beta.kubernetes.io/is-default-class", "")
        return annotations.get(DEFAULT_CLASS_ANNOTATION, beta).lower() == "true"

    @property
    def waits(self) -> bool:
        return self.volume_binding_mode == "WaitForFirstConsumer"


@model
class VolumeAllowance(Model):
    count: Count | None = None


@model
class CsiNodeDriver(Model):
    name: str
    allocatable: VolumeAllowance = VolumeAllowance()


@model
class CsiNodeSpec(Model):
    drivers: tuple[CsiNodeDriver, ...] = ()


@model
class CSINode(ApiObject):
    namespaced = False

    spec: CsiNodeSpec = CsiNodeSpec()


@model
class ClaimSource(Model):
    claim_name: str


@model
class EphemeralSource(Model):
    volume_claim_template: ClaimTemplate


@model
class LocalSource(Model):
    """An emptyDir or a hostPath: only its presence matters."""


@model
class DiskSource(Model):
    """A disk named in the pod itself. Each kind has its own word for the disk's name."""

    pd_name: str = ""
    volume_id: Annotated[str, Field(alias="volumeID")] = ""
    iqn: str = ""
    pool: str = ""
    image: str = ""
    read_only: Flag = False


@model
class Volume(Model):
    passed_over = words("azureDisk photonPersistentDisk")

    name: str
    persistent_volume_claim: ClaimSource | None = None
    ephemeral: EphemeralSource | None = None
    empty_dir: LocalSource | None = None
    host_path: LocalSource | None = None
    gce_persistent_disk: DiskSource | None = None
    aws_elastic_block_store: DiskSource | None = None
    iscsi: DiskSource | None = None
    rbd: DiskSource | None = None
