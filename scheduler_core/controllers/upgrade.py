"""A surge upgrade: each node in turn gets a replacement, is drained, and is deleted."""

from collections.abc import Callable
from dataclasses import replace

from scheduler_core.cluster.clock import Phase
from scheduler_core.cluster.nodes import NodeState
from scheduler_core.cluster.state import Cluster
from scheduler_core.controllers.drain import Drain
from scheduler_core.objects.base import FrozenMap
from scheduler_core.objects.labels import HOSTNAME

_SET_BY_CONTROLLERS = "node.kubernetes.io/"


class _Turn(Drain):
    def __init__(self, cluster: Cluster, node: str, then: Callable[[], None]) -> None:
        super().__init__(cluster, [node])
        self._then = then

    def _work(self) -> None:
        super()._work()
        if not (self._nodes or self._abandoned):
            self.cluster.clock.after(0, Phase.CONTROLLERS, self._then)


class Upgrade:
    """Like the clouds' own, it waits for the drain, and not for the evicted pods' successors."""

    def __init__(
        self,
        cluster: Cluster,
        nodes: list[NodeState],
        cordon: Callable[[NodeState], None],
        drains: list[Drain],
    ) -> None:
        self._cluster, self._cordon, self._drains = cluster, cordon, drains
        self._waiting = sorted(nodes, key=lambda node: node.name, reverse=True)
        self._begin()

    def _is_there(self, node: NodeState) -> bool:
        return self._cluster.nodes.by_name.get(node.name) is node

    def _begin(self) -> None:
        while self._waiting and not self._is_there(self._waiting[-1]):
            self._waiting.pop()
        if self._waiting:
            node = self._waiting[-1]
            self._cluster.add_node(self._successor(node))
            self._cordon(node)
            self._drains.append(_Turn(self._cluster, node.name, self._finish))

    def _finish(self) -> None:
        if self._is_there(node := self._waiting.pop()):
            self._cluster.remove_node(node)
        self._begin()

    def _successor(self, node: NodeState) -> NodeState:
        name = f"{node.name}-new"
        while name in self._cluster.used_names:
            name += "er"
        return replace(
            node,
            name=name,
            labels=FrozenMap(node.labels | {HOSTNAME: name}),
            taints=tuple(t for t in node.taints if not t.key.startswith(_SET_BY_CONTROLLERS)),
            cordoned=False,
            pressures=(),
            condition="True",
            reporting=True,
            reserved={},
        )
