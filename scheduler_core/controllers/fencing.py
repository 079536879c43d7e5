"""What a node health check does: it marks a node that stays down as out of service."""

from scheduler_core.cluster.clock import Phase, Timer
from scheduler_core.cluster.nodes import NodeState
from scheduler_core.cluster.state import Cluster, NodeChange, Watcher
from scheduler_core.objects.taints import OUT_OF_SERVICE, Taint

_TAINT = Taint(key=OUT_OF_SERVICE, value="nodeshutdown", effect="NoExecute")


class Fencing(Watcher):
    def __init__(self, cluster: Cluster, delay: float) -> None:
        self.cluster, self._delay = cluster, delay
        self._timers: dict[NodeState, Timer] = {}
        cluster.watchers.append(self)

    def node_changed(self, node: NodeState, change: NodeChange) -> None:
        clock = self.cluster.clock
        if not (node.ready or change & NodeChange.REMOVED):
            if node not in self._timers:
                self._timers[node] = clock.after(self._delay, Phase.NODES, self._fence, node)
        elif timer := self._timers.pop(node, None):
            clock.cancel(timer)
            if not change & NodeChange.REMOVED:
                clock.after(0, Phase.CONTROLLERS, self._release, node)

    def _fence(self, node: NodeState) -> None:
        self.cluster.taint(node, _TAINT)

    def _release(self, node: NodeState) -> None:
        self.cluster.untaint(node, [taint for taint in node.taints if taint == _TAINT])
