"""The attach/detach controller: a ReadWriteOnce disk is attached to one node at a time.

A disk stays on its node while a pod there needs it. After that it is detached as soon as the
kubelet has unmounted it. A kubelet that is down unmounts nothing, so the disk is then detached by
force: after six minutes, or at once if the node is out of service.
"""

from collections.abc import Callable
from dataclasses import dataclass, field

from scheduler_core.cluster.clock import Phase, Timer
from scheduler_core.cluster.events import Reason
from scheduler_core.cluster.nodes import NodeState
from scheduler_core.cluster.pods import DiskWait, PodState
from scheduler_core.cluster.state import Cluster, NodeChange, Watcher
from scheduler_core.objects.meta import Ref
from scheduler_core.objects.taints import OUT_OF_SERVICE

MAX_WAIT_FOR_UNMOUNT = 360
_UP_OR_DOWN = NodeChange.REPORTING | NodeChange.REMOVED


@dataclass(eq=False)
class _Disk:
    volume: str
    claim: Ref
    node: str | None = None
    is_mounted: bool = False
    pods: dict[PodState, None] = field(default_factory=dict)
    """The bound pods that use it, on any node."""
    forced_detach: Timer | None = None


def _needs_disks(pod: PodState) -> bool:
    """A deleted pod needs its disks for as long as its containers are believed to run."""
    return pod.holds_node and not (pod.is_terminating and pod.phase == "Pending")


def _is_fenced(node: NodeState) -> bool:
    return any(each.key == OUT_OF_SERVICE for each in node.taints)


class AttachDetach(Watcher):
    """It must watch the cluster before the kubelets do, as they read `PodState.disk_wait`."""

    def __init__(self, cluster: Cluster, on_change: Callable[[PodState], None]) -> None:
        self.cluster, self._on_change = cluster, on_change
        self._disks: dict[str, _Disk] = {}
        self._node_of: dict[str, str] = {}
        """By volume, so that a node's disks are found without a look at each disk."""
        self._of_pod: dict[PodState, list[_Disk]] = {}
        cluster.watchers.append(self)

    def pod_bound(self, pod: PodState) -> None:
        if not (pod.shape.claims and pod.node and pod.holds_node):
            return
        storage = self.cluster.storage
        disks = self._of_pod[pod] = [
            self._disks.setdefault(name := claim.spec.volume_name, _Disk(name, claim.ref))
            for claim in storage.claims_of(pod.shape)
            if storage.attaches_to_one_node(claim)
        ]
        for disk in disks:
            disk.pods[pod] = None
            if pod.phase != "Pending":  # a pasted pod that runs shows where the disk is
                disk.node, disk.is_mounted = pod.node, True
        for disk in disks:
            self._sync(disk)

    pod_added_on_node = pod_bound

    def pod_deleted(self, pod: PodState) -> None:
        if not _needs_disks(pod):
            self.pod_left(pod)

    def pod_left(self, pod: PodState) -> None:
        pod.disk_wait = None
        for disk in self._of_pod.pop(pod, ()):
            del disk.pods[pod]
            self._sync(disk)

    def node_changed(self, node: NodeState, change: NodeChange) -> None:
        if change & _UP_OR_DOWN or (change & NodeChange.TAINTED and _is_fenced(node)):
            name = node.name
            for volume in [each for each, holder in self._node_of.items() if holder == name]:
                self._sync(self._disks[volume])

    def _is_up(self, name: str) -> bool:
        return (node := self.cluster.nodes.by_name.get(name)) is not None and node.reporting

    def _may_detach(self, disk: _Disk, name: str) -> bool:
        node = self.cluster.nodes.by_name.get(name)
        return (node is not None and _is_fenced(node)) or not disk.is_mounted or self._is_up(name)

    def _sync(self, disk: _Disk) -> None:
        clock = self.cluster.clock
        is_unused = disk.node and all(pod.node != disk.node for pod in disk.pods)
        if disk.node and is_unused and not self._may_detach(disk, disk.node):
            wording = "the volume {0.volume} is detached by force"
            disk.forced_detach = disk.forced_detach or clock.after(
                MAX_WAIT_FOR_UNMOUNT, Phase.NODES, self._force_detach, disk, wording=wording
            )
        else:
            clock.cancel(disk.forced_detach)
            disk.forced_detach = None
            if is_unused or not disk.node:
                disk.node, disk.is_mounted = next((pod.node for pod in disk.pods), None), False
        if disk.node:
            disk.is_mounted |= self._is_up(disk.node)
            self._node_of[disk.volume] = disk.node
        else:
            del self._disks[disk.volume], self._node_of[disk.volume]
        for pod in disk.pods:
            if pod.phase == "Pending":
                self._update_wait(pod)

    def _force_detach(self, disk: _Disk) -> None:
        message = (
            f"The disk of the claim {disk.claim.name} is detached from {disk.node} by force: "
            "no kubelet has unmounted it for 6 minutes"
        )
        self.cluster.notice(Reason.FORCE_DETACHED, disk.claim, message)
        disk.is_mounted = False
        self._sync(disk)

    def _update_wait(self, pod: PodState) -> None:
        elsewhere = (each for each in self._of_pod[pod] if each.node not in (None, pod.node))
        disk, wait = next(elsewhere, None), None
        if disk and disk.node:
            user = next((each.ref for each in disk.pods if each.node == disk.node), None)
            wait = DiskWait(disk.claim, disk.volume, disk.node, user, self._is_up(disk.node))
        if wait == pod.disk_wait:
            return
        pod.disk_wait, pod.is_stalled = wait, False
        if wait:
            self.cluster.report(pod, Reason.FAILED_ATTACH, wait.message, wait.cause)
        else:
            cause = f"its disk is now attached to {pod.node}"
            self.cluster.report(pod, Reason.ATTACHED, "AttachVolume.Attach succeeded", cause)
        self._on_change(pod)
