"""The ResourceClaim controller: a claim gives its devices back when its last pod has left."""

from collections import defaultdict
from dataclasses import replace

from scheduler_core.cluster.clock import Phase
from scheduler_core.cluster.devices import DeviceId
from scheduler_core.cluster.events import NodeEvent, Reason
from scheduler_core.cluster.nodes import NodeState
from scheduler_core.cluster.pods import PodState
from scheduler_core.cluster.state import Cluster, NodeChange, Watcher
from scheduler_core.objects.devices import ResourceClaim, ResourceSlice
from scheduler_core.objects.meta import Ref
from scheduler_core.objects.pods import Pod, PodClaim, PodSpec
from scheduler_core.scheduler.plugins.dynamic_resources import reserve_devices
from scheduler_core.scheduler.wording import plural


def with_generated_claims(cluster: Cluster, pod: Pod, spec: PodSpec) -> PodSpec:
    """A pasted pod's status names the claims that were made for it from templates."""
    made = {
        each.name: each
        for each in pod.status.resource_claim_statuses
        if cluster.store.get(ResourceClaim, each.resource_claim_name, pod.namespace)
    }
    entries: tuple[PodClaim, ...] = tuple(
        made.get(each.name, each) for each in spec.resource_claims
    )
    return replace(spec, resource_claims=entries)


class ResourceClaimController(Watcher):
    def __init__(self, cluster: Cluster) -> None:
        self._cluster, self._devices = cluster, cluster.devices
        self._seen: set[Ref] = set()
        self._unannounced: dict[Ref, None] = {}
        """The claims whose devices no pod event shows, as the scheduler did not allocate them."""
        self._is_due = False
        cluster.watchers.append(self)

    def object_changed(self, ref: Ref) -> None:
        """A written claim starts with the devices and the pods that its status lists."""
        if ref.kind == ResourceSlice.__name__:
            self._show_devices()
        if ref in self._unannounced or ref.kind == ResourceSlice.__name__:
            self._request_showing()
        if ref.kind != ResourceClaim.__name__:
            return
        if not (claim := self._cluster.store.get(ResourceClaim, ref.name, ref.namespace)):
            self._seen.discard(ref)
            if not self._devices.users.get(ref):
                self._devices.deallocate(ref)
        elif ref not in self._seen:
            self._seen.add(ref)
            if claim.status.allocation:
                self._devices.allocate(ref, claim.status.allocation)
                self._devices.users[ref] = {each.name for each in claim.status.reserved_for}
                self._request_showing(ref)

    def node_changed(self, node: NodeState, change: NodeChange) -> None:
        if change & NodeChange.ADDED:
            self._request_showing()

    def _request_showing(self, *claims: Ref) -> None:
        self._unannounced |= dict.fromkeys(claims)
        if self._unannounced and not self._is_due:
            self._is_due = True
            self._cluster.clock.after(0, Phase.NODES, self._show_holders)

    def _show_holders(self) -> None:
        """It changes nothing for the cluster, so no watcher is told."""
        cluster, devices, self._is_due = self._cluster, self._devices, False
        self._unannounced = {ref: None for ref in self._unannounced if ref in devices.allocations}
        holders = defaultdict[DeviceId, list[str]](list)
        for ref in self._unannounced:
            for each in devices.allocations[ref].devices.results:
                if not each.admin_access:
                    holders[DeviceId(each.driver, each.pool, each.device)] += devices.users_of(ref)
        for node in cluster.nodes:
            ids = devices.ids_on(node) if node.devices else ()
            held = tuple((each.name, holder) for each in ids for holder in holders.get(each, ()))
            if held != node.held:
                node.held, message = held, f"The holders of the devices of {node.name} are updated"
                cluster.log.events.append(
                    NodeEvent(
                        cluster.clock.now, Reason.NODE_UPDATED, node.ref, message, node.view()
                    )
                )

    def _show_devices(self) -> None:
        for node in self._cluster.nodes:
            if (names := self._devices.names_on(node)) != node.devices:
                node.devices, message = (
                    names,
                    f"Node {node.name} has {plural(len(names), 'device')}",
                )
                self._cluster.node_changed(node, NodeChange.ROOM, Reason.NODE_UPDATED, message)

    def pod_added_on_node(self, pod: PodState) -> None:
        slot = self._cluster.nodes.slots.get(pod.node or "")
        if pod.shape.spec.resource_claims and pod.holds_node and slot is not None:
            reserve_devices(self._cluster, pod, slot)
            self._request_showing(*pod.resource_claims)

    def pod_left(self, pod: PodState) -> None:
        claims, pod.resource_claims = pod.resource_claims, ()
        for ref in claims:
            self._devices.users[ref].discard(pod.name)
            if ref in self._unannounced:
                self._request_showing()
            if not self._devices.users[ref]:
                self._devices.deallocate(ref)
                self._cluster.object_changed(ref)
