"""The pod garbage collector: it removes the pods that no kubelet will."""

from scheduler_core.cluster.clock import Phase
from scheduler_core.cluster.events import Reason
from scheduler_core.cluster.nodes import NodeState
from scheduler_core.cluster.pods import PodState
from scheduler_core.cluster.state import Cluster, NodeChange, Watcher
from scheduler_core.objects.taints import OUT_OF_SERVICE

# It looks every 20 s, and first leaves a missing node 40 s to come back. These are the mean waits.
ORPHAN_DELAY = 60
OUT_OF_SERVICE_DELAY = 10


def _is_out_of_service(node: NodeState) -> bool:
    return not node.ready and any(taint.key == OUT_OF_SERVICE for taint in node.taints)


class PodGarbageCollector(Watcher):
    def __init__(self, cluster: Cluster) -> None:
        self.cluster = cluster
        self._due: set[str] = set()
        cluster.watchers.append(self)

    def node_changed(self, node: NodeState, change: NodeChange) -> None:
        self._check_node(node.name)

    def pod_deleted(self, pod: PodState) -> None:
        if pod.node:
            self._check_node(pod.node)

    pod_added_on_node = pod_deleted

    def _check_node(self, name: str) -> None:
        node = self.cluster.nodes.by_name.get(name)
        if node is None or _is_out_of_service(node):
            key = f"{name}/{node is None}"
            if key not in self._due and self.cluster.pods_on[name]:
                self._due.add(key)
                delay = OUT_OF_SERVICE_DELAY if node else ORPHAN_DELAY
                self.cluster.clock.after(delay, Phase.NODES, self._collect, name, node is None)

    def _collect(self, name: str, as_orphans: bool) -> None:
        self._due.remove(f"{name}/{as_orphans}")
        node, pods = self.cluster.nodes.by_name.get(name), list(self.cluster.pods_on[name])
        if as_orphans and node is None:
            cause = f"its node {name} no longer exists"
        elif node and _is_out_of_service(node):
            cause, pods = f"{name} is out of service", [pod for pod in pods if pod.is_terminating]
        else:
            return
        for pod in pods:
            self.cluster.remove_pod(pod, Reason.POD_COLLECTED, f"PodGC: {cause}", cause)
